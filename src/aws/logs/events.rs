//! The events of a log group, for `logs`.

use aws_config::retry::RetryConfig;
use aws_sdk_cloudwatchlogs::config::Builder;
use aws_sdk_cloudwatchlogs::types::FilteredLogEvent;
use k8s_openapi::jiff::Timestamp;

use crate::aws::error::none_if_not_found;
use crate::aws::paging::Page;
use crate::aws::quota::Quota;
use crate::aws::session::Session;
use crate::model::digest::Digest;

/// Someone who follows a log should not lose it to a moment's throttling.
const MAX_TRIES: u32 = 6;

pub struct LogQuery<'a> {
    pub group: &'a str,
    pub filter: Option<&'a str>,
    pub since: Timestamp,
    /// With no end, the pages of a busy group would have none either.
    pub until: Timestamp,
}

pub struct LogEvent {
    /// The same in each answer that has this event.
    pub id: Digest,
    pub at: Timestamp,
    pub stream: String,
    pub message: String,
}

impl Session {
    /// Reads one page, oldest first. A group that Lambda has not made yet has no events. An error
    /// has its cause and its cure.
    pub async fn log_events(
        &self,
        query: &LogQuery<'_>,
        token: Option<String>,
    ) -> Result<Page<LogEvent>, String> {
        let request = (self.logs_for(Quota::FilterLogEvents).await.filter_log_events())
            .log_group_name(query.group)
            .start_time(query.since.as_millisecond().max(0))
            .end_time(query.until.max(query.since).as_millisecond())
            .set_filter_pattern(query.filter.map(Into::into))
            .set_next_token(token);
        let retries = RetryConfig::standard().with_max_attempts(MAX_TRIES);
        let request = request.customize().config_override(Builder::default().retry_config(retries));
        let response = none_if_not_found(request.send().await).map_err(|error| {
            let cure = match error.code.as_str() {
                "AccessDeniedException" => "allow your own credentials logs:FilterLogEvents",
                "InvalidParameterException" => "correct --filter, with \"…\" around a phrase",
                _ => "check your credentials and the network, and run the command again",
            };
            format!("could not read the log group {} ({}): {cure}", query.group, error.words())
        })?;
        let Some(response) = response else { return Ok(Page::default()) };
        let events = response.events.into_iter().flatten().map(event).collect();
        Ok((events, response.next_token.filter(|token| !token.is_empty())))
    }
}

fn event(event: FilteredLogEvent) -> LogEvent {
    let FilteredLogEvent { event_id, timestamp, log_stream_name, message, .. } = event;
    LogEvent {
        // Each member is optional in the API, the id too.
        id: Digest::of(format!("{:?}", (&event_id, timestamp, &log_stream_name, &message))),
        at: Timestamp::from_millisecond(timestamp.unwrap_or_default()).unwrap_or_default(),
        stream: log_stream_name.unwrap_or_default(),
        message: message.unwrap_or_default(),
    }
}
