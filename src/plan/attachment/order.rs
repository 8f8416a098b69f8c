//! The place of each attachment's step among the other steps of the plan.

use super::comparison::Comparison;
use super::waits::{lowers_concurrency, waits_for};
use crate::model::attachment::{Attachment, Kind};
use crate::model::plan::Plan;
use crate::model::step::{Action, Step};

/// The groups in which the steps are tried. Within a group, they keep the order of their keys.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    /// Log groups and aliases are put. A write to an alias's policy would change the RevisionId
    /// that guards the write to the alias itself.
    Foundation,
    /// Permissions are removed, so that access is taken away before the URL that it is for changes.
    Revoke,
    /// The other removals and decreases make room under AWS's limits, before anything needs it.
    Shrink,
    /// Everything else is put.
    Grow,
}

impl Phase {
    fn of(action: &Action) -> Self {
        if matches!(action, Action::Put { key, .. } if key.kind <= Kind::Alias) {
            Self::Foundation
        } else if matches!(action, Action::Remove { key, .. } if key.kind == Kind::Permission) {
            Self::Revoke
        } else if matches!(action, Action::Put { .. }) && !lowers_concurrency(action) {
            Self::Grow
        } else {
            Self::Shrink
        }
    }
}

/// Adds the steps to the plan in the order in which they are tried, with what each waits for.
pub fn add_steps(plan: &mut Plan, mut steps: Vec<Step>, comparison: &Comparison) {
    let waits: Vec<_> = steps.iter().map(|step| waits_for(step, &steps, comparison)).collect();
    for (step, waits) in steps.iter_mut().zip(waits) {
        step.after.extend(waits);
    }

    steps.sort_by_key(|step| Phase::of(&step.action));
    for mut step in steps {
        if matches!(&step.action, Action::Put { key, .. } if key.kind == Kind::LogGroup) {
            // It goes ahead of the function itself, whose first invocation would create the group.
            step.after.clear();
            plan.steps.insert(0, step);
        } else if is_rollback(&step.action) {
            // It goes ahead of the updates. One that gets no answer ends the reconcile, and may do
            // so every time.
            plan.steps.insert(0, step);
        } else {
            plan.steps.push(step);
        }
    }
}

/// Whether the action drops an alias's weight, and leaves the alias on the version that it has.
fn is_rollback(action: &Action) -> bool {
    let Action::Put { value: Attachment::Alias(new), over: Some(over), .. } = action else {
        return false;
    };
    matches!(&over.value, Attachment::Alias(old)
        if old.version == new.version && old.weighted.is_some() && new.weighted.is_none())
}
