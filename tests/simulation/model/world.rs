//! The state that all actors share.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use disruption_guard::Millis;
use fastrand::Rng;

use super::controllers::{self, Controller};
use super::host::Watch;
use super::native_budget::BudgetObject;
use super::objects::{Node, Owner, Pod};
use super::store::Table;
use super::tasks::Scheduler;
use crate::oracle::Oracle;
use crate::plan::{Delay, Plan, Source};
use crate::report::{Report, Sign};

const HOUR: Millis = 3_600_000;
const EPOCH: Millis = 1_800_000_000_000;

/// What follows an outage of the API server, and breaks the policy's assumption.
#[derive(Clone, Copy)]
pub struct Stall {
    /// No watch of the policy's gets further than this.
    pub watches_at: Millis,
    /// Unless they are this replica's.
    pub spared_replica: Option<usize>,
    pub controllers_until: Millis,
    /// Uncached reads show the same past, which leaves the policy nothing to check its cache with.
    pub reads_too: bool,
}

pub struct World {
    pub plan: Plan,
    pub pods: Table<Pod>,
    pub nodes: Table<Node>,
    pub(super) owners: Table<Owner>,
    pub(super) budgets: Table<BudgetObject>,
    /// The pods that the policy is deciding on.
    pub awaiting_answer: RefCell<Vec<usize>>,
    pub stall: Cell<Option<Stall>>,
    pub traced: Cell<bool>,
    /// By replica.
    pub(super) settings: Vec<String>,
    pub(super) started: Millis,
    pub(super) scheduler: Scheduler,
    pub(super) oracle: RefCell<Oracle>,
    pub(super) watches: RefCell<Vec<Watch>>,
    /// The controllers that are at work, and whether each has to sync again.
    pub(super) busy: RefCell<BTreeMap<Controller, bool>>,
    /// The pods whose kubelet is working through their edits.
    pub(super) syncing_pods: RefCell<BTreeSet<usize>>,
    pub(super) report: RefCell<Report>,
    rng: RefCell<Rng>,
}

impl World {
    /// The seed also sets the clock, so that each one starts at another point of the timetable.
    pub fn new(plan: Plan, seed: u64) -> Rc<Self> {
        let mut rng = Rng::with_seed(seed);
        let started = EPOCH + rng.i64(0..HOUR);
        let world = Rc::new(Self {
            pods: Table::default(),
            nodes: Table::default(),
            owners: Table::default(),
            budgets: Table::default(),
            awaiting_answer: RefCell::default(),
            stall: Cell::new(None),
            traced: Cell::new(false),
            settings: (0..plan.delays.replicas.len()).map(|replica| plan.render_settings(replica)).collect(),
            started,
            scheduler: Scheduler::starting_at(started),
            oracle: RefCell::new(Oracle::new(&plan)),
            watches: RefCell::default(),
            busy: RefCell::default(),
            syncing_pods: RefCell::default(),
            report: RefCell::default(),
            rng: RefCell::new(rng),
            plan,
        });
        world.populate(world.now() - HOUR);
        world
    }

    fn populate(self: &Rc<Self>, created: Millis) {
        for id in 0..self.plan.nodes {
            let (name, zone) = (format!("node{id}").into(), id % self.plan.zones);
            let node = Node {
                id,
                name,
                zone,
                created,
                ready: true,
                ready_changed: created,
                mark: None,
                cordon_echoed: None,
                tainted_at: None,
                next: false,
            };
            self.nodes.create(created, node);
        }
        for budget in self.plan.budgets.iter().filter(|budget| budget.source != Source::Settings) {
            self.budgets.create(created, BudgetObject::new(self.budgets.next_id(), budget, &self.plan, created));
        }
        controllers::populate(self, created);
    }

    /// Until every actor has finished. Whoever has not within an hour is starved.
    pub fn run(&self) -> Report {
        self.run_for(HOUR)
    }

    pub fn run_for(&self, span: Millis) -> Report {
        let finished = self.scheduler.run_until(self.now() + span);
        let outdated = self.pods.current().iter().any(|pod| {
            pod.revision != self.owners.get(pod.workload).revision && !self.plan.workloads[pod.workload].paused
        });
        Report { starved: !finished || outdated, ..self.report.take() }
    }

    pub fn now(&self) -> Millis {
        self.scheduler.now()
    }

    pub fn below(&self, bound: usize) -> usize {
        self.rng.borrow_mut().usize(..bound)
    }

    pub fn one_in(&self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn shuffle<T>(&self, items: &mut [T]) {
        self.rng.borrow_mut().shuffle(items);
    }

    pub fn draw(&self, delay: Delay) -> Millis {
        match delay {
            Delay::Exactly(span) => span,
            Delay::UpTo(most) => match self.below(4) {
                0 => 0,
                1 => most,
                _ => self.rng.borrow_mut().i64(0..=most),
            },
        }
    }

    /// The time between two tries of a client. It grows by up to 10 s in a long schedule, which would else be mostly retries.
    pub fn draw_backoff(&self, delay: Delay) -> Millis {
        self.draw(delay) + ((self.now() - self.started - 60_000) / 10).clamp(0, 10_000)
    }

    pub fn count(&self, sign: Sign) {
        self.report.borrow_mut().add(sign, 1);
    }

    pub fn overshoot(&self, what: String) {
        self.note(|| format!("OVERSHOOT: {what}"));
        self.report.borrow_mut().overshoots.push(what);
    }

    pub fn note(&self, what: impl FnOnce() -> String) {
        if self.traced.get() {
            let line = format!("{:>8} {}", self.now() - EPOCH, what());
            self.report.borrow_mut().trace.push(line);
        }
    }

    pub(super) fn update_pod(self: &Rc<Self>, id: usize, edit: impl FnOnce(&mut Pod)) {
        self.pods.update(self.now(), id, edit);
        self.pod_changed(&self.pods.get(id));
    }

    pub(super) fn pod_changed(self: &Rc<Self>, pod: &Pod) {
        self.note(|| {
            let Pod { name, node, life, ready, image, running_image, next, .. } = pod;
            format!("{name} on node{node}: {life:?}, ready {ready}, image {running_image} of {image}, next {next}")
        });
        self.notify(Controller::Of(pod.owner));
        for budget in self.budgets.current().iter().filter(|budget| budget.is_native_over(pod)) {
            self.notify(Controller::Disruption(budget.id));
        }
    }
}
