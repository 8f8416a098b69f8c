//! Statements and URLs.

use serde_json::{Value, json};
use testkit::*;

fn rule(name: &str) -> Value {
    json!({"principal": "events.amazonaws.com", "sourceArn": format!("arn:aws:events:eu-west-1:111122223333:rule/{name}")})
}

fn allowing(permissions: Value) -> Value {
    with(inline("one"), json!({"permissions": permissions}))
}

fn ids(w: &World) -> Vec<Value> {
    w.aws.statements("fn").iter().map(|statement| statement["Sid"].clone()).collect()
}

#[tokio::test]
async fn five_permissions_with_every_argument_and_a_setting_go_one_write_at_a_time() {
    let w = World::start().await;
    w.deploy("fn", inline("one")).await;
    let permissions = json!([
        with(rule("a"), json!({"statementId": "nightly", "sourceAccount": "111122223333"})),
        {"principal": "*", "principalOrgId": "o-a1b2c3d4e5", "action": "lambda:GetFunction"},
        {"principal": "arn:aws:iam::444455556666:root", "invokedViaFunctionUrl": true},
        {"principal": "444455556666", "action": "lambda:InvokeFunctionUrl", "functionUrlAuthType": "AWS_IAM"},
        {"principal": "alexa-appkit.amazon.com", "eventSourceToken": "amzn1.ask.skill.1"},
    ]);

    w.apply("fn", with(allowing(permissions), json!({"timeout": 9}))).await;
    w.ready("fn").await;
    w.resync("fn").await;

    assert_eq!((w.aws.count("AddPermission"), w.refusals()), (5, vec![]));
    let policy = json!(w.aws.statements("fn")).to_string();
    assert_mentions(
        &policy,
        &[
            "nightly",
            "AWS:SourceArn",
            "AWS:SourceAccount",
            "aws:PrincipalOrgID",
            "InvokedViaFunctionUrl",
            "FunctionUrlAuthType",
            "EventSourceToken",
        ],
    );
}

#[tokio::test]
async fn a_permission_changes_with_no_gap_whether_or_not_it_has_an_id() {
    let scenario = async |id: Value, writes: &[&str]| {
        let w = World::start().await;
        let named = |name| allowing(json!([with(rule(name), json!({"statementId": id}))]));
        w.deploy("fn", named("old")).await;
        w.aws.on_any().before(|aws| assert!(!aws.statements("fn").is_empty(), "a gap"));
        w.aws.on("AddPermission").once().server_error();

        w.apply("fn", named("new")).await;
        w.ready("fn").await;

        assert_eq!(w.writes(), writes);
        let policy = w.aws.statements("fn");
        assert!(policy.len() == 1 && policy[0].to_string().contains("rule/new"), "{policy:?}");
    };
    let once = ["AddPermission", "RemovePermission"];
    let twice = once.repeat(2);
    tokio::join!(scenario(Value::Null, &once), scenario(json!("nightly"), &twice));
}

#[tokio::test]
async fn statements_of_others_are_left_alone_and_one_that_matches_is_claimed() {
    let w = World::start().await;
    w.deploy("fn", inline("one")).await;
    let arn = rule("a")["sourceArn"].clone();
    let theirs = json!({"FunctionName": "fn", "StatementId": "terraform", "Action": "lambda:InvokeFunction", "Principal": "events.amazonaws.com", "SourceArn": arn});
    w.aws.console("AddPermission", theirs);
    w.aws.add_raw_statement("fn", json!({"Sid": "deny", "Effect": "Deny", "NotPrincipal": {"AWS": ["a", "b"]}, "Action": ["lambda:*"]}));
    w.aws.add_raw_statement("fn", json!({"Effect": "Allow", "Principal": "*", "Action": "*", "Condition": {"IpAddress": {"aws:SourceIp": ["192.0.2.0/24"]}}}));

    w.apply("fn", allowing(json!([rule("a")]))).await;
    w.ready("fn").await;
    assert_eq!(w.aws.writes().len(), 0);

    w.deploy("fn", inline("one")).await;
    assert_eq!(ids(&w), [json!("deny"), Value::Null]);
}

#[tokio::test]
async fn a_refused_permission_holds_up_neither_others_nor_a_revocation() {
    let w = World::start().await;
    w.deploy("fn", allowing(json!([{"principal": "444455556666", "statementId": "partner"}])))
        .await;

    w.edit("fn", json!({"permissions": [{"principal": "nobody", "statementId": "bad"}, with(rule("a"), json!({"statementId": "good"}))]})).await;
    let status =
        w.until("fn", "all but one", |s| s["pendingChanges"] == json!(["permissions[bad]"])).await;

    assert_eq!(ids(&w), ["good"]);
    assert_eq!(condition(&status, "ConfigSynced")["status"], "True");
    assert_mentions(
        condition(&status, "AttachmentsSynced")["message"].as_str().unwrap(),
        &["permissions[bad]"],
    );
}

#[tokio::test]
async fn the_public_statements_exist_exactly_while_the_url_is_public() {
    let w = World::start().await;
    w.aws.on_any().before(|aws| {
        let public = aws.url_config("fn").is_some_and(|url| url["AuthType"] == "NONE");
        assert!(public || aws.statements("fn").is_empty(), "public statements on a private URL");
    });
    let mut addresses = Vec::new();
    for (auth_type, statements) in [("AWS_IAM", 0), ("NONE", 2), ("AWS_IAM", 0), ("NONE", 2)] {
        let status =
            w.deploy("fn", with(inline("one"), json!({"url": {"authType": auth_type}}))).await;
        let url = w.aws.url_config("fn").unwrap();
        assert_eq!(
            (&url["AuthType"], w.aws.statements("fn").len()),
            (&json!(auth_type), statements)
        );
        assert_eq!(status["url"], url["FunctionUrl"]);
        addresses.push(status["url"].clone());
    }
    addresses.dedup();
    assert_eq!(addresses.len(), 1);
    assert_mentions(
        &json!(w.aws.statements("fn")).to_string(),
        &["lambda:InvokeFunctionUrl", "InvokedViaFunctionUrl"],
    );

    assert!(w.deploy("fn", inline("one")).await["url"].is_null());
    assert_eq!((w.aws.url_config("fn"), w.aws.statements("fn")), (None, vec![]));
}

#[tokio::test]
async fn the_mark_lets_public_statements_be_removed_after_the_status_was_lost() {
    let mut w = World::start().await;
    w.deploy("fn", with(allowing(json!([rule("a")])), json!({"url": {"authType": "NONE"}}))).await;
    w.operator.kill();
    w.wipe_status("fn").await;
    w.edit("fn", json!({"url": {"authType": "AWS_IAM"}, "permissions": null})).await;
    w.operator.start().await;
    w.ready("fn").await;
    assert_eq!(ids(&w), [""; 0]);
}

#[tokio::test]
async fn a_url_goes_public_only_when_the_code_that_guards_it_runs() {
    let w = World::start().await;
    w.deploy("fn", with(inline("open"), json!({"url": {"authType": "AWS_IAM"}}))).await;

    w.apply(
        "fn",
        with(
            zip_spec(json!({"configMap": {"name": "guarded"}})),
            json!({"url": {"authType": "NONE"}}),
        ),
    )
    .await;
    w.reconciling("fn", "DependencyMissing").await;
    w.check("fn").await;
    assert_eq!(ids(&w), [""; 0]);

    w.config_map("guarded", json!({"app.py": "guarded"})).await;
    w.ready("fn").await;
    assert_eq!(ids(&w).len(), 2);
}

#[tokio::test]
async fn cors_and_streaming_are_set_changed_and_cleared() {
    let w = World::start().await;
    let everything = json!({
        "allowCredentials": true, "allowHeaders": ["X-B", "x-a"], "allowMethods": ["POST", "GET"],
        "allowOrigins": ["https://shop.example"], "exposeHeaders": ["date"], "maxAge": 60,
    });
    let shown = json!({
        "AllowCredentials": true, "AllowHeaders": ["x-a", "x-b"], "AllowMethods": ["GET", "POST"],
        "AllowOrigins": ["https://shop.example"], "ExposeHeaders": ["date"], "MaxAge": 60,
    });
    for (url, cors, mode) in [
        (json!({"cors": everything, "invokeMode": "RESPONSE_STREAM"}), shown, "RESPONSE_STREAM"),
        (json!({"cors": {"allowOrigins": ["*"]}}), json!({"AllowOrigins": ["*"]}), "BUFFERED"),
        (json!({}), Value::Null, "BUFFERED"),
    ] {
        w.deploy(
            "fn",
            with(inline("one"), json!({"url": with(url, json!({"authType": "AWS_IAM"}))})),
        )
        .await;
        let url = w.aws.url_config("fn").unwrap();
        assert_eq!((&url["Cors"], &url["InvokeMode"]), (&cors, &json!(mode)));
    }
}
