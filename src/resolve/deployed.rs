//! The artifact that AWS has already, which need not be fetched or kept in memory again.

use super::artifacts::Artifacts;
use crate::api::status::{CodeStatus, FunctionStatus};
use crate::model::code::{Artifact, Package, Packaging};
use crate::model::function::{Activity, Live};
use crate::model::problem::Problem;

/// The artifact in `status.source`, while AWS still runs it and no code update is needed.
pub struct Deployed {
    pub artifact: Artifact,
    /// An update has failed or is unconfirmed, so the artifact may have to be sent again.
    pub in_doubt: bool,
}

impl Deployed {
    /// Returns the artifact that a status records. The caller must check that AWS still has it.
    pub fn from_status(status: &CodeStatus) -> Option<Self> {
        let digest = status.code_sha256.as_ref()?.parse().ok()?;
        Some(Self {
            artifact: Artifact { digest, source: status.source.clone()?, package: None },
            in_doubt: false,
        })
    }

    /// Returns the artifact that a status records, if the function runs it with this `packaging`.
    pub fn if_running(live: &Live, status: &FunctionStatus, packaging: &Packaging) -> Option<Self> {
        let Self { artifact, .. } = Self::from_status(&status.code)?;
        let runs = live.code.shows(&artifact)
            && live.code.packaging == *packaging
            && !matches!(live.activity, Activity::Down(_));
        let in_doubt =
            live.activity.failure().is_some() || !status.inventory.unconfirmed.is_empty();
        runs.then_some(Self { artifact, in_doubt })
    }
}

/// Drops the zip of an artifact that AWS runs already, and reserves memory for any other.
pub async fn drop_or_reserve_zip(
    artifacts: &Artifacts,
    mut artifact: Artifact,
    deployed: Option<&Deployed>,
) -> Result<Artifact, Problem> {
    let is_running = deployed
        .is_some_and(|deployed| !deployed.in_doubt && deployed.artifact.digest == artifact.digest);
    if let Some(Package::Zip(zip)) = artifact.package.take()
        && !is_running
    {
        artifact.package = Some(Package::Zip(artifacts.reserve_memory(zip, "the code").await?));
    }
    Ok(artifact)
}
