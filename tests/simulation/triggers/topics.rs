//! Subscriptions to topics.

use fake_aws::External;

use super::*;

fn subscription(more: Value) -> Value {
    function(json!({"snsSubscriptions": [with(json!({"name": "news", "topicArn": TOPIC}), more)]}))
}

/// aws-controllers-k8s/community#2192
#[test]
fn raw_delivery_is_never_sent_and_a_filter_is_there_from_the_first_moment() {
    story(async |w| {
        w.deploy(with_only("snsSubscriptions")).await;
        assert_eq!(w.aws.count("SetSubscriptionAttributes"), 0);
        w.deploy(subscription(json!({}))).await;
        let sent = w.trigger_calls().iter().map(|call| call.body.to_string()).collect::<String>();
        assert!(sent.contains("order") && !sent.contains("RawMessageDelivery"));
    });
}

#[test]
fn a_filter_changes_its_scope_either_way() {
    story(async |w| {
        let queue = w.aws.add_external(External::Queue, "dead");
        let flat = subscription(json!({"filterPolicy": {"kind": ["order"]}}));
        let nested = subscription(json!({
            "filterPolicy": {"order": {"total": [{"numeric": [">", 1.5]}]}}, "filterPolicyScope": "MessageBody",
            "redrivePolicy": {"deadLetterTargetArn": queue},
        }));
        for spec in [&flat, &nested, &flat, &nested, &subscription(json!({}))] {
            w.deploy(spec.clone()).await;
            let live = w.aws.subscriptions(TOPIC)[0].to_string();
            assert_eq!(["numeric", ":dead"].map(|it| live.contains(it)), [*spec == nested; 2]);
        }
        assert!(
            w.aws.count("Subscribe") == 1 && w.aws.writes().iter().all(|it| it.error.is_none())
        );
    });
}

#[test]
fn the_other_subscriptions_of_a_long_list_stay() {
    story(async |w| {
        for number in 0..250 {
            let endpoint = format!("arn:aws:lambda:eu-west-1:111122223333:function:fn{number}");
            let input = json!({"TopicArn": TOPIC, "Protocol": "lambda", "Endpoint": endpoint});
            w.aws.console("Subscribe", input);
        }
        let before = w.aws.subscriptions(TOPIC);
        w.deploy(subscription(json!({}))).await;
        w.two_resyncs().await;
        assert_eq!(w.aws.count("Subscribe"), 1);
        w.remove("fn").await;
        assert_eq!(w.aws.subscriptions(TOPIC), before);
    });
}

#[test]
fn a_topic_may_be_in_another_region_or_account() {
    story(async |w| {
        let places = [w.aws.in_region("af-south-1"), w.aws.in_account("444455556666")];
        let entries = places.iter().enumerate().map(|(number, aws)| {
            json!({"name": format!("n{number}"), "topicArn": aws.add_external(External::Topic, "far")})
        });
        w.deploy(function(json!({"snsSubscriptions": entries.collect::<Vec<_>>()}))).await;
        assert_eq!(w.targets().len(), 2);
        w.remove("fn").await;
        assert_eq!(w.targets().len(), 0);
    });
}

#[test]
fn a_topic_that_is_deleted_is_waited_for_and_does_not_keep_the_object() {
    story(async |w| {
        w.deploy(subscription(json!({}))).await;
        w.aws.delete_external(TOPIC);
        w.comes_to("fn", "DependencyMissing").await;
        w.aws.add_external(External::Topic, "news");
        w.until("the subscription", |w| w.is_ready("fn") && w.targets().len() == 1).await;
        w.aws.delete_external(TOPIC);
        w.remove("fn").await;
    });
}
