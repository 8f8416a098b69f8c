//! Rules of EventBridge.

use super::*;

fn rule(more: Value) -> Value {
    function(json!({"eventRules": [with(triggers()["eventRules"][0].take(), more)]}))
}

/// serverless#10104
#[test]
fn two_long_names_that_start_alike_each_keep_a_statement() {
    story(async |w| {
        let entry = |end| {
            let name = format!("{}{end}", "a".repeat(50));
            with(
                triggers()["eventRules"][0].take(),
                json!({"name": name, "input": format!("{end}")}),
            )
        };
        w.deploy(function(json!({"eventRules": [entry(1), entry(2)]}))).await;
        assert_eq!((w.targets().len(), w.aws.statements("fn").len()), (2, 2));
        w.deploy(function(json!({"eventRules": [entry(2)]}))).await;
        assert_eq!((w.targets().len(), w.aws.statements("fn").len()), (1, 1));
    });
}

/// terraform-provider-aws#1479
#[test]
fn a_deletion_that_still_sees_the_removed_target_is_tried_again() {
    story(async |w| {
        w.deploy(rule(json!({}))).await;
        let message = "Rule can't be deleted since it has targets.";
        w.aws.on("DeleteRule").times(3).refuse(400, "ValidationException", message);
        let took = w.deploy(inline("one")).await;
        assert!(w.aws.rules().is_empty() && took < Duration::from_mins(1), "{took:?}");
    });
}

#[test]
fn reads_that_lag_make_no_second_write() {
    story(async |w| {
        w.aws.quirks(|quirks| quirks.events_read_delay = Duration::from_secs(3));
        w.deploy(rule(json!({}))).await;
        w.two_resyncs().await;
        assert_eq!((w.aws.count("PutRule"), w.aws.count("PutTargets")), (1, 1));
    });
}

#[test]
fn a_rule_of_that_name_without_the_mark_is_never_overwritten_or_deleted() {
    story(async |w| {
        let theirs =
            json!({"Name": "lfn-x", "EventBusName": "shop", "EventPattern": r#"{"source":["x"]}"#});
        w.aws.console("PutRule", theirs);
        let before = w.aws.rules();
        w.apply("fn", rule(json!({"ruleName": "lfn-x"})));
        assert_mentions(&w.comes_to("fn", "NotOwned").await, &["eventRules[paid]", "lfn-x"]);
        w.remove("fn").await;
        assert_eq!(w.aws.rules(), before);
    });
}

#[test]
fn a_target_that_someone_has_added_keeps_the_rule() {
    story(async |w| {
        w.deploy(rule(json!({}))).await;
        let target = json!({"Id": "audit", "Arn": "arn:aws:sqs:eu-west-1:111122223333:audit"});
        let input =
            json!({"Rule": w.aws.rules()[0]["Name"], "EventBusName": "shop", "Targets": [target]});
        w.aws.console("PutTargets", input);
        w.two_resyncs().await;
        w.remove("fn").await;
        assert_eq!(w.aws.rules()[0]["Targets"], json!([target]));
    });
}

#[test]
fn a_target_that_fails_in_a_successful_answer_is_no_success() {
    story(async |w| {
        let failed = json!({"FailedEntryCount": 1, "FailedEntries": [
            {"TargetId": "lambda-operator", "ErrorCode": "InternalException", "ErrorMessage": "try later"},
        ]});
        w.aws.on("PutTargets").reply(200, failed.to_string());
        w.apply("fn", rule(json!({})));
        sleep(Duration::from_mins(1)).await;
        assert_mentions(&w.message("fn"), &["eventRules[paid]", "try later"]);
        w.aws.clear_faults();
        w.until("the target", |w| w.is_ready("fn")).await;
        assert_eq!(w.targets().len(), 1);
    });
}

#[test]
fn each_setting_reaches_aws_and_goes_when_it_leaves_the_spec() {
    story(async |w| {
        w.deploy(rule(json!({}))).await;
        let plain = w.aws.rules();
        let queue = w.aws.add_external(fake_aws::External::Queue, "dead");
        let more = json!({
            "enabled": false, "description": "when <paid>", "deadLetterConfig": {"arn": queue},
            "inputTransformer": {"inputPathsMap": {"id": "$.detail.id"}, "inputTemplate": "{\"id\": <id>}"},
            "retryPolicy": {"maximumRetryAttempts": 3, "maximumEventAgeInSeconds": 61},
        });
        w.deploy(rule(more)).await;
        let fragments = ["DISABLED", "when <paid>", ":dead", "$.detail.id", ":3", ":61"];
        assert_mentions(&w.aws.rules()[0].to_string(), &fragments);
        w.aws.clear_calls();
        w.two_resyncs().await;
        assert_eq!(w.trigger_writes(), [""; 0]);

        w.deploy(rule(json!({}))).await;
        assert_eq!(w.aws.rules(), plain);
    });
}

#[test]
fn a_rule_that_has_lost_its_mark_and_gained_a_target_is_still_looked_after() {
    story(async |w| {
        w.deploy(rule(json!({}))).await;
        let live = w.aws.rules().remove(0);
        let input = json!({"Name": live["Name"], "EventBusName": "shop", "EventPattern": live["EventPattern"], "Description": "edited"});
        w.aws.console("PutRule", input);
        let target = json!({"Id": "audit", "Arn": "arn:aws:sqs:eu-west-1:111122223333:audit"});
        w.aws.console(
            "PutTargets",
            json!({"Rule": live["Name"], "EventBusName": "shop", "Targets": [target]}),
        );
        w.deploy(rule(json!({"enabled": false}))).await;
        w.remove("fn").await;
        assert_eq!(
            (&w.aws.rules()[0]["Targets"], w.aws.count("DeleteRule")),
            (&json!([target]), 0)
        );
    });
}

#[test]
fn an_adopted_rule_is_not_leaked_by_a_deletion_that_fails_half_way() {
    story(async |w| {
        w.deploy(rule(json!({}))).await;
        let live = w.aws.rules().remove(0);
        w.aws.console("PutRule", json!({"Name": live["Name"], "EventBusName": "shop", "EventPattern": live["EventPattern"]}));
        w.aws.on("DeleteRule").once().server_error();
        w.remove("fn").await;
        assert_eq!(w.aws.rules(), [""; 0]);
    });
}
