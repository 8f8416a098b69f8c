//! Reads a function's wires as far as its grants allow, and searches for those whose claims were
//! lost.
//!
//! Wires outlive their function, and no service lists them by it. But each statement that the
//! operator adds for a wire names the wire's source, and a schedule's name starts with the
//! function's.

use std::collections::BTreeSet;

use tokio::time::Instant;

use super::locate::Target;
use crate::api::status::Inventory;
use crate::aws::{Session, Site};
use crate::model::attachment::{Attachment, Claims, Found, Key, Kind};
use crate::model::function::{Live, LostClaims};
use crate::model::ignore::Ignored;
use crate::model::problem::{Class, Problem};
use crate::model::wire::id::{LOST_ENTRY, WireId};
use crate::model::wire::kind::WireKind;
use crate::model::wire::mark;
use crate::model::wire::statement::{self, Source, is_statement_of_a_wire};

impl Target {
    /// Reads the wires with these `keys`. An answer that was had for another function serves if it
    /// was asked for at `since` or later.
    pub async fn read_wires(&self, found: &mut Found, mut keys: BTreeSet<Key>, since: Instant) {
        keys.retain(|key| match self.grants.check_reach(key.kind) {
            Ok(()) => true,
            Err(refusal) => {
                let cure = format!("ignoreChanges: [{}] leaves it as it is", key.path(""));
                let message = format!("{}; {cure}", refusal.message);
                let message = if key.kind.wire().is_some() { message } else { refusal.message };
                found.note(key.clone(), Err(refusal.reason.because(message)));
                false
            }
        });
        self.session.read_wires(found, self.site(since), &keys).await;
    }

    /// Whether the function may have wires of which the inventory does not know.
    pub fn may_lack_claims(&self, inventory: &Inventory) -> bool {
        (inventory.location.is_none() || inventory.may_lack_claims.is_some())
            && WireKind::all().any(|kind| self.reaches(Kind::Wire(kind)))
    }

    /// Returns claims on the wires that bear the function's mark, their statements and their role.
    pub async fn find_lost_claims(
        &self,
        live: &Live,
        ignored: &Ignored,
        since: Instant,
    ) -> Result<LostClaims, Problem> {
        let mut claims = Claims::new();
        let mut is_complete = true;
        let mut candidates = BTreeSet::new();
        for (key, existing) in self.policies(live).await?.present {
            let Attachment::Permission(statement) = &existing.value else { continue };
            let source = statement::source(&self.location, statement);
            let Some(source) = source.filter(|_| is_statement_of_a_wire(&key)) else {
                continue;
            };
            let kind = Kind::Wire(source.kind());
            if !self.reaches(kind) {
                continue;
            }
            let alias = key.qualifier.as_deref();
            let wires = keys_at(&self.session, self.site(since), &source, alias).await;
            candidates.extend(wires?);
            let path = format!("{}.permissions[{}]", key.sibling(kind).path(LOST_ENTRY), key.name);
            claims.insert(key, path);
        }
        if self.reaches(Kind::Wire(WireKind::Schedule)) {
            let start = mark::start_of_names(&self.location);
            let schedules = self.session.schedule_keys(self.site(since), &start).await;
            candidates.extend(unless_refused(schedules, &mut is_complete)?);
        }
        // A role that is claimed goes once no schedule is known to run as it.
        if is_complete && self.reaches(Kind::ScheduleRole) {
            candidates.insert(Key::of(None, Kind::ScheduleRole));
        }

        let mut found = Found::default();
        self.read_wires(&mut found, candidates.clone(), since).await;
        let wires = candidates.iter().filter(|key| key.kind.wire().is_some());
        self.session.doubt_absent_wires(&mut found, &self.location, wires);
        for key in candidates {
            let answer = found.get(&key);
            let is_a_guess = key.kind == Kind::ScheduleRole;
            let answer = if is_a_guess { unless_refused(answer, &mut is_complete) } else { answer };
            match answer?.map(|existing| &existing.value) {
                Some(Attachment::Wire(wire)) if wire.is_marked => {
                    claims.insert(key.clone(), key.path(LOST_ENTRY));
                }
                Some(Attachment::ScheduleRole(_)) => {
                    claims.insert(key.clone(), key.path(""));
                }
                _ => {}
            }
        }
        // Any of them may be the one that an ignored entry of its list stands for.
        claims.retain(|_, path| {
            let list = path.split(&format!("[{LOST_ENTRY}]")).next().unwrap_or_default();
            WireKind::in_path(path)
                .is_none_or(|kind| !ignored.wires(kind).any(|it| it.starts_with(list)))
        });
        Ok(LostClaims { claims, is_complete })
    }

    /// Gives up the claims on ignored wires, which is the way out of a deletion that may not reach
    /// them. The role of ignored schedules goes all the same, if it can.
    pub fn release_ignored_wires(&self, inventory: &mut Inventory, ignored: &Ignored) {
        let leaves_the_role =
            !self.reaches(Kind::ScheduleRole) && ignored.wires(WireKind::Schedule).next().is_some();
        inventory.claims.retain(|claim| match Key::from_claim(claim) {
            Some(key) if key.kind == Kind::ScheduleRole => !leaves_the_role,
            Some(key) if key.kind.wire().is_some() => !ignored.covers(&claim.path),
            Some(_) | None => true,
        });
    }

    /// Reads the policies of the function and of all its aliases.
    async fn policies(&self, live: &Live) -> Result<Found, Problem> {
        let name = &self.location.name;
        let aliases = self.session.alias_names(name).await?;
        let qualifiers = aliases.iter().map(|alias| Some(alias.as_str())).chain([None]);
        let keys: BTreeSet<_> = qualifiers.map(|it| Key::of(it, Kind::Permission)).collect();
        let found = self.session.attachments(name, &keys, Some(live)).await;
        for key in &keys {
            found.get(key)?;
        }
        Ok(found)
    }

    fn reaches(&self, kind: Kind) -> bool {
        self.grants.check_reach(kind).is_ok()
    }

    fn site(&self, since: Instant) -> Site<'_> {
        Site { function: &self.location, namespace: Some(&self.grants.namespace), since }
    }
}

/// Returns the keys of the wires that the function may have at a source which a statement of
/// `alias` names.
pub async fn keys_at(
    aws: &Session,
    site: Site<'_>,
    source: &Source<'_>,
    alias: Option<&str>,
) -> Result<Vec<Key>, Problem> {
    match *source {
        Source::Rule { bus, name } => Ok(vec![WireId::Rule { bus, name }.key(alias)]),
        Source::Topic(topic) => Ok(vec![WireId::Subscription { topic }.key(alias)]),
        Source::Bucket(bucket) => aws.notification_keys(site, bucket).await,
        Source::Api(api) => aws.route_keys(site, api).await,
    }
}

/// For a read that no statement has pointed to. An operator that makes no schedules may lack the
/// right to it for good, so a refusal holds up nothing, and the search is made again later.
fn unless_refused<T: Default>(
    answer: Result<T, Problem>,
    is_complete: &mut bool,
) -> Result<T, Problem> {
    *is_complete &= answer.is_ok();
    answer.or_else(|problem| match problem.class() {
        Class::Progress | Class::Retry => Err(problem),
        Class::Wait | Class::Stall | Class::Suspended => Ok(T::default()),
    })
}
