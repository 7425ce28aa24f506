//! Collecting findings, and the one place that decides whether a finding refuses.

use super::budget::Action;
use super::fault::FieldError;
use super::finding::{Finding, Issue};
use super::group::GroupKey;
use super::overrides::DEFAULT_LIFETIME;
use super::time::{Millis, Timing};

/// The settings that turn findings into a verdict.
#[derive(Debug, Clone, Copy)]
pub struct Mode {
    pub warn_only: bool,
    pub on_lookup_error: Action,
    pub allow_override: bool,
    /// `None` if overrides never expire.
    pub override_lifetime: Option<Millis>,
    /// The audit scanner is asking. It reports only refusals, and stops nothing.
    pub is_audit: bool,
    pub turns: Timing,
}

impl Default for Mode {
    fn default() -> Self {
        Self {
            warn_only: false,
            on_lookup_error: Action::Deny,
            allow_override: true,
            override_lifetime: Some(DEFAULT_LIFETIME),
            is_audit: false,
            turns: Timing::default(),
        }
    }
}

impl Mode {
    pub fn enforces(self, action: Action) -> bool {
        action == Action::Deny && !self.warn_only
    }

    pub fn refuses(self, finding: &Finding) -> bool {
        let is_lookup = finding.issue.is_failed_lookup();
        if self.is_audit {
            return is_lookup || finding.issue.is_in_request();
        }
        self.enforces(finding.action) && (!is_lookup || self.on_lookup_error == Action::Deny)
    }

    /// For a request that stands for the state in which all else has been applied. A budget may come
    /// after its workload, so only then is the lack of one a fault.
    pub fn refuses_in_the_end(self, finding: &Finding) -> bool {
        self.refuses(finding) || matches!(finding.issue, Issue::NoBudget(..)) && self.enforces(Action::Deny)
    }
}

/// Ends a rule after a finding that denies the request. Only [`Findings`] can make one.
#[derive(Debug)]
pub struct Denied(());

/// The result of validating a request against the budgets that have one action.
#[derive(Debug)]
#[must_use]
pub enum Outcome {
    Allow,
    Deny(Denied),
    /// The budgets object or can't be checked, and the settings make that a warning. Other budgets still apply.
    SkipBudget,
}

impl Outcome {
    pub fn stop_if_denied(self) -> Result<(), Denied> {
        match self {
            Self::Allow | Self::SkipBudget => Ok(()),
            Self::Deny(denied) => Err(denied),
        }
    }
}

/// With none, the request passes.
#[derive(Debug, Default)]
pub struct Findings {
    pub mode: Mode,
    pub all: Vec<Finding>,
    /// The rules whose verdict on a manifest depended on how many nodes there are.
    pub counted_nodes_for: Vec<RuleName>,
}

#[derive(Debug)]
pub enum RuleName {
    Strategy(String),
    Budget(GroupKey),
}

impl Findings {
    pub fn new(mode: Mode) -> Self {
        Self { mode, ..Self::default() }
    }

    pub fn record(&mut self, action: Action, issue: impl Into<Issue>) {
        self.all.push(Finding { action, issue: issue.into() });
    }

    /// Records a finding that keeps a budget from allowing the request.
    pub fn record_objection(&mut self, action: Action, issue: impl Into<Issue>) -> Outcome {
        self.record(action, issue);
        let denies = self.all.last().is_some_and(|finding| self.mode.refuses(finding));
        if denies { Outcome::Deny(Denied(())) } else { Outcome::SkipBudget }
    }

    /// Records a finding, and stops the rule if that refuses the request.
    pub fn add(&mut self, action: Action, issue: impl Into<Issue>) -> Result<(), Denied> {
        self.record_objection(action, issue).stop_if_denied()
    }

    pub fn warn(&mut self, issue: impl Into<Issue>) {
        self.record(Action::Warn, issue);
    }

    /// `None` after a failure that only warns.
    pub fn attempt<T>(&mut self, action: Action, result: Result<T, impl Into<Issue>>) -> Result<Option<T>, Denied> {
        result.map(Some).or_else(|issue| self.add(action, issue).map(|()| None))
    }

    /// For a part of the request that every rule needs. Only `warnOnly` turns that denial into a warning.
    pub fn require<T>(&mut self, result: Result<T, FieldError>) -> Result<T, Denied> {
        result.map_err(|error| {
            self.record(Action::Deny, error);
            Denied(())
        })
    }

    /// Records a manifest's override, if there is one and the settings allow it. Those never expire.
    pub fn accept_override(&mut self, reason: Option<String>) -> bool {
        let Some(reason) = reason.filter(|_| self.mode.allow_override) else {
            return false;
        };
        self.warn(Issue::Override { reason, node: None });
        true
    }
}
