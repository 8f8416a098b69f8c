//! Credentials and clients: the operator's own, and those of the roles that it assumes.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use aws_config::identity::IdentityCache;
use aws_config::retry::RetryConfig;
use aws_config::sts::AssumeRoleProvider;
use aws_config::timeout::TimeoutConfig;
use aws_config::{Region, SdkConfig};
use aws_credential_types::provider::error::CredentialsError;
use aws_credential_types::provider::{ProvideCredentials, SharedCredentialsProvider};
use tokio::sync::{Mutex, OnceCell};

use super::error::Fault;
use super::fence::Fence;
use super::interceptor::Interceptor;
use crate::metrics::Metrics;
use crate::model::problem::{Problem, Reason};

const CONNECT_DEADLINE: Duration = Duration::from_secs(5);
const RELOAD_AT_MOST_EVERY: Duration = Duration::from_secs(5);

/// The operator's way into AWS.
pub struct Aws {
    call_deadline: Duration,
    region: Option<String>,
    interceptor: Interceptor,
    loaded: Mutex<Loaded>,
}

struct Loaded {
    config: SdkConfig,
    at: Instant,
    sessions: HashMap<(Option<Role>, String), Session>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Role {
    pub arn: String,
    pub external_id: Option<String>,
}

/// Clients for one set of credentials in one region.
#[derive(Clone)]
pub struct Session {
    pub(super) region: String,
    pub(super) fence: Arc<Fence>,
    pub(super) lambda: aws_sdk_lambda::Client,
    pub(super) s3: aws_sdk_s3::Client,
    pub(super) ecr: aws_sdk_ecr::Client,
    pub(super) logs: aws_sdk_cloudwatchlogs::Client,
    pub(super) cloudwatch: aws_sdk_cloudwatch::Client,
    sts: aws_sdk_sts::Client,
    role: Option<Role>,
    account_id: Arc<OnceCell<String>>,
}

impl Aws {
    /// Takes credentials, region and endpoint from the SDK's usual chain. Fails only if one is not
    /// configured: AWS being down is no reason not to start.
    pub async fn connect(
        call_deadline: Duration,
        region: Option<&str>,
        metrics: Arc<Metrics>,
    ) -> Result<Self, &'static str> {
        let loaded = Loaded::new(call_deadline, region).await;
        if loaded.config.region().is_none() {
            return Err("no AWS region is configured: set AWS_REGION (in the chart, aws.region)");
        }
        let credentials = match loaded.config.credentials_provider() {
            Some(chain) => chain.provide_credentials().await,
            None => Err(CredentialsError::not_loaded_no_source()),
        };
        match credentials {
            Err(CredentialsError::CredentialsNotLoaded(_)) => {
                return Err(
                    "no AWS credentials were found: set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY; in a Pod, give the service account a role through Pod Identity or IRSA",
                );
            }
            Err(error) => {
                tracing::warn!("{}", Fault::unanswered(&error).unread("AWS credentials").message);
            }
            Ok(_) => {}
        }
        Ok(Self {
            call_deadline,
            region: region.map(Into::into),
            interceptor: Interceptor { fence: Arc::default(), metrics, expired: Arc::default() },
            loaded: Mutex::new(loaded),
        })
    }

    pub fn fence(&self) -> &Fence {
        &self.interceptor.fence
    }

    /// Makes no call. With no `region`, it is the operator's.
    pub async fn session(&self, role: Option<Role>, region: Option<&str>) -> Session {
        let mut loaded = self.loaded.lock().await;
        if loaded.at.elapsed() >= RELOAD_AT_MOST_EVERY
            && self.interceptor.expired.swap(false, Ordering::Relaxed)
        {
            *loaded = Loaded::new(self.call_deadline, self.region.as_deref()).await;
        }
        let default = loaded.config.region().map(Region::as_ref);
        let key = (role, region.or(default).unwrap_or_default().to_owned());
        if let Some(session) = loaded.sessions.get(&key) {
            return session.clone();
        }
        let session = Session::new(&loaded.config, key.0.clone(), &key.1, &self.interceptor).await;
        loaded.sessions.insert(key, session.clone());
        session
    }
}

impl Loaded {
    async fn new(call_deadline: Duration, region: Option<&str>) -> Self {
        let timeouts = TimeoutConfig::builder()
            .connect_timeout(CONNECT_DEADLINE)
            .operation_attempt_timeout(call_deadline);
        let mut loader = aws_config::from_env();
        if let Some(region) = region {
            loader = loader.region(Region::new(region.to_owned()));
        }
        let config = loader
            // Every retry starts from a fresh read, and is paced by the object's own backoff. A
            // write that the SDK sent again could double what a lost reply had already made.
            .retry_config(RetryConfig::disabled())
            .timeout_config(timeouts.build())
            .load()
            .await;
        Self { config, at: Instant::now(), sessions: HashMap::new() }
    }
}

impl Session {
    async fn new(
        own: &SdkConfig,
        role: Option<Role>,
        region: &str,
        interceptor: &Interceptor,
    ) -> Self {
        let mut config = own.to_builder().region(Region::new(region.to_owned())).build();
        if let Some(role) = &role {
            let mut assume = AssumeRoleProvider::builder(&role.arn).session_name("lambda-operator");
            if let Some(id) = &role.external_id {
                assume = assume.external_id(id);
            }
            let provider = SharedCredentialsProvider::new(assume.configure(&config).build().await);
            // The session's clients share one cache, which renews the credentials before they end.
            let cache = IdentityCache::lazy().build();
            config =
                config.into_builder().credentials_provider(provider).identity_cache(cache).build();
        }
        macro_rules! client {
            ($sdk:ident) => {
                $sdk::Client::from_conf(
                    $sdk::config::Builder::from(&config).interceptor(interceptor.clone()).build(),
                )
            };
        }
        Self {
            region: region.to_owned(),
            fence: Arc::clone(&interceptor.fence),
            lambda: client!(aws_sdk_lambda),
            s3: client!(aws_sdk_s3),
            ecr: client!(aws_sdk_ecr),
            logs: client!(aws_sdk_cloudwatchlogs),
            cloudwatch: client!(aws_sdk_cloudwatch),
            sts: client!(aws_sdk_sts),
            role,
            account_id: Arc::default(),
        }
    }

    pub fn region(&self) -> &str {
        &self.region
    }

    /// A role's ARN tells it. For the operator's own credentials, AWS is asked once.
    pub async fn account_id(&self) -> Result<&str, Problem> {
        if let Some(id) = self.role.as_ref().and_then(|role| role.arn.split(':').nth(4)) {
            return Ok(id);
        }
        self.account_id.get_or_try_init(|| self.identify()).await.map(String::as_str)
    }

    /// Asks AWS which account the credentials lead to.
    pub async fn identify(&self) -> Result<String, Problem> {
        let what = match &self.role {
            Some(role) => format!("the identity of {}", role.arn),
            None => "the operator's AWS identity".into(),
        };
        let identity = self.sts.get_caller_identity().send().await;
        let identity = identity.map_err(|error| Fault::from(error).unread(&what))?;
        identity.account.ok_or_else(|| Reason::AwsError.because("STS named no account").unsure())
    }
}
