//! Starting, staying up, and being watched.

use fake_aws::zip_of;
use serde_json::{Value, json};
use testkit::*;

#[tokio::test]
async fn start_up_says_what_is_missing_and_what_to_do() {
    let w = World::without_operator().await;
    let refusal = |change: fn(&mut Operator)| {
        let mut operator = w.operator.replica("pod");
        change(&mut operator);
        operator.refusal()
    };

    let no_cluster = refusal(|o| o.set("KUBECONFIG", "/nonexistent"));
    assert_mentions(&no_cluster.await, &["no cluster is configured", "KUBECONFIG"]);
    let no_region = refusal(|o| o.unset("AWS_REGION"));
    assert_mentions(&no_region.await, &["no AWS region", "set AWS_REGION"]);
    let no_credentials = refusal(|o| o.unset("AWS_ACCESS_KEY_ID"));
    assert_mentions(
        &no_credentials.await,
        &["no AWS credentials", "Pod Identity", "recreate the Pods"],
    );
    let bad_selector = refusal(|o| o.set("LAMBDA_OPERATOR_SELECTOR", "a b c"));
    assert_mentions(&bad_selector.await, &["--selector", "shard=a"]);
    let no_rbac = refusal(|o| o.args.retain(|arg| !arg.starts_with("--namespaces")));
    assert_mentions(&no_rbac.await, &["list secrets", "RBAC"]);
}

#[tokio::test]
async fn a_call_that_hangs_ends_at_its_deadline_and_holds_up_no_other_object() {
    let w = World::with_values(json!({"extraArgs": ["--aws-timeout=3s"]})).await;
    w.aws.on_any().resource("stuck").hang();

    w.apply("stuck", inline("one")).await;
    w.deploy("sound", inline("one")).await;

    assert_mentions(&w.reconciling("stuck", "AWSError").await, &["timed out"]);
    assert_mentions(
        &w.operator.get("/metrics").await,
        &[r#"operation="GetFunction",result="no_answer""#],
    );
    w.aws.clear_faults();
    w.ready("stuck").await;
}

#[tokio::test]
async fn an_aws_outage_from_the_start_needs_no_restart() {
    let mut w = World::without_operator().await;
    w.aws.on_any().server_error();
    w.operator.start().await;
    w.apply("fn", inline("one")).await;
    w.reconciling("fn", "AWSError").await;
    assert_mentions(&w.operator.get("/healthz").await, &["200 OK"]);

    w.aws.clear_faults();
    w.ready("fn").await;
}

#[tokio::test]
async fn expired_credentials_are_read_again_with_no_restart() {
    let mut w = World::without_operator().await;
    let file = tempfile::NamedTempFile::new().unwrap();
    let write = |key| {
        std::fs::write(
            &file,
            format!("[default]\naws_access_key_id={key}\naws_secret_access_key=x\n"),
        )
    };
    write("first").unwrap();
    w.operator.unset("AWS_ACCESS_KEY_ID");
    w.operator.set("AWS_SHARED_CREDENTIALS_FILE", file.path().to_str().unwrap());
    w.operator.start().await;
    w.deploy("fn", inline("one")).await;

    w.aws.on("GetFunction").refuse(403, "ExpiredTokenException", "The security token is expired");
    w.apply("fn", inline("two")).await;
    assert_mentions(&w.reconciling("fn", "AccessDenied").await, &["renew"]);
    write("second").unwrap();
    let renewed = || w.aws.calls().into_iter().find(|call| call.access_key == "second");
    eventually("the new key", async || renewed()).await;
    w.aws.clear_faults();
    w.ready("fn").await;

    assert_eq!(w.aws.writes()[0].access_key, "second");
}

#[tokio::test]
async fn a_selector_makes_a_shard() {
    let w = World::with_values(json!({"selector": "shard=a"})).await;
    let put = async |name, shard| {
        let object = json!({"metadata": {"labels": {"shard": shard}}, "spec": inline("one")});
        w.try_put(FUNCTION, name, object).await.unwrap();
    };
    put("theirs", "b").await;
    put("ours", "a").await;
    w.ready("ours").await;
    assert_eq!(w.status("theirs").await, json!({"observedGeneration": -1}));

    put("ours", "b").await;
    put("theirs", "a").await;
    w.ready("theirs").await;

    let one = r#"lambda_operator_objects{kind="LambdaFunction",ready="True",reason="Synced"} 1"#;
    eventually(one, async || w.operator.get("/metrics").await.contains(one).then_some(())).await;
    assert_eq!(w.aws.function_names(), ["ours", "theirs"]);
}

#[tokio::test]
async fn metrics_count_what_happened_and_name_no_object() {
    let w = World::with_values(json!({"driftInterval": "1s"})).await;
    w.aws.on("CreateFunction").once().throttle();
    w.deploy("greeter", inline("one")).await;
    w.aws.upload_zip("greeter", &zip_of(&[("app.py", "theirs")]));
    w.resync("greeter").await;
    w.apply("waiter", zip_spec(json!({"configMap": {"name": "absent"}}))).await;

    let waiting = r#"objects{kind="LambdaFunction",ready="False",reason="DependencyMissing"} 1"#;
    let repaired = "drift_repairs_total 1";
    let metrics = eventually(waiting, async || {
        Some(w.operator.get("/metrics").await).filter(|m| {
            [waiting, repaired, "drift_sweeps_total"].iter().all(|line| m.contains(line))
        })
    })
    .await;
    assert_mentions(
        &metrics,
        &[
            r#"objects{kind="LambdaFunction",ready="True",reason="Synced"} 1"#,
            r#"objects{kind="LambdaFunction",ready="False",reason="Throttled"} 0"#,
            r#"passes_total{kind="LambdaFunction",outcome="retrying"} 1"#,
            r#"aws_calls_total{service="lambda",operation="CreateFunction",result="throttled"} 1"#,
            r#"aws_calls_total{service="lambda",operation="UpdateFunctionCode",result="ok"} 1"#,
            r#"time_to_ready_seconds_count{kind="LambdaFunction"} 1"#,
            r#"pass_duration_seconds_count{kind="LambdaFunction"}"#,
            "aws_throttles_total 1",
            "leader 1",
        ],
    );
    assert!(!metrics.contains("greeter") && !metrics.contains(&w.namespace));

    // The alerts and the docs name only metrics that exist, and the docs name them all.
    let alerts =
        json!(chart::render("x", json!({"prometheusRule": {"enabled": true}})).await).to_string();
    let names = |text: &str| -> std::collections::BTreeSet<String> {
        let name = regex::Regex::new("lambda_operator_[a-z_]+").unwrap();
        let stem = regex::Regex::new("_(total|bucket|sum|count)$").unwrap();
        name.find_iter(text).map(|name| stem.replace(name.as_str(), "").into()).collect()
    };
    assert!(!names(&alerts).is_empty() && names(&alerts).is_subset(&names(&metrics)));
    assert_eq!(names(include_str!("../../docs/operations.md")), names(&metrics));
}

#[tokio::test]
async fn the_log_has_one_line_for_each_change() {
    let w = World::start().await;
    w.deploy("fn", inline("one")).await;
    w.apply("fn", with(inline("two"), json!({"timeout": 9, "tags": {"team": "a"}}))).await;
    w.ready("fn").await;
    eventually("the last line", async || (w.operator.logged("AWS runs") == 2).then_some(())).await;

    let lines = w
        .operator
        .lines("")
        .into_iter()
        .filter(|line| line["object"] == format!("{}/fn", w.namespace));
    let reasons: Vec<Value> = lines.map(|line| line["reason"].clone()).collect();
    assert_eq!(
        reasons,
        ["Creating", "Ready", "UpdatingConfiguration", "UpdatingCode", "AttachmentSet", "Ready"]
    );
}
