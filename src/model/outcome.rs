//! The *outcome* of a reconcile: what it saw and did, and so everything that a status is made from.
//!
//! It has two parts. [`Seen`] is what the reconcile learned from AWS. A *finding* is a subject that
//! is not in sync, with the problem that says why.

use std::collections::BTreeMap;
use std::time::Duration;

use super::digest::Digest;
use super::problem::Problem;
use super::step::Subject;
use super::warning::Warning;
use crate::api::status::{AliasStatus, Inventory, Release, Source};

/// The result of one reconcile. `S` is what this kind of object learns from AWS.
#[derive(Clone, Debug)]
pub struct Outcome<S = Seen> {
    /// Absent when the reconcile ended before it had read AWS. The status then keeps what it has.
    pub seen: Option<S>,
    /// Why subjects are not in sync. With none, the object is ready.
    pub findings: Vec<(Subject, Problem)>,
    /// The next reconcile is due no later than this.
    pub requeue_within: Option<Duration>,
}

impl<S> Default for Outcome<S> {
    fn default() -> Self {
        Self { seen: None, findings: Vec::new(), requeue_within: None }
    }
}

impl<S> Outcome<S> {
    pub fn problems(&self) -> Vec<&Problem> {
        self.findings.iter().map(|(_, problem)| problem).collect()
    }

    /// Asks for the next reconcile within `time`, unless one is due sooner.
    pub fn look_again_within(&mut self, time: Duration) {
        self.requeue_within = Some(self.requeue_within.map_or(time, |sooner| sooner.min(time)));
    }

    /// Returns the outcome of a reconcile that `problem` ended before it had read AWS.
    pub fn cut_short(problem: Problem) -> Self {
        Self { findings: vec![(Subject::Function, problem)], ..Self::default() }
    }
}

/// What a reconcile learned about a function or layer.
#[derive(Clone, Debug, Default)]
pub struct Seen {
    /// Absent if it does not exist, or is not this object's to show.
    pub confirmed: Option<Confirmed>,
    /// The managed role that IAM has shown, which may be there before its function.
    pub role_arn: Option<String>,
    /// The paths at which AWS still differs from the spec.
    pub pending: Vec<String>,
    /// The pending paths that were changed in AWS, and not in the cluster.
    pub drifted: Vec<String>,
    pub warnings: Vec<Warning>,
    /// The requests that were used up with no effect, each with the reason.
    pub ignored_requests: Vec<String>,
    pub inventory: Inventory,
}

/// What AWS has confirmed of a function, of a layer's current version, or of an API.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Confirmed {
    pub arn: String,
    pub region: String,
    pub state: String,
    /// Absent while an update casts doubt on the digest that AWS shows.
    pub code: Option<RunningCode>,
    /// The version that holds the spec's code and configuration, once one does.
    pub version: Option<String>,
    pub url: Option<String>,
    pub aliases: Vec<AliasStatus>,
    pub rollout: Option<String>,
    pub history: Vec<Release>,
    pub api_id: Option<String>,
    pub authorizer_ids: BTreeMap<String, String>,
}

/// The code that is known to run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunningCode {
    pub digest: Digest,
    /// The digest as AWS spells it.
    pub spelling: String,
    /// Present when the spec's artifact is this code.
    pub source: Option<Source>,
}
