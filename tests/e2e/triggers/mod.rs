//! Triggers in other services and `HTTPAPI`, with the real API server and the commands.

mod commands;
mod input;
mod installation;

use serde_json::{Value, json};
use testkit::*;

fn function(more: Value) -> Value {
    with(inline("one"), more)
}

fn api_manifest(spec: Value) -> Value {
    with(manifest("shop", spec), json!({"kind": API}))
}

/// A schedule that gets a managed role is among them.
fn on_both_levels() -> Value {
    let mut of_alias = edited_triggers();
    of_alias["schedules"][0] = with(of_alias["schedules"][0].take(), json!({"roleArn": null}));
    of_alias["s3Notifications"][0]["prefix"] = json!("other/");
    let guarded = json!({"authorizationType": "JWT", "authorizer": "staff"});
    of_alias["httpRoutes"] =
        json!([with(route("get", "PUT /orders"), guarded), of_alias["httpRoutes"][0]]);
    of_alias["httpRoutes"][1] =
        with(route("open", "$default"), json!({"authorizationType": "NONE"}));
    function(with(triggers(), in_alias(of_alias)))
}

#[tokio::test]
async fn a_function_and_its_api_come_in_any_order_and_go_together() {
    let w = World::with_triggers().await;
    let empty = trigger_picture(&w.aws);
    w.apply("fn", on_both_levels()).await;
    assert_mentions(&w.reconciling("fn", "DependencyMissing").await, &["HTTPAPI", "shop"]);

    let outputs = json!({"outputs": {"configMapName": "shop"}, "disableExecuteApiEndpoint": null});
    w.of(API).apply("shop", with(full_api(&w.aws), outputs)).await;
    let url = w.of(API).ready("shop").await["url"].take();
    w.ready("fn").await;

    let triggers = w.aws.triggers_of("fn");
    assert_eq!(triggers.iter().filter(|trigger| trigger.is_permitted).count(), 11);
    assert_eq!(w.of("ConfigMap").object("shop").await["data"]["API_URL"], url);
    let table = kubectl(&w.namespace, &["get", "lambda"]).await.ok();
    assert_mentions(&table, &["httpapi.lambda-operator.dev/shop", url.as_str().unwrap()]);

    kubectl(&w.namespace, &["delete", "httpapi/shop", "lfn/fn", "--timeout=80s"]).await.ok();
    assert_eq!((trigger_picture(&w.aws), w.aws.created_roles()), (empty, vec![]));
}

#[tokio::test]
async fn sources_may_come_from_references() {
    let w = World::with_triggers().await;
    let names =
        json!({"topic": TOPIC, "bucket": "uploads", "bus": "shop", "source": "shop.billing"});
    let references = names.as_object().unwrap().keys().map(|key| {
        let from = json!({"apiVersion": "v1", "kind": "ConfigMap", "name": "names", "fieldPath": format!("data.{key}")});
        json!({"name": key.to_uppercase(), "objectRef": from})
    });
    let mut lists =
        with(triggers(), json!({"httpRoutes": null, "references": references.collect::<Vec<_>>()}));
    lists["snsSubscriptions"][0]["topicArn"] = json!("$(refs.TOPIC)");
    lists["s3Notifications"][0]["bucket"] = json!("$(refs.BUCKET)");
    lists["eventRules"][0]["eventBusName"] = json!("$(refs.BUS)");
    lists["eventRules"][0]["eventPattern"] = json!({"source": ["$(refs.SOURCE)"]});
    w.apply("fn", function(lists)).await;
    w.reconciling("fn", "DependencyMissing").await;

    w.config_map("names", names).await;
    w.ready("fn").await;
    let made = trigger_picture(&w.aws);
    assert!(w.aws.triggers_of("fn").len() == 4 && made.to_string().contains("shop.billing"));

    w.of("ConfigMap").delete("names").await;
    w.reconciling("fn", "DependencyMissing").await;
    assert_eq!(trigger_picture(&w.aws), made);
}
