//! The operator as a task in another program, with that program's clients and clock.
//!
//! This exists for `tests/simulation`, which runs the real watches, controllers and SDK on a
//! virtual clock. It is not a supported interface.

use std::sync::Arc;

use k8s_openapi::jiff::Timestamp;
use tokio_util::sync::CancellationToken;

use super::operator::Operator;
use super::{process, watch};
pub use crate::api::policy::DeletionPolicy;
pub use crate::aws::Options as AwsOptions;
use crate::aws::{Aws, SdkConfig};
pub use crate::cluster::ClusterReferences;
use crate::reconcile::Context;
pub use crate::reconcile::Settings;

/// One process of the operator, without signals, probes or a Lease.
#[derive(Clone)]
pub struct Process(Arc<Operator>);

impl Process {
    #[must_use]
    pub fn new(
        settings: Settings,
        cluster_id: &str,
        client: kube::Client,
        sdk_config: SdkConfig,
        clock: fn() -> Timestamp,
    ) -> Self {
        let metrics = Arc::default();
        let aws = Aws::new(sdk_config, settings.aws.clone(), Arc::clone(&metrics));
        let mut context = Context::new(settings, cluster_id.into(), client, aws, metrics);
        context.clock = clock;
        Self(Arc::new(Operator::new(context, CancellationToken::new())))
    }

    /// Never returns. Dropping the future is like killing the process.
    pub async fn run(&self) {
        let _watches = watch::start_all(&self.0).await;
        process::lead(&self.0).await;
    }

    /// Returns the page that `/metrics` would serve.
    #[must_use]
    pub fn metrics(&self) -> String {
        self.0.context.metrics.text()
    }
}
