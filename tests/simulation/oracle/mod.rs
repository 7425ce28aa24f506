//! Judges a schedule from the cluster's true state, with none of the policy's code.
//!
//! Availability falls only when something is written, so a check at each write covers every instant.

pub mod excuses;
mod group;

use std::rc::Rc;

use disruption_guard::Millis;

use crate::model::{Node, Pass, Pod, Version, World};
use crate::plan::{Budget, Kind, NodeBudget, PROPAGATION, Plan, Source};
use crate::report::Sign;
use group::Group;

/// No commit takes this long, unless it is an eviction that met a conflict.
const EVICTION_RETRY: Millis = 500;

pub struct Oracle {
    groups: Vec<Group>,
    /// Available pods that failed by themselves, and when.
    failures: Vec<(usize, Millis)>,
    /// Pods that needed room to go down, and when they went.
    charged: Vec<(usize, Millis)>,
    /// Nodes that lost a pod, when they had been marked, and the admission.
    drained: Vec<(usize, Millis, Pass)>,
}

impl Oracle {
    pub fn new(plan: &Plan) -> Self {
        let groups = plan.budgets.iter().flat_map(|budget| Group::all_of(budget, plan)).collect();
        Self { groups, failures: Vec::new(), charged: Vec::new(), drained: Vec::new() }
    }

    pub fn pod_failed(&mut self, world: &World, pod: &Pod) {
        self.failures.push((pod.id, world.now()));
    }

    /// Call it after the write that took down `victim`, which was available.
    pub fn pod_disrupted(&mut self, world: &World, victim: &Pod, pass: Pass) {
        world.count(if pass.pod_was_down { Sign::RecoveredBeforeCommit } else { Sign::Disruption });
        // Once it has recovered and needed room, its failure excuses nothing.
        self.failures.retain(|(id, _)| *id != victim.id || pass.pod_was_down);
        self.charged.extend((!pass.pod_was_down).then(|| (victim.id, world.now())));
        let pods = world.pods.ever();
        let is_native =
            |budget: &Budget| budget.source == Source::Native && budget.workloads.contains(&victim.workload);
        let was_left_to_kubernetes = pods[victim.id].evicted && world.plan.budgets.iter().any(is_native);
        for group in self.groups.iter_mut().filter(|group| group.has(victim)) {
            // Whether the victim's unit, if it has one, would be up without this write.
            let is_whole = |pods: &[Rc<Version<Pod>>]| {
                let is_up = |pod: &&Pod| pod.is_available() || pod.id == victim.id;
                let own = pods
                    .iter()
                    .map(|pod| &pod.object)
                    .filter(|pod| group.has(pod) && group.unit_of(pod) == group.unit_of(victim));
                group.unit_of(victim).is_none() || group.members_in(&world.plan, own.filter(is_up)) == 1
            };
            let was_whole = is_whole(&world.pods.as_of(pass.answered - 1));
            if !was_whole {
                // It went because its unit was broken, so it has the same excuse as a pod that broke it by failing.
                let is_peer = |pod: &Pod| group.has(pod) && group.unit_of(pod) == group.unit_of(victim);
                let failed = self.failures.iter().filter(|(id, _)| is_peer(&pods[*id])).map(|(_, at)| *at).max();
                self.failures.extend(failed.map(|at| (victim.id, at)));
            }
            if !is_whole(&pods) {
                world.count(Sign::RestOfUnit);
                continue;
            }
            if !pass.pod_was_down && was_whole {
                if group.charges.iter().any(|(other, _)| (pass.answered - other.answered).abs() < PROPAGATION) {
                    world.count(Sign::SimultaneousAdmissions);
                }
                group.charges.push((pass, world.now()));
            }
            let Some(blind_from) = group.blind_from(pass) else { continue };
            let failed_unseen = |pod: &Pod| self.failures.iter().any(|(id, at)| *id == pod.id && *at >= blind_from);
            // A limit that docs/guarantee.md states: Kubernetes counts a pod that has turned Ready since the
            // look, although a free edit is about to restart it. A retry asks no webhook, and without
            // generations the look does not show a resize.
            let was_retried = pass.is_eviction && world.now() - pass.answered >= EVICTION_RETRY;
            let is_blind = |pod: &Pod| {
                was_retried || !pod.has_generation && pod.memory != pod.running_memory && was_left_to_kubernetes
            };
            let was_charged = |pod: &Pod| self.charged.iter().any(|(id, at)| *id == pod.id && *at >= pod.ready_changed);
            let misled_the_eviction = |pod: &Pod| {
                is_blind(pod) && pod.is_healthy() && pod.ready_changed >= pass.pods_seen && !was_charged(pod)
            };
            let members = pods.iter().map(|pod| &pod.object).filter(|pod| group.has(pod));
            let counts = |pod: &Pod| pod.is_available() && group.is_warm(pod, world.now()) || failed_unseen(pod);
            if members.clone().any(|pod| pod.is_available() && !counts(pod)) {
                world.count(Sign::BesideWarmUp);
            }
            let up: Vec<&Pod> =
                members.filter(|pod| counts(pod) || !pod.is_available() && misled_the_eviction(pod)).collect();
            let left = group.members_in(&world.plan, up.iter().copied());
            let find_breach = |is_up: &dyn Fn(&Pod) -> bool| {
                let up: Vec<&Pod> = up.iter().copied().filter(|pod| is_up(pod)).collect();
                let (left, zones) = (group.members_in(&world.plan, up.iter().copied()), || {
                    group.zones_with_pods_down(&world.plan, &up)
                });
                if left < group.floor {
                    return Some(format!("{} left {left} available, under a floor of {}", victim.name, group.floor));
                }
                let zones = group.one_zone_at_a_time.then(zones).filter(|it| it.len() > 1 && it.contains(&victim.zone));
                zones.map(|zones| format!("{} left pods down in zones {zones:?}", victim.name))
            };
            if let Some(what) = find_breach(&|_| true) {
                report_overshoot(world, what, excuses::find_for_group(world, group, pass));
            } else if let Some(what) = find_breach(&counts) {
                report_overshoot(world, what, Some(Sign::EvictionMisled));
            } else if let Some(what) = find_breach(&Pod::is_available) {
                report_overshoot(world, what, Some(Sign::FailureUnseen));
            } else if group.one_zone_at_a_time && up.len() + 1 < world.plan.size_of(&group.workloads) {
                world.count(Sign::SeveralDownInOneZone);
            }
            if left == group.floor {
                world.count(Sign::RoomUsedUp);
                if world.awaiting_answer.borrow().iter().any(|id| *id != victim.id && group.has(&pods[*id])) {
                    world.count(Sign::RaceForLastRoom);
                }
            }
        }
    }

    /// A marked node is out from the loss of its first pod until it is unmarked. No drain
    /// removes a DaemonSet's pod.
    pub fn pod_drained(&mut self, world: &World, victim: &Pod, pass: Pass) {
        if victim.owner_reference.0 == Kind::DaemonSet {
            return;
        }
        let node = world.nodes.get(victim.node);
        // The queue binds a request that found the pod up, on a node that was marked and Ready.
        let bound_since = |marked: Millis| marked.max(node.ready_changed).max(victim.created);
        let Some(marked) =
            node.marked_at().filter(|at| node.ready && bound_since(*at) < pass.arrived && !pass.pod_was_down)
        else {
            return;
        };
        self.drained.push((node.id, marked, pass));
        let find_drain =
            |other: &Node| self.drained.iter().find(|(id, at, _)| (*id, Some(*at)) == (other.id, other.marked_at()));
        let excuse = |out: &[&Node], excess_count| {
            excuses::find_for_queue(&out.iter().filter_map(|node| find_drain(node)).collect::<Vec<_>>(), excess_count)
        };
        for budget in &world.plan.node_budgets {
            check_pool(world, budget, &node, |other| find_drain(other).is_some(), excuse);
        }
    }

    pub fn node_marked(&self, world: &World, node: &Node) {
        for budget in world.plan.node_budgets.iter().filter(|budget| budget.refuse_cordon) {
            check_pool(world, budget, node, |other| other.mark.is_some(), |_, _| None);
        }
    }
}

fn check_pool(
    world: &World,
    budget: &NodeBudget,
    node: &Node,
    is_out: impl Fn(&Node) -> bool,
    find_excuse: impl Fn(&[&Node], usize) -> Option<Sign>,
) {
    let nodes = world.nodes.current();
    let pool = nodes.iter().map(|other| &other.object).filter(|other| !budget.per_zone || other.zone == node.zone);
    let out: Vec<&Node> = pool.filter(|other| node.ready && (!other.ready || is_out(other))).collect();
    if out.len() > budget.max_unavailable {
        let names: Vec<&str> = out.iter().map(|other| &*other.name).collect();
        report_overshoot(
            world,
            format!("{names:?} are out, over a limit of {}", budget.max_unavailable),
            find_excuse(&out, out.len() - budget.max_unavailable),
        );
    } else if out.len() == budget.max_unavailable {
        world.count(Sign::NodeLimitReached);
    }
}

fn report_overshoot(world: &World, what: String, excuse: Option<Sign>) {
    match excuse {
        Some(excuse) => {
            world.note(|| format!("EXCUSED as {excuse:?}: {what}"));
            world.count(excuse);
        }
        None => world.overshoot(what),
    }
}
