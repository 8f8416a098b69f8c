//! The state and the history of alarms.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::Ordering;

use aws_sdk_cloudwatch::operation::describe_alarms::DescribeAlarmsOutput;
use aws_sdk_cloudwatch::types::{AlarmHistoryItem, AlarmType, HistoryItemType, StateValue};
use k8s_openapi::jiff::Timestamp;
use serde::Deserialize;

use crate::aws::error::{AwsError, required};
use crate::aws::paging::{every_page, page};
use crate::aws::quota::Quota;
use crate::aws::session::Session;
use crate::aws::time;
use crate::model::signals::{ALARMS_PER_CALL, Alarm, AlarmHistory};

const MAX_RECORDS: i32 = 100;
const MAX_NAME: usize = 255;

/// CloudWatch returns only the types that are asked for.
const ALL_TYPES: &[AlarmType] =
    &[AlarmType::MetricAlarm, AlarmType::CompositeAlarm, AlarmType::LogAlarm];
const OLDER_TYPES: &[AlarmType] = &[AlarmType::MetricAlarm, AlarmType::CompositeAlarm];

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
        let names: Vec<_> = names.iter().filter(is_a_name).cloned().collect();
        self.of_every_type(|types| self.alarms_of(types, &names)).await
    }

    /// A region that has no log alarms refuses to be asked for them. The others still count there.
    async fn of_every_type<T, F: Future<Output = Result<T, AwsError>>>(
        &self,
        read: impl Fn(&'static [AlarmType]) -> F,
    ) -> Result<T, AwsError> {
        if !self.lacks_log_alarms.load(Ordering::Relaxed) {
            match read(ALL_TYPES).await {
                Err(error) if is_unknown_type(&error) => {}
                answer => return answer,
            }
        }
        let answer = read(OLDER_TYPES).await?;
        self.lacks_log_alarms.store(true, Ordering::Relaxed);
        Ok(answer)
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
        let items = self.of_every_type(|types| self.history_of(types, name, since)).await?;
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

fn is_unknown_type(error: &AwsError) -> bool {
    error.code.starts_with("Validation") || error.code.starts_with("InvalidParameter")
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
                    rang_at: None,
                    doubt: None,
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
