//! `AWSAccount`: other credentials, and who may use them.

use std::time::Duration;

use fake_aws::{FakeAws, Service};
use serde_json::{Value, json};
use testkit::*;

use crate::claims::with_late_reference;

const OTHER: &str = "444455556666";

/// The account is named after the world's namespace, as it is not in one.
pub async fn put_account(w: &World, changes: Value) {
    let spec = json!({
        "roleArn": format!("arn:aws:iam::{OTHER}:role/lambda-operator-shop"),
        "externalId": "ours",
        "region": "eu-central-1",
        "grants": [{
            "namespaces": [w.namespace],
            "executionRoles": [format!("arn:aws:iam::{OTHER}:role/shop-*")],
            "functionNames": ["shop-*"],
        }],
    });
    w.try_put(ACCOUNT, &w.namespace, json!({"spec": with(spec, changes)})).await.unwrap();
}

/// The other account, and a spec that its grant allows under a name like `shop-fn`.
pub fn shop(w: &World) -> (FakeAws, Value) {
    let theirs = w.aws.in_account(OTHER).in_region("eu-central-1");
    theirs.add_assumable_role("lambda-operator-shop", Some("ours"));
    let spec = json!({"accountRef": {"name": w.namespace}, "role": theirs.add_role("shop-fn")});
    (theirs, with(inline("one"), spec))
}

#[tokio::test]
async fn an_account_is_waited_for_and_its_role_is_assumed_once() {
    let w = World::start().await;
    w.aws.clear_calls();
    let (theirs, spec) = shop(&w);
    w.apply("shop-a", spec.clone()).await;
    assert_mentions(
        &w.reconciling("shop-a", "DependencyMissing").await,
        &["AWSAccount", &w.namespace],
    );
    assert_eq!(w.aws.calls().len(), 0);

    put_account(&w, json!({})).await;
    w.apply("shop-b", spec).await;
    w.ready("shop-a").await;
    w.ready("shop-b").await;

    assert_eq!(theirs.function_names(), ["shop-a", "shop-b"]);
    assert_eq!(w.aws.count("AssumeRole"), 1);
    assert_eq!(w.of(ACCOUNT).ready(&w.namespace).await["accountId"], OTHER);
}

#[tokio::test]
async fn credentials_are_renewed_when_they_run_out_or_are_revoked() {
    let w = World::start().await;
    // The SDK renews ten seconds before the end.
    w.aws.set_credential_lifetime(Duration::from_secs(12));
    let (_, spec) = shop(&w);
    put_account(&w, json!({})).await;
    w.deploy("shop-fn", with(spec, json!({"interval": "1s"}))).await;

    w.aws.set_credential_lifetime(Duration::from_hours(1));
    w.called("AssumeRole", 1).await;
    w.resync("shop-fn").await;
    // A requested check asks for the policy, and this function has none.
    let mut refused = w.aws.calls().into_iter().filter(|call| call.error.is_some());
    assert!(refused.all(|call| (call.operation, call.status) == ("GetPolicy", Some(404))));

    w.aws.expire_credentials();
    w.edit("shop-fn", json!({"timeout": 9})).await;
    w.ready("shop-fn").await;
}

#[tokio::test]
async fn a_role_that_cannot_be_assumed_is_waited_for() {
    let w = World::start().await;
    let (_, spec) = shop(&w);
    put_account(&w, json!({"externalId": "wrong"})).await;
    w.apply("shop-fn", spec).await;

    assert_mentions(
        &w.reconciling("shop-fn", "AccessDenied").await,
        &["lambda-operator-shop", "trust policy"],
    );
    w.of(ACCOUNT).reconciling(&w.namespace, "AccessDenied").await;

    put_account(&w, json!({})).await;
    w.ready("shop-fn").await;
}

#[tokio::test]
async fn what_no_grant_allows_makes_no_call() {
    let w = World::with_values(json!({"requireAccount": true})).await;
    let (theirs, spec) = shop(&w);
    put_account(&w, json!({})).await;

    for (name, change, words) in [
        ("billing", json!({}), "the function name billing"),
        ("shop-a", json!({"functionName": "billing-2"}), "the function name billing-2"),
        ("shop-b", json!({"role": theirs.add_role("admin")}), "role/admin"),
        ("shop-c", json!({"accountRef": null}), "--require-account"),
    ] {
        w.apply(name, with(spec.clone(), change)).await;
        assert_mentions(&w.stalled(name, "NotAllowed").await, &[words]);
    }
    assert!(w.aws.calls().iter().all(|call| call.service == Service::Sts));

    // A new grant is acted on at once, and so is the loss of one.
    let all =
        json!({"namespaces": [w.namespace], "executionRoles": ["*"], "functionNames": ["billing"]});
    put_account(&w, json!({"grants": [all]})).await;
    w.ready("billing").await;
    put_account(&w, json!({"grants": []})).await;
    assert_mentions(&w.stalled("billing", "NotAllowed").await, &["anything"]);
    assert_eq!(theirs.function_names(), ["billing"]);
}

#[tokio::test]
async fn ignoring_the_role_is_no_way_around_a_grant() {
    let w = World::start().await;
    let (theirs, spec) = shop(&w);
    put_account(&w, json!({})).await;
    made_by_hand(&theirs, "shop-fn", "theirs", json!({"Role": theirs.add_role("admin")}));

    w.apply(
        "shop-fn",
        with(spec, json!({"adoptionPolicy": "IfUnowned", "ignoreChanges": ["role"]})),
    )
    .await;

    let message = w.stalled("shop-fn", "NotAllowed").await;
    assert!(message.contains("has in AWS now") && !message.contains("admin"), "{message}");
    assert_eq!(w.aws.writes().len(), 0);
}

#[tokio::test]
async fn an_account_that_comes_to_lead_elsewhere_stalls_its_functions() {
    let w = World::start().await;
    let (_, spec) = shop(&w);
    put_account(&w, json!({})).await;
    w.deploy("shop-fn", spec).await;

    let third =
        w.aws.in_account("777788889999").add_assumable_role("lambda-operator-shop", Some("ours"));
    put_account(&w, json!({"roleArn": third})).await;
    assert_mentions(&w.stalled("shop-fn", "LocationChanged").await, &[OTHER, "777788889999"]);
    w.delete("shop-fn").await;
    assert_mentions(&w.stalled("shop-fn", "LocationChanged").await, &["deletionPolicy: Retain"]);
    assert_eq!(w.aws.writes().len(), 0);

    put_account(&w, json!({})).await;
    w.gone("shop-fn").await;
    assert_eq!(w.writes(), ["DeleteFunction"]);
}

#[tokio::test]
async fn an_account_outlasts_its_users_and_takes_no_new_ones() {
    let w = World::start().await;
    let (theirs, spec) = shop(&w);
    put_account(&w, json!({})).await;
    w.deploy("shop-old", spec.clone()).await;

    let account = w.of(ACCOUNT);
    account.delete(&w.namespace).await;
    assert_mentions(&account.reconciling(&w.namespace, "Deleting").await, &["shop-old"]);
    w.apply("shop-new", spec).await;
    assert_mentions(&w.reconciling("shop-new", "DependencyMissing").await, &["is being deleted"]);

    w.delete("shop-new").await;
    w.delete("shop-old").await;
    account.gone(&w.namespace).await;
    assert_eq!(theirs.function_names(), [""; 0]);
}

#[tokio::test]
async fn an_account_with_no_role_puts_grants_on_the_operators_own_credentials() {
    let w = World::start().await;
    w.deploy("fn", inline("one")).await;
    let grant =
        json!({"namespaces": [w.namespace], "executionRoles": [ROLE], "functionNames": ["*"]});
    w.try_put(ACCOUNT, &w.namespace, json!({"spec": {"grants": [grant]}})).await.unwrap();

    w.edit("fn", json!({"accountRef": {"name": w.namespace}})).await;
    w.ready("fn").await;

    assert_eq!((w.aws.writes().len(), w.aws.count("AssumeRole")), (0, 0));
}

#[tokio::test]
async fn the_example_becomes_ready() {
    let w = World::start().await;
    let theirs = w.aws.in_account(OTHER).in_region("eu-central-1");
    theirs.add_assumable_role("lambda-operator-shop", Some("production-cluster"));
    theirs.add_role("shop-greeter");
    let example = include_str!("../../examples/accounts/shop.yaml")
        .replace("[shop,", &format!("[{},", w.namespace));

    // A name of its own, for a cluster that outlives the test.
    let example = example.replace("shop-production", &w.namespace);
    run("kubectl", &["apply", "--namespace", &w.namespace, "-f", "-"], &example).await.ok();

    w.ready("shop-greeter").await;
}

#[tokio::test]
async fn a_forgotten_account_can_be_added_while_nothing_was_created() {
    let w = World::start().await;
    w.goes_beyond_the_policy("444455556666:role/shop-fn");
    let (theirs, spec) = shop(&w);
    put_account(&w, json!({})).await;
    w.apply("shop-fn", with(spec.clone(), json!({"accountRef": null}))).await;
    w.reconciling("shop-fn", "AccessDenied").await;

    w.deploy("shop-fn", spec).await;

    assert_eq!(theirs.function_names(), ["shop-fn"]);
}

#[tokio::test]
async fn new_code_never_goes_ahead_of_leaving_a_role_that_is_not_granted() {
    let w = World::start().await;
    let (theirs, spec) = shop(&w);
    put_account(&w, json!({})).await;
    w.deploy("shop-fn", spec.clone()).await;
    theirs.update_configuration("shop-fn", json!({"Role": theirs.add_role("admin")}));
    let too_large = "Unzipped size must be smaller than 262144000 bytes";
    w.aws.on("UpdateFunctionConfiguration").once().refuse(
        400,
        "InvalidParameterValueException",
        too_large,
    );

    w.deploy("shop-fn", with(spec, json!({"code": {"inline": {"app.py": "two"}}}))).await;

    let writes =
        w.aws.all_calls().into_iter().filter(|call| call.is_write).map(|call| call.operation);
    let configure = "UpdateFunctionConfiguration";
    assert_eq!(
        writes.collect::<Vec<_>>(),
        ["CreateFunction", configure, configure, "UpdateFunctionCode"]
    );
}

#[tokio::test]
async fn layers_and_log_groups_need_a_grant_too_and_retain_needs_none() {
    let w = World::start().await;
    let (theirs, spec) = shop(&w);
    put_account(&w, json!({})).await;
    let layers = w.of(LAYER);
    layers
        .apply("shop-deps", json!({"accountRef": spec["accountRef"], "code": spec["code"]}))
        .await;
    assert_mentions(
        &layers.stalled("shop-deps", "NotAllowed").await,
        &["the layer name shop-deps"],
    );
    w.deploy("shop-fn", with(spec, json!({"managedLogGroup": {"retentionInDays": 1}}))).await;

    w.edit("shop-fn", json!({"loggingConfig": {"logGroup": "/audit"}})).await;
    assert_mentions(&w.stalled("shop-fn", "NotAllowed").await, &["the log group /audit"]);

    put_account(&w, json!({"grants": []})).await;
    w.delete("shop-fn").await;
    assert_mentions(&w.stalled("shop-fn", "NotAllowed").await, &["deletionPolicy: Retain"]);
    w.edit("shop-fn", json!({"deletionPolicy": "Retain"})).await;
    w.gone("shop-fn").await;
    assert_eq!((w.aws.writes().len(), theirs.function_names().len()), (0, 1));
}

#[tokio::test]
async fn waiting_for_a_reference_is_no_way_to_another_teams_log_group() {
    let w = World::start().await;
    let (theirs, spec) = shop(&w);
    put_account(&w, json!({})).await;
    theirs.add_log_group("/aws/lambda/other-team");
    let logging = json!({"loggingConfig": {"logGroup": "/aws/lambda/other-team"}});
    w.deploy("shop-fn", with(spec.clone(), logging)).await;

    let waiting = json!({
        "ignoreChanges": ["loggingConfig"], "loggingConfig": {"logGroup": "$(refs.LATE)"},
        "managedLogGroup": {"deletionPolicy": "Delete"},
    });
    w.apply("shop-fn", with_late_reference(spec, waiting)).await;
    w.reconciling("shop-fn", "DependencyMissing").await;
    w.edit("shop-fn", json!({"managedLogGroup": null})).await;
    w.ready("shop-fn").await;
    w.delete("shop-fn").await;
    w.gone("shop-fn").await;

    assert_eq!(w.writes(), ["DeleteFunction"]);
    assert!(theirs.log_group("/aws/lambda/other-team").is_some());
}

/// Release 9f500aa could make such a claim, and so can a grant that is narrowed later.
#[tokio::test]
async fn a_claim_on_a_log_group_that_is_not_granted_deletes_nothing() {
    let w = World::start().await;
    let (theirs, spec) = shop(&w);
    put_account(&w, json!({})).await;
    theirs.add_log_group("/audit");
    let claim = json!({"inventory": {"claims": [{"path": "managedLogGroup", "id": "/audit"}]}});
    for name in ["shop-kept", "shop-deleted"] {
        w.deploy(name, spec.clone()).await;
        w.set_status(name, claim.clone()).await;
        w.check(name).await;
        assert_mentions(
            &w.stalled(name, "NotAllowed").await,
            &["log group /audit", "ignoreChanges"],
        );
    }
    let diff = ["diff", "-f", "-", "--namespace", &w.namespace];
    let preview = w.command(&diff, manifest("shop-kept", spec).to_string()).await.stdout;
    assert_mentions(&preview, &["# blocked: no grant", "removals: 0"]);

    // Other steps go on, and each cure that the message names works.
    w.edit("shop-kept", json!({"timeout": 9})).await;
    w.called("UpdateFunctionConfiguration", 1).await;
    w.edit("shop-kept", json!({"ignoreChanges": ["managedLogGroup"]})).await;
    w.ready("shop-kept").await;
    w.delete("shop-deleted").await;
    w.stalled("shop-deleted", "NotAllowed").await;
    w.edit("shop-deleted", json!({"deletionPolicy": "Retain"})).await;
    w.gone("shop-deleted").await;

    assert!(theirs.log_group("/audit").is_some() && w.aws.count("DeleteLogGroup") == 0);
}
