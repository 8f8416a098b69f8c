//! `lambda-operator doctor`, on installations that are sound and on broken ones.

use std::collections::BTreeSet;

use fake_aws::{Call, Service};
use serde_json::{Value, json};
use testkit::*;

use crate::iam::{ARGUMENTS, change_and_delete, deploy_every_feature, under_pod_identity};

/// A world whose release has its Deployment too, and whose operator has a role with a policy.
struct Installed {
    w: World,
    system: String,
    role: String,
    /// The template of the Deployment's Pods.
    pod: Value,
}

impl Installed {
    async fn with(values: Value) -> Self {
        let mut w = World::installed_with(values.clone()).await;
        let system = system_namespace(&w.namespace);
        let ours = json!({"namespaces": [w.namespace], "clusterId": CLUSTER_ID});
        let objects = chart::render(&system, with(ours, values)).await;
        let deployment = objects.iter().find(|object| object["kind"] == "Deployment").unwrap();
        run("kubectl", &["create", "-f", "-"], &deployment.to_string()).await.ok();
        let aws = w.aws.clone();
        let role = under_pod_identity(&mut w, &aws, ARGUMENTS).await;
        Self { w, system, role, pod: deployment["spec"]["template"].clone() }
    }

    async fn running() -> Self {
        let mut this = Self::with(json!({})).await;
        this.start().await;
        this
    }

    async fn start(&mut self) {
        self.w.operator.start().await;
        let lease = ["get", "lease", RELEASE, "-o", "yaml"];
        let says_who = async || kubectl(&self.system, &lease).await.stdout.find("aws-identity");
        eventually("the identity on the Lease", says_who).await;
    }

    async fn doctor(&self, more: &[&str]) -> Report {
        let args = [&["doctor", "-o", "json", "-n", &self.system], more].concat();
        Report::of(&self.w.command(&args, "").await)
    }

    /// No kubelet runs, so the test says how the Pod is.
    async fn add_pod(&self, name: &str, variables: Value, status: Value) {
        let mut pod = with(
            self.pod.clone(),
            json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}}),
        );
        pod["spec"]["containers"][0]["env"] = variables;
        run("kubectl", &["create", "-n", &self.system, "-f", "-"], &pod.to_string()).await.ok();
        let patch = json!({"status": status}).to_string();
        let args = ["patch", "pod", name, "--subresource=status", "--type=merge", "-p", &patch];
        kubectl(&self.system, &args).await.ok();
    }
}

struct Report(Vec<Value>);

impl Report {
    #[track_caller]
    fn of(answer: &Answer) -> Self {
        let output: Value = serde_json::from_str(&answer.stdout).expect(&answer.stderr);
        let report = Self(output["findings"].as_array().unwrap().clone());
        assert_eq!(answer.code, i32::from(!report.at("fatal").is_empty()), "{output:#}");
        for finding in &report.0 {
            let has_a_cure = finding["cure"].as_str().is_some_and(|cure| !cure.is_empty());
            assert_eq!(has_a_cure, finding["level"] != "ok", "{finding}");
        }
        assert!(!answer.stdout.contains(SECRET));
        report
    }

    /// The findings of one level, a line for each.
    fn at(&self, level: &str) -> String {
        let text = |it: &Value, key: &str| it[key].as_str().unwrap_or_default().to_owned();
        let line = |it| {
            format!("{}: {} -> {}\n", text(it, "subject"), text(it, "message"), text(it, "cure"))
        };
        self.0.iter().filter(|finding| finding["level"] == level).map(line).collect()
    }

    #[track_caller]
    fn assert_sound(&self) {
        assert_eq!(["fatal", "warning", "unknown"].map(|level| self.at(level)).concat(), "");
    }
}

/// A right as the doctor asks for it, with examples for a version's number and a mapping's id.
fn generalized(action: &str, resource: &str) -> String {
    let changing = regex::Regex::new(r"((?:function|layer):[\w-]+):\d+$|(mapping):.*").unwrap();
    format!("{action} on {}", changing.replace(resource, "$1$2:ANY"))
}

fn asked_for(call: &Call) -> Vec<String> {
    let members = call.body.as_object().unwrap().iter();
    let resources = members.filter(|(key, _)| key.starts_with("ResourceArns."));
    let action = call.body["ActionNames.member.1"].as_str().unwrap();
    resources.map(|(_, resource)| generalized(action, resource.as_str().unwrap())).collect()
}

#[tokio::test]
async fn a_sound_installation_passes_unchanged_and_every_right_that_it_uses_is_asked_for() {
    let queue = "arn:aws:sqs:eu-west-1:111122223333:lambda-operator-events";
    let mut it = Installed::with(json!({"driftInterval": "1s", "eventsQueue": queue})).await;
    it.w.aws.send_events_to(&it.w.aws.add_queue("lambda-operator-events"));
    it.start().await;
    let w = &it.w;
    it.doctor(&[]).await.assert_sound();
    let names = deploy_every_feature(w, &w.aws).await;
    let everything = ["get", "lambda,configmaps,secrets", "-o", "yaml"];
    let before = kubectl(&w.namespace, &everything).await.ok();

    let report = it.doctor(&[]).await;

    report.assert_sound();
    assert_mentions(
        &report.at("ok"),
        &["9 of 9", "assumed-role/lambda-operator/", &format!("{} has the", it.role)],
    );
    assert_eq!(kubectl(&w.namespace, &everything).await.ok(), before);
    let text = w.command(&["doctor", "-n", &it.system], "").await.stdout;
    assert_mentions(
        &text,
        &["ok       cluster: Kubernetes v1.", "fatal: 0; warnings: 0; could not tell: 0"],
    );

    change_and_delete(w, &names).await;
    let (doctors, operators): (Vec<_>, Vec<_>) =
        w.aws.all_calls().into_iter().partition(|call| call.access_key == USER);
    assert!(doctors.iter().all(|call| [Service::Sts, Service::Iam].contains(&call.service)));
    let simulations = doctors.iter().filter(|call| call.operation == "SimulatePrincipalPolicy");
    let asked: BTreeSet<_> = simulations.flat_map(asked_for).collect();
    let used = operators.iter().flat_map(Call::rights);
    let used: BTreeSet<_> = used.map(|right| generalized(&right.action, &right.resource)).collect();
    assert!(used.len() > 80 && used.contains("lambda:ListFunctions on *"));
    assert_eq!(&used - &asked, BTreeSet::new());
}

#[tokio::test]
async fn a_right_that_an_object_needs_is_named_with_the_object() {
    let it = Installed::running().await;
    let w = &it.w;
    w.deploy("sound", inline("one")).await;
    w.config_map("infra", json!({"role": w.aws.add_role("admin")})).await;
    let field =
        json!({"apiVersion": "v1", "kind": "ConfigMap", "name": "infra", "fieldPath": "data.role"});
    let late =
        json!({"role": "$(refs.ROLE)", "references": [{"name": "ROLE", "objectRef": field}]});
    w.apply("bold", with(inline("one"), late)).await;
    w.apply("asleep", with(inline("one"), json!({"kmsKeyArn": kms_key(2), "suspend": true}))).await;

    let fatal = it.doctor(&[]).await.at("fatal");
    assert_eq!(fatal.lines().count(), 1, "{fatal}");
    assert_mentions(
        &fatal,
        &["iam:PassRole on arn:aws:iam::111122223333:role/admin", "/bold ->", "--role-prefix"],
    );

    w.of("ConfigMap").delete("infra").await;
    let report = it.doctor(&[]).await;
    assert_eq!(report.at("fatal"), "");
    assert_mentions(&report.at("unknown"), &["could not tell all that", "/bold needs"]);

    let policy = policy::printed(&format!("operator {ARGUMENTS}")).await.to_string();
    let without_list = serde_json::from_str(&policy.replace("ListFunctions", "Other")).unwrap();
    w.aws.put_role("lambda-operator", json!({}), without_list);
    let report = it.doctor(&[]).await;
    assert_eq!(report.at("fatal"), "");
    assert_mentions(&report.at("warning"), &["lambda:ListFunctions"]);

    let mut narrowed = policy::printed(&format!("operator {ARGUMENTS}")).await;
    let statements = narrowed["Statement"].as_array_mut().unwrap();
    statements[0]["Condition"] = json!({"StringEquals": {"aws:ResourceTag/team": "shop"}});
    statements.push(json!({"Effect": "Deny", "Action": "iam:*", "Resource": "*"}));
    w.aws.put_role("lambda-operator", json!({}), narrowed);
    let report = it.doctor(&[]).await;
    assert_mentions(&report.at("unknown"), &["lambda:CreateFunction", "aws:ResourceTag/team"]);
    assert_mentions(&report.at("fatal"), &["is denied iam:PassRole", "remove the Deny"]);
}

#[tokio::test]
async fn what_it_may_not_ask_is_neither_passed_nor_fatal() {
    let it = Installed::running().await;
    it.w.deploy("fn", inline("one")).await;
    let assert_unknown = |report: Report, words: &[&str]| {
        assert_eq!(report.at("fatal"), "");
        assert!(!report.at("ok").contains("rights:"));
        assert_mentions(&report.at("unknown"), words);
    };

    it.w.aws.on("SimulatePrincipalPolicy").times(1).deny();
    assert_unknown(it.doctor(&[]).await, &["could not tell what", "iam:SimulatePrincipalPolicy"]);
    it.w.aws.on("SimulatePrincipalPolicy").times(1).reply_empty();
    assert_unknown(it.doctor(&[]).await, &["could not tell what"]);
    it.w.aws.on("GetRole").times(1).server_error();
    assert_unknown(it.doctor(&[]).await, &["InternalFailure", "run doctor again"]);
    let elsewhere = it.doctor(&["--role", "arn:aws:iam::444455556666:role/lambda-operator"]).await;
    assert_unknown(elsewhere, &["your credentials are for account 111122223333"]);
    let args = ["doctor", "-o", "json", "-n", &it.system];
    let signed_out = it.w.command_with(&[("AWS_ACCESS_KEY_ID", "")], &args, "").await;
    assert_unknown(Report::of(&signed_out), &["no AWS credentials"]);

    // The operator's own service account may read no Deployment and no CRD.
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, it.w.operator.kubeconfig.to_string()).unwrap();
    let as_operator =
        ["--kubeconfig", file.path().to_str().unwrap(), "--namespaces", &it.w.namespace];
    let variables = [("LAMBDA_OPERATOR_CLUSTER_ID", CLUSTER_ID)];
    let report =
        Report::of(&it.w.command_with(&variables, &[&args[..], &as_operator].concat(), "").await);
    assert_eq!(report.at("fatal"), "");
    assert_mentions(&report.at("unknown"), &["where it is installed", "whether lambdalayers"]);
    assert_mentions(&report.at("ok"), &["your user may do all", "would call AWS as", "rights:"]);
}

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
async fn an_accounts_role_is_checked_for_trust_and_for_its_own_rights() {
    let it = Installed::running().await;
    let w = &it.w;
    let agent = json!([{"name": "AWS_CONTAINER_CREDENTIALS_FULL_URI", "value": "agent"}]);
    it.add_pod("pod-1", agent, json!({})).await;
    let (other, spec) = crate::accounts::shop(w);
    let printed = policy::printed("--account 444455556666 --role-prefix shop-").await;
    other.put_role(
        "lambda-operator-shop",
        printed["trust-account"].clone(),
        printed["operator"].clone(),
    );
    crate::accounts::put_account(w, json!({})).await;
    w.apply(
        "shop-fn",
        with(spec, json!({"kmsKeyArn": "arn:aws:kms:eu-central-1:444455556666:key/1"})),
    )
    .await;
    w.of(ACCOUNT).reconciling(&w.namespace, "AccessDenied").await;

    let report = it.doctor(&[]).await;
    assert_mentions(&report.at("fatal"), &[&format!("account: {}", w.namespace), "trust policy"]);
    assert_mentions(&report.at("unknown"), &["credentials for account 444455556666"]);

    let trust = json!({"Statement": {
        "Effect": "Allow", "Action": "sts:*", "Principal": {"AWS": [it.role, "arn:aws:iam::111122223333:user/test"]},
    }});
    other.put_role("lambda-operator-shop", trust, printed["operator"].clone());
    w.of(ACCOUNT).resync(&w.namespace).await;
    let fatal = it.doctor(&[]).await.at("fatal");
    assert_eq!(fatal.lines().count(), 1, "{fatal}");
    assert_mentions(&fatal, &["role/lambda-operator-shop may not call kms:CreateGrant"]);

    w.aws.put_role("lambda-operator", json!({}), crate::released::policy_of_first_release());
    assert_mentions(&it.doctor(&[]).await.at("fatal"), &["may not call sts:TagSession"]);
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

#[tokio::test]
async fn the_rights_for_a_managed_role_are_judged_under_its_boundary() {
    let mut it = Installed::with(crate::roles::values()).await;
    it.w.allow_managed_roles();
    it.start().await;
    it.w.apply("fn", managed(inline("one"), json!({}))).await;
    assert_mentions(&it.w.reconciling("fn", "AccessDenied").await, &["policy managed-roles"]);
    let lacking = it.doctor(&[]).await.at("fatal");
    assert_mentions(
        &lacking,
        &["iam:CreateRole", "/lambda-operator/lfn-fn-", "policy managed-roles"],
    );

    let policy = policy::printed(crate::roles::ARGUMENTS).await;
    let joined = policy::joined(policy["operator"].clone(), policy["managed-roles"].clone());
    it.w.aws.put_role("lambda-operator", policy["trust-pod-identity"].clone(), joined);
    it.w.check("fn").await;
    it.w.ready("fn").await;
    it.doctor(&[]).await.assert_sound();
}

#[tokio::test]
async fn the_rights_for_triggers_are_asked_for_only_where_there_are_some() {
    let mut it = Installed::with(json!({"triggers": {"enabled": true}})).await;
    it.w.allow_triggers();
    it.start().await;
    it.doctor(&[]).await.assert_sound();
    it.w.of(API).apply("shop", full_api(&it.w.aws)).await;
    it.w.apply("fn", with(inline("one"), triggers())).await;
    assert_mentions(&it.w.of(API).reconciling("shop", "AccessDenied").await, &["policy triggers"]);
    let lacking = it.doctor(&[]).await.at("fatal");
    let actions = [
        "scheduler:CreateSchedule",
        "events:PutRule",
        "sns:Subscribe",
        "s3:PutBucketNotification",
        "apigateway:POST",
    ];
    assert_mentions(&lacking, &actions);
    assert_mentions(&lacking, &["policy triggers"]);

    let grant = async |more| {
        let policy = policy::printed(&format!("{ARGUMENTS} {more}")).await;
        let joined = policy::joined(policy["operator"].clone(), policy["triggers"].clone());
        it.w.aws.put_role("lambda-operator", policy["trust-pod-identity"].clone(), joined);
        it.w.of(API).check("shop").await;
        it.w.check("fn").await;
    };
    grant("").await;
    it.w.until("fn", "the cure", |status| status.to_string().contains("--role-prefix")).await;
    assert_mentions(&it.doctor(&[]).await.at("fatal"), &["iam:PassRole", "role/scheduler"]);
    grant("--role-prefix scheduler").await;
    it.w.ready("fn").await;
    it.doctor(&[]).await.assert_sound();
}
