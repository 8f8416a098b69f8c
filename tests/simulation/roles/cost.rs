//! What a managed role costs in calls, and what a slow IAM delays.

use super::*;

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
                iam.hang();
            } else {
                iam.throttle();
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

#[test]
fn a_role_that_is_in_order_is_in_the_status_though_it_is_not_read() {
    story(async |w| {
        w.deploy(needing(&[])).await;
        w.aws.clear_calls();

        w.change("fn", |object| object["status"]["roleArn"] = Value::Null);
        w.deploy(with(needing(&[]), json!({"code": inline("two")["code"]}))).await;

        assert_eq!(w.status("fn")["roleArn"], role_of(&w.aws, "fn"));
        assert_eq!(w.iam_calls().len(), 0);
    });
}
