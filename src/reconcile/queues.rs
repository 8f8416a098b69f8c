//! The queues of notices that `AWSAccount`s name. Their reconciles say which, and
//! `runtime/notices/` reads them.

use std::collections::BTreeMap;

use tokio::sync::watch;

use crate::aws::Role;
use crate::cluster::ObjectKey;
use crate::model::queue::Queue;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct AccountQueue {
    pub queue: Queue,
    pub role: Option<Role>,
    /// The account's uid, for an Event.
    pub uid: String,
}

pub type ByAccount = BTreeMap<ObjectKey, AccountQueue>;

#[derive(Default)]
pub struct Queues(watch::Sender<ByAccount>);

impl Queues {
    pub(super) fn set(&self, account: &ObjectKey, queue: Option<AccountQueue>) {
        self.0.send_if_modified(|all| {
            let has_changed = all.remove(account) != queue;
            all.extend(queue.map(|queue| (account.clone(), queue)));
            has_changed
        });
    }

    pub fn watch(&self) -> watch::Receiver<ByAccount> {
        self.0.subscribe()
    }
}
