//! Counting each group of each pod budget once, as if one of its pods had been asked for.

use std::collections::{BTreeMap, BTreeSet};

use crate::admission::Change;
use crate::count::flaws::{self, kubernetes_must_size};
use crate::count::membership::Membership;
use crate::count::{Counted, count};
use crate::gather::Gatherer;
use crate::gather::cluster::Replies;
use crate::gather::coverage::Coverage;
use crate::gather::owners::Owners;
use crate::model::amount::Limit;
use crate::model::budget::{self, Budget, Disruption, Source};
use crate::model::fault::{Cause, LookupError};
use crate::model::finding::{Issue, Undecidable};
use crate::model::flaw::Flaw;
use crate::model::group::{Group, GroupKey};
use crate::model::kinds::BuiltIn;
use crate::model::overview::{Overview, Scope, Standing, Trouble};
use crate::model::pod::{Life, PendingEdits, PodFacts};
use crate::model::workload::{Sizeless, Workload};
use crate::objects::pod::Pod;
use crate::rules::Context;
use crate::settings::PodBudget;

pub fn add_all(context: &Context, entries: &[PodBudget], scope: &Scope, overview: &mut Overview) {
    let mut explained = BTreeSet::new();
    for namespace in scope.namespaces {
        let mut tour = Tour::new(context, namespace, overview);
        for budget in tour.budget_objects() {
            if !tour.add(&budget) {
                tour.stand(&budget, GroupKey::whole(&budget), None);
                let near_miss = tour.near_miss(&budget);
                tour.note(near_miss.unwrap_or_else(|| Trouble::MatchesNothing(GroupKey::whole(&budget))));
            }
        }
        for entry in entries.iter().filter(|entry| entry.namespaces.matches(namespace)) {
            if tour.add(&entry.budget) {
                explained.insert(&entry.budget.name);
            } else if let Some(near_miss) = tour.near_miss(&entry.budget) {
                explained.insert(&entry.budget.name);
                tour.note(near_miss);
            }
        }
    }
    let is_all_in_scope = |entry: &&PodBudget| {
        scope.is_whole_cluster || entry.namespaces.names_only(|name| scope.namespaces.iter().any(|own| own == name))
    };
    let idle = entries.iter().filter(is_all_in_scope).filter(|entry| !explained.contains(&entry.budget.name));
    overview
        .troubles
        .extend(idle.map(|entry| (String::new(), Trouble::MatchesNothing(GroupKey::whole(&entry.budget)))));
}

/// One namespace.
struct Tour<'a> {
    context: &'a Context<'a>,
    namespace: &'a str,
    overview: &'a mut Overview,
    owners: Owners<'a>,
    /// The first native budget that was found to select each pod.
    native_budget_of: BTreeMap<String, String>,
    /// Listed once a budget has matched no pod.
    workloads: Option<Vec<Workload>>,
}

impl<'a> Tour<'a> {
    fn new(context: &'a Context<'a>, namespace: &'a str, overview: &'a mut Overview) -> Self {
        let owners = Owners::new(context.cluster, namespace);
        Self { context, namespace, overview, owners, native_budget_of: BTreeMap::new(), workloads: None }
    }

    fn note(&mut self, trouble: Trouble) {
        self.overview.troubles.push((self.namespace.to_owned(), trouble));
    }

    fn note_flaw(&mut self, budget: &Budget, flaw: Flaw) {
        self.note(Trouble::Found(Issue::Flaw(flaws::of(budget, flaw))));
    }

    /// For a budget that covers no pod: a workload that it seems to be meant for.
    fn near_miss(&mut self, budget: &Budget) -> Option<Trouble> {
        let workloads = self.workloads.get_or_insert_with(|| self.owners.list_usual(|_, _| true).unwrap_or_default());
        workloads
            .iter()
            .find_map(|workload| flaws::misses_pods(budget, workload))
            .map(|it| Trouble::Found(Issue::Flaw(it)))
    }

    fn stand(&mut self, budget: &Budget, key: GroupKey, group: Option<Group>) {
        let (namespace, limit, action) = (self.namespace.to_owned(), budget.limit, budget.action);
        self.overview.standings.push(Standing { namespace, key, limit, action, group });
    }

    /// Kruise's are included even where the policy does not enforce them, since Kruise may.
    fn budget_objects(&mut self) -> Vec<Budget> {
        let Context { cluster, settings, .. } = self.context;
        let mut budgets = Vec::new();
        let native = (Source::Native, cluster.native_budgets(self.namespace, settings));
        for (source, listed) in [native, (Source::Kruise, cluster.kruise_budgets(self.namespace, settings))] {
            let errors = match listed {
                Ok(listed) => {
                    budgets.extend(listed.budgets);
                    for (name, scope) in listed.blank {
                        let key = GroupKey { source, name, part: None };
                        self.note(if scope.is_some() { Trouble::NoLimit(key) } else { Trouble::MatchesNothing(key) });
                    }
                    listed.broken.into_iter().map(|broken| broken.error).collect()
                }
                Err(error) if error.cause == Cause::NoSuchKind => Vec::new(),
                Err(error) if error.cause == Cause::NotGranted && settings.kruise.is_none() => Vec::new(),
                Err(error) => vec![error],
            };
            errors.into_iter().for_each(|error| self.note(Trouble::Found(error.into())));
        }
        for budget in &mut budgets {
            if budget.protects.is_empty() || budget.source == Source::Kruise && settings.kruise.is_none() {
                budget.action = budget::Action::Warn;
                budget.protects.push(Disruption::Evict);
            }
        }
        budgets
    }

    /// False if the budget covers no pod here.
    fn add(&mut self, budget: &Budget) -> bool {
        self.add_groups(budget).unwrap_or_else(|error| {
            self.note(Trouble::Found(Issue::Undecidable(GroupKey::whole(budget), error.into())));
            true
        })
    }

    fn add_groups(&mut self, budget: &Budget) -> Result<bool, LookupError> {
        let selector = match &budget.scope {
            budget::Scope::Selector(selector) => selector.clone(),
            budget::Scope::Workload(target) => {
                self.owners.workload(target).ok().and_then(|own| own.selector_of_all_revisions()).unwrap_or_default()
            }
        };
        let reply = self.context.cluster.list_pods(self.namespace, &selector)?;
        let listed = reply.items::<Pod>()?.into_iter().map(|pod| pod.into_facts(self.context.arrived));
        let mut pods: Vec<PodFacts> = listed.collect();
        pods.sort_by_cached_key(|pod| (pod.life != Life::Ready, pod.name.to_string()));
        if kubernetes_must_size(budget) {
            self.note_unsizable_owner(budget, &pods);
        }
        pods.retain(|pod| pod.life != Life::Finished);
        if budget.source == Source::Native {
            self.note_overlaps(budget, &pods);
        }
        let mut groups = BTreeMap::<_, Vec<&PodFacts>>::new();
        for pod in &pods {
            let lineage = pod.owner.as_ref().filter(|_| budget.per.is_some()).map(|owner| self.owners.lineage(owner));
            groups.entry(Membership::new(budget, pod, lineage.as_ref(), &[]).key().part).or_default().push(pod);
        }
        let before = self.overview.standings.len();
        for (part, pods) in groups {
            self.add_group(budget, GroupKey { part, ..GroupKey::whole(budget) }, &pods);
        }
        Ok(self.overview.standings.len() > before)
    }

    fn note_overlaps(&mut self, budget: &Budget, pods: &[PodFacts]) {
        let first_over = |pod: &PodFacts| {
            self.native_budget_of.entry(pod.name.to_string()).or_insert_with(|| budget.name.clone()).clone()
        };
        let others: BTreeSet<String> = pods.iter().map(first_over).filter(|name| *name != budget.name).collect();
        for name in others {
            self.note_flaw(budget, Flaw::Overlaps(GroupKey { name, ..GroupKey::whole(budget) }));
        }
    }

    /// Kubernetes sizes the owner of every selected pod, finished ones included.
    fn note_unsizable_owner(&mut self, budget: &Budget, pods: &[PodFacts]) {
        let unsizable = pods.iter().filter_map(|pod| pod.owner.as_ref()).find(|owner| {
            let may_lack_scale = owner.built_in().is_none_or(|kind| kind == BuiltIn::Job);
            owner.is_daemon_set() || may_lack_scale && matches!(self.owners.workload(owner), Err(Sizeless::NotScalable))
        });
        if let Some(owner) = unsizable {
            self.note_flaw(budget, Flaw::Unsizable(Some(owner.to_static())));
        }
    }

    /// Goes by the first of `pods` that the budget would hold.
    fn add_group(&mut self, budget: &Budget, key: GroupKey, pods: &[&PodFacts]) {
        let counted = pods
            .iter()
            .filter_map(|pod| self.count_for(budget, &pod.name).unwrap_or_else(|why| Some(Counted::Undecidable(why))));
        let mut counted = counted.filter(|counted| !matches!(counted, Counted::Waived(why) if !why.is_an_exception()));
        let first = counted.next();
        // Each domain then has a floor of its own.
        let roomiest = match (&first, budget.limit) {
            (Some(Counted::Group(group, _)), Limit::PercentOfDomain(_)) => group.in_roomiest_domain(),
            _ => None,
        };
        let again = roomiest.and_then(|member| self.count_for(budget, &member.pods().first()?.name).ok()?);
        let (group, issues) = match again.or(first) {
            None => return,
            Some(Counted::Group(group, warnings)) => (Some(*group), warnings),
            Some(Counted::Waived(why)) => (None, vec![Issue::Waived(key.clone(), why)]),
            Some(Counted::Undecidable(why)) => (None, vec![Issue::Undecidable(key.clone(), why)]),
        };
        for issue in issues {
            match issue {
                Issue::SizeCounted(_, why) if budget.source == Source::Native && why.owner.is_none() => {
                    self.note_flaw(budget, Flaw::Unsizable(None));
                }
                // `note_unsizable_owner` has reported it.
                Issue::SizeCounted(_, why)
                    if budget.source == Source::Native && matches!(why.owner, Some((_, Sizeless::NotScalable))) => {}
                issue => self.note(Trouble::Found(issue)),
            }
        }
        self.stand(budget, key, group);
    }

    /// `None` if the budget does not cover the pod.
    fn count_for(&self, budget: &Budget, name: &str) -> Result<Option<Counted>, Undecidable> {
        let Context { request, settings, cluster, clock, arrived } = *self.context;
        let (Some(reply), Some(disruption)) = (cluster.get_pod(self.namespace, name)?, budget.protects.first()) else {
            return Ok(None);
        };
        let mut change = Change::assumed(reply.pod_named(name)?, self.namespace, *disruption, arrived);
        // Counted as for any peer's request. A waiting pod's own request would count on other waiting pods.
        change.pod.pending = PendingEdits::default();
        let mut gatherer = Gatherer::new(cluster, clock, settings, &request.user, &change);
        if !gatherer.is_covered_by(budget)? {
            return Ok(None);
        }
        let (request, coverage, replies) = (gatherer.request_facts(Some(budget))?, Coverage::default(), Replies::new());
        Ok(Some(count(budget, &change.pod, &gatherer.facts(budget, request, &coverage, &replies)?)))
    }
}
