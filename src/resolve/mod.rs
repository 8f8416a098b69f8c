//! From a spec, the cluster and the artifact stores to [`Desired`].
//!
//! A missing input is never an early return: it is recorded against the part that needs it, so that
//! the planner can hold up just what depends on it.

mod attachment;
mod cluster;
mod code;
mod config;
mod env;
mod image;
mod layer;
mod s3;
mod zip;

use std::collections::BTreeMap;

pub use self::attachment::declared as attachments;
pub use self::cluster::{Cluster, Data, Input, InputKind};
pub use self::layer::layer;
pub use self::s3::HashCache;
use crate::api::function::FunctionSpec;
use crate::api::status::{FunctionStatus, Hashed, Location};
use crate::aws::Session;
use crate::model::code::Packaging;
use crate::model::config::Field;
use crate::model::function::{Desired, Live, Policy};
use crate::model::ignore::Ignored;

/// Where inputs are read.
pub struct Sources<'a, C> {
    pub cluster: &'a C,
    pub aws: &'a Session,
    pub hashes: &'a HashCache,
}

/// `live` only decides which inputs need not be read: those that are ignored once the function
/// exists, and an artifact that AWS is known to run. Also returns the hash worth remembering.
pub async fn function<C: Cluster>(
    sources: &Sources<'_, C>,
    spec: &FunctionSpec,
    (location, owner): (Location, String),
    live: Option<&Live>,
    status: &FunctionStatus,
) -> (Desired, Option<Hashed>) {
    let mut ignored = Ignored(spec.ignore_changes.clone());
    ignored.0.extend(config::left_to_aws(spec).map(|field| field.path().to_owned()));
    let skipped = live.map(|_| ignored.clone()).unwrap_or_default();

    let mut config = config::settings(spec, &location.name);
    let mut unresolved = BTreeMap::new();
    match env::resolve(sources.cluster, spec, &skipped).await {
        Ok(env) => config.env = env,
        Err(problem) => drop(unresolved.insert(Field::Env, problem)),
    }
    if !skipped.covers("layers") {
        match layer::arns(sources.cluster, &spec.layers).await {
            Ok(arns) => config.layers = arns,
            Err(problem) => drop(unresolved.insert(Field::Layers, problem)),
        }
    }
    let logs_as =
        live.filter(|_| skipped.covers("loggingConfig")).map_or(&config, |live| &live.config);
    let attachments = attachment::declared(spec, &logs_as.logging.group);

    let packaging = Packaging {
        architecture: match live {
            Some(live) if skipped.covers("architectures") => live.code.packaging.architecture,
            _ => spec.architecture(),
        },
        storage: spec.code.as_ref().and_then(|c| c.s3_object_storage_mode).unwrap_or_default(),
        kms_key_arn: spec.code.as_ref().and_then(|c| c.source_kms_key_arn.clone()),
    };
    let mut hashed = status.inventory.hashed.clone();
    let artifact = match &spec.code {
        Some(code) if !skipped.covers("code") => {
            let deployed = live.and_then(|live| code::Deployed::by(live, status, &packaging));
            let artifact =
                code::resolve(sources, code, packaging.architecture, deployed, &mut hashed);
            artifact.await.map(Some)
        }
        _ => Ok(None),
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
    };
    (desired, hashed)
}
