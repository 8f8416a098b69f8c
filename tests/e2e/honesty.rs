//! Status says only what AWS has confirmed, whatever fails and whenever.

use fake_aws::{Revival, Unreadable};
use serde_json::json;
use testkit::*;

#[tokio::test]
async fn an_update_that_is_accepted_is_not_yet_done() {
    let w = World::start().await;
    let before = w.deploy("fn", inline("one")).await;
    w.aws.hold("fn");

    w.apply("fn", inline("two")).await;
    w.called("UpdateFunctionCode", 1).await;
    let status = w.check("fn").await;

    assert_ne!(w.aws.function("fn").unwrap()["Configuration"]["CodeSha256"], before["codeSha256"]);
    assert_eq!(status["codeSha256"], before["codeSha256"]);
    assert_eq!(condition(&status, "CodeSynced")["reason"], "Progressing");
    assert_eq!(condition(&status, "ConfigSynced")["status"], "True");
}

#[tokio::test]
async fn a_failed_update_is_reported_and_sent_again_whatever_aws_then_shows() {
    let scenario = async |shows_new_values, operation, spec, part| {
        let w = World::start().await;
        w.aws.quirks(|q| q.failed_update_shows_new_values = shows_new_values);
        w.deploy("fn", inline("one")).await;
        let before = w.running("fn");
        w.aws.on(operation).fail_later("InternalError", "Something broke.");

        w.apply("fn", spec).await;
        assert_mentions(
            &w.message("fn", part, "UpdateFailed").await,
            &["InternalError: Something broke"],
        );
        assert_eq!(w.status("fn").await["codeSha256"], before["CodeSha256"]);

        w.aws.clear_faults();
        w.ready("fn").await;
        assert_ne!(w.running("fn"), before);
        assert!(w.writes().iter().all(|write| *write == operation));
    };
    let more_memory = || with(inline("one"), json!({"memorySize": 256}));
    tokio::join!(
        scenario(true, "UpdateFunctionCode", inline("two"), "CodeSynced"),
        scenario(false, "UpdateFunctionCode", inline("two"), "CodeSynced"),
        scenario(true, "UpdateFunctionConfiguration", more_memory(), "ConfigSynced"),
        scenario(false, "UpdateFunctionConfiguration", more_memory(), "ConfigSynced"),
    );
}

#[tokio::test]
async fn a_failed_update_with_no_note_has_both_sent_again() {
    let mut w = World::start().await;
    w.deploy("fn", inline("one")).await;
    w.aws.hold("fn");
    w.aws.on("UpdateFunctionCode").once().fail_later("InternalError", "Something broke.");
    w.apply("fn", inline("two")).await;
    w.called("UpdateFunctionCode", 1).await;

    w.operator.kill();
    w.wipe_status("fn").await;
    w.aws.release("fn");
    w.aws.clear_calls();
    w.operator.start().await;
    w.ready("fn").await;

    assert_eq!(w.writes(), ["UpdateFunctionConfiguration", "UpdateFunctionCode"]);
    assert_eq!(running_file(&w.aws, "fn", "app.py"), "two");
}

#[tokio::test]
async fn someone_elses_success_does_not_confirm_our_failure() {
    let mut w = World::start().await;
    w.deploy("fn", inline("one")).await;
    w.aws.on("UpdateFunctionCode").fail_later("InternalError", "Something broke.");
    w.apply("fn", inline("two")).await;
    w.reconciling("fn", "UpdateFailed").await;

    w.operator.kill();
    w.aws.clear_faults();
    w.aws.update_configuration("fn", json!({"Timeout": 3}));
    w.aws.clear_calls();
    w.operator.start().await;
    w.ready("fn").await;

    assert_eq!(w.writes(), ["UpdateFunctionCode"]);
}

#[tokio::test]
async fn a_lost_reply_doubles_nothing() {
    let w = World::start().await;
    for operation in
        ["CreateFunction", "UpdateFunctionConfiguration", "UpdateFunctionCode", "DeleteFunction"]
    {
        w.aws.on(operation).once().drop_reply();
    }

    w.apply("fn", inline("one")).await;
    w.ready("fn").await;
    w.apply("fn", with(inline("two"), json!({"timeout": 9}))).await;
    w.ready("fn").await;
    w.delete("fn").await;
    w.gone("fn").await;

    let writes: Vec<_> = w.aws.writes().iter().map(|call| call.operation).collect();
    assert_eq!(
        writes,
        ["CreateFunction", "UpdateFunctionConfiguration", "UpdateFunctionCode", "DeleteFunction"]
    );
}

#[tokio::test]
async fn a_crash_between_the_note_and_the_call_loses_no_change() {
    let mut w = World::start().await;
    w.deploy("fn", inline("one")).await;
    w.aws.on("UpdateFunctionCode").hang();
    w.apply("fn", inline("two")).await;
    w.called("UpdateFunctionCode", 1).await;
    assert_eq!(w.status("fn").await["inventory"]["update"]["fields"], json!(["code"]));

    w.operator.kill();
    w.aws.clear_faults();
    w.operator.start().await;
    w.ready("fn").await;

    assert_eq!(running_file(&w.aws, "fn", "app.py"), "two");
}

#[tokio::test]
async fn a_change_between_the_read_and_the_write_is_not_overwritten_blindly() {
    let w = World::start().await;
    w.deploy("fn", inline("one")).await;
    w.aws.on("UpdateFunctionCode").once().before(|aws| aws.tag("fn", PAUSED_TAG, "incident"));

    w.apply("fn", inline("two")).await;
    w.message("fn", "Ready", "Suspended").await;

    assert_eq!(w.aws.calls_to("UpdateFunctionCode")[0].status, Some(412));
    assert_eq!(running_file(&w.aws, "fn", "app.py"), "one");
}

#[tokio::test]
async fn a_write_that_aws_never_reflects_is_named_and_backed_off() {
    let w = World::start().await;
    w.deploy("fn", inline("one")).await;
    w.aws.on("UpdateFunctionConfiguration").ignore_field("MemorySize");

    w.edit("fn", json!({"memorySize": 256})).await;
    w.called("UpdateFunctionConfiguration", 3).await;

    assert_mentions(&w.reconciling("fn", "NotConverging").await, &["memorySize"]);
    let reasons: Vec<_> = w
        .events("fn")
        .await
        .iter()
        .map(|e| e.split([' ', ':']).nth(1).unwrap().to_owned())
        .collect();
    assert_eq!(
        reasons[2..6],
        ["UpdatingConfiguration", "NotConverging", "UpdatingConfiguration", "NotConverging"]
    );
}

#[tokio::test]
async fn one_failed_read_changes_nothing_and_lasting_ones_make_ready_unknown() {
    let w = World::start().await;
    w.deploy("fn", inline("one")).await;

    w.aws.on("GetFunction").once().server_error();
    w.check("fn").await;
    let since_ready =
        w.history("fn").into_iter().skip_while(|s| condition(s, "Ready")["status"] != "True");
    assert!(since_ready.into_iter().all(|s| condition(&s, "Ready")["status"] == "True"));

    w.aws.on("GetFunction").throttle();
    let status = w.check("fn").await;
    assert_eq!(condition(&status, "Ready")["status"], "Unknown");
    assert_eq!(condition(&status, "Ready")["reason"], "Throttled");
    assert_eq!(status["codeSha256"], w.running("fn")["CodeSha256"]);

    w.aws.clear_faults();
    w.ready("fn").await;
    assert_eq!(w.aws.writes().len(), 0);
}

#[tokio::test]
async fn variables_that_cannot_be_decrypted_are_not_taken_for_empty() {
    let w = World::start().await;
    w.deploy("fn", with(inline("one"), json!({"env": [{"name": "STAGE", "value": "one"}]}))).await;
    w.aws.make_unreadable(
        "fn",
        Unreadable::Environment,
        "AccessDeniedException",
        "unable to decrypt",
    );

    let status = w.check("fn").await;

    let config = condition(&status, "ConfigSynced");
    assert_eq!((&config["status"], &config["reason"]), (&json!("Unknown"), &json!("AccessDenied")));
    assert_mentions(config["message"].as_str().unwrap(), &["kms:Decrypt"]);
    assert_eq!(w.aws.writes().len(), 0);
}

#[tokio::test]
async fn an_idle_function_is_ready() {
    let w = World::start().await;
    w.deploy("fn", inline("one")).await;
    w.aws.force_state("fn", "Inactive", "Idle", "The function is idle.");
    assert_eq!(w.resync("fn").await["state"], "Inactive");
    assert_eq!(w.aws.writes().len(), 0);
}

#[tokio::test]
async fn a_function_that_failed_at_creation_is_revived_if_an_update_can() {
    let w = World::start().await;
    w.aws.on("CreateFunction").fail_later("InsufficientRolePermissions", "No.");
    w.apply("fn", inline("one")).await;
    w.ready("fn").await;
    assert!(w.history("fn").iter().all(|s| condition(s, "Stalled").is_null()));
    assert_eq!(w.aws.count("DeleteFunction"), 0);
}

#[tokio::test]
async fn a_function_that_no_update_revives_is_left_for_a_person() {
    let scenario = async |revival| {
        let w = World::start().await;
        w.aws.quirks(|q| q.revival = revival);
        w.aws.on("CreateFunction").once().fail_later("InvalidSubnet", "No such subnet.");
        w.apply("fn", inline("one")).await;

        assert_mentions(
            &w.stalled("fn", "CreateFailed").await,
            &["InvalidSubnet", "delete the function"],
        );
        assert_eq!(w.aws.count("DeleteFunction"), 0);

        w.aws.delete_function("fn");
        w.resync("fn").await;
    };
    tokio::join!(scenario(Revival::Refused), scenario(Revival::StaysFailed));
}

#[tokio::test]
async fn a_function_that_is_deleted_by_hand_comes_back_whole() {
    let w = World::start().await;
    w.deploy(
        "fn",
        with(inline("one"), json!({"tags": {"team": "a"}, "reservedConcurrentExecutions": 5})),
    )
    .await;

    w.aws.delete_function("fn");
    w.resync("fn").await;

    assert_eq!(w.writes(), ["CreateFunction", "PutFunctionConcurrency"]);
    assert_eq!(w.tags("fn")["team"], "a");
    assert_mentions(&w.event("fn", "Warning DriftDetected").await, &["deleted"]);
}

#[tokio::test]
async fn a_spec_that_aws_refuses_stalls_and_disturbs_no_other_object() {
    let w = World::start().await;
    w.deploy("bad", inline("one")).await;

    w.apply("bad", with(inline("two"), json!({"runtime": "python2.7"}))).await;
    w.apply("good", inline("one")).await;

    assert_mentions(&w.stalled("bad", "InvalidSpec").await, &["runtime", "no longer supported"]);
    w.ready("good").await;
    assert_eq!(running_file(&w.aws, "bad", "app.py"), "one");
}

#[tokio::test]
async fn code_from_elsewhere_that_failed_is_neither_confirmed_nor_hidden() {
    let w = World::start().await;
    let before = w.deploy("fn", with(inline("one"), json!({"ignoreChanges": ["code"]}))).await;
    w.aws.fail_upload("fn", &fake_aws::zip_of(&[("app.py", "broken")]));

    let status = w.check("fn").await;
    assert_eq!(condition(&status, "CodeSynced")["reason"], "UpdateFailed");
    assert_eq!((&status["codeSha256"], w.aws.writes().len()), (&before["codeSha256"], 0));

    w.aws.upload_zip("fn", &fake_aws::zip_of(&[("app.py", "mended")]));
    assert_eq!(w.resync("fn").await["codeSha256"], w.running("fn")["CodeSha256"]);
}

#[tokio::test]
async fn unreadable_tags_take_nothing_out_of_the_status() {
    let w = World::start().await;
    let before = w.deploy("fn", inline("one")).await;
    w.aws.make_unreadable("fn", Unreadable::Tags, "AccessDeniedException", "no");
    let status = w.check("fn").await;
    assert_eq!(condition(&status, "Ready")["status"], "Unknown");
    assert_eq!(
        (&status["source"], &status["functionArn"]),
        (&before["source"], &before["functionArn"])
    );
}

#[tokio::test]
async fn a_function_that_once_worked_is_never_called_failed_at_creation() {
    let w = World::start().await;
    w.deploy("fn", inline("one")).await;
    w.aws.force_state("fn", "Failed", "DisabledKMSKey", "The key is disabled.");
    w.aws.on_any().fail_later("DisabledKMSKey", "The key is disabled.");
    w.wipe_status("fn").await;
    w.check("fn").await;
    assert_mentions(&w.reconciling("fn", "UpdateFailed").await, &["DisabledKMSKey"]);
}
