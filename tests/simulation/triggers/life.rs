//! What is the same for all five kinds.

use fake_aws::External;

use super::*;

#[test]
fn all_five_are_made_changed_and_removed() {
    story(async |w| {
        let empty = trigger_picture(&w.aws);
        w.deploy(function(triggers())).await;
        assert_eq!((w.targets(), w.aws.statements("fn").len()), (vec![String::new(); 5], 4));

        w.keep_delivering(&SERVICES);
        w.deploy(function(edited_triggers())).await;
        let changes = ["rate(5 minutes)", "shop.refunds", "$.detail", "refund\\", ".jpg", "1.0"];
        assert_mentions(&trigger_picture(&w.aws).to_string(), &changes);
        assert_eq!((w.targets().len(), w.aws.statements("fn").len()), (5, 4));

        w.keep_delivering(&[]);
        w.deploy(inline("one")).await;
        assert_eq!((trigger_picture(&w.aws), w.aws.statements("fn")), (empty, vec![]));
        assert_eq!(w.aws.writes().iter().filter(|call| call.error.is_some()).count(), 0);
    });
}

#[test]
fn they_go_with_the_object_unless_it_retains_the_function() {
    story(async |w| {
        let empty = trigger_picture(&w.aws);
        let spec = function(in_alias(triggers()));
        w.deploy(with(spec.clone(), json!({"deletionPolicy": "Retain"}))).await;
        let made = trigger_picture(&w.aws);
        w.remove("fn").await;
        assert_eq!(trigger_picture(&w.aws), made);

        w.aws.clear_calls();
        w.deploy(with(spec, json!({"adoptionPolicy": "IfMatching"}))).await;
        assert_eq!(w.trigger_writes(), [""; 0]);
        w.remove("fn").await;
        assert_eq!(trigger_picture(&w.aws), empty);
    });
}

#[test]
fn they_go_with_the_object_of_a_function_that_someone_has_deleted() {
    story(async |w| {
        let empty = trigger_picture(&w.aws);
        w.deploy(function(triggers())).await;
        w.state().delivery = None;
        w.aws.console("DeleteFunction", json!({"FunctionName": "fn"}));
        w.remove("fn").await;
        assert_eq!(trigger_picture(&w.aws), empty);
    });
}

#[test]
fn nothing_is_written_at_rest() {
    story(async |w| {
        w.deploy(function(with(edited_triggers(), json!({"aliases": [{"name": "live"}]})))).await;
        w.aws.clear_calls();
        w.kill();
        w.two_resyncs().await;
        assert!(w.aws.writes().is_empty() && w.events("DriftDetected").is_empty());
    });
}

#[test]
fn each_is_repaired_after_a_change_or_a_deletion() {
    story(async |w| {
        w.deploy(function(triggers())).await;
        w.state().delivery = None;
        let (made, api) = (trigger_picture(&w.aws), api_id(&w.aws));
        let rule = json!({"Name": w.aws.rules()[0]["Name"], "EventBusName": "shop"});
        let schedule = || w.aws.schedules().remove(0);
        let subscription = || w.aws.subscriptions(TOPIC)[0]["SubscriptionArn"].take();
        let route = || json!({"apiId": api, "routeId": w.aws.routes(&api)[0]["routeId"]});

        w.aws.console("UpdateSchedule", with(schedule(), json!({"State": "DISABLED"})));
        w.aws
            .console("PutRule", with(rule.clone(), json!({"EventPattern": r#"{"source":["x"]}"#})));
        let filter = json!({"SubscriptionArn": subscription(), "AttributeName": "FilterPolicy", "AttributeValue": "{}"});
        w.aws.console("SetSubscriptionAttributes", filter);
        let document = w.aws.notification_xml("uploads").replace("incoming/", "other/");
        w.aws.set_notification_xml("uploads", &document);
        w.aws.console("UpdateRoute", with(route(), json!({"authorizationType": "NONE"})));
        w.two_resyncs().await;
        assert_eq!(trigger_picture(&w.aws), made);
        assert_mentions(&w.events("DriftDetected").concat(), &TRIGGER_LISTS);

        w.aws.console("DeleteSchedule", json!({"Name": schedule()["Name"]}));
        let target =
            json!({"Rule": rule["Name"], "EventBusName": "shop", "Ids": ["lambda-operator"]});
        w.aws.console("RemoveTargets", target);
        w.aws.console("Unsubscribe", json!({"SubscriptionArn": subscription()}));
        w.aws.set_notification_xml("uploads", "<NotificationConfiguration/>");
        w.aws.console("DeleteRoute", route());
        for statement in w.aws.statements("fn") {
            let input = json!({"FunctionName": "fn", "StatementId": statement["Sid"]});
            w.aws.console("RemovePermission", input);
        }
        w.two_resyncs().await;
        assert_eq!(trigger_picture(&w.aws), made);
        assert_eq!(DeliveryReferee::default().losses(&w.aws), [""; 0]);
    });
}

#[test]
fn a_missing_source_is_waited_for_and_holds_up_nothing_else() {
    type Add = fn(&World);
    let cases: [(&str, Value, Add); 6] = [
        ("schedules", json!({"groupName": "later"}), |w| w.aws.add_schedule_group("later")),
        ("eventRules", json!({"eventBusName": "later"}), |w| {
            w.aws.add_external(External::EventBus, "later");
        }),
        ("snsSubscriptions", json!({"topicArn": TOPIC.replace("news", "later")}), |w| {
            w.aws.add_external(External::Topic, "later");
        }),
        ("s3Notifications", json!({"bucket": "later"}), |w| w.aws.add_bucket("later")),
        ("httpRoutes", json!({"api": {"name": "later"}}), |w| {
            w.apply(Id::new(APIS, "default", "later"), json!({}));
        }),
        ("httpRoutes", json!({"authorizationType": "JWT", "authorizer": "later"}), |w| {
            w.apply(shop(), json!({"authorizers": [authorizer("later")]}));
        }),
    ];
    for (list, change, add) in cases {
        story(async |w| {
            let mut lists = triggers();
            lists[list][0] = with(lists[list][0].take(), change);
            w.apply("fn", function(in_alias(lists.clone())));
            sleep(Duration::from_mins(1)).await;
            assert_mentions(&w.comes_to("fn", "DependencyMissing").await, &["later"]);
            assert_eq!(w.targets().len(), 4);

            w.apply("fn", with(inline("two"), in_alias(lists)));
            w.until("the release", |w| running_file(&w.aws, "fn:live", "app.py") == "two").await;
            assert_ne!(condition(&w.status("fn"), "Stalled")["status"], "True");

            add(w);
            let took = w.until("the trigger", |w| w.is_ready("fn")).await;
            assert!(w.targets().len() == 5 && took < Duration::from_mins(3), "{list} {took:?}");
        });
    }
}

#[test]
fn a_service_that_fails_holds_up_no_other_and_no_release() {
    for service in SERVICES {
        for hangs in [false, true] {
            story(async |w| {
                let calls = w.aws.on_any().service(service);
                if hangs {
                    calls.hang();
                } else {
                    calls.deny();
                }
                w.apply("fn", function(in_alias(triggers())));
                w.until("the others", |w| w.targets().len() == 4).await;
                w.apply("fn", with(inline("two"), in_alias(triggers())));
                let is_released = |w: &World| running_file(&w.aws, "fn:live", "app.py") == "two";
                let took = w.until("the release", is_released).await;
                assert!(took < Duration::from_mins(3), "{service:?} {took:?}");
                assert!(!w.is_ready("fn"));

                // The calls that hang go with their process.
                w.kill();
                sleep(Duration::from_secs(1)).await;
                w.aws.clear_faults();
                w.until("the last", |w| w.is_ready("fn")).await;
                assert_eq!(w.targets().len(), 5);
            });
        }
    }
}

#[test]
fn a_wiped_status_leaks_none_even_if_the_spec_has_lost_them_too() {
    story(async |w| {
        let empty = trigger_picture(&w.aws);
        for spec in [function(triggers()), function(in_alias(triggers()))] {
            w.deploy(spec.clone()).await;
            w.wipe_status("fn");
            w.deploy(function(json!({"aliases": [{"name": "live"}]}))).await;
            assert_eq!(trigger_picture(&w.aws), empty);

            w.deploy(spec).await;
            w.wipe_status("fn");
            w.remove("fn").await;
            assert_eq!(trigger_picture(&w.aws), empty);
        }
    });
}

#[test]
fn what_is_ignored_is_left_as_someone_has_set_it() {
    story(async |w| {
        let ignored = json!({"ignoreChanges": ["schedules[nightly].enabled", "httpRoutes"]});
        w.deploy(function(with(triggers(), ignored.clone()))).await;
        let paused = with(w.aws.schedules().remove(0), json!({"State": "DISABLED"}));
        w.aws.console("UpdateSchedule", paused);
        w.two_resyncs().await;

        w.deploy(function(with(edited_triggers(), ignored))).await;

        let schedule = &w.aws.schedules()[0];
        assert!(
            schedule["State"] == "DISABLED" && schedule["ScheduleExpression"] == "rate(5 minutes)"
        );
        assert_eq!(w.aws.routes(&api_id(&w.aws))[0]["authorizationType"], "AWS_IAM");
    });
}

#[test]
fn observing_reports_them_and_writes_nothing() {
    story(async |w| {
        w.deploy(inline("one")).await;
        w.aws.clear_calls();
        w.apply("fn", function(with(triggers(), json!({"managementPolicy": "Observe"}))));
        sleep(Duration::from_mins(1)).await;
        assert_mentions(&w.status("fn")["pendingChanges"].to_string(), &TRIGGER_LISTS);
        assert!(w.aws.writes().is_empty());
    });
}

#[test]
fn without_the_flag_none_of_the_services_is_called() {
    simulate(1, async {
        let w = World::with(settings());
        add_sources(&w.aws);
        w.apply(shop(), json!({}));
        w.apply("fn", function(triggers()));
        assert_mentions(&w.comes_to("fn", "NotAllowed").await, &["--allow-triggers"]);
        assert_mentions(&w.comes_to(shop(), "NotAllowed").await, &["--allow-triggers"]);
        w.wipe_status("fn");
        w.two_resyncs().await;
        assert!(w.aws.running("fn").is_some() && w.aws.statements("fn").is_empty());
        w.remove("fn").await;
        w.remove(shop()).await;
        assert!(w.trigger_calls().is_empty());
        w.finish();
    });
}

/// A change to any of these would have an upgrade make every trigger again.
#[test]
fn the_names_and_marks_that_are_stored_stay_the_same() {
    story(async |w| {
        let mut lists = triggers();
        lists["schedules"][0] = with(lists["schedules"][0].take(), json!({"roleArn": null}));
        w.deploy(function(in_alias(lists))).await;
        let statements = json!(w.aws.statements("fn:live"));
        let stored =
            format!("{}{statements}{}", trigger_picture(&w.aws), w.status("fn")["inventory"]);
        let formats = [
            "default/lfn-fn-nightly-517ac0b88baa",
            "shop/lfn-fn-paid-554e9c9af94e",
            "GET /orders/{} [lambda-operator ea465d59800c]",
            "lambda-operator/lfn-fn-9f2eaaa1ce0400",
            "lfn-fn-ea465d59800c-8e0b6dc9cbd0",
            "lambda-operator-trigger-4094fc5fa0a5",
        ];
        assert_mentions(&stored, &formats);
    });
}

/// The next process does not know of the write, and its first read does not show it.
#[test]
fn what_was_made_just_before_a_restart_is_not_left_behind() {
    let schedule = with(triggers()["schedules"][0].take(), json!({"roleArn": null}));
    let cases = [
        ("PutTargets", json!({"eventRules": triggers()["eventRules"]})),
        ("CreateRole", json!({"schedules": [schedule]})),
    ];
    for (write, lists) in &cases {
        for (is_deleted, is_wiped) in [(false, false), (true, false), (false, true), (true, true)] {
            // Nothing points to a role whose claim is lost while IAM hides it.
            if is_wiped && *write == "CreateRole" {
                continue;
            }
            story(async |w| {
                let empty = trigger_picture(&w.aws);
                w.deploy(inline("one")).await;
                w.aws.quirks(|quirks| {
                    quirks.events_read_delay = Duration::from_secs(8);
                    quirks.iam_read_delay = Duration::from_secs(30);
                });
                w.apply("fn", function(lists.clone()));
                w.until(write, |w| w.aws.count(write) > 0).await;
                w.kill();
                if is_wiped {
                    w.wipe_status("fn");
                }
                if is_deleted {
                    w.remove("fn").await;
                } else {
                    w.deploy(inline("one")).await;
                }
                assert_eq!(trigger_picture(&w.aws), empty, "{write} {is_deleted} {is_wiped}");
                assert!(w.aws.created_roles().is_empty(), "{is_deleted}");
            });
        }
    }
}

#[test]
fn an_alias_stays_until_the_search_for_its_lost_triggers_has_succeeded() {
    story(async |w| {
        let empty = trigger_picture(&w.aws);
        w.deploy(function(in_alias(triggers()))).await;
        w.aws.on("ListAliases").deny();
        w.wipe_status("fn");
        w.apply("fn", function(json!({"aliases": [{"name": "live"}]})));
        w.comes_to("fn", "AccessDenied").await;
        w.apply("fn", inline("one"));
        w.two_resyncs().await;
        assert_eq!(w.aws.count("DeleteAlias"), 0);

        w.aws.clear_faults();
        w.until("the object to be ready", |w| w.is_ready("fn")).await;
        assert_eq!((trigger_picture(&w.aws), w.aws.count("DeleteAlias")), (empty, 1));
    });
}
