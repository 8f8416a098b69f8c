//! The same hundred functions through the same steps, with the operator and with its peers.
//!
//! Each is the standard function, less what the peer cannot express.

pub mod ack;
pub mod terraform;

use std::time::Duration;

use fake_aws::{External, FakeAws, sha256_base64, zip_of};
use serde_json::Value;
use testkit::{Drift, from_s3, standard, with};
use tokio::time::{Instant, sleep};

use crate::process::{control_plane, peak_memory};
use crate::rig::{Cost, Rig, names, prepare, take_time};

const COUNT: usize = 100;
const UPDATE_SECONDS: u64 = 5;
const DRIFTS: [Drift; 3] = [Drift::DisabledMapping, Drift::RepointedAlias, Drift::PublicUrl];

/// Returns the fake, and the ARN of the queue that the mappings read.
async fn fresh_aws() -> (FakeAws, String) {
    let aws = FakeAws::start().await;
    prepare(&aws);
    take_time(&aws, UPDATE_SECONDS);
    let queue = aws.add_external(External::Queue, "orders");
    (aws, queue)
}

/// With all of the quotas, as the peers take. Having nothing to do is a start, and a check of each.
async fn operator(left_out: Value) {
    let mut rig = Rig::start(100).await;
    take_time(&rig.aws, UPDATE_SECONDS);
    for (step, code) in [("create", "one"), ("new code", "two")] {
        let spec = with(standard(&rig.aws, from_s3(&format!("{code}.zip"))), left_out.clone());
        let cost = rig.apply(names(COUNT), spec, "Synced").await;
        assert!(names(COUNT).all(|name| serves(&rig.aws, &name, code)));
        println!("the operator, {step}: {cost}, {:.0} MiB", rig.peak_memory());
    }
    rig.aws.clear_calls();
    let began = Instant::now();
    rig.operator.restart().await;
    rig.checked(COUNT).await;
    println!("the operator, nothing to do: {}", Cost::of(&rig.aws, began, COUNT));
    sleep(Duration::from_secs(2)).await;
    println!("the operator, drift: {}", repairs(&rig.aws, Duration::from_mins(11)).await);
    println!("the control plane's peak memory: {:.0} MiB", control_plane(peak_memory));
}

/// Whether the function has all that it should, and its alias has this code.
fn serves(aws: &FakeAws, name: &str, code: &str) -> bool {
    let target = format!("{name}:live");
    let version = (aws.alias(name, "live"))
        .and_then(|alias| aws.version(name, alias["FunctionVersion"].as_str()?));
    version.is_some_and(|it| it["CodeSha256"] == digest_of(code))
        && aws.url_config(&target).is_some()
        && aws.statements(&target).len() == 2
        && aws.mappings(name).iter().any(|mapping| mapping["State"] == "Enabled")
}

fn digest_of(code: &str) -> String {
    sha256_base64(&zip_of(&[("app.py", code)]))
}

/// Causes one drift of each kind, each on a function of its own.
fn cause_drift(aws: &FakeAws) {
    DRIFTS.into_iter().zip(names(COUNT)).for_each(|(drift, name)| drift.cause(aws, &name));
}

/// Causes drift, and says when each kind was repaired.
async fn repairs(aws: &FakeAws, give_up_after: Duration) -> String {
    cause_drift(aws);
    let began = Instant::now();
    let repair = async |(drift, name): (Drift, String)| {
        while !drift.is_repaired(aws, &name) {
            if began.elapsed() > give_up_after {
                return format!("{drift:?} not within {give_up_after:?}");
            }
            sleep(Duration::from_millis(500)).await;
        }
        format!("{drift:?} after {:.0} s", began.elapsed().as_secs_f64())
    };
    futures::future::join_all(DRIFTS.into_iter().zip(names(COUNT)).map(repair)).await.join(", ")
}
