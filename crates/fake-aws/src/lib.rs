//! A strict fake of AWS on one port: Lambda, S3, ECR, SQS, SNS, STS, IAM, CloudWatch and its Logs,
//! EventBridge and its Scheduler, and API Gateway's HTTP APIs.
//!
//! It shares no code with the operator or the AWS SDK, so a mistake there is not repeated here.
//! `server` takes a request, `faults` may interfere with it, and a service's module answers it from
//! the `world`. Each module also adds to [`FakeAws`] the methods that set up its part of the world.
//!
//! A new operation is a handler and a row in its service's `OPERATIONS`. A new service is also a
//! `Service` variant, for which the compiler names the places to fill in.
#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    clippy::indexing_slicing,
    clippy::missing_panics_doc,
    reason = "a test that misuses the fake should stop there"
)]
#![allow(
    clippy::missing_errors_doc,
    clippy::must_use_candidate,
    clippy::return_self_not_must_use,
    reason = "these lints are for published libraries"
)]

mod api_gateway;
mod archive;
mod arn;
mod calls;
mod cbor;
mod cloudwatch;
mod console;
mod constraint;
mod ecr;
mod event_pattern;
mod events;
mod expressions;
mod external;
mod faults;
mod iam;
mod lambda;
mod logs;
mod notices;
mod overlap;
mod paging;
mod quirks;
mod quotas;
mod refusal;
mod replay;
mod rest;
mod s3;
mod scheduler;
mod server;
mod shapes;
mod sns;
mod sqs;
mod sts;
mod time;
mod triggers;
mod wire;
mod world;

use std::{sync::Arc, time::SystemTime};

use parking_lot::{Mutex, MutexGuard};
use tokio::{net::TcpListener, sync::watch};

pub use self::{
    archive::{base64_of, sha256_base64, zip_declaring, zip_of},
    calls::Call,
    cloudwatch::{alarms::AlarmState, metrics::Traffic},
    ecr::Image,
    external::External,
    faults::When,
    iam::{
        Permission,
        policy::{Decision, decide},
        rights::Right,
    },
    lambda::{Feature, Invocation, Limits, Slow, Unreadable},
    quirks::{Clearing, Quirks, Revival},
    replay::Write,
    s3::{Checksum, Object},
    triggers::Trigger,
    wire::Service,
};
use world::{Scope, World};

pub const ACCOUNT: &str = "111122223333";
pub const REGION: &str = "eu-west-1";

/// A handle on the fake, looking at one account and Region. The server stops with the last handle.
#[derive(Clone)]
pub struct FakeAws {
    shared: Arc<Shared>,
    scope: Scope,
}

struct Shared {
    endpoint: String,
    world: Mutex<World>,
    /// A change ends the calls that hang; dropping it also stops the server.
    wake: watch::Sender<()>,
}

impl FakeAws {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let aws =
            Self::holding(format!("http://{}", listener.local_addr().unwrap()), World::default());
        server::spawn(listener, &aws.shared);
        aws
    }

    /// With no server: requests come through [`Self::take`].
    pub fn in_process() -> Self {
        Self::holding("http://127.0.0.1:1".into(), World::default())
    }

    /// A copy that goes its own way, in process.
    pub fn fork(&self) -> Self {
        let mut world = self.world();
        (world.calls, world.cleared_calls) = Default::default();
        Self::holding(self.endpoint(), world.clone())
    }

    fn holding(endpoint: String, world: World) -> Self {
        let shared = Shared { endpoint, world: Mutex::new(world), wake: watch::Sender::new(()) };
        Self { shared: Arc::new(shared), scope: Scope::new(ACCOUNT, REGION) }
    }

    /// The value for `AWS_ENDPOINT_URL`.
    pub fn endpoint(&self) -> String {
        self.shared.endpoint.clone()
    }

    pub fn in_account(&self, account: &str) -> Self {
        Self { shared: self.shared.clone(), scope: Scope::new(account, &self.scope.region) }
    }

    pub fn in_region(&self, region: &str) -> Self {
        Self { shared: self.shared.clone(), scope: Scope::new(&self.scope.account, region) }
    }

    /// Changes the quirks of every account and Region.
    pub fn quirks(&self, change: impl FnOnce(&mut Quirks)) {
        change(&mut self.world().quirks);
    }

    /// Replaces the wall clock by which CloudWatch stamps alarms and metrics.
    pub fn set_clock(&self, clock: fn() -> SystemTime) {
        self.world().clock = Some(clock);
    }

    pub fn now(&self) -> SystemTime {
        self.world().now()
    }

    /// Keeps all work in progress, in every account and Region, until `resume`.
    pub fn pause(&self) {
        self.world().is_paused = true;
    }

    pub fn resume(&self) {
        self.world().is_paused = false;
    }

    /// The world as of now. Nothing runs in the background: work that is due finishes here.
    fn world(&self) -> MutexGuard<'_, World> {
        let mut world = self.shared.world.lock();
        world.settle();
        world
    }
}
