//! The `RevisionId` that each object's last reconcile saw on its function.
//!
//! A change to code or configuration gives a function a new one. So the sweep for drift only has to
//! compare these with a list of the functions.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::time::Instant;

use crate::aws::SessionKey;
use crate::cluster::ObjectKey;
use crate::target::Target;

#[derive(Default)]
pub struct SeenRevisions(Mutex<HashMap<ObjectKey, Entry>>);

struct Entry {
    session: Arc<SessionKey>,
    function_name: String,
    /// The revision, and when it was read. Absent while a reconcile runs or is due soon anyway.
    seen: Option<(String, Instant)>,
    /// What the last sweep found. If the list lags behind GetFunction, that triggers only once.
    swept: Option<String>,
}

impl SeenRevisions {
    pub(super) fn note(&self, key: &ObjectKey, target: &Target, revision: &str) {
        let mut all = self.0.lock();
        let entry = Entry {
            session: target.session.key(),
            function_name: target.location.name.clone(),
            seen: Some((revision.to_owned(), Instant::now())),
            swept: all.remove(key).and_then(|entry| entry.swept),
        };
        all.insert(key.clone(), entry);
    }

    /// Takes the object out of the sweep until a reconcile notes a revision again.
    pub(super) fn withdraw(&self, key: &ObjectKey) {
        if let Some(entry) = self.0.lock().get_mut(key) {
            entry.seen = None;
        }
    }

    pub(super) fn forget(&self, key: &ObjectKey) {
        self.0.lock().remove(key);
    }

    /// Returns the objects to sweep, by their session and their function's name.
    pub fn to_sweep(&self) -> BTreeMap<Arc<SessionKey>, BTreeMap<String, Vec<ObjectKey>>> {
        let mut sessions = BTreeMap::<_, BTreeMap<_, Vec<_>>>::new();
        for (key, entry) in self.0.lock().iter().filter(|(_, entry)| entry.seen.is_some()) {
            let functions = sessions.entry(Arc::clone(&entry.session)).or_default();
            functions.entry(entry.function_name.clone()).or_default().push(key.clone());
        }
        sessions
    }

    /// Takes in the revision that AWS gave to a request from `asked_at`, and says whether it is
    /// news to the object. `found` is `None` if the function is gone.
    pub fn has_changed(&self, key: &ObjectKey, found: Option<&str>, asked_at: Instant) -> bool {
        let mut all = self.0.lock();
        let Some(Entry { seen: Some((seen, seen_at)), swept, .. }) = all.get_mut(key) else {
            return false;
        };
        if *seen_at > asked_at {
            return false;
        }
        let swept_before = std::mem::replace(swept, found.map(Into::into));
        found.is_none_or(|found| found != seen && Some(found) != swept_before.as_deref())
    }
}
