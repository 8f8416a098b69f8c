//! What a test does to buckets and objects.

use std::collections::HashMap;

use super::{Bucket, Checksum, Object, Version, notifications, upload};
use crate::{FakeAws, archive::Blob};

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
        upload::store(&mut self.world(), &self.scope, (bucket, key), blob, checksum)
    }

    /// The bytes of the present version, unless they are generated.
    pub fn object(&self, bucket: &str, key: &str) -> Option<Vec<u8>> {
        self.with_bucket(bucket, |it| Some(it.find(key, None).ok()?.blob.bytes()?.to_vec()))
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
