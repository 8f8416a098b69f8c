//! Lambda's metrics, as CloudWatch gives them: by the minute, late, and empty for a series that
//! does not exist.
//!
//! An invocation is stamped with its start and sent at its end. It can be read from
//! `Quirks::metrics_delay` after that.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use axum::response::Response;
use serde_json::{Value, json};

use super::{invalid, invalid_token};
use crate::{
    FakeAws, cbor,
    wire::{Error, Request, Result, items, text},
    world::World,
};

const MAX_QUERIES: usize = 500;
const MAX_POINTS: usize = 100_800;

/// Invocations of one version through one alias, which all began at the same moment.
#[derive(Clone, Debug)]
pub struct Traffic {
    pub alias: String,
    pub version: String,
    pub at: SystemTime,
    pub invocations: u32,
    /// How many of them failed.
    pub errors: u32,
    /// How long each took.
    pub duration: Duration,
}

#[derive(Clone)]
pub struct Sample {
    traffic: Traffic,
    shown_from: SystemTime,
}

impl Traffic {
    /// Lambda sends each value to three series. A query must name all dimensions of one of them.
    fn is_in_series(&self, function: &str, dimensions: &BTreeMap<&str, &str>) -> bool {
        let resource = format!("{function}:{}", self.alias);
        let all = [
            ("FunctionName", function),
            ("Resource", &resource),
            ("ExecutedVersion", &self.version),
        ];
        (1..=3).any(|count| *dimensions == all[..count].iter().copied().collect())
    }
}

/// A page ends between two queries, and its token is the index of the next.
pub fn get(world: &mut World, request: &Request) -> Result<Response> {
    let body = &request.body;
    let queries = items(&body["MetricDataQueries"]);
    let window = check(body, queries)?;
    let first = match body["NextToken"].as_str() {
        Some(token) => token.parse().map_err(|_| invalid_token())?,
        None => 0,
    };
    let (now, page_size) = (world.now(), world.quirks.page_size.unwrap_or(MAX_QUERIES));
    let samples = &world.region(&request.scope).samples;
    let (mut results, mut count, mut next) = (Vec::new(), 0, None);
    for (index, query) in queries.iter().enumerate().skip(first) {
        let points = points(samples, &query["MetricStat"], window, now)?;
        count += points.len();
        if !results.is_empty() && (count > MAX_POINTS || results.len() == page_size) {
            next = Some(index.to_string());
            break;
        }
        let (timestamps, values): (Vec<_>, Vec<_>) = points.into_iter().rev().unzip();
        results.push(json!({
            "Id": query["Id"],
            "Label": query["MetricStat"]["Metric"]["MetricName"],
            "Timestamps": timestamps,
            "Values": values,
            "StatusCode": "Complete",
        }));
    }
    Ok(cbor::reply(200, &json!({"MetricDataResults": results, "NextToken": next, "Messages": []})))
}

/// Returns the start, rounded down to the minute, and the end, which is exclusive.
fn check(body: &Value, queries: &[Value]) -> Result<(u64, u64)> {
    let time =
        |member: &str| Some(Duration::try_from_secs_f64(body[member].as_f64()?).ok()?.as_secs());
    let ids: BTreeSet<_> = queries.iter().map(|query| text(&query["Id"])).collect();
    let is_an_id = |id: &&str| {
        id.starts_with(|c: char| c.is_ascii_lowercase())
            && id.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    let message = match time("StartTime").zip(time("EndTime")) {
        None => "StartTime and EndTime are required.",
        Some((start, end)) if start >= end => {
            "The parameter StartTime must be less than the parameter EndTime."
        }
        _ if !(1..=MAX_QUERIES).contains(&queries.len()) => {
            "The collection MetricDataQueries must have from 1 to 500 members."
        }
        _ if ids.len() < queries.len() || !ids.iter().all(is_an_id) => {
            "Each Id must be unique, and start with a lowercase letter."
        }
        Some((start, end)) => return Ok((start - start % 60, end)),
    };
    Err(invalid(message))
}

/// Returns one value for each period that has data, oldest first. Periods count from the start.
fn points(
    samples: &BTreeMap<String, Vec<Sample>>,
    query: &Value,
    (start, end): (u64, u64),
    now: SystemTime,
) -> Result<Vec<(u64, f64)>> {
    let metric = &query["Metric"];
    let period = query["Period"].as_u64().filter(|period| *period > 0 && period % 60 == 0);
    let period = period.ok_or_else(|| invalid("The Period must be a multiple of 60."))?;
    let dimensions = items(&metric["Dimensions"]).iter();
    let dimensions: BTreeMap<_, _> =
        dimensions.map(|it| (text(&it["Name"]), text(&it["Value"]))).collect();
    let function = dimensions.get("FunctionName").copied().unwrap_or_default();
    let value: fn(&[&Traffic]) -> f64 = match (text(&metric["MetricName"]), text(&query["Stat"])) {
        ("Invocations", "Sum") => |all| all.iter().map(|it| f64::from(it.invocations)).sum(),
        ("Errors", "Sum") => |all| all.iter().map(|it| f64::from(it.errors)).sum(),
        ("Duration", "p99") => p99_milliseconds,
        (name, other) => return Err(Error::unimplemented(format!("the {other} of {name}"))),
    };

    let mut periods = BTreeMap::<u64, Vec<&Traffic>>::new();
    for Sample { traffic, shown_from } in samples.get(function).into_iter().flatten() {
        let second = traffic.at.duration_since(UNIX_EPOCH).unwrap().as_secs();
        let minute = second - second % 60;
        if metric["Namespace"] == "AWS/Lambda"
            && traffic.is_in_series(function, &dimensions)
            && *shown_from <= now
            && (start..end).contains(&minute)
        {
            periods.entry(minute - (minute - start) % period).or_default().push(traffic);
        }
    }
    Ok(periods.into_iter().map(|(stamp, all)| (stamp, value(&all))).collect())
}

fn p99_milliseconds(all: &[&Traffic]) -> f64 {
    let mut all = all.to_vec();
    all.sort_by_key(|traffic| traffic.duration);
    let total: u64 = all.iter().map(|traffic| u64::from(traffic.invocations)).sum();
    let mut seen = 0;
    let reaches_it = all.into_iter().find(|traffic| {
        seen += u64::from(traffic.invocations);
        seen * 100 >= total * 99
    });
    reaches_it.unwrap().duration.as_secs_f64() * 1000.0
}

impl World {
    pub fn record_traffic(&mut self, scope: &crate::Scope, function: &str, traffic: Traffic) {
        let shown_from = traffic.at + traffic.duration + self.quirks.metrics_delay;
        if traffic.invocations > 0 {
            let samples = self.region(scope).samples.entry(function.to_owned()).or_default();
            samples.push(Sample { traffic, shown_from });
        }
    }
}

impl FakeAws {
    /// Adds to the metrics of a function, as if it had been invoked like this.
    pub fn record_traffic(&self, function: &str, traffic: Traffic) {
        self.world().record_traffic(&self.scope, function, traffic);
    }
}
