//! Connecting to the cluster and to AWS. What is missing is named, with what to do about it.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, anyhow, bail};
use k8s_openapi::api::core::v1::Namespace;
use kube::api::ListParams;
use kube::{Api, Client};
use tokio::sync::mpsc::UnboundedReceiver;

use super::Settings;
use super::context::Context;
use super::foreign::Kinds;
use super::kubernetes::{api, call};
use super::watch::{Metadata, Target, targets};
use crate::aws::Aws;
use crate::metrics::Metrics;

/// Also returns the watches that passes come to ask for.
pub async fn connect(
    settings: Settings,
    metrics: Arc<Metrics>,
) -> anyhow::Result<(Context, UnboundedReceiver<Target>)> {
    let client = cluster().await?;
    check_watches(&client, &settings).await?;
    let cluster_id = match &settings.cluster_id {
        Some(id) => id.clone(),
        None => cluster_uid(&client).await?,
    };
    let aws = Aws::connect(settings.aws.clone(), Arc::clone(&metrics))
        .await
        .map_err(anyhow::Error::msg)?;
    let (kinds, to_watch) = Kinds::new();
    Ok((Context::new(settings, cluster_id, client, aws, metrics, kinds), to_watch))
}

async fn cluster() -> anyhow::Result<Client> {
    let cure = "point KUBECONFIG at a kubeconfig, or run in a Pod with a service account";
    let mut config = (kube::Config::infer().await)
        .map_err(|error| anyhow!("no cluster is configured: {cure} ({error})"))?;
    // Passes have their own backoff, and each must start from a fresh read.
    config.default_retry = false;
    // Ends a list that hangs. The API server ends each watch sooner than this.
    config.read_timeout = Some(Duration::from_secs(310));
    let url = config.cluster_url.clone();
    let client = Client::try_from(config).context("the kubeconfig cannot be used")?;
    if let Err(problem) =
        call(&format!("reach the cluster at {url}"), client.apiserver_version()).await
    {
        bail!("{}; check that it is up, or {cure}", problem.message);
    }
    Ok(client)
}

/// A watch would try for ever, so what it cannot list is found out here.
async fn check_watches(client: &Client, settings: &Settings) -> anyhow::Result<()> {
    // A listed namespace may have been deleted, with its Roles: that is no reason not to start.
    let vital = |target: &Target| target.kind.is_some() || target.namespace.is_empty();
    for target in targets(settings).into_iter().filter(vital) {
        let api = api::<Metadata>(client, &target.resource, &target.namespace);
        let params = ListParams {
            label_selector: target.selector.clone(),
            ..ListParams::default().limit(1)
        };
        let list = async {
            match api.list(&params).await {
                Err(kube::Error::Api(status)) if status.code == 404 => Ok(Some(format!(
                    "the cluster has no CRD for {}: run `lambda-operator crds | kubectl apply --server-side -f -`",
                    target.resource.kind
                ))),
                Err(kube::Error::Api(status)) if status.code == 400 => Ok(Some(format!(
                    "--selector is no label selector ({}): write it like shard=a or 'team in (a,b)'",
                    status.message
                ))),
                other => other.map(|_| None),
            }
        };
        let doing = format!("list {}", target.resource.plural);
        if let Some(fault) =
            call(&doing, list).await.unwrap_or_else(|problem| Some(problem.message))
        {
            bail!(fault);
        }
    }
    Ok(())
}

pub async fn cluster_uid(client: &Client) -> anyhow::Result<String> {
    let api = Api::<Namespace>::all(client.clone());
    let namespace = call("read the namespace kube-system", api.get("kube-system")).await;
    let namespace =
        namespace.map_err(|problem| anyhow!("{}; or pass --cluster-id", problem.message))?;
    namespace.metadata.uid.context("kube-system has no uid: pass --cluster-id")
}
