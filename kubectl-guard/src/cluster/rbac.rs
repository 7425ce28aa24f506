//! Answers `can_i` from the roles and bindings in a snapshot.

use k8s_openapi::api::authorization::v1::SubjectAccessReviewStatus;
use k8s_openapi::api::rbac::v1::{PolicyRule, RoleRef, Subject};
use kubewarden_policy_sdk::host_capabilities::kubernetes::{ResourceAttributes, SubjectAccessReview};
use serde::Deserialize;

use super::snapshot::Snapshot;
use crate::cluster::lookup::Kind;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Binding {
    role_ref: RoleRef,
    subjects: Vec<Subject>,
}

#[derive(Deserialize)]
struct Role {
    rules: Vec<PolicyRule>,
}

pub fn review(cluster: &Snapshot, review: &SubjectAccessReview) -> SubjectAccessReviewStatus {
    let rbac = |kind: &str| Kind::new("rbac.authorization.k8s.io/v1", kind);
    let wanted = &review.resource_attributes;
    let local = cluster.all(&rbac("RoleBinding"), None);
    let allowed = local
        .filter(|binding| binding.namespace == wanted.namespace)
        .chain(cluster.all(&rbac("ClusterRoleBinding"), None))
        .filter_map(|object| {
            let namespace = object.namespace.as_deref();
            let Binding { role_ref, subjects } = object.read().ok()?;
            subjects.iter().find(|subject| names(subject, namespace, review))?;
            let role_namespace = namespace.filter(|_| role_ref.kind == "Role");
            let role = cluster.object(&rbac(&role_ref.kind), role_namespace, &role_ref.name)?;
            role.read::<Role>().ok()
        })
        .any(|role| role.rules.iter().any(|rule| permits(rule, wanted)));
    SubjectAccessReviewStatus { allowed, ..Default::default() }
}

fn names(subject: &Subject, binding_namespace: Option<&str>, review: &SubjectAccessReview) -> bool {
    match subject.kind.as_str() {
        "User" => subject.name == review.user,
        "Group" => review.groups.iter().flatten().any(|group| *group == subject.name),
        "ServiceAccount" => (subject.namespace.as_deref().or(binding_namespace))
            .is_some_and(|ns| review.user == format!("system:serviceaccount:{ns}:{}", subject.name)),
        _ => false,
    }
}

fn permits(rule: &PolicyRule, wanted: &ResourceAttributes) -> bool {
    let covers = |list: &[String], item: &str| list.iter().any(|each| each == "*" || each == item);
    let subresource = wanted.subresource.as_deref().filter(|name| !name.is_empty());
    let suffix = subresource.map(|name| format!("/{name}")).unwrap_or_default();
    let resources = rule.resources.as_deref().unwrap_or_default();
    let names = rule.resource_names.as_deref().unwrap_or_default();
    let groups = rule.api_groups.as_deref().unwrap_or_default();

    covers(&rule.verbs, &wanted.verb)
        && covers(groups, wanted.group.as_deref().unwrap_or_default())
        && [&wanted.resource, "*"].iter().any(|name| covers(resources, &format!("{name}{suffix}")))
        && (names.is_empty() || wanted.name.as_ref().is_some_and(|name| names.contains(name)))
}
