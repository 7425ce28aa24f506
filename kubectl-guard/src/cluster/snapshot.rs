//! Objects in memory that answer lookups as Kubewarden would.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use kube::core::{DynamicObject, Status};
use serde_json::Value;

use super::kinds::{self, Served};
use super::lookup::{GetQuery, Kind, ListQuery, Lookup, LookupError, Lookups, Reply, check_path_segment, json_reply};
use super::selector::Filter;
use super::shelf::Shelf;
use super::{Stored, rbac, trim};
use crate::files;

/// Where two objects have the same kind, namespace and name, the later one counts.
#[derive(Default)]
pub struct Snapshot {
    shelves: BTreeMap<Kind, BTreeMap<Option<String>, Shelf>>,
    kinds: Arc<BTreeMap<Kind, Served>>,
    forbidden: BTreeSet<Kind>,
    /// Stands for the watch caches: a repeated list costs a copy, and no filtering.
    lists: Mutex<HashMap<ListQuery, Vec<u8>>>,
}

impl Snapshot {
    /// Reads what `kubectl get -o yaml` or `-o json` saved.
    pub fn from_files(paths: &[impl AsRef<Path>]) -> Result<Self> {
        Self::from_objects(files::read_saved(paths)?)
    }

    /// Unlike files, these are not checked against the API's types, so a test can plant bad ones.
    pub fn from_objects(objects: impl IntoIterator<Item = Value>) -> Result<Self> {
        let objects: Vec<Stored> = objects.into_iter().map(Stored::from_value).collect::<Result<_>>()?;
        let mut snapshot = Self { kinds: Arc::new(kinds::served(&objects)?), ..Self::default() };
        for mut object in objects {
            let is_namespaced = snapshot.kinds.get(&object.kind).is_some_and(|served| served.namespaced);
            object.namespace = is_namespaced.then(|| object.namespace.take().unwrap_or_else(|| "default".to_owned()));
            snapshot.put(Arc::new(object));
        }
        Ok(snapshot)
    }

    /// The same kinds, with only these objects.
    pub fn part(&self, objects: impl IntoIterator<Item = Arc<Stored>>) -> Self {
        let mut part = Self { kinds: self.kinds.clone(), ..Self::default() };
        objects.into_iter().for_each(|object| part.put(object));
        part
    }

    /// Takes a kind out of the policy server's role: a get fails, and a list is fatal.
    pub fn forbid(mut self, kind: Kind) -> Self {
        self.forbidden.insert(kind);
        self
    }

    pub fn put(&mut self, object: Arc<Stored>) {
        self.lists = Mutex::default();
        self.shelves.entry(object.kind.clone()).or_default().entry(object.namespace.clone()).or_default().put(object);
    }

    /// Adds what an API server has, besides the objects that are here already.
    pub(super) fn fill_in(&mut self, kind: &Kind, served: Served, objects: Vec<Stored>) {
        Arc::make_mut(&mut self.kinds).insert(kind.clone(), served);
        for object in objects {
            if self.object(kind, object.namespace.as_deref(), &object.name).is_none() {
                self.put(Arc::new(object));
            }
        }
    }

    pub fn find(&self, kind: &Kind, namespace: Option<&str>, name: &str) -> Option<Value> {
        self.object(kind, namespace, name)?.value().ok()
    }

    pub fn object(&self, kind: &Kind, namespace: Option<&str>, name: &str) -> Option<&Arc<Stored>> {
        self.shelves.get(kind)?.get(&namespace.map(str::to_owned))?.get(name)
    }

    pub fn all(&self, kind: &Kind, namespace: Option<&str>) -> impl Iterator<Item = &Arc<Stored>> + use<'_> {
        self.shelves_of(kind, namespace).into_iter().flat_map(Shelf::all)
    }

    pub fn everything(&self) -> impl Iterator<Item = &Arc<Stored>> {
        self.shelves.values().flat_map(BTreeMap::values).flat_map(Shelf::all)
    }

    pub(super) fn with_fields(&self, kind: &Kind, fields: &str) -> Result<Vec<Arc<Stored>>> {
        let query =
            ListQuery { kind: kind.kind.clone(), field_selector: Some(fields.to_owned()), ..Default::default() };
        Ok(self.select(kind, &query)?.into_iter().map(|(stored, _)| stored.clone()).collect())
    }

    fn shelves_of(&self, kind: &Kind, namespace: Option<&str>) -> Vec<&Shelf> {
        match (self.shelves.get(kind), namespace) {
            (Some(shelves), Some(namespace)) => Vec::from_iter(shelves.get(&Some(namespace.to_owned()))),
            (shelves, _) => shelves.into_iter().flat_map(BTreeMap::values).collect(),
        }
    }

    fn select(&self, kind: &Kind, query: &ListQuery) -> Result<Vec<(&Arc<Stored>, DynamicObject)>> {
        let (filter, mut selected) = (Filter::new(query)?, Vec::new());
        for stored in
            self.shelves_of(kind, query.namespace.as_deref()).into_iter().flat_map(|shelf| shelf.labelled(&filter))
        {
            let mut object = stored.dynamic()?;
            if filter.passes_fields(&object) {
                trim::for_list(&mut object, query.field_masks.as_ref());
                // The API server leaves the kind off the items of a built-in list.
                object.types.take_if(|_| kinds::built_in(kind).is_some());
                selected.push((stored, object));
            }
        }
        Ok(selected)
    }

    pub fn served(&self, kind: &Kind) -> Result<&Served, LookupError> {
        kind.api_version.splitn(2, '/').try_for_each(check_path_segment)?;
        self.kinds.get(kind).ok_or_else(|| {
            if self.kinds.keys().any(|known| known.api_version == kind.api_version) {
                return LookupError::missing_kind(kind);
            }
            let cause = api_error(404, "Failed to parse error data", "404 page not found\n");
            LookupError::failed_discovery(kind, &cause)
        })
    }

    fn list(&self, query: &ListQuery) -> Reply {
        let kind = Kind::new(&query.api_version, &query.kind);
        query.check(&kind, self.served(&kind)?.namespaced)?;
        if self.forbidden.contains(&kind) {
            return Err(LookupError::endless_list(&kind, "its role forbids it"));
        }
        let mut lists = self.lists.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(reply) = lists.get(query) {
            return Ok(reply.clone());
        }
        let selected =
            self.select(&kind, query).map_err(|error| LookupError::endless_list(&kind, format!("{error:#}")))?;
        // Kubewarden's order is arbitrary. Reversing ours exposes code that expects sorted names.
        let reply = trim::list_reply(&kind, selected.iter().rev().map(|(_, object)| object).collect())?;
        lists.insert(query.clone(), reply.clone());
        Ok(reply)
    }

    fn get(&self, query: &GetQuery) -> Reply {
        let kind = Kind::new(&query.api_version, &query.kind);
        let served = self.served(&kind)?;
        let namespace = query.check(&kind, served.namespaced)?;
        if self.forbidden.contains(&kind) {
            return Err(forbidden_get(&kind, &served.plural, namespace, &query.name));
        }
        let object = self.object(&kind, namespace, &query.name);
        let object = object.ok_or_else(|| LookupError::missing_object(query))?.dynamic();
        let mut object = object.map_err(|error| LookupError::Fatal(format!("{error:#}")))?;
        trim::mask(&mut object, query.field_masks.as_ref());
        json_reply(&object)
    }
}

impl Lookups for Snapshot {
    fn answer(&self, lookup: &Lookup) -> Reply {
        match lookup {
            Lookup::List(query) => self.list(query),
            Lookup::Get(query) => self.get(query),
            Lookup::CanI(query) => json_reply(&rbac::review(self, &query.subject_access_review)),
        }
    }
}

fn forbidden_get(kind: &Kind, plural: &str, namespace: Option<&str>, name: &str) -> LookupError {
    let group = kind.gvk().group;
    let resource = format!("{plural}.{group}");
    let scope = namespace
        .map_or_else(|| "at the cluster scope".to_owned(), |namespace| format!("in the namespace {namespace:?}"));
    let message = format!(
        "{} {name:?} is forbidden: User \"system:serviceaccount:kubewarden:policy-server\" \
         cannot get resource {plural:?} in API group {group:?} {scope}",
        resource.trim_end_matches('.'),
    );
    LookupError::from_api(&api_error(403, "Forbidden", &message))
}

fn api_error(code: u16, reason: &str, message: &str) -> kube::Error {
    kube::Error::Api(Status { code, ..Status::failure(message, reason) }.boxed())
}
