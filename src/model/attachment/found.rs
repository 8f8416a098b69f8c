//! Attachments as AWS shows them.

use std::collections::BTreeMap;

use super::key::Key;
use super::kind::Kind;
use super::value::{Attachment, Routing};
use crate::model::problem::{Class, Lookup, Problem};
use crate::model::wire::value::Wire;

/// An attachment as AWS shows it.
#[derive(Clone, Debug, PartialEq)]
pub struct Existing {
    pub value: Attachment,
    /// What AWS assigned to it: an alias's RevisionId, a mapping's UUID, a URL's address, or
    /// the id of a rule's target, a subscription, a bucket's entry, an authorizer or an API
    /// mapping.
    pub handle: String,
    /// A mapping's ARN. It is empty for other kinds.
    pub arn: String,
    /// Why it is not ready although it exists: AWS is still at work on it, or has failed.
    pub trouble: Option<Problem>,
    /// What AWS reports to be wrong with it, though it may be as the spec asks.
    pub warning: Option<String>,
}

impl Existing {
    pub fn unavailable(why: Problem) -> Self {
        Attachment::Unavailable(why).into()
    }

    /// Whether AWS is still at work on it.
    pub fn is_busy(&self) -> bool {
        self.trouble.as_ref().is_some_and(|problem| problem.class() == Class::Progress)
    }
}

impl From<Attachment> for Existing {
    fn from(value: Attachment) -> Self {
        Self { value, handle: String::new(), arn: String::new(), trouble: None, warning: None }
    }
}

impl From<Wire> for Existing {
    fn from(wire: Wire) -> Self {
        Attachment::from(wire).into()
    }
}

/// The attachments that AWS has. A key that is in neither map is known to be absent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Found {
    pub present: BTreeMap<Key, Existing>,
    /// The keys that could not be read, and why.
    unknown: BTreeMap<Key, Problem>,
}

impl Found {
    /// Looks up an attachment. It is an `Err` if it, or the list that it is in, could not be read.
    pub fn get(&self, key: &Key) -> Lookup<&Existing> {
        match self.unknown.get(key).or_else(|| self.unknown.get(&key.list())) {
            Some(problem) => Err(problem.clone()),
            None => Ok(self.present.get(key)),
        }
    }

    /// Records the answer to one read. A value that is AWS's default counts as absent. An `Err` for
    /// the key of a list stands for everything in it.
    pub fn note(&mut self, key: Key, answer: Lookup<Existing>) {
        match answer {
            Ok(Some(existing)) if !existing.value.is_default() => {
                self.present.insert(key, existing);
            }
            Ok(_) => {
                self.present.remove(&key);
            }
            Err(problem) => {
                self.unknown.insert(key, problem);
            }
        }
    }

    /// Records the answer to a read that lists attachments by name.
    pub fn note_all(&mut self, key: &Key, answer: Result<Vec<(String, Existing)>, Problem>) {
        match answer {
            Ok(all) => {
                for (name, existing) in all {
                    self.present.insert(key.named(&name), existing);
                }
            }
            Err(problem) => self.note(key.clone(), Err(problem)),
        }
    }

    /// Records the answer to a read of a mapping's tags. `list` is the key of that list.
    pub fn note_mapping_tags(
        &mut self,
        list: &Key,
        answer: Result<BTreeMap<String, String>, Problem>,
    ) {
        let named = |(tag, value)| (format!("{}{tag}", list.name), Attachment::Tag(value).into());
        self.note_all(list, answer.map(|tags| tags.into_iter().map(named).collect()));
    }

    /// Returns what is present in the list of this key's kind and qualifier.
    pub fn siblings<'a>(&'a self, key: &'a Key) -> impl Iterator<Item = (&'a Key, &'a Existing)> {
        let from_first = self.present.range(key.named("")..);
        from_first
            .take_while(|(other, _)| other.kind == key.kind && other.qualifier == key.qualifier)
    }

    /// Returns what is present of all that one read gives. `read` is from [`Key::read`].
    pub fn answer_to<'a>(&'a self, read: &'a Key) -> impl Iterator<Item = (&'a Key, &'a Existing)> {
        self.present.range(read..).take_while(move |(key, _)| key.read() == *read)
    }

    /// Takes out the answer to a read that lists attachments by name.
    pub fn take(&mut self, read: &Key) -> Result<Vec<(String, Existing)>, Problem> {
        let named = self.answer_to(read).map(|(key, it)| (key.name.clone(), it.clone()));
        let answer = self.get(read).map(|_| named.collect());
        self.forget(read);
        answer
    }

    /// Drops all that one read has given.
    pub fn forget(&mut self, read: &Key) {
        for key in self.answer_to(read).map(|(key, _)| key.clone()).collect::<Vec<_>>() {
            self.present.remove(&key);
        }
        self.unknown.remove(read);
    }

    /// Returns the keys that could not be read.
    pub fn unread(&self) -> impl Iterator<Item = &Key> {
        self.unknown.keys()
    }

    pub fn wire(&self, key: &Key) -> Option<&Wire> {
        self.present.get(key)?.value.wire()
    }

    pub fn routing(&self, alias: &str) -> Option<&Routing> {
        let existing = self.present.get(&Key::of(Some(alias), Kind::Alias))?;
        let Attachment::Alias(routing) = &existing.value else {
            return None;
        };
        Some(routing)
    }

    /// Says why an alias's provisioned concurrency is not ready, if it is not.
    pub fn warming(&self, alias: &str) -> Option<&Problem> {
        self.present.get(&Key::of(Some(alias), Kind::ProvisionedConcurrency))?.trouble.as_ref()
    }

    /// Returns the version that has an alias's traffic, apart from a canary's share. While AWS
    /// warms up another one, the alias points to that, and a weight of 1 keeps the traffic here.
    pub fn stable_version(&self, alias: &str) -> Option<&str> {
        match self.routing(alias)? {
            Routing { weighted: Some((old, 1.0)), .. } if self.warming(alias).is_some() => {
                Some(old)
            }
            routing => Some(&routing.version),
        }
    }
}
