//! What differs between the statuses of the kinds.

use super::events::Event;
use crate::api::rollout::RolloutNote;
use crate::api::status::Health;
use crate::model::info::ReconcileInfo;
use crate::model::step::Subject;

/// The status of one kind of object.
pub trait Status: Clone {
    /// What a reconcile of this kind learns from AWS.
    type Seen: Send + Sync;
    /// The message of `Ready` when it is true.
    const READY: &str;
    /// The conditions besides `Ready`, each of which reports on some of the subjects.
    const PARTS: &[ConditionSpec];

    fn health(&self) -> &Health;
    fn health_mut(&mut self) -> &mut Health;
    /// Copies in what AWS has confirmed, and returns Events for what is new in that.
    fn confirm(&mut self, seen: &Self::Seen) -> Vec<Event>;

    fn warnings(&self) -> &[String] {
        &[]
    }

    fn rollouts(&self) -> &[RolloutNote] {
        &[]
    }

    fn needs_the_guard(&self) -> bool {
        false
    }
}

/// Defines a condition, which is true while none of its subjects has a problem.
pub struct ConditionSpec {
    pub type_: &'static str,
    /// The message when the condition is true.
    pub when_true: &'static str,
    /// Picks the condition's subjects. A problem with `Subject::Function` shows on every condition,
    /// whatever this says.
    pub is_about: fn(&Subject) -> bool,
    /// Says whether the object has this condition even while none of its subjects has a problem.
    pub applies: fn(&ReconcileInfo) -> bool,
}
