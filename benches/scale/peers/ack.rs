//! ACK's lambda-controller, which has no log groups and deletes no old versions.
//!
//! `ACK_CHECKOUT` names a folder with its source, in which it has been built as `controller`.

use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use fake_aws::{FakeAws, REGION};
use futures::{StreamExt, stream};
use kube::api::{Api, ApiResource, DynamicObject, GroupVersionKind, Patch, PatchParams};
use serde_json::{Value, json};
use testkit::{BUCKET, Objects, ROLE, another_namespace, kubectl};
use tokio::process::{Child, Command};
use tokio::time::{Instant, sleep};

use super::{COUNT, digest_of, fresh_aws, operator, repairs, serves};
use crate::process::peak_memory;
use crate::rig::{Cost, names};

/// How many objects of each kind it works on at once, and the seconds between its resyncs. The
/// first are its chart's defaults.
const SETTINGS: [(u32, u32); 2] = [(1, 36_000), (16, 60)];
const GIVE_UP_AFTER: Duration = Duration::from_mins(20);

pub async fn run() {
    let checkout = PathBuf::from(std::env::var("ACK_CHECKOUT").expect("ACK_CHECKOUT"));
    for folder in ["config/crd/bases", "config/crd/common/bases"] {
        let folder = checkout.join(folder);
        kubectl("default", &["apply", "--server-side", "-f", folder.to_str().unwrap()]).await.ok();
    }
    for settings in SETTINGS {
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

        let began = self.begin();
        self.apply("Function", "functions", "", |name| function(name, "one")).await;
        self.release(1).await;
        let url =
            |name: &str| json!({"functionName": name, "qualifier": "live", "authType": "AWS_IAM"});
        self.apply("FunctionURLConfig", "functionurlconfigs", "", url).await;
        let mapping = |name: &str| json!({"functionName": format!("{name}:live"), "eventSourceARN": queue, "enabled": true});
        self.apply("EventSourceMapping", "eventsourcemappings", "", mapping).await;
        until_all(|name| serves(aws, name, "one")).await;
        println!("{at}, create: {}", Cost::of(aws, began, COUNT));

        // A version that is asked for too soon would have the old code.
        let began = self.begin();
        self.apply("Function", "functions", "", |name| function(name, "two")).await;
        until_all(|name| aws.running(name).unwrap()["CodeSha256"] == digest_of("two")).await;
        self.release(2).await;
        until_all(|name| serves(aws, name, "two")).await;
        let memory = peak_memory(process.id().unwrap());
        println!("{at}, new code: {}, {memory:.0} MiB", Cost::of(aws, began, COUNT));

        sleep(Duration::from_mins(1)).await;
        process.kill().await.unwrap();
        let began = self.begin();
        let _process = self.start();
        let is_read = |operation, name: &str| {
            aws.calls_to(operation).iter().any(|it| it.resource == name && it.status == Some(200))
        };
        until_all(|name| is_read("GetAlias", name) && is_read("GetFunctionUrlConfig", name)).await;
        println!("{at}, nothing to do: {}", Cost::of(aws, began, COUNT));

        sleep(Duration::from_secs(30)).await;
        println!("{at}, drift: {}", repairs(aws, Duration::from_mins(3)).await);
        assert_eq!(aws.unimplemented(), [""; 0]);
    }

    fn begin(&self) -> Instant {
        self.aws.clear_calls();
        Instant::now()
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

    /// An alias names its version by number, so each release is a new object and an edit.
    async fn release(&self, number: u32) {
        let version = |name: &str| json!({"functionName": name});
        self.apply("Version", "versions", &format!("-{number}"), version).await;
        let permissions = ["events", "sns"].map(|service| {
            let principal = format!("{service}.amazonaws.com");
            json!({"statementID": service, "action": "lambda:InvokeFunction", "principal": principal})
        });
        let alias = |name: &str| {
            json!({
                "name": "live", "functionName": name, "functionVersion": number.to_string(),
                "permissions": permissions,
            })
        };
        self.apply("Alias", "aliases", "", alias).await;
    }

    /// Applies one object for each function. Its name is the function's, and then `suffix`.
    async fn apply(&self, kind: &str, plural: &str, suffix: &str, spec: impl Fn(&str) -> Value) {
        let kind = GroupVersionKind::gvk("lambda.services.k8s.aws", "v1alpha1", kind);
        let resource = ApiResource::from_gvk_with_plural(&kind, plural);
        let Objects { client, namespace, .. } = &self.place;
        let api = Api::<DynamicObject>::namespaced_with(client.clone(), namespace, &resource);
        let apply = async |name: String| {
            let object = json!({
                "apiVersion": resource.api_version, "kind": resource.kind,
                "metadata": {"name": format!("{name}{suffix}")}, "spec": spec(&name),
            });
            let params = PatchParams::apply("bench").force();
            api.patch(&format!("{name}{suffix}"), &params, &Patch::Apply(object)).await.unwrap();
        };
        stream::iter(names(COUNT)).for_each_concurrent(2, apply).await;
    }
}

/// It sees new code only by `sha256`.
fn function(name: &str, code: &str) -> Value {
    json!({
        "name": name, "role": ROLE, "runtime": "python3.13", "handler": "app.handler",
        "code": {"s3Bucket": BUCKET, "s3Key": format!("{code}.zip"), "sha256": digest_of(code)},
    })
}

async fn until_all(is_so: impl Fn(&str) -> bool) {
    let began = Instant::now();
    for name in names(COUNT) {
        while !is_so(&name) {
            assert!(
                began.elapsed() < GIVE_UP_AFTER,
                "{name} did not get there: see controller.log"
            );
            sleep(Duration::from_millis(250)).await;
        }
    }
}
