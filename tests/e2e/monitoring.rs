//! The chart's dashboard and alerts, in a real Prometheus that scrapes the operator.

use std::collections::BTreeSet;

use fake_aws::AlarmState;
use serde_json::{Value, json};
use testkit::chart::find;
use testkit::prometheus::Prometheus;
use testkit::*;

use crate::rollouts::{at, rolling};

/// In place of the minutes over which rates are taken.
const WINDOW: &str = "[20s]";

struct Monitored {
    w: World,
    prometheus: Prometheus,
    objects: Vec<Value>,
}

async fn monitored() -> Monitored {
    let w = crate::scale::with_notices(json!({"driftInterval": "1s"})).await;
    let on = json!({"enabled": true});
    let values = json!({
        "serviceMonitor": {"enabled": true, "interval": "1s"}, "prometheusRule": on, "dashboard": on,
    });
    let objects = chart::render("monitored", values).await;
    let rules = find(&objects, "PrometheusRule")["spec"].to_string().replace("[10m]", WINDOW);
    let monitor = find(&objects, "ServiceMonitor");
    let prometheus = Prometheus::start(monitor, &rules, &w.operator.address()).await;
    Monitored { w, prometheus, objects }
}

#[tokio::test]
async fn every_query_of_the_dashboard_has_a_number_to_show() {
    let Monitored { w, prometheus, objects } = monitored().await;
    let text = find(&objects, "ConfigMap")["data"]["lambda-operator.json"].as_str().unwrap();
    let text = text.replace("$namespace", "monitored").replace("$job", RELEASE);
    let dashboard: Value =
        serde_json::from_str(&text.replace("[$__rate_interval]", "[2m]")).unwrap();
    made_by_hand(&w.aws, "theirs", "one", json!({}));
    w.apply("theirs", inline("one")).await;
    w.aws.on("CreateFunction").times(1).throttle();
    w.deploy("fn", inline("first")).await;
    // A rate needs a sample from before the event that it counts.
    let scraped =
        async || prometheus.query("lambda_operator_time_to_ready_seconds_count").await.pop();
    eventually("a scrape", scraped).await;
    w.deploy("fn", inline("second")).await;

    let panels = dashboard["panels"].as_array().unwrap();
    let targets: Vec<_> = panels.iter().flat_map(|it| it["targets"].as_array().unwrap()).collect();
    assert!(targets.len() >= 15);
    for target in targets {
        let query = target["expr"].as_str().unwrap().trim_end_matches(" or vector(0)");
        let number =
            async || prometheus.query(query).await.into_iter().find(|it| it["value"][1] != "NaN");
        let series = eventually(query, number).await;
        for label in target["legendFormat"].as_str().unwrap_or_default().split("{{").skip(1) {
            assert!(series["metric"][label.split("}}").next().unwrap()].is_string(), "{target}");
        }
    }
    for variable in dashboard["templating"]["list"].as_array().unwrap().iter().skip(1) {
        let arguments = variable["query"].as_str().unwrap().strip_prefix("label_values(").unwrap();
        let (query, label) = arguments.trim_end_matches(')').rsplit_once(", ").unwrap();
        assert!(prometheus.query(query).await[0]["metric"][label].is_string(), "{variable}");
    }
    let services = prometheus.query("sum by (service) (lambda_operator_aws_calls_total)").await;
    let services: BTreeSet<_> =
        services.iter().map(|it| it["metric"]["service"].as_str()).collect();
    assert_eq!(services, [Some("lambda"), Some("sqs"), Some("sts")].into());
}

#[tokio::test]
async fn each_alert_is_silent_until_its_trouble_comes() {
    let Monitored { mut w, prometheus, objects } = monitored().await;
    let mut raised = BTreeSet::new();
    let active = async || -> BTreeSet<String> {
        let series = prometheus.query("ALERTS").await.into_iter();
        series.map(|it| it["metric"]["alertname"].as_str().unwrap().to_owned()).collect()
    };
    let mut await_alert = async |name: &str| {
        let name = format!("LambdaOperator{name}");
        eventually(&name, async || active().await.contains(&name).then_some(())).await;
        raised.insert(name);
    };
    w.deploy("fn", inline("one")).await;
    let scraped =
        async || prometheus.query(r#"lambda_operator_objects{ready="True"} == 1"#).await.pop();
    eventually("a scrape", scraped).await;
    eventually("silence", async || active().await.is_empty().then_some(())).await;

    made_by_hand(&w.aws, "theirs", "one", json!({}));
    w.apply("theirs", inline("one")).await;
    await_alert("ObjectsStalled").await;
    w.apply("early", zip_spec(json!({"configMap": {"name": "absent"}}))).await;
    await_alert("ObjectsNotReady").await;
    assert_eq!(active().await.len(), 2);

    raise_the_alerts_of_rollouts(&w, &mut await_alert).await;

    for number in 0..8 {
        let name = format!("throttled-{number}");
        w.aws.on("GetFunction").resource(&name).throttle();
        w.apply(&name, inline("one")).await;
    }
    await_alert("Throttled").await;
    w.aws.clear_faults();
    w.aws.on_any().server_error();
    await_alert("AWSCallsFailing").await;
    await_alert("NoticesUnread").await;
    w.operator.kill();
    await_alert("HasNoLeader").await;

    let rules = find(&objects, "PrometheusRule")["spec"]["groups"][0]["rules"].as_array().unwrap();
    assert_eq!(raised, rules.iter().map(|it| it["alert"].as_str().unwrap().to_owned()).collect());
}

async fn raise_the_alerts_of_rollouts(w: &World, await_alert: &mut impl AsyncFnMut(&str)) {
    w.aws.set_alarm("errors", AlarmState::Ok);
    let rollout =
        json!({"steps": [{"percent": 10, "pause": "1m"}], "analysis": {}, "alarms": ["errors"]});
    w.deploy("fn", rolling("one", &rollout)).await;
    w.apply("fn", rolling("two", &rollout)).await;
    let mut status = at(w, "10% (1/1)").await;
    // As if the step had begun long ago, and no call had come since.
    status["inventory"]["rollouts"][0]["since"] = json!("2020-01-01T00:00:00Z");
    w.set_status("fn", status).await;
    await_alert("CanaryLacksData").await;
    w.reconciling("fn", "InsufficientData").await;

    w.edit("fn", json!({"suspend": true})).await;
    await_alert("CanaryUnguarded").await;
    w.edit("fn", json!({"suspend": null})).await;
    w.aws.set_alarm("errors", AlarmState::Alarm);
    await_alert("RolledBack").await;
}
