//! Bad input is refused as early as it can be known, with what to write instead.

use super::*;
use crate::agreement::dry_run;
use crate::validate::validate;

fn changed(list: &str, change: Value) -> Value {
    manifest("fn", function(json!({list: [with(triggers()[list][0].take(), change)]})))
}

#[tokio::test]
async fn what_the_schema_can_tell_is_refused_at_apply() {
    let w = World::without_operator().await;
    let cases = [
        ("schedules", json!({"scheduleExpression": "0 3 * * *"}), "cron(0 3 * * ? *)"),
        ("schedules", json!({"scheduleExpression": "cron(0 3 * * *)"}), "cron(0 3 * * ? *)"),
        (
            "schedules",
            json!({"flexibleTimeWindow": {"mode": "FLEXIBLE"}}),
            "maximumWindowInMinutes",
        ),
        ("eventRules", json!({"eventPattern": "{\"source\": [\"a\"]}"}), "object"),
        ("eventRules", json!({"eventPattern": null}), "eventPattern"),
        ("eventRules", json!({"input": "{}", "inputPath": "$"}), "only one of"),
        ("snsSubscriptions", json!({"topicArn": format!("{TOPIC}.fifo")}), "eventSources"),
        ("s3Notifications", json!({"bucket": "s3://uploads"}), "name alone"),
        ("s3Notifications", json!({"events": ["ObjectCreated"]}), "s3:ObjectCreated:*"),
        ("httpRoutes", json!({"routeKey": "get /a"}), "GET /orders/{id}"),
        ("httpRoutes", json!({"routeKey": "/a"}), "GET /orders/{id}"),
        ("httpRoutes", json!({"authorizationType": null}), "NONE"),
        ("httpRoutes", json!({"authorizationType": "JWT"}), "authorizer"),
    ];
    for (list, change, cure) in cases {
        let object = changed(list, change);
        assert_mentions(&dry_run(&w, &object).await.expect_err(cure), &[list, cure]);
        assert_mentions(&validate(object.to_string()).await.stdout, &[list, cure]);
    }
}

#[tokio::test]
async fn the_rest_is_told_by_validate_and_in_the_status() {
    let w = World::with_triggers().await;
    w.of(API).apply("shop", json!({})).await;
    let two = |list: &str, entries| manifest("fn", function(json!({list: entries})));
    let cases = [
        (changed("schedules", json!({"scheduleExpression": "cron(0 3 * * * *)"})), "must be ?"),
        (changed("schedules", json!({"scheduleExpression": "cron(0 24 * * ? *)"})), "0 to 23"),
        (changed("schedules", json!({"scheduleExpressionTimezone": "Europe/Olso"})), "Europe/Oslo"),
        (
            with(
                changed("schedules", json!({})),
                json!({"spec": {"durableConfig": {"executionTimeout": 60}}}),
            ),
            "into an alias",
        ),
        (changed("httpRoutes", json!({"routeKey": "GET /{a}/{a}"})), "one name"),
        (changed("schedules", json!({"input": "full"})), "JSON"),
        (changed("eventRules", json!({"eventPattern": {"source": "shop"}})), "["),
        (
            changed(
                "eventRules",
                json!({"eventPattern": null, "scheduleExpression": "rate(1 hour)"}),
            ),
            "default",
        ),
        (changed("httpRoutes", json!({"routeKey": "GET /a/{b+}/c"})), "routeKey"),
        (changed("s3Notifications", json!({"prefix": "in/*"})), "that very character"),
        (
            two("s3Notifications", json!([notification("a", "in/"), notification("b", "in/x")])),
            "overlap",
        ),
        (
            two("httpRoutes", json!([route("a", "GET /{a}"), route("b", "GET /{b}")])),
            "httpRoutes[a]",
        ),
    ];
    for (number, (object, cure)) in cases.into_iter().enumerate() {
        let name = format!("fn-{number}");
        let report = validate(object.to_string()).await;
        assert_eq!(report.code, 1, "{object}");
        assert_mentions(&report.stdout, &[cure]);
        w.apply(&name, object["spec"].clone()).await;
        assert_mentions(&w.stalled(&name, "InvalidSpec").await, &[cure]);
    }
}

#[tokio::test]
async fn what_would_never_fire_gets_a_warning() {
    let pattern = |pattern| changed("eventRules", json!({"eventPattern": pattern}));
    let routes: Value = (0..60).map(|n| route(&format!("r{n}"), &format!("GET /{n}"))).collect();
    let cors = |cors| api_manifest(json!({"corsConfiguration": cors}));
    let cases = [
        (changed("s3Notifications", json!({"events": ["s3:ObjectCreated"]})), "one of * Put"),
        (
            changed("s3Notifications", json!({"events": ["s3:ObjectDeleted:*"]})),
            "s3:ObjectRemoved:",
        ),
        (changed("s3Notifications", json!({"prefix": "year=2030/"})), "%3D for ="),
        (changed("s3Notifications", json!({"prefix": "/in/"})), "start with a /"),
        (pattern(json!({"detailType": ["Paid"]})), "did you mean detail-type?"),
        (pattern(json!({"source": ["shop.*"]})), "{prefix: \"shop.\"}"),
        (pattern(json!({"detail": {"id": [{"prefx": "a"}]}})), "did you mean prefix?"),
        (pattern(json!({"account": [111_122_223_333_u64]})), "in quotes"),
        (changed("eventRules", json!({"inputPath": "detail"})), "$.detail"),
        (changed("httpRoutes", json!({"routeKey": "GET /a/:id"})), "write {id}"),
        (manifest("fn", function(json!({"httpRoutes": routes}))), "about 55 routes"),
        (
            manifest(
                "fn",
                function(with(triggers(), json!({"ignoreChanges": ["schedules[nightlyy]"]}))),
            ),
            "schedules[nightly]?",
        ),
        (cors(json!({"allowOrigins": ["https://shop.example/"]})), "no path"),
        (cors(json!({"allowMethods": ["GET,POST"]})), "an item of its own"),
    ];
    for (object, cure) in cases {
        assert_mentions(&validate(object.to_string()).await.stdout, &[cure, "faults: 0"]);
    }
    let api = api_manifest(full_api(&fake_aws::FakeAws::in_process()));
    let sound = crate::validate::stream(&[api, manifest("fn", on_both_levels())]);
    assert_eq!(offline(&["validate", "--strict", "-f", "-"], sound).await.code, 0);
}
