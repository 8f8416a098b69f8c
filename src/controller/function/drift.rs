//! Noticing a change that was made in AWS, and telling it from one that was asked for.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::Pass;
use crate::api::function::FunctionSpec;
use crate::aws::Session;
use crate::model::function::{Desired, Live};
use crate::model::outcome::Outcome;
use crate::model::plan::Plan;
use crate::model::problem::Class;
use crate::plan::PUBLISH;

impl Pass<'_> {
    /// A function that is being worked on changes for that reason, and is looked at again anyway.
    pub(super) fn leave_to_the_sweep(
        &self,
        aws: &Session,
        name: &str,
        live: Option<&Live>,
        outcome: &Outcome,
    ) {
        let is_at_rest = outcome
            .problems()
            .iter()
            .all(|problem| problem.class() != Class::Progress || !problem.polled);
        if let Some(live) =
            live.filter(|_| is_at_rest && self.context.settings.drift_interval.is_some())
        {
            self.context.sightings.note(self.object.key, aws, name, &live.revision);
        }
    }

    /// The pending paths that differ although nothing that they come from has changed.
    pub(super) fn drifted(
        &mut self,
        spec: &FunctionSpec,
        desired: &Desired,
        live: Option<&Live>,
        plan: &Plan,
    ) -> Vec<String> {
        // A Secret, a layer or a reference can change while the generation stays. This hash never leaves memory.
        let expanded = serde_json::json!(spec);
        let has_references = !spec.references.is_empty();
        let mut hasher = DefaultHasher::new();
        (&desired.config.env, &desired.config.layers, expanded.to_string()).hash(&mut hasher);
        let inputs = Some(hasher.finish());
        let same_inputs = self.memory.ready_inputs == inputs;
        if plan.findings(&[]).is_empty() {
            self.memory.ready_inputs = inputs;
        }

        let status = &self.object.status;
        if !status.health.is_ready_at(self.moment.generation) {
            return Vec::new();
        }
        let shown = live.and_then(|live| Some(live.code.spell(live.code.digest?)));
        let mut paths = plan.pending_changes();
        // A reference can change any field while the generation stays.
        if has_references && !same_inputs {
            return Vec::new();
        }
        paths.retain(|path| match path.split('[').next() {
            Some("code") => shown.is_some() && shown != status.code.code_sha256,
            Some("env" | "layers") => same_inputs,
            Some(PUBLISH | "versionHistoryLimit") => false,
            _ => true,
        });
        // What a failed update only casts doubt on has not been seen to change.
        paths.retain(|path| !plan.inventory.unconfirmed.contains(path));
        paths
    }
}
