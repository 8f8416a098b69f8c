//! What `doctor` says of the operator's rights in AWS.

use std::collections::BTreeSet;

use fake_aws::{Call, Service};
use serde_json::json;
use testkit::*;

use super::{Installed, Report};
use crate::iam::{ARGUMENTS, change_and_delete, deploy_every_feature};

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
