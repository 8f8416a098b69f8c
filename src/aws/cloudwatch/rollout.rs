//! Reads the alarms that guard a rollout.

use std::collections::{BTreeMap, BTreeSet};

use aws_sdk_cloudwatch::operation::describe_alarms::DescribeAlarmsOutput;
use aws_sdk_cloudwatch::types::{AlarmType, StateValue};

use crate::aws::error::AwsError;
use crate::aws::session::Session;
use crate::model::rollout::Alarms;

const MAX_NAMES_PER_CALL: usize = 100;

impl Session {
    /// Returns whether each of these alarms is in the state ALARM. One that does not exist is left
    /// out. It makes no call if there are no names.
    pub async fn alarms(&self, names: BTreeSet<String>) -> Alarms {
        let mut states = BTreeMap::new();
        for names in Vec::from_iter(names).chunks(MAX_NAMES_PER_CALL) {
            let request = self
                .cloudwatch
                .describe_alarms()
                .set_alarm_names(Some(names.to_vec()))
                .alarm_types(AlarmType::MetricAlarm)
                // CloudWatch returns composite alarms only when they are asked for.
                .alarm_types(AlarmType::CompositeAlarm);
            let pages = request.into_paginator().send().try_collect().await.map_err(|error| {
                AwsError::from(error).read_problem("the rollout's alarms, so it is held")
            })?;
            states.extend(pages.iter().flat_map(alarm_states));
        }
        Ok(states)
    }
}

fn alarm_states(page: &DescribeAlarmsOutput) -> impl Iterator<Item = (String, bool)> {
    let metric = page.metric_alarms().iter().map(|alarm| (alarm.alarm_name(), alarm.state_value()));
    let composite =
        page.composite_alarms().iter().map(|alarm| (alarm.alarm_name(), alarm.state_value()));
    metric
        .chain(composite)
        .filter_map(|(name, state)| Some((name?.to_owned(), *state? == StateValue::Alarm)))
}
