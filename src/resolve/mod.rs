//! From a spec, the cluster and the artifact stores to [`Desired`].
//!
//! A missing input is never an early return: it is recorded against the part that needs it, so that
//! the planner can hold up just what depends on it.

mod archive;
mod artifacts;
mod attachment;
mod cluster;
mod code;
mod config;
mod env;
mod expand;
mod flux;
mod image;
mod layer;
mod offline;
mod recent;
mod reference;
mod s3;
pub mod zip;

use std::collections::BTreeMap;

use tokio::time::Instant;

pub use self::artifacts::Artifacts;
pub use self::attachment::declared as attachments;
pub use self::cluster::{Cluster, Data, Input, InputKind, ObjectId};
pub use self::expand::{Gaps, expand};
pub use self::layer::layer;
pub use self::offline::faults;
pub use self::reference::values;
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
    pub artifacts: &'a Artifacts,
    /// Another pass's look-up of an artifact serves this one, if it began after this.
    pub fresh_since: Instant,
}

/// A spec with its `$(…)` expanded.
pub struct Expanded {
    pub spec: FunctionSpec,
    pub gaps: Gaps,
}

/// `live` only decides which inputs need not be read: those that are ignored once the function
/// exists, and an artifact that AWS is known to run. Also returns the hash worth remembering.
pub async fn function<C: Cluster>(
    sources: &Sources<'_, C>,
    Expanded { spec, gaps }: &Expanded,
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
    for &field in Field::ALL.iter().filter(|field| !skipped.covers(field.path())) {
        unresolved.extend(
            gaps.under(&format!("/{}", field.path())).map(|problem| (field, problem.clone())),
        );
    }
    let logs_as =
        live.filter(|_| skipped.covers("loggingConfig")).map_or(&config, |live| &live.config);
    let attachments = attachment::declared(spec, &logs_as.logging.group, gaps);
    // The function is born with its signing requirement, so no code goes without it.
    let code_gap = gaps.under("/code").or(gaps.under("/codeSigningConfigArn"));

    let packaging = Packaging {
        architecture: match live {
            Some(live) if skipped.covers("architectures") => live.code.packaging.architecture,
            _ => spec.architecture(),
        },
        storage: spec.code.as_ref().and_then(|c| c.s3_object_storage_mode).unwrap_or_default(),
        kms_key_arn: spec.code.as_ref().and_then(|c| c.source_kms_key_arn.clone()),
    };
    let mut hashed = status.inventory.hashed.clone();
    let artifact = match (spec.code.as_ref().filter(|_| !skipped.covers("code")), code_gap) {
        (Some(_), Some(problem)) => Err(problem.clone()),
        (Some(code), None) => {
            let deployed = live.and_then(|live| code::Deployed::by(live, status, &packaging));
            let artifact =
                code::resolve(sources, code, packaging.architecture, deployed, &mut hashed);
            artifact.await.map(Some)
        }
        (None, _) => Ok(None),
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
