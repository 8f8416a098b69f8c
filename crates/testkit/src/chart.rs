//! The chart, as the way in which tests run the operator.
//!
//! No Pod can run here. So a test's operator is a process with the chart's service account, RBAC,
//! arguments and environment: a missing rule or a wrong flag fails a test.

use fake_aws::REGION;
use k8s_openapi::api::authentication::v1::TokenRequest;
use k8s_openapi::api::core::v1::ServiceAccount;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind, PostParams};
use kube::{Api, Client};
use serde_json::{Value, json};

use super::{CLUSTER_ID, run, system_namespace, with};

pub const CHART: &str = "charts/lambda-operator";
pub const RELEASE: &str = "lambda-operator";

pub fn base_values() -> Value {
    json!({"image": {"repository": "registry.example/lambda-operator"}, "aws": {"region": REGION}})
}

pub fn documents(yaml: &str) -> Vec<Value> {
    serde_saphyr::from_multiple(yaml).unwrap()
}

pub async fn render(namespace: &str, values: Value) -> Vec<Value> {
    let args = ["template", RELEASE, CHART, "--namespace", namespace, "--values", "-"];
    documents(&run("helm", &args, &with(base_values(), values).to_string()).await.ok())
}

/// The first object of a kind.
pub fn find<'a>(objects: &'a [Value], kind: &str) -> &'a Value {
    objects.iter().find(|object| object["kind"] == kind).unwrap()
}

/// The operator's container in a rendered chart.
pub fn container(objects: &[Value]) -> Value {
    find(objects, "Deployment")["spec"]["template"]["spec"]["containers"][0].clone()
}

/// Creates the service account and RBAC of a release for this namespace, and for any in `values`.
/// Returns its container.
pub async fn install(client: &Client, namespace: &str, values: Value) -> Value {
    let ours = json!({
        "namespaces": [], "clusterId": CLUSTER_ID, "log": {"level": "debug"},
        "aws": {"quotaPercent": 10_000}, "driftInterval": "0s",
        "crds": {"install": false}, "rbac": {"aggregate": false},
    });
    let mut values = with(ours, values);
    values["namespaces"].as_array_mut().unwrap().push(namespace.into());
    let objects = render(&system_namespace(namespace), values).await;
    for object in &objects {
        let kind = object["kind"].as_str().unwrap();
        let group = match kind {
            "ServiceAccount" => "",
            _ if kind.contains("Role") => "rbac.authorization.k8s.io",
            _ => continue,
        };
        let resource = ApiResource::from_gvk(&GroupVersionKind::gvk(group, "v1", kind));
        let api: Api<DynamicObject> = match object["metadata"]["namespace"].as_str() {
            Some(namespace) => Api::namespaced_with(client.clone(), namespace, &resource),
            None => Api::all_with(client.clone(), &resource),
        };
        let object = serde_json::from_value(object.clone()).unwrap();
        api.create(&PostParams::default(), &object).await.unwrap();
    }
    container(&objects)
}

/// The administrator's kubeconfig, with the token of the release's service account in its place.
pub async fn kubeconfig(client: &Client, admin_kubeconfig: &str, namespace: &str) -> Value {
    let accounts = Api::<ServiceAccount>::namespaced(client.clone(), namespace);
    let request = TokenRequest::default();
    let answer =
        accounts.create_token_request(RELEASE, &PostParams::default(), &request).await.unwrap();
    let mut config = documents(&std::fs::read_to_string(admin_kubeconfig).unwrap()).remove(0);
    config["users"][0]["user"] = json!({"token": answer.status.unwrap().token});
    config
}
