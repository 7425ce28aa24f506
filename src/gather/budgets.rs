//! Listing a namespace's PodDisruptionBudgets and PodUnavailableBudgets.

use super::cluster::{Cluster, Filter, Reply};
use crate::model::budget::{Budget, Scope, Source};
use crate::model::fault::{Cause, FieldError, LookupError};
use crate::model::kinds::{self, Kind};
use crate::model::text::excerpt;
use crate::objects::budgets::{KRUISE_MASKS, NATIVE_MASKS, read, scope};
use crate::objects::object::Object;
use crate::settings::Settings;

/// A budget object that can't be read.
#[derive(Debug)]
pub struct Broken {
    /// `None` if even that is unreadable.
    pub scope: Option<Scope>,
    pub error: LookupError,
}

/// Sorted by name, so that messages and host calls don't depend on the order of a list.
#[derive(Debug, Default)]
pub struct BudgetList {
    pub budgets: Vec<Budget>,
    pub broken: Vec<Broken>,
    /// Those that select nothing or set no limit, by name, with what they select.
    pub blank: Vec<(String, Option<Scope>)>,
}

impl Cluster<'_> {
    pub fn native_budgets(&self, namespace: &str, settings: &Settings) -> Result<BudgetList, LookupError> {
        let reply = self.list_if_any(kinds::NATIVE_BUDGET, namespace, NATIVE_MASKS)?;
        reply.map_or_else(|| Ok(BudgetList::default()), |reply| read_all(&reply, Source::Native, settings))
    }

    pub fn kruise_budgets(&self, namespace: &str, settings: &Settings) -> Result<BudgetList, LookupError> {
        let list = |kind| self.list_if_any(kind, namespace, KRUISE_MASKS);
        let [newer, older] = kinds::KRUISE_BUDGETS;
        let reply = list(newer).or_else(|first| match first.cause {
            Cause::NoSuchKind => list(older),
            Cause::NotGranted => list(older).map_err(|_| first),
            _ => Err(first),
        })?;
        reply.map_or_else(|| Ok(BudgetList::default()), |reply| read_all(&reply, Source::Kruise, settings))
    }

    /// A namespace gets a watch of its own only if it has such a budget.
    fn list_if_any(
        &self,
        kind: Kind<'static>,
        namespace: &str,
        masks: &[&str],
    ) -> Result<Option<Reply<'static>>, LookupError> {
        self.may_have_any(kind, namespace)?.then(|| self.list(kind, Filter::namespace(namespace), masks)).transpose()
    }
}

fn read_all(reply: &Reply, source: Source, settings: &Settings) -> Result<BudgetList, LookupError> {
    let mut listed = BudgetList::default();
    for object in reply.items::<Object>()? {
        let name = excerpt(&object.metadata.name);
        // Every stored object has a name, so without one it is the reply that is broken.
        if name.is_empty() {
            return Err(reply.malformed(FieldError::missing("reply.items[].metadata.name")));
        }
        let scope = || scope(&object, source).ok().flatten();
        match read(&object, source, settings) {
            Ok(Some(budget)) => listed.budgets.push(budget),
            Ok(None) => listed.blank.push((name, scope())),
            Err(error) => listed.broken.push(Broken { error: reply.malformed(error.under(&name)), scope: scope() }),
        }
    }
    listed.budgets.sort_unstable_by(|a, b| a.name.cmp(&b.name));
    Ok(listed)
}
