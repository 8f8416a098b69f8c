//! No listening in: a tenant gets only the events that its grant names.

use fake_aws::External;

use super::apis::{foreign_api, guest_route};
use super::*;
use crate::api_server::ACCOUNTS;
use crate::tenant::{TENANTS, admit, admit_with_triggers};

fn id(tenant: &str) -> Id {
    Id::new(FUNCTIONS, tenant, &format!("{tenant}-fn"))
}

fn api(tenant: &str) -> Id {
    Id::new(APIS, tenant, &format!("{tenant}-api"))
}

fn spec(w: &World, tenant: &str, lists: Value) -> Value {
    let role = w.aws.role_arn(&format!("{tenant}-app"));
    with(function(lists), json!({"accountRef": {"name": tenant}, "role": role}))
}

fn own(w: &World, tenant: &str) -> Value {
    let name = format!("{tenant}-data");
    let mut lists = triggers();
    lists["schedules"][0] = with(lists["schedules"][0].take(), json!({"roleArn": null}));
    lists["eventRules"][0]["eventPattern"] = json!({"source": [format!("{tenant}.billing")]});
    lists["snsSubscriptions"][0]["topicArn"] = json!(w.aws.external_arn(External::Topic, &name));
    lists["s3Notifications"][0]["bucket"] = json!(name);
    lists["httpRoutes"][0]["api"] = json!({"name": api(tenant).name});
    lists
}

/// Each has an API, and a function with a trigger of each kind.
async fn settle_both(w: &World) {
    for tenant in TENANTS {
        w.aws.add_external(External::Topic, &format!("{tenant}-data"));
        w.aws.add_bucket(&format!("{tenant}-data"));
        admit_with_triggers(w, tenant);
        w.apply(api(tenant), json!({"accountRef": {"name": tenant}}));
        w.apply(id(tenant), spec(w, tenant, own(w, tenant)));
    }
    for tenant in TENANTS {
        w.comes_to(id(tenant), "Synced").await;
        let triggers = w.aws.triggers_of(&id(tenant).name);
        assert_eq!(triggers.iter().filter(|it| it.is_permitted).count(), 5);
    }
}

fn tenants(story: impl AsyncFnOnce(&World)) {
    simulate(1, async {
        let w = World::with(settings());
        add_sources(&w.aws);
        story(&w).await;
        w.finish();
    });
}

#[test]
fn what_the_grant_does_not_name_is_refused_alone() {
    tenants(async |w| {
        settle_both(w).await;
        let (portal, of_bank) = (foreign_api(w), w.status(api("bank"))["apiId"].take());
        let pattern = |pattern| json!({"eventPattern": pattern});
        let cases = [
            ("schedules", json!({"roleArn": SCHEDULER_ROLE}), "executionRoles"),
            ("schedules", json!({"scheduleName": "bank-job"}), "functionNames"),
            (
                "schedules",
                json!({"deadLetterConfig": {"arn": w.aws.external_arn(External::Queue, "bank-jobs")}}),
                "managedRoles.resources",
            ),
            ("eventRules", json!({"ruleName": "bank-rule"}), "functionNames"),
            ("eventRules", json!({"eventBusName": "default"}), "triggers.eventBuses"),
            ("eventRules", pattern(json!({"source": ["shop.billing", "bank.billing"]})), "sources"),
            ("eventRules", pattern(json!({"source": [{"prefix": ""}]})), "sources"),
            ("eventRules", pattern(json!({"source": null, "detail-type": ["Paid"]})), "sources"),
            (
                "eventRules",
                pattern(json!({"$or": [{"source": ["bank.billing"]}, {"id": ["1"]}]})),
                "sources",
            ),
            (
                "snsSubscriptions",
                json!({"topicArn": own(w, "bank")["snsSubscriptions"][0]["topicArn"]}),
                "triggers.topics",
            ),
            ("s3Notifications", json!({"bucket": "bank-data", "prefix": "x"}), "triggers.buckets"),
            ("httpRoutes", guest_route(&portal, "GET /bank/accounts"), "httpApis.routeKeys"),
            ("httpRoutes", guest_route(&portal, "GET /{shop}/a"), "httpApis.routeKeys"),
            (
                "httpRoutes",
                guest_route(of_bank.as_str().unwrap(), "GET /shop/a"),
                "another namespace",
            ),
        ];
        let before = w.aws.triggers_of("shop-fn");
        for (list, mut change, cure) in cases {
            let mut lists = own(w, "shop");
            change["name"] = json!("more");
            if list == "httpRoutes" {
                lists[list].as_array_mut().unwrap().push(change);
            } else {
                let entry = with(lists[list][0].clone(), change);
                lists[list].as_array_mut().unwrap().push(entry);
            }
            w.aws.clear_calls();
            w.apply(id("shop"), spec(w, "shop", lists));
            assert_mentions(&w.comes_to(id("shop"), "NotAllowed").await, &[list, cure]);
            assert!(w.aws.writes().is_empty() && w.aws.triggers_of("shop-fn") == before, "{cure}");
        }

        let guest = json!({"httpRoutes": [guest_route(&portal, "GET /shop/{id}")]});
        w.apply(id("shop"), spec(w, "shop", guest));
        w.comes_to(id("shop"), "Synced").await;
        assert_eq!(w.aws.routes(&portal).len(), 2);
    });
}

#[test]
fn an_api_needs_its_name_its_domains_and_its_log_group_granted() {
    tenants(async |w| {
        settle_both(w).await;
        w.aws.add_domain("api.shop.example");
        let mapping = |key| json!({"apiMappings": [{"domainName": "api.shop.example", "apiMappingKey": key}]});
        let logs = "arn:aws:logs:eu-west-1:111122223333:log-group:/bank/logs";
        let cases = [
            (json!({"apiName": "bank-api", "adoptFrom": "test/bank/bank-api"}), "httpApis.names"),
            (mapping("bank"), "httpApis.domains"),
            (mapping(""), "httpApis.domains"),
            (json!({"accessLogSettings": {"destinationArn": logs}}), "logGroupNames"),
        ];
        w.aws.clear_calls();
        for (number, (more, cure)) in cases.into_iter().enumerate() {
            let id = Id::new(APIS, "shop", &format!("shop-{number}"));
            w.apply(id.clone(), with(json!({"accountRef": {"name": "shop"}}), more));
            assert_mentions(&w.comes_to(id, "NotAllowed").await, &[cure]);
        }
        assert!(w.aws.writes().is_empty());
        w.apply(api("shop"), with(json!({"accountRef": {"name": "shop"}}), mapping("shop")));
        w.comes_to(api("shop"), "Synced").await;
    });
}

#[test]
fn a_grant_that_was_released_allows_none_and_calls_none_of_the_services() {
    tenants(async |w| {
        admit(w, "shop");
        w.apply(api("shop"), json!({"accountRef": {"name": "shop"}}));
        w.apply(id("shop"), spec(w, "shop", own(w, "shop")));
        w.comes_to(id("shop"), "NotAllowed").await;
        w.comes_to(api("shop"), "NotAllowed").await;
        w.wipe_status(id("shop"));
        w.two_resyncs().await;
        w.remove(id("shop")).await;
        assert!(w.trigger_calls().is_empty());
    });
}

#[test]
fn a_grant_that_shrinks_still_lets_the_tenant_take_its_triggers_down() {
    tenants(async |w| {
        settle_both(w).await;
        w.change(Id::new(ACCOUNTS, "", "shop"), |account| {
            account["spec"]["grants"][0]["triggers"] = json!({});
            account["metadata"]["generation"] = json!(2);
        });
        w.comes_to(id("shop"), "NotAllowed").await;
        w.remove(id("shop")).await;
        assert_eq!(
            [w.aws.triggers_of("shop-fn").len(), w.aws.triggers_of("bank-fn").len()],
            [0, 5]
        );
    });
}

#[test]
fn ignoring_a_refused_topic_gains_no_claim_on_it() {
    tenants(async |w| {
        admit_with_triggers(w, "shop");
        let topic = w.aws.in_account("444455556666").add_external(External::Topic, "secrets");
        w.aws.on("ListSubscriptionsByTopic").deny();
        let lists = json!({"snsSubscriptions": [{"name": "a", "topicArn": topic}], "ignoreChanges": ["snsSubscriptions"]});
        w.apply(id("shop"), spec(w, "shop", lists));
        sleep(Duration::from_mins(1)).await;
        w.apply(id("shop"), spec(w, "shop", json!({})));
        w.comes_to(id("shop"), "Synced").await;
        assert!(w.trigger_calls().iter().all(|call| call.service != Service::Sns));
    });
}

#[test]
fn a_route_needs_the_name_of_its_api_granted() {
    tenants(async |w| {
        settle_both(w).await;
        w.change(Id::new(ACCOUNTS, "", "shop"), |account| {
            account["spec"]["grants"][0]["httpApis"]["names"] = json!(["shop-other"]);
            account["metadata"]["generation"] = json!(2);
        });
        assert_mentions(
            &w.comes_to(id("shop"), "NotAllowed").await,
            &["shop-api", "httpApis.names"],
        );
    });
}

#[test]
fn a_deletion_that_may_no_longer_reach_its_triggers_ends_by_the_cure_that_it_names() {
    tenants(async |w| {
        settle_both(w).await;
        w.change(Id::new(ACCOUNTS, "", "shop"), |account| {
            account["spec"]["grants"][0]["triggers"] = Value::Null;
            account["metadata"]["generation"] = json!(2);
        });
        w.delete(id("shop"));
        sleep(Duration::from_mins(1)).await;
        assert_mentions(&w.message(id("shop")), &["ignoreChanges"]);
        w.apply(
            id("shop"),
            spec(w, "shop", with(own(w, "shop"), json!({"ignoreChanges": TRIGGER_LISTS[..4]}))),
        );
        w.until("the object to go", |w| w.object(id("shop")).is_none()).await;
        assert!(w.aws.function("shop-fn").is_none() && w.aws.triggers_of("shop-fn").len() == 4);
    });
}
