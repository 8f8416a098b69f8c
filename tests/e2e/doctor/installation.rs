//! What `doctor` says of the installation: its CRDs, RBAC, Pods and credentials.

use serde_json::{Value, json};
use testkit::*;

use super::{Installed, Report};

#[tokio::test]
async fn someone_who_may_not_find_the_operator_is_not_judged_in_its_place() {
    let it = Installed::running().await;
    let mut config = chart::documents(&std::fs::read_to_string(kubeconfig()).unwrap()).remove(0);
    config["users"][0]["user"]["as"] = json!("visitor");
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, config.to_string()).unwrap();

    let report = it.doctor(&["--kubeconfig", file.path().to_str().unwrap()]).await;

    assert_eq!(report.at("fatal"), "");
    assert_mentions(&report.at("unknown"), &["where it is installed, so nothing more is checked"]);
}

#[tokio::test]
async fn a_leader_whose_credentials_do_not_work_is_fatal_until_they_do() {
    let mut it = Installed::with(json!({})).await;
    let file = tempfile::NamedTempFile::new().unwrap();
    let token = "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE";
    let (_, accepted) = it.w.operator.env.iter().find(|(name, _)| name == token).unwrap().clone();
    std::fs::write(&file, SECRET).unwrap();
    it.w.operator.set(token, file.path().to_str().unwrap());
    it.start().await;

    assert_mentions(
        &it.doctor(&[]).await.at("fatal"),
        &["identity: it could not read", "trust policy"],
    );

    std::fs::copy(accepted, &file).unwrap();
    eventually("a cure", async || it.doctor(&[]).await.at("fatal").is_empty().then_some(())).await;
}

#[tokio::test]
async fn the_loss_of_any_rule_of_the_chart_is_found() {
    let it = Installed::running().await;
    flux::SourceController::start().await;
    it.w.deploy("fn", with(inline("one"), json!({"outputs": {"configMapName": "out"}}))).await;
    it.w.apply("git", flux::from("GitRepository", "")).await;
    let name = format!("{RELEASE}:{}", it.system);
    let granted = [
        (&it.system, format!("clusterrole/{name}")),
        (&it.w.namespace, format!("role/{name}")),
        (&it.system, format!("role/{name}:lease")),
    ];
    for (namespace, role) in &granted {
        let json = kubectl(namespace, &["get", role, "-o", "jsonpath={.rules}"]).await.ok();
        let rules: Vec<Value> = serde_json::from_str(&json).unwrap();
        let set = async |rules: &[Value]| {
            let patch = json!({"rules": rules}).to_string();
            kubectl(namespace, &["patch", role, "--type=merge", "-p", &patch]).await.ok();
        };
        for (index, rule) in rules.iter().enumerate() {
            set(&[&rules[..index], &rules[index + 1..]].concat()).await;
            let report = it.doctor(&[]).await;
            let verb = rule["verbs"][0].as_str().unwrap();
            let resource = format!("resources: [{}]", rule["resources"][0].as_str().unwrap());
            assert_mentions(
                &(report.at("fatal") + &report.at("warning")),
                &["RBAC: ", verb, &resource],
            );
        }
        set(&rules).await;
    }
    assert!(!it.doctor(&[]).await.at("fatal").contains("RBAC"));
}

#[tokio::test]
async fn an_operator_that_is_not_at_work_is_fatal_and_its_pods_say_why() {
    let it = Installed::with(json!({})).await;
    let container = |more: Value| {
        let base = json!({"name": "operator", "image": "ours:1", "imageID": "", "ready": false, "restartCount": 1});
        json!({"containerStatuses": [with(base, more)]})
    };
    let ended = |how: Value| {
        container(json!({"lastState": {"terminated": with(json!({"exitCode": 1}), how)}}))
    };
    for (name, status) in [
        ("cpu", ended(json!({"message": "exec /lambda-operator: exec format error\n"}))),
        ("region", ended(json!({"message": "listening\nerror: no AWS region is configured\n"}))),
        ("memory", ended(json!({"reason": "OOMKilled"}))),
        ("pull", container(json!({"state": {"waiting": {"reason": "ImagePullBackOff"}}}))),
        (
            "node",
            json!({"conditions": [{"type": "PodScheduled", "status": "False", "message": "0/3 nodes"}]}),
        ),
    ] {
        it.add_pod(name, json!([]), status).await;
    }

    let report = it.doctor(&[]).await;

    assert_mentions(&report.at("fatal"), &["is not at work"]);
    assert_mentions(
        &report.at("warning"),
        &[
            "Pod cpu has an image for another CPU",
            "Pod region ended with status 1, saying: error: no AWS region",
            "Pod memory ran out of memory",
            "Pod pull cannot pull ours:1",
            "Pod node has no node: 0/3 nodes",
            "was given no AWS credentials",
        ],
    );
    assert_mentions(&report.at("unknown"), &["as whom it calls AWS"]);
}

#[tokio::test]
async fn a_pod_that_is_older_than_its_role_is_to_be_recreated() {
    let role = "arn:aws:iam::111122223333:role/lambda-operator";
    let mut it = Installed::with(
        json!({"serviceAccount": {"annotations": {"eks.amazonaws.com/role-arn": role}}}),
    )
    .await;
    let of_the_node = it.w.aws.instance_credentials(&it.w.aws.add_assumable_role("nodes", None));
    it.w.operator.use_pod_identity(of_the_node).await;
    it.start().await;
    it.add_pod("old", json!([]), json!({})).await;
    it.add_pod("new", json!([{"name": "AWS_ROLE_ARN", "value": role}]), json!({})).await;

    let report = it.doctor(&[]).await;

    assert_mentions(&report.at("fatal"), &["Pod old lacks", "kubectl rollout restart"]);
    assert_mentions(&report.at("warning"), &["its node's role"]);
}

#[tokio::test]
async fn a_cluster_is_checked_from_before_the_installation_to_a_second_release() {
    let nowhere = Report::of(&offline(&["doctor", "-o", "json"], "").await);
    assert_mentions(&nowhere.at("fatal"), &["cluster: none is configured"]);
    let (cluster, aws) = tokio::join!(PrivateCluster::start(), fake_aws::FakeAws::start());
    let doctor = async || {
        let endpoint = aws.endpoint();
        let env = [
            ("KUBECONFIG", &*cluster.kubeconfig),
            ("AWS_ENDPOINT_URL", &endpoint),
            ("AWS_REGION", "eu-west-1"),
        ];
        Report::of(&command(&["doctor", "-o", "json"], &env, b"").await)
    };
    let apply = async |line: &str, stdin: &str| cluster.run(line, stdin).await.ok();
    assert_mentions(
        &doctor().await.at("fatal"),
        &["the cluster lacks lambdafunctions", "lambda-operator crds"],
    );

    apply("kubectl apply --server-side -f crds", "").await;
    let older = r#"[{"op":"remove","path":"/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/licenseInfo"}]"#;
    apply(
        &format!("kubectl patch crd lambdalayers.lambda-operator.dev --type=json -p {older}"),
        "",
    )
    .await;
    apply("kubectl annotate crd awsaccounts.lambda-operator.dev helm.sh/resource-policy-", "")
        .await;
    apply("kubectl create configmap argocd-cm", "").await;
    let report = doctor().await;
    assert_eq!(report.at("fatal"), "");
    assert_mentions(
        &report.at("warning"),
        &["lacks spec.licenseInfo", "helm.sh/resource-policy", "for healthy", "no Deployment"],
    );

    apply("kubectl patch configmap argocd-cm --patch-file examples/argocd/health.yaml", "").await;
    let values = with(chart::base_values(), json!({"crds": {"install": false}}));
    for (release, selector) in [("a", "shard=a"), ("b", "shard=b"), ("c", "shard=a")] {
        let values = with(values.clone(), json!({"selector": selector})).to_string();
        apply(&format!("helm install {release} {} --values -", chart::CHART), &values).await;
    }
    for shard in ["a", "z"] {
        let labels = json!({"metadata": {"labels": {"shard": shard}}});
        apply("kubectl create -f -", &with(manifest(shard, inline("one")), labels).to_string())
            .await;
    }
    let report = doctor().await;
    assert_mentions(&report.at("warning"), &["no operator works on default/z, so"]);
    assert_mentions(&report.at("ok"), &["Argo CD: it has the health checks"]);
    let fatal = report.at("fatal");
    assert_eq!(fatal.matches("work on the same objects").count(), 1);
    assert_mentions(&fatal, &["default/a-lambda-operator and default/c-lambda-operator"]);
}
