//! Aliases, their weights, and provisioned concurrency.

use fake_aws::Slow;
use serde_json::{Value, json};
use testkit::*;

use crate::versions::{following, live};

fn warm(text: &str, count: u32) -> Value {
    with(
        inline(text),
        json!({"aliases": [{"name": "live", "provisionedConcurrentExecutions": count}]}),
    )
}

#[tokio::test]
async fn an_alias_is_pinned_weighted_freed_and_removed() {
    let w = World::start().await;
    w.deploy("fn", following("one")).await;
    w.deploy("fn", following("two")).await;

    let weights = json!({"additionalVersionWeights": {"2": 0.25}});
    w.edit("fn", json!({"aliases": [{"name": "live", "version": "1", "routingConfig": weights, "description": "split"}]})).await;
    assert_eq!(w.ready("fn").await["aliases"][0]["additionalVersionWeights"], json!({"2": 0.25}));
    let alias = w.aws.alias("fn", "live").unwrap();
    assert_eq!((&alias["FunctionVersion"], &alias["Description"]), (&json!("1"), &json!("split")));

    w.deploy("fn", following("two")).await;
    let alias = w.aws.alias("fn", "live").unwrap();
    assert_eq!((&alias["FunctionVersion"], &alias["RoutingConfig"]), (&json!("2"), &Value::Null));

    w.aws.console(
        "CreateAlias",
        json!({"FunctionName": "fn", "Name": "theirs", "FunctionVersion": "1"}),
    );
    assert_eq!(w.deploy("fn", inline("two")).await["version"], "$LATEST");
    assert_eq!(
        w.aws.aliases("fn").iter().map(|alias| &alias["Name"]).collect::<Vec<_>>(),
        ["theirs"]
    );
}

#[tokio::test]
async fn a_version_that_does_not_exist_is_waited_for() {
    let w = World::start().await;
    w.apply("fn", with(inline("one"), json!({"aliases": [{"name": "live", "version": "1"}]})))
        .await;
    w.message("fn", "AttachmentsSynced", "DependencyMissing").await;
    w.aws.console("PublishVersion", json!({"FunctionName": "fn"}));
    w.ready("fn").await;
}

#[tokio::test]
async fn an_ignored_version_is_set_once_and_then_left_to_whoever_moves_it() {
    let w = World::start().await;
    let ignore = json!({"ignoreChanges": ["aliases[live].version"]});
    w.deploy("fn", with(following("one"), ignore.clone())).await;
    let status = w.deploy("fn", with(following("two"), ignore)).await;
    assert_eq!((live(&w), &status["version"]), (json!("1"), &json!("2")));
}

#[tokio::test]
async fn the_weights_that_aws_adds_while_an_alias_warms_up_are_waited_out() {
    let w = World::start().await;
    w.deploy("fn", warm("one", 2)).await;
    w.aws.hold_part("fn", Slow::Provisioning);

    w.apply("fn", warm("two", 5)).await;
    w.until("fn", "AWS's weight", |s| {
        s["aliases"][0]["additionalVersionWeights"] == json!({"1": 1})
    })
    .await;
    assert_eq!(condition(&w.check("fn").await, "Ready")["reason"], "Progressing");
    w.aws.release_part("fn", Slow::Provisioning);
    w.ready("fn").await;

    assert_eq!(
        w.writes(),
        ["UpdateFunctionCode", "PublishVersion", "UpdateAlias", "PutProvisionedConcurrencyConfig"]
    );
    assert_eq!(
        w.aws.provisioned_config("fn:live").unwrap()["AvailableProvisionedConcurrentExecutions"],
        5
    );
    assert_eq!(w.refusals(), [""; 0]);
}

#[tokio::test]
async fn a_version_that_cannot_warm_up_is_reported_and_the_next_one_gets_through() {
    let w = World::start().await;
    w.deploy("fn", warm("one", 2)).await;
    w.aws.on("UpdateAlias").once().fail_later("FUNCTION_ERROR_INIT_FAILURE", "");

    w.apply("fn", warm("two", 2)).await;
    assert_mentions(
        &w.reconciling("fn", "UpdateFailed").await,
        &["version 1 keeps the traffic", "INIT_FAILURE"],
    );

    w.deploy("fn", warm("three", 2)).await;
    assert_eq!((live(&w), w.refusals()), (json!("3"), vec![]));
}

#[tokio::test]
async fn reserved_concurrency_is_raised_first_and_lowered_last() {
    let w = World::start().await;
    for (reserved, provisioned) in [(2, 2), (10, 8), (3, 3)] {
        w.deploy(
            "fn",
            with(warm("one", provisioned), json!({"reservedConcurrentExecutions": reserved})),
        )
        .await;
        assert_eq!(
            w.aws.provisioned_config("fn:live").unwrap()["RequestedProvisionedConcurrentExecutions"],
            provisioned
        );
    }
    w.deploy("fn", with(following("one"), json!({"reservedConcurrentExecutions": 0}))).await;
    assert_eq!((w.aws.provisioned_config("fn:live"), w.refusals()), (None, vec![]));
}
