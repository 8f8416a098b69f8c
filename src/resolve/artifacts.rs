//! What all reconciles share about artifacts: cached look-ups, and limits on memory.
//!
//! To download an artifact takes a *permit*, and to keep a large zip until it is uploaded takes a
//! *reservation* of its size. A reconcile that waits too long for either is requeued.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use super::cache::Cache;
use crate::aws::{ObjectHead, SessionKey};
use crate::model::code::ZipBytes;
use crate::model::digest::Digest;
use crate::model::image::Manifest;
use crate::model::problem::{Problem, Reason};

const HASHED_AT_ONCE: usize = 4;
const UNPACKED_AT_ONCE: usize = 2;
/// The memory for all zips that wait to be uploaded. The largest that Lambda takes fits in it.
const ZIP_BUDGET_BYTES: u32 = 50 << 20;
/// A zip up to this size needs no reservation, and so never waits for a large one. The limit on
/// concurrent reconciles bounds such zips well enough.
const SMALL_ZIP_BYTES: u32 = 256 << 10;
/// How long a reconcile waits for a permit or a reservation.
const MAX_WAIT: Duration = Duration::from_secs(2);

/// A cache key that includes the session, so that what one set of credentials found at a URI is
/// never shown to another.
type SessionUri = (Arc<SessionKey>, String);

/// The caches and limits. A process has one of these.
pub struct Artifacts {
    pub(super) heads: Cache<SessionUri, Option<ObjectHead>>,
    pub(super) manifests: Cache<SessionUri, Option<Manifest>>,
    /// Hashes of S3 objects, by the object's identity (URI, version and ETag). Each function also
    /// remembers its own in its status.
    pub(super) digests: Cache<SessionUri, Digest>,
    /// Flux's archives, already verified, by URL and digest.
    pub(super) archives: Cache<(String, String), Bytes>,
    hashing: Arc<Semaphore>,
    unpacking: Arc<Semaphore>,
    zip_budget: Arc<Semaphore>,
}

impl Default for Artifacts {
    fn default() -> Self {
        let minute = Duration::from_mins(1);
        Self {
            heads: Cache::with_ttl(minute),
            manifests: Cache::with_ttl(minute),
            digests: Cache::with_ttl(Duration::from_hours(1)),
            archives: Cache::with_ttl(minute),
            hashing: Arc::new(Semaphore::new(HASHED_AT_ONCE)),
            unpacking: Arc::new(Semaphore::new(UNPACKED_AT_ONCE)),
            zip_budget: Arc::new(Semaphore::new(ZIP_BUDGET_BYTES as usize)),
        }
    }
}

impl Artifacts {
    pub(super) async fn hash_permit(&self, what: &str) -> Result<OwnedSemaphorePermit, Problem> {
        acquire(&self.hashing, 1, what, "downloaded").await
    }

    pub(super) async fn unpack_permit(&self, what: &str) -> Result<OwnedSemaphorePermit, Problem> {
        acquire(&self.unpacking, 1, what, "downloaded").await
    }

    /// Reserves memory for a zip. The reservation lasts until the last clone of the returned zip is
    /// dropped.
    pub(super) async fn reserve_memory(
        &self,
        zip: ZipBytes,
        what: &str,
    ) -> Result<ZipBytes, Problem> {
        let size = u32::try_from(zip.0.len()).unwrap_or(u32::MAX).min(ZIP_BUDGET_BYTES);
        if size <= SMALL_ZIP_BYTES {
            return Ok(zip);
        }
        let reservation = acquire(&self.zip_budget, size, what, "uploaded").await?;
        Ok(ZipBytes(Bytes::from_owner(ReservedZip { zip, _reservation: reservation })))
    }
}

struct ReservedZip {
    zip: ZipBytes,
    _reservation: OwnedSemaphorePermit,
}

impl AsRef<[u8]> for ReservedZip {
    fn as_ref(&self) -> &[u8] {
        &self.zip.0
    }
}

/// Takes `count` permits, or gives up after [`MAX_WAIT`]. A reconcile that waited for long would
/// keep other objects from being reconciled, so it is requeued instead.
async fn acquire(
    semaphore: &Arc<Semaphore>,
    count: u32,
    what: &str,
    to_be: &str,
) -> Result<OwnedSemaphorePermit, Problem> {
    if let Ok(Ok(permit)) = timeout(MAX_WAIT, Arc::clone(semaphore).acquire_many_owned(count)).await
    {
        return Ok(permit);
    }
    Err(Reason::Progressing.because(format!("{what} waits for its turn to be {to_be}")).unsure())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_large_zip_waits_for_room_and_a_small_one_does_not() {
        let artifacts = Artifacts::default();
        let reserve = |size| artifacts.reserve_memory(ZipBytes(vec![0; size].into()), "the zip");
        let first = reserve(30 << 20).await.unwrap().clone();

        assert_eq!(reserve(30 << 20).await.unwrap_err().reason, Reason::Progressing);
        let _rest = reserve(20 << 20).await.unwrap();
        assert!(reserve(1000).await.is_ok());
        drop(first);
        assert!(reserve(30 << 20).await.is_ok());
    }
}
