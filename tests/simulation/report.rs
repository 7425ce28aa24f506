//! What happened in one schedule, or in many.

use std::collections::BTreeMap;

use disruption_guard::Millis;

/// Signs that a schedule put the policy to work.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sign {
    Request,
    Refusal,
    /// An available pod went down.
    Disruption,
    RolloutDisruption,
    Resize,
    /// The policy asked what an account may do.
    AccessReview,
    /// A disruption left a group exactly at its floor.
    RoomUsedUp,
    /// It did so while another request for that group was waiting for an answer.
    RaceForLastRoom,
    /// Two disruptions of one group were admitted too close together to see each other.
    SimultaneousAdmissions,
    SeveralDownInOneZone,
    /// A pod went while another of its group was warming up.
    BesideWarmUp,
    /// A pod of a unit that was down already.
    RestOfUnit,
    NodeLimitReached,
    /// A pod was down when its disruption was admitted, and up when that was written.
    RecoveredBeforeCommit,
    StaleList,
    EvictionConflict,
    LateEviction,
    /// An eviction went below a floor, in the one way that the guarantee leaves open.
    EvictionMisled,
    /// A disruption went below a floor because a pod had failed by itself too recently to be seen.
    FailureUnseen,
    /// A list came from a watch that was further behind than the policy assumes.
    FaultyWatch,
    /// Overshoots that `docs/guarantee.md` lists for such a watch. [`crate::oracle::excuses`] defines them.
    StaleEviction,
    StaleOrder,
    StaleQueue,
}

/// The instants that lists from a faulty watch showed. `None` where the watch was sound.
#[derive(Debug, Clone, Copy)]
pub struct StaleLists {
    /// The oldest of the lists for the last slot.
    pub pods: Option<Millis>,
    pub cordoned_nodes: Option<Millis>,
    /// The last list of a whole pool.
    pub pool: Option<Millis>,
}

#[derive(Debug, Clone)]
pub struct Answer {
    /// `None` if it was admitted.
    pub refusal: Option<String>,
    pub waited: Millis,
    pub slept: bool,
    /// The instant that the oldest list of pods since the last sleep showed.
    pub pods_seen: Millis,
    pub stale: StaleLists,
    /// When the API server answered the first get, if that was of an unready pod. An eviction reads its pod first.
    pub read_unready: Option<Millis>,
    pub was_ranked: bool,
    /// Kept only in a traced world.
    pub host_calls: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Report {
    pub overshoots: Vec<String>,
    /// A client or a rollout had not finished at the end.
    pub starved: bool,
    pub signs: BTreeMap<Sign, usize>,
    pub answers: Vec<Answer>,
    pub trace: Vec<String>,
}

impl Report {
    pub fn count(&self, sign: Sign) -> usize {
        self.signs.get(&sign).copied().unwrap_or(0)
    }

    pub fn add(&mut self, sign: Sign, count: usize) {
        *self.signs.entry(sign).or_default() += count;
    }

    /// Adds up signs and answers.
    pub fn absorb(&mut self, other: Self) {
        for (sign, count) in other.signs {
            self.add(sign, count);
        }
        self.answers.extend(other.answers);
    }

    pub fn refusals(&self) -> impl Iterator<Item = &str> {
        self.answers.iter().filter_map(|answer| answer.refusal.as_deref())
    }

    pub fn fault(&self) -> Option<&str> {
        self.overshoots.first().map(String::as_str).or(self.starved.then_some("starvation"))
    }
}
