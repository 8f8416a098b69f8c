//! CloudWatch alarms, whose states a test sets: no metric is evaluated.

use axum::response::Response;
use serde_json::{Value, json};

use super::{invalid, invalid_token};
use crate::{
    FakeAws, cbor, paging,
    time::epoch_seconds,
    wire::{Error, Request, Result, items, text},
    world::World,
};

const METRIC: &str = "MetricAlarm";
const COMPOSITE: &str = "CompositeAlarm";
const LOG: &str = "LogAlarm";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AlarmState {
    Ok,
    Alarm,
    InsufficientData,
}

#[derive(Clone)]
pub struct Alarm {
    /// As in `AlarmTypes`.
    kind: &'static str,
    view: Value,
}

/// One entry of the history, which outlives its alarm.
#[derive(Clone)]
pub struct StateUpdate {
    name: String,
    kind: &'static str,
    at: f64,
    old: String,
    new: &'static str,
}

/// A name that matches no alarm is no error, and neither is a composite or log alarm's when its
/// type is not asked for: both are left out.
pub fn describe(world: &mut World, request: &Request) -> Result<Response> {
    let (body, quirks) = (&request.body, world.quirks.clone());
    let size = check(request)?;
    let (names, kinds) = (items(&body["AlarmNames"]), items(&body["AlarmTypes"]));
    let is_wanted = |name: &str, alarm: &Alarm| {
        is_asked_for(alarm.kind, kinds)
            && (names.is_empty() || names.contains(&json!(name)))
            && name.starts_with(text(&body["AlarmNamePrefix"]))
            && (body["StateValue"].is_null() || body["StateValue"] == alarm.view["StateValue"])
    };
    let alarms = &world.region(&request.scope).alarms;
    let all = alarms.iter().filter(|(name, alarm)| is_wanted(name, alarm));
    let all = all.map(|(name, alarm)| (name.clone(), alarm.view.clone()));
    let page =
        paging::page(all, body["NextToken"].as_str(), size, &quirks).ok_or_else(invalid_token)?;
    let mut body = json!({"NextToken": page.next});
    for kind in [METRIC, COMPOSITE, LOG] {
        let views = page.items.iter().filter(|view| alarms[text(&view["AlarmName"])].kind == kind);
        body[format!("{kind}s")] = views.cloned().collect();
    }
    Ok(cbor::reply(200, &body))
}

/// Only changes of state are kept. They come newest first.
pub fn history(world: &mut World, request: &Request) -> Result<Response> {
    let (body, quirks) = (&request.body, world.quirks.clone());
    let size = check(request)?;
    if body["HistoryItemType"] != "StateUpdate" || body["ScanBy"] == "TimestampAscending" {
        return Err(Error::unimplemented("any history but StateUpdate, newest first"));
    }
    let shown_until = epoch_seconds(world.now() - quirks.alarm_history_delay);
    let from = body["StartDate"].as_f64().unwrap_or_default();
    let until = body["EndDate"].as_f64().unwrap_or(shown_until).min(shown_until);
    let is_wanted = |update: &StateUpdate| {
        is_asked_for(update.kind, items(&body["AlarmTypes"]))
            && (body["AlarmName"].is_null() || body["AlarmName"] == update.name)
            && (from..=until).contains(&update.at)
    };
    let all = world.region(&request.scope).alarm_history.iter().enumerate().rev();
    let all = all.filter(|(_, update)| is_wanted(update));
    let all = all.map(|(index, update)| (format!("{:020}", usize::MAX - index), update.view()));
    let page =
        paging::page(all, body["NextToken"].as_str(), size, &quirks).ok_or_else(invalid_token)?;
    Ok(cbor::reply(200, &json!({"AlarmHistoryItems": page.items, "NextToken": page.next})))
}

impl StateUpdate {
    fn view(&self) -> Value {
        let Self { name, kind, at, old, new } = self;
        let data = json!({
            "version": "1.0", "oldState": {"stateValue": old}, "newState": {"stateValue": new},
        });
        json!({
            "AlarmName": name,
            "AlarmType": kind,
            "Timestamp": at,
            "HistoryItemType": "StateUpdate",
            "HistorySummary": format!("Alarm updated from {old} to {new}"),
            "HistoryData": data.to_string(),
        })
    }
}

fn is_asked_for(kind: &str, kinds: &[Value]) -> bool {
    kinds.contains(&json!(kind)) || (kinds.is_empty() && kind == METRIC)
}

/// Returns the size of a page.
fn check(request: &Request) -> Result<usize> {
    let body = &request.body;
    for member in ["ChildrenOfAlarmName", "ParentsOfAlarmName", "ActionPrefix"] {
        if !body[member].is_null() {
            return Err(Error::unimplemented(member));
        }
    }
    let (names, kinds) = (items(&body["AlarmNames"]), items(&body["AlarmTypes"]));
    let size = usize::try_from(body["MaxRecords"].as_i64().unwrap_or(50)).unwrap_or_default();
    let message = if request.is_malformed {
        "The request body is not valid CBOR."
    } else if !(1..=100).contains(&size) {
        "MaxRecords must be from 1 to 100."
    } else if names.len() > 100
        || names.iter().any(|name| !(1..=255).contains(&text(name).chars().count()))
    {
        "AlarmNames takes at most 100 names, each of 1 to 255 characters."
    } else if !names.is_empty() && !body["AlarmNamePrefix"].is_null() {
        "AlarmNames and AlarmNamePrefix cannot be used together."
    } else if kinds.iter().any(|kind| ![METRIC, COMPOSITE, LOG].contains(&text(kind))) {
        "AlarmTypes must satisfy enum value set: [CompositeAlarm, MetricAlarm, LogAlarm]"
    } else {
        return Ok(size);
    };
    Err(invalid(message))
}

impl FakeAws {
    /// Sets an alarm's state. One that does not exist is added as a metric alarm.
    pub fn set_alarm(&self, name: &str, state: AlarmState) {
        let kind = self.world().region(&self.scope).alarms.get(name).map(|alarm| alarm.kind);
        self.put_alarm(name, kind.unwrap_or(METRIC), state);
    }

    pub fn set_composite_alarm(&self, name: &str, state: AlarmState) {
        self.put_alarm(name, COMPOSITE, state);
    }

    pub fn set_log_alarm(&self, name: &str, state: AlarmState) {
        self.put_alarm(name, LOG, state);
    }

    pub fn delete_alarm(&self, name: &str) {
        let mut world = self.world();
        world.region(&self.scope).alarms.remove(name).expect("no such alarm");
    }

    fn put_alarm(&self, name: &str, kind: &'static str, state: AlarmState) {
        let (value, reason) = match state {
            AlarmState::Ok => ("OK", "Threshold Crossed: no datapoint was above the threshold."),
            AlarmState::Alarm => {
                ("ALARM", "Threshold Crossed: 1 datapoint was above the threshold.")
            }
            AlarmState::InsufficientData => {
                ("INSUFFICIENT_DATA", "Unchecked: Initial alarm creation")
            }
        };
        let mut world = self.world();
        let now = epoch_seconds(world.now());
        let region = world.region(&self.scope);
        let before = region.alarms.get(name).map(|alarm| &alarm.view);
        // Every alarm begins without data.
        let old = before.map_or("INSUFFICIENT_DATA", |view| text(&view["StateValue"])).to_owned();
        let unchanged = before.filter(|_| old == value);
        let changed_at = unchanged.map_or(json!(now), |view| view["StateUpdatedTimestamp"].clone());
        let change = (old != value).then(|| {
            json!({"alarmName": name, "state": {"value": value}, "previousState": {"value": old}})
        });
        if old != value {
            let update = StateUpdate { name: name.to_owned(), kind, at: now, old, new: value };
            region.alarm_history.push(update);
        }
        let mut view = json!({
            "AlarmName": name,
            "AlarmArn": self.scope.arn("cloudwatch", &format!("alarm:{name}")),
            "ActionsEnabled": true,
            "StateValue": value,
            "StateReason": reason,
            "StateUpdatedTimestamp": changed_at,
            "StateTransitionedTimestamp": changed_at,
        });
        if kind == METRIC {
            view["Namespace"] = json!("AWS/Lambda");
            view["MetricName"] = json!("Errors");
        } else if kind == COMPOSITE {
            view["AlarmRule"] = json!("ALARM(errors)");
        }
        region.alarms.insert(name.to_owned(), Alarm { kind, view });
        if let Some(detail) = change {
            let kind = ("aws.cloudwatch", "CloudWatch Alarm State Change");
            world.announce(&self.scope, kind, &detail);
        }
    }
}
