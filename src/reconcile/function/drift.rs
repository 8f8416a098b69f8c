//! *Drift* is a change that was made in AWS. This tells it from a change that was asked for.

use crate::api::function::FunctionSpec;
use crate::api::status::FunctionStatus;
use crate::model::fingerprint::Fingerprint;
use crate::model::function::Live;
use crate::model::outcome::Outcome;
use crate::model::problem::{Class, Problem};
use crate::model::step::Subject;
use crate::plan::PUBLISH;
use crate::reconcile::reconciliation::Reconciliation;
use crate::target::Target;
use crate::target::survey::Survey;

/// Has the sweep look out for drift until the next reconcile. A function on which AWS is still at
/// work is left out: it changes for that reason, and it is polled anyway.
pub fn leave_to_the_sweep(
    this: &Reconciliation<FunctionStatus>,
    target: &Target,
    live: Option<&Live>,
    outcome: &Outcome,
) {
    let is_at_work = |problem: &&Problem| problem.class() == Class::Progress && problem.polled;
    if let Some(live) = live
        && this.context.settings.drift_interval.is_some()
        && !outcome.problems().iter().any(is_at_work)
    {
        this.context.seen_revisions.note(&this.object.key, target, &live.revision);
    }
}

/// Returns the pending paths that differ although nothing that they come from has changed.
pub fn drifted_paths(
    this: &mut Reconciliation<FunctionStatus>,
    spec: &FunctionSpec,
    expansion: Fingerprint,
    Survey { desired, live, plan, .. }: &Survey,
) -> Vec<String> {
    // A Secret, a layer or a reference can change while the generation stays.
    let inputs = Some(Fingerprint::of(&(&desired.config.env, &desired.config.layers, expansion)));
    let same_inputs = this.memory.inputs_when_ready == inputs;
    if plan.findings(&[]).is_empty() {
        this.memory.inputs_when_ready = inputs;
    }

    let status = &this.object.status;
    let a_reference_may_have_changed = !spec.references.is_empty() && !same_inputs;
    if !status.health.is_ready_at(this.info.generation) || a_reference_may_have_changed {
        return Vec::new();
    }
    let shown = live.as_ref().and_then(|live| Some(live.code.spell(live.code.digest?)));
    let is_asked_to_go_back = plan.inventory.rollouts.iter().any(|note| note.back_to.is_some());
    let mut paths = plan.pending_changes();
    paths.retain(|path| match path.split('[').next() {
        Some("code") => shown.is_some() && shown != status.code.code_sha256,
        Some("env" | "layers") => same_inputs,
        Some("aliases") if is_asked_to_go_back => false,
        Some(PUBLISH | "versionHistoryLimit") => false,
        _ => true,
    });
    // What a failed update only casts doubt on has not been seen to change.
    paths.retain(|path| !plan.inventory.unconfirmed.contains(path));
    // Nor is it drift when Lambda itself has disabled something, or a version is left to
    // deactivate.
    for step in &plan.steps {
        if !step.first_delay.is_zero() || matches!(step.subject, Subject::OldVersion(_)) {
            paths.retain(|path| !step.paths.contains(path));
        }
    }
    paths
}
