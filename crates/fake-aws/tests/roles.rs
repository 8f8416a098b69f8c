//! What no recording shows of roles: IAM's delays and limits, its judgement, and Lambda's checks.
#![allow(clippy::unwrap_used, clippy::indexing_slicing, reason = "a failure should stop the test")]

use std::time::Duration;

use axum::{
    body::{Bytes, to_bytes},
    http::Request,
};
use fake_aws::{Decision, External, FakeAws, Right, Service, base64_of, decide, zip_of};
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};
use tokio::time::advance;

const ROLE: &str = "arn:aws:iam::111122223333:role/managed/app";

/// Calls a service as a client does, and returns the status and the body.
async fn send(aws: &FakeAws, region_and_service: &str, path: &str, body: String) -> (u16, String) {
    let request = Request::builder().method("POST").uri(path);
    let request = request.header("authorization", format!("Credential=k/d/{region_and_service}/"));
    let (parts, ()) = request.body(()).unwrap().into_parts();
    let response = aws.take(&parts, &Bytes::from(body)).await.unwrap();
    let status = response.status().as_u16();
    let body = to_bytes(response.into_body(), usize::MAX).await.unwrap();
    (status, String::from_utf8(body.to_vec()).unwrap())
}

async fn iam(aws: &FakeAws, action: &str, members: Value) -> (u16, String) {
    let mut form = vec![format!("Action={action}")];
    for (name, value) in with(json!({"RoleName": "app"}), members).as_object().unwrap() {
        let value = utf8_percent_encode(value.as_str().unwrap(), NON_ALPHANUMERIC);
        form.push(format!("{name}={value}"));
    }
    send(aws, "us-east-1/iam", "/", form.join("&")).await
}

fn with(mut base: Value, mut more: Value) -> Value {
    base.as_object_mut().unwrap().append(more.as_object_mut().unwrap());
    base
}

fn policy(statements: impl Into<Value>) -> Value {
    json!({"Version": "2012-10-17", "Statement": statements.into()})
}

fn allow(action: &str, resource: &str) -> Value {
    json!({"Effect": "Allow", "Action": action, "Resource": resource})
}

fn trust(service: &str) -> String {
    let principal = json!({"Service": format!("{service}.amazonaws.com")});
    policy([json!({"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": principal})])
        .to_string()
}

fn creation() -> Value {
    json!({"RoleName": "app", "Path": "/managed/", "AssumeRolePolicyDocument": trust("lambda")})
}

fn inline(name: &str, statements: impl Into<Value>) -> Value {
    json!({"RoleName": "app", "PolicyName": name, "PolicyDocument": policy(statements).to_string()})
}

/// Adds an inline policy of its own for one right.
fn grant(aws: &FakeAws, action: &str, resource: &str) {
    let name = action.replace([':', '*'], "-");
    aws.console("PutRolePolicy", inline(&name, allow(action, resource)));
}

fn with_role() -> FakeAws {
    let aws = FakeAws::in_process();
    aws.console("CreateRole", creation());
    aws
}

fn function() -> Value {
    json!({
        "FunctionName": "fn",
        "Role": ROLE,
        "Runtime": "python3.13",
        "Handler": "main.handler",
        "Code": {"ZipFile": base64_of(&zip_of(&[("main.py", "")]))},
    })
}

/// Lambda's error, or `""` if it accepts the call.
fn refusal(aws: &FakeAws, operation: &str, input: &Value) -> String {
    let input = with(json!({"FunctionName": "fn"}), input.clone());
    aws.try_console(operation, input).err().unwrap_or_default()
}

#[tokio::test(start_paused = true)]
async fn reads_lag_behind_writes_and_lambda_lags_further() {
    let aws = FakeAws::in_process();
    let send = Right::new("sqs:SendMessage", "arn:aws:sqs:eu-west-1:111122223333:jobs");
    assert_eq!(iam(&aws, "CreateRole", creation()).await.0, 200);
    assert_eq!(iam(&aws, "GetRole", json!({})).await.0, 404);
    assert_eq!(iam(&aws, "PutRolePolicy", inline("own", allow("sqs:*", "*"))).await.0, 200);
    assert_eq!(aws.fork().created_roles(), [ROLE]);

    advance(Duration::from_millis(100)).await;
    assert_eq!(iam(&aws, "GetRole", json!({})).await.0, 200);
    assert!(!aws.role_allows(ROLE, &send));
    assert!(refusal(&aws, "CreateFunction", &function()).contains("cannot be assumed"));

    advance(Duration::from_millis(200)).await;
    assert!(aws.role_allows(ROLE, &send));
    assert_eq!(refusal(&aws, "CreateFunction", &function()), "");

    iam(&aws, "DeleteRolePolicy", json!({"PolicyName": "own"})).await;
    assert_eq!(iam(&aws, "DeleteRole", json!({})).await.0, 200);
    assert_eq!(aws.role(ROLE), None);
    assert_eq!(iam(&aws, "GetRolePolicy", json!({"PolicyName": "own"})).await.0, 200);
    assert_eq!(iam(&aws, "DeleteRole", json!({})).await.0, 404);
    advance(Duration::from_millis(100)).await;
    assert_eq!(iam(&aws, "GetRole", json!({})).await.0, 404);
}

#[tokio::test(start_paused = true)]
async fn a_longer_delay_hides_no_earlier_change_and_a_shorter_one_ends_the_wait() {
    let aws = FakeAws::in_process();
    iam(&aws, "CreateRole", creation()).await;
    advance(Duration::from_secs(1)).await;
    aws.quirks(|quirks| quirks.iam_read_delay = Duration::from_hours(1));
    iam(&aws, "PutRolePolicy", inline("own", allow("sqs:*", "*"))).await;
    let (status, listing) = iam(&aws, "ListRolePolicies", json!({})).await;
    assert_eq!((status, listing.contains("own")), (200, false));
    aws.quirks(|quirks| quirks.iam_read_delay = Duration::ZERO);
    assert!(iam(&aws, "ListRolePolicies", json!({})).await.1.contains("own"));
}

#[test]
fn a_name_is_taken_whatever_its_case_or_path_and_an_account_has_a_quota() {
    let aws = with_role();
    let create = |aws: &FakeAws, name: &str| {
        aws.try_console("CreateRole", with(creation(), json!({"RoleName": name, "Path": "/"})))
    };
    assert!(create(&aws, "APP").unwrap_err().starts_with("EntityAlreadyExists"));
    aws.quirks(|quirks| quirks.max_roles = 1);
    assert!(create(&aws, "other").unwrap_err().ends_with("quota for RolesPerAccount: 1"));
    assert!(create(&aws.in_account("444455556666"), "app").is_ok());
}

#[test]
fn inline_policies_share_one_limit_and_attachments_stop_at_ten() {
    let aws = with_role();
    let large = allow("s3:GetObject", &format!("arn:aws:s3:::{}", "a".repeat(6000)));
    let spaced = format!("{}{}", policy(large.clone()), " ".repeat(6000));
    let first = with(inline("one", large.clone()), json!({"PolicyDocument": spaced}));
    aws.console("PutRolePolicy", first);
    let error = aws.try_console("PutRolePolicy", inline("two", large)).unwrap_err();
    assert!(error.contains("Maximum policy size of 10240 bytes exceeded"));
    assert_eq!(aws.role(ROLE).unwrap()["Policies"].as_object().unwrap().len(), 1);

    let attached = (0..11).filter(|n| {
        let arn = aws.add_policy(&format!("p{n}"), policy(allow("s3:*", "*")));
        aws.try_console("AttachRolePolicy", json!({"RoleName": "app", "PolicyArn": arn})).is_ok()
    });
    assert_eq!(attached.count(), 10);
}

#[test]
fn a_malformed_policy_is_refused() {
    let aws = with_role();
    let named = |id: &str| with(allow("s3:*", "*"), json!({"Sid": id}));
    let condition = json!({"Condition": {"StringSounds": {"key": "value"}}});
    for (statements, words) in [
        (json!([]), "Syntax errors"),
        (allow("s3:*", "bucket"), "must be in ARN format"),
        (allow("GetObject", "*"), "prefaced by a vendor"),
        (with(allow("s3:*", "*"), condition), "Syntax errors"),
        (json!([named("A"), named("A")]), "must be unique"),
        (named("a-b"), "alpha-numeric"),
    ] {
        let error = aws.try_console("PutRolePolicy", inline("own", statements)).unwrap_err();
        assert!(error.starts_with("MalformedPolicyDocument") && error.contains(words), "{error}");
    }
}

#[tokio::test]
async fn listings_have_pages_and_a_policy_may_come_back_in_other_words() {
    let aws = with_role();
    aws.console(
        "PutRolePolicy",
        inline("a", [json!({"Effect": "Deny", "Action": ["s3:A", "s3:B"], "Resource": ["*"]})]),
    );
    grant(&aws, "sqs:*", "*");
    aws.quirks(|quirks| {
        quirks.page_size = Some(1);
        quirks.iam_reorders_policies = true;
    });
    let (_, first) = iam(&aws, "ListRolePolicies", json!({})).await;
    let marker = first.split("Marker>").nth(1).unwrap().trim_end_matches("</");
    let (_, second) = iam(&aws, "ListRolePolicies", json!({"Marker": marker})).await;
    assert!(second.contains("<PolicyNames><member>sqs--</member></PolicyNames><IsTruncated>false"));

    let (_, reply) = iam(&aws, "GetRolePolicy", json!({"PolicyName": "a"})).await;
    let reordered = r#"{"Statement":{"Resource":"*","Action":["s3:B","s3:A"],"Effect":"Deny"},"#;
    assert!(percent_decode_str(&reply).decode_utf8_lossy().contains(reordered));
}

#[tokio::test(start_paused = true)]
async fn iam_has_one_rate_for_all_regions_and_faults_of_its_own() {
    let aws = with_role();
    aws.quirks(|quirks| quirks.quotas = true);
    for _ in 0..15 {
        assert_eq!(iam(&aws, "GetRole", json!({})).await.0, 200);
    }
    let elsewhere = send(&aws, "eu-west-1/iam", "/", "Action=GetRole&RoleName=app".into()).await;
    assert!(elsewhere.1.contains("<Code>Throttling</Code>"));

    aws.on_any().service(Service::Iam).deny();
    assert_eq!(iam(&aws, "GetRole", json!({})).await.0, 403);
    assert_eq!(send(&aws, "eu-west-1/sts", "/", "Action=GetCallerIdentity".into()).await.0, 200);
}

#[test]
fn a_right_needs_both_a_policy_and_the_boundary_and_any_deny_wins() {
    let aws = with_role();
    let deny = json!({"Effect": "Deny", "Action": "sqs:Purge*", "Resource": "*"});
    let boundary =
        aws.add_policy("limit", policy([allow("sqs:*", "*"), allow("sns:*", "*"), deny]));
    let attached = aws.add_policy("more", policy(allow("s3:*", "*")));
    aws.console("AttachRolePolicy", json!({"RoleName": "app", "PolicyArn": attached}));
    grant(&aws, "sqs:*", "*");
    let allowed = || {
        ["sqs:SendMessage", "sqs:PurgeQueue", "sns:Publish", "s3:GetObject"]
            .map(|action| aws.role_allows(ROLE, &Right::new(action, "*")))
    };
    assert_eq!(allowed(), [true, true, false, true]);
    let bound = json!({"RoleName": "app", "PermissionsBoundary": boundary});
    aws.console("PutRolePermissionsBoundary", bound);
    assert_eq!(allowed(), [true, false, false, false]);
}

#[test]
fn wildcards_negations_and_conditions_are_judged_as_iam_does() {
    let stream = "arn:aws:logs:eu-west-1:111122223333:log-group:g:log-stream:s";
    let right = Right::new("logs:PutLogEvents", stream).with("arn", stream).with("flag", "true");
    let on = |resource: &str| allow("logs:*", resource);
    let when = |condition: Value| with(on("*"), json!({"Condition": condition}));
    for (statement, is_allowed) in [
        (on("arn:aws:logs:*:*:log-group:?:*"), true),
        (on("arn:aws:logs:*:*:log-group:??:*"), false),
        (on("arn:aws:logs:*:log-group:g:*"), false),
        (on("arn:aws:logs:*"), true),
        (json!({"Effect": "Allow", "NotAction": "iam:*", "NotResource": "arn:aws:s3:::*"}), true),
        (json!({"Effect": "Allow", "NotAction": "logs:Put*", "Resource": "*"}), false),
        (when(json!({"ArnEquals": {"arn": "arn:aws:logs:*:*:*"}, "Bool": {"flag": true}})), true),
        (when(json!({"StringNotLike": {"flag": "t*e"}})), false),
        (when(json!({"StringEquals": {"arn": "${arn}"}})), true),
        (when(json!({"ArnLike": {"absent": "*"}})), false),
        (when(json!({"ArnNotLike": {"absent": "*"}, "BoolIfExists": {"absent": "false"}})), true),
        (when(json!({"Null": {"absent": "true", "flag": "false"}})), true),
        (when(json!({"NumericNotEquals": {"absent": 1}})), false),
    ] {
        let decision = decide(&policy(statement.clone()), "", &right);
        assert_eq!(decision == Decision::Allowed, is_allowed, "{statement}");
    }
}

#[tokio::test]
async fn a_call_keeps_the_path_and_the_boundary_that_its_role_had() {
    let aws = FakeAws::in_process();
    let boundary = aws.add_policy("limit", policy(allow("*", "*")));
    let tags = json!({"Tags.member.1.Key": "k", "Tags.member.1.Value": ""});
    let more = with(tags, json!({"PermissionsBoundary": boundary}));
    iam(&aws, "CreateRole", with(creation(), more)).await;
    iam(&aws, "ListRolePolicies", json!({})).await;
    iam(&aws, "DeleteRole", json!({})).await;
    iam(&aws, "DeleteRole", json!({})).await;

    let rights: Vec<_> = aws.calls().iter().flat_map(fake_aws::Call::rights).collect();
    let asked = rights.iter().map(|right| {
        (right.action.as_str(), right.resource.as_str(), right.value_of("iam:PermissionsBoundary"))
    });
    let pathless = aws.role_arn("app");
    let expected = [
        ("iam:CreateRole", ROLE, Some(boundary.as_str())),
        ("iam:TagRole", ROLE, None),
        ("iam:ListRolePolicies", ROLE, None),
        ("iam:DeleteRole", ROLE, Some(boundary.as_str())),
        ("iam:DeleteRole", pathless.as_str(), None),
    ];
    assert_eq!(asked.collect::<Vec<_>>(), expected);
}

#[test]
fn lambda_tries_the_trust_the_network_and_the_dead_letter_target() {
    let aws = with_role();
    let trusting = |service| {
        let input = json!({"RoleName": "app", "PolicyDocument": trust(service)});
        aws.console("UpdateAssumeRolePolicy", input);
    };
    aws.add_subnet("subnet-1");
    aws.add_security_group("sg-1");
    let topic = aws.add_external(External::Topic, "dead");
    let vpc = json!({"SubnetIds": ["subnet-1"], "SecurityGroupIds": ["sg-1"]});
    let body =
        with(function(), json!({"VpcConfig": vpc, "DeadLetterConfig": {"TargetArn": topic}}));
    let create = || refusal(&aws, "CreateFunction", &body);

    trusting("ec2");
    assert!(create().contains("cannot be assumed"));
    trusting("lambda");
    grant(&aws, "ec2:CreateNetworkInterface", "*");
    assert!(create().ends_with("DescribeNetworkInterfaces on EC2"));
    let of_code = json!({"ArnEquals": {"lambda:SourceFunctionArn": aws.function_arn("fn")}});
    let deny = json!({"Effect": "Deny", "Action": "ec2:*", "Resource": "*", "Condition": of_code});
    aws.console("PutRolePolicy", inline("network", [allow("ec2:*", "*"), deny]));
    assert!(create().ends_with("Publish on SNS"));
    grant(&aws, "sns:Publish", &topic);
    assert_eq!(create(), "");
}

#[test]
fn a_bucket_as_a_destination_needs_its_listing_and_all_of_its_objects() {
    let aws = with_role();
    aws.create_function(function());
    aws.add_bucket("failures");
    let config =
        json!({"DestinationConfig": {"OnFailure": {"Destination": "arn:aws:s3:::failures"}}});
    let put = || refusal(&aws, "PutFunctionEventInvokeConfig", &config);
    grant(&aws, "s3:PutObject", "arn:aws:s3:::failures/aws/*");
    assert!(put().contains("PutObject"));
    grant(&aws, "s3:PutObject", "arn:aws:s3:::failures/*");
    assert!(put().contains("ListBucket"));
    grant(&aws, "s3:ListBucket", "arn:aws:s3:::failures");
    assert_eq!(put(), "");
}

#[test]
fn a_mapping_is_tried_with_the_role_of_its_version() {
    let aws = with_role();
    aws.create_function(function());
    aws.console("PublishVersion", json!({"FunctionName": "fn"}));
    let unlimited = aws.add_role("unlimited");
    aws.update_configuration("fn", json!({"Role": unlimited}));
    assert_eq!(aws.version_role("fn", "1").unwrap(), ROLE);
    assert_eq!(aws.version_role("fn", "$LATEST").unwrap(), unlimited);

    let secret = "arn:aws:secretsmanager:eu-west-1:111122223333:secret:login-AbCdEf";
    let login = json!([{"Type": "BASIC_AUTH", "URI": secret}]);
    let latest = json!({"StartingPosition": "LATEST"});
    let of_broker = json!({"Queues": ["jobs"], "SourceAccessConfigurations": login});
    for (kind, name, settings, steps) in [
        (
            External::Queue,
            "q",
            json!({}),
            &[("ReceiveMessage", "sqs:R*"), ("DeleteMessage", "sqs:*")][..],
        ),
        (External::Stream, "s", latest.clone(), &[("access stream", "kinesis:*")]),
        (External::TableStream, "t", latest, &[("access stream", "dynamodb:*")]),
        (External::Broker, "b", of_broker, &[("describe", "mq:*"), (secret, "secretsmanager:*")]),
    ] {
        let source = aws.add_external(kind, name);
        let body = with(settings, json!({"FunctionName": "fn:1", "EventSourceArn": source}));
        for (words, action) in steps {
            let error = refusal(&aws, "CreateEventSourceMapping", &body);
            assert!(error.contains(words), "{kind:?}: {error}");
            grant(&aws, action, "*");
        }
        assert_eq!(refusal(&aws, "CreateEventSourceMapping", &body), "");
    }
}

#[tokio::test]
async fn a_role_that_is_made_again_cannot_decrypt_the_variables() {
    let aws = with_role();
    let invoke =
        || send(&aws, "eu-west-1/lambda", "/2015-03-31/functions/fn/invocations", "{}".into());
    let can_start = || ["1", "$LATEST"].map(|version| aws.can_start("fn", version));
    aws.create_function(function());
    aws.console("PublishVersion", json!({"FunctionName": "fn"}));
    aws.update_configuration("fn", json!({"Environment": {"Variables": {"KEY": "value"}}}));
    assert_eq!(can_start(), [true, true]);

    aws.delete_role(ROLE);
    assert_eq!((can_start(), invoke().await.0), ([false, false], 403));
    aws.console("CreateRole", creation());
    aws.update_configuration("fn", json!({"Role": ROLE}));
    assert_eq!((can_start(), invoke().await.0), ([true, false], 502));
    assert_eq!(aws.last_call().unwrap().error.unwrap(), "KMSAccessDeniedException");

    aws.update_configuration("fn", json!({"Role": aws.add_role("other")}));
    aws.update_configuration("fn", json!({"Role": ROLE}));
    assert_eq!(invoke().await.0, 200);
}
