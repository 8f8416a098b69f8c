//! The life of a managed role, under a referee that fails on any moment without a needed right.

use std::time::Duration;

use fake_aws::{Call, External, Right, Service};
use lambda_operator::embedded::Settings;
use serde_json::{Value, json};
use testkit::*;
use tokio::time::sleep;

use super::api_server::{ACCOUNTS, FUNCTIONS, Id};
use super::operator::settings;
use super::outage::{OutageReferee, needing};
use super::simulate;
use super::world::World;

pub fn with_boundary() -> Settings {
    Settings { role_boundary: Some(BOUNDARY.into()), ..settings() }
}

impl World {
    /// IAM's own reads are 3 s late, and other services hear of a change after 8 s.
    pub fn with_managed_roles() -> Self {
        let w = Self::with(with_boundary());
        add_boundary(&w.aws, "lambda-operator-boundary");
        w.aws.add_subnet("subnet-1");
        w.aws.add_security_group("sg-1");
        w.aws.quirks(|quirks| {
            quirks.iam_read_delay = Duration::from_secs(3);
            quirks.iam_propagation = Duration::from_secs(8);
        });
        w.state().outage = Some(OutageReferee::default());
        w
    }

    pub async fn deploy(&self, spec: Value) -> Duration {
        self.apply("fn", spec);
        self.until("the function to be ready", |w| w.is_ready("fn")).await
    }

    async fn reaches(&self, reason: &str) -> String {
        self.until(reason, |w| w.reason("fn").is_some_and(|now| now == reason)).await;
        self.message("fn")
    }

    pub fn iam_calls(&self) -> Vec<Call> {
        self.aws.calls().into_iter().filter(|call| call.service == Service::Iam).collect()
    }

    fn iam_writes(&self) -> Vec<&'static str> {
        self.iam_calls().iter().filter(|call| call.is_write).map(|call| call.operation).collect()
    }

    fn may_read(&self, tables: [&str; 2]) -> [bool; 2] {
        tables.map(|name| may_read(&self.aws, &role_of(&self.aws, "fn"), name))
    }

    fn inline_policy(&self) -> Value {
        self.aws.role(&role_of(&self.aws, "fn")).unwrap()["Policies"]["lambda-operator"].take()
    }

    /// Lets a routine check come round, and whatever it finds be put right.
    async fn resync(&self) {
        sleep(Duration::from_mins(12)).await;
        self.until("the function to be ready", |w| w.is_ready("fn")).await;
    }
}

pub fn vpc() -> Value {
    json!({"vpcConfig": {"subnetIds": ["subnet-1"], "securityGroupIds": ["sg-1"]}})
}

/// An alias with one step, which waits for a person.
fn canary(spec: Value) -> Value {
    with(spec, json!({"aliases": [{"name": "live", "rollout": {"steps": [{"percent": 10}]}}]}))
}

fn with_alias(spec: Value) -> Value {
    let more = json!({"aliases": [{"name": "live"}], "env": [{"name": "PASSWORD", "value": "x"}]});
    with(spec, more)
}

fn unmanaged(spec: Value) -> Value {
    with(spec, json!({"managedRole": null, "role": ROLE}))
}

fn story(story: impl AsyncFnOnce(&World)) {
    simulate(1, async {
        let w = World::with_managed_roles();
        w.secret("x");
        story(&w).await;
        w.finish();
    });
}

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
fn rights_in_ec2_outlive_the_vpc_by_twenty_minutes_and_hold_up_no_sync() {
    story(async |w| {
        let in_ec2 = || w.inline_policy().to_string().contains("ec2:");
        w.deploy(with(needing(&[]), vpc())).await;

        assert!(w.deploy(needing(&[])).await < Duration::from_mins(1));
        assert_mentions(&w.message("fn"), &["keeps its rights in EC2 until"]);
        // A later release does not begin the wait again.
        sleep(Duration::from_mins(10)).await;
        w.deploy(needing(&["a"])).await;
        assert!(in_ec2() && w.inline_policy().to_string().contains("Deny"));

        assert!(w.until("the rights to go", |_| !in_ec2()).await < Duration::from_mins(11));
        w.reaches("Synced").await;
        assert!(w.status("fn")["warnings"].is_null() && w.events("DriftDetected").is_empty());
    });
}

#[test]
fn a_function_that_is_deleted_from_a_vpc_says_what_it_waits_for_and_makes_no_calls() {
    story(async |w| {
        w.deploy(with(needing(&[]), vpc())).await;
        w.delete("fn");
        sleep(Duration::from_mins(1)).await;
        assert_mentions(
            &w.message("fn"),
            &["network interfaces", "2027-", "deletionPolicy: Retain"],
        );

        w.kill();
        w.aws.clear_calls();
        sleep(Duration::from_mins(18)).await;
        assert!(
            w.aws.calls().iter().all(|call| call.service == Service::Sts),
            "{:?}",
            w.aws.calls()
        );

        assert!(
            w.until("the object to go", |w| w.object("fn").is_none()).await
                < Duration::from_mins(2)
        );
        assert_eq!(w.aws.created_roles(), Vec::<String>::new());
    });
}

#[test]
fn retain_ends_that_wait_and_leaves_the_role() {
    story(async |w| {
        w.deploy(with(needing(&[]), vpc())).await;
        w.delete("fn");
        sleep(Duration::from_mins(1)).await;

        w.apply("fn", with(with(needing(&[]), vpc()), json!({"deletionPolicy": "Retain"})));

        assert!(
            w.until("the object to go", |w| w.object("fn").is_none()).await
                < Duration::from_secs(20)
        );
        let left = w.aws.created_roles();
        assert_eq!(left.len(), 1);

        w.deploy(with(needing(&[]), vpc())).await;
        assert_eq!([role_of(&w.aws, "fn")], left[..]);
    });
}

#[test]
fn a_deletion_begins_the_wait_for_the_network_afresh() {
    story(async |w| {
        let broker = w.aws.add_external(External::Broker, "rabbit");
        let secret = "arn:aws:secretsmanager:eu-west-1:111122223333:secret:mq-Ab3dEf";
        let source = json!({"eventSources": [{
            "name": "in", "eventSourceArn": broker, "queues": ["jobs"],
            "sourceAccessConfigurations": [{"type": "BASIC_AUTH", "uri": secret}],
        }]});
        w.deploy(with(with(needing(&[]), vpc()), source)).await;
        w.deploy(with(needing(&[]), vpc())).await;
        sleep(Duration::from_mins(18)).await;

        w.delete("fn");

        let took = w.until("the object to go", |w| w.object("fn").is_none()).await;
        assert!(took >= Duration::from_mins(19), "{took:?}");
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
fn a_managed_role_that_ignore_changes_keeps_out_of_use_gets_a_warning() {
    story(async |w| {
        w.state().referee.is_absent = true;
        let spec = with(needing(&[]), json!({"ignoreChanges": ["role"]}));
        w.deploy(unmanaged(spec.clone())).await;
        w.deploy(spec).await;
        assert_mentions(&w.message("fn"), &["managedRole", "runs as another role"]);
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
fn only_a_part_of_a_source_or_an_alias_can_be_ignored() {
    story(async |w| {
        let ignoring = |paths: &[&str]| with(needing(&[]), json!({"ignoreChanges": paths}));
        for path in [
            "eventSources",
            "eventSources[jobs]",
            "eventInvokeConfig",
            "aliases",
            "aliases[live]",
            "aliases[live].eventSources[jobs]",
            "aliases[live].eventInvokeConfig",
        ] {
            w.apply("fn", ignoring(&[path]));
            assert_mentions(&w.reaches("InvalidSpec").await, &[path, "ignore only a part"]);
        }
        let parts = ["eventSources[jobs].enabled", "aliases[live].version", "tags[a.aliases]"];
        w.deploy(ignoring(&parts)).await;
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
fn bad_input_gets_its_cure_and_the_old_policy_and_code_stay() {
    story(async |w| {
        w.deploy(needing(&["a"])).await;
        let access =
            |resource: &str| json!({"access": [{"resource": resource, "allow": ["read"]}]});
        let long: Vec<_> = (0..60).map(|number| format!("{number}-{}", "x".repeat(100))).collect();
        let statement = |more| json!({"statements": [with(json!({"action": ["a:B"], "resource": ["*"]}), more)]});
        for (role, reason, cure) in [
            (
                access("arn:aws:ses:eu-west-1:111122223333:identity/a"),
                "InvalidSpec",
                "managedRole.statements",
            ),
            (
                access("arn:aws:sns:eu-west-1:111122223333:news"),
                "InvalidSpec",
                "write allow: [write]",
            ),
            (
                reading(&long.iter().map(String::as_str).collect::<Vec<_>>()),
                "InvalidSpec",
                "IAM allows 10240",
            ),
            (
                statement(json!({"condition": {"Bool": {"a": {"b": 1}}}})),
                "InvalidSpec",
                "write a string",
            ),
            (
                statement(json!({"condition": {"StringEquals": {"a": Vec::from_iter(0..101)}}})),
                "InvalidSpec",
                "101 values, and the limit is 100",
            ),
            (
                statement(json!({"condition": {"StringEqual": {"a": "b"}}})),
                "InvalidSpec",
                "correct spec.managedRole",
            ),
        ] {
            let before = (w.inline_policy(), w.aws.running("fn"));
            w.apply("fn", managed(with(needing(&["a"]), inline("two")), role));
            assert_mentions(&w.reaches(reason).await, &[cure]);
            assert_eq!(condition(&w.status("fn"), "RoleSynced")["status"], "False");
            assert_eq!((w.inline_policy(), w.aws.running("fn")), before);
        }
    });
}

#[test]
fn old_and_new_rights_that_do_not_fit_together_are_refused_with_the_way_round() {
    story(async |w| {
        let long = |letter: &str| {
            (0..14).map(|number| format!("{number}{}", letter.repeat(150))).collect::<Vec<_>>()
        };
        let spec = |code, tables: &[String]| {
            managed(inline(code), reading(&tables.iter().map(String::as_str).collect::<Vec<_>>()))
        };
        w.deploy(spec("one", &long("a"))).await;

        w.apply("fn", spec("two", &long("b")));

        assert_mentions(
            &w.reaches("LimitExceeded").await,
            &["first deploy a spec that only drops"],
        );
        assert_eq!(running_file(&w.aws, "fn", "app.py"), "one");
    });
}

#[test]
fn a_missing_boundary_and_a_full_account_are_waited_for() {
    simulate(1, async {
        let w = World::with(with_boundary());
        w.apply("fn", needing(&[]));
        assert_mentions(
            &w.reaches("DependencyMissing").await,
            &["create the permissions boundary"],
        );

        w.aws.quirks(|quirks| quirks.max_roles = 1);
        add_boundary(&w.aws, "lambda-operator-boundary");
        assert_mentions(&w.reaches("LimitExceeded").await, &["quota of roles raised"]);
        assert_eq!(w.aws.count("CreateFunction"), 0);

        w.aws.quirks(|quirks| quirks.max_roles = 2);
        w.reaches("Synced").await;
        w.finish();
    });
}

#[test]
fn a_right_that_the_boundary_lacks_is_blamed_on_the_boundary() {
    story(async |w| {
        w.aws.add_policy("lambda-operator-boundary", policy_of("logs:*", "*"));
        w.apply("fn", with(needing(&[]), vpc()));
        assert_mentions(
            &w.reaches("DependencyMissing").await,
            &["CreateNetworkInterface", "permissions boundary"],
        );
    });
}

#[test]
fn without_a_boundary_nothing_calls_iam() {
    simulate(1, async {
        let w = World::new();
        w.apply("fn", needing(&[]));
        assert_mentions(&w.reaches("NotAllowed").await, &["--role-boundary"]);
        w.deploy(inline("one")).await;
        w.apply("fn", needing(&[]));
        w.reaches("NotAllowed").await;
        w.delete("fn");
        w.until("the object to go", |w| w.object("fn").is_none()).await;
        assert!(w.iam_calls().is_empty() && w.aws.function("fn").is_none());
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

#[test]
fn a_change_of_code_makes_no_call_to_iam_and_a_resync_four_reads() {
    story(async |w| {
        w.deploy(standard(&w.aws, needing(&["a"]))).await;
        w.aws.clear_calls();
        w.deploy(standard(&w.aws, with(needing(&["a"]), json!({"code": inline("two")["code"]}))))
            .await;
        assert_eq!(w.iam_calls().len(), 0);

        sleep(Duration::from_mins(11)).await;
        let reads: Vec<_> = w.iam_calls().iter().map(|call| call.operation).collect();
        assert_eq!(
            reads,
            ["GetRole", "ListRolePolicies", "GetRolePolicy", "ListAttachedRolePolicies"]
        );
    });
}

#[test]
fn an_iam_that_throttles_or_hangs_delays_no_function_whose_role_is_in_order() {
    for hangs in [false, true] {
        story(async |w| {
            let release = async |code: &str| {
                let spec = with(needing(&["a"]), json!({"code": inline(code)["code"]}));
                w.deploy(spec).await
            };
            for number in 0..30 {
                w.apply(&format!("other-{number}"), needing(&[]));
            }
            release("one").await;
            sleep(Duration::from_mins(2)).await;
            let alone = release("two").await;

            let iam = w.aws.on_any().service(Service::Iam);
            if hangs {
                iam.hang()
            } else {
                iam.throttle()
            }
            w.kill();
            for number in 0..30 {
                sleep(Duration::from_secs(47)).await;
                let took = release(&number.to_string()).await;
                assert!(took < alone + Duration::from_secs(6), "{took:?} against {alone:?}");
            }
            // What cannot be checked for long is not vouched for.
            w.until("a status that says so", |w| !w.is_ready("other-0")).await;
            assert_eq!(condition(&w.status("other-0"), "RoleSynced")["status"], "Unknown");
        });
    }
}

#[test]
fn many_roles_at_once_stay_within_the_quota_of_iam() {
    story(async |w| {
        let names: Vec<_> = (0..150).map(|number| format!("fn-{number}")).collect();
        for (name, region) in names.iter().zip(["eu-west-1", "us-east-1"].iter().cycle()) {
            w.apply(name, with(needing(&[]), json!({"region": region})));
        }
        w.state().referee.is_absent = true;
        w.until("all functions", |w| names.iter().all(|name| w.is_ready(name))).await;
        w.kill();
        w.aws.clear_calls();
        sleep(Duration::from_mins(25)).await;

        let checked = w.aws.calls_to("GetRole").into_iter().map(|call| call.resource);
        assert_eq!(checked.collect::<std::collections::BTreeSet<_>>().len(), names.len());
        assert!(w.aws.all_calls().iter().all(|call| call.error.as_deref() != Some("Throttling")));
        assert_eq!(w.events("Throttled"), Vec::<String>::new());
    });
}
