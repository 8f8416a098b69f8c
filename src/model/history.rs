//! `status.history`, as one alias sees it.
//!
//! A *release* is the content that AWS confirmed for the spec at some time. The same version is
//! released again if the spec goes back to it, so it can have several entries.

use std::collections::BTreeSet;

use crate::api::status::{AliasOutcome, Release};

/// What became of a release at one alias. The names are public, and are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::EnumString)]
pub enum Fate {
    RollingOut,
    /// Its rollout was stopped by a verdict.
    Rejected,
    /// Its rollout was overtaken by a newer release.
    Abandoned,
    /// It has all of the traffic.
    Serving,
    /// It had all, until a newer release took over.
    Superseded,
    /// It had all, until the spec went back to earlier content.
    Reverted,
    /// It had all, until the rollback annotation took that away.
    RolledBack,
}

impl Release {
    pub fn fate(&self, alias: &str) -> Option<Fate> {
        self.aliases.iter().find(|entry| entry.name == alias)?.outcome.parse().ok()
    }

    pub fn set_fate(&mut self, alias: &str, fate: Fate) {
        self.aliases.retain(|entry| entry.name != alias);
        self.aliases.push(AliasOutcome { name: alias.into(), outcome: <&str>::from(fate).into() });
        self.aliases.sort_by(|a, b| a.name.cmp(&b.name));
    }
}

/// A release of which it is known whether it did well at an alias.
#[derive(Clone, Copy)]
pub struct Judged<'a> {
    /// Its place in the history.
    pub index: usize,
    pub release: &'a Release,
    pub fate: Fate,
}

/// Returns the last word on each version, newest first.
pub fn judged<'a>(history: &'a [Release], alias: &'a str) -> impl Iterator<Item = Judged<'a>> {
    let mut versions = BTreeSet::new();
    history.iter().enumerate().filter_map(move |(index, release)| {
        let fate = release.fate(alias)?;
        let is_judged = !matches!(fate, Fate::RollingOut | Fate::Abandoned);
        (is_judged && versions.insert(&release.version)).then_some(Judged { index, release, fate })
    })
}

/// Returns the place of the release that has all of the alias's traffic.
pub fn serving(history: &[Release], alias: &str) -> Option<usize> {
    history.iter().position(|release| release.fate(alias) == Some(Fate::Serving))
}

/// Returns the releases that the alias may go back to, newest first: those that it served in full
/// and that nothing has spoken against since.
pub fn sound<'a>(history: &'a [Release], alias: &'a str) -> impl Iterator<Item = Judged<'a>> {
    let code_at = |index: usize| history.get(index).map(|release| &release.code_sha256);
    let serving_code = serving(history, alias).and_then(code_at);
    // Code that was reverted may also be in an older release, from before a Secret changed.
    let mut reverted_code = Vec::new();
    judged(history, alias).filter(move |Judged { release, fate, .. }| {
        let code = &release.code_sha256;
        if *fate == Fate::Reverted && Some(code) != serving_code {
            reverted_code.push(code);
        }
        *fate == Fate::Superseded && !reverted_code.contains(&code)
    })
}
