//! A cluster and settings, built step by step, and the requests that can be made of them.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use disruption_guard_e2e::control_plane::built_module;
use disruption_guard_e2e::in_repository;
use disruption_guard_e2e::simulator::Module;
use kubectl_guard::{self as simulator, Granted, Lookups, Policy, Snapshot, files};

use super::*;

pub static MODULE: LazyLock<Module> = LazyLock::new(|| Module::load(built_module().unwrap()).unwrap());

/// The kinds that the published metadata grants, so that a missing grant fails a scenario.
static GRANTS: LazyLock<Vec<simulator::Kind>> = LazyLock::new(|| {
    let mut metadata = files::read_mapping(&in_repository("policy-metadata.yml")).unwrap();
    serde_json::from_value(metadata["contextAwareResources"].take()).unwrap()
});

/// Objects are addressed as `Kind/name`, and pods and nodes also by name alone.
/// Every step gives a new scene, so that one can be the base of several cases.
#[derive(Clone)]
pub struct Scene {
    objects: Vec<Value>,
    pub settings: Value,
    granted: Vec<simulator::Kind>,
    forbidden: Vec<simulator::Kind>,
}

impl Scene {
    /// No objects, and default settings but for the turns, which are off.
    pub fn empty() -> Self {
        let settings = "turns: {propagationDelay: 0s}".value();
        Self { objects: Vec::new(), settings, granted: GRANTS.clone(), forbidden: Vec::new() }
    }

    /// One healthy workload named `web`.
    pub fn of(kind: Kind, replicas: usize) -> Self {
        Self::empty().running(kind, "web", replicas)
    }

    /// A Deployment of three whose native budget has been used up by `web-2`.
    pub fn without_room() -> Self {
        Self::of(DEPLOYMENT, 3).native_budget("maxUnavailable: 1").unready(&["web-2"])
    }

    fn changed(&self, change: impl FnOnce(&mut Self)) -> Self {
        let mut scene = self.clone();
        change(&mut scene);
        scene
    }

    pub fn with(&self, objects: impl IntoIterator<Item = Value>) -> Self {
        self.changed(|scene| scene.objects.extend(objects))
    }

    /// Makes sure of `node-0` and those after it.
    pub fn nodes(&self, count: usize) -> Self {
        let present = self.objects.iter().filter(|object| object["kind"] == "Node").count();
        self.with((present..count).map(|index| node(&format!("node-{index}"))))
    }

    /// A workload with its pods: `<name>-0` on `node-0`, and so on.
    pub fn running(&self, kind: Kind, name: &str, replicas: usize) -> Self {
        let definition =
            [ROLLOUT, CLONE_SET, DATABASE].contains(&kind).then(|| definition(kind, Some(".spec.replicas")));
        let scene = self.with(definition).with([workload(kind, name, replicas)]);
        scene.revision(&format!("{}/{name}", kind.1), FIRST_REVISION, 0..replicas)
    }

    /// Pods of one revision, with a ReplicaSet `<name>-<hash>` if their workload makes those.
    pub fn revision(&self, id: &str, hash: &str, indices: std::ops::Range<usize>) -> Self {
        let top = self.get(id);
        let (name, long_hash) = (name_of(&top), format!("{}-{hash}", name_of(&top)));
        let (label, through_set) = match top["kind"].as_str() {
            Some("Deployment") => (labelled("pod-template-hash", hash), true),
            Some("Rollout") => (labelled("rollouts-pod-template-hash", hash), true),
            _ => (labelled("controller-revision-hash", &long_hash), false),
        };
        let set = through_set.then(|| {
            let own = json!({
                "metadata": object(REPLICA_SET, &long_hash)["metadata"],
                "spec": {"selector": {"matchLabels": label["metadata"]["labels"]}, "template": label},
            });
            patched(patched(workload(REPLICA_SET, name, indices.len()), own), owned_by(&top))
        });
        let metadata = patched(label, owned_by(set.as_ref().unwrap_or(&top)));
        let pod = |index| patched(pod(name, &format!("{name}-{index}"), &format!("node-{index}")), metadata.clone());
        self.nodes(indices.end).with(set.into_iter().chain(indices.map(pod)))
    }

    /// Pods of `app: web` that have no owner.
    pub fn bare_pods(count: usize) -> Self {
        Self::empty().with((0..count).map(|index| pod("web", &format!("web-{index}"), &format!("node-{index}"))))
    }

    pub fn native_budget(&self, fields: impl Document) -> Self {
        self.with([budget(NATIVE_BUDGET, "web", fields)])
    }

    pub fn kruise_budget(&self, kind: Kind, fields: impl Document) -> Self {
        self.with([budget(kind, "web", fields)]).settings("podUnavailableBudgets: {enabled: true}")
    }

    /// A `podBudgets` entry named `own`, merged into the one that is there.
    pub fn pod_budget(&self, fields: impl Document) -> Self {
        self.settings(json!({"podBudgets": [patched(selecting("web", fields), "name: own")]}))
    }

    pub fn settings(&self, patch: impl Document) -> Self {
        self.changed(|scene| scene.settings = patched(scene.settings.take(), patch))
    }

    pub fn default_turns(&self) -> Self {
        self.settings("turns: {propagationDelay: null, maxWait: 10s}")
    }

    pub fn grant(&self, (api_version, kind): Kind) -> Self {
        self.changed(|scene| scene.granted.push(simulator::Kind::new(api_version, kind)))
    }

    /// Takes a kind out of the policy server's role.
    pub fn forbid(&self, (api_version, kind): Kind) -> Self {
        self.changed(|scene| scene.forbidden.push(simulator::Kind::new(api_version, kind)))
    }

    #[track_caller]
    fn position(&self, id: &str) -> usize {
        let (kinds, name) = id.split_once('/').map_or((vec!["Pod", "Node"], id), |(kind, name)| (vec![kind], name));
        let is_it = |object: &Value| name_of(object) == name && kinds.iter().any(|kind| object["kind"] == *kind);
        self.objects.iter().rposition(is_it).unwrap_or_else(|| panic!("the scene has no {id}"))
    }

    pub fn get(&self, id: &str) -> Value {
        self.objects[self.position(id)].clone()
    }

    pub fn edit(&self, id: &str, patch: impl Document) -> Self {
        self.edit_each(&[id], patch)
    }

    pub fn edit_each(&self, ids: &[impl AsRef<str>], patch: impl Document) -> Self {
        let patch = patch.value();
        self.changed(|scene| {
            for index in ids.iter().map(|id| self.position(id.as_ref())) {
                scene.objects[index] = patched(scene.objects[index].take(), patch.clone());
            }
        })
    }

    pub fn unready(&self, names: &[&str]) -> Self {
        self.edit_each(names, UNREADY)
    }

    pub fn without(&self, ids: &[&str]) -> Self {
        self.changed(|scene| ids.iter().for_each(|id| drop(scene.objects.remove(scene.position(id)))))
    }

    pub fn cluster(&self) -> Arc<dyn Lookups> {
        let snapshot = Snapshot::from_objects(with_statuses(&self.objects)).unwrap();
        let snapshot = self.forbidden.iter().cloned().fold(snapshot, Snapshot::forbid);
        Arc::new(Granted::new(self.granted.clone(), Arc::new(snapshot)))
    }

    pub fn ask(&self, request: &Request) -> Answer {
        self.ask_through(request, self.cluster())
    }

    pub fn ask_through(&self, request: &Request, lookups: Arc<dyn Lookups>) -> Answer {
        let evaluation = MODULE.validate(request, &self.settings, lookups).unwrap();
        // The runner shows this for a failed test, where it tells which case of a table failed.
        println!("{:?} by {:?}: {:?}", request.operation, request.user_info.username, evaluation.response);
        Answer(evaluation)
    }

    /// The request's object after the mutating phase, if that changes it.
    #[track_caller]
    pub fn mutate(&self, request: &Request) -> Option<Value> {
        self.settings("phase: mutating").ask(request).passes().0.response.mutated_object.clone()
    }

    pub fn deletion(&self, id: &str) -> Request {
        Request::delete(&self.get(id))
    }

    pub fn change(&self, id: &str, patch: impl Document) -> Request {
        Request::update(&self.get(id), &patched(self.get(id), patch))
    }

    pub fn delete(&self, id: &str) -> Answer {
        self.ask(&self.deletion(id))
    }

    pub fn delete_as(&self, user: &str, id: &str) -> Answer {
        self.ask(&self.deletion(id).by(user, &[]))
    }

    pub fn evict(&self, name: &str) -> Answer {
        self.ask(&Request::evict(NAMESPACE, name))
    }

    pub fn update(&self, id: &str, patch: impl Document) -> Answer {
        self.ask(&self.change(id, patch))
    }

    pub fn resize(&self, name: &str, requests: &str) -> Answer {
        let patch = format!("spec: {{containers: [{{name: app, resources: {{requests: {{{requests}}}}}}}]}}");
        self.ask(&self.change(name, patch).on_subresource("resize"))
    }

    /// As `kubectl apply`, with the API server's defaults.
    pub fn apply(&self, manifest: &Value) -> Answer {
        let cluster = Snapshot::from_objects(self.objects.clone()).unwrap();
        self.ask(&Request::apply(manifest, NAMESPACE, &cluster).unwrap())
    }
}

/// Gives each workload the status that its controller would write, under any fields that a test set.
fn with_statuses(objects: &[Value]) -> Vec<Value> {
    let owner = |object: &Value| object["metadata"]["ownerReferences"][0]["uid"].to_string();
    let sets = objects.iter().filter(|object| object["kind"] == "ReplicaSet");
    let parents: HashMap<_, _> = sets.map(|set| (set["metadata"]["uid"].to_string(), owner(set))).collect();
    let mut counts = HashMap::<String, (usize, usize)>::new();
    for pod in objects.iter().filter(|pod| pod["kind"] == "Pod" && pod["metadata"]["deletionTimestamp"].is_null()) {
        for uid in parents.get(&owner(pod)).cloned().into_iter().chain([owner(pod)]) {
            let (present, ready) = counts.entry(uid).or_default();
            *present += 1;
            *ready += usize::from(pod["status"]["conditions"][0]["status"] == "True");
        }
    }
    let with_status = |object: &Value| {
        let (present, ready) = counts.get(&object["metadata"]["uid"].to_string()).copied().unwrap_or_default();
        let status = match object["kind"].as_str() {
            _ if object["spec"]["template"].is_null() => return object.clone(),
            Some("DaemonSet") => {
                json!({"currentNumberScheduled": present, "updatedNumberScheduled": present, "numberReady": ready})
            }
            _ => json!({"replicas": present, "updatedReplicas": present, "readyReplicas": ready}),
        };
        patched(json!({"status": patched(status, "observedGeneration: 1")}), object.clone())
    };
    objects.iter().map(with_status).collect()
}
