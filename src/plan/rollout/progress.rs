//! How one alias's rollout advances, from the smoke test to its first canary step.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use k8s_openapi::jiff::Timestamp;

use super::observed::ObservedAlias;
use super::target::{Planner, Target, all_to};
use super::{rejection, rollback, step};
use crate::api::rollout::{PROMOTE, Rollout, RolloutNote, SmokeTest};
use crate::model::config::Field;
use crate::model::problem::{Problem, Reason};
use crate::model::rollout::{ALL_TRAFFIC, NOT_STARTED};
use crate::model::step::{Action, Step, Subject};
use crate::plan::guard::Judgement;
use crate::plan::history::revert;
use crate::plan::setting::SettingRules;

/// How a new version gets its traffic, once it has passed the smoke test.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Strategy {
    /// It gets all at once, whatever the alarms say.
    Immediate,
    /// It takes the canary steps, of which there may be none.
    Canary,
    /// Lambda cannot split the traffic, so it gets all at once when a person promotes it.
    Manual,
}

/// Returns the alias's target, and starts, updates or ends its `note`. `None` leaves the alias to
/// follow the current version, or to wait for one.
pub fn target(
    planner: &mut Planner,
    note: &mut Option<RolloutNote>,
    current: Option<&str>,
    content_id: &str,
) -> Option<Target> {
    let alias = planner.alias;
    let Some(current) = current else {
        // The next version is not there yet. Only the way back is taken meanwhile.
        let note = note.as_ref()?;
        if note.is_under_way() {
            planner.report_progress("waiting");
            return None;
        }
        return rollback::while_waiting(planner, note);
    };
    let continued = note.take().filter(|note| {
        note.version == current || rejection::extends_to(alias, note, current, content_id)
    });
    let goes_back = continued.as_ref().is_some_and(RolloutNote::is_rolled_back_on_request);
    if !goes_back && (alias.points_to(current) || alias.policy.is_none()) {
        return None;
    }
    if continued.is_none() {
        // A promotion was meant for the version that the user saw.
        planner.promote = None;
    }
    let note = note.insert(RolloutNote {
        alias: alias.name.into(),
        version: current.into(),
        env_sources: Some(alias.desired.env_sources.id.clone()),
        ..continued.unwrap_or_default()
    });
    if !note.is_under_way() {
        note.rejected_at = Some(content_id.into());
        return Some(rollback::target(planner, note));
    }
    Some(advance(planner, alias.policy?, note))
}

/// Takes a rollout that is under way as far as it can go.
fn advance(planner: &mut Planner, policy: &Rollout, note: &mut RolloutNote) -> Target {
    let alias = planner.alias;
    if note.step == NOT_STARTED
        && note.retried.is_none()
        && let Some(target) = revert(planner, policy, note)
    {
        return target;
    }
    let strategy = strategy(alias, policy, &note.version);
    if note.step == NOT_STARTED
        && strategy != Strategy::Immediate
        && let Some(hold) = hold_before_start(planner, policy, note)
    {
        if !planner.take_promotion() {
            planner.report_progress("held");
            rollback::warn_of_stale_variables(planner, &note.version);
            return planner.keep_on_stable(hold);
        }
        note.step = ALL_TRAFFIC;
    }
    // A test that is added to the spec in mid-rollout is for the next version.
    let is_running = note.step > NOT_STARTED && alias.has_share(&note.version);
    if let (Some(test), false, false) = (&policy.smoke_test, note.tested, is_running) {
        return run_smoke_test(planner, &note.version, test.clone());
    }
    if note.step == NOT_STARTED {
        note.step = match strategy {
            Strategy::Manual if !planner.take_promotion() => {
                return await_promotion(planner, &note.version);
            }
            Strategy::Manual | Strategy::Immediate => ALL_TRAFFIC,
            Strategy::Canary => 1,
        };
        planner.promote = None;
    }
    // The API server stores microseconds, and a status must equal itself when it is read back.
    let now = Timestamp::from_microsecond(alias.now().as_microsecond()).ok();
    note.began = note.began().or(now).map(MicroTime);
    step::fit_to_the_spec(policy, note);
    step::take(planner, policy, note)
}

/// Returns the target, if the new version takes the alias back to content that it has served.
///
/// With a Secret's value that is new, it has to take the steps. The bad release must not serve
/// meanwhile, so the alias first goes back to the old version itself.
fn revert(planner: &mut Planner, policy: &Rollout, note: &mut RolloutNote) -> Option<Target> {
    let ObservedAlias { name, history, desired, observed, .. } = planner.alias;
    let (versions, stable) = (observed.versions.as_ref().ok()?, planner.alias.stable()?);
    let content = revert::Content { versions, stable, env: &desired.env_sources };
    let is_in_window = |rank: &usize| *rank < policy.releases_in_window();
    note.back_to = None;
    if revert::rank(history, name, &note.version, &content).as_ref().is_some_and(is_in_window) {
        (note.step, note.tested) = (ALL_TRAFFIC, true);
        return Some(Ok(all_to(&note.version)));
    }
    let earlier = revert::but_for_new_inputs(history, name, &note.version, &content);
    let (_, old) = earlier.filter(|(rank, _)| is_in_window(rank))?;
    note.back_to = Some(old.into());
    let message = format!("aliases[{name}] goes back to version {old} first");
    planner.add_obstacle(Reason::Progressing.because(message).unpolled());
    planner.report_progress("reverting");
    Some(Ok(all_to(old)))
}

fn hold_before_start(planner: &Planner, policy: &Rollout, note: &RolloutNote) -> Option<Problem> {
    match planner.alias.judge(note) {
        Judgement::Healthy => {
            let access = policy.analysis.as_ref().map(|_| &planner.alias.observed.metrics_access);
            Some(planner.held(access?.as_ref().err()?))
        }
        Judgement::Unknown(problem) => Some(planner.held(&problem)),
        Judgement::Rang(alarm) => Some(Reason::AlarmRinging.because(format!(
            "the rollout of aliases[{}] has not started, as alarm {alarm} is ringing already: if \
             this version is the fix, annotate {PROMOTE} with a new value to give it all traffic",
            note.alias
        ))),
    }
}

fn strategy(alias: &ObservedAlias, policy: &Rollout, new_version: &str) -> Strategy {
    let stable = alias.stable().and_then(|number| alias.version(number));
    let versions = stable.zip(alias.version(new_version));
    let only_env_differs = versions.is_some_and(|(stable, new)| {
        let fields = stable.differing_settings(new);
        stable.has_code_of(new) && fields.iter().all(|field| *field == Field::Env)
    });
    // The alias is down until it moves, and the new version brings nothing but a role that works.
    let only_mends_the_role = versions.is_some_and(|(stable, new)| {
        let fields = stable.differing_settings(new);
        let only_role_differs = fields.iter().all(|field| *field == Field::Role);
        alias.has_lost_its_role(stable) && stable.has_code_of(new) && only_role_differs
    });
    let can_split = versions.is_some_and(|(stable, new)| {
        let fields = stable.differing_settings(new);
        !fields.into_iter().any(|field| SettingRules::of(field).prevents_traffic_split)
    });

    let env_is_immediate = policy.on_env_change.as_deref() == Some("Immediate");
    if alias.live.is_none() || only_mends_the_role || (only_env_differs && env_is_immediate) {
        Strategy::Immediate
    } else if can_split || policy.steps.is_empty() {
        Strategy::Canary
    } else {
        Strategy::Manual
    }
}

fn run_smoke_test(planner: &mut Planner, version: &str, test: SmokeTest) -> Target {
    let alias = planner.alias.name;
    let action = Action::SmokeTest { version: version.into(), test };
    let paths = vec![format!("aliases[{alias}].version")];
    planner.plan.steps.push(Step::new(Subject::SmokeTest(alias.into()), action, paths));
    planner.report_progress("smoke test");
    let why = Reason::Progressing.because(format!("testing version {version}"));
    planner.keep_on_stable(why.unpolled())
}

fn await_promotion(planner: &mut Planner, version: &str) -> Target {
    let alias = planner.alias.name;
    planner.report_progress("awaiting promotion");
    let why = Reason::AwaitingPromotion.because(format!(
        "Lambda cannot split the traffic of aliases[{alias}], as version {version} has another \
         role or dead-letter target, or the alias is on $LATEST: annotate {PROMOTE} with a new \
         value to give it all"
    ));
    planner.keep_on_stable(why.intended())
}
