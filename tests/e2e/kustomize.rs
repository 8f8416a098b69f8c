//! `kustomize/component/` under real kustomize: the one in `kubectl`, and the program of its own.

use serde_json::{Value, json};
use tempfile::TempDir;
use testkit::chart::find;
use testkit::*;

async fn build(folder: &str) -> String {
    let built = run("kubectl", &["kustomize", folder], "").await.ok();
    assert_eq!(run("kustomize", &["build", folder], "").await.ok(), built);
    built
}

/// Builds an overlay on a base of these objects, which has `base` in its kustomization.
async fn overlay(objects: &[Value], base: Value, overlay: Value) -> Vec<Value> {
    let folder = TempDir::new().unwrap();
    let write = |path: &str, text: String| {
        let file = folder.path().join(path);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, text).unwrap();
    };
    std::os::unix::fs::symlink(root().join("kustomize/component"), folder.path().join("component"))
        .unwrap();
    let list = json!({"apiVersion": "v1", "kind": "List", "items": objects});
    write("base/objects.yaml", list.to_string());
    write(
        "base/kustomization.yaml",
        with(json!({"resources": ["objects.yaml"]}), base).to_string(),
    );
    write(
        "overlay/kustomization.yaml",
        with(json!({"resources": ["../base"]}), overlay).to_string(),
    );
    chart::documents(&build(folder.path().join("overlay").to_str().unwrap()).await)
}

fn component() -> Value {
    json!({"components": ["../component"]})
}

fn object(api_version: &str, kind: &str, name: &str, spec: Value) -> Value {
    with(manifest(name, spec), json!({"apiVersion": api_version, "kind": kind}))
}

fn reference(name: &str, api_version: &str, kind: &str, object: &str) -> Value {
    let field =
        json!({"apiVersion": api_version, "kind": kind, "name": object, "fieldPath": "data.a"});
    json!({"name": name, "objectRef": field})
}

#[tokio::test]
async fn both_overlays_of_the_example_pass_validate_and_diff_and_are_deployed() {
    let w = World::start().await;
    w.aws.add_role("cart");
    w.aws.add_role("search");
    let images = ["main", "v2"].map(|tag| w.aws.push_image("search", tag));
    let diff = ["diff", "-f", "-", "--namespace", &w.namespace];

    for (overlay, prefix, image) in [("staging", "staging-", 0), ("production", "", 1)] {
        let built = build(&format!("examples/kustomize/{overlay}")).await;
        let report = offline(&["validate", "--strict", "-f", "-"], &built).await;
        assert_eq!(report.code, 0, "{}", report.stdout);
        assert_mentions(&w.command(&diff, &built).await.stdout, &["2 of 2 objects differ"]);
        run("kubectl", &["apply", "--namespace", &w.namespace, "-f", "-"], &built).await.ok();

        let cart = format!("{prefix}cart");
        let status = w.ready(&cart).await;
        let search = w.ready(&format!("{prefix}search")).await;
        let variables = &w.running(&cart)["Environment"]["Variables"];
        assert_eq!([&variables["STAGE"], &variables["PAYMENTS_TOKEN"]], [overlay, "replace-me"]);
        assert_eq!(variables["CURRENCY"], "EUR");
        assert_eq!(status["aliases"].as_array().unwrap().len(), 2);
        assert!(w.aws.url_config(&format!("{cart}:live")).is_some());
        assert_eq!(search["codeSha256"], images[image].hex);
        assert_eq!(w.command(&diff, &built).await.code, 0);
    }
    assert!(w.aws.provisioned_config("cart:live").is_some());
}

#[tokio::test]
async fn a_new_name_reaches_every_field_that_names_the_object() {
    let ours = "lambda-operator.dev/v1alpha1";
    let spec = json!({
        "accountRef": {"name": "account"},
        "code": {"sourceRef": {"kind": "Bucket", "name": "source"}},
        "layers": [{"name": "layer"}, {"arn": "arn"}],
        "envFrom": [{"configMapRef": {"name": "map"}}, {"secretRef": {"name": "orders"}}],
        "env": [
            secret_var("A", "orders", "a"),
            {"name": "B", "valueFrom": {"configMapKeyRef": {"name": "map", "key": "a"}}},
            secret_var("C", "elsewhere", "a"),
        ],
        "references": [
            reference("MAP", "v1", "ConfigMap", "map"),
            reference("QUEUE", "sqs.services.k8s.aws/v1alpha1", "Queue", "orders"),
        ],
        "outputs": {"configMapName": "outputs"},
    });
    let layer = json!({"accountRef": {"name": "account"}, "code": {"configMap": {"name": "map"}}});
    let objects = [
        manifest("orders", spec),
        object(ours, LAYER, "layer", layer),
        object(ours, ACCOUNT, "account", json!({})),
        object("source.toolkit.fluxcd.io/v1", "Bucket", "source", json!({})),
        object("sqs.services.k8s.aws/v1alpha1", "Queue", "orders", json!({})),
    ];
    let generators = json!({
        "configMapGenerator": [{"name": "map", "literals": ["a=1"]}],
        "secretGenerator": [{"name": "orders", "literals": ["a=1"]}],
    });
    let renaming = json!({"namePrefix": "eu-", "nameSuffix": "-blue", "namespace": "shop"});

    for (base, top) in [(component(), json!({})), (json!({}), component())] {
        let base = with(generators.clone(), base);
        let built = overlay(&objects, base, with(renaming.clone(), top)).await;

        let (function, layer) = (&find(&built, FUNCTION)["spec"], &find(&built, LAYER)["spec"]);
        for (kind, named) in [
            (ACCOUNT, &function["accountRef"]),
            (ACCOUNT, &layer["accountRef"]),
            ("Bucket", &function["code"]["sourceRef"]),
            (LAYER, &function["layers"][0]),
            ("ConfigMap", &layer["code"]["configMap"]),
            ("ConfigMap", &function["envFrom"][0]["configMapRef"]),
            ("ConfigMap", &function["env"][1]["valueFrom"]["configMapKeyRef"]),
            ("ConfigMap", &function["references"][0]["objectRef"]),
            ("Secret", &function["envFrom"][1]["secretRef"]),
            ("Secret", &function["env"][0]["valueFrom"]["secretKeyRef"]),
            ("Queue", &function["references"][1]["objectRef"]),
        ] {
            assert_eq!(named["name"], find(&built, kind)["metadata"]["name"], "{kind}");
            assert!(named["name"].as_str().unwrap().starts_with("eu-"));
        }
        assert_eq!(function["env"][2]["valueFrom"]["secretKeyRef"]["name"], "elsewhere");
        assert_eq!(function["outputs"]["configMapName"], "outputs");
        let namespaces =
            [FUNCTION, ACCOUNT].map(|it| find(&built, it)["metadata"]["namespace"].clone());
        assert_eq!(namespaces, [json!("shop"), Value::Null]);
    }
}

#[tokio::test]
async fn a_patch_of_one_entry_of_any_keyed_list_leaves_the_others() {
    let two = json!([{"name": "a", "old": 1}, {"name": "b", "old": 1}]);
    let spec = json!({
        "env": two, "references": two, "eventSources": two,
        "aliases": [{"name": "a", "eventSources": two}, {"name": "b"}, {"name": "c"}],
    });
    let one = json!([{"name": "b", "new": 2}]);
    let patch = json!({
        "env": one, "references": one, "eventSources": one,
        "aliases": [{"name": "a", "eventSources": one}, {"name": "c", "$patch": "delete"}],
    });
    let patches = json!({"patches": [{"patch": manifest("fn", patch).to_string()}]});

    let built = overlay(&[manifest("fn", spec)], component(), patches).await;

    let merged = json!([{"name": "b", "old": 1, "new": 2}, {"name": "a", "old": 1}]);
    let expected = json!({
        "env": merged, "references": merged, "eventSources": merged,
        "aliases": [{"name": "a", "eventSources": merged}, {"name": "b"}],
    });
    assert_eq!(built[0]["spec"], expected);
}

/// A schema of one's own takes the place of kustomize's, unless that has been asked for already.
#[tokio::test]
async fn patches_of_built_in_kinds_still_merge() {
    let deployment = |containers: Value| {
        object(
            "apps/v1",
            "Deployment",
            "web",
            json!({"template": {"spec": {"containers": containers}}}),
        )
    };
    let base = deployment(json!([{"name": "a", "image": "a"}, {"name": "b", "image": "b"}]));
    let patch = deployment(json!([{"name": "a", "image": "new"}]));
    let patches = json!({"patches": [{"patch": patch.to_string()}]});

    for objects in [vec![base.clone(), manifest("fn", inline("one"))], vec![base]] {
        let built = overlay(&objects, component(), patches.clone()).await;

        assert_eq!(
            find(&built, "Deployment")["spec"]["template"]["spec"]["containers"],
            json!([{"name": "a", "image": "new"}, {"name": "b", "image": "b"}])
        );
    }
}

#[tokio::test]
async fn validate_names_a_reference_that_took_the_name_of_another_kind() {
    let queue = reference("QUEUE", "sqs.services.k8s.aws/v1alpha1", "Queue", "orders");
    let function =
        manifest("orders", with(inline("def handler(e, c): pass"), json!({"references": [queue]})));
    let generator = json!({"configMapGenerator": [{"name": "orders", "literals": ["a=1"]}]});

    let built = overlay(&[function], with(component(), generator), json!({})).await;

    let report = offline(&["validate", "-f", "-"], crate::validate::stream(&built)).await;
    assert_mentions(
        &report.stdout,
        &["warning: spec.references[0].objectRef.name", "by name alone"],
    );
}
