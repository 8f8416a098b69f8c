//! Finds the canaries of a function in its spec and its status, with no call to AWS.

use std::time::Duration;

use super::analysis::Limits;
use crate::api::function::FunctionSpec;
use crate::api::rollout::{ABORT, ROLLBACK, Requests, Rollout, RolloutNote};
use crate::api::status::{AliasStatus, FunctionStatus};
use crate::model::ignore::Ignored;
use crate::model::rollout::{Cause, NOT_STARTED, Verdict};

const DEFAULT_TIMEOUT: u64 = 3;
/// It stands for a timeout that is someone else's to set.
const LONGEST_USUAL_TIMEOUT: u64 = 900;

#[derive(Clone, Debug)]
pub struct Canary {
    pub note: RolloutNote,
    pub stable: String,
    pub policy: Rollout,
    /// The status shows it with its share.
    pub has_share: bool,
    /// The function's.
    pub timeout: Duration,
    /// A person has asked for its end, and no reconcile has acted on that yet.
    pub request: Option<Verdict>,
}

impl Canary {
    pub fn limits(&self) -> Option<Limits> {
        self.policy.analysis.as_ref().map(Limits::of)
    }
}

pub fn aborted() -> Verdict {
    Cause::Request.because(format!("it was aborted with {ABORT}"))
}

pub fn rolled_back() -> Verdict {
    Cause::Request.because(format!("it was rolled back with {ROLLBACK}"))
}

/// `asked` are the object's annotations.
pub fn canaries(spec: &FunctionSpec, status: &FunctionStatus, asked: &Requests) -> Vec<Canary> {
    if status.inventory.unowned.is_some() {
        return Vec::new();
    }
    let ignored = Ignored(spec.ignore_changes.clone());
    let seconds = spec.timeout.and_then(|seconds| u64::try_from(seconds).ok());
    let seconds = if ignored.covers("timeout") { Some(LONGEST_USUAL_TIMEOUT) } else { seconds };
    let handled = status.inventory.handled.clone().unwrap_or_default();

    let mut canaries = Vec::new();
    for alias in &spec.aliases {
        let shown = status.aliases.iter().find(|shown| shown.name == alias.name);
        let (Some(policy), Some(shown)) = (&alias.rollout, shown) else { continue };
        let Some(note) = note_of(shown, status) else { continue };
        if ignored.covers(&format!("aliases[{}].version", alias.name)) {
            continue;
        }
        let has_share = shown.version_with_share() == Some(note.version.as_str());
        let request = if asked.abort.is_some() && asked.abort != handled.abort {
            Some(aborted())
        } else if has_share && asked.rollback.is_some() && asked.rollback != handled.rollback {
            Some(rolled_back())
        } else {
            None
        };
        canaries.push(Canary {
            note,
            stable: shown.version.clone(),
            policy: policy.clone(),
            has_share,
            timeout: Duration::from_secs(seconds.unwrap_or(DEFAULT_TIMEOUT)),
            request,
        });
    }
    canaries
}

/// The status announces a share before it is written, so a note at a canary step is enough. A share
/// that no note explains is guarded too, until a reconcile has dealt with it.
fn note_of(shown: &AliasStatus, status: &FunctionStatus) -> Option<RolloutNote> {
    let weighted = shown.version_with_share();
    let note = status.inventory.rollouts.iter().find(|note| note.alias == shown.name);
    let note = note.filter(|note| {
        let has_share = weighted == Some(note.version.as_str()) && note.step > NOT_STARTED;
        // The revision is dropped once the alias has been read, and has no share.
        let may_have_share = !note.is_under_way() && note.alias_revision.is_some();
        has_share || may_have_share || (note.is_at_a_canary_step() && note.version != shown.version)
    });
    note.cloned().or_else(|| {
        let version = weighted?.into();
        Some(RolloutNote { alias: shown.name.clone(), version, ..RolloutNote::default() })
    })
}
