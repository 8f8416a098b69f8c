//! Attachments as a spec declares them.

use std::collections::BTreeMap;

use super::key::Key;
use super::value::Attachment;
use crate::model::problem::Problem;
use crate::model::wire::value::Wire;

/// The attachments that a spec declares.
pub type Declared = BTreeMap<Key, Wanted>;

/// An attachment as the spec declares it.
#[derive(Clone, Debug)]
pub struct Wanted {
    pub path: String,
    /// An `Err` blocks this attachment, and no other.
    pub value: Result<Attachment, Problem>,
    /// A retained attachment is never claimed, and so never removed.
    pub retained: bool,
    /// It waits for a reference, so what it will stand for in AWS is not known.
    pub has_gap: bool,
}

impl Wanted {
    pub fn new(path: String, value: Attachment) -> Self {
        Self { path, value: Ok(value), retained: false, has_gap: false }
    }

    pub fn blocked(path: String, problem: Problem) -> Self {
        Self { path, value: Err(problem), retained: false, has_gap: false }
    }

    pub fn wire(&self) -> Option<&Wire> {
        self.value.as_ref().ok()?.wire()
    }

    /// Blocks it, if there is a `problem`.
    pub fn unless(self, problem: Option<Problem>) -> Self {
        Self { value: problem.map_or(self.value, Err), ..self }
    }
}
