//! Where roles are kept, with the recent past of each, as IAM is only eventually consistent.

use std::{collections::HashMap, sync::Arc, time::Duration};

use tokio::time::Instant;

use super::role::Role;
use crate::Quirks;

#[derive(Clone, Default)]
pub struct Roles {
    /// The true state.
    by_arn: HashMap<String, Arc<Role>>,
    /// By the start of their roles' ARNs, which names the partition and the account.
    accounts: HashMap<String, Account>,
}

/// Both maps are keyed by a role's name in lower case.
#[derive(Clone, Default)]
struct Account {
    arns: HashMap<String, String>,
    /// The changes that someone may not have seen yet, oldest first.
    changes: HashMap<String, Vec<Change>>,
}

#[derive(Clone)]
struct Change {
    at: Instant,
    lag: Lag,
    before: Option<Arc<Role>>,
}

/// How long a change takes to reach each kind of reader.
#[derive(Clone, Copy)]
pub struct Lag {
    iam: Duration,
    services: Duration,
}

#[derive(Clone, Copy)]
pub enum Reader {
    /// IAM's own calls that read.
    Iam,
    /// Lambda and the other services.
    Services,
}

impl Lag {
    pub fn of(quirks: &Quirks) -> Self {
        Self { iam: quirks.iam_read_delay, services: quirks.iam_propagation }
    }

    fn to(self, reader: Reader) -> Duration {
        match reader {
            Reader::Iam => self.iam,
            Reader::Services => self.services,
        }
    }
}

impl Change {
    /// A test that shortens a delay ends the wait. One that lengthens it hides nothing again.
    fn has_reached(&self, reader: Reader, present: Lag) -> bool {
        self.at.elapsed() >= self.lag.to(reader).min(present.to(reader))
    }
}

impl Roles {
    pub fn get(&self, arn: &str) -> Option<&Role> {
        self.by_arn.get(arn).map(Arc::as_ref)
    }

    /// The role that has the name in `arn`, whatever its case and its path.
    pub fn named_as(&self, arn: &str) -> Option<&Role> {
        let (account, name) = keys(arn);
        self.get(self.accounts.get(account)?.arns.get(&name)?)
    }

    /// What `get` gives a reader that lags behind.
    pub fn seen(&self, arn: &str, reader: Reader, quirks: &Quirks) -> Option<&Role> {
        match self.first_unseen(arn, reader, quirks) {
            Some(change) => change.before.as_deref().filter(|role| role.arn == arn),
            None => self.get(arn),
        }
    }

    /// What `named_as` gives IAM's own reads.
    pub fn seen_named_as(&self, arn: &str, quirks: &Quirks) -> Option<&Role> {
        match self.first_unseen(arn, Reader::Iam, quirks) {
            Some(change) => change.before.as_deref(),
            None => self.named_as(arn),
        }
    }

    /// The ARNs of all roles in the account that `arn` names.
    pub fn beside(&self, arn: &str) -> impl ExactSizeIterator<Item = &String> {
        self.accounts.get(keys(arn).0).map(|account| account.arns.values()).unwrap_or_default()
    }

    /// Adds or replaces a role. With no lag, everyone sees it as it is from now on.
    pub fn put(&mut self, role: Role, lag: Option<Lag>) {
        let arn = role.arn.clone();
        let before = self.by_arn.insert(arn.clone(), Arc::new(role));
        let (account, name) = self.note_change(&arn, before, lag);
        account.arns.insert(name, arn);
    }

    pub fn remove(&mut self, arn: &str, lag: Option<Lag>) {
        let before = self.by_arn.remove(arn).expect("no such role");
        let (account, name) = self.note_change(arn, Some(before), lag);
        // A test can add roles of one name under two paths, and the name then leads to the later.
        if account.arns.get(&name).is_some_and(|known| known == arn) {
            account.arns.remove(&name);
        }
    }

    fn note_change(
        &mut self,
        arn: &str,
        before: Option<Arc<Role>>,
        lag: Option<Lag>,
    ) -> (&mut Account, String) {
        let (account, name) = keys(arn);
        let account = self.accounts.entry(account.to_owned()).or_default();
        if let Some(lag) = lag {
            let changes = account.changes.entry(name.clone()).or_default();
            changes.retain(|change| {
                !change.has_reached(Reader::Iam, lag) || !change.has_reached(Reader::Services, lag)
            });
            changes.push(Change { at: Instant::now(), lag, before });
        } else {
            account.changes.remove(&name);
        }
        (account, name)
    }

    fn first_unseen(&self, arn: &str, reader: Reader, quirks: &Quirks) -> Option<&Change> {
        let (account, name) = keys(arn);
        let changes = self.accounts.get(account)?.changes.get(&name)?;
        changes.iter().find(|change| !change.has_reached(reader, Lag::of(quirks)))
    }
}

/// The keys of an ARN's account and of its name.
fn keys(arn: &str) -> (&str, String) {
    let (account, rest) = arn.split_once(":role").unwrap_or_default();
    (account, rest.rsplit('/').next().unwrap().to_lowercase())
}
