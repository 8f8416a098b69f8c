//! The log group that a function logs to, with its retention and its KMS key.

use aws_sdk_cloudwatchlogs::types as sdk;

use crate::aws::error::AwsError;
use crate::aws::paging::{every_page, page};
use crate::aws::place::Place;
use crate::aws::quota::Quota;
use crate::aws::session::Session;
use crate::model::attachment::{Attachment, Existing, LogGroup};
use crate::model::config::{is_log_group_name, present};
use crate::model::problem::Lookup;

impl Session {
    /// Lists by prefix, because CloudWatch Logs has no look-up by name. The list is in ASCII order,
    /// so the group itself is first if it exists.
    pub(in crate::aws) async fn read_log_group(&self, place: Place<'_>) -> Lookup<Existing> {
        let name = &place.key.name;
        if place.key.is_placeholder() {
            return Ok(None);
        }
        let first = match place.lookup(self.first_log_group(name).await) {
            // AWS refuses to look for a name that no group can have. Taken for a failed read, that
            // would keep the object from ever being deleted.
            Err(_) if !is_log_group_name(name) => None,
            answer => answer?.flatten(),
        };
        let Some(group) = first.filter(|group| group.log_group_name() == Some(name)) else {
            return Ok(None);
        };
        let group = LogGroup {
            retention_in_days: group.retention_in_days,
            kms_key_id: present(group.kms_key_id()),
        };
        Ok(Some(Attachment::LogGroup(group).into()))
    }

    /// A page may be empty although more follow.
    async fn first_log_group(&self, prefix: &str) -> Result<Option<sdk::LogGroup>, AwsError> {
        let groups = every_page(|token| async {
            let logs = self.logs_for(Quota::DescribeLogGroups).await;
            let request = logs.describe_log_groups().log_group_name_prefix(prefix).limit(1);
            let response = request.set_next_token(token).send().await?;
            let next = if response.log_groups().is_empty() { response.next_token } else { None };
            page(response.log_groups, next)
        });
        Ok(groups.await?.into_iter().next())
    }

    /// Creates the group if it is missing, and then makes a call for each setting that differs.
    pub(in crate::aws) async fn put_log_group(
        &self,
        place: Place<'_>,
        group: &LogGroup,
        existing: Option<&Existing>,
    ) -> Result<(), AwsError> {
        let name = &place.key.name;
        let live = if let Some(Existing { value: Attachment::LogGroup(live), .. }) = existing {
            live.clone()
        } else {
            let logs = self.logs_for(Quota::CreateLogGroup).await;
            let request = logs.create_log_group().log_group_name(name);
            request.set_kms_key_id(group.kms_key_id.clone()).send().await?;
            LogGroup { retention_in_days: None, ..group.clone() }
        };
        if group.retention_in_days != live.retention_in_days {
            self.set_log_retention(name, group.retention_in_days).await?;
        }
        if group.kms_key_id != live.kms_key_id {
            self.set_log_kms_key(name, group.kms_key_id.as_deref()).await?;
        }
        Ok(())
    }

    pub(in crate::aws) async fn remove_log_group(&self, place: Place<'_>) -> Result<(), AwsError> {
        let logs = self.logs_for(Quota::DeleteLogGroup).await;
        logs.delete_log_group().log_group_name(&place.key.name).send().await?;
        Ok(())
    }

    async fn set_log_retention(&self, name: &str, days: Option<i32>) -> Result<(), AwsError> {
        if let Some(days) = days {
            let logs = self.logs_for(Quota::PutRetentionPolicy).await;
            let request = logs.put_retention_policy().log_group_name(name);
            request.retention_in_days(days).send().await?;
        } else {
            let logs = self.logs_for(Quota::DeleteRetentionPolicy).await;
            logs.delete_retention_policy().log_group_name(name).send().await?;
        }
        Ok(())
    }

    async fn set_log_kms_key(&self, name: &str, key: Option<&str>) -> Result<(), AwsError> {
        if let Some(key) = key {
            let logs = self.logs_for(Quota::AssociateKmsKey).await;
            logs.associate_kms_key().log_group_name(name).kms_key_id(key).send().await?;
        } else {
            let logs = self.logs_for(Quota::DisassociateKmsKey).await;
            logs.disassociate_kms_key().log_group_name(name).send().await?;
        }
        Ok(())
    }
}
