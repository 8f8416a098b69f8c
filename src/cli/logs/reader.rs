//! Reading a log group round after round, with each event once.
//!
//! An event bears the time at which it was logged, and may arrive after later ones of other
//! streams. So each round starts a little before the newest event of the last.

use std::collections::HashMap;

use k8s_openapi::jiff::{SignedDuration, Timestamp};

use crate::aws::{LogEvent, LogQuery, Session};
use crate::model::digest::Digest;

const LATENESS: SignedDuration = SignedDuration::from_secs(30);
/// AWS refuses a caller whose clock is further off.
const CLOCK_SKEW: SignedDuration = SignedDuration::from_mins(5);

pub struct Reader<'a> {
    session: &'a Session,
    query: LogQuery<'a>,
    token: Option<String>,
    is_at_the_end: bool,
    /// The events that the next round may bring again.
    seen: HashMap<Digest, Timestamp>,
    newest: Timestamp,
    /// When this round began.
    began: Timestamp,
}

impl<'a> Reader<'a> {
    pub fn new(
        session: &'a Session,
        group: &'a str,
        filter: Option<&'a str>,
        since: Timestamp,
    ) -> Self {
        let query = LogQuery { group, filter, since, until: end_of_round() };
        Self {
            session,
            query,
            token: None,
            is_at_the_end: false,
            seen: HashMap::new(),
            newest: since,
            began: Timestamp::now(),
        }
    }

    pub fn start_again(&mut self) {
        self.query.since = self.next_start().max(self.query.since);
        self.query.until = end_of_round();
        (self.token, self.is_at_the_end, self.began) = (None, false, Timestamp::now());
    }

    /// Neither an event from the future nor a long silence may set it.
    fn next_start(&self) -> Timestamp {
        let before = |time: Timestamp, margin| time.checked_sub(margin).unwrap_or(time);
        before(self.newest.min(self.began), LATENESS).max(before(self.began, CLOCK_SKEW))
    }

    /// Returns the new events of the next page, or `None` at the end of the round.
    pub async fn next_page(&mut self) -> anyhow::Result<Option<Vec<LogEvent>>> {
        if self.is_at_the_end {
            return Ok(None);
        }
        let page = self.session.log_events(&self.query, self.token.clone()).await;
        let (mut events, token) = page.map_err(anyhow::Error::msg)?;
        self.is_at_the_end = token.is_none() || token == self.token;
        self.token = token;
        events.retain(|event| self.seen.insert(event.id, event.at).is_none());
        self.newest = events.iter().map(|event| event.at).fold(self.newest, Ord::max);
        let start = self.next_start();
        self.seen.retain(|_, at| *at >= start);
        Ok(Some(events))
    }
}

/// A little after now, as this machine's clock may be behind Lambda's.
fn end_of_round() -> Timestamp {
    Timestamp::now().checked_add(LATENESS).unwrap_or(Timestamp::MAX)
}
