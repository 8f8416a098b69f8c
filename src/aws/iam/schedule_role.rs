//! The managed role through which a function's schedules invoke it.

use tokio::time::Instant;

use super::role::without_rights;
use crate::api::status::Location;
use crate::aws::error::AwsError;
use crate::aws::session::Session;
use crate::model::attachment::{Attachment, Existing};
use crate::model::problem::Reason;
use crate::model::role::document::Document;
use crate::model::role::name;
use crate::model::role::state::{IAM_LAG, Role, RoleWrite, SETTLING};

impl Session {
    /// A schedule with a rate runs at once, so a role is not shown until IAM has spread it.
    pub(in crate::aws) async fn read_schedule_role(
        &self,
        function: &Location,
    ) -> Result<Option<Existing>, AwsError> {
        let arn = name::of_schedules(function);
        if self.shared.was_written_within(&arn, SETTLING) {
            return Err(AwsError::not_yet("IAM is spreading a change to the role"));
        }
        if self.shared.was_written_within(&as_deleted(&arn), IAM_LAG) {
            return Ok(None);
        }
        let Some(role) = self.read_role(self.iam().await, &arn, self.brief_deadline()).await?
        else {
            let is_hidden = self.shared.was_written_within(&arn, IAM_LAG);
            return if is_hidden {
                Err(AwsError::not_yet("IAM hides the new role"))
            } else {
                Ok(None)
            };
        };
        if role.is_elsewhere || role.owner != Some(function.function_arn(None)) {
            return Ok(Some(Existing::unavailable(Reason::NotOwned.because(format!(
                "role {} exists, and is not this function's: delete it, or give each schedule a \
                 roleArn",
                name::of(&arn)
            )))));
        }
        // Nothing is ever kept in this role for its mark.
        let document = Document { marked: role.document.rights.clone(), ..role.document };
        Ok(Some(Attachment::ScheduleRole(Box::new(Role { document, ..role })).into()))
    }

    pub(in crate::aws) fn may_hide_schedule_role(&self, function: &Location) -> bool {
        self.shared.may_have_unknown_write(&name::of_schedules(function), IAM_LAG)
    }

    pub(in crate::aws) async fn put_schedule_role(
        &self,
        function: &str,
        role: &Role,
        existing: Option<&Existing>,
    ) -> Result<(), AwsError> {
        let arn = name::of_schedules(&self.location(function)?);
        let name = name::of(&arn);
        let Some(live) = role_in(existing) else {
            self.shared.note_write(&as_deleted(&arn), None);
            let created = self.create_role(name, role).await;
            if !created.as_ref().is_err_and(AwsError::is_client_error) {
                self.shared.note_write(&arn, Some(Instant::now()));
            }
            created?;
            // IAM may not know the role yet. The next read shows what is left to do.
            let _ = self.change_role(name, &without_rights(role), role).await;
            return Ok(());
        };
        self.change_role(name, live, role).await?;
        self.shared.note_write(&arn, Some(Instant::now()));
        Ok(())
    }

    pub(in crate::aws) async fn remove_schedule_role(
        &self,
        function: &str,
        existing: Option<&Existing>,
    ) -> Result<(), AwsError> {
        let Some(role) = role_in(existing) else { return Ok(()) };
        let arn = name::of_schedules(&self.location(function)?);
        let delete = RoleWrite::Delete { role: role.clone(), boundary: role.boundary.clone() };
        self.write_role(&arn, &delete).await?;
        self.shared.note_write(&arn, None);
        self.shared.note_write(&as_deleted(&arn), Some(Instant::now()));
        Ok(())
    }
}

/// IAM may go on showing a role that it has deleted, and denies a second deletion. The time of a
/// deletion is noted under this name.
fn as_deleted(arn: &str) -> String {
    format!("{arn} deleted")
}

fn role_in(existing: Option<&Existing>) -> Option<&Role> {
    if let Attachment::ScheduleRole(role) = &existing?.value { Some(role) } else { None }
}
