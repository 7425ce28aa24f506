//! One budget's members as one look at the cluster found them, and whether they leave room.

use std::collections::BTreeMap;

use super::budget::{Budget, Source, VersionGate};
use super::evictions::Evictions;
use super::id::{Id, ResourceVersion};
use super::member::{Domain, Member, Replacement};
use super::reference::Reference;
use super::selector::LabelKey;

/// Identifies a group within a namespace, from one look to the next.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GroupKey {
    pub source: Source,
    pub name: String,
    pub part: Option<Part>,
}

impl GroupKey {
    pub fn whole(budget: &Budget) -> Self {
        Self { source: budget.source, name: budget.name.clone(), part: None }
    }
}

/// Which of the groups that `per` makes.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Workload(Reference<'static>),
    Revision(String),
    Node(String),
    Label(LabelKey, String),
}

/// Members that should exist and don't.
#[derive(Debug, Clone)]
pub struct Missing {
    pub origin: Origin,
    pub count: usize,
    pub domain: Option<Domain>,
}

impl Missing {
    pub fn total<'m>(all: impl IntoIterator<Item = &'m Self>) -> usize {
        all.into_iter().fold(0, |sum, missing| missing.count.saturating_add(sum))
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Origin {
    Owner(Reference<'static>),
    Node(String),
    /// A pod of this name is down, and may get a member's labels or node once it is up.
    Undecided(String),
    Unknown,
}

/// A controller that the budget holds.
#[derive(Debug, Clone)]
pub struct Rollout {
    pub owner: Reference<'static>,
    pub generation: i64,
    /// The most pods that it may be asking for at once. Zero when it is at rest.
    pub width: usize,
    /// The one domain that all its pods are in.
    pub domain: Option<Domain>,
}

/// What keeps a group to one pod at a time under `parallelFromVersion`.
#[derive(Debug, Clone)]
pub struct Tightening {
    pub gate: VersionGate,
    /// A pod that is older, or an owner that would make one.
    pub older: String,
}

/// A pod that is down or missing, and that its unit can't serve without.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Gap {
    pub pod: String,
    /// `None` if it is missing.
    pub version: Option<ResourceVersion>,
    /// The owner that wants the pod, with the size that says so.
    pub owner: Option<(Reference<'static>, usize)>,
}

#[derive(Debug, Clone)]
pub struct Group {
    pub key: GroupKey,
    /// The custom object whose operator manages the budget.
    pub operator: Option<Reference<'static>>,
    /// Sorted by `id`.
    pub members: Vec<Member>,
    /// How many objects were listed to find them.
    pub listed: usize,
    pub size: usize,
    pub floor: usize,
    pub missing: Vec<Missing>,
    /// Members that the cache shows as up, and their owner says are not.
    pub unseen: usize,
    /// The node label, if only one of its values may have members down.
    pub domain_key: Option<LabelKey>,
    /// The pod label, if the members are units.
    pub unit_key: Option<LabelKey>,
    /// Why the cache takes the target's unit for broken already.
    pub gap: Option<Gap>,
    pub tightening: Option<Tightening>,
    /// The request is a forced drain, and `floor` was lowered to let it pass.
    pub is_forced_drain: bool,
    pub rollouts: Vec<Rollout>,
    /// The rollout whose controller sent the request.
    pub own_rollout: Option<Id>,
    pub evictions: Evictions,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shortage {
    BelowFloor,
    DownInAnotherDomain,
}

impl Group {
    /// Members and a floor, with none of what only pods have.
    pub fn new(key: GroupKey, mut members: Vec<Member>, size: usize, floor: usize) -> Self {
        members.sort_unstable_by_key(|member| member.id);
        Self {
            key,
            operator: None,
            listed: members.len(),
            members,
            size,
            floor,
            missing: Vec::new(),
            unseen: 0,
            domain_key: None,
            unit_key: None,
            gap: None,
            tightening: None,
            is_forced_drain: false,
            rollouts: Vec::new(),
            own_rollout: None,
            evictions: Evictions::default(),
        }
    }

    pub fn member(&self, id: Id) -> Option<&Member> {
        let index = self.members.binary_search_by_key(&id, |member| member.id).ok()?;
        self.members.get(index)
    }

    /// The id of the member that is `target`, or has it among its pods.
    pub fn holder_of(&self, target: Id) -> Id {
        let has_it = |member: &&Member| member.unit_pods.iter().any(|pod| pod.id == target);
        self.unit_key.as_ref().and_then(|_| self.members.iter().find(has_it)).map_or(target, |unit| unit.id)
    }

    /// The target never counts, up or down, so it is charged exactly once.
    pub fn available_without(&self, target: Id) -> usize {
        let target = self.holder_of(target);
        self.members.iter().filter(|member| member.is_up() && member.id != target).count()
    }

    pub fn domain_of(&self, id: Id) -> Option<&Domain> {
        self.member(self.holder_of(id))?.domain.as_ref()
    }

    pub fn down_besides(&self, target: Id) -> impl Iterator<Item = &Member> {
        let target = self.holder_of(target);
        self.members
            .iter()
            .filter(move |member| !member.is_up() && member.replacement != Some(Replacement::Up) && member.id != target)
    }

    /// Why `target` can't go even if nobody else wants to. Of two reasons, the one that lasts longer.
    pub fn shortage(&self, target: Id) -> Option<Shortage> {
        match (self.available_without(target) < self.floor, self.is_down_away_from(target)) {
            (true, is_away) if !is_away || self.is_closed() => Some(Shortage::BelowFloor),
            (_, is_away) => is_away.then_some(Shortage::DownInAnotherDomain),
        }
    }

    fn is_down_away_from(&self, target: Id) -> bool {
        let home = self.domain_of(target);
        let away = |domain: &Option<Domain>| domain.is_none() || domain.as_ref() != home;
        self.domain_key.is_some()
            && (self.down_besides(target).any(|member| away(&member.domain))
                || self.missing.iter().any(|missing| away(&missing.domain)))
    }

    pub fn available(&self) -> usize {
        self.members.iter().filter(|member| member.is_up()).count()
    }

    /// The most members that may go now, all at once.
    pub fn room(&self) -> usize {
        let Some(first) = self.in_roomiest_domain().filter(|member| self.shortage(member.id).is_none()) else {
            return 0;
        };
        let beside_it = self.members.iter().filter(|member| member.is_up() && member.domain == first.domain);
        beside_it.count().min(self.available().saturating_sub(self.floor))
    }

    /// A member that is up, in the domain that has members down, or else in the largest.
    pub fn in_roomiest_domain(&self) -> Option<&Member> {
        let mut domains = BTreeMap::<Option<Id>, (bool, usize)>::new();
        let members = self.members.iter().filter(|member| member.replacement != Some(Replacement::Up));
        let missing = self.missing.iter().map(|missing| (&missing.domain, true));
        for (domain, is_down) in members.map(|member| (&member.domain, !member.is_up())).chain(missing) {
            let (has_down, size) = domains.entry(domain.as_ref().map(|domain| domain.id)).or_default();
            (*has_down, *size) = (*has_down || is_down, *size + 1);
        }
        let up = self.members.iter().filter(|member| member.is_up());
        up.max_by_key(|member| domains.get(&member.domain.as_ref().map(|domain| domain.id)))
    }

    /// It leaves no room even at full health. Surge pods can open a budget that its declared size would not.
    pub fn is_closed(&self) -> bool {
        let at_best = self.members.iter().filter(|member| !member.is_terminating()).count().max(self.size);
        self.floor >= at_best.max(1)
    }

    /// Which of `groups` to blame for holding `target`: one that waiting won't open, if there is one.
    pub fn tightest(groups: &[Self], target: Id) -> Option<(&Self, Shortage)> {
        let short = groups.iter().filter_map(|group| Some((group, group.shortage(target)?)));
        short.min_by_key(|(group, _)| !group.is_closed())
    }

    /// For a request that takes nothing from the group.
    pub fn release(&mut self) {
        (self.floor, self.domain_key) = (0, None);
    }

    /// Any number of members may go at once.
    pub fn is_unconstrained(&self) -> bool {
        self.floor == 0 && self.domain_key.is_none()
    }
}
