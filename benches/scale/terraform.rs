//! The same hundred functions through the same four steps, with Terraform and with the operator.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use fake_aws::{FakeAws, REGION};
use serde_json::json;
use testkit::{BUCKET, ROLE, from_s3, running_file, with};
use tokio::process::Command;
use tokio::time::{Instant, timeout};

use crate::process::{control_plane, family_memory, peak_memory};
use crate::rig::{Cost, Rig, names, prepare};

const COUNT: usize = 100;
/// With the code and the timeout that each asks for.
const STEPS: [(&str, &str, u32); 4] = [
    ("create", "one", 3),
    ("nothing to do", "one", 3),
    ("new code", "two", 3),
    ("new configuration", "two", 9),
];

pub async fn run() {
    let ours = operator().await;
    println!("the control plane's peak memory: {:.0} MiB", control_plane(peak_memory));
    for parallelism in [10, 100] {
        let (aws, folder) = (FakeAws::start().await, tempfile::tempdir().unwrap());
        prepare(&aws);
        for ((step, code, timeout), (our_cost, our_memory)) in STEPS.into_iter().zip(&ours) {
            configure(&aws, folder.path(), code, timeout);
            if step == "create" {
                let plugins = std::env::var("TESTBED_TERRAFORM_PLUGINS").unwrap();
                terraform(&aws, folder.path(), &["init", "-plugin-dir", &plugins]).await;
            }
            aws.clear_calls();
            let (began, limit) = (Instant::now(), format!("-parallelism={parallelism}"));
            let memory = terraform(&aws, folder.path(), &["apply", "-auto-approve", &limit]).await;
            let cost = Cost::of(&aws, began, COUNT);
            assert_deployed(&aws, code, timeout);
            let (time, calls) = (cost.seconds / our_cost.seconds, cost.calls / our_cost.calls);
            println!("Terraform at {parallelism}, {step}: {cost}, {memory:.0} MiB");
            println!(
                "  over the operator: time {time:.1}, calls {calls:.1}, memory {:.0}",
                memory / our_memory
            );
        }
    }
}

/// With all of the quotas, as Terraform takes. Having nothing to do is a start, and a check of each.
async fn operator() -> Vec<(Cost, f64)> {
    let (mut rig, mut all) = (Rig::start(100).await, Vec::new());
    for (step, code, timeout) in STEPS {
        let cost = if step == "nothing to do" {
            rig.aws.clear_calls();
            let began = Instant::now();
            rig.operator.restart().await;
            rig.checked(COUNT).await;
            Cost::of(&rig.aws, began, COUNT)
        } else {
            rig.apply(
                names(COUNT),
                with(from_s3(&format!("{code}.zip")), json!({"timeout": timeout})),
                "Synced",
            )
            .await
        };
        assert_deployed(&rig.aws, code, timeout);
        println!("the operator, {step}: {cost}, {:.0} MiB", rig.peak_memory());
        all.push((cost, rig.peak_memory()));
    }
    all
}

fn assert_deployed(aws: &FakeAws, code: &str, timeout: u32) {
    for name in names(COUNT) {
        assert!(
            running_file(aws, &name, "app.py") == code
                && aws.running(&name).unwrap()["Timeout"] == timeout
        );
    }
    assert_eq!(aws.unimplemented(), [""; 0]);
}

fn configure(aws: &FakeAws, folder: &Path, code: &str, timeout: u32) {
    let configuration = json!({
        "provider": {"aws": {
            "region": REGION, "skip_metadata_api_check": true,
            "endpoints": {"lambda": aws.endpoint(), "sts": aws.endpoint(), "iam": aws.endpoint()},
        }},
        "resource": {"aws_lambda_function": {"all": {
            "count": COUNT, "function_name": "fn-${count.index}", "role": ROLE, "runtime": "python3.13",
            "handler": "app.handler", "s3_bucket": BUCKET, "s3_key": format!("{code}.zip"), "timeout": timeout,
        }}},
    });
    std::fs::write(folder.join("main.tf.json"), configuration.to_string()).unwrap();
}

/// Returns the most memory that it and its provider held at once.
async fn terraform(aws: &FakeAws, folder: &Path, args: &[&str]) -> f64 {
    let mut command = Command::new("terraform");
    command.args(args).current_dir(folder).stdout(Stdio::null());
    let mut child = command
        .env("CHECKPOINT_DISABLE", "1")
        .env("AWS_ENDPOINT_URL", aws.endpoint())
        .spawn()
        .unwrap();
    let mut peak = 0.0;
    loop {
        peak = family_memory(child.id().unwrap()).max(peak);
        if let Ok(status) = timeout(Duration::from_millis(100), child.wait()).await {
            assert!(status.unwrap().success());
            return peak;
        }
    }
}
