use serde::Deserialize;

use super::User;
use crate::json::{Fields, Nullable, decode, utf8};
use crate::model::fault::FieldError;
use crate::model::kinds::is_object_name;
use crate::model::text::Text;
use crate::objects::object::{Body, FromBody, Meta};

/// The API server accepts bodies of 3 MiB, and an update carries two objects and the settings.
const LARGEST_REQUEST: usize = 16 << 20;

/// What Kubewarden hands to `validate`. The settings stay text until a rule needs them.
#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Envelope<'a> {
    pub request: Request<'a>,
    #[serde(default)]
    pub settings: Fields<'a>,
}

impl<'a> Envelope<'a> {
    pub fn parse(payload: &'a [u8]) -> Result<Self, FieldError> {
        if payload.len() > LARGEST_REQUEST {
            return Err(FieldError::new("request", "is larger than the limit of 16 MiB"));
        }
        let at_root = |error: FieldError| if error.path.is_empty() { error.under("payload") } else { error };
        decode("", utf8("payload", payload)?).map_err(at_root)
    }

    /// The settings of a payload whose request can't be read.
    pub fn settings_alone(payload: &'a [u8]) -> Fields<'a> {
        let parts: Fields = serde_json::from_slice(payload).unwrap_or_default();
        parts.get("settings").and_then(|settings| decode("", settings.get()).ok()).unwrap_or_default()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(variant_identifier, rename_all = "UPPERCASE", expecting = "an operation such as `DELETE`")]
pub enum Verb {
    Create,
    Update,
    Delete,
    Connect,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Request<'a> {
    #[serde(default, with = "Nullable")]
    uid: Text<'a>,
    pub kind: GroupVersionKind<'a>,
    #[serde(default, with = "Nullable")]
    pub resource: GroupVersionResource<'a>,
    #[serde(default, with = "Nullable")]
    sub_resource: Text<'a>,
    /// Empty for `deletecollection` and for `generateName`.
    #[serde(default, with = "Nullable")]
    pub name: Text<'a>,
    #[serde(default, with = "Nullable")]
    pub namespace: Text<'a>,
    pub operation: Verb,
    #[serde(default, rename = "userInfo", with = "Nullable")]
    pub user: User<'a>,
    #[serde(default, with = "Nullable")]
    pub dry_run: bool,
    object: Option<Body<'a>>,
    old_object: Option<Body<'a>>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct GroupVersionKind<'a> {
    #[serde(default, with = "Nullable")]
    pub group: Text<'a>,
    #[serde(default, with = "Nullable")]
    pub version: Text<'a>,
    pub kind: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct GroupVersionResource<'a> {
    #[serde(with = "Nullable")]
    pub group: Text<'a>,
    #[serde(with = "Nullable")]
    pub version: Text<'a>,
    #[serde(with = "Nullable")]
    pub resource: Text<'a>,
}

/// Which rules a request is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    PodCreate,
    PodDelete,
    PodEviction,
    PodEdit,
    NodeEdit,
    Manifest,
    Scale,
    /// A ClusterAdmissionPolicy.
    Policy,
    Other,
}

pub fn api_version(group: &str, version: &str) -> String {
    if group.is_empty() { version.to_owned() } else { format!("{group}/{version}") }
}

impl<'a> Request<'a> {
    pub fn subject(&self) -> Subject {
        match (&*self.kind.group, &*self.kind.kind, &*self.sub_resource, self.operation) {
            ("policy", "Eviction", _, Verb::Create) | (_, _, "eviction", Verb::Create) => Subject::PodEviction,
            ("", "Pod", "", Verb::Create) => Subject::PodCreate,
            ("", "Pod", "", Verb::Delete) => Subject::PodDelete,
            ("", "Pod", "" | "resize" | "status", Verb::Update) => Subject::PodEdit,
            ("", "Node", "", Verb::Update) => Subject::NodeEdit,
            ("", "Pod" | "Node", ..) => Subject::Other,
            ("policies.kubewarden.io", "ClusterAdmissionPolicy", "", Verb::Create | Verb::Update) => Subject::Policy,
            (_, _, "scale", Verb::Update) => Subject::Scale,
            (_, _, "", Verb::Create | Verb::Update) => Subject::Manifest,
            _ => Subject::Other,
        }
    }

    /// Kubewarden's audit scanner sends each stored object as a CREATE by nobody, under the object's own UID.
    pub fn is_audit(&self) -> bool {
        self.operation == Verb::Create
            && self.user.name().is_empty()
            && !self.uid.is_empty()
            && metadata(self.object.as_ref()).is_some_and(|metadata| metadata.uid == self.uid)
    }

    /// The reason of an override that this request adds, changes or renews. What a controller copies onto
    /// its own objects never counts on a pod, and was judged on a manifest's owner.
    pub fn written_override(&self) -> Option<String> {
        let new = metadata(self.object.as_ref())?;
        let found = new.dated_override()?;
        let before = metadata(self.old_object.as_ref());
        let old = before.and_then(Meta::dated_override);
        let is_changed = old.as_ref().is_none_or(|old| old.reason != found.reason);
        let is_written = match self.subject() {
            Subject::PodCreate => new.controller().is_none(),
            // A client's writes share one date, so any of them renews the override that it owns. Only
            // those of annotations are judged: refusing a label or a finalizer could wedge a controller.
            Subject::PodEdit | Subject::NodeEdit => {
                !found.is_templated
                    && old.as_ref() != Some(&found)
                    && !before.is_some_and(|before| before.has_annotations_of(new))
            }
            Subject::Manifest | Subject::Policy => {
                is_changed && !(new.controller().is_some() && self.user.is_software())
            }
            Subject::PodDelete | Subject::PodEviction | Subject::Scale | Subject::Other => false,
        };
        (is_written && !self.is_audit()).then_some(found.reason)
    }

    pub fn object<T: FromBody<'a>>(&self) -> Result<T, FieldError> {
        required("request.object", self.object.as_ref())
    }

    pub fn old_object<T: FromBody<'a>>(&self) -> Result<T, FieldError> {
        required("request.oldObject", self.old_object.as_ref())
    }

    /// `None` for a CREATE.
    pub fn replaced_object<T: FromBody<'a>>(&self) -> Result<Option<T>, FieldError> {
        (self.operation == Verb::Update).then(|| self.old_object()).transpose()
    }

    /// For logs. A `deletecollection` has it only in the object.
    pub fn object_name(&self) -> Text<'a> {
        match self.name.is_empty().then(|| self.old_object::<Meta>()) {
            Some(Ok(old)) => old.name,
            _ => self.name.clone(),
        }
    }

    /// The namespace, for a request that must have one.
    pub fn checked_namespace(&self) -> Result<&str, FieldError> {
        checked_name("request.namespace", &self.namespace)
    }
}

pub fn checked_name<'n>(path: &str, name: &'n str) -> Result<&'n str, FieldError> {
    match name {
        "" => Err(FieldError::missing(path)),
        _ if is_object_name(name) => Ok(name),
        _ => Err(FieldError::new(path, "is not a valid name")),
    }
}

fn metadata<'b, 'a>(body: Option<&'b Body<'a>>) -> Option<&'b Meta<'a>> {
    body?.metadata.as_ref()
}

fn required<'a, T: FromBody<'a>>(path: &str, body: Option<&Body<'a>>) -> Result<T, FieldError> {
    T::from_body(body.ok_or_else(|| FieldError::missing(path))?).map_err(|error| error.under(path))
}
