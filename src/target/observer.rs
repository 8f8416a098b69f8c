//! Reads what a function has besides itself, with no more calls of the small quotas than it must.
//!
//! It plans on what it knows, and reads more while that plan asks for it. There are three ways in
//! which it saves a call:
//!
//! - A read is *put off* while no write depends on it (`plan/reads.rs`).
//! - A recent answer is used again (`recent.rs`).
//! - A *shortcut* takes the answer from a cheaper source: the mappings from the sweep's list, the
//!   versions that the status names from GetFunction, or a wire from another function's read of its
//!   bucket, topic or API. It is believed only if the plan then has nothing to do about it.
//!   Otherwise the real read follows.

use std::collections::BTreeSet;
use std::time::Duration;

use tokio::time::Instant;

use super::listed_mappings::ListedMappings;
use super::locate::Target;
use super::recent::{ListedVersions, RecentReads};
use super::roles::RoleCheck;
use crate::api::status::FunctionStatus;
use crate::aws::{Session, dated};
use crate::model::attachment::{Claims, Found, Key, Kind};
use crate::model::function::{Activity, Desired, Live};
use crate::model::plan::Plan;
use crate::model::problem::Problem;
use crate::model::step::Subject;
use crate::model::version::Version;
use crate::model::versions::Versions;
use crate::model::wire::kind::WireKind;
use crate::plan::{self, reads};

/// What an observer may do to save calls.
#[derive(Clone, Copy, Default)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent of each other")]
pub struct Savings<'a> {
    pub may_put_off: bool,
    pub may_skip_version_list: bool,
    /// The sweep's list, and the greatest age at which it serves.
    pub listed_mappings: Option<(&'a ListedMappings, Duration)>,
    /// Policies in which the object declares nothing are read too, for public statements.
    pub reads_other_policies: bool,
    /// Other edits of the namespace wait for their turn.
    pub has_backlog: bool,
    pub role_check: RoleCheck,
    /// Absent if the answers that were had for other functions do not serve.
    pub shared: Option<SharedAge>,
}

/// Since when a bucket, a topic or an API must have been read, for that answer to serve.
#[derive(Clone, Copy)]
pub struct SharedAge {
    /// For a wire that it shows to be right.
    pub to_confirm: Instant,
    /// For one that it shows to need a write.
    pub to_act: Instant,
}

impl Savings<'_> {
    pub(super) fn shared_age(&self) -> SharedAge {
        self.shared.unwrap_or(SharedAge { to_confirm: Instant::now(), to_act: Instant::now() })
    }
}

pub struct Observer<'a> {
    target: &'a Target,
    aws: &'a Session,
    desired: &'a Desired,
    live: Option<&'a Live>,
    status: &'a FunctionStatus,
    /// Those of the inventory, and those that were lost and have been found.
    claims: Claims,
    savings: Savings<'a>,
    recent: &'a mut RecentReads,
    /// The attachments, and the policies that only give warnings.
    found: Found,
    /// The reads, by [`Key::read`], whose answers are in `found`.
    done: BTreeSet<Key>,
    /// Those of them that the sweep's list has answered, or an old read of what functions share.
    from_the_list: BTreeSet<Key>,
    /// Absent while they are put off.
    versions: Option<Result<Versions, Problem>>,
    has_skipped_version_list: bool,
    knows_uses: bool,
}

impl<'a> Observer<'a> {
    /// Makes the reads without which no plan is of use.
    pub async fn start(
        target: &'a Target,
        (desired, live, status): (&'a Desired, Option<&'a Live>, &'a FunctionStatus),
        lost_claims: Claims,
        savings: Savings<'a>,
        recent: &'a mut RecentReads,
    ) -> Self {
        let needs_versions = live.is_some_and(|live| desired.needs_versions(live));
        let mut this = Self {
            target,
            aws: &target.session,
            claims: lost_claims.into_iter().chain(plan::claims(&status.inventory)).collect(),
            desired,
            live,
            status,
            savings,
            recent,
            found: live.map(|live| live.attachments.clone()).unwrap_or_default(),
            done: BTreeSet::new(),
            from_the_list: BTreeSet::new(),
            versions: (!needs_versions).then(|| Ok(Versions::default())),
            has_skipped_version_list: false,
            knows_uses: false,
        };
        this.note_state_of_function();
        if savings.may_put_off {
            this.recall();
            this.take_wires_as_seen();
            // A log group is made ahead of the function, and of an update that names it.
            if !live.is_some_and(|live| live.activity.is_busy()) {
                let mut log_groups = this.unread();
                log_groups.retain(|read| read.kind == Kind::LogGroup);
                this.read(log_groups).await;
            }
        } else {
            this.read_versions().await;
            this.read_attachments().await;
            this.read_uses().await;
        }
        this
    }

    /// Makes the next reads that `plan` asks for. Returns false if it asks for none.
    pub async fn read_more(&mut self, plan: &Plan) -> bool {
        if self.is_partial() && reads::is_enough(plan) {
            return false;
        }
        let waits = plan.waits();
        let open_lists = waits.open().filter_map(Subject::attachment).map(Key::read);
        let disproved: BTreeSet<_> =
            open_lists.filter(|it| self.from_the_list.contains(it)).collect();
        if self.versions.is_none() {
            self.read_versions().await;
        } else if !self.unread().is_empty() {
            self.read_attachments().await;
        } else if !disproved.is_empty() {
            self.from_the_list.retain(|read| !disproved.contains(read));
            self.read(disproved).await;
        } else if self.has_skipped_version_list && !plan.findings(&[]).is_empty() {
            self.savings.may_skip_version_list = false;
            self.versions = None;
            self.read_versions().await;
            self.read_uses().await;
        } else if self.lacks_uses() && !reads::pruning_must_wait(plan, self.desired) {
            self.read_uses().await;
        } else {
            return false;
        }
        true
    }

    /// Ends the observation with the plan that is carried out.
    pub fn finish(self, plan: &Plan) {
        self.recent.note_open(plan.waits().open());
        let waits = plan.waits();
        let is_a_wire = |key: &Key| key.kind.wire().is_some() && self.done.contains(key);
        if !plan.ours || waits.open().filter_map(Subject::attachment).any(is_a_wire) {
            self.recent.doubt_wires();
        } else if !self.is_partial() {
            self.recent.note_right_wires(&self.desired.attachments);
        }
        if !plan.ours {
            self.recent.clear();
            self.recent.doubt_listed_mappings();
        }
    }

    pub fn is_partial(&self) -> bool {
        self.versions.is_none() || !self.unread().is_empty()
    }

    /// Returns the attachments to plan with, and the other policies.
    pub fn attachments(&self) -> (Found, Found) {
        let mut found = self.found.clone();
        for read in self.unread() {
            found.note(read, Err(reads::put_off()));
        }
        let mut others = Found::default();
        for policy in self.other_policies() {
            others.note_all(&policy, found.take(&policy));
        }
        (found, others)
    }

    pub fn versions(&self) -> Result<Versions, Problem> {
        let mut versions = self.versions.clone().unwrap_or_else(|| Err(reads::put_off()))?;
        if self.lacks_uses() {
            versions.use_unknown = Some(reads::put_off());
        }
        Ok(versions)
    }

    fn note_state_of_function(&mut self) {
        match self.live.map(|live| &live.activity) {
            None | Some(Activity::Deleting) => self.recent.note_no_function(),
            Some(Activity::Pending | Activity::Updating) => self.recent.forget_versions(),
            Some(Activity::Settled | Activity::UpdateFailed(_) | Activity::Down(_)) => {
                // A claim is from an earlier function of this name, whose URL may linger.
                let claimed: BTreeSet<_> = self.claims.keys().map(Key::read).collect();
                let reads = self.unread().into_iter().filter(|read| !claimed.contains(read));
                self.recent.assume_nothing_if_new(reads);
            }
        }
    }

    /// Returns the key of every attachment that the object declares or has claimed.
    fn keys(&self) -> BTreeSet<Key> {
        let versions = self.versions.as_ref().and_then(|versions| versions.as_ref().ok());
        let mut keys = plan::attachment_keys(self.desired, &self.claims, versions);
        keys.retain(|key| {
            !key.kind.comes_with_function() && (self.live.is_some() || key.kind.needs_no_function())
        });
        keys
    }

    fn other_policies(&self) -> BTreeSet<Key> {
        if !self.savings.reads_other_policies || self.live.is_none() {
            return BTreeSet::new();
        }
        let needed: BTreeSet<_> = self.keys().iter().map(Key::read).collect();
        let aliases = self.desired.attachments.keys().filter(|key| key.kind == Kind::Alias);
        let policies = aliases.map(|alias| alias.sibling(Kind::Permission));
        let policies = policies.chain([Key::of(None, Kind::Permission)]);
        policies.filter(|policy| !needed.contains(policy)).collect()
    }

    fn unread(&self) -> BTreeSet<Key> {
        let reads = self.keys().into_iter().map(|key| key.read()).chain(self.other_policies());
        reads.filter(|read| !self.done.contains(read)).collect()
    }

    fn recall(&mut self) {
        let before = self.unread();
        let mut left = before.clone();
        self.recent.recall(&mut left, &mut self.found, self.savings.has_backlog);
        self.done.extend(before.difference(&left).cloned());
    }

    /// Takes the declared wires to be right, if those very wires have just been seen so.
    fn take_wires_as_seen(&mut self) {
        if self.live.is_none() || !self.recent.has_seen_right(&self.desired.attachments) {
            return;
        }
        for key in self.unread() {
            if let Some(wire) = self.desired.attachments.get(&key).and_then(|it| it.wire()) {
                self.found.note(key.clone(), Ok(Some(wire.clone().into())));
                self.done.insert(key.clone());
                self.from_the_list.insert(key);
            }
        }
    }

    async fn read_attachments(&mut self) {
        self.recall();
        self.take_listed_mappings();
        self.read(self.unread()).await;
    }

    async fn read(&mut self, reads: BTreeSet<Key>) {
        for read in &reads {
            self.found.forget(read);
        }
        let name = &self.desired.location.name;
        let (wires, others): (BTreeSet<_>, BTreeSet<_>) =
            reads.iter().cloned().partition(|read| read.kind.is_in_another_service());
        let (at, ()) =
            dated(self.aws.read_into(&mut self.found, name, others.clone(), self.live)).await;
        self.recent.note_answers(&others, &self.found, at);
        self.read_wires(wires).await;
        if reads.iter().any(|read| read.kind == Kind::Mapping) {
            self.recent.doubt_listed_mappings();
        }
        self.done.extend(reads);
    }

    async fn read_wires(&mut self, wires: BTreeSet<Key>) {
        let SharedAge { to_confirm, to_act } = self.savings.shared_age();
        let is_first_read = wires.is_disjoint(&self.done);
        let since = if is_first_read { to_confirm } else { to_act };
        let (at, ()) = dated(self.target.read_wires(&mut self.found, wires.clone(), since)).await;
        let needed = plan::attachment_keys(self.desired, &Claims::new(), None);
        let leaving = wires.difference(&needed);
        self.aws.doubt_absent_wires(&mut self.found, &self.desired.location, leaving);
        self.recent.note_answers(&wires, &self.found, at);
        if since < to_act {
            let is_shared = |key: &Key| key.kind.wire().is_some_and(WireKind::is_read_with_others);
            let answered = wires.into_iter().filter(|key| self.found.get(key).is_ok());
            self.from_the_list.extend(answered.filter(is_shared));
        }
    }

    /// Answers each read of mappings for which the sweep's list has all that the object knows of.
    fn take_listed_mappings(&mut self) {
        let (Some((listed, max_age)), Some(live)) = (self.savings.listed_mappings, self.live)
        else {
            return;
        };
        let Some(oldest) = Instant::now().checked_sub(max_age) else { return };
        let since = oldest.max(self.recent.mappings_touched_at.unwrap_or(oldest));
        let keys = self.keys();
        for read in self.unread().into_iter().filter(|read| read.kind == Kind::Mapping) {
            let mappings = keys.range(&read..).take_while(|key| key.read() == read).map(|key| {
                let place = (self.desired.location.name.as_str(), key);
                Some((key.clone(), listed.get(&self.aws.key(), place, since)?))
            });
            let Some(mappings) = mappings.collect::<Option<Vec<_>>>() else { continue };
            let mut listed_at = Instant::now();
            for (key, (mut existing, at)) in mappings {
                existing.warning = existing.warning.map(|words| live.config.env.redact(&words));
                self.found.note(key, Ok(Some(existing)));
                listed_at = listed_at.min(at);
            }
            self.recent.note_answers(&[read.clone()].into(), &self.found, listed_at);
            self.done.insert(read.clone());
            self.from_the_list.insert(read);
        }
    }

    async fn read_versions(&mut self) {
        let (None, Some(live)) = (&self.versions, self.live) else { return };
        let versions = match self.all_versions(live).await {
            Ok(all) => self.aws.versions(self.desired, live, self.status, all).await,
            Err(problem) => Err(problem),
        };
        if versions.is_err() {
            self.recent.forget_versions();
        }
        self.versions = Some(versions);
        self.knows_uses = false;
    }

    async fn all_versions(&mut self, live: &Live) -> Result<Vec<Version>, Problem> {
        self.has_skipped_version_list = false;
        // What runs on Managed Instances is paid for, so every version counts there.
        if live.config.capacity_provider.is_none() {
            if let Some(all) = self.recent_versions().await {
                return Ok(all);
            }
            if let Some(named) = self.named_versions().await {
                self.has_skipped_version_list = true;
                return Ok(named);
            }
        }
        let (at, all) =
            dated(self.aws.list_versions(&self.desired.location.name, self.status)).await;
        all.inspect(|all| self.recent.note_versions(at, all))
    }

    async fn recent_versions(&mut self) -> Option<Vec<Version>> {
        let ListedVersions { at, mut all, published } = self.recent.versions()?;
        if let Some(number) = published {
            all.retain(|version| version.number != number);
            all.push(self.aws.version(&self.desired.location.name, number).await.ok()??);
            self.recent.note_versions(at, &all);
        }
        Some(all)
    }

    /// Reads the versions that the status names. Returns `None` if the list is needed after all.
    async fn named_versions(&self) -> Option<Vec<Version>> {
        if !self.savings.may_skip_version_list {
            return None;
        }
        let aliased = self.status.aliases.iter().map(|alias| &alias.version);
        let numbers = aliased.chain(&self.status.version).filter_map(|it| it.parse().ok());
        let mut named = Vec::new();
        for number in numbers.collect::<BTreeSet<u64>>() {
            named.push(self.aws.version(&self.desired.location.name, number).await.ok()??);
        }
        Some(named)
    }

    fn lacks_uses(&self) -> bool {
        let Some(Ok(versions)) = &self.versions else { return false };
        let runs_others = versions.instances.as_ref().is_some_and(|it| !it.running.is_empty());
        !self.knows_uses && (runs_others || !versions.old.is_empty())
    }

    async fn read_uses(&mut self) {
        if let Some(Ok(versions)) = &mut self.versions {
            let name = &self.desired.location.name;
            self.aws.find_unused(name, versions, &self.status.inventory).await;
            self.knows_uses = true;
        }
    }
}
