//! Finding out what the sender of a request is to the pod and to its budget, from what it may do.

use kubewarden_policy_sdk::host_capabilities::kubernetes::{ResourceAttributes, SubjectAccessReview};

use super::Gatherer;
use crate::count::holding::was_written_for_evictions;
use crate::model::budget::{Budget, Disruption, Source};
use crate::model::facts::{RequestFacts, Requester, Role};
use crate::model::fault::LookupError;
use crate::model::kinds::{BuiltIn, KRUISE_APPS, POD};
use crate::model::overrides::Override;
use crate::model::reference::Reference;
use crate::model::workload::{Lineage, Replacing, Sizeless};

/// Something that the requester may or may not do in the pod's namespace.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Right {
    verb: &'static str,
    group: String,
    resource: String,
    subresource: Option<&'static str>,
    name: Option<String>,
}

impl Right {
    fn to(verb: &'static str, resource: &str, object: &Reference) -> Self {
        let (group, name) = (object.group().to_owned(), Some(object.name.to_string()));
        Self { verb, group, resource: resource.to_owned(), subresource: None, name }
    }

    fn every() -> Self {
        Self { verb: "*", group: "*".to_owned(), resource: "*".to_owned(), subresource: None, name: None }
    }
}

impl Gatherer<'_> {
    /// Without a budget, these are the facts for a node's queue.
    pub fn request_facts(&mut self, budget: Option<&Budget>) -> Result<RequestFacts, LookupError> {
        let (pod, disruption) = (&self.change.pod, self.change.disruption);
        let lineage = pod.owner.as_ref().map(|owner| self.owners.lineage(owner));
        let mut facts = RequestFacts { disruption, requester: Requester::default(), lineage: None, leaves_node: false };
        if self.user.is_machine() && !lineage.as_ref().is_some_and(Lineage::is_being_deleted) {
            facts.requester = self.machine(lineage.as_ref(), budget)?;
        }
        let is_held_rollout = disruption == Disruption::Delete
            && facts.requester.role == Some(Role::Controller)
            && budget.is_some_and(|budget| budget.holds_rollouts);
        let placement = lineage.as_ref().and_then(|lineage| lineage.top.as_ref().ok()?.placement.as_ref());
        if let (true, Some(placement), Some(node)) = (is_held_rollout, placement, pod.node()) {
            facts.leaves_node = self.cluster.read_node(node, |node| placement.may_remain(&node))? != Some(true);
        }
        Ok(RequestFacts { lineage, ..facts })
    }

    /// An owner that can't be read does not void it: break-glass has to work on a bad day. But one without a
    /// date has no `managedFields` to show who wrote it, so after a transient failure it may be the template's.
    pub fn pod_override(&mut self) -> Option<Override> {
        let found = self.change.overridden.clone()?;
        let owner = self.change.pod.owner.as_ref().map(|owner| self.owners.workload(owner));
        let is_in_template = match owner {
            Some(Ok(owner)) => owner.template_override.as_ref() == Some(&found.reason),
            Some(Err(Sizeless::Unreadable(error))) => error.is_transient() && found.written.is_none(),
            _ => false,
        };
        Some(Override { is_templated: found.is_templated || is_in_template, ..found })
    }

    fn machine(&mut self, lineage: Option<&Lineage>, budget: Option<&Budget>) -> Result<Requester, LookupError> {
        let native = budget.filter(|budget| budget.source == Source::Native);
        let is_lenient = native.is_some_and(|budget| was_written_for_evictions(budget, self.change.disruption));
        let role = match lineage {
            Some(own) if self.controls(&own.owner)? || self.controls(&own.top_reference)? => Some(Role::Controller),
            Some(own) if is_lenient && self.operates(own)? => Some(Role::Operator),
            _ => None,
        };
        let controls_budget = match native.and_then(|budget| budget.owner.as_ref()) {
            Some(owner) => self.controls(owner)?,
            None => false,
        };
        let takes_a_leader = self.change.disruption == Disruption::Delete
            && self.change.pod.leads_workers
            && budget.is_some_and(|budget| budget.unit.is_some());
        let restarts_unit = match lineage {
            Some(own) if takes_a_leader && role.is_none() => self.operates(own)?,
            _ => false,
        };
        let may_be_lock = is_lenient && native.is_some_and(|budget| budget.operator().is_some());
        let is_other_software =
            is_lenient && self.change.disruption == Disruption::Delete && role.is_none() && !controls_budget;
        let writes_pod_status = is_other_software && self.may_write_pod_status()?;
        Ok(Requester {
            writes_pod_status,
            drains_node: is_other_software && !writes_pod_status && self.is_node_draining(),
            is_machine: true,
            has_every_right: may_be_lock && self.may(Right::every())?,
            role,
            controls_budget,
            restarts_unit,
        })
    }

    fn may_write_pod_status(&mut self) -> Result<bool, LookupError> {
        let pod = Reference::to(POD.api_version, POD.name, &self.change.pod.name);
        let to_status = |verb| Right { subresource: Some("status"), ..Right::to(verb, POD.plural, &pod) };
        Ok(self.user.is_service_account()
            && (self.was_given(to_status("patch"))? || self.was_given(to_status("update"))?))
    }

    /// False if the node can't be read, which leaves the budget in force.
    fn is_node_draining(&mut self) -> bool {
        let Self { cluster, settings, change, .. } = *self;
        let read_mark = |name| cluster.read_node(name, |node| node.mark(&settings.maintenance_taints)).ok()??;
        *self.node_is_draining.get_or_insert_with(|| change.pod.node().and_then(read_mark).is_some())
    }

    /// A controller is whoever reports on an object.
    fn controls(&mut self, object: &Reference) -> Result<bool, LookupError> {
        if let Some(kind) = object.built_in() {
            return Ok(self.user.is_controller_of(kind));
        }
        let definitions = self.owners.definitions(object.group())?;
        let Some(definition) = definitions.iter().find(|definition| definition.names.kind == *object.kind) else {
            return Ok(false);
        };
        let subresource = definition.has_status_subresource(&object.api_version).then_some("status");
        self.was_given(Right { subresource, ..Right::to("update", &definition.names.plural, object) })
    }

    fn operates(&mut self, lineage: &Lineage) -> Result<bool, LookupError> {
        let Ok(workload) = &lineage.top else {
            return Ok(false);
        };
        if let Some(operator) = &workload.operator
            && self.controls(operator)?
        {
            return Ok(true);
        }
        let reference = &workload.reference;
        let as_built_in =
            BuiltIn::named("apps", &reference.kind).filter(|_| matches!(reference.group(), "apps" | KRUISE_APPS));
        let rolls_it_out = self.change.disruption == Disruption::Delete
            && workload.strategy.replacing == Replacing::OnDelete
            && workload.has_outgrown(&self.change.pod) == Some(true);
        let Some(plural) = as_built_in.filter(|_| rolls_it_out).map(|kind| kind.kind().plural) else {
            return Ok(false);
        };
        Ok(self.was_given(Right::to("update", plural, reference))?
            || self.was_given(Right::to("patch", plural, reference))?)
    }

    /// The account has this right, and not just because it has them all.
    fn was_given(&mut self, right: Right) -> Result<bool, LookupError> {
        Ok(self.may(right)? && !self.may(Right::every())?)
    }

    fn may(&mut self, right: Right) -> Result<bool, LookupError> {
        if let Some(known) = self.rights.get(&right) {
            return Ok(*known);
        }
        let Right { verb, group, resource, subresource, name } = right.clone();
        let allowed = self.cluster.can(SubjectAccessReview {
            user: self.user.name().to_owned(),
            groups: Some(self.user.groups().map(str::to_owned).collect()),
            resource_attributes: ResourceAttributes {
                verb: verb.to_owned(),
                group: Some(group),
                resource,
                subresource: subresource.map(str::to_owned),
                namespace: Some(self.change.namespace.to_owned()),
                name,
                version: None,
            },
        })?;
        self.rights.insert(right, allowed);
        Ok(allowed)
    }
}
