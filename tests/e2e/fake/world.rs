//! Everything the fake remembers, behind one lock.

use std::collections::HashMap;

use super::{Call, Quirks, ecr::Repository, faults::Faults, iam::Iam, lambda, s3::Bucket};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Scope {
    pub account: String,
    pub region: String,
}

impl Scope {
    pub fn new(account: &str, region: &str) -> Self {
        Self {
            account: account.to_owned(),
            region: region.to_owned(),
        }
    }

    pub fn arn(&self, service: &str, resource: &str) -> String {
        let Self { account, region } = self;
        format!("arn:aws:{service}:{region}:{account}:{resource}")
    }
}

#[derive(Default)]
pub struct World {
    pub regions: HashMap<Scope, Region>,
    /// By name, which is unique across accounts and Regions.
    pub buckets: HashMap<String, Bucket>,
    /// By version ARN, as a function may use the layers of other accounts.
    pub layers: HashMap<String, lambda::Layer>,
    pub iam: Iam,
    pub quirks: Quirks,
    pub faults: Faults,
    pub calls: Vec<Call>,
    /// Apart from `calls`, so that clearing those hides nothing.
    pub unimplemented: Vec<String>,
}

impl World {
    pub fn region(&mut self, scope: &Scope) -> &mut Region {
        self.regions.entry(scope.clone()).or_default()
    }
}

/// What one account has in one Region.
#[derive(Default)]
pub struct Region {
    pub lambda: lambda::Lambda,
    pub repositories: HashMap<String, Repository>,
}

pub fn random_hex(digits: usize) -> String {
    (0..digits).map(|_| fastrand::digit(16)).collect()
}

pub fn uuid() -> String {
    [8, 4, 4, 4, 12].map(random_hex).join("-")
}
