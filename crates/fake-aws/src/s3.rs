//! S3: buckets of objects, read path-style. Any account may read any bucket.

use std::collections::HashMap;

use axum::response::Response;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::{
    FakeAws,
    archive::{Blob, base64_of},
    wire::{Error, Operation, Request, Result, decode, reply},
    world::{Scope, World, random_hex},
};

pub const OPERATIONS: &[Operation] =
    &[Operation::read("HeadObject", "HEAD", read), Operation::read("GetObject", "GET", read)];

#[derive(Clone)]
pub struct Bucket {
    pub scope: Scope,
    pub versioned: bool,
    listable: bool,
    /// Oldest first.
    keys: HashMap<String, Vec<Version>>,
}

#[derive(Clone)]
struct Version {
    id: Option<String>,
    /// None for a delete marker.
    stored: Option<Stored>,
}

#[derive(Clone)]
pub struct Stored {
    pub object: Object,
    pub blob: Blob,
    checksum_headers: Vec<(&'static str, String)>,
}

/// How an object was uploaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Checksum {
    /// In one part with a SHA-256, which S3 then reports.
    FullObject,
    /// In parts with SHA-256s: S3 reports a hash of their hashes.
    Composite,
    /// With no SHA-256.
    None,
}

#[derive(Clone, Debug)]
pub struct Object {
    /// None in a bucket without versioning.
    pub version_id: Option<String>,
    /// With its quotes.
    pub etag: String,
    /// Of the whole object, in base64, whether or not S3 reports it.
    pub sha256: String,
}

pub fn route(request: &mut Request) -> Option<&'static Operation> {
    let (bucket, key) = request.path.strip_prefix('/')?.split_once('/')?;
    // Any other parameter selects another operation, such as `?attributes`.
    let plain = |(name, _): &(String, String)| name == "versionId" || name == "x-id";
    if key.is_empty() || !request.query.iter().all(plain) {
        return None;
    }
    request.labels = vec![decode(bucket), decode(key)];
    request.resource = request.labels.join("/");
    OPERATIONS.iter().find(|o| request.method == o.route)
}

fn read(world: &mut World, request: &Request) -> Result<Response> {
    if request.header("range").is_some() {
        return Err(Error::unimplemented("Range"));
    }
    let bucket = bucket(world, &request.labels[0])?;
    bucket.check_region(&request.scope.region)?;
    let owner = request.header("x-amz-expected-bucket-owner");
    if owner.is_some_and(|owner| owner != bucket.scope.account) {
        return Err(access_denied());
    }
    let stored = bucket.find(&request.labels[1], request.parameter("versionId"))?;
    let object = &stored.object;
    let is_current =
        |etag: &str| etag == "*" || object.etag.trim_matches('"') == etag.trim_matches('"');
    if request.header("if-match").is_some_and(|e| !is_current(e)) {
        let message = "At least one of the pre-conditions you specified did not hold";
        return Err(Error::new(412, "PreconditionFailed", message));
    }
    if request.header("if-none-match").is_some_and(is_current) {
        return Err(Error::new(304, "NotModified", "Not Modified"));
    }

    let mut headers =
        vec![("content-length", stored.blob.len.to_string()), ("etag", object.etag.clone())];
    headers.extend(object.version_id.clone().map(|id| ("x-amz-version-id", id)));
    if request.header("x-amz-checksum-mode") == Some("ENABLED") {
        headers.extend(stored.checksum_headers.clone());
    }
    let mut response = reply(200, "application/zip", stored.blob.stream());
    for (name, value) in headers {
        response.headers_mut().insert(name, value.parse().unwrap());
    }
    Ok(response)
}

pub fn bucket<'a>(world: &'a World, name: &str) -> Result<&'a Bucket> {
    let missing = || Error::new(404, "NoSuchBucket", "The specified bucket does not exist");
    world.buckets.get(name).ok_or_else(missing)
}

fn access_denied() -> Error {
    Error::new(403, "AccessDenied", "Access Denied")
}

impl Bucket {
    pub fn check_region(&self, region: &str) -> Result<()> {
        let own = &self.scope.region;
        if own == region {
            return Ok(());
        }
        let message = format!(
            "The bucket is in this region: {own}. Please use this region to retry the request"
        );
        Err(Error::new(301, "PermanentRedirect", message).with_header("x-amz-bucket-region", own))
    }

    pub fn find(&self, key: &str, version_id: Option<&str>) -> Result<&Stored> {
        if !self.versioned && version_id.is_some_and(|id| id != "null") {
            let message = "Invalid version id specified";
            return Err(Error::new(400, "InvalidArgument", message));
        }
        let mut versions = self.keys.get(key).into_iter().flatten();
        let version =
            versions.rfind(|v| version_id.is_none_or(|id| id == v.id.as_deref().unwrap_or("null")));
        if let Some(stored) = version.and_then(|version| version.stored.as_ref()) {
            return Ok(stored);
        }
        // Only a caller who may list the bucket is told that a key is missing.
        if !self.listable {
            return Err(access_denied());
        }
        let error = match (version_id, version) {
            (None, _) => Error::new(404, "NoSuchKey", "The specified key does not exist."),
            (_, None) => Error::new(404, "NoSuchVersion", "The specified version does not exist."),
            _ => {
                let message = "The specified method is not allowed against this resource.";
                Error::new(405, "MethodNotAllowed", message)
            }
        };
        Err(match version {
            Some(_) => error.with_header("x-amz-delete-marker", "true"),
            None => error,
        })
    }

    fn new_version_id(&self) -> Option<String> {
        self.versioned.then(|| random_hex(32))
    }

    fn push(&mut self, key: &str, version: Version) {
        let versions = self.keys.entry(key.to_owned()).or_default();
        if !self.versioned {
            versions.clear();
        }
        if self.versioned || version.stored.is_some() {
            versions.push(version);
        }
    }
}

fn checksum_headers(blob: &Blob, checksum: Checksum) -> Vec<(&'static str, String)> {
    let (name, value, kind) = match (checksum, blob.bytes()) {
        (Checksum::FullObject, _) => {
            let value = base64_of(&blob.sha256);
            ("x-amz-checksum-sha256", value, "FULL_OBJECT")
        }
        (Checksum::Composite, _) => {
            let value = base64_of(&Sha256::digest(blob.sha256)) + "-1";
            ("x-amz-checksum-sha256", value, "COMPOSITE")
        }
        // S3 adds a CRC of its own, which the SDKs verify as they download.
        (Checksum::None, Some(bytes)) => {
            let value = base64_of(&crc64_nvme(bytes).to_be_bytes());
            ("x-amz-checksum-crc64nvme", value, "FULL_OBJECT")
        }
        // Too slow to compute for a huge object, which passes for one from before S3 did that.
        (Checksum::None, None) => return Vec::new(),
    };
    vec![(name, value), ("x-amz-checksum-type", kind.to_owned())]
}

fn crc64_nvme(bytes: &[u8]) -> u64 {
    let mut crc = u64::MAX;
    for byte in bytes {
        crc ^= u64::from(*byte);
        for _ in 0..8 {
            crc = (crc >> 1) ^ ((crc & 1) * 0x9a6c_9329_ac4b_c9b5);
        }
    }
    !crc
}

impl FakeAws {
    pub fn add_bucket(&self, name: &str) {
        self.insert_bucket(name, false);
    }

    pub fn add_versioned_bucket(&self, name: &str) {
        self.insert_bucket(name, true);
    }

    /// Without the right to list, a missing key is a 403.
    pub fn set_listable(&self, bucket: &str, listable: bool) {
        self.with_bucket(bucket, |bucket| bucket.listable = listable);
    }

    pub fn put_object(&self, bucket: &str, key: &str, bytes: &[u8], checksum: Checksum) -> Object {
        self.put_blob(bucket, key, Blob::new(bytes), checksum)
    }

    /// `size` bytes that are generated as they are read, and differ with every put. Lambda takes
    /// them for a zip that unpacks to the same size.
    pub fn put_huge_object(
        &self,
        bucket: &str,
        key: &str,
        size: usize,
        checksum: Checksum,
    ) -> Object {
        self.put_blob(bucket, key, Blob::generated(size), checksum)
    }

    /// In a versioned bucket this adds a delete marker, and returns its version id.
    pub fn delete_object(&self, bucket: &str, key: &str) -> Option<String> {
        self.with_bucket(bucket, |bucket| {
            let id = bucket.new_version_id();
            let marker = Version { id: id.clone(), stored: None };
            bucket.push(key, marker);
            id
        })
    }

    pub fn delete_object_version(&self, bucket: &str, key: &str, version_id: &str) {
        self.with_bucket(bucket, |bucket| {
            let versions = bucket.keys.get_mut(key).expect("no such key");
            versions.retain(|version| version.id.as_deref() != Some(version_id));
        });
    }

    fn put_blob(&self, bucket: &str, key: &str, blob: Blob, checksum: Checksum) -> Object {
        // Like the MD5 that S3 uses, the ETag follows the contents but does not give their SHA-256.
        let etag = hex::encode(&Sha256::digest(blob.sha256)[..16]);
        let parts = if checksum == Checksum::Composite { "-1" } else { "" };
        let checksum_headers = checksum_headers(&blob, checksum);
        let detail = json!({"bucket": {"name": bucket}, "object": {"key": key, "etag": etag}});
        let object = self.with_bucket(bucket, |bucket| {
            let id = bucket.new_version_id();
            let object = Object {
                version_id: id.clone(),
                etag: format!("\"{etag}{parts}\""),
                sha256: base64_of(&blob.sha256),
            };
            let stored = Some(Stored { object: object.clone(), blob, checksum_headers });
            bucket.push(key, Version { id, stored });
            object
        });
        self.world().announce(&self.scope, ("aws.s3", "Object Created"), &detail);
        object
    }

    fn insert_bucket(&self, name: &str, versioned: bool) {
        let bucket =
            Bucket { scope: self.scope.clone(), versioned, listable: true, keys: HashMap::new() };
        self.world().buckets.insert(name.to_owned(), bucket);
    }

    fn with_bucket<T>(&self, name: &str, action: impl FnOnce(&mut Bucket) -> T) -> T {
        action(self.world().buckets.get_mut(name).expect("no such bucket"))
    }
}
