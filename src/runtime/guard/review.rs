//! A *review* reads one object, and brings what the guard knows of it up to date.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::api::crd::drop_empty;
use crate::api::function::FunctionSpec;
use crate::api::policy::ManagementPolicy;
use crate::api::rollout::Requests;
use crate::api::status::FunctionStatus;
use crate::cluster::{Object, ObjectKey, WatchesInUse, publish};
use crate::model::event::EventReason;
use crate::model::owner::PAUSED_TAG;
use crate::model::problem::{Problem, Reason};
use crate::plan::guard::{Canary, State, Watch, canaries};
use crate::pool::Pool;
use crate::reconcile::canaries::{Function, Guarded, Watched};
use crate::report::events::Event;
use crate::runtime::operator::Operator;
use crate::target::{Purpose, spec};

const READS_AT_ONCE: usize = 32;

#[derive(Clone)]
pub struct Reviewer {
    pub operator: Arc<Operator>,
    turns: Pool,
}

/// The fields of a spec that say what to guard, and whether the guard may. All others can be large.
#[derive(Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase", default)]
struct SpecPart {
    function_name: Value,
    region: Value,
    account_ref: Value,
    management_policy: Value,
    suspend: Value,
    role: Value,
    managed_log_group: Value,
    logging_config: Value,
    references: Value,
    ignore_changes: Value,
    timeout: Value,
    aliases: Vec<AliasPart>,
}

#[derive(Deserialize, Serialize)]
struct AliasPart {
    name: String,
    rollout: Option<RolloutPart>,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
struct RolloutPart {
    steps: Value,
    alarms: Value,
    analysis: Value,
}

/// What a review keeps of the object that it has read.
struct Read {
    uid: String,
    resource_version: u64,
    spec: Value,
    status: FunctionStatus,
    requests: Requests,
}

/// Whether the guard may act on an object.
enum Access {
    Allowed(Function, Box<FunctionSpec>),
    /// It says why not.
    Refused(String),
}

impl Reviewer {
    pub fn new(operator: Arc<Operator>) -> Self {
        Self { operator, turns: Pool::new(READS_AT_ONCE) }
    }

    /// An `Err` leaves what was known before as it is.
    pub async fn review(&self, key: &ObjectKey) -> Result<(), Problem> {
        let Some(read) = self.read(key).await? else {
            self.operator.context.canaries.lock().remove(key);
            return Ok(());
        };
        let find = |spec: &FunctionSpec| canaries(spec, &read.status, &read.requests);
        let unexpanded = spec::parse::<FunctionSpec>(&read.spec)?;
        let found = find(&unexpanded);
        if found.is_empty() {
            self.store(key, &read, None, found);
            return Ok(());
        }
        let is_known = self.operator.context.canaries.lock().contains_key(key);
        let (why, result) = match self.access(key, &read, &unexpanded).await {
            Ok(Access::Allowed(function, spec)) => {
                self.store(key, &read, Some(function), find(&spec));
                return Ok(());
            }
            Ok(Access::Refused(why)) => (why, Ok(())),
            Err(problem) if is_known => return Err(problem),
            Err(problem) => (problem.message.clone(), Err(problem)),
        };
        self.store(key, &read, None, found);
        self.leave_alone(key, &why).await;
        result
    }

    /// An object that is being deleted counts as gone.
    async fn read(&self, key: &ObjectKey) -> Result<Option<Read>, Problem> {
        let _turn = self.turns.take(&key.namespace, 1).await;
        let object = Object::<FunctionStatus>::fetch(&self.operator.context.fetcher, key).await?;
        let Some(object) = object.filter(|object| object.deleted_at().is_none()) else {
            return Ok(None);
        };
        let mut spec = json!(object.part_of_spec::<SpecPart>().unwrap_or_default());
        drop_empty(&mut spec);
        Ok(Some(Read {
            uid: object.uid().into(),
            resource_version: object.resource_version().parse().unwrap_or_default(),
            spec,
            requests: object.requests_to_rollouts(),
            status: object.status,
        }))
    }

    async fn access(
        &self,
        key: &ObjectKey,
        read: &Read,
        unexpanded: &FunctionSpec,
    ) -> Result<Access, Problem> {
        // A refusal of the whole object shows on every condition, and that of one step does not.
        let code = read.status.health.condition("CodeSynced");
        let refused = code.filter(|condition| condition.reason == Reason::NotAllowed.as_str());
        if let Some(refused) = refused {
            return Ok(Access::Refused(refused.message.clone()));
        } else if read.status.inventory.paused == Some(true) {
            return Ok(Access::Refused(is_paused()));
        } else if unexpanded.management_policy == Some(ManagementPolicy::Observe) {
            return Ok(Access::Refused("managementPolicy is Observe: write Manage".into()));
        }

        let context = &self.operator.context;
        let watches = WatchesInUse::default();
        let reader = context.reader(&key.namespace, &watches);
        let locator = context.locator();
        let located = locator.locate(&reader, key, &read.spec, &read.status, Purpose::Converge);
        let mut target = match located.await {
            Err(problem) if !problem.unsure => return Ok(Access::Refused(problem.message)),
            target => target?,
        };
        let expanded = spec::expand(&reader, &read.spec, &target.location).await?;
        if let Err(problem) = target.grants.check_spec(&expanded) {
            return Ok(Access::Refused(problem.message));
        }
        let function =
            Function { session: target.session, name: target.location.name, owner: target.owner };
        Ok(Access::Allowed(function, Box::new(expanded.spec)))
    }

    /// A rollout that goes on keeps its watch.
    fn store(&self, key: &ObjectKey, read: &Read, function: Option<Function>, found: Vec<Canary>) {
        let context = &self.operator.context;
        let now = (context.clock)();
        let mut objects = context.canaries.lock();
        let known = objects.get(key).filter(|known| known.uid == read.uid);
        if known.is_some_and(|known| known.resource_version > read.resource_version) {
            return;
        }
        let known = objects.remove(key).filter(|known| {
            known.uid == read.uid && known.function.is_some() == function.is_some()
        });
        let mut before = known.map(|known| known.canaries).unwrap_or_default();
        let mut canaries = Vec::new();
        for mut canary in found {
            // While it is left alone, a watch only remembers that this has been said.
            let goes_on = |it: &mut Watched| match function {
                Some(_) => it.is_of(&canary.note),
                None => it.watch.canary().note.alias == canary.note.alias,
            };
            let Some(mut watched) = before.extract_if(.., goes_on).next() else {
                canaries.push(Watched::new(Watch::new(canary, now)));
                continue;
            };
            keep_resolved_alarms(&mut canary, watched.watch.canary());
            watched.watch.update(canary, now);
            canaries.push(watched);
        }
        let has_verdict = canaries.iter().any(|watched| watched.watch.verdict().is_some());
        if !canaries.is_empty() && self.operator.triggers.knows(key) {
            let (uid, resource_version) = (read.uid.clone(), read.resource_version);
            objects.insert(key.clone(), Guarded { uid, resource_version, function, canaries });
        }
        drop(objects);
        if has_verdict {
            context.canaries.announce_verdict();
        }
    }

    /// Stops guarding an object until a review allows it again, and says so once.
    pub async fn leave_alone(&self, key: &ObjectKey, why: &str) {
        let context = &self.operator.context;
        let mut events = Vec::new();
        let mut uid = String::new();
        if let Some(object) = context.canaries.lock().get_mut(key) {
            object.function = None;
            uid.clone_from(&object.uid);
            for watched in &mut object.canaries {
                if watched.count_as(State::Unguarded, &context.metrics) {
                    events.push(unguarded(watched.watch.canary(), why));
                }
            }
        }
        for event in &events {
            publish(&context.client, key, &uid, event).await;
        }
    }
}

/// An alarm's name that came from a reference still counts while that reference has no value.
fn keep_resolved_alarms(canary: &mut Canary, before: &Canary) {
    let alarms = &mut canary.policy.alarms;
    if alarms.iter().any(|name| name.contains("$(refs.")) {
        alarms.extend(before.policy.alarms.iter().cloned());
        alarms.sort();
        alarms.dedup();
    }
}

pub fn is_paused() -> String {
    format!("the function has the tag {PAUSED_TAG}: remove the tag")
}

pub fn unguarded(canary: &Canary, why: &str) -> Event {
    let message = format!(
        "version {} has a share of aliases[{}], and nothing would roll it back; {why}",
        canary.note.version, canary.note.alias
    );
    Event::warning(EventReason::CanaryUnguarded, &message)
}
