//! Which streams of a log group are wanted. Only their names tell whose they are.
//!
//! In a function's own group a name is `DATE/[VERSION]ID`. In any other, which functions may share,
//! it is `DATE/FUNCTION[VERSION][ID]`.

use std::collections::BTreeSet;

use anyhow::bail;

use crate::cli::object::Snapshot;
use crate::model::problem::listing;

pub struct Streams<'a> {
    function: &'a str,
    /// Empty for all.
    versions: BTreeSet<String>,
}

impl<'a> Streams<'a> {
    pub fn new(function: &'a str, version: Option<String>) -> Self {
        Self { function, versions: version.into_iter().collect() }
    }

    pub fn add_versions_of(&mut self, snapshot: &Snapshot, name: &str) -> anyhow::Result<()> {
        let Some(alias) = snapshot.alias(name) else {
            let known: Vec<_> = snapshot.status.aliases.iter().map(|it| it.name.clone()).collect();
            let cure = if known.is_empty() {
                "drop --alias".into()
            } else {
                format!("it has {}", listing(&known))
            };
            bail!("{} has no alias {name}: {cure}", snapshot.title());
        };
        self.versions.insert(alias.version.clone());
        self.versions
            .extend(alias.additional_version_weights.iter().flatten().map(|it| it.0.clone()));
        Ok(())
    }

    /// A name of another form is wanted unless a version is asked for, so that nothing is hidden.
    pub fn has(&self, stream: &str) -> bool {
        let function = stream.split_once('[').and_then(|(start, _)| start.rsplit('/').next());
        function.is_none_or(|function| function.is_empty() || function == self.function)
            && (self.versions.is_empty()
                || version_of(stream).is_some_and(|it| self.versions.contains(it)))
    }
}

pub fn version_of(stream: &str) -> Option<&str> {
    Some(stream.split_once('[')?.1.split_once(']')?.0)
}
