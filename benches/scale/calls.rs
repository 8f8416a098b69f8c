//! The calls for one function, with no sweep.

use std::time::Duration;

use testkit::from_s3;
use tokio::time::{Instant, sleep};

use crate::rig::{Cost, Rig, take_time};

pub async fn run() {
    let mut rig = Rig::start(70).await;
    rig.operator.args.push("--drift-interval=0".into());
    rig.operator.restart().await;
    let one = |name: &str| [name.to_owned()].into_iter();

    for (step, key) in [("create", "one.zip"), ("new code", "two.zip")] {
        println!("bare, {step}: {}", rig.apply(one("bare"), from_s3(key), "Synced").await);
    }
    rig.aws.clear_calls();
    let began = Instant::now();
    rig.operator.restart().await;
    sleep(Duration::from_secs(5)).await;
    println!("bare, resync: {}", Cost::of(&rig.aws, began, 1));

    for seconds in [5, 30] {
        take_time(&rig.aws, seconds);
        for (step, key) in [("create", "one.zip"), ("new code", "two.zip")] {
            let cost = rig.release(one(&format!("fn-{seconds}")), key).await;
            println!("standard, {step}, when AWS takes {seconds} s: {cost}");
        }
    }
}
