//! Each call of a story goes wrong in turn, in each way, and the story must end as it does with no fault.

use std::time::Duration;

use fake_aws::{AlarmState, External};
use serde_json::{Value, json};
use testkit::{
    OWNER_TAG, ROLE, SECRET, edited_triggers, everything, from_s3, full_api, in_alias, picture,
    policy_of, running_file, secret_var, trigger_picture, triggers, with,
};

use super::delivery::SERVICES;
use super::outage::needing;
use super::roles::vpc;
use super::simulate;
use super::triggers::{function, shop};
use super::wires::Way;
use super::world::World;

fn spec(w: &World) -> Value {
    w.upload("one.zip", "one");
    w.secret(SECRET);
    let more = json!({"code": {"inline": null}, "env": [secret_var("PASSWORD", "db", "key")], "tags": {"team": "a"}});
    with(with(everything(&w.aws), from_s3("one.zip")), more)
}

async fn deployed(spec: impl Fn(&World) -> Value) -> (World, Value) {
    let w = World::new();
    let spec = spec(&w);
    w.apply("fn", spec.clone());
    w.until("the first deployment", |w| w.is_ready("fn")).await;
    (w, spec)
}

/// All that AWS holds and the object says, without ids and times.
fn ending(w: &World) -> Value {
    let mut object = w.object("fn").unwrap_or_default();
    let mut status = object["status"].take();
    let aliases = w
        .aws
        .aliases("fn")
        .into_iter()
        .map(|a| json!([a["Name"], a["FunctionVersion"], a["RoutingConfig"]]));
    let function = w
        .aws
        .function("fn")
        .map(|f| json!([f["Tags"], f["Concurrency"], running_file(&w.aws, "fn", "app.py")]));
    if status["inventory"]["rollouts"].is_array() {
        for passing in ["began", "since", "unwatched"] {
            status["inventory"]["rollouts"][0][passing] = Value::Null;
        }
        status["inventory"]["rollouts"][0].sort_all_objects();
    }
    // A reply that is lost leaves the same role, but at another time.
    for note in status["inventory"]["roles"].as_array_mut().into_iter().flatten() {
        note.as_object_mut().unwrap().remove("changedAt");
        note.sort_all_objects();
    }
    let roles = w.aws.created_roles().into_iter();
    let roles = roles.map(|arn| with(w.aws.role(&arn).unwrap(), json!({"RoleId": null})));
    let said = ["codeSha256", "version", "pendingChanges", "inventory", "roleArn"]
        .map(|field| status[field].take());
    let releases = status["history"].as_array().into_iter().flatten();
    let releases = releases.map(|it| json!([it["version"], it["changed"], it["aliases"]]));
    json!({
        "history": releases.collect::<Vec<_>>(),
        "attachments": picture(&w.aws), "function": function, "running": w.aws.running("fn"),
        "versions": w.aws.version_numbers("fn"), "aliases": aliases.collect::<Vec<_>>(),
        "triggers": trigger_picture(&w.aws), "api": w.object(shop()).map(|it| it["status"]["inventory"].clone()),
        "roles": roles.collect::<Vec<_>>(), "status": said, "finalizers": object["metadata"]["finalizers"],
    })
}

/// Returns the ending.
async fn survives_every_fault(
    start: &World,
    act: impl Fn(&World),
    is_over: impl Fn(&World) -> bool,
) -> Value {
    let run = async |fault: Option<(usize, Way)>| {
        let w = start.fork();
        w.state().faults =
            Box::new(move |call| fault.filter(|(at, _)| *at == call).map(|(_, way)| way));
        act(&w);
        w.until(&format!("an end after {fault:?}"), &is_over).await;
        w.finish();
        w
    };
    let (calls, expected) = {
        let clean = run(None).await;
        let calls = clean.state().calls;
        (calls, ending(&clean))
    };
    assert!(calls > 5);
    for fault in (0..calls).flat_map(|call| Way::ALL.map(|way| (call, way))) {
        let w = run(Some(fault)).await;
        let ending = ending(&w);
        for (part, expected) in expected.as_object().unwrap() {
            w.expect(
                ending[part] == *expected,
                &format!("after {fault:?}\n{expected}\nand not\n{}", ending[part]),
            );
        }
    }
    println!("{calls} calls, {} runs", calls * Way::ALL.len());
    expected
}

#[test]
fn creation() {
    simulate(1, async {
        let w = World::new();
        let spec = spec(&w);
        let end =
            survives_every_fault(&w, |w| w.apply("fn", spec.clone()), |w| w.is_ready("fn")).await;
        assert_eq!((&end["versions"], &end["function"][2]), (&json!([1]), &json!("one")));
    });
}

#[test]
fn update() {
    simulate(2, async {
        let (w, spec) = deployed(spec).await;
        w.upload("two.zip", "two");
        let mut next = with(
            spec,
            json!({
                "code": {"s3": {"key": "two.zip"}}, "timeout": 9, "tags": {"team": null, "cost": "b"}, "url": null,
                "permissions": [{"principal": "s3.amazonaws.com", "statementId": "topic"}],
                "eventSources": [{"name": "other", "eventSourceArn": w.aws.add_external(External::Queue, "other")}],
                "eventInvokeConfig": {"maximumRetryAttempts": 0}, "managedLogGroup": {"retentionInDays": 30},
                "recursiveLoop": null, "runtimeManagementConfig": null, "codeSigningConfigArn": w.aws.add_signing_config(2),
                "reservedConcurrentExecutions": 7, "versionHistoryLimit": 1,
            }),
        );
        next["aliases"][0]["provisionedConcurrentExecutions"] = json!(6);
        next["aliases"][0]["eventSources"][0]["batchSize"] = json!(5);
        let end =
            survives_every_fault(&w, |w| w.apply("fn", next.clone()), |w| w.is_ready("fn")).await;
        assert_eq!((&end["versions"], &end["function"][2]), (&json!([2]), &json!("two")));
    });
}

#[test]
fn adoption() {
    simulate(3, async {
        let (w, spec) = deployed(|w| with(spec(w), json!({"deletionPolicy": "Retain"}))).await;
        w.delete("fn");
        w.until("the object to go", |w| w.object("fn").is_none()).await;
        let spec = with(spec, json!({"adoptionPolicy": "IfMatching"}));
        let end =
            survives_every_fault(&w, |w| w.apply("fn", spec.clone()), |w| w.is_ready("fn")).await;
        assert!(end["versions"] == json!([1]) && end["function"][0][OWNER_TAG].is_string());
    });
}

async fn canary(alarm_rings: bool, reason: &str) -> Value {
    let (w, spec) = deployed(|w| {
        w.aws.set_alarm("errors", AlarmState::Ok);
        let mut spec = spec(w);
        spec["aliases"][0]["rollout"] = json!({"smokeTest": {}, "steps": [{"percent": 10, "pause": "3s"}], "alarms": ["errors"]});
        spec
    })
    .await;
    w.upload("two.zip", "two");
    let next = with(spec, json!({"code": {"s3": {"key": "two.zip"}}}));
    let act = |w: &World| {
        w.aws.on("DescribeAlarms").before(move |aws| {
            let has_traffic = !aws.alias("fn", "live").unwrap()["RoutingConfig"].is_null();
            aws.set_alarm(
                "errors",
                if alarm_rings && has_traffic { AlarmState::Alarm } else { AlarmState::Ok },
            );
        });
        w.apply("fn", next.clone());
    };
    let is_over = |w: &World| {
        w.reason("fn").is_some_and(|now| now == reason)
            && w.object("fn").unwrap()["status"]["aliases"][0]["additionalVersionWeights"].is_null()
    };
    survives_every_fault(&w, act, is_over).await["aliases"].take()
}

#[test]
fn rollout() {
    assert_eq!(simulate(4, canary(false, "Synced")), json!([["live", "2", null]]));
}

#[test]
fn rollback() {
    assert_eq!(simulate(5, canary(true, "RolledBack")), json!([["live", "1", null]]));
}

#[test]
fn deletion() {
    simulate(6, async {
        let (w, _) = deployed(spec).await;
        tokio::time::sleep(Duration::from_mins(1)).await;
        let end = survives_every_fault(&w, |w| w.delete("fn"), |w| w.object("fn").is_none()).await;
        assert_eq!(
            json!([end["function"], end["attachments"]["mappings"], end["attachments"]["group"]]),
            json!([null, [], null])
        );
    });
}

/// A function that needs `table`, reads the queue of that name, and has a policy of that name.
fn with_a_role(w: &World, table: &str) -> Value {
    let source =
        json!({"name": table, "eventSourceArn": w.aws.add_external(External::Queue, table)});
    let policy = w.aws.add_policy(table, policy_of("xray:*", "*"));
    let more = json!({
        "aliases": [{"name": "live", "eventSources": [source]}],
        "managedRole": {"managedPolicyArns": [policy]},
    });
    with(needing(&[table]), more)
}

/// Returns the roles that are left after `act`, on a function that was deployed with `first`.
fn roles_after(first: Option<fn(&World) -> Value>, act: impl Fn(&World)) -> Vec<Value> {
    simulate(7, async {
        let w = World::with_managed_roles();
        if let Some(first) = first {
            w.deploy(first(&w)).await;
        }
        let is_over = |w: &World| w.is_ready("fn") || w.object("fn").is_none();
        let act = |w: &World| {
            act(w);
            // A deletion changes no generation here, so the old conditions would seem to be news.
            w.change("fn", |object| object["status"]["conditions"] = json!([]));
        };
        survives_every_fault(&w, act, is_over).await["roles"].as_array().unwrap().clone()
    })
}

fn first_role(w: &World) -> Value {
    with_a_role(w, "a")
}

#[test]
fn creation_of_a_role() {
    assert_eq!(roles_after(None, |w| w.apply("fn", first_role(w))).len(), 1);
}

#[test]
fn update_of_a_role() {
    let roles = json!(roles_after(Some(first_role), |w| w.apply("fn", with_a_role(w, "b"))));
    let text = roles.to_string();
    assert!(text.contains("table/b") && !text.contains("table/a") && !text.contains("policy/a"));
}

#[test]
fn move_to_a_managed_role_and_away_from_it() {
    let plain = |w: &World| with(first_role(w), json!({"managedRole": null, "role": ROLE}));
    assert_eq!(roles_after(Some(plain), |w| w.apply("fn", first_role(w))).len(), 1);
    assert_eq!(roles_after(Some(first_role), |w| w.apply("fn", plain(w))).len(), 0);
}

#[test]
fn replacement_of_a_role_that_was_deleted() {
    let roles = roles_after(Some(first_role), |w| {
        w.state().outage = None;
        w.aws.delete_role(&w.aws.created_roles()[0]);
        w.wipe_status("fn");
    });
    assert!(matches!(&roles[..], [role] if role["Arn"].as_str().unwrap().ends_with("01")));
}

#[test]
fn deletion_of_a_role_in_a_network() {
    assert_eq!(roles_after(Some(|w| with(first_role(w), vpc())), |w| w.delete("fn")).len(), 0);
}

/// All five kinds, with a schedule that gets a managed role.
fn wired(mut lists: Value) -> Value {
    lists["schedules"][0] = with(lists["schedules"][0].take(), json!({"roleArn": null}));
    lists
}

/// Returns the ending after `act`, on a function that was deployed with `first`.
fn triggers_after(first: Value, act: impl Fn(&World)) -> Value {
    simulate(8, async {
        let w = World::with_triggers().await;
        w.deploy(function(first)).await;
        let is_over = |w: &World| w.object("fn").is_none() || w.knows_its_triggers();
        let act = |w: &World| {
            act(w);
            w.change("fn", |object| object["status"]["conditions"] = json!([]));
        };
        survives_every_fault(&w, act, is_over).await
    })
}

fn counts(ending: &Value) -> [usize; 6] {
    let lists = [
        "schedules",
        "rules",
        "subscriptions",
        "notifications",
        "apis/0/routes",
        "apis/0/integrations",
    ];
    lists
        .map(|list| ending.pointer(&format!("/triggers/{list}")).unwrap().as_array().unwrap().len())
}

#[test]
fn creation_of_triggers() {
    let end = triggers_after(json!({}), |w| w.apply("fn", function(wired(triggers()))));
    assert_eq!(counts(&end), [1; 6]);
}

#[test]
fn update_and_move_of_triggers() {
    for next in [edited_triggers(), in_alias(triggers())] {
        let end = triggers_after(triggers(), |w| {
            w.keep_delivering(&SERVICES);
            w.apply("fn", function(next.clone()));
        });
        assert_eq!(counts(&end), [1; 6]);
    }
}

#[test]
fn removal_of_triggers_after_a_wiped_status() {
    let end = triggers_after(wired(triggers()), |w| {
        w.wipe_status("fn");
        w.apply("fn", function(json!({})));
    });
    assert_eq!((counts(&end), &end["roles"]), ([0; 6], &json!([])));
}

#[test]
fn deletion_with_triggers() {
    let end = triggers_after(in_alias(wired(triggers())), |w| w.delete("fn"));
    assert_eq!((counts(&end), &end["roles"]), ([0; 6], &json!([])));
}

#[test]
fn life_of_an_api() {
    simulate(9, async {
        let w = World::with_triggers().await;
        w.remove(shop()).await;
        let spec = full_api(&w.aws);
        let apis = |end: Value| end["triggers"]["apis"].as_array().unwrap().len();
        let is_ready = |w: &World| w.is_ready(shop());
        assert_eq!(
            apis(survives_every_fault(&w, |w| w.apply(shop(), spec.clone()), is_ready).await),
            1
        );

        let w = w.fork();
        w.deploy_api(spec).await;
        assert_eq!(
            apis(survives_every_fault(&w, |w| w.apply(shop(), json!({})), is_ready).await),
            1
        );
        let is_gone = |w: &World| w.object(shop()).is_none();
        assert_eq!(apis(survives_every_fault(&w, |w| w.delete(shop()), is_gone).await), 0);
    });
}
