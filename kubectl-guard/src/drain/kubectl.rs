//! What `kubectl drain` itself makes of a pod, before it evicts it and after.

use std::time::Duration;

use anyhow::Result;
use k8s_openapi::api::core::v1::{Node, Pod};
use k8s_openapi::jiff::Timestamp;
use kube::ResourceExt;

use super::Outlook;
use super::pod::{controller, has_finished};
use crate::cluster::{Cluster, kinds};

/// A finalizer that outlasts a pod's grace period by this much is taken to be stuck.
const OVERDUE: Duration = Duration::from_secs(300);

#[derive(clap::Args)]
pub struct DrainFlags {
    /// As for `kubectl drain`: also evict pods that no controller would replace
    #[arg(long, require_equals = true, num_args = 0..=1, default_missing_value = "true", value_name = "BOOL")]
    force: Option<bool>,
    /// As for `kubectl drain`: also evict pods that have an emptyDir volume
    #[arg(long, require_equals = true, num_args = 0..=1, default_missing_value = "true", value_name = "BOOL")]
    delete_emptydir_data: Option<bool>,
    /// As for `kubectl drain`: don't wait for ever for an evicted pod to disappear
    #[arg(long, value_name = "SECONDS", default_value_t = 0)]
    skip_wait_for_delete_timeout: u32,
    // These change no answer, and are accepted so that a drain's flags can be pasted.
    #[arg(long = "ignore-daemonsets", hide = true, require_equals = true, num_args = 0..=1, value_parser = ["true"])]
    _ignore_daemonsets: Option<String>,
    #[arg(long = "timeout", hide = true)]
    _timeout: Option<String>,
    #[arg(long = "grace-period", hide = true, allow_negative_numbers = true)]
    _grace_period: Option<i64>,
}

impl DrainFlags {
    /// `None` if kubectl would go on to evict the pod.
    pub fn before_evicting(&self, pod: &Pod, cluster: &Cluster) -> Result<Option<Outlook>> {
        let daemon_set = controller(pod).filter(|owner| owner.kind == "DaemonSet" && owner.api_version == "apps/v1");
        let daemon_set = daemon_set.map(|owner| &owner.name);
        let find = |name: &String| cluster.find(&kinds::apps("DaemonSet"), pod.metadata.namespace.as_deref(), name);
        let has_daemon_set = daemon_set.map(find).transpose()?.flatten().is_some();
        let mut volumes = pod.spec.iter().flat_map(|spec| spec.volumes.iter().flatten());
        let needs = |flag: &str, why: &str| {
            Outlook::Never(format!("{why}, so kubectl won't start on this node without {flag}."))
        };
        Ok(Some(match daemon_set {
            _ if pod.annotations().contains_key("kubernetes.io/config.mirror") => {
                Outlook::Stays("It is a static pod.".to_owned())
            }
            _ if has_finished(pod) => return Ok(None),
            Some(name) if has_daemon_set => Outlook::Stays(format!("DaemonSet {name} runs it.")),
            Some(name) if self.force != Some(true) => needs("--force", &format!("There is no DaemonSet {name}")),
            _ if self.delete_emptydir_data != Some(true) && volumes.any(|volume| volume.empty_dir.is_some()) => {
                needs("--delete-emptydir-data", "Its emptyDir would be lost")
            }
            _ if self.force != Some(true) && controller(pod).is_none() => {
                needs("--force", "No controller would replace it")
            }
            _ => return Ok(None),
        }))
    }

    /// kubectl waits for an evicted pod to disappear. `None` if it will.
    pub fn after_evicting(&self, pod: &Pod, node: &str, cluster: &Cluster) -> Result<Option<Outlook>> {
        let stored: Option<Node> = cluster.find(&kinds::node(), None, node)?.map(|node| node.read()).transpose()?;
        let mut conditions = stored.into_iter().flat_map(|node| node.status?.conditions).flatten();
        let is_silent = conditions.any(|condition| condition.type_ == "Ready" && condition.status == "Unknown");
        let is_overdue = pod.metadata.deletion_timestamp.as_ref().is_some_and(|due| due.0 < Timestamp::now() - OVERDUE);
        let why = match pod.finalizers() {
            _ if self.skip_wait_for_delete_timeout > 0 => return Ok(None),
            held @ [_, ..] if is_overdue => {
                format!("It is still held by the finalizers {}. Clear them", held.join(", "))
            }
            _ if is_silent && !has_finished(pod) => {
                format!("Node {node} is unreachable, and can't stop it. Repair or delete the node")
            }
            _ => return Ok(None),
        };
        Ok(Some(Outlook::Never(format!("{why}, or pass --skip-wait-for-delete-timeout."))))
    }
}
