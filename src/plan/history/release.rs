//! The entries of the history.

use std::collections::BTreeSet;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::Timestamp;

use crate::api::status::{FunctionStatus, Inventory, Release};
use crate::model::code::CODE;
use crate::model::config::Field;
use crate::model::function::{Activity, Desired, Live, Observed};
use crate::model::history;
use crate::model::outcome::RunningCode;
use crate::model::version::Version;
use crate::model::versions::LATEST;

const MAX_RELEASES: usize = 10;
const MAX_CHANGED: usize = 30;

/// Adds a release if `confirmed`, which is the version with the spec's content and its code, is not
/// the newest one.
pub fn add_release(
    history: &mut Vec<Release>,
    inventory: &mut Inventory,
    confirmed: Option<(&str, &RunningCode)>,
    (live, observed): (&Live, &Observed),
    status: &FunctionStatus,
) {
    note_finished_update(inventory, live, status);
    let Some((version, code)) = confirmed else {
        return;
    };
    let mut changed = std::mem::take(&mut inventory.changed);
    if let Some(last) = history.first() {
        let is_other_code = last.code_sha256.as_ref() != Some(&code.spelling);
        if last.version == version && (version != LATEST || (changed.is_empty() && !is_other_code))
        {
            return;
        }
        let get = |number| observed.versions.as_ref().ok()?.get(number);
        if let Some((old, new)) = get(&last.version).zip(get(version)) {
            changed = differences(old, new);
        }
        changed.extend(is_other_code.then(|| CODE.to_owned()));
    }
    changed.sort();
    changed.dedup();
    changed.truncate(MAX_CHANGED);
    let release = Release {
        version: version.into(),
        code_sha256: Some(code.spelling.clone()),
        source: code.source.clone(),
        changed,
        at: Timestamp::from_second(observed.guard.at.as_second()).ok().map(Time),
        aliases: Vec::new(),
    };
    history.insert(0, release);
}

/// `$LATEST` has no earlier state to be compared with, so its updates are gathered as they succeed.
fn note_finished_update(inventory: &mut Inventory, live: &Live, status: &FunctionStatus) {
    if let Some(update) = &status.inventory.update
        && status.version.as_deref() == Some(LATEST)
        && update.after_revision != live.revision
        && live.activity == Activity::Settled
    {
        inventory.changed.extend(update.fields.iter().cloned());
        inventory.changed.sort();
        inventory.changed.dedup();
    }
}

fn differences(old: &Version, new: &Version) -> Vec<String> {
    let mut paths = Vec::new();
    for field in old.differing_settings(new) {
        match old.differing_variables(new) {
            Some(names) if field == Field::Env => {
                paths.extend(names.iter().map(|name| format!("env[{name}]")));
            }
            _ => paths.push(field.path().to_owned()),
        }
    }
    if old.code.packaging.architecture != new.code.packaging.architecture {
        paths.push("architectures".into());
    }
    paths
}

/// Drops the oldest releases. The one that an alias serves, and the one that it would go back to,
/// go last: a run of rejected releases must not leave it with nothing.
pub fn shorten(history: &mut Vec<Release>, desired: &Desired) {
    while history.len() > MAX_RELEASES {
        let mut needed = BTreeSet::from([0]);
        for alias in desired.following.keys() {
            let serving = history::serving(history, alias);
            let earlier = history::sound(history, alias).find(|it| Some(it.index) > serving);
            needed.extend(serving.into_iter().chain(earlier.map(|it| it.index)));
        }
        let oldest_spare = (0..history.len()).rfind(|index| !needed.contains(index));
        history.remove(oldest_spare.unwrap_or(history.len() - 1));
    }
}
