//! A function's environment variables: those of `envFrom`, then those of `env`.
//!
//! As in a Pod, the last entry to set a name wins. Each Secret or ConfigMap is read once, so that
//! all values from it are of one revision, and is dropped before the next is read.

use std::collections::{BTreeMap, BTreeSet};

use super::cluster::{Cluster, Data, Input, InputKind};
use crate::api::RESERVED_VARIABLES;
use crate::api::env::{EnvFrom, EnvVar};
use crate::api::function::FunctionSpec;
use crate::model::digest::Digest;
use crate::model::env::{Env, EnvSources, MAX_BYTES};
use crate::model::ignore::Ignored;
use crate::model::problem::{Problem, Reason};

/// More than this many cannot fit in [`MAX_BYTES`], as the shortest takes 8 bytes: `"AB":"",`.
const MAX_VARIABLES: usize = MAX_BYTES / 8;

/// One entry of `envFrom` or `env` that takes its values from an input.
struct Entry<'a> {
    /// Its place in the spec. Of two that set one name, the higher wins.
    rank: usize,
    optional: bool,
    takes: Takes<'a>,
}

enum Takes<'a> {
    AllKeys { prefix: &'a str },
    OneKey { name: &'a str, key: &'a str },
}

/// A variable's value, before it is validated.
struct Variable {
    rank: usize,
    /// Empty if it is too long to be used.
    bytes: Vec<u8>,
    length: usize,
    /// The Secret or ConfigMap, and the key, that it came from. Absent if it is in the spec itself.
    origin: Option<(Input, String)>,
}

/// The variables that have been gathered so far.
struct Variables<'a> {
    by_name: BTreeMap<String, Variable>,
    skipped: &'a Ignored,
}

/// Returns the variables, without those that are `skipped`, or the first problem.
pub async fn resolve<C: Cluster>(
    cluster: &C,
    spec: &FunctionSpec,
    skipped: &Ignored,
) -> Result<Env, Problem> {
    if skipped.covers("env") {
        return Ok(Env::default());
    }
    let mut variables = Variables { by_name: BTreeMap::new(), skipped };
    for (input, entries) in variables.take_literals(spec) {
        let data = cluster.read(&input).await?;
        for entry in entries {
            variables.take(&input, data.as_ref(), &entry)?;
        }
    }
    variables.into_env()
}

pub fn sources(spec: &FunctionSpec) -> EnvSources {
    let mut literal = BTreeSet::new();
    let mut lines = Vec::new();
    for (input, entry) in spec.env_from.iter().filter_map(|source| Entry::of_all_keys(0, source)) {
        lines.push(entry.describe(&input));
    }
    for variable in &spec.env {
        if let Some((input, entry)) = Entry::of_one_key(0, variable) {
            lines.push(entry.describe(&input));
        } else {
            literal.insert(variable.name.clone());
        }
    }
    lines.extend(literal.iter().cloned());
    EnvSources { literal, id: Digest::of(lines.join("\n")).short(12) }
}

/// Returns every problem with the variables that can be read, and skips those that cannot.
pub async fn problems<C: Cluster>(cluster: &C, spec: &FunctionSpec) -> Vec<Problem> {
    let mut variables = Variables { by_name: BTreeMap::new(), skipped: &Ignored::default() };
    for (input, entries) in variables.take_literals(spec) {
        let data = cluster.read(&input).await.unwrap_or_default();
        for entry in entries {
            match variables.take(&input, data.as_ref(), &entry) {
                Err(problem) if problem.reason != Reason::DependencyMissing => {
                    return vec![problem];
                }
                Ok(()) | Err(_) => {}
            }
        }
    }
    let each = variables.by_name.iter().map(|(name, variable)| variable.text(name));
    let problems: Vec<_> = each.filter_map(Result::err).collect();
    if problems.is_empty() { Vec::from_iter(variables.into_env().err()) } else { problems }
}

impl Variables<'_> {
    /// Takes the values that are written in the spec. Returns the other entries by their input, in
    /// the order in which the spec first names each.
    fn take_literals<'s>(&mut self, spec: &'s FunctionSpec) -> Vec<(Input, Vec<Entry<'s>>)> {
        let mut inputs = BTreeMap::<Input, Vec<Entry>>::new();
        for (rank, source) in spec.env_from.iter().enumerate() {
            if let Some((input, entry)) = Entry::of_all_keys(rank, source) {
                inputs.entry(input).or_default().push(entry);
            }
        }
        for (rank, variable) in (spec.env_from.len()..).zip(&spec.env) {
            if self.is_skipped(&variable.name) {
                continue;
            }
            if let Some((input, entry)) = Entry::of_one_key(rank, variable) {
                inputs.entry(input).or_default().push(entry);
            } else {
                let value = variable.value.as_deref().unwrap_or_default();
                self.set(variable.name.clone(), Variable::new(rank, value.as_bytes(), None));
            }
        }
        let mut inputs = Vec::from_iter(inputs);
        inputs.sort_by_key(|(_, entries)| entries.first().map(|entry| entry.rank));
        inputs
    }

    /// Takes the values of one entry from `data`, which is absent if the input does not exist.
    fn take(&mut self, input: &Input, data: Option<&Data>, entry: &Entry) -> Result<(), Problem> {
        let variable = |key: &str, bytes| {
            Variable::new(entry.rank, bytes, Some((input.clone(), key.to_owned())))
        };
        match (&entry.takes, data) {
            (_, None) if entry.optional => {}
            (Takes::AllKeys { .. }, None) => return Err(input.missing("envFrom")),
            (Takes::OneKey { name, .. }, None) => {
                return Err(input.missing(&format!("env[{name}]")));
            }
            (Takes::AllKeys { prefix }, Some(data)) => {
                for (key, bytes) in &data.data {
                    let name = format!("{prefix}{key}");
                    if !self.is_skipped(&name) {
                        self.set(name, variable(key, bytes));
                    }
                    if self.by_name.len() > MAX_VARIABLES {
                        let size = format!("have over {MAX_VARIABLES} variables");
                        return Err(too_large(Reason::InvalidValue, &size));
                    }
                }
            }
            (Takes::OneKey { name, key }, Some(data)) => match data.data.get(*key) {
                Some(bytes) => self.set((*name).to_owned(), variable(key, bytes)),
                None if entry.optional => {}
                None => {
                    let message = format!(
                        "waiting for key {key} in {input}, which spec.env[{name}] names: add the \
                         key"
                    );
                    return Err(Reason::DependencyMissing.because(message).unpolled());
                }
            },
        }
        Ok(())
    }

    fn is_skipped(&self, name: &str) -> bool {
        self.skipped.covers(&format!("env[{name}]"))
    }

    fn set(&mut self, name: String, variable: Variable) {
        if self.by_name.get(&name).is_none_or(|other| other.rank < variable.rank) {
            self.by_name.insert(name, variable);
        }
    }

    /// Refuses what AWS would refuse, because the error from AWS quotes every value.
    fn into_env(self) -> Result<Env, Problem> {
        let mut env = Env::default();
        let mut dropped_bytes = 0;
        for (name, variable) in &self.by_name {
            env.set(name.clone(), variable.text(name)?.to_owned());
            dropped_bytes += variable.length - variable.bytes.len();
        }
        let bytes = env.bytes().saturating_add(dropped_bytes);
        if bytes <= MAX_BYTES {
            return Ok(env);
        }
        let from_spec_alone = self.by_name.values().all(|variable| variable.origin.is_none());
        let reason = if from_spec_alone { Reason::InvalidSpec } else { Reason::InvalidValue };
        Err(too_large(reason, &format!("take {bytes} bytes as JSON")))
    }
}

impl<'a> Entry<'a> {
    fn describe(&self, input: &Input) -> String {
        match self.takes {
            Takes::AllKeys { prefix } => format!("{prefix}* from {input}"),
            Takes::OneKey { name, key } => format!("{name} from {key} of {input}"),
        }
    }

    fn of_all_keys(rank: usize, source: &'a EnvFrom) -> Option<(Input, Self)> {
        let (kind, from) =
            secret_or_config_map(source.secret_ref.as_ref(), source.config_map_ref.as_ref())?;
        let takes = Takes::AllKeys { prefix: source.prefix.as_deref().unwrap_or_default() };
        Some((Input::new(kind, &from.name), Self { rank, optional: from.optional, takes }))
    }

    /// Returns `None` for a variable whose value is in the spec.
    fn of_one_key(rank: usize, variable: &'a EnvVar) -> Option<(Input, Self)> {
        let from = variable.value_from.as_ref()?;
        let (kind, from) =
            secret_or_config_map(from.secret_key_ref.as_ref(), from.config_map_key_ref.as_ref())?;
        let takes = Takes::OneKey { name: &variable.name, key: &from.key };
        Some((Input::new(kind, &from.name), Self { rank, optional: from.optional, takes }))
    }
}

impl Variable {
    /// A value that is too long is no error yet, as a later entry may take its place.
    fn new(rank: usize, bytes: &[u8], origin: Option<(Input, String)>) -> Self {
        let kept = if bytes.len() <= MAX_BYTES { bytes.to_vec() } else { Vec::new() };
        Self { rank, bytes: kept, length: bytes.len(), origin }
    }

    /// Returns the value, if Lambda takes it as the variable `name`.
    fn text(&self, name: &str) -> Result<&str, Problem> {
        let invalid = |cause: &str| match &self.origin {
            Some((input, key)) => Reason::InvalidValue
                .because(format!("key {key} of {input} cannot be the variable {name}: {cause}"))
                .unpolled(),
            None => Reason::InvalidSpec.because(format!("spec.env[{name}]: {cause}")),
        };
        if RESERVED_VARIABLES.contains(&name) {
            return Err(invalid(
                "Lambda reserves that name; remove the key, or give the envFrom entry a prefix",
            ));
        }
        if !is_variable_name(name) {
            return Err(invalid(
                "a name is a letter and at least one more letter, digit or '_'; rename the key, \
                 or pick keys one by one with env",
            ));
        }
        str::from_utf8(&self.bytes)
            .map_err(|_| invalid("its value is not UTF-8 text; store it as text, such as base64"))
    }
}

fn secret_or_config_map<T>(secret: Option<T>, config_map: Option<T>) -> Option<(InputKind, T)> {
    (secret.map(|from| (InputKind::Secret, from)))
        .or(config_map.map(|from| (InputKind::ConfigMap, from)))
}

fn too_large(reason: Reason, size: &str) -> Problem {
    let message = format!(
        "spec.env and spec.envFrom {size}, and Lambda allows {MAX_BYTES} bytes: shorten or remove \
         some, or have the function fetch large values itself"
    );
    reason.because(message).unpolled()
}

fn is_variable_name(name: &str) -> bool {
    name.len() >= 2
        && name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
