//! Records a release. `scripts/record-release` builds its binary, and runs this with the folder of
//! its source and the folder to write to.
#![allow(
    clippy::unwrap_used,
    clippy::indexing_slicing,
    reason = "it stops where it fails, like the tests"
)]

use std::path::{Path, PathBuf};

use fake_aws::AlarmState;
use serde_json::{Value, json};
use testkit::release::{Scene, accepted_writes, interface, prepare_aws, settled};
use testkit::*;

const PROMOTE: &str = "lambda-operator.dev/promote";
const RETRY: &str = "lambda-operator.dev/retry";

#[tokio::main]
async fn main() {
    let folders: Vec<PathBuf> = std::env::args().skip(1).map(PathBuf::from).collect();
    let (tree, output) = (&folders[0], &folders[1]);
    std::fs::create_dir_all(output).unwrap();
    std::fs::copy(tree.join("iam/policy.json"), output.join("policy.json")).unwrap();
    let lines: Vec<_> = interface(tree).await.into_iter().collect();
    std::fs::write(output.join("interface.txt"), lines.join("\n") + "\n").unwrap();

    record(output, "plain", plain().await).await;
    record(output, "every-attachment", every_attachment().await).await;
    record(output, "layer", layer().await).await;
    record(output, "account", account().await).await;
    record(output, "canary", canary().await).await;
    record(output, "rolled-back", rolled_back().await).await;
    let mut update = unconfirmed_update().await;
    record(output, "unconfirmed-update", update.clone()).await;
    update.aws.last_mut().unwrap().fails_later = true;
    record(output, "unconfirmed-update-that-failed", update).await;
}

/// Lets the release itself carry on from the scene, and stores both.
async fn record(output: &Path, name: &str, scene: Scene) {
    let mut w = World::without_operator().await;
    let mut scene = scene.restore(&w).await;
    scene.stages = scene.play(&mut w).await;
    let text = format!("{:#}\n", json!(scene.moved_to("recorded-namespace")));
    std::fs::write(output.join(format!("{name}.scene.json")), text).unwrap();
}

async fn world() -> World {
    let w = World::start().await;
    prepare_aws(&w.aws);
    w
}

/// Kills the operator, and takes the objects and AWS as they are then.
async fn capture(mut w: World, names: &[(&'static str, &str)], requests: &[&str]) -> Scene {
    w.operator.kill();
    let mut objects = Vec::new();
    for (kind, name) in names {
        let object = w.of(kind).object(name).await;
        let of_this_cluster = json!({"metadata": {
            "namespace": null, "uid": null, "resourceVersion": null, "creationTimestamp": null,
            "managedFields": null,
        }});
        objects.push(with(object, of_this_cluster));
    }
    Scene {
        namespace: w.namespace.clone(),
        objects,
        aws: accepted_writes(&w.aws),
        requests: requests.iter().map(ToString::to_string).collect(),
        stages: Vec::new(),
    }
}

async fn plain() -> Scene {
    let w = world().await;
    w.deploy("from-s3", from_s3("app.zip")).await;
    let env = json!({"env": [{"name": "STAGE", "value": "test"}]});
    w.deploy("fn", with(inline("one"), env)).await;
    capture(w, &[(FUNCTION, "from-s3"), (FUNCTION, "fn")], &[]).await
}

async fn every_attachment() -> Scene {
    let w = world().await;
    let more = json!({
        "tags": {"team": "a"}, "versionHistoryLimit": 3,
        "permissions": [{"principal": "s3.amazonaws.com"}],
    });
    w.deploy("fn", with(everything(&w.aws), more)).await;
    capture(w, &[(FUNCTION, "fn")], &[]).await
}

async fn layer() -> Scene {
    let w = world().await;
    let layer = json!({
        "code": {"inline": {"python/deps.py": "one"}}, "compatibleRuntimes": ["python3.13"],
        "permissions": [{"principal": "444455556666"}], "deletionPolicy": "Delete",
    });
    w.of(LAYER).apply("deps", layer).await;
    w.of(LAYER).ready("deps").await;
    w.deploy("fn", with(inline("one"), json!({"layers": [{"name": "deps"}]}))).await;
    capture(w, &[(LAYER, "deps"), (FUNCTION, "fn")], &[]).await
}

async fn account() -> Scene {
    let w = world().await;
    let (name, other) = (w.namespace.clone(), w.aws.in_account("444455556666"));
    let account = json!({
        "roleArn": other.role_arn("lambda-operator"), "externalId": "ours", "region": "eu-central-1",
        "grants": [{
            "namespaces": [name], "executionRoles": [other.role_arn("app")],
            "functionNames": ["fn"], "logGroupNames": ["/shop/*"],
        }],
    });
    w.of(ACCOUNT).apply(&name, account).await;
    w.of(ACCOUNT).ready(&name).await;
    let spec = json!({
        "accountRef": {"name": name}, "role": other.role_arn("app"),
        "loggingConfig": {"logGroup": "/shop/fn"}, "managedLogGroup": {"deletionPolicy": "Delete"},
    });
    w.deploy("fn", with(inline("one"), spec)).await;
    capture(w, &[(ACCOUNT, &name), (FUNCTION, "fn")], &[]).await
}

/// A world whose second version has 10% of the traffic, for an hour.
async fn at_the_first_step() -> World {
    let rolling = |text| -> Value {
        let steps = json!([{"percent": 10, "pause": "1h"}, {"percent": 50}]);
        let rollout = json!({"steps": steps, "alarms": ["errors"]});
        with(inline(text), json!({"aliases": [{"name": "live", "rollout": rollout}]}))
    };
    let w = world().await;
    w.deploy("fn", rolling("one")).await;
    w.apply("fn", rolling("two")).await;
    assert_eq!(settled(&w, "fn").await["rollout"], "live: 10% (1/2)");
    w
}

async fn canary() -> Scene {
    capture(at_the_first_step().await, &[(FUNCTION, "fn")], &[PROMOTE, PROMOTE]).await
}

/// The alarm has cleared by the time that the scene is played.
async fn rolled_back() -> Scene {
    let w = at_the_first_step().await;
    w.aws.set_alarm("errors", AlarmState::Alarm);
    w.stalled("fn", "RolledBack").await;
    capture(w, &[(FUNCTION, "fn")], &[RETRY]).await
}

async fn unconfirmed_update() -> Scene {
    let w = world().await;
    w.deploy("fn", inline("one")).await;
    w.aws.hold("fn");
    w.apply("fn", inline("two")).await;
    w.called("UpdateFunctionCode", 1).await;
    w.until("fn", "the note", |status| status["inventory"]["update"].is_object()).await;
    capture(w, &[(FUNCTION, "fn")], &[]).await
}
