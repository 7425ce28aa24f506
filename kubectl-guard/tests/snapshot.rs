//! A snapshot answers as Kubewarden does.

use std::collections::BTreeSet;
use std::sync::Arc;

use kubectl_guard::{AccessQuery, GetQuery, Granted, Kind, ListQuery, Lookup, LookupError, Lookups, Snapshot};
use kubewarden_policy_sdk::host_capabilities::kubernetes::{ResourceAttributes, SubjectAccessReview};
use serde_json::{Value, json};

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

fn pod(namespace: &str, name: &str, labels: Value) -> Value {
    json!({
        "apiVersion": "v1", "kind": "Pod",
        "metadata": {
            "name": name, "namespace": namespace, "labels": labels,
            "annotations": {LAST_APPLIED: "{}", "team": "shop"},
            "managedFields": [{"manager": "kubectl"}],
        },
        "spec": {"nodeName": "n1", "containers": [{"name": "app", "image": "app:1"}]},
        "status": {"phase": "Running"},
    })
}

fn cluster() -> Snapshot {
    let node = |name, spec| json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": name}, "spec": spec});
    Snapshot::from_objects([
        pod("shop", "a", json!({"app": "web", "tier": "front"})),
        pod("shop", "b", json!({"app": "db"})),
        pod("shop", "c", json!(null)),
        pod("other", "d", json!({"app": "web"})),
        node("n1", json!({})),
        node("n2", json!({"unschedulable": true})),
    ])
    .unwrap()
}

fn list(api_version: &str, kind: &str) -> ListQuery {
    ListQuery { api_version: api_version.into(), kind: kind.into(), ..Default::default() }
}

fn pods(selector: &str) -> ListQuery {
    ListQuery { namespace: Some("shop".into()), label_selector: Some(selector.into()), ..list("v1", "Pod") }
}

fn get_pod(name: &str) -> GetQuery {
    let (api_version, kind, name) = ("v1".into(), "Pod".into(), name.into());
    GetQuery { api_version, kind, name, namespace: Some("shop".into()), ..Default::default() }
}

fn ask(cluster: &impl Lookups, lookup: Lookup) -> Result<Value, LookupError> {
    cluster.answer(&lookup).map(|reply| serde_json::from_slice(&reply).unwrap())
}

fn names(cluster: &Snapshot, query: ListQuery) -> String {
    let reply = ask(cluster, Lookup::List(query)).unwrap();
    let items = reply["items"].as_array().unwrap().iter();
    let names: BTreeSet<_> = items.map(|item| item["metadata"]["name"].as_str().unwrap()).collect();
    Vec::from_iter(names).join(" ")
}

fn error(cluster: &impl Lookups, lookup: Lookup) -> String {
    ask(cluster, lookup).unwrap_err().to_string()
}

fn is_fatal(cluster: &Snapshot, lookup: Lookup) -> bool {
    matches!(ask(cluster, lookup), Err(LookupError::Fatal(_)))
}

#[test]
fn label_selectors_take_every_operator() {
    let cluster = cluster();
    for (selector, expected) in [
        ("", "a b c"),
        ("app=web", "a"),
        ("app == web", "a"),
        ("app!=web", "b c"),
        ("app", "a b"),
        ("!app", "c"),
        ("app in (web, db),!tier", "b"),
        ("app notin (db),example.org/x!=", "a c"),
    ] {
        assert_eq!(names(&cluster, pods(selector)), expected, "{selector}");
    }
    assert_eq!(names(&cluster, ListQuery { namespace: None, ..pods("app=web") }), "a d");
}

#[test]
fn field_selectors_see_absent_fields_as_their_zero_value() {
    let nodes = |selector: &str| ListQuery { field_selector: Some(selector.into()), ..list("v1", "Node") };
    assert_eq!(names(&cluster(), nodes("spec.unschedulable=true")), "n2");
    assert_eq!(names(&cluster(), nodes("spec.unschedulable=false")), "n1");
    assert_eq!(names(&cluster(), nodes("metadata.name!=n1")), "n2");
    assert!(is_fatal(&cluster(), Lookup::List(nodes("spec.taints=x"))));
}

#[test]
fn masks_spare_metadata_and_only_lists_drop_bookkeeping() {
    let field_masks = Some(BTreeSet::from(["spec.containers.image".to_owned()]));
    let query = ListQuery { field_masks: field_masks.clone(), ..pods("app=web") };
    let listed = ask(&cluster(), Lookup::List(query)).unwrap()["items"][0].take();
    let got = ask(&cluster(), Lookup::Get(GetQuery { field_masks, ..get_pod("a") })).unwrap();

    for object in [&listed, &got] {
        assert_eq!(object["spec"], json!({"containers": [{"image": "app:1"}]}));
        assert_eq!(object.get("status"), None);
        assert_eq!(object["metadata"]["labels"]["tier"], "front");
    }
    assert_eq!(listed["metadata"]["annotations"], json!({"team": "shop"}));
    assert_eq!(listed["metadata"]["managedFields"], json!([]));
    assert_eq!(got["metadata"]["annotations"][LAST_APPLIED], "{}");
    assert_eq!(got["metadata"]["managedFields"][0]["manager"], "kubectl");
}

#[test]
fn errors_have_kubewardens_wording() {
    assert_eq!(
        error(&cluster(), Lookup::Get(get_pod("gone"))),
        "Callback evaluation failure: Cannot find v1/Pod named 'gone' inside of namespace 'Some(\"shop\")'"
    );
    let missing = |api_version| error(&cluster(), Lookup::List(list(api_version, "Widget")));
    assert!(missing("apps/v1").ends_with("Cannot find resource apps/v1/Widget"));
    assert!(missing("example.org/v1").contains("error finding resource example.org/v1 / Widget"));

    let nodes_only = Granted::new([Kind::new("v1", "Node")], Arc::new(cluster()));
    assert!(ask(&nodes_only, Lookup::List(list("v1", "Node"))).is_ok());
    assert!(error(&nodes_only, Lookup::Get(get_pod("a"))).contains("not been granted access to Kubernetes v1/Pod"));

    let no_pods = cluster().forbid(Kind::new("v1", "Pod"));
    assert!(error(&no_pods, Lookup::Get(get_pod("a"))).contains("pods \"a\" is forbidden"));
}

#[test]
fn what_would_hang_or_stray_in_kubewarden_is_fatal() {
    assert!(is_fatal(&cluster().forbid(Kind::new("v1", "Pod")), Lookup::List(pods(""))));
    for selector in ["app=a b", "app in (a", "app=web,", "=x", "a/b/c", "app is (x)"] {
        assert!(is_fatal(&cluster(), Lookup::List(pods(selector))), "{selector}");
    }
    for name in ["", "..", "a/status", "a?watch=1", "a%2f", "a b"] {
        assert!(is_fatal(&cluster(), Lookup::Get(get_pod(name))), "{name}");
    }
}

#[test]
fn a_custom_object_is_served_only_in_its_saved_version() {
    let crd = json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": "widgets.example.org"},
        "spec": {
            "group": "example.org", "scope": "Namespaced",
            "names": {"kind": "Widget", "plural": "widgets"},
            "versions": [{"name": "v1", "served": true}, {"name": "v2", "served": true}],
        },
    });
    let defined = Snapshot::from_objects([crd.clone()]).unwrap();
    assert_eq!(names(&defined, list("example.org/v2", "Widget")), "");

    let widget = json!({"apiVersion": "example.org/v1", "kind": "Widget", "metadata": {"name": "w"}});
    let saved = Snapshot::from_objects([crd, widget]).unwrap();
    assert_eq!(names(&saved, list("example.org/v1", "Widget")), "w");
    assert!(error(&saved, Lookup::List(list("example.org/v2", "Widget"))).contains("error finding"));
}

#[test]
fn can_i_follows_bindings_to_their_roles() {
    let cluster = Snapshot::from_objects([
        json!({
            "apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole",
            "metadata": {"name": "operator"},
            "rules": [{"apiGroups": ["*"], "resources": ["widgets/status"], "verbs": ["update"]}],
        }),
        json!({
            "apiVersion": "rbac.authorization.k8s.io/v1", "kind": "RoleBinding",
            "metadata": {"name": "operator", "namespace": "shop"},
            "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "operator"},
            "subjects": [{"kind": "ServiceAccount", "name": "operator", "namespace": "ops"}],
        }),
    ])
    .unwrap();
    let can_update = |account: &str, namespace: &str, subresource: Option<&str>| {
        let subject_access_review = SubjectAccessReview {
            user: format!("system:serviceaccount:{account}"),
            groups: None,
            resource_attributes: ResourceAttributes {
                verb: "update".into(),
                resource: "widgets".into(),
                subresource: subresource.map(Into::into),
                namespace: Some(namespace.into()),
                ..Default::default()
            },
        };
        let query = AccessQuery { subject_access_review, disable_cache: false };
        ask(&cluster, Lookup::CanI(query)).unwrap()["allowed"] == true
    };
    assert!(can_update("ops:operator", "shop", Some("status")));
    assert!(!can_update("ops:operator", "shop", None));
    assert!(!can_update("ops:operator", "other", Some("status")));
    assert!(!can_update("shop:operator", "shop", Some("status")));
}
