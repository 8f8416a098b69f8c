//! `lambda-operator digest`

use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, anyhow, bail};
use sha2::{Digest as _, Sha256};

use super::aws::connect;
use super::output::print;
use crate::api::code::S3Object;
use crate::model::digest::Digest;
use crate::resolve::zip::{self, File, Files};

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
    let mut file = std::fs::File::open(path)?;
    let mut hasher = Sha256::new();
    let mut buffer = vec![0; 1 << 16];
    let mut is_first = true;
    loop {
        let count = file.read(&mut buffer)?;
        let chunk = buffer.get(..count).unwrap_or_default();
        if is_first && !zip::is_zip(chunk) {
            bail!("it is no zip: name the zip that is deployed, or the folder that is zipped");
        }
        is_first = false;
        if chunk.is_empty() {
            return Ok(hasher.into());
        }
        hasher.update(chunk);
    }
}

fn of_folder(folder: &Path) -> anyhow::Result<Digest> {
    let mut files = Files::new();
    let mut pending = vec![folder.to_owned()];
    while let Some(next) = pending.pop() {
        for entry in std::fs::read_dir(next)? {
            let entry = entry?;
            let path = entry.path();
            let metadata = entry.metadata()?;
            let name = path
                .strip_prefix(folder)?
                .to_str()
                .with_context(|| format!("{} is not named in UTF-8", path.display()))?;
            if metadata.is_file() {
                let executable = metadata.permissions().mode() & 0o111 != 0;
                files.insert(name.to_owned(), File { bytes: std::fs::read(&path)?, executable });
            } else if !metadata.is_dir() {
                bail!("{name} is a link or a device: put a plain file there");
            } else if name != ".git" {
                pending.push(path);
            }
        }
    }
    Ok(Digest::of(zip::package(files).map_err(|error| anyhow!("it {error}"))?))
}
