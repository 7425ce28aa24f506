//! Lookups through Kubewarden's host, and the replies that come back.
//!
//! The host keeps a watch open, for good, for every distinct list. So lists are few and spelled
//! one way, and whatever belongs to one pod, node or revision is read with a get.

use std::cell::RefCell;
use std::collections::BTreeSet;

use kubewarden_policy_sdk::host_capabilities::kubernetes::{
    CanIRequest, GetResourceRequest, ListAllResourcesRequest, ListResourcesByNamespaceRequest, SubjectAccessReview,
};
use serde::Deserialize;

use super::error;
use super::shared_lists::SharedLists;
use crate::host::{Lookup, Lookups};
use crate::json::decode;
use crate::model::fault::{Cause, FieldError, LookupError};
use crate::model::id::{ResourceVersion, StoredObject};
use crate::model::kinds::{self, Kind, is_object_name};
use crate::model::selector::Selector;
use crate::model::text::excerpt;
use crate::objects::object::{Meta, Object};

/// About ten times the pods of the largest group that Kubernetes supports.
const LARGEST_REPLY: usize = 128 << 20;

/// No object has this name. Asking for it shows whether its kind may be read.
const PROBE_NAME: &str = "disruption-guard-access-probe";

#[derive(Debug, Clone, Copy, Default)]
pub struct Filter<'a> {
    pub namespace: Option<&'a str>,
    pub labels: Option<&'a Selector>,
    pub fields: Option<&'a str>,
}

impl<'a> Filter<'a> {
    pub fn namespace(namespace: &'a str) -> Self {
        Self { namespace: Some(namespace), ..Self::default() }
    }
}

pub struct Cluster<'a> {
    lookups: &'a dyn Lookups,
    probe_access: bool,
    probed: RefCell<BTreeSet<String>>,
    pub(super) shared_lists: SharedLists,
}

impl<'a> Cluster<'a> {
    pub fn new(lookups: &'a dyn Lookups, probe_access: bool) -> Self {
        Self { lookups, probe_access, probed: RefCell::default(), shared_lists: SharedLists::default() }
    }

    pub(super) fn keeps_watches(&self) -> bool {
        self.lookups.keeps_watches()
    }

    /// From a watch, which may be behind.
    pub fn list<'k>(&self, kind: Kind<'k>, filter: Filter, masks: &[&str]) -> Result<Reply<'k>, LookupError> {
        check_path(kind, filter.namespace)?;
        // A forbidden list never returns, where a forbidden get fails.
        if self.probe_access && !self.probed.borrow().contains(&kind.to_string()) {
            let namespace =
                filter.namespace.or((![kinds::NODE, kinds::DEFINITION].contains(&kind)).then_some("default"));
            self.get(kind, namespace, PROBE_NAME, &[])?;
            self.probed.borrow_mut().insert(kind.to_string());
        }
        let (api_version, kind_name) = (kind.api_version.to_owned(), kind.name.to_owned());
        let label_selector = filter.labels.filter(|labels| !labels.selects_everything()).map(Selector::to_string);
        let (field_selector, field_masks) = (filter.fields.map(str::to_owned), field_masks(masks));
        let lookup = match filter.namespace.map(str::to_owned) {
            Some(namespace) => Lookup::ListInNamespace(ListResourcesByNamespaceRequest {
                api_version,
                kind: kind_name,
                namespace,
                label_selector,
                field_selector,
                field_masks,
            }),
            None => Lookup::ListAll(ListAllResourcesRequest {
                api_version,
                kind: kind_name,
                label_selector,
                field_selector,
                field_masks,
            }),
        };
        self.ask(kind, &lookup)
    }

    /// `None` if there is no such object.
    ///
    /// Never from the host's cache of gets and reviews. That holds one lock across a miss, so one
    /// lookup that hangs would stall every request on the server.
    pub fn get<'k>(
        &self,
        kind: Kind<'k>,
        namespace: Option<&str>,
        name: &str,
        masks: &[&str],
    ) -> Result<Option<Reply<'k>>, LookupError> {
        check_path(kind, namespace.into_iter().chain([name]))?;
        let lookup = Lookup::Get(GetResourceRequest {
            api_version: kind.api_version.to_owned(),
            kind: kind.name.to_owned(),
            name: name.to_owned(),
            namespace: namespace.map(str::to_owned),
            disable_cache: true,
            field_masks: field_masks(masks),
        });
        match self.ask(kind, &lookup) {
            Err(error) if error.cause == Cause::NoSuchObject => Ok(None),
            other => other.map(Some),
        }
    }

    /// Uncached. `None` if there is no such object.
    pub fn read_stored(
        &self,
        kind: Kind,
        namespace: Option<&str>,
        name: &str,
    ) -> Result<Option<StoredObject>, LookupError> {
        let read = |reply: Reply| {
            let Object { metadata, .. } = reply.object()?;
            // Only a PDB's date is used, and `managedFields` are half of a pod.
            let last_write = (kind == kinds::NATIVE_BUDGET).then(|| metadata.find_last_write()).flatten();
            let version = ResourceVersion::parse(&metadata.resource_version);
            Ok(StoredObject { version, generation: metadata.generation.unwrap_or(0), last_write })
        };
        self.get(kind, namespace, name, &[])?.map(read).transpose()
    }

    pub fn can(&self, review: SubjectAccessReview) -> Result<bool, LookupError> {
        // `allowed` is required: an empty reply must not read as the lack of a permission.
        #[derive(Deserialize)]
        struct ReviewStatus {
            allowed: bool,
        }
        let lookup = Lookup::CanI(CanIRequest { subject_access_review: review, disable_cache: true });
        Ok(self.ask(kinds::ACCESS_REVIEW, &lookup)?.object::<ReviewStatus>()?.allowed)
    }

    fn ask<'k>(&self, kind: Kind<'k>, lookup: &Lookup) -> Result<Reply<'k>, LookupError> {
        let bytes = self.lookups.look_up(lookup).map_err(|text| error::from_host(kind, &text))?;
        if bytes.len() > LARGEST_REPLY {
            return Err(LookupError::malformed(kind, FieldError::new("reply", "is larger than the limit of 128 MiB")));
        }
        let text = String::from_utf8(bytes)
            .map_err(|_| LookupError::malformed(kind, FieldError::new("reply", "is not UTF-8")))?;
        Ok(Reply { kind, text })
    }
}

/// Masks never touch `metadata`, but there must be one for the rest to be dropped.
fn field_masks(masks: &[&str]) -> Option<BTreeSet<String>> {
    let masks = if masks.is_empty() { &["metadata"] } else { masks };
    Some(masks.iter().map(|mask| (*mask).to_owned()).collect())
}

/// The host puts these into a URL path as they are.
fn check_path<'n>(kind: Kind<'n>, names: impl IntoIterator<Item = &'n str>) -> Result<(), LookupError> {
    let (group, version) = kind.api_version.split_once('/').unwrap_or(("core", kind.api_version));
    match names.into_iter().chain([group, version, kind.name]).find(|segment| !is_object_name(segment)) {
        Some(segment) => Err(LookupError::new(kind, Cause::BadName(excerpt(segment)))),
        None => Ok(()),
    }
}

/// Keeps the replies that one look's facts borrow from.
pub type Replies = typed_arena::Arena<Reply<'static>>;

/// The host's answer. Views borrow from it.
#[derive(Clone)]
pub struct Reply<'k> {
    kind: Kind<'k>,
    text: String,
}

#[derive(Deserialize)]
struct List<T> {
    items: Vec<T>,
}

impl<'k> Reply<'k> {
    pub(super) fn from_text(kind: Kind<'k>, text: String) -> Self {
        Self { kind, text }
    }

    pub fn object<'a, T: Deserialize<'a>>(&'a self) -> Result<T, LookupError> {
        decode("reply", &self.text).map_err(|error| self.malformed(error))
    }

    pub fn items<'a, T: Deserialize<'a>>(&'a self) -> Result<Vec<T>, LookupError> {
        Ok(self.object::<List<T>>()?.items)
    }

    pub fn check_name(&self, metadata: &Meta, name: &str) -> Result<(), LookupError> {
        if *metadata.name == *name {
            Ok(())
        } else {
            Err(self.malformed(FieldError::new("reply.metadata.name", "is not the name that was asked for")))
        }
    }

    pub fn malformed(&self, error: FieldError) -> LookupError {
        LookupError::malformed(self.kind, error)
    }
}
