//! `lambda-operator import`

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::io::IsTerminal;
use std::process::ExitCode;

use anyhow::anyhow;
use serde_json::json;

use super::pace::{Share, patiently};
use crate::aws::{Session, every_page};
use crate::export::{Holdings, Manifest, Variables};
use crate::manifest::{Checker, Document};
use crate::model::attachment::{Key, Kind};
use crate::model::digest::Digest;
use crate::model::function::Live;
use crate::model::problem::{Problem, Reason};

/// Prints manifests for live functions, with all that hangs from them.
///
/// To apply them changes nothing in AWS but the owner's tag. This command itself only reads.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  lambda-operator import --tag team=shop --namespace shop > functions.yaml",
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
    share: Share,
}

fn tag(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(key, value)| (key.into(), value.into()))
        .ok_or("write it as KEY=VALUE")
}

pub async fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let aws = super::aws(args.region.as_deref(), args.share.aws_quota_percent).await?;
    let (aws, checker) = (&aws.session(None, None).await, Checker::new()?);
    let names: BTreeSet<String> = if args.names.is_empty() {
        let all =
            every_page(|marker| patiently(async move || aws.functions(marker.clone()).await)).await;
        all.map_err(|problem| anyhow!(problem.message))?
            .into_iter()
            .map(|listed| listed.name)
            .collect()
    } else {
        args.names.iter().cloned().collect()
    };

    let on_a_terminal = std::io::stderr().is_terminal();
    let (mut imported, mut failed) = (0, 0);
    for (index, name) in names.iter().enumerate() {
        if on_a_terminal {
            eprint!("{}/{} {name}", index + 1, names.len());
        }
        let read = read(aws, name, &args.tags).await;
        if on_a_terminal {
            eprint!("\r\x1b[K");
        }
        match read {
            Ok(None) => {}
            Ok(Some(function)) => {
                super::print(&document(&function, args, &checker)?)?;
                imported += 1;
            }
            Err(problem) => {
                eprintln!("error: {name}: {}", problem.message);
                failed += 1;
            }
        }
    }
    eprintln!("functions in {} imported: {imported}; failed: {failed}", aws.region());
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// `None` if it lacks one of `tags`. A function of which anything cannot be read is an error: its
/// manifest would be wrong in silence.
async fn read(
    aws: &Session,
    name: &str,
    tags: &[(String, String)],
) -> Result<Option<Holdings>, Problem> {
    let missing = || {
        Reason::DependencyMissing.because(format!(
            "there is no such function in {}: check the name and --region",
            aws.region()
        ))
    };
    if name.contains(':') {
        return Err(Reason::InvalidSpec
            .because("write the function's name alone, with no ARN or qualifier"));
    }
    let live = patiently(async || aws.function(name).await).await?.ok_or_else(missing)?;
    live.marks.clone()?;
    let has = |(key, value): &(String, String)| {
        live.attachments
            .present
            .get(&Key::tag(key))
            .is_some_and(|tag| crate::export::attachment(&tag.value) == *value)
    };
    if !tags.iter().all(has) {
        return Ok(None);
    }

    let aliases = patiently(async || aws.alias_names(name).await).await?;
    let mut found = live.attachments.clone();
    for key in keys(&live, &aliases) {
        let one = BTreeSet::from([key.clone()]);
        let read = async || {
            let found = aws.attachments(name, &one, Some(found.clone())).await;
            found.get(&key)?;
            Ok(found)
        };
        found = patiently(read).await?;
    }
    let mut mapping_tags = BTreeMap::new();
    for (_, mapping) in found.present.iter().filter(|(key, _)| key.kind == Kind::Mapping) {
        mapping.trouble.clone().filter(|trouble| trouble.unsure).map_or(Ok(()), Err)?;
        mapping_tags.insert(
            mapping.handle.clone(),
            patiently(async || aws.tags(&mapping.arn).await).await?,
        );
    }
    let has_versions = patiently(async || aws.has_versions(name).await).await?;
    Ok(Some(Holdings {
        name: name.into(),
        region: aws.region().into(),
        live,
        found,
        mapping_tags,
        has_versions,
    }))
}

/// Everything that can hang from this function.
fn keys(live: &Live, aliases: &[String]) -> Vec<Key> {
    let triggers = [Kind::Url, Kind::Permission, Kind::Mapping, Kind::InvokeConfig];
    let of_a_zip =
        [Kind::CodeSigning, Kind::RuntimeManagement].into_iter().filter(|_| !live.code.is_image);
    let own = triggers
        .into_iter()
        .chain(of_a_zip)
        .chain([Kind::Recursion])
        .map(|kind| Key::of(None, kind));
    let of_aliases = aliases.iter().flat_map(|alias| {
        triggers
            .into_iter()
            .chain([Kind::Alias, Kind::ProvisionedConcurrency])
            .map(|kind| Key::of(Some(alias), kind))
    });
    own.chain(of_aliases)
        .chain([Key::of(None, Kind::LogGroup).named(&live.config.logging.group)])
        .collect()
}

fn document(function: &Holdings, args: &Args, checker: &Checker) -> anyhow::Result<String> {
    let name = object_name(&function.name);
    let metadata = match &args.namespace {
        Some(namespace) => json!({"name": name, "namespace": namespace}),
        None => json!({"name": name}),
    };
    let mut manifest = Manifest::of(function, &metadata, args.env);
    for fault in
        manifest.objects.iter().flat_map(|object| checker.admission(&Document::new(object.clone())))
    {
        manifest
            .left_out
            .push(format!("{} has to be corrected by hand: {}", fault.field, fault.message));
    }
    let mut text = String::from("---\n");
    for line in &manifest.left_out {
        eprintln!("warning: {}: {}", function.name, line.escape_debug());
    }
    let warnings = manifest.left_out.iter().map(|line| format!("Not imported: {line}"));
    for line in manifest.advice.iter().cloned().chain(warnings) {
        writeln!(
            text,
            "# {}",
            line.replace(|c: char| c.is_control() || "\u{2028}\u{2029}".contains(c), " ")
        )?;
    }
    let objects: Result<Vec<_>, _> = manifest.objects.iter().map(serde_saphyr::to_string).collect();
    Ok(text + &objects?.join("---\n"))
}

/// A name that had to change ends in a hash, so that no two functions get the same in any import.
fn object_name(function: &str) -> String {
    let name = function.to_lowercase().replace('_', "-");
    let name = name.trim_matches('-');
    if name == function {
        return name.into();
    }
    format!("{name}-{}", Digest::of(function).short(6)).trim_start_matches('-').into()
}
