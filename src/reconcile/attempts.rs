//! The writes that earlier reconciles tried, for subjects that are not in sync yet.
//!
//! They keep a write that has no effect from becoming a hot loop. Only fingerprints are kept: an
//! action can hold a zip, the permit for that zip's memory, and the values of Secrets.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use tokio::time::Instant;

use crate::model::fingerprint::Fingerprint;
use crate::model::problem::{Problem, Reason, listing};
use crate::model::role::state::IAM_LAG;
use crate::model::step::{Step, Subject};
use crate::model::waits::Waits;
use crate::plan::deletion::CREATION_LAG;
use crate::report::requeue;

#[derive(Default)]
pub struct Attempts {
    accepted: BTreeMap<Subject, Accepted>,
    refused: BTreeMap<Subject, Fingerprint>,
    /// When each step with a first delay may be tried.
    delayed: BTreeMap<Subject, Instant>,
}

/// A write that AWS accepted.
struct Accepted {
    goal: Fingerprint,
    /// The paths that have been sent for this goal. A large update takes several calls.
    paths: BTreeSet<String>,
    repeats: u32,
    not_again_before: Option<Instant>,
}

impl Attempts {
    pub fn forget_settled(&mut self, waits: &Waits) {
        self.accepted.retain(|subject, _| waits.is_open(subject));
        self.refused.retain(|subject, _| waits.is_open(subject));
        self.delayed.retain(|subject, _| waits.is_open(subject));
    }

    /// Delays a step that asks for that, or that AWS has accepted before to no effect. Returns why,
    /// and for how long.
    pub fn delay_of(&mut self, step: &Step, resync: Duration) -> Option<(Problem, Duration)> {
        let now = Instant::now();
        if let (Some(setback), false) = (&step.setback, step.first_delay.is_zero()) {
            let due = self.delayed.entry(step.subject.clone()).or_insert(now + step.first_delay);
            return (now < *due).then(|| (setback.clone().unpolled(), *due - now));
        }
        let earlier = self.accepted.get_mut(&step.subject)?;
        if earlier.goal != step.action.goal() || !earlier.has_sent_part_of(step) {
            return None;
        }
        let (problem, delay) = if step.action.is_creation() {
            let message = "AWS has accepted its creation, and does not show it yet";
            (Reason::Progressing.because(message), CREATION_LAG)
        } else if step.action.is_of_a_role() && earlier.repeats == 0 {
            let message = "IAM has accepted a change to the role, and does not show it yet";
            (Reason::Progressing.because(message), IAM_LAG)
        } else {
            let problem = step.setback.clone().unwrap_or_else(|| not_converging(step));
            let delay = requeue::backoff(problem.class(), earlier.repeats, resync, fastrand::f64());
            (problem.unpolled(), delay)
        };
        let left = *earlier.not_again_before.get_or_insert(now + delay) - now;
        (!left.is_zero()).then_some((problem, left))
    }

    pub fn note_accepted(&mut self, step: &Step) {
        self.refused.remove(&step.subject);
        self.delayed.remove(&step.subject);
        let goal = step.action.goal();
        let earlier = self.accepted.remove(&step.subject).filter(|earlier| earlier.goal == goal);
        let mut accepted = earlier.unwrap_or(Accepted {
            goal,
            paths: BTreeSet::new(),
            repeats: 0,
            not_again_before: None,
        });
        accepted.repeats += u32::from(accepted.has_sent_part_of(step));
        accepted.paths.extend(step.carries());
        accepted.not_again_before = None;
        self.accepted.insert(step.subject.clone(), accepted);
    }

    pub fn note_refused(&mut self, step: &Step) {
        self.refused.insert(step.subject.clone(), step.action.fingerprint());
    }

    pub fn was_refused(&self, step: &Step) -> bool {
        self.refused.get(&step.subject).is_some_and(|refused| *refused == step.action.fingerprint())
    }
}

impl Accepted {
    fn has_sent_part_of(&self, step: &Step) -> bool {
        step.carries().iter().any(|path| self.paths.contains(path))
    }
}

fn not_converging(step: &Step) -> Problem {
    let or_ignore = if step.action.is_of_a_role() { "" } else { ", or list it in ignoreChanges" };
    Reason::NotConverging.because(format!(
        "AWS accepted a change to {} and does not show it: look for another tool that changes it \
         back{or_ignore}",
        listing(&step.paths)
    ))
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use bytes::Bytes;

    use super::*;
    use crate::model::code::{Deployment, Package, Packaging, ZipBytes};
    use crate::model::config::{Config, Field};
    use crate::model::digest::Digest;
    use crate::model::env::Env;
    use crate::model::step::Action;

    const RESYNC: Duration = Duration::from_mins(10);

    fn deploy(zip: &Arc<[u8]>) -> Step {
        let action = Action::Deploy(Deployment {
            digest: Digest::of(zip),
            package: Package::Zip(ZipBytes(Bytes::from_owner(Arc::clone(zip)))),
            packaging: Packaging::default(),
        });
        Step::new(Subject::Code, action, Vec::new())
    }

    fn set_password(value: &str) -> Step {
        let env = Env::from_iter([("PASSWORD", value)]);
        let config = Box::new(Config { env, ..Config::defaults("fn") });
        let action = Action::Configure { config, fields: [Field::Env].into() };
        Step::new(Subject::Configuration, action, Vec::new())
    }

    #[test]
    fn a_zip_is_recognised_and_not_kept() {
        let zip: Arc<[u8]> = Arc::from(*b"one");
        let other: Arc<[u8]> = Arc::from(*b"two");
        let mut attempts = Attempts::default();

        attempts.note_accepted(&deploy(&zip));
        attempts.note_refused(&deploy(&zip));

        assert_eq!(Arc::strong_count(&zip), 1);
        assert!(attempts.was_refused(&deploy(&zip)) && !attempts.was_refused(&deploy(&other)));
        assert!(attempts.delay_of(&deploy(&zip), RESYNC).is_some());
        assert!(attempts.delay_of(&deploy(&other), RESYNC).is_none());
    }

    #[test]
    fn a_new_value_of_a_secret_is_a_new_write() {
        let mut attempts = Attempts::default();
        attempts.note_accepted(&set_password("one"));
        attempts.note_refused(&set_password("one"));

        assert!(attempts.delay_of(&set_password("one"), RESYNC).is_some());
        assert!(attempts.delay_of(&set_password("two"), RESYNC).is_none());
        assert!(!attempts.was_refused(&set_password("two")));
    }
}
