//! Which reads can be *put off*, because no write depends on them yet.
//!
//! What has been put off counts as unknown, exactly as if its read had failed. So no step is taken
//! on the strength of it, and the object cannot be ready without it.

use super::version::waits_of_pruning;
use crate::api::rollout::Requests;
use crate::api::status::FunctionStatus;
use crate::model::attachment::{Attachment, Key, Kind};
use crate::model::function::Desired;
use crate::model::plan::Plan;
use crate::model::problem::{Problem, Reason};
use crate::model::step::{Action, Step};

/// Returns what stands in for the answer to a read that has been put off.
pub fn put_off() -> Problem {
    let message = "it is checked once the steps before it are done";
    Reason::Progressing.because(message).unsure().unpolled().consequence()
}

/// Whether a plan that was made with reads put off is enough for this reconcile: AWS would take no
/// other write, or the next one is a step on which the others build.
pub fn is_enough(plan: &Plan) -> bool {
    let waits = plan.waits();
    let comes_first = |step: &Step| {
        let creates_an_alias =
            matches!(step.action, Action::Put { value: Attachment::Alias(_), over: None, .. });
        (step.action.ends_the_reconcile() || creates_an_alias)
            && step.setback.is_none()
            && waits.is_free(step)
    };
    let is_adopting = plan.steps.iter().any(|step| matches!(step.action, Action::Adopt { .. }));
    plan.ours
        && plan.veto.is_none()
        && !is_adopting
        && (plan.busy || plan.steps.iter().any(comes_first))
}

/// Whether it is too early to ask which old versions are in use.
pub fn pruning_must_wait(plan: &Plan, desired: &Desired) -> bool {
    let waits = plan.waits();
    waits_of_pruning(desired).iter().any(|subject| waits.is_open(subject))
}

/// Whether an alias may have to move whatever the function is doing: a rollout or a rollback is
/// about it, or the spec pins it elsewhere. Such a move must not wait for an update.
pub fn an_alias_may_move(desired: &Desired, status: &FunctionStatus, asked: &Requests) -> bool {
    let is_pinned_elsewhere = status.aliases.iter().any(|alias| {
        let key = Key::of(Some(&alias.name), Kind::Alias);
        let Some(Ok(Attachment::Alias(wanted))) = desired.attachments.get(&key).map(|it| &it.value)
        else {
            return false;
        };
        let weights = wanted.weighted.clone().map(|weighted| [weighted].into());
        !wanted.version.is_empty()
            && (wanted.version != alias.version || weights != alias.additional_version_weights)
    });
    is_pinned_elsewhere
        || !status.inventory.rollouts.is_empty()
        || *asked != status.inventory.handled.clone().unwrap_or_default()
}
