//! A *finding* is the result of one check.

use serde::Serialize;

use crate::model::problem::{Problem, Reason, cause_and_cure};
use crate::model::text;

/// A finding may quote a Pod's last words, or a list of any length.
const MAX_BYTES: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Level {
    Ok,
    /// The check could not be made.
    Unknown,
    Warning,
    /// The operator cannot do its work, or not for some of the present objects.
    Fatal,
}

#[derive(Debug, Serialize)]
pub struct Finding {
    pub level: Level,
    pub subject: &'static str,
    pub message: String,
    /// Absent only if all is well.
    pub cure: Option<String>,
}

/// Adds findings about one subject to a list.
pub struct Findings<'a> {
    subject: &'static str,
    all: &'a mut Vec<Finding>,
}

impl<'a> Findings<'a> {
    pub fn about(subject: &'static str, all: &'a mut Vec<Finding>) -> Self {
        Self { subject, all }
    }

    pub fn ok(&mut self, message: impl AsRef<str>) {
        self.push(Level::Ok, message.as_ref(), None);
    }

    pub fn add(&mut self, level: Level, message: impl AsRef<str>, cure: impl AsRef<str>) {
        self.push(level, message.as_ref(), Some(cure.as_ref()));
    }

    /// `what` completes "could not tell …".
    pub fn unknown(&mut self, what: impl AsRef<str>, cure: impl AsRef<str>) {
        self.add(Level::Unknown, format!("could not tell {}", what.as_ref()), cure);
    }

    /// For a read of the doctor's own that failed. The problem's cure is left out, as it is worded
    /// for the operator's credentials and these are the user's.
    pub fn unread(&mut self, what: &str, problem: &Problem) {
        let cure = if problem.reason == Reason::AccessDenied {
            "run doctor as someone who may make that call"
        } else {
            "run doctor again, and if this lasts check your connection"
        };
        self.unknown(format!("{what}: {}", cause_and_cure(&problem.message).0), cure);
    }

    fn push(&mut self, level: Level, message: &str, cure: Option<&str>) {
        self.all.push(Finding {
            level,
            subject: self.subject,
            message: text::line(message, MAX_BYTES),
            cure: cure.map(|cure| text::line(cure, MAX_BYTES)),
        });
    }
}
