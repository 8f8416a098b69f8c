//! The canary steps of a rollout: when one is over, and what it waits for until then.
//!
//! Nothing here asks for polling while a step runs. The end of its pause has a timer, and the guard
//! wakes the object for all else.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::Timestamp;

use super::target::{Planner, Target, all_to};
use crate::api::rollout::{PROMOTE, Rollout, RolloutNote};
use crate::model::attachment::Routing;
use crate::model::problem::{Problem, Reason};
use crate::model::rollout::ALL_TRAFFIC;
use crate::plan::guard::{Evidence, Judgement, Limits};

/// An edit that shortens the list of steps leaves the rollout at the last one, and never past it.
pub fn fit_to_the_spec(policy: &Rollout, note: &mut RolloutNote) {
    let last = i32::try_from(policy.steps.len()).unwrap_or(ALL_TRAFFIC);
    if note.is_at_a_canary_step() && (1..note.step).contains(&last) {
        (note.step, note.since, note.unwatched) = (last, None, None);
    }
}

/// Moves past each canary step that is over or is promoted, and returns the routing for the one
/// that the rollout stops at. After the last one, the new version gets all traffic.
pub fn take(planner: &mut Planner, policy: &Rollout, note: &mut RolloutNote) -> Target {
    let alias = planner.alias;
    let (Some(step), Some(stable)) = (note.canary_step(policy), alias.stable()) else {
        note.step = ALL_TRAFFIC;
        return Ok(all_to(&note.version));
    };
    let weighted = Some((note.version.clone(), f64::from(step.percent) / 100.0));
    let target = Routing { weighted, ..all_to(stable) };
    let is_shown = (alias.live)
        .is_some_and(|live| live.version == target.version && live.weighted == target.weighted);
    if !is_shown {
        // If the step's percent was edited, its pause begins again.
        (note.since, note.unwatched) = (None, None);
    } else if alias.warming().is_none() && note.since.is_none() {
        // Rounded up, as the API server stores no fractions and a pause must not be cut short.
        note.since = Timestamp::from_second(alias.now().as_second() + 1).ok().map(Time);
    }

    let position = format!("{}/{}", note.step, policy.steps.len());
    let at = format!(
        "aliases[{}] is at step {} of {}, {}% to version {}",
        alias.name,
        note.step,
        policy.steps.len(),
        step.percent,
        note.version
    );
    let hold = hold(planner, note);
    let wait = match (&hold, note.pause_ends(policy)) {
        (Some(hold), _) => Some(hold.clone()),
        (None, Some(ends)) => wait_for_pause(planner, policy, note, (&at, ends)),
        (None, None) if is_shown && step.pause.is_none() => {
            let message = format!("{at}: annotate {PROMOTE} with a new value to go on");
            let why = Reason::AwaitingPromotion.because(message).intended();
            // Provisioned concurrency that cannot start is found only by looking.
            Some(Problem { polled: alias.warming().is_some(), ..why })
        }
        (None, None) => Some(Reason::Progressing.because(at)),
    };
    let is_promoted = planner.take_promotion();
    let Some(why) = wait.filter(|_| !is_promoted) else {
        (note.step, note.since, note.unwatched) = (note.step + 1, None, None);
        return take(planner, policy, note);
    };

    if is_shown {
        planner.report_progress(&format!("{}% ({position})", step.percent));
    } else {
        planner.report_progress(&format!("moving to step {position}"));
    }
    // Its first share may have been taken away by the guard, just before a crash. Only the alarms
    // can tell.
    if hold.is_some() && !alias.has_share(&note.version) {
        return planner.keep_on_stable(why);
    }
    planner.add_obstacle(why);
    Ok(target)
}

/// Says why the rollout is held, if its signals are missing or cannot be read.
fn hold(planner: &Planner, note: &RolloutNote) -> Option<Problem> {
    let guard = planner.alias.guard(note);
    if let Some(trouble) = guard.and_then(|guard| guard.trouble.as_ref())
        && note.is_unwatched()
    {
        return Some(planner.held(trouble).unpolled());
    }
    match planner.alias.judge(note) {
        Judgement::Unknown(problem) => Some(planner.held(&problem)),
        Judgement::Healthy | Judgement::Rang(_) => note.is_unwatched().then(|| {
            planner.held(&Reason::Progressing.because("its signals have not been read again yet"))
        }),
    }
}

/// Returns `None` once the pause is over, and the metrics speak for the version.
fn wait_for_pause(
    planner: &mut Planner,
    policy: &Rollout,
    note: &RolloutNote,
    (at, ends): (&str, Timestamp),
) -> Option<Problem> {
    let now = planner.alias.now();
    if now < ends {
        planner.plan.look_again_within(ends.duration_since(now).unsigned_abs());
        return Some(Reason::Progressing.because(format!("{at}, until {ends}")).intended());
    }
    let limits = Limits::of(policy.analysis.as_ref()?);
    let guard = planner.alias.guard(note).filter(|guard| guard.note.is_same_step(note));
    match limits.evidence(guard.and_then(|guard| guard.coverage.as_ref()), ends) {
        Evidence::Enough => None,
        Evidence::Awaited => {
            let message = format!("{at}, and waits for the metrics of its pause, which come late");
            Some(Reason::Progressing.because(message).intended())
        }
        Evidence::Insufficient => {
            let message = format!(
                "{at}, and is held until its metrics show {} invocations of it, and any traffic in \
                 or after the last minute of its pause: send traffic to the alias, or annotate \
                 {PROMOTE} with a new value",
                limits.min_invocations
            );
            Some(Reason::InsufficientData.because(message).unpolled())
        }
    }
}
