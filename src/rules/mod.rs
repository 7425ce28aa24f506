//! The rules: each says what to gather, has it counted, and records what it finds.

mod checks;
mod nodes;
mod overrides;
mod overview;
mod own_policies;
mod pods;
mod strategies;

use crate::admission::{Change, Envelope, Request, Subject, Verb};
use crate::arbitration::{self, ClusterView, Decision};
use crate::gather::cluster::Cluster;
use crate::host::{Clock, Host};
use crate::json::Fields;
use crate::model::budget::{Action, Disruption};
use crate::model::fault::{FieldError, LookupError};
use crate::model::finding::{Issue, Target};
use crate::model::id::Id;
use crate::model::time::Millis;
use crate::model::verdict::{Denied, Findings, Outcome};
use crate::objects::object::Object;
use crate::settings::{Operation, Section, Settings};
pub use overview::overview;

type Rule<'r> = &'r dyn Fn(&Context, &mut Findings) -> Result<(), Denied>;

pub fn judge(envelope: &Envelope, host: &dyn Host, arrived: Millis) -> Result<Findings, FieldError> {
    let request = &envelope.request;
    let written = if request.operation == Verb::Create { Operation::Create } else { Operation::Update };
    let apply = |operation, rule: Rule| Context::apply(envelope, host, arrived, operation, rule);
    let only_an_override = || match request.written_override() {
        Some(_) => apply(written, &|_, _| Ok(())),
        None => Ok(Findings::default()),
    };
    // Whatever passes under any settings is found first: it needs no lookup and no parsed settings.
    match request.subject() {
        Subject::Other => Ok(Findings::default()),
        Subject::PodDelete | Subject::PodEviction | Subject::PodEdit | Subject::NodeEdit
            if request.user.does_recovery_or_teardown() =>
        {
            Ok(Findings::default())
        }
        Subject::PodCreate => only_an_override(),
        Subject::PodDelete | Subject::PodEdit => Change::of(request, arrived).and_then(|change| match change {
            Some(change) => {
                apply(change.disruption.into(), &|context, findings| pods::judge(context, &change, findings))
            }
            None => only_an_override(),
        }),
        Subject::PodEviction => apply(Disruption::Evict.into(), &pods::judge_eviction),
        Subject::NodeEdit => apply(written, &nodes::judge_edit),
        Subject::Manifest => apply(written, &judge_manifest),
        Subject::Scale => apply(written, &checks::judge_scale),
        Subject::Policy => apply(written, &own_policies::judge),
    }
}

/// For a request or settings that can't be read. The mutating phase leaves the denial to the validating one.
pub fn reject(error: FieldError, settings: &Fields) -> Findings {
    let mut findings = Findings::new(Settings::mode_alone(settings));
    findings.record(if Settings::is_mutating(settings) { Action::Warn } else { Action::Deny }, error);
    findings
}

fn judge_manifest(context: &Context, findings: &mut Findings) -> Result<(), Denied> {
    let Context { request, settings, .. } = context;
    let new: Object = findings.require(request.object())?;
    let old: Option<Object> = findings.require(request.replaced_object())?;
    if settings.mode.allow_override {
        overrides::judge_template(&new, old.as_ref(), findings);
    }
    let has_rules = !settings.update_strategies.is_empty() || checks::action_on_workloads(context).is_some();
    if has_rules && findings.accept_override(new.metadata.override_reason()) {
        return Ok(());
    }
    strategies::judge(context, &new, old.as_ref(), findings)?;
    checks::judge_manifest(context, &new, old.as_ref(), findings)
}

/// One request on its way through the rules.
struct Context<'a> {
    request: &'a Request<'a>,
    settings: &'a Settings<'a>,
    cluster: &'a Cluster<'a>,
    clock: &'a dyn Clock,
    arrived: Millis,
}

impl Context<'_> {
    /// The rule sees only the settings that this request is not exempt from.
    fn apply(
        Envelope { request, settings }: &Envelope,
        host: &dyn Host,
        arrived: Millis,
        operation: Operation,
        rule: Rule,
    ) -> Result<Findings, FieldError> {
        let (mut settings, Request { user, namespace, .. }) = (Settings::parse(settings)?, request);
        settings.mode.is_audit = request.is_audit();
        settings.leave_out_where(|entry| entry.covers(user.name(), user.groups(), namespace, operation));
        if user.is_eks_upgrader() {
            settings.leave_out(Section::NodeBudgets);
        }
        let cluster = &Cluster::new(host, settings.probe_access);
        let context = Context { request, settings: &settings, cluster, clock: host, arrived };
        let mut findings = Findings::new(settings.mode);
        let judged = overrides::judge_write(&context, &mut findings).and_then(|()| rule(&context, &mut findings));
        let (Ok(()) | Err(Denied { .. })) = judged;
        Ok(findings)
    }

    /// A dry run changes nothing, and a warning stops nothing, so neither needs a turn.
    fn takes_turns(&self, action: Action, dry_run: bool) -> bool {
        let mode = self.settings.mode;
        mode.enforces(action) && !dry_run && mode.turns.propagation_delay > 0
    }

    /// Whether the budgets of `view` let `target` go.
    fn decide<V: ClusterView>(&self, view: &mut V, target: &Target, in_turn: bool) -> Result<Decision, V::Error> {
        let (target_name, timing) = (target.name(), self.settings.mode.turns);
        let (target, namespace) = (Id::of(target_name), &*self.request.namespace);
        if !in_turn {
            return arbitration::count_once(view, target);
        }
        let request = arbitration::Request { target, target_name, namespace, arrived: self.arrived, timing };
        arbitration::arbitrate(view, self.clock, request)
    }

    fn find_older_server(&self) -> Result<Option<String>, ViewError> {
        let Some(server) = &self.settings.server else { return Ok(None) };
        self.cluster.find_older_server(server, self.clock.now()).map_err(ViewError::Lookup)
    }
}

/// Why a [`ClusterView`] could not be read to the end.
pub enum ViewError {
    Denied(Denied),
    /// A lookup that all the budgets of the view depend on failed. It has yet to be recorded.
    Lookup(LookupError),
}

impl From<Denied> for ViewError {
    fn from(denied: Denied) -> Self {
        Self::Denied(denied)
    }
}

/// `action` is that of the budgets that `decision` is about.
fn record_decision(
    decision: Result<Decision, ViewError>,
    target: Target,
    action: Action,
    findings: &mut Findings,
) -> Outcome {
    match decision {
        Ok(Decision::Admitted) => Outcome::Allow,
        Ok(Decision::Denied(groups, reason)) => {
            findings.record_objection(action, Issue::Held { target, groups, reason })
        }
        Err(ViewError::Lookup(error)) => findings.record_objection(action, error),
        Err(ViewError::Denied(denied)) => Outcome::Deny(denied),
    }
}
