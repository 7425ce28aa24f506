//! What a simulated cluster is made of, and the settings that go with it.

mod budget;

pub use budget::{Budget, Limit, NodeBudget, Per, Source, Unit};
use disruption_guard::Millis;
use serde_json::json;

/// The default `turns.propagationDelay`.
pub const PROPAGATION: Millis = 100;
pub const INDEX_LABEL: &str = "apps.kubernetes.io/pod-index";
pub const ZONE_LABEL: &str = "topology.kubernetes.io/zone";

#[derive(Debug, Clone, Copy)]
pub enum Delay {
    Exactly(Millis),
    /// Often nothing and often all of it, since races live at the ends.
    UpTo(Millis),
}

#[derive(Debug, Clone, Copy)]
pub struct Replica {
    /// How far its clock is ahead.
    pub skew: Millis,
    pub lag: Delay,
}

/// A period in which the watches of one replica are further behind than the policy assumes.
#[derive(Debug, Clone, Copy)]
pub struct WatchFault {
    pub replica: usize,
    /// `None` affects every kind.
    pub kind: Option<&'static str>,
    /// From the start of the schedule.
    pub starts: Millis,
    pub lasts: Millis,
    /// The watch stands still until it is this far behind, and then replays the past.
    pub max_lag: Millis,
    /// Afterwards it replays this many milliseconds in each one, until it has caught up.
    pub recovery_speed: Millis,
}

impl WatchFault {
    pub fn get_lag(self, elapsed: Millis) -> Millis {
        let (active, recovering) = (elapsed - self.starts, elapsed - self.starts - self.lasts);
        (active.min(self.lasts).min(self.max_lag) - recovering.max(0) * (self.recovery_speed - 1)).max(0)
    }
}

/// Replica 0 is an older server pod, with another `propagationDelay`.
#[derive(Debug, Clone, Copy)]
pub struct ServerRollout {
    pub old_delay: Millis,
    /// When it stops getting requests, from the start of the schedule.
    pub old_stops: Millis,
}

#[derive(Debug, Clone)]
pub struct Delays {
    pub replicas: Vec<Replica>,
    /// From the policy's answer to the write.
    pub commit: Delay,
    pub host_call: Delay,
    /// Every uncached read takes this much longer.
    pub get: Delay,
    /// At most this much of `get` comes after the API server has read the object.
    pub max_get_return: Millis,
    /// For how long `get` applies, from the start of the schedule.
    pub get_lasts: Millis,
    /// How long after its instant a sleep ends.
    pub oversleep: Delay,
    /// One sleep in four ends this much early, as when the clock is stepped back.
    pub undersleep: Delay,
    /// One list in so many takes this much longer to parse.
    pub slow_list: Option<(usize, Delay)>,
    /// Every list of pods takes this much longer.
    pub pod_list: Option<Delay>,
    /// Of workload controllers, which the policy's assumption does not bound.
    pub controller_lag: Delay,
    pub disruption_controller_lag: Delay,
    /// For a container to start or to stop.
    pub kubelet: Delay,
    /// For an in-place update to pull a new image.
    pub pull: Delay,
    /// How far the kubelets' clocks are ahead, node by node.
    pub kubelet_skews: Vec<Millis>,
    pub watch_faults: Vec<WatchFault>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Deployment,
    ReplicaSet,
    StatefulSet,
    DaemonSet,
    /// Kruise's, with a controller that is known only by its rights.
    CloneSet,
}

impl Kind {
    pub fn api_version(self) -> &'static str {
        if self == Self::CloneSet { "apps.kruise.io/v1beta1" } else { "apps/v1" }
    }
}

#[derive(Debug, Clone)]
pub struct Workload {
    pub kind: Kind,
    pub size: usize,
    /// `None` spreads its seats over the zones.
    pub zone: Option<usize>,
    pub max_unavailable: usize,
    pub max_surge: usize,
    /// Starts in the middle of a rollout, with this many pods left to replace.
    pub outdated: Option<usize>,
    /// Its rollout stays where it starts, as under a StatefulSet's partition.
    pub paused: bool,
    /// No pod in this seat is ever Ready.
    pub broken_seat: Option<usize>,
}

impl Workload {
    pub fn new(kind: Kind, size: usize) -> Self {
        Self {
            kind,
            size,
            zone: None,
            max_unavailable: 1,
            max_surge: 0,
            outdated: None,
            paused: false,
            broken_seat: None,
        }
    }
}

#[derive(Debug, Clone)]
pub struct Plan {
    pub propagation_delay: Millis,
    pub max_wait: Millis,
    pub delays: Delays,
    /// Node `n` is in zone `n % zones`.
    pub nodes: usize,
    pub zones: usize,
    pub workloads: Vec<Workload>,
    /// At most one is native: the API server evicts no pod that has two.
    pub budgets: Vec<Budget>,
    pub node_budgets: Vec<NodeBudget>,
    pub server_rollout: Option<ServerRollout>,
    /// Pods have a `generation` and an `observedGeneration`, as from Kubernetes 1.34.
    pub pod_generations: bool,
}

impl Plan {
    /// A node for each pod, and one replica that hears of everything at once.
    pub fn new(workloads: Vec<Workload>, budgets: Vec<Budget>) -> Self {
        Self {
            propagation_delay: PROPAGATION,
            max_wait: 10_000,
            delays: Delays {
                replicas: vec![Replica { skew: 0, lag: Delay::Exactly(0) }],
                commit: Delay::Exactly(5),
                host_call: Delay::Exactly(1),
                get: Delay::Exactly(0),
                max_get_return: 0,
                get_lasts: Millis::MAX,
                oversleep: Delay::Exactly(0),
                undersleep: Delay::Exactly(0),
                slow_list: None,
                pod_list: None,
                controller_lag: Delay::Exactly(10),
                disruption_controller_lag: Delay::Exactly(10),
                kubelet: Delay::Exactly(2000),
                pull: Delay::Exactly(0),
                kubelet_skews: vec![0],
                watch_faults: Vec::new(),
            },
            nodes: workloads.iter().map(|workload| workload.size).sum(),
            zones: 1,
            workloads,
            budgets,
            node_budgets: Vec::new(),
            server_rollout: None,
            pod_generations: true,
        }
    }

    pub fn zone_of_seat(&self, workload: usize, seat: usize) -> usize {
        self.workloads[workload].zone.unwrap_or(seat % self.zones)
    }

    pub fn size_of(&self, workloads: &[usize]) -> usize {
        workloads.iter().map(|workload| self.workloads[*workload].size).sum()
    }

    pub fn render_settings(&self, replica: usize) -> String {
        let own = self.budgets.iter().enumerate().filter(|(_, budget)| budget.source == Source::Settings);
        let node_budgets = self.node_budgets.iter().enumerate().map(|(index, budget)| {
            json!({
                "name": format!("workers-{index}"),
                "maxUnavailable": budget.max_unavailable,
                "per": budget.per_zone.then(|| json!({"label": ZONE_LABEL})),
                "refuseCordon": budget.refuse_cordon,
            })
        });
        let old_delay = self.server_rollout.filter(|_| replica == 0).map(|rollout| rollout.old_delay);
        let timetable = if old_delay.is_some() { "old" } else { "new" };
        let turns = json!({
            "propagationDelay": format!("{}ms", old_delay.unwrap_or(self.propagation_delay)),
            "maxWait": format!("{}ms", self.max_wait),
            "server": self.server_rollout.map(|_| json!({"namespace": "kubewarden", "selector": {}, "timetable": timetable})),
        });
        let native = self.budgets.iter().find(|budget| budget.source == Source::Native);
        json!({
            "podDisruptionBudgets": {"applyToRollouts": true, "warmUp": native.map(|budget| format!("{}ms", budget.warm_up))},
            "podUnavailableBudgets": {"enabled": self.budgets.iter().any(|budget| budget.source == Source::Kruise)},
            "podBudgets": own.map(|(index, budget)| budget.entry(index)).collect::<Vec<_>>(),
            "nodeBudgets": node_budgets.collect::<Vec<_>>(),
            "probeAccess": false,
            "turns": turns,
        })
        .to_string()
    }
}

/// A workload's name, and the value of its pods' `app` label.
pub fn app(workload: usize) -> String {
    format!("app{workload}")
}
