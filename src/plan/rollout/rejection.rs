//! What rejects a new version, and how long a rejection lasts.

use super::observed::ObservedAlias;
use super::request::Request;
use crate::api::rollout::RolloutNote;
use crate::model::config::Field;
use crate::model::function::{Desired, Live};
use crate::model::problem::Class;
use crate::model::rollout::{Cause, NOT_STARTED, Verdict};
use crate::plan::guard;

/// Says why a rollout that is under way must be rejected, if it must. This needs no current
/// version, so it also works while the next edit of the spec is blocked.
pub fn verdict(alias: &ObservedAlias, note: &RolloutNote, abort: &mut Request) -> Option<Verdict> {
    if alias.points_to(&note.version) {
        return None;
    }
    if abort.apply() {
        return Some(guard::aborted());
    }
    if let Some(verdict) = alias.guard(note).and_then(|guard| guard.verdict.clone()) {
        return Some(verdict);
    }
    let has_share = alias.has_share(&note.version);
    let was_seen = note.step > NOT_STARTED && alias.had_share(&note.version);
    // A version that is promoted past a ringing alarm has had no share.
    if (note.is_at_a_canary_step() || was_seen)
        && let Some(verdict) = alias.judge(note).verdict()
    {
        return Some(verdict);
    }
    if was_seen && !has_share && !alias.is_unreadable() {
        let text = "its share was taken away, by hand or by the operator just before a restart";
        return Some(Cause::Unknown.because(text));
    }
    let warming = alias.warming()?;
    let cannot_start = has_share && warming.class() != Class::Progress;
    cannot_start.then(|| Cause::CannotStart.because(&warming.message))
}

/// Identifies the function's content by the spec's generation and the code's digest.
pub fn content_id(desired: &Desired, function: &Live, generation: i64) -> String {
    let digest = desired.digest_of(function).map(|digest| digest.short(12)).unwrap_or_default();
    format!("{generation} {digest}")
}

/// Whether the note's rejection also holds for `current`, which is another version. It does if that
/// has the same content, or differs only by a change of inputs that cannot have cured the fault.
pub fn extends_to(
    alias: &ObservedAlias,
    note: &RolloutNote,
    current: &str,
    content_id: &str,
) -> bool {
    if note.is_under_way() {
        return false;
    }
    let is_unedited = note.rejected_at.as_deref() == Some(content_id);
    let (Some(rejected), Some(current)) = (alias.version(&note.version), alias.version(current))
    else {
        return is_unedited;
    };
    if rejected.code.digest.is_some() && rejected.is_like(current) {
        return true;
    }

    let env = &alias.desired.env_sources;
    let stable = note.back_to.as_deref().or(alias.stable()).and_then(|it| alias.version(it));
    // If nothing but an input was new in it, that input was the fault.
    if stable.is_some_and(|stable| stable.differing_inputs(rejected, &env.literal).is_some()) {
        return false;
    }
    let only_inputs_differ = rejected.differing_inputs(current, &env.literal).is_some()
        && note.env_sources.as_ref() == Some(&env.id);
    // A reference can bring a ConfigMap's value into any setting. A layer is code.
    let is_same_new_code = is_unedited
        && stable.is_none_or(|stable| !stable.has_code_of(rejected))
        && rejected.has_code_of(current)
        && !rejected.differing_settings(current).contains(&Field::Layers);
    only_inputs_differ || is_same_new_code
}
