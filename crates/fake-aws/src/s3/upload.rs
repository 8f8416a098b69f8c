//! PutObject, in one part.

use axum::response::Response;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::{Checksum, Object, Stored, Version, addressed};
use crate::{
    archive::{Blob, base64_of},
    wire::{Error, Request, Result, reply},
    world::{Scope, World},
};

pub fn put(world: &mut World, request: &Request) -> Result<Response> {
    if request.header("content-encoding").is_some_and(|it| it.contains("aws-chunked")) {
        return Err(Error::unimplemented("aws-chunked"));
    }
    let scope = addressed(world, request)?.scope.clone();
    let blob = Blob::new(&request.object);
    let checksum = match request.header("x-amz-checksum-sha256") {
        None => Checksum::None,
        Some(sent) if sent == base64_of(&blob.sha256) => Checksum::FullObject,
        Some(_) => {
            let message = "The SHA256 you specified did not match the calculated checksum.";
            return Err(Error::new(400, "BadDigest", message));
        }
    };
    let object = store(world, &scope, (&request.labels[0], &request.labels[1]), blob, checksum);
    let mut response = reply(200, "application/xml", "");
    let version = object.version_id.map(|id| ("x-amz-version-id", id));
    for (name, value) in [("etag", object.etag)].into_iter().chain(version) {
        response.headers_mut().insert(name, value.parse().unwrap());
    }
    Ok(response)
}

pub fn store(
    world: &mut World,
    scope: &Scope,
    (name, key): (&str, &str),
    blob: Blob,
    checksum: Checksum,
) -> Object {
    // Like the MD5 that S3 uses, the ETag follows the contents but does not give their SHA-256.
    let etag = hex::encode(&Sha256::digest(blob.sha256)[..16]);
    let parts = if checksum == Checksum::Composite { "-1" } else { "" };
    let checksum_headers = checksum_headers(&blob, checksum);
    let bucket = world.buckets.get_mut(name).expect("no such bucket");
    let id = bucket.new_version_id();
    let object = Object {
        version_id: id.clone(),
        etag: format!("\"{etag}{parts}\""),
        sha256: base64_of(&blob.sha256),
    };
    let stored = Some(Stored { object: object.clone(), blob, checksum_headers });
    bucket.push(key, Version { id, stored });
    let detail = json!({"bucket": {"name": name}, "object": {"key": key, "etag": etag}});
    world.announce(scope, ("aws.s3", "Object Created"), &detail);
    object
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
