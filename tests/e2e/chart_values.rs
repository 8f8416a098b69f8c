//! What the chart's values do to its objects.

use serde_json::{Value, json};
use testkit::chart::{self, CHART, find};
use testkit::*;

fn pod(objects: &[Value]) -> Value {
    find(objects, "Deployment")["spec"]["template"]["spec"].clone()
}

#[tokio::test]
async fn the_values_of_a_platform_team_reach_objects_that_the_api_server_takes() {
    let w = World::without_operator().await;
    let on = json!({"enabled": true});
    let values = json!({
        "fullnameOverride": "lambdas", "commonLabels": {"team": "platform", "app.kubernetes.io/name": "mine"},
        "crds": {"install": false}, "port": 9443, "networkPolicy": {"enabled": true, "metricsFrom": [{"podSelector": {}}]},
        "dashboard": on, "podDisruptionBudget": on, "hostNetwork": true, "runtimeClassName": "gvisor",
        "proxy": {"httpsProxy": "http://proxy.example:3128/", "noProxy": ".internal, 10.0.0.0/8,"},
        "extraVolumes": [{"name": "ca", "configMap": {"name": "ca"}}],
        "extraVolumeMounts": [{"name": "ca", "mountPath": "/etc/ssl/certs/ca.crt", "subPath": "ca.crt"}],
        "extraEnvFrom": [{"secretRef": {"name": "proxy"}}], "dnsConfig": {"options": [{"name": "ndots", "value": "1"}]},
        "hostAliases": [{"ip": "192.0.2.1", "hostnames": ["proxy.example"]}], "revisionHistoryLimit": 0,
        "strategy": {"rollingUpdate": {"maxSurge": 0}}, "deploymentAnnotations": {"a": "b"},
        "service": {"ipFamilyPolicy": "PreferDualStack", "annotations": {"c": "d"}},
        "serviceAccount": {"labels": {"e": "f"}}, "podSecurityContext": {"fsGroup": 1},
        "extraObjects": [{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "more"}, "stringData": {"a": "{{ b }}"}}],
    });
    let objects = chart::render(&w.namespace, values).await;
    let list = json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string();
    run("kubectl", &["create", "--dry-run=server", "-f", "-"], &list).await.ok();

    for object in objects.iter().filter(|object| object["kind"] != "Secret") {
        assert!(object["metadata"]["name"].as_str().unwrap().starts_with("lambdas"));
        let labels = &object["metadata"]["labels"];
        assert_eq!([&labels["team"], &labels["app.kubernetes.io/name"]], ["platform", RELEASE]);
    }
    for (kind, pointer, expected) in [
        ("Deployment", "/metadata/annotations/a", json!("b")),
        ("Deployment", "/spec/revisionHistoryLimit", json!(0)),
        ("Deployment", "/spec/strategy/rollingUpdate/maxSurge", json!(0)),
        ("Service", "/metadata/annotations/c", json!("d")),
        ("Service", "/spec/ipFamilyPolicy", json!("PreferDualStack")),
        ("Service", "/spec/ports/0/port", json!(9443)),
        ("ServiceAccount", "/metadata/labels/e", json!("f")),
        ("ConfigMap", "/metadata/labels/grafana_dashboard", json!("1")),
        ("Secret", "/stringData/a", json!("{{ b }}")),
        ("NetworkPolicy", "/spec/ingress/0/ports/0/port", json!(9443)),
        ("NetworkPolicy", "/spec/egress/3/ports/0/port", json!(3128)),
    ] {
        assert_eq!(find(&objects, kind).pointer(pointer), Some(&expected), "{kind} {pointer}");
    }
    let no_proxy = ".internal,10.0.0.0/8,169.254.170.23,fd00:ec2::23,169.254.169.254,fd00:ec2::254";
    for (pointer, expected) in [
        ("/dnsPolicy", json!("ClusterFirstWithHostNet")),
        ("/dnsConfig/options/0/name", json!("ndots")),
        ("/hostAliases/0/ip", json!("192.0.2.1")),
        ("/runtimeClassName", json!("gvisor")),
        ("/securityContext/fsGroup", json!(1)),
        ("/securityContext/runAsNonRoot", json!(true)),
        ("/volumes/0/name", json!("ca")),
        ("/containers/0/volumeMounts/0/subPath", json!("ca.crt")),
        ("/containers/0/envFrom/0/secretRef/name", json!("proxy")),
        ("/containers/0/args/1", json!("--http-addr=[::]:9443")),
        ("/containers/0/ports/0/containerPort", json!(9443)),
        ("/containers/0/env/3", json!({"name": "NO_PROXY", "value": no_proxy})),
    ] {
        assert_eq!(pod(&objects).pointer(pointer), Some(&expected), "{pointer}");
    }
}

#[tokio::test]
async fn an_objects_own_labels_win_unless_something_selects_by_the_charts() {
    let labels = json!({"app.kubernetes.io/instance": "theirs"});
    let own = json!({"enabled": true, "labels": labels});
    let values = json!({
        "serviceMonitor": own, "prometheusRule": own, "service": {"labels": labels}, "podLabels": labels,
    });
    let objects = chart::render("system", values).await;

    let instance =
        |object: &Value| object["metadata"]["labels"]["app.kubernetes.io/instance"].clone();
    let of_kinds =
        ["ServiceMonitor", "PrometheusRule", "Service"].map(|it| instance(find(&objects, it)));
    assert_eq!(of_kinds, ["theirs", "theirs", RELEASE]);
    assert_eq!(instance(&find(&objects, "Deployment")["spec"]["template"]), RELEASE);
}

/// That brings none of today's defaults, which is as if each later value were null.
#[tokio::test]
async fn an_upgrade_that_reuses_the_first_releases_values_gives_the_same_pod() {
    let released = include_str!("../released/9f500aa/interface.txt");
    let on = json!({"enabled": true});
    let mut values = with(chart::base_values(), json!({"networkPolicy": on, "serviceMonitor": on}));
    let today = chart::render("system", values.clone()).await;
    let defaults =
        chart::documents(include_str!("../../charts/lambda-operator/values.yaml")).remove(0);
    for key in defaults.as_object().unwrap().keys() {
        if !released.contains(&format!("chart value .{key} is")) {
            values[key] = Value::Null;
        }
    }

    let args = ["template", RELEASE, CHART, "--namespace", "system", "--values", "-"];
    let reused = chart::documents(&run("helm", &args, &values.to_string()).await.ok());

    assert!(values.as_object().unwrap().len() > 15);
    assert_eq!((pod(&reused), reused.len()), (pod(&today), today.len()));
}

#[tokio::test]
async fn what_helm_renders_passes_validate_and_diff() {
    let w = World::start().await;
    let function = manifest("fn", inline("def handler(event, context): pass"));
    let values = with(
        chart::base_values(),
        json!({"dashboard": {"enabled": true}, "extraObjects": [function]}),
    );
    let rendered =
        run("helm", &["template", CHART, "--values", "-"], &values.to_string()).await.ok();

    let report = offline(&["validate", "--strict", "-f", "-"], &rendered).await;
    assert_eq!(report.code, 0, "{}", report.stdout);
    assert_mentions(&report.stdout, &["objects checked: 1;"]);
    assert_mentions(
        &w.command(&["diff", "-f", "-"], &rendered).await.stdout,
        &["1 of 1 objects differ"],
    );
}

#[tokio::test]
async fn an_extra_argument_wins_over_the_charts_own() {
    let w = World::with_values(json!({"extraArgs": ["--cluster-id=other"]})).await;
    assert_eq!(w.operator.lines("started")[0]["cluster_id"], "other");
}
