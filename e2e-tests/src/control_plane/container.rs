//! One container of the stand-in kubelet, reported as containerd reports it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use k8s_openapi::api::core::v1::{self as core, Pod, ResourceRequirements};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};

/// How long a container without a preStop hook takes to stop for a restart.
const DEFAULT_STOP_TIME: Duration = Duration::from_secs(1);

pub(super) struct Container {
    /// The spec that it was started from, with the resources that are in force.
    pub spec: core::Container,
    /// The resources that the node has reserved for it.
    pub allocated: Option<ResourceRequirements>,
    reported_image: String,
    /// `None` while it is being created.
    started_at: Option<Time>,
    restart_count: u32,
}

impl Container {
    pub fn new(spec: &core::Container) -> Self {
        let reported_image = runtime_spelling(spec.image.as_deref().unwrap_or_default());
        Self {
            spec: spec.clone(),
            allocated: spec.resources.clone(),
            reported_image,
            started_at: None,
            restart_count: 0,
        }
    }

    /// Any change to the image string restarts it, even to another name of the same digest.
    pub fn must_restart_for(&self, desired: &core::Container) -> bool {
        let amounts = |resources: &Option<ResourceRequirements>, name: &str| {
            let resources = resources.clone().unwrap_or_default();
            [resources.requests, resources.limits].map(|list| list.unwrap_or_default().remove(name))
        };
        let policies = desired.resize_policy.iter().flatten();
        let mut restarting = policies.filter(|it| it.restart_policy == "RestartContainer").map(|it| &it.resource_name);
        self.spec.image != desired.image
            || restarting.any(|name| amounts(&self.spec.resources, name) != amounts(&self.allocated, name))
    }

    /// The last argument of a preStop command is its duration in seconds, as for the guest's images.
    pub fn stop_time(&self) -> Duration {
        let command =
            self.spec.lifecycle.as_ref().and_then(|hooks| hooks.pre_stop.as_ref()?.exec.as_ref()?.command.as_ref());
        command.and_then(|command| command.last()?.parse().ok()).map_or(DEFAULT_STOP_TIME, Duration::from_secs)
    }

    pub fn start(&mut self, desired: &core::Container) {
        let image = desired.image.as_deref().unwrap_or_default();
        // An image that is asked for by its digest keeps the name that the runtime knows it by.
        if !image.ends_with(&self.digest()) {
            self.reported_image = runtime_spelling(image);
        }
        self.spec = core::Container { resources: self.allocated.clone(), ..desired.clone() };
        self.restart_count += u32::from(self.started_at.replace(Time(Timestamp::now())).is_some());
    }

    pub fn is_sidecar(&self) -> bool {
        is_sidecar(&self.spec)
    }

    pub fn render_status(&self, pod_uid: &str, ready: bool) -> Value {
        let (name, image, restart_count) = (&self.spec.name, &self.reported_image, self.restart_count);
        let repository = image.rsplit_once(':').map_or(image.as_str(), |(name, _)| name);
        let is_running = self.started_at.is_some();
        json!({
            "name": name,
            "containerID": is_running.then(|| format!("containerd://{pod_uid}-{name}-{restart_count}")),
            "image": image,
            "imageID": if is_running { format!("{repository}@{}", self.digest()) } else { String::new() },
            "ready": ready,
            "started": is_running,
            "restartCount": restart_count,
            "resources": self.spec.resources.as_ref().filter(|_| is_running),
            "allocatedResources": self.allocated.as_ref().map(|resources| &resources.requests),
            "state": match &self.started_at {
                Some(time) => json!({"running": {"startedAt": time}}),
                None => json!({"waiting": {"reason": "ContainerCreating"}}),
            },
        })
    }

    fn digest(&self) -> String {
        let mut digest = DefaultHasher::new();
        self.reported_image.hash(&mut digest);
        format!("sha256:{:064x}", digest.finish())
    }
}

/// How containerd reports an image. As in the guest, `app:stable` is a second tag of `app:2`.
pub(super) fn runtime_spelling(image: &str) -> String {
    let image = if image == "app:stable" { "app:2" } else { image };
    if image.contains('/') { image.to_owned() } else { format!("docker.io/library/{image}") }
}

fn is_sidecar(container: &core::Container) -> bool {
    container.restart_policy.as_deref() == Some("Always")
}

/// The containers that run for the pod's whole life.
pub(super) fn list_containers(pod: &Pod) -> impl Iterator<Item = &core::Container> {
    let sidecars = pod.spec.iter().flat_map(|spec| spec.init_containers.iter().flatten()).filter(|it| is_sidecar(it));
    pod.spec.iter().flat_map(|spec| &spec.containers).chain(sidecars)
}
