//! Downloading an archive from Flux's source-controller, and verifying its digest.

use std::error::Error;
use std::time::Duration;

use bytes::Bytes;
use http_body_util::{BodyExt, Empty};
use hyper::body::{Body, Incoming};
use hyper_util::client::legacy::Client;
use hyper_util::rt::TokioExecutor;
use serde::Deserialize;
use sha2::{Digest as _, Sha256, Sha384, Sha512};
use tokio::time::timeout;

use super::artifacts::Pools;
use crate::blocking;
use crate::limits::{ARCHIVE_BYTES, MIB};
use crate::model::problem::{Problem, Reason, causes};

/// source-controller serves a file from its disk, so it starts to answer at once or not at all.
const ANSWER_DEADLINE: Duration = Duration::from_secs(10);
const BODY_DEADLINE: Duration = Duration::from_mins(1);

/// A source's `status.artifact`, which is the same in all four kinds of source.
#[derive(Clone, Deserialize, Hash)]
pub struct FluxArtifact {
    pub url: String,
    pub digest: String,
    pub revision: String,
    size: Option<usize>,
}

impl FluxArtifact {
    /// Returns a problem with the archive's content. `what` is the source's kind and name, and
    /// `cause` completes a sentence whose subject is the artifact.
    pub fn problem(&self, what: &str, reason: Reason, cause: &str) -> Problem {
        let revision = &self.revision;
        let problem = reason.because(format!("the artifact of {what}, at {revision}, {cause}"));
        // Another download may bring the right bytes, but new content comes with a watch event.
        if reason == Reason::DigestMismatch { problem } else { problem.unpolled() }
    }

    /// Returns the archive from the cache, or else downloads and verifies it.
    pub(super) async fn archive(&self, pools: Pools<'_>, what: &str) -> Result<Bytes, Problem> {
        let fetch = async {
            let bytes = self.download(pools, what).await?;
            blocking::run(|| self.verify(&bytes, what))?;
            Ok(bytes)
        };
        let key = [pools.namespace, &self.url, &self.digest].map(Into::into);
        pools.artifacts.archives.get(key, None, fetch).await
    }

    async fn download(&self, pools: Pools<'_>, what: &str) -> Result<Bytes, Problem> {
        if self.size.is_some_and(|size| size > ARCHIVE_BYTES) {
            return Err(too_large(what));
        }
        let response = (timeout(ANSWER_DEADLINE, get(&self.url)).await)
            .map_err(|_| failed(what, "timed out"))?
            .map_err(|error| failed(what, &causes(error.as_ref())))?;
        if !response.status().is_success() {
            return Err(failed(what, &format!("HTTP {}", response.status())));
        }
        // Room is taken only now, so that a server which never answers uses none.
        let announced = response.body().size_hint().exact().map(usize::try_from);
        let length = announced.map_or(ARCHIVE_BYTES, |length| length.unwrap_or(usize::MAX));
        if length > ARCHIVE_BYTES {
            return Err(too_large(what));
        }
        let room = pools.room_for_archive(length, what).await?;
        let bytes = (timeout(BODY_DEADLINE, read(response.into_body(), length, what)).await)
            .map_err(|_| failed(what, "timed out"))??;
        Ok(room.fill(bytes.into()))
    }

    fn verify(&self, bytes: &[u8], what: &str) -> Result<(), Problem> {
        let digest = &self.digest;
        let (algorithm, expected) = digest.split_once(':').unwrap_or_default();
        let actual = match algorithm {
            "sha256" => hex::encode(Sha256::digest(bytes)),
            "sha384" => hex::encode(Sha384::digest(bytes)),
            "sha512" => hex::encode(Sha512::digest(bytes)),
            _ => {
                let cause = format!(
                    "has a digest of the kind {algorithm:?}: have Flux use sha256, sha384 or sha512"
                );
                return Err(self.problem(what, Reason::InvalidValue, &cause));
            }
        };
        if actual == expected {
            return Ok(());
        }
        let cause =
            format!("does not have the digest {digest} that Flux states: it is fetched again");
        Err(self.problem(what, Reason::DigestMismatch, &cause))
    }
}

/// Reads a body of at most `length` bytes into one buffer.
async fn read(mut body: Incoming, length: usize, what: &str) -> Result<Vec<u8>, Problem> {
    let mut bytes = Vec::with_capacity(length);
    while let Some(frame) = body.frame().await {
        let frame = frame.map_err(|error| failed(what, &causes(&error)))?;
        let data = frame.into_data().unwrap_or_default();
        if bytes.len() + data.len() > length {
            return Err(too_large(what));
        }
        bytes.extend_from_slice(&data);
    }
    Ok(bytes)
}

/// Sends a GET that follows no redirect and carries no credentials.
async fn get(url: &str) -> Result<http::Response<Incoming>, Box<dyn Error + Send + Sync>> {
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

fn too_large(what: &str) -> Problem {
    let message = format!(
        "the artifact of {what} has over {} MiB: narrow it with Flux's spec.ignore, or deploy \
         from S3",
        ARCHIVE_BYTES / MIB
    );
    Reason::InvalidValue.because(message).unpolled()
}

/// Flux garbage-collects old artifacts, so a 404 is as temporary as any other failure.
fn failed(what: &str, cause: &str) -> Problem {
    let message = format!(
        "could not fetch the artifact of {what} ({cause}): if this lasts, let the operator \
         through the NetworkPolicy of Flux's source-controller or source-watcher"
    );
    Reason::DependencyMissing.because(message).unsure()
}
