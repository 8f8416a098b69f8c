//! Credentials and clients: the operator's own, and those of the roles that it assumes.
//!
//! A *session* is a client for each service, all with one set of credentials and in one region.
//! [`Aws`] makes each session when it is first asked for, and hands out the same one for as long as
//! anyone holds it. The calls themselves are methods of [`Session`] in the folders of the services.

use std::collections::HashMap;
use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Weak};
use std::time::{Duration, Instant};

use aws_config::identity::IdentityCache;
use aws_config::retry::RetryConfig;
use aws_config::sts::AssumeRoleProvider;
use aws_config::timeout::TimeoutConfig;
use aws_config::{BehaviorVersion, Region, SdkConfig};
use aws_credential_types::provider::error::CredentialsError;
use aws_credential_types::provider::{ProvideCredentials, SharedCredentialsProvider};
use aws_sdk_lambda::operation::invoke::builders::InvokeFluentBuilder;
use aws_smithy_runtime::client::defaults::default_http_client_plugin_v2;
use aws_smithy_runtime_api::client::http::SharedHttpClient;
use aws_smithy_runtime_api::client::runtime_components::RuntimeComponentsBuilder;
use aws_smithy_runtime_api::client::runtime_plugin::RuntimePlugin;
use tokio::sync::Mutex;

use super::error::AwsError;
use super::fence::Fence;
use super::interceptor::Interceptor;
use super::quota::{Limiters, Quota, SessionLimiters};
use super::shared::Shared;
use crate::api::account::AccountSpec;
use crate::metrics::Metrics;
use crate::model::arn;
use crate::model::identity::{Identity, RECREATE_THE_PODS};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// The name of the session in each role that the operator assumes.
const ROLE_SESSION: &str = "lambda-operator";
const MIN_RELOAD_INTERVAL: Duration = Duration::from_secs(5);

/// How long a call about a wire may take. A release of code may have to wait for one.
const BRIEF_DEADLINE: Duration = Duration::from_secs(15);

#[derive(Clone, Debug)]
pub struct Options {
    /// How long one call may take.
    pub call_deadline: Duration,
    /// With `None`, the region comes from the SDK's default chain.
    pub region: Option<String>,
    /// The percentage of each quota that this process may use.
    pub quota_percent: u32,
}

/// The source of sessions, and the state that all sessions of the process share.
pub struct Aws {
    options: Options,
    fence: Arc<Fence>,
    metrics: Arc<Metrics>,
    limiters: Arc<Limiters>,
    shared: Arc<Shared>,
    /// The interceptor sets this to have the configuration loaded again.
    credentials_expired: Arc<AtomicBool>,
    cache: Mutex<SessionCache>,
}

/// The SDK's configuration, and the sessions that were made from it.
struct SessionCache {
    config: SdkConfig,
    loaded_at: Instant,
    sessions: HashMap<Arc<SessionKey>, Weak<Session>>,
}

/// An IAM role for the operator to assume.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Role {
    pub arn: String,
    pub external_id: Option<String>,
}

impl Role {
    /// Returns `None` for an account that uses the operator's own credentials.
    pub fn of(account: &AccountSpec) -> Option<Self> {
        Some(Self { arn: account.role_arn.clone()?, external_id: account.external_id.clone() })
    }

    /// Whether `caller` is this role, as the operator assumes it.
    pub fn is(&self, caller: &Identity) -> bool {
        let name = self.arn.rsplit('/').next().unwrap_or_default();
        caller.session() == Some((name, ROLE_SESSION))
            && Identity::from_arn(&self.arn).is_some_and(|it| it.account_id == caller.account_id)
    }
}

/// Identifies a session: one set of credentials in one region.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SessionKey {
    /// `None` stands for the operator's own credentials.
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

/// A client takes memory, and most sessions never call most of the services.
type OnFirstUse<Client> = LazyLock<Client, Box<dyn FnOnce() -> Client + Send>>;

/// The clients for one [`SessionKey`].
pub struct Session {
    key: Arc<SessionKey>,
    pub(super) fence: Arc<Fence>,
    /// The clients are private, so that no call can bypass the rate limiters.
    lambda: OnFirstUse<aws_sdk_lambda::Client>,
    /// They also know the id of the session's account.
    pub(super) limiters: Arc<SessionLimiters>,
    /// Locked while STS is asked for that id.
    pub(super) identifying: Mutex<()>,
    pub(super) call_deadline: Duration,
    pub(super) shared: Arc<Shared>,
    /// Set once CloudWatch has refused to be asked for log alarms.
    pub(super) lacks_log_alarms: AtomicBool,
    s3: OnFirstUse<aws_sdk_s3::Client>,
    ecr: OnFirstUse<aws_sdk_ecr::Client>,
    logs: OnFirstUse<aws_sdk_cloudwatchlogs::Client>,
    cloudwatch: OnFirstUse<aws_sdk_cloudwatch::Client>,
    iam: OnFirstUse<aws_sdk_iam::Client>,
    sqs: OnFirstUse<aws_sdk_sqs::Client>,
    sts: OnFirstUse<aws_sdk_sts::Client>,
    eventbridge: OnFirstUse<aws_sdk_eventbridge::Client>,
    scheduler: OnFirstUse<aws_sdk_scheduler::Client>,
    sns: OnFirstUse<aws_sdk_sns::Client>,
    api_gateway: OnFirstUse<aws_sdk_apigatewayv2::Client>,
}

impl Aws {
    /// Takes the credentials, region and endpoint from the SDK's default chain. Fails only if the
    /// region or the credentials are not configured: an outage of AWS must not prevent a start.
    pub async fn connect(options: Options, metrics: Arc<Metrics>) -> Result<Self, String> {
        let config = load_config(&options).await;
        if config.region().is_none() {
            return Err(
                "no AWS region is configured: set AWS_REGION (in the chart, aws.region)".into()
            );
        }
        let credentials = match config.credentials_provider() {
            Some(chain) => chain.provide_credentials().await,
            None => Err(CredentialsError::not_loaded_no_source()),
        };
        match credentials {
            Err(CredentialsError::CredentialsNotLoaded(_)) => {
                return Err(format!(
                    "no AWS credentials were found: set AWS_PROFILE, or AWS_ACCESS_KEY_ID and \
                     AWS_SECRET_ACCESS_KEY; in a cluster, {RECREATE_THE_PODS}"
                ));
            }
            Err(error) => {
                let problem = AwsError::without_response(&error).read_problem("AWS credentials");
                tracing::warn!("{}", problem.message);
            }
            Ok(_) => {}
        }
        Ok(Self::new(config, options, metrics))
    }

    /// Uses `config` in place of the SDK's default chain.
    pub fn new(config: SdkConfig, options: Options, metrics: Arc<Metrics>) -> Self {
        Self {
            fence: Arc::default(),
            limiters: Arc::new(Limiters::new(options.quota_percent, Arc::clone(&metrics))),
            shared: Arc::default(),
            credentials_expired: Arc::default(),
            cache: Mutex::new(SessionCache::new(config, &options)),
            options,
            metrics,
        }
    }

    /// Notes that this process has become the leader, and knows nothing of the last one's writes.
    pub fn note_takeover(&self) {
        self.shared.note_takeover();
    }

    pub fn fence(&self) -> &Fence {
        &self.fence
    }

    /// Returns the session for `role` in `region`, which defaults to the operator's own. It makes
    /// no call to AWS: the role is assumed when the session is first used.
    pub async fn session(&self, role: Option<Role>, region: Option<&str>) -> Arc<Session> {
        let mut cache = self.cache.lock().await;
        if cache.loaded_at.elapsed() >= MIN_RELOAD_INTERVAL
            && self.credentials_expired.swap(false, Ordering::Relaxed)
        {
            *cache = SessionCache::new(load_config(&self.options).await, &self.options);
        }
        let default_region = cache.config.region().map(Region::as_ref);
        let region = region.or(default_region).unwrap_or_default().to_owned();
        let key = Arc::new(SessionKey { role, region });
        if let Some(session) = cache.sessions.get(&key).and_then(Weak::upgrade) {
            return session;
        }
        let session = Arc::new(Session::new(self, &cache.config, Arc::clone(&key)).await);
        cache.sessions.retain(|_, session| session.strong_count() > 0);
        cache.sessions.insert(key, Arc::downgrade(&session));
        session
    }
}

/// Loads the configuration from the SDK's default chain.
///
/// [`SessionCache::new`] sets the same retries and time-outs for the clients. They are set here too
/// for the credential chain, which the loader builds and which a later change does not reach.
async fn load_config(options: &Options) -> SdkConfig {
    let mut loader = aws_config::from_env()
        .retry_config(RetryConfig::disabled())
        .timeout_config(timeouts(options.call_deadline));
    if let Some(region) = &options.region {
        loader = loader.region(Region::new(region.clone()));
    }
    if let Some(client) = default_http_client() {
        loader = loader.http_client(client);
    }
    loader.load().await
}

/// Returns the HTTP client that the SDK would choose. Left to itself it makes one for each service
/// of each session, and each has connections and a copy of the root certificates.
fn default_http_client() -> Option<SharedHttpClient> {
    let plugin = default_http_client_plugin_v2(BehaviorVersion::latest())?;
    plugin.runtime_components(&RuntimeComponentsBuilder::new("lambda-operator")).http_client()
}

fn timeouts(call_deadline: Duration) -> TimeoutConfig {
    TimeoutConfig::builder()
        .connect_timeout(CONNECT_TIMEOUT)
        .operation_attempt_timeout(call_deadline)
        .build()
}

impl SessionCache {
    /// Turns off the SDK's retries and sets the time-outs. That is done here as well as in
    /// [`load_config`], because a configuration that is handed to [`Aws::new`] does not come from
    /// there.
    ///
    /// The operator does its own retries: each starts from a fresh read, waits for its own slot,
    /// and is paced by the object's backoff. If the SDK sent a write again after a lost response,
    /// it could create a second copy of what the first request had created.
    fn new(config: SdkConfig, options: &Options) -> Self {
        let config = config
            .into_builder()
            .retry_config(RetryConfig::disabled())
            .timeout_config(timeouts(options.call_deadline))
            .build();
        Self { config, loaded_at: Instant::now(), sessions: HashMap::new() }
    }
}

impl Session {
    async fn new(aws: &Aws, base_config: &SdkConfig, key: Arc<SessionKey>) -> Self {
        let SessionKey { role, region } = &*key;
        let limiters = Arc::new(SessionLimiters::new(&aws.limiters, region));
        if let Some(account_id) = role.as_ref().and_then(|role| arn::account_id(&role.arn)) {
            limiters.set_account_id(account_id);
        }
        let interceptor = Interceptor {
            fence: Arc::clone(&aws.fence),
            metrics: Arc::clone(&aws.metrics),
            credentials_expired: Arc::clone(&aws.credentials_expired),
            limiters: Arc::clone(&limiters),
        };
        let mut config = base_config.to_builder().region(Region::new(region.clone())).build();
        if let Some(role) = role {
            config = with_role(config, role).await;
        }
        let brief = timeouts(aws.options.call_deadline.min(BRIEF_DEADLINE));
        let brief = Arc::new(config.to_builder().timeout_config(brief).build());
        let config = Arc::new(config);
        macro_rules! client {
            ($sdk:ident) => {
                client!($sdk, config)
            };
            ($sdk:ident, $config:ident) => {{
                let (config, interceptor) = (Arc::clone(&$config), interceptor.clone());
                OnFirstUse::new(Box::new(move || {
                    let builder = $sdk::config::Builder::from(&*config);
                    $sdk::Client::from_conf(builder.interceptor(interceptor).build())
                }))
            }};
        }
        Self {
            fence: Arc::clone(&interceptor.fence),
            lambda: client!(aws_sdk_lambda),
            s3: client!(aws_sdk_s3),
            ecr: client!(aws_sdk_ecr),
            logs: client!(aws_sdk_cloudwatchlogs),
            cloudwatch: client!(aws_sdk_cloudwatch),
            iam: client!(aws_sdk_iam),
            sqs: client!(aws_sdk_sqs),
            sts: client!(aws_sdk_sts),
            eventbridge: client!(aws_sdk_eventbridge, brief),
            scheduler: client!(aws_sdk_scheduler, brief),
            sns: client!(aws_sdk_sns, brief),
            api_gateway: client!(aws_sdk_apigatewayv2, brief),
            shared: Arc::clone(&aws.shared),
            key,
            limiters,
            identifying: Mutex::new(()),
            call_deadline: aws.options.call_deadline,
            lacks_log_alarms: AtomicBool::new(false),
        }
    }

    pub fn key(&self) -> Arc<SessionKey> {
        Arc::clone(&self.key)
    }

    pub fn region(&self) -> &str {
        &self.key.region
    }

    /// Waits for a slot, and returns the client for one call that has no quota of its own.
    pub(super) async fn lambda(&self) -> &aws_sdk_lambda::Client {
        self.lambda_for(Quota::Other).await
    }

    /// Waits for a slot, and returns the client for one call that counts against `quota`.
    pub(super) async fn lambda_for(&self, quota: Quota) -> &aws_sdk_lambda::Client {
        self.to_write(quota, &self.lambda).await
    }

    /// Waits for a slot, and returns the client for one call to CloudWatch.
    pub(super) async fn cloudwatch_for(&self, quota: Quota) -> &aws_sdk_cloudwatch::Client {
        self.limiters.acquire(quota).await;
        &self.cloudwatch
    }

    pub(super) async fn logs_for(&self, quota: Quota) -> &aws_sdk_cloudwatchlogs::Client {
        self.to_write(quota, &self.logs).await
    }

    pub(super) async fn iam(&self) -> &aws_sdk_iam::Client {
        self.to_write(Quota::Iam, &self.iam).await
    }

    pub(super) async fn eventbridge(&self) -> &aws_sdk_eventbridge::Client {
        self.to_write(Quota::EventBridge, &self.eventbridge).await
    }

    pub(super) async fn scheduler(&self) -> &aws_sdk_scheduler::Client {
        self.to_write(Quota::Scheduler, &self.scheduler).await
    }

    pub(super) async fn sns(&self, quota: Quota) -> &aws_sdk_sns::Client {
        self.to_write(quota, &self.sns).await
    }

    pub(super) async fn api_gateway(&self) -> &aws_sdk_apigatewayv2::Client {
        self.to_write(Quota::ApiGateway, &self.api_gateway).await
    }

    pub(super) async fn s3_for_notifications(&self) -> &aws_sdk_s3::Client {
        self.to_write(Quota::BucketNotification, &self.s3).await
    }

    /// Waits for a slot, and returns the client for one call, which may be a write.
    async fn to_write<'a, Client>(
        &self,
        quota: Quota,
        client: &'a OnFirstUse<Client>,
    ) -> &'a Client {
        self.limiters.acquire(quota).await;
        self.fence.halt_if_closed().await;
        client
    }

    /// Returns the deadline for a call about a wire, for the clients that also make longer ones.
    pub(super) fn brief_deadline(&self) -> Duration {
        self.call_deadline.min(BRIEF_DEADLINE)
    }

    pub(super) async fn s3(&self) -> &aws_sdk_s3::Client {
        self.limiters.acquire(Quota::GetObject).await;
        &self.s3
    }

    pub(super) async fn ecr(&self) -> &aws_sdk_ecr::Client {
        self.limiters.acquire(Quota::BatchGetImage).await;
        &self.ecr
    }

    pub(super) async fn sqs(&self) -> &aws_sdk_sqs::Client {
        self.limiters.acquire(Quota::ReceiveMessage).await;
        &self.sqs
    }

    pub(super) async fn sts(&self) -> &aws_sdk_sts::Client {
        self.limiters.acquire(Quota::GetCallerIdentity).await;
        &self.sts
    }

    /// Waits until the sweep for drift may make another call of `quota` for `namespace`.
    pub async fn pace_sweep(&self, quota: Quota, namespace: &str) {
        self.limiters.pace_sweep(quota, namespace).await;
    }

    /// Starts an Invoke request. It needs no slot, because it counts against none of the quotas.
    pub(super) fn invoke(&self) -> InvokeFluentBuilder {
        self.lambda.invoke()
    }
}

/// Returns `config` with the credentials of `role`, which it assumes with those that it had.
async fn with_role(config: SdkConfig, role: &Role) -> SdkConfig {
    let mut assume = AssumeRoleProvider::builder(&role.arn).session_name(ROLE_SESSION);
    if let Some(id) = &role.external_id {
        assume = assume.external_id(id);
    }
    let provider = SharedCredentialsProvider::new(assume.configure(&config).build().await);
    // The session's clients share one cache, which renews the credentials before they expire.
    let cache = IdentityCache::lazy().build();
    config.into_builder().credentials_provider(provider).identity_cache(cache).build()
}
