//! Recognises a *revert*: a release with content that an alias has served in full before.

use crate::api::rollout::Rollout;
use crate::api::status::Release;
use crate::model::code::CODE;
use crate::model::env::EnvSources;
use crate::model::function::{Desired, Live};
use crate::model::history::{self, Judged};
use crate::model::outcome::Confirmed;
use crate::model::plan::Plan;
use crate::model::step::Action;
use crate::model::version::Version;
use crate::model::versions::Versions;

/// What is needed to compare the content of two releases.
pub struct Content<'a> {
    pub versions: &'a Versions,
    /// The version that has the alias's traffic.
    pub stable: &'a str,
    pub env: &'a EnvSources,
}

/// Returns how many sound releases lie between the serving one and the one with the content of
/// `version`, or `None` if no sound release has that content.
pub fn rank(history: &[Release], alias: &str, version: &str, content: &Content) -> Option<usize> {
    let new = history.iter().position(|release| release.version == version)?;
    let is_alike = |old: &Judged| content.is_alike(history, new, old.index);
    // The last word on that content counts, whichever version it was in.
    let last = history::judged(history, alias).find(is_alike)?;
    history::sound(history, alias).position(|sound| sound.index == last.index)
}

/// Returns the version of a sound release that `version` would be a revert to, but for values of
/// inputs that have not been served yet. Its rank comes with it.
pub fn but_for_new_inputs<'a>(
    history: &'a [Release],
    alias: &'a str,
    version: &str,
    content: &Content,
) -> Option<(usize, &'a str)> {
    let Content { versions, stable, env } = content;
    let (new, stable) = versions.get(version).zip(versions.get(stable))?;
    let (last, old, rotated) = history::judged(history, alias).find_map(|judged| {
        let old = versions.get(&judged.release.version)?;
        Some((judged, old, new.differing_inputs(old, &env.literal)?))
    })?;
    // It must not bring back a value that is older than the one which serves.
    if !rotated.is_disjoint(&old.differing_variables(stable)?) {
        return None;
    }
    let rank = history::sound(history, alias).position(|sound| sound.index == last.index)?;
    Some((rank, &last.release.version))
}

/// Whether the content that the plan's updates lead to would get all of an alias's traffic at once.
pub fn is_foreseen(
    plan: &Plan,
    (desired, live, versions): (&Desired, &Live, &Versions),
    alias: &str,
    policy: &Rollout,
) -> bool {
    let Some(Confirmed { history, aliases, .. }) = &plan.confirmed else { return false };
    let Some(stable) = aliases.iter().find(|it| it.name == alias) else { return false };
    let (mut config, mut code) = (&live.config, live.code.clone());
    let mut changed = Vec::new();
    for step in plan.steps.iter().filter(|step| step.action.is_update()) {
        changed.extend(step.paths.iter().cloned());
        if let Action::Configure { config: next, .. } = &step.action {
            config = next;
        } else if let Action::Deploy(next) = &step.action {
            (code.digest, code.packaging) = (Some(next.digest), next.packaging.clone());
        }
    }
    let code_sha256 = code.digest.map(|digest| code.spell(digest));
    let mut versions = versions.clone();
    let next = Version::latest(config, &code);
    let version = next.number.to_string();
    versions.all.push(next);
    let release = Release { version: version.clone(), code_sha256, changed, ..Release::default() };

    let content =
        Content { versions: &versions, stable: &stable.version, env: &desired.env_sources };
    let rank = rank(&[&[release], history.as_slice()].concat(), alias, &version, &content);
    rank.is_some_and(|rank| rank < policy.releases_in_window())
}

impl Content<'_> {
    /// Compares the releases at two places of the history.
    ///
    /// A Secret may have changed since the old one. That makes no difference if the stable version
    /// has the new value too, as each part of the content has then been served.
    fn is_alike(&self, history: &[Release], new: usize, old: usize) -> bool {
        let version = |index: usize| self.versions.get(&history.get(index)?.version);
        let (Some(new_version), Some(old_version)) = (version(new), version(old)) else {
            return has_only_code_changed_back(history.get(new..=old).unwrap_or_default());
        };
        if new_version.is_like(old_version) {
            return true;
        }
        let rotated = new_version.differing_inputs(old_version, &self.env.literal);
        let stable = self.versions.get(self.stable);
        let untried = stable.and_then(|stable| new_version.differing_variables(stable));
        rotated.zip(untried).is_some_and(|(rotated, untried)| rotated.is_disjoint(&untried))
    }
}

/// The settings of a pruned version are not known. But they are the same as today's if no release
/// since has changed any. `releases` goes from the new one to the pruned one.
fn has_only_code_changed_back(releases: &[Release]) -> bool {
    let Some((old, since @ [new, ..])) = releases.split_last() else {
        return false;
    };
    old.code_sha256.is_some()
        && old.code_sha256 == new.code_sha256
        && since.iter().all(|release| release.changed == [CODE])
}
