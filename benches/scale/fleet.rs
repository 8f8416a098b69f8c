//! Five thousand standard functions: how their creation grows, and life with the default flags.

use std::time::Duration;

use fake_aws::base64_of;
use futures::future::{join_all, join3};
use futures::{StreamExt, stream};
use serde_json::json;
use testkit::{eventually, from_s3, standard, with};
use tokio::time::{Instant, sleep, sleep_until};

use crate::drift::public_urls;
use crate::process::{control_plane, cpu_seconds, peak_memory};
use crate::rig::{Cost, Rig, names, spread};

const COUNT: usize = 5000;

pub async fn run() {
    grown_to(COUNT / 10).await;
    let mut rig = grown_to(COUNT).await;

    let secret = json!({"data": {"key": base64_of(&[7; 1024])}});
    let put = async |number| {
        let name = format!("unrelated-{number}");
        rig.functions.try_put("Secret", &name, secret.clone()).await.unwrap();
    };
    stream::iter(0..10_000).for_each_concurrent(4, put).await;
    println!("peak memory after their creation and 10,000 Secrets: {:.0} MiB", rig.peak_memory());

    let began = Instant::now();
    rig.restart_with_limits().await;
    println!("from a start to work: {:.1} s", began.elapsed().as_secs_f64());
    let first_checks = async {
        rig.checked(COUNT).await;
        println!("first checks: {}", Cost::of(&rig.aws, began, COUNT));
    };
    let (urls, (), ()) = join3(public_urls(&rig), first_checks, at_rest(&rig)).await;
    println!("a public URL: {urls}");
    let metrics = rig.operator.get("/metrics").await;
    metrics
        .lines()
        .filter(|it| it.starts_with("lambda_operator_check_lag"))
        .for_each(|it| println!("{it}"));

    println!("from an edit to its first write: {}", edits(&rig).await);
    println!("peak memory through all that: {:.0} MiB", rig.peak_memory());
    println!("the control plane's: {:.0} MiB", control_plane(peak_memory));
    backlog(&rig).await;
}

/// Quotas are off, as they would hide all else.
async fn grown_to(count: usize) -> Rig {
    let rig = Rig::unlimited().await;
    // Kubernetes' garbage collector takes up to 30 s to start watching a new kind.
    sleep(Duration::from_secs(35)).await;
    println!("peak memory with no functions: {:.0} MiB", rig.peak_memory());

    let cpu = || {
        [
            cpu_seconds(rig.operator.pid()),
            control_plane(cpu_seconds),
            cpu_seconds(std::process::id()),
        ]
    };
    let before = cpu();
    let cost = rig.release(names(count), "one.zip").await;
    let [operator, kubernetes, fake] = [0, 1, 2].map(|index| cpu()[index] - before[index]);
    println!("create {count} with no quotas: {cost}, {:.0} MiB", rig.peak_memory());
    println!(
        "  CPU: the operator {operator:.1} s, the control plane {kubernetes:.1} s, the fake and \
         this benchmark {fake:.1} s"
    );
    rig
}

/// For one resync interval, once most functions are in the sweep. Resyncs fill the quota meanwhile.
async fn at_rest(rig: &Rig) {
    rig.checked(COUNT * 3 / 4).await;
    let calls_before = rig.aws.calls().len();
    let share = share_of_a_core(rig, Duration::from_mins(10)).await;
    println!(
        "10 minutes at rest: {} calls, {share:.2}% of a core, peak memory {:.0} MiB",
        rig.aws.calls().len() - calls_before,
        rig.peak_memory()
    );
}

async fn share_of_a_core(rig: &Rig, interval: Duration) -> f64 {
    let before = cpu_seconds(rig.operator.pid());
    sleep(interval).await;
    100.0 * (cpu_seconds(rig.operator.pid()) - before) / interval.as_secs_f64()
}

/// Sixty edits, one every two seconds, which the quota can keep up with.
async fn edits(rig: &Rig) -> String {
    rig.aws.clear_calls();
    let began = Instant::now();
    let edit = async |number: u32| {
        sleep_until(began + Duration::from_secs(2) * number).await;
        let (name, sent) = (format!("fn-{}", number * 83), Instant::now());
        rig.functions.apply(&name, standard(&rig.aws, from_s3("two.zip"))).await;
        (name, sent)
    };
    let sent = join_all((0..60).map(edit)).await;
    let times = eventually("every edit's write", async || {
        let writes = rig.aws.calls_to("UpdateFunctionCode");
        sent.iter()
            .map(|(name, at)| Some(writes.iter().find(|call| call.resource == *name)?.at - *at))
            .collect()
    });
    spread(times.await)
}

/// All functions are edited at once, so that thousands of reconciles wait for their permits.
async fn backlog(rig: &Rig) {
    rig.aws.clear_calls();
    let spec = with(standard(&rig.aws, from_s3("one.zip")), json!({"timeout": 9}));
    let edit = async |name: String| rig.functions.apply(&name, spec.clone()).await;
    stream::iter(names(COUNT)).for_each_concurrent(4, edit).await;

    let waiting = COUNT - rig.aws.count("UpdateFunctionConfiguration");
    let share = share_of_a_core(rig, Duration::from_secs(30)).await;
    println!(
        "with {waiting} edits waiting for the quota: {share:.1}% of a core, peak memory {:.0} MiB",
        rig.peak_memory()
    );
}
