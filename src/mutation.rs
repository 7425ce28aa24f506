//! The mutating phase: records on an object what later requests can't infer from it. It never denies.

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::admission::{Envelope, Subject};
use crate::json::{decode, utf8};
use crate::model::annotations::{RESTARTS, TAINTED_AT};
use crate::model::fault::FieldError;
use crate::model::node::{MaintenanceTaints, NodeFacts};
use crate::model::time::{Millis, SECOND, format_timestamp};
use crate::objects::node::Node;
use crate::objects::restart_record::RestartRecord;
use crate::settings::Settings;

struct AnnotationEdit {
    key: &'static str,
    /// `None` removes the annotation.
    value: Option<String>,
}

/// The request's object with its records, or `None` if it needs no change. `envelope` is `payload`, parsed.
pub fn mutate_object(payload: &[u8], envelope: &Envelope, now: Millis) -> Result<Option<Value>, FieldError> {
    let request = &envelope.request;
    let edit = match request.subject() {
        Subject::PodEdit => RestartRecord::from_edit(&request.old_object()?, &request.object()?, now)
            .map(|record| AnnotationEdit { key: RESTARTS, value: serde_json::to_string(&record).ok() }),
        Subject::NodeEdit => {
            let (old, new) = (request.old_object::<Node>()?.into(), request.object::<Node>()?.into());
            record_taint_time(&old, &new, &Settings::parse(&envelope.settings)?.maintenance_taints, now)
        }
        _ => None,
    };
    edit.map(|edit| apply_edit(payload, edit)).transpose()
}

/// The node queue orders nodes by the date of their taint, and most taints carry none.
fn record_taint_time(
    old: &NodeFacts,
    new: &NodeFacts,
    taints: &MaintenanceTaints,
    now: Millis,
) -> Option<AnnotationEdit> {
    let value = match (old.has_undated_taint(taints), new.has_undated_taint(taints)) {
        // Rounded up, so that the date is not before the write, which follows the validating phase.
        (false, true) => Some(format_timestamp(now.saturating_add(SECOND))),
        (true, false) if new.tainted_at.is_some() => None,
        _ => return None,
    };
    Some(AnnotationEdit { key: TAINTED_AT, value })
}

/// Kubewarden computes the patch from the whole object, so every field that is not known here is kept.
fn apply_edit(payload: &[u8], AnnotationEdit { key, value }: AnnotationEdit) -> Result<Value, FieldError> {
    #[derive(Deserialize)]
    struct Payload {
        request: Request,
    }
    #[derive(Deserialize)]
    struct Request {
        object: Value,
    }
    let mut object = decode::<Payload>("", utf8("payload", payload)?)?.request.object;
    let metadata = object.get_mut("metadata").and_then(Value::as_object_mut);
    let metadata = metadata.ok_or_else(|| FieldError::missing("request.object.metadata"))?;
    let mut annotations = match metadata.remove("annotations") {
        Some(Value::Object(annotations)) => annotations,
        _ => Map::new(),
    };
    match value {
        Some(value) => annotations.insert(key.to_owned(), value.into()),
        None => annotations.remove(key),
    };
    metadata.insert("annotations".to_owned(), annotations.into());
    Ok(object)
}
