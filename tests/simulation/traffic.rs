//! Judges each write to the alias `live` of `fn`, by what the story has done and AWS has shown.
//!
//! 1. A rejected version never gets traffic again without a retry.
//! 2. No step is passed on time in which the signals could not be read, or against them.
//! 3. Traffic goes only to content that a spec asked for.
//! 4. The guard takes a share away only for a cause. That a reconcile never gives it back is rule 1.
//! 5. One request to roll back goes back once.

use std::collections::BTreeSet;
use std::time::Duration;

use fake_aws::{Call, FakeAws};
use k8s_openapi::jiff::Timestamp;
use serde_json::Value;
use testkit::running_file;
use tokio::time::Instant;

use super::canary::routing;
use super::operator::now;

pub const PAUSE: Duration = Duration::from_mins(1);
/// An outage is noticed by the next read.
const READ_EVERY: Duration = Duration::from_secs(6);
/// From a reconcile's read of the alarms to its write, or from its note of a share to the share.
const IN_FLIGHT: Duration = Duration::from_secs(20);

/// What a spec decides of a version: the text of its code, and its timeout.
pub type Content = (String, u64);

#[derive(Default)]
pub struct TrafficReferee {
    has_analysis: bool,
    asked: BTreeSet<Content>,
    wanted: Content,
    /// The alias after the last write.
    routing: (String, Option<(String, f64)>),
    share: Option<Share>,
    /// What must get no traffic until the next edit or retry.
    rejected_versions: BTreeSet<String>,
    rejected_content: BTreeSet<Content>,
    /// The promotions that no passed step has needed yet.
    promotions: u32,
    /// The requests to roll back that have had no effect yet.
    rollbacks: u32,
    /// The inventory of the last status.
    inventory: Value,
    is_ringing: bool,
    last_ring: Option<Instant>,
    /// When a history was last denied, which can hide a ring.
    last_denial: Option<Instant>,
    outage_since: Option<Instant>,
    /// Each has its version, its time, and when its metrics can be read.
    invocations: Vec<(String, Timestamp, Instant, u32)>,
    failing: BTreeSet<String>,
}

/// The share that a version has, and what has happened since it got its first.
struct Share {
    version: String,
    first_at: Instant,
    /// There has been an edit or a retry since, after which it may begin again.
    is_outdated: bool,
    is_refused_by_status: bool,
    first_ring: Option<Instant>,
    step_at: (Instant, Timestamp),
    /// Of this step, the time in which the alarms could not be read.
    unreadable: Duration,
}

pub fn content(aws: &FakeAws, version: &str) -> Content {
    let timeout = aws.version("fn", version).unwrap()["Timeout"].as_u64().unwrap();
    (running_file(aws, &format!("fn:{version}"), "app.py"), timeout)
}

fn is_pending(object: &Value, request: &str) -> bool {
    let asked = &object["metadata"]["annotations"][format!("lambda-operator.dev/{request}")];
    !asked.is_null() && *asked != object["status"]["inventory"]["handled"][request]
}

/// What the story tells it.
impl TrafficReferee {
    pub fn new(has_analysis: bool) -> Self {
        Self { has_analysis, ..Self::default() }
    }

    pub fn spec_asks_for(&mut self, content: Content) {
        self.asked.insert(content.clone());
        self.wanted = content;
        self.retried();
    }

    pub fn retried(&mut self) {
        self.rejected_versions.clear();
        self.rejected_content.clear();
        self.share.iter_mut().for_each(|share| share.is_outdated = true);
    }

    /// It ends the rejection of a version in which nothing but the Secret's value was new.
    pub fn secret_changed(&mut self, aws: &FakeAws) {
        let stable = content(aws, &self.routing.0);
        self.rejected_versions.retain(|version| content(aws, version) != stable);
    }

    pub fn promoted(&mut self) {
        self.promotions += 1;
    }

    pub fn rollback_is_asked(&mut self) {
        self.rollbacks += 1;
    }

    pub fn alarm_rings(&mut self, is_ringing: bool) {
        if is_ringing || self.is_ringing {
            self.last_ring = Some(Instant::now());
        }
        if let Some(share) = self.share.as_mut().filter(|_| is_ringing) {
            share.first_ring.get_or_insert_with(Instant::now);
        }
        self.is_ringing = is_ringing;
    }

    pub fn alarms_are_unreadable(&mut self, is_so: bool) {
        if let (Some(since), Some(share)) = (self.outage_since, &mut self.share) {
            share.unreadable += since.max(share.step_at.0).elapsed().saturating_sub(READ_EVERY);
        }
        self.outage_since = is_so.then(Instant::now);
    }

    pub fn was_invoked(&mut self, version: &str, count: u32, has_failed: bool, delay: Duration) {
        self.invocations.push((version.into(), now(), Instant::now() + delay, count));
        self.failing.extend(has_failed.then(|| version.to_owned()));
    }

    /// What a process has counted and not yet stored goes with it.
    pub fn operator_was_killed(&mut self, object: &Value) {
        self.alarms_are_unreadable(self.outage_since.is_some());
        let stored = &object["status"]["inventory"]["rollouts"][0]["unwatched"];
        if let Some(share) = &mut self.share {
            let open = stored["since"].as_str().map(|since| since.parse::<Timestamp>().unwrap());
            let open = open.map_or(0, |since| now().as_second() - since.as_second());
            let seconds = stored["seconds"].as_i64().unwrap_or_default() + open;
            share.unreadable =
                share.unreadable.min(Duration::from_secs(seconds.max(0).unsigned_abs()));
        }
    }
}

impl TrafficReferee {
    pub fn other_call(&mut self, call: &Call) {
        if call.operation == "DescribeAlarmHistory" && call.status == Some(403) {
            self.last_denial = Some(Instant::now());
        }
    }

    /// Returns the rule that the status has broken.
    pub fn status(&mut self, aws: &FakeAws, object: &Value) -> Option<String> {
        self.note_rejection(aws, object);
        let now = &object["status"]["inventory"];
        let before = std::mem::replace(&mut self.inventory, now.clone());
        let (old, new) = (&before["rollouts"][0], &now["rollouts"][0]);
        let is_used_up = before["handled"]["promote"] != now["handled"]["promote"];
        if is_used_up && new["step"].as_u64() <= old["step"].as_u64() {
            self.promotions = self.promotions.saturating_sub(1);
        }
        let goes_back = old["rejected"] != new["rejected"]
            && new["rejected"].as_str().is_some_and(|cause| cause.contains("/rollback"));
        let is_unasked = goes_back && self.rollbacks == 0;
        self.rollbacks = self.rollbacks.saturating_sub(goes_back.into());
        is_unasked.then(|| format!("one request went back twice: {new}"))
    }

    fn note_rejection(&mut self, aws: &FakeAws, object: &Value) {
        let note = &object["status"]["inventory"]["rollouts"][0];
        let Some(version) = note["version"].as_str().filter(|_| note["rejected"].is_string())
        else {
            return;
        };
        if let Some(share) = self.share.as_mut().filter(|share| share.version == version) {
            share.is_refused_by_status = true;
        }
        let is_of_this_spec = object["status"]["version"] == version
            && note["rejectedAt"].as_str().is_some_and(|at| {
                at.starts_with(&format!("{} ", object["metadata"]["generation"]))
            });
        if !is_of_this_spec || is_pending(object, "retry") {
            return;
        }
        self.rejected_versions.insert(version.into());
        let stable = note["backTo"].as_str().unwrap_or(&self.routing.0);
        if content(aws, version) != content(aws, stable) {
            self.rejected_content.insert(content(aws, version));
        }
    }

    /// Returns the rules that the call has broken.
    pub fn call(&mut self, aws: &FakeAws, call: &Call, object: &Value) -> Vec<String> {
        if !["CreateAlias", "UpdateAlias"].contains(&call.operation) || call.error.is_some() {
            return Vec::new();
        }
        self.alarms_are_unreadable(self.outage_since.is_some());
        let after = routing(aws, "fn");
        let before = std::mem::replace(&mut self.routing, after.clone());
        let share_of =
            |(main, weighted): &(String, Option<(String, f64)>), version: &str| match weighted {
                Some((weighted, share)) if weighted == version => *share,
                _ => f64::from(u8::from(main == version)),
            };
        let mut broken = Vec::new();
        let versions = [Some(&after.0), after.1.as_ref().map(|(version, _)| version)];
        for version in versions.into_iter().flatten() {
            if share_of(&after, version) > share_of(&before, version) {
                broken.extend(self.gains_traffic(aws, version, object));
            }
        }
        if call.body["FunctionVersion"].is_null() {
            broken.extend(self.guard_wrote(aws, object, before.0 == after.0));
        }
        self.share = after.1.clone().map(|(version, _)| self.next_share(version, before == after));
        broken
            .into_iter()
            .map(|rule| format!("{call:?} made it {after:?}, though {rule}"))
            .collect()
    }

    fn next_share(&mut self, version: String, is_unchanged: bool) -> Share {
        let step_at = (Instant::now(), now());
        match self.share.take().filter(|share| share.version == version) {
            Some(share) if is_unchanged => share,
            Some(share) => Share { step_at, unreadable: Duration::ZERO, ..share },
            None => Share {
                version,
                first_at: Instant::now(),
                is_outdated: false,
                is_refused_by_status: false,
                first_ring: None,
                step_at,
                unreadable: Duration::ZERO,
            },
        }
    }

    fn gains_traffic(&mut self, aws: &FakeAws, version: &str, object: &Value) -> Vec<&'static str> {
        let content = content(aws, version);
        let goes_back = object["status"]["inventory"]["rollouts"][0]["backTo"] == version;
        let is_rejected = self.rejected_versions.contains(version)
            || (self.rejected_content.contains(&content) && !goes_back);
        let mut broken = Vec::new();
        broken.extend(is_rejected.then_some("that version was rejected"));
        broken.extend((!self.asked.contains(&content)).then_some("no spec asked for that content"));
        if let Some(fault) = self.objection_to_passing(version) {
            match self.promotions.checked_sub(1) {
                Some(left) => self.promotions = left,
                None => broken.push(fault),
            }
        }
        broken
    }

    fn objection_to_passing(&self, version: &str) -> Option<&'static str> {
        let share = self.share.as_ref().filter(|share| share.version == version)?;
        let (step_at, stamp) = share.step_at;
        let is_ring_known = |at: Instant| at.elapsed() > IN_FLIGHT && self.last_denial < Some(at);
        let minute = |time: Timestamp| time.as_second() / 60;
        let readable = || self.invocations.iter().filter(|(.., from, _)| *from <= Instant::now());
        let own = readable().filter(|(of, at, ..)| of == version && minute(*at) >= minute(stamp));
        let has_data = own.map(|(.., count)| count).sum::<u32>() >= 10
            && readable()
                .any(|(_, at, ..)| minute(*at) >= minute(stamp + PAUSE - Duration::from_secs(1)));
        if step_at.elapsed() < PAUSE + share.unreadable {
            Some("its alarms had not been readable for as long as its pause")
        } else if share.first_ring.is_some_and(is_ring_known) && !share.is_outdated {
            Some("its alarm had rung")
        } else if self.has_analysis && !has_data {
            Some("no metrics covered its pause")
        } else {
            None
        }
    }

    fn guard_wrote(
        &mut self,
        aws: &FakeAws,
        object: &Value,
        main_stays: bool,
    ) -> Option<&'static str> {
        if !main_stays {
            return Some("the guard may only drop a weight");
        }
        let share = self.share.as_ref()?;
        let is_seen =
            !object["status"]["aliases"][0]["additionalVersionWeights"][&share.version].is_null();
        let is_current = content(aws, &share.version) == self.wanted
            && object["status"]["inventory"]["rollouts"][0]["version"] == share.version;
        if is_seen && is_current && !share.is_outdated && !is_pending(object, "retry") {
            self.rejected_versions.insert(share.version.clone());
        }
        let began = object["status"]["inventory"]["rollouts"][0]["began"].as_str();
        let began = began.map(|time| now().duration_since(time.parse().unwrap()).unsigned_abs());
        let lasted = began.unwrap_or_default().max(share.first_at.elapsed()) + IN_FLIGHT;
        let has_cause = self.is_ringing
            || self.last_ring.is_some_and(|at| at.elapsed() <= lasted)
            || share.is_refused_by_status
            || is_pending(object, "abort")
            || is_pending(object, "rollback")
            || (self.has_analysis && self.failing.contains(&share.version));
        (!has_cause).then_some("nothing spoke against the version that had a share")
    }
}
