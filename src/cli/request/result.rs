//! What has come of a request, in words.

use std::collections::BTreeSet;

use crate::api::rollout::{ABORT, RETRY, ROLLBACK, RolloutNote};
use crate::api::status::AliasStatus;
use crate::cli::object::{Exit, Snapshot};

pub const COMING: &str = "a newer release is on its way, which would get traffic all the same";

/// Returns `None` until the request has been acted on, and AWS shows that.
pub fn result(
    annotation: &str,
    value: &String,
    before: &Snapshot,
    now: &Snapshot,
) -> Option<(Exit, String)> {
    if !now.has_handled(annotation, value) {
        let is_overtaken = now.annotation(annotation) != Some(value);
        let text = "has had the same request from someone else, and both may count".to_owned();
        return is_overtaken.then_some((Exit::No, text));
    }
    if let Some(why) = now.status.inventory.ignored.as_ref().and_then(|it| it.get(annotation)) {
        return Some((Exit::No, format!("is unchanged, as {why}")));
    }
    let has_arrived = |old: &RolloutNote| {
        now.rollouts().iter().any(|note| note.alias == old.alias)
            || now.alias(&old.alias).is_none_or(|alias| alias.up_to_date)
    };
    if !now.rollouts().iter().all(|note| now.is_at_rest(note))
        || !before.rollouts().iter().all(has_arrived)
    {
        return None;
    }
    let was_rejected = |note: &RolloutNote| {
        annotation != RETRY
            && before.rollouts().iter().any(|old| old.alias == note.alias && !old.is_under_way())
    };
    let rejected = now.rollouts().iter().find(|note| !note.is_under_way() && !was_rejected(note));
    let serving = serving(now);
    let cause = |note: &RolloutNote| note.rejected.clone().unwrap_or_default();
    // An operator that is older than this program notes no reason for what it ignores.
    let is_as_before =
        now.rollouts() == before.rollouts() && now.status.aliases == before.status.aliases;
    Some(match (annotation, rejected) {
        (_, None) if is_as_before => (Exit::No, "is unchanged: see its Events".into()),
        (ABORT, _) if now.has_a_release_coming() => {
            (Exit::No, format!("has aborted its canary, and {COMING}: {serving}"))
        }
        (ABORT, _) => (Exit::Yes, format!("aborted: {serving}")),
        (ROLLBACK, _) => {
            let details =
                now.rollouts().iter().filter_map(|it| it.rejected.as_ref()?.split_once(" ("));
            let details: BTreeSet<_> = details.map(|(_, details)| details).collect();
            let details: String = details.into_iter().flat_map(|it| [" (", it]).collect();
            (Exit::Yes, format!("rolled back: {serving}{details}. Revert it in Git too"))
        }
        (_, Some(note)) => (
            Exit::No,
            format!("has rejected version {}, as {}: {serving}", note.version, cause(note)),
        ),
        (RETRY, None) => (Exit::Yes, format!("retried: {serving}")),
        (_, None) => (Exit::Yes, format!("promoted: {serving}")),
    })
}

pub fn serving(snapshot: &Snapshot) -> String {
    snapshot.status.aliases.iter().map(served_by).collect::<Vec<_>>().join("; ")
}

fn served_by(alias: &AliasStatus) -> String {
    let weights = alias.additional_version_weights.iter().flatten();
    let others =
        weights.map(|(version, share)| format!(", and {:.0}% version {version}", share * 100.0));
    format!("{} serves version {}{}", alias.name, alias.version, others.collect::<String>())
}
