//! What a managed role is refused for, or waits for, and the cure that is named.

use super::*;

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
                statement(
                    json!({"condition": {"StringEquals": {"a": (0..101).collect::<Vec<_>>()}}}),
                ),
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
