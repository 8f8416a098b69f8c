//! From a `LambdaFunction`'s spec to its [`Desired`] state.
//!
//! A path of the spec is *ignored* if `ignoreChanges` lists it, or if it is left to AWS. It is
//! *skipped*, which means that its inputs are not read, only once the function exists: the creation
//! still needs them.

use std::collections::BTreeMap;

use super::cluster::Cluster;
use super::deployed::Deployed;
use super::expand::Expanded;
use super::sources::Sources;
use super::{attachment, code, config, env, layer};
use crate::api::function::FunctionSpec;
use crate::api::status::{FunctionStatus, Hashed, Location};
use crate::model::code::{Artifact, Packaging};
use crate::model::config::{Config, Field};
use crate::model::function::{Desired, Live, Policy};
use crate::model::ignore::Ignored;
use crate::model::problem::Problem;

/// Resolves a function. Also returns the hash of its S3 object, if the status should remember one.
///
/// `live` only decides which inputs need not be read: those that are ignored once the function
/// exists, and an artifact that AWS is known to run.
pub async fn function<C: Cluster>(
    sources: &Sources<'_, C>,
    expanded: &Expanded,
    (location, owner): (Location, String),
    live: Option<&Live>,
    status: &FunctionStatus,
) -> (Desired, Option<Hashed>) {
    let Expanded { spec, gaps } = expanded;
    let ignored = ignored_paths(spec);
    let skipped = if live.is_some() { ignored.clone() } else { Ignored::default() };

    let (config, unresolved) =
        configuration(sources.cluster, expanded, &location.name, &skipped).await;
    let log_group = match live {
        Some(live) if skipped.covers("loggingConfig") => &live.config.logging.group,
        _ => &config.logging.group,
    };
    let attachments = attachment::declared(spec, log_group, gaps);

    let packaging = packaging(spec, live, &skipped);
    let mut hashed = status.inventory.hashed.clone();
    let artifact = if skipped.covers("code") {
        Ok(None)
    } else {
        let deployed = live.and_then(|live| Deployed::if_running(live, status, &packaging));
        artifact(sources, expanded, &packaging, deployed, &mut hashed).await
    };

    let desired = Desired {
        location,
        policy: Policy {
            owner,
            adoption: spec.adoption_policy.unwrap_or_default(),
            adopt_from: spec.adopt_from.clone(),
            management: spec.management_policy.unwrap_or_default(),
            ignored,
        },
        config,
        unresolved,
        artifact,
        is_image: spec.code.as_ref().is_some_and(|code| code.image.is_some()),
        packaging,
        attachments,
        publish: spec.publishes(),
        history_limit: spec.version_history_limit,
        rollouts: spec
            .aliases
            .iter()
            .filter_map(|alias| Some((alias.name.clone(), alias.rollout.clone()?)))
            .collect(),
    };
    (desired, hashed)
}

fn ignored_paths(spec: &FunctionSpec) -> Ignored {
    let mut paths = spec.ignore_changes.clone();
    paths.extend(config::left_to_aws(spec).map(|field| field.path().to_owned()));
    Ignored(paths)
}

/// Returns the configuration, and the problem of each setting in it that could not be resolved.
async fn configuration<C: Cluster>(
    cluster: &C,
    Expanded { spec, gaps }: &Expanded,
    function_name: &str,
    skipped: &Ignored,
) -> (Config, BTreeMap<Field, Problem>) {
    let mut config = config::settings(spec, function_name);
    let mut unresolved = BTreeMap::new();
    match env::resolve(cluster, spec, skipped).await {
        Ok(env) => config.env = env,
        Err(problem) => {
            unresolved.insert(Field::Env, problem);
        }
    }
    if !skipped.covers("layers") {
        match layer::arns(cluster, &spec.layers).await {
            Ok(arns) => config.layers = arns,
            Err(problem) => {
                unresolved.insert(Field::Layers, problem);
            }
        }
    }
    for &field in Field::ALL.iter().filter(|field| !skipped.covers(field.path())) {
        if let Some(problem) = gaps.under(&format!("/{}", field.path())) {
            unresolved.insert(field, problem.clone());
        }
    }
    (config, unresolved)
}

fn packaging(spec: &FunctionSpec, live: Option<&Live>, skipped: &Ignored) -> Packaging {
    let code = spec.code.as_ref();
    Packaging {
        architecture: match live {
            Some(live) if skipped.covers("architectures") => live.code.packaging.architecture,
            _ => spec.architecture(),
        },
        storage: code.and_then(|code| code.s3_object_storage_mode).unwrap_or_default(),
        kms_key_arn: code.and_then(|code| code.source_kms_key_arn.clone()),
    }
}

/// Returns `None` if the spec has no code.
async fn artifact<C: Cluster>(
    sources: &Sources<'_, C>,
    Expanded { spec, gaps }: &Expanded,
    packaging: &Packaging,
    deployed: Option<Deployed>,
    hashed: &mut Option<Hashed>,
) -> Result<Option<Artifact>, Problem> {
    let Some(code) = &spec.code else { return Ok(None) };
    // A function is created with its signing requirement, so no code is sent until that is known.
    if let Some(problem) = gaps.under("/code").or(gaps.under("/codeSigningConfigArn")) {
        return Err(problem.clone());
    }
    code::resolve(sources, code, packaging.architecture, deployed, hashed).await.map(Some)
}
