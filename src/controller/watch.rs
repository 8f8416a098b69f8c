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
use kube::Api;
use kube::api::{ApiResource, DynamicObject, ObjectMeta};
use kube::core::PartialObjectMeta;
use kube::runtime::WatchStreamExt;
use kube::runtime::watcher::{self, Event};
use tokio::sync::oneshot;
use tokio::task::JoinSet;

use super::context::Context;
use super::queue::{Key, Kind, Priority};
use crate::api::REQUESTED_AT;
use crate::resolve::{Input, InputKind};

/// Starts the watches, and returns once each has listed what exists. Dropping the set ends them.
pub async fn start(context: &Arc<Context>) -> JoinSet<()> {
    let mut tasks = JoinSet::new();
    let mut listed = Vec::new();
    for namespace in context.settings.scopes() {
        for (kind, resource) in [
            (InputKind::Secret, ApiResource::erase::<Secret>(&())),
            (InputKind::ConfigMap, ApiResource::erase::<ConfigMap>(&())),
        ] {
            let handler = inputs(Arc::clone(context), kind);
            listed.push(spawn(&mut tasks, context, &resource, namespace, handler));
        }
        let kind = Kind::LambdaFunction;
        let handler = objects(Arc::clone(context), kind);
        listed.push(spawn(
            &mut tasks,
            context,
            &kind.resource(),
            namespace,
            handler,
        ));
    }
    futures::future::join_all(listed).await;
    tasks
}

pub fn metadata_api(
    client: &kube::Client,
    resource: &ApiResource,
    namespace: Option<&str>,
) -> Api<PartialObjectMeta<DynamicObject>> {
    match namespace {
        Some(namespace) => Api::namespaced_with(client.clone(), namespace, resource),
        None => Api::all_with(client.clone(), resource),
    }
}

type Change = Event<PartialObjectMeta<DynamicObject>>;

fn spawn(
    tasks: &mut JoinSet<()>,
    context: &Context,
    resource: &ApiResource,
    namespace: Option<&str>,
    mut handle: impl FnMut(Change) + Send + 'static,
) -> oneshot::Receiver<()> {
    let api = metadata_api(&context.client, resource, namespace);
    let mut changes = watcher::watcher(api, watcher::Config::default())
        .default_backoff()
        .boxed();
    let (listed, has_listed) = oneshot::channel();
    let (mut listed, plural) = (Some(listed), resource.plural.clone());
    tasks.spawn(async move {
        while let Some(change) = changes.next().await {
            match change {
                Ok(change) => {
                    let complete = matches!(change, Event::InitDone);
                    handle(change);
                    if let Some(listed) = listed.take_if(|_| complete) {
                        let _ = listed.send(());
                    }
                }
                Err(error) => {
                    tracing::warn!("the watch of {plural} broke and starts again: {error}");
                }
            }
        }
    });
    has_listed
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
                    _ => context.queue.admit(&key, Priority::Urgent),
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
    let requested_at = meta.annotations.as_ref().and_then(|a| a.get(REQUESTED_AT));
    let mut hasher = DefaultHasher::new();
    (
        &meta.uid,
        meta.generation,
        meta.deletion_timestamp.is_some(),
        requested_at,
    )
        .hash(&mut hasher);
    hasher.finish()
}

fn inputs(context: Arc<Context>, kind: InputKind) -> impl FnMut(Change) {
    move |change| {
        let (readers, priority) = match change {
            Event::Apply(object) | Event::Delete(object) => {
                let meta = object.metadata;
                let input = Input::new(kind, &meta.name.unwrap_or_default());
                let address = (meta.namespace.unwrap_or_default(), input);
                (context.dependents.of(&address), Priority::Urgent)
            }
            // The watch had a gap, in which any input may have changed.
            Event::InitDone => (context.dependents.of_any(kind), Priority::Routine),
            Event::Init | Event::InitApply(_) => return,
        };
        for key in readers {
            context.queue.wake(&key, priority, Duration::ZERO);
        }
    }
}
