//! ACK's lambda-controller, which has no log groups and deletes no old versions.
//!
//! `ACK_CHECKOUT` names a folder with its source, in which it has been built as `controller`.
//! `ACK_CONCURRENCY` picks one of the [`SETTINGS`].
//!
//! It backs off from an object that is applied too early. So that this does not count against it,
//! each object is applied once what it needs is in AWS.

use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use fake_aws::{FakeAws, REGION};
use futures::future::join_all;
use kube::api::{Api, ApiResource, DynamicObject, GroupVersionKind, Patch, PatchParams};
use serde_json::{Value, json};
use testkit::{BUCKET, Objects, ROLE, another_namespace, kubectl};
use tokio::process::{Child, Command};
use tokio::time::{Instant, sleep, timeout};

use super::{COUNT, digest_of, fresh_aws, operator, repairs, serves};
use crate::process::peak_memory;
use crate::rig::{Cost, names};

/// How many objects of each kind it works on at once, and the seconds between its resyncs. The
/// first are its chart's defaults. Resyncs every minute would take more than the whole quota.
const SETTINGS: [(u32, u32); 3] = [(1, 36_000), (2, 600), (10, 600)];
const GIVE_UP_AFTER: Duration = Duration::from_mins(20);

pub async fn run() {
    let checkout = PathBuf::from(std::env::var("ACK_CHECKOUT").expect("ACK_CHECKOUT"));
    for folder in ["config/crd/bases", "config/crd/common/bases"] {
        let folder = checkout.join(folder);
        kubectl("default", &["apply", "--server-side", "-f", folder.to_str().unwrap()]).await.ok();
    }
    let only = std::env::var("ACK_CONCURRENCY").ok().map(|it| it.parse::<u32>().unwrap());
    for settings in SETTINGS.into_iter().filter(|it| only.is_none_or(|only| only == it.0)) {
        let (aws, queue) = fresh_aws().await;
        let ack =
            Ack { checkout: checkout.clone(), aws, place: another_namespace().await, settings };
        ack.measure(&queue).await;
    }
    operator(json!({"versionHistoryLimit": null, "managedLogGroup": null})).await;
}

struct Ack {
    checkout: PathBuf,
    aws: FakeAws,
    place: Objects,
    settings: (u32, u32),
}

impl Ack {
    async fn measure(&self, queue: &str) {
        let (aws, at) = (&self.aws, format!("ACK at {:?}", self.settings));
        let mut process = self.start();
        sleep(Duration::from_secs(10)).await;

        let created =
            self.step("create", names(COUNT).collect(), |it| self.create(it, queue)).await;
        let new_code = async |name: String| {
            self.release(&name, 2, "two").await;
            until(|| serves(aws, &name, "two")).await;
        };
        let changed = self.step("new code", created, new_code).await;
        println!("{at}, peak memory: {:.0} MiB", peak_memory(process.id().unwrap()));

        sleep(Duration::from_mins(1)).await;
        process.kill().await.unwrap();
        let _process = self.start();
        let is_read = |operation, name: &str| {
            aws.calls_to(operation).iter().any(|it| it.resource == name && it.status == Some(200))
        };
        let check = async |name: String| {
            until(|| is_read("GetAlias", &name) && is_read("GetFunctionUrlConfig", &name)).await;
        };
        self.step("nothing to do", changed, check).await;

        sleep(Duration::from_secs(30)).await;
        let minutes = if self.settings.1 > 600 { 3 } else { 15 };
        println!("{at}, drift: {}", repairs(aws, Duration::from_mins(minutes)).await);
        assert_eq!(aws.unimplemented(), [""; 0]);
    }

    /// Takes a step for all these functions at once, and returns those that got through. The cost
    /// is that up to the last of them.
    async fn step<F: Future>(
        &self,
        what: &str,
        names: Vec<String>,
        step: impl Fn(String) -> F,
    ) -> Vec<String> {
        self.aws.clear_calls();
        let began = Instant::now();
        let take = async |name: String| {
            timeout(GIVE_UP_AFTER, step(name.clone())).await.ok()?;
            Some((name, Cost::of(&self.aws, began, COUNT)))
        };
        let results = join_all(names.into_iter().map(take)).await;
        let (done, costs): (Vec<_>, Vec<_>) = results.into_iter().flatten().unzip();
        let last = costs.iter().max_by(|one, other| one.seconds.total_cmp(&other.seconds));
        let cost = last.expect("none got through: see controller.log");
        println!("ACK at {:?}, {what}, {} of {COUNT}: {cost}", self.settings, done.len());
        done
    }

    fn start(&self) -> Child {
        let ((at_once, resync), endpoint) = (self.settings, self.aws.endpoint());
        let log = std::fs::File::create(self.checkout.join("controller.log")).unwrap();
        Command::new(self.checkout.join("controller"))
            .args([
                "--aws-region",
                REGION,
                "--allow-unsafe-aws-endpoint-urls",
                "--enable-carm=false",
            ])
            .args(["--aws-endpoint-url", &endpoint, "--aws-identity-endpoint-url", &endpoint])
            .args([
                "--metrics-addr=0",
                "--healthz-addr=127.0.0.1:0",
                "--webhook-server-addr=127.0.0.1:9433",
            ])
            .arg(format!("--watch-namespace={}", self.place.namespace))
            .arg(format!("--reconcile-default-max-concurrent-syncs={at_once}"))
            .arg(format!("--reconcile-default-resync-seconds={resync}"))
            .env("AWS_ENDPOINT_URL", &endpoint)
            .stdout(Stdio::null())
            .stderr(log)
            .kill_on_drop(true)
            .spawn()
            .unwrap()
    }

    async fn create(&self, name: String, queue: &str) {
        self.release(&name, 1, "one").await;
        until(|| self.aws.alias(&name, "live").is_some()).await;
        let url = json!({"functionName": name, "qualifier": "live", "authType": "AWS_IAM"});
        self.apply("FunctionURLConfig", &name, url).await;
        let target = format!("{name}:live");
        let mapping = json!({"functionName": target, "eventSourceARN": queue, "enabled": true});
        self.apply("EventSourceMapping", &name, mapping).await;
        until(|| serves(&self.aws, &name, "one")).await;
    }

    /// An alias names its version by number, so each release is a new object and an edit. A version
    /// that is asked for too soon would have the old code.
    async fn release(&self, name: &str, number: u32, code: &str) {
        let (digest, number) = (digest_of(code), number.to_string());
        self.apply("Function", name, function(name, code)).await;
        until(|| self.aws.running(name).is_some_and(|it| it["CodeSha256"] == digest)).await;
        self.apply("Version", &format!("{name}-{number}"), json!({"functionName": name})).await;
        until(|| self.aws.version(name, &number).is_some()).await;
        let permissions = ["events", "sns"].map(|service| {
            let principal = format!("{service}.amazonaws.com");
            json!({"statementID": service, "action": "lambda:InvokeFunction", "principal": principal})
        });
        let alias = json!({
            "name": "live", "functionName": name, "functionVersion": number,
            "permissions": permissions,
        });
        self.apply("Alias", name, alias).await;
    }

    async fn apply(&self, kind: &str, name: &str, spec: Value) {
        let kind = GroupVersionKind::gvk("lambda.services.k8s.aws", "v1alpha1", kind);
        let resource = ApiResource::from_gvk(&kind);
        let Objects { client, namespace, .. } = &self.place;
        let api = Api::<DynamicObject>::namespaced_with(client.clone(), namespace, &resource);
        let object = json!({
            "apiVersion": resource.api_version, "kind": resource.kind,
            "metadata": {"name": name}, "spec": spec,
        });
        api.patch(name, &PatchParams::apply("bench").force(), &Patch::Apply(object)).await.unwrap();
    }
}

/// It sees new code only by `sha256`.
fn function(name: &str, code: &str) -> Value {
    json!({
        "name": name, "role": ROLE, "runtime": "python3.13", "handler": "app.handler",
        "code": {"s3Bucket": BUCKET, "s3Key": format!("{code}.zip"), "sha256": digest_of(code)},
    })
}

async fn until(is_so: impl Fn() -> bool) {
    while !is_so() {
        sleep(Duration::from_millis(500)).await;
    }
}
