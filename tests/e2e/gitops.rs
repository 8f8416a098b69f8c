//! What Helm, Flux, Argo CD and `kubectl wait` make of a status. Helm 4 and Flux share kstatus.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use tempfile::TempDir;
use testkit::*;

use crate::generated::kinds;

/// `helm upgrade --install --wait` of a chart that holds one function.
async fn release(w: &World, spec: Value) -> Output {
    let chart = TempDir::new().unwrap();
    let function = json!({
        "apiVersion": "lambda-operator.dev/v1alpha1", "kind": FUNCTION, "metadata": {"name": "fn"}, "spec": spec,
    });
    std::fs::create_dir(chart.path().join("templates")).unwrap();
    std::fs::write(
        chart.path().join("templates/fn.yaml"),
        serde_saphyr::to_string(&function).unwrap(),
    )
    .unwrap();
    std::fs::write(chart.path().join("Chart.yaml"), "{apiVersion: v2, name: app, version: 1.0.0}")
        .unwrap();
    let path = chart.path().to_str().unwrap();
    let args = [
        "upgrade",
        "--install",
        "app",
        path,
        "--wait",
        "--timeout=10m",
        "--namespace",
        &w.namespace,
    ];
    run("helm", &args, "").await
}

async fn apply_and_wait(w: &World, spec: Value) -> Output {
    w.apply("fn", spec).await;
    kubectl(&w.namespace, &["wait", "--for=condition=Ready", "lfn/fn", "--timeout=10m"]).await
}

/// Fails if `tool` ends before `story` does, and then returns what the tool said.
async fn outlasts(tool: impl Future<Output = Output>, story: impl Future<Output = ()>) -> Output {
    let mut tool = Box::pin(tool);
    tokio::select! {
        output = &mut tool => panic!("the tool did not wait: {output:?}"),
        () = story => {}
    }
    tokio::time::timeout(DEADLINE, tool).await.expect("the tool to end")
}

async fn waits_until_aws_runs_it(sync: impl AsyncFn(&World, Value) -> Output) {
    let w = World::without_operator().await;
    let mut operator = w.operator.replica("pod-1");
    let spec =
        |text| with(inline(text), json!({"env": [secret_var("PASSWORD", "db", "password")]}));

    w.aws.hold("fn");
    let first = outlasts(sync(&w, spec("one")), async {
        eventually("the object", async || w.history("fn").pop()).await;
        operator.start().await;
        w.reconciling("fn", "DependencyMissing").await;
        w.secret("db", json!({"password": SECRET})).await;
        w.until("fn", "Pending", |status| status["state"] == "Pending").await;
        w.aws.release("fn");
    });
    first.await.ok();
    assert_eq!(running_file(&w.aws, "fn", "app.py"), "one");

    // While no operator runs, the old Ready must not pass for the new generation.
    operator.kill();
    w.aws.on("UpdateFunctionCode").fail_later("InternalError", "Something broke.");
    let second = outlasts(sync(&w, spec("two")), async {
        eventually("the edit", async || {
            (w.object("fn").await["metadata"]["generation"] == 2).then_some(())
        })
        .await;
        operator.start().await;
        w.reconciling("fn", "UpdateFailed").await;
        w.aws.clear_faults();
    });
    second.await.ok();
    assert_eq!(running_file(&w.aws, "fn", "app.py"), "two");
}

#[tokio::test]
async fn a_helm_release_passes_only_when_aws_runs_it() {
    waits_until_aws_runs_it(release).await;
}

#[tokio::test]
async fn kubectl_wait_passes_only_when_aws_runs_it() {
    waits_until_aws_runs_it(apply_and_wait).await;
}

#[tokio::test]
async fn a_stalled_function_fails_its_release_long_before_the_time_out() {
    let w = World::start().await;
    made_by_hand(&w.aws, "fn", "theirs", json!({}));

    let helm = tokio::time::timeout(DEADLINE, release(&w, inline("one"))).await;

    assert_mentions(&helm.expect("Helm to end").error(), &["Failed", "adoptionPolicy"]);
    kubectl(&w.namespace, &["wait", "--for=condition=Stalled", "lfn/fn", "--timeout=60s"])
        .await
        .ok();
}

fn lua_literal(value: &Value) -> String {
    let table = |entries: Vec<String>| format!("{{{}}}", entries.join(","));
    match value {
        Value::Null => "nil".into(),
        Value::String(text) => format!("[====[{text}]====]"),
        Value::Array(items) => table(items.iter().map(lua_literal).collect()),
        Value::Object(map) => table(
            map.iter().map(|(k, v)| format!("[ [====[{k}]====] ]={}", lua_literal(v))).collect(),
        ),
        other => other.to_string(),
    }
}

fn health_checks() -> Value {
    chart::documents(include_str!("../../examples/argocd/health.yaml")).remove(0)["data"].take()
}

/// Runs the health check as Argo CD does: in Lua 5.1, with no string or math library.
pub async fn argo_health(object: &Value) -> String {
    let key = format!(
        "resource.customizations.health.lambda-operator.dev_{}",
        object["kind"].as_str().unwrap()
    );
    let program = format!(
        r#"assert(_VERSION == "Lua 5.1")
        local check = assert(loadstring({}))
        obj = {}
        local write = io.write
        debug.setmetatable("", nil)
        string, math, io, os, debug, coroutine, package, require = nil
        local health = check()
        write(health.status, " ", health.message)"#,
        lua_literal(&health_checks()[key]),
        lua_literal(object),
    );
    run("lua", &["-"], &program).await.ok()
}

#[tokio::test]
async fn argo_cd_reads_each_status_rightly() {
    let mut w = World::without_operator().await;
    let health = async |w: &World, start: &str| {
        let health = argo_health(&w.object("fn").await).await;
        assert!(health.starts_with(start), "{health}");
    };
    w.apply("fn", zip_spec(json!({"configMap": {"name": "code"}}))).await;
    health(&w, "Progressing waiting for lambda-operator").await;

    w.operator.start().await;
    w.reconciling("fn", "DependencyMissing").await;
    health(&w, "Progressing DependencyMissing: waiting for ConfigMap code").await;
    w.deploy("fn", inline("one")).await;
    health(&w, "Healthy").await;

    w.operator.kill();
    w.edit("fn", json!({"runtime": "python2.7"})).await;
    health(&w, "Progressing waiting for lambda-operator").await;
    w.operator.start().await;
    w.stalled("fn", "InvalidSpec").await;
    health(&w, "Degraded InvalidSpec").await;

    w.edit("fn", json!({"suspend": true})).await;
    w.message("fn", "Ready", "Suspended").await;
    health(&w, "Suspended").await;

    let layer = w.of(LAYER);
    layer.apply("deps", json!({"code": {"inline": {"python/a.py": ""}}})).await;
    layer.ready("deps").await;
    assert!(argo_health(&layer.object("deps").await).await.starts_with("Healthy"));

    let account = w.of(ACCOUNT);
    account.apply(&w.namespace, json!({"grants": [{"namespaces": [w.namespace]}]})).await;
    account.ready(&w.namespace).await;
    assert!(argo_health(&account.object(&w.namespace).await).await.starts_with("Healthy"));
}

/// Each reason with the condition that it comes in, as `docs/reasons.md` lists them.
fn reasons() -> Vec<(&'static str, &'static str)> {
    let mut all = Vec::new();
    for section in include_str!("../../docs/reasons.md").split("\n## ").skip(1) {
        let Some(condition) = section.lines().next().unwrap().split('`').nth(1) else { continue };
        let rows = section.lines().filter_map(|row| row.strip_prefix("| `")?.split('`').next());
        all.extend(rows.map(|reason| (reason, condition)));
    }
    all
}

/// A sync with waves waits for as long as an object is Progressing, and takes no other commit.
#[tokio::test]
async fn argo_cd_waits_only_for_what_passes_by_itself() {
    let passing = [
        "Progressing",
        "Deleting",
        "DependencyMissing",
        "Throttled",
        "AWSError",
        "KubernetesError",
    ];
    let page = include_str!("../../docs/gitops.md");
    assert!(reasons().len() > 20);
    for (reason, type_) in reasons() {
        let conditions = [("Ready", "False"), (type_, "True")].map(
            |(type_, status)| json!({"type": type_, "status": status, "reason": reason, "message": "why"}),
        );
        let status = json!({"observedGeneration": 1, "conditions": conditions});
        let object = json!({"kind": FUNCTION, "metadata": {"generation": 1}, "status": status});
        let expected = match reason {
            "AwaitingPromotion" | "InsufficientData" => "Suspended",
            _ if passing.contains(&reason) => "Progressing",
            _ => "Degraded",
        };

        assert_eq!(argo_health(&object).await, format!("{expected} {reason}: why"));
        let row = page.lines().find(|row| row.starts_with(&format!("| {expected} |"))).unwrap();
        assert_mentions(row, &[if type_ == "Stalled" { type_ } else { reason }]);
    }
}

fn example(file: &str) -> Vec<Value> {
    chart::documents(&std::fs::read_to_string(root().join("examples").join(file)).unwrap())
}

#[tokio::test]
async fn the_gitops_examples_let_a_fix_overtake_what_it_fixes() {
    let team = example("argocd/applications.yaml").remove(1);
    assert_eq!(team["spec"]["syncPolicy"]["retry"]["refresh"], true);

    let folder = TempDir::new().unwrap();
    let components = run("flux", &["install", "--export"], "").await.ok();
    let kustomization = example("flux/flux-system/kustomization.yaml").remove(0).to_string();
    for (name, text) in [
        ("gotk-components", components),
        ("gotk-sync", String::new()),
        ("kustomization", kustomization),
    ] {
        std::fs::write(folder.path().join(format!("{name}.yaml")), text).unwrap();
    }
    let built = run("kubectl", &["kustomize", folder.path().to_str().unwrap()], "").await.ok();
    let mut patched = chart::documents(&built);
    patched.retain(|it| {
        it.to_string().contains("--feature-gates=CancelHealthCheckOnNewRevision=true")
    });
    let names: Vec<_> = patched.iter().map(|it| &it["metadata"]["name"]).collect();
    assert_eq!(names, ["kustomize-controller"]);
}

#[test]
fn the_flux_example_has_its_source_beside_the_functions_and_time_for_a_rollout() {
    let objects = example("flux/sync.yaml");
    let [.., source, sync] = objects.as_slice() else { panic!("{objects:?}") };
    assert_eq!(source["metadata"]["namespace"], sync["spec"]["targetNamespace"]);

    let duration = |text: &Value| humantime::parse_duration(text.as_str().unwrap()).unwrap();
    let rollout = include_str!("../../docs/rollouts.md").split("```").nth(1).unwrap();
    let rollout = chart::documents(rollout.trim_start_matches("yaml")).remove(0);
    let steps = rollout["spec"]["aliases"][0]["rollout"]["steps"].as_array().unwrap();
    let pauses: std::time::Duration = steps.iter().map(|step| duration(&step["pause"])).sum();
    assert!(duration(&sync["spec"]["timeout"]) >= 2 * pauses);
}

#[tokio::test]
async fn both_network_policies_admit_each_pod_of_flux_that_serves_artifacts() {
    let export = ["install", "--export", "--components-extra=source-watcher"];
    let mut servers = chart::documents(&run("flux", &export, "").await.ok());
    servers
        .retain(|it| it["kind"] == "Deployment" && it.to_string().contains("--storage-adv-addr"));
    let apps: Vec<_> =
        servers.iter().map(|it| &it["spec"]["template"]["metadata"]["labels"]["app"]).collect();
    assert!(servers.iter().all(|it| it.to_string().contains(r#""containerPort":9090"#)));

    let ours = chart::render("system", json!({"networkPolicy": {"enabled": true}})).await;
    let ours = ours.iter().find(|object| object["kind"] == "NetworkPolicy").unwrap();
    let theirs = example("flux/networkpolicy.yaml").remove(0);
    for selector in
        [&ours["spec"]["egress"][1]["to"][0]["podSelector"], &theirs["spec"]["podSelector"]]
    {
        assert_eq!(selector["matchExpressions"][0]["values"], json!(apps));
    }
}

/// Flux takes over the fields of every manager whose name starts with `kubectl`, and drops them.
#[tokio::test]
async fn the_steps_for_someone_on_call_work_and_are_not_written_as_kubectl() {
    let w = World::start().await;
    w.deploy("orders", inline("one")).await;
    let page = include_str!("../../docs/on-call.md");
    let patches: Vec<_> = page.lines().filter(|line| line.starts_with("kubectl patch")).collect();
    let seen =
        [("suspend", json!(true)), ("suspend", Value::Null), ("deletionPolicy", json!("Retain"))];
    assert_eq!(patches.len(), seen.len());

    for (line, (field, value)) in patches.into_iter().zip(seen) {
        run("sh", &["-c", &format!("{line} --namespace {}", w.namespace)], "").await.ok();

        let object = w.object("orders").await;
        assert_eq!(object["spec"][field], value);
        assert!(!object["metadata"]["managedFields"].to_string().contains("kubectl"), "{line}");
    }
}

#[test]
fn every_kind_has_an_argo_cd_health_check() {
    let checks = health_checks();
    let checked =
        checks.as_object().unwrap().keys().map(|key| key.rsplit('_').next().unwrap().to_owned());
    assert_eq!(checked.collect::<BTreeSet<_>>(), kinds());
}

#[tokio::test]
async fn the_values_in_the_gitops_examples_fit_the_chart() {
    let argo = chart::documents(include_str!("../../examples/argocd/applications.yaml"));
    let flux = chart::documents(include_str!("../../examples/flux/sync.yaml"));
    for values in [&argo[0]["spec"]["source"]["helm"]["valuesObject"], &flux[1]["spec"]["values"]] {
        let container = chart::container(&chart::render("x", values.clone()).await);
        assert_mentions(&container["args"].to_string(), &["--cluster-id=production"]);
    }
}

/// Sets fields as a GitOps tool does.
pub async fn sync_as(w: &World, manager: &str, object: Value) {
    let args = [
        "apply",
        "--server-side",
        "--force-conflicts",
        "--field-manager",
        manager,
        "-n",
        &w.namespace,
        "-f",
        "-",
    ];
    run("kubectl", &args, &object.to_string()).await.ok();
}
