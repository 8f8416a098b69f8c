//! Schedules, and the role that they run as.

use fake_aws::{External, Right};

use super::*;

fn schedule(more: Value) -> Value {
    let entry = json!({"name": "nightly", "scheduleExpression": "cron(0 3 * * ? *)"});
    function(json!({"schedules": [with(entry, more)]}))
}

#[test]
fn without_a_role_it_gets_one_that_may_invoke_this_function_alone() {
    story(async |w| {
        let queue = w.aws.add_external(External::Queue, "dead");
        w.deploy(schedule(json!({}))).await;
        let role = w.aws.created_roles().remove(0);
        let may = |action, resource: &str| w.aws.role_allows(&role, &Right::new(action, resource));
        let arn = |name| format!("arn:aws:lambda:eu-west-1:111122223333:function:{name}");
        assert!(
            may("lambda:InvokeFunction", &arn("fn")) && !may("lambda:InvokeFunction", &arn("fn2"))
        );
        assert_eq!(w.aws.role(&role).unwrap()["Boundary"], BOUNDARY);

        w.keep_delivering(&[Service::Scheduler]);
        w.deploy(schedule(json!({"deadLetterConfig": {"arn": queue}}))).await;
        assert!(may("sqs:SendMessage", &queue));
        w.deploy(schedule(json!({}))).await;
        assert!(!may("sqs:SendMessage", &queue));

        w.deploy(schedule(json!({"roleArn": SCHEDULER_ROLE}))).await;
        assert_eq!(w.aws.created_roles(), [""; 0]);
    });
}

#[test]
fn its_role_is_apart_from_the_functions_own_and_both_go_with_the_object() {
    story(async |w| {
        w.deploy(managed(schedule(json!({})), json!({}))).await;
        assert_eq!(w.aws.created_roles().len(), 2);
        w.remove("fn").await;
        assert!(w.aws.created_roles().is_empty() && w.aws.schedules().is_empty());
    });
}

#[test]
fn a_role_that_was_deleted_or_widened_is_put_right() {
    story(async |w| {
        w.deploy(schedule(json!({}))).await;
        w.state().delivery = None;
        let role = w.aws.created_roles().remove(0);
        let picture = || with(w.aws.role(&role).unwrap(), json!({"RoleId": null}));
        let made = picture();
        put_role_policy(&w.aws, &role, "added", &policy_of("*", "*"));
        w.two_resyncs().await;
        assert_eq!(picture(), made);
        w.aws.delete_role(&role);
        w.two_resyncs().await;
        assert_eq!(picture(), made);
    });
}

#[test]
fn each_setting_reaches_aws_and_goes_when_it_leaves_the_spec() {
    story(async |w| {
        w.deploy(with_only("schedules")).await;
        let plain = trigger_picture(&w.aws);
        let more = json!({
            "roleArn": SCHEDULER_ROLE, "scheduleExpressionTimezone": "Europe/Oslo", "enabled": false,
            "startDate": "2040-01-01T00:00:00Z", "endDate": "2041-01-01T00:00:00Z", "description": "at night",
            "flexibleTimeWindow": {"mode": "FLEXIBLE", "maximumWindowInMinutes": 17}, "input": "{\"full\": true}",
            "retryPolicy": {"maximumRetryAttempts": 3},
        });
        w.deploy(schedule(more)).await;
        let fragments =
            ["Oslo", "DISABLED", "StartDate", "EndDate", "at night", ":17", "full", ":3"];
        assert_mentions(&w.aws.schedules()[0].to_string(), &fragments);
        w.aws.clear_calls();
        w.two_resyncs().await;
        assert_eq!(w.trigger_writes(), [""; 0]);

        w.deploy(with_only("schedules")).await;
        assert_eq!(trigger_picture(&w.aws), plain);
    });
}

#[test]
fn an_operator_with_no_rights_in_scheduler_can_adopt_and_delete_a_function() {
    story(async |w| {
        w.aws.on_any().service(Service::Scheduler).deny();
        made_by_hand(&w.aws, "fn", "one", json!({}));
        w.deploy(with(with_only("eventRules"), json!({"adoptionPolicy": "IfUnowned"}))).await;
        w.remove("fn").await;
        assert!(w.aws.function("fn").is_none() && w.aws.rules().is_empty());
    });
}

#[test]
fn one_function_cannot_take_the_schedule_of_another() {
    story(async |w| {
        let spec = schedule(json!({"scheduleName": "lfn-job", "roleArn": SCHEDULER_ROLE}));
        w.deploy(spec.clone()).await;
        w.keep_delivering(&[Service::Scheduler]);
        w.apply("other", spec);
        assert_mentions(&w.comes_to("other", "NotOwned").await, &["lfn-job"]);
        w.remove("other").await;
        assert_eq!(w.targets().len(), 1);
    });
}

#[test]
fn a_start_that_has_passed_is_no_difference_and_stops_no_edit() {
    story(async |w| {
        let start = (crate::operator::now() + Duration::from_mins(2))
            .strftime("%Y-%m-%dT%H:%M:00Z")
            .to_string();
        w.deploy(schedule(json!({"startDate": start}))).await;
        w.two_resyncs().await;
        assert!(w.aws.schedules()[0]["StartDate"].is_number());
        w.deploy(schedule(json!({"startDate": start, "enabled": false}))).await;
        w.two_resyncs().await;
        assert_eq!(w.trigger_writes()[2..], ["CreateSchedule", "UpdateSchedule"]);
    });
}

#[test]
fn a_schedule_that_was_handed_over_keeps_its_role_and_outlasts_a_wiped_status() {
    story(async |w| {
        let ignored = json!({"ignoreChanges": ["schedules[nightly]"]});
        w.deploy(with(schedule(json!({})), ignored.clone())).await;
        w.keep_delivering(&[Service::Scheduler]);
        w.deploy(function(ignored)).await;
        w.wipe_status("fn");
        w.two_resyncs().await;
        assert!(w.is_ready("fn") && w.targets().len() == 1);
    });
}
