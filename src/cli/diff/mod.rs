//! `lambda-operator diff`

mod preview;
mod render;
mod surveyor;

use std::io::ErrorKind;
use std::process::ExitCode;

use anyhow::{Context, bail};
use kube::config::{Kubeconfig, KubeconfigError};
use tokio::time::Instant;

use self::surveyor::Surveyor;
use super::input::Input;
use super::pace::Share;
use crate::cluster::{ObjectKind, call, cluster_uid};
use crate::manifest::Document;
use crate::resolve::Artifacts;

/// Prints what a sync would do in AWS. It writes nothing.
///
/// The exit status is 0 if nothing differs, 1 if something does or is unknown, and 2 on an error.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  lambda-operator diff -f functions/ --namespace shop -o markdown"
)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// The namespace of objects that name none [default: that of your kubeconfig]
    #[arg(short, long)]
    namespace: Option<String>,
    /// The format
    #[arg(short, long, default_value = "text", value_name = "FORMAT")]
    output: render::Format,
    /// The operator's --cluster-id [default: as the function's owner tag has it, or the uid of kube-system]
    #[arg(long, env = "LAMBDA_OPERATOR_CLUSTER_ID", value_name = "NAME")]
    cluster_id: Option<String>,
    /// Ask no cluster, even if a kubeconfig names one
    #[arg(long)]
    no_cluster: bool,
    /// Read with your own credentials, and do not assume the role of an AWSAccount
    #[arg(long)]
    no_assume_role: bool,
    /// The operator's region, for objects that name none [default: that of your AWS settings]
    #[arg(long)]
    region: Option<String>,
    #[command(flatten)]
    share: Share,
}

/// A kubeconfig that names a cluster and cannot be used is an error, and not the lack of a cluster.
async fn cluster() -> anyhow::Result<Option<kube::Config>> {
    let names_none = match Kubeconfig::read() {
        Ok(file) => file.current_context.is_none_or(|context| context.is_empty()),
        Err(KubeconfigError::ReadConfig(error, _)) => error.kind() == ErrorKind::NotFound,
        Err(error) => matches!(error, KubeconfigError::FindPath),
    };
    match kube::Config::infer().await {
        Ok(config) => Ok(Some(config)),
        Err(_) if names_none => Ok(None),
        // The parser's own words could quote a token.
        Err(_) => {
            bail!("the kubeconfig cannot be used: see `kubectl config view`, or pass --no-cluster")
        }
    }
}

pub async fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let config = if args.no_cluster { None } else { cluster().await? };
    let namespace =
        args.namespace.clone().or(config.as_ref().map(|config| config.default_namespace.clone()));
    let client = config
        .map(kube::Client::try_from)
        .transpose()
        .context("the kubeconfig cannot be used: pass --no-cluster")?;
    let (files, faults) =
        args.input.load(namespace.unwrap_or_else(|| "default".into()), client.clone()).await?;
    if !faults.is_empty() {
        bail!(
            "the manifests have faults\n{}",
            faults.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
        );
    }
    let mut default_cluster_id = None;
    if let Some(client) = &client {
        if let Err(problem) = call("reach the cluster", client.apiserver_version()).await {
            bail!("{}: pass --no-cluster to do without it", problem.message);
        }
        default_cluster_id = cluster_uid(client).await.ok();
    }

    let aws = super::aws(args.region.as_deref(), args.share.aws_quota_percent).await?;
    let surveyor = Surveyor {
        files: &files,
        aws: &aws,
        assume_role: !args.no_assume_role,
        cluster_id: args.cluster_id.as_deref(),
        cluster_uid: default_cluster_id.as_deref(),
        artifacts: Artifacts::default(),
        began: Instant::now(),
    };
    let mut previews = Vec::new();
    for kind in ObjectKind::all() {
        let is_of_kind =
            |document: &&Document| document.is_ours() && document.kind() == kind.as_str();
        for document in files.documents.iter().filter(is_of_kind) {
            previews.extend(surveyor.preview(kind, document).await);
        }
    }
    super::print(&render::render(&previews, args.output, client.is_some())?)?;
    let worst = previews
        .iter()
        .map(|preview| if preview.error.is_some() { 2 } else { u8::from(preview.differs()) })
        .max();
    Ok(worst.unwrap_or_default().into())
}
