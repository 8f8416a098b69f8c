//! `lambda-operator import`

use std::collections::BTreeSet;

use fake_aws::External;
use serde_json::{Value, json};
use testkit::*;

use crate::input::assert_is_text;

/// Applies what `import` prints, and checks that each function gets its owner's tag and no more.
pub async fn adopts_untouched(w: &World, args: &[&str], functions: usize) -> String {
    w.aws.clear_calls();
    let printed = w
        .command(
            &[&["import", "--aws-quota-percent", "10000", "-n", &w.namespace], args].concat(),
            "",
        )
        .await;
    assert_eq!(printed.code, 0, "{}", printed.stderr);

    run("kubectl", &["apply", "-f", "-"], &printed.stdout).await.ok();
    let names = kubectl(&w.namespace, &["get", "lfn", "-o", "jsonpath={.items[*].metadata.name}"])
        .await
        .ok();
    for name in names.split(' ') {
        w.ready(name).await;
    }

    let written = w.aws.writes().into_iter().map(|call| {
        let tags: Vec<_> = call.body["Tags"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(key, _)| key.clone())
            .collect();
        json!([call.operation, tags])
    });
    assert_eq!(
        written.collect::<Vec<_>>(),
        vec![json!(["TagResource", ["lambda-operator.dev/owner"]]); functions]
    );
    printed.stdout
}

/// A function with a random half of the settings and attachments, made as another tool would.
fn make_at_random(w: &World, rng: &mut fastrand::Rng, name: &str) {
    let texts = [
        "yes",
        "0123",
        "1e3",
        "~",
        "$(refs.A) $$(b)",
        "a: b # c",
        " größe ",
        "two\nlines\n",
        "2026-01-01",
        "0x1F",
        "1_000",
        "off",
    ];
    let text = texts[rng.usize(..texts.len())];
    let variables: serde_json::Map<_, _> =
        texts.iter().enumerate().map(|(n, text)| (format!("V{n}"), json!(text))).collect();
    let settings = [
        json!({"Description": text.replace('\n', " ")}),
        json!({"Timeout": rng.u32(1..30), "MemorySize": rng.u32(128..3000)}),
        json!({"Environment": {"Variables": variables}}),
        json!({"Architectures": ["arm64"]}),
        json!({"Tags": {"team": "no", "cost": "010"}}),
        json!({"TracingConfig": {"Mode": "Active"}}),
        json!({"EphemeralStorage": {"Size": rng.u32(512..2000)}}),
        json!({"LoggingConfig": {"LogFormat": "JSON", "ApplicationLogLevel": "WARN"}}),
        json!({"Layers": [w.aws.add_layer(name, 1)]}),
    ];
    made_by_hand(
        &w.aws,
        name,
        "one",
        settings.into_iter().filter(|_| rng.bool()).fold(json!({}), with),
    );

    let call =
        |operation, input| w.aws.console(operation, with(json!({"FunctionName": name}), input));
    call("PublishVersion", json!({}));
    call("CreateAlias", json!({"Name": "live", "FunctionVersion": "1"}));
    for target in [name.to_owned(), format!("{name}:live")] {
        let queue = w.aws.add_external(External::Queue, &target.replace(':', "-"));
        let attachments = [
            (
                "CreateFunctionUrlConfig",
                json!({"AuthType": if rng.bool() { "NONE" } else { "AWS_IAM" }}),
            ),
            (
                "AddPermission",
                json!({
                    "StatementId": "s3", "Action": "lambda:InvokeFunction",
                    "Principal": "s3.amazonaws.com", "SourceAccount": "111122223333",
                }),
            ),
            (
                "CreateEventSourceMapping",
                json!({
                    "EventSourceArn": queue, "BatchSize": rng.u32(1..=10), "Enabled": rng.bool(),
                }),
            ),
            ("PutFunctionEventInvokeConfig", json!({"MaximumRetryAttempts": rng.u32(0..=2)})),
        ];
        for (operation, input) in attachments.into_iter().filter(|_| rng.bool()) {
            call(operation, with(input, json!({"FunctionName": target})));
        }
    }
    if rng.bool() {
        call("PutFunctionConcurrency", json!({"ReservedConcurrentExecutions": rng.u32(0..5)}));
    }
}

#[tokio::test]
async fn applying_an_import_of_any_function_writes_only_the_owners_tag() {
    for (seed, variables) in [(1, "ignore"), (2, "plain"), (3, "secret")] {
        let (w, mut rng) = (World::start().await, fastrand::Rng::with_seed(seed));
        for n in 0..4 {
            make_at_random(&w, &mut rng, &format!("{}{n}", ["fn-", "My_Fn"][n % 2]));
        }
        adopts_untouched(&w, &["--all", "--env", variables], 4).await;
    }
}

#[tokio::test]
async fn all_that_hangs_from_a_function_comes_along() {
    let w = World::start().await;
    w.deploy("fn", with(everything(&w.aws), json!({"deletionPolicy": "Retain"}))).await;
    w.delete("fn").await;
    w.gone("fn").await;

    let printed = adopts_untouched(&w, &["fn"], 1).await;

    let fields = [
        "aliases",
        "url",
        "permissions",
        "eventSources",
        "eventInvokeConfig",
        "provisionedConcurrentExecutions",
        "managedLogGroup",
        "recursiveLoop",
        "runtimeManagementConfig",
        "codeSigningConfigArn",
        "reservedConcurrentExecutions",
    ];
    assert_mentions(&printed, &fields);
}

#[tokio::test]
async fn a_plain_function_is_short_and_its_variables_stay_unprinted() {
    let w = World::start().await;
    made_by_hand(
        &w.aws,
        "fn",
        "one",
        json!({"Tags": {"team": "a"}, "Environment": {"Variables": {"AA": SECRET}}}),
    );
    made_by_hand(&w.aws, "other", "one", json!({"Tags": {"team": "b"}}));

    let printed = adopts_untouched(&w, &["--tag", "team=a"], 1).await;

    let expected: Value = json!({
        "region": "eu-west-1", "adoptionPolicy": "IfMatching", "deletionPolicy": "Retain",
        "role": ROLE, "runtime": "python3.13", "handler": "app.handler", "tags": {"team": "a"},
        "ignoreChanges": ["code", "env"],
    });
    assert_eq!(w.object("fn").await["spec"], expected);
    assert!(!printed.contains(SECRET));
}

#[tokio::test]
async fn a_function_that_cannot_be_read_is_not_printed_and_throttling_is_waited_out() {
    let w = World::without_operator().await;
    for name in ["closed", "open"] {
        made_by_hand(&w.aws, name, "one", json!({}));
    }
    w.aws.on("GetFunction").resource("closed").deny();
    w.aws.on("ListAliases").once().throttle();

    let printed = w.command(&["import", "absent", "closed", "open"], "").await;

    assert_eq!((printed.code, printed.stdout.matches("kind: LambdaFunction").count()), (1, 1));
    assert_mentions(
        &printed.stderr,
        &["absent: there is no such function", "closed: ", "imported: 1; failed: 2"],
    );
    assert!(!printed.stderr.contains("warning"), "{}", printed.stderr);
}

#[tokio::test]
async fn any_other_read_may_be_denied_and_what_it_hides_stays_as_it_is() {
    let w = World::start().await;
    w.deploy("fn", with(everything(&w.aws), json!({"deletionPolicy": "Retain"}))).await;
    w.delete("fn").await;
    w.gone("fn").await;
    w.aws.clear_calls();
    let args = ["import", "fn", "--aws-quota-percent", "10000"];
    assert_eq!(w.command(&args, "").await.code, 0);
    let mut reads: BTreeSet<_> = w.aws.calls().iter().map(|call| call.operation).collect();
    reads.remove("GetFunction");
    assert!(reads.len() >= 10, "{reads:?}");

    for read in reads {
        w.aws.on(read).deny();
        let printed = w.command(&args, "").await;
        w.aws.clear_faults();

        assert_eq!(printed.code, 0, "{read}: {}", printed.stderr);
        assert_mentions(&printed.stderr, &["warning: fn: ", "could not be read", "imported: 1"]);
        assert_mentions(&printed.stdout, &["# Not imported: ", "could not be read"]);
        let diff = ["diff", "-f", "-", "--no-cluster", "--aws-quota-percent", "10000"];
        let plan = w.command(&diff, &printed.stdout).await;
        assert!(plan.stdout.contains("steps: 1; removals: 0"), "{read}: {}", plan.stdout);
    }

    w.aws.on("GetPolicy").server_error();
    let printed = w.command(&args, "").await;
    assert_eq!(printed.code, 1);
    assert_mentions(&printed.stdout, &["# Not imported: "]);
}

#[tokio::test]
async fn a_region_without_code_signing_and_urls_loses_no_function() {
    let w = World::start().await;
    made_by_hand(&w.aws, "fn", "one", json!({}));
    let words = "Unable to determine service/operation name to be authorized";
    for read in ["GetFunctionCodeSigningConfig", "GetFunctionUrlConfig"] {
        w.aws.on(read).refuse(403, "AccessDeniedException", words);
    }

    adopts_untouched(&w, &["fn"], 1).await;
}

#[tokio::test]
async fn control_characters_from_aws_stay_text_and_keep_their_value() {
    let w = World::start().await;
    let value = "a\u{1b}[2J\u{9b}b\u{7f}\r\n\u{2028}\u{202e}c\n";
    made_by_hand(&w.aws, "fn", "one", json!({"Environment": {"Variables": {"AA": value}}}));

    let printed = adopts_untouched(&w, &["fn", "--env", "plain"], 1).await;

    assert_is_text(&printed);
}
