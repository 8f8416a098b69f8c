//! S3: buckets of objects and their notifications, path-style. Any account may use any bucket.

mod console;
mod destinations;
mod entries;
pub mod notifications;
mod upload;

use std::collections::HashMap;

use axum::response::Response;

use super::{
    archive::Blob,
    rest,
    wire::{Error, Operation, Request, Result, decode, reply},
    world::{Scope, World, random_hex},
};

/// The route of a call about an object is only its method, as a key may have slashes.
#[rustfmt::skip]
pub const OPERATIONS: &[Operation] = &[
    Operation::read("HeadObject", "HEAD", read),
    Operation::read("GetObject", "GET", read),
    Operation::write("PutObject", "PUT", upload::put),
    Operation::read("GetBucketNotificationConfiguration",
        "GET /{Bucket}?notification", notifications::get),
    Operation::write("PutBucketNotificationConfiguration",
        "PUT /{Bucket}?notification", notifications::put),
];

#[derive(Clone)]
pub struct Bucket {
    pub scope: Scope,
    pub versioned: bool,
    listable: bool,
    /// Oldest first.
    keys: HashMap<String, Vec<Version>>,
    /// The document that S3 serves.
    notifications: String,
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

pub fn is_about_an_object(path: &str) -> bool {
    path.trim_matches('/').contains('/')
}

pub fn route(request: &mut Request) -> Option<&'static Operation> {
    if let Some(operation) = rest::route(OPERATIONS, request) {
        request.resource = request.labels[0].clone();
        return Some(operation);
    }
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
    let bucket = addressed(world, request)?;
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

/// The bucket of a request, if it has the Region and the owner that the request expects.
fn addressed<'a>(world: &'a World, request: &Request) -> Result<&'a Bucket> {
    let bucket = bucket(world, &request.labels[0])?;
    bucket.check_region(&request.scope.region)?;
    let owner = request.header("x-amz-expected-bucket-owner");
    if owner.is_some_and(|owner| owner != bucket.scope.account) {
        return Err(access_denied());
    }
    Ok(bucket)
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
