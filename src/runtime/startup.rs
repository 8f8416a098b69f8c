//! Connecting to the cluster and to AWS. What is missing is named, with what to do about it.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, anyhow, bail};
use kube::Client;
use kube::api::ListParams;

use crate::aws::Aws;
use crate::cluster::{Metadata, ObjectKind, Watch, Watches, api, call, cluster_uid, connect};
use crate::metrics::Metrics;
use crate::reconcile::{Context, Settings};

/// Ends a list that hangs. The API server ends each watch sooner than this.
const READ_TIMEOUT: Duration = Duration::from_secs(310);

pub async fn connect(
    settings: Settings,
    cluster_id: Option<String>,
    metrics: Arc<Metrics>,
) -> anyhow::Result<Context> {
    let client = cluster_client().await?;
    for watch in Watches::new(&settings.namespaces, settings.selector.as_deref()).initial() {
        // A listed namespace may have been deleted, with its Roles. That is no reason not to start.
        if watch.own_kind.is_some() || watch.namespace.is_empty() {
            match check_can_list(&client, watch).await {
                Err(error) if watch.own_kind.is_some_and(ObjectKind::is_optional) => {
                    tracing::warn!("no {} is reconciled for now: {error}", watch.resource.kind);
                }
                result => result?,
            }
        }
    }
    let cluster_id = match cluster_id {
        Some(id) => id,
        None => cluster_uid(&client).await?,
    };
    let aws = Aws::connect(settings.aws.clone(), Arc::clone(&metrics)).await;
    Ok(Context::new(settings, cluster_id, client, aws.map_err(anyhow::Error::msg)?, metrics))
}

async fn cluster_client() -> anyhow::Result<Client> {
    let cure = "point KUBECONFIG at a kubeconfig, or run in a Pod with a service account";
    let config = connect::config(None, None).await?;
    let mut config = config.with_context(|| format!("no cluster is configured: {cure}"))?;
    // Each object has its own backoff, and each try must start from a fresh read.
    config.default_retry = false;
    config.read_timeout = Some(READ_TIMEOUT);
    let doing = format!("reach the cluster at {}", config.cluster_url);
    let client = connect::client(config)?;
    if let Err(problem) = call(&doing, client.apiserver_version()).await {
        bail!("{}; check that it is up, or {cure}", problem.message);
    }
    Ok(client)
}

/// A watch would try for ever, so what it cannot list is found out here.
async fn check_can_list(client: &Client, watch: &Watch) -> anyhow::Result<()> {
    let api = api::<Metadata>(client, &watch.resource, &watch.namespace);
    let mut params = ListParams::default().limit(1);
    params.label_selector.clone_from(&watch.selector);
    let list = async {
        match api.list(&params).await {
            Err(kube::Error::Api(status)) if status.code == 404 => Ok(Err(anyhow!(
                "the cluster has no CRD for {}: run `lambda-operator crds | kubectl apply \
                 --server-side -f -`",
                watch.resource.kind
            ))),
            Err(kube::Error::Api(status)) if status.code == 400 => Ok(Err(anyhow!(
                "--selector is no label selector ({}): write it like shard=a or 'team in (a,b)'",
                status.message
            ))),
            other => other.map(|_| Ok(())),
        }
    };
    let doing = format!("list {}", watch.resource.plural);
    call(&doing, list).await.map_err(|problem| anyhow!(problem.message))?
}
