//! The wait for Lambda to delete network interfaces.

use super::*;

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
