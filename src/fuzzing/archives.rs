//! The target for Flux's artifacts. Its input is a tar that is not yet compressed, as a fuzzer
//! would rarely get past gzip's checksum.

use std::io::{self, Cursor, Read};

use flate2::Compression;
use flate2::read::GzEncoder;
use tar::{Builder, Header};

use super::target::Target;
use crate::resolve::archive::{self, LIMITS, Modes};

const BLOCK_BYTES: usize = 512;
/// What ends a zip, which `zip_size` does not count.
const END_OF_ZIP_BYTES: usize = 22;

pub const ARCHIVES: Target =
    Target { name: "archives", run, examples: || example().into_iter().collect() };

fn example() -> io::Result<Vec<u8>> {
    let mut tar = Builder::new(Vec::new());
    for path in ["app/main.py", "app/lib/x", "README", &format!("app/{}", "long".repeat(30))] {
        let mut header = Header::new_gnu();
        header.set_size(4);
        header.set_mode(0o700);
        tar.append_pax_extensions([("comment", b"any".as_slice())])?;
        tar.append_data(&mut header, path, b"text".as_slice())?;
    }
    tar.into_inner()
}

fn run(tar: &[u8]) {
    let mut compressed = Vec::new();
    let mut encoder = GzEncoder::new(Cursor::new(with_checksums(tar)), Compression::none());
    assert!(encoder.read_to_end(&mut compressed).is_ok());
    for (artifact, path) in [(&*compressed, ""), (&compressed, "./app/"), (tar, "")] {
        let Ok(zip) = archive::package(artifact, path, Modes::Lost, LIMITS) else { continue };
        let reserved = archive::zip_size(artifact, path, LIMITS).unwrap_or_default();
        assert!(zip.len() <= reserved + END_OF_ZIP_BYTES, "it takes more than was set aside");
        // A zip that came with the artifact is passed on as it is.
        if !tar.windows(4).any(|bytes| bytes == b"PK\x03\x04") && artifact != tar {
            assert_eq!(stays_inside(zip).ok(), Some(true));
        }
    }
}

/// Corrects the checksum of each block that looks like a header.
fn with_checksums(tar: &[u8]) -> Vec<u8> {
    let mut tar = tar.to_vec();
    for block in tar.chunks_exact_mut(BLOCK_BYTES) {
        let mut header = Header::from_byte_slice(block).clone();
        if header.as_gnu().is_some() || header.as_ustar().is_some() {
            header.set_cksum();
            block.copy_from_slice(header.as_bytes());
        }
    }
    tar
}

fn stays_inside(zip: Vec<u8>) -> zip::result::ZipResult<bool> {
    let mut zip = zip::ZipArchive::new(Cursor::new(zip))?;
    for index in 0..zip.len() {
        if zip.by_index(index)?.enclosed_name().is_none() {
            return Ok(false);
        }
    }
    Ok(true)
}
