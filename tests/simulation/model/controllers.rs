//! Workload controllers. Each acts on a view that lags, picks its own victims, waits for all its
//! deletes, and only then writes the status that it saw.

use std::rc::Rc;

use disruption_guard::Millis;

use super::objects::{Life, Owner, OwnerStatus};
use super::store::Version;
use super::{Pod, Request, Task, World, kubelet, native_budget};
use crate::plan::{Delay, Kind, app};

const BACKOFF: Delay = Delay::UpTo(1000);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Controller {
    Of(usize),
    Disruption(usize),
}

type Pods = [Rc<Version<Pod>>];

impl World {
    pub(super) fn notify(self: &Rc<Self>, controller: Controller) {
        if self.busy.borrow_mut().insert(controller, true).is_none() {
            self.after(0, move |task| work(task, controller));
        }
    }
}

fn work(task: &Task, controller: Controller) {
    while task.busy.borrow_mut().insert(controller, false) == Some(true) {
        task.sleep(task.stall.get().map_or(0, |stall| stall.controllers_until - task.now()));
        // Taken after the last sync, so a controller always sees its own writes.
        let seen = task.now();
        match controller {
            Controller::Of(owner) => {
                task.sleep(task.draw(task.plan.delays.controller_lag));
                sync(task, owner, seen);
            }
            Controller::Disruption(budget) => {
                task.sleep(task.draw(task.plan.delays.disruption_controller_lag));
                native_budget::sync(task, budget, seen);
            }
        }
    }
    task.busy.borrow_mut().remove(&controller);
}

fn sync(task: &Task, id: usize, seen: Millis) {
    let owners = task.owners.as_of(seen);
    let owner = owners.iter().find(|owner| owner.id == id).expect("an owner is written before it is synced");
    let pods = pods_of(task, owner, seen);
    let victims = match owner.kind {
        Kind::Deployment => scale_replica_sets(task, owner, &owners),
        Kind::ReplicaSet => trim_or_fill(task, owner, &pods),
        Kind::StatefulSet | Kind::DaemonSet | Kind::CloneSet => roll_seats(task, owner, &pods),
    };
    let request = Request::by_controller(owner.kind);
    task.in_parallel(victims.clone(), move |task, victim| _ = request.send(task, victim));
    let status = status_of(owner, &pods);
    if status != task.owners.get(id).status {
        task.owners.update(task.now(), id, |owner| owner.status = status);
        if owner.kind == Kind::ReplicaSet {
            task.notify(Controller::Of(owner.workload));
        }
    }
    if victims.iter().any(|victim| task.pods.get(*victim).is_running()) {
        task.sleep(5 + task.draw_backoff(BACKOFF));
        task.notify(Controller::Of(id));
    }
}

/// Only ReplicaSets leave terminating pods out.
fn status_of(owner: &Owner, pods: &Pods) -> OwnerStatus {
    let counts_terminating = !matches!(owner.kind, Kind::Deployment | Kind::ReplicaSet);
    let counted = || pods.iter().filter(|pod| counts_terminating || pod.is_running());
    OwnerStatus {
        observed_generation: owner.generation,
        present: counted().count(),
        ready: counted().filter(|pod| pod.ready).count(),
        updated: counted().filter(|pod| pod.revision == owner.revision).count(),
    }
}

/// A Deployment deletes no pod itself.
fn scale_replica_sets(task: &Task, deployment: &Owner, owners: &[Rc<Version<Owner>>]) -> Vec<usize> {
    let mut sets = owners.iter().filter(|set| set.kind == Kind::ReplicaSet && set.workload == deployment.workload);
    let (Some(old), Some(new), 2) = (sets.next(), sets.next(), deployment.revision) else { return Vec::new() };
    let (size, total) = (deployment.replicas, old.replicas + new.replicas);
    let scale = |set: &Owner, replicas: usize| {
        if replicas != set.replicas {
            task.note(|| format!("{} is scaled to {replicas}", set.name));
            task.owners
                .update(task.now(), set.id, |set| (set.replicas, set.generation) = (replicas, set.generation + 1));
            task.notify(Controller::Of(set.id));
            task.notify(Controller::Of(deployment.id));
        }
    };
    scale(new, size.min(new.replicas + (size + deployment.plan.max_surge).saturating_sub(total)));
    let needed = size.saturating_sub(deployment.plan.max_unavailable);
    let slack = total.saturating_sub(needed + new.replicas.saturating_sub(new.status.ready));
    if slack > 0 {
        let unhealthy = old.replicas.saturating_sub(old.status.ready).min(slack);
        let spare = (old.status.ready + new.status.ready).saturating_sub(needed);
        scale(old, old.replicas.saturating_sub(unhealthy + spare));
    }
    Vec::new()
}

fn trim_or_fill(task: &Task, set: &Owner, pods: &Pods) -> Vec<usize> {
    let mut running: Vec<_> = pods.iter().filter(|pod| pod.is_running()).collect();
    for seat in running.len()..set.replicas {
        create_pod(task, set, seat);
    }
    task.shuffle(&mut running);
    running.sort_by_key(|pod| pod.ready);
    running.iter().take(running.len().saturating_sub(set.replicas)).map(|pod| pod.id).collect()
}

fn roll_seats(task: &Task, owner: &Owner, pods: &Pods) -> Vec<usize> {
    for seat in (0..owner.replicas).filter(|seat| pods.iter().all(|pod| pod.seat != *seat)) {
        create_pod(task, owner, seat);
    }
    if owner.plan.paused {
        return Vec::new();
    }
    let mut outdated: Vec<_> = pods.iter().filter(|pod| pod.is_running() && pod.revision != owner.revision).collect();
    match owner.kind {
        Kind::StatefulSet => outdated.sort_by_key(|pod| std::cmp::Reverse(pod.seat)),
        _ => task.shuffle(&mut outdated),
    }
    let down = owner.replicas - pods.iter().filter(|pod| pod.is_healthy()).count();
    let (ready, unready): (Vec<_>, Vec<_>) = outdated.into_iter().partition(|pod| pod.ready);
    let chosen = ready.into_iter().take(owner.plan.max_unavailable.saturating_sub(down));
    unready.into_iter().chain(chosen).map(|pod: &Rc<Version<Pod>>| pod.id).collect()
}

fn create_pod(task: &Task, owner: &Owner, seat: usize) {
    let pod = new_pod(task, owner, seat, task.now());
    let id = pod.id;
    task.pods.create(task.now(), pod);
    task.pod_changed(&task.pods.get(id));
    task.after(0, move |task| kubelet::start(task, id));
}

fn new_pod(world: &World, owner: &Owner, seat: usize, created: Millis) -> Pod {
    let (id, zone) = (world.pods.next_id(), world.plan.zone_of_seat(owner.workload, seat));
    let node = if owner.kind == Kind::DaemonSet { seat } else { choose_node(world, zone, id) };
    let name = if owner.kind == Kind::StatefulSet {
        format!("{}-{seat}", owner.name)
    } else {
        format!("{}-p{id}", owner.name)
    };
    Pod {
        id,
        name: name.into(),
        workload: owner.workload,
        owner: owner.id,
        owner_reference: (owner.kind, Rc::clone(&owner.name)),
        revision: if owner.plan.paused && Some(seat) < owner.plan.outdated { 1 } else { owner.revision },
        seat,
        node,
        zone,
        created,
        life: Life::Running,
        ready: false,
        ready_changed: created,
        clock_skew: world.plan.delays.kubelet_skews[node % world.plan.delays.kubelet_skews.len()],
        image: 1,
        image_written: created,
        generation: 1,
        restart_record: None,
        restart_count: 0,
        observed_generation: 1,
        resize_in_progress: false,
        is_restarting: false,
        running_image: 1,
        memory: 1,
        running_memory: 1,
        started: created,
        has_generation: world.plan.pod_generations,
        next: false,
        evicted: false,
    }
}

/// Round robin over the zone, passing over marked nodes while there are others.
fn choose_node(world: &World, zone: usize, pod: usize) -> usize {
    let (zones, in_zone) = (world.plan.zones, world.plan.nodes / world.plan.zones);
    let nth = |offset: usize| (pod + offset) % in_zone * zones + zone;
    (0..in_zone).map(nth).find(|node| world.nodes.get(*node).mark.is_none()).unwrap_or(nth(0))
}

pub fn start_rollout(task: &Task, workload: usize) {
    task.note(|| format!("{} starts a rollout", app(workload)));
    task.owners.update(task.now(), workload, |owner| (owner.revision, owner.generation) = (2, owner.generation + 1));
    task.notify(Controller::Of(workload));
}

/// Creates the workloads with all their pods Ready. A Deployment has a ReplicaSet for each revision.
pub fn populate(world: &Rc<World>, created: Millis) {
    let add = |kind, name: String, workload: usize, revision, replicas| {
        let (id, plan) = (world.owners.next_id(), world.plan.workloads[workload].clone());
        let status = OwnerStatus::default();
        let owner = Owner { id, kind, name: name.into(), workload, plan, generation: 1, revision, replicas, status };
        world.owners.create(created, owner.clone());
        owner
    };
    for (workload, plan) in world.plan.workloads.iter().enumerate() {
        add(plan.kind, app(workload), workload, if plan.outdated.is_some() { 2 } else { 1 }, plan.size);
    }
    for (workload, plan) in world.plan.workloads.iter().enumerate() {
        let old = plan.outdated.unwrap_or(plan.size);
        for (revision, seats) in [(1, 0..old), (2, old..plan.size)] {
            let owner = match plan.kind {
                Kind::Deployment => {
                    add(Kind::ReplicaSet, format!("{}-r{revision}", app(workload)), workload, revision, seats.len())
                }
                _ => Owner { revision, ..world.owners.get(workload).object.clone() },
            };
            for seat in seats {
                let ready = plan.broken_seat != Some(seat);
                world.pods.create(created, Pod { ready, ..new_pod(world, &owner, seat, created) });
            }
        }
        if plan.outdated.is_some() {
            world.notify(Controller::Of(workload));
        }
    }
    for owner in world.owners.current() {
        let status = status_of(&owner, &pods_of(world, &owner, created));
        world.owners.update(created, owner.id, |owner| owner.status = status);
    }
}

fn pods_of(world: &World, owner: &Owner, seen: Millis) -> Vec<Rc<Version<Pod>>> {
    let mut pods = world.pods.as_of(seen);
    pods.retain(|pod| pod.owner == owner.id || pod.workload == owner.id);
    pods
}
