//! `lambda-operator package`
//!
//! `job` groups the objects that share a build, `worker` makes and delivers each zip, `bucket` has
//! the uploads, and `manifests` prints or edits the result.

mod bucket;
mod job;
mod manifests;
mod report;
mod worker;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, ensure};
use regex::Regex;
use tokio::signal::unix::{SignalKind, signal};
use tokio::task::JoinSet;

use self::bucket::Bucket;
use self::job::Job;
use self::manifests::Format;
use self::report::Report;
use self::worker::{Delivery, Worker};
use super::aws::connect;
use super::input::ManifestPaths;
use super::output::tell;
use crate::api::SOURCE;
use crate::manifest::Document;
use crate::package::Cache;

/// Zips and uploads the source of functions and layers.
///
/// For each object whose annotation lambda-operator.dev/source names a folder or a zip, it installs
/// the dependencies, zips it all, and uploads that under its digest unless it is there. Then it
/// prints the manifests with code.s3 and code.sha256. If anything fails, it prints and edits
/// nothing, and the exit status is 1.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  lambda-operator package -f app/ --bucket zips | kubectl apply -f \
                  -\n  lambda-operator package -f app/ --bucket zips --write"
)]
#[expect(clippy::struct_excessive_bools, reason = "they are flags")]
pub struct Args {
    #[command(flatten)]
    input: ManifestPaths,
    /// The bucket for the zips, in the functions' region
    #[arg(long, env = "LAMBDA_OPERATOR_BUCKET", value_name = "NAME", value_parser = bucket)]
    bucket: String,
    /// A folder in the bucket, such as shop/ [default: none]
    #[arg(long, value_name = "FOLDER", value_parser = prefix)]
    prefix: Option<String>,
    /// Edit the files in place of printing the manifests
    #[arg(short, long)]
    write: bool,
    /// The format of the printed manifests
    #[arg(short, long, default_value = "yaml", value_name = "FORMAT", conflicts_with = "write")]
    output: Format,
    /// Print the Secrets of the input too
    #[arg(long, conflicts_with = "write")]
    with_secrets: bool,
    /// Make no call to AWS
    #[arg(long)]
    no_upload: bool,
    /// Also keep each zip in this folder
    #[arg(long, value_name = "FOLDER")]
    save_to: Option<PathBuf>,
    /// How many to build at once [default: one for each core, from 4 to 16]
    #[arg(short, long, value_name = "COUNT", value_parser = clap::value_parser!(u8).range(1..=64))]
    jobs: Option<u8>,
    /// Where earlier builds are noted [default: lambda-operator in $XDG_CACHE_HOME or ~/.cache]
    #[arg(long, env = "LAMBDA_OPERATOR_CACHE_DIR", value_name = "FOLDER")]
    cache_dir: Option<PathBuf>,
    /// Build everything again
    #[arg(long)]
    no_cache: bool,
    /// The region in which to ask S3 first [default: that of your AWS settings]
    #[arg(long)]
    region: Option<String>,
}

fn bucket(text: &str) -> Result<String, &'static str> {
    let pattern = Regex::new("^[0-9A-Za-z][0-9A-Za-z._-]{1,61}[0-9A-Za-z]$");
    let fits = pattern.is_ok_and(|pattern| pattern.is_match(text));
    fits.then(|| text.into()).ok_or("write a bucket's name alone, and a folder in it as --prefix")
}

fn prefix(text: &str) -> Result<String, &'static str> {
    let text = text.trim_matches('/');
    let is_plain = |part: &str| {
        !["", ".", ".."].contains(&part)
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "._-=".contains(c))
    };
    match text {
        "" => Ok(String::new()),
        _ if text.len() <= 900 && text.split('/').all(is_plain) => Ok(format!("{text}/")),
        _ => Err("write at most 900 letters, digits, '.', '_', '-', '=' and '/', like shop/zips"),
    }
}

pub async fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let documents = args.input.read()?;
    let sourced = || documents.iter().filter(|document| document.source().is_some());
    ensure!(
        sourced().next().is_some(),
        "no function or layer in the input has the annotation {SOURCE}: add it, with the path of \
         the code's folder"
    );
    ensure!(
        !args.write || sourced().all(Document::is_from_a_file),
        "--write cannot edit standard input: name the files, or drop --write"
    );
    let Some(jobs) = job::all(&documents) else { return Ok(ExitCode::FAILURE) };

    // From here on a signal lets the temporary files be removed, and a write be finished.
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut tasks = JoinSet::new();
    let signal_number = tokio::select! {
        status = package(args, &documents, jobs, &mut tasks) => return status,
        _ = interrupt.recv() => 2,
        _ = terminate.recv() => 15,
    };
    tasks.shutdown().await;
    tell("stopped: no manifest was changed");
    Ok(ExitCode::from(128 + signal_number))
}

async fn package(
    args: &Args,
    documents: &[Document],
    jobs: Vec<Job>,
    tasks: &mut JoinSet<(Job, anyhow::Result<Delivery>)>,
) -> anyhow::Result<ExitCode> {
    let worker = Arc::new(worker(args, documents).await?);
    let mut report = Report::new(documents, jobs.len());
    for job in jobs {
        let (worker, lines) = (Arc::clone(&worker), report.lines());
        tasks.spawn(async move {
            let delivery = worker.deliver(&job, &lines).await;
            (job, delivery)
        });
    }
    while let Some(finished) = tasks.join_next().await {
        let (job, delivery) = finished?;
        report.add(&job, delivery);
    }
    let region = worker.bucket.as_ref().and_then(Bucket::region);
    let Some(packages) = report.finish(region.as_deref()) else { return Ok(ExitCode::FAILURE) };

    let prefix = args.prefix.as_deref().unwrap_or_default();
    let fields = manifests::fields(&packages, &args.bucket, prefix);
    if args.write {
        manifests::write(documents, &fields)?;
    } else {
        manifests::print_all(documents, &fields, args.output, args.with_secrets)?;
    }
    Ok(ExitCode::SUCCESS)
}

async fn worker(args: &Args, documents: &[Document]) -> anyhow::Result<Worker> {
    let mut bucket = None;
    if !args.no_upload {
        let session = connect(args.region.as_deref(), 100).await?.session(None, None).await;
        bucket = Some(Bucket::new(session, &args.bucket, args.prefix.as_deref()));
    }
    if let Some(folder) = &args.save_to {
        std::fs::create_dir_all(folder)
            .with_context(|| format!("--save-to {} cannot be made", folder.display()))?;
    }
    let cache = args.cache_dir.clone().or_else(usual_cache);
    let (scratch, output) = (std::env::temp_dir(), "/dev/stdout".into());
    let manifests = documents.iter().filter(|it| it.source().is_some()).map(|it| it.file().into());
    let own = manifests.chain(cache.clone()).chain(args.save_to.clone()).chain([scratch, output]);
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    Ok(Worker {
        turns: tokio::sync::Semaphore::new(args.jobs.map_or(cores.clamp(4, 16), usize::from)),
        own: own
            .filter_map(|path: PathBuf| path.canonicalize().or(std::path::absolute(path)).ok())
            .collect(),
        cache: cache.map(|folder| Cache { folder }),
        reads_cache: !args.no_cache,
        save_to: args.save_to.clone(),
        bucket,
    })
}

fn usual_cache() -> Option<PathBuf> {
    let named = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|it| it.is_absolute());
    Some(named.or_else(|| Some(std::env::home_dir()?.join(".cache")))?.join("lambda-operator"))
}
