//! A function, and how its `State`, `LastUpdateStatus` and `RevisionId` move.

use std::{
    collections::{BTreeMap, HashMap},
    time::{Duration, SystemTime},
};

use serde_json::Value;
use tokio::time::Instant;

use super::{Unreadable, attachments::Attachments, check_revision, code::Code, conflict};
use crate::{
    Quirks, Revival,
    wire::{Error, Result},
    world::uuid,
};

#[derive(Clone)]
pub struct Function {
    pub name: String,
    pub arn: String,
    /// What GetFunction shows: an update's values, from the moment it is accepted.
    pub shown: Deployment,
    /// What callers run. None until a create or update has succeeded.
    pub running: Option<Deployment>,
    /// The digests that have come to run since `Lambda::settle` last collected them.
    pub newly_run: Vec<String>,
    pub state: Status,
    pub last_update: Option<Status>,
    pub revision: String,
    pub modified: SystemTime,
    pub visible_from: Instant,
    pub tags: BTreeMap<String, String>,
    pub reserved_concurrency: Option<u64>,
    pub signing_config: Option<String>,
    pub unreadable: HashMap<Unreadable, Reason>,
    pub attached: Attachments,
    work: Option<(Instant, Work)>,
}

/// What a published version would freeze.
#[derive(Clone)]
pub struct Deployment {
    /// The members of FunctionConfiguration that a caller sets, as they read back.
    pub settings: Value,
    pub code: Code,
    /// The RoleId that its role had when it was given it, if CreateRole made that role.
    pub role_id: Option<String>,
}

#[derive(Clone)]
pub struct Status {
    pub value: String,
    pub reason: Option<Reason>,
}

#[derive(Clone)]
pub struct Reason {
    pub code: String,
    pub text: String,
}

#[derive(Clone)]
enum Work {
    Create {
        failure: Option<Reason>,
    },
    Update {
        failure: Option<Reason>,
        /// What to show again if it fails.
        previous: Option<Box<Deployment>>,
    },
    Delete,
}

impl Status {
    pub fn new(value: &str, reason: Option<Reason>) -> Self {
        let value = value.to_owned();
        Self { value, reason }
    }

    /// The `LastUpdateStatus` of an update that has ended.
    pub fn of_update(failure: Option<Reason>) -> Self {
        Self::new(if failure.is_some() { "Failed" } else { "Successful" }, failure)
    }

    /// The answer to a call that this `State` does not allow.
    pub fn refusal(&self) -> Error {
        conflict(format!(
            "The operation cannot be performed at this time. The function is currently in the \
             following state: {}",
            self.value
        ))
    }
}

impl Reason {
    pub fn new(code: &str, text: &str) -> Self {
        let (code, text) = (code.to_owned(), text.to_owned());
        Self { code, text }
    }

    /// AWS gives this for updates too, although their enum of reason codes lacks it.
    pub fn creating() -> Self {
        Self::new("Creating", "The function is being created.")
    }
}

impl Function {
    pub fn create(
        name: String,
        arn: String,
        shown: Deployment,
        failure: Option<Reason>,
        quirks: &Quirks,
    ) -> Self {
        let now = Instant::now();
        Self {
            name,
            arn,
            shown,
            running: None,
            newly_run: Vec::new(),
            state: Status::new("Pending", Some(Reason::creating())),
            last_update: None,
            revision: uuid(),
            modified: SystemTime::now(),
            visible_from: now + quirks.invisible_after_create,
            tags: BTreeMap::new(),
            reserved_concurrency: None,
            signing_config: None,
            unreadable: HashMap::new(),
            attached: Attachments::default(),
            work: Some((now + quirks.settle_delay, Work::Create { failure })),
        }
    }

    pub fn check_idle(&self) -> Result<()> {
        match self.work {
            None => Ok(()),
            Some((_, Work::Update { .. })) => self.check_not_updating(),
            Some(_) => Err(self.wrong_state()),
        }
    }

    pub fn check_not_updating(&self) -> Result<()> {
        if !matches!(self.work, Some((_, Work::Update { .. }))) {
            return Ok(());
        }
        Err(conflict(format!(
            "The operation cannot be performed at this time. An update is in progress for \
             resource: {}",
            self.arn
        )))
    }

    pub fn check_updatable(&self, revision: Option<&str>, quirks: &Quirks) -> Result<()> {
        self.check_idle()?;
        if self.running.is_none() && quirks.revival == Revival::Refused {
            return Err(self.wrong_state());
        }
        check_revision(revision, &self.revision, "GetFunction/GetAlias")
    }

    fn wrong_state(&self) -> Error {
        self.state.refusal()
    }

    /// Even an update that changes nothing passes through `InProgress`.
    pub fn start_update(&mut self, next: Deployment, mut failure: Option<Reason>, quirks: &Quirks) {
        if self.running.is_none() && quirks.revival == Revival::StaysFailed {
            failure = failure.or_else(|| self.state.reason.clone());
        }
        let previous = std::mem::replace(&mut self.shown, next);
        let previous = (!quirks.failed_update_shows_new_values).then(|| Box::new(previous));
        let due = Instant::now() + quirks.settle_delay;
        self.work = Some((due, Work::Update { failure, previous }));
        self.last_update = Some(Status::new("InProgress", Some(Reason::creating())));
        self.revision = uuid();
        self.modified = SystemTime::now();
        self.attached.updated_since_publish = true;
    }

    pub fn start_deleting(&mut self, linger: Duration) {
        if !matches!(self.work, Some((_, Work::Delete))) {
            self.state = Status::new("Deleting", None);
            self.work = Some((Instant::now() + linger, Work::Delete));
        }
    }

    /// Whether time can change nothing about it.
    pub fn is_at_rest(&self) -> bool {
        self.work.is_none() && self.newly_run.is_empty() && self.attached.versions.is_empty()
    }

    pub fn is_due(&self) -> bool {
        matches!(self.work, Some((due, _)) if due <= Instant::now())
    }

    /// Ends the work in progress, and returns whether the function still exists.
    pub fn finish(&mut self) -> bool {
        let failure = match self.work.take().map(|(_, work)| work) {
            None => return true,
            Some(Work::Delete) => return false,
            Some(Work::Create { failure }) => {
                if failure.is_some() {
                    self.state = Status::new("Failed", failure.clone());
                }
                failure
            }
            Some(Work::Update { failure, previous }) => {
                if let (Some(_), Some(previous)) = (&failure, previous) {
                    self.shown = *previous;
                }
                failure
            }
        };
        if failure.is_none() {
            self.running = Some(self.shown.clone());
            self.newly_run.push(self.shown.code.sha256());
            // On Managed Instances, only published versions can be invoked.
            let state = if self.shown.is_managed() { "ActiveNonInvocable" } else { "Active" };
            self.state = Status::new(state, None);
        }
        self.last_update = Some(Status::of_update(failure));
        // So the id in the reply to a create or update goes stale by itself.
        self.revision = uuid();
        true
    }
}
