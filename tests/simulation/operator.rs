//! The operator as a task, which is started again whenever it is killed.

use std::time::Duration;

use aws_config::{BehaviorVersion, Region, SdkConfig};
use aws_credential_types::Credentials;
use aws_credential_types::provider::SharedCredentialsProvider;
use aws_sdk_lambda::config::{AsyncSleep, Sleep};
use fake_aws::REGION;
use k8s_openapi::jiff::Timestamp;
use lambda_operator::embedded::{AwsOptions, DeletionPolicy, Process, Settings};
use testkit::CLUSTER_ID;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::wires::Wires;
use super::world::Shared;

const RESTART_TAKES: Duration = Duration::from_secs(2);

/// The flags' defaults.
pub fn settings() -> Settings {
    Settings {
        resync_interval: Duration::from_mins(10),
        drift_interval: Some(Duration::from_mins(1)),
        events_queue: None,
        aws: AwsOptions { call_deadline: Duration::from_mins(1), region: None, quota_percent: 70 },
        default_deletion_policy: DeletionPolicy::Delete,
        default_progress_deadline: None,
        namespaces: Vec::new(),
        selector: None,
        require_account: false,
        role_boundary: None,
        allow_triggers: false,
        cluster_references: lambda_operator::embedded::ClusterReferences::default(),
    }
}

pub fn now() -> Timestamp {
    thread_local!(static START: Instant = Instant::now());
    let elapsed = START.with(Instant::elapsed);
    Timestamp::constant(1_800_000_000, 0) + elapsed
}

pub async fn supervise(shared: Shared, settings: Settings) {
    loop {
        let wires = Wires { shared: shared.clone(), killed: CancellationToken::new() };
        let process = process(&wires, settings.clone());
        shared.lock().process = Some((process.clone(), wires.killed.clone()));
        wires.killed.run_until_cancelled(process.run()).await;
        {
            let state = &mut *shared.lock();
            if let Some(traffic) = &mut state.traffic {
                traffic.operator_was_killed(&state.cluster.objects[&"fn".into()]);
            }
        }
        tokio::time::sleep(RESTART_TAKES).await;
    }
}

fn process(wires: &Wires, settings: Settings) -> Process {
    let mut config = SdkConfig::builder();
    #[expect(clippy::default_trait_access, reason = "no direct dependency names its type")]
    config.set_time_source(Some(Default::default()));
    let config = config
        .behavior_version(BehaviorVersion::latest())
        .region(Region::new(REGION))
        .endpoint_url(wires.shared.lock().aws.endpoint())
        .credentials_provider(SharedCredentialsProvider::new(Credentials::new(
            "test", "test", None, None, "test",
        )))
        .http_client(wires.clone())
        .sleep_impl(VirtualSleep)
        .build();
    Process::new(settings, CLUSTER_ID, wires.kubernetes(), config, now)
}

#[derive(Debug)]
struct VirtualSleep;

impl AsyncSleep for VirtualSleep {
    fn sleep(&self, duration: Duration) -> Sleep {
        Sleep::new(tokio::time::sleep(duration))
    }
}
