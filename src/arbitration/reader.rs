//! Makes one request's lookups, and records when each started and ended.

use super::ClusterView;
use super::cache_check::PlannedRead;
use super::observations::{NodeObservation, ObjectName, Reads, Refresh, Snapshot, Timed};
use super::planner::Latency;
use crate::host::Clock;
use crate::model::group::Group;
use crate::model::node::MarkKind;
use crate::model::time::Millis;

pub struct Reader<'r, V> {
    view: &'r mut V,
    pub clock: &'r dyn Clock,
    pub reads: Reads,
    /// Of the uncached reads, sorted.
    read_durations: Vec<Millis>,
    fastest_list: Option<Millis>,
    /// As of the latest list of the policy server's pods.
    older_server: Option<String>,
}

impl<'r, V: ClusterView> Reader<'r, V> {
    pub fn new(view: &'r mut V, clock: &'r dyn Clock) -> Self {
        Self {
            view,
            clock,
            reads: Reads::default(),
            read_durations: Vec::new(),
            fastest_list: None,
            older_server: None,
        }
    }

    pub fn get_best_latency(&self) -> Latency {
        Latency { read: self.read_durations.first().copied().unwrap_or(0), list: self.fastest_list.unwrap_or(0) }
    }

    /// With the median read, rounded up.
    pub fn get_usual_latency(&self) -> Latency {
        let median = self.read_durations.get(self.read_durations.len() / 2);
        Latency { read: median.unwrap_or(&0) + 1, ..self.get_best_latency() }
    }

    pub fn take_snapshot(&mut self, refresh: Refresh) -> Result<Timed<Snapshot>, V::Error> {
        let known_server = self.older_server.take();
        let snapshot = self.time_lookup(|view| {
            let groups = view.list_groups(refresh)?;
            let lists_servers = refresh == Refresh::Owners && !groups.iter().all(Group::is_unconstrained);
            let older_server = if lists_servers { view.find_older_server()? } else { known_server };
            Ok(Snapshot { groups, refresh, older_server })
        })?;
        self.older_server.clone_from(&snapshot.value.older_server);
        let Timed { started, ended, .. } = snapshot;
        if refresh == Refresh::Budgets {
            self.fastest_list = Some(self.fastest_list.unwrap_or(Millis::MAX).min(ended - started));
        }
        if !snapshot.value.pdbs().eq(&self.reads.pdb_versions.value) {
            self.reads.pdb_versions = Timed { value: snapshot.value.pdbs().cloned().collect(), started, ended };
        }
        Ok(snapshot)
    }

    pub fn list_marked_nodes(&mut self, kind: MarkKind) -> Result<(), V::Error> {
        let nodes = self.time_lookup(|view| view.list_marked_nodes(kind))?;
        match kind {
            MarkKind::Cordon => self.reads.cordoned_nodes = nodes,
            MarkKind::Taint => self.reads.tainted_nodes = Some(nodes),
        }
        Ok(())
    }

    pub fn read_node(&mut self) -> Result<(), V::Error> {
        let Timed { value, started, ended } = self.time_lookup(|view| Ok(view.read_node_mark()))?;
        let earlier = self.reads.node.filter(|earlier| Some(earlier.mark) == value);
        let first_read_ended = earlier.map_or(ended, |earlier| earlier.first_read_ended);
        self.reads.node = value.map(|mark| NodeObservation { mark, first_read_ended, last_read_started: started });
        Ok(())
    }

    pub fn read_object(&mut self, name: &ObjectName) -> Result<(), V::Error> {
        let read = self.time_lookup(|view| view.read_object(name))?;
        let duration = read.ended - read.started;
        self.read_durations.insert(self.read_durations.partition_point(|other| *other < duration), duration);
        self.reads.uncached.insert(name.id(), read);
        Ok(())
    }

    /// Makes those of `reads` that are missing and should end by `deadline`, each once it is due.
    pub fn read_until<'p>(
        &mut self,
        reads: impl IntoIterator<Item = &'p PlannedRead>,
        deadline: Millis,
    ) -> Result<(), V::Error> {
        for PlannedRead { name, due, is_optional } in reads {
            let duration = if *is_optional { 3 * self.get_usual_latency().read } else { self.get_best_latency().read };
            let now = self.clock.now();
            if self.reads.find_read_since(name.id(), *due).is_none() && now.max(*due) + duration < deadline {
                if now < *due {
                    self.clock.sleep_until(*due);
                }
                self.read_object(name)?;
            }
        }
        Ok(())
    }

    fn time_lookup<T>(&mut self, lookup: impl FnOnce(&mut V) -> Result<T, V::Error>) -> Result<Timed<T>, V::Error> {
        let started = self.clock.now();
        Ok(Timed { value: lookup(self.view)?, started, ended: self.clock.now() })
    }
}
