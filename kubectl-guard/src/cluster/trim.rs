//! What Kubewarden removes from objects before the module sees them.

use std::collections::BTreeSet;

use kube::ResourceExt;
use kube::core::DynamicObject;
use serde::Serialize;
use serde_json::Value;

use crate::cluster::lookup::{Kind, Reply, json_reply};

/// Applies field masks, which never reach into `metadata`.
pub fn mask(object: &mut DynamicObject, masks: Option<&BTreeSet<String>>) {
    let paths: Vec<&str> = masks.into_iter().flatten().map(String::as_str).collect();
    keep_only(&mut object.data, &paths);
}

/// Reduces an object to what a watch cache holds.
pub fn for_list(object: &mut DynamicObject, masks: Option<&BTreeSet<String>>) {
    object.managed_fields_mut().clear();
    object.annotations_mut().remove("kubectl.kubernetes.io/last-applied-configuration");
    mask(object, masks);
}

pub fn list_reply(kind: &Kind, items: Vec<&DynamicObject>) -> Reply {
    #[derive(Serialize)]
    struct List<'a> {
        #[serde(flatten)]
        kind: Kind,
        metadata: kube::core::ListMeta,
        items: Vec<&'a DynamicObject>,
    }
    json_reply(&List {
        kind: Kind::new(&kind.api_version, &format!("{}List", kind.kind)),
        metadata: Default::default(),
        items,
    })
}

/// As in Kubewarden, the longer of `spec` and `spec.replicas` wins.
fn keep_only(value: &mut Value, paths: &[&str]) {
    match value {
        _ if paths.is_empty() => {}
        Value::Array(items) => items.iter_mut().for_each(|item| keep_only(item, paths)),
        Value::Object(fields) => fields.retain(|key, field| {
            let below: Vec<&str> =
                paths.iter().filter_map(|path| path.strip_prefix(key.as_str())?.strip_prefix('.')).collect();
            keep_only(field, &below);
            !below.is_empty() || paths.contains(&key.as_str())
        }),
        _ => {}
    }
}
