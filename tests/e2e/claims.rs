//! What an object may claim, and so remove, while one of its values is still waited for.

use fake_aws::External;
use serde_json::{Value, json};
use testkit::*;

/// A spec with the reference `LATE`, which reads the key `value` of the ConfigMap `late`.
pub fn with_late_reference(spec: Value, changes: Value) -> Value {
    let object =
        json!({"apiVersion": "v1", "kind": "ConfigMap", "name": "late", "fieldPath": "data.value"});
    with(with(spec, json!({"references": [{"name": "LATE", "objectRef": object}]})), changes)
}

fn late_log_group() -> Value {
    let changes = json!({
        "loggingConfig": {"logGroup": "$(refs.LATE)"},
        "managedLogGroup": {"deletionPolicy": "Delete"},
    });
    with_late_reference(inline("one"), changes)
}

async fn claims(w: &World, name: &str) -> Value {
    w.status(name).await["inventory"]["claims"].take()
}

#[tokio::test]
async fn a_log_group_whose_name_is_not_there_yet_is_waited_for() {
    let w = World::start().await;
    w.goes_beyond_the_policy("log-group:/shop/fn");
    for name in ["fn", "deleted-meanwhile"] {
        w.apply(name, late_log_group()).await;
        assert_mentions(&w.reconciling(name, "DependencyMissing").await, &["ConfigMap late"]);
        assert_eq!(claims(&w, name).await, Value::Null);
    }
    w.delete("deleted-meanwhile").await;
    w.gone("deleted-meanwhile").await;

    w.config_map("late", json!({"value": "/shop/fn"})).await;
    w.ready("fn").await;

    assert_eq!(claims(&w, "fn").await, json!([{"path": "managedLogGroup", "id": "/shop/fn"}]));
    assert!(w.aws.log_group("/shop/fn").is_some());
}

#[tokio::test]
async fn a_claim_that_release_9f500aa_made_on_the_text_of_a_reference_is_dropped() {
    let mut w = World::start().await;
    let source = json!({"eventSources": [{"name": "in", "eventSourceArn": "$(refs.LATE)"}]});
    let bad_claims = json!({"inventory": {"claims": [
        {"path": "managedLogGroup", "id": "$(refs.LATE)"},
        {"path": "eventSources[in]", "id": "$(refs.LATE)"},
    ]}});
    for name in ["fn", "deleted"] {
        w.deploy(name, inline("one")).await;
        w.apply(name, with(late_log_group(), source.clone())).await;
        w.reconciling(name, "DependencyMissing").await;
    }
    w.operator.kill();
    for name in ["fn", "deleted"] {
        w.set_status(name, bad_claims.clone()).await;
    }
    w.delete("deleted").await;

    w.operator.start().await;

    assert_eq!(w.check("fn").await["inventory"]["claims"], Value::Null);
    w.gone("deleted").await;
    assert_eq!(w.writes(), ["DeleteFunction"]);
}

#[tokio::test]
async fn a_name_that_no_log_group_can_have_does_not_keep_its_object() {
    let w = World::start().await;
    w.deploy("fn", inline("one")).await;
    w.config_map("late", json!({"value": "not a name"})).await;
    w.apply("fn", late_log_group()).await;
    let cause = "\"not a name\" cannot be a log group's name";
    w.until("fn", cause, |s| condition(s, "AttachmentsSynced")["reason"] == "InvalidValue").await;

    w.delete("fn").await;

    w.gone("fn").await;
    assert_eq!(w.aws.function_names(), [""; 0]);
}

#[tokio::test]
async fn what_was_only_ever_waited_for_is_never_removed() {
    let w = World::start().await;
    w.deploy("fn", inline("one")).await;
    let queue = w.aws.add_external(External::Queue, "theirs");
    w.aws.tag("fn", "team", "theirs");
    w.aws.console(
        "CreateEventSourceMapping",
        json!({"FunctionName": "fn", "EventSourceArn": queue}),
    );
    let waiting = json!({
        "tags": {"team": "$(refs.LATE)"},
        "eventSources": [{"name": "in", "eventSourceArn": queue, "tags": {"a": "$(refs.LATE)"}}],
    });
    w.apply("fn", with_late_reference(inline("one"), waiting)).await;
    w.reconciling("fn", "DependencyMissing").await;

    w.apply("fn", inline("one")).await;
    w.ready("fn").await;

    assert_eq!((w.aws.writes().len(), w.aws.mappings("fn").len()), (0, 1));
    assert_eq!(w.tags("fn")["team"], "theirs");
}

#[tokio::test]
async fn an_ignored_event_source_is_still_created_when_its_reference_comes_late() {
    let w = World::start().await;
    let changes = json!({
        "eventSources": [{"name": "in", "eventSourceArn": "$(refs.LATE)"}],
        "ignoreChanges": ["eventSources"],
    });
    w.apply("fn", with_late_reference(inline("one"), changes)).await;
    w.until("fn", "the function", |status| status["state"] == "Active").await;

    w.config_map("late", json!({"value": w.aws.add_external(External::Queue, "in")})).await;
    w.ready("fn").await;

    assert_eq!((w.aws.mappings("fn").len(), claims(&w, "fn").await), (1, Value::Null));
}

#[tokio::test]
async fn an_ignored_permission_with_no_id_is_still_created_when_its_reference_comes_late() {
    let w = World::start().await;
    let changes = json!({
        "permissions": [{"principal": "sns.amazonaws.com", "sourceArn": "$(refs.LATE)"}],
        "ignoreChanges": ["permissions"],
    });
    w.apply("fn", with_late_reference(inline("one"), changes)).await;
    w.until("fn", "the function", |status| status["state"] == "Active").await;

    let topic = "arn:aws:sns:us-east-1:111122223333:news";
    w.config_map("late", json!({"value": topic})).await;
    w.ready("fn").await;

    let [statement] = w.aws.statements("fn").try_into().unwrap();
    assert_eq!(statement["Condition"]["ArnLike"]["AWS:SourceArn"], topic);
    assert_eq!(claims(&w, "fn").await, Value::Null);
}
