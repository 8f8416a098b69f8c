//! Canary rollouts: where each alias that has one should point now.
//!
//! The stable version is whatever the alias points to. The new one gets its share as the alias's
//! weight, so to roll back is to drop that weight. All else is in a [`RolloutNote`].

use std::collections::BTreeMap;
use std::time::Duration;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::Timestamp;

use crate::api::rollout::{ABORT, PROMOTE, RETRY, Requests, Rollout, RolloutNote};
use crate::model::attachment::{Key, Kind, Routing};
use crate::model::config::Field;
use crate::model::function::{Desired, Live, Observed};
use crate::model::info::ReconcileInfo;
use crate::model::plan::Plan;
use crate::model::problem::{Class, Problem, Reason};
use crate::model::step::{Action, Step, Subject};
use crate::model::version::Version;

/// Where each alias should point, or why it cannot be made yet.
pub type Aims = BTreeMap<String, Result<Routing, Problem>>;

/// The step that stands for all of the traffic, however many the spec has.
const ALL: i32 = i32::MAX;

/// `current` is the version that holds the spec's content, once one is known to.
pub fn plan(
    plan: &mut Plan,
    desired: &Desired,
    observed: &Observed,
    current: Option<&str>,
    info: &ReconcileInfo,
) -> Aims {
    let Some(function) = &observed.function else { return Aims::new() };
    let mut notes = std::mem::take(&mut plan.inventory.rollouts);
    let handled = plan.inventory.handled.clone().unwrap_or_default();
    let is_new = |asked: &Option<String>, handled| asked.is_some() && asked != handled;
    let asked = &info.requests;
    let mut aims = Aims::new();
    let (mut any_alias_readable, mut any_alias_unreadable) = (false, false);

    for (alias, policy) in &desired.rollouts {
        let note = notes.extract_if(.., |note| note.alias == *alias).next();
        let key = Key::of(Some(alias), Kind::Alias);
        let live = observed.attachments.routing(alias);
        if live.is_some() && desired.policy.ignored.covers(&format!("{}.version", key.path(""))) {
            continue;
        }
        let waits_for_a_reference =
            desired.attachments.get(&key).is_some_and(|wanted| wanted.value.is_err());
        // Such an alias goes no further, but is still guarded.
        let is_stuck = observed.attachments.get(&key).is_err() || waits_for_a_reference;
        any_alias_readable |= !is_stuck;
        any_alias_unreadable |= is_stuck;
        let warming = observed.attachments.present.get(&key.sibling(Kind::ProvisionedConcurrency));
        let mut turn = Turn {
            plan,
            alias,
            policy,
            observed,
            live,
            warming: warming.and_then(|provisioned| provisioned.trouble.as_ref()),
            now: info.now,
            content: format!(
                "{} {}",
                info.generation,
                desired.digest_of(function).map(|d| d.short(12)).unwrap_or_default()
            ),
            // A request is about a rollout that the user could see, never about one that starts now.
            promote: note.is_some() && is_new(&asked.promote, &handled.promote),
        };
        let retry = !is_stuck && is_new(&asked.retry, &handled.retry);
        let mut note = note.filter(|note| note.is_under_way() || !retry);
        if let Some(note) = note.as_mut().filter(|note| note.is_under_way()) {
            turn.watch(note, is_new(&asked.abort, &handled.abort));
        }
        let aim = turn.aim(&mut note, current.filter(|_| !is_stuck), function);
        aims.extend(aim.map(|aim| (alias.clone(), aim)));
        plan.inventory.rollouts.extend(note);
    }
    // A request is kept for a stuck alias only if no other would act on it again and again.
    if any_alias_readable || !any_alias_unreadable {
        plan.inventory.handled = Some(asked.clone()).filter(|asked| *asked != Requests::default());
    }
    aims
}

/// One alias's rollout, in one pass.
struct Turn<'a> {
    plan: &'a mut Plan,
    alias: &'a str,
    policy: &'a Rollout,
    observed: &'a Observed,
    live: Option<&'a Routing>,
    /// The alias's provisioned concurrency is not ready.
    warming: Option<&'a Problem>,
    now: Timestamp,
    content: String,
    promote: bool,
}

impl Turn<'_> {
    /// The version that has proved itself. While AWS warms up another, a weight of 1 holds it.
    fn stable(&self) -> Option<&str> {
        match self.live? {
            Routing { weighted: Some((old, 1.0)), .. } if self.warming.is_some() => Some(old),
            routing => Some(&routing.version),
        }
    }

    fn version(&self, number: &str) -> Option<&Version> {
        self.observed
            .versions
            .as_ref()
            .ok()?
            .all
            .iter()
            .find(|version| version.number.to_string() == number)
    }

    fn ringing(&self) -> Option<&String> {
        let alarms = self.observed.alarms.as_ref().ok()?;
        self.policy.alarms.iter().find(|name| alarms.get(*name) == Some(&true))
    }

    /// An alarm that is missing or cannot be read never counts as fine.
    fn blind_spot(&self) -> Option<Problem> {
        let missing = |name| {
            Reason::DependencyMissing.because(format!(
                "the rollout of aliases[{}] is held, as alarm {name} does not exist: create it, or take it out of the spec",
                self.alias
            ))
        };
        self.policy.alarms.iter().find_map(|name| match &self.observed.alarms {
            Ok(alarms) => (!alarms.contains_key(name)).then(|| missing(name)),
            Err(problem) => Some(Problem { unsure: false, ..problem.clone() }),
        })
    }

    /// Rejects a rollout that is under way. It needs no `current`, so that a canary is guarded
    /// while the next edit is stuck, too.
    fn watch(&self, note: &mut RolloutNote, abort: bool) {
        let has_a_share = self
            .live
            .and_then(|live| live.weighted.as_ref())
            .is_some_and(|(v, _)| *v == note.version);
        let cannot_start =
            self.warming.filter(|problem| has_a_share && problem.class() != Class::Progress);
        note.rejected = if self.live.is_some_and(|live| live.version == note.version) {
            None
        } else if abort {
            Some(format!("it was aborted with {ABORT}"))
        } else if let Some(alarm) =
            self.ringing().filter(|_| note.step > 0 && (note.step != ALL || has_a_share))
        {
            Some(format!("alarm {alarm} rang"))
        } else {
            cannot_start.map(|problem| problem.message.clone())
        };
    }

    /// `None` leaves the alias to follow `current` like any other.
    fn aim(
        &mut self,
        note: &mut Option<RolloutNote>,
        current: Option<&str>,
        function: &Live,
    ) -> Option<Result<Routing, Problem>> {
        let Some(current) = current else {
            // The next version is not there yet. Only a rollback goes ahead meanwhile.
            let has_a_share = self.live.is_some_and(|live| live.weighted.is_some());
            let rejected = note.as_ref().is_some_and(|note| !note.is_under_way());
            return (rejected && has_a_share)
                .then(|| self.stay(Reason::Progressing.because("rolling back").unpolled()));
        };
        if self.live.is_some_and(|live| live.version == current) {
            *note = None;
            return None;
        }
        let same = note.take().filter(|note| self.is_about(note, current, function));
        // A promotion was meant for the version that the user saw.
        self.promote &= same.is_some();
        let note = note.insert(RolloutNote {
            alias: self.alias.into(),
            version: current.into(),
            ..same.unwrap_or_default()
        });

        Some(match note.rejected.clone() {
            Some(cause) => {
                note.rejected_at = Some(self.content.clone());
                self.rolled_back(note, &cause)
            }
            None => self.advance(note),
        })
    }

    /// Rejected content is known under a new number too.
    fn is_about(&self, note: &RolloutNote, current: &str, function: &Live) -> bool {
        note.version == current
            || (!note.is_under_way()
                && match self.version(&note.version) {
                    Some(rejected) => {
                        rejected.code.digest.is_some()
                            && rejected
                                .differences(&function.config, &function.code)
                                .is_some_and(|d| d.is_empty())
                    }
                    None => note.rejected_at.as_ref() == Some(&self.content),
                })
    }

    fn rolled_back(&mut self, note: &RolloutNote, cause: &str) -> Result<Routing, Problem> {
        let (alias, version) = (self.alias, &note.version);
        self.show("rolled back");
        // It is not called rolled back before AWS shows that.
        if self.live.is_some_and(|live| live.weighted.is_some()) {
            return self.stay(
                Reason::Progressing.because(format!("rolling back aliases[{alias}], as {cause}")),
            );
        }
        self.stay(Reason::RolledBack.because(format!(
            "version {version} gets no traffic from aliases[{alias}], as {cause}: change the code or configuration, or annotate {RETRY} with a new value to try it again"
        )))
    }

    fn advance(&mut self, note: &mut RolloutNote) -> Result<Routing, Problem> {
        let (stable, new) =
            (self.stable().and_then(|number| self.version(number)), self.version(&note.version));
        let differences = stable.zip(new).map(|(stable, new)| {
            (stable.config.differing(&new.config), stable.differences(&new.config, &new.code))
        });
        let only_env = differences
            .as_ref()
            .and_then(|(_, d)| d.as_ref())
            .is_some_and(|d| d.iter().all(|field| *field == Field::Env));
        let at_once = self.live.is_none()
            || (only_env && self.policy.on_env_change.as_deref() == Some("Immediate"));
        let can_share = differences
            .is_some_and(|(d, _)| !d.contains(&Field::Role) && !d.contains(&Field::DeadLetter));

        if note.step == 0
            && !at_once
            && let Some(hold) = self.hold_at_the_start()
        {
            if !self.promote {
                self.show("held");
                return self.stay(hold);
            }
            note.step = ALL;
        }
        if let Some(test) = self.policy.smoke_test.clone().filter(|_| !note.tested) {
            let action = Action::SmokeTest { version: note.version.clone(), test };
            let path = format!("aliases[{}].version", self.alias);
            self.plan.steps.push(Step::new(
                Subject::SmokeTest(self.alias.into()),
                action,
                vec![path],
            ));
            self.show("smoke test");
            return self.stay(
                Reason::Progressing.because(format!("testing version {}", note.version)).unpolled(),
            );
        }
        if note.step == 0 {
            let needs_a_person = !can_share && !self.policy.steps.is_empty();
            if needs_a_person && !at_once && !self.promote {
                self.show("awaiting promotion");
                return self.stay(Reason::AwaitingPromotion.because(format!(
                    "Lambda cannot split the traffic of aliases[{}], as version {} has another role or dead-letter target, or the alias is on $LATEST: annotate {PROMOTE} with a new value to give it all",
                    self.alias, note.version
                )));
            }
            note.step = if at_once || needs_a_person { ALL } else { 1 };
            self.promote = false;
        }
        self.step(note)
    }

    fn hold_at_the_start(&self) -> Option<Problem> {
        let ringing = self.ringing().map(|alarm| {
            Reason::AlarmRinging.because(format!(
                "the rollout of aliases[{}] has not started, as alarm {alarm} is ringing already: if this version is the fix, annotate {PROMOTE} with a new value to give it all traffic",
                self.alias
            ))
        });
        ringing.or_else(|| self.blind_spot())
    }

    fn step(&mut self, note: &mut RolloutNote) -> Result<Routing, Problem> {
        let index = usize::try_from(note.step - 1).ok();
        let (Some(step), Some(stable)) =
            (index.and_then(|index| self.policy.steps.get(index)), self.stable())
        else {
            note.step = ALL;
            return Ok(Routing { version: note.version.clone(), ..Routing::default() });
        };
        let weighted = Some((note.version.clone(), f64::from(step.percent) / 100.0));
        let aim = Routing { version: stable.into(), weighted, ..Routing::default() };
        let shown = self
            .live
            .is_some_and(|live| live.version == aim.version && live.weighted == aim.weighted);
        if shown && self.warming.is_none() && note.since.is_none() {
            // Rounded up, as the API server stores no fractions and a pause must not be cut short.
            note.since = Timestamp::from_second(self.now.as_second() + 1).ok().map(Time);
        }
        let pause = step.pause.as_deref().and_then(|pause| humantime::parse_duration(pause).ok());
        let ends = note
            .since
            .as_ref()
            .zip(pause)
            .and_then(|(since, pause)| since.0.checked_add(pause).ok());
        let blind_spot = self.blind_spot();
        if std::mem::take(&mut self.promote)
            || (blind_spot.is_none() && ends.is_some_and(|ends| ends <= self.now))
        {
            (note.step, note.since) = (note.step + 1, None);
            return self.step(note);
        }

        let (number, steps, percent) = (note.step, self.policy.steps.len(), step.percent);
        let at = format!(
            "aliases[{}] is at step {number} of {steps}, {percent}% to version {}",
            self.alias, note.version
        );
        let problem = blind_spot.unwrap_or_else(|| match (ends, pause) {
            (Some(ends), _) => {
                Reason::Progressing.because(format!("{at}, until {ends}")).unpolled()
            }
            (None, None) if shown => Reason::AwaitingPromotion
                .because(format!("{at}: annotate {PROMOTE} with a new value to go on")),
            _ => Reason::Progressing.because(at),
        });
        let left = ends.and_then(|ends| Duration::try_from(ends.duration_since(self.now)).ok());
        self.plan.requeue_within = self.plan.requeue_within.into_iter().chain(left).min();
        self.show(&if shown {
            format!("{percent}% ({number}/{steps})")
        } else {
            format!("moving to step {number}/{steps}")
        });
        self.plan.obstacles.push((Subject::Rollout(self.alias.into()), problem));
        Ok(aim)
    }

    /// Keeps all traffic on the stable version. An alias that has none is not made.
    fn stay(&mut self, why: Problem) -> Result<Routing, Problem> {
        self.plan.obstacles.push((Subject::Rollout(self.alias.into()), why));
        let unborn = || {
            Reason::Progressing
                .because(format!("aliases[{}] waits for a version that works", self.alias))
                .unpolled()
        };
        self.stable()
            .map(|stable| Routing { version: stable.into(), ..Routing::default() })
            .ok_or_else(unborn)
    }

    fn show(&mut self, progress: &str) {
        self.plan.rollouts.push(format!("{}: {progress}", self.alias));
    }
}
