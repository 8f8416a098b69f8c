//! What the last few reconciles of an object have read, on its way to `Ready`.
//!
//! One change takes several reconciles. Without this, each would read every attachment again from
//! Lambda's smallest quota. An answer is used again only for a minute, and only if it showed
//! nothing left to do, so no write rests on it. The answer to a write counts as a read.
//!
//! The one exception is a function that has just been created. What ends with a function is
//! *assumed* to be absent then. If it is not, the write either replaces it, or is refused, and
//! then it is read after all.
//!
//! All of this goes at `Ready` or with an edit, but for a fingerprint of the wires that were seen
//! right. That spares a change of code the calls to their services.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use tokio::time::Instant;

use crate::aws::Reply;
use crate::model::attachment::{Attachment, Declared, Existing, Found, Key, Kind, Routing};
use crate::model::fingerprint::Fingerprint;
use crate::model::step::{Action, Subject};
use crate::model::version::Version;

pub const MAX_AGE: Duration = Duration::from_mins(1);
/// Of attachments, and of versions. A function with more is read again by each reconcile.
const MAX_ITEMS: usize = 200;

/// AWS takes from seconds to minutes over a mapping, and only the small quota shows when it is
/// done. So a busy mapping is looked at after 2, 8 and 32 seconds, and then twice a minute.
const EARLY_LOOKS: [Duration; 2] = [Duration::from_secs(2), Duration::from_secs(8)];
const FIRST_REGULAR_LOOK: Duration = Duration::from_secs(32);
const BETWEEN_LOOKS: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct RecentReads {
    /// By [`Key::read`].
    answers: BTreeMap<Key, Answer>,
    versions: Option<ListedVersions>,
    /// The function has been created, and has not been seen ready for other writes yet.
    is_new: bool,
    /// Since the assumptions were made, nothing has been written and no version has been listed.
    awaits_first_write: bool,
    /// No list of mappings from before this says anything of this function's.
    pub(super) mappings_touched_at: Option<Instant>,
    /// The declared wires, and since when all of them have been seen as declared.
    right_wires: Option<(Fingerprint, Instant)>,
}

struct Answer {
    at: Instant,
    present: BTreeMap<Key, Existing>,
    /// The keys that were not right, or to which a write has gone without showing its result.
    open: BTreeSet<Key>,
    is_assumed: bool,
    /// Since when AWS has been at work on one of its mappings.
    busy_since: Option<Instant>,
}

#[derive(Clone)]
pub(super) struct ListedVersions {
    pub at: Instant,
    pub all: Vec<Version>,
    /// A version that has been published since, and is not among `all` yet.
    pub published: Option<u64>,
}

impl RecentReads {
    pub fn clear(&mut self) {
        let Self { mappings_touched_at, right_wires, .. } = *self;
        *self = Self { mappings_touched_at, right_wires, ..Self::default() };
    }

    pub(super) fn has_seen_right(&self, declared: &Declared) -> bool {
        self.right_wires.is_some_and(|(wires, at)| {
            at.elapsed() < MAX_AGE && wires == fingerprint_of_wires(declared)
        })
    }

    /// Call this after a plan with nothing to do about any wire.
    pub(super) fn note_right_wires(&mut self, declared: &Declared) {
        let wires = declared.keys().filter(|key| key.kind.wire().is_some());
        // `None` is the least of all, so one wire with no answer is enough to leave it.
        if let Some(at) = wires.map(|key| Some(self.answers.get(key)?.at)).min().flatten() {
            self.right_wires = Some((fingerprint_of_wires(declared), at));
        }
    }

    pub fn doubt_wires(&mut self) {
        self.right_wires = None;
    }

    /// Call this when the mappings may have been written to, by this object or by another.
    pub fn doubt_listed_mappings(&mut self) {
        self.mappings_touched_at = Some(Instant::now());
    }

    /// Call this when the function does not exist. One that has been created may not show yet.
    pub(super) fn note_no_function(&mut self) {
        self.answers.retain(|read, _| read.kind == Kind::LogGroup);
        self.versions = None;
        self.doubt_listed_mappings();
    }

    /// If the function is new, takes it to have no version, and nothing under these `reads`.
    pub(super) fn assume_nothing_if_new(&mut self, reads: impl Iterator<Item = Key>) {
        if !std::mem::take(&mut self.is_new) {
            return;
        }
        self.note_versions(Instant::now(), &[]);
        self.awaits_first_write = true;
        for read in reads.filter(|read| is_absent_at_first(read.kind)) {
            self.answers.insert(read, Answer { is_assumed: true, ..Answer::new(BTreeMap::new()) });
        }
    }

    /// Puts the answers that can be used again into `found`, and takes their keys out of `reads`.
    /// With a backlog, the early looks at a busy mapping are left out: they would delay others.
    pub(super) fn recall(&self, reads: &mut BTreeSet<Key>, found: &mut Found, has_backlog: bool) {
        let is_good = |read: &Key| self.answers.get(read).is_some_and(|it| it.is_good(has_backlog));
        // AWS changes an alias and its provisioned concurrency together.
        let partner_is_good = |read: &Key| {
            let pair = [Kind::Alias, Kind::ProvisionedConcurrency];
            let both = pair.map(|kind| read.sibling(kind));
            !pair.contains(&read.kind) || both.iter().all(|it| !reads.contains(it) || is_good(it))
        };
        let good = self
            .answers
            .iter()
            .filter(|(read, _)| reads.contains(read) && is_good(read) && partner_is_good(read));
        for (read, answer) in good.collect::<Vec<_>>() {
            reads.remove(read);
            found.present.extend(answer.present.clone());
        }
    }

    /// Takes in the answers to `reads`, which are in `found`.
    pub(super) fn note_answers(&mut self, reads: &BTreeSet<Key>, found: &Found, at: Instant) {
        for read in reads {
            let before = self.answers.remove(read);
            if found.get(read).is_ok() {
                let present = found.answer_to(read).map(|(key, it)| (key.clone(), it.clone()));
                let mut answer = Answer { at, ..Answer::new(present.collect()) };
                answer.note_if_busy(before.and_then(|before| before.busy_since));
                self.answers.insert(read.clone(), answer);
            }
        }
        let items: usize = self.answers.values().map(|it| it.present.len().max(1)).sum();
        if items > MAX_ITEMS {
            self.answers.clear();
        }
    }

    /// Takes in the subjects that a plan has a step or an obstacle for.
    pub(super) fn note_open<'a>(&mut self, subjects: impl Iterator<Item = &'a Subject>) {
        for subject in subjects {
            if let Some(key) = subject.attachment()
                && let Some(answer) = self.answers.get_mut(&key.read())
                && !answer.is_assumed
                && !answer.present.get(key).is_some_and(is_busy_mapping)
            {
                answer.open.insert(key.clone());
            }
        }
    }

    pub(super) fn forget_aliases(&mut self) {
        self.answers.retain(|read, _| read.kind != Kind::Alias);
    }

    pub(super) fn forget_versions(&mut self) {
        self.versions = None;
    }

    pub(super) fn versions(&self) -> Option<ListedVersions> {
        self.versions.clone().filter(|versions| versions.at.elapsed() < MAX_AGE)
    }

    pub(super) fn note_versions(&mut self, at: Instant, all: &[Version]) {
        self.awaits_first_write = false;
        self.versions = (all.len() <= MAX_ITEMS).then(|| ListedVersions {
            at,
            all: all.into(),
            published: None,
        });
    }

    /// Returns when a mapping on which AWS is at work is next looked at, after `since`.
    pub fn next_look_at_mappings(&self, since: Instant) -> Option<Instant> {
        self.answers.values().filter_map(|answer| answer.next_look(since, &EARLY_LOOKS)).min()
    }

    /// Call this before a write is sent. Until its answer is noted, it may have had any effect.
    pub fn note_write(&mut self, action: &Action) {
        if let Action::Put { key, .. } | Action::Remove { key, .. } = action {
            if let Some(answer) = self.answers.get_mut(&key.read()) {
                answer.open.insert(key.clone());
            }
            if key.kind == Kind::Alias {
                self.answers.remove(&key.sibling(Kind::ProvisionedConcurrency));
            }
        }
        // What an alias had has gone with it.
        if let Action::Put { key, value: Attachment::Alias(_), over: None } = action {
            self.answers.retain(|read, it| it.is_assumed || read.qualifier != key.qualifier);
        }
    }

    /// Takes in what came of a write: the reply, or `None` if AWS did not accept it.
    pub fn note_reply(&mut self, action: &Action, reply: Option<&Reply>) {
        if action.is_of_a_role() {
            return;
        }
        if std::mem::take(&mut self.awaits_first_write) {
            self.renew_assumptions();
        }
        let key = if let Action::Put { key, .. } | Action::Remove { key, .. } = action {
            Some(key)
        } else {
            None
        };
        if key.is_some_and(|key| key.kind == Kind::Mapping) {
            self.doubt_listed_mappings();
        }
        match (reply, key) {
            (None, _) => self.doubt_what_it_needed(key),
            (Some(Reply::Shown(shown)), Some(key)) => self.confirm(key, Some(shown)),
            (Some(_), Some(key)) => {
                if matches!(action, Action::Remove { .. }) && is_removed_at_once(key.kind) {
                    self.confirm(key, None);
                }
            }
            (Some(reply), None) => self.note_change_to_function(action, reply),
        }
    }

    /// Their minute counts from the first write, which may have waited longer for its slot.
    fn renew_assumptions(&mut self) {
        let assumed = self.answers.values_mut().filter(|answer| answer.is_assumed);
        let times = assumed.map(|it| &mut it.at).chain(self.versions.as_mut().map(|it| &mut it.at));
        times.for_each(|at| *at = Instant::now());
    }

    fn confirm(&mut self, key: &Key, shown: Option<&Existing>) {
        let Some(answer) = self.answers.get_mut(&key.read()) else { return };
        answer.open.remove(key);
        answer.present.remove(key);
        let shown = shown.filter(|shown| !shown.value.is_default());
        answer.present.extend(shown.map(|shown| (key.clone(), shown.clone())));
        answer.note_if_busy(None);
    }

    /// A write may have been refused because its alias or a version is gone.
    fn doubt_what_it_needed(&mut self, key: Option<&Key>) {
        let alias = key.map(|key| key.sibling(Kind::Alias));
        self.answers.retain(|read, answer| !answer.is_assumed && Some(read) != alias.as_ref());
        self.versions = None;
    }

    fn note_change_to_function(&mut self, action: &Action, reply: &Reply) {
        if matches!(action, Action::Create { .. }) {
            self.note_no_function();
            self.is_new = true;
        }
        match (&mut self.versions, reply, action.pruned_version()) {
            (Some(versions), Reply::Published(number), _) => versions.published = Some(*number),
            (Some(versions), _, Some(pruned)) => versions.all.retain(|it| it.number != pruned),
            (_, Reply::Tested(_), _) => {}
            _ => self.versions = None,
        }
    }
}

impl Answer {
    fn new(present: BTreeMap<Key, Existing>) -> Self {
        Self {
            at: Instant::now(),
            present,
            open: BTreeSet::new(),
            is_assumed: false,
            busy_since: None,
        }
    }

    /// `since` is when AWS was first seen at work, if that was before now.
    fn note_if_busy(&mut self, since: Option<Instant>) {
        let is_busy = self.present.values().any(is_busy_mapping);
        self.busy_since = is_busy.then(|| since.unwrap_or_else(Instant::now));
    }

    fn is_good(&self, has_backlog: bool) -> bool {
        // The guard, or AWS itself, may change a weight at any moment.
        let has_weight = |it: &Existing| {
            matches!(it.value, Attachment::Alias(Routing { weighted: Some(_), .. }))
        };
        let early_looks = if has_backlog { &[][..] } else { &EARLY_LOOKS };
        self.open.is_empty()
            && self.at.elapsed() < MAX_AGE
            && !self.present.values().any(has_weight)
            && self.next_look(self.at, early_looks).is_none_or(|look| Instant::now() < look)
    }

    /// Returns the first look at its busy mappings that is after both `since` and the last read.
    fn next_look(&self, since: Instant, early: &[Duration]) -> Option<Instant> {
        let began = self.busy_since?;
        let regular = (0..).map(|count| FIRST_REGULAR_LOOK + BETWEEN_LOOKS * count);
        let mut looks = early.iter().copied().chain(regular).map(|age| began + age);
        looks.find(|look| *look > since.max(self.at))
    }
}

fn fingerprint_of_wires(declared: &Declared) -> Fingerprint {
    let wires = declared.iter().filter(|(key, _)| key.kind.wire().is_some());
    let wires: Vec<_> = wires.map(|(key, wanted)| (key, wanted.wire())).collect();
    Fingerprint::of(&format!("{wires:?}"))
}

fn is_busy_mapping(existing: &Existing) -> bool {
    matches!(existing.value, Attachment::Mapping(_)) && existing.is_busy()
}

/// Whether a new function has none of this kind.
fn is_absent_at_first(kind: Kind) -> bool {
    match kind {
        Kind::Alias
        | Kind::RuntimeManagement
        | Kind::Recursion
        | Kind::ProvisionedConcurrency
        | Kind::InvokeConfig
        | Kind::Url
        | Kind::Permission => true,
        Kind::LogGroup
        | Kind::CodeSigning
        | Kind::Tag
        | Kind::ReservedConcurrency
        | Kind::Scaling
        | Kind::Mapping
        | Kind::MappingTag
        | Kind::LayerPermission
        | Kind::ScheduleRole
        | Kind::Wire(_)
        | Kind::OfApi(_) => false,
    }
}

/// Whether one of this kind is gone when AWS has answered its removal.
fn is_removed_at_once(kind: Kind) -> bool {
    kind == Kind::CodeSigning
        || kind.is_in_another_service()
        || (is_absent_at_first(kind) && kind != Kind::ProvisionedConcurrency)
}
