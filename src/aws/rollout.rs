//! What a rollout asks of AWS: the states of alarms, and a test invocation.

use std::collections::{BTreeMap, BTreeSet};

use aws_sdk_cloudwatch::types::{AlarmType, StateValue};
use aws_sdk_lambda::primitives::Blob;

use super::Session;
use super::error::Fault;
use crate::api::rollout::SmokeTest;
use crate::model::env::Env;
use crate::model::rollout::Alarms;

const NAMES_IN_ONE_CALL: usize = 100;

impl Session {
    /// Makes no call for no names.
    pub async fn alarms(&self, names: BTreeSet<String>) -> Alarms {
        let mut states = BTreeMap::new();
        for names in Vec::from_iter(names).chunks(NAMES_IN_ONE_CALL) {
            // Composite alarms come only when they are asked for.
            let request = (self.cloudwatch.describe_alarms().set_alarm_names(Some(names.to_vec())))
                .alarm_types(AlarmType::MetricAlarm)
                .alarm_types(AlarmType::CompositeAlarm);
            let pages = request.into_paginator().send().try_collect().await;
            for page in pages
                .map_err(|error| Fault::from(error).unread("the rollout's alarms, so it is held"))?
            {
                let metric = page
                    .metric_alarms()
                    .iter()
                    .map(|alarm| (alarm.alarm_name(), alarm.state_value()));
                let composite = page
                    .composite_alarms()
                    .iter()
                    .map(|alarm| (alarm.alarm_name(), alarm.state_value()));
                let read = metric.chain(composite).filter_map(|(name, state)| {
                    Some((name?.to_owned(), *state? == StateValue::Alarm))
                });
                states.extend(read);
            }
        }
        Ok(states)
    }

    /// Returns why the version failed, if it did. Of the function's answer only the type of its
    /// error is kept: the rest may hold anything.
    pub(super) async fn smoke_test(
        &self,
        name: &str,
        version: &str,
        test: &SmokeTest,
        secrets: &Env,
    ) -> Result<Option<String>, Fault> {
        let answer = (self.invoke().function_name(name).qualifier(version))
            .payload(Blob::new(test.payload.as_deref().unwrap_or("{}")))
            .set_tenant_id(test.tenant_id.clone())
            .send()
            .await?;
        Ok(answer.function_error().map(|_| {
            let body = answer
                .payload()
                .and_then(|body| serde_json::from_slice::<serde_json::Value>(body.as_ref()).ok());
            let kind = body
                .as_ref()
                .and_then(|body| body.get("errorType")?.as_str())
                .filter(|kind| kind.len() <= 100);
            format!(
                "its smoke test failed with {} (see the function's logs)",
                secrets.redact(kind.unwrap_or("an error"))
            )
        }))
    }
}
