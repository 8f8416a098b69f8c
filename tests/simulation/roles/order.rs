//! Rights come before the change that needs them, and go after their last use.

use super::*;

#[test]
fn the_role_comes_first_and_goes_last() {
    story(async |w| {
        w.deploy(needing(&["a"])).await;

        let arn = role_of(&w.aws, "fn");
        let role = w.aws.role(&arn).unwrap();
        assert!(arn.contains(":role/lambda-operator/lfn-fn-") && w.status("fn")["roleArn"] == arn);
        assert_eq!(
            (&role["Boundary"], &role["Tags"][OWNER_TAG]),
            (&json!(BOUNDARY), &json!("test/default/fn"))
        );
        assert_eq!(condition(&w.status("fn"), "RoleSynced")["status"], "True");
        assert_eq!(w.may_read(["a", "b"]), [true, false]);

        w.delete("fn");
        w.until("the object to go", |w| w.object("fn").is_none()).await;
        let writes: Vec<_> = w
            .aws
            .writes()
            .iter()
            .map(|call| format!("{} {:?}", call.operation, call.error))
            .collect();
        let expected = [
            "CreateRole",
            "PutRolePolicy",
            "CreateFunction",
            "DeleteFunction",
            "DeleteRolePolicy",
            "DeleteRole",
        ];
        assert_eq!(writes, expected.map(|operation| format!("{operation} None")));
    });
}

#[test]
fn an_iam_that_takes_most_of_a_minute_is_waited_for_without_alarm() {
    story(async |w| {
        w.aws.quirks(|quirks| {
            quirks.iam_read_delay = Duration::from_secs(25);
            quirks.iam_propagation = Duration::from_secs(50);
        });
        w.deploy(needing(&["a"])).await;

        assert!(w.aws.count("CreateFunction") > 1);
        assert_eq!(w.iam_writes(), ["CreateRole", "PutRolePolicy"]);
        let events = w.state().events.clone();
        let is_plain = |event: &String| {
            ["RoleSet", "Creating", "Ready"].iter().any(|it| event.starts_with(it))
        };
        assert!(events.iter().all(is_plain), "{events:?}");
    });
}

#[test]
fn a_dropped_right_goes_at_once_if_nothing_else_changes() {
    story(async |w| {
        w.deploy(canary(managed(needing(&[]), reading(&["a"])))).await;
        w.aws.clear_calls();
        w.deploy(canary(managed(needing(&[]), reading(&["b"])))).await;

        assert_eq!(w.may_read(["a", "b"]), [false, true]);
        assert_eq!(w.aws.writes().len(), 1);
    });
}

#[test]
fn through_a_canary_both_versions_have_their_rights_even_if_the_status_is_lost() {
    story(async |w| {
        w.deploy(canary(needing(&["a"]))).await;
        w.apply("fn", canary(needing(&["b"])));
        w.reaches("AwaitingPromotion").await;
        assert_eq!(w.may_read(["a", "b"]), [true, true]);
        let status = w.status("fn");
        assert_mentions(&condition(&status, "RoleSynced").to_string(), &["False", "keeps rights"]);

        w.wipe_status("fn");
        sleep(Duration::from_mins(30)).await;
        w.reaches("AwaitingPromotion").await;
        assert_eq!(w.may_read(["a", "b"]), [true, true]);

        w.request("fn", "promote");
        w.reaches("Synced").await;
        assert_eq!(w.may_read(["a", "b"]), [false, true]);
        assert_eq!(w.events("DriftDetected"), Vec::<String>::new());
    });
}

#[test]
fn an_aborted_canary_leaves_the_stable_version_its_rights() {
    story(async |w| {
        w.deploy(canary(needing(&["a"]))).await;
        w.apply("fn", canary(needing(&["b"])));
        w.reaches("AwaitingPromotion").await;
        w.request("fn", "abort");
        w.reaches("RolledBack").await;
        sleep(Duration::from_hours(1)).await;
        assert_eq!(w.may_read(["a", "b"]), [true, true]);

        w.deploy(canary(needing(&["a"]))).await;
        assert_eq!(w.may_read(["a", "b"]), [true, false]);
    });
}

#[test]
fn a_rollback_restores_no_rights_and_says_so() {
    story(async |w| {
        w.deploy(with_alias(needing(&["a"]))).await;
        w.deploy(with_alias(needing(&["b"]))).await;
        w.state().outage = None;

        w.request("fn", "rollback");

        assert_mentions(&w.reaches("RolledBack").await, &["rights", "do not come back"]);
        assert_eq!(w.may_read(["a", "b"]), [false, true]);
    });
}

#[test]
fn a_mapping_has_its_rights_from_before_it_is_made_until_it_is_gone() {
    story(async |w| {
        w.aws.quirks(|quirks| quirks.settle_delay = Duration::from_secs(45));
        let queue = w.aws.add_external(External::Queue, "jobs");
        let may_poll =
            || w.aws.role_allows(&role_of(&w.aws, "fn"), &Right::new("sqs:ReceiveMessage", &queue));
        let source = json!({"eventSources": [{"name": "in", "eventSourceArn": queue}]});
        w.deploy(needing(&[])).await;
        w.deploy(with(managed(needing(&[]), reading(&["a"])), source)).await;
        assert_eq!(w.aws.count("CreateEventSourceMapping"), 1);

        w.apply("fn", needing(&[]));
        sleep(Duration::from_secs(30)).await;
        assert!(may_poll() && w.may_read(["a", "a"]) == [false; 2]);

        w.reaches("Synced").await;
        assert!(!may_poll() && w.aws.mappings("fn").is_empty());
    });
}

#[test]
fn a_read_from_before_the_last_write_confirms_nothing() {
    story(async |w| {
        w.deploy(managed(needing(&[]), reading(&["a", "b"]))).await;
        w.aws.quirks(|quirks| quirks.iam_read_delay = Duration::from_secs(25));
        w.aws.clear_calls();
        w.apply("fn", managed(needing(&[]), reading(&["a"])));
        w.until("the removal", |w| !w.iam_writes().is_empty()).await;
        sleep(Duration::from_secs(11)).await;

        w.deploy(needing(&["a", "b"])).await;

        assert_eq!(w.may_read(["a", "b"]), [true, true]);
    });
}

#[test]
fn a_retry_waits_for_the_right_that_comes_with_it() {
    story(async |w| {
        w.state().outage = None;
        let spec = |code, tables: &[&str]| canary(managed(inline(code), reading(tables)));
        w.deploy(spec("one", &[])).await;
        w.apply("fn", spec("two", &[]));
        w.reaches("AwaitingPromotion").await;
        w.request("fn", "abort");
        w.reaches("RolledBack").await;
        sleep(Duration::from_secs(5)).await;
        w.aws.clear_calls();

        w.apply("fn", spec("two", &["a"]));
        w.request("fn", "retry");

        w.until("the canary", |w| w.aws.count("UpdateAlias") > 0).await;
        assert_eq!(w.may_read(["a", "b"]), [true, false]);
    });
}

#[test]
fn a_function_stays_on_its_old_role_while_the_rights_of_a_source_are_unknown() {
    story(async |w| {
        let queue = w.aws.add_external(External::Queue, "jobs");
        let source = |arn: &str| json!({"eventSources": [{"name": "in", "eventSourceArn": arn}]});
        w.deploy(unmanaged(with(needing(&[]), source(&queue)))).await;
        let map =
            json!({"apiVersion": "v1", "kind": "ConfigMap", "name": "late", "fieldPath": "data.Q"});
        let late =
            with(source("$(refs.Q)"), json!({"references": [{"name": "Q", "objectRef": map}]}));

        w.apply("fn", with(needing(&[]), late));
        sleep(Duration::from_mins(5)).await;
        assert_eq!(role_of(&w.aws, "fn"), ROLE);

        w.config_map("default", "late", json!({"Q": queue}));
        w.reaches("Synced").await;
        assert_ne!(role_of(&w.aws, "fn"), ROLE);
    });
}

#[test]
fn a_spec_that_comes_to_fit_an_earlier_grant_keeps_the_rights_of_the_later_one() {
    for first_boundary in ["lambda-operator-boundary", "another"] {
        story(async |w| {
            let grant = |boundary, resources| {
                let roles = json!({"permissionsBoundary": boundary, "resources": resources});
                json!({"namespaces": ["*"], "functionNames": ["*"], "executionRoles": [ROLE], "managedRoles": roles})
            };
            let first = grant(add_boundary(&w.aws, first_boundary), json!([]));
            let grants = [first, grant(BOUNDARY.into(), json!([table("a*")]))];
            w.apply(Id::new(ACCOUNTS, "", "own"), json!({"grants": grants}));
            let spec = |tables: &[&str]| {
                with(canary(needing(tables)), json!({"accountRef": {"name": "own"}}))
            };

            for next in [spec(&[]), unmanaged(spec(&[]))] {
                w.apply("fn", spec(&["a"]));
                w.until("the first release", |w| w.is_ready("fn")).await;
                let role = role_of(&w.aws, "fn");
                w.apply("fn", next);
                w.reaches("AwaitingPromotion").await;
                sleep(Duration::from_mins(15)).await;
                assert!(may_read(&w.aws, &role, "a"));
                assert_eq!(w.aws.role(&role).unwrap()["Boundary"], BOUNDARY);
            }
        });
    }
}

#[test]
fn a_function_goes_from_role_to_managed_role_and_back_and_never_reuses_a_name() {
    story(async |w| {
        let spec = with_alias(needing(&["a"]));
        w.deploy(unmanaged(spec.clone())).await;
        assert!(condition(&w.status("fn"), "RoleSynced").is_null());
        w.deploy(spec.clone()).await;
        let first = role_of(&w.aws, "fn");

        w.deploy(unmanaged(spec.clone())).await;
        assert!(w.aws.created_roles().is_empty() && w.status("fn")["roleArn"].is_null());
        w.aws.clear_calls();
        w.resync().await;
        assert_eq!(w.iam_calls().len(), 0);

        // Version 2 ran as the role that is gone, so a rollback passes over it.
        w.request("fn", "rollback");
        w.until("an answer", |w| !w.events("RequestIgnored").is_empty() || !w.is_ready("fn")).await;
        assert_ne!(w.aws.alias("fn", "live").unwrap()["FunctionVersion"], "2");

        w.deploy(spec).await;
        let version = w.aws.alias("fn", "live").unwrap()["FunctionVersion"].take();
        assert!(role_of(&w.aws, "fn") != first && w.aws.can_start("fn", version.as_str().unwrap()));
    });
}

#[test]
fn the_old_role_stays_while_an_alias_serves_it_even_if_the_status_is_lost() {
    story(async |w| {
        w.deploy(canary(needing(&["a"]))).await;
        w.apply("fn", unmanaged(canary(needing(&["a"]))));
        w.reaches("AwaitingPromotion").await;
        w.wipe_status("fn");
        sleep(Duration::from_mins(30)).await;
        assert_eq!(w.aws.created_roles().len(), 1);

        w.request("fn", "promote");
        w.reaches("Synced").await;
        assert_eq!(w.aws.created_roles(), Vec::<String>::new());
    });
}

#[test]
fn an_object_that_is_deleted_and_applied_again_at_once_gets_a_role_that_exists() {
    story(async |w| {
        w.deploy(with_alias(needing(&["a"]))).await;
        w.delete("fn");
        w.until("the object to go", |w| w.object("fn").is_none()).await;
        w.deploy(with_alias(needing(&["a"]))).await;
        let version = w.aws.alias("fn", "live").unwrap()["FunctionVersion"].take();
        assert!(w.aws.can_start("fn", version.as_str().unwrap()));
        assert_eq!(w.may_read(["a", "b"]), [true, false]);
    });
}

#[test]
fn a_right_that_moves_between_policies_is_never_missing() {
    story(async |w| {
        let [one, other] = ["one", "other"]
            .map(|name| w.aws.add_policy(name, policy_of("dynamodb:GetItem", &table("a"))));
        let attaching = |arn: &str| managed(needing(&[]), json!({"managedPolicyArns": [arn]}));
        w.deploy(managed(needing(&[]), reading(&["a"]))).await;
        for spec in [attaching(&one), attaching(&other), managed(needing(&[]), reading(&["a"]))] {
            w.aws.clear_calls();
            w.deploy(spec).await;
            let writes: Vec<_> = w.iam_calls().into_iter().filter(|call| call.is_write).collect();
            let [gain, loss] = &writes[..] else { panic!("{writes:?}") };
            assert!(gain.operation != "DetachRolePolicy" && loss.operation != "AttachRolePolicy");
            assert!(
                loss.at - gain.at > Duration::from_secs(8)
                    && w.may_read(["a", "b"]) == [true, false]
            );
        }
    });
}

#[test]
fn an_ignored_setting_brings_the_rights_of_its_live_value() {
    story(async |w| {
        w.deploy(with(needing(&[]), json!({"ignoreChanges": ["loggingConfig"]}))).await;
        w.state().outage = None;
        w.aws.update_configuration("fn", json!({"LoggingConfig": {"LogGroup": "/shop/all"}}));
        w.resync().await;
        let policy = w.inline_policy().to_string();
        assert!(policy.contains("/shop/all") && !policy.contains("/aws/lambda/fn"), "{policy}");
    });
}
