//! A rule and its target. The mark is in the description, as DescribeRule shows no tags.
//!
//! A target that someone else has added to the operator's rule stays, and so does the rule then.

use std::time::Duration;

use aws_sdk_eventbridge::operation::describe_rule::DescribeRuleOutput;
use aws_sdk_eventbridge::types as sdk;
use serde_json::Value;
use tokio::time::Instant;

use crate::api::delivery::{DeadLetterQueue, RetryPolicy};
use crate::api::event_rule::{InputTransformer, RuleSettings};
use crate::api::status::Location;
use crate::aws::error::{AwsError, none_if_not_found, required};
use crate::aws::paging::{every_page, page};
use crate::aws::session::Session;
use crate::model::attachment::Existing;
use crate::model::problem::Reason;
use crate::model::wire::mark::{self, TARGET_ID};
use crate::model::wire::statement::rule_arn;
use crate::model::wire::value::{Settings, Wire};

/// How long EventBridge's reads may lag behind its writes.
const LAG: Duration = Duration::from_secs(10);

impl Session {
    pub(in crate::aws) async fn read_rule(
        &self,
        function: &Location,
        bus: &str,
        name: &str,
    ) -> Result<Option<Existing>, AwsError> {
        let is_new = self.shared.was_written_within(&rule_arn(function, bus, name), LAG);
        let request = self.eventbridge().await.describe_rule().event_bus_name(bus).name(name);
        let rule = match request.send().await.map_err(AwsError::from) {
            Ok(rule) => rule,
            Err(error) if !error.is_not_found() => return Err(error),
            Err(error) if error.mentions(&["event bus "]) => {
                return Ok(Some(Existing::unavailable(Reason::DependencyMissing.because(format!(
                    "waiting for the event bus {bus}, which does not exist: create it, or correct \
                     eventBusName"
                )))));
            }
            Err(_) if is_new => return Err(AwsError::not_yet("EventBridge hides the new rule")),
            Err(_) => return Ok(None),
        };
        let targets = self.targets(bus, name).await?;
        let own = targets.iter().find(|target| target.id == TARGET_ID);
        let own = own.or(targets.iter().find(|target| function.is_function(&target.arn)));
        let wire = Wire { is_shared: targets.len() > 1, ..from_sdk(function, rule, own)? };
        if !wire.is_marked && !function.is_function(&wire.target) {
            return Ok(Some(Existing::unavailable(Reason::NotOwned.because(format!(
                "rule {name} exists, and is not this function's: delete it, or write another \
                 ruleName"
            )))));
        }
        // With no target of the function's left, it is there for someone else's.
        if own.is_none() && !targets.is_empty() {
            return Ok(None);
        }
        Ok(Some(Existing { handle: own.map_or(TARGET_ID, |it| &it.id).into(), ..wire.into() }))
    }

    pub(in crate::aws) fn may_hide_rule(&self, function: &Location, bus: &str, name: &str) -> bool {
        self.shared.may_have_unknown_write(&rule_arn(function, bus, name), LAG)
    }

    async fn targets(&self, bus: &str, name: &str) -> Result<Vec<sdk::Target>, AwsError> {
        let list = every_page(|token| async {
            let request = self.eventbridge().await.list_targets_by_rule().event_bus_name(bus);
            let answer = request.rule(name).set_next_token(token).send().await?;
            page(answer.targets, answer.next_token)
        });
        list.await
    }

    /// Returns the id of the target. A rule that needs no change is not put, as that may start its
    /// rate afresh.
    pub(in crate::aws) async fn put_rule(
        &self,
        function: &Location,
        (bus, name): (&str, &str),
        target: &str,
        rule: &RuleSettings,
        existing: Option<&Existing>,
    ) -> Result<String, AwsError> {
        let live = existing.and_then(|existing| existing.value.wire());
        let is_as_wanted = live.is_some_and(|live| {
            matches!(&live.settings, Settings::Rule(it) if own_part(it) == own_part(rule))
                && live.is_marked
                && !live.is_irregular
        });
        if !is_as_wanted {
            self.put_own_part(function, (bus, name), rule).await?;
        }
        let id = existing.map_or(TARGET_ID, |existing| &existing.handle);
        let target = target_of(id, target, rule)?;
        let request = self.eventbridge().await.put_targets().event_bus_name(bus).rule(name);
        let answer = request.targets(target).send().await?;
        let failed = answer.failed_entries().first();
        check_entries(
            answer.failed_entry_count,
            failed.map(|it| (it.error_code(), it.error_message())),
        )?;
        Ok(id.into())
    }

    async fn put_own_part(
        &self,
        function: &Location,
        (bus, name): (&str, &str),
        rule: &RuleSettings,
    ) -> Result<(), AwsError> {
        let is_off = rule.enabled == Some(false);
        let request = (self.eventbridge().await.put_rule())
            .event_bus_name(bus)
            .name(name)
            .description(mark::marked(function, rule.description.as_deref()))
            .set_event_pattern(rule.event_pattern.as_ref().map(Value::to_string))
            .set_schedule_expression(rule.schedule_expression.clone())
            .state(if is_off { sdk::RuleState::Disabled } else { sdk::RuleState::Enabled });
        let result = request.send().await.map(drop).map_err(AwsError::from);
        if !result.as_ref().is_err_and(AwsError::is_client_error) {
            self.shared.note_write(&rule_arn(function, bus, name), Some(Instant::now()));
        }
        result
    }

    pub(in crate::aws) async fn remove_rule(
        &self,
        function: &Location,
        (bus, name): (&str, &str),
        existing: Option<&Existing>,
    ) -> Result<(), AwsError> {
        let live = existing.and_then(|existing| existing.value.wire());
        // With neither its target nor a mark, a rule that outlived this call would be a stranger's.
        if let Some(Wire {
            settings: Settings::Rule(rule),
            is_marked: false,
            is_shared: false,
            ..
        }) = live
        {
            self.put_own_part(function, (bus, name), rule).await?;
        }
        let target_id = existing.map_or(TARGET_ID, |existing| &existing.handle);
        let request = self.eventbridge().await.remove_targets().event_bus_name(bus).rule(name);
        if let Some(answer) = none_if_not_found(request.ids(target_id).send().await)? {
            let failed = answer.failed_entries().first();
            let failed = failed.map(|it| (it.error_code(), it.error_message()));
            check_entries(answer.failed_entry_count, failed)?;
        }
        if live.is_some_and(|live| live.is_shared) {
            return Ok(());
        }
        let request = self.eventbridge().await.delete_rule().event_bus_name(bus).name(name);
        // The next read says whether those targets are someone else's.
        let meaning = (Reason::Progressing, "it is tried again");
        let result = request.send().await;
        result.map_err(|error| AwsError::from(error).if_it_says("has targets", meaning))?;
        self.shared.note_write(&rule_arn(function, bus, name), None);
        Ok(())
    }
}

/// Returns the settings that are the rule's, and not its target's.
fn own_part(rule: &RuleSettings) -> impl PartialEq {
    (&rule.event_pattern, &rule.schedule_expression, rule.enabled, &rule.description)
}

/// EventBridge answers 200 even if it has refused every target.
fn check_entries(failed: i32, first: Option<(Option<&str>, Option<&str>)>) -> Result<(), AwsError> {
    let (code, message) = first.unwrap_or_default();
    if failed == 0 { Ok(()) } else { Err(AwsError::of_entry(code, message)) }
}

fn from_sdk(
    function: &Location,
    rule: DescribeRuleOutput,
    target: Option<&sdk::Target>,
) -> Result<Wire, AwsError> {
    let state = required(rule.state, "State")?;
    let description = rule.description.unwrap_or_default();
    let (description, is_marked) = mark::unmarked(function, &description);
    let pattern = rule.event_pattern.filter(|pattern| !pattern.is_empty());
    let mut settings = RuleSettings {
        event_pattern: pattern
            .map(|text| serde_json::from_str(&text).unwrap_or(Value::String(text))),
        schedule_expression: rule.schedule_expression,
        enabled: Some(state != sdk::RuleState::Disabled),
        description: Some(description.into()),
        ..RuleSettings::default()
    };
    if let Some(target) = target.cloned() {
        let retries = target.retry_policy.as_ref();
        settings.retry_policy = RetryPolicy {
            maximum_event_age_in_seconds: retries.and_then(|it| it.maximum_event_age_in_seconds),
            maximum_retry_attempts: retries.and_then(|it| it.maximum_retry_attempts),
        };
        settings.input = target.input;
        settings.input_path = target.input_path;
        settings.input_transformer = target.input_transformer.map(|it| InputTransformer {
            input_paths_map: it.input_paths_map.into_iter().flatten().collect(),
            input_template: it.input_template,
        });
        let queue = target.dead_letter_config.and_then(|config| config.arn);
        settings.dead_letter_config = queue.map(|arn| DeadLetterQueue { arn });
    }
    let roles = [rule.role_arn.as_deref(), target.and_then(sdk::Target::role_arn)];
    let is_irregular = !matches!(state, sdk::RuleState::Enabled | sdk::RuleState::Disabled)
        || roles.into_iter().flatten().any(|role| !role.is_empty());
    let arn = target.map_or("", |target| &target.arn);
    Ok(Wire { is_marked, is_irregular, ..Wire::new(arn, Settings::Rule(settings)) })
}

fn target_of(id: &str, arn: &str, rule: &RuleSettings) -> Result<sdk::Target, AwsError> {
    let transformer = rule.input_transformer.as_ref().map(|it| {
        let paths = Some(&it.input_paths_map).filter(|paths| !paths.is_empty());
        sdk::InputTransformer::builder()
            .set_input_paths_map(paths.map(|paths| paths.clone().into_iter().collect()))
            .input_template(&it.input_template)
            .build()
    });
    let retries = sdk::RetryPolicy::builder()
        .set_maximum_event_age_in_seconds(rule.retry_policy.maximum_event_age_in_seconds)
        .set_maximum_retry_attempts(rule.retry_policy.maximum_retry_attempts);
    let queue = rule.dead_letter_config.as_ref();
    let builder = sdk::Target::builder()
        .id(id)
        .arn(arn)
        .set_input(rule.input.clone())
        .set_input_path(rule.input_path.clone())
        .set_input_transformer(transformer.transpose()?)
        .retry_policy(retries.build())
        .set_dead_letter_config(
            queue.map(|it| sdk::DeadLetterConfig::builder().arn(&it.arn).build()),
        );
    Ok(builder.build()?)
}
