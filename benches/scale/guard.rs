//! How soon a canary has no traffic once its alarm rings, with AWS's quotas on and default flags.
//!
//! Every function has an alias with a URL, two permissions and a mapping.

use std::time::Duration;

use fake_aws::{AlarmState, Call, External, FakeAws, Service};
use futures::future::join_all;
use futures::{StreamExt, stream};
use serde_json::{Value, json};
use testkit::{ACCOUNT, eventually, from_s3, upload, with};
use tokio::time::{Instant, sleep};

use crate::rig::{Rig, lists_the_account, names};

const SHARED: usize = 200;
const FLEET: usize = 5000;
/// The alarms of one measure ring half a second apart, so that one rings just after a read.
const TRIALS: usize = 10;
const MEASURES: [&str; 7] =
    ["alone", "blip", "throttled", "retry", "download", "failing", "beside"];
const OTHER_REGION: &str = "ap-south-1";
const OTHER_ACCOUNT: &str = "444455556666";
const GIVE_UP_AFTER: Duration = Duration::from_mins(1);

fn group(name: &str, count: usize) -> Vec<String> {
    (0..count).map(|number| format!("{name}-{number}")).collect()
}

/// `alarm` guards its one step, which outlasts the benchmark.
fn spec(aws: &FakeAws, key: &str, alarm: Option<&str>) -> Value {
    let steps = json!([{"percent": 10, "pause": "9h"}]);
    let alias = json!({
        "name": "live",
        "url": {"authType": "AWS_IAM"},
        "permissions": [{"principal": "sns.amazonaws.com"}, {"principal": "s3.amazonaws.com"}],
        "eventSources": [{"name": "in", "eventSourceArn": aws.add_external(External::Queue, "in")}],
    });
    let rollout = json!({"rollout": alarm.map(|alarm| json!({"steps": steps, "alarms": [alarm]}))});
    with(from_s3(key), json!({"role": aws.add_role("app"), "aliases": [with(alias, rollout)]}))
}

fn has_share(aws: &FakeAws, name: &str) -> bool {
    aws.alias(name, "live").is_some_and(|alias| alias["RoutingConfig"].is_object())
}

/// With no `shared` alarm, each has one of its own name.
async fn start_canaries(
    rig: &Rig,
    aws: &FakeAws,
    all: &[String],
    shared: Option<&str>,
    more: Value,
) {
    let spec = |name: &str, key| {
        aws.set_alarm(shared.unwrap_or(name), AlarmState::Ok);
        with(spec(aws, key, shared.or(Some(name))), more.clone())
    };
    rig.apply_each(all.iter().cloned(), |name| spec(name, "one.zip"), "Synced").await;
    let next = |name: &str| with(spec(name, "one.zip"), json!({"timeout": 9}));
    rig.apply_each(all.iter().cloned(), next, "Progressing").await;
    for name in all {
        let is_shown = async || rig.functions.status(name).await["rollout"] == "live: 10% (1/1)";
        eventually("its share", async || is_shown().await.then_some(())).await;
    }
}

async fn without_quotas() -> Rig {
    let rig = Rig::start(100_000).await;
    rig.aws.quirks(|quirks| quirks.quotas = false);
    rig
}

async fn turn_quotas_on(rig: &mut Rig) {
    rig.operator.args.retain(|arg| !arg.starts_with("--aws-quota-percent"));
    rig.operator.signal("TERM");
    rig.operator.exit().await;
    rig.aws.quirks(|quirks| quirks.quotas = true);
    rig.aws.clear_calls();
    rig.operator.start().await;
    rig.operator.says("leading").await;
}

/// Returns the time from now until the function's canary has no share.
async fn until_no_traffic(aws: &FakeAws, name: &str) -> Duration {
    let began = Instant::now();
    while has_share(aws, name) && began.elapsed() < GIVE_UP_AFTER {
        sleep(Duration::from_millis(25)).await;
    }
    began.elapsed()
}

/// Each alarm rings for `length`.
async fn measure(aws: &FakeAws, what: &str, name: &str, length: Duration) {
    let trial = async |(number, name): (u32, String)| {
        sleep(Duration::from_millis(500) * number).await;
        assert!(has_share(aws, &name));
        aws.set_alarm(&name, AlarmState::Alarm);
        let (clearing, alarm) = (aws.clone(), name.clone());
        tokio::spawn(async move {
            sleep(length).await;
            clearing.set_alarm(&alarm, AlarmState::Ok);
        });
        until_no_traffic(aws, &name).await
    };
    report(what, join_all((0..).zip(group(name, TRIALS)).map(trial)).await);
}

fn report(what: &str, mut times: Vec<Duration>) {
    times.sort();
    let missed = times.iter().filter(|time| **time >= GIVE_UP_AFTER).count();
    let (median, longest, count) = (times[times.len() / 2], times[times.len() - 1], times.len());
    println!("{what}: median {median:.1?}, longest {longest:.1?}, {missed} of {count} missed");
}

/// Waits until the operator has made no call of the small quotas, but the sweep's, for 3 s.
async fn until_quiet(aws: &FakeAws) {
    loop {
        aws.clear_calls();
        sleep(Duration::from_secs(3)).await;
        if calls_of_small_quotas(aws) == 0 {
            return;
        }
    }
}

fn calls_of_small_quotas(aws: &FakeAws) -> usize {
    let calls = aws.calls().into_iter().filter(|call| call.service == Service::Lambda);
    calls.filter(|call| call.operation != "GetFunction" && !lists_the_account(call)).count()
}

pub async fn run() {
    let mut rig = without_quotas().await;
    let aws = rig.aws.clone();
    let singles: Vec<_> = MEASURES.iter().flat_map(|name| group(name, TRIALS)).collect();
    start_canaries(&rig, &aws, &[singles, group("leader", 3)].concat(), None, json!({})).await;
    start_canaries(&rig, &aws, &group("shared", SHARED), Some("shared"), json!({})).await;
    start_canaries_elsewhere(&rig).await;
    turn_quotas_on(&mut rig).await;
    until_quiet(&aws).await;

    sleep(Duration::from_mins(2)).await;
    let calls = aws.calls().into_iter().filter(|call| call.service == Service::CloudWatch);
    println!(
        "2 minutes of guarding them all: {} calls of Lambda's small quotas besides the sweep's, {} \
         to CloudWatch",
        calls_of_small_quotas(&aws),
        calls.count()
    );
    measure(&aws, "one canary", "alone", GIVE_UP_AFTER).await;
    measure(&aws, "an alarm that rings for 1 s", "blip", Duration::from_secs(1)).await;
    until_quiet(&aws).await;
    all_at_once(&aws).await;
    in_trouble(&rig).await;
    failover(&mut rig).await;
}

async fn start_canaries_elsewhere(rig: &Rig) {
    let inline = json!({"code": {"s3": null, "inline": {"app.py": "one"}}});
    let region = with(inline.clone(), json!({"region": OTHER_REGION}));
    let aws = rig.aws.in_region(OTHER_REGION);
    start_canaries(rig, &aws, &group("region", 20), None, region).await;

    let theirs = rig.aws.in_account(OTHER_ACCOUNT);
    prepare_account(rig, &theirs).await;
    let account = with(inline, json!({"accountRef": {"name": "other"}}));
    start_canaries(rig, &theirs, &group("account", 20), None, account).await;
}

async fn prepare_account(rig: &Rig, theirs: &FakeAws) {
    theirs.add_assumable_role("lambda-operator-other", None);
    let spec = json!({
        "roleArn": theirs.role_arn("lambda-operator-other"),
        "grants": [{"namespaces": ["*"], "executionRoles": ["*"], "functionNames": ["*"]}],
    });
    rig.functions.try_put(ACCOUNT, "other", json!({"spec": spec})).await.unwrap();
}

async fn all_at_once(aws: &FakeAws) {
    // Just after a read, which is the worst moment.
    aws.clear_calls();
    let has_it = |call: &Call| call.body["AlarmNames"].to_string().contains(r#""shared""#);
    while !aws.calls_to("DescribeAlarms").iter().any(has_it) {
        sleep(Duration::from_millis(10)).await;
    }
    sleep(Duration::from_millis(50)).await;
    aws.clear_calls();
    aws.set_alarm("shared", AlarmState::Alarm);
    let began = Instant::now();
    for name in group("shared", SHARED) {
        until_no_traffic(aws, &name).await;
    }
    let left = group("shared", SHARED).iter().filter(|name| has_share(aws, name)).count();
    println!(
        "{SHARED} canaries on one alarm: {:.1?}, against {:.1} s allowed; {} writes, {left} left",
        began.elapsed(),
        5.0 + 1.2 * SHARED as f64 / 10.5,
        aws.writes().len()
    );
}

/// The reconciles of the canaries that were rolled back before still take all of the quota here.
async fn in_trouble(rig: &Rig) {
    let aws = &rig.aws;
    let beside = async |what, name| {
        sleep(Duration::from_secs(10)).await;
        measure(aws, what, name, GIVE_UP_AFTER).await;
        aws.clear_faults();
    };
    aws.on_any().percent(30).throttle();
    beside("30% of calls are throttled", "throttled").await;

    aws.on("GetFunction").server_error();
    beside("GetFunction fails", "failing").await;

    aws.on_any().region(OTHER_REGION).hang();
    aws.on_any().account(OTHER_ACCOUNT).hang();
    beside("another region and another account hang", "beside").await;

    aws.on("GetObject").hang();
    for name in group("download", TRIALS) {
        upload(aws, &name, &name);
        rig.functions.edit(&name, json!({"code": {"s3": {"key": name}}})).await;
    }
    beside("the next download hangs", "download").await;

    aws.clear_calls();
    aws.on("ListFunctions").region(fake_aws::REGION).account(fake_aws::ACCOUNT).throttle_for(60);
    while !aws.calls_to("ListFunctions").iter().any(|call| call.status == Some(429)) {
        sleep(Duration::from_secs(1)).await;
    }
    beside("the sweep has got Retry-After: 60", "retry").await;
}

async fn failover(rig: &mut Rig) {
    let mut times = Vec::new();
    for name in group("leader", 3) {
        let mut standby = rig.operator.replica(&name);
        standby.start().await;
        standby.says("standing by").await;
        sleep(Duration::from_secs(3)).await;
        std::mem::replace(&mut rig.operator, standby).kill();
        rig.aws.set_alarm(&name, AlarmState::Alarm);
        times.push(until_no_traffic(&rig.aws, &name).await);
    }
    report("the leader is killed just before the alarm", times);
}

/// One canary beside a fleet that is being redeployed.
pub async fn run_beside_a_fleet() {
    let mut rig = without_quotas().await;
    let aws = rig.aws.clone();
    aws.quirks(|quirks| quirks.settles_every = Duration::from_millis(200));
    let canaries = [group("beside", TRIALS), group("leader", 3)].concat();
    start_canaries(&rig, &aws, &canaries, None, json!({})).await;
    let fleet: Vec<_> = names(FLEET).collect();
    for part in fleet.chunks(1000) {
        rig.apply(part.iter().cloned(), spec(&aws, "one.zip", None), "Synced").await;
    }
    turn_quotas_on(&mut rig).await;

    let next = spec(&aws, "two.zip", None);
    let edit = async |name: String| rig.functions.apply(&name, next.clone()).await;
    stream::iter(names(FLEET)).for_each_concurrent(4, edit).await;
    measure(&aws, "beside 5,000 that are being redeployed", "beside", GIVE_UP_AFTER).await;
    println!("peak memory: {:.0} MiB", rig.peak_memory());
    failover(&mut rig).await;
    println!("by then {} of them had their new code", aws.count("UpdateFunctionCode"));
}
