//! The cluster's objects, and their JSON as Kubewarden hands it over.

use std::rc::Rc;

use disruption_guard::Millis;
use k8s_openapi::jiff::Timestamp;

use super::store::Object;
use crate::plan::{INDEX_LABEL, Kind, Workload, ZONE_LABEL, app};

/// Cut to the second, as Kubernetes does.
pub fn stamp(instant: Millis) -> Timestamp {
    Timestamp::from_second(instant / 1000).expect("virtual time stays in range")
}

fn when(condition: bool, text: impl FnOnce() -> String) -> String {
    if condition { text() } else { String::new() }
}

/// Each of `others` starts with a comma.
fn conditions(ready: bool, since: Millis, others: &str) -> String {
    let status = if ready { "True" } else { "False" };
    format!(r#""conditions":[{{"type":"Ready","status":"{status}","lastTransitionTime":"{}"}}{others}]"#, stamp(since))
}

fn owned_by(kind: Kind, name: &str) -> String {
    format!(
        r#","ownerReferences":[{{"apiVersion":"{}","kind":"{kind:?}","name":"{name}","uid":"{name}","controller":true}}]"#,
        kind.api_version()
    )
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Life {
    Running,
    Terminating(Millis),
    Gone,
}

#[derive(Clone)]
pub struct Pod {
    pub id: usize,
    pub name: Rc<str>,
    pub workload: usize,
    pub owner: usize,
    pub owner_reference: (Kind, Rc<str>),
    pub revision: usize,
    /// Its ordinal in a StatefulSet, or its node in a DaemonSet.
    pub seat: usize,
    pub node: usize,
    pub zone: usize,
    pub created: Millis,
    pub life: Life,
    pub ready: bool,
    pub ready_changed: Millis,
    /// How far its kubelet's clock is ahead. That clock dates `ready_changed` and `started` in the status.
    pub clock_skew: Millis,
    /// Image tags and gibibytes of memory start at 1. A change of either restarts the container.
    pub image: usize,
    pub memory: usize,
    pub generation: usize,
    pub image_written: Millis,
    /// The annotation that the mutating phase writes, as a JSON string.
    pub restart_record: Option<Rc<str>>,
    /// What the status shows.
    pub running_image: usize,
    pub running_memory: usize,
    pub started: Millis,
    pub restart_count: usize,
    pub observed_generation: usize,
    pub resize_in_progress: bool,
    /// The kubelet is stopping the container or pulling the next image. No status shows that.
    pub is_restarting: bool,
    pub has_generation: bool,
    pub next: bool,
    pub evicted: bool,
}

impl Pod {
    pub fn is_running(&self) -> bool {
        self.life == Life::Running
    }

    /// As Kubernetes' controllers see it.
    pub fn is_healthy(&self) -> bool {
        self.ready && self.is_running()
    }

    pub fn is_available(&self) -> bool {
        self.is_healthy() && !self.awaits_restart()
    }

    pub fn awaits_restart(&self) -> bool {
        self.is_restarting || (self.image, self.memory) != (self.running_image, self.running_memory)
    }

    /// An even tag is a second name of the odd tag before it, by which the runtime reports both.
    fn reported_image(&self) -> usize {
        self.running_image - (self.running_image + 1) % 2
    }

    pub fn role(&self) -> Option<&str> {
        self.ready.then_some(if self.seat == 0 { "primary" } else { "replica" })
    }
}

impl Object for Pod {
    fn name(&self) -> &str {
        &self.name
    }

    fn exists(&self) -> bool {
        self.life != Life::Gone
    }

    fn render(&self, version: usize, in_list: bool) -> String {
        let Self {
            id, name, workload, revision, seat, node, zone, image, memory, running_memory, restart_count, ..
        } = self;
        let (owner_kind, owner_name) = &self.owner_reference;
        let hash = if *owner_kind == Kind::ReplicaSet { "pod-template-hash" } else { "controller-revision-hash" };
        let role = self.role().map(|role| format!(r#","role":"{role}""#)).unwrap_or_default();
        let index = when(*owner_kind == Kind::StatefulSet, || format!(r#","{INDEX_LABEL}":"{seat}""#));
        let resources = |memory| format!(r#""resources":{{"limits":{{"memory":"{memory}Gi"}}}}"#);
        let record = self.restart_record.iter().map(|record| format!(r#""disruption-guard/restarts":{record}"#));
        let annotations = record.chain(self.next.then(|| r#""disruption-guard/next":"true""#.to_owned()));
        let metadata = [
            format!(r#""name":"{name}","uid":"{id}","resourceVersion":"{version}""#),
            format!(r#","creationTimestamp":"{}""#, stamp(self.created)),
            format!(r#","labels":{{"app":"{}","zone":"z{zone}","{hash}":"r{revision}"{role}{index}}}"#, app(*workload)),
            owned_by(*owner_kind, owner_name),
            when(self.has_generation, || format!(r#","generation":{}"#, self.generation)),
            format!(r#","annotations":{{{}}}"#, annotations.collect::<Vec<_>>().join(",")),
            match self.life {
                Life::Terminating(since) => format!(r#","deletionTimestamp":"{}""#, stamp(since)),
                _ => String::new(),
            },
            when(!in_list, || {
                let fields = r#"{"f:spec":{"f:containers":{"k:{\"name\":\"main\"}":{"f:image":{}}}}}"#;
                format!(r#","managedFields":[{{"time":"{}","fieldsV1":{fields}}}]"#, stamp(self.image_written))
            }),
        ]
        .concat();
        let policy = r#""resizePolicy":[{"resourceName":"memory","restartPolicy":"RestartContainer"}]"#;
        let spec = format!(
            r#""nodeName":"node{node}","containers":[{{"name":"main","image":"app:{image}",{policy},{}}}]"#,
            resources(memory)
        );
        let state = format!(r#","state":{{"running":{{"startedAt":"{}"}}}}"#, stamp(self.started + self.clock_skew));
        let identity = format!(r#""containerID":"{id}-{restart_count}","restartCount":{restart_count}"#);
        let evicted = match self.life {
            Life::Terminating(since) if self.evicted => format!(
                r#",{{"type":"DisruptionTarget","status":"True","reason":"EvictionByEvictionAPI","lastTransitionTime":"{}"}}"#,
                stamp(since)
            ),
            _ => String::new(),
        };
        let resizing =
            when(self.resize_in_progress, || r#",{"type":"PodResizeInProgress","status":"True"}"#.to_owned());
        let status = [
            conditions(self.ready, self.ready_changed + self.clock_skew, &(evicted + &resizing)),
            format!(
                r#","containerStatuses":[{{"name":"main","image":"app:{}",{identity},{}{state}}}]"#,
                self.reported_image(),
                resources(running_memory)
            ),
            when(self.has_generation, || format!(r#","observedGeneration":{}"#, self.observed_generation)),
        ]
        .concat();
        format!(r#"{{"metadata":{{{metadata}}},"spec":{{{spec}}},"status":{{"phase":"Running",{status}}}}}"#)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    Cordon,
    /// Dated in its value.
    AutoscalerTaint,
    /// Dated only by the mutating phase.
    KarpenterTaint,
}

#[derive(Clone)]
pub struct Node {
    pub id: usize,
    pub name: Rc<str>,
    pub zone: usize,
    pub created: Millis,
    pub ready: bool,
    pub ready_changed: Millis,
    pub mark: Option<(Mark, Millis)>,
    /// When the node controller echoed a cordon as a taint.
    pub cordon_echoed: Option<Millis>,
    /// The annotation that the mutating phase writes, as a JSON string.
    pub tainted_at: Option<Rc<str>>,
    pub next: bool,
}

impl Node {
    pub fn is_cordoned(&self) -> bool {
        matches!(self.mark, Some((Mark::Cordon, _)))
    }

    pub fn marked_at(&self) -> Option<Millis> {
        self.mark.map(|(_, at)| at)
    }
}

impl Object for Node {
    fn name(&self) -> &str {
        &self.name
    }

    fn render(&self, version: usize, _: bool) -> String {
        let Self { name, zone, .. } = self;
        let mark = self.mark.and_then(|(mark, at)| match mark {
            Mark::Cordon => None,
            Mark::AutoscalerTaint => Some(format!(r#""key":"ToBeDeletedByClusterAutoscaler","value":"{}""#, at / 1000)),
            Mark::KarpenterTaint => Some(r#""key":"karpenter.sh/disrupted""#.to_owned()),
        });
        let echo = self
            .cordon_echoed
            .map(|at| format!(r#""key":"node.kubernetes.io/unschedulable","timeAdded":"{}""#, stamp(at)));
        let taints: Vec<String> =
            mark.into_iter().chain(echo).map(|taint| format!(r#"{{{taint},"effect":"NoSchedule"}}"#)).collect();
        let metadata = format!(
            r#""name":"{name}","uid":"{name}","resourceVersion":"{version}","creationTimestamp":"{}","labels":{{"{ZONE_LABEL}":"z{zone}"}}"#,
            stamp(self.created)
        );
        let date = self.tainted_at.iter().map(|date| format!(r#""disruption-guard/tainted-at":{date}"#));
        let annotations: Vec<_> =
            date.chain(self.next.then(|| r#""disruption-guard/next":"true""#.to_owned())).collect();
        let metadata = format!(r#"{metadata},"annotations":{{{}}}"#, annotations.join(","));
        let spec = format!(r#""unschedulable":{},"taints":[{}]"#, self.is_cordoned(), taints.join(","));
        let status = conditions(self.ready, self.ready_changed, "");
        format!(r#"{{"metadata":{{{metadata}}},"spec":{{{spec}}},"status":{{{status}}}}}"#)
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct OwnerStatus {
    pub observed_generation: usize,
    pub present: usize,
    pub ready: usize,
    pub updated: usize,
}

/// A workload, or one of a Deployment's ReplicaSets.
#[derive(Clone)]
pub struct Owner {
    pub id: usize,
    pub kind: Kind,
    pub name: Rc<str>,
    /// Also the id of the workload's own object.
    pub workload: usize,
    pub plan: Workload,
    pub generation: usize,
    pub revision: usize,
    pub replicas: usize,
    pub status: OwnerStatus,
}

impl Object for Owner {
    fn name(&self) -> &str {
        &self.name
    }

    fn render(&self, _: usize, _: bool) -> String {
        let Self { kind, name, generation, revision, replicas, .. } = self;
        let Workload { max_unavailable, max_surge, .. } = self.plan;
        let OwnerStatus { observed_generation, present, ready, updated } = self.status;
        let app = app(self.workload);
        let metadata = [
            format!(r#""name":"{name}","namespace":"shop","uid":"{name}","generation":{generation}"#),
            format!(r#","annotations":{{"deployment.kubernetes.io/revision":"{revision}"}}"#),
            when(*kind == Kind::ReplicaSet, || owned_by(Kind::Deployment, &app)),
        ]
        .concat();
        let zone = self.plan.zone.map(|zone| format!(r#","zone":"z{zone}""#)).unwrap_or_default();
        let strategy = if *kind == Kind::Deployment { "strategy" } else { "updateStrategy" };
        let spec = [
            format!(r#""selector":{{"matchLabels":{{"app":"{app}"}}}}"#),
            format!(r#","template":{{"metadata":{{"labels":{{"app":"{app}"{zone}}}}}"#),
            r#","spec":{"containers":[{"image":"app:1"}],"tolerations":[{"operator":"Exists"}]}}"#.to_owned(),
            when(*kind != Kind::DaemonSet, || format!(r#","replicas":{replicas}"#)),
            when(*kind != Kind::ReplicaSet, || {
                let limits = format!(r#""maxUnavailable":{max_unavailable},"maxSurge":{max_surge}"#);
                format!(r#","{strategy}":{{"type":"RollingUpdate","rollingUpdate":{{{limits}}}}}"#)
            }),
        ]
        .concat();
        let counts = match kind {
            Kind::DaemonSet => format!(
                r#""desiredNumberScheduled":{replicas},"currentNumberScheduled":{present},"numberReady":{ready},"updatedNumberScheduled":{updated}"#
            ),
            _ => format!(r#""replicas":{present},"readyReplicas":{ready},"updatedReplicas":{updated}"#),
        };
        let newest = when(matches!(kind, Kind::StatefulSet | Kind::CloneSet), || {
            format!(r#","updateRevision":"{name}-r{revision}""#)
        });
        format!(
            r#"{{"metadata":{{{metadata}}},"spec":{{{spec}}},"status":{{"observedGeneration":{observed_generation},{counts}{newest}}}}}"#
        )
    }
}
