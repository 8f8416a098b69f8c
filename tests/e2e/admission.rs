//! What the API server refuses at `kubectl apply`, and what it says.

use serde_json::{Value, json};
use testkit::*;

const IMAGE: &str = "111122223333.dkr.ecr.eu-west-1.amazonaws.com/app:v1";

/// Changes to a good spec, each with words that the refusal must contain.
#[rustfmt::skip]
pub fn bad_specs() -> Vec<(Value, &'static str)> {
    let image = json!({"inline": null, "image": {"uri": IMAGE}});
    let path = |path: &str| json!({"code": {"inline": {path: ""}}});
    let variable = |name: &str| json!({"env": [{"name": name}]});
    let rollout = |rollout: Value| json!({"aliases": [{"name": "live", "rollout": rollout}]});
    let analysis = |analysis: Value| rollout(json!({"steps": [{"percent": 10}], "analysis": analysis}));
    let expect = |text: &str| rollout(json!({"smokeTest": {"expect": text}}));
    vec![
        (json!({"code": null}), "write code, with one of s3"),
        (json!({"code": {"inline": null}}), "write exactly one of: s3, image"),
        (json!({"code": {"configMap": {"name": "code"}}}), "write exactly one of: s3, image"),
        (json!({"code": image, "handler": null}), "remove runtime, which an image does not take"),
        (json!({"code": image, "runtime": null}), "write imageConfig.command"),
        (json!({"code": {"inline": null, "image": {"uri": "ghcr.io/shop/app:v1"}}}), "private ECR repository"),
        (json!({"code": {"inline": null, "s3": {"bucket": "s3://artifacts", "key": "k"}}}), "no s3://"),
        (json!({"code": {"sha256": "d41d8cd98f00b204e9800998ecf8427e"}}), "64 hex digits"),
        (json!({"code": {"sha256": format!("{}==", "z".repeat(86))}}), "64 hex digits"),
        (json!({"code": {"s3ObjectStorageMode": "COPY"}}), "code.s3 only"),
        (path("../app.py"), "must stay inside the zip"),
        (path("/etc/passwd"), "must stay inside the zip"),
        (path("lib/../../x"), "must stay inside the zip"),
        (path("lib\\x.py"), "must stay inside the zip"),
        (json!({"runtime": null}), "a zip needs runtime and handler"),
        (json!({"runtime": "Python 3.13"}), "such as python3.13"),
        (json!({"imageConfig": {"command": ["x"]}}), "code.image only"),
        (json!({"role": "app"}), "the ARN of an IAM role"),
        (json!({"role": "arn:aws:iam::111122223333:user/app"}), "the ARN of an IAM role"),
        (json!({"kmsKeyArn": "arn:aws:kms:eu-west-1:111122223333:alias/app"}), "the ARN of a KMS key"),
        (json!({"deadLetterConfig": {"targetArn": ROLE}}), "an SQS queue or an SNS topic"),
        (json!({"layers": [{"arn": "arn:aws:lambda:eu-west-1:111122223333:layer:certs"}]}), "with its number"),
        (json!({"vpcConfig": {"subnetIds": ["subnet-1"]}}), "both subnetIds and securityGroupIds"),
        (json!({"vpcConfig": {"subnetIds": ["sg-1"], "securityGroupIds": ["sg-1"]}}), "a subnet id"),
        (variable("AWS_REGION"), "Lambda reserves this name"),
        (variable("LOG-LEVEL"), "such as LOG_LEVEL"),
        (json!({"env": [{"name": "AA"}, {"name": "AA"}]}), "duplicate"),
        (json!({"env": [with(secret_var("AA", "db", "key"), json!({"value": "x"}))]}), "value or valueFrom, not both"),
        (json!({"envFrom": [{"prefix": "DB_"}]}), "exactly one of: secretRef, configMapRef"),
        (json!({"memorySize": 64}), "greater than or equal to 128"),
        (json!({"timeout": 3600}), "at most 1800 seconds"),
        (json!({"architectures": ["amd64"]}), r#""x86_64", "arm64""#),
        (json!({"loggingConfig": {"systemLogLevel": "WARN"}}), "add logFormat: JSON"),
        (json!({"tags": {"AWS:team": "a"}}), "are reserved"),
        (json!({"tags": {OWNER_TAG: "me"}}), "are reserved"),
        (json!({"tags": {"team": "a,b"}}), "letters, digits, spaces"),
        (json!({"ignoreChanges": ["spec.memorySize"]}), "such as code or memorySize"),
        (json!({"aliases": [{"name": "7"}]}), "is not a number"),
        (json!({"aliases": [{"name": "live", "version": "1", "rollout": {}}]}), "a pinned alias has no rollout"),
        (json!({"aliases": [{"name": "live", "routingConfig": {"additionalVersionWeights": {"2": 0.5}}}]}), "write version"),
        (json!({"url": {"authType": "NONE", "cors": {"allowMethods": ["OPTIONS"]}}}), "answers OPTIONS itself"),
        (json!({"eventSources": [{"name": "in", "eventSourceArn": "arn:aws:kinesis:eu-west-1:111122223333:stream/a"}]}), "needs startingPosition"),
        (json!({"eventInvokeConfig": {}}), "at least one setting"),
        (json!({"code": {"inline": null, "sourceRef": {"kind": "Bucket", "name": "a", "path": "../b"}}}), "inside the artifact"),
        (json!({"references": [{"name": "A", "objectRef": {"apiVersion": "v1", "kind": "Secret", "name": "a", "fieldPath": "data.a"}}]}), "cannot read a Secret"),
        (json!({"interval": "0s"}), "above zero"),
        (json!({"progressDeadline": "15"}), "such as 30s or 1h30m"),
        (rollout(json!({"analysis": {}})), "add steps"),
        (rollout(json!({"rollbackWindow": -1})), "from 0 to 10"),
        (rollout(json!({"rollbackWindow": 11})), "from 0 to 10"),
        (analysis(json!({"maxErrorPercent": 101})), "from 0 to 100"),
        (analysis(json!({"maxErrorPercent": -0.5})), "from 0 to 100"),
        (analysis(json!({"minErrors": 0})), "1 or more"),
        (analysis(json!({"minInvocations": 0})), "no step is passed without data"),
        (analysis(json!({"maxP99Duration": "800"})), "such as 800ms"),
        (analysis(json!({"maxP99Duration": "1.5s"})), "1500ms"),
        (analysis(json!({"maxP99Duration": "0ms"})), "above zero"),
        (expect("{statusCode: 200}"), "must be JSON text"),
        (expect("{'statusCode': 200}"), "must be JSON text"),
        (expect(r#"{"statusCode": 200"#), "must be JSON text"),
        (expect(r#"{"a": {"b": 1}"#), "must be JSON text"),
        (expect(r#"{"a": 1,}"#), "must be JSON text"),
        (expect(r#"{"a": True}"#), "must be JSON text"),
        (expect(r#""statusCode": 200"#), "must be JSON text"),
        (expect(""), "must be JSON text"),
        (json!({"interval": "5 minutes"}), "such as 30s"),
        (json!({"region": "Ireland"}), "such as eu-west-1"),
        (json!({"functionName": "shop.orders"}), "letters, digits"),
    ]
}

#[tokio::test]
async fn a_bad_spec_is_refused_with_what_to_write() {
    let w = World::without_operator().await;
    for (change, cure) in bad_specs() {
        let Err(refusal) = w.try_apply("fn", with(inline("one"), change.clone())).await else {
            panic!("{change} was accepted");
        };
        assert_mentions(&refusal, &[cure]);
    }
    assert_mentions(
        &w.try_apply("shop.orders", inline("one")).await.unwrap_err(),
        &["write spec.functionName"],
    );
}

pub fn good_specs() -> Vec<Value> {
    vec![
        json!({"code": {"inline": {".hidden": "", "a..b/größe 1.py": ""}}}),
        json!({"role": "arn:aws-us-gov:iam::111122223333:role/path/to/app+1", "region": "us-gov-west-1"}),
        json!({"region": "eusc-de-east-1", "interval": "1h0m0s", "vpcConfig": {}}),
        json!({"tags": {"kubernetes.io/team": "", "Größe": "a b@c"}, "ignoreChanges": ["tags[kubernetes.io/team]"]}),
    ]
}

#[tokio::test]
async fn unusual_but_good_specs_are_accepted() {
    let w = World::without_operator().await;
    for change in good_specs() {
        w.apply("fn", with(inline("one"), change)).await;
    }
}

#[tokio::test]
async fn a_new_object_does_not_read_as_healthy_and_its_spec_gets_no_defaults() {
    let w = World::without_operator().await;
    let spec = with(inline("one"), json!({"env": [secret_var("AA", "db", "key")]}));
    w.apply("fn", spec.clone()).await;
    let object = w.object("fn").await;
    assert_eq!(object["status"], json!({"observedGeneration": -1}));
    assert_eq!(object["spec"], spec);
}

#[tokio::test]
async fn edits_that_lambda_cannot_carry_out_are_refused_once_the_function_exists() {
    let w = World::start().await;
    w.deploy("fn", inline("one")).await;

    for (spec, why) in [
        (with(inline("one"), json!({"functionName": "other"})), "cannot rename"),
        (with(inline("one"), json!({"region": "us-east-1"})), "region cannot change"),
        (
            with(inline("one"), json!({"durableConfig": {"executionTimeout": 9}})),
            "cannot add or remove durableConfig",
        ),
        (from_image(IMAGE), "zip function into an image function"),
    ] {
        assert_mentions(&w.try_apply("fn", spec).await.unwrap_err(), &[why]);
    }
    // To spell out what is already so is no change.
    w.edit("fn", json!({"functionName": "fn", "region": "eu-west-1"})).await;
    w.ready("fn").await;
    assert_eq!(w.aws.writes().len(), 0);
}

#[tokio::test]
async fn what_only_the_operator_can_see_is_a_condition_that_names_the_field() {
    let w = World::start().await;
    w.deploy("fn", inline("one")).await;

    for (change, field) in [
        (json!({"code": {"inline": {"app.py/inner": ""}}}), "spec.code.inline"),
        (json!({"env": [{"name": "BIG", "value": "x".repeat(5000)}]}), "spec.env"),
    ] {
        w.apply("fn", with(inline("two"), change)).await;
        assert_mentions(&w.stalled("fn", "InvalidSpec").await, &[field]);
    }
    assert_eq!(w.aws.writes().len(), 0);
}

#[tokio::test]
async fn any_json_can_be_expected_and_each_limit_of_an_analysis_can_be_written() {
    let w = World::without_operator().await;
    let pretty =
        "{\n\t\"a\": [1, -2.5e3, {\"b\": null}, [], {}],\r\n \"c\": \"é \\\" ] \\u00e9\"\n}\n";
    let deep = format!("{}{}", "[".repeat(10), "]".repeat(10));
    for expect in [pretty, &deep, r#""ok""#, "200", "true", "null", "{ }", r#"{"n": $(refs.N)}"#] {
        let analysis = json!({"maxErrorPercent": 0, "maxP99Duration": "1s500ms"});
        let rollout = json!({"smokeTest": {"expect": expect}, "steps": [{"percent": 1}], "analysis": analysis});
        let spec = crate::rollouts::rolling("one", &rollout);
        assert_eq!(w.try_apply("fn", spec.clone()).await, Ok(()), "{expect}");
        let checked = offline(&["validate", "-f", "-"], manifest("fn", spec).to_string()).await;
        assert_eq!(checked.code, i32::from(expect.contains("$(")), "{}", checked.stdout);
    }
}
