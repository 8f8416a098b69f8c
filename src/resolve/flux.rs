//! The artifact behind `code.sourceRef`.
//!
//! Flux's source-controller serves the content of a source, such as a Git repository, as an
//! *archive*. That is downloaded, verified against the digest that Flux states, and made a zip.

use std::time::Duration;

use bytes::Bytes;
use http_body_util::{BodyExt, Empty, LengthLimitError, Limited};
use hyper_util::client::legacy::Client;
use hyper_util::rt::TokioExecutor;
use serde::Deserialize;
use sha2::{Digest as _, Sha256, Sha384, Sha512};

use super::archive::{self, ArchiveError};
use super::cluster::{Cluster, ObjectId};
use super::deployed::{Deployed, drop_or_reserve_zip};
use super::sources::Sources;
use crate::api::code::{FLUX_API_VERSION, SourceRef};
use crate::api::status::Source;
use crate::model::code::{Artifact, Package, ZipBytes};
use crate::model::digest::Digest;
use crate::model::problem::{Problem, Reason, causes};

const MAX_DOWNLOAD_BYTES: usize = 50 << 20;
const DOWNLOAD_DEADLINE: Duration = Duration::from_mins(1);

/// A source's `status.artifact`, which is the same in all four kinds of source.
#[derive(Deserialize)]
struct FluxArtifact {
    url: String,
    digest: String,
    revision: String,
    size: Option<usize>,
}

/// Why a downloaded archive cannot be used.
struct Rejection {
    reason: Reason,
    /// Completes a sentence whose subject is the artifact.
    cause: String,
}

impl Rejection {
    fn into_problem(self, what: &str, revision: &str) -> Problem {
        let Self { reason, cause } = self;
        let problem = reason.because(format!("the artifact of {what}, at {revision}, {cause}"));
        // Another download may bring the right bytes, but new content comes with a watch event.
        if reason == Reason::DigestMismatch { problem } else { problem.unpolled() }
    }
}

impl From<ArchiveError> for Rejection {
    fn from(error: ArchiveError) -> Self {
        let reason = match error {
            ArchiveError::NotFound(_) => Reason::DependencyMissing,
            ArchiveError::TooLarge(_)
            | ArchiveError::NotAFile(_)
            | ArchiveError::NotAZip(_)
            | ArchiveError::Unreadable(_)
            | ArchiveError::Zip(_) => Reason::InvalidValue,
        };
        Self { reason, cause: error.to_string() }
    }
}

/// Returns the zip of `from.path` in the source's current archive. Nothing is downloaded if the
/// deployed code came from that same path and archive.
pub async fn artifact<C: Cluster>(
    sources: &Sources<'_, C>,
    from: &SourceRef,
    deployed: Option<&Deployed>,
) -> Result<Artifact, Problem> {
    let what = format!("{} {}", from.kind, from.name);
    let stored = read_source(sources.cluster, from, &what).await?;
    let path = from.path.clone().unwrap_or_default();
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

    let _permit = sources.artifacts.unpack_permit(&what).await?;
    let bytes = verified_archive(sources, &stored, &what).await?;
    let unpack = run_blocking(move || {
        let zip = archive::package(&bytes, &path, archive::LIMITS)?;
        Ok((Digest::of(&zip), ZipBytes(zip.into())))
    });
    let (digest, zip) =
        unpack.await.map_err(|rejection| rejection.into_problem(&what, &stored.revision))?;
    let artifact = Artifact { digest, source, package: Some(Package::Zip(zip)) };
    drop_or_reserve_zip(sources.artifacts, artifact, deployed).await
}

/// Returns the archive from the cache, or else downloads and verifies it.
async fn verified_archive<C>(
    sources: &Sources<'_, C>,
    stored: &FluxArtifact,
    what: &str,
) -> Result<Bytes, Problem> {
    let fetch = async {
        let bytes = download(stored, what).await?;
        let expected = stored.digest.clone();
        let verified = run_blocking(move || verify(&bytes, &expected).map(|()| bytes)).await;
        verified.map_err(|rejection| rejection.into_problem(what, &stored.revision))
    };
    let archives = &sources.artifacts.archives;
    let bytes = archives.get((stored.url.clone(), stored.digest.clone()), None, fetch).await?;
    archives.shrink_to(MAX_DOWNLOAD_BYTES, Bytes::len);
    Ok(bytes)
}

/// Runs CPU-bound work on a thread where it blocks no other reconcile.
async fn run_blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Rejection> + Send + 'static,
) -> Result<T, Rejection> {
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|error| {
        let cause = format!("cannot be unpacked: {error}");
        Err(Rejection { reason: Reason::InvalidValue, cause })
    })
}

/// Reads what Flux last fetched for a source. `what` is the source's kind and name, for messages.
async fn read_source<C: Cluster>(
    cluster: &C,
    from: &SourceRef,
    what: &str,
) -> Result<FluxArtifact, Problem> {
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
    let artifact = object
        .pointer("/status/artifact")
        .and_then(|artifact| FluxArtifact::deserialize(artifact).ok());
    artifact.ok_or_else(|| waiting("has no artifact yet: see its status"))
}

async fn download(stored: &FluxArtifact, what: &str) -> Result<Bytes, Problem> {
    let too_large = || {
        let limit = MAX_DOWNLOAD_BYTES >> 20;
        let message = format!(
            "the artifact of {what} has over {limit} MiB: narrow it with Flux's spec.ignore, or \
             deploy from S3"
        );
        Reason::InvalidValue.because(message).unpolled()
    };
    // Flux garbage-collects old artifacts, so a 404 is as temporary as any other failure.
    let failed = |cause: String| {
        let message = format!(
            "could not fetch the artifact of {what} ({cause}): if this lasts, let the operator \
             through the NetworkPolicy of Flux's source-controller"
        );
        Reason::DependencyMissing.because(message).unsure()
    };
    if stored.size.is_some_and(|size| size > MAX_DOWNLOAD_BYTES) {
        return Err(too_large());
    }
    let fetch = async {
        let response = get(&stored.url).await.map_err(|error| failed(causes(error.as_ref())))?;
        if !response.status().is_success() {
            return Err(failed(format!("HTTP {}", response.status())));
        }
        match Limited::new(response.into_body(), MAX_DOWNLOAD_BYTES).collect().await {
            Ok(body) => Ok(body.to_bytes()),
            Err(error) if error.is::<LengthLimitError>() => Err(too_large()),
            Err(error) => Err(failed(causes(error.as_ref()))),
        }
    };
    tokio::time::timeout(DOWNLOAD_DEADLINE, fetch)
        .await
        .unwrap_or_else(|_| Err(failed("timed out".into())))
}

/// Sends a GET that follows no redirect and carries no credentials.
async fn get(
    url: &str,
) -> Result<http::Response<hyper::body::Incoming>, Box<dyn std::error::Error + Send + Sync>> {
    let uri: http::Uri = url.parse()?;
    let client = Client::builder(TokioExecutor::new());
    Ok(if uri.scheme_str() == Some("https") {
        let tls = hyper_rustls::HttpsConnectorBuilder::new()
            .with_provider_and_native_roots(rustls::crypto::aws_lc_rs::default_provider())?
            .https_only()
            .enable_http1()
            .build();
        client.build::<_, Empty<&[u8]>>(tls).get(uri).await?
    } else {
        client.build_http::<Empty<&[u8]>>().get(uri).await?
    })
}

fn verify(bytes: &[u8], digest: &str) -> Result<(), Rejection> {
    let (algorithm, expected) = digest.split_once(':').unwrap_or_default();
    let actual = match algorithm {
        "sha256" => hex::encode(Sha256::digest(bytes)),
        "sha384" => hex::encode(Sha384::digest(bytes)),
        "sha512" => hex::encode(Sha512::digest(bytes)),
        _ => {
            let cause = format!(
                "has a digest of the kind {algorithm:?}: have Flux use sha256, sha384 or sha512"
            );
            return Err(Rejection { reason: Reason::InvalidValue, cause });
        }
    };
    if actual == expected {
        return Ok(());
    }
    let cause = format!("does not have the digest {digest} that Flux states: it is fetched again");
    Err(Rejection { reason: Reason::DigestMismatch, cause })
}
