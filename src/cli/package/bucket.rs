//! The bucket that the zips go to.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use crate::api::code::S3Object;
use crate::aws::Session;
use crate::model::digest::Digest;
use crate::package::{Built, Package};

pub struct Bucket {
    session: Arc<Session>,
    name: String,
    prefix: String,
    region: Mutex<Option<String>>,
    /// Two recipes may give the same bytes, which are then sent once.
    turns: Mutex<HashMap<Digest, Arc<tokio::sync::Mutex<()>>>>,
    /// Why an upload has failed. The others would fail the same way, so they are not built.
    pub refusal: OnceLock<String>,
}

pub fn key(prefix: &str, digest: Digest) -> String {
    format!("{prefix}{}.zip", digest.hex())
}

impl Bucket {
    pub fn new(session: Arc<Session>, name: &str, prefix: Option<&str>) -> Self {
        Self {
            session,
            name: name.into(),
            prefix: prefix.unwrap_or_default().into(),
            region: Mutex::default(),
            turns: Mutex::default(),
            refusal: OnceLock::new(),
        }
    }

    /// It is known once S3 has been asked for an object.
    pub fn region(&self) -> Option<String> {
        self.region.lock().clone()
    }

    /// An object that someone has overwritten is not the package. S3 also denies the question to
    /// one who may upload and not list, so any failure is left for the upload to explain.
    pub async fn has(&self, package: &Package) -> bool {
        let (head, region) = self.session.head_and_region(&self.object(package)).await;
        *self.region.lock() = Some(region);
        head.ok().flatten().is_some_and(|head| head.digest == Some(package.digest))
    }

    /// Uploads a zip unless it is there, and returns whether it did.
    pub async fn put(&self, Built { package, zip, .. }: &Built) -> anyhow::Result<bool> {
        let turn = Arc::clone(self.turns.lock().entry(package.digest).or_default());
        let _turn = turn.lock().await;
        if self.has(package).await {
            return Ok(false);
        }
        let region = self.region().unwrap_or_default();
        match self.session.upload(&self.object(package), &region, zip, package.digest).await {
            Ok(()) => Ok(true),
            Err(why) => anyhow::bail!("{}", self.refusal.get_or_init(|| why)),
        }
    }

    fn object(&self, package: &Package) -> S3Object {
        S3Object {
            bucket: self.name.clone(),
            key: key(&self.prefix, package.digest),
            version: None,
        }
    }
}
