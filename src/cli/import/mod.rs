//! `lambda-operator import`

mod http_api;
mod read;
mod wires;

use std::collections::BTreeSet;
use std::fmt::Write;
use std::io::IsTerminal;
use std::process::ExitCode;

use anyhow::anyhow;
use serde_json::{Value, json};
use tokio::time::Instant;

use self::read::read;
use super::aws::{QuotaShare, connect};
use super::output::{print, tell, to_yaml};
use crate::aws::retry_throttled;
use crate::aws::{Session, every_page};
use crate::export::{Manifest, Variables};
use crate::manifest::{Admission, Diagnostic, Document};
use crate::model::digest::Digest;
use crate::model::problem::{Class, Problem};
use crate::model::text::printable;

/// Prints manifests for live functions, with their aliases, URLs, permissions and triggers.
///
/// To apply them changes nothing in AWS but the owner's tag. This command itself only reads.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  lambda-operator import --tag team=shop --namespace shop \
                  > functions.yaml",
    group = clap::ArgGroup::new("which").required(true),
)]
pub struct Args {
    /// The functions' names
    #[arg(group = "which", value_name = "NAME")]
    names: Vec<String>,
    /// Every function of the region
    #[arg(long, group = "which")]
    all: bool,
    /// The functions that have this tag; repeat it to ask for several at once
    #[arg(long = "tag", group = "which", value_name = "KEY=VALUE", value_parser = tag)]
    tags: Vec<(String, String)>,
    /// An HTTP API, by its id, in place of functions. Can be repeated
    #[arg(long = "http-api", group = "which", value_name = "ID")]
    http_apis: Vec<String>,
    /// Leave out schedules, event rules, subscriptions, bucket notifications and routes, and call
    /// none of their services
    #[arg(long)]
    no_triggers: bool,
    /// What to do with variables, which may be secrets
    #[arg(long, default_value = "ignore", value_name = "HOW")]
    env: Variables,
    /// The namespace to put in the manifests
    #[arg(short, long)]
    namespace: Option<String>,
    /// The functions' region [default: that of your AWS settings]
    #[arg(long)]
    region: Option<String>,
    #[command(flatten)]
    share: QuotaShare,
}

fn tag(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(key, value)| (key.into(), value.into()))
        .ok_or("write it as KEY=VALUE")
}

pub async fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let aws = connect(args.region.as_deref(), args.share.aws_quota_percent).await?;
    let aws = &aws.session(None, None).await;
    let admission = Admission::new()?;
    if !args.http_apis.is_empty() {
        return import_apis(aws, args, &admission).await;
    }
    let began = Instant::now();
    let names = function_names(aws, args).await.map_err(|problem| anyhow!(problem.message))?;

    let on_a_terminal = std::io::stderr().is_terminal();
    let mut imported = 0;
    let mut failed = 0;
    for (index, name) in names.iter().enumerate() {
        if on_a_terminal {
            eprint!("{}/{} {}", index + 1, names.len(), printable(name));
        }
        let mut snapshot = read(aws, name, &args.tags).await;
        if let (Ok(Some(function)), false) = (&mut snapshot, args.no_triggers) {
            wires::read(aws, function, began).await;
        }
        if on_a_terminal {
            eprint!("\r\x1b[K");
        }
        match snapshot {
            Ok(None) => {}
            Ok(Some(function)) => {
                let manifest = Manifest::of(&function, &metadata(name, args), args.env);
                print(&render(name, manifest, &admission)?)?;
                // Another run may well read what this one could not.
                if function.unread.iter().any(|(_, problem)| problem.class() == Class::Retry) {
                    failed += 1;
                } else {
                    imported += 1;
                }
            }
            Err(problem) => {
                tell(format!("error: {name}: {}", problem.message));
                failed += 1;
            }
        }
    }
    tell(format!("functions in {} imported: {imported}; failed: {failed}", aws.region()));
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Returns the names that the user gave, or else those of every function in the region.
async fn function_names(aws: &Session, args: &Args) -> Result<BTreeSet<String>, Problem> {
    if !args.names.is_empty() {
        return Ok(args.names.iter().cloned().collect());
    }
    let page =
        |marker: Option<String>| retry_throttled(async move || aws.functions(marker.clone()).await);
    Ok(every_page(page).await?.into_iter().map(|listed| listed.name).collect())
}

async fn import_apis(
    aws: &Session,
    args: &Args,
    admission: &Admission,
) -> anyhow::Result<ExitCode> {
    let mut status = ExitCode::SUCCESS;
    for id in &args.http_apis {
        match http_api::read(aws, id, |name| metadata(name, args)).await {
            Ok((name, manifest)) => print(&render(&name, manifest, admission)?)?,
            Err(problem) => {
                tell(format!("error: {id}: {}", problem.message));
                status = ExitCode::FAILURE;
            }
        }
    }
    Ok(status)
}

/// `name` is the one in AWS.
fn metadata(name: &str, args: &Args) -> Value {
    let name = object_name(name);
    match &args.namespace {
        Some(namespace) => json!({"name": name, "namespace": namespace}),
        None => json!({"name": name}),
    }
}

/// Returns a manifest as YAML, and warns on standard error of what it leaves out.
fn render(name: &str, manifest: Manifest, admission: &Admission) -> anyhow::Result<String> {
    let Manifest { objects, advice, mut left_out } = manifest;
    for object in &objects {
        for Diagnostic { field, message, .. } in admission.check(&Document::from(object)) {
            left_out.push(format!("{field} has to be corrected by hand: {message}"));
        }
    }
    for line in &left_out {
        tell(format!("warning: {name}: {line}"));
    }

    let mut text = String::from("---\n");
    let warnings = left_out.iter().map(|line| format!("Not imported: {line}"));
    for line in advice.into_iter().chain(warnings) {
        writeln!(text, "# {}", printable(&line))?;
    }
    let objects: Result<Vec<_>, _> = objects.iter().map(to_yaml).collect();
    Ok(text + &objects?.join("---\n"))
}

/// Makes a Kubernetes name of a function's name. One that had to change ends in a hash, so that no
/// two functions get the same name, even in separate imports.
fn object_name(function: &str) -> String {
    let name = function.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let name = name.trim_matches('-');
    if name == function {
        return name.into();
    }
    format!("{name}-{}", Digest::of(function).short(6)).trim_start_matches('-').into()
}
