//! A *preview* is the plan for one object, as steps and notes.
//!
//! These types are also the shape of `-o json`, which is public: do not rename a field.

use std::collections::BTreeSet;

use serde::Serialize;

use super::steps::{Entry, entry};
use crate::manifest::Document;
use crate::model::function::Live;
use crate::model::plan::Plan;
use crate::model::problem::{Class, Problem, Reason};
use crate::model::step::{Action, Step, Subject};
use crate::model::wire::statement::is_statement_of_a_wire;

#[derive(Default, Serialize)]
pub struct Preview {
    pub kind: String,
    pub namespace: String,
    pub name: String,
    pub location: Option<String>,
    /// Whether only the base has it.
    pub pruned: bool,
    /// Why none of the steps would be run, as when the object is suspended.
    pub held: Option<String>,
    pub steps: Vec<Entry>,
    pub notes: Vec<Note>,
    pub error: Option<String>,
    /// A read that AWS throttled. The preview is then incomplete, and is made again.
    #[serde(skip)]
    pub throttled: Option<Problem>,
}

/// Something that is not a step: what would follow the steps, or what keeps one from being planned.
#[derive(Serialize, PartialEq, Eq)]
pub struct Note {
    pub r#type: NoteType,
    pub message: String,
}

/// The types of note, in the order in which they are shown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum NoteType {
    Blocked,
    Unknown,
    Waits,
    /// The object's rollouts change, which takes no step in AWS.
    Changes,
    Then,
    /// Something to know, which alone is no difference.
    Note,
}

impl NoteType {
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

impl Preview {
    pub fn of(document: &Document, default_namespace: &str) -> Self {
        let namespace = document.namespace(default_namespace).into();
        Self {
            kind: document.kind().into(),
            namespace,
            name: document.name().into(),
            ..Self::default()
        }
    }

    pub fn differs(&self) -> bool {
        !self.steps.is_empty() || self.notes.iter().any(|note| note.r#type != NoteType::Note)
    }

    /// Whether there is anything to say about the object.
    pub fn is_shown(&self) -> bool {
        !self.steps.is_empty() || !self.notes.is_empty() || self.error.is_some()
    }

    /// Records the problem that ended the survey. A failed read of the object itself is an error.
    /// Anything else is a finding about the object, and becomes a note.
    pub fn failed_with(mut self, problem: &Problem) -> Self {
        if problem.reason == Reason::Throttled {
            self.throttled = Some(problem.clone());
        }
        if problem.unsure && problem.reason != Reason::DependencyMissing {
            self.error = Some(problem.message.clone());
        } else {
            self.note(problem);
        }
        self
    }

    pub fn add_plan(&mut self, plan: &Plan, live: Option<&Live>) {
        // The creation sets the tags and the signing requirement, so their steps are not shown.
        let mut set_at_creation = BTreeSet::new();
        // The loss of rights that are kept for now is what a reviewer has to see.
        let steps = plan.steps.iter().filter(|it| !it.is_optional || it.action.is_of_a_role());
        let mut steps: Vec<_> = steps.collect();
        steps.sort_by_key(|step| lateness(&step.action));
        for step in steps {
            let entry = entry(step, live);
            if let Action::Create { .. } = step.action {
                set_at_creation.extend(entry.changes.iter().map(|change| change.field.clone()));
            } else if step.paths.iter().any(|path| set_at_creation.contains(path)) {
                continue;
            }
            self.steps.push(entry);
        }
        for warning in &plan.warnings {
            self.add_note(NoteType::Note, &warning.message);
        }
        match &plan.veto {
            Some(veto) if !self.steps.is_empty() => self.held = Some(veto.message.clone()),
            Some(veto) => self.note(veto),
            None => {}
        }
        for (subject, problem) in &plan.obstacles {
            // The status says that the function does not exist yet, which here is no news.
            if live.is_none() && *subject == Subject::Function && problem.class() == Class::Progress
            {
                self.add_note(
                    NoteType::Then,
                    "create the function, once all that it needs is there",
                );
            } else {
                self.note(problem);
            }
        }
    }

    /// Adds steps that are in their order already.
    pub fn add_steps(&mut self, steps: &[Step]) {
        self.steps.extend(steps.iter().map(|step| entry(step, None)));
    }

    /// Adds a note after the others of its type, unless it is there.
    pub fn add_note(&mut self, r#type: NoteType, message: impl Into<String>) {
        let note = Note { r#type, message: message.into() };
        if !self.notes.contains(&note) {
            let at = self.notes.partition_point(|other| other.r#type <= r#type);
            self.notes.insert(at, note);
        }
    }

    /// Adds a note before the others of its type.
    pub fn add_first_note(&mut self, r#type: NoteType, message: impl Into<String>) {
        let at = self.notes.partition_point(|other| other.r#type < r#type);
        self.notes.insert(at, Note { r#type, message: message.into() });
    }

    fn note(&mut self, problem: &Problem) {
        if problem.reason == Reason::Throttled {
            self.throttled = Some(problem.clone());
        }
        let r#type = match problem.class() {
            _ if problem.unsure => NoteType::Unknown,
            Class::Progress => NoteType::Then,
            Class::Wait | Class::Retry => NoteType::Waits,
            Class::Stall | Class::Suspended => NoteType::Blocked,
        };
        self.add_note(r#type, &problem.message);
    }
}

/// A plan has its removals first. But an old wire waits for the new one, and its statement for it.
fn lateness(action: &Action) -> u8 {
    let Action::Remove { key, .. } = action else { return 0 };
    u8::from(key.kind.wire().is_some()) + 2 * u8::from(is_statement_of_a_wire(key))
}
