//! The event source mappings as the sweep last listed them, a hundred to a call.
//!
//! A reconcile that finds its own mappings here as they should be needs no call for them.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::time::Instant;

use crate::aws::{ListedMapping, SessionKey};
use crate::model::attachment::{Attachment, Existing, Key};

/// By the function's name and the mapping's key, each with the time of the request that gave it.
type OfSession = BTreeMap<(String, Key), Box<(Existing, Instant)>>;

#[derive(Default)]
pub struct ListedMappings(Mutex<HashMap<Arc<SessionKey>, OfSession>>);

impl ListedMappings {
    pub fn note(&self, session: &Arc<SessionKey>, listed: ListedMapping, asked_at: Instant) {
        let ListedMapping { function, key, existing } = listed;
        let mut all = self.0.lock();
        let of_session = all.entry(Arc::clone(session)).or_default();
        of_session.insert((function, key), Box::new((existing, asked_at)));
    }

    /// Drops the mappings that have not been listed since `time`.
    pub fn forget_before(&self, session: &SessionKey, time: Instant) {
        let mut all = self.0.lock();
        if let Some(of_session) = all.get_mut(session) {
            of_session.retain(|_, entry| entry.1 >= time);
        }
        all.retain(|_, of_session| !of_session.is_empty());
    }

    pub fn clear(&self) {
        self.0.lock().clear();
    }

    /// Returns a mapping if it was listed after `since`, and the list shows all of it.
    pub(super) fn get(
        &self,
        session: &SessionKey,
        (function, key): (&str, &Key),
        since: Instant,
    ) -> Option<(Existing, Instant)> {
        let all = self.0.lock();
        let (existing, at) = &**all.get(session)?.get(&(function.to_owned(), key.clone()))?;
        let is_whole = matches!(&existing.value, Attachment::Mapping(it) if !it.hides_filters());
        (*at > since && is_whole).then(|| (existing.clone(), *at))
    }
}
