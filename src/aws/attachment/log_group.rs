//! The log group that a function logs to.

use super::Place;
use crate::aws::Session;
use crate::aws::error::Fault;
use crate::model::attachment::{Attachment, Existing, LogGroup};
use crate::model::config::present;
use crate::model::problem::Lookup;

impl Session {
    /// Logs has no look-up by name. It lists by prefix in ASCII order, so the group itself is first.
    pub(super) async fn log_group(&self, place: Place<'_>) -> Lookup<Existing> {
        // Logs would refuse the question, and a failed read is never taken for "absent".
        if !is_possible_name(&place.key.name) {
            return Ok(None);
        }
        let request =
            self.logs.describe_log_groups().log_group_name_prefix(&place.key.name).limit(1);
        let first = request.into_paginator().items().send().try_next().await;
        let group = place
            .found(first)?
            .flatten()
            .filter(|group| group.log_group_name() == Some(&place.key.name));
        Ok(group.map(|group| {
            let kms_key_id = present(group.kms_key_id());
            Attachment::LogGroup(LogGroup {
                retention_in_days: group.retention_in_days,
                kms_key_id,
            })
            .into()
        }))
    }

    pub(super) async fn put_log_group(
        &self,
        place: Place<'_>,
        group: &LogGroup,
        over: Option<&Existing>,
    ) -> Result<(), Fault> {
        let (logs, name) = (&self.logs, &place.key.name);
        let live = if let Some(Existing { value: Attachment::LogGroup(live), .. }) = over {
            live.clone()
        } else {
            logs.create_log_group()
                .log_group_name(name)
                .set_kms_key_id(group.kms_key_id.clone())
                .send()
                .await?;
            LogGroup { retention_in_days: None, ..group.clone() }
        };
        match group.retention_in_days {
            same if same == live.retention_in_days => {}
            Some(days) => drop(
                logs.put_retention_policy()
                    .log_group_name(name)
                    .retention_in_days(days)
                    .send()
                    .await?,
            ),
            None => drop(logs.delete_retention_policy().log_group_name(name).send().await?),
        }
        match &group.kms_key_id {
            same if *same == live.kms_key_id => {}
            Some(key) => {
                drop(logs.associate_kms_key().log_group_name(name).kms_key_id(key).send().await?);
            }
            None => drop(logs.disassociate_kms_key().log_group_name(name).send().await?),
        }
        Ok(())
    }
}

fn is_possible_name(name: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || ".-_/#".contains(c);
    (1..=512).contains(&name.len()) && name.chars().all(is_allowed)
}
