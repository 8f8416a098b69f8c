//! `diff --base` and `--fail-on`

use fake_aws::External;
use serde_json::{Value, json};
use testkit::*;

use crate::diff::diff;
use crate::gitops::sync_as;

async fn against(w: &World, base: &[Value], head: &[Value], more: &[&str]) -> Answer {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, json!(base).to_string()).unwrap();
    diff(w, head, &[&["--base", file.path().to_str().unwrap()], more].concat()).await
}

fn of_kind(kind: &str, name: &str, spec: Value) -> Value {
    with(manifest(name, spec), json!({"kind": kind}))
}

#[tokio::test]
async fn what_it_shows_for_a_pruned_function_is_what_its_deletion_does() {
    let w = World::with_triggers().await;
    w.aws.add_external(External::Queue, "jobs");
    w.of(API).apply("shop", json!({})).await;
    let more = json!({
        "role": null, "managedRole": {},
        "managedLogGroup": {"deletionPolicy": "Delete"},
        "url": {"authType": "AWS_IAM"},
        "eventSources": [{"name": "jobs", "eventSourceArn": "arn:aws:sqs:eu-west-1:111122223333:jobs"}],
    });
    let spec = with(with(inline("one"), more), in_alias(triggers()));
    w.deploy("fn", spec.clone()).await;
    let api = of_kind(API, "shop", json!({}));
    let (base, head) = ([api.clone(), manifest("fn", spec)], [api]);

    let answer = against(&w, &base, &head, &["-o", "json", "--fail-on", "public,removal"]).await;
    assert_eq!(answer.code, 3, "{}", answer.stdout);
    assert_eq!(answer.stderr, format!("--fail-on removal: LambdaFunction {}/fn\n", w.namespace));
    let pruned = serde_json::from_str::<Value>(&answer.stdout).unwrap()["objects"][1].take();
    assert_eq!(pruned["pruned"], true);
    let without_a_cluster = against(&w, &base, &head, &["--no-cluster"]).await.stdout;
    assert_mentions(
        &without_a_cluster,
        &["is pruned", "delete the function", "remove managedLogGroup", "delete role"],
    );

    let before = w.events("fn").await.len();
    w.delete("fn").await;
    w.gone("fn").await;
    let object_of = |text: &str| text.split_once(' ').unwrap().1.to_owned();
    let events = w.events("fn").await.split_off(before);
    let mut done: Vec<_> =
        events.iter().map(|event| object_of(event.split_once(": ").unwrap().1)).collect();
    let steps = pruned["steps"].as_array().unwrap().iter();
    let mut shown: Vec<_> = steps.map(|step| object_of(step["action"].as_str().unwrap())).collect();
    done.sort();
    shown.sort();
    assert_eq!(shown, done);
    assert!(shown.len() >= 10, "{shown:?}");
}

#[tokio::test]
async fn only_what_would_stay_in_aws_is_no_removal() {
    let w = World::start().await;
    let kept = json!({"metadata": {"annotations": {"argocd.argoproj.io/sync-options": "Replace=true, Prune=false"}}});
    w.deploy("first", inline("one")).await;
    w.deploy("retained", with(inline("one"), json!({"deletionPolicy": "Retain"}))).await;
    for (name, manager) in [("kept", "argocd-controller"), ("other-tool", "kustomize-controller")] {
        sync_as(&w, manager, with(manifest(name, inline("one")), kept.clone())).await;
        w.ready(name).await;
    }
    for name in ["suspended", "paused"] {
        w.deploy(name, inline("one")).await;
    }
    w.edit("suspended", json!({"suspend": true})).await;
    let arn = w.status("paused").await["functionArn"].take();
    w.aws.console("TagResource", json!({"Resource": arn, "Tags": {PAUSED_TAG: "why"}}));
    w.apply("second", with(inline("one"), json!({"functionName": "first"}))).await;
    w.apply(
        "observer",
        with(inline("one"), json!({"functionName": "first", "managementPolicy": "Observe"})),
    )
    .await;
    w.stalled("second", "NotOwned").await;

    for (name, flags, status, words) in [
        ("retained", &[][..], 1, "deletionPolicy is Retain"),
        ("first", &["--default-deletion-policy", "Retain"], 1, "deletionPolicy is Retain"),
        ("observer", &[], 1, "it only observes"),
        ("kept", &[], 0, "left in the cluster, by argocd.argoproj.io/sync-options: Prune=false"),
        ("second", &[], 0, "nothing in AWS is its own"),
        ("other-tool", &[], 3, "- delete the function"),
        ("suspended", &[], 3, "once it is no longer suspended"),
        ("paused", &[], 3, "once it is no longer suspended or paused"),
        ("never-applied", &[], 0, "the cluster does not have it"),
        ("first", &[], 3, "- delete the function  [REMOVAL]"),
    ] {
        // The policy that counts is the cluster's, whatever the base says.
        let answer = against(
            &w,
            &[manifest(name, inline("one"))],
            &[],
            &[flags, &["--fail-on", "removal"]].concat(),
        )
        .await;
        assert_eq!(answer.code, status, "{name}: {}{}", answer.stdout, answer.stderr);
        assert_mentions(&answer.stdout, &[words]);
    }
}

#[tokio::test]
async fn layers_and_apis_are_pruned_too_and_a_pruned_secret_is_missed() {
    let w = World::with_triggers().await;
    let layer = json!({"code": {"inline": {"a": "b"}}, "deletionPolicy": "Delete"});
    let api = full_api(&w.aws);
    w.of(LAYER).apply("lib", layer.clone()).await;
    w.of(LAYER).ready("lib").await;
    w.of(API).apply("shop", api.clone()).await;
    w.of(API).ready("shop").await;
    w.secret("db", json!({"a": SECRET})).await;
    let function = with(inline("one"), json!({"env": [secret_var("KEY", "db", "a")]}));
    w.deploy("fn", function.clone()).await;
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}});
    let head = [manifest("fn", function)];
    let base = [of_kind(LAYER, "lib", layer), of_kind(API, "shop", api), secret, head[0].clone()];

    let answer = against(&w, &base, &head, &["--cluster-id", CLUSTER_ID]).await;

    assert_eq!(answer.code, 1, "{}", answer.stderr);
    let words = [
        "- delete version 1",
        "- remove apiMappings[",
        "- delete the API",
        "# waits:",
        "Secret db",
    ];
    assert_mentions(&answer.stdout, &words);
}

#[tokio::test]
async fn each_concern_fails_only_the_diff_that_names_it() {
    let w = World::start().await;
    made_by_hand(&w.aws, "theirs", "one", json!({}));
    w.deploy("fn", with(inline("one"), json!({"tags": {"team": "a"}}))).await;
    let tagged = with(inline("one"), json!({"tags": {"team": "a"}}));
    let concerns = ["blocked", "removal", "public"];
    let objects = [
        manifest("theirs", inline("one")),
        manifest("fn", inline("one")),
        manifest("fn", with(tagged, json!({"url": {"authType": "NONE"}}))),
    ];
    for (found, object) in concerns.into_iter().zip(objects) {
        for named in concerns {
            let answer = diff(&w, std::slice::from_ref(&object), &["--fail-on", named]).await;
            assert_eq!(
                answer.code,
                if named == found { 3 } else { 1 },
                "{named}: {}",
                answer.stdout
            );
        }
    }
    assert_mentions(&against(&w, &[], &[], &[]).await.stderr, &["--base holds no objects"]);
}
