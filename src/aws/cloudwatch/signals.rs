//! A session as the source of a canary's signals.

use std::collections::BTreeSet;
use std::ops::Range;

use k8s_openapi::jiff::Timestamp;

use crate::aws::error::AwsError;
use crate::aws::session::Session;
use crate::model::problem::{Problem, Reason};
use crate::model::signals::{AlarmHistory, Alarms, Compared, Metrics, Signals};

impl Signals for Session {
    async fn alarm_states(&self, names: &BTreeSet<String>) -> Alarms {
        self.describe_alarms(names)
            .await
            .map_err(|error| error.read_problem("the rollout's alarms"))
    }

    async fn alarm_history(
        &self,
        name: &str,
        since: Timestamp,
    ) -> Result<Option<AlarmHistory>, Problem> {
        let history = self.describe_alarm_history(name, since).await;
        match history.map_err(|error| error.read_problem(&format!("the history of alarm {name}"))) {
            Err(problem) if problem.reason == Reason::AccessDenied => Ok(None),
            history => history.map(Some),
        }
    }

    async fn metrics(
        &self,
        versions: &[Compared],
        minutes: Range<Timestamp>,
    ) -> Result<Vec<Result<Metrics, Problem>>, Problem> {
        let to_problem =
            |error: AwsError| error.read_problem("the metrics of the rollout's analysis");
        let all = self.get_metric_data(versions, minutes).await.map_err(to_problem)?;
        Ok(all.into_iter().map(|one| one.map_err(to_problem)).collect())
    }
}
