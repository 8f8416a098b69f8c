//! A trigger that gets another target or another id is never missing.

use fake_aws::External;

use super::*;

fn live() -> Value {
    json!({"aliases": [{"name": "live"}]})
}

#[test]
fn each_moves_to_an_alias_and_back_and_takes_its_statement_along() {
    story(async |w| {
        w.deploy(function(triggers())).await;
        w.keep_delivering(&SERVICES);
        let statements = || ["fn", "fn:live"].map(|target| w.aws.statements(target).len());

        w.deploy(function(in_alias(triggers()))).await;
        assert_eq!((w.targets(), statements()), (vec!["live".to_owned(); 5], [0, 4]));

        w.deploy(function(with(live(), edited_triggers()))).await;
        assert_eq!((w.targets(), statements()), (vec![String::new(); 5], [4, 0]));
    });
}

#[test]
fn an_alias_that_is_renamed_stays_until_its_triggers_have_left() {
    story(async |w| {
        let mut spec = function(in_alias(triggers()));
        w.deploy(spec.clone()).await;
        w.keep_delivering(&SERVICES);
        spec["aliases"][0]["name"] = json!("prod");
        w.deploy(spec).await;
        assert_eq!((w.targets(), w.aws.aliases("fn").len()), (vec!["prod".to_owned(); 5], 1));
    });
}

#[test]
fn an_entry_that_is_renamed_is_never_missing() {
    story(async |w| {
        let mut lists = triggers();
        w.deploy(function(lists.clone())).await;
        w.keep_delivering(&SERVICES);
        for list in TRIGGER_LISTS {
            lists[list][0]["name"] = json!("renamed");
        }
        w.deploy(function(lists)).await;
        assert_eq!((w.targets().len(), w.aws.statements("fn").len()), (5, 4));
    });
}

#[test]
fn an_entry_keeps_its_old_source_until_the_new_one_exists() {
    story(async |w| {
        let mut lists = triggers();
        w.deploy(function(lists.clone())).await;
        w.keep_delivering(&SERVICES);
        lists["schedules"][0]["groupName"] = json!("later");
        lists["eventRules"][0]["eventBusName"] = json!("later");
        lists["snsSubscriptions"][0]["topicArn"] = json!(TOPIC.replace("news", "later"));
        lists["s3Notifications"][0]["bucket"] = json!("later");
        lists["httpRoutes"][0]["api"] = json!({"name": "later"});
        w.apply("fn", function(lists));
        w.two_resyncs().await;

        w.aws.add_schedule_group("later");
        w.aws.add_external(External::EventBus, "later");
        w.aws.add_external(External::Topic, "later");
        w.aws.add_bucket("later");
        w.apply(Id::new(APIS, "default", "later"), json!({}));
        w.until("the move", |w| w.is_ready("fn")).await;

        let api = w.status(Id::new(APIS, "default", "later"))["apiId"].take();
        let sources: Vec<_> = w.aws.triggers_of("fn").into_iter().map(|it| it.source).collect();
        let is_new = |it: &String| it.contains("later") || it.contains(api.as_str().unwrap());
        assert!(sources.len() == 5 && sources.iter().all(is_new), "{sources:?}");
    });
}

#[test]
fn a_canary_runs_under_the_triggers_of_its_alias_and_touches_none() {
    story(async |w| {
        let rollout = json!({"rollout": {"steps": [{"percent": 10, "pause": "2m"}]}});
        let alias = in_alias(with(triggers(), rollout));
        w.deploy(function(alias.clone())).await;
        w.keep_delivering(&SERVICES);
        w.aws.clear_calls();
        w.deploy(with(inline("two"), alias)).await;
        assert_eq!(running_file(&w.aws, "fn:live", "app.py"), "two");
        assert_eq!(w.trigger_writes(), [""; 0]);
    });
}

#[test]
fn a_source_that_is_full_takes_no_trigger_from_another() {
    story(async |w| {
        let mut spec = with_only("eventRules");
        w.deploy(spec.clone()).await;
        w.keep_delivering(&[Service::Events]);
        w.aws.on("PutRule").refuse(400, "LimitExceededException", "too many rules");
        spec["eventRules"][0]["eventBusName"] = json!("default");
        w.apply("fn", spec);
        w.two_resyncs().await;
        w.comes_to("fn", "LimitExceeded").await;
    });
}
