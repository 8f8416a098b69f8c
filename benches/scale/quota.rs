//! A thousand standard functions, with all of Lambda's quotas to use.

use crate::rig::{Rig, names, take_time};

const COUNT: usize = 1000;

/// AWS takes `seconds` over a creation, an update or a mapping.
pub async fn run(seconds: u64) {
    let rig = Rig::start(100).await;
    take_time(&rig.aws, seconds);
    for (step, key) in [("create", "one.zip"), ("new code", "two.zip")] {
        let cost = rig.release(names(COUNT), key).await;
        let floor = cost.small * COUNT as f64 / 15.0;
        println!(
            "{step}, {COUNT} functions: {:.3} x the time of its calls; {cost}",
            cost.seconds / floor
        );
    }
    println!("peak memory: {:.0} MiB", rig.peak_memory());
}
