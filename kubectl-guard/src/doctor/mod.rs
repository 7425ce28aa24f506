//! Whether the policy can keep its promises in this cluster.

mod access;
mod capacity;
mod metrics;
mod state;
mod timing;

use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;

use crate::cluster::{Api, Cluster, Forbidden};
use crate::policy::{Installation, Installed};

#[derive(Serialize)]
pub struct Diagnosis {
    pub check: &'static str,
    pub result: Health,
    pub detail: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    Ok,
    Warning,
    /// The user may not read what it would take to tell.
    Unknown,
    Problem,
}

type Found = Result<Vec<(Health, String)>>;

pub struct Doctor<'a> {
    pub api: &'a Api,
    pub cluster: &'a Arc<Cluster>,
    pub installation: &'a Installation,
    /// Empty if the policy is not installed, and an error if the user may not know.
    pub policies: &'a Result<Vec<Installed>>,
}

impl Doctor<'_> {
    fn known_policies(&self) -> &[Installed] {
        self.policies.as_deref().unwrap_or_default()
    }

    pub fn examine(&self) -> Result<Vec<Diagnosis>> {
        let checks: [(&str, &dyn Fn() -> Found); 7] = [
            ("policies", &|| self.policy_states()),
            ("settings", &|| self.settings()),
            ("server", &|| self.server()),
            ("permissions", &|| self.permissions()),
            ("owners", &|| self.custom_owners()),
            ("capacity", &|| self.check_capacity()),
            ("timing", &|| self.timing()),
        ];
        let mut diagnoses = Vec::new();
        for (check, examine) in checks {
            let found = match examine() {
                Err(error) if error.is::<Forbidden>() => vec![(Health::Unknown, format!("{error:#}"))],
                found => found?,
            };
            diagnoses.extend(found.into_iter().map(|(result, detail)| Diagnosis { check, result, detail }));
        }
        Ok(diagnoses)
    }
}

/// `problems`, or else the good news.
fn problems_or(problems: Vec<String>, all_is_well: impl Into<String>) -> Vec<(Health, String)> {
    if problems.is_empty() {
        return vec![(Health::Ok, all_is_well.into())];
    }
    problems.into_iter().map(|problem| (Health::Problem, problem)).collect()
}
