//! Whether the policy may read what it needs: Kubewarden must grant a kind, and so must the server's role.

use std::collections::BTreeSet;

use anyhow::Result;
use disruption_guard::inspect;
use k8s_openapi::api::authorization::v1::{ResourceAttributes, SubjectAccessReviewSpec};
use kube::ResourceExt;
use kube::core::PartialObjectMeta;

use super::state::pod_spec;
use super::{Doctor, Found, problems_or};
use crate::cluster::kinds;
use crate::{Kind, policy};

impl Doctor<'_> {
    pub(super) fn permissions(&self) -> Found {
        let (Some(server), Some(grants)) = (self.server_deployment()?, &self.installation.grants) else {
            return Ok(Vec::new());
        };
        let account = pod_spec(&server).and_then(|spec| spec.service_account_name.as_deref()).unwrap_or("default");
        let account = Account { namespace: server.namespace().unwrap_or_default(), name: account };
        let ungranted = kinds::always_granted().filter(|kind| !grants.contains(kind));
        let mut problems: Vec<String> =
            ungranted.map(|kind| format!("The policy's contextAwareResources lack {kind}.")).collect();

        let listed: Vec<Kind> = kinds::always_granted().chain(kinds::kruise_budgets()).collect();
        let needs = grants
            .iter()
            .map(|kind| (kind.clone(), if listed.contains(kind) { &["get", "list", "watch"][..] } else { &["get"] }));
        for (kind, verbs) in
            needs.chain([(Kind::new("authorization.k8s.io/v1", "SubjectAccessReview"), &["create"][..])])
        {
            let Some(served) = self.api.served(&kind)? else { continue };
            let (group, mut missing) = (kind.gvk().group, Vec::new());
            for verb in verbs {
                missing
                    .extend((!self.api.review(account.asking(verb, &group, &served.plural))?.allowed).then_some(*verb));
            }
            if !missing.is_empty() {
                let (verbs, resource) = (missing.join(", "), format!("{}.{group}", served.plural));
                problems.push(format!(
                    "{} may not {verbs} {}. Add that to its role.",
                    account.user(),
                    resource.trim_end_matches('.')
                ));
            }
        }
        Ok(problems_or(problems, format!("{} may read every kind that is granted.", account.user())))
    }

    pub(super) fn custom_owners(&self) -> Found {
        let Some(grants) = &self.installation.grants else { return Ok(Vec::new()) };
        let mut problems = Vec::new();
        for Kind { api_version, kind } in self.owner_kinds()?.iter().filter(|kind| !grants.contains(kind)) {
            let plural = policy::inspect(&**self.cluster, |host| inspect::plural_if_sized(api_version, kind, host))?;
            problems.extend(plural.map(|plural| {
                format!("{kind} owns pods, and the policy can't read its size. Add {{apiVersion: {api_version}, kind: {kind}, resource: {plural}}} to customWorkloads.")
            }));
        }
        Ok(problems_or(problems, "Every kind that gives pods a size is granted."))
    }

    /// The custom kinds that control pods, themselves or through ReplicaSets.
    fn owner_kinds(&self) -> Result<BTreeSet<Kind>> {
        let mut found = BTreeSet::new();
        for owned in
            [self.cluster.list(&kinds::pod(), None)?, self.cluster.list(&kinds::apps("ReplicaSet"), None)?].concat()
        {
            let owners = owned.read::<PartialObjectMeta>()?.metadata.owner_references.into_iter().flatten();
            let controllers = owners.filter(|owner| owner.controller == Some(true));
            found.extend(controllers.map(|owner| Kind::new(&owner.api_version, &owner.kind)));
        }
        found.retain(|kind| kind.gvk().group.contains('.'));
        Ok(found)
    }
}

struct Account<'a> {
    namespace: String,
    name: &'a str,
}

impl Account<'_> {
    fn user(&self) -> String {
        format!("system:serviceaccount:{}:{}", self.namespace, self.name)
    }

    fn asking(&self, verb: &str, group: &str, resource: &str) -> SubjectAccessReviewSpec {
        let user = crate::request::user_info(&self.user(), &[]);
        let [verb, group, resource] = [verb, group, resource].map(|word| Some(word.to_owned()));
        let resource_attributes = Some(ResourceAttributes { verb, group, resource, ..Default::default() });
        SubjectAccessReviewSpec { user: user.username, groups: user.groups, resource_attributes, ..Default::default() }
    }
}
