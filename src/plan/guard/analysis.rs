//! Judges a canary by Lambda's metrics, against the stable version.
//!
//! Metrics come by the minute. An invocation is stamped with its start and reported some time after
//! its end, so a minute is **settled** only when the function's timeout and that delay have passed.
//! A version can be rejected on what has come so far, but it passes only on settled minutes.

use std::fmt;
use std::ops::Range;
use std::time::Duration;

use k8s_openapi::jiff::Timestamp;

use crate::api::rollout::{Analysis, RolloutNote};
use crate::model::rollout::{Cause, Verdict};
use crate::model::signals::{Counts, Coverage, Metrics};

const MINUTE: Duration = Duration::from_mins(1);
/// AWS promises no delay. This is the longest that is usual.
const REPORTING_DELAY: Duration = Duration::from_mins(3);
/// Of a longer step only the end is read. The points of a full call then fit one page.
const LONGEST_WINDOW: Duration = Duration::from_hours(3);

/// `rollout.analysis`, with its defaults.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    max_error_percent: f64,
    min_errors: i32,
    pub max_p99_duration: Option<Duration>,
    pub min_invocations: i32,
}

/// Whether the metrics can speak for a step whose pause is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evidence {
    /// Its minutes are not settled yet.
    Awaited,
    Insufficient,
    Enough,
}

impl Limits {
    pub fn of(analysis: &Analysis) -> Self {
        let duration = analysis.max_p99_duration.as_deref();
        Self {
            max_error_percent: analysis.max_error_percent.unwrap_or(1.0),
            min_errors: analysis.min_errors.unwrap_or(3),
            max_p99_duration: duration.and_then(|text| humantime::parse_duration(text).ok()),
            min_invocations: analysis.min_invocations.unwrap_or(10),
        }
    }

    pub fn verdict(&self, metrics: &Metrics, coverage: &Coverage) -> Option<Verdict> {
        let (canary, stable) = comparable(metrics, coverage.settled_until);
        let (percent, baseline) = (error_percent(canary), error_percent(stable));
        // Rounding must not make a share that is at the limit exceed it.
        let is_worse = percent - baseline > self.max_error_percent + 1e-9;
        if is_worse && canary.errors >= f64::from(self.min_errors) {
            return Some(Cause::Analysis.because(format!(
                "{} of its {} invocations failed, which is {percent:.1}% against the stable \
                 version's {baseline:.1}%, and maxErrorPercent is {}",
                canary.errors, canary.invocations, self.max_error_percent
            )));
        }
        let (p99, limit) = metrics.p99_duration.zip(self.max_p99_duration)?;
        // Of the first few invocations, it is the slowest. No step is passed on so few.
        let invocations: f64 = metrics.canary.values().map(|counts| counts.invocations).sum();
        (p99 > limit && invocations >= f64::from(self.min_invocations)).then(|| {
            Cause::Analysis.because(format!(
                "its p99 duration is {} ms, and maxP99Duration is {} ms",
                p99.as_millis(),
                limit.as_millis()
            ))
        })
    }

    /// Silence cannot be told from metrics that are late, so the last minute of the pause, or a
    /// later one, must have data.
    pub fn evidence(&self, coverage: Option<&Coverage>, pause_ends: Timestamp) -> Evidence {
        let last_minute = minute_of(earlier(pause_ends, Duration::from_secs(1)));
        match coverage.filter(|coverage| coverage.settled_until > last_minute) {
            None => Evidence::Awaited,
            Some(coverage)
                if coverage.newest_minute >= Some(last_minute)
                    && coverage.invocations >= f64::from(self.min_invocations) =>
            {
                Evidence::Enough
            }
            Some(_) => Evidence::Insufficient,
        }
    }
}

impl fmt::Display for Limits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { max_error_percent, min_errors, max_p99_duration, min_invocations } = self;
        write!(
            f,
            "rolled back at {min_errors} errors whose share is over {max_error_percent} points \
             above the stable version's"
        )?;
        if let Some(limit) = max_p99_duration {
            write!(f, ", or at a p99 over {}", humantime::format_duration(*limit))?;
        }
        write!(f, "; each step needs {min_invocations} invocations")
    }
}

/// Returns the minutes by which the note's step is judged. They may be none yet.
pub fn window(note: &RolloutNote, now: Timestamp) -> Range<Timestamp> {
    let began = note.began().unwrap_or(now);
    let mut start = minute_of(note.since.as_ref().map_or(began, |since| since.0));
    if note.retried == Some(true) {
        // The minute of the retry may have the errors of the rollout before.
        start = start.max(next_minute(began));
    }
    let end = next_minute(now);
    start.max(earlier(end, LONGEST_WINDOW))..end
}

/// `timeout` is the function's.
pub fn coverage(metrics: &Metrics, asked_at: Timestamp, timeout: Duration) -> Coverage {
    let settled_until = minute_of(earlier(asked_at, timeout + REPORTING_DELAY));
    let settled = metrics.canary.range(..settled_until);
    Coverage {
        settled_until,
        newest_minute: metrics.canary.keys().chain(metrics.stable.keys()).max().copied(),
        invocations: settled.map(|(_, counts)| counts.invocations).sum(),
    }
}

/// Sums the minutes in which the two versions can be compared: the settled ones, and those for
/// which both have reported. In any other, one side's errors may have come before the rest.
fn comparable(metrics: &Metrics, settled_until: Timestamp) -> (Counts, Counts) {
    let has_reported = |counts: Option<&Counts>| {
        counts.is_some_and(|counts| counts.invocations > 0.0 && counts.invocations >= counts.errors)
    };
    let counts = |minute: &Timestamp| {
        *minute < settled_until
            || (has_reported(metrics.canary.get(minute))
                && has_reported(metrics.stable.get(minute)))
    };
    let [canary, stable] = [&metrics.canary, &metrics.stable].map(|minutes| {
        let mut sum = Counts::default();
        for (_, of_minute) in minutes.iter().filter(|(minute, _)| counts(minute)) {
            sum.invocations += of_minute.invocations.max(of_minute.errors);
            sum.errors += of_minute.errors;
        }
        sum
    });
    (canary, stable)
}

fn error_percent(counts: Counts) -> f64 {
    100.0 * counts.errors / counts.invocations.max(1.0)
}

fn minute_of(time: Timestamp) -> Timestamp {
    Timestamp::from_second(time.as_second() - time.as_second().rem_euclid(60)).unwrap_or(time)
}

fn next_minute(time: Timestamp) -> Timestamp {
    minute_of(time).checked_add(MINUTE).unwrap_or(time)
}

fn earlier(time: Timestamp, by: Duration) -> Timestamp {
    time.checked_sub(by).unwrap_or(time)
}

#[cfg(test)]
mod tests {
    use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;

    use super::*;
    use crate::model::signals::Minutes;

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    /// Each is the number of a minute, its invocations and its errors.
    fn minutes(all: &[(i64, u32, u32)]) -> Minutes {
        let counts = |invocations: u32, errors: u32| Counts {
            invocations: invocations.into(),
            errors: errors.into(),
        };
        all.iter().map(|&(minute, all, errors)| (at(minute * 60), counts(all, errors))).collect()
    }

    fn metrics(canary: &[(i64, u32, u32)], stable: &[(i64, u32, u32)]) -> Metrics {
        Metrics { canary: minutes(canary), stable: minutes(stable), p99_duration: None }
    }

    #[test]
    fn errors_reject_when_they_are_enough_and_above_the_stable_share() {
        let limits = Limits::of(&Analysis::default());
        // At this time minute 0 is settled, and minute 1 is not.
        let rejects = |canary, stable| {
            let metrics = metrics(canary, stable);
            limits.verdict(&metrics, &coverage(&metrics, at(250), Duration::from_secs(3))).is_some()
        };
        assert!(rejects(&[(0, 100, 3)], &[(0, 900, 0)]));
        assert!(rejects(&[(0, 100, 3)], &[]));
        assert!(!rejects(&[(0, 2, 2)], &[]));
        assert!(!rejects(&[(0, 300, 3)], &[]));
        assert!(!rejects(&[(0, 1000, 71)], &[(0, 1000, 61)]));
        assert!(rejects(&[(0, 1000, 72)], &[(0, 1000, 61)]));
        assert!(rejects(&[(1, 10, 10)], &[(1, 90, 0)]));
        assert!(!rejects(&[(1, 100, 5)], &[]), "the stable version has not reported yet");
        assert!(!rejects(&[(1, 0, 5)], &[(1, 90, 0)]), "the invocations have not come yet");
    }

    #[test]
    fn a_slow_first_invocation_is_no_verdict() {
        let analysis = Analysis { max_p99_duration: Some("1s".into()), ..Analysis::default() };
        let rejects = |invocations| {
            let p99_duration = Some(Duration::from_secs(2));
            let metrics = Metrics { p99_duration, ..metrics(&[(0, invocations, 0)], &[]) };
            let coverage = coverage(&metrics, at(60), Duration::ZERO);
            Limits::of(&analysis).verdict(&metrics, &coverage).is_some()
        };
        assert_eq!([rejects(9), rejects(10)], [false, true]);
    }

    #[test]
    fn a_step_passes_only_on_settled_minutes_that_reach_its_end() {
        let limits = Limits::of(&Analysis::default());
        let evidence = |metrics: Metrics, now, timeout| {
            let coverage = coverage(&metrics, at(now), Duration::from_secs(timeout));
            limits.evidence(Some(&coverage), at(100))
        };
        let busy = || metrics(&[(0, 5, 0), (1, 5, 0)], &[]);
        assert_eq!(evidence(busy(), 303, 3), Evidence::Enough);
        assert_eq!(evidence(busy(), 302, 3), Evidence::Awaited);
        assert_eq!(evidence(busy(), 1000, 900), Evidence::Awaited);
        assert_eq!(evidence(metrics(&[], &[]), 9999, 3), Evidence::Insufficient);
        assert_eq!(evidence(metrics(&[(1, 9, 0)], &[(1, 99, 0)]), 999, 3), Evidence::Insufficient);
        assert_eq!(evidence(metrics(&[(0, 99, 0)], &[]), 999, 3), Evidence::Insufficient);
        assert_eq!(evidence(metrics(&[(0, 99, 0)], &[(5, 1, 0)]), 999, 3), Evidence::Enough);
    }

    #[test]
    fn a_retry_is_not_judged_by_the_minute_that_it_shares_with_the_rollout_before() {
        let first = RolloutNote { began: Some(MicroTime(at(70))), ..RolloutNote::default() };
        let retried = RolloutNote { retried: Some(true), ..first.clone() };
        assert_eq!(window(&first, at(80)), at(60)..at(120));
        assert!(window(&retried, at(80)).is_empty());
        assert_eq!(window(&retried, at(200)), at(120)..at(240));
        assert_eq!(window(&first, at(86_399)), at(75_600)..at(86_400));
    }
}
