//! The ways to take a pod down, as calls to the API server and as AdmissionReviews.

use anyhow::Result;
use k8s_openapi::api::core::v1::Pod;
use kube::ResourceExt;
use serde_json::{Value, json};

use super::api::pod_path;
use super::objects::image_patch;
use super::{ApiClient, Reply};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Disruption {
    Delete,
    Evict,
    ChangeImage,
}

impl Disruption {
    pub const ALL: [Self; 3] = [Self::Delete, Self::Evict, Self::ChangeImage];

    pub async fn send(self, api: &ApiClient, pod: &Pod) -> Result<Reply> {
        self.send_with_query(api, pod, "").await
    }

    pub async fn dry_run(self, api: &ApiClient, pod: &Pod) -> Result<Reply> {
        self.send_with_query(api, pod, "?dryRun=All").await
    }

    async fn send_with_query(self, api: &ApiClient, pod: &Pod, query: &str) -> Result<Reply> {
        let path = pod_path(pod);
        match self {
            Self::Delete => api.delete(&format!("{path}{query}")).await,
            Self::Evict => api.post(&format!("{path}/eviction{query}"), &eviction(pod)).await,
            Self::ChangeImage => {
                let patch = image_patch(&next_image(pod));
                api.patch(&format!("{path}{query}"), &patch).await
            }
        }
    }

    /// What the API server would send. Posted straight to a server, it leaves the pod in place.
    pub fn review(self, pod: &Pod) -> Value {
        let mut request = json!({
            "uid": format!("{:032x}", fastrand::u128(..)),
            "kind": {"group": "", "version": "v1", "kind": "Pod"},
            "resource": {"group": "", "version": "v1", "resource": "pods"},
            "namespace": pod.namespace(),
            "name": pod.name_any(),
            "userInfo": {"username": "admin", "groups": ["system:authenticated"]},
            "dryRun": false,
        });
        match self {
            Self::Delete => {
                request["operation"] = json!("DELETE");
                request["oldObject"] = json!(pod);
            }
            Self::Evict => {
                request["operation"] = json!("CREATE");
                request["subResource"] = json!("eviction");
                request["kind"] = json!({"group": "policy", "version": "v1", "kind": "Eviction"});
                request["object"] = eviction(pod);
            }
            Self::ChangeImage => {
                request["operation"] = json!("UPDATE");
                request["oldObject"] = json!(pod);
                request["object"] = json!(pod);
                request["object"]["spec"]["containers"][0]["image"] = json!(next_image(pod));
            }
        }
        json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request})
    }
}

fn eviction(pod: &Pod) -> Value {
    json!({
        "apiVersion": "policy/v1",
        "kind": "Eviction",
        "metadata": {"namespace": pod.namespace(), "name": pod.name_any()},
    })
}

/// An image that the pod has not run before.
fn next_image(pod: &Pod) -> String {
    format!("nginx:2.{}", pod.resource_version().unwrap_or_default())
}
