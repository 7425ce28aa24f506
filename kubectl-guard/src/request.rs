//! Admission requests, shaped as the API server sends them.

use anyhow::{Context, Result};
use k8s_openapi::api::authentication::v1::UserInfo;
use kube::core::GroupVersionKind;
use serde::Serialize;
use serde_json::{Value, json};

use crate::cluster::lookup::Kind;
use crate::cluster::snapshot::Snapshot;
use crate::files::defaults::{self, add_missing};

/// Fixed, so that the same question always gives the same files.
const REQUEST_UID: &str = "00000000-0000-4000-8000-000000000000";

/// Objects are plain JSON, because a request may carry any kind.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AdmissionRequest {
    pub uid: String,
    pub kind: GroupVersionKind,
    pub resource: Resource,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sub_resource: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    pub operation: Operation,
    pub user_info: UserInfo,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub object: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub old_object: Option<Value>,
    pub dry_run: bool,
    pub options: Value,
}

#[derive(Clone, Debug, Serialize)]
pub struct Resource {
    pub group: String,
    pub version: String,
    pub resource: String,
}

impl Resource {
    fn of(kind: &Kind) -> Self {
        let GroupVersionKind { group, version, .. } = kind.gvk();
        Self { group, version, resource: kind.usual_plural() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Operation {
    Create,
    Update,
    Delete,
}

impl AdmissionRequest {
    /// The user that makes a request unless [`Self::by`] names another.
    pub const DEFAULT_USER: &str = "kubernetes-admin";

    pub fn create(object: &Value) -> Self {
        Self { object: Some(object.clone()), ..Self::about(object, Operation::Create) }
    }

    pub fn update(old: &Value, new: &Value) -> Self {
        Self { object: Some(new.clone()), old_object: Some(old.clone()), ..Self::about(old, Operation::Update) }
    }

    pub fn delete(object: &Value) -> Self {
        Self { old_object: Some(object.clone()), ..Self::about(object, Operation::Delete) }
    }

    /// An eviction carries the pod's name and nothing else of it.
    pub fn evict(namespace: &str, pod: &str) -> Self {
        let eviction = json!({
            "apiVersion": "policy/v1",
            "kind": "Eviction",
            "metadata": {"name": pod, "namespace": namespace},
        });
        let resource = Resource::of(&Kind::new("v1", "Pod"));
        Self { resource, ..Self::create(&eviction) }.on_subresource("eviction")
    }

    pub fn set_image(pod: &Value, container: &str, image: &str) -> Result<Self> {
        let mut updated = pod.clone();
        let spec = updated.get_mut("spec").and_then(Value::as_object_mut);
        spec.into_iter()
            .flatten()
            .filter(|(field, _)| matches!(field.as_str(), "containers" | "initContainers"))
            .filter_map(|(_, containers)| containers.as_array_mut())
            .flatten()
            .filter_map(Value::as_object_mut)
            .find(|fields| fields.get("name").is_some_and(|name| name == container))
            .with_context(|| format!("the pod has no container named {container:?}"))?
            .insert("image".to_owned(), json!(image));
        Ok(Self::update(pod, &updated))
    }

    pub fn cordon(node: &Value) -> Self {
        let mut cordoned = json!({"spec": {"unschedulable": true}});
        add_missing(&mut cordoned, node.clone());
        Self::update(node, &cordoned)
    }

    /// A CREATE, or an UPDATE that replaces the cluster's object of that name.
    /// `namespace` serves for a manifest that names none.
    pub fn apply(manifest: &Value, namespace: &str, cluster: &Snapshot) -> Result<Self> {
        let kind = kind_of(manifest);
        let served = cluster.served(&kind).ok();
        let namespace = served.is_none_or(|served| served.namespaced).then_some(namespace);
        let mut object = defaults::as_admitted(&kind, manifest.clone(), namespace);

        let name = text(&object, "/metadata/name").context("the manifest has no metadata.name")?;
        let mut request = match cluster.find(&kind, text(&object, "/metadata/namespace"), name) {
            None => Self::create(&object),
            Some(old) => {
                keep_server_fields(&mut object, &old);
                Self::update(&old, &object)
            }
        };
        if let Some(served) = served {
            request.resource.resource.clone_from(&served.plural);
        }
        Ok(request)
    }

    pub fn on_subresource(self, name: &str) -> Self {
        Self { sub_resource: Some(name.to_owned()), ..self }
    }

    pub fn by(self, user: &str, groups: &[&str]) -> Self {
        Self { user_info: user_info(user, groups), ..self }
    }

    pub fn dry_run(mut self) -> Self {
        add_missing(&mut self.options, json!({"dryRun": ["All"]}));
        Self { dry_run: true, ..self }
    }

    fn about(object: &Value, operation: Operation) -> Self {
        let kind = kind_of(object);
        Self {
            uid: REQUEST_UID.to_owned(),
            resource: Resource::of(&kind),
            kind: kind.gvk(),
            sub_resource: None,
            name: text(object, "/metadata/name").map(str::to_owned),
            namespace: text(object, "/metadata/namespace").map(str::to_owned),
            operation,
            user_info: UserInfo::default(),
            object: None,
            old_object: None,
            dry_run: false,
            options: json!({"apiVersion": "meta.k8s.io/v1", "kind": format!("{operation:?}Options")}),
        }
        .by(Self::DEFAULT_USER, &[])
    }
}

/// Adds the groups that authentication implies, as `kubectl --as` does.
pub fn user_info(user: &str, groups: &[&str]) -> UserInfo {
    let mut groups: Vec<String> = groups.iter().map(|&group| group.to_owned()).collect();
    let account = user.strip_prefix("system:serviceaccount:");
    if let Some((namespace, _)) = account.and_then(|account| account.split_once(':')) {
        groups.push("system:serviceaccounts".to_owned());
        groups.push(format!("system:serviceaccounts:{namespace}"));
    }
    groups.push("system:authenticated".to_owned());
    UserInfo { username: Some(user.to_owned()), groups: Some(groups), ..Default::default() }
}

/// An update can't change status or identity, and `kubectl apply` leaves owners alone.
fn keep_server_fields(object: &mut Value, old: &Value) {
    if let Some(fields) = object.as_object_mut() {
        fields.insert("status".to_owned(), json!(old.get("status")));
    }
    for field in ["uid", "resourceVersion", "creationTimestamp", "deletionTimestamp", "ownerReferences"] {
        let value = old.get("metadata").and_then(|metadata| metadata.get(field));
        add_missing(object, json!({"metadata": {field: value}}));
    }
    defaults::drop_nulls(object);
}

fn kind_of(object: &Value) -> Kind {
    let field = |path| text(object, path).unwrap_or_default();
    Kind::new(field("/apiVersion"), field("/kind"))
}

fn text<'a>(object: &'a Value, path: &str) -> Option<&'a str> {
    object.pointer(path)?.as_str()
}
