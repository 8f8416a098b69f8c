//! Sends the read, the put or the removal of a wire to its service.

use std::collections::{BTreeMap, BTreeSet};

use super::error::{AwsError, required};
use super::place::{Place, Site};
use super::session::Session;
use crate::api::status::Location;
use crate::model::attachment::{Existing, Found, Key, Kind};
use crate::model::problem::{Problem, Reason};
use crate::model::wire::id::WireId;
use crate::model::wire::value::{Settings, Wire};

impl Session {
    /// Reads wires and the schedule role, and adds the answers. A service that does not answer is
    /// not asked about the rest, as each would take as long.
    pub async fn read_wires(&self, found: &mut Found, site: Site<'_>, keys: &BTreeSet<Key>) {
        let mut silent: BTreeMap<Kind, Problem> = BTreeMap::new();
        for key in keys {
            let answer = match silent.get(&key.kind) {
                Some(problem) => Err(problem.clone()),
                None => self.read_wire(site, key).await.map_err(|error| {
                    let problem = error.read_problem(&format!("{} ({})", key.path(""), name(key)));
                    if error.is_silence() {
                        silent.insert(key.kind, problem.clone());
                    }
                    problem
                }),
            };
            found.note(key.clone(), answer);
        }
    }

    /// Takes back each "not found" for these keys that may only lag behind a write of the last
    /// leader. To give up a claim on such an answer would leave the thing in AWS for good.
    pub fn doubt_absent_wires<'a>(
        &self,
        found: &mut Found,
        function: &Location,
        keys: impl IntoIterator<Item = &'a Key>,
    ) {
        for key in keys {
            if found.get(key) == Ok(None) && self.may_hide(function, key) {
                let waiting = Reason::Progressing.because(format!(
                    "{} ({}) may have been made just before the operator started: it is looked \
                     for again",
                    key.path(""),
                    name(key)
                ));
                found.note(key.clone(), Err(waiting));
            }
        }
    }

    fn may_hide(&self, function: &Location, key: &Key) -> bool {
        match WireId::of(key) {
            None => key.kind == Kind::ScheduleRole && self.may_hide_schedule_role(function),
            Some(WireId::Rule { bus, name }) => self.may_hide_rule(function, bus, name),
            Some(WireId::Notification { bucket, .. }) => {
                self.may_hide_notification(function, bucket)
            }
            Some(WireId::Schedule { .. } | WireId::Subscription { .. } | WireId::Route { .. }) => {
                false
            }
        }
    }

    async fn read_wire(&self, site: Site<'_>, key: &Key) -> Result<Option<Existing>, AwsError> {
        let function = site.function;
        match WireId::of(key) {
            None if key.kind == Kind::ScheduleRole => self.read_schedule_role(function).await,
            None => Ok(None),
            Some(WireId::Schedule { group, name }) => {
                self.read_schedule(function, group, name).await
            }
            Some(WireId::Rule { bus, name }) => self.read_rule(function, bus, name).await,
            Some(WireId::Subscription { topic }) => {
                self.read_subscription(site, topic, key.qualifier.as_deref()).await
            }
            Some(WireId::Notification { bucket, filter }) => {
                self.read_notification(site, bucket, filter).await
            }
            Some(WireId::Route { api, shape }) => self.read_route(site, api, shape).await,
        }
    }

    /// Returns the wire as it now is. Each of these services has done its work when it answers.
    pub(super) async fn put_wire(
        &self,
        place: Place<'_>,
        wire: &Wire,
        existing: Option<&Existing>,
    ) -> Result<Existing, AwsError> {
        let function = &self.location(place.name)?;
        let target = &wire.target;
        let made = Existing::from(Wire::new(target, wire.settings.clone()));
        match (required(WireId::of(place.key), "id of the trigger")?, &wire.settings) {
            (WireId::Schedule { group, name }, Settings::Schedule(schedule)) => {
                let exists = existing.is_some();
                self.put_schedule(function, (group, name), target, schedule, exists).await?;
                Ok(made)
            }
            (WireId::Rule { bus, name }, Settings::Rule(rule)) => {
                let handle = self.put_rule(function, (bus, name), target, rule, existing).await?;
                Ok(Existing { handle, ..made })
            }
            (WireId::Subscription { topic }, Settings::Subscription(settings)) => {
                let handle =
                    self.put_subscription(function, topic, target, settings, existing).await?;
                Ok(Existing { handle, ..made })
            }
            (WireId::Notification { bucket, .. }, Settings::Notification(filter)) => {
                self.put_notification(function, bucket, wire, filter, existing).await
            }
            (WireId::Route { api, shape }, Settings::Route(route)) => {
                self.write_route(function, (api, shape), Some((target, route))).await?;
                Ok(made)
            }
            _ => Err(AwsError::unusable("the trigger's id is of another kind")),
        }
    }

    pub(super) async fn remove_wire(
        &self,
        place: Place<'_>,
        existing: Option<&Existing>,
    ) -> Result<(), AwsError> {
        let function = &self.location(place.name)?;
        let handle = existing.map_or("", |existing| &existing.handle);
        match required(WireId::of(place.key), "id of the trigger")? {
            WireId::Schedule { group, name } => self.remove_schedule(group, name).await,
            WireId::Rule { bus, name } => self.remove_rule(function, (bus, name), existing).await,
            WireId::Subscription { topic } => {
                let target = function.function_arn(place.key.qualifier.as_deref());
                self.remove_subscription(function, topic, &target, handle).await
            }
            WireId::Notification { bucket, .. } => {
                self.remove_notification(function, bucket, handle).await
            }
            WireId::Route { api, shape } => self.write_route(function, (api, shape), None).await,
        }
    }

    pub(super) fn location(&self, name: &str) -> Result<Location, AwsError> {
        let account_id = required(self.limiters.account_id(), "account")?.into();
        Ok(Location { account_id, region: self.region().into(), name: name.into() })
    }
}

/// Returns what a person would look for in AWS.
fn name(key: &Key) -> String {
    match WireId::of(key) {
        Some(WireId::Schedule { name, .. } | WireId::Rule { name, .. }) => name.into(),
        Some(WireId::Subscription { topic }) => topic.into(),
        Some(WireId::Notification { bucket, .. }) => format!("bucket {bucket}"),
        Some(WireId::Route { api, .. }) => format!("API {api}"),
        None => "in IAM".into(),
    }
}
