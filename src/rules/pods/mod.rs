//! May this pod go down now?

mod view;

use super::nodes::{self, Wait};
use super::{Context, overrides, record_decision};
use crate::admission::{Change, Eviction};
use crate::arbitration::Decision;
use crate::model::budget::{Action, Budget, Disruption};
use crate::model::fault::FieldError;
use crate::model::finding::{DenyReason, Issue, Target, Waiver};
use crate::model::kinds::BuiltIn;
use crate::model::verdict::{Denied, Findings, Outcome};
use crate::settings::Settings;
use view::PodView;

/// An Eviction carries no pod, so the pod is read, uncached: it may have just recovered.
pub fn judge_eviction(context: &Context, findings: &mut Findings) -> Result<(), Denied> {
    let eviction = findings.require(Eviction::of(context.request))?;
    let Some(action) = findings.require(action_on_evictions(context.settings, eviction.namespace))? else {
        return Ok(());
    };
    let Some(reply) = findings.attempt(action, context.cluster.get_pod(eviction.namespace, &eviction.name))?.flatten()
    else {
        return Ok(());
    };
    let pod = findings.attempt(action, reply.pod_named(&eviction.name))?;
    pod.and_then(|pod| eviction.change(pod, context.clock.now()))
        .map_or(Ok(()), |change| judge(context, &change, findings))
}

pub fn judge(context: &Context, change: &Change, findings: &mut Findings) -> Result<(), Denied> {
    let own_budgets =
        findings.require(context.settings.pod_budgets.over(change.namespace, Some(&change.pod.labels)))?;
    if !may_be_held(context, change, &own_budgets) {
        return Ok(());
    }
    let mut view = PodView::new(context, change, &own_budgets, findings);
    if overrides::accept(context, view.own_override(), target(change), view.findings) {
        return Ok(());
    }
    let earlier = view.findings.all.len();
    let judged = wait_for_node(context, change, &mut view).and_then(|()| {
        let mut actions = [Action::Warn, Action::Deny].into_iter();
        actions.try_for_each(|action| {
            check_budgets(context, change, &mut view, action, context.takes_turns(action, change.dry_run))
                .stop_if_denied()
        })
    });
    // Asked last, because it costs a read and is seldom true.
    if view.findings.all.len() > earlier && view.goes_with_its_node() {
        view.findings.all.truncate(earlier);
        return Ok(());
    }
    judged
}

fn target(change: &Change) -> Target {
    Target::Pod(change.pod.name.to_string(), change.disruption)
}

/// Validates the request against the budgets that have this action.
fn check_budgets(context: &Context, change: &Change, view: &mut PodView, action: Action, in_turn: bool) -> Outcome {
    (view.action, view.in_turn) = (action, in_turn);
    match context.decide(view, &target(change), in_turn) {
        // Many tools force a drain only once, so the lack of a turn must not stop one.
        Ok(Decision::Denied(groups, DenyReason::NotItsTurn { .. })) if groups.iter().all(|it| it.is_forced_drain) => {
            groups.into_iter().for_each(|group| view.findings.warn(Issue::Waived(group.key, Waiver::ForcedDrain)));
            Outcome::SkipBudget
        }
        decision => record_decision(decision, target(change), action, view.findings),
    }
}

/// Only the first marked nodes of a pool may lose pods. No drain removes a DaemonSet's.
fn wait_for_node(context: &Context, change: &Change, view: &mut PodView) -> Result<(), Denied> {
    let Some(node) = change.pod.node().filter(|_| is_drained(change)) else {
        return Ok(());
    };
    loop {
        let waits = nodes::waits(context, node, &target(change), change.dry_run, view.findings)?;
        let Some(action) = Action::strictest(waits.iter().map(Wait::action)) else { return Ok(()) };
        if !view.is_held_by_node_queue(action)? {
            return Ok(());
        }
        let mut settled = None;
        for wait in waits {
            match wait {
                Wait::Indefinite(action, issue) => view.findings.add(action, *issue)?,
                Wait::Until(instant) => settled = settled.max(Some(instant)),
            }
        }
        let Some(instant) = settled else { return Ok(()) };
        // A refusal for lack of room never sleeps.
        check_budgets(context, change, view, Action::Deny, false).stop_if_denied()?;
        context.clock.sleep_until(instant);
    }
}

fn is_drained(change: &Change) -> bool {
    change.disruption.removes_pod() && !change.pod.owner.as_ref().is_some_and(|owner| owner.is_daemon_set())
}

/// What the settings alone say about each source: its action, and whether it holds rollouts.
fn sources(settings: &Settings, own: &[Budget], disruption: Disruption) -> impl Iterator<Item = (Action, bool)> {
    let native = &settings.native;
    let native = native.protect.contains(&disruption).then_some((native.action, native.apply_to_rollouts));
    let kruise = settings.kruise.map(|action| (action, true));
    let own = own.iter().filter(move |budget| budget.protects.contains(&disruption));
    let nodes = settings.node_budgets.iter().filter(move |_| disruption.removes_pod());
    native
        .into_iter()
        .chain(kruise)
        .chain(own.map(|budget| (budget.action, budget.holds_rollouts)))
        .chain(nodes.map(|budget| (budget.action, false)))
}

/// The strictest action that an eviction in `namespace` could meet. `None` if no budget can apply.
fn action_on_evictions(settings: &Settings, namespace: &str) -> Result<Option<Action>, FieldError> {
    let strictest =
        |own: &[Budget]| Action::strictest(sources(settings, own, Disruption::Evict).map(|(action, _)| action));
    match strictest(&[]) {
        Some(Action::Deny) => Ok(Some(Action::Deny)),
        _ => Ok(strictest(&settings.pod_budgets.over(namespace, None)?)),
    }
}

/// Needs no lookup. `own` are the `podBudgets` that may cover the pod.
fn may_be_held(context: &Context, change: &Change, own: &[Budget]) -> bool {
    let owner_kind = change.pod.owner.as_ref().and_then(|owner| owner.built_in());
    let mut sources = sources(context.settings, own, change.disruption);
    match owner_kind.filter(|kind| context.request.user.is_controller_of(*kind)) {
        // These two only ever scale down.
        Some(BuiltIn::Job | BuiltIn::ReplicationController) => false,
        Some(_) => sources.any(|(_, holds_rollouts)| holds_rollouts),
        None => sources.next().is_some(),
    }
}
