//! Which objects each topic of a notice concerns.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::aws::SessionKey;
use crate::cluster::ObjectKey;
use crate::model::fingerprint::Fingerprint;
use crate::model::notice::Topic;

/// An object, and the session in which it calls AWS, once that is known.
type Concerned = (Arc<ObjectKey>, Option<Arc<SessionKey>>);

/// It has every object, so it keeps only the fingerprints of topics.
#[derive(Default)]
pub struct Concerns(Mutex<Index>);

#[derive(Default)]
struct Index {
    objects: HashMap<Fingerprint, Vec<Concerned>>,
    topics: HashMap<Arc<ObjectKey>, Box<[Fingerprint]>>,
}

impl Concerns {
    /// Without a `session` it is only a guess, and does not replace what a reconcile has said.
    pub fn set(&self, key: &ObjectKey, session: Option<&Arc<SessionKey>>, topics: &[Topic]) {
        let mut index = self.0.lock();
        if session.is_none() && index.topics.contains_key(key) {
            return;
        }
        index.remove(key);
        let key = Arc::new(key.clone());
        let topics: Box<[_]> = topics.iter().map(Fingerprint::of).collect();
        for topic in &topics {
            let objects = index.objects.entry(*topic).or_insert_with(|| Vec::with_capacity(1));
            objects.push((Arc::clone(&key), session.cloned()));
        }
        index.topics.insert(key, topics);
    }

    pub(super) fn forget(&self, key: &ObjectKey) {
        self.0.lock().remove(key);
    }

    pub fn of(&self, topic: &Topic) -> Vec<Concerned> {
        self.0.lock().objects.get(&Fingerprint::of(topic)).cloned().unwrap_or_default()
    }
}

impl Index {
    fn remove(&mut self, key: &ObjectKey) {
        let Some((key, topics)) = self.topics.remove_entry(key) else { return };
        for topic in &topics {
            let Some(objects) = self.objects.get_mut(topic) else { continue };
            objects.retain(|(other, _)| !Arc::ptr_eq(other, &key));
            if objects.is_empty() {
                self.objects.remove(topic);
            }
        }
    }
}
