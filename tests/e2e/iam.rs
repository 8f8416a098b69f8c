//! `lambda-operator policy`, with a fake that enforces what it prints.

use std::collections::BTreeSet;

use fake_aws::{Checksum, Decision, FakeAws, Right, decide, zip_of};
use serde_json::{Value, json};
use testkit::*;

const CENTRAL: &str = "444455556666";

/// Makes the operator's role from the printed documents, and gives it to the operator.
pub async fn under_pod_identity(w: &mut World, aws: &FakeAws, arguments: &str) -> String {
    let system = system_namespace(&w.namespace);
    let printed = policy::printed(&format!("{arguments} --namespace {system}")).await;
    let mut policy = printed["operator"].clone();
    if arguments.contains("--role-boundary") {
        policy = policy::joined(policy, printed["managed-roles"].clone());
    }
    let role = aws.put_role("lambda-operator", printed["trust-pod-identity"].clone(), policy);
    assert_eq!(aws.pod_identity(&role, &w.namespace, RELEASE), None);
    assert_eq!(aws.pod_identity(&role, &system, "default"), None);
    w.operator.use_pod_identity(aws.pod_identity(&role, &system, RELEASE).unwrap()).await;
    role
}

/// Functions that between them use every feature that needs a right, with a layer for one.
pub fn every_feature(aws: &FakeAws) -> (Value, Vec<(&'static str, Value)>) {
    let arn = |rest: &str| aws.function_arn("x").replace("function:x", rest);
    let of_service =
        |service: &str, rest: &str| arn(rest).replace(":lambda:", &format!(":{service}:"));
    let key = of_service("kms", "key/1");
    aws.add_versioned_bucket(BUCKET);
    aws.put_object(BUCKET, "app.zip", &zip_of(&[("app.py", "one")]), Checksum::None);
    aws.add_subnet("subnet-1");
    aws.add_security_group("sg-1");
    aws.set_alarm("errors", fake_aws::AlarmState::Ok);
    let vpc = json!({"subnetIds": ["subnet-1"], "securityGroupIds": ["sg-1"]});
    let mount = |arn| json!({"vpcConfig": vpc, "fileSystemConfigs": [{"arn": arn, "localMountPath": "/mnt/a"}]});
    let access_point = "access-point/fsap-0123456789abcdef0";
    let s3_files =
        of_service("s3files", &format!("file-system/fs-0123456789abcdef0/{access_point}"));
    let runtime = arn("runtime/ours").replace(fake_aws::ACCOUNT, CENTRAL);
    let instances = json!({"capacityProviderArn": arn("capacity-provider:general")});
    let rollout =
        json!({"smokeTest": {}, "alarms": ["errors"], "steps": [{"percent": 10, "pause": "1s"}]});
    let analysed = json!({"steps": [{"percent": 10}], "analysis": {}});
    let functions = [
        (
            "analysed",
            with(inline("one"), json!({"aliases": [{"name": "live", "rollout": analysed}]})),
        ),
        ("fn", with(everything(aws), json!({"managedLogGroup": {"kmsKeyId": key}}))),
        (
            "zip",
            with(
                from_s3("app.zip"),
                json!({
                    "code": {"sourceKmsKeyArn": key}, "kmsKeyArn": key, "layers": [{"name": "deps"}],
                    "versionHistoryLimit": 1, "aliases": [{"name": "live", "rollout": rollout}],
                }),
            ),
        ),
        ("image", from_image(&aws.in_account(CENTRAL).push_image("app", "v1").uri)),
        ("efs", with(inline("one"), mount(of_service("elasticfilesystem", access_point)))),
        ("files", with(inline("one"), mount(s3_files))),
        (
            "runtime",
            with(
                inline("one"),
                json!({
                    "runtime": null, "runtimeConfig": {"runtimeArn": runtime, "runtimeAlias": "prod"},
                    "runtimeManagementConfig": {"updateRuntimeOn": "Manual", "runtimeVersionArn": format!("{runtime}/version/v1")},
                }),
            ),
        ),
        (
            "instances",
            with(
                inline("one"),
                json!({
                    "capacityProviderConfig": {"lambdaManagedInstancesCapacityProviderConfig": instances},
                    "memorySize": 2048, "publish": true, "functionScalingConfig": {"minExecutionEnvironments": 4},
                }),
            ),
        ),
    ];
    let layer = json!({
        "code": from_s3("app.zip")["code"], "permissions": [{"principal": CENTRAL}], "deletionPolicy": "Delete",
    });
    let role = json!({"role": aws.add_role("app")});
    (layer, functions.map(|(name, spec)| (name, with(spec, role.clone()))).into())
}

pub const ARGUMENTS: &str =
    "--account 111122223333 --role-prefix app --bucket artifacts --kms-key 1";

/// Creates the objects of [`every_feature`], and waits for them.
pub async fn deploy_every_feature(w: &World, aws: &FakeAws) -> Vec<&'static str> {
    let (layer, functions) = every_feature(aws);
    w.of(LAYER).apply("deps", layer).await;
    for (name, spec) in &functions {
        w.apply(name, spec.clone()).await;
    }
    for (name, _) in &functions {
        w.ready(name).await;
    }
    functions.into_iter().map(|(name, _)| name).collect()
}

/// Changes each of those objects twice, and deletes it.
pub async fn change_and_delete(w: &World, names: &[&str]) {
    let life = async |name: &&str| {
        for timeout in [7, 8] {
            w.edit(name, json!({"timeout": timeout})).await;
            if *name == "analysed" {
                w.reconciling(name, "AwaitingPromotion").await;
                w.annotate(name, "lambda-operator.dev/promote").await;
            }
            w.ready(name).await;
        }
        w.delete(name).await;
        w.gone(name).await;
    };
    futures::future::join_all(names.iter().map(life)).await;
    w.of(LAYER).delete("deps").await;
    w.of(LAYER).gone("deps").await;
}

async fn every_feature_works(region: &str, partition: &str) {
    let mut w =
        World::installed_with(json!({"aws": {"region": region}, "driftInterval": "1s"})).await;
    let aws = w.aws.in_region(region);
    under_pod_identity(&mut w, &aws, &format!("{ARGUMENTS} --partition {partition}")).await;
    w.operator.start().await;

    let names = deploy_every_feature(&w, &aws).await;
    change_and_delete(&w, &names).await;

    let calls = w.aws.all_calls();
    assert!(calls.iter().all(|call| aws.session_arn(&call.access_key).is_some()));
    let denied =
        |call: &&fake_aws::Call| call.error.as_ref().is_some_and(|code| code.contains("Denied"));
    assert_eq!(calls.iter().filter(denied).count(), 0);
    assert_eq!(aws.function_names(), [""; 0]);
}

#[tokio::test]
async fn the_printed_policy_allows_every_feature() {
    every_feature_works("eu-west-1", "aws").await;
}

#[tokio::test]
async fn the_printed_policy_allows_every_feature_in_govcloud_and_in_china() {
    tokio::join!(
        every_feature_works("us-gov-west-1", "aws-us-gov"),
        every_feature_works("cn-north-1", "aws-cn")
    );
}

#[tokio::test]
async fn what_the_policy_was_not_given_is_denied() {
    let mut w = World::without_operator().await;
    let aws = w.aws.clone();
    under_pod_identity(&mut w, &aws, "--account 111122223333 --role-prefix /app --bucket another")
        .await;
    w.operator.start().await;
    w.aws.add_bucket(BUCKET);
    upload(&w.aws, "app.zip", "one");

    for (name, spec, words) in [
        ("role", with(inline("one"), json!({"role": w.aws.add_role("admin")})), "iam:PassRole"),
        ("key", with(inline("one"), json!({"kmsKeyArn": kms_key(1)})), "kms:CreateGrant"),
        ("zip", from_s3("app.zip"), "s3://artifacts/app.zip"),
    ] {
        w.apply(name, spec).await;
        assert_mentions(&w.reconciling(name, "AccessDenied").await, &[words]);
    }
    w.deploy("fn", inline("one")).await;
}

#[test]
fn a_role_is_passed_to_lambda_alone() {
    let role = "arn:aws:iam::111122223333:role/EXECUTION-ROLE-PREFIX-orders";
    let to = |service| {
        let right = Right::new("iam:PassRole", role).with("iam:PassedToService", service);
        decide(&policy::current(), "", &right)
    };
    assert_eq!(to("lambda.amazonaws.com"), Decision::Allowed);
    assert_eq!(to("ec2.amazonaws.com"), Decision::ImplicitDeny);
}

fn without_tag_session(document: &Value) -> Value {
    serde_json::from_str(&document.to_string().replace("sts:TagSession", "sts:Other")).unwrap()
}

#[tokio::test]
async fn under_pod_identity_an_accounts_role_needs_tag_session_on_both_sides() {
    let mut w = World::without_operator().await;
    let aws = w.aws.clone();
    let role = under_pod_identity(&mut w, &aws, ARGUMENTS).await;
    let ours = policy::printed(&format!("operator {ARGUMENTS}")).await;
    let arguments = format!("--account {CENTRAL} --role-prefix shop- --operator-role {role}");
    let theirs = policy::printed(&format!("{arguments} --external-id ours")).await;
    let (other, spec) = crate::accounts::shop(&w);
    let put_roles = |ours: Value, trust: Value| {
        aws.put_role("lambda-operator", json!({}), ours);
        other.put_role("lambda-operator-shop", trust, theirs["operator"].clone());
    };
    crate::accounts::put_account(&w, json!({})).await;
    let account = w.of(ACCOUNT);

    let trust = &theirs["trust-account"];
    for (ours, trust) in
        [(without_tag_session(&ours), trust.clone()), (ours.clone(), without_tag_session(trust))]
    {
        put_roles(ours, trust);
        w.operator.restart().await;
        let status = account.check(&w.namespace).await;
        assert_mentions(
            &condition(&status, "Ready").to_string(),
            &["AccessDenied", "allow sts:TagSession"],
        );
    }

    put_roles(ours, trust.clone());
    w.deploy("shop-fn", spec).await;
    assert_eq!(other.function_names(), ["shop-fn"]);
    crate::accounts::put_account(&w, json!({"externalId": "wrong"})).await;
    assert_mentions(&account.reconciling(&w.namespace, "AccessDenied").await, &["externalId"]);
}

#[tokio::test]
async fn the_read_only_policy_serves_diff_and_import_and_has_no_write() {
    let w = World::start().await;
    let names = deploy_every_feature(&w, &w.aws).await;
    let read_only = policy::printed(&format!("read-only {ARGUMENTS}")).await;
    let objects = kubectl(&w.namespace, &["get", "lambda", "-o", "yaml"]).await.ok();

    assert_eq!(w.command(&["diff", "-f", "-", "--cluster-id", CLUSTER_ID], objects).await.code, 0);
    assert_eq!(w.command(&[&["import"], names.as_slice()].concat(), "").await.code, 0);

    let (theirs, operators): (Vec<_>, Vec<_>) =
        w.aws.all_calls().into_iter().partition(|call| call.access_key == USER);
    assert!(theirs.len() > 30);
    assert_eq!(policy::not_allowed(&theirs, &read_only), BTreeSet::new());
    for write in operators.iter().filter(|call| call.is_write) {
        assert_eq!(decide(&read_only, "", &write.rights()[0]), Decision::ImplicitDeny);
    }
}

#[tokio::test]
async fn the_policy_allows_nothing_that_the_operator_has_no_use_for() {
    fn sources(folder: &std::path::Path) -> String {
        let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        let text = |path: std::path::PathBuf| {
            if path.is_dir() { sources(&path) } else { std::fs::read_to_string(path).unwrap() }
        };
        paths.map(text).collect()
    }
    let source = sources(&root().join("src/aws")).replace('_', "").to_lowercase();
    let w = crate::scale::with_notices(json!({})).await;
    w.aws.add_bucket("plain");
    w.aws.put_object("plain", "app.zip", &zip_of(&[("app.py", "one")]), Checksum::None);
    w.deploy("plain", zip_spec(json!({"s3": {"bucket": "plain", "key": "app.zip"}}))).await;
    let names = deploy_every_feature(&w, &w.aws).await;
    change_and_delete(&w, &names).await;

    let mut used: BTreeSet<_> = ["sts:AssumeRole".into(), "sts:TagSession".into()].into();
    used.extend(w.aws.all_calls().iter().flat_map(fake_aws::Call::rights).map(|it| it.action));
    for action in &policy::actions(&policy::current()) - &used {
        let call = format!(".{}()", action.split(':').nth(1).unwrap().to_lowercase());
        assert!(source.contains(&call), "nothing needs {action}");
    }
}

#[tokio::test]
async fn doctor_may_check_the_role_that_is_named_and_no_other() {
    let role = "arn:aws:iam::111122223333:role/eks/ours";
    let policy = policy::printed(&format!("read-only {ARGUMENTS} --operator-role {role}")).await;
    let on = |role| decide(&policy, "", &Right::new("iam:SimulatePrincipalPolicy", role));
    assert_eq!([on(role), on(ROLE)], [Decision::Allowed, Decision::ImplicitDeny]);
}

#[tokio::test]
async fn the_trust_policy_of_irsa_names_the_issuer_and_the_service_account() {
    let issuer = "oidc.eks.cn-north-1.amazonaws.com.cn/id/AB12";
    let arguments = format!("trust-irsa --account {CENTRAL} --partition aws-cn -n ops");
    let trust = policy::printed(&format!("{arguments} --oidc-issuer https://{issuer}/")).await;
    let decision = |subject: &str| {
        let right = Right::new("sts:AssumeRoleWithWebIdentity", "")
            .with(&format!("{issuer}:aud"), "sts.amazonaws.com")
            .with(&format!("{issuer}:sub"), &format!("system:serviceaccount:{subject}"));
        decide(&trust, &format!("arn:aws-cn:iam::{CENTRAL}:oidc-provider/{issuer}"), &right)
    };
    assert_eq!(decision("ops:lambda-operator"), Decision::Allowed);
    assert_eq!(decision("shop:lambda-operator"), Decision::ImplicitDeny);
}

#[tokio::test]
async fn input_that_would_make_a_wrong_policy_is_refused_with_the_cure() {
    let buckets: Vec<_> = (0..200).map(|number| format!("--bucket=artifacts-{number}")).collect();
    let too_many = format!("--role-prefix a {}", buckets.join(" "));
    for (arguments, words) in [
        ("", "pass --role-prefix"),
        ("--role-prefix *", "it cannot be empty"),
        ("--role-prefix /", "it cannot be empty"),
        ("--role-prefix arn:aws:iam::111122223333:role/a", "such as shop-"),
        ("--role-prefix a --bucket *", "a bucket's name alone"),
        ("--role-prefix a --bucket s3://artifacts", "no s3://"),
        ("--role-prefix a --kms-key alias/ours", "not an alias"),
        (
            "--role-prefix a --kms-key arn:aws-cn:kms:cn-north-1:111122223333:key/1",
            "--partition aws-cn",
        ),
        ("--role-prefix a --partition govcloud", "aws-us-gov"),
        ("trust-irsa", "--oidc-issuer"),
        (&too_many, "IAM takes 10240"),
    ] {
        let line = format!("policy --account 111122223333 {arguments}");
        let answer = offline(&line.split_whitespace().collect::<Vec<_>>(), "").await;
        assert_eq!(answer.stdout, "");
        assert_mentions(&answer.stderr, &[words]);
    }
    assert!(policy::current().to_string().len() <= 6144, "too large for a managed policy");
}

#[tokio::test]
async fn a_role_prefix_that_is_seldom_meant_gets_a_warning() {
    for (prefix, words) in [
        ("role/shop-", "leave out role/"),
        ("a,b", "repeat the flag"),
        ("lambda", "own role"),
        ("shop-", ""),
    ] {
        let answer =
            offline(&["policy", "--account=111122223333", "--role-prefix", prefix], "").await;
        assert_eq!((answer.code, answer.stderr.is_empty()), (0, words.is_empty()));
        assert_mentions(&answer.stderr, &[words]);
    }
}

#[tokio::test]
async fn the_log_says_who_the_operator_is_and_warns_of_a_nodes_role() {
    let mut w = World::without_operator().await;
    let credentials = w.aws.instance_credentials(&w.aws.add_assumable_role("nodes", None));
    w.operator.use_pod_identity(credentials).await;
    w.aws.on("GetCallerIdentity").times(1).server_error();
    w.operator.start().await;

    w.operator.says("these are the node's credentials").await;
    assert_mentions(&w.operator.log(), &["recreate the Pods"]);
    assert_eq!(
        w.operator.lines("calling AWS")[0]["identity"],
        "arn:aws:sts::111122223333:assumed-role/nodes/i-0123456789abcdef0"
    );
}

#[tokio::test]
async fn the_page_shows_the_trust_policies_that_its_commands_print() {
    let page = include_str!("../../docs/iam.md")
        .replace("\\\n", "")
        .replace("\"$ISSUER\"", "a.example/id/1");
    let mut printed = Vec::new();
    for command in page.lines().filter_map(|line| line.strip_prefix("lambda-operator policy ")) {
        printed.push(policy::printed(command.split(" > ").next().unwrap()).await);
    }
    let blocks = page.split("```json").skip(1).map(|rest| rest.split("```").next().unwrap());
    let shown: Vec<Value> = blocks.map(|block| serde_json::from_str(block).unwrap()).collect();
    assert_eq!(shown, [printed[0].clone(), printed[3].clone()]);
}
