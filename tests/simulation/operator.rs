//! The operator as a task, which is started again whenever it is killed.

use std::sync::Arc;
use std::time::Duration;

use aws_config::{BehaviorVersion, Region, SdkConfig};
use aws_credential_types::Credentials;
use aws_credential_types::provider::SharedCredentialsProvider;
use aws_sdk_lambda::config::{AsyncSleep, Sleep};
use fake_aws::REGION;
use k8s_openapi::jiff::Timestamp;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::wires::Wires;
use super::world::{CLUSTER_ID, Shared, key};
use crate::api::policy::DeletionPolicy;
use crate::aws::{Aws, Options};
use crate::controller::context::Context;
use crate::controller::foreign::Kinds;
use crate::controller::{Settings, work};
use crate::model::priority::Priority;

const RESTART_TAKES: Duration = Duration::from_secs(2);

/// The flags' defaults.
pub fn settings() -> Settings {
    Settings {
        resync_interval: Duration::from_mins(10),
        drift_interval: Some(Duration::from_mins(1)),
        aws: Options { call_deadline: Duration::from_mins(1), region: None, quota_percent: 70 },
        http_addr: ([127, 0, 0, 1], 0).into(),
        cluster_id: None,
        default_deletion_policy: DeletionPolicy::Delete,
        namespaces: vec!["default".into()],
        selector: None,
        require_account: false,
        election: None,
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
        let context = Arc::new(context(&wires, settings.clone()));
        {
            let mut state = shared.lock();
            for name in state.cluster.functions.keys() {
                context.queue.admit(&key(name), Priority::Routine);
            }
            state.process = Some((Arc::clone(&context), wires.killed.clone()));
        }
        let never = CancellationToken::new();
        wires.killed.run_until_cancelled(work(&context, &never)).await;
        tokio::time::sleep(RESTART_TAKES).await;
    }
}

fn context(wires: &Wires, settings: Settings) -> Context {
    let config = SdkConfig::builder()
        .behavior_version(BehaviorVersion::latest())
        .region(Region::new(REGION))
        .endpoint_url(wires.shared.lock().aws.endpoint())
        .credentials_provider(SharedCredentialsProvider::new(Credentials::new(
            "test", "test", None, None, "test",
        )))
        .http_client(wires.clone())
        .sleep_impl(VirtualSleep)
        .build();
    let metrics = Arc::default();
    let aws = Aws::new(config, settings.aws.clone(), Arc::clone(&metrics));
    let context =
        Context::new(settings, CLUSTER_ID.into(), wires.kubernetes(), aws, metrics, Kinds::new().0);
    Context { clock: now, ..context }
}

#[derive(Debug)]
struct VirtualSleep;

impl AsyncSleep for VirtualSleep {
    fn sleep(&self, duration: Duration) -> Sleep {
        Sleep::new(tokio::time::sleep(duration))
    }
}
