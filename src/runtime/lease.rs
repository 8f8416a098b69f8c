//! Leader election on a Lease.
//!
//! No two clocks are compared. A standby counts [`LEASE`] from when it last saw the Lease change.
//! The leader counts the shorter [`TENURE`] from before it sent its last renewal, so it has stopped
//! writing before anyone can take over. Every write is guarded by the `resourceVersion`.

use std::time::Duration;

use k8s_openapi::api::coordination::v1::{Lease, LeaseSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use k8s_openapi::jiff::Timestamp;
use kube::api::PostParams;
use kube::{Api, Client, ResourceExt};
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::identity::OwnIdentity;
use crate::aws::Fence;
use crate::cluster::call;
use crate::model::problem::{Class, Problem};
use crate::model::text;

const LEASE: Duration = Duration::from_secs(15);
const TENURE: Duration = Duration::from_secs(10);
const RENEW_EVERY: Duration = Duration::from_secs(2);
/// Short, as it is most of the time that a handover takes.
const POLL_EVERY: Duration = Duration::from_millis(400);
/// Leaves time for another try within a tenure.
const TRY_DEADLINE: Duration = Duration::from_secs(3);

#[derive(Clone, Debug)]
pub struct Election {
    pub name: String,
    /// Default: that of the service account or the kubeconfig.
    pub namespace: Option<String>,
    /// No two live processes may have the same.
    pub identity: String,
}

pub struct Elector {
    api: Api<Lease>,
    election: Election,
    aws_identity: OwnIdentity,
    /// The Lease as it was last seen, and since when it has been so.
    seen: LeaseSpec,
    seen_since: Instant,
    tenure_ends: Instant,
}

impl Elector {
    pub fn new(client: Client, election: Election, aws_identity: OwnIdentity) -> Self {
        let namespace =
            election.namespace.as_deref().unwrap_or(client.default_namespace()).to_owned();
        Self {
            api: Api::namespaced(client, &namespace),
            election,
            aws_identity,
            seen: LeaseSpec::default(),
            seen_since: Instant::now(),
            tenure_ends: Instant::now(),
        }
    }

    /// Returns when this process leads.
    pub async fn acquire(&mut self, fence: &Fence) {
        let mut said = String::new();
        loop {
            let news = match timeout(TRY_DEADLINE, self.claim(fence)).await {
                Ok(Ok(None)) => return,
                Ok(Ok(Some(holder))) => format!("standing by while {holder} leads"),
                Ok(Err(problem)) if problem.class() == Class::Progress => said.clone(),
                Ok(Err(problem)) => problem.message,
                Err(_) => "could not read the Lease: the API server gave no answer".into(),
            };
            if news != said {
                tracing::info!("{}", text::printable(&news));
                said = news;
            }
            sleep(POLL_EVERY).await;
        }
    }

    /// Renews the Lease. Returns when this process must stop working.
    pub async fn keep_renewing(&mut self, fence: &Fence) {
        let mut pause = RENEW_EVERY;
        loop {
            let tenure_ends = self.tenure_ends;
            let renewal = async {
                sleep(pause).await;
                timeout(TRY_DEADLINE, self.claim(fence)).await
            };
            pause = match timeout_at(tenure_ends, renewal).await {
                Ok(Ok(Ok(None))) => RENEW_EVERY,
                Ok(Ok(Err(_)) | Err(_)) => POLL_EVERY,
                Ok(Ok(Ok(Some(_)))) | Err(_) => return fence.allow_until(Instant::now()),
            };
        }
    }

    /// Lets a standby take over at once. If this fails, it takes over when the Lease runs out.
    pub async fn release(&self) {
        let Election { name, identity, .. } = &self.election;
        let release = async || {
            let mut lease = self.api.get(name).await?;
            let holder = &mut lease.spec.get_or_insert_default().holder_identity;
            if holder.take_if(|holder| holder == identity).is_some() {
                self.api.replace(name, &PostParams::default(), &lease).await?;
            }
            Ok::<_, kube::Error>(())
        };
        // A renewal that was abandoned in flight can make the first try conflict.
        let _ = timeout(TRY_DEADLINE, async { release().await.is_ok() || release().await.is_ok() })
            .await;
    }

    /// Takes or renews the Lease, or returns who holds it.
    async fn claim(&mut self, fence: &Fence) -> Result<Option<String>, Problem> {
        let Election { name, identity, .. } = &self.election;
        let found = call("read the Lease", self.api.get_opt(name)).await?;
        let began = Instant::now();
        // The holder of a Lease that someone deleted may still be at work, so what was seen stands.
        if let Some(spec) = found.as_ref().map(|lease| lease.spec.clone().unwrap_or_default())
            && spec != self.seen
        {
            (self.seen, self.seen_since) = (spec, began);
        }
        let holder = self.seen.holder_identity.as_ref().filter(|holder| !holder.is_empty());
        let renewing = holder == Some(identity);
        if holder.is_some() && !renewing && self.seen_since.elapsed() < LEASE {
            return Ok(holder.cloned());
        }

        let now = Some(MicroTime(Timestamp::now()));
        let transitions = self.seen.lease_transitions.unwrap_or_default();
        let spec = LeaseSpec {
            holder_identity: Some(identity.clone()),
            lease_duration_seconds: LEASE.as_secs().try_into().ok(),
            acquire_time: self.seen.acquire_time.clone().filter(|_| renewing).or(now.clone()),
            renew_time: now,
            lease_transitions: Some(transitions.saturating_add((!renewing).into())),
            ..LeaseSpec::default()
        };
        let exists = found.is_some();
        let mut lease = Lease { spec: Some(spec), ..found.unwrap_or_default() };
        lease.metadata.name = Some(name.clone());
        self.aws_identity.annotate(lease.annotations_mut());
        if exists {
            call("write the Lease", self.api.replace(name, &PostParams::default(), &lease)).await?;
        } else {
            call("create the Lease", self.api.create(&PostParams::default(), &lease)).await?;
        }
        self.tenure_ends = began + TENURE;
        fence.allow_until(self.tenure_ends);
        Ok(None)
    }
}
