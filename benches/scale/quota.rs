//! A thousand functions, with all of Lambda's quotas to use.

use testkit::from_s3;

use crate::rig::{Rig, names};

const COUNT: usize = 1000;

pub async fn run() {
    let (rig, floor) = (Rig::start(100).await, COUNT as f64 / 15.0);
    for (step, key) in [("create", "one.zip"), ("new code", "two.zip")] {
        let cost = rig.apply(names(COUNT), from_s3(key), "Synced").await;
        println!("{step}, {COUNT} functions: {:.3} x the floor; {cost}", cost.seconds / floor);
    }
}
