//! What a schedule may say, and the defaults that it reads back with.
//!
//! Like Scheduler, this checks that the role can be assumed, but neither what the role may do nor
//! that the target exists.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use super::invalid;
use crate::{
    Right,
    arn::Arn,
    constraint::{
        Rule::{Length, OneOf, Range, Required},
        pattern, whole,
    },
    expressions,
    iam::{
        role::{Role, SCHEDULER},
        store::Reader,
    },
    shapes::{self, Table},
    time::timestamp,
    wire::{Error, Request, Result, merge, pick, text},
    world::{Scope, World},
};

const MEMBERS: &str = "ActionAfterCompletion Description EndDate FlexibleTimeWindow KmsKeyArn \
                       ScheduleExpression ScheduleExpressionTimezone StartDate State Target";

static NAMES: Table = LazyLock::new(|| {
    let shape = vec![Length(1, 64), pattern("[0-9a-zA-Z-_.]+")];
    ["Name", "GroupName", "NamePrefix"].map(|member| (member, shape.clone())).into()
});

static SHAPES: Table = LazyLock::new(|| {
    let role = r"arn:aws(-[a-z]+)?:iam::\d{12}:role\/[\w+=,.@\/-]+";
    let queue = r"arn:aws(-[a-z]+)?:sqs:[a-z0-9\-]+:\d{12}:[a-zA-Z0-9\-_]+";
    let key = r"arn:aws(-[a-z]+)?:kms:[a-z0-9\-]+:\d{12}:(key|alias)\/[0-9a-zA-Z-_]*";
    vec![
        ("ActionAfterCompletion", vec![OneOf(&["NONE", "DELETE"])]),
        ("ClientToken", vec![Length(1, 64), pattern("[a-zA-Z0-9-_]+")]),
        ("Description", vec![Length(0, 512)]),
        ("FlexibleTimeWindow", vec![Required]),
        ("FlexibleTimeWindow.Mode", vec![Required, OneOf(&["OFF", "FLEXIBLE"])]),
        ("FlexibleTimeWindow.MaximumWindowInMinutes", vec![Range(1, 1440)]),
        ("KmsKeyArn", vec![pattern(key)]),
        ("ScheduleExpression", vec![Required, Length(1, 256)]),
        ("ScheduleExpressionTimezone", vec![Length(1, 50)]),
        ("State", vec![OneOf(&["ENABLED", "DISABLED"])]),
        ("Target", vec![Required]),
        ("Target.Arn", vec![Required, Length(1, 1600)]),
        ("Target.RoleArn", vec![Required, Length(1, 1600), pattern(role)]),
        ("Target.Input", vec![Length(1, 262_144)]),
        ("Target.DeadLetterConfig.Arn", vec![pattern(queue)]),
        ("Target.RetryPolicy.MaximumEventAgeInSeconds", vec![Range(60, 86_400)]),
        ("Target.RetryPolicy.MaximumRetryAttempts", vec![Range(0, 185)]),
    ]
});

/// The form of a name in the IANA database, of which the fake has no copy.
static ZONE: LazyLock<Regex> = LazyLock::new(|| {
    let areas = "Africa|America|Antarctica|Arctic|Asia|Atlantic|Australia|Europe|Indian|Pacific|\
                 Etc|US|Canada|Brazil|Chile|Mexico";
    whole(&format!(r"[A-Z][A-Za-z0-9-]+|({areas})(/[A-Z][A-Za-z0-9_+-]*){{1,2}}"))
});

pub fn check_names(names: &Value) -> Result<()> {
    shapes::check(names, &NAMES)
}

/// Checks the body of a create or an update, and returns its settings with the defaults filled in.
pub fn accept(world: &World, request: &Request, group: &str) -> Result<Value> {
    let mut settings = json!({
        "ActionAfterCompletion": "NONE", "ScheduleExpressionTimezone": "UTC", "State": "ENABLED",
    });
    merge(&mut settings, &pick(&request.body, &format!("{MEMBERS} ClientToken")));
    shapes::check(&settings, &SHAPES)?;
    check_timing(world, &settings)?;
    check_target(&settings["Target"])?;
    check_role(world, &request.scope, group, text(&settings["Target"]["RoleArn"]))?;

    let mut retries = json!({"MaximumEventAgeInSeconds": 86_400, "MaximumRetryAttempts": 185});
    merge(&mut retries, &settings["Target"]["RetryPolicy"]);
    settings["Target"]["RetryPolicy"] = retries;
    Ok(pick(&settings, MEMBERS))
}

/// The source that Scheduler names to a trust policy is the group, and not the schedule.
pub fn can_assume(role: &Role, scope: &Scope, group: &str) -> bool {
    let right = Right::new("sts:AssumeRole", &role.arn)
        .with("aws:SourceAccount", &scope.account)
        .with("aws:SourceArn", &scope.arn("scheduler", &format!("schedule-group/{group}")));
    role.trusts(SCHEDULER, &right)
}

fn check_timing(world: &World, settings: &Value) -> Result<()> {
    let expression = text(&settings["ScheduleExpression"]);
    if !expressions::suits_a_schedule(expression) {
        return Err(invalid(format!("Invalid Schedule Expression {expression}.")));
    }
    let this_year: u32 = timestamp(world.now()).split('-').next().unwrap().parse().unwrap();
    if expressions::last_year(expression).is_some_and(|last| last < this_year) {
        return Err(invalid("The given schedule expression will never be invoked."));
    }
    let zone = text(&settings["ScheduleExpressionTimezone"]);
    if !ZONE.is_match(zone) {
        return Err(invalid(format!("Invalid timezone {zone}.")));
    }
    // Reported in getmoto/moto#8172.
    let now = world.now().duration_since(std::time::UNIX_EPOCH).unwrap().as_secs_f64();
    if settings["StartDate"].as_f64().is_some_and(|start| start < now - 300.0) {
        return Err(invalid("The StartDate you specify cannot be earlier than 5 minutes ago."));
    }
    let dates = settings["StartDate"].as_f64().zip(settings["EndDate"].as_f64());
    if dates.is_some_and(|(start, end)| start >= end) {
        return Err(invalid("The StartDate you specify must come before the EndDate."));
    }
    let window = &settings["FlexibleTimeWindow"];
    if (window["Mode"] == "OFF") != window["MaximumWindowInMinutes"].is_null() {
        return Err(invalid(
            "MaximumWindowInMinutes must be provided if, and only if, the Mode is FLEXIBLE.",
        ));
    }
    Ok(())
}

fn check_target(target: &Value) -> Result<()> {
    let given = text(&target["Arn"]);
    let Some(arn) = Arn::parse(given) else {
        return Err(invalid(format!(
            "Parameter {given} is not valid. Reason: Provided Arn is not in correct format."
        )));
    };
    let input = target["Input"].as_str().filter(|_| arn.service == "lambda");
    if let Some(Err(error)) = input.map(serde_json::from_str::<Value>) {
        return Err(invalid(format!("JSON syntax error in input for the target: {error}")));
    }
    Ok(())
}

fn check_role(world: &World, scope: &Scope, group: &str, arn: &str) -> Result<()> {
    if Arn::parse(arn).is_some_and(|arn| arn.account != scope.account) {
        let message = "Cross-account pass role is not allowed.";
        return Err(Error::new(403, "AccessDeniedException", message));
    }
    let role = world.iam.roles.seen(arn, Reader::Services, &world.quirks);
    if role.is_some_and(|role| can_assume(role, scope, group)) {
        return Ok(());
    }
    Err(invalid(
        "The execution role you provide must allow AWS EventBridge Scheduler to assume the role.",
    ))
}
