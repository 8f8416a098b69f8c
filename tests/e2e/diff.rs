//! `lambda-operator diff`

use serde_json::{Value, json};
use testkit::*;

async fn diff(w: &World, objects: &[Value], more: &[&str]) -> Answer {
    let args = [&["diff", "-f", "-", "-n", &w.namespace], more].concat();
    let answer = w
        .command(&args, json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string())
        .await;
    assert!(w.aws.writes().iter().all(|call| call.access_key != USER));
    assert!(!answer.stdout.contains(SECRET) && !answer.stderr.contains(SECRET));
    answer
}

#[tokio::test]
async fn it_differs_before_a_sync_and_not_after() {
    let w = World::start().await;
    let spec = everything(&w.aws);
    let objects = [manifest("fn", spec.clone())];

    let before = diff(&w, &objects, &[]).await;
    assert_eq!(before.code, 1, "{}", before.stderr);
    assert_mentions(&before.stdout, &["runtime: \"python3.13\"", "[PUBLIC]"]);

    w.deploy("fn", spec).await;
    for more in [&[][..], &["--no-cluster"]] {
        let after = diff(&w, &objects, more).await;
        assert_eq!(after.code, 0, "{}{}", after.stdout, after.stderr);
    }
}

#[tokio::test]
async fn changes_show_field_by_field_and_variables_by_name() {
    let w = World::start().await;
    let env = json!({"env": [secret_var("PASSWORD", "db", "key")]});
    w.secret("db", json!({"key": format!("{SECRET}-1")})).await;
    w.deploy("fn", with(with(inline("one"), env.clone()), json!({"tags": {"team": "a"}}))).await;
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}, "stringData": {"key": format!("{SECRET}-2")}});
    let objects = [manifest("fn", with(with(inline("two"), env), json!({"timeout": 9}))), secret];

    let text = diff(&w, &objects, &[]).await.stdout;
    assert_mentions(
        &text,
        &["timeout: 3 -> 9", "env[PASSWORD]", "code.sha256", "[REMOVAL]", "tags[team]"],
    );
    assert!(!diff(&w, &objects[..1], &[]).await.stdout.contains("env["));
    assert_mentions(
        &diff(&w, &objects, &["-o", "markdown"]).await.stdout,
        &["```diff\n", "removals: 1"],
    );
    let json: Value =
        serde_json::from_str(&diff(&w, &objects, &["-o", "json"]).await.stdout).unwrap();
    let changes = json["objects"][0]["steps"][0]["changes"].as_array().unwrap();
    assert!(changes.contains(&json!({"field": "timeout", "from": 3, "to": 9})));
}

#[tokio::test]
async fn a_lost_variable_is_a_removal_unless_the_step_would_not_run() {
    let w = World::start().await;
    w.deploy("fn", with(inline("one"), json!({"env": [{"name": "AA", "value": "b"}]}))).await;
    let text =
        async |more| diff(&w, &[manifest("fn", with(inline("one"), more))], &[]).await.stdout;

    assert_mentions(&text(json!({})).await, &["[REMOVAL]", "removals: 1"]);
    assert_mentions(
        &text(json!({"managementPolicy": "Observe"})).await,
        &["# held: ", "steps: 0; removals: 0"],
    );
}

#[tokio::test]
async fn grants_block_what_they_would_block_in_a_sync() {
    let w = World::without_operator().await;
    made_by_hand(&w.aws, "fn", "one", json!({"Role": w.aws.add_role("admin")}));
    let grants = json!([{"namespaces": ["*"], "executionRoles": [ROLE], "functionNames": ["*"]}]);
    let account = with(manifest("shop", json!({"grants": grants})), json!({"kind": ACCOUNT}));
    let spec =
        with(inline("one"), json!({"accountRef": {"name": "shop"}, "adoptionPolicy": "IfUnowned"}));

    let text = diff(&w, &[account, manifest("fn", spec)], &[]).await.stdout;

    assert_mentions(
        &text,
        &["# blocked: ", "the role that the function has in AWS now", "steps: 0"],
    );
}

#[tokio::test]
async fn what_is_missing_is_waited_for_and_what_cannot_be_known_is_unknown() {
    let w = World::without_operator().await;
    let objects =
        [manifest("fn", with(inline("one"), json!({"env": [secret_var("AA", "db", "key")]})))];

    assert_mentions(&diff(&w, &objects, &[]).await.stdout, &["# waits: ", "Secret db"]);
    assert_mentions(
        &diff(&w, &objects, &["--no-cluster"]).await.stdout,
        &["# unknown: ", "Secret db"],
    );
}

#[tokio::test]
async fn a_function_differs_when_a_layer_in_the_files_does() {
    let w = World::start().await;
    let layer = |text: &str| {
        with(
            manifest("deps", json!({"code": {"inline": {"python/deps.py": text}}})),
            json!({"kind": LAYER}),
        )
    };
    let function = manifest("fn", with(inline("one"), json!({"layers": [{"name": "deps"}]})));
    w.of(LAYER).apply("deps", layer("one")["spec"].take()).await;
    w.deploy("fn", function["spec"].clone()).await;
    let owner = w.owner("fn");
    let id = ["--cluster-id", owner.split('/').next().unwrap()];

    assert_mentions(&diff(&w, &[function.clone(), layer("one")], &id).await.stdout, &["0 of 2"]);
    assert_mentions(
        &diff(&w, &[function, layer("two")], &id).await.stdout,
        &["2 of 2", "next version of LambdaLayer deps"],
    );
}

#[tokio::test]
async fn a_bad_manifest_or_a_refused_read_is_an_error() {
    let w = World::without_operator().await;
    assert_eq!(diff(&w, &[manifest("fn", json!({}))], &[]).await.code, 2);

    w.aws.on("GetFunction").deny();
    assert_eq!(diff(&w, &[manifest("fn", inline("one"))], &[]).await.code, 2);
}
