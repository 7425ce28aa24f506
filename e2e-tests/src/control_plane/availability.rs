//! Watches a namespace's pods and records the worst moment. It shares no code with the policy.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use futures::{StreamExt, TryStreamExt};
use k8s_openapi::api::core::v1::Pod;
use kube::ResourceExt;
use kube::api::{ListParams, WatchEvent, WatchParams};
use tokio::sync::Mutex;

use super::container::runtime_spelling;
use super::pod_worker::{is_ready, node_of};
use super::waiting::Background;
use super::{ApiClient, eventually};

pub struct Availability {
    api: ApiClient,
    namespace: String,
    record: Arc<Mutex<Record>>,
    _watch: Background,
}

#[derive(Default)]
struct Record {
    pods: BTreeMap<String, Pod>,
    lowest: usize,
    nodes_out: BTreeSet<String>,
    most_nodes_out: usize,
}

impl Availability {
    /// Waits until the namespace has exactly `size` pods, all available, and records from then on.
    pub async fn watch(api: &ApiClient, namespace: &str, size: usize) -> Result<Self> {
        api.healthy_pods(namespace, size).await?;
        let pods = kube::Api::<Pod>::namespaced(api.kube(), namespace);
        let list = pods.list(&ListParams::default()).await?;
        let version = list.metadata.resource_version.unwrap_or_default();
        let record = Arc::new(Mutex::new(Record { pods: by_name(list.items), lowest: size, ..Record::default() }));
        Ok(Self {
            api: api.clone(),
            namespace: namespace.to_owned(),
            _watch: Background::spawn("the watcher", follow(pods, version, record.clone())),
            record,
        })
    }

    /// The fewest pods that were available at once.
    pub async fn lowest(&self) -> Result<usize> {
        self.catch_up().await?;
        Ok(self.record.lock().await.lowest)
    }

    /// The most nodes that were out at once. A node is out from losing an available pod until
    /// `node_returns`.
    pub async fn most_nodes_out(&self) -> Result<usize> {
        self.catch_up().await?;
        Ok(self.record.lock().await.most_nodes_out)
    }

    pub async fn node_returns(&self, node: &str) -> Result<()> {
        self.catch_up().await?;
        self.record.lock().await.nodes_out.remove(node);
        Ok(())
    }

    /// A watch that has died or fallen behind must not pass for a quiet cluster.
    async fn catch_up(&self) -> Result<()> {
        eventually("the watcher to catch up", async || {
            let stored = by_name(self.api.pods(&self.namespace).await?);
            ensure!(self.record.lock().await.pods == stored, "it differs from a list");
            Ok(())
        })
        .await
    }
}

/// Never lists again, since that could skip the worst moment.
async fn follow(pods: kube::Api<Pod>, mut version: String, record: Arc<Mutex<Record>>) -> Result<()> {
    loop {
        let mut events = pods.watch(&WatchParams::default(), &version).await?.boxed();
        while let Some(event) = events.try_next().await? {
            let (pod, exists) = match event {
                WatchEvent::Added(pod) | WatchEvent::Modified(pod) => (pod, true),
                WatchEvent::Deleted(pod) => (pod, false),
                WatchEvent::Bookmark(bookmark) => {
                    version = bookmark.metadata.resource_version;
                    continue;
                }
                WatchEvent::Error(error) => bail!("{error}"),
            };
            version = pod.resource_version().unwrap_or_default();
            record.lock().await.apply(pod, exists);
        }
    }
}

impl Record {
    fn apply(&mut self, pod: Pod, exists: bool) {
        let was_available = self.pods.remove(&pod.name_any()).is_some_and(|old| is_available(&old));
        if was_available && !(exists && is_available(&pod)) {
            self.nodes_out.insert(node_of(&pod).to_owned());
            self.most_nodes_out = self.most_nodes_out.max(self.nodes_out.len());
        }
        if exists {
            self.pods.insert(pod.name_any(), pod);
        }
        self.lowest = self.lowest.min(count_available(self.pods.values()));
    }
}

impl ApiClient {
    /// Waits until the namespace has exactly `size` pods, all available.
    pub async fn healthy_pods(&self, namespace: &str, size: usize) -> Result<Vec<Pod>> {
        self.settled_pods(namespace, size, size).await
    }

    /// Waits until the namespace has exactly `size` pods, of which `available` are available.
    pub async fn settled_pods(&self, namespace: &str, size: usize, available: usize) -> Result<Vec<Pod>> {
        let goal = format!("{available} of {size} pods to be available in {namespace}");
        eventually(&goal, async || {
            let pods = self.pods(namespace).await?;
            let found = (count_available(&pods), pods.len());
            let odd_one = pods.iter().find(|pod| !is_available(pod)).map(|pod| (pod.name_any(), &pod.status));
            ensure!(found == (available, size), "{} of {} are, and not {odd_one:?}", found.0, found.1);
            Ok(pods)
        })
        .await
    }
}

/// Ready, not terminating, and running the images that its spec names.
pub fn is_available(pod: &Pod) -> bool {
    let Some(status) = &pod.status else {
        return false;
    };
    let running = status.container_statuses.iter().flatten().map(|c| c.image.as_str());
    let desired = pod.spec.iter().flat_map(|spec| &spec.containers).map(|c| c.image.as_deref().unwrap_or_default());
    is_ready(pod) && pod.metadata.deletion_timestamp.is_none() && desired.map(runtime_spelling).eq(running)
}

fn count_available<'a>(pods: impl IntoIterator<Item = &'a Pod>) -> usize {
    pods.into_iter().filter(|pod| is_available(pod)).count()
}

fn by_name(pods: Vec<Pod>) -> BTreeMap<String, Pod> {
    pods.into_iter().map(|pod| (pod.name_any(), pod)).collect()
}
