//! `budgetChecks` and `requireBudget`: what is wrong between budgets and workloads as they are applied.

mod gaps;
mod survey;
mod wedges;

use super::Context;
use crate::admission::{api_version, checked_name};
use crate::model::budget::{Action, Source};
use crate::model::fault::FieldError;
use crate::model::finding::Issue;
use crate::model::flaw::Flaw;
use crate::model::kinds::{self, BuiltIn, Kind};
use crate::model::reference::Reference;
use crate::model::verdict::{Denied, Findings};
use crate::model::workload::Workload;
use crate::objects::object::Object;
use crate::objects::{budgets, workload};
use survey::Checked;
pub use survey::{Survey, Unchecked};

pub fn judge_manifest(
    context: &Context,
    new: &Object,
    old: Option<&Object>,
    findings: &mut Findings,
) -> Result<(), Denied> {
    let kind = &context.request.kind;
    let (checks, on_workloads) = (context.settings.budget_checks, action_on_workloads(context));
    let is = |known: Kind| *kind.group == *known.group() && *kind.kind == *known.name;
    let [kruise_budget, _] = kinds::KRUISE_BUDGETS;
    if is(kinds::NATIVE_BUDGET) {
        check(context, checks, findings, |survey| of_budget(survey, Source::Native, new, old))
    } else if is(kruise_budget) {
        check(context, checks, findings, |survey| of_budget(survey, Source::Kruise, new, old))
    } else if is(kinds::AUTOSCALER) {
        check(context, checks.and(Some(Action::Warn)), findings, |survey| of_autoscaler(survey, new, old))
    } else {
        let reference = Reference::to(&api_version(&kind.group, &kind.version), &kind.kind, &new.metadata.name);
        check(context, on_workloads, findings, |survey| of_workload(survey, &reference, new, old))
    }
}

pub fn judge_scale(context: &Context, findings: &mut Findings) -> Result<(), Denied> {
    check(context, action_on_workloads(context), findings, of_scale)
}

/// `None` if no setting asks for a look at this namespace's workloads.
pub fn action_on_workloads(Context { settings, request, .. }: &Context) -> Option<Action> {
    settings.budget_checks.or_else(|| settings.budget_required_from(&request.namespace).and(Some(Action::Warn)))
}

fn check(
    context: &Context,
    action: Option<Action>,
    findings: &mut Findings,
    find: impl FnOnce(&mut Survey) -> Checked,
) -> Result<(), Denied> {
    let Some(action) = action.filter(|_| !context.request.namespace.is_empty()) else {
        return Ok(());
    };
    let action = if context.request.user.is_autoscaler() { Action::Warn } else { action };
    let Some(namespace) = findings.attempt(action, context.request.checked_namespace())? else {
        return Ok(());
    };
    match find(&mut Survey::new(context, namespace, findings)) {
        Ok(flaws) => flaws.into_iter().for_each(|found| {
            // That one wedges nothing, and the pods may yet get the label.
            let action = if matches!(found.flaw, Flaw::MissesPods { .. }) { Action::Warn } else { action };
            findings.record(action, Issue::Flaw(found));
        }),
        Err(Unchecked(issue)) => findings.record(action, *issue),
    }
    Ok(())
}

fn in_object(error: FieldError) -> FieldError {
    error.under("request.object")
}

/// The ratchet: what is found for `new`, unless it was at least as bad for `old`.
fn new_or_worse<T>(new: &T, old: Option<&T>, mut find: impl FnMut(&T) -> Checked) -> Checked {
    let mut flaws = find(new)?;
    if let Some(old) = old.filter(|_| !flaws.is_empty()) {
        let known = find(old)?;
        flaws.retain(|flaw| !known.iter().any(|known| flaw.is_no_worse_than(known)));
    }
    Ok(flaws)
}

fn of_budget(survey: &mut Survey, source: Source, new: &Object, old: Option<&Object>) -> Checked {
    let read = |object| budgets::read(object, source, survey.context.settings);
    let old = old.and_then(|old| read(old).ok()?);
    // Operators close their budgets on purpose.
    match read(new).map_err(in_object)?.filter(|new| new.owner.is_none()) {
        Some(new) if old.as_ref().is_none_or(|old| (&old.scope, old.limit) != (&new.scope, new.limit)) => {
            new_or_worse(&new, old.as_ref(), |budget| survey.check_budget(budget))
        }
        _ => Ok(Vec::new()),
    }
}

fn of_workload(survey: &mut Survey, reference: &Reference<'static>, new: &Object, old: Option<&Object>) -> Checked {
    let definitions;
    let scale = match reference.built_in() {
        Some(BuiltIn::Job) => return Ok(Vec::new()),
        // Its size is its owner's business.
        Some(BuiltIn::ReplicaSet | BuiltIn::ReplicationController) if new.metadata.controller().is_some() => {
            return Ok(Vec::new());
        }
        Some(_) => None,
        None if reference.is_daemon_set() => None,
        None if !matches!(new.raw("spec.template.metadata.labels"), Ok(Some(_))) => return Ok(Vec::new()),
        None => {
            definitions = survey.owners.definitions(reference.group())?;
            let definition = definitions.iter().find(|definition| definition.names.kind == *reference.kind);
            match definition.and_then(|definition| definition.scale(&reference.api_version)) {
                None => return Ok(Vec::new()),
                scale => scale,
            }
        }
    };
    let read = |object| workload::read(reference.clone(), object, scale);
    compare_workloads(survey, &read(new).map_err(in_object)?, old.and_then(|old| read(old).ok()))
}

fn compare_workloads(survey: &mut Survey, new: &Workload, mut old: Option<Workload>) -> Checked {
    if old.as_ref().is_some_and(|old| {
        (old.size, &old.labels, &old.template_labels, &old.strategy)
            == (new.size, &new.labels, &new.template_labels, &new.strategy)
    }) {
        return Ok(Vec::new());
    }
    if let Some(lack) = survey.lack_of_budget(new, old.as_ref())?
        && old.as_ref().map(|old| survey.lack_of_budget(old, None)).transpose()?.flatten().is_none()
    {
        survey.findings.warn(lack);
    }
    if survey.context.settings.budget_checks.is_none() {
        return Ok(Vec::new());
    }
    // Coming back from zero is recovery, so what one replica would break is not new.
    if let Some(old) = old.as_mut().filter(|old| old.placement.is_none()) {
        old.size = old.size.max(1);
    }
    new_or_worse(new, old.as_ref(), |workload| {
        Ok([survey.check_workload(workload)?, survey.budgets_that_miss(workload, old.as_ref())?].concat())
    })
}

fn of_scale(survey: &mut Survey) -> Checked {
    let request = survey.context.request;
    let size = |scale: Object| Ok::<_, FieldError>(scale.count("spec.replicas")?.unwrap_or(0));
    let (new, old) = (
        size(request.object()?).map_err(in_object)?,
        size(request.old_object()?).map_err(|error| error.under("request.oldObject"))?,
    );
    if new == old || new == 0 {
        return Ok(Vec::new());
    }
    let (group, plural) = (&*request.resource.group, &*request.resource.resource);
    let kind = match BuiltIn::with_plural(group, plural) {
        Some(built_in) => Some(built_in.kind().name.to_owned()),
        None => survey
            .owners
            .definitions(group)?
            .iter()
            .find(|definition| definition.names.plural == plural)
            .map(|definition| definition.names.kind.clone()),
    };
    let name = checked_name("request.name", &request.name)?;
    let workload = match kind {
        Some(kind) => survey.workload(&Reference::to(&api_version(group, &request.resource.version), &kind, name))?,
        None => None,
    };
    match workload {
        Some(workload) if !survey.findings.accept_override(workload.override_reason.clone()) => compare_workloads(
            survey,
            &Workload { size: new, ..workload.clone() },
            Some(Workload { size: old, ..workload }),
        ),
        _ => Ok(Vec::new()),
    }
}

fn of_autoscaler(survey: &mut Survey, new: &Object, old: Option<&Object>) -> Checked {
    let (new, old) =
        (workload::read_autoscaler(new).map_err(in_object)?, old.and_then(|old| workload::read_autoscaler(old).ok()));
    if Some(&new) == old.as_ref() {
        return Ok(Vec::new());
    }
    new_or_worse(&new, old.as_ref(), |autoscaler| {
        survey.assume_autoscaler(autoscaler.clone());
        let flaws =
            survey.workload(&autoscaler.target)?.map(|workload| survey.check_workload(&workload)).transpose()?;
        Ok(flaws.into_iter().flatten().filter(|found| matches!(found.flaw, Flaw::NoRoom { .. })).collect())
    })
}
