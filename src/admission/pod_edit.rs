//! Which edits of a pod disrupt it.

use crate::model::budget::Disruption;
use crate::model::fault::FieldError;
use crate::objects::pod::Pod;

/// `None` for an edit that is free.
pub fn disruption(old: &Pod, new: &Pod) -> Result<Option<Disruption>, FieldError> {
    let shorter_deadline = new
        .spec
        .active_deadline_seconds
        .is_some_and(|new| old.spec.active_deadline_seconds.is_none_or(|old| new < old));
    // The API server allows no change to the number or order of containers.
    if shorter_deadline
        || new.is_marked_by_kruise() && !old.is_marked_by_kruise()
        || old.lasting_containers().zip(new.lasting_containers()).any(|(old, new)| old.image != new.image)
    {
        return Ok(Some(Disruption::Update));
    }
    Ok(old.classify_resize(new)?.map(|resize| if resize.restarts { Disruption::Update } else { Disruption::Resize }))
}
