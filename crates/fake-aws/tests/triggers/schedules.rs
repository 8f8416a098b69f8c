use fake_aws::FakeAws;
use serde_json::{Value, json};

use crate::{ALIAS, FUNCTION, assert_refused, permitted, rights, send, with, with_function};

fn schedule(role: &str, more: Value) -> Value {
    let base = json!({
        "Name": "nightly", "ScheduleExpression": "rate(1 day)",
        "FlexibleTimeWindow": {"Mode": "OFF"}, "Target": {"Arn": ALIAS, "RoleArn": role},
    });
    with(base, more)
}

/// A role that trusts Scheduler for one source, and may invoke one ARN.
fn put_role(aws: &FakeAws, source: &str, invoked: &str) -> String {
    let source = format!("arn:aws:scheduler:eu-west-1:111122223333:{source}");
    let trust = json!({
        "Effect": "Allow", "Action": "sts:AssumeRole",
        "Principal": {"Service": "scheduler.amazonaws.com"},
        "Condition": {"ArnLike": {"aws:SourceArn": source}},
    });
    let policy = json!({"Effect": "Allow", "Action": "lambda:InvokeFunction", "Resource": invoked});
    aws.put_role("invoker", json!({"Statement": trust}), json!({"Statement": policy}))
}

#[test]
fn an_update_resets_what_it_leaves_out() {
    let aws = FakeAws::in_process();
    let role = aws.add_scheduler_role("invoker");
    let settings = json!({"State": "DISABLED", "ScheduleExpressionTimezone": "Europe/Paris"});
    aws.console("CreateSchedule", schedule(&role, settings));
    assert_refused(&aws, "CreateSchedule", schedule(&role, json!({})), "ConflictException");
    aws.console("UpdateSchedule", schedule(&role, json!({})));
    let view = &aws.schedules()[0];
    assert_eq!(view["State"], "ENABLED");
    assert_eq!(view["ScheduleExpressionTimezone"], "UTC");
    assert_eq!(view["Target"]["RetryPolicy"]["MaximumRetryAttempts"], 185);
}

#[test]
fn a_schedule_needs_a_valid_expression_zone_input_and_group() {
    let aws = FakeAws::in_process();
    let role = aws.add_scheduler_role("invoker");
    for (more, fragment) in [
        (json!({"ScheduleExpression": "at(2030-01-01T00:00:00Z)"}), "Invalid Schedule Expression"),
        (json!({"ScheduleExpression": "cron(0 1 * * ? 2001)"}), "never be invoked"),
        (json!({"ScheduleExpressionTimezone": "Mars/Olympus"}), "Invalid timezone"),
        (json!({"Target": {"Arn": ALIAS, "RoleArn": role, "Input": "hi"}}), "JSON syntax error"),
        (json!({"GroupName": "missing"}), "group missing does not exist"),
    ] {
        assert_refused(&aws, "CreateSchedule", schedule(&role, more), fragment);
    }
}

#[test]
fn the_role_must_trust_the_group_and_its_rights_count_only_on_invocation() {
    let aws = with_function();
    for role in [put_role(&aws, "schedule/default/*", ALIAS), aws.add_assumable_role("any", None)] {
        assert_refused(&aws, "CreateSchedule", schedule(&role, json!({})), "to assume the role");
    }
    let role = put_role(&aws, "schedule-group/default", FUNCTION);
    aws.console("CreateSchedule", schedule(&role, json!({})));
    assert_eq!(permitted(&aws), [false]);
    put_role(&aws, "schedule-group/default", ALIAS);
    assert_eq!(permitted(&aws), [true]);
}

#[tokio::test]
async fn only_the_listing_looks_beyond_the_default_group() {
    let aws = FakeAws::in_process();
    aws.add_schedule_group("jobs");
    let role = aws.add_scheduler_role("invoker");
    aws.console("CreateSchedule", schedule(&role, json!({"GroupName": "jobs"})));
    let get = async |line| send(&aws, "scheduler", line, &[], "").await;
    assert!(get("GET /schedules?NamePrefix=ni").await.1.contains("jobs/nightly"));
    assert_eq!(get("GET /schedules/nightly").await.0, 404);
    assert_eq!(get("GET /schedules/nightly?groupName=jobs").await.0, 200);
    let arn = "arn:aws:scheduler:eu-west-1:111122223333:schedule/jobs/nightly";
    assert_eq!(rights(&aws), [format!("scheduler:GetSchedule {arn}")]);
}
