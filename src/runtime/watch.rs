//! Running the watches, and turning their events into triggers.

use std::collections::HashSet;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use kube::runtime::WatchStreamExt;
use kube::runtime::watcher::{self, Event, watcher};
use kube::{Resource, ResourceExt};
use tokio::sync::Notify;
use tokio::task::JoinSet;

use super::operator::Operator;
use super::store::News;
use crate::cluster::{Address, Metadata, ObjectKey, ObjectKind, Watch, api};
use crate::model::priority::Priority;
use crate::model::text;
use crate::supervise::restart_on_panic;

/// Discovery shows a new kind a moment after its CRD says that it is established.
const DISCOVERY_LAG: Duration = Duration::from_secs(2);

/// A page is in memory whole, and the metadata of one object can have over a megabyte.
const PAGE_SIZE: u32 = 20;

/// Starts the watches, and returns once each has listed what exists or has failed to. Dropping the
/// result ends them.
pub async fn start_all(operator: &Arc<Operator>) -> JoinSet<()> {
    let mut tasks = JoinSet::new();
    let mut first_lists = Vec::new();
    for watch in operator.context.watches.initial() {
        let listed = Arc::new(Notify::new());
        tasks.spawn(keep_running(Arc::clone(operator), watch.clone(), Arc::clone(&listed)));
        first_lists.push(listed);
    }
    tasks.spawn(start_requested(Arc::clone(operator)));
    for listed in first_lists {
        listed.notified().await;
    }
    tasks
}

/// Starts the watches of foreign kinds, as reconciles come to need them. Each ends with the last
/// object that does.
async fn start_requested(operator: Arc<Operator>) {
    let mut tasks = JoinSet::new();
    loop {
        for (watch, end) in operator.context.watches.next_requests().await {
            let watching = keep_running(Arc::clone(&operator), watch, Arc::default());
            tasks.spawn(end.run_until_cancelled_owned(watching));
        }
        while tasks.try_join_next().is_some() {}
    }
}

/// A watch that starts again lists everything, and so catches up on what it has missed.
async fn keep_running(operator: Arc<Operator>, watch: Watch, listed: Arc<Notify>) {
    let name = format!("the watch of {}", watch.resource.plural);
    restart_on_panic(&name, || run(&operator, &watch, &listed)).await;
}

async fn run(operator: &Arc<Operator>, watch: &Watch, listed: &Notify) {
    let api = api::<Metadata>(&operator.context.client, &watch.resource, &watch.namespace);
    let config = watcher::Config {
        label_selector: watch.selector.clone(),
        page_size: Some(PAGE_SIZE),
        ..watcher::Config::default()
    };
    let mut events = pin!(watcher(api, config).default_backoff());
    let mut own_objects = watch.own_kind.map(|kind| OwnObjects::new(kind, &watch.namespace));
    while let Some(event) = events.next().await {
        let has_listed = matches!(event, Ok(Event::InitDone) | Err(_));
        match event {
            Ok(event) => {
                trigger_dependents(operator, watch, &event);
                if let Some(own_objects) = &mut own_objects {
                    own_objects.take(operator, event);
                }
            }
            Err(error) => {
                let plural = &watch.resource.plural;
                let error = text::line(&error.to_string(), 1000);
                tracing::warn!("the watch of {plural} broke and starts again: {error}");
            }
        }
        // A failure counts too: a namespace that is gone or forbidden must not delay the others.
        if has_listed {
            listed.notify_one();
        }
    }
}

/// Follows the objects of one watch that this operator reconciles.
struct OwnObjects<'a> {
    kind: ObjectKind,
    namespace: &'a str,
    /// During a list, the objects that were known before it and have not come up yet.
    unlisted: HashSet<ObjectKey>,
}

impl<'a> OwnObjects<'a> {
    fn new(kind: ObjectKind, namespace: &'a str) -> Self {
        Self { kind, namespace, unlisted: HashSet::new() }
    }

    /// Triggers an object for what a user does to it, and not for the operator's own writes.
    fn take(&mut self, operator: &Operator, event: Event<Metadata>) {
        match event {
            Event::Init => self.unlisted = operator.stores.keys(self.kind, self.namespace),
            // A list cannot tell a new object from one that has been there for years.
            Event::InitApply(object) => self.store(operator, object, Priority::Routine),
            Event::InitDone => {
                for key in std::mem::take(&mut self.unlisted) {
                    operator.forget(&key);
                }
            }
            Event::Apply(object) => self.store(operator, object, Priority::Edit),
            Event::Delete(object) => operator.forget(&ObjectKey::of(self.kind, object.meta())),
        }
    }

    fn store(&mut self, operator: &Operator, object: Metadata, priority_if_added: Priority) {
        let key = ObjectKey::of(self.kind, object.meta());
        self.unlisted.remove(&key);
        let version = object.resource_version().and_then(|text| text.parse().ok());
        match operator.stores.insert(self.kind, object) {
            News::Added => operator.triggers.add(&key, priority_if_added),
            News::Edited => {
                operator.context.canaries.ask_for_review_if_known(&key);
                operator.triggers.add(&key, Priority::Edit);
            }
            News::Nothing => operator.triggers.note_watched(&key, version.unwrap_or_default()),
        }
    }
}

fn trigger_dependents(operator: &Arc<Operator>, watch: &Watch, event: &Event<Metadata>) {
    let dependents = &operator.context.dependents;
    match event {
        Event::Apply(definition) if Address::of_definitions("").is_of(&watch.resource) => {
            trigger_after_discovery(operator, &definition.name_any());
        }
        Event::Apply(object) | Event::Delete(object) => {
            let namespace = object.namespace().unwrap_or_default();
            let input = Address::new(&watch.resource, &namespace, &object.name_any());
            operator.pacer.add(dependents.of(&input));
        }
        // The watch had a gap, in which any object of its kind may have changed.
        Event::InitDone => {
            for key in dependents.of_kind(&watch.resource) {
                operator.triggers.fire_if_changed(&key, Priority::Routine);
            }
        }
        Event::Init | Event::InitApply(_) => {}
    }
}

/// Triggers the objects that name a kind in the group of a new or changed CRD.
fn trigger_after_discovery(operator: &Arc<Operator>, definition_name: &str) {
    let group = definition_name.split_once('.').map_or("", |(_, group)| group);
    let keys = operator.context.dependents.of(&Address::of_definitions(group));
    let operator = Arc::clone(operator);
    tokio::spawn(async move {
        tokio::time::sleep(DISCOVERY_LAG).await;
        for key in keys {
            operator.triggers.fire_if_changed(&key, Priority::Routine);
        }
    });
}
