//! What managed roles cost in calls to IAM, and that a throttled IAM delays no release.

use std::time::Duration;

use fake_aws::Service;
use serde_json::json;
use testkit::{BOUNDARY, add_boundary, from_s3, managed, reading, standard};
use tokio::time::{Instant, sleep};

use crate::rig::{Rig, names, take_time};

const FUNCTIONS: usize = 100;

pub async fn run() {
    let values = json!({"managedRoles": {"permissionsBoundary": BOUNDARY}});
    let mut rig = Rig::with_values(70, values).await;
    add_boundary(&rig.aws, "lambda-operator-boundary");
    take_time(&rig.aws, 5);

    release(&rig, "create", "one.zip", "orders").await;
    release(&rig, "new code", "two.zip", "orders").await;
    release(&rig, "other rights", "two.zip", "invoices").await;

    rig.aws.clear_calls();
    let began = Instant::now();
    rig.operator.restart().await;
    while rig.aws.count("ListAttachedRolePolicies") < FUNCTIONS {
        sleep(Duration::from_millis(100)).await;
    }
    println!("resync: {:.1} s; {}", began.elapsed().as_secs_f64(), calls_to_iam(&rig));

    // The restart has every role checked, so that those checks are throttled during the release.
    rig.aws.on_any().service(Service::Iam).throttle();
    rig.operator.restart().await;
    release(&rig, "new code while IAM throttles every call", "one.zip", "invoices").await;
}

async fn release(rig: &Rig, step: &str, key: &str, table: &str) {
    let spec = standard(&rig.aws, managed(from_s3(key), reading(&[table])));
    let cost = rig.apply(names(FUNCTIONS), spec, "Synced").await;
    println!("{step}: {cost}; {}", calls_to_iam(rig));
}

fn calls_to_iam(rig: &Rig) -> String {
    let calls: Vec<_> =
        rig.aws.calls().into_iter().filter(|it| it.service == Service::Iam).collect();
    let writes = calls.iter().filter(|call| call.is_write).count();
    let throttled = calls.iter().filter(|it| it.error.as_deref() == Some("Throttling")).count();
    format!(
        "for each function {:.2} reads and {:.2} writes of IAM; {throttled} throttled in all",
        (calls.len() - writes) as f64 / FUNCTIONS as f64,
        writes as f64 / FUNCTIONS as f64,
    )
}
