//! The artifact behind `code.sourceRef`.
//!
//! Flux's source-controller serves the content of a source, such as a Git repository, as an
//! *archive*. That is downloaded, verified against the digest that Flux states, and made a zip.

use bytes::Bytes;
use serde::Deserialize;

use super::archive::{self, ArchiveError, LIMITS, Modes};
use super::artifacts::Pools;
use super::cluster::{Cluster, ObjectId};
use super::deployed::Deployed;
use super::download::FluxArtifact;
use crate::api::code::{FLUX_API_VERSION, SourceRef};
use crate::api::status::Source;
use crate::blocking;
use crate::limits::{FLUX_FIELD_BYTES, KIB};
use crate::model::code::{Artifact, Package, ZipBytes};
use crate::model::digest::Digest;
use crate::model::problem::{Problem, Reason};

/// Reads what Flux last fetched for a source.
pub async fn read<C: Cluster>(cluster: &C, from: &SourceRef) -> Result<FluxArtifact, Problem> {
    let what = describe(from);
    let waiting = |why: &str| {
        let message =
            format!("waiting for {what}, which spec.code.sourceRef names and which {why}");
        Reason::DependencyMissing.because(message).unpolled()
    };
    let object = cluster
        .object(ObjectId { api_version: FLUX_API_VERSION, kind: &from.kind, name: &from.name })
        .await?;
    let object = object
        .ok_or_else(|| waiting("does not exist: install Flux, and create it in this namespace"))?;
    // Until Flux has seen an edit, the artifact is still that of the previous branch or tag.
    let observed = object.pointer("/status/observedGeneration");
    if observed.is_some() && observed != object.pointer("/metadata/generation") {
        return Err(waiting("Flux has not fetched since its last edit: see its status"));
    }
    let stored = (object.pointer("/status/artifact"))
        .and_then(|artifact| FluxArtifact::deserialize(artifact).ok())
        .ok_or_else(|| waiting("has no artifact yet: see its status"))?;
    let FluxArtifact { url, digest, revision, .. } = &stored;
    if [url, digest, revision].iter().any(|field| field.len() > FLUX_FIELD_BYTES) {
        let message = format!(
            "the artifact of {what} has a url, digest or revision of over {} KiB: correct its \
             status",
            FLUX_FIELD_BYTES / KIB
        );
        return Err(Reason::InvalidValue.because(message).unpolled());
    }
    Ok(stored)
}

/// Returns the zip of `from.path` in the `stored` archive. Nothing is downloaded if the deployed
/// code came from that same path and archive.
pub(super) async fn artifact(
    pools: Pools<'_>,
    from: &SourceRef,
    stored: &FluxArtifact,
    deployed: Option<&Deployed>,
) -> Result<Artifact, Problem> {
    let path = from.path.as_deref().unwrap_or_default();
    let source = Source {
        uri: format!("{}/{}/{path}", from.kind, from.name),
        revision: Some(stored.revision.clone()),
        artifact_digest: Some(stored.digest.clone()),
        ..Source::default()
    };
    if let Some(Deployed { artifact, in_doubt: false }) = deployed
        && artifact.source.uri == source.uri
        && artifact.source.artifact_digest == source.artifact_digest
    {
        return Ok(Artifact { source, ..artifact.clone() });
    }

    let zip = zip_of(pools, stored, from).await?;
    let digest = blocking::run(|| Digest::of(&zip));
    let is_needed = !deployed.is_some_and(|deployed| deployed.runs(digest));
    Ok(Artifact { digest, source, package: is_needed.then_some(Package::Zip(ZipBytes(zip))) })
}

/// Reads the archive twice. The first time keeps nothing, and finds the room that the zip needs.
async fn zip_of(
    pools: Pools<'_>,
    stored: &FluxArtifact,
    from: &SourceRef,
) -> Result<Bytes, Problem> {
    let path = from.path.as_deref().unwrap_or_default();
    let what = &describe(from);
    let modes = if from.kind == "Bucket" { Modes::Lost } else { Modes::Kept };
    let to_problem = |error: ArchiveError| stored.problem(what, error.reason(), &error.to_string());
    let archive = stored.archive(pools, what).await?;
    let measure = async {
        let _turn = pools.turn_to_unpack(what).await?;
        blocking::run(|| archive::zip_size(&archive, path, LIMITS)).map_err(to_problem)
    };
    let key = [pools.namespace, &stored.digest, path].map(Into::into);
    let size = pools.artifacts.zip_sizes.get(key, None, measure).await?;

    let room = pools.room_for_zip(size, "the code").await?;
    let _turn = pools.turn_to_unpack(what).await?;
    let zip =
        blocking::run(|| archive::package(&archive, path, modes, LIMITS)).map_err(to_problem)?;
    Ok(room.fill(zip.into()))
}

fn describe(from: &SourceRef) -> String {
    format!("{} {}", from.kind, from.name)
}
