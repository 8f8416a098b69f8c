//! Reads one queue. Every message is deleted, whatever it holds, so none can block the queue.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use strum::IntoEnumIterator;
use tokio::time::{Instant, sleep, sleep_until};

use super::wakes::Wakes;
use crate::aws::{Role, SessionKey};
use crate::cluster::{ObjectKey, publish};
use crate::metrics::Metrics;
use crate::model::event::EventReason;
use crate::model::identity::Identity;
use crate::model::notice::{Notice, Topic};
use crate::model::problem::Problem;
use crate::model::queue::Queue;
use crate::report::events::Event;
use crate::runtime::operator::Operator;

const FIRST_RETRY: Duration = Duration::from_secs(1);
const LAST_RETRY: Duration = Duration::from_mins(1);
/// The least time that a call which finds no message takes, in case SQS does not wait.
const MIN_EMPTY_POLL: Duration = Duration::from_millis(500);
/// A queue that has failed this many times in a row is reported.
const FAILURES_TO_REPORT: u32 = 3;

/// A queue, and how it is reached.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Source {
    pub queue: Queue,
    pub role: Option<Role>,
    /// The `AWSAccount` that names it, with its uid.
    pub account: Option<(ObjectKey, String)>,
}

pub struct Reader {
    pub operator: Arc<Operator>,
    pub wakes: Arc<Wakes>,
    pub source: Source,
}

/// The label of `lambda_operator_notices_total`. Its values are public.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr, strum::EnumIter)]
#[strum(serialize_all = "lowercase")]
enum Verdict {
    Malformed,
    Unrelated,
    Own,
    Relevant,
}

/// The label of `lambda_operator_notice_queues`.
const READ: &str = "read";
const FAILING: &str = "failing";

/// Makes every series exist, without which an alert would miss its first increase.
pub fn start_metrics(metrics: &Metrics) {
    Verdict::iter().for_each(|verdict| metrics.noticed(verdict.into(), 0));
    for state in [READ, FAILING] {
        metrics.count_notice_queue(state);
    }
}

impl Reader {
    /// Never returns.
    pub async fn run(&self) {
        let metrics = &self.operator.context.metrics;
        let mut state = None;
        let mut failures = 0;
        loop {
            let note_success = || {
                if std::mem::take(&mut failures) >= FAILURES_TO_REPORT || state.is_none() {
                    tracing::info!(queue = %self.source.queue, "reading notices");
                    state = Some(metrics.count_notice_queue(READ));
                }
            };
            let Err(problem) = self.read(note_success).await;
            failures += 1;
            if failures == FAILURES_TO_REPORT {
                state = Some(metrics.count_notice_queue(FAILING));
                self.report(&problem).await;
            }
            sleep(LAST_RETRY.min(FIRST_RETRY * 2_u32.saturating_pow(failures - 1))).await;
        }
    }

    async fn read(&self, mut note_success: impl FnMut()) -> Result<Infallible, Problem> {
        let aws = &self.operator.context.aws;
        let Source { queue, role, .. } = &self.source;
        let own = aws.session(None, None).await.identify().await?;
        let session = aws.session(role.clone(), Some(&queue.region)).await;
        let url = session.queue_url(queue).await?;
        // The first call does not wait, so that the log soon says whether the queue can be read.
        let mut may_wait = false;
        loop {
            let began = Instant::now();
            let (bodies, receipts): (Vec<_>, Vec<_>) =
                session.receive(queue, &url, may_wait).await?.into_iter().unzip();
            for body in bodies {
                self.operator.context.metrics.noticed(self.take(&body, &own).into(), 1);
            }
            if !receipts.is_empty() {
                session.delete_messages(queue, &url, receipts).await?;
            } else if may_wait {
                sleep_until(began + MIN_EMPTY_POLL).await;
            }
            may_wait = true;
            note_success();
        }
    }

    /// Wakes the objects that a message concerns. `own` is the operator's own identity.
    fn take(&self, message: &str, own: &Identity) -> Verdict {
        let Some(Notice { topics, caller }) = Notice::parse(message) else {
            return Verdict::Malformed;
        };
        let is_caller = |session: &SessionKey| {
            caller.as_ref().is_some_and(|caller| match &session.role {
                Some(role) => role.is(caller),
                None => own.is_same_principal(caller),
            })
        };
        let mut verdict = Verdict::Unrelated;
        for topic in &topics {
            for (key, session) in self.operator.context.concerns.of(topic) {
                // Whoever may write to an account's queue must not wake other accounts' objects.
                let is_of_another = |session: &Arc<SessionKey>| session.role != self.source.role;
                if self.source.account.is_some() && session.as_ref().is_some_and(is_of_another) {
                    continue;
                }
                if session.is_some_and(|session| is_caller(&session)) {
                    verdict = verdict.max(Verdict::Own);
                } else {
                    self.wakes.add(key, matches!(topic, Topic::Function(_)));
                    verdict = Verdict::Relevant;
                }
            }
        }
        verdict
    }

    async fn report(&self, problem: &Problem) {
        let message = format!(
            "changes in AWS are found only by the sweep and the resync for now, as the operator {}",
            problem.message
        );
        if let Some((account, uid)) = &self.source.account {
            let event = Event::warning(EventReason::NoticesUnread, &message);
            publish(&self.operator.context.client, account, uid, &event).await;
        } else {
            tracing::warn!("{message}");
        }
    }
}
