//! What becomes of each release at each alias.

use super::revert;
use crate::api::rollout::RolloutNote;
use crate::api::status::Release;
use crate::model::attachment::Found;
use crate::model::function::{Desired, Observed};
use crate::model::history::{self, Fate};
use crate::model::versions::Versions;

const MAX_FORMER_ALIASES: usize = 20;

/// Marks the release that each alias has come to serve, and the one that it has left. `notes` are
/// those of the last reconcile.
pub fn note_what_serves(
    history: &mut Vec<Release>,
    desired: &Desired,
    observed: &Observed,
    notes: &[RolloutNote],
) {
    for release in history.iter_mut() {
        let names: Vec<_> = release.aliases.iter().map(|alias| alias.name.clone()).collect();
        for name in names.iter().filter(|name| !desired.following.contains_key(*name)) {
            if release.fate(name) == Some(Fate::Serving) {
                release.set_fate(name, Fate::Superseded);
            }
        }
        // Aliases with ever new names must not make it grow without end.
        if names.len() > desired.following.len() + MAX_FORMER_ALIASES {
            release.aliases.retain(|alias| desired.following.contains_key(&alias.name));
        }
    }
    let Ok(versions) = &observed.versions else {
        return;
    };
    for name in desired.following.keys().filter(|name| !desired.leaves_version_of(name)) {
        let Some(version) = observed.attachments.stable_version(name) else { continue };
        let note = notes.iter().find(|note| note.alias == *name);
        match history::serving(history, name) {
            None => note_first_sight(history, name, version, versions),
            Some(left) => note_move(history, name, (left, version), note, (desired, versions)),
        }
    }
}

/// The version that an alias is found on may be from before the history began.
fn note_first_sight(history: &mut Vec<Release>, alias: &str, version: &str, versions: &Versions) {
    if let Some(release) = history.iter_mut().find(|release| release.version == version) {
        release.set_fate(alias, Fate::Serving);
    } else if let Some(found) = versions.get(version) {
        let code_sha256 = found.code.digest.map(|digest| found.code.spell(digest));
        let mut release = Release { version: version.into(), code_sha256, ..Release::default() };
        release.set_fate(alias, Fate::Serving);
        history.push(release);
    }
}

/// A move that is neither forward nor the one that was asked for is drift, and is not recorded.
fn note_move(
    history: &mut [Release],
    alias: &str,
    (left, version): (usize, &str),
    note: Option<&RolloutNote>,
    (desired, versions): (&Desired, &Versions),
) {
    let newest = history.iter().position(|release| release.version == version);
    let (Some(reached), Some(stable)) = (newest, history.get(left).map(|it| &it.version)) else {
        return;
    };
    // An alias that is back there already stays, and the spec's return to that version counts.
    let back_to = note.and_then(|note| note.back_to.as_deref());
    let fate = match back_to.filter(|to| *to != version || stable != version) {
        _ if reached == left => return,
        Some(to) if to == version && stable != version => {
            if note.is_some_and(RolloutNote::is_under_way) {
                Fate::Reverted
            } else {
                Fate::RolledBack
            }
        }
        None if reached < left => {
            let content = revert::Content { versions, stable, env: &desired.env_sources };
            let is_a_revert = revert::rank(history, alias, version, &content).is_some();
            if is_a_revert { Fate::Reverted } else { Fate::Superseded }
        }
        Some(_) | None => return,
    };
    for (index, fate) in [(left, fate), (reached, Fate::Serving)] {
        if let Some(release) = history.get_mut(index) {
            release.set_fate(alias, fate);
        }
    }
}

/// Marks the releases that are on their way, and those that never got there.
pub fn note_rollouts(history: &mut [Release], notes: &[RolloutNote], found: &Found) {
    for release in history.iter_mut() {
        let names: Vec<_> = release.aliases.iter().map(|alias| alias.name.clone()).collect();
        for name in names {
            let is_warming_up =
                found.routing(&name).is_some_and(|it| it.version == release.version);
            if release.fate(&name) == Some(Fate::RollingOut) && !is_warming_up {
                release.set_fate(&name, Fate::Abandoned);
            }
        }
    }
    for note in notes {
        let release = history.iter_mut().find(|release| release.version == note.version);
        let Some(release) = release else { continue };
        match (release.fate(&note.alias), note.is_under_way()) {
            (Some(Fate::Serving), _) | (Some(Fate::RolledBack), false) => {}
            (_, true) => release.set_fate(&note.alias, Fate::RollingOut),
            (_, false) => release.set_fate(&note.alias, Fate::Rejected),
        }
    }
}
