//! The few fields of a pod that decide whether it is available.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::object::{Body, FromBody, Meta, part};
use crate::json::{Nullable, Stamp};
use crate::model::fault::FieldError;
use crate::model::id::{Id, ResourceVersion};
use crate::model::image::{Likeness, likeness};
use crate::model::pod::{self as model, Life, PodFacts};
use crate::model::text::Text;
use crate::model::time::{Millis, SECOND};

/// The reasons of a `DisruptionTarget` condition that Kubernetes writes just before it deletes the pod.
const DELETION_REASONS: [&str; 4] =
    ["PreemptionByScheduler", "DeletionByTaintManager", "DeletionByDeviceTaintManager", "DeletionByPodGC"];

#[derive(Debug, Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Pod<'a> {
    pub metadata: Meta<'a>,
    pub spec: PodSpec<'a>,
    #[serde(default, with = "Nullable")]
    pub status: PodStatus<'a>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct PodSpec<'a> {
    #[serde(with = "Nullable")]
    pub node_name: Text<'a>,
    #[serde(with = "Nullable")]
    pub restart_policy: Text<'a>,
    pub active_deadline_seconds: Option<i64>,
    pub termination_grace_period_seconds: Option<i64>,
    #[serde(with = "Nullable")]
    pub containers: Vec<Container<'a>>,
    #[serde(with = "Nullable")]
    pub init_containers: Vec<Container<'a>>,
    pub resources: Option<&'a RawValue>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Container<'a> {
    pub name: Text<'a>,
    #[serde(with = "Nullable")]
    pub image: Text<'a>,
    #[serde(with = "Nullable")]
    restart_policy: Text<'a>,
    #[serde(with = "Nullable")]
    resize_policy: Vec<ResizePolicy<'a>>,
    pub resources: Option<&'a RawValue>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct ResizePolicy<'a> {
    resource_name: Text<'a>,
    restart_policy: Text<'a>,
}

impl Container<'_> {
    /// The resources whose change restarts it.
    pub fn restarts_for(&self) -> impl Iterator<Item = &str> {
        self.resize_policy
            .iter()
            .filter(|policy| &*policy.restart_policy == "RestartContainer")
            .map(|policy| &*policy.resource_name)
    }

    pub fn restarts_for_any(&self, resources: &[String]) -> bool {
        self.restarts_for().any(|name| resources.iter().any(|resource| resource == name))
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct PodStatus<'a> {
    #[serde(with = "Nullable")]
    phase: Text<'a>,
    pub observed_generation: Option<i64>,
    /// Before Kubernetes 1.33, the state of a resize.
    pub resize: Option<Text<'a>>,
    /// The pod-level resources that are in force.
    pub resources: Option<&'a RawValue>,
    pub conditions: Conditions<'a>,
    #[serde(with = "Nullable")]
    container_statuses: Vec<ContainerStatus<'a>>,
    #[serde(with = "Nullable")]
    init_container_statuses: Vec<ContainerStatus<'a>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct ContainerStatus<'a> {
    pub name: Text<'a>,
    #[serde(with = "Nullable")]
    pub image: Text<'a>,
    #[serde(rename = "imageID")]
    #[serde(with = "Nullable")]
    pub image_id: Text<'a>,
    #[serde(rename = "containerID", with = "Nullable")]
    pub container_id: Text<'a>,
    #[serde(with = "Nullable")]
    pub restart_count: u32,
    #[serde(with = "Nullable")]
    state: ContainerState<'a>,
    pub resources: Option<&'a RawValue>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct ContainerState<'a> {
    running: Option<StateDetails<'a>>,
    waiting: Option<StateDetails<'a>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct StateDetails<'a> {
    started_at: Option<Text<'a>>,
    reason: Option<Text<'a>>,
}

impl ContainerStatus<'_> {
    /// `None` unless the container is running.
    pub fn started_at(&self) -> Option<Millis> {
        Stamp::parse(self.state.running.as_ref()?.started_at.as_ref()?).map(|stamp| stamp.0)
    }

    /// As in `ImagePullBackOff` and `CrashLoopBackOff`.
    pub fn has_failed_to_start(&self) -> bool {
        let reason = self.state.waiting.as_ref().and_then(|waiting| waiting.reason.as_deref());
        reason.is_some_and(|reason| !matches!(reason, "ContainerCreating" | "PodInitializing"))
    }

    pub fn compare_image(&self, spec_image: &str) -> Likeness {
        likeness(spec_image, &self.image, &self.image_id)
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(transparent, bound(deserialize = "'de: 'a"))]
pub struct Conditions<'a>(#[serde(with = "Nullable")] Vec<Condition<'a>>);

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Condition<'a> {
    r#type: Text<'a>,
    status: Text<'a>,
    reason: Option<Text<'a>>,
    /// Parsed only for the conditions that need it.
    last_transition_time: Option<Text<'a>>,
}

impl Conditions<'_> {
    pub fn status(&self, kind: &str) -> Option<&str> {
        self.0.iter().find(|condition| &*condition.r#type == kind).map(|condition| &*condition.status)
    }

    /// The reason of a condition that is True, which may be empty.
    pub fn reason_if_true(&self, kind: &str) -> Option<&str> {
        let condition = self.0.iter().find(|condition| &*condition.r#type == kind && &*condition.status == "True")?;
        Some(condition.reason.as_deref().unwrap_or_default())
    }

    fn is_unschedulable(&self) -> bool {
        let scheduled = self.0.iter().find(|condition| &*condition.r#type == "PodScheduled");
        matches!(scheduled.and_then(|it| it.reason.as_deref()), Some("Unschedulable" | "SchedulingGated"))
    }

    pub fn ready_changed(&self) -> Option<Millis> {
        self.last_transition("Ready")
    }

    fn last_transition(&self, kind: &str) -> Option<Millis> {
        let condition = self.0.iter().find(|condition| &*condition.r#type == kind)?;
        Stamp::parse(condition.last_transition_time.as_ref()?).map(|stamp| stamp.0)
    }
}

impl<'a> FromBody<'a> for Pod<'a> {
    fn from_body(body: &Body<'a>) -> Result<Self, FieldError> {
        let metadata = Meta::from_body(body)?;
        let spec = body.spec.ok_or_else(|| FieldError::missing("spec"))?;
        Ok(Self { metadata, spec: part("spec", Some(spec))?, status: part("status", body.status)? })
    }
}

impl<'a> Pod<'a> {
    pub fn name(&self) -> &str {
        &self.metadata.name
    }

    pub fn life(&self) -> Life {
        if matches!(&*self.status.phase, "Succeeded" | "Failed") {
            Life::Finished
        } else if self.metadata.deletion_timestamp.is_some() {
            Life::Terminating
        } else if self.status.conditions.status("Ready") == Some("True") {
            Life::Ready
        } else {
            Life::NotReady
        }
    }

    pub fn is_mirror(&self) -> bool {
        self.metadata.annotations.get("kubernetes.io/config.mirror").is_some()
    }

    /// Kruise's budgets count it, but never hold it.
    pub fn opts_out_of_kruise(&self) -> bool {
        let value = self.metadata.annotations.text("pub.kruise.io/no-protect");
        value.is_some_and(|value| ["1", "t", "T", "true", "True", "TRUE"].contains(&&*value))
    }

    fn leads_workers(&self) -> bool {
        self.metadata.labels.value("leaderworkerset.sigs.k8s.io/worker-index") == Some("0")
            && self.metadata.annotations.text("leaderworkerset.sigs.k8s.io/size").is_some_and(|size| &*size != "1")
    }

    /// The containers that run for the pod's whole life, sidecars included.
    pub fn lasting_containers(&self) -> impl Iterator<Item = &Container<'a>> {
        let sidecars = self.spec.init_containers.iter().filter(|container| &*container.restart_policy == "Always");
        self.spec.containers.iter().chain(sidecars)
    }

    pub fn container_status(&self, name: &str) -> Option<&ContainerStatus<'a>> {
        let mut statuses = self.status.container_statuses.iter().chain(&self.status.init_container_statuses);
        statuses.find(|status| *status.name == *name)
    }

    pub fn running_containers(&self) -> impl Iterator<Item = (&Container<'a>, &ContainerStatus<'a>)> {
        self.lasting_containers().filter_map(|container| Some((container, self.container_status(&container.name)?)))
    }

    pub fn into_facts(self, now: Millis) -> PodFacts<'a> {
        let (life, created) = (self.life(), self.metadata.creation_timestamp.0);
        let container = |spec: &Container<'a>| model::Container { name: spec.name.clone(), image: spec.image.clone() };
        let disruption = self.status.conditions.reason_if_true("DisruptionTarget");
        let grace_period = self.metadata.deletion_grace_period_seconds.unwrap_or(0).saturating_mul(SECOND);
        PodFacts {
            id: Id::of(self.name()),
            uid: Id::of(&self.metadata.uid),
            version: ResourceVersion::parse(&self.metadata.resource_version),
            owner: self.metadata.controller(),
            created,
            life,
            since: self.status.conditions.ready_changed().unwrap_or(created),
            started: self.last_start(),
            pending: self.pending_edits(now),
            containers: self.lasting_containers().map(container).collect(),
            asks_to_be_next: self.metadata.asks_to_be_next(),
            evicted_at: (disruption == Some("EvictionByEvictionAPI"))
                .then(|| self.status.conditions.last_transition("DisruptionTarget").unwrap_or(created)),
            is_disruption_target: disruption.is_some_and(|reason| DELETION_REASONS.contains(&reason)),
            is_unschedulable: self.status.conditions.is_unschedulable(),
            terminating_since: self.metadata.deletion_timestamp.map(|end| end.0.saturating_sub(grace_period)),
            leads_workers: self.leads_workers(),
            node: Some(self.spec.node_name).filter(|name| !name.is_empty()),
            name: self.metadata.name,
            labels: self.metadata.labels,
        }
    }
}
