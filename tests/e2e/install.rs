//! The chart under real Helm, and the other ways to install.

use fake_aws::FakeAws;
use serde_json::{Value, json};
use testkit::chart::{self, CHART};
use testkit::*;

fn everything_on() -> Value {
    let on = json!({"enabled": true});
    with(
        chart::base_values(),
        json!({
            "podDisruptionBudget": on, "serviceMonitor": {"enabled": true, "labels": {"release": "prometheus"}},
            "prometheusRule": on, "dashboard": on, "managedRoles": {"permissionsBoundary": BOUNDARY},
            "networkPolicy": {"enabled": true, "metricsFrom": [{"namespaceSelector": {}}], "extraEgress": [{"ports": [{"port": 3128}]}]},
            "serviceAccount": {"annotations": {"eks.amazonaws.com/role-arn": ROLE}},
            "podLabels": {"team": "platform"}, "nodeSelector": {"kubernetes.io/os": "linux"},
            "tolerations": [{"operator": "Exists"}], "extraEnv": [{"name": "HTTPS_PROXY", "value": ""}],
        }),
    )
}

#[tokio::test]
async fn the_chart_lints_and_refuses_bad_values() {
    let helm = async |verb, values: Value| {
        run("helm", &[verb, CHART, "--values", "-"], &values.to_string()).await
    };
    helm("lint", everything_on()).await.ok();
    for (change, words) in [
        (json!({"image": null}), "build the Dockerfile"),
        (json!({"namespace": ["shop"]}), "namespace"),
        (json!({"resyncInterval": "0m0s"}), "resyncInterval"),
        (json!({"proxy": {"httpsProxy": "proxy.example:3128"}}), "https?://"),
        (json!({"defaultDeletionPolicy": "Orphan"}), "defaultDeletionPolicy"),
        (json!({"leaderElection": {"enabled": false}}), "or replicas=1"),
        (
            json!({"replicas": 1, "leaderElection": {"enabled": false}, "strategy": {"type": "RollingUpdate"}}),
            "or remove strategy",
        ),
    ] {
        assert_mentions(
            &helm("template", with(chart::base_values(), change)).await.error(),
            &[words],
        );
    }
    let chart = chart::documents(include_str!("../../charts/lambda-operator/Chart.yaml")).remove(0);
    assert_eq!(chart["appVersion"], env!("CARGO_PKG_VERSION"));
}

/// One cluster's life, with the cluster-wide RBAC that the other tests do not use.
#[tokio::test]
async fn a_release_is_installed_upgraded_and_uninstalled_with_functions_present() {
    let mut cluster = PrivateCluster::start().await;
    let aws = FakeAws::start().await;
    add_boundary(&aws, "lambda-operator-boundary");
    let values = with(everything_on(), json!({"serviceMonitor": null, "prometheusRule": null}));
    let container = chart::container(&chart::render("system", values.clone()).await);
    let admin = chart::documents(&std::fs::read_to_string(&cluster.kubeconfig).unwrap()).remove(0);
    let refusal = Operator::new(&container, admin, &aws.endpoint()).refusal().await;
    assert_mentions(&refusal, &["no CRD for LambdaFunction", "lambda-operator crds"]);

    let restricted = json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {
        "name": "system", "labels": {"pod-security.kubernetes.io/enforce": "restricted"},
    }});
    cluster.run("kubectl create -f -", &restricted.to_string()).await.ok();
    let install = format!("helm upgrade --install {RELEASE} {CHART} --namespace system --values -");
    cluster.run(&install, &values.to_string()).await.ok();
    the_pod_is_admitted_as_restricted(&cluster, values.clone()).await;

    let client = client_of(&cluster.kubeconfig).await;
    let kubeconfig = chart::kubeconfig(&client, &cluster.kubeconfig, "system").await;
    let mut operator = Operator::new(&container, kubeconfig, &aws.endpoint());
    operator.start().await;
    let ready = "kubectl wait --for=condition=Ready lfn/hello --timeout=60s";
    cluster.run("kubectl create secret generic hello --from-literal=greeting=Hi", "").await.ok();
    cluster.run("kubectl apply -f examples/hello.yaml", "").await.ok();
    cluster.run(ready, "").await.ok();
    let uid =
        cluster.run("kubectl get namespace kube-system -o jsonpath={.metadata.uid}", "").await.ok();
    assert_eq!(aws.function("hello").unwrap()["Tags"][OWNER_TAG], format!("{uid}/default/hello"));

    users_get_what_their_built_in_role_suggests(&cluster).await;
    flux_may_come_later(&cluster).await;

    cluster.restart_api_server().await;
    cluster
        .run(r#"kubectl patch secret hello -p {"stringData":{"greeting":"Again"}}"#, "")
        .await
        .ok();
    let greeting = || aws.running("hello").unwrap()["Environment"]["Variables"]["GREETING"].take();
    eventually("the new greeting", async || (greeting() == "Again").then_some(())).await;

    // As if the CRD were of an older release.
    let short_names =
        "kubectl get crd lambdafunctions.lambda-operator.dev -o jsonpath={.spec.names.shortNames}";
    let older = r#"[{"op":"remove","path":"/spec/names/shortNames"}]"#;
    cluster
        .run(
            &format!(
                "kubectl patch crd lambdafunctions.lambda-operator.dev --type=json -p {older}"
            ),
            "",
        )
        .await
        .ok();
    cluster.run(&install, &with(values, json!({"replicas": 3})).to_string()).await.ok();
    assert_eq!(cluster.run(short_names, "").await.ok(), r#"["lfn"]"#);

    cluster.run(&format!("helm uninstall {RELEASE} --namespace system"), "").await.ok();
    assert_mentions(&cluster.run("kubectl get lambdafunctions", "").await.ok(), &["hello"]);
    assert_eq!(
        cluster.run("kubectl get deployments --namespace system -o name", "").await.ok(),
        ""
    );
    assert_eq!((aws.function_names().len(), aws.count("DeleteFunction")), (1, 0));
}

async fn the_pod_is_admitted_as_restricted(cluster: &PrivateCluster, values: Value) {
    let mut template = chart::render("system", values)
        .await
        .into_iter()
        .find(|o| o["kind"] == "Deployment")
        .unwrap();
    let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "pod"}, "spec": template["spec"]["template"]["spec"].take()});
    cluster
        .run("kubectl create --namespace system --dry-run=server -f -", &pod.to_string())
        .await
        .ok();
}

async fn flux_may_come_later(cluster: &PrivateCluster) {
    let spec = zip_spec(json!({"sourceRef": {"kind": "Bucket", "name": "code"}}));
    let function = json!({"apiVersion": "lambda-operator.dev/v1alpha1", "kind": FUNCTION, "metadata": {"name": "early"}, "spec": spec});
    cluster.run("kubectl create -f -", &function.to_string()).await.ok();
    let says = async |words: &str| {
        let get = "kubectl get lambdafunction early -o wide";
        eventually(words, async || cluster.run(get, "").await.ok().contains(words).then_some(()))
            .await;
    };
    says("install Flux").await;

    cluster.run("kubectl create -f -", &testkit::flux::definitions().await).await.ok();
    cluster.run("kubectl wait --for=condition=Established crd --all", "").await.ok();
    let bucket = json!({"apiVersion": "source.toolkit.fluxcd.io/v1", "kind": "Bucket", "metadata": {"name": "code"}, "spec": testkit::flux::spec_of("Bucket")});
    cluster.run("kubectl create -f -", &bucket.to_string()).await.ok();
    says("Flux has not fetched").await;
}

async fn users_get_what_their_built_in_role_suggests(cluster: &PrivateCluster) {
    for role in ["view", "edit"] {
        cluster.run(&format!("kubectl create clusterrolebinding {role}er --clusterrole={role} --user={role}er"), "").await.ok();
    }
    let can = async |question: &str| {
        cluster.run(&format!("kubectl auth can-i {question}"), "").await.success
    };
    for question in [
        "list lambdafunctions --as=viewer",
        "list lambdafunctions --as=editer",
        "create lambdafunctions --as=editer",
    ] {
        eventually(question, async || can(question).await.then_some(())).await;
    }
    for question in [
        "create lambdafunctions --as=viewer",
        "update lambdafunctions --subresource=status --as=editer",
        "create awsaccounts --as=editer",
        "delete secrets --as=system:serviceaccount:system:lambda-operator",
    ] {
        assert!(!can(question).await, "{question}");
    }
}

#[tokio::test]
async fn a_release_for_some_namespaces_reads_no_secret_and_writes_no_object_in_another() {
    let (ours, theirs) = tokio::join!(World::without_operator(), World::without_operator());
    let system = system_namespace(&ours.namespace);
    let mut objects = chart::render(&system, json!({"namespaces": [ours.namespace]})).await;
    objects
        .retain(|object| object["kind"].as_str().unwrap().starts_with("ValidatingAdmissionPolicy"));
    let policy = json!({"apiVersion": "v1", "kind": "List", "items": objects});
    run("kubectl", &["create", "-f", "-"], &policy.to_string()).await.ok();
    ours.apply("fn", inline("one")).await;
    theirs.apply("fn", inline("one")).await;

    let operator = format!("--as=system:serviceaccount:{system}:{RELEASE}");
    let touch = ["label", "lambdafunction/fn", "a=b", "--dry-run=server", &operator];
    let refusal = eventually("the policy", async || {
        Some(kubectl(&theirs.namespace, &touch).await).filter(|o| !o.success)
    })
    .await;
    assert_mentions(&refusal.stderr, &["does not work in that namespace"]);
    kubectl(&ours.namespace, &touch).await.ok();
    ours.of(ACCOUNT).apply(&ours.namespace, json!({})).await;
    let widen = [
        "patch",
        "awsaccount",
        &ours.namespace,
        "--type=merge",
        "-p",
        r#"{"spec":{"grants":[{}]}}"#,
        &operator,
    ];
    assert_mentions(&kubectl(&ours.namespace, &widen).await.error(), &["never writes a spec"]);
    assert_mentions(
        &kubectl(&theirs.namespace, &["get", "secrets", &operator]).await.error(),
        &["forbidden"],
    );
}

/// The flags of the page's command for a cluster that has the CRDs already.
fn flags_to_take_over() -> &'static str {
    let flags = "--take-ownership --force-conflicts";
    assert_mentions(include_str!("../../README.md"), &[flags]);
    flags
}

#[tokio::test]
async fn helm_takes_over_the_crds_that_kubectl_has_applied() {
    let cluster = PrivateCluster::start().await;
    // As if they were of another release.
    let crds = offline(&["crds"], "").await.stdout.replace("- lfn\n", "- older\n");
    cluster.run("kubectl apply --server-side -f -", &crds).await.ok();
    let install = format!("helm install {RELEASE} {CHART} --values -");
    let values = chart::base_values().to_string();

    assert_mentions(&cluster.run(&install, &values).await.error(), &["ownership"]);
    cluster.run(&format!("{install} {}", flags_to_take_over()), &values).await.ok();

    let names =
        "kubectl get crd lambdafunctions.lambda-operator.dev -o jsonpath={.spec.names.shortNames}";
    assert_eq!(cluster.run(names, "").await.ok(), r#"["lfn"]"#);
}

#[tokio::test]
async fn install_yaml_gives_an_operator_that_works_and_that_helm_can_take_over() {
    let (cluster, aws) = tokio::join!(PrivateCluster::start(), FakeAws::start());
    aws.add_role("app");
    let folder = tempfile::TempDir::new().unwrap();
    for file in ["install.yaml", "examples/install/kustomization.yaml"] {
        let from = root().join(file);
        std::fs::copy(&from, folder.path().join(from.file_name().unwrap())).unwrap();
    }
    let built = run("kubectl", &["kustomize", folder.path().to_str().unwrap()], "").await.ok();
    cluster.run("kubectl apply --server-side -f -", &built).await.ok();
    cluster.run("kubectl wait --for=condition=Established crd --all", "").await.ok();

    let container = chart::container(&chart::documents(&built));
    assert_mentions(container["image"].as_str().unwrap(), &[".amazonaws.com/lambda-operator:"]);
    let client = client_of(&cluster.kubeconfig).await;
    let kubeconfig = chart::kubeconfig(&client, &cluster.kubeconfig, RELEASE).await;
    let mut operator = Operator::new(&container, kubeconfig, &aws.endpoint());
    operator.start().await;
    cluster.run("kubectl create -f -", &manifest("fn", inline("one")).to_string()).await.ok();
    cluster
        .run("kubectl wait --for=condition=Ready lambdafunction/fn --timeout=60s", "")
        .await
        .ok();
    assert_eq!(aws.function("fn").unwrap()["Tags"][OWNER_TAG], "production/default/fn");

    let install =
        format!("helm install {RELEASE} {CHART} -n {RELEASE} --values - {}", flags_to_take_over());
    cluster.run(&install, &chart::base_values().to_string()).await.ok();
}

/// It has a tighter budget for CEL, and checks every rule again at each write of a status.
#[tokio::test]
async fn the_chart_and_a_function_with_everything_work_on_the_oldest_kubernetes() {
    let (cluster, aws) = tokio::join!(PrivateCluster::oldest(), FakeAws::start());
    aws.add_role("app");
    let values = with(
        chart::base_values(),
        json!({"namespaces": ["default"], "podDisruptionBudget": {"enabled": true}}),
    );
    let install = format!("helm install {RELEASE} {CHART} --values -");
    cluster.run(&install, &values.to_string()).await.ok();
    cluster.run("kubectl wait --for=condition=Established crd --all", "").await.ok();
    let container = chart::container(&chart::render("default", values).await);
    let client = client_of(&cluster.kubeconfig).await;
    let kubeconfig = chart::kubeconfig(&client, &cluster.kubeconfig, "default").await;
    let mut operator = Operator::new(&container, kubeconfig, &aws.endpoint());
    operator.start().await;

    cluster.run("kubectl create -f -", &manifest("fn", everything(&aws)).to_string()).await.ok();

    cluster
        .run("kubectl wait --for=condition=Ready lambdafunction/fn --timeout=80s", "")
        .await
        .ok();
    cluster.run("kubectl create --dry-run=server -f examples -f examples/accounts", "").await.ok();
    let wrong = manifest("wrong", with(inline("one"), json!({"handler": null})));
    assert_mentions(
        &cluster.run("kubectl create -f -", &wrong.to_string()).await.error(),
        &["handler"],
    );
}
