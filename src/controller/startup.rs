//! Connecting to the cluster and to AWS. What is missing is named, with what to do about it.

use anyhow::{Context as _, anyhow, bail};
use k8s_openapi::api::core::v1::Namespace;
use kube::api::ListParams;
use kube::{Api, Client};

use super::Settings;
use super::context::{Context, Turns};
use super::inputs::Dependents;
use super::kubernetes::call;
use super::queue::{Kind, Queue};
use super::watch::metadata_api;
use crate::aws::Aws;
use crate::resolve::HashCache;

impl Settings {
    /// The namespaces to watch; `None` stands for all.
    pub(super) fn scopes(&self) -> Vec<Option<&str>> {
        if self.namespaces.is_empty() {
            return vec![None];
        }
        self.namespaces
            .iter()
            .map(|name| Some(name.as_str()))
            .collect()
    }
}

pub async fn connect(settings: Settings) -> anyhow::Result<Context> {
    let client = cluster().await?;
    check_crds(&client, &settings).await?;
    let cluster_id = match &settings.cluster_id {
        Some(id) => id.clone(),
        None => cluster_uid(&client).await?,
    };
    let aws = Aws::load(settings.aws_timeout).await;
    Ok(Context {
        settings,
        cluster_id,
        client,
        aws,
        queue: Queue::default(),
        dependents: Dependents::default(),
        hashes: HashCache::default(),
        turns: Turns::default(),
    })
}

async fn cluster() -> anyhow::Result<Client> {
    let cure = "point KUBECONFIG at a kubeconfig, or run in a Pod with a service account";
    let mut config = (kube::Config::infer().await)
        .map_err(|error| anyhow!("no cluster is configured: {cure} ({error})"))?;
    // Passes have their own backoff, and each must start from a fresh read.
    config.default_retry = false;
    let url = config.cluster_url.clone();
    let client = Client::try_from(config).context("the kubeconfig cannot be used")?;
    if let Err(problem) = call(
        &format!("reach the cluster at {url}"),
        client.apiserver_version(),
    )
    .await
    {
        bail!("{}; check that it is up, or {cure}", problem.message);
    }
    Ok(client)
}

async fn check_crds(client: &Client, settings: &Settings) -> anyhow::Result<()> {
    for namespace in settings.scopes() {
        let resource = Kind::LambdaFunction.resource();
        let api = metadata_api(client, &resource, namespace);
        let list = async {
            match api.list(&ListParams::default().limit(1)).await {
                Err(kube::Error::Api(status)) if status.code == 404 => Ok(false),
                other => other.map(|_| true),
            }
        };
        let doing = format!("list {}", resource.plural);
        if !call(&doing, list)
            .await
            .map_err(|problem| anyhow!(problem.message))?
        {
            bail!(
                "the cluster has no CRD for {}: run `lambda-operator crds | kubectl apply --server-side -f -`",
                resource.kind
            );
        }
    }
    Ok(())
}

async fn cluster_uid(client: &Client) -> anyhow::Result<String> {
    let api = Api::<Namespace>::all(client.clone());
    let namespace = call("read the namespace kube-system", api.get("kube-system")).await;
    let namespace =
        namespace.map_err(|problem| anyhow!("{}; or pass --cluster-id", problem.message))?;
    namespace
        .metadata
        .uid
        .context("kube-system has no uid: pass --cluster-id")
}
