//! Statements that someone else adds, and that make a function public.

use std::time::Duration;

use serde_json::{Value, json};
use testkit::{from_s3, inline, standard, with};
use tokio::time::sleep;

use super::operator::settings;
use super::simulate;
use super::world::World;

const RESYNC: Duration = Duration::from_secs(610);

fn statement(name: &str, more: Value) -> Value {
    let anyone = json!({
        "FunctionName": name, "StatementId": "open", "Action": "lambda:InvokeFunction", "Principal": "*",
    });
    with(anyone, more)
}

#[test]
fn one_gets_one_event_and_stays_and_its_warning_goes_with_it() {
    for (qualifier, whose) in [(json!(null), "the function"), (json!("live"), "alias live")] {
        simulate(1, async {
            let w = World::slow(settings(), 5);
            w.release(1, "one.zip").await;
            let statement = statement("fn-0", json!({"Qualifier": qualifier}));

            w.aws.console("AddPermission", statement.clone());
            sleep(RESYNC).await;
            w.release(1, "two.zip").await;
            w.aws.on("GetPolicy").times(2).server_error();
            sleep(2 * RESYNC).await;

            let events = w.events("PublicAccess");
            assert!(
                events.len() == 1 && events[0].contains(&format!("{whose} is public")),
                "{events:?}"
            );
            assert!(w.is_ready("fn-0") && w.message("fn-0").contains("(open)"));
            assert_eq!(w.aws.count("RemovePermission"), 0);

            w.aws.console("RemovePermission", statement);
            sleep(RESYNC).await;
            assert!(w.status("fn-0")["warnings"].is_null());
        });
    }
}

#[test]
fn what_is_declared_or_narrowed_gets_no_warning() {
    simulate(2, async {
        let w = World::slow(settings(), 0);
        let mut spec = standard(&w.aws, from_s3("one.zip"));
        spec["url"] = json!({"authType": "NONE"});
        spec["permissions"] = json!([{"principal": "*"}]);
        w.apply("fn", spec);
        w.until("the function", |w| w.is_ready("fn")).await;

        w.aws.console("AddPermission", statement("fn", json!({"PrincipalOrgID": "o-a1b2c3d4e5"})));
        w.wipe_status("fn");
        sleep(RESYNC).await;

        assert_eq!(w.events("PublicAccess"), [""; 0]);
    });
}

#[test]
fn the_policy_of_a_bare_function_is_read_on_a_sign_of_drift_and_while_it_is_public() {
    simulate(3, async {
        let w = World::slow(settings(), 0);
        w.apply("fn", inline("one"));
        sleep(RESYNC).await;
        assert_eq!(w.aws.count("GetPolicy"), 0);

        w.aws.console("AddPermission", statement("fn", json!({})));
        sleep(2 * RESYNC).await;

        assert_eq!(w.events("PublicAccess").len(), 1);
        assert!(w.message("fn").contains("the function is public"));
    });
}
