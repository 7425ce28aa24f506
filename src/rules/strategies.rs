//! Will this DaemonSet roll out at a sane pace?

use super::Context;
use crate::gather::cluster::{Cluster, Filter};
use crate::model::fault::LookupError;
use crate::model::finding::{Issue, StrategyBreach};
use crate::model::kinds;
use crate::model::node::NodeFacts;
use crate::model::pace::{Method, Plan, Violation};
use crate::model::placement::Placement;
use crate::model::reference::Reference;
use crate::model::selector::Selector;
use crate::model::verdict::{Denied, Findings, RuleName};
use crate::objects::object::Object;
use crate::objects::{strategy, workload};
use crate::settings::StrategyRule;

pub fn judge(context: &Context, new: &Object, old: Option<&Object>, findings: &mut Findings) -> Result<(), Denied> {
    let request = context.request;
    let mut eligible = EligibleNodes { cluster: context.cluster, counted: Vec::new() };
    let mut rolls_by = None;
    for rule in &context.settings.update_strategies {
        let resource_of = |object: &Object| {
            rule.resource(&request.namespace, &request.kind.group, &request.kind.kind, &object.metadata.labels)
        };
        let Some(resource) = resource_of(new) else { continue };
        let plan = strategy::plan(new, &resource).map_err(|error| error.under("request.object"));
        let Some(plan) = findings.attempt(rule.action, plan)? else { continue };
        // An old object that can't be read must not stop its repair.
        let old_plan = old.and_then(|old| strategy::plan(old, &resource_of(old)?).ok());
        let keeps_template = old.is_some_and(|old| old.has_template_of(new));
        if !keeps_template || old_plan.as_ref() != Some(&plan) {
            rolls_by = Some(plan.clone());
        }
        if old_plan.as_ref() == Some(&plan) {
            continue;
        }
        if matches!(plan.method, Method::Rolling(step) if !rule.limits.always_allow(step.amount)) {
            findings.counted_nodes_for.push(RuleName::Strategy(rule.name.clone()));
        }
        let fresh = new_or_worse(&plan, old_plan.as_ref(), rule, &mut eligible);
        for violation in findings.attempt(rule.action, fresh)?.unwrap_or_default() {
            let (name, path) = (new.metadata.name.to_string(), resource.strategy_path.clone());
            let breach = StrategyBreach { rule: rule.name.clone(), limits: rule.limits, name, path, violation };
            findings.record(rule.action, Issue::Strategy(breach));
        }
    }
    // No verdict rests on this warning, so nodes that can't be read are not worth a word.
    if let Some(plan) = rolls_by.filter(|plan| plan.max_unavailable().is_some())
        && let Ok(reply) = context.cluster.list_nodes(&Selector::default())
        && let Ok(nodes) = reply.nodes()
    {
        stall(&request.kind.kind, new, &plan, &Vec::from_iter(nodes)).into_iter().for_each(|it| findings.warn(it));
    }
    Ok(())
}

/// The DaemonSets of a namespace that dead nodes keep from rolling out.
pub fn stalls(context: &Context, namespace: &str, nodes: &[NodeFacts]) -> Result<Vec<Issue>, LookupError> {
    let (kind, rules) = (kinds::DAEMON_SET, &context.settings.update_strategies);
    let reply = context.cluster.list(kind, Filter::namespace(namespace), &workload::masks(None))?;
    let mut daemon_sets: Vec<Object> = reply.items()?;
    daemon_sets.sort_unstable_by(|a, b| a.metadata.name.cmp(&b.metadata.name));
    let stall_of = |object: &Object| {
        let resource =
            rules.iter().find_map(|rule| rule.resource(namespace, kind.group(), kind.name, &object.metadata.labels))?;
        stall(kind.name, object, &strategy::plan(object, &resource).ok()?, nodes)
    };
    Ok(daemon_sets.iter().filter_map(stall_of).collect())
}

fn stall(kind: &str, object: &Object, plan: &Plan, nodes: &[NodeFacts]) -> Option<Issue> {
    let stall = plan.stall(nodes, workload::unready_pods(object))?;
    Some(Issue::Stalled(Reference::to("", kind, &object.metadata.name), stall))
}

fn new_or_worse(
    new: &Plan,
    old: Option<&Plan>,
    rule: &StrategyRule,
    eligible: &mut EligibleNodes,
) -> Result<Vec<Violation>, LookupError> {
    let mut found = violations(new, rule, eligible)?;
    if let Some(old) = old.filter(|_| !found.is_empty()) {
        let known = violations(old, rule, eligible)?;
        found.retain(|violation| !known.iter().any(|known| violation.is_no_worse_than(known)));
    }
    Ok(found)
}

fn violations(plan: &Plan, rule: &StrategyRule, eligible: &mut EligibleNodes) -> Result<Vec<Violation>, LookupError> {
    let step = match plan.method {
        Method::Unstated => return Ok(vec![Violation::Unstated]),
        Method::OnDelete => return Ok(Vec::from_iter((!rule.allow_on_delete).then_some(Violation::OnDelete))),
        Method::Rolling(step) => step,
    };
    let mut violations = Vec::from_iter(plan.host_port.map(Violation::SurgeWithHostPort));
    if !rule.limits.always_allow(step.amount) {
        let pace = rule.limits.resolve(step.amount, eligible.count(&plan.placement)?);
        violations.extend((pace.parallel < pace.floor).then_some(Violation::TooSlow(step, pace)));
        violations.extend((pace.parallel > pace.ceiling).then_some(Violation::TooFast(step, pace)));
    }
    Ok(violations)
}

struct EligibleNodes<'a> {
    cluster: &'a Cluster<'a>,
    counted: Vec<(Placement, usize)>,
}

impl EligibleNodes<'_> {
    fn count(&mut self, placement: &Placement) -> Result<usize, LookupError> {
        if let Some((_, count)) = self.counted.iter().find(|(known, _)| known == placement) {
            return Ok(*count);
        }
        let count = self.cluster.count_eligible(placement)?;
        self.counted.push((placement.clone(), count));
        Ok(count)
    }
}
