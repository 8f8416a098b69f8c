//! What `package` says on standard error, and the checks that need several packages at once.

use std::collections::{BTreeMap, HashMap};

use indicatif::{MultiProgress, ProgressBar};
use serde_json::Value;

use super::job::{Job, name};
use super::worker::Delivery;
use crate::cli::output::tell;
use crate::cli::terminal::counter;
use crate::cluster::ObjectKind;
use crate::manifest::Document;
use crate::model::problem::listing;
use crate::package::{Package, UNZIPPED_BYTES, size};

/// By the position of their objects in the input.
pub type Packages = BTreeMap<usize, Package>;

pub struct Report<'a> {
    documents: &'a [Document],
    lines: MultiProgress,
    count: ProgressBar,
    packages: Packages,
    built: usize,
    uploaded: usize,
    /// The jobs of each message, so that what is wrong with the bucket or a tool is said once.
    warnings: BTreeMap<String, Vec<String>>,
    errors: BTreeMap<String, Vec<String>>,
}

impl<'a> Report<'a> {
    pub fn new(documents: &'a [Document], jobs: usize) -> Self {
        let lines = MultiProgress::new();
        Self {
            documents,
            count: counter(&lines, jobs),
            lines,
            packages: Packages::new(),
            built: 0,
            uploaded: 0,
            warnings: BTreeMap::new(),
            errors: BTreeMap::new(),
        }
    }

    /// Returns the place on a terminal where each running job has a line.
    pub fn lines(&self) -> MultiProgress {
        self.lines.clone()
    }

    pub fn add(&mut self, job: &Job, delivery: anyhow::Result<Delivery>) {
        self.count.inc(1);
        let Delivery { package, advice, is_built, is_uploaded } = match delivery {
            Ok(delivery) => delivery,
            Err(error) => {
                return self.errors.entry(format!("{error:#}")).or_default().push(job.title());
            }
        };
        self.built += usize::from(is_built);
        self.uploaded += usize::from(is_uploaded);
        let done = match (is_built, is_uploaded) {
            (_, true) => "uploaded",
            (true, false) => "built",
            (false, false) => "unchanged",
        };
        let (digest, zipped) = (package.digest.short(12), size(package.zipped));
        self.lines.suspend(|| tell(format!("{} {done}: {digest}, {zipped}", job.title())));
        for warning in package.warnings.iter().chain(&advice) {
            self.warnings.entry(warning.clone()).or_default().push(job.title());
        }
        self.packages.extend(job.objects.iter().map(|position| (*position, package.clone())));
    }

    /// Returns the packages, unless anything has failed. `region` is the bucket's.
    pub fn finish(mut self, region: Option<&str>) -> Option<Packages> {
        self.count.finish_and_clear();
        self.check_together(region);
        for (level, messages) in [("warning", &mut self.warnings), ("error", &mut self.errors)] {
            for (message, titles) in messages {
                titles.sort();
                let mut lines = message.split('\n');
                tell(format!("{level}: {}: {}", listing(titles), lines.next().unwrap_or_default()));
                lines.for_each(|line| tell(format!("    {line}")));
            }
        }
        if !self.errors.is_empty() {
            return None;
        }
        let Self { built, uploaded, .. } = self;
        tell(format!(
            "objects: {}; zips built: {built}; uploaded: {uploaded}",
            self.packages.len()
        ));
        Some(self.packages)
    }

    fn check_together(&mut self, region: Option<&str>) {
        let packaged =
            || self.packages.iter().filter_map(|(at, it)| Some((self.documents.get(*at)?, it)));
        let layers: HashMap<_, _> = packaged()
            .filter(|(document, _)| document.own_kind() == Some(ObjectKind::LambdaLayer))
            .map(|(layer, package)| ((layer.namespace(""), layer.name()), package.unzipped))
            .collect();
        for (document, package) in packaged() {
            let spec = document.spec();
            let named = spec.get("layers").and_then(Value::as_array).into_iter().flatten();
            let named = named.filter_map(|layer| layer.get("name")?.as_str());
            let sizes =
                named.filter_map(|it| Some((it, *layers.get(&(document.namespace(""), it))?)));
            let parts: Vec<_> =
                [("its own code", package.unzipped)].into_iter().chain(sizes).collect();
            if let Some(message) = too_large_together(&parts) {
                self.errors.entry(message).or_default().push(name(document));
            }
            if let Some(message) = region.and_then(|region| in_another_region(&spec, region)) {
                self.warnings.entry(message).or_default().push(name(document));
            }
        }
    }
}

fn too_large_together(parts: &[(&str, u64)]) -> Option<String> {
    let total: u64 = parts.iter().map(|(_, bytes)| bytes).sum();
    let each: Vec<_> =
        parts.iter().map(|(part, bytes)| format!("{part} ({})", size(*bytes))).collect();
    (total >= UNZIPPED_BYTES).then(|| {
        format!(
            "it has {} unzipped with its layers, and Lambda takes less than {}. The parts are {}: \
             make one smaller, or deploy an image",
            size(total),
            size(UNZIPPED_BYTES),
            each.join(", ")
        )
    })
}

fn in_another_region(spec: &Value, of_bucket: &str) -> Option<String> {
    let region = spec.get("region")?.as_str()?;
    let is_copied = spec.pointer("/code/s3ObjectStorageMode").is_none_or(|it| it != "REFERENCE");
    (is_copied && region != of_bucket).then(|| {
        format!("Lambda takes no zip from a bucket in {of_bucket} to {region}: use a bucket there")
    })
}
