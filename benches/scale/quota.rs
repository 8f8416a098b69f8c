//! A thousand standard functions, with all of Lambda's quotas to use.

use std::collections::BTreeMap;

use testkit::is_of_small_quota;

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
        let mut by_operation = BTreeMap::<_, usize>::new();
        for call in rig.aws.calls().iter().filter(|call| is_of_small_quota(call)) {
            *by_operation.entry(call.operation).or_default() += 1;
        }
        println!("  {by_operation:?}");
    }
    println!("peak memory: {:.0} MiB", rig.peak_memory());
}
