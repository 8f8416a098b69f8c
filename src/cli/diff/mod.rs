//! `lambda-operator diff`
//!
//! `surveyor` plans for each manifest as the operator would, a `preview` describes that plan, and
//! `render` prints the previews.

mod concerns;
mod intent;
mod lines;
mod markdown;
mod preview;
mod pruning;
mod render;
mod role;
mod steps;
mod surveyor;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{anyhow, bail};
use kube::Client;
use tokio::time::Instant;

use self::concerns::Concern;
use self::preview::Preview;
use self::surveyor::Surveyor;
use super::aws::{BoundaryOrOff, QuotaShare, boundary_or_off, connect, deletion_policy};
use super::cluster::ClusterFlags;
use super::input::{self, ManifestPaths};
use super::output::{print, tell};
use crate::api::policy::DeletionPolicy;
use crate::cluster::{ObjectKey, ObjectKind, call, cluster_uid};
use crate::manifest::{Diagnostic, Document, Files};
use crate::metrics::Metrics;
use crate::model::problem::listing;
use crate::resolve::Artifacts;

/// Prints what a sync would do in AWS. It writes nothing.
///
/// The exit status is 0 if nothing differs, 1 if something does or is unknown, 2 on an error, and
/// 3 for what --fail-on names.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  lambda-operator diff -f functions/ --namespace shop -o markdown"
)]
pub struct Args {
    #[command(flatten)]
    input: ManifestPaths,
    /// The manifests before the change. Objects that only they have are shown as pruned
    #[arg(long, num_args = 1.., value_name = "PATH")]
    base: Vec<PathBuf>,
    /// Exit with 3 if the plan has one of these
    #[arg(long, value_delimiter = ',', value_name = "WHAT")]
    fail_on: Vec<Concern>,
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
    /// The operator's --default-deletion-policy, for --base
    #[arg(long, env = "LAMBDA_OPERATOR_DEFAULT_DELETION_POLICY", value_name = "POLICY")]
    #[arg(default_value = "Delete", value_parser = deletion_policy)]
    default_deletion_policy: DeletionPolicy,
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
    let namespace = namespace.unwrap_or("default");
    // The change may take the last object away.
    let has_a_base = !args.base.is_empty();
    let (mut files, diagnostics) =
        args.input.load(namespace.into(), client.clone(), has_a_base).await?;
    let has_faults = diagnostics.iter().any(Diagnostic::is_fault);
    if has_faults {
        tell("error: the manifests have faults");
    }
    diagnostics.iter().for_each(tell);
    if has_faults {
        return Ok(ExitCode::from(2));
    }
    if let Some(document) = files.documents.iter().find(|document| document.is_unpackaged) {
        bail!(
            "{}: {} has a source and no code yet: give diff what `lambda-operator package` prints",
            document.place(),
            document.name()
        );
    }
    let base = if has_a_base { input::read(&args.base, "--base")? } else { Vec::new() };
    let base = Files::new(base, namespace.into(), client.clone());
    let pruned = files.prune(&base);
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
    let mut previews = preview_all(&surveyor).await;
    let of_base = Surveyor { files: &base, ..surveyor };
    previews.extend(preview_pruned(&of_base, &pruned, args.default_deletion_policy).await);
    print(&render::render(&previews, args.output, client.is_some()))?;
    Ok(exit_status(&previews, &args.fail_on).into())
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

/// Previews in the order of their deletion, which is the other way round.
async fn preview_pruned(
    surveyor: &Surveyor<'_>,
    documents: &[&Document],
    default_policy: DeletionPolicy,
) -> Vec<Preview> {
    let mut previews = Vec::new();
    for kind in ObjectKind::all().rev() {
        for &document in documents.iter().filter(|document| document.own_kind() == Some(kind)) {
            let survey = async |key: &ObjectKey, preview: &mut Preview| {
                pruning::preview(surveyor, (key, document), default_policy, preview).await
            };
            previews.push(Preview {
                pruned: true,
                ..surveyor.preview_with(kind, document, survey).await
            });
        }
    }
    previews
}

fn exit_status(previews: &[Preview], fail_on: &[Concern]) -> u8 {
    let mut status = u8::from(previews.iter().any(Preview::differs));
    for concern in fail_on {
        let found = previews.iter().filter(|preview| concern.applies_to(preview));
        let found: Vec<_> = found.map(lines::name).collect();
        if !found.is_empty() {
            tell(format!("--fail-on {}: {}", <&str>::from(concern), listing(&found)));
            status = 3;
        }
    }
    if previews.iter().any(|preview| preview.error.is_some()) { 2 } else { status }
}
