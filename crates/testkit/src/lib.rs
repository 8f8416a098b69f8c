//! A [`World`] is one test's namespace, fake AWS and operator process.
//!
//! Whatever the test is about, its world checks every status against the invariants, and at the end
//! that no secret was let out and that the IAM policy allows every call.
#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    clippy::indexing_slicing,
    clippy::missing_panics_doc,
    clippy::needless_pass_by_value,
    reason = "tests stop where they fail, and take their JSON by value"
)]
#![allow(
    clippy::missing_errors_doc,
    clippy::must_use_candidate,
    clippy::return_self_not_must_use,
    reason = "these lints are for published libraries"
)]

pub mod chart;
mod cluster;
mod command;
mod everything;
pub mod flux;
pub mod network;
mod objects;
mod operator;
mod paths;
mod pod_identity;
pub mod policy;
mod private;
pub mod prometheus;
mod record;
pub mod release;
mod roles;
mod rules;
mod running;
mod sandbox;
mod specs;
mod standard;
mod triggers;

use std::ops::Deref;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

pub use self::chart::RELEASE;
pub use self::cluster::{Output, client_of, kubeconfig, kubectl, run, system_namespace};
pub use self::command::*;
pub use self::everything::{everything, picture};
pub use self::objects::Objects;
pub use self::operator::Operator;
pub use self::paths::{binary, program, root};
pub use self::private::{Cable, PrivateCluster};
pub use self::roles::*;
pub use self::rules::{broken, condition};
pub use self::running::{Running, Screen};
pub use self::sandbox::Sandbox;
pub use self::specs::*;
pub use self::standard::{Drift, is_of_small_quota, standard};
pub use self::triggers::*;
use fake_aws::FakeAws;

pub const CLUSTER_ID: &str = "test";

pub const DEADLINE: Duration = Duration::from_secs(90);

/// It derefs to the functions of its namespace.
pub struct World {
    pub aws: FakeAws,
    pub operator: Operator,
    functions: Objects,
    policy: parking_lot::Mutex<Value>,
    beyond_the_policy: parking_lot::Mutex<Vec<&'static str>>,
}

impl Deref for World {
    type Target = Objects;

    fn deref(&self) -> &Objects {
        &self.functions
    }
}

impl World {
    /// With the execution role of [`inline`] in place.
    pub async fn start() -> Self {
        Self::with_values(json!({})).await
    }

    /// With these values for the chart.
    pub async fn with_values(values: Value) -> Self {
        let mut world = Self::installed_with(values).await;
        world.operator.start().await;
        world
    }

    /// With an operator for two namespaces. Also returns the functions of the second.
    pub async fn with_two_namespaces() -> (Self, Objects) {
        let (client, namespace) = cluster::fresh_namespace().await;
        let world = Self::with_values(json!({"namespaces": [namespace]})).await;
        let record = record::watch(&client, &namespace, &world.aws).await;
        (world, Objects { namespace, client, kind: FUNCTION, record })
    }

    pub async fn without_operator() -> Self {
        Self::installed_with(json!({})).await
    }

    /// With these values for the chart, and an operator that has not been started.
    pub async fn installed_with(values: Value) -> Self {
        let (aws, operator, mut functions) = install(values).await;
        functions.record = record::watch(&functions.client, &functions.namespace, &aws).await;
        let policy = policy::current().into();
        Self { aws, operator, functions, policy, beyond_the_policy: parking_lot::Mutex::default() }
    }

    /// With `iam/boundary.json` as the boundary of managed roles.
    pub async fn with_managed_roles() -> Self {
        let w = Self::with_values(json!({"managedRoles": {"permissionsBoundary": BOUNDARY}})).await;
        w.allow_managed_roles();
        w
    }

    /// Creates the boundary, and has the calls held against `iam/managed-roles.json` too. In any
    /// other world, a call for a managed role fails the test.
    pub fn allow_managed_roles(&self) {
        add_boundary(&self.aws, "lambda-operator-boundary");
        *self.policy.lock() = policy::with_managed_roles();
    }

    /// With managed roles too, and the sources of [`triggers`].
    pub async fn with_triggers() -> Self {
        let values = json!({"managedRoles": {"permissionsBoundary": BOUNDARY}, "triggers": {"enabled": true}});
        let w = Self::with_values(values).await;
        w.allow_triggers();
        w
    }

    /// Has the calls held against `iam/triggers.json` too. In any other world, a call for a trigger
    /// in another service fails the test.
    pub fn allow_triggers(&self) {
        self.allow_managed_roles();
        add_sources(&self.aws);
        *self.policy.lock() = policy::with_triggers();
    }

    /// For an operator that is pointed elsewhere: the fake then cannot say what has run.
    pub fn on_an_emulator(&self) {
        self.record.lock().on_an_emulator = true;
    }

    /// For a test that names a resource on purpose which `iam/policy.json` does not cover.
    pub fn goes_beyond_the_policy(&self, part_of_its_arn: &'static str) {
        self.beyond_the_policy.lock().push(part_of_its_arn);
    }

    pub fn owner(&self, name: &str) -> String {
        format!("{CLUSTER_ID}/{}/{name}", self.namespace)
    }

    /// Applies, waits until it is ready, and forgets the calls that took.
    pub async fn deploy(&self, name: &str, spec: Value) -> Value {
        self.apply(name, spec).await;
        let status = self.ready(name).await;
        self.aws.clear_calls();
        status
    }

    /// What callers of the function get.
    pub fn running(&self, name: &str) -> Value {
        self.aws.running(name).expect("a function that runs")
    }

    pub fn tags(&self, name: &str) -> Value {
        self.aws.function(name).expect("a function")["Tags"].clone()
    }

    /// The operations of the writes that AWS carried out, in order.
    pub fn writes(&self) -> Vec<&'static str> {
        let writes = self.aws.writes().into_iter();
        writes.filter(|call| call.error.is_none()).map(|call| call.operation).collect()
    }

    /// The writes that AWS refused, with its error codes.
    pub fn refusals(&self) -> Vec<String> {
        let refused =
            self.aws.all_calls().into_iter().filter(|call| call.is_write && call.error.is_some());
        refused.map(|call| format!("{call:?} {}", call.body)).collect()
    }

    /// Waits until AWS has been called `count` times with `operation`.
    pub async fn called(&self, operation: &str, count: usize) {
        let what = format!("{count} calls of {operation}");
        eventually(&what, async || (self.aws.count(operation) >= count).then_some(())).await;
    }
}

impl Drop for World {
    fn drop(&mut self) {
        self.operator.kill();
        let log = self.operator.log();
        if std::thread::panicking() {
            let lines: Vec<_> = log.lines().collect();
            let tail = lines[lines.len().saturating_sub(15)..].join("\n");
            eprintln!("--- operator\n{tail}\n--- AWS");
            for call in self.aws.calls().iter().rev().take(20).rev() {
                eprintln!(
                    "{} {} {:?} {:?}",
                    call.operation, call.resource, call.status, call.error
                );
            }
            let record = self.record.lock();
            eprintln!(
                "--- last status\n{}",
                record.objects.last().map_or(&Value::Null, |o| &o["status"])
            );
            return;
        }
        assert_eq!(self.record.lock().violations, Vec::<String>::new());
        assert_eq!(self.aws.unimplemented(), Vec::<String>::new());
        assert_eq!(self.aws.overlapping_writes(), Vec::<String>::new());
        let mut calls = self.aws.all_calls();
        calls.retain(|call| call.access_key != command::USER);
        let mut forbidden = policy::not_allowed(&calls, &self.policy.lock());
        let beyond = self.beyond_the_policy.lock();
        forbidden.retain(|right| !beyond.iter().any(|resource| right.contains(resource)));
        assert!(forbidden.is_empty(), "iam/policy.json lacks {forbidden:?}");
        assert!(!log.contains(SECRET), "a secret is in the log:\n{log}");
        assert!(!log.contains("panicked"), "{log}");
    }
}

/// The parts of a world, with no one watching its statuses.
pub async fn install(values: Value) -> (FakeAws, Operator, Objects) {
    let (client, namespace) = cluster::fresh_namespace().await;
    let container = chart::install(&client, &namespace, values).await;
    let aws = FakeAws::start().await;
    aws.add_role("app");
    let kubeconfig =
        chart::kubeconfig(&client, &cluster::kubeconfig(), &system_namespace(&namespace)).await;
    let operator = Operator::new(&container, kubeconfig, &aws.endpoint());
    (
        aws,
        operator,
        Objects { namespace, client, kind: FUNCTION, record: std::sync::Arc::default() },
    )
}

/// The functions of a new namespace, with no one watching their statuses.
pub async fn another_namespace() -> Objects {
    let (client, namespace) = cluster::fresh_namespace().await;
    Objects { namespace, client, kind: FUNCTION, record: std::sync::Arc::default() }
}

/// Polls until `probe` gives a value.
pub async fn eventually<T>(what: &str, mut probe: impl AsyncFnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(value) = probe().await {
            return value;
        }
        assert!(start.elapsed() < DEADLINE, "timed out waiting for {what}");
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}

#[track_caller]
pub fn assert_mentions(text: &str, fragments: &[&str]) {
    for fragment in fragments {
        assert!(text.contains(fragment), "{fragment:?} is not in {text:?}");
    }
}
