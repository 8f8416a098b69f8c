use std::time::Duration;

use fake_aws::{ACCOUNT, External, FakeAws};
use serde_json::{Value, json};

use crate::{ALIAS, FUNCTION, assert_refused, grant, permitted, rights, send, with_function};

const RULE: &str = "arn:aws:events:eu-west-1:111122223333:rule/tick";

fn put_rule_with_target(aws: &FakeAws) {
    let rule = json!({"Name": "tick", "ScheduleExpression": "rate(1 hour)", "Description": "mine"});
    aws.console("PutRule", rule);
    aws.console("PutTargets", json!({"Rule": "tick", "Targets": [{"Id": "a", "Arn": ALIAS}]}));
}

async fn call(aws: &FakeAws, operation: &str, input: Value) -> (u16, String) {
    let target = format!("AWSEvents.{operation}");
    send(aws, "events", "POST /", &[("x-amz-target", &target)], &input.to_string()).await
}

#[test]
fn putting_a_rule_again_clears_what_is_left_out_and_keeps_the_targets() {
    let aws = FakeAws::in_process();
    put_rule_with_target(&aws);
    aws.console("PutRule", json!({"Name": "tick", "EventPattern": r#"{"source": ["a"]}"#}));
    let rule = &aws.rules()[0];
    assert!(rule["Description"].is_null() && rule["ScheduleExpression"].is_null());
    assert_eq!(rule["Targets"][0]["Arn"], ALIAS);
}

#[test]
fn a_rule_needs_a_valid_pattern_or_schedule() {
    let aws = FakeAws::in_process();
    for pattern in ["[]", "{}", r#"{"a": "b"}"#, r#"{"a": {"b": []}}"#, r#"{"a": [{"b": 1}]}"#] {
        let rule = json!({"Name": "r", "EventPattern": pattern});
        assert_refused(&aws, "PutRule", rule, "InvalidEventPatternException");
    }
    let rule = |expression| json!({"Name": "r", "ScheduleExpression": expression});
    for expression in
        ["rate(1 minutes)", "rate(10 minute)", "cron(0 1 * * * *)", "cron(71 8 1 * ? *)"]
    {
        assert_refused(&aws, "PutRule", rule(expression), "ScheduleExpression is not valid");
    }
    for expression in ["cron(15 10 ? * 6L 2002-2005)", "cron(0/5 8-17 ? JAN SAT#3 *)"] {
        aws.console("PutRule", rule(expression));
    }
    let mut on_bus = rule("rate(1 day)");
    on_bus["EventBusName"] = json!("orders");
    assert_refused(&aws, "PutRule", on_bus.clone(), "Event bus orders does not exist");
    aws.add_external(External::EventBus, "orders");
    assert_refused(&aws, "PutRule", on_bus, "only on the default event bus");
}

#[tokio::test(start_paused = true)]
async fn deleting_a_rule_still_sees_the_targets_that_were_just_removed() {
    let aws = FakeAws::in_process();
    aws.quirks(|quirks| quirks.events_read_delay = Duration::from_secs(1));
    put_rule_with_target(&aws);
    call(&aws, "RemoveTargets", json!({"Rule": "tick", "Ids": ["a"]})).await;
    assert_eq!(aws.console("ListTargetsByRule", json!({"Rule": "tick"}))["Targets"], json!([]));
    assert!(call(&aws, "ListTargetsByRule", json!({"Rule": "tick"})).await.1.contains(ALIAS));
    assert_eq!(call(&aws, "DeleteRule", json!({"Name": "tick"})).await.0, 400);

    tokio::time::advance(Duration::from_secs(1)).await;
    assert_eq!(call(&aws, "DeleteRule", json!({"Name": "tick"})).await.0, 200);
    assert_eq!(rights(&aws), [format!("events:DeleteRule {RULE}")]);
    assert!(aws.rules().is_empty());
}

#[test]
fn a_rule_is_let_in_by_its_own_qualifier_and_only_without_a_source_account() {
    let aws = with_function();
    put_rule_with_target(&aws);
    grant(&aws, FUNCTION, "events", json!({"SourceArn": RULE}));
    grant(&aws, ALIAS, "events", json!({"SourceArn": RULE, "SourceAccount": ACCOUNT}));
    assert_eq!(permitted(&aws), [false]);
    grant(&aws, ALIAS, "events", json!({"SourceArn": RULE}));
    assert_eq!(permitted(&aws), [true]);
    assert!(aws.triggers_of("ap").is_empty());

    aws.console("DeleteFunction", json!({"FunctionName": "app"}));
    assert_eq!(permitted(&aws), [false]);
}
