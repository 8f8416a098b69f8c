//! The only place that names SDK types: it observes, applies, and classifies AWS's errors.

mod apply;
mod attachment;
mod config;
mod ecr;
mod error;
mod function;
mod s3;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use aws_config::retry::RetryConfig;
use aws_config::timeout::TimeoutConfig;
use aws_config::{Region, SdkConfig};
use parking_lot::Mutex;
use tokio::sync::OnceCell;

pub use self::apply::Refusal;
use self::error::Fault;
pub use self::s3::ObjectHead;
use crate::model::problem::{Problem, Reason};

const CONNECT_DEADLINE: Duration = Duration::from_secs(5);

/// The operator's way into AWS.
pub struct Aws {
    config: SdkConfig,
    sessions: Mutex<HashMap<String, Session>>,
}

/// Clients for one set of credentials in one region.
#[derive(Clone)]
pub struct Session {
    region: String,
    account_id: Arc<OnceCell<String>>,
    lambda: aws_sdk_lambda::Client,
    s3: aws_sdk_s3::Client,
    ecr: aws_sdk_ecr::Client,
    sts: aws_sdk_sts::Client,
}

impl Aws {
    /// Takes credentials, region and endpoint from the SDK's usual chain.
    pub async fn load(call_deadline: Duration) -> Self {
        let timeouts = TimeoutConfig::builder()
            .connect_timeout(CONNECT_DEADLINE)
            .operation_timeout(call_deadline);
        let config = aws_config::from_env()
            // Every retry starts from a fresh read, and is paced by the object's own backoff. A
            // write that the SDK sent again could double what a lost reply had already made.
            .retry_config(RetryConfig::disabled())
            .timeout_config(timeouts.build())
            .load()
            .await;
        Self {
            config,
            sessions: Mutex::default(),
        }
    }

    pub fn session(&self, region: Option<&str>) -> Result<Session, Problem> {
        let default = self.config.region().map(Region::as_ref);
        let region = region.or(default).ok_or_else(|| {
            Reason::InvalidSpec
                .because("no region is set: write spec.region, or set AWS_REGION for the operator")
        })?;
        let mut sessions = self.sessions.lock();
        let session = sessions
            .entry(region.to_owned())
            .or_insert_with(|| Session::new(&self.config, region));
        Ok(session.clone())
    }
}

impl Session {
    fn new(config: &SdkConfig, region: &str) -> Self {
        let config = config.to_builder().region(Region::new(region.to_owned()));
        let config = config.build();
        Self {
            region: region.to_owned(),
            account_id: Arc::default(),
            lambda: aws_sdk_lambda::Client::new(&config),
            s3: aws_sdk_s3::Client::new(&config),
            ecr: aws_sdk_ecr::Client::new(&config),
            sts: aws_sdk_sts::Client::new(&config),
        }
    }

    pub fn region(&self) -> &str {
        &self.region
    }

    /// Asks AWS once.
    pub async fn account_id(&self) -> Result<&str, Problem> {
        let ask = || async {
            let identity = self.sts.get_caller_identity().send().await;
            let identity =
                identity.map_err(|e| Fault::from(e).unread("the operator's AWS identity"))?;
            let unnamed = || Reason::AwsError.because("STS named no account").unsure();
            identity.account.ok_or_else(unnamed)
        };
        self.account_id
            .get_or_try_init(ask)
            .await
            .map(String::as_str)
    }
}
