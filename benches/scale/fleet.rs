//! Five thousand functions: life with the default flags.

use std::time::Duration;

use fake_aws::{base64_of, zip_of};
use futures::{StreamExt, stream};
use serde_json::json;
use testkit::{eventually, from_s3, with};
use tokio::time::{Instant, sleep, sleep_until};

use crate::growth::grown_to;
use crate::process::{control_plane, cpu_seconds, peak_memory};
use crate::rig::{Cost, Rig, names};

const COUNT: usize = 5000;

pub async fn run() {
    let mut rig = grown_to(COUNT).await;

    let secret = json!({"data": {"key": base64_of(&[7; 1024])}});
    let put = async |number| {
        rig.functions
            .try_put("Secret", &format!("unrelated-{number}"), secret.clone())
            .await
            .unwrap();
    };
    stream::iter(0..10_000).for_each_concurrent(4, put).await;
    println!("peak memory after their creation and 10,000 Secrets: {:.0} MiB", rig.peak_memory());

    rig.operator.args.retain(|arg| !arg.starts_with("--aws-quota-percent"));
    rig.aws.quirks(|quirks| quirks.quotas = true);
    rig.aws.clear_calls();
    let began = Instant::now();
    rig.operator.restart().await;
    println!("from a start to work: {:.1} s", began.elapsed().as_secs_f64());
    rig.checked(COUNT).await;
    println!("first checks: {}", Cost::of(&rig.aws, began, COUNT));

    at_rest(&rig).await;
    drift(&rig).await;
    println!("from an edit to its first write: {}", edits(&rig, 0).await);
    let waiting = with(from_s3("one.zip"), json!({"role": rig.aws.role_arn("missing")}));
    rig.apply((0..500).map(|number| format!("waiting-{number}")), waiting, "DependencyMissing")
        .await;
    println!("the same, with 500 waiting for a role: {}", edits(&rig, 1).await);
    let memory = rig.peak_memory();
    rig.operator.restart().await;
    println!("the same, just after a restart: {}", edits(&rig, 2).await);
    println!("peak memory through all that: {:.0} MiB", memory.max(rig.peak_memory()));
    println!("the control plane's: {:.0} MiB", control_plane(peak_memory));
    backlog(&rig).await;
}

/// All functions are edited at once, so that thousands of reconciles wait for their permits. The
/// `Controller` polls each of those whenever one ends.
async fn backlog(rig: &Rig) {
    rig.aws.clear_calls();
    let spec = with(from_s3("one.zip"), json!({"timeout": 9}));
    let edit = async |name: String| rig.functions.apply(&name, spec.clone()).await;
    stream::iter(names(COUNT)).for_each_concurrent(4, edit).await;

    let waiting = COUNT - rig.aws.count("UpdateFunctionConfiguration");
    let (before, interval) = (cpu_seconds(rig.operator.pid()), Duration::from_secs(30));
    sleep(interval).await;
    let share = (cpu_seconds(rig.operator.pid()) - before) / interval.as_secs_f64();
    println!(
        "with {waiting} edits waiting for the quota: {:.1}% of a core, peak memory {:.0} MiB",
        share * 100.0,
        rig.peak_memory()
    );
}

/// For one whole resync interval.
async fn at_rest(rig: &Rig) {
    rig.aws.clear_calls();
    let (before, interval) = (cpu_seconds(rig.operator.pid()), Duration::from_mins(10));
    sleep(interval).await;
    let share = (cpu_seconds(rig.operator.pid()) - before) / interval.as_secs_f64();
    let [reads, lists] = ["GetFunction", "ListFunctions"].map(|operation| rig.aws.count(operation));
    println!(
        "10 minutes at rest: {:.2}% of a core, {reads} GetFunction, {lists} ListFunctions, {} writes",
        share * 100.0,
        rig.aws.writes().len()
    );
}

/// One change a second for a minute, so that one comes at the worst moment.
async fn drift(rig: &Rig) {
    let repair = async |number: u64| {
        sleep(Duration::from_secs(number)).await;
        let name = format!("fn-{}", number * 83);
        let (before, began) = (rig.aws.running(&name), Instant::now());
        if number.is_multiple_of(2) {
            rig.aws.upload_zip(&name, &zip_of(&[("app.py", "by hand")]));
        } else {
            rig.aws.update_configuration(&name, json!({"Timeout": 77}));
        }
        while rig.aws.running(&name) != before {
            sleep(Duration::from_millis(500)).await;
        }
        began.elapsed()
    };
    let times = futures::future::join_all((0..60).map(repair)).await;
    println!("from drift to its repair: {}", spread(times));
}

/// 200 edits, five a second.
async fn edits(rig: &Rig, round: u32) -> String {
    rig.aws.clear_calls();
    let began = Instant::now();
    let edit = async |number: u32| {
        sleep_until(began + Duration::from_millis(200) * number).await;
        let (name, sent) = (format!("fn-{}", number * 25 + round), Instant::now());
        rig.functions.apply(&name, from_s3("two.zip")).await;
        (name, sent)
    };
    let sent = futures::future::join_all((0..200).map(edit)).await;
    let times = eventually("every edit's write", async || {
        let writes = rig.aws.calls_to("UpdateFunctionCode");
        sent.iter()
            .map(|(name, at)| Some(writes.iter().find(|call| call.resource == *name)?.at - *at))
            .collect()
    });
    spread(times.await)
}

fn spread(mut times: Vec<Duration>) -> String {
    times.sort();
    let at = |percent: usize| times[(times.len() * percent).div_ceil(100) - 1].as_secs_f64();
    format!("median {:.2} s, p99 {:.2} s, longest {:.2} s", at(50), at(99), at(100))
}
