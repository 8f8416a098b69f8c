//! `lambda-operator diff`
//!
//! `surveyor` plans for each manifest as the operator would, a `preview` describes that plan, and
//! `render` prints the previews.

mod intent;
mod lines;
mod markdown;
mod preview;
mod render;
mod role;
mod steps;
mod surveyor;

use std::process::ExitCode;

use anyhow::{anyhow, bail};
use kube::Client;
use tokio::time::Instant;

use self::preview::Preview;
use self::surveyor::Surveyor;
use super::aws::{BoundaryOrOff, QuotaShare, boundary_or_off, connect};
use super::cluster::ClusterFlags;
use super::input::ManifestPaths;
use super::output::{print, tell};
use crate::cluster::{ObjectKind, call, cluster_uid};
use crate::manifest::Diagnostic;
use crate::metrics::Metrics;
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
    input: ManifestPaths,
    /// The namespace of objects that name none [default: that of your kubeconfig]
    #[arg(short, long)]
    namespace: Option<String>,
    #[command(flatten)]
    cluster: ClusterFlags,
    /// The format
    #[arg(short, long, default_value = "text", value_name = "FORMAT")]
    output: render::Format,
    /// The operator's --cluster-id [default: as the function's owner tag has it, or the uid of
    /// kube-system]
    #[arg(long, env = "LAMBDA_OPERATOR_CLUSTER_ID", value_name = "NAME")]
    cluster_id: Option<String>,
    /// The operator's --role-boundary [default: a managed role's boundary is not compared]
    #[arg(long, env = "LAMBDA_OPERATOR_ROLE_BOUNDARY", value_name = "ARN")]
    #[arg(value_parser = boundary_or_off)]
    role_boundary: Option<BoundaryOrOff>,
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
    share: QuotaShare,
}

pub async fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let client = if args.no_cluster { Ok(None) } else { args.cluster.client().await };
    let client = client.map_err(|error| anyhow!("{error}; or pass --no-cluster"))?;
    let namespace = args.namespace.as_deref().or(client.as_ref().map(Client::default_namespace));
    let (files, diagnostics) =
        args.input.load(namespace.unwrap_or("default").into(), client.clone()).await?;
    let has_faults = diagnostics.iter().any(Diagnostic::is_fault);
    if has_faults {
        tell("error: the manifests have faults");
    }
    diagnostics.iter().for_each(tell);
    if has_faults {
        return Ok(ExitCode::from(2));
    }
    let default_cluster_id = match &client {
        Some(client) => reach_cluster(client).await?,
        None => None,
    };

    let aws = connect(args.region.as_deref(), args.share.aws_quota_percent).await?;
    let surveyor = Surveyor {
        files: &files,
        aws: &aws,
        assume_role: !args.no_assume_role,
        cluster_id: args.cluster_id.as_deref(),
        role_boundary: args.role_boundary.as_ref().and_then(Option::as_deref),
        cluster_uid: default_cluster_id.as_deref(),
        artifacts: Artifacts::new(&Metrics::default()),
        sessions: parking_lot::Mutex::default(),
        began: Instant::now(),
    };
    let previews = preview_all(&surveyor).await;
    print(&render::render(&previews, args.output, client.is_some()))?;
    Ok(previews.iter().map(exit_status).max().unwrap_or_default().into())
}

/// Checks that the cluster answers, and returns its uid if that can be read.
async fn reach_cluster(client: &Client) -> anyhow::Result<Option<String>> {
    if let Err(problem) = call("reach the cluster", client.apiserver_version()).await {
        bail!("{}: pass --no-cluster to do without it", problem.message);
    }
    Ok(cluster_uid(client).await.ok())
}

/// Previews kind by kind, so that a function finds the previews of the layers and APIs it names.
async fn preview_all(surveyor: &Surveyor<'_>) -> Vec<Preview> {
    let mut previews = Vec::new();
    for kind in ObjectKind::all() {
        for document in &surveyor.files.documents {
            if document.own_kind() == Some(kind) {
                previews.extend(surveyor.preview(kind, document).await);
            }
        }
    }
    previews
}

fn exit_status(preview: &Preview) -> u8 {
    if preview.error.is_some() { 2 } else { u8::from(preview.differs()) }
}
