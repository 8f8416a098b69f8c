//! The *requests* of one function: the annotations that have a value which has not been acted on.
//!
//! A request is acted on once, for every alias that it applies to at that moment. One that applies
//! to none is used up too, and an Event says why.

use crate::api::rollout::{ABORT, PROMOTE, RETRY, ROLLBACK, Requests};
use crate::model::digest::Digest;
use crate::model::plan::Plan;

pub struct Request {
    annotation: &'static str,
    /// Its value, if that is new.
    value: Option<String>,
    is_used: bool,
    /// It may apply to an alias of which too little is known now.
    must_wait: bool,
    must_reach_all: bool,
    why_not: String,
}

pub struct NewRequests {
    pub promote: Request,
    pub abort: Request,
    pub retry: Request,
    pub rollback: Request,
}

impl Request {
    pub fn is_new(&self) -> bool {
        self.value.is_some()
    }

    /// Marks it as used if it is new, and says whether it is.
    pub fn apply(&mut self) -> bool {
        self.is_used = true;
        self.is_new()
    }

    /// Returns a short stand-in for its value, if that is new.
    pub fn id(&self) -> Option<String> {
        Some(Digest::of(self.value.as_ref()?).short(12))
    }

    /// Keeps it for the next reconcile, unless another alias uses it and would do so again.
    pub fn wait(&mut self) {
        self.must_wait = true;
    }

    /// Keeps it for the next reconcile in any case. Each alias must note that it has used it.
    pub fn wait_for_all(&mut self) {
        self.must_reach_all = true;
    }

    /// Gives the reason for the Event, in case no other alias uses it.
    pub fn pass_over(&mut self, why: impl Into<String>) {
        self.why_not = why.into();
    }

    /// Notes its value as handled, unless it has to wait, and why it was ignored if it was.
    fn finish(
        self,
        plan: &mut Plan,
        asked: Option<&String>,
        [handled, ignored]: [&mut Option<String>; 2],
    ) {
        if self.must_reach_all || (self.is_new() && self.must_wait && !self.is_used) {
            return;
        }
        if self.is_new() && !self.is_used {
            let message = format!("{} is ignored, as {}", self.annotation, self.why_not);
            plan.ignored_requests.push(message);
            *ignored = Some(self.why_not);
        } else if self.is_new() || asked.is_none() {
            *ignored = None;
        }
        *handled = asked.cloned();
    }
}

impl NewRequests {
    pub fn since(handled: Option<&Requests>, asked: &Requests) -> Self {
        let handled = handled.cloned().unwrap_or_default();
        let request = |annotation, asked: &Option<String>, handled, why_not: &str| Request {
            annotation,
            value: if *asked == handled { None } else { asked.clone() },
            is_used: false,
            must_wait: false,
            must_reach_all: false,
            why_not: why_not.into(),
        };
        let nothing_waits =
            "no rollout was at a step or a hold at the time: ask again once the status shows one";
        let nothing_runs = &format!(
            "no rollout is under way: to undo a finished one, revert it in Git or annotate \
             {ROLLBACK}"
        );
        let no_alias = "no alias follows the function's versions: revert the change in Git";
        Self {
            promote: request(PROMOTE, &asked.promote, handled.promote, nothing_waits),
            abort: request(ABORT, &asked.abort, handled.abort, nothing_runs),
            retry: request(RETRY, &asked.retry, handled.retry, "no version is rolled back"),
            rollback: request(ROLLBACK, &asked.rollback, handled.rollback, no_alias),
        }
    }

    /// Notes in the inventory which values have been handled.
    pub fn finish(self, plan: &mut Plan, asked: &Requests) {
        let mut handled = plan.inventory.handled.take().unwrap_or_default();
        let mut ignored = plan.inventory.ignored.take().unwrap_or_default();
        let Self { promote, abort, retry, rollback } = self;
        promote.finish(plan, asked.promote.as_ref(), [&mut handled.promote, &mut ignored.promote]);
        abort.finish(plan, asked.abort.as_ref(), [&mut handled.abort, &mut ignored.abort]);
        retry.finish(plan, asked.retry.as_ref(), [&mut handled.retry, &mut ignored.retry]);
        let notes = [&mut handled.rollback, &mut ignored.rollback];
        rollback.finish(plan, asked.rollback.as_ref(), notes);
        plan.inventory.handled = (handled != Requests::default()).then_some(handled);
        plan.inventory.ignored = (ignored != Requests::default()).then_some(ignored);
    }
}

/// Uses up every request that is not among those `handled` before this reconcile.
pub fn ignore_all(plan: &mut Plan, handled: Option<&Requests>, asked: &Requests, why: &str) {
    let mut requests = NewRequests::since(handled, asked);
    let NewRequests { promote, abort, retry, rollback } = &mut requests;
    for request in [promote, abort, retry, rollback] {
        request.pass_over(why);
    }
    plan.ignored_requests.clear();
    requests.finish(plan, asked);
}
