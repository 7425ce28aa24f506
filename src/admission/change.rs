//! What a delete, an edit or an eviction would do to a pod.

use serde::Deserialize;

use super::{Request, Verb, checked_name, pod_edit};
use crate::json::Nullable;
use crate::model::budget::Disruption;
use crate::model::fault::FieldError;
use crate::model::overrides::Override;
use crate::model::pod::{Circumstances, PodFacts, Update};
use crate::model::text::Text;
use crate::model::time::Millis;
use crate::objects::object::{Body, FromBody, part};
use crate::objects::pod::Pod;

/// A request that would disrupt a pod that may be serving.
pub struct Change<'a> {
    /// As it is before the request.
    pub pod: PodFacts<'a>,
    pub namespace: &'a str,
    pub disruption: Disruption,
    pub overridden: Option<Override>,
    pub opts_out_of_kruise: bool,
    pub dry_run: bool,
}

impl<'a> Change<'a> {
    /// For a DELETE or UPDATE. `None` if it passes under any settings.
    pub fn of(request: &'a Request<'a>, now: Millis) -> Result<Option<Self>, FieldError> {
        let pod: Pod = request.old_object()?;
        checked_name("request.oldObject.metadata.name", pod.name())?;
        let (disruption, overridden) = if request.operation == Verb::Delete {
            (Some(Disruption::Delete), pod.metadata.dated_override())
        } else {
            let new: Pod = request.object()?;
            (pod_edit::disruption(&pod, &new)?, new.metadata.dated_override())
        };
        let Some(change) = disruption.and_then(|disruption| Self::to(pod, disruption, now)) else {
            return Ok(None);
        };
        Ok(Some(Self { namespace: request.checked_namespace()?, overridden, dry_run: request.dry_run, ..change }))
    }

    /// Whether or not anything would be lost.
    pub fn assumed(pod: Pod<'a>, namespace: &'a str, disruption: Disruption, now: Millis) -> Self {
        let (overridden, opts_out_of_kruise) = (pod.metadata.dated_override(), pod.opts_out_of_kruise());
        Self { pod: pod.into_facts(now), namespace, disruption, overridden, opts_out_of_kruise, dry_run: false }
    }

    /// `None` if nothing is lost when the pod goes. Deleting a mirror pod stops nothing.
    fn to(pod: Pod<'a>, disruption: Disruption, now: Millis) -> Option<Self> {
        let change = (!pod.is_mirror()).then(|| Self::assumed(pod, "", disruption, now))?;
        let is_free = match disruption {
            Disruption::Delete => change.pod.is_disruption_target,
            Disruption::Evict => false,
            // The pod is unhealthy for its peers until the restart, and a further edit only prolongs that.
            Disruption::Update | Disruption::Resize => change.pod.pending.update == Some(Update::Certain),
        };
        (!is_free && !change.pod.availability(Circumstances::default()).is_down()).then_some(change)
    }
}

/// It names its pod, and does not carry it.
pub struct Eviction<'a> {
    pub namespace: &'a str,
    pub name: Text<'a>,
    dry_run: bool,
}

impl<'a> Eviction<'a> {
    pub fn of(request: &'a Request<'a>) -> Result<Self, FieldError> {
        let body: EvictionBody = request.object()?;
        let namespace = request.checked_namespace()?;
        let name = if request.name.is_empty() { body.name } else { request.name.clone() };
        checked_name("request.name", &name)?;
        // `kubectl drain --dry-run=server` says so in the body alone.
        Ok(Self { namespace, name, dry_run: request.dry_run || !body.options.dry_run.is_empty() })
    }

    /// `None` if it passes under any settings.
    pub fn change(&self, pod: Pod<'a>, now: Millis) -> Option<Change<'a>> {
        let change = Change::to(pod, Disruption::Evict, now)?;
        Some(Change { namespace: self.namespace, dry_run: self.dry_run, ..change })
    }
}

struct EvictionBody<'a> {
    name: Text<'a>,
    options: DeleteOptions<'a>,
}

impl<'a> FromBody<'a> for EvictionBody<'a> {
    fn from_body(body: &Body<'a>) -> Result<Self, FieldError> {
        let name = body.metadata.as_ref().map(|metadata| metadata.name.clone()).unwrap_or_default();
        Ok(Self { name, options: part("deleteOptions", body.delete_options)? })
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct DeleteOptions<'a> {
    #[serde(with = "Nullable")]
    dry_run: Vec<Text<'a>>,
}
