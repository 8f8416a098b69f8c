//! *Drift* is a change that was made in AWS. This tells it from a change that was asked for.

use crate::api::function::FunctionSpec;
use crate::api::status::FunctionStatus;
use crate::model::attachment::{Attachment, Kind};
use crate::model::fingerprint::Fingerprint;
use crate::model::probe::{self, Baseline, Probe};
use crate::model::role::state::{Aspect, MANAGED_ROLE};
use crate::model::step::Subject;
use crate::plan::PUBLISH;
use crate::plan::role::choice::Function;
use crate::reconcile::reconciliation::Reconciliation;
use crate::target::survey::Survey;

/// Returns what the sweep is to compare with AWS, as this reconcile has seen it.
pub fn baseline(spec: &FunctionSpec, Survey { desired, observed, .. }: &Survey) -> Baseline {
    let Some(live) = &observed.function else { return Baseline::new() };
    let name = &desired.location.name;
    let mut baseline = vec![(Probe::Function(name.clone()), Some(Fingerprint::of(&live.revision)))];
    for (key, wanted) in &desired.attachments {
        let existing = observed.attachments.present.get(key);
        let Some(existing) = existing.filter(|_| !desired.policy.ignored.covers(&wanted.path))
        else {
            continue;
        };
        if key.kind == Kind::Mapping {
            baseline
                .push((Probe::Mapping(name.clone(), key.clone()), Some(probe::mapping(existing))));
        }
        // Which of two versions GetFunction shows for an alias with a weight is not documented.
        if let (Attachment::Alias(routing), Some(alias)) = (&existing.value, &key.qualifier)
            && routing.weighted.is_none()
        {
            let version = Some(Fingerprint::of(&routing.version));
            baseline.push((Probe::Alias(name.clone(), alias.clone()), version));
        }
    }
    if let (Some(code), Ok(Some(artifact))) = (&spec.code, &desired.artifact) {
        baseline.extend(probe::of_artifact(code, &artifact.source));
    }
    baseline
}

/// Returns the pending paths that differ although nothing that they come from has changed.
pub fn drifted_paths(
    this: &mut Reconciliation<FunctionStatus>,
    spec: &FunctionSpec,
    expansion: Fingerprint,
    Survey { desired, observed, plan, .. }: &Survey,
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
    let shown =
        observed.function.as_ref().and_then(|live| Some(live.code.spell(live.code.digest?)));
    let is_asked_to_go_back = plan.inventory.rollouts.iter().any(|note| note.back_to.is_some());
    // A role also changes with its boundary and its grant, and when a wait for Lambda is over.
    let (live, inventory) = (observed.function.as_ref(), &status.inventory);
    let function = Function { desired, live, inventory, now: this.info.now };
    let role_has_drifted = plan.steps.iter().any(|step| {
        matches!(&step.subject, Subject::Role(arn, Aspect::Fitness)
            if function.is_in_order(&observed.roles, arn))
    });
    let mut paths = plan.pending_changes();
    paths.retain(|path| match path.split('[').next() {
        Some("code") => shown.is_some() && shown != status.code.code_sha256,
        Some("env" | "layers") => same_inputs,
        Some(MANAGED_ROLE) => role_has_drifted,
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
