//! Lists of one namespace that cost no watch of their own.
//!
//! Kubewarden never closes a watch, not even for a namespace that has been deleted. So these come from one
//! list of the whole cluster. That takes time in proportion to the cluster, so a request repeats one only
//! when it reads the owners again, which it never does within a slot's window.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::cluster::{Cluster, Filter, Reply};
use crate::json::{Fields, decode};
use crate::model::fault::{FieldError, LookupError};
use crate::model::kinds::{self, Kind};
use crate::model::selector::{Labels, Selector};
use crate::model::text::Text;
use crate::objects::object::part;

const TEMPLATE_LABELS: &str = "spec.template.metadata.labels";

/// By kind and namespace.
type Memo<T> = RefCell<BTreeMap<(String, String), T>>;

/// What this request has listed so far.
#[derive(Default)]
pub struct SharedLists {
    objects: Memo<Rc<Reply<'static>>>,
    templates: Memo<Rc<[Template]>>,
    has_any: Memo<bool>,
}

impl SharedLists {
    /// Templates are kept: they only name the workloads that are then read with a get.
    pub fn clear(&self) {
        self.objects.borrow_mut().clear();
        self.has_any.borrow_mut().retain(|_, has_any| *has_any);
    }
}

/// The labels that a workload gives its pods.
pub struct Template {
    pub workload_name: String,
    pub labels: Labels<'static>,
}

/// As little of an object as shows whether it is in the namespace.
#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Item<'a> {
    metadata: Metadata<'a>,
    spec: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Metadata<'a> {
    name: Text<'a>,
    namespace: Text<'a>,
}

impl Cluster<'_> {
    /// `labels` and `masks` must be the same at each call for `kind`.
    pub fn list_shared(
        &self,
        kind: Kind<'static>,
        namespace: &str,
        labels: Option<&Selector>,
        masks: &[&str],
    ) -> Result<Rc<Reply<'static>>, LookupError> {
        get_or_list(&self.shared_lists.objects, kind, namespace, || {
            let reply = self.list(kind, Filter { labels, ..self.widen(namespace) }, masks)?;
            if !self.keeps_watches() {
                return Ok(Rc::new(reply));
            }
            let items = reply.items::<&RawValue>()?.into_iter().zip(reply.items::<Item>()?);
            let own: Vec<&str> =
                items.filter(|(_, it)| *it.metadata.namespace == *namespace).map(|(raw, _)| raw.get()).collect();
            Ok(Rc::new(Reply::from_text(kind, format!(r#"{{"items":[{}]}}"#, own.join(",")))))
        })
    }

    /// Of the workloads of `kind`, sorted by name.
    pub fn list_templates(&self, kind: Kind<'static>, namespace: &str) -> Result<Rc<[Template]>, LookupError> {
        get_or_list(&self.shared_lists.templates, kind, namespace, || {
            let reply = self.list(kind, self.widen(namespace), &[TEMPLATE_LABELS])?;
            let own = reply.items::<Item>()?.into_iter().filter(|item| *item.metadata.namespace == *namespace);
            let mut templates =
                own.map(read_template).collect::<Result<Vec<_>, _>>().map_err(|error| reply.malformed(error))?;
            templates.sort_unstable_by(|a, b| a.workload_name.cmp(&b.workload_name));
            Ok(templates.into())
        })
    }

    /// False if a list of `kind` in `namespace` would be empty, and so not worth its watch.
    pub fn may_have_any(&self, kind: Kind<'static>, namespace: &str) -> Result<bool, LookupError> {
        if !self.keeps_watches() {
            return Ok(true);
        }
        let list = || {
            let reply = self.list(kind, Filter::default(), &[])?;
            Ok(reply.items::<Item>()?.iter().any(|item| *item.metadata.namespace == *namespace))
        };
        // The API server enforces a new PDB for evictions, but nothing else would enforce a new budget of Kruise's.
        if kind == kinds::NATIVE_BUDGET {
            get_or_list(&self.shared_lists.has_any, kind, namespace, list)
        } else {
            list()
        }
    }

    /// A host without watches is asked for no more than is needed.
    fn widen<'n>(&self, namespace: &'n str) -> Filter<'n> {
        if self.keeps_watches() { Filter::default() } else { Filter::namespace(namespace) }
    }
}

fn read_template(Item { metadata, spec }: Item) -> Result<Template, FieldError> {
    let spec: Fields = part("spec", spec)?;
    let raw = spec.raw_at("template.metadata.labels").map_err(|error| error.under("spec"))?;
    let labels: Option<Labels> = raw.map(|raw| decode(TEMPLATE_LABELS, raw)).transpose()?;
    Ok(Template { workload_name: metadata.name.to_string(), labels: labels.unwrap_or_default().to_static() })
}

fn get_or_list<T: Clone>(
    memo: &Memo<T>,
    kind: Kind,
    namespace: &str,
    list: impl FnOnce() -> Result<T, LookupError>,
) -> Result<T, LookupError> {
    let key = (kind.to_string(), namespace.to_owned());
    if let Some(listed) = memo.borrow().get(&key) {
        return Ok(listed.clone());
    }
    let listed = list()?;
    memo.borrow_mut().insert(key, listed.clone());
    Ok(listed)
}
