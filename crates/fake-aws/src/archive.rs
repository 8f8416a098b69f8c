//! Zip files, and the bytes of objects, which may be too many to hold.

use std::{
    convert::Infallible,
    io::{Cursor, Write},
    iter,
};

use axum::body::{Body, Bytes};
use base64::{Engine, engine::general_purpose::STANDARD};
use sha2::{Digest, Sha256};
use zip::{CompressionMethod, ZipArchive, ZipWriter, write::SimpleFileOptions};

const CHUNK: usize = 64 * 1024;

pub fn base64_of(bytes: &[u8]) -> String {
    STANDARD.encode(bytes)
}

/// The digest as Lambda spells CodeSha256 for a zip.
pub fn sha256_base64(bytes: &[u8]) -> String {
    base64_of(&Sha256::digest(bytes))
}

/// The same files always give the same bytes.
pub fn zip_of(files: &[(&str, &str)]) -> Vec<u8> {
    let options = SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored);
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, text) in files {
        zip.start_file(*path, options).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// A tiny zip whose central directory claims that it unpacks to this many bytes.
pub fn zip_declaring(unzipped_size: u32) -> Vec<u8> {
    let mut zip = zip_of(&[("padding", "x")]);
    let entry = zip.windows(4).rposition(|w| w == b"PK\x01\x02").unwrap();
    zip[entry + 24..entry + 28].copy_from_slice(&unzipped_size.to_le_bytes());
    zip
}

/// `pattern`, repeated up to `len` bytes. For ordinary contents that is once.
#[derive(Clone)]
pub struct Blob {
    pattern: Bytes,
    pub len: usize,
    pub sha256: [u8; 32],
    /// None if this is not a zip with something in it.
    pub unzipped_size: Option<u64>,
}

impl Blob {
    pub fn new(bytes: &[u8]) -> Self {
        let archive = ZipArchive::new(Cursor::new(bytes)).ok();
        let size = archive.filter(|zip| !zip.is_empty());
        let size = size.and_then(|zip| zip.decompressed_size()?.try_into().ok());
        Self {
            pattern: Bytes::copy_from_slice(bytes),
            len: bytes.len(),
            sha256: Sha256::digest(bytes).into(),
            unzipped_size: size,
        }
    }

    /// Random bytes that pass for an uncompressed zip.
    pub fn generated(len: usize) -> Self {
        let mut blob = Self {
            pattern: iter::repeat_with(|| fastrand::u8(..)).take(CHUNK).collect(),
            len,
            sha256: [0; 32],
            unzipped_size: Some(len as u64),
        };
        let hasher = blob.chunks().fold(Sha256::new(), Digest::chain_update);
        blob.sha256 = hasher.finalize().into();
        blob
    }

    /// None if the bytes are generated on the fly.
    pub fn bytes(&self) -> Option<&[u8]> {
        self.pattern.get(..self.len)
    }

    pub fn stream(&self) -> Body {
        let chunks = self.chunks().map(Ok::<_, Infallible>);
        Body::from_stream(futures::stream::iter(chunks))
    }

    fn chunks(&self) -> impl Iterator<Item = Bytes> + use<> {
        let (pattern, len) = (self.pattern.clone(), self.len);
        (0..len).step_by(CHUNK).map(move |offset| {
            let start = offset % pattern.len();
            pattern.slice(start..start + CHUNK.min(len - offset))
        })
    }
}
