//! `diff` and `import`.

use std::collections::BTreeSet;

use super::*;
use crate::diff::diff;
use crate::import::adopts_untouched;

const FAST: [&str; 2] = ["--aws-quota-percent", "10000"];

#[tokio::test]
async fn diff_shows_each_trigger_before_a_sync_and_nothing_after() {
    let w = World::with_triggers().await;
    let (api, spec) = (full_api(&w.aws), on_both_levels());
    let objects = [api_manifest(api.clone()), manifest("fn", spec.clone())];

    let before = diff(&w, &objects, &FAST).await;
    assert_eq!(before.code, 1, "{}", before.stderr);
    assert_mentions(
        &before.stdout,
        &["HTTPAPI", "cron(0 3 * * ? *)", "shop.billing", "httpRoutes"],
    );

    w.of(API).apply("shop", api).await;
    w.of(API).ready("shop").await;
    assert_mentions(&diff(&w, &objects, &FAST).await.stdout, &["[PUBLIC]", "$default"]);
    w.deploy("fn", spec).await;
    for more in [&FAST[..], &[FAST[0], FAST[1], "--no-cluster"]] {
        let after = diff(&w, &objects, more).await;
        assert_eq!(after.code, 0, "{}{}", after.stdout, after.stderr);
    }

    let mut renamed = objects.clone();
    renamed[1]["spec"]["eventRules"][0]["name"] = json!("settled");
    let text = diff(&w, &renamed, &FAST).await.stdout;
    let steps = [
        "set eventRules[settled].perm",
        "set eventRules[settled]\n",
        "remove eventRules[paid] ",
        "remove eventRules[paid].perm",
    ];
    assert!(steps.map(|step| text.find(step).expect(&text)).is_sorted(), "{text}");

    let mut next = objects;
    next[1]["spec"]["schedules"][0]["scheduleExpression"] = json!("rate(1 day)");
    next[1]["spec"]["snsSubscriptions"] = json!([]);
    next[0]["spec"]["description"] = json!("new");
    let changes =
        ["-> \"rate(1 day)\"", "[REMOVAL]", "snsSubscriptions[news]", "\"the shop\" -> \"new\""];
    assert_mentions(&diff(&w, &next, &FAST).await.stdout, &changes);
}

#[tokio::test]
async fn what_import_prints_is_adopted_untouched_and_removed_with_the_object() {
    let w = World::with_triggers().await;
    let retain = json!({"deletionPolicy": "Retain"});
    w.of(API).apply("shop", with(full_api(&w.aws), retain.clone())).await;
    w.deploy("fn", with(on_both_levels(), retain)).await;
    kubectl(&w.namespace, &["delete", "lfn/fn", "httpapi/shop"]).await.ok();

    let printed = adopts_untouched(&w, &["fn"], 1).await;
    assert_mentions(&printed, &TRIGGER_LISTS);
    assert!(!printed.contains("permissions"), "{printed}");

    let api = w.command(&["import", "--http-api", &api_id(&w.aws), "-n", &w.namespace], "").await;
    let by_user: Vec<_> = w.aws.calls().into_iter().filter(|it| it.access_key == USER).collect();
    let read_only = policy::printed("read-only --account 111122223333").await;
    assert_eq!(policy::not_allowed(&by_user, &read_only), BTreeSet::new());
    w.aws.clear_calls();
    run("kubectl", &["apply", "-f", "-"], &api.stdout).await.ok();
    w.of(API).ready("shop").await;
    assert_eq!(w.writes(), ["TagResource"]);

    w.edit("fn", json!({"deletionPolicy": "Delete"})).await;
    w.delete("fn").await;
    w.gone("fn").await;
    assert!(w.aws.triggers_of("fn").is_empty() && w.aws.created_roles().is_empty());
}

#[tokio::test]
async fn triggers_that_another_tool_has_made_are_imported_under_their_own_names() {
    let w = World::with_triggers().await;
    w.goes_beyond_the_policy("/by-hand");
    made_by_hand(&w.aws, "fn", "one", json!({}));
    let arn = "arn:aws:lambda:eu-west-1:111122223333:function:fn";
    let allow = |service: &str, source: &str| {
        let statement = json!({
            "FunctionName": "fn", "StatementId": service, "Action": "lambda:InvokeFunction",
            "Principal": format!("{service}.amazonaws.com"), "SourceArn": source,
        });
        w.aws.console("AddPermission", statement);
    };
    let schedule = json!({
        "Name": "by-hand", "ScheduleExpression": "rate(1 hour)", "FlexibleTimeWindow": {"Mode": "OFF"},
        "Target": {"Arn": arn, "RoleArn": SCHEDULER_ROLE},
    });
    w.aws.console("CreateSchedule", schedule);
    let rule =
        w.aws.console("PutRule", json!({"Name": "by-hand", "ScheduleExpression": "rate(1 day)"}));
    w.aws.console("PutTargets", json!({"Rule": "by-hand", "Targets": [{"Id": "1", "Arn": arn}]}));
    allow("events", rule["RuleArn"].as_str().unwrap());
    w.aws.console("Subscribe", json!({"TopicArn": TOPIC, "Protocol": "lambda", "Endpoint": arn}));
    allow("sns", TOPIC);
    let entry =
        format!("<Id>x</Id><CloudFunction>{arn}</CloudFunction><Event>s3:ObjectCreated:*</Event>");
    let never_fits = entry.replace("Created", "Removed").replace(">x<", ">y<")
        + "<Filter><S3Key><FilterRule><Name>Prefix</Name><Value>a b</Value></FilterRule></S3Key></Filter>";
    let entries = [entry, never_fits]
        .map(|it| format!("<CloudFunctionConfiguration>{it}</CloudFunctionConfiguration>"))
        .concat();
    let document = format!("<NotificationConfiguration>{entries}</NotificationConfiguration>");
    w.aws.set_notification_xml("uploads", &document);
    allow("s3", "arn:aws:s3:::uploads");
    let api =
        w.aws.console("CreateApi", json!({"name": "portal", "protocolType": "HTTP"}))["apiId"]
            .take();
    let integration = json!({"apiId": api, "integrationType": "AWS_PROXY", "integrationUri": arn, "payloadFormatVersion": "2.0"});
    let integration = w.aws.console("CreateIntegration", integration)["integrationId"].take();
    for key in ["GET /a", "GET /b"] {
        let target = format!("integrations/{}", integration.as_str().unwrap());
        w.aws.console("CreateRoute", json!({"apiId": api, "routeKey": key, "target": target}));
    }
    allow(
        "apigateway",
        &format!("arn:aws:execute-api:eu-west-1:111122223333:{}/*/*", api.as_str().unwrap()),
    );

    let without = w.command(&["import", "fn", "--no-triggers"], "").await.stdout;
    assert!(without.contains("permissions") && !without.contains("schedules"));
    let printed = adopts_untouched(&w, &["fn"], 1).await;

    assert_mentions(&printed, &TRIGGER_LISTS);
    assert_mentions(
        &printed,
        &["scheduleName: by-hand", "ruleName: by-hand", "GET /b", "# Not imported"],
    );
}
