//! The policy server's own pods. While they roll, only those with one timetable may admit requests.

use super::cluster::{Cluster, Filter};
use crate::model::annotations::TIMETABLE;
use crate::model::fault::LookupError;
use crate::model::kinds;
use crate::model::time::Millis;
use crate::objects::object::Object;
use crate::settings::Server;

impl Cluster<'_> {
    /// The name of the oldest running pod of `server`, if it has another timetable than this replica.
    ///
    /// If no pod has this replica's timetable, the annotation is not being kept, and waiting would never end.
    pub fn find_older_server(&self, server: &Server, now: Millis) -> Result<Option<String>, LookupError> {
        let filter = Filter { labels: Some(&server.selector), ..Filter::namespace(&server.namespace) };
        let reply = self.list(kinds::POD, filter, &["status.phase"])?;
        let mut pods: Vec<Object> = reply.items()?;
        // A terminating pod answers its last requests, until its grace period ends.
        pods.retain(|pod| {
            pod.metadata.deletion_timestamp.is_none_or(|end| now < end.0)
                && pod.field::<&str>("status.phase") == Ok(Some("Running"))
        });
        let has_own_timetable =
            |pod: &Object| pod.metadata.annotations.text(TIMETABLE).as_deref() == Some(server.timetable.as_str());
        let oldest = pods.iter().min_by_key(|pod| (pod.metadata.creation_timestamp.0, &*pod.metadata.name));
        let older = oldest.filter(|pod| !has_own_timetable(pod) && pods.iter().any(has_own_timetable));
        Ok(older.map(|pod| pod.metadata.name.to_string()))
    }
}
