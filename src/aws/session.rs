//! Credentials and clients: the operator's own, and those of the roles that it assumes.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use aws_config::identity::IdentityCache;
use aws_config::retry::RetryConfig;
use aws_config::sts::AssumeRoleProvider;
use aws_config::timeout::TimeoutConfig;
use aws_config::{Region, SdkConfig};
use aws_credential_types::provider::error::CredentialsError;
use aws_credential_types::provider::{ProvideCredentials, SharedCredentialsProvider};
use aws_sdk_lambda::operation::invoke::builders::InvokeFluentBuilder;
use tokio::sync::{Mutex, OnceCell};

use super::error::Fault;
use super::fence::Fence;
use super::interceptor::Interceptor;
use super::quota::{Meter, Quota, Quotas};
use crate::metrics::Metrics;
use crate::model::problem::{Problem, Reason};

const CONNECT_DEADLINE: Duration = Duration::from_secs(5);
const RELOAD_AT_MOST_EVERY: Duration = Duration::from_secs(5);

#[derive(Clone, Debug)]
pub struct Options {
    pub call_deadline: Duration,
    /// Default: that of the SDK's usual chain.
    pub region: Option<String>,
    pub quota_percent: u32,
}

/// The operator's way into AWS.
pub struct Aws {
    options: Options,
    fence: Arc<Fence>,
    metrics: Arc<Metrics>,
    quotas: Arc<Quotas>,
    expired: Arc<AtomicBool>,
    loaded: Mutex<Loaded>,
}

struct Loaded {
    config: SdkConfig,
    at: Instant,
    sessions: HashMap<Arc<SessionKey>, Session>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Role {
    pub arn: String,
    pub external_id: Option<String>,
}

/// One set of credentials in one region.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SessionKey {
    /// Absent for the operator's own.
    pub role: Option<Role>,
    pub region: String,
}

impl fmt::Display for SessionKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.role {
            Some(role) => write!(f, "{} as {}", self.region, role.arn),
            None => f.write_str(&self.region),
        }
    }
}

/// The clients for one [`SessionKey`].
#[derive(Clone)]
pub struct Session {
    key: Arc<SessionKey>,
    pub(super) fence: Arc<Fence>,
    /// Private, so that no call gets past the meter.
    lambda: aws_sdk_lambda::Client,
    meter: Meter,
    pub(super) s3: aws_sdk_s3::Client,
    pub(super) ecr: aws_sdk_ecr::Client,
    pub(super) logs: aws_sdk_cloudwatchlogs::Client,
    pub(super) cloudwatch: aws_sdk_cloudwatch::Client,
    sts: aws_sdk_sts::Client,
}

impl Aws {
    /// Takes credentials, region and endpoint from the SDK's usual chain. Fails only if one is not
    /// configured: AWS being down is no reason not to start.
    pub async fn connect(options: Options, metrics: Arc<Metrics>) -> Result<Self, &'static str> {
        let config = load(&options).await;
        if config.region().is_none() {
            return Err("no AWS region is configured: set AWS_REGION (in the chart, aws.region)");
        }
        let credentials = match config.credentials_provider() {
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
        Ok(Self::new(config, options, metrics))
    }

    pub fn new(config: SdkConfig, options: Options, metrics: Arc<Metrics>) -> Self {
        Self {
            fence: Arc::default(),
            quotas: Arc::new(Quotas::new(options.quota_percent, Arc::clone(&metrics))),
            expired: Arc::default(),
            loaded: Mutex::new(Loaded::new(config, &options)),
            options,
            metrics,
        }
    }

    pub fn fence(&self) -> &Fence {
        &self.fence
    }

    /// Makes no call. With no `region`, it is the operator's.
    pub async fn session(&self, role: Option<Role>, region: Option<&str>) -> Session {
        let mut loaded = self.loaded.lock().await;
        if loaded.at.elapsed() >= RELOAD_AT_MOST_EVERY
            && self.expired.swap(false, Ordering::Relaxed)
        {
            *loaded = Loaded::new(load(&self.options).await, &self.options);
        }
        let default = loaded.config.region().map(Region::as_ref);
        let key = Arc::new(SessionKey {
            role,
            region: region.or(default).unwrap_or_default().to_owned(),
        });
        if let Some(session) = loaded.sessions.get(&key) {
            return session.clone();
        }
        let session = Session::new(self, &loaded.config, Arc::clone(&key)).await;
        loaded.sessions.insert(key, session.clone());
        session
    }
}

async fn load(options: &Options) -> SdkConfig {
    let mut loader = aws_config::from_env()
        .retry_config(RetryConfig::disabled())
        .timeout_config(timeouts(options));
    if let Some(region) = &options.region {
        loader = loader.region(Region::new(region.clone()));
    }
    loader.load().await
}

fn timeouts(options: &Options) -> TimeoutConfig {
    TimeoutConfig::builder()
        .connect_timeout(CONNECT_DEADLINE)
        .operation_attempt_timeout(options.call_deadline)
        .build()
}

impl Loaded {
    fn new(config: SdkConfig, options: &Options) -> Self {
        // Every retry starts from a fresh read, waits for its own turn, and is paced by the object's
        // backoff. A write that the SDK sent again could double what a lost reply had already made.
        let config = config
            .into_builder()
            .retry_config(RetryConfig::disabled())
            .timeout_config(timeouts(options))
            .build();
        Self { config, at: Instant::now(), sessions: HashMap::new() }
    }
}

impl Session {
    async fn new(aws: &Aws, own: &SdkConfig, key: Arc<SessionKey>) -> Self {
        let SessionKey { role, region } = &*key;
        let account_id = role.as_ref().and_then(|role| role.arn.split(':').nth(4));
        let meter = Meter {
            quotas: Arc::clone(&aws.quotas),
            account_id: Arc::new(OnceCell::new_with(account_id.map(Into::into))),
            region: region.clone(),
        };
        let interceptor = Interceptor {
            fence: Arc::clone(&aws.fence),
            metrics: Arc::clone(&aws.metrics),
            expired: Arc::clone(&aws.expired),
            meter: meter.clone(),
        };
        let mut config = own.to_builder().region(Region::new(region.clone())).build();
        if let Some(role) = role {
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
            fence: Arc::clone(&interceptor.fence),
            lambda: client!(aws_sdk_lambda),
            s3: client!(aws_sdk_s3),
            ecr: client!(aws_sdk_ecr),
            logs: client!(aws_sdk_cloudwatchlogs),
            cloudwatch: client!(aws_sdk_cloudwatch),
            sts: client!(aws_sdk_sts),
            key,
            meter,
        }
    }

    pub fn key(&self) -> Arc<SessionKey> {
        Arc::clone(&self.key)
    }

    pub fn region(&self) -> &str {
        &self.key.region
    }

    /// Waits for a turn to make one call that has no quota of its own.
    pub(super) async fn lambda(&self) -> &aws_sdk_lambda::Client {
        self.lambda_for(Quota::Other).await
    }

    pub(super) async fn lambda_for(&self, quota: Quota) -> &aws_sdk_lambda::Client {
        self.meter.turn(quota).await;
        self.fence.halt_if_closed().await;
        &self.lambda
    }

    pub(super) fn invoke(&self) -> InvokeFluentBuilder {
        self.lambda.invoke()
    }

    /// A role's ARN tells it. For the operator's own credentials, AWS is asked once.
    pub async fn account_id(&self) -> Result<&str, Problem> {
        self.meter.account_id.get_or_try_init(|| self.identify()).await.map(String::as_str)
    }

    /// Asks AWS which account the credentials lead to.
    pub async fn identify(&self) -> Result<String, Problem> {
        let what = match &self.key.role {
            Some(role) => format!("the identity of {}", role.arn),
            None => "the operator's AWS identity".into(),
        };
        let identity = self.sts.get_caller_identity().send().await;
        let identity = identity.map_err(|error| Fault::from(error).unread(&what))?;
        identity.account.ok_or_else(|| Reason::AwsError.because("STS named no account").unsure())
    }
}
