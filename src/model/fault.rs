//! What can go wrong while reading a request, the settings or the cluster.

use super::kinds::Kind;
use super::text::excerpt;

/// A field that could not be read. It never quotes a value, because pods hold secrets.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{path}: {problem}")]
pub struct FieldError {
    pub path: String,
    pub problem: String,
}

impl FieldError {
    pub fn new(path: &str, problem: impl Into<String>) -> Self {
        Self { path: excerpt(path), problem: problem.into() }
    }

    pub fn missing(path: &str) -> Self {
        Self::new(path, "is missing")
    }

    /// The same error, seen from the object that holds `parent`.
    pub fn under(self, parent: &str) -> Self {
        Self { path: join(parent, &self.path), ..self }
    }
}

fn join(parent: &str, child: &str) -> String {
    let plain = parent.is_empty() || child.is_empty() || child.starts_with('[');
    format!("{parent}{}{child}", if plain { "" } else { "." })
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Cause {
    NoSuchObject,
    NoSuchKind,
    /// Missing from the policy's `contextAwareResources`.
    NotGranted,
    /// Missing from the policy server's role.
    Forbidden {
        plural: String,
    },
    BadName(String),
    Malformed(FieldError),
    Failed(String),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LookupError {
    pub api_version: String,
    pub kind: String,
    pub cause: Cause,
}

impl LookupError {
    pub fn new(kind: Kind, cause: Cause) -> Self {
        Self { api_version: excerpt(kind.api_version), kind: excerpt(kind.name), cause }
    }

    pub fn malformed(kind: Kind, error: FieldError) -> Self {
        Self::new(kind, Cause::Malformed(error))
    }

    /// Asking again may give another answer.
    pub fn is_transient(&self) -> bool {
        matches!(self.cause, Cause::Failed(_) | Cause::Malformed(_))
    }
}
