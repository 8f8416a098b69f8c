//! One reconcile at a time for each function or layer in AWS. The `Controller` runs one at a time
//! for each object, but several objects can name the same function.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tokio::sync::OwnedMutexGuard;

use crate::api::status::Location;

#[derive(Default)]
pub struct FunctionLocks(Mutex<HashMap<Location, Weak<tokio::sync::Mutex<()>>>>);

impl FunctionLocks {
    pub async fn lock(&self, location: &Location) -> OwnedMutexGuard<()> {
        self.lock_of(location).lock_owned().await
    }

    /// A lock lives only while a reconcile has it or waits for it.
    fn lock_of(&self, location: &Location) -> Arc<tokio::sync::Mutex<()>> {
        let mut locks = self.0.lock();
        locks.retain(|_, lock| lock.strong_count() > 0);
        if let Some(lock) = locks.get(location).and_then(Weak::upgrade) {
            return lock;
        }
        let lock = Arc::default();
        locks.insert(location.clone(), Arc::downgrade(&lock));
        lock
    }
}
