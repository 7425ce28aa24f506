//! Node budgets: only the first marked nodes of a pool may be drained.

mod pool;

use std::collections::BTreeMap;

use super::{Context, overrides, record_decision};
use crate::admission::checked_name;
use crate::model::budget::Action;
use crate::model::fault::LookupError;
use crate::model::finding::{Issue, QueuePlace, Target};
use crate::model::node::NodeFacts;
use crate::model::queue::{Queue, Ticket};
use crate::model::time::{Millis, SECOND};
use crate::model::verdict::{Denied, Findings};
use crate::objects::node::Node;
use crate::settings::NodeBudget;
use pool::{Pool, Pools};

/// What keeps a marked node from losing a pod.
pub enum Wait {
    Indefinite(Action, Box<Issue>),
    /// Near enough to the front, but a node marked in the same second may not be visible yet.
    Until(Millis),
}

impl Wait {
    pub fn action(&self) -> Action {
        match self {
            Self::Indefinite(action, _) => *action,
            Self::Until(_) => Action::Deny,
        }
    }
}

/// Empty if no budget keeps the node from losing `target`.
pub fn waits(
    context: &Context,
    name: &str,
    target: &Target,
    dry_run: bool,
    findings: &mut Findings,
) -> Result<Vec<Wait>, Denied> {
    let Context { settings, cluster, .. } = context;
    let Some(action) = Action::strictest(settings.node_budgets.iter().map(|budget| budget.action)) else {
        return Ok(Vec::new());
    };
    let began = context.clock.now();
    let Some(reply) = findings.attempt(action, cluster.get_node(name))?.flatten() else {
        return Ok(Vec::new());
    };
    let node = findings.attempt(action, reply.node_named(name))?;
    let Some((node, ticket @ (Ticket::MarkedAt(_) | Ticket::Undated))) =
        node.as_ref().and_then(|node| Some((node, node.ticket(&settings.maintenance_taints)?)))
    else {
        return Ok(Vec::new());
    };
    if is_overridden(context, node, findings) {
        return Ok(Vec::new());
    }
    let timing = settings.mode.turns;
    let firm_at = ticket.firm_at(context.arrived, timing.propagation_delay);
    let mut waits = Vec::new();
    for pool in Pool::all_of(context, node) {
        let action = pool.budget.action;
        let Some(place) = findings.attempt(action, pool.place(Some(ticket)))? else { continue };
        let (target, queue) = (target.clone(), &place.queue);
        let is_contested = queue.pool > queue.limit && context.takes_turns(action, dry_run);
        if queue.place(name) > queue.limit {
            let place = QueuePlace { drained: drained_holders(context, queue), ..place };
            waits.push(Wait::Indefinite(action, Box::new(Issue::Queued { target, place })));
        } else if is_contested && began < firm_at {
            waits.push(if ticket == Ticket::Undated {
                // A new cordon soon gets its date, and then need not wait beyond `maxWait`.
                Wait::Until(firm_at.min(began + 2 * timing.propagation_delay))
            } else if firm_at <= context.arrived + timing.max_wait {
                Wait::Until(firm_at)
            } else {
                Wait::Indefinite(action, Box::new(Issue::JustMarked { target, place, wait: firm_at - began }))
            });
        } else if is_contested && !place.mark_is_cached {
            waits.push(Wait::Indefinite(action, Box::new(Issue::QueueBehind { target, place })));
        }
    }
    Ok(waits)
}

/// One place in the queue of each of the budget's pools.
pub fn queues(context: &Context, budget: &NodeBudget) -> Result<Vec<QueuePlace>, LookupError> {
    let reply = context.cluster.list_nodes(&budget.selector)?;
    let nodes: Vec<NodeFacts> = reply.nodes()?.collect();
    let pools = nodes.iter().map(|node| Pool { context, budget, node });
    let one_of_each: BTreeMap<_, _> = pools.map(|pool| (pool.value_of(pool.node), pool)).collect();
    let place = |pool: Pool| {
        let place = pool.place(pool.ticket(pool.node)?)?;
        Ok(QueuePlace { drained: drained_holders(context, &place.queue), ..place })
    };
    one_of_each.into_values().map(place).collect()
}

fn is_overridden(context: &Context, node: &NodeFacts, findings: &mut Findings) -> bool {
    let found = Pool::all_of(context, node).next().and_then(|_| node.overridden.clone());
    overrides::accept(context, found, Target::Node(node.name.to_string()), findings)
}

/// Each costs a watch that is never closed. So an autoscaler, which goes through many nodes, is told only
/// of those that seem forgotten.
fn drained_holders(context: &Context, queue: &Queue) -> Vec<String> {
    const MOST_ASKED: usize = 3;
    const FORGOTTEN_AFTER: Millis = 600 * SECOND;
    let is_worth_asking = |ticket: Ticket| match ticket {
        Ticket::NotReady => false,
        Ticket::MarkedAt(marked) if marked + FORGOTTEN_AFTER <= context.arrived => true,
        _ => !context.request.user.is_machine(),
    };
    let asked = queue.holders().take(MOST_ASKED).filter(|(ticket, _)| is_worth_asking(*ticket));
    asked.filter(|(_, name)| context.cluster.is_drained(name) == Ok(true)).map(|(_, name)| name.clone()).collect()
}

/// A new mark passes with its place in the queue, unless the budget has `refuseCordon`.
pub fn judge_edit(context: &Context, findings: &mut Findings) -> Result<(), Denied> {
    let Context { request, settings, .. } = context;
    if settings.node_budgets.is_empty() {
        return Ok(());
    }
    let old = NodeFacts::from(findings.require(request.old_object::<Node>())?);
    let node = NodeFacts::from(findings.require(request.object::<Node>())?);
    let name = findings.require(checked_name("request.object.metadata.name", &node.name))?;
    let taints = &settings.maintenance_taints;
    let joins_queue = old.ticket(taints).is_none() && node.mark(taints).is_some() && !node.is_not_ready;
    if !joins_queue || is_overridden(context, &node, findings) {
        return Ok(());
    }
    // Nothing may be read after an admission, so the queue positions are read first.
    let queues = Pool::all_of(context, &node).filter(|pool| !pool.budget.refuse_cordon);
    let positions: Vec<Issue> =
        queues.map(|pool| pool.place(None).map_or_else(Issue::Lookup, Issue::JoinsQueue)).collect();
    for action in [Action::Warn, Action::Deny] {
        let pools =
            Pool::all_of(context, &node).filter(|pool| pool.budget.refuse_cordon && pool.budget.action == action);
        let mut view = Pools { context, pools: pools.collect(), findings };
        let in_turn = context.takes_turns(action, request.dry_run);
        let target = Target::Node(name.to_owned());
        record_decision(context.decide(&mut view, &target, in_turn), target, action, findings).stop_if_denied()?;
    }
    positions.into_iter().for_each(|position| findings.warn(position));
    Ok(())
}
