//! The state and the history of alarms.

use std::collections::{BTreeMap, BTreeSet};

use aws_sdk_cloudwatch::operation::describe_alarms::DescribeAlarmsOutput;
use aws_sdk_cloudwatch::types::{AlarmHistoryItem, AlarmType, HistoryItemType, StateValue};
use k8s_openapi::jiff::Timestamp;
use serde::Deserialize;

use super::time;
use crate::aws::error::{AwsError, required};
use crate::aws::paging::{every_page, page};
use crate::aws::quota::Quota;
use crate::aws::session::Session;
use crate::model::signals::{ALARMS_PER_CALL, Alarm, AlarmHistory};

const MAX_RECORDS: i32 = 100;
const MAX_NAME: usize = 255;

/// CloudWatch returns only the types that are asked for. Log alarms are asked for apart, and only
/// if need be, so that where they do not exist the others still count.
const USUAL_TYPES: &[AlarmType] = &[AlarmType::MetricAlarm, AlarmType::CompositeAlarm];
const LOG_TYPE: &[AlarmType] = &[AlarmType::LogAlarm];

impl Session {
    /// An alarm that does not exist is left out. It makes no call if there are no names.
    pub(super) async fn describe_alarms(
        &self,
        names: &BTreeSet<String>,
    ) -> Result<BTreeMap<String, Alarm>, AwsError> {
        // A reference can yield a name that no alarm can have. It would fail the call for all.
        let is_a_name = |name: &&String| {
            (1..=MAX_NAME).contains(&name.chars().count()) && !name.contains(char::is_control)
        };
        let mut names: Vec<_> = names.iter().filter(is_a_name).cloned().collect();
        let mut alarms = self.alarms_of(USUAL_TYPES, &names).await?;
        names.retain(|name| !alarms.contains_key(name));
        match self.alarms_of(LOG_TYPE, &names).await {
            Ok(log_alarms) => alarms.extend(log_alarms),
            Err(error) if alarms.is_empty() && !is_unknown_type(&error) => return Err(error),
            // One that rings must not be hidden. Those that are left out hold the rollout.
            Err(_) => {}
        }
        Ok(alarms)
    }

    async fn alarms_of(
        &self,
        types: &[AlarmType],
        names: &[String],
    ) -> Result<BTreeMap<String, Alarm>, AwsError> {
        let mut alarms = BTreeMap::new();
        for names in names.chunks(ALARMS_PER_CALL) {
            let pages = every_page(|token| async {
                let request = self.cloudwatch_for(Quota::DescribeAlarms).await.describe_alarms();
                let request = request.max_records(MAX_RECORDS).set_next_token(token);
                let request = request.set_alarm_names(Some(names.to_vec()));
                let response = request.set_alarm_types(Some(types.to_vec())).send().await?;
                page(Some(alarms_in(&response)), response.next_token)
            });
            alarms.extend(pages.await?);
        }
        Ok(alarms)
    }

    pub(super) async fn describe_alarm_history(
        &self,
        name: &str,
        since: Timestamp,
    ) -> Result<AlarmHistory, AwsError> {
        let mut items = self.history_of(USUAL_TYPES, name, since).await?;
        if items.is_empty() {
            items = match self.history_of(LOG_TYPE, name, since).await {
                Err(error) if is_unknown_type(&error) => Vec::new(),
                items => items?,
            };
        }
        let mut history = AlarmHistory::default();
        for item in &items {
            let at = Some(required(time::read(item.timestamp()), "Timestamp")?);
            history.changed_at = history.changed_at.max(at);
            if begins_to_ring(item)? {
                history.rang_at = history.rang_at.max(at);
            }
        }
        Ok(history)
    }

    async fn history_of(
        &self,
        types: &[AlarmType],
        name: &str,
        since: Timestamp,
    ) -> Result<Vec<AlarmHistoryItem>, AwsError> {
        every_page(|token| async {
            let response = (self.cloudwatch_for(Quota::DescribeAlarmHistory).await)
                .describe_alarm_history()
                .alarm_name(name)
                .set_alarm_types(Some(types.to_vec()))
                .history_item_type(HistoryItemType::StateUpdate)
                .start_date(time::write(since))
                .max_records(MAX_RECORDS)
                .set_next_token(token)
                .send()
                .await?;
            page(Some(response.alarm_history_items.unwrap_or_default()), response.next_token)
        })
        .await
    }
}

/// CloudWatch throttles with a 400 too.
fn is_unknown_type(error: &AwsError) -> bool {
    error.status == Some(400) && !error.code.contains("Throttl")
}

fn alarms_in(page: &DescribeAlarmsOutput) -> Vec<(String, Alarm)> {
    // The three types have these members alike, and no trait.
    macro_rules! read {
        ($alarms:expr) => {
            $alarms.iter().filter_map(|alarm| {
                let changed_at =
                    alarm.state_transitioned_timestamp().or(alarm.state_updated_timestamp());
                let read = Alarm {
                    is_ringing: *alarm.state_value()? == StateValue::Alarm,
                    changed_at: time::read(changed_at),
                    rang_at: Ok(None),
                };
                Some((alarm.alarm_name()?.to_owned(), read))
            })
        };
    }
    let usual = read!(page.metric_alarms()).chain(read!(page.composite_alarms()));
    usual.chain(read!(page.log_alarms())).collect()
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct HistoryData {
    new_state: State,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct State {
    state_value: String,
}

fn begins_to_ring(item: &AlarmHistoryItem) -> Result<bool, AwsError> {
    let data = item.history_data().and_then(|json| serde_json::from_str(json).ok());
    let data: HistoryData = required(data, "new state")?;
    Ok(data.new_state.state_value == StateValue::Alarm.as_str())
}
