//! What a pass saw and did: everything that a status is made from.

use std::time::Duration;

use super::digest::Digest;
use super::problem::Problem;
use super::step::Subject;
use crate::api::status::{AliasStatus, Inventory, Source};

#[derive(Clone, Debug)]
pub struct Outcome<S = Seen> {
    /// Absent when the pass ended before it had read AWS: the status keeps what it has.
    pub seen: Option<S>,
    /// Why subjects are not in sync. With none, the object is ready.
    pub findings: Vec<(Subject, Problem)>,
    /// The next pass is due no later than this.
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

    pub fn cut_short(problem: Problem) -> Self {
        Self { findings: vec![(Subject::Function, problem)], ..Self::default() }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Seen {
    pub confirmed: Option<Confirmed>,
    pub pending: Vec<String>,
    /// The pending paths that were changed in AWS, and not in the cluster.
    pub drifted: Vec<String>,
    pub inventory: Inventory,
}

/// A function, or a layer's current version.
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
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunningCode {
    pub digest: Digest,
    pub spelling: String,
    /// Present when the spec's artifact is this code.
    pub source: Option<Source>,
}
