//! Schedules. They take no tags, so the mark is in the description.

use aws_sdk_scheduler::operation::get_schedule::GetScheduleOutput;
use aws_sdk_scheduler::types as sdk;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;

use crate::api::delivery::{DeadLetterQueue, RetryPolicy};
use crate::api::schedule::{FlexibleTimeWindow, ScheduleSettings};
use crate::api::status::Location;
use crate::aws::error::{AwsError, none_if_not_found, required};
use crate::aws::paging::{every_page, page};
use crate::aws::place::Site;
use crate::aws::session::Session;
use crate::aws::time;
use crate::model::arn;
use crate::model::attachment::{Existing, Key};
use crate::model::problem::{Problem, Reason};
use crate::model::role::state::IAM_LAG;
use crate::model::wire::id::WireId;
use crate::model::wire::mark;
use crate::model::wire::value::{Settings, Wire};

const NOT_TRUSTED: &str = "to assume the role";
const ON_PASSING: &str = "give the operator what `lambda-operator policy triggers` prints with a \
                          --role-prefix that covers the role";

/// Builds CreateSchedule or UpdateSchedule. An update resets whatever it leaves out.
macro_rules! request {
    ($builder:expr, $function:expr, $id:expr, $target:expr, $schedule:expr) => {
        $builder
            .group_name($id.0)
            .name($id.1)
            .description(mark::marked($function, $schedule.description.as_deref()))
            .schedule_expression(&$schedule.schedule_expression)
            .set_schedule_expression_timezone($schedule.schedule_expression_timezone.clone())
            .set_start_date($schedule.start_date.as_ref().map(|date| time::write(date.0)))
            .set_end_date($schedule.end_date.as_ref().map(|date| time::write(date.0)))
            .state(state($schedule))
            .flexible_time_window(window($schedule)?)
            .target(target_of($target, $schedule)?)
    };
}

impl Session {
    pub(in crate::aws) async fn read_schedule(
        &self,
        function: &Location,
        group: &str,
        name: &str,
    ) -> Result<Option<Existing>, AwsError> {
        let request = self.scheduler().await.get_schedule().group_name(group).name(name);
        let Some(answer) = none_if_not_found(request.send().await)? else { return Ok(None) };
        let wire = from_sdk(function, answer)?;
        if wire.is_marked || function.is_function(&wire.target) {
            return Ok(Some(wire.into()));
        }
        Ok(Some(Existing::unavailable(Reason::NotOwned.because(format!(
            "schedule {name} exists, and is not this function's: write another scheduleName"
        )))))
    }

    /// Returns the keys of the schedules that invoke the function, of those whose names have this
    /// start. The list does not show their marks.
    pub async fn schedule_keys(&self, site: Site<'_>, start: &str) -> Result<Vec<Key>, Problem> {
        let list = every_page(|token| async {
            let request = self.scheduler().await.list_schedules().max_results(100);
            let request = request.set_name_prefix((!start.is_empty()).then(|| start.into()));
            let answer = request.set_next_token(token).send().await?;
            page(Some(answer.schedules), answer.next_token)
        });
        // Writes do not keep a list up to date, so only a command may use one twice.
        let all = if start.is_empty() {
            self.shared.read(&site.function.arn("scheduler", "*"), site.since, list).await
        } else {
            list.await.map(std::sync::Arc::new)
        };
        let all = all.map_err(|error| error.read_problem("the list of schedules"))?;
        let key = |listed: &sdk::ScheduleSummary| {
            let target = &listed.target().filter(|it| site.function.is_function(&it.arn))?.arn;
            let id = WireId::Schedule { group: listed.group_name()?, name: listed.name()? };
            Some(id.key(arn::qualifier(target)))
        };
        Ok(all.iter().filter_map(key).collect())
    }

    pub(in crate::aws) async fn put_schedule(
        &self,
        function: &Location,
        id: (&str, &str),
        target: &str,
        schedule: &ScheduleSettings,
        exists: bool,
    ) -> Result<(), AwsError> {
        let client = self.scheduler().await;
        let result = if exists {
            let request = request!(client.update_schedule(), function, id, target, schedule);
            request.send().await.map(drop).map_err(AwsError::from)
        } else {
            let request = request!(client.create_schedule(), function, id, target, schedule);
            request.send().await.map(drop).map_err(AwsError::from)
        };
        let role = schedule.role_arn.as_deref().unwrap_or_default();
        let meaning = if self.shared.was_written_within(role, IAM_LAG) {
            (Reason::Progressing, "Scheduler has not heard of the new role yet")
        } else {
            (
                Reason::DependencyMissing,
                "create the role, and let scheduler.amazonaws.com assume it",
            )
        };
        let not_passed = (Reason::AccessDenied, ON_PASSING);
        result.map_err(|it| {
            it.if_it_says(NOT_TRUSTED, meaning).if_it_says("iam:passrole", not_passed)
        })
    }

    pub(in crate::aws) async fn remove_schedule(
        &self,
        group: &str,
        name: &str,
    ) -> Result<(), AwsError> {
        self.scheduler().await.delete_schedule().group_name(group).name(name).send().await?;
        Ok(())
    }
}

fn from_sdk(function: &Location, schedule: GetScheduleOutput) -> Result<Wire, AwsError> {
    let target = required(schedule.target, "Target")?;
    let description = schedule.description.unwrap_or_default();
    let (description, is_marked) = mark::unmarked(function, &description);
    let retries = target.retry_policy.as_ref();
    let settings = ScheduleSettings {
        schedule_expression: required(schedule.schedule_expression, "ScheduleExpression")?,
        schedule_expression_timezone: schedule.schedule_expression_timezone,
        start_date: time::read(schedule.start_date.as_ref()).map(Time),
        end_date: time::read(schedule.end_date.as_ref()).map(Time),
        flexible_time_window: schedule.flexible_time_window.map(|window| FlexibleTimeWindow {
            mode: window.mode.to_string(),
            maximum_window_in_minutes: window.maximum_window_in_minutes,
        }),
        enabled: Some(schedule.state != Some(sdk::ScheduleState::Disabled)),
        description: Some(description.into()),
        input: target.input,
        role_arn: Some(target.role_arn),
        retry_policy: RetryPolicy {
            maximum_event_age_in_seconds: retries.and_then(|it| it.maximum_event_age_in_seconds),
            maximum_retry_attempts: retries.and_then(|it| it.maximum_retry_attempts),
        },
        dead_letter_config: (target.dead_letter_config)
            .and_then(|config| Some(DeadLetterQueue { arn: config.arn? })),
    };
    let is_irregular = schedule.kms_key_arn.is_some_and(|key| !key.is_empty())
        || schedule.action_after_completion == Some(sdk::ActionAfterCompletion::Delete);
    Ok(Wire { is_marked, is_irregular, ..Wire::new(&target.arn, Settings::Schedule(settings)) })
}

fn state(schedule: &ScheduleSettings) -> sdk::ScheduleState {
    match schedule.enabled {
        Some(false) => sdk::ScheduleState::Disabled,
        Some(true) | None => sdk::ScheduleState::Enabled,
    }
}

fn window(schedule: &ScheduleSettings) -> Result<sdk::FlexibleTimeWindow, AwsError> {
    let window = schedule.flexible_time_window.as_ref();
    let builder = sdk::FlexibleTimeWindow::builder()
        .mode(window.map_or("OFF", |window| &window.mode).into())
        .set_maximum_window_in_minutes(window.and_then(|it| it.maximum_window_in_minutes));
    Ok(builder.build()?)
}

fn target_of(arn: &str, schedule: &ScheduleSettings) -> Result<sdk::Target, AwsError> {
    let retries = sdk::RetryPolicy::builder()
        .set_maximum_event_age_in_seconds(schedule.retry_policy.maximum_event_age_in_seconds)
        .set_maximum_retry_attempts(schedule.retry_policy.maximum_retry_attempts);
    let queue = schedule.dead_letter_config.as_ref();
    let builder = sdk::Target::builder()
        .arn(arn)
        .set_role_arn(schedule.role_arn.clone())
        .set_input(schedule.input.clone())
        .retry_policy(retries.build())
        .set_dead_letter_config(
            queue.map(|it| sdk::DeadLetterConfig::builder().arn(&it.arn).build()),
        );
    Ok(builder.build()?)
}
