//! What triggers in other services cost, with the whole of each quota.

use std::collections::BTreeMap;
use std::time::Duration;

use fake_aws::Service;
use serde_json::{Value, json};
use testkit::{API, add_sources, from_s3, in_alias, route, triggers, with};
use tokio::time::sleep;

use crate::rig::{Rig, names, take_time};

const FUNCTIONS: usize = 100;
/// API Gateway's quota for all of an account's calls, and what it lets through at once.
const CALLS_A_SECOND: f64 = 10.0;
const BURST: f64 = 40.0;

pub async fn run() {
    let mut rig = Rig::with_values(100, json!({"triggers": {"enabled": true}})).await;
    add_sources(&rig.aws);
    take_time(&rig.aws, 5);
    // It is ready long before the functions are.
    rig.functions.of(API).apply("shop", json!({})).await;
    let spec = |key, lists| with(from_s3(key), in_alias(lists));
    rig.apply(names(FUNCTIONS), spec("one.zip", json!({})), "Synced").await;

    let cost = rig.apply_each(names(FUNCTIONS), |it| spec("one.zip", routes(it)), "Synced").await;
    // A route and its integration are a call each.
    let floor = (6.0 * FUNCTIONS as f64 - BURST) / CALLS_A_SECOND;
    println!("300 routes: {cost}; {:.2} times the floor of {floor} s", cost.seconds / floor);
    report(&rig);

    for (step, key) in [("the other four kinds", "one.zip"), ("new code", "two.zip")] {
        let cost = rig.apply_each(names(FUNCTIONS), |it| spec(key, all(it)), "Synced").await;
        println!("{step}: {cost}");
        report(&rig);
    }

    rig.operator.kill();
    rig.aws.clear_calls();
    rig.operator.start().await;
    while rig.aws.count("GetSchedule") < FUNCTIONS {
        sleep(Duration::from_millis(100)).await;
    }
    sleep(Duration::from_secs(5)).await;
    println!("a check of all after a restart:");
    report(&rig);

    let one = || names(1);
    rig.apply_each(one(), |it| spec("one.zip", all(it)), "Synced").await;
    rig.apply_each(one(), |it| spec("two.zip", all(it)), "Synced").await;
    println!("new code for one function that was just seen:");
    report(&rig);
}

fn routes(name: &str) -> Value {
    let of = |method: &str| route(&method.to_lowercase(), &format!("{method} /{name}"));
    json!({"httpRoutes": [of("GET"), of("PUT"), of("POST")]})
}

fn all(name: &str) -> Value {
    let mut lists = with(triggers(), routes(name));
    lists["s3Notifications"][0]["prefix"] = json!(format!("{name}/"));
    lists
}

fn report(rig: &Rig) {
    let (mut counts, mut refused) = (BTreeMap::<_, usize>::new(), 0);
    let others = [Service::Lambda, Service::Sts];
    for call in rig.aws.calls().iter().filter(|it| !others.contains(&it.service)) {
        *counts.entry(call.operation).or_default() += 1;
        refused += usize::from(matches!(call.status, Some(409 | 429 | 503)));
    }
    println!("  calls to other services: {counts:?}; {refused} throttled or in conflict");
}
