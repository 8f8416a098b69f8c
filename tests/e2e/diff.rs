//! `lambda-operator diff`

use serde_json::{Value, json};
use testkit::*;

use crate::input::assert_is_text;

pub async fn diff(w: &World, objects: &[Value], more: &[&str]) -> Answer {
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
    let secret = json!({
        "apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"},
        "stringData": {"key": format!("{SECRET}-2")},
    });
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

fn with_rollout(text: &str, rollout: Value) -> Value {
    with(
        inline(text),
        json!({"aliases": [with(json!({"name": "live"}), json!({"rollout": rollout}))]}),
    )
}

#[tokio::test]
async fn it_shows_the_canarys_steps_and_a_rollout_that_is_lost_or_changed() {
    let w = World::start().await;
    let canary = json!({"steps": [{"percent": 10, "pause": "5m"}, {"percent": 50}]});
    let steps = "10% for 5m, then 50% until it is promoted, then 100%";
    w.deploy("fn", with_rollout("one", canary.clone())).await;
    let plan = async |spec| diff(&w, &[manifest("fn", spec)], &[]).await;

    assert_eq!(plan(with_rollout("one", canary.clone())).await.code, 0);
    assert_mentions(
        &plan(with_rollout("two", canary)).await.stdout,
        &[&format!("# then: roll the new version out to aliases[live]: {steps}")],
    );
    let role = json!({"role": w.aws.add_role("other")});
    let promoted = plan(with(with_rollout("one", json!({"steps": [{"percent": 10}]})), role)).await;
    assert_mentions(&promoted.stdout, &["# then: wait for a promotion to all traffic"]);
    let lost = plan(with_rollout("one", Value::Null)).await;
    assert_eq!(lost.code, 1);
    assert_mentions(&lost.stdout, &["# changes: aliases[live] loses its rollout", steps]);
    assert_mentions(
        &plan(with_rollout("one", json!({"alarms": ["errors"]}))).await.stdout,
        &["aliases[live].rollout: ", "-> (100%; rolled back if errors rings)"],
    );

    let analysis = json!({"maxP99Duration": "800ms"});
    let analysed = json!({"steps": [{"percent": 10}], "analysis": analysis, "rollbackWindow": 2});
    assert_mentions(
        &plan(with_rollout("one", analysed)).await.stdout,
        &["rolled back at 3 errors", "p99 over 800ms", "10 invocations", "last 2 releases"],
    );

    w.deploy("fn", with_rollout("one", json!({"smokeTest": {}}))).await;
    let retested = plan(with_rollout("one", json!({"smokeTest": {"payload": "[]"}}))).await;
    assert_mentions(&retested.stdout, &["# changes: aliases[live].rollout.smokeTest"]);
}

#[tokio::test]
async fn a_changed_policy_is_noted_and_is_no_difference() {
    let w = World::start().await;
    w.deploy("fn", with(inline("one"), json!({"deletionPolicy": "Retain"}))).await;

    let plan = diff(&w, &[manifest("fn", inline("one"))], &[]).await;

    assert_eq!(plan.code, 0);
    assert_mentions(&plan.stdout, &["# note: deletionPolicy: \"Retain\" -> (default)", "0 of 1"]);
}

#[tokio::test]
async fn a_move_is_blamed_on_what_caused_it() {
    let w = World::start().await;
    w.deploy("fn", inline("one")).await;
    let text = async |change, more| {
        diff(&w, &[manifest("fn", with(inline("one"), change))], more).await.stdout
    };

    for (change, cure) in [
        (json!({"functionName": "other"}), "cannot rename it to other: write functionName: fn"),
        (json!({"region": "us-east-1"}), "cannot move it to us-east-1: write region: eu-west-1"),
    ] {
        let text = text(change, &[]).await;
        assert_mentions(&text, &["# blocked: ", cure]);
        assert!(!text.contains("--region"), "{text}");
    }
    assert_mentions(&text(json!({}), &["--region", "us-east-1"]).await, &["check --region"]);
}

#[tokio::test]
async fn a_flux_source_is_the_clusters_and_a_creation_that_waits_is_no_error() {
    let w = World::without_operator().await;
    let spec = zip_spec(json!({"sourceRef": {"kind": "GitRepository", "name": "shop"}}));

    let text = diff(&w, &[manifest("fn", spec)], &[]).await.stdout;

    assert_mentions(
        &text,
        &[
            "# waits: ",
            "# then: create the function, once",
            "# note: code.sourceRef is compared with the artifact that GitRepository shop has",
        ],
    );
    assert!(!text.contains("the function does not exist"), "{text}");
}

#[tokio::test]
async fn markdown_fits_a_comment_and_keeps_what_matters_most() {
    let w = World::without_operator().await;
    let tags: serde_json::Map<_, _> =
        (0..20).map(|n| (format!("tag-{n}"), json!("v".repeat(100)))).collect();
    let spec = with(inline("one"), json!({"tags": tags}));
    let mut objects: Vec<_> = (0..45).map(|n| manifest(&format!("fn-{n}"), spec.clone())).collect();
    objects.push(manifest("open", with(spec, json!({"url": {"authType": "NONE"}}))));

    let more = ["-o", "markdown", "--aws-quota-percent", "10000"];
    let text = diff(&w, &objects, &more).await.stdout;

    assert!(text.len() < 65_536 && text.starts_with("**46 of 46 objects differ"), "{text}");
    let (summary, details) = text.split_once("<details>").unwrap();
    assert_mentions(summary, &["/fn-0<", "/fn-44<", "/open<"]);
    assert_mentions(details, &["[PUBLIC]", "objects are left out"]);
    assert_eq!(text.matches("<details>").count(), text.matches("\n```\n\n</details>").count());
}

#[tokio::test]
async fn users_text_stays_text_in_every_format() {
    let w = World::without_operator().await;
    let text = "\n```\n</details><img src=x>\u{1b}[2J\u{9b}\u{202e}";
    let alias = json!({"name": "live", "rollout": {"alarms": [text]}});
    let spec = with(inline("one"), json!({"description": text, "aliases": [alias]}));
    let input = manifest("fn", spec).to_string().replace('\u{9b}', "\\u009b");
    let print = async |format| {
        let args = ["diff", "-f", "-", "--no-cluster", "-n", "<b>`|\n@team", "-o", format];
        let answer = w.command(&args, &input).await;
        assert_eq!(answer.code, 1, "{}", answer.stderr);
        assert_is_text(&answer.stdout);
        answer.stdout
    };

    assert!(!print("text").await.contains("\n```"));
    let json: Value = serde_json::from_str(&print("json").await).unwrap();
    let changes = json["objects"][0]["steps"][0]["changes"].as_array().unwrap();
    assert!(changes.contains(&json!({"field": "description", "from": null, "to": text})));
    let markdown = print("markdown").await;
    let [before, _, after] = markdown.split("\n```").collect::<Vec<_>>()[..] else {
        panic!("there is not one fence: {markdown}");
    };
    assert_eq!(after, "\n\n</details>\n");
    assert!(!before.contains("<b>") && !before.contains(['`', '@']), "{before}");
}

#[tokio::test]
async fn a_warning_goes_to_standard_error_and_changes_no_status() {
    let w = World::without_operator().await;
    let spec = with(inline("one"), json!({"runtime": "pyhton3.13"}));

    let plan = diff(&w, &[manifest("fn", spec)], &["-o", "json"]).await;

    assert_eq!(plan.code, 1);
    assert_mentions(&plan.stderr, &["warning: spec.runtime"]);
    assert!(serde_json::from_str::<Value>(&plan.stdout).is_ok());
}
