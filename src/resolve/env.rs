//! A function's environment variables: those of `envFrom`, then those of `env`.
//!
//! As in a Pod, the last entry to set a name wins.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use super::cluster::{Cluster, Data, Input, InputKind};
use crate::api::RESERVED_VARIABLES;
use crate::api::env::{EnvFrom, EnvVar};
use crate::api::function::FunctionSpec;
use crate::model::env::{Env, MAX_BYTES};
use crate::model::ignore::Ignored;
use crate::model::problem::{Problem, Reason};

/// A variable's value, before it is validated.
#[derive(Clone)]
struct Variable {
    bytes: Vec<u8>,
    /// The Secret or ConfigMap, and the key, that it came from. Absent if it is in the spec itself.
    origin: Option<(Input, String)>,
}

/// Reads each Secret or ConfigMap once, so that all values from it are of the same revision.
struct Reader<'a, C> {
    cluster: &'a C,
    cache: BTreeMap<Input, Option<Data>>,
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
    let wanted = |name: &str| !skipped.covers(&format!("env[{name}]"));
    let mut reader = Reader { cluster, cache: BTreeMap::new() };
    let mut values = BTreeMap::new();
    for source in &spec.env_from {
        values.extend(reader.all_keys(source).await?);
    }
    for variable in spec.env.iter().filter(|variable| wanted(&variable.name)) {
        if let Some(value) = reader.one_key(variable).await? {
            values.insert(variable.name.clone(), value);
        }
    }
    values.retain(|name, _| wanted(name));
    validate(values)
}

/// Returns every problem with the variables that can be read, and skips those that cannot.
pub async fn problems<C: Cluster>(cluster: &C, spec: &FunctionSpec) -> Vec<Problem> {
    let mut reader = Reader { cluster, cache: BTreeMap::new() };
    let mut values = BTreeMap::new();
    for source in &spec.env_from {
        values.extend(reader.all_keys(source).await.unwrap_or_default());
    }
    for variable in &spec.env {
        let value = reader.one_key(variable).await.unwrap_or_default();
        values.extend(value.map(|value| (variable.name.clone(), value)));
    }
    // `validate` stops at the first problem, so it gets each variable alone. Only the total size
    // needs them all together.
    let alone = values.iter().map(|(name, value)| BTreeMap::from([(name.clone(), value.clone())]));
    let problems: Vec<_> = alone.filter_map(|one| validate(one).err()).collect();
    if problems.is_empty() { Vec::from_iter(validate(values).err()) } else { problems }
}

impl<C: Cluster> Reader<'_, C> {
    async fn data(
        &mut self,
        input: &Input,
        optional: bool,
        field: &str,
    ) -> Result<Option<&Data>, Problem> {
        let data = match self.cache.entry(input.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(self.cluster.read(input).await?),
        };
        if data.is_none() && !optional {
            return Err(input.missing(field));
        }
        Ok(data.as_ref())
    }

    /// Returns the variables of one entry of `envFrom`.
    async fn all_keys(&mut self, source: &EnvFrom) -> Result<Vec<(String, Variable)>, Problem> {
        let Some((kind, from)) =
            secret_or_config_map(source.secret_ref.as_ref(), source.config_map_ref.as_ref())
        else {
            return Ok(Vec::new());
        };
        let input = Input::new(kind, &from.name);
        let prefix = source.prefix.as_deref().unwrap_or_default();
        let data = self.data(&input, from.optional, "envFrom").await?;
        let pairs = data.into_iter().flat_map(|data| &data.data);
        Ok(pairs
            .map(|(key, bytes)| (format!("{prefix}{key}"), Variable::new(&input, key, bytes)))
            .collect())
    }

    /// Returns the value of one entry of `env`, or `None` if it is optional and absent.
    async fn one_key(&mut self, variable: &EnvVar) -> Result<Option<Variable>, Problem> {
        let from = variable.value_from.as_ref();
        let Some((kind, from)) = from.and_then(|f| {
            secret_or_config_map(f.secret_key_ref.as_ref(), f.config_map_key_ref.as_ref())
        }) else {
            return Ok(Some(Variable {
                bytes: variable.value.clone().unwrap_or_default().into_bytes(),
                origin: None,
            }));
        };
        let input = Input::new(kind, &from.name);
        let key = &from.key;
        let field = format!("env[{}]", variable.name);
        let data = self.data(&input, from.optional, &field).await?;
        match data.and_then(|data| data.data.get(key)) {
            Some(bytes) => Ok(Some(Variable::new(&input, key, bytes))),
            None if from.optional => Ok(None),
            None => Err(Reason::DependencyMissing
                .because(format!(
                    "waiting for key {key} in {input}, which spec.{field} names: add the key"
                ))
                .unpolled()),
        }
    }
}

impl Variable {
    fn new(input: &Input, key: &str, bytes: &[u8]) -> Self {
        Self { bytes: bytes.to_vec(), origin: Some((input.clone(), key.to_owned())) }
    }
}

fn secret_or_config_map<T>(secret: Option<T>, config_map: Option<T>) -> Option<(InputKind, T)> {
    (secret.map(|from| (InputKind::Secret, from)))
        .or(config_map.map(|from| (InputKind::ConfigMap, from)))
}

/// Refuses what AWS would refuse, because the error from AWS quotes every value.
fn validate(values: BTreeMap<String, Variable>) -> Result<Env, Problem> {
    let from_spec_alone = values.values().all(|value| value.origin.is_none());
    let mut env = Env::default();
    for (name, value) in values {
        let invalid = |cause: &str| match &value.origin {
            Some((input, key)) => Reason::InvalidValue
                .because(format!("key {key} of {input} cannot be the variable {name}: {cause}"))
                .unpolled(),
            None => Reason::InvalidSpec.because(format!("spec.env[{name}]: {cause}")),
        };
        if RESERVED_VARIABLES.contains(&name.as_str()) {
            return Err(invalid(
                "Lambda reserves that name; remove the key, or give the envFrom entry a prefix",
            ));
        }
        if !is_variable_name(&name) {
            return Err(invalid(
                "a name is a letter and at least one more letter, digit or '_'; rename the key, \
                 or pick keys one by one with env",
            ));
        }
        let text = String::from_utf8(value.bytes.clone()).map_err(|_| {
            invalid("its value is not UTF-8 text; store it as text, such as base64")
        })?;
        env.set(name, text);
    }
    if env.bytes() > MAX_BYTES {
        let reason = if from_spec_alone { Reason::InvalidSpec } else { Reason::InvalidValue };
        let message = format!(
            "spec.env and spec.envFrom take {} bytes as JSON, and Lambda allows {MAX_BYTES}: \
             shorten or remove some, or have the function fetch large values itself",
            env.bytes()
        );
        return Err(reason.because(message).unpolled());
    }
    Ok(env)
}

fn is_variable_name(name: &str) -> bool {
    name.len() >= 2
        && name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
