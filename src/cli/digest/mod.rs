//! `lambda-operator digest`

mod folder;
mod ignored;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, anyhow, bail};
use sha2::{Digest as _, Sha256};

use self::folder::Listing;
use self::ignored::flux_ignores;
use super::aws::connect;
use super::output::{print, tell};
use crate::api::code::S3Object;
use crate::manifest::limits::MAX_ZIP_BYTES;
use crate::model::digest::Digest;
use crate::model::problem::listing;
use crate::resolve::zip::{self, Files};

const CHUNK_BYTES: usize = 1 << 16;

/// Prints the value for code.sha256.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lambda-operator digest s3://artifacts/orders.zip")]
pub struct Args {
    /// A zip; a folder, as code.sourceRef would zip it; or s3://BUCKET/KEY
    #[arg(value_name = "PATH|S3-URI")]
    artifact: String,
}

pub async fn run(args: &Args) -> anyhow::Result<()> {
    let path = Path::new(&args.artifact);
    let digest = match args.artifact.strip_prefix("s3://") {
        Some(rest) => of_object(rest).await,
        None if path.is_dir() => of_folder(path),
        None => of_file(path),
    };
    print(&format!("{}\n", digest.with_context(|| args.artifact.clone())?.hex()))
}

async fn of_object(bucket_and_key: &str) -> anyhow::Result<Digest> {
    let (bucket, key) = bucket_and_key
        .split_once('/')
        .filter(|(_, key)| !key.is_empty())
        .context("write s3://BUCKET/KEY")?;
    let aws = connect(None, 100).await?.session(None, None).await;
    let object = S3Object { bucket: bucket.into(), key: key.into(), version: None };
    let head = aws
        .head(&object)
        .await
        .map_err(|problem| anyhow!(problem.message))?
        .context("there is no such object")?;
    match head.digest {
        Some(digest) => Ok(digest),
        None => aws.hash(&head).await.map_err(|problem| anyhow!(problem.message)),
    }
}

fn of_file(path: &Path) -> anyhow::Result<Digest> {
    let too_large = || {
        let limit = MAX_ZIP_BYTES >> 20;
        anyhow!("it has over {limit} MiB, which Lambda never takes as a zip: deploy an image")
    };
    let file = File::open(path)?;
    if file.metadata()?.len() > MAX_ZIP_BYTES {
        return Err(too_large());
    }
    let mut file = file.take(MAX_ZIP_BYTES + 1);
    let mut hasher = Sha256::new();
    let mut chunk = next_chunk(&mut file)?;
    if !zip::is_zip(&chunk) {
        bail!("it is no zip: name the zip that is deployed, or the folder that is zipped");
    }
    while !chunk.is_empty() {
        hasher.update(&chunk);
        chunk = next_chunk(&mut file)?;
    }
    // A pipe does not tell its size.
    if file.limit() == 0 { Err(too_large()) } else { Ok(hasher.into()) }
}

fn next_chunk(file: &mut impl Read) -> std::io::Result<Vec<u8>> {
    let mut chunk = Vec::with_capacity(CHUNK_BYTES);
    file.take(CHUNK_BYTES as u64).read_to_end(&mut chunk)?;
    Ok(chunk)
}

fn of_folder(folder: &Path) -> anyhow::Result<Digest> {
    let Listing { mut files, links } = folder::list(folder)?;
    if !links.is_empty() {
        tell(format!(
            "warning: Flux leaves out links, and so does this digest: {}; put plain files there",
            listing(&links)
        ));
    }
    let digest = of_files(folder, &files)?;
    let ignored = files.extract_if(.., |name, _| flux_ignores(name));
    let ignored: Vec<_> = ignored.map(|(name, _)| name).collect();
    if !ignored.is_empty() {
        let rest = of_files(folder, &files).map_or_else(
            |_| "Nothing else is in the folder".into(),
            |digest| format!("Without them the digest is {}", digest.hex()),
        );
        tell(format!(
            "warning: this digest includes files that Flux leaves out by default: {}. {rest}. To \
             keep them, name them after a '!' in the source's spec.ignore",
            listing(&ignored)
        ));
    }
    Ok(digest)
}

fn of_files(folder: &Path, files: &Files) -> anyhow::Result<Digest> {
    // As with a sourceRef, a single file that is a zip is used as it is.
    if let [only] = files.keys().collect::<Vec<_>>().as_slice() {
        let path = folder.join(only);
        if zip::is_zip(&next_chunk(&mut File::open(&path)?)?) {
            return of_file(&path);
        }
    }
    let bytes = zip::build_from(files, |name, _| File::open(folder.join(name)));
    Ok(Digest::of(bytes.map_err(|error| anyhow!("it {error}"))?))
}
