//! Variables from the spec, Secrets and ConfigMaps.

use fake_aws::base64_of;
use serde_json::{Value, json};
use testkit::*;

fn variables(w: &World) -> Value {
    w.running("fn")["Environment"]["Variables"].take()
}

fn with_password() -> Value {
    with(inline("one"), json!({"env": [secret_var("PASSWORD", "db", "password")]}))
}

#[tokio::test]
async fn a_secret_is_waited_for_and_followed_by_watch() {
    let w = World::start().await;
    w.apply("fn", with_password()).await;
    assert_mentions(
        &w.reconciling("fn", "DependencyMissing").await,
        &["Secret db", "env[PASSWORD]"],
    );

    w.secret("db", json!({"user": "app"})).await;
    w.until("fn", "the key", |s| s.to_string().contains("key password in Secret db")).await;
    assert_eq!(w.aws.writes().len(), 0);

    for password in ["first-s3cr3t", "second-s3cr3t"] {
        w.secret("db", json!({"password": password})).await;
        let runs =
            || Some(w.aws.running("fn")?["Environment"]["Variables"]["PASSWORD"] == password);
        eventually(password, async || runs().filter(|runs| *runs)).await;
        w.ready("fn").await;
    }
    assert!(!w.events("fn").await.iter().any(|e| e.contains("Drift")));
}

#[tokio::test]
async fn a_secret_that_goes_away_takes_nothing_with_it() {
    let w = World::start().await;
    w.secret("db", json!({"password": SECRET})).await;
    w.deploy("fn", with_password()).await;

    w.of("Secret").delete("db").await;
    w.reconciling("fn", "DependencyMissing").await;
    w.edit("fn", json!({"code": {"inline": {"app.py": "two"}}})).await;
    w.reconciling("fn", "DependencyMissing").await;

    assert_eq!(w.aws.writes().len(), 0);
    assert_eq!(variables(&w), json!({"PASSWORD": SECRET}));
}

#[tokio::test]
async fn sources_have_the_precedence_that_they_have_in_a_pod() {
    let w = World::start().await;
    w.config_map("first", json!({"AA": "first", "BB": "first", "CC": "first", "DD": "first"}))
        .await;
    w.secret("second", json!({"BB": "second", "CC": "second"})).await;
    let optional =
        |kind: &str, name, key| json!({kind: {"name": name, "key": key, "optional": true}});
    let spec = json!({
        "envFrom": [
            {"configMapRef": {"name": "first"}},
            {"secretRef": {"name": "second"}},
            {"secretRef": {"name": "second"}, "prefix": "DB_"},
            {"configMapRef": {"name": "absent", "optional": true}},
        ],
        "env": [
            {"name": "CC", "value": "$(AA) \"quoted\" ü\n"},
            {"name": "DD", "valueFrom": optional("secretKeyRef", "absent", "key")},
            {"name": "EE", "valueFrom": optional("configMapKeyRef", "first", "absent")},
            {"name": "EMPTY"},
        ],
    });
    w.deploy("fn", with(inline("one"), spec)).await;

    let expected = json!({
        "AA": "first", "BB": "second", "CC": "$(AA) \"quoted\" ü\n", "DD": "first",
        "DB_BB": "second", "DB_CC": "second", "EMPTY": "",
    });
    assert_eq!(variables(&w), expected);

    w.config_map("absent", json!({"LATE": "yes"})).await;
    eventually("the optional source", async || (variables(&w)["LATE"] == "yes").then_some(()))
        .await;
}

#[tokio::test]
async fn a_variable_is_removed_and_then_the_whole_block() {
    let w = World::start().await;
    let (a, b) = (json!({"name": "AA", "value": "a"}), json!({"name": "BB", "value": "b"}));
    w.deploy("fn", with(inline("one"), json!({"env": [a, b]}))).await;

    w.edit("fn", json!({"env": [b]})).await;
    w.ready("fn").await;
    assert_eq!(variables(&w), json!({"BB": "b"}));

    w.edit("fn", json!({"env": null})).await;
    w.ready("fn").await;
    assert_eq!(variables(&w), json!({}));
}

#[tokio::test]
async fn over_four_kilobytes_are_refused_before_the_call() {
    let w = World::start().await;
    let fits = format!("{SECRET}{}", "x".repeat(4096 - r#"{"PASSWORD":""}"#.len() - SECRET.len()));
    w.secret("db", json!({"password": fits})).await;
    w.deploy("fn", with_password()).await;

    w.secret("db", json!({"password": format!("{fits}x")})).await;

    assert_mentions(
        &w.reconciling("fn", "InvalidValue").await,
        &["spec.env", "4097 bytes", "4096"],
    );
    assert_eq!(w.aws.writes().len(), 0);
}

#[tokio::test]
async fn a_change_too_large_for_one_request_is_sent_in_two() {
    let w = World::start().await;
    let image = w.aws.push_image("app", "v1");
    w.deploy("fn", from_image(&image.uri)).await;

    let (value, word) = ("v".repeat(4000), "w".repeat(2000));
    w.edit(
        "fn",
        json!({"env": [{"name": "BIG", "value": value}], "imageConfig": {"command": [word]}}),
    )
    .await;
    w.ready("fn").await;

    assert_eq!(w.writes(), ["UpdateFunctionConfiguration"; 2]);
    assert_eq!(variables(&w)["BIG"], value);
    assert!(!w.events("fn").await.iter().any(|e| e.starts_with("Warning")));
}

#[tokio::test]
async fn a_key_that_cannot_be_a_variable_is_named() {
    let w = World::start().await;
    w.apply("fn", with(inline("one"), json!({"envFrom": [{"secretRef": {"name": "db"}}]}))).await;

    for (key, bytes, cause) in [
        ("tls.crt", SECRET.as_bytes(), "rename the key"),
        ("AWS_REGION", SECRET.as_bytes(), "reserves"),
        ("BINARY", b"s3cr3t\xff", "not UTF-8"),
    ] {
        w.try_put("Secret", "db", json!({"data": {key: base64_of(bytes)}})).await.unwrap();
        w.until("fn", cause, |s| s.to_string().contains(cause)).await;
        assert_mentions(&w.reconciling("fn", "InvalidValue").await, &[key, "Secret db"]);
    }
    assert_eq!(w.aws.writes().len(), 0);
}

#[tokio::test]
async fn values_that_aws_quotes_are_taken_out() {
    let w = World::start().await;
    w.secret("db", json!({"password": "first-s3cr3t"})).await;
    let quoting = "Value 'first-s3cr3t' is not welcome";
    w.aws.on("CreateFunction").once().refuse(400, "InvalidParameterValueException", quoting);
    w.deploy("fn", with_password()).await;
    assert_mentions(
        &w.event("fn", "Warning AWSError").await,
        &["Value '[redacted]' is not welcome"],
    );

    w.aws
        .on("UpdateFunctionConfiguration")
        .fail_later("FunctionError", "Login with second-s3cr3t failed.");
    w.secret("db", json!({"password": "second-s3cr3t"})).await;
    assert_mentions(&w.reconciling("fn", "UpdateFailed").await, &["Login with [redacted] failed"]);
}

#[tokio::test]
async fn a_variable_that_is_changed_in_aws_is_drift() {
    let w = World::start().await;
    w.secret("db", json!({"password": SECRET})).await;
    w.deploy("fn", with_password()).await;

    w.aws.update_configuration(
        "fn",
        json!({"Environment": {"Variables": {"PASSWORD": "other-s3cr3t"}}}),
    );
    w.resync("fn").await;

    assert_eq!(variables(&w), json!({"PASSWORD": SECRET}));
    assert_mentions(&w.event("fn", "Warning DriftDetected").await, &["env[PASSWORD]"]);
}

#[tokio::test]
async fn a_key_with_no_variables_is_no_standing_difference() {
    let w = World::start().await;
    w.deploy("fn", with(inline("one"), json!({"kmsKeyArn": kms_key(1)}))).await;
    w.resync("fn").await;
    assert_eq!(w.aws.writes().len(), 0);

    w.edit("fn", json!({"env": [{"name": "STAGE", "value": "one"}]})).await;
    w.ready("fn").await;
    assert_eq!(w.running("fn")["KMSKeyArn"], kms_key(1));
}
