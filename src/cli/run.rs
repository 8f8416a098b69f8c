//! `lambda-operator run`

use std::net::SocketAddr;
use std::time::Duration;

use clap::builder::NonEmptyStringValueParser;

use super::aws::{BoundaryOrOff, boundary_or_off, deletion_policy, percent};
use super::logging;
use crate::api::policy::DeletionPolicy;
use crate::aws;
use crate::cluster::ClusterReferences;
use crate::model::queue::Queue;
use crate::reconcile::Settings;
use crate::runtime::{self, Election, Options};

/// Runs the operator.
///
/// The cluster comes from the usual kubeconfig or service account, and AWS from the SDK's usual
/// chain: environment, profile, IRSA, Pod Identity.
#[derive(clap::Args)]
#[command(
    // The chart's extraArgs come after its own.
    args_override_self = true,
    after_help = "Example:\n  AWS_REGION=eu-west-1 lambda-operator run --cluster-id production"
)]
pub struct Args {
    /// Time between full checks of each object, its artifact included
    #[arg(
        long,
        env = "LAMBDA_OPERATOR_RESYNC_INTERVAL",
        default_value = "10m",
        value_name = "DURATION",
        value_parser = duration
    )]
    resync_interval: Duration,

    /// Time between sweeps, which look for changed functions, aliases, event sources and artifacts;
    /// 0 for none
    #[arg(
        long,
        env = "LAMBDA_OPERATOR_DRIFT_INTERVAL",
        default_value = "1m",
        value_name = "DURATION",
        value_parser = duration_or_off
    )]
    drift_interval: Duration,

    /// An SQS queue with EventBridge's notices of changes in AWS, so that they are seen within
    /// seconds [default: none]
    #[arg(long, env = "LAMBDA_OPERATOR_EVENTS_QUEUE", value_name = "ARN")]
    #[arg(value_parser = queue_or_off)]
    events_queue: Option<QueueOrOff>,

    /// This process's share of AWS's quotas on calls, in each account and region. Over 100 is
    /// for emulators
    #[arg(
        long,
        env = "LAMBDA_OPERATOR_AWS_QUOTA_PERCENT",
        default_value = "70",
        value_name = "PERCENT",
        value_parser = percent
    )]
    aws_quota_percent: u32,

    /// Deadline of each call to AWS
    #[arg(
        long,
        env = "LAMBDA_OPERATOR_AWS_TIMEOUT",
        default_value = "60s",
        value_name = "DURATION",
        value_parser = duration
    )]
    aws_timeout: Duration,

    /// Where to serve /healthz, /readyz and /metrics. An IP of [::] stands for both families
    #[arg(
        long,
        env = "LAMBDA_OPERATOR_HTTP_ADDR",
        default_value = "127.0.0.1:8080",
        value_name = "IP:PORT"
    )]
    http_addr: SocketAddr,

    /// This cluster's name in owner tags. Set it, and a rebuilt cluster owns its functions at once
    /// [default: the uid of kube-system]
    #[arg(long, env = "LAMBDA_OPERATOR_CLUSTER_ID", value_name = "NAME", value_parser = cluster_id)]
    cluster_id: Option<String>,

    /// What deleting an object does, if its spec does not say: Delete or Retain
    #[arg(
        long,
        env = "LAMBDA_OPERATOR_DEFAULT_DELETION_POLICY",
        default_value = "Delete",
        value_name = "POLICY",
        value_parser = deletion_policy
    )]
    default_deletion_policy: DeletionPolicy,

    /// How long an object may be unready before it is Stalled, if its spec does not say; 0 for as
    /// long as it takes
    #[arg(
        long,
        env = "LAMBDA_OPERATOR_DEFAULT_PROGRESS_DEADLINE",
        default_value = "0",
        value_name = "DURATION",
        value_parser = duration_or_off
    )]
    default_progress_deadline: Duration,

    /// Namespaces to watch, separated by commas [default: all]
    #[arg(
        long,
        env = "LAMBDA_OPERATOR_NAMESPACES",
        value_delimiter = ',',
        value_name = "NAMES",
        value_parser = name
    )]
    namespaces: Vec<String>,

    /// Work only on functions, layers and APIs with these labels, such as shard=a
    #[arg(long, env = "LAMBDA_OPERATOR_SELECTOR", value_name = "SELECTOR")]
    selector: Option<String>,

    /// Refuse objects that have no accountRef
    #[arg(long, env = "LAMBDA_OPERATOR_REQUIRE_ACCOUNT")]
    require_account: bool,

    /// The permissions boundary of managed roles, for objects that have no accountRef. Without it,
    /// those cannot have a managedRole [default: none]
    #[arg(long, env = "LAMBDA_OPERATOR_ROLE_BOUNDARY", value_name = "ARN")]
    #[arg(value_parser = boundary_or_off)]
    role_boundary: Option<BoundaryOrOff>,

    /// Let objects that have no accountRef have schedules, event rules, subscriptions, bucket
    /// notifications, routes and HTTP APIs
    #[arg(long, env = "LAMBDA_OPERATOR_ALLOW_TRIGGERS")]
    allow_triggers: bool,

    /// Cluster-scoped kinds that spec.references may read from any namespace, separated by commas,
    /// such as iam.aws.upbound.io/Role
    #[arg(
        long,
        env = "LAMBDA_OPERATOR_CLUSTER_REFERENCES",
        value_delimiter = ',',
        value_name = "GROUP/KIND",
        value_parser = ClusterReferences::entry
    )]
    cluster_references: Vec<String>,

    /// Work only while holding a Lease, so that a second process can stand by
    #[arg(long, env = "LAMBDA_OPERATOR_LEADER_ELECT")]
    leader_elect: bool,

    /// The Lease's name. Each shard needs its own
    #[arg(
        long,
        env = "LAMBDA_OPERATOR_LEASE_NAME",
        default_value = "lambda-operator",
        value_name = "NAME",
        value_parser = name
    )]
    lease_name: String,

    /// The Lease's namespace [default: that of the service account or kubeconfig]
    #[arg(long, env = "LAMBDA_OPERATOR_LEASE_NAMESPACE", value_name = "NAME", value_parser = name)]
    lease_namespace: Option<String>,

    /// This process's name in the Lease, which no other live process may have [default: random]
    #[arg(
        long,
        env = "LAMBDA_OPERATOR_LEASE_IDENTITY",
        value_name = "NAME",
        value_parser = NonEmptyStringValueParser::new()
    )]
    lease_identity: Option<String>,

    /// Format of the log
    #[arg(long, env = "LAMBDA_OPERATOR_LOG_FORMAT", default_value = "text", value_name = "FORMAT")]
    log_format: logging::Format,

    /// Least level to log: error, warn, info or debug
    #[arg(long, env = "LAMBDA_OPERATOR_LOG_LEVEL", default_value = "info", value_name = "LEVEL")]
    log_level: tracing::Level,
}

pub async fn run(mut args: Args) -> anyhow::Result<()> {
    logging::init(args.log_format, args.log_level);
    args.namespaces.sort();
    args.namespaces.dedup();
    let settings = Settings {
        resync_interval: args.resync_interval,
        drift_interval: Some(args.drift_interval).filter(|interval| !interval.is_zero()),
        events_queue: args.events_queue.flatten(),
        aws: aws::Options {
            call_deadline: args.aws_timeout,
            region: None,
            quota_percent: args.aws_quota_percent,
        },
        default_deletion_policy: args.default_deletion_policy,
        default_progress_deadline: Some(args.default_progress_deadline)
            .filter(|deadline| !deadline.is_zero()),
        namespaces: args.namespaces,
        selector: args.selector,
        require_account: args.require_account,
        role_boundary: args.role_boundary.flatten(),
        allow_triggers: args.allow_triggers,
        cluster_references: ClusterReferences(args.cluster_references),
    };
    let options = Options {
        settings,
        http_addr: args.http_addr,
        cluster_id: args.cluster_id,
        election: args.leader_elect.then(|| Election {
            name: args.lease_name,
            namespace: args.lease_namespace,
            identity: args
                .lease_identity
                .unwrap_or_else(|| format!("process-{:016x}", fastrand::u64(..))),
        }),
    };
    runtime::run(options).await
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let range = Duration::from_secs(1)..=Duration::from_hours(24 * 365);
    (humantime::parse_duration(text).ok())
        .filter(|duration| range.contains(duration))
        .ok_or("write a duration from 1s to a year, such as 30s or 10m")
}

fn duration_or_off(text: &str) -> Result<Duration, &'static str> {
    match humantime::parse_duration(text) {
        Ok(Duration::ZERO) => Ok(Duration::ZERO),
        _ => duration(text)
            .or(Err("write a duration from 1s to a year, such as 30s or 10m, or 0 for none")),
    }
}

/// With a name of its own, as clap reads a meaning into `Option<Option<_>>`.
type QueueOrOff = Option<Queue>;

/// An environment variable is often set to nothing in place of being unset.
fn queue_or_off(text: &str) -> Result<QueueOrOff, String> {
    (!text.is_empty()).then(|| text.parse()).transpose()
}

fn cluster_id(text: &str) -> Result<String, &'static str> {
    let fits = (1..=64).contains(&text.len())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    fits.then(|| text.to_owned())
        .ok_or("write 1 to 64 letters, digits, '-', '_' or '.', as it becomes part of a tag")
}

fn name(text: &str) -> Result<String, &'static str> {
    let text = text.trim();
    let fits = (1..=63).contains(&text.len())
        && text.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-');
    fits.then(|| text.to_owned())
        .ok_or("write a Kubernetes name: 1 to 63 lower-case letters, digits or '-'")
}
