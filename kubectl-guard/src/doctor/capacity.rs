//! Whether the cluster's budgets fit in the policy server's open files.

use std::collections::BTreeSet;

use super::{Doctor, Found, Health};
use crate::status;

/// The soft limit that containerd 2 gives a container.
const OPEN_FILE_LIMIT: usize = 1024;
/// For the API server's connections, uncached reads, and the watches that all namespaces share.
const RESERVED_FILES: usize = 224;
/// One for the group's pods, and one for its namespace's budgets. Each is a connection of its own.
const WATCHES_PER_GROUP: usize = 2;
const MAX_GROUPS: usize = (OPEN_FILE_LIMIT - RESERVED_FILES) / WATCHES_PER_GROUP;

impl Doctor<'_> {
    pub(super) fn check_capacity(&self) -> Found {
        let status = match status::of(self.cluster, self.installation, None, &|_| ()) {
            Ok(status) => status,
            Err(error) => return Ok(vec![(Health::Unknown, format!("{error:#}"))]),
        };
        // The groups of one budget share a list of pods, unless each is a workload.
        let entries = self.installation.settings["podBudgets"].as_array().map_or(&[][..], Vec::as_slice);
        let is_per_workload =
            |name: &str| entries.iter().any(|entry| entry["name"] == name && entry["per"] == "workload");
        let groups = status.budgets.iter().map(|row| {
            (&row.namespace, row.source, &row.name, row.group.as_ref().filter(|_| is_per_workload(&row.name)))
        });
        Ok(vec![describe_capacity(BTreeSet::from_iter(groups).len())])
    }
}

fn describe_capacity(group_count: usize) -> (Health, String) {
    let capacity = format!(
        "Groups of pods: {group_count}. With {OPEN_FILE_LIMIT} open files, a server can guard {MAX_GROUPS} groups, \
         counting those deleted since it started."
    );
    if group_count < MAX_GROUPS * 3 / 4 {
        return (Health::Ok, capacity);
    }
    (Health::Warning, format!("{capacity} Check that the container runtime's limit (LimitNOFILE) is higher."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn three_quarters_of_the_capacity_give_a_warning() {
        assert!(describe_capacity(299).0 == Health::Ok);
        let (health, detail) = describe_capacity(300);
        assert!(
            health == Health::Warning && detail.contains("400 groups") && detail.contains("LimitNOFILE"),
            "{detail}"
        );
    }
}
