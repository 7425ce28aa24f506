//! The kinds that the policy reads. `policy-metadata.yml` and the chart grant the same ones.

use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Kind<'a> {
    pub api_version: &'a str,
    pub name: &'a str,
    /// As RBAC names it, without the group.
    pub plural: &'a str,
}

impl<'a> Kind<'a> {
    pub const fn new(api_version: &'a str, name: &'a str, plural: &'a str) -> Self {
        Self { api_version, name, plural }
    }

    pub fn group(self) -> &'a str {
        group_of(self.api_version)
    }
}

/// Empty for the core group.
pub fn group_of(api_version: &str) -> &str {
    api_version.split_once('/').map_or("", |(group, _)| group)
}

/// Safe to put into a URL path as it is.
pub fn is_object_name(name: &str) -> bool {
    name.len() <= 253
        && name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte))
}

impl fmt::Display for Kind<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}/{}", self.api_version, self.name)
    }
}

pub const POD: Kind = Kind::new("v1", "Pod", "pods");
pub const NODE: Kind = Kind::new("v1", "Node", "nodes");
pub const DEPLOYMENT: Kind = Kind::new("apps/v1", "Deployment", "deployments");
pub const REPLICA_SET: Kind = Kind::new("apps/v1", "ReplicaSet", "replicasets");
pub const STATEFUL_SET: Kind = Kind::new("apps/v1", "StatefulSet", "statefulsets");
pub const DAEMON_SET: Kind = Kind::new("apps/v1", "DaemonSet", "daemonsets");
pub const REPLICATION_CONTROLLER: Kind = Kind::new("v1", "ReplicationController", "replicationcontrollers");
pub const AUTOSCALER: Kind = Kind::new("autoscaling/v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers");
pub const NATIVE_BUDGET: Kind = Kind::new("policy/v1", "PodDisruptionBudget", "poddisruptionbudgets");
pub const DEFINITION: Kind =
    Kind::new("apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions");
pub const ACCESS_REVIEW: Kind = Kind::new("authorization.k8s.io/v1", "SubjectAccessReview", "subjectaccessreviews");

/// Under any settings.
pub const ALWAYS_READ: [Kind; 10] = [
    POD,
    NODE,
    REPLICATION_CONTROLLER,
    DEPLOYMENT,
    REPLICA_SET,
    STATEFUL_SET,
    DAEMON_SET,
    NATIVE_BUDGET,
    AUTOSCALER,
    DEFINITION,
];

/// Newest first: the older version loses `ignoredPodSelector`.
pub const KRUISE_BUDGETS: [Kind; 2] = [
    Kind::new("policy.kruise.io/v1beta1", "PodUnavailableBudget", "podunavailablebudgets"),
    Kind::new("policy.kruise.io/v1alpha1", "PodUnavailableBudget", "podunavailablebudgets"),
];

pub const KRUISE_APPS: &str = "apps.kruise.io";

pub fn is_daemon_set(group: &str, kind: &str) -> bool {
    kind == "DaemonSet" && matches!(group, "apps" | KRUISE_APPS)
}

/// A kind of pod owner that Kubernetes itself runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BuiltIn {
    Deployment,
    ReplicaSet,
    StatefulSet,
    DaemonSet,
    ReplicationController,
    Job,
}

impl BuiltIn {
    pub const ALL: [Self; 6] = [
        Self::Deployment,
        Self::ReplicaSet,
        Self::StatefulSet,
        Self::DaemonSet,
        Self::ReplicationController,
        Self::Job,
    ];

    pub fn named(group: &str, kind: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|built_in| built_in.kind().name == kind && built_in.kind().group() == group)
    }

    /// The kind that this is a wrong spelling of, such as `Daemonset` or `Deployments`.
    pub fn misspelt_as(kind: &str) -> Option<Self> {
        let resembles = |known: Kind| [known.name, known.plural].iter().any(|name| name.eq_ignore_ascii_case(kind));
        Self::ALL.into_iter().find(|built_in| built_in.kind().name != kind && resembles(built_in.kind()))
    }

    pub fn with_plural(group: &str, plural: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|built_in| built_in.kind().plural == plural && built_in.kind().group() == group)
    }

    pub fn kind(self) -> Kind<'static> {
        match self {
            Self::Deployment => DEPLOYMENT,
            Self::ReplicaSet => REPLICA_SET,
            Self::StatefulSet => STATEFUL_SET,
            Self::DaemonSet => DAEMON_SET,
            Self::ReplicationController => REPLICATION_CONTROLLER,
            Self::Job => Kind::new("batch/v1", "Job", "jobs"),
        }
    }

    /// Its controller's service account in `kube-system`.
    pub fn controller_account(self) -> &'static str {
        match self {
            Self::Deployment => "deployment-controller",
            Self::ReplicaSet => "replicaset-controller",
            Self::StatefulSet => "statefulset-controller",
            Self::DaemonSet => "daemon-set-controller",
            Self::ReplicationController => "replication-controller",
            Self::Job => "job-controller",
        }
    }
}
