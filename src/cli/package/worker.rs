//! Getting one job's zip to where it is wanted, with as little work as it takes.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use indicatif::MultiProgress;
use tokio::sync::Semaphore;

use super::bucket::{Bucket, key};
use super::job::Job;
use crate::blocking;
use crate::cli::terminal::spinner;
use crate::model::text::printable;
use crate::package::{Built, Cache, Package, Source};

pub struct Worker {
    pub turns: Semaphore,
    /// What the command itself writes to, and so must not zip.
    pub own: Vec<PathBuf>,
    pub cache: Option<Cache>,
    pub reads_cache: bool,
    pub save_to: Option<PathBuf>,
    pub bucket: Option<Bucket>,
}

pub struct Delivery {
    pub package: Package,
    /// A warning about what lies around the source, which the cache does not know.
    pub advice: Option<String>,
    pub is_built: bool,
    pub is_uploaded: bool,
}

impl Worker {
    pub async fn deliver(&self, job: &Job, lines: &MultiProgress) -> anyhow::Result<Delivery> {
        let _turn = self.turns.acquire().await?;
        if let Some(refusal) = self.bucket.as_ref().and_then(|bucket| bucket.refusal.get()) {
            bail!("{refusal}");
        }
        let line = spinner(Some(lines));
        let doing = |stage| line.set_message(format!("{}: {stage}", printable(&job.title())));
        doing("reading");
        let read = || blocking::run(|| Source::read(&job.recipe, &job.entries, &self.own));
        let source = read()?;
        let (fingerprint, advice) = (source.fingerprint, source.misplaced_list());
        let cache = self.cache.as_ref();
        if let Some(package) = cache.filter(|_| self.reads_cache).and_then(|it| it.get(fingerprint))
            && self.is_delivered(&package).await
        {
            return Ok(Delivery { package, advice, is_built: false, is_uploaded: false });
        }

        let scratch = tempfile::Builder::new().prefix("lambda-operator-").tempdir();
        let scratch = scratch.context("no temporary folder can be made: set TMPDIR")?;
        let mut built = source.build(scratch.path(), &doing).await?;
        if let Some(folder) = &self.save_to {
            blocking::run(|| save(&built, folder))
                .with_context(|| format!("its zip cannot be saved in {}", folder.display()))?;
        }
        doing("uploading");
        let is_uploaded = match &self.bucket {
            Some(bucket) => bucket.put(&built).await?,
            None => false,
        };
        // A file that was saved during the build may be in the zip, and is not in the fingerprint.
        if let Some(cache) = cache
            && built.may_be_cached
            && read().is_ok_and(|source| source.fingerprint == fingerprint)
            && let Err(error) = cache.put(fingerprint, &built.package)
        {
            built.package.warnings.push(format!(
                "{} cannot be written ({error}), so the next run builds again: pass --cache-dir",
                cache.folder.display()
            ));
        }
        blocking::run(|| drop(scratch));
        Ok(Delivery { package: built.package, advice, is_built: true, is_uploaded })
    }

    async fn is_delivered(&self, package: &Package) -> bool {
        let is_saved = self.save_to.iter().all(|it| it.join(key("", package.digest)).is_file());
        match &self.bucket {
            Some(bucket) => is_saved && bucket.has(package).await,
            None => is_saved,
        }
    }
}

fn save(built: &Built, folder: &Path) -> std::io::Result<()> {
    let copy = tempfile::NamedTempFile::new_in(folder)?;
    std::fs::copy(&built.zip, &copy)?;
    copy.persist(folder.join(key("", built.package.digest)))?;
    Ok(())
}
