use std::collections::BTreeSet;
use std::time::Duration;

use k8s_openapi::jiff::Timestamp;
use proptest::prelude::*;
use strum::IntoEnumIterator;

use super::conditions::{SYNCED, clipped};
use super::{report, requeue};
use crate::api::status::FunctionStatus;
use crate::model::attachment::Key;
use crate::model::event::EventReason;
use crate::model::info::ReconcileInfo;
use crate::model::outcome::Outcome;
use crate::model::problem::{Class, Reason};
use crate::model::step::Subject;

fn info(generation: i64, second: i64, failed_reads: u32) -> ReconcileInfo {
    ReconcileInfo {
        generation,
        now: Timestamp::from_second(second).unwrap(),
        failed_reads,
        ..ReconcileInfo::default()
    }
}

fn outcome() -> impl Strategy<Value = Outcome> {
    let subjects = vec![
        Subject::Function,
        Subject::Code,
        Subject::Configuration,
        Subject::Attachment(Key::tag("team")),
    ];
    let reasons: Vec<Reason> = Reason::iter().collect();
    let finding = (prop::sample::select(subjects), prop::sample::select(reasons))
        .prop_map(|(subject, reason)| (subject, reason.because("because")));
    prop::collection::vec(finding, 0..4)
        .prop_map(|findings| Outcome { findings, ..Outcome::default() })
}

fn ready_status(status: &FunctionStatus) -> &str {
    &status.health.condition("Ready").unwrap().status
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn conditions_follow_the_most_severe_finding(before in outcome(), outcome in outcome()) {
        let (previous, _) = report(&FunctionStatus::default(), &before, &info(1, 0, 0));
        let (status, _) = report(&previous, &outcome, &info(2, 10, 0));

        let most_severe = outcome.problems().iter().map(|problem| problem.class()).max();
        let has = |type_| status.health.condition(type_).is_some();
        prop_assert_eq!(status.health.is_ready_at(2), most_severe.is_none());
        prop_assert_eq!(has("Stalled"), most_severe == Some(Class::Stall));
        prop_assert_eq!(has("Reconciling"), most_severe.is_some_and(|class| class < Class::Stall));
        prop_assert!(status.health.conditions.iter().all(|c| c.observed_generation == Some(2)));
    }

    #[test]
    fn the_same_outcome_later_is_the_same_status_and_no_event(outcome in outcome()) {
        let (first, _) = report(&FunctionStatus::default(), &outcome, &info(1, 0, 0));
        prop_assert_eq!(report(&first, &outcome, &info(1, 99, 0)), (first, vec![]));
    }

    #[test]
    fn a_message_fits_an_event_and_keeps_its_fix(filler in "[aé€]{0,900}") {
        let clipped = clipped(&format!("thing {filler} cure"));
        prop_assert!(clipped.len() <= 1000);
        prop_assert!(clipped.starts_with("thing") && clipped.ends_with("cure"));
    }

    #[test]
    fn no_reconcile_comes_at_once_or_after_the_resync(
        outcome in outcome(),
        attempts: u32,
        jitter in 0.0..1.0,
    ) {
        let resync = Duration::from_mins(10);
        let delay = requeue::delay(&outcome.problems(), attempts, resync, jitter);
        prop_assert!(delay >= Duration::from_millis(800) && delay <= resync);
    }
}

#[test]
fn a_ready_function_tolerates_two_failed_reads_of_its_own_generation() {
    let (ready, _) = report(&FunctionStatus::default(), &Outcome::default(), &info(1, 0, 0));
    let unread = Outcome::cut_short(Reason::Throttled.because("throttled").unsure());
    let after =
        |generation, failed_reads| report(&ready, &unread, &info(generation, 9, failed_reads)).0;

    assert_eq!(after(1, 0), ready);
    assert_eq!(after(1, 1), ready);
    assert_eq!(ready_status(&after(1, 2)), "Unknown");
    assert_eq!(ready_status(&after(2, 0)), "Unknown");
}

#[test]
fn waits_back_off_to_a_minute_and_retries_to_five() {
    let seconds =
        |class, attempts| requeue::backoff(class, attempts, Duration::from_hours(1), 0.0).as_secs();
    assert_eq!([0, 1, 5, 99].map(|n| seconds(Class::Wait, n)), [1, 2, 32, 60]);
    assert_eq!([0, 1, 8, 99].map(|n| seconds(Class::Retry, n)), [1, 2, 256, 300]);
}

/// The test of the released interface reads the reasons from that page, so it may have no others.
#[test]
fn every_reason_has_its_fix_in_the_docs() {
    let page = include_str!("../../docs/reasons.md");
    let listed_under = |heading: &str| -> BTreeSet<&str> {
        let sections = page.split("\n## ").filter(|section| section.starts_with(heading));
        let first_cells = sections.flat_map(str::lines).filter_map(|row| row.split('|').nth(1));
        first_cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).collect()
    };
    let of = |classes: &[Class]| -> BTreeSet<&str> {
        let reasons = Reason::iter().filter(|reason| classes.contains(&reason.class()));
        reasons.map(Reason::as_str).collect()
    };

    assert_eq!(listed_under("Waiting"), of(&[Class::Progress, Class::Wait]));
    assert_eq!(listed_under("Retrying"), of(&[Class::Retry]));
    assert_eq!(listed_under("Stalled"), of(&[Class::Stall]));
    assert_eq!(listed_under("Neither"), &of(&[Class::Suspended]) | &[SYNCED].into());
    assert_eq!(listed_under("Events"), EventReason::iter().map(<&str>::from).collect());
}
