//! Following owner references, reading each object once for each look.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::cluster::{Cluster, Filter, Reply};
use crate::model::fault::{FieldError, LookupError};
use crate::model::kinds::{self, BuiltIn, Kind};
use crate::model::reference::Reference;
use crate::model::selector::{Labels, Selector};
use crate::model::workload::{Autoscaler, Lineage, Reading, Sizeless, Workload};
use crate::objects::definitions::{self, Definition, Scale};
use crate::objects::object::{Meta, Object};
use crate::objects::workload;

/// More than this many gets would not fit in a slot.
const MOST_REREAD: usize = 12;

pub struct Owners<'a> {
    cluster: &'a Cluster<'a>,
    namespace: &'a str,
    read: BTreeMap<Reference<'static>, Reading>,
    definitions: BTreeMap<String, Result<Rc<[Definition]>, LookupError>>,
}

impl<'a> Owners<'a> {
    pub fn new(cluster: &'a Cluster<'a>, namespace: &'a str) -> Self {
        Self { cluster, namespace, read: BTreeMap::new(), definitions: BTreeMap::new() }
    }

    /// Forgets what was read, unless there is too much to read again.
    pub fn forget_if_few(&mut self) {
        if self.read.len() <= MOST_REREAD {
            self.read.clear();
        }
    }

    /// Climbs one step at most, so cycles end.
    pub fn lineage(&mut self, owner: &Reference) -> Lineage {
        let own = Lineage::ending_at(owner.to_static(), self.workload(owner));
        let set = own.direct.as_ref().ok().filter(|direct| direct.is(BuiltIn::ReplicaSet));
        match set.and_then(|set| set.controller.clone()).map(|parent| (self.workload(&parent), parent)) {
            None | Some((Err(Sizeless::Gone | Sizeless::NotScalable), _)) => own,
            Some((top, top_reference)) => Lineage { top_reference, top, ..own },
        }
    }

    pub fn workload(&mut self, reference: &Reference) -> Reading {
        let reference = reference.to_static();
        if let Some(known) = self.read.get(&reference) {
            return known.clone();
        }
        let reading = self.read_workload(&reference);
        self.read.insert(reference, reading.clone());
        reading
    }

    /// The definitions of an API group. A list, because a definition is named after the plural, and
    /// references give only the kind.
    pub fn definitions(&mut self, group: &str) -> Result<Rc<[Definition]>, LookupError> {
        // Custom groups have a dot. Nothing else has a definition to find.
        if !group.contains('.') {
            return Ok(Rc::new([]));
        }
        let list = || {
            let reply = self.cluster.list(kinds::DEFINITION, Filter::default(), definitions::MASKS)?;
            let mut objects: Vec<Object> = reply.items()?;
            objects.retain(|object| object.metadata.name.split_once('.').is_some_and(|(_, suffix)| suffix == group));
            objects.iter().map(|object| Definition::of(object).map_err(|error| reply.malformed(error))).collect()
        };
        self.definitions.entry(group.to_owned()).or_insert_with(list).clone()
    }

    /// Those of a kind that are `wanted` for their metadata and their pod template's labels, sorted by name.
    /// A Deployment's ReplicaSets are left out.
    pub fn list(&self, kind: BuiltIn, wanted: impl Fn(&Meta, &Labels) -> bool) -> Result<Vec<Workload>, LookupError> {
        let labels = (kind == BuiltIn::ReplicaSet).then(|| Selector::lacking("pod-template-hash"));
        let reply = self.cluster.list_shared(kind.kind(), self.namespace, labels.as_ref(), workload::SIZE_MASKS)?;
        read_workloads(&reply, kind, wanted)
    }

    /// Those of a kind that are `wanted` for their name and their pod template's labels. Each costs a get.
    pub fn find(
        &mut self,
        kind: BuiltIn,
        wanted: impl Fn(&str, &Labels) -> bool,
    ) -> Result<Vec<Workload>, LookupError> {
        let (templates, mut found) = (self.cluster.list_templates(kind.kind(), self.namespace)?, Vec::new());
        for template in templates.iter().filter(|it| wanted(&it.workload_name, &it.labels)) {
            match self.workload(&Reference::to(kind.kind().api_version, kind.kind().name, &template.workload_name)) {
                Ok(workload) => found.push(Workload::clone(&workload)),
                Err(Sizeless::Unreadable(error)) => return Err(error),
                Err(Sizeless::Deleted | Sizeless::Gone | Sizeless::NotScalable) => {}
            }
        }
        Ok(found)
    }

    /// The Deployments, StatefulSets and DaemonSets. Owners of other kinds are found through their pods.
    pub fn list_usual(&self, wanted: impl Fn(&Meta, &Labels) -> bool) -> Result<Vec<Workload>, LookupError> {
        let kinds = [BuiltIn::Deployment, BuiltIn::StatefulSet, BuiltIn::DaemonSet].into_iter();
        Ok(kinds.map(|kind| self.list(kind, &wanted)).collect::<Result<Vec<_>, _>>()?.concat())
    }

    pub fn autoscalers(&self) -> Result<Vec<Autoscaler>, LookupError> {
        let reply = self.cluster.list_shared(kinds::AUTOSCALER, self.namespace, None, workload::AUTOSCALER_MASKS)?;
        let read = |object| workload::read_autoscaler(object).map_err(|error| reply.malformed(error));
        reply.items()?.iter().map(read).collect()
    }

    pub(super) fn read_workload(&mut self, reference: &Reference<'static>) -> Reading {
        let custom = |plural| Kind::new(&reference.api_version, &reference.kind, plural);
        match reference.built_in() {
            Some(BuiltIn::Job) => return Err(Sizeless::NotScalable),
            Some(built_in) => return self.get(built_in.kind(), reference, None),
            None if reference.is_daemon_set() => return self.get(custom("daemonsets"), reference, None),
            None => {}
        }
        let definitions = self.definitions(reference.group()).map_err(Sizeless::Unreadable)?;
        let definition = definitions.iter().find(|definition| definition.names.kind == *reference.kind);
        let definition = definition.ok_or(Sizeless::NotScalable)?;
        let kind = Kind::new(&reference.api_version, &reference.kind, &definition.names.plural);
        match definition.scale(&reference.api_version) {
            Some(scale) => self.get(kind, reference, Some(scale)),
            // It is read only to see whether it is being deleted, so it need not be granted.
            None => match self.read_live(kind, reference, None, |_| Ok(())) {
                Err(Sizeless::Unreadable(error)) if error.is_transient() => Err(Sizeless::Unreadable(error)),
                Err(Sizeless::Deleted) => Err(Sizeless::Deleted),
                _ => Err(Sizeless::NotScalable),
            },
        }
    }

    fn get(&self, kind: Kind, reference: &Reference<'static>, scale: Option<&Scale>) -> Reading {
        self.read_live(kind, reference, scale, |object| workload::read(reference.clone(), object, scale).map(Rc::new))
    }

    /// Fails unless the object is the one that `reference` means, and is not being deleted.
    fn read_live<T>(
        &self,
        kind: Kind,
        reference: &Reference,
        scale: Option<&Scale>,
        read: impl FnOnce(&Object) -> Result<T, FieldError>,
    ) -> Result<T, Sizeless> {
        let reply = self.cluster.get(kind, Some(self.namespace), &reference.name, &workload::masks(scale));
        let reply = reply.map_err(Sizeless::Unreadable)?.ok_or(Sizeless::Gone)?;
        let object: Object = reply.object().map_err(Sizeless::Unreadable)?;
        reply.check_name(&object.metadata, &reference.name).map_err(Sizeless::Unreadable)?;
        let uid = &*object.metadata.uid;
        if reference.uid.as_deref().is_some_and(|wanted| !uid.is_empty() && uid != wanted) {
            return Err(Sizeless::Gone);
        }
        if object.metadata.is_being_torn_down() {
            return Err(Sizeless::Deleted);
        }
        read(&object).map_err(|error| Sizeless::Unreadable(reply.malformed(error)))
    }
}

fn read_workloads(
    reply: &Reply,
    kind: BuiltIn,
    wanted: impl Fn(&Meta, &Labels) -> bool,
) -> Result<Vec<Workload>, LookupError> {
    let read = |object: &Object| {
        let template = object.field::<Labels>("spec.template.metadata.labels")?;
        let is_wanted =
            !object.metadata.is_being_torn_down() && template.is_some_and(|labels| wanted(&object.metadata, &labels));
        let reference = || Reference::to(kind.kind().api_version, kind.kind().name, &object.metadata.name);
        is_wanted.then(|| workload::read(reference(), object, None)).transpose()
    };
    let found: Result<Vec<_>, _> = reply.items()?.iter().filter_map(|object| read(object).transpose()).collect();
    let mut found = found.map_err(|error| reply.malformed(error))?;
    found.sort_unstable_by(|a, b| a.reference.cmp(&b.reference));
    Ok(found)
}
