//! A random history of one function, in which every call can go wrong.

use std::time::Duration;

use fake_aws::{AlarmState, External, zip_of};
use fastrand::Rng;
use lambda_operator::embedded::Settings;
use serde_json::{Value, json};
use testkit::{PAUSED_TAG, SECRET, from_s3, inline, made_by_hand, secret_var, with};
use tokio::time::{Instant, sleep};

use super::{disturb, pick};
use crate::api_server::is_deleted;
use crate::notices::QUEUE;
use crate::operator::settings;
use crate::referee::Truth;
use crate::world::{THEIRS, World};

pub async fn history(seed: u64) {
    let mut rng = Rng::with_seed(seed);
    let events_queue = (seed % 5 == 2).then(|| QUEUE.parse().unwrap());
    let drift_interval = Some(Duration::from_mins(4));
    let w = World::with(Settings { drift_interval, events_queue, ..settings() });
    if seed % 5 == 2 {
        w.aws.send_events_to(&w.aws.add_queue("lambda-operator-events"));
    }
    set_up(&w, &mut rng);
    let mut spec = edited(&w, &mut rng, inline("1"));
    w.apply("fn", spec.clone());
    let mut was_wiped = false;
    for _ in 0..8 {
        sleep(Duration::from_millis(pick(&mut rng, [0, 5, 300, 1500, 4000, 15_000]))).await;
        let step = pick(&mut rng, STEPS);
        w.state().trace(format_args!("== {step:?}"));
        was_wiped |= step == Step::WipeStatus;
        take(&w, &mut rng, step, &mut spec);
        w.hear_referee();
    }

    w.state().trace(format_args!("== faults stop"));
    w.state().faults = Box::new(|_| None);
    w.aws.clear_faults();
    w.aws.set_alarm("errors", AlarmState::Ok);
    (0..4).for_each(|which| supply(&w, which, 9));
    if w.aws.function("fn").is_some() {
        w.aws.untag("fn", PAUSED_TAG);
    }
    // By then every backoff has run out, and a resync has seen what no sweep can.
    for _ in 0..13 {
        sleep(Duration::from_mins(1)).await;
        if w.reason("fn").is_some_and(|reason| reason == "AwaitingPromotion") {
            w.request("fn", "promote");
        }
    }
    sleep(Duration::from_secs(30)).await;
    check_the_end(&w, &spec, was_wiped);
    let writes = w.state().writes;
    sleep(Duration::from_mins(10)).await;
    let later = w.state().writes;
    w.expect(later == writes, "no more writes");
    w.finish();
}

fn set_up(w: &World, rng: &mut Rng) {
    disturb(w, rng);
    w.state().referee.judges_attachments = true;
    w.aws.set_alarm("errors", AlarmState::Ok);
    (0..4).filter(|_| rng.bool()).for_each(|which| supply(w, which, 0));
}

/// Brings one of the four dependencies, or a new value of it.
fn supply(w: &World, which: u8, value: u8) {
    match which {
        0 => drop(w.aws.add_role("late")),
        1 => drop(w.aws.add_external(External::Queue, "late")),
        2 => w.secret(&format!("{SECRET}-{value}")),
        _ => w.upload("app.zip", &format!("object {value}")),
    }
}

fn edited(w: &World, rng: &mut Rng, mut spec: Value) -> Value {
    for _ in 0..rng.u8(1..4) {
        let rollout = json!({"smokeTest": {}, "steps": [{"percent": 10, "pause": "5s"}], "alarms": ["errors"]});
        let (field, value) = match rng.u8(..14) {
            0..=2 => ("code", inline(&rng.u8(1..4).to_string())["code"].take()),
            3 => ("code", from_s3("app.zip")["code"].take()),
            4 => ("role", json!(w.aws.role_arn(pick(rng, ["app", "late"])))),
            5 | 6 => ("timeout", json!(rng.u8(4..7))),
            7 | 8 => ("env", json!([secret_var("PASSWORD", "db", "key")])),
            9 => ("tags", json!({"team": rng.u8(..2).to_string()})),
            10 => (
                "permissions",
                json!([{"principal": pick(rng, ["s3.amazonaws.com", "sns.amazonaws.com"])}]),
            ),
            11 => ("url", json!({"authType": pick(rng, ["NONE", "AWS_IAM"])})),
            12 => (
                "eventSources",
                json!([{"name": "in", "eventSourceArn": w.aws.external_arn(External::Queue, "late")}]),
            ),
            _ => (
                "aliases",
                json!([with(
                    json!({"name": "live"}),
                    json!({"rollout": rng.bool().then_some(rollout)})
                )]),
            ),
        };
        if spec[field] == value && !matches!(field, "code" | "role") {
            spec = with(spec, json!({field: null}));
        } else {
            spec[field] = value;
        }
    }
    spec
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Step {
    Edit,
    Supply,
    Drift,
    FailNextUpdate,
    WipeStatus,
    Restart,
    Rare,
}

const STEPS: [Step; 13] = {
    use Step::{Drift, Edit, FailNextUpdate, Rare, Restart, Supply, WipeStatus};
    [
        Edit,
        Edit,
        Edit,
        Supply,
        Supply,
        Drift,
        Drift,
        FailNextUpdate,
        FailNextUpdate,
        WipeStatus,
        Restart,
        Rare,
        Rare,
    ]
};

fn take(w: &World, rng: &mut Rng, step: Step, spec: &mut Value) {
    let is_running = w.aws.running("fn").is_some()
        && w.aws.function("fn").unwrap()["Configuration"]["State"] == "Active";
    match step {
        Step::Edit if !w.object("fn").is_some_and(|object| is_deleted(&object)) => {
            *spec = edited(w, rng, spec.take());
            w.apply("fn", spec.clone());
        }
        Step::Supply => supply(w, rng.u8(..4), rng.u8(1..9)),
        Step::Drift if is_running => drift(w, rng),
        Step::FailNextUpdate => {
            let operation =
                pick(rng, ["UpdateFunctionCode", "UpdateFunctionConfiguration", "CreateFunction"]);
            w.aws.on(operation).once().fail_later("InternalError", "It failed.");
        }
        Step::WipeStatus => w.wipe_status("fn"),
        Step::Restart => w.kill(),
        Step::Rare => match rng.u8(..5) {
            0 => w.delete("fn"),
            1 => w.aws.set_alarm("errors", AlarmState::Alarm),
            2 if is_running => w.aws.tag("fn", PAUSED_TAG, "on call"),
            3 if w.object(THEIRS).is_some() => w.delete(THEIRS),
            3 | 4 if w.aws.function(THEIRS).is_none() => {
                made_by_hand(&w.aws, THEIRS, "by hand", json!({}));
                w.apply(THEIRS, inline("1"));
            }
            _ => {}
        },
        Step::Edit | Step::Drift => {}
    }
}

fn drift(w: &World, rng: &mut Rng) {
    let console = |operation, input| {
        drop(w.aws.try_console(operation, with(input, json!({"FunctionName": "fn"}))));
    };
    let (zip, which) = (zip_of(&[("app.py", "by hand")]), rng.u8(..11));
    w.state().referee.drifted_at = Some(Instant::now());
    w.state().trace(format_args!("== drift {which}"));
    match which {
        0 => w.aws.upload_zip("fn", &zip),
        1 => w.aws.fail_upload("fn", &zip),
        2 => console("UpdateFunctionConfiguration", json!({"Timeout": 77})),
        3 => w.aws.delete_function("fn"),
        4 => console("DeleteFunctionUrlConfig", json!({})),
        5 => w.aws.untag("fn", "team"),
        6 => console("DeleteAlias", json!({"Name": "live"})),
        7 => console("UpdateAlias", json!({"Name": "live", "FunctionVersion": "$LATEST"})),
        8 => console("UpdateFunctionUrlConfig", json!({"AuthType": "NONE"})),
        9 => {
            for mapping in w.aws.mappings("fn") {
                console(
                    "UpdateEventSourceMapping",
                    json!({"UUID": mapping["UUID"], "Enabled": false}),
                );
            }
        }
        _ => {
            w.aws.tag("fn", THEIRS, "yes");
            console(
                "AddPermission",
                json!({"StatementId": THEIRS, "Action": "lambda:GetFunction", "Principal": "444455556666"}),
            );
            console("CreateAlias", json!({"Name": THEIRS, "FunctionVersion": "$LATEST"}));
        }
    }
}

/// With its status, an object loses its claims on what it no longer declares, which then stays.
/// It also forgets a creation that AWS does not show yet.
fn check_the_end(w: &World, spec: &Value, was_wiped: bool) {
    let mappings = w.aws.mappings("fn").len();
    let is_enabled = w.aws.mappings("fn").iter().all(|mapping| mapping["State"] == "Enabled");
    if w.object("fn").is_none() {
        let is_clean = w.aws.function("fn").is_none() && mappings == 0;
        w.expect(
            is_clean || (was_wiped && w.state().referee.last_saw_none("fn")),
            "nothing to be left",
        );
        return;
    }
    let reason = w.reason("fn").unwrap_or_default();
    w.expect(reason == "Synced" || reason == "RolledBack", "it to be ready");
    let agreement = w.state().referee.agreement(spec, &Truth::of(&w.aws, "fn"), Duration::ZERO);
    w.expect(agreement == (true, true), "AWS to run the spec");

    let tags = &w.aws.function("fn").unwrap()["Tags"];
    let statements =
        w.aws.statements("fn").iter().filter(|statement| statement["Sid"] != THEIRS).count();
    let url = w.aws.url_config("fn").unwrap_or_default();
    let alias = w.aws.alias("fn", "live");
    let declared_statements = usize::from(spec["permissions"].is_array())
        + 2 * usize::from(spec["url"]["authType"] == "NONE");
    for (field, is_so) in [
        ("tags", tags["team"] == spec["tags"]["team"]),
        ("url", url["AuthType"] == spec["url"]["authType"]),
        ("eventSources", mappings == usize::from(spec["eventSources"].is_array()) && is_enabled),
        ("aliases", alias.is_some() == spec["aliases"].is_array()),
    ] {
        w.expect(is_so || (was_wiped && spec[field].is_null()), field);
    }
    w.expect(
        statements == declared_statements || (was_wiped && statements > declared_statements),
        "the statements",
    );
    if let Some(alias) = alias.filter(|_| spec["aliases"].is_array()) {
        let version = w
            .aws
            .versions("fn")
            .into_iter()
            .find(|version| version["Version"] == alias["FunctionVersion"]);
        let follows = version.unwrap()["CodeSha256"] == w.aws.running("fn").unwrap()["CodeSha256"];
        w.expect(
            alias["RoutingConfig"].is_null() && (follows || reason == "RolledBack"),
            "the alias to follow",
        );
    }
}
