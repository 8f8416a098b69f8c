//! Values from other objects.

use fake_aws::{External, Service};
use serde_json::{Value, json};
use testkit::*;

fn from_config_map(name: &str, key: &str) -> Value {
    json!({"name": name, "objectRef": {"apiVersion": "v1", "kind": "ConfigMap", "name": "infra", "fieldPath": format!("data[{key}]")}})
}

/// A kind of the test's own, as another operator would bring it.
async fn define_things(group: &str) {
    define_things_in(group, "Namespaced").await;
}

async fn define_things_in(group: &str, scope: &str) {
    let crd = json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": format!("things.{group}")},
        "spec": {"group": group, "scope": scope, "names": {"kind": "Thing", "plural": "things"}, "versions": [{
            "name": "v1", "served": true, "storage": true,
            "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}},
        }]},
    });
    run("kubectl", &["create", "-f", "-"], &crd.to_string()).await.ok();
    run("kubectl", &["wait", "--for=condition=Established", &format!("crd/things.{group}")], "")
        .await
        .ok();
}

async fn put_thing(w: &World, group: &str, status: Value) {
    let thing = json!({"apiVersion": format!("{group}/v1"), "kind": "Thing", "metadata": {"name": "infra"}, "status": status}).to_string();
    let apply = ["apply", "--namespace", &w.namespace, "-f", "-"];
    eventually("the kind", async || run("kubectl", &apply, &thing).await.success.then_some(()))
        .await;
}

fn from_thing(name: &str, group: &str, path: &str) -> Value {
    json!({"name": name, "objectRef": {"apiVersion": format!("{group}/v1"), "kind": "Thing", "name": "infra", "fieldPath": path}})
}

#[tokio::test]
async fn a_kind_its_object_and_its_field_are_waited_for_and_then_followed_by_watch() {
    let group = format!("g{}.example", fastrand::u32(..));
    let w = World::with_values(
        json!({"rbac": {"references": [{"apiGroups": [group], "resources": ["things"]}]}}),
    )
    .await;
    w.aws.add_subnet("subnet-1");
    w.aws.add_subnet("subnet-2");
    w.aws.add_security_group("sg-1");
    w.apply("fn", with(inline("$(refs.ROLE)"), json!({
        "references": [from_thing("ROLE", &group, "status.role"), from_thing("SUBNETS", &group, "status.subnets")],
        "role": "arn:$(aws.partition):iam::$(aws.accountId):role/$(refs.ROLE)",
        "vpcConfig": {"subnetIds": ["$(refs.SUBNETS)"], "securityGroupIds": ["sg-1"]},
        "description": "in $(aws.region), $$(refs.ROLE) $(date)",
    }))).await;
    assert_mentions(
        &w.reconciling("fn", "DependencyMissing").await,
        &["Thing infra", "spec.references[ROLE]"],
    );

    define_things(&group).await;
    put_thing(&w, &group, json!({"role": "app"})).await;
    w.until("fn", "the field", |status| {
        status.to_string().contains("status.subnets of Thing infra")
    })
    .await;
    assert_eq!(w.aws.writes().len(), 0);
    put_thing(&w, &group, json!({"role": "app", "subnets": ["subnet-1", "subnet-2"]})).await;
    w.ready("fn").await;

    let running = w.running("fn");
    assert_eq!(
        (&running["Role"], running["VpcConfig"]["SubnetIds"].as_array().unwrap().len()),
        (&json!(ROLE), 2)
    );
    assert_eq!(running["Description"], "in eu-west-1, $(refs.ROLE) $(date)");
    assert_eq!(running_file(&w.aws, "fn", "app.py"), "$(refs.ROLE)");

    let other = w.aws.add_role("other");
    put_thing(&w, &group, json!({"role": "other", "subnets": ["subnet-1"]})).await;
    eventually("the new role", async || (w.running("fn")["Role"] == other).then_some(())).await;
    assert!(!w.events("fn").await.iter().any(|event| event.contains("Drift")));
}

#[tokio::test]
async fn a_default_is_for_what_is_absent_and_not_for_what_is_forbidden() {
    let w = World::start().await;
    let group = format!("{}.example", w.namespace);
    let reference = with(from_thing("STAGE", &group, "status.stage"), json!({"default": "none"}));
    w.deploy(
        "fn",
        with(inline("one"), json!({"references": [reference], "description": "$(refs.STAGE)"})),
    )
    .await;
    assert_eq!(w.running("fn")["Description"], "none");

    define_things(&group).await;

    let rule =
        format!(r#"{{apiGroups: ["{group}"], resources: [things], verbs: [get, list, watch]}}"#);
    assert_mentions(&w.reconciling("fn", "AccessDenied").await, &[&rule, "rbac.references"]);
    assert_eq!(w.aws.writes().len(), 0);
}

#[tokio::test]
async fn what_only_an_attachment_needs_holds_up_that_alone_and_its_loss_removes_nothing() {
    let w = World::start().await;
    w.apply("fn", with(inline("one"), json!({
        "references": [from_config_map("QUEUE", "queue.arn")],
        "eventSources": [{"name": "in", "eventSourceArn": "$(refs.QUEUE)"}],
        "permissions": [{"principal": "sqs.amazonaws.com", "sourceArn": "$(refs.QUEUE)"}, {"principal": "sns.amazonaws.com"}],
    }))).await;
    eventually("the other permission", async || {
        (w.aws.function("fn").is_some() && w.aws.statements("fn").len() == 1).then_some(())
    })
    .await;
    let status = w.until("fn", "the rest", |status| status["pendingChanges"].is_null()).await;
    assert_eq!(condition(&status, "ConfigSynced")["status"], "True");
    assert_eq!(condition(&status, "AttachmentsSynced")["reason"], "DependencyMissing");

    w.config_map("infra", json!({"queue.arn": w.aws.add_external(External::Queue, "jobs")})).await;
    w.ready("fn").await;
    w.aws.clear_calls();
    w.of("ConfigMap").delete("infra").await;
    w.reconciling("fn", "DependencyMissing").await;
    w.check("fn").await;

    assert_eq!(
        (w.aws.writes().len(), w.aws.mappings("fn").len(), w.aws.statements("fn").len()),
        (0, 1, 2)
    );
    w.delete("fn").await;
    w.gone("fn").await;
    assert_eq!(w.aws.mappings("fn"), [""; 0]);
}

#[tokio::test]
async fn grants_hold_for_a_role_as_it_is_resolved() {
    let w = World::start().await;
    let grant =
        json!({"namespaces": [w.namespace], "executionRoles": [ROLE], "functionNames": ["*"]});
    w.of(ACCOUNT).apply(&w.namespace, json!({"grants": [grant]})).await;
    w.apply("fn", with(inline("one"), json!({"accountRef": {"name": w.namespace}, "references": [from_config_map("ROLE", "role")], "role": "$(refs.ROLE)"}))).await;
    w.reconciling("fn", "DependencyMissing").await;
    w.config_map("infra", json!({"role": ROLE})).await;
    w.ready("fn").await;
    w.aws.clear_calls();

    w.config_map("infra", json!({"role": w.aws.add_role("admin")})).await;

    assert_mentions(&w.stalled("fn", "NotAllowed").await, &["role/admin"]);
    assert!(w.aws.calls().iter().all(|call| call.service == Service::Sts));
}

#[tokio::test]
async fn a_reference_that_cannot_work_stalls_with_the_cure() {
    let w = World::start().await;
    let namespace = json!({"name": "A", "objectRef": {"apiVersion": "v1", "kind": "Namespace", "name": "default", "fieldPath": "metadata.uid"}});
    for (references, words) in
        [(json!([]), "is not in spec.references"), (json!([namespace]), "is in no namespace")]
    {
        w.apply(
            "fn",
            with(inline("one"), json!({"references": references, "description": "$(refs.A)"})),
        )
        .await;
        assert_mentions(&w.stalled("fn", "InvalidSpec").await, &[words]);
    }
}

#[tokio::test]
async fn a_cluster_scoped_kind_is_read_and_followed_only_where_the_platform_lists_it() {
    let group = format!("g{}.example.com", fastrand::u32(..));
    define_things_in(&group, "Cluster").await;
    let listed =
        json!({"clusterReferences": [{"group": group, "kind": "Thing", "resource": "things"}]});
    let (w, unlisted) = tokio::join!(World::with_values(listed), World::start());
    let references = [from_thing("TEXT", &group, "status.text")];
    let spec =
        with(inline("one"), json!({"references": references, "description": "$(refs.TEXT)"}));
    w.apply("fn", spec.clone()).await;
    w.reconciling("fn", "DependencyMissing").await;

    for text in ["first", "second"] {
        put_thing(&w, &group, json!({"text": text})).await;
        let described = async || w.aws.running("fn").filter(|it| it["Description"] == text);
        eventually(text, described).await;
    }

    unlisted.apply("fn", spec).await;
    let refusal = unlisted.stalled("fn", "InvalidSpec").await;
    assert_mentions(&refusal, &[&format!("{group}/Thing"), "--cluster-references"]);
    for wrong in ["Role", "iam.aws.upbound.io/v1beta1/Role", "iam.aws.upbound.io/roles", "/Node"] {
        let answer = offline(&["run", "--cluster-references", wrong], "").await;
        assert_mentions(&answer.stderr, &["such as iam.aws.upbound.io/Role"]);
    }
}
