//! The artifact behind `code.s3`. An object is downloaded at most once for each version or ETag.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{OnceCell, Semaphore, SemaphorePermit};
use tokio::time::timeout;

use super::Sources;
use crate::api::code::S3Object;
use crate::api::status::{Hashed, Source};
use crate::aws::{ObjectHead, Session};
use crate::model::code::{Artifact, Package, s3_uri};
use crate::model::digest::Digest;
use crate::model::problem::{Lookup, Problem, Reason};

/// Lambda takes 250 MiB unzipped, so no zip much beyond that is worth downloading.
const MAX_OBJECT_BYTES: i64 = 300 << 20;
const DOWNLOADS_AT_ONCE: usize = 4;
const PATIENCE: Duration = Duration::from_secs(2);
const MAX_CACHED: usize = 1024;

/// Lets functions that share an object share its download. Each remembers the result in its status.
pub struct HashCache {
    digests: Mutex<HashMap<String, Arc<OnceCell<Digest>>>>,
    downloads: Semaphore,
}

impl Default for HashCache {
    fn default() -> Self {
        Self { digests: Mutex::default(), downloads: Semaphore::new(DOWNLOADS_AT_ONCE) }
    }
}

impl HashCache {
    /// A pass that waited for long would keep its worker from other objects, so it comes back later.
    pub(super) async fn turn(&self, what: &str) -> Result<SemaphorePermit<'_>, Problem> {
        let turn = timeout(PATIENCE, self.downloads.acquire()).await.ok().and_then(Result::ok);
        turn.ok_or_else(|| {
            Reason::Progressing
                .because(format!("{what} waits for its turn to be downloaded"))
                .unsure()
        })
    }

    async fn digest(
        &self,
        aws: &Session,
        identity: &str,
        head: &ObjectHead,
    ) -> Result<Digest, Problem> {
        let cell = {
            let mut digests = self.digests.lock();
            if digests.len() >= MAX_CACHED {
                digests.retain(|_, cell| Arc::strong_count(cell) > 1);
            }
            Arc::clone(digests.entry(identity.to_owned()).or_default())
        };
        let download = || async {
            let _turn = self.turn(&s3_uri(&head.object)).await?;
            aws.hash(head).await
        };
        cell.get_or_try_init(download).await.copied()
    }
}

pub async fn artifact<C>(
    sources: &Sources<'_, C>,
    object: &S3Object,
    hashed: &mut Option<Hashed>,
) -> Lookup<Artifact> {
    let uri = s3_uri(object);
    let Some(head) = sources.aws.head(object).await? else {
        return Ok(None);
    };
    if head.size > MAX_OBJECT_BYTES {
        return Err(Reason::InvalidValue.because(format!(
            "{uri} has {} MiB, and Lambda takes at most 250 MiB unzipped: make it smaller, or use an image",
            head.size >> 20
        )));
    }

    let digest = match (head.digest, identity(&uri, &head)) {
        (Some(digest), _) => {
            *hashed = None;
            digest
        }
        (None, None) => sources.aws.hash(&head).await?,
        (None, Some(identity)) => {
            let remembered = hashed.as_ref().filter(|hashed| hashed.object == identity);
            let digest = match remembered.and_then(|hashed| hashed.sha256.parse().ok()) {
                Some(digest) => digest,
                None => sources.hashes.digest(sources.aws, &identity, &head).await?,
            };
            *hashed = Some(Hashed { object: identity, sha256: digest.base64() });
            digest
        }
    };
    Ok(Some(Artifact {
        digest,
        source: Source {
            uri,
            version: head.object.version.clone(),
            etag: head.etag,
            ..Source::default()
        },
        package: Some(Package::S3(head.object)),
    }))
}

/// A text that changes whenever the object's bytes do, if S3 gave anything to make one from.
fn identity(uri: &str, head: &ObjectHead) -> Option<String> {
    let version = head.object.version.as_deref().unwrap_or_default();
    let etag = head.etag.as_deref()?.trim_matches('"');
    Some(format!("{uri}?version={version}&etag={etag}"))
}
