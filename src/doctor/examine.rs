//! The order of the checks.

use kube::Client;

use super::finding::{Finding, Findings, Level};
use super::installation::{self, Installation};
use super::objects::Present;
use super::{accounts, argo_cd, definitions, identity, objects, pods, rbac, rights};
use crate::aws::Aws;
use crate::cluster::call;
use crate::model::identity::Identity;

const OLDEST_MINOR_VERSION: u32 = 30;

pub struct Options<'a> {
    /// Where to look for the operator's Deployment.
    pub namespace: Option<&'a str>,
    /// The operator's role, if the user has named it.
    pub role: Option<&'a Identity>,
    /// The namespaces of an operator that has no Deployment.
    pub namespaces: &'a [String],
}

/// `connect_to_aws` gives the user's own credentials, in a region or in their default one.
pub async fn examine(
    client: anyhow::Result<Option<Client>>,
    connect_to_aws: impl AsyncFn(Option<&str>) -> anyhow::Result<Aws>,
    options: &Options<'_>,
) -> Vec<Finding> {
    let mut all = Vec::new();
    let Some(client) = reach(client, Findings::about("cluster", &mut all)).await else {
        return all;
    };
    let has_definitions = definitions::check(&client, Findings::about("CRDs", &mut all)).await;
    argo_cd::check(&client, Findings::about("Argo CD", &mut all)).await;
    let findings = Findings::about("operator", &mut all);
    let installations =
        installation::find(&client, options.namespace, options.namespaces, findings).await;
    let mut served = Vec::new();
    for installation in &installations {
        let aws = connect_to_aws(installation.region()).await;
        let run = Run { client: &client, installation, aws: &aws, options };
        served.push(run.examine(has_definitions, &mut all).await);
    }
    let knows_every_operator =
        options.namespace.is_none() && installations.iter().any(|it| it.deployment.is_some());
    if let Some(served) = served.into_iter().collect::<Option<Vec<_>>>()
        && knows_every_operator
    {
        objects::check_all_are_served(&client, &served, Findings::about("objects", &mut all)).await;
    }
    all
}

async fn reach(
    client: anyhow::Result<Option<Client>>,
    mut findings: Findings<'_>,
) -> Option<Client> {
    let cure = "pass --kubeconfig and --context for a cluster that `kubectl version` reaches; \
                behind a proxy, check HTTPS_PROXY and NO_PROXY";
    let reached = async {
        let client = client.map_err(|error| error.to_string())?.ok_or("none is configured")?;
        let version = call("reach it", client.apiserver_version()).await;
        Ok::<_, String>((client, version.map_err(|problem| problem.message)?))
    };
    let (client, version) =
        reached.await.map_err(|why| findings.add(Level::Fatal, why, cure)).ok()?;
    let name = format!("Kubernetes {}", version.git_version);
    // EKS writes "34+".
    match version.minor.trim_end_matches('+').parse::<u32>() {
        Ok(OLDEST_MINOR_VERSION..) => findings.ok(name),
        Ok(_) => findings.add(
            Level::Fatal,
            format!("{name} is too old for the CRDs' rules"),
            format!("upgrade it to 1.{OLDEST_MINOR_VERSION} or later"),
        ),
        Err(_) => findings.unknown(
            format!("the version of {name}"),
            format!("see that it is 1.{OLDEST_MINOR_VERSION} or later"),
        ),
    }
    Some(client)
}

/// The checks of one installation.
struct Run<'a> {
    client: &'a Client,
    installation: &'a Installation,
    aws: &'a anyhow::Result<Aws>,
    options: &'a Options<'a>,
}

impl Run<'_> {
    /// Returns the objects that it works on, if they could be read.
    async fn examine(&self, has_definitions: bool, all: &mut Vec<Finding>) -> Option<Present> {
        let Self { client, installation, aws, options } = *self;
        let process = pods::check(client, installation, Findings::about("operator", all)).await;
        let present = if has_definitions {
            objects::list(client, installation, Findings::about("objects", all)).await
        } else {
            None
        };
        rbac::check(client, installation, present.as_ref(), Findings::about("RBAC", all)).await;
        let findings = Findings::about("identity", all);
        let identity = match &process {
            Some(process) => identity::in_pods(client, process, options.role, findings).await,
            None => identity::here(aws, options.role, findings).await,
        };
        let Some(present) = present else {
            let mut findings = Findings::about("rights", all);
            findings.unknown("what the objects need", "mend what is said above");
            return None;
        };
        let own_credentials = aws.as_ref().ok().filter(|_| process.is_none());
        accounts::check(&present, own_credentials, Findings::about("account", all)).await;
        let operator = rights::Operator { installation, identity: identity.as_ref() };
        rights::check(client, aws, &operator, &present, Findings::about("rights", all)).await;
        Some(present)
    }
}
