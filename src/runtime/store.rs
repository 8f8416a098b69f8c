//! The kube-runtime stores that the controllers read: for each kind, the objects that exist.
//!
//! They are written one object at a time, and not through a `reflector`. With `--namespaces` one
//! store is fed by several watches, and a reflector replaces the whole store after each list.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use kube::Resource;
use kube::api::ApiResource;
use kube::runtime::reflector::store::Writer;
use kube::runtime::reflector::{ObjectRef, Store};
use kube::runtime::watcher::Event;
use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};

use crate::cluster::{Metadata, ObjectKey, ObjectKind};

#[derive(Default)]
pub struct Stores(Mutex<BTreeMap<ObjectKind, KindStore>>);

struct KindStore {
    resource: Arc<ApiResource>,
    writer: Writer<Metadata>,
}

/// What a watch event says about an object, compared with the store.
#[derive(Clone, Copy)]
pub enum News {
    Added,
    Edited,
    /// At most its status or its finalizers have changed.
    Nothing,
}

impl Stores {
    pub fn reader(&self, kind: ObjectKind) -> (Store<Metadata>, Arc<ApiResource>) {
        let store = self.of(kind);
        (store.writer.as_reader(), Arc::clone(&store.resource))
    }

    pub fn insert(&self, kind: ObjectKind, object: Metadata) -> News {
        let mut store = self.of(kind);
        let reference = ObjectRef::from_obj_with(&object, Arc::clone(&store.resource));
        let news = match store.writer.as_reader().get(&reference) {
            None => News::Added,
            Some(before) if before.edit != object.edit => News::Edited,
            Some(_) => return News::Nothing,
        };
        store.writer.apply_watcher_event(&Event::Apply(object));
        news
    }

    pub fn remove(&self, key: &ObjectKey) {
        self.of(key.kind).writer.apply_watcher_event(&Event::Delete(key.into()));
    }

    /// An empty `namespace` means all.
    pub fn keys(&self, kind: ObjectKind, namespace: &str) -> HashSet<ObjectKey> {
        let objects = self.of(kind).writer.as_reader().state();
        let keys = objects.iter().map(|object| ObjectKey::of(kind, object.meta()));
        keys.filter(|key| namespace.is_empty() || key.namespace == namespace).collect()
    }

    fn of(&self, kind: ObjectKind) -> MappedMutexGuard<'_, KindStore> {
        MutexGuard::map(self.0.lock(), |stores| stores.entry(kind).or_insert_with(|| empty(kind)))
    }
}

/// A `Controller` waits for its store's first list. This one is ready at once, so that a namespace
/// which cannot be listed does not stop the others.
fn empty(kind: ObjectKind) -> KindStore {
    let resource = Arc::new(kind.resource());
    let mut writer = Writer::new(Arc::clone(&resource));
    writer.apply_watcher_event(&Event::InitDone);
    KindStore { resource, writer }
}
