//! The context of the controllers: all that the tasks of one process share.

use std::collections::HashMap;

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::identity::OwnIdentity;
use super::lag::Lag;
use super::pacer::Pacer;
use super::store::Stores;
use super::triggers::Triggers;
use crate::cluster::ObjectKey;
use crate::pool::Pool;
use crate::reconcile::{Context, Memory};

pub struct Operator {
    pub context: Context,
    pub stores: Stores,
    pub triggers: Triggers,
    pub pacer: Pacer,
    pub lag: Lag,
    /// The turns to say in a status that its object waits for a permit.
    pub naming_waits: Pool,
    pub identity: OwnIdentity,
    /// Cancelled when the process is told to end.
    pub stop: CancellationToken,
    /// An object's memory is absent while its reconcile has it.
    memories: Mutex<HashMap<ObjectKey, Memory>>,
}

impl Operator {
    pub fn new(context: Context, stop: CancellationToken) -> Self {
        Self {
            context,
            stores: Stores::default(),
            triggers: Triggers::default(),
            pacer: Pacer::default(),
            lag: Lag::default(),
            naming_waits: Pool::new(2),
            identity: OwnIdentity::default(),
            stop,
            memories: Mutex::default(),
        }
    }

    pub fn take_memory(&self, key: &ObjectKey) -> Memory {
        self.memories.lock().remove(key).unwrap_or_default()
    }

    /// Keeps the memory for the next reconcile, unless the object went while this one ran.
    pub fn keep_memory(&self, key: &ObjectKey, memory: Memory) {
        self.memories.lock().insert(key.clone(), memory);
        if !self.triggers.knows(key) {
            self.drop_notes(key);
        }
    }

    /// Drops all that is kept about an object that was deleted, or has left this operator's scope.
    pub fn forget(&self, key: &ObjectKey) {
        self.stores.remove(key);
        self.triggers.remove(key);
        self.drop_notes(key);
    }

    /// Drops what is true only while this process leads.
    pub fn stand_by(&self) {
        self.memories.lock().clear();
        self.context.canaries.lock().clear();
        self.context.baselines.clear();
        self.context.listed_mappings.clear();
        self.lag.reset(&self.context);
        self.context.metrics.leader.set(0);
    }

    fn drop_notes(&self, key: &ObjectKey) {
        self.memories.lock().remove(key);
        self.context.forget(key);
    }
}
