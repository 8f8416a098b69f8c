//! Lambda's metrics for the two versions behind an alias.

use std::collections::HashMap;
use std::ops::Range;
use std::time::Duration;

use aws_sdk_cloudwatch::types::{
    Dimension, Metric, MetricDataQuery, MetricDataResult, MetricStat, StatusCode,
};
use k8s_openapi::jiff::Timestamp;

use crate::aws::error::{AwsError, required};
use crate::aws::paging::{every_page, page};
use crate::aws::quota::Quota;
use crate::aws::session::Session;
use crate::aws::time;
use crate::model::signals::{Compared, Metrics, Minutes};

const MINUTE: i32 = 60;
const INVOCATIONS: &str = "Invocations";
const ERRORS: &str = "Errors";
const DURATION: &str = "Duration";

/// The parts of each series, by the id of its query. A series can go on over several pages.
struct Results(HashMap<String, Vec<MetricDataResult>>);

impl Session {
    pub(super) async fn get_metric_data(
        &self,
        versions: &[Compared],
        minutes: Range<Timestamp>,
    ) -> Result<Vec<Result<Metrics, AwsError>>, AwsError> {
        let whole = i32::try_from(minutes.end.duration_since(minutes.start).as_secs());
        let whole = whole.unwrap_or(MINUTE);
        let numbered = versions.iter().enumerate();
        let queries: Vec<_> = numbered
            .clone()
            .flat_map(|(index, compared)| queries(index, compared, whole))
            .collect();
        let parts = every_page(|token| async {
            let response = (self.cloudwatch_for(Quota::GetMetricData).await)
                .get_metric_data()
                .set_metric_data_queries(Some(queries.clone()))
                .start_time(time::write(minutes.start))
                .end_time(time::write(minutes.end))
                .set_next_token(token)
                .send()
                .await?;
            page(response.metric_data_results, response.next_token)
        });
        let mut results = Results(HashMap::new());
        for part in parts.await? {
            results.0.entry(part.id.clone().unwrap_or_default()).or_default().push(part);
        }
        Ok(numbered.map(|(index, compared)| results.metrics(index, compared)).collect())
    }
}

/// Percentiles of single minutes cannot be combined, so the duration has one period of `whole`
/// seconds.
fn queries(index: usize, compared: &Compared, whole: i32) -> Vec<MetricDataQuery> {
    let Compared { function, alias, canary, stable, needs_duration } = compared;
    let query = |role: &str, version: &str, name: &str, stat: &str, period: i32| {
        // With any dimension less, CloudWatch answers as if there were no data.
        let dimension = |name, value| Dimension::builder().name(name).value(value).build();
        let metric = Metric::builder()
            .namespace("AWS/Lambda")
            .metric_name(name)
            .dimensions(dimension("FunctionName", function.clone()))
            .dimensions(dimension("Resource", format!("{function}:{alias}")))
            .dimensions(dimension("ExecutedVersion", version.into()));
        let stat = MetricStat::builder().metric(metric.build()).stat(stat).period(period);
        MetricDataQuery::builder().id(id(role, name, index)).metric_stat(stat.build()).build()
    };
    let mut queries = Vec::new();
    for (role, version) in [("canary", canary), ("stable", stable)] {
        queries.extend([INVOCATIONS, ERRORS].map(|name| query(role, version, name, "Sum", MINUTE)));
    }
    if *needs_duration {
        queries.push(query("canary", canary, DURATION, "p99", whole));
    }
    queries
}

fn id(role: &str, metric: &str, index: usize) -> String {
    format!("{role}{metric}{index}")
}

impl Results {
    fn metrics(&self, index: usize, compared: &Compared) -> Result<Metrics, AwsError> {
        let mut p99_duration = None;
        if compared.needs_duration {
            let points = self.points(&id("canary", DURATION, index))?.into_iter();
            let durations = points.map(|(_, millis)| Duration::try_from_secs_f64(millis / 1000.0));
            p99_duration = durations.flatten().max();
        }
        Ok(Metrics {
            canary: self.minutes("canary", index)?,
            stable: self.minutes("stable", index)?,
            p99_duration,
        })
    }

    fn minutes(&self, role: &str, index: usize) -> Result<Minutes, AwsError> {
        let mut minutes = Minutes::new();
        for (minute, count) in self.points(&id(role, INVOCATIONS, index))? {
            minutes.entry(minute).or_default().invocations = count;
        }
        for (minute, count) in self.points(&id(role, ERRORS, index))? {
            minutes.entry(minute).or_default().errors = count;
        }
        Ok(minutes)
    }

    /// A series can fail inside an answer that has succeeded. It then says nothing of the version.
    fn points(&self, id: &str) -> Result<Vec<(Timestamp, f64)>, AwsError> {
        let parts = required(self.0.get(id), "series that was asked for")?;
        let status = required(parts.last().and_then(MetricDataResult::status_code), "StatusCode")?;
        if *status == StatusCode::Forbidden {
            return Err(AwsError::embedded(Some("AccessDenied"), Some("a series is Forbidden")));
        }
        if *status != StatusCode::Complete {
            return Err(AwsError::unusable(&format!("a series has the status {status}")));
        }
        let points = parts.iter().flat_map(|part| part.timestamps().iter().zip(part.values()));
        Ok(points.filter_map(|(at, value)| Some((time::read(Some(at))?, *value))).collect())
    }
}
