//! How simultaneous requests share a budget with no lock and no memory. `docs/turns.md` has the proof.
//!
//! [`safety::check_admission`] decides every admission from timestamped [`observations`]. It is pure, as
//! are the [`slot`] timetable, the [`ring`], the [`ranking`], [`evictions`] and the [`cache_check`]. The
//! [`planner`], the [`reader`], [`collection`] and the [`driver`] only choose a slot and collect the observations: a
//! mistake in them can cost time, but can't admit a request.

mod cache_check;
mod checks;
mod collection;
mod driver;
mod evictions;
mod observations;
mod planner;
mod ranking;
mod reader;
mod ring;
mod safety;
mod slot;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use crate::model::finding::DenyReason;
use crate::model::group::Group;
use crate::model::id::{Id, StoredObject};
use crate::model::node::MarkKind;
use crate::model::time::{Millis, Timing};
#[cfg(debug_assertions)]
pub use checks::Check;
pub use driver::arbitrate;
pub use observations::{NodeMark, ObjectName, Refresh};

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub target: Id,
    pub target_name: &'a str,
    /// Empty for a node.
    pub namespace: &'a str,
    pub arrived: Millis,
    pub timing: Timing,
}

/// The lookups of one request. `list_*` and `find_*` read the cache, and `read_*` the API server.
pub trait ClusterView {
    type Error;

    /// One group for each budget that applies to the request.
    fn list_groups(&mut self, refresh: Refresh) -> Result<Vec<Group>, Self::Error>;

    /// A policy server pod that has another timetable, and priority over this replica.
    fn find_older_server(&mut self) -> Result<Option<String>, Self::Error>;

    fn list_marked_nodes(&mut self, kind: MarkKind) -> Result<BTreeSet<Id>, Self::Error>;

    /// The cordon or maintenance taint of the target's node.
    fn read_node_mark(&mut self) -> Option<NodeMark>;

    /// `None` if it does not exist.
    fn read_object(&mut self, name: &ObjectName) -> Result<Option<StoredObject>, Self::Error>;
}

#[derive(Debug)]
pub enum Decision {
    Admitted,
    Denied(Vec<Group>, DenyReason),
}

/// Counts the cache and answers. Right for a request that changes nothing.
pub fn count_once<V: ClusterView>(view: &mut V, target: Id) -> Result<Decision, V::Error> {
    let groups = view.list_groups(Refresh::Owners)?;
    let is_short = Group::tightest(&groups, target).is_some();
    Ok(if is_short { Decision::Denied(groups, DenyReason::NoRoom) } else { Decision::Admitted })
}
