//! From a `LambdaFunction`'s spec to its [`Desired`] state.
//!
//! A path of the spec is *ignored* if `ignoreChanges` lists it, or if it is left to AWS. It is
//! *skipped*, which means that its inputs are not read, only once the function exists: the creation
//! still needs them.

use std::collections::{BTreeMap, BTreeSet};

use super::cluster::Cluster;
use super::deployed::Deployed;
use super::expand::Expanded;
use super::inputs::Inputs;
use super::sources::Sources;
use super::{attachment, code, config, env, role, wire};
use crate::api::function::FunctionSpec;
use crate::api::rollout::Rollout;
use crate::api::status::{FunctionStatus, Hashed, Location};
use crate::model::code::Packaging;
use crate::model::config::{Config, Field};
use crate::model::function::{Desired, Live, Policy};
use crate::model::ignore::Ignored;
use crate::model::problem::Problem;
use crate::model::role::desired::DesiredRole;

/// Resolves a function. Also returns the hash of its S3 object, if the status should remember one.
///
/// `live` only decides which inputs need not be read: those that are ignored once the function
/// exists, an artifact that AWS is known to run, and any artifact if the function is another's.
pub async fn function<C: Cluster>(
    sources: &Sources<'_, C>,
    (expanded, inputs): (&Expanded, Inputs),
    (location, owner): (Location, String),
    live: Option<&Live>,
    status: &FunctionStatus,
) -> (Desired, Option<Hashed>) {
    let Expanded { spec, gaps } = expanded;
    let inputs = inputs.corrected(sources.cluster, expanded, live.is_some()).await;
    let skipped = &inputs.skipped;
    let policy = Policy {
        owner,
        adoption: spec.adoption_policy.unwrap_or_default(),
        adopt_from: spec.adopt_from.clone(),
        management: spec.management_policy.unwrap_or_default(),
        ignored: ignored_paths(spec),
    };

    let (config, unresolved) = configuration(expanded, &inputs, &location.name);
    let log_group = match live {
        Some(live) if policy.ignored.covers("loggingConfig") => &live.config.logging.group,
        _ => &config.logging.group,
    };
    let mut attachments = attachment::declared(spec, log_group, gaps);
    attachments.extend(wire::declared(expanded, &location, &inputs.apis));

    let in_effect = in_effect(&config, &policy.ignored, live);
    let wanted = role::wanted(expanded, &location, in_effect, &attachments);

    let packaging = packaging(spec, live, skipped);
    let mut hashed = status.inventory.hashed.clone();
    let artifact = match (&spec.code, &inputs.code) {
        _ if live.is_some_and(|live| policy.is_off_limits(live)) => Ok(None),
        (_, Err(problem)) => Err(problem.clone()),
        (Some(code), Ok(Some(input))) => {
            let deployed = live.and_then(|live| Deployed::if_running(live, status, &packaging));
            let architecture = packaging.architecture;
            let artifact =
                code::resolve(sources, (code, input), architecture, deployed, &mut hashed).await;
            artifact.map(Some)
        }
        (None, _) | (_, Ok(None)) => Ok(None),
    };

    let desired = Desired {
        location,
        policy,
        config,
        unresolved,
        artifact,
        is_image: spec.code.as_ref().is_some_and(|code| code.image.is_some()),
        packaging,
        attachments,
        role: DesiredRole { wanted, ..DesiredRole::default() },
        publish: spec.publishes(),
        history_limit: spec.version_history_limit,
        pinned: pinned_versions(spec),
        following: following_aliases(spec),
        env_sources: env::sources(spec),
        warnings: config::without_effect(spec).collect(),
    };
    (desired, hashed)
}

/// Returns the settings that the function is to run with, of which some are someone else's.
fn in_effect(config: &Config, ignored: &Ignored, live: Option<&Live>) -> Config {
    let mut config = config.clone();
    for &field in Field::ALL.iter().filter(|field| ignored.covers(field.path())) {
        if let Some(live) = live {
            config.copy(field, &live.config);
        }
    }
    config
}

fn following_aliases(spec: &FunctionSpec) -> BTreeMap<String, Option<Rollout>> {
    let following = spec.aliases.iter().filter(|alias| alias.version.is_none());
    following.map(|alias| (alias.name.clone(), alias.rollout.clone())).collect()
}

fn pinned_versions(spec: &FunctionSpec) -> BTreeSet<u64> {
    let main = spec.aliases.iter().filter_map(|alias| alias.version.as_ref());
    let splits = spec.aliases.iter().filter_map(|alias| alias.routing_config.as_ref());
    let weighted = splits.flat_map(|split| split.additional_version_weights.keys());
    main.chain(weighted).filter_map(|version| version.parse().ok()).collect()
}

fn ignored_paths(spec: &FunctionSpec) -> Ignored {
    let mut paths = spec.ignore_changes.clone();
    paths.extend(config::left_to_aws(spec).map(|field| field.path().to_owned()));
    Ignored(paths)
}

/// Returns the configuration, and the problem of each setting in it that could not be resolved.
fn configuration(
    Expanded { spec, gaps }: &Expanded,
    Inputs { skipped, env, layers, .. }: &Inputs,
    function_name: &str,
) -> (Config, BTreeMap<Field, Problem>) {
    let mut config = config::settings(spec, function_name);
    let mut unresolved = config::mistakes(spec).collect::<BTreeMap<_, _>>();
    match env {
        Ok(env) => config.env = env.clone(),
        Err(problem) => {
            unresolved.insert(Field::Env, problem.clone());
        }
    }
    match layers {
        Ok(arns) => config.layers.clone_from(arns),
        Err(problem) => {
            unresolved.insert(Field::Layers, problem.clone());
        }
    }
    unresolved.retain(|field, _| !skipped.covers(field.path()));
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
