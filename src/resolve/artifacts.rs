//! What passes share about artifacts, and the bounds on how much of them is in memory at once.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use super::recent::Recent;
use crate::aws::{ObjectHead, SessionKey};
use crate::model::code::ZipBytes;
use crate::model::digest::Digest;
use crate::model::image::Manifest;
use crate::model::problem::{Problem, Reason};

const HASHED_AT_ONCE: usize = 4;
const UNPACKED_AT_ONCE: usize = 2;
/// For the zips that wait to be uploaded. It holds the largest that Lambda takes.
const ZIP_BYTES: u32 = 50 << 20;
/// Smaller zips are bounded well enough by the number of passes, and so wait for no large one.
const SMALL_ZIP_BYTES: u32 = 256 << 10;
const PATIENCE: Duration = Duration::from_secs(2);

/// What one set of credentials found at a URI is never shown to another.
type Place = (Arc<SessionKey>, String);

pub struct Artifacts {
    pub(super) heads: Recent<Place, Option<ObjectHead>>,
    pub(super) manifests: Recent<Place, Option<Manifest>>,
    /// By an S3 object's identity. Each function also remembers its own in its status.
    pub(super) digests: Recent<Place, Digest>,
    /// Flux's, verified, by URL and digest.
    pub(super) archives: Recent<(String, String), Bytes>,
    hashing: Arc<Semaphore>,
    unpacking: Arc<Semaphore>,
    zips: Arc<Semaphore>,
}

impl Default for Artifacts {
    fn default() -> Self {
        let minute = Duration::from_mins(1);
        Self {
            heads: Recent::kept_for(minute),
            manifests: Recent::kept_for(minute),
            digests: Recent::kept_for(Duration::from_hours(1)),
            archives: Recent::kept_for(minute),
            hashing: Arc::new(Semaphore::new(HASHED_AT_ONCE)),
            unpacking: Arc::new(Semaphore::new(UNPACKED_AT_ONCE)),
            zips: Arc::new(Semaphore::new(ZIP_BYTES as usize)),
        }
    }
}

impl Artifacts {
    pub(super) async fn turn_to_hash(&self, what: &str) -> Result<OwnedSemaphorePermit, Problem> {
        turn(&self.hashing, 1, what, "downloaded").await
    }

    pub(super) async fn turn_to_unpack(&self, what: &str) -> Result<OwnedSemaphorePermit, Problem> {
        turn(&self.unpacking, 1, what, "downloaded").await
    }

    /// The zip counts against the bound until its last copy is dropped.
    pub(super) async fn hold(&self, zip: ZipBytes, what: &str) -> Result<ZipBytes, Problem> {
        let size = u32::try_from(zip.0.len()).unwrap_or(u32::MAX).min(ZIP_BYTES);
        if size <= SMALL_ZIP_BYTES {
            return Ok(zip);
        }
        let room = turn(&self.zips, size, what, "uploaded").await?;
        Ok(ZipBytes(Bytes::from_owner(Held { zip, _room: room })))
    }
}

struct Held {
    zip: ZipBytes,
    _room: OwnedSemaphorePermit,
}

impl AsRef<[u8]> for Held {
    fn as_ref(&self) -> &[u8] {
        &self.zip.0
    }
}

/// A pass that waited for long would keep its place from other objects, so it comes back later.
async fn turn(
    of: &Arc<Semaphore>,
    count: u32,
    what: &str,
    to_be: &str,
) -> Result<OwnedSemaphorePermit, Problem> {
    let turn = timeout(PATIENCE, Arc::clone(of).acquire_many_owned(count)).await;
    let later =
        || Reason::Progressing.because(format!("{what} waits for its turn to be {to_be}")).unsure();
    turn.ok().and_then(Result::ok).ok_or_else(later)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_large_zip_waits_for_room_and_a_small_one_does_not() {
        let artifacts = Artifacts::default();
        let hold = |size| artifacts.hold(ZipBytes(vec![0; size].into()), "the zip");
        let first = hold(30 << 20).await.unwrap().clone();

        assert_eq!(hold(30 << 20).await.unwrap_err().reason, Reason::Progressing);
        let _rest = hold(20 << 20).await.unwrap();
        assert!(hold(1000).await.is_ok());
        drop(first);
        assert!(hold(30 << 20).await.is_ok());
    }
}
