//! How time and memory grow with the number of functions. Quotas are off, as they would hide all else.

use std::time::Duration;

use testkit::from_s3;
use tokio::time::sleep;

use crate::process::{control_plane, cpu_seconds};
use crate::rig::{Rig, names};

pub async fn run() {
    for count in [500, 5000] {
        grown_to(count).await;
    }
}

pub async fn grown_to(count: usize) -> Rig {
    let rig = Rig::start(100_000).await;
    rig.aws.quirks(|quirks| quirks.quotas = false);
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
    let cost = rig.apply(names(count), from_s3("one.zip"), "Synced").await;
    let [operator, kubernetes, fake] = [0, 1, 2].map(|index| cpu()[index] - before[index]);
    println!("create {count} with no quotas: {cost}, {:.0} MiB", rig.peak_memory());
    println!(
        "  CPU: the operator {operator:.1} s, the control plane {kubernetes:.1} s, the fake and this benchmark {fake:.1} s"
    );
    rig
}
