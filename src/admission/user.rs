//! Who sent the request.

use serde::Deserialize;

use crate::json::Nullable;
use crate::model::kinds::BuiltIn;
use crate::model::text::Text;

/// Every built-in controller, when they don't have accounts of their own.
const CONTROLLER_MANAGER: &str = "system:kube-controller-manager";

#[derive(Debug, Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct User<'a> {
    #[serde(with = "Nullable")]
    username: Text<'a>,
    #[serde(with = "Nullable")]
    groups: Vec<Text<'a>>,
}

impl User<'_> {
    pub fn name(&self) -> &str {
        &self.username
    }

    pub fn groups(&self) -> impl Iterator<Item = &str> {
        self.groups.iter().map(|group| &**group)
    }

    /// Namespace and name.
    fn service_account(&self) -> Option<(&str, &str)> {
        self.name().strip_prefix("system:serviceaccount:")?.split_once(':')
    }

    pub fn is_service_account(&self) -> bool {
        self.service_account().is_some()
    }

    /// Software, which can't read a refusal.
    pub fn is_machine(&self) -> bool {
        self.is_service_account() || self.is_eks_upgrader()
    }

    pub fn is_software(&self) -> bool {
        self.is_machine() || self.name() == CONTROLLER_MANAGER
    }

    /// It marks a whole node group up front, drains the nodes in no order, and gives up after 15 minutes.
    pub fn is_eks_upgrader(&self) -> bool {
        self.name() == "eks:node-manager"
    }

    fn system_account(&self) -> Option<&str> {
        self.service_account().filter(|(namespace, _)| *namespace == "kube-system").map(|(_, name)| name)
    }

    /// Kubelets, garbage collection, namespace deletion, taint eviction and preemption. Some of
    /// these never retry, and the rest would wedge.
    pub fn does_recovery_or_teardown(&self) -> bool {
        const ACCOUNTS: [&str; 5] = [
            "generic-garbage-collector",
            "namespace-controller",
            "pod-garbage-collector",
            "node-controller",
            "device-taint-eviction-controller",
        ];
        matches!(self.name(), CONTROLLER_MANAGER | "system:kube-scheduler")
            || self.system_account().is_some_and(|account| ACCOUNTS.contains(&account))
            || self.name().starts_with("system:node:") && self.groups().any(|group| group == "system:nodes")
    }

    pub fn is_controller_of(&self, kind: BuiltIn) -> bool {
        self.system_account() == Some(kind.controller_account())
    }

    pub fn is_autoscaler(&self) -> bool {
        self.name() == CONTROLLER_MANAGER
            || self.system_account() == Some("horizontal-pod-autoscaler")
            || self.service_account().is_some_and(|(_, name)| name == "keda-operator")
    }
}
