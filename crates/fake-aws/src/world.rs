//! Everything the fake remembers, behind one lock.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::SystemTime;

use sha2::{Digest, Sha256};
use tokio::{sync::watch, time::Instant};

use super::{
    Call, Quirks, Service,
    api_gateway::ApiGateway,
    cloudwatch::{
        alarms::{Alarm, StateUpdate},
        metrics::Sample,
    },
    ecr::Repository,
    events::Rules,
    faults::Faults,
    iam::Iam,
    lambda,
    logs::LogGroup,
    quotas::Allowances,
    s3::Bucket,
    scheduler::Scheduler,
    sns::Subscriptions,
    sqs::Queue,
};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Scope {
    pub account: String,
    pub region: String,
}

impl Scope {
    pub fn new(account: &str, region: &str) -> Self {
        Self { account: account.to_owned(), region: region.to_owned() }
    }

    pub fn arn(&self, service: &str, resource: &str) -> String {
        let Self { account, region } = self;
        format!("arn:{}:{service}:{region}:{account}:{resource}", self.partition())
    }

    /// The ARN of something that IAM or STS keeps for the whole partition.
    pub fn global_arn(&self, service: &str, resource: &str) -> String {
        format!("arn:{}:{service}::{}:{resource}", self.partition(), self.account)
    }

    pub fn partition(&self) -> &'static str {
        match &self.region {
            region if region.starts_with("us-gov-") => "aws-us-gov",
            region if region.starts_with("cn-") => "aws-cn",
            _ => "aws",
        }
    }

    /// The host of the account's ECR registry.
    pub fn registry(&self) -> String {
        let suffix = if self.partition() == "aws-cn" { ".cn" } else { "" };
        format!("{}.dkr.ecr.{}.amazonaws.com{suffix}", self.account, self.region)
    }
}

#[derive(Clone, Default)]
pub struct World {
    pub regions: HashMap<Scope, Region>,
    /// By name, which is unique across accounts and Regions.
    pub buckets: HashMap<String, Bucket>,
    /// By version ARN, as a function may use the layers of other accounts.
    pub layers: HashMap<String, lambda::Layer>,
    /// The ARNs of the queues, streams and the like that exist.
    pub externals: HashSet<String>,
    /// The queues that can be read, by ARN.
    pub queues: HashMap<String, Queue>,
    /// Changes with each new message.
    pub messages: watch::Sender<()>,
    /// Those of every topic, as any account may subscribe.
    pub subscriptions: Subscriptions,
    /// The URLs of the issuers of tokens whose discovery document cannot be fetched.
    pub issuers_down: HashSet<String>,
    pub iam: Iam,
    pub quirks: Quirks,
    /// Absent for the real one.
    pub clock: Option<fn() -> SystemTime>,
    /// No work finishes by itself.
    pub is_paused: bool,
    settled_at: Option<Instant>,
    pub faults: Faults,
    pub calls: Vec<Call>,
    pub cleared_calls: Vec<Call>,
    /// Apart from `calls`, so that clearing those hides nothing.
    pub unimplemented: Vec<String>,
    /// The writes that were refused because another was under way.
    pub overlaps: Vec<String>,
}

impl World {
    /// Finishes the work that is due.
    pub fn settle(&mut self) {
        let is_recent = self.settled_at.is_some_and(|at| at.elapsed() < self.quirks.settles_every);
        if self.is_paused || is_recent {
            return;
        }
        self.settled_at = Some(Instant::now());
        for region in self.regions.values_mut() {
            region.lambda.settle(&self.quirks);
        }
    }

    pub fn send(&mut self, queue: &str, body: String) {
        self.queues.get_mut(queue).expect("no such queue").push(body);
        self.messages.send_replace(());
    }

    pub fn now(&self) -> SystemTime {
        self.clock.unwrap_or(SystemTime::now)()
    }

    pub fn region(&mut self, scope: &Scope) -> &mut Region {
        self.regions.entry(scope.clone()).or_default()
    }
}

/// What one account has in one Region.
#[derive(Clone, Default)]
pub struct Region {
    pub lambda: lambda::Lambda,
    pub repositories: HashMap<String, Repository>,
    pub log_groups: BTreeMap<String, LogGroup>,
    pub alarms: BTreeMap<String, Alarm>,
    /// Oldest first.
    pub alarm_history: Vec<StateUpdate>,
    /// By the function's name.
    pub samples: BTreeMap<String, Vec<Sample>>,
    pub rules: Rules,
    pub scheduler: Scheduler,
    pub api_gateway: ApiGateway,
    /// When the latest write to each function or HTTP API is answered.
    pub written_until: HashMap<(Service, String), Instant>,
    pub allowances: Allowances,
    /// The ARN of the queue that gets EventBridge's events.
    pub events_queue: Option<String>,
}

pub fn random_hex(digits: usize) -> String {
    (0..digits).map(|_| fastrand::digit(16)).collect()
}

pub fn uuid() -> String {
    [8, 4, 4, 4, 12].map(random_hex).join("-")
}

/// Looks random, but is the same whenever the same writes are replayed, so that a later write can
/// name what an earlier one made.
pub fn derived_hex(seed: &str, digits: usize) -> String {
    hex::encode(Sha256::digest(seed)).chars().take(digits).collect()
}
