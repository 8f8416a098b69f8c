//! Whose a managed role is, and what becomes of changes that others make.

use super::*;

#[test]
fn a_role_is_checked_during_a_long_step_and_an_alias_that_has_lost_its_role_is_named() {
    story(async |w| {
        let alias = json!({"name": "live", "rollout": {"steps": [{"percent": 10, "pause": "3h"}]}});
        let spec =
            |code| with(needing(&[]), json!({"aliases": [alias], "code": inline(code)["code"]}));
        w.deploy(spec("one")).await;
        w.apply("fn", spec("two"));
        sleep(Duration::from_mins(2)).await;
        let arn = role_of(&w.aws, "fn");
        let before = w.aws.role(&arn);

        put_role_policy(&w.aws, &arn, "more", &policy_of("*", "*"));
        let took = w.until("the repair", |w| w.aws.role(&arn) == before).await;
        assert!(took < Duration::from_mins(11), "{took:?}");

        w.request("fn", "abort");
        w.reaches("RolledBack").await;
        w.state().outage = None;
        w.aws.delete_role(&arn);
        sleep(Duration::from_mins(15)).await;
        assert_mentions(&w.status("fn")["warnings"].to_string(), &["version 1, which cannot run"]);
    });
}

#[test]
fn a_role_is_not_taken_over_by_a_function_that_has_never_run_as_it() {
    story(async |w| {
        w.deploy(needing(&["a"])).await;
        let arn = role_of(&w.aws, "fn");
        w.apply("fn", with(needing(&["a"]), json!({"suspend": true})));
        w.reaches("Suspended").await;
        w.state().outage = None;
        w.state().referee.is_absent = true;
        w.aws.delete_function("fn");
        sleep(Duration::from_secs(30)).await;
        let other = json!({"functionName": "fn", "adoptFrom": "test/default/fn"});
        w.apply("other", with(inline("one"), other.clone()));
        w.until("the new function", |w| w.is_ready("other")).await;
        w.aws.clear_calls();

        w.apply("other", with(with(inline("one"), other), json!({"role": arn})));

        w.until("a refusal", |w| w.reason("other").is_some_and(|it| it == "NotAllowed")).await;
        assert_eq!(w.aws.writes().len(), 0);
    });
}

#[test]
fn a_role_that_was_deleted_is_made_again_under_a_new_name_and_no_alias_waits_for_a_person() {
    story(async |w| {
        w.deploy(canary(with_alias(needing(&["a"])))).await;
        let old = role_of(&w.aws, "fn");
        w.state().outage = None;

        w.aws.delete_role(&old);
        w.resync().await;

        let new = role_of(&w.aws, "fn");
        assert!(
            new != old
                && w.aws.created_roles() == [new.clone()]
                && w.status("fn")["roleArn"] == new
        );
        assert!(
            w.aws.alias("fn", "live").unwrap()["FunctionVersion"] == "2"
                && w.aws.can_start("fn", "2")
        );
    });
}

#[test]
fn whatever_someone_adds_or_takes_away_is_undone_even_in_a_canary() {
    story(async |w| {
        w.deploy(canary(needing(&["a"]))).await;
        w.apply("fn", canary(needing(&["b"])));
        w.reaches("AwaitingPromotion").await;
        let arn = role_of(&w.aws, "fn");
        let (before, name) = (w.aws.role(&arn), role_name(&arn));

        let mut widened = w.inline_policy();
        widened["Statement"]
            .as_array_mut()
            .unwrap()
            .push(policy_of("*", "*")["Statement"][0].take());
        put_role_policy(&w.aws, &arn, "lambda-operator", &widened);
        put_role_policy(&w.aws, &arn, "more", &policy_of("s3:*", "*"));
        let admin = w.aws.add_policy("admin", policy_of("*", "*"));
        w.aws.console("AttachRolePolicy", json!({"RoleName": name, "PolicyArn": admin}));
        w.aws.console("DeleteRolePermissionsBoundary", json!({"RoleName": name}));
        let anyone =
            json!({"Effect": "Allow", "Principal": {"AWS": "*"}, "Action": "sts:AssumeRole"});
        let trust = json!({"Version": "2012-10-17", "Statement": [anyone]}).to_string();
        w.aws.console("UpdateAssumeRolePolicy", json!({"RoleName": name, "PolicyDocument": trust}));

        let took = w.until("the repair", |w| w.aws.role(&arn) == before).await;
        assert!(took < Duration::from_mins(11));
    });
}

#[test]
fn drift_is_announced_and_a_policy_that_only_reads_otherwise_is_left() {
    story(async |w| {
        w.aws.quirks(|quirks| quirks.iam_reorders_policies = true);
        w.deploy(with(needing(&["a", "b"]), vpc())).await;
        let arn = role_of(&w.aws, "fn");
        let mut unlabelled = w.inline_policy();
        for statement in unlabelled["Statement"].as_array_mut().unwrap() {
            statement.as_object_mut().unwrap().remove("Sid");
        }
        put_role_policy(&w.aws, &arn, "lambda-operator", &unlabelled);
        w.aws.clear_calls();
        w.resync().await;
        assert!(w.iam_writes().is_empty() && !w.iam_calls().is_empty());

        put_role_policy(&w.aws, &arn, "more", &policy_of("s3:*", "*"));
        w.resync().await;
        assert_eq!(w.iam_writes(), ["DeleteRolePolicy"]);
        assert_mentions(&w.events("DriftDetected").concat(), &["managedRole"]);
    });
}

#[test]
fn no_function_borrows_the_role_of_another() {
    story(async |w| {
        w.apply("other", needing(&["a"]));
        w.until("the other function", |w| w.is_ready("other")).await;
        w.state().outage = None;
        let arn = role_of(&w.aws, "other");
        for spelling in
            [arn.clone(), arn.replace("/lambda-operator/", "/"), arn.replace("lfn", "LFN")]
        {
            w.apply("fn", with(inline("one"), json!({"role": spelling})));
            assert_mentions(&w.reaches("NotAllowed").await, &["only its own function"]);
        }

        // Nor by taking over a function that runs as it.
        made_by_hand(&w.aws, "fn", "old", json!({"Role": arn}));
        w.apply(
            "fn",
            with(inline("one"), json!({"adoptionPolicy": "IfUnowned", "ignoreChanges": ["role"]})),
        );
        w.reaches("NotAllowed").await;
        assert_eq!(running_file(&w.aws, "fn", "app.py"), "old");
    });
}

#[test]
fn a_role_of_that_name_that_is_anothers_is_never_written_to() {
    story(async |w| {
        w.deploy(needing(&[])).await;
        let arn = role_of(&w.aws, "fn");
        let tag = json!({"RoleName": role_name(&arn), "Tags.member.1.Key": OWNER_TAG, "Tags.member.1.Value": "a/b/c"});
        w.aws.console("TagRole", tag);
        w.aws.clear_calls();

        w.apply("fn", needing(&["a"]));
        assert_mentions(&w.reaches("NotOwned").await, &["belongs to a/b/c"]);
        assert!(w.status("fn")["roleArn"].is_null());
        w.apply("fn", with(needing(&["a"]), json!({"managedRole": null, "role": arn})));
        w.reaches("NotAllowed").await;
        w.delete("fn");
        w.until("the object to go", |w| w.object("fn").is_none()).await;
        assert_eq!(
            w.aws.writes().iter().map(|call| call.operation).collect::<Vec<_>>(),
            ["DeleteFunction"]
        );

        w.aws.delete_role(&arn);
        let trust = json!({"Effect": "Allow", "Principal": {"Service": "ec2.amazonaws.com"}, "Action": "sts:AssumeRole"});
        let trust = json!({"Version": "2012-10-17", "Statement": [trust]}).to_string();
        w.aws.console(
            "CreateRole",
            json!({"RoleName": role_name(&arn), "AssumeRolePolicyDocument": trust}),
        );
        w.apply("fn", with(needing(&[]), json!({"adoptionPolicy": "IfUnowned"})));
        assert_mentions(&w.reaches("NotOwned").await, &["a role called"]);
        assert_eq!(w.iam_writes(), Vec::<&str>::new());
    });
}

#[test]
fn a_move_and_a_retained_function_take_the_role_along() {
    story(async |w| {
        w.deploy(needing(&["a"])).await;
        let arn = role_of(&w.aws, "fn");
        let owner = || w.aws.role(&arn).unwrap()["Tags"][OWNER_TAG].take();
        w.aws.clear_calls();

        let moved = json!({"functionName": "fn", "adoptFrom": "test/default/fn", "deletionPolicy": "Retain"});
        let id = Id::new(FUNCTIONS, "new", "moved");
        w.apply(id.clone(), with(needing(&["a"]), moved));
        w.until("the move", |w| w.is_ready(id.clone())).await;
        w.reaches("NotOwned").await;
        w.delete("fn");
        w.until("the old object to go", |w| w.object("fn").is_none()).await;
        assert_eq!(owner(), "test/new/moved");

        w.delete(id.clone());
        w.until("the new object to go", |w| w.object(id.clone()).is_none()).await;
        assert!(owner().is_null());
        sleep(Duration::from_secs(5)).await;
        w.deploy(with(needing(&["a"]), json!({"adoptionPolicy": "IfMatching"}))).await;

        assert_eq!((owner(), role_of(&w.aws, "fn")), (json!("test/default/fn"), arn.clone()));
        assert_eq!(w.iam_writes(), ["TagRole", "UntagRole", "TagRole"]);
    });
}
