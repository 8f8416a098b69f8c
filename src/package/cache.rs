//! What earlier runs have built, by the fingerprint of all that went into it.
//!
//! It keeps no zip: the bucket has those. So it stays small, and to lose it costs only a build.

use std::io::Write;
use std::path::PathBuf;

use super::source::Package;
use crate::model::digest::Digest;

pub struct Cache {
    pub folder: PathBuf,
}

impl Cache {
    pub fn get(&self, fingerprint: Digest) -> Option<Package> {
        serde_json::from_slice(&std::fs::read(self.file(fingerprint)).ok()?).ok()
    }

    pub fn put(&self, fingerprint: Digest, package: &Package) -> std::io::Result<()> {
        std::fs::create_dir_all(&self.folder)?;
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(&serde_json::to_vec(package)?)?;
        file.persist(self.file(fingerprint))?;
        Ok(())
    }

    fn file(&self, fingerprint: Digest) -> PathBuf {
        self.folder.join(format!("{}.json", fingerprint.hex()))
    }
}
