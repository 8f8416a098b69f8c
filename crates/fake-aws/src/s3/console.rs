//! What a test does to buckets and objects.

use std::collections::HashMap;

use serde_json::json;
use sha2::{Digest, Sha256};

use super::{Bucket, Checksum, Object, Stored, Version, notifications};
use crate::{
    FakeAws,
    archive::{Blob, base64_of},
};

impl FakeAws {
    pub fn add_bucket(&self, name: &str) {
        self.insert_bucket(name, false);
    }

    pub fn add_versioned_bucket(&self, name: &str) {
        self.insert_bucket(name, true);
    }

    /// Its objects and notifications go with it.
    pub fn delete_bucket(&self, name: &str) {
        self.world().buckets.remove(name).expect("no such bucket");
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
        let bucket = Bucket {
            scope: self.scope.clone(),
            versioned,
            listable: true,
            keys: HashMap::new(),
            notifications: notifications::NONE.to_owned(),
        };
        self.world().buckets.insert(name.to_owned(), bucket);
    }

    pub(super) fn with_bucket<T>(&self, name: &str, action: impl FnOnce(&mut Bucket) -> T) -> T {
        action(self.world().buckets.get_mut(name).expect("no such bucket"))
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
