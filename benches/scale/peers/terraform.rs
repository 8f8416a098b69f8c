//! Terraform, which can express all of the standard function but the deletion of old versions.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use fake_aws::{FakeAws, REGION};
use serde_json::json;
use testkit::{BUCKET, ROLE};
use tokio::process::Command;
use tokio::time::{Instant, timeout};

use super::{COUNT, DRIFTS, cause_drift, fresh_aws, operator, serves};
use crate::process::family_memory;
use crate::rig::{Cost, names};

const STEPS: [(&str, &str); 4] =
    [("create", "one"), ("new code", "two"), ("nothing to do", "two"), ("drift", "two")];

pub async fn run() {
    operator(json!({"versionHistoryLimit": null})).await;
    for parallelism in [10, 100] {
        let ((aws, queue), folder) = (fresh_aws().await, tempfile::tempdir().unwrap());
        for (step, code) in STEPS {
            configure(folder.path(), code, &queue);
            if step == "create" {
                let plugins = std::env::var("TESTBED_TERRAFORM_PLUGINS").unwrap();
                terraform(&aws, folder.path(), &["init", "-plugin-dir", &plugins]).await;
            } else if step == "drift" {
                cause_drift(&aws);
            }
            aws.clear_calls();
            let (began, limit) = (Instant::now(), format!("-parallelism={parallelism}"));
            let memory = terraform(&aws, folder.path(), &["apply", "-auto-approve", &limit]).await;
            let cost = Cost::of(&aws, began, COUNT);
            assert!(names(COUNT).all(|name| serves(&aws, &name, code)));
            assert!(DRIFTS.iter().zip(names(COUNT)).all(|(it, name)| it.is_repaired(&aws, &name)));
            assert_eq!(aws.unimplemented(), [""; 0]);
            println!("Terraform at {parallelism}, {step}: {cost}, {memory:.0} MiB");
        }
    }
}

fn configure(folder: &Path, code: &str, queue: &str) {
    let of_function = |field: &str| format!("${{aws_lambda_function.all[count.index].{field}}}");
    let of_alias = |field: &str| format!("${{aws_lambda_alias.all[count.index].{field}}}");
    let (function, alias) = (of_alias("function_name"), of_alias("name"));
    let permission = |service: &str| {
        json!({
            "count": COUNT, "function_name": function, "qualifier": alias, "statement_id": service,
            "action": "lambda:InvokeFunction", "principal": format!("{service}.amazonaws.com"),
        })
    };
    let configuration = json!({
        "provider": {"aws": {"region": REGION, "skip_metadata_api_check": true}},
        "resource": {
            "aws_cloudwatch_log_group": {"all": {
                "count": COUNT, "name": "/aws/lambda/fn-${count.index}", "retention_in_days": 30,
            }},
            "aws_lambda_function": {"all": {
                "count": COUNT, "function_name": "fn-${count.index}", "role": ROLE, "publish": true,
                "runtime": "python3.13", "handler": "app.handler",
                "s3_bucket": BUCKET, "s3_key": format!("{code}.zip"),
            }},
            "aws_lambda_alias": {"all": {
                "count": COUNT, "name": "live", "function_name": of_function("function_name"),
                "function_version": of_function("version"),
            }},
            "aws_lambda_function_url": {"all": {
                "count": COUNT, "function_name": function, "qualifier": alias,
                "authorization_type": "AWS_IAM",
            }},
            "aws_lambda_permission": {"events": permission("events"), "sns": permission("sns")},
            "aws_lambda_event_source_mapping": {"all": {
                "count": COUNT, "function_name": of_alias("arn"), "event_source_arn": queue,
            }},
        },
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
