//! `managedRole` on a real API server: the chart, the printed policies, grants and the commands.
//! The simulation has the rest of a role's life.

use fake_aws::{Decision, External, Right, Service, decide};
use serde_json::{Value, json};
use testkit::*;

use crate::agreement::dry_run;
use crate::diff::diff;
use crate::iam::under_pod_identity;
use crate::validate::{stream, validate};

pub fn values() -> Value {
    json!({"managedRoles": {"permissionsBoundary": BOUNDARY}})
}

pub const ARGUMENTS: &str = "--account 111122223333 --role-boundary \
                             arn:aws:iam::111122223333:policy/lambda-operator-boundary";

/// The operator has the printed policies, and no `--role-prefix`.
#[tokio::test]
async fn the_printed_policies_are_enough_for_a_roles_whole_life() {
    let mut w = World::installed_with(values()).await;
    w.allow_managed_roles();
    let aws = w.aws.clone();
    under_pod_identity(&mut w, &aws, ARGUMENTS).await;
    w.operator.start().await;
    let queue = w.aws.add_external(External::Queue, "jobs");
    let spec = with(
        managed(inline("one"), reading(&["a"])),
        json!({
            "eventSources": [{"name": "in", "eventSourceArn": queue}],
            "managedRole": {"managedPolicyArns": [w.aws.add_policy("more", policy_of("xray:*", "*"))]},
        }),
    );

    let status = w.deploy("fn", spec).await;
    let arn = role_of(&w.aws, "fn");
    assert!(status["roleArn"] == arn && may_read(&w.aws, &arn, "a"));

    let (before, name) = (w.aws.role(&arn), role_name(&arn));
    w.aws.console("DeleteRolePermissionsBoundary", json!({"RoleName": name}));
    put_role_policy(&w.aws, &arn, "added", &policy_of("*", "*"));
    w.resync("fn").await;
    assert_eq!(w.aws.role(&arn), before);

    w.delete("fn").await;
    w.gone("fn").await;
    assert_eq!((w.aws.created_roles(), w.refusals()), (vec![], vec![]));
}

#[test]
fn the_printed_policies_leave_no_way_up() {
    let operator = policy::with_managed_roles();
    let role = |name: &str| format!("arn:aws:iam::111122223333:role/{name}");
    let (ours, other) = (role("lambda-operator/lfn-a-0"), role("lambda-operator"));
    let under = |boundary, action, role: &str| {
        Right::new(action, role).with("iam:PermissionsBoundary", boundary)
    };
    assert_eq!(decide(&operator, "", &under(BOUNDARY, "iam:CreateRole", &ours)), Decision::Allowed);
    for right in [
        Right::new("iam:CreateRole", &ours),
        under(
            "arn:aws:iam::aws:policy/AdministratorAccess",
            "iam:PutRolePermissionsBoundary",
            &ours,
        ),
        under(BOUNDARY, "iam:DeleteRolePermissionsBoundary", &ours),
        under(BOUNDARY, "iam:PutRolePolicy", &other),
        under(BOUNDARY, "iam:CreateRole", &role("lfn-a-0")),
        Right::new("iam:TagRole", &other),
        Right::new("iam:CreatePolicyVersion", BOUNDARY),
        Right::new("iam:PassRole", &ours).with("iam:PassedToService", "ec2.amazonaws.com"),
    ] {
        assert_ne!(decide(&operator, "", &right), Decision::Allowed, "{right:?}");
    }

    let boundary = serde_json::from_str(include_str!("../../iam/boundary.json")).unwrap();
    for (action, resource) in [
        ("iam:PutRolePolicy", ours.as_str()),
        ("sts:AssumeRole", &other),
        ("lambda:UpdateFunctionCode", "arn:aws:lambda:eu-west-1:111122223333:function:a"),
        ("s3:PutObject", "arn:aws:s3:::ARTIFACT-BUCKET/app.zip"),
        ("sqs:SendMessage", "arn:aws:sqs:eu-west-1:111122223333:lambda-operator-events"),
    ] {
        assert_eq!(
            decide(&boundary, "", &Right::new(action, resource)),
            Decision::ExplicitDeny,
            "{action}"
        );
    }
}

fn account(name: &str, namespace: &str) -> Value {
    let roles = json!({
        "permissionsBoundary": BOUNDARY,
        "resources": ["arn:aws:dynamodb:eu-west-1:111122223333:table/shop-*", "arn:aws:sqs:*:111122223333:shop-*"],
        "actions": ["dynamodb:Describe*"],
    });
    let grant = json!({"namespaces": [namespace], "functionNames": ["*"], "managedRoles": roles});
    with(manifest(name, json!({"grants": [grant]})), json!({"kind": ACCOUNT}))
}

/// Each part of a spec that the grant of [`account`] refuses, with what the refusal must name.
fn beyond_the_grant() -> Vec<(Value, [&'static str; 2])> {
    let statement = |action: &str, resource: &str, condition| json!({"managedRole": {"statements": [{"action": [action], "resource": [resource], "condition": condition}]}});
    let describe = |resource: &str| statement("dynamodb:DescribeTable", resource, json!({}));
    let (own, queue) = (table("shop-a"), "arn:aws:sqs:eu-west-1:111122223333:bank-jobs");
    let resources = "managedRoles.resources";
    vec![
        (json!({"managedRole": reading(&["bank-a"])}), ["table/bank-a", resources]),
        (json!({"deadLetterConfig": {"targetArn": queue}}), ["bank-jobs", resources]),
        (describe(&table("shop*")), ["table/shop*", resources]),
        (describe("*"), ["the resource *", resources]),
        (
            statement(
                "dynamodb:DescribeTable",
                &own,
                json!({"ArnEquals": {"aws:SourceArn": queue}}),
            ),
            ["bank-jobs", resources],
        ),
        (statement("dynamodb:*", &own, json!({})), ["dynamodb:*", "managedRoles.actions"]),
        (json!({"loggingConfig": {"logGroup": "/bank/all"}}), ["/bank/all", "logGroupNames"]),
        (
            json!({"managedRole": {"managedPolicyArns": ["arn:aws:iam::aws:policy/AdministratorAccess"]}}),
            ["AdministratorAccess", "managedPolicyArns"],
        ),
    ]
}

fn within_the_grant(account: &str) -> Value {
    let table = "arn:$(aws.partition):dynamodb:$(aws.region):$(aws.accountId):table/shop-a";
    let role = json!({
        "access": [{"resource": table, "allow": ["read", "write"]}],
        "statements": [{"effect": "Deny", "action": ["s3:*"], "resource": ["*"], "condition": {"Bool": {"aws:SecureTransport": false}}}],
    });
    with(
        managed(inline("one"), role),
        json!({"accountRef": {"name": account}, "tracingConfig": {"mode": "Active"}}),
    )
}

#[tokio::test]
async fn a_grant_sets_the_boundary_and_limits_the_role_and_validate_agrees() {
    let w = World::start().await;
    w.allow_managed_roles();
    let account = account(&w.namespace, &w.namespace);
    w.try_put(ACCOUNT, &w.namespace, json!({"spec": account["spec"]})).await.unwrap();
    let good = within_the_grant(&w.namespace);
    let offline = async |spec: &Value| {
        validate(stream(&[account.clone(), manifest("fn", spec.clone())])).await
    };

    assert_eq!(offline(&good).await.code, 0);
    w.deploy("fn", good.clone()).await;
    assert_eq!(w.aws.role(&role_of(&w.aws, "fn")).unwrap()["Boundary"], BOUNDARY);

    for (more, named) in beyond_the_grant() {
        let spec = with(good.clone(), more);
        let report = offline(&spec).await;
        assert_eq!(report.code, 1, "{spec}");
        assert_mentions(&report.stdout, &named);
        w.apply("fn", spec).await;
        assert_mentions(&w.stalled("fn", "NotAllowed").await, &named);
    }
    assert_eq!(w.aws.calls().len(), 0);
}

#[tokio::test]
async fn the_function_of_the_docs_is_deployed_under_the_grant_of_the_docs() {
    let example = |page: &str| {
        let (_, rest) = page.split_once("```yaml\n").unwrap();
        chart::documents(rest.split_once("```").unwrap().0).remove(0)["spec"].take()
    };
    let w = World::start().await;
    w.allow_managed_roles();
    w.aws.add_external(External::Queue, "shop-jobs");
    w.aws.add_bucket(BUCKET);
    upload(&w.aws, "receipts.zip", "one");
    let mut account = example(include_str!("../../docs/delegating-roles.md"));
    account["grants"][0]["namespaces"] = json!([w.namespace]);
    w.try_put(ACCOUNT, &w.namespace, json!({"spec": account})).await.unwrap();

    let function = example(include_str!("../../docs/managed-roles.md"));
    w.deploy("shop-receipts", with(function, json!({"accountRef": {"name": w.namespace}}))).await;

    assert!(may_read(&w.aws, &role_of(&w.aws, "shop-receipts"), "shop-orders"));
}

#[tokio::test]
async fn what_can_be_known_early_is_refused_early() {
    let w = World::without_operator().await;
    let role = |role| managed(inline("one"), role);
    let statement = |more| {
        role(json!({"statements": [with(json!({"action": ["a:B"], "resource": ["*"]}), more)]}))
    };
    for (spec, cure) in [
        (with(inline("one"), json!({"role": null})), "managedRole: {}"),
        (with(inline("one"), json!({"managedRole": {}})), "either role"),
        (role(json!({"access": [{"resource": table("a"), "allow": ["admin"]}]})), "write"),
        (role(json!({"access": [{"resource": "orders", "allow": ["read"]}]})), "an ARN"),
        (statement(json!({"action": ["SendEmail"]})), "ses:SendEmail"),
        (statement(json!({"action": null, "notAction": ["a:B"]})), "notAction"),
        (with(role(json!({})), json!({"ignoreChanges": ["managedRole"]})), "top-level field"),
    ] {
        let object = manifest("fn", spec);
        assert_mentions(&dry_run(&w, &object).await.unwrap_err(), &[cure]);
        assert_mentions(&validate(object.to_string()).await.stdout, &[cure]);
    }

    let of_another = "arn:aws:iam::111122223333:role/lambda-operator/lfn-other-0123456789ab00";
    let late = json!({"apiVersion": "a.example/v1", "kind": "Table", "name": "a", "fieldPath": "status.arn"});
    let access = [("$(refs.LATE)", "read"), ("arn:aws:sns:eu-west-1:111122223333:news", "read")];
    let access = access.map(|(resource, verb)| json!({"resource": resource, "allow": [verb]}));
    for (spec, cure) in [
        (
            with(
                role(json!({"access": access})),
                json!({"references": [{"name": "LATE", "objectRef": late}]}),
            ),
            "access[1]",
        ),
        (with(inline("one"), json!({"role": of_another})), "another function"),
    ] {
        let report = validate(manifest("fn", spec).to_string()).await;
        assert!(report.code == 1 && report.stdout.contains(cure), "{}", report.stdout);
    }
}

/// A template renders an empty value as null, and a statement without that test would allow more.
#[tokio::test]
async fn a_null_in_a_condition_is_refused_and_not_dropped() {
    let w = World::with_managed_roles().await;
    for condition in [
        json!({"StringEquals": {"aws:ResourceTag/team": null, "aws:ResourceTag/stage": "test"}}),
        json!({"StringEquals": null}),
        json!({"StringEquals": {}}),
    ] {
        let statement = json!({"action": ["a:B"], "resource": ["*"], "condition": condition});
        let object = manifest("fn", managed(inline("one"), json!({"statements": [statement]})));
        assert_mentions(&validate(object.to_string()).await.stdout, &["with no value"]);
        let apply = ["apply", "--server-side", "-n", &w.namespace, "-f", "-"];
        run("kubectl", &apply, &object.to_string()).await.ok();
        assert_mentions(&w.stalled("fn", "InvalidSpec").await, &["with no value"]);
    }
}

#[tokio::test]
async fn diff_shows_rights_gained_and_lost_and_marks_a_widening() {
    let w = World::with_managed_roles().await;
    let spec = |code, tables: &[&str]| managed(inline(code), reading(tables));
    let text = async |spec| diff(&w, &[manifest("fn", spec)], &[]).await;
    let line = |answer: &Answer, table: &str| {
        let mut lines = answer.stdout.lines().filter(|line| line.contains("dynamodb:GetItem"));
        lines
            .find(|line| line.contains(&format!("table/{table}")))
            .map(|line| line.chars().next().unwrap())
    };

    let first = text(spec("one", &["a"])).await;
    assert_mentions(
        &first.stdout,
        &["! create role lfn-fn-", "[WIDENING]", "+ create the function"],
    );
    w.deploy("fn", spec("one", &["a"])).await;
    for more in [&[][..], &["--no-cluster"], &["--role-boundary", BOUNDARY]] {
        let same = diff(&w, &[manifest("fn", spec("one", &["a"]))], more).await;
        assert_eq!(same.code, 0, "{}{}", same.stdout, same.stderr);
    }

    let narrower = text(spec("one", &[])).await;
    assert!(narrower.stdout.contains("[REMOVAL]") && !narrower.stdout.contains("WIDENING"));
    let other = text(spec("two", &["b"])).await;
    assert_eq!([line(&other, "a"), line(&other, "b")], [Some('-'), Some('+')], "{}", other.stdout);
    assert_mentions(&other.stdout, &[", later  [REMOVAL]", "roles widened: 1"]);
    let json = diff(&w, &[manifest("fn", spec("two", &["b"]))], &["-o", "json"]).await;
    let json: Value = serde_json::from_str(&json.stdout).unwrap();
    assert_eq!(json["objects"][0]["steps"][0]["widening"], true);
    assert_mentions(&text(inline("one")).await.stdout, &["- delete role lfn-fn-"]);
}

#[tokio::test]
async fn import_keeps_a_managed_role_as_role_with_its_rights() {
    let w = World::with_managed_roles().await;
    w.deploy(
        "fn",
        with(managed(inline("one"), reading(&["a"])), json!({"deletionPolicy": "Retain"})),
    )
    .await;
    let arn = role_of(&w.aws, "fn");
    let before = w.aws.role(&arn);
    w.delete("fn").await;
    w.gone("fn").await;

    let printed = w.command(&["import", "fn", "-n", &w.namespace], "").await.stdout;
    assert!(printed.contains(&arn) && printed.contains("write managedRole"), "{printed}");
    w.aws.clear_calls();
    run("kubectl", &["apply", "-f", "-"], &printed).await.ok();
    w.ready("fn").await;

    assert_eq!(w.aws.role(&arn), before);
    let of_iam = w.aws.writes().into_iter().filter(|call| call.service == Service::Iam);
    assert_eq!(of_iam.map(|call| call.operation).collect::<Vec<_>>(), ["TagRole"]);
}
