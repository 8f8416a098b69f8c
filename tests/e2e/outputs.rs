//! `spec.outputs`: values for Pods, in a ConfigMap.

use serde_json::{Value, json};
use testkit::*;

#[tokio::test]
async fn outputs_are_kept_in_a_config_map_that_goes_with_the_object() {
    let w = World::start().await;
    let maps = w.of("ConfigMap");
    let spec = |text, name| {
        with(
            inline(text),
            json!({"outputs": {"configMapName": name}, "aliases": [{"name": "blue-green", "url": {"authType": "AWS_IAM"}}]}),
        )
    };
    w.deploy("fn", spec("one", "out")).await;
    let status = w.deploy("fn", spec("two", "out")).await;
    let arn = w.aws.function_arn("fn");
    let expected = json!({
        "FUNCTION_ARN": arn, "FUNCTION_NAME": "fn", "FUNCTION_VERSION": "2", "ALIAS_BLUE_GREEN_ARN": format!("{arn}:blue-green"),
        "ALIAS_BLUE_GREEN_VERSION": "2", "ALIAS_BLUE_GREEN_URL": status["aliases"][0]["url"],
    });
    assert_eq!(maps.object("out").await["data"], expected);

    w.config_map("out", json!({"FUNCTION_NAME": "drifted"})).await;
    eventually("the repair", async || (maps.object("out").await["data"] == expected).then_some(()))
        .await;

    w.deploy("fn", spec("two", "renamed")).await;
    maps.gone("out").await;
    assert_eq!(
        maps.object("renamed").await["metadata"]["ownerReferences"][0]["uid"],
        w.object("fn").await["metadata"]["uid"]
    );
}

#[tokio::test]
async fn outputs_never_touch_a_config_map_of_anothers_or_one_that_the_function_reads() {
    let w = World::start().await;
    w.config_map("theirs", json!({"KEY": "value"})).await;
    let outputs = json!({"outputs": {"configMapName": "theirs"}});

    w.apply("fn", with(inline("one"), outputs)).await;
    assert_mentions(&w.stalled("fn", "NotOwned").await, &["ConfigMap theirs"]);
    w.edit("fn", json!({"envFrom": [{"configMapRef": {"name": "theirs"}}]})).await;
    assert_mentions(&w.stalled("fn", "InvalidSpec").await, &["which this object also reads"]);
    w.deploy("fn", inline("one")).await;

    assert_eq!(w.of("ConfigMap").object("theirs").await["data"], json!({"KEY": "value"}));
}

#[tokio::test]
async fn aliases_that_would_share_their_output_keys_are_warned_of() {
    let w = World::start().await;
    let aliases = json!([{"name": "a-b"}, {"name": "A_b"}]);
    let more = json!({"aliases": aliases, "outputs": {"configMapName": "out"}});

    let status = w.deploy("fn", with(inline("one"), more)).await;

    assert_mentions(&status["warnings"].to_string(), &["a-b and A_b", "ALIAS_A_B"]);
}

fn with_outputs(more: Value) -> Value {
    with(
        with(inline("one"), json!({"functionName": "fn", "outputs": {"configMapName": "out"}})),
        more,
    )
}

async fn assert_is_of(w: &World, name: &str) {
    let map = w.of("ConfigMap").object("out").await;
    let owners = map["metadata"]["ownerReferences"].as_array().unwrap();
    let uids: Vec<_> = owners.iter().map(|owner| &owner["uid"]).collect();
    assert_eq!(uids, [&w.object(name).await["metadata"]["uid"]]);
    assert_eq!(map["metadata"]["annotations"][OWNER_TAG], w.owner(name));
    assert_eq!(map["data"]["FUNCTION_NAME"], "fn");
}

/// A restore from a backup drops the one, and the first release did not write the other.
#[tokio::test]
async fn the_config_map_is_known_by_its_owner_reference_or_by_its_mark() {
    let mut w = World::start().await;
    w.deploy("fn", with_outputs(json!({}))).await;

    for lost in ["ownerReferences", "annotations"] {
        w.operator.kill();
        let patch =
            json!({"metadata": {lost: null}, "data": {"FUNCTION_NAME": "stale"}}).to_string();
        kubectl(&w.namespace, &["patch", "configmap", "out", "--type=merge", "-p", &patch])
            .await
            .ok();
        w.wipe_status("fn").await;
        w.operator.start().await;

        w.resync("fn").await;
        assert_is_of(&w, "fn").await;
    }
    assert_eq!(w.writes(), [""; 0]);
}

#[tokio::test]
async fn the_config_map_follows_a_move_and_outlives_the_old_object() {
    let w = World::start().await;
    w.deploy("old", with_outputs(json!({}))).await;
    let uid = w.of("ConfigMap").object("out").await["metadata"]["uid"].take();
    let moved = with_outputs(json!({"adoptFrom": w.owner("old")}));

    w.aws.on("TagResource").deny();
    w.apply("new", moved).await;
    w.reconciling("new", "AccessDenied").await;
    assert_is_of(&w, "old").await;
    w.aws.clear_faults();
    w.ready("new").await;

    w.stalled("old", "NotOwned").await;
    w.delete("old").await;
    w.gone("old").await;
    w.resync("new").await;
    assert_is_of(&w, "new").await;
    assert_eq!(w.of("ConfigMap").object("out").await["metadata"]["uid"], uid);
    assert!(w.history("new").iter().all(|status| condition(status, "Stalled").is_null()));
}

#[tokio::test]
async fn the_config_map_stays_when_a_move_names_another_function_by_mistake() {
    let w = World::start().await;
    w.deploy("old", with_outputs(json!({}))).await;

    w.apply("new", with_outputs(json!({"adoptFrom": w.owner("old"), "functionName": null}))).await;

    w.until("new", "Active", |status| status["state"] == "Active").await;
    assert_mentions(&condition(&w.check("new").await, "Stalled").to_string(), &["ConfigMap out"]);
    w.resync("old").await;
    assert_is_of(&w, "old").await;
}
