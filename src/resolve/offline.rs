//! What the resolver can find wrong with a spec without asking AWS, for `validate` and `diff`.
//!
//! The spec must have passed its schema. An input that is only missing is not a mistake.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::cluster::Cluster;
use super::expand::Expanded;
use super::reference::expanded;
use super::wire::{self, Apis};
use super::{attachment, code, config, env, role};
use crate::api::code::Code;
use crate::api::function::FunctionSpec;
use crate::api::http_api::HttpApiSpec;
use crate::api::layer::LayerSpec;
use crate::api::status::Location;
use crate::model::arn::Arn;
use crate::model::code::Artifact;
use crate::model::ignore::Ignored;
use crate::model::json;
use crate::model::problem::{Problem, Reason};
use crate::model::role::name;

/// Stand-ins of the usual length, as the function's location is not known offline.
pub const ANY_ACCOUNT: &str = "000000000000";
pub const ANY_REGION: &str = "xx-north-1";

/// A problem that the author of a spec has to correct.
pub struct Mistake {
    /// The JSON pointer of the field in the spec. It is absent if the message names the field.
    pub pointer: Option<String>,
    pub problem: Problem,
}

/// The code of each ConfigMap of one namespace that has been zipped, without its bytes. Any number
/// of objects may name the same one.
#[derive(Default)]
pub struct Zipped(BTreeMap<String, Result<Artifact, Problem>>);

/// Expands a function's spec as if it were `at` that place.
pub async fn expand_at<C: Cluster>(
    cluster: &C,
    spec: &Value,
    at: &Location,
) -> Result<Expanded, Mistake> {
    let references = parse::<FunctionSpec>(spec)?.references;
    let (spec, gaps) = expanded(cluster, spec, &references, at).await;
    let spec = parse(&spec)?;
    attachment::check_size(&spec).map_err(|problem| Mistake { pointer: None, problem })?;
    Ok(Expanded { spec, gaps })
}

fn anywhere(name: &str) -> Location {
    Location { account_id: ANY_ACCOUNT.into(), region: ANY_REGION.into(), name: name.into() }
}

/// Checks all of a function but its code. `name` is its name in AWS.
pub async fn check_function<C: Cluster>(cluster: &C, spec: &Value, name: &str) -> Vec<Mistake> {
    let at = anywhere(name);
    let expanded = match expand_at(cluster, spec, &at).await {
        Ok(expanded) => expanded,
        Err(mistake) => return vec![mistake],
    };
    let Expanded { spec, gaps } = &expanded;
    let ignored = Ignored(spec.ignore_changes.clone());
    let wires = wire::declared(&with_buses_at(&expanded, &at), &at, &Apis::default());
    let attachments = attachment::declared(spec, "", gaps).into_values().chain(wires.into_values());
    let attachments = attachments.filter(|wanted| !ignored.covers(&wanted.path));
    let mut problems: Vec<_> = attachments.filter_map(|wanted| wanted.value.err()).collect();
    problems.extend(config::mistakes(spec).map(|(_, problem)| problem));
    problems.extend(env::problems(cluster, spec).await);
    problems.extend(role::of_spec(&expanded, &at).and_then(Result::err));
    if spec.role.as_ref().is_some_and(|role| name::is_of_another_function(role, name)) {
        problems.push(Reason::InvalidSpec.because(
            "spec.role is the managed role of another function, which only that may run as: write \
             managedRole, or another role",
        ));
    }

    let mut mistakes = Vec::new();
    // An attachment repeats the problem of its gap.
    let mut reported = BTreeSet::new();
    for (pointer, problem) in gaps.all() {
        reported.insert(problem.message.clone());
        mistakes.push(Mistake { pointer: Some(pointer.clone()), problem: problem.clone() });
    }
    for problem in problems {
        if reported.insert(problem.message.clone()) {
            mistakes.push(Mistake { pointer: None, problem });
        }
    }
    mistakes.retain(|mistake| is_mistake(&mistake.problem));
    mistakes
}

/// Whether the ARN of a bus is of the function's account and region cannot be told offline.
fn with_buses_at(Expanded { spec, gaps }: &Expanded, at: &Location) -> Expanded {
    let mut spec = spec.clone();
    let aliases = spec.aliases.iter_mut().map(|alias| &mut alias.triggers);
    for rule in aliases.chain([&mut spec.triggers]).flat_map(|it| &mut it.event_rules) {
        if let Some(arn) = rule.event_bus_name.as_deref().and_then(Arn::parse) {
            rule.event_bus_name = Some(at.arn(arn.service, arn.resource));
        }
    }
    Expanded { spec, gaps: gaps.clone() }
}

/// Checks the `$(…)` of an `HTTPAPI`. Its schema has checked all else.
pub async fn check_api<C: Cluster>(cluster: &C, spec: &Value) -> Vec<Mistake> {
    let references = match parse::<HttpApiSpec>(spec) {
        Ok(spec) => spec.references,
        Err(mistake) => return vec![mistake],
    };
    let (_, gaps) = expanded(cluster, spec, &references, &anywhere("")).await;
    let gaps = gaps.all().filter(|(_, problem)| is_mistake(problem));
    gaps.map(|(at, problem)| Mistake { pointer: Some(at.clone()), problem: problem.clone() })
        .collect()
}

/// Checks all of a layer but its code.
pub fn check_layer(spec: &Value) -> Option<Mistake> {
    parse::<LayerSpec>(spec).err()
}

/// The API server takes a number of any size where the schema has no maximum, and as many values
/// as fit.
fn parse<Spec: DeserializeOwned>(spec: &Value) -> Result<Spec, Mistake> {
    json::check_spec(spec.to_string().as_bytes())
        .map_err(|problem| Mistake { pointer: None, problem })?;
    serde_path_to_error::deserialize(spec).map_err(|error| {
        let pointer = format!("/{}", error.path()).replace(['.', '['], "/").replace(']', "");
        let message = format!("has a number over {}: correct it", i32::MAX);
        Mistake { pointer: Some(pointer), problem: Reason::InvalidSpec.because(message) }
    })
}

/// Builds and checks the zip of a function or layer, if it comes from the spec or from a ConfigMap.
pub async fn check_code<C: Cluster>(
    cluster: &C,
    spec: &Value,
    zipped: &mut Zipped,
) -> Option<Mistake> {
    let code = Code::deserialize(spec.get("code")?).ok()?;
    let build = async || code::build(cluster, &code).await;
    let artifact = match &code.config_map {
        Some(map) => match zipped.0.entry(map.name.clone()) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => new.insert(build().await).clone(),
        },
        None if code.inline.is_some() => build().await,
        None => return None,
    };
    let expected = code.sha256.as_deref().and_then(|text| text.parse().ok());
    let problem = artifact.and_then(|artifact| code::check_digest(artifact, expected)).err()?;
    is_mistake(&problem).then_some(Mistake { pointer: None, problem })
}

fn is_mistake(problem: &Problem) -> bool {
    matches!(problem.reason, Reason::InvalidSpec | Reason::InvalidValue | Reason::DigestMismatch)
}
