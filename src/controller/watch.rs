//! Turning watch events into keys on the queue.
//!
//! Only metadata is watched, and none of it is kept: an annotation of a Secret can hold its data.
//! It also means that no object, however broken its spec, can fail a watch.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use kube::api::{ApiResource, DynamicObject, ObjectMeta};
use kube::core::PartialObjectMeta;
use kube::runtime::WatchStreamExt;
use kube::runtime::watcher::{self, Event};
use tokio::sync::{mpsc::UnboundedReceiver, oneshot};
use tokio::task::JoinSet;

use super::Settings;
use super::context::Context;
use super::foreign::definitions_of;
use super::inputs::Address;
use super::key::{Key, Kind};
use super::kubernetes::api;
use crate::api::REQUESTED_AT;
use crate::api::rollout::{ABORT, PROMOTE, RETRY};
use crate::model::priority::Priority;
use crate::resolve::InputKind;

/// Discovery shows a new CRD a moment after the CRD says that it is established.
const DISCOVERY_LAG: Duration = Duration::from_secs(2);

pub type Metadata = PartialObjectMeta<DynamicObject>;
type Change = Event<Metadata>;

/// One watch.
pub struct Target {
    pub resource: ApiResource,
    /// The kind, as in an [`Address`].
    pub name: String,
    /// Empty for all.
    pub namespace: String,
    pub selector: Option<String>,
    /// Absent for a kind that is only read.
    pub kind: Option<Kind>,
}

impl Target {
    pub fn foreign(resource: ApiResource, namespace: &str) -> Self {
        let name = format!("{}/{}", resource.api_version, resource.kind);
        Self { resource, name, namespace: namespace.into(), selector: None, kind: None }
    }
}

pub fn targets(settings: &Settings) -> Vec<Target> {
    let ours = |kind: Kind, namespace: &str, selector| Target {
        resource: kind.resource(),
        name: <&str>::from(kind).into(),
        namespace: namespace.into(),
        selector,
        kind: Some(kind),
    };
    let input = |kind: InputKind, resource, namespace: &str| Target {
        resource,
        name: <&str>::from(kind).into(),
        namespace: namespace.into(),
        selector: None,
        kind: None,
    };
    let mut targets = Vec::new();
    let everywhere = settings.namespaces.is_empty().then_some("");
    for namespace in settings.namespaces.iter().map(String::as_str).chain(everywhere) {
        targets
            .extend(Kind::NAMESPACED.map(|kind| ours(kind, namespace, settings.selector.clone())));
        targets.push(input(InputKind::Secret, ApiResource::erase::<Secret>(&()), namespace));
        targets.push(input(InputKind::ConfigMap, ApiResource::erase::<ConfigMap>(&()), namespace));
    }
    targets.push(ours(Kind::Account, "", None));
    targets
}

/// Starts the watches, and returns once each has listed what exists, or failed to. Dropping the set ends them.
pub async fn start(context: &Arc<Context>, mut later: UnboundedReceiver<Target>) -> JoinSet<()> {
    let mut tasks = JoinSet::new();
    let mut lists = Vec::new();
    for target in targets(&context.settings) {
        let (listed, list) = oneshot::channel();
        tasks.spawn(follow(Arc::clone(context), target, listed));
        lists.push(list);
    }
    let context = Arc::clone(context);
    tasks.spawn(async move {
        let mut tasks = JoinSet::new();
        while let Some(target) = later.recv().await {
            tasks.spawn(follow(Arc::clone(&context), target, oneshot::channel().0));
        }
    });
    futures::future::join_all(lists).await;
    tasks
}

async fn follow(context: Arc<Context>, target: Target, listed: oneshot::Sender<()>) {
    let api = api::<Metadata>(&context.client, &target.resource, &target.namespace);
    let config = watcher::Config { label_selector: target.selector, ..watcher::Config::default() };
    let mut changes = watcher::watcher(api, config).default_backoff().boxed();
    let mut wake_object = target.kind.map(|kind| objects(Arc::clone(&context), kind));
    let mut listed = Some(listed);
    while let Some(change) = changes.next().await {
        let change = match change {
            Ok(change) => change,
            Err(error) => {
                tracing::warn!(
                    "the watch of {} broke and starts again: {error}",
                    target.resource.plural
                );
                // One namespace that is gone or forbidden must not keep the others waiting.
                drop(listed.take());
                continue;
            }
        };
        let complete = matches!(change, Event::InitDone);
        wake_dependents(&context, &target.name, &change);
        if let Some(wake_object) = &mut wake_object {
            wake_object(change);
        }
        if let Some(listed) = listed.take_if(|_| complete) {
            let _ = listed.send(());
        }
    }
}

/// Wakes an object for what a user does to it, and not for its own status writes.
fn objects(context: Arc<Context>, kind: Kind) -> impl FnMut(Change) {
    let mut known: HashMap<Key, u64> = HashMap::new();
    let mut unlisted: HashSet<Key> = HashSet::new();
    let key_of = move |meta: &ObjectMeta| Key {
        kind,
        namespace: meta.namespace.clone().unwrap_or_default(),
        name: meta.name.clone().unwrap_or_default(),
    };
    move |change| {
        let listing = matches!(change, Event::InitApply(_));
        let gone = match change {
            Event::Init => {
                unlisted = known.keys().cloned().collect();
                return;
            }
            Event::InitApply(object) | Event::Apply(object) => {
                let (key, asked) = (key_of(&object.metadata), fingerprint(&object.metadata));
                unlisted.remove(&key);
                match known.insert(key.clone(), asked) {
                    Some(before) if before == asked => {}
                    None if listing => context.queue.admit(&key, Priority::Routine),
                    _ => context.queue.admit(&key, Priority::Edit),
                }
                return;
            }
            Event::Delete(object) => HashSet::from([key_of(&object.metadata)]),
            Event::InitDone => std::mem::take(&mut unlisted),
        };
        for key in gone {
            known.remove(&key);
            context.queue.forget(&key);
            context.dependents.clear(&key);
        }
    }
}

fn fingerprint(meta: &ObjectMeta) -> u64 {
    let requested_at = [REQUESTED_AT, PROMOTE, ABORT, RETRY]
        .map(|name| meta.annotations.as_ref().and_then(|all| all.get(name)));
    let mut hasher = DefaultHasher::new();
    (&meta.uid, meta.generation, meta.deletion_timestamp.is_some(), requested_at).hash(&mut hasher);
    hasher.finish()
}

fn wake_dependents(context: &Context, kind: &str, change: &Change) {
    if let Event::Apply(definition) = change
        && kind == definitions_of("").kind
    {
        let name = definition.metadata.name.as_deref().unwrap_or_default();
        let group = name.split_once('.').map_or("", |(_, group)| group);
        for key in context.dependents.of(&definitions_of(group)) {
            context.queue.wake(&key, Priority::Routine, DISCOVERY_LAG);
        }
    }
    let (readers, priority) = match change {
        Event::Apply(object) | Event::Delete(object) => {
            let address = Address {
                kind: kind.into(),
                namespace: object.metadata.namespace.clone().unwrap_or_default(),
                name: object.metadata.name.clone().unwrap_or_default(),
            };
            (context.dependents.of(&address), Priority::Edit)
        }
        // The watch had a gap, in which any of them may have changed.
        Event::InitDone => (context.dependents.of_any(kind), Priority::Routine),
        Event::Init | Event::InitApply(_) => return,
    };
    for key in readers {
        context.queue.wake(&key, priority, Duration::ZERO);
    }
}
