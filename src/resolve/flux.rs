//! The artifact behind `code.sourceRef`: fetched from Flux's source-controller, and verified.

use std::time::Duration;

use bytes::Bytes;
use http_body_util::{BodyExt, Empty, LengthLimitError, Limited};
use hyper_util::client::legacy::Client;
use hyper_util::rt::TokioExecutor;
use serde::Deserialize;
use sha2::{Digest as _, Sha256, Sha384, Sha512};

use super::cluster::{Cluster, ObjectId};
use super::code::{Deployed, held};
use super::{Sources, archive};
use crate::api::code::{FLUX_API_VERSION, SourceRef};
use crate::api::status::Source;
use crate::model::code::{Artifact, Package, ZipBytes};
use crate::model::digest::Digest;
use crate::model::problem::{Problem, Reason, causes};

const MAX_DOWNLOAD_BYTES: usize = 50 << 20;
const DOWNLOAD_DEADLINE: Duration = Duration::from_mins(1);

/// `status.artifact`, which all four kinds share.
#[derive(Deserialize)]
struct Stored {
    url: String,
    digest: String,
    revision: String,
    size: Option<usize>,
}

pub async fn artifact<C: Cluster>(
    sources: &Sources<'_, C>,
    from: &SourceRef,
    deployed: Option<&Deployed>,
) -> Result<Artifact, Problem> {
    let what = format!("{} {}", from.kind, from.name);
    let stored = stored(sources.cluster, from, &what).await?;
    let path = from.path.clone().unwrap_or_default();
    let source = Source {
        uri: format!("{}/{}/{path}", from.kind, from.name),
        revision: Some(stored.revision.clone()),
        artifact_digest: Some(stored.digest.clone()),
        ..Source::default()
    };
    if let Some(Deployed { artifact, in_doubt: false }) = deployed
        && (&artifact.source.uri, &artifact.source.artifact_digest)
            == (&source.uri, &source.artifact_digest)
    {
        return Ok(Artifact { source, ..artifact.clone() });
    }

    let bad = |(reason, fault): (Reason, String)| {
        let problem =
            reason.because(format!("the artifact of {what}, at {}, {fault}", stored.revision));
        // Other bytes may come at the next try; another content comes only with a watch event.
        if reason == Reason::DigestMismatch { problem } else { problem.unpolled() }
    };
    let _turn = sources.artifacts.turn_to_unpack(&what).await?;
    let fetch = async {
        let (bytes, expected) = (download(&stored, &what).await?, stored.digest.clone());
        off_the_runtime(move || verify(&bytes, &expected).map(|()| bytes)).await.map_err(bad)
    };
    let archives = &sources.artifacts.archives;
    let bytes = archives.get((stored.url.clone(), stored.digest.clone()), None, fetch).await?;
    archives.shed(MAX_DOWNLOAD_BYTES, Bytes::len);

    let unpack = off_the_runtime(move || {
        let zip =
            archive::package(&bytes, &path, archive::LIMITS).map_err(|fault| match fault {
                archive::Fault::Nothing(_) => (Reason::DependencyMissing, fault.to_string()),
                _ => (Reason::InvalidValue, fault.to_string()),
            })?;
        Ok((Digest::of(&zip), ZipBytes(zip.into())))
    });
    let (digest, zip) = unpack.await.map_err(bad)?;
    held(sources, Artifact { digest, source, package: Some(Package::Zip(zip)) }, deployed).await
}

async fn off_the_runtime<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, (Reason, String)> + Send + 'static,
) -> Result<T, (Reason, String)> {
    let failed = |error| Err((Reason::InvalidValue, format!("cannot be unpacked: {error}")));
    tokio::task::spawn_blocking(work).await.unwrap_or_else(failed)
}

async fn stored<C: Cluster>(cluster: &C, from: &SourceRef, what: &str) -> Result<Stored, Problem> {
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
    // Its artifact is still that of the branch or tag that it named before.
    let observed = object.pointer("/status/observedGeneration");
    if observed.is_some() && observed != object.pointer("/metadata/generation") {
        return Err(waiting("Flux has not fetched since its last edit: see its status"));
    }
    let artifact =
        object.pointer("/status/artifact").and_then(|artifact| Stored::deserialize(artifact).ok());
    artifact.ok_or_else(|| waiting("has no artifact yet: see its status"))
}

async fn download(stored: &Stored, what: &str) -> Result<Bytes, Problem> {
    let too_large = || {
        let limit = MAX_DOWNLOAD_BYTES >> 20;
        let message = format!(
            "the artifact of {what} has over {limit} MiB: narrow it with Flux's spec.ignore, or deploy from S3"
        );
        Reason::InvalidValue.because(message).unpolled()
    };
    // Flux collects old artifacts, so a 404 passes like any other fault.
    let failed = |cause: String| {
        Reason::DependencyMissing.because(format!(
            "could not fetch the artifact of {what} ({cause}): if this lasts, let the operator through the NetworkPolicy of Flux's source-controller"
        )).unsure()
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

/// Follows no redirect, and sends no credentials.
async fn get(
    url: &str,
) -> Result<http::Response<hyper::body::Incoming>, Box<dyn std::error::Error + Send + Sync>> {
    let (uri, client): (http::Uri, _) = (url.parse()?, Client::builder(TokioExecutor::new()));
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

fn verify(bytes: &[u8], digest: &str) -> Result<(), (Reason, String)> {
    let (algorithm, expected) = digest.split_once(':').unwrap_or_default();
    let actual = match algorithm {
        "sha256" => hex::encode(Sha256::digest(bytes)),
        "sha384" => hex::encode(Sha384::digest(bytes)),
        "sha512" => hex::encode(Sha512::digest(bytes)),
        _ => {
            return Err((
                Reason::InvalidValue,
                format!(
                    "has a digest of the kind {algorithm:?}: have Flux use sha256, sha384 or sha512"
                ),
            ));
        }
    };
    if actual == expected {
        return Ok(());
    }
    Err((
        Reason::DigestMismatch,
        format!("does not have the digest {digest} that Flux states: it is fetched again"),
    ))
}
