//! Whose a function is.

use fake_aws::Unreadable;
use serde_json::{Value, json};
use testkit::*;

/// A function that someone made by hand, and a spec that equals it.
fn existing(w: &World) -> Value {
    w.aws.add_bucket(BUCKET);
    upload(&w.aws, "app.zip", "one");
    made_by_hand(&w.aws, "fn", "one", json!({"Tags": {"theirs": "yes"}}));
    from_s3("app.zip")
}

#[tokio::test]
async fn a_function_is_born_with_its_owner_and_after_the_finalizer() {
    let w = World::start().await;
    w.aws.on("CreateFunction").hang();
    w.apply("fn", inline("one")).await;
    w.called("CreateFunction", 1).await;

    let object = w.object("fn").await;
    assert_eq!(object["metadata"]["finalizers"], json!(["lambda-operator.dev/finalizer"]));
    let location = json!({"accountId": "111122223333", "region": "eu-west-1", "name": "fn"});
    assert_eq!(object["status"]["inventory"]["location"], location);
    assert_eq!(w.aws.writes()[0].body["Tags"], json!({OWNER_TAG: w.owner("fn")}));
}

#[tokio::test]
async fn a_function_with_no_owner_is_neither_touched_nor_deleted() {
    let w = World::start().await;
    w.apply("fn", with(existing(&w), json!({"memorySize": 512}))).await;

    assert_mentions(&w.stalled("fn", "NotOwned").await, &["adoptionPolicy"]);
    assert!(w.status("fn").await["functionArn"].is_null());
    w.delete("fn").await;
    w.gone("fn").await;

    assert_eq!(w.aws.writes().len(), 0);
}

#[tokio::test]
async fn if_matching_waits_until_nothing_would_change() {
    let w = World::start().await;
    let differing =
        json!({"adoptionPolicy": "IfMatching", "memorySize": 512, "tags": {"team": "a"}});
    w.apply("fn", with(existing(&w), differing)).await;
    assert_mentions(&w.reconciling("fn", "AdoptionPending").await, &["memorySize, tags[team]"]);
    assert_eq!(w.status("fn").await["pendingChanges"], json!(["memorySize", "tags[team]"]));
    assert_eq!(w.aws.writes().len(), 0);

    w.edit("fn", json!({"memorySize": null, "tags": null})).await;
    w.ready("fn").await;

    assert_eq!(w.writes(), ["TagResource"]);
    assert_eq!(w.tags("fn"), json!({OWNER_TAG: w.owner("fn"), "theirs": "yes"}));
}

#[tokio::test]
async fn if_unowned_takes_the_function_and_then_overwrites_it() {
    let w = World::start().await;
    w.apply("fn", with(existing(&w), json!({"adoptionPolicy": "IfUnowned", "memorySize": 512})))
        .await;
    w.ready("fn").await;
    assert_eq!(w.writes(), ["TagResource", "UpdateFunctionConfiguration"]);
    assert_eq!(w.aws.writes().len(), 2);
}

#[tokio::test]
async fn adopt_from_moves_a_function_and_the_displaced_object_deletes_nothing() {
    let w = World::start().await;
    let spec = with(inline("one"), json!({"functionName": "fn", "adoptionPolicy": "IfUnowned"}));
    w.deploy("old", spec.clone()).await;

    w.apply("new", with(spec, json!({"adoptFrom": "test/elsewhere/old"}))).await;
    assert_mentions(
        &w.stalled("new", "NotOwned").await,
        &[&format!("adoptFrom: {}", w.owner("old"))],
    );
    w.edit("new", json!({"adoptFrom": w.owner("old")})).await;
    w.ready("new").await;

    w.stalled("old", "NotOwned").await;
    w.delete("old").await;
    w.gone("old").await;
    assert_eq!(w.writes(), ["TagResource"]);
    assert_eq!(w.tags("fn")[OWNER_TAG], w.owner("new"));
}

#[tokio::test]
async fn an_object_that_is_displaced_from_another_namespace_says_so_at_once() {
    let (w, other) = World::with_two_namespaces().await;
    w.deploy("fn", inline("one")).await;

    other.apply("fn", with(inline("one"), json!({"adoptFrom": w.owner("fn")}))).await;

    assert_mentions(&w.stalled("fn", "NotOwned").await, &[&other.namespace]);
    other.ready("fn").await;
}

#[tokio::test]
async fn of_several_objects_for_one_function_exactly_one_gets_it() {
    let w = World::start().await;
    let spec = with(existing(&w), json!({"functionName": "fn", "adoptionPolicy": "IfUnowned"}));
    let names = ["a", "b", "c", "d"];
    futures::future::join_all(names.map(|name| w.apply(name, spec.clone()))).await;

    let mut ready = 0;
    for name in names {
        let settled = |s: &Value| condition(s, "Reconciling").is_null();
        ready += usize::from(
            condition(&w.until(name, "a verdict", settled).await, "Ready")["status"] == "True",
        );
    }
    assert_eq!((ready, w.aws.count("TagResource")), (1, 1));
}

#[tokio::test]
async fn tags_that_cannot_be_read_are_not_taken_for_none() {
    let w = World::start().await;
    let spec = with(existing(&w), json!({"adoptionPolicy": "IfUnowned"}));
    w.aws.tag("fn", OWNER_TAG, "other/team/fn");
    w.aws.make_unreadable(
        "fn",
        Unreadable::Tags,
        "AccessDeniedException",
        "not authorized to perform: lambda:ListTags",
    );

    w.apply("fn", spec).await;

    assert_mentions(&w.reconciling("fn", "AccessDenied").await, &["lambda:ListTags"]);
    assert_eq!(w.aws.writes().len(), 0);
}

#[tokio::test]
async fn only_what_was_declared_is_ever_removed() {
    let w = World::start().await;
    w.deploy("fn", with(inline("one"), json!({"tags": {"team": "a"}}))).await;
    w.aws.tag("fn", "cost-centre", "7");
    w.aws.tag("fn", "aws:cloudformation:stack-name", "old");
    w.aws.set_concurrency("fn", Some(3));

    w.edit("fn", json!({"tags": null})).await;
    let status = w.ready("fn").await;

    assert_eq!(w.writes(), ["UntagResource"]);
    let left = json!({OWNER_TAG: w.owner("fn"), "cost-centre": "7", "aws:cloudformation:stack-name": "old"});
    assert_eq!(w.tags("fn"), left);
    assert!(status["inventory"]["claims"].is_null());
}

#[tokio::test]
async fn an_object_whose_status_was_lost_finds_its_function_and_writes_nothing() {
    let w = World::start().await;
    let before = w.deploy("fn", with(inline("one"), json!({"tags": {"team": "a"}}))).await;

    w.wipe_status("fn").await;
    let after = w.resync("fn").await;

    assert_eq!(w.aws.writes().len(), 0);
    assert_eq!(
        (&after["inventory"], &after["codeSha256"]),
        (&before["inventory"], &before["codeSha256"])
    );
}

#[tokio::test]
async fn a_new_default_region_makes_no_second_function_and_no_orphan() {
    let mut w = World::start().await;
    w.deploy("fn", inline("one")).await;

    w.operator.set("AWS_REGION", "us-east-1");
    w.operator.restart().await;
    assert_mentions(
        &w.stalled("fn", "LocationChanged").await,
        &["fn in eu-west-1", "fn in us-east-1"],
    );
    assert_eq!(w.aws.writes().len(), 0);

    w.delete("fn").await;
    w.gone("fn").await;
    assert_eq!(w.aws.function_names(), [""; 0]);
}

#[tokio::test]
async fn a_typo_in_the_name_can_be_corrected_while_nothing_was_created() {
    let w = World::start().await;
    w.apply(
        "fn",
        with(inline("one"), json!({"functionName": "tpyo", "role": w.aws.role_arn("missing")})),
    )
    .await;
    w.reconciling("fn", "DependencyMissing").await;

    w.edit("fn", json!({"functionName": "typo", "role": ROLE, "region": "us-east-1"})).await;
    w.ready("fn").await;

    assert_eq!(w.aws.function_names(), [""; 0]);
    assert_eq!(w.aws.in_region("us-east-1").function_names(), ["typo"]);
}
