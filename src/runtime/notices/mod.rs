//! Notices: a reader for each queue, and the pace at which they wake objects.
//!
//! A notice only triggers the objects that it concerns. Their reconciles read AWS as any other
//! does, so a notice that is forged, late or doubled costs some reads and changes nothing.

mod reader;
mod wakes;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use futures::future::join;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use self::reader::{Reader, Source};
use self::wakes::Wakes;
use super::operator::Operator;
use crate::supervise::restart_on_panic;

/// A triage that keeps failing must not stop the notices for good.
const MAX_WAIT_FOR_TRIAGE: Duration = Duration::from_mins(1);

/// Never returns. Dropping it ends every reader.
pub async fn run(operator: &Arc<Operator>, triaged: &CancellationToken) {
    reader::start_metrics(&operator.context.metrics);
    // Until then it is not known what a notice concerns, so it would be deleted as unrelated.
    let _ = timeout(MAX_WAIT_FOR_TRIAGE, triaged.cancelled()).await;
    let wakes = Arc::<Wakes>::default();
    join(keep_readers(operator, &wakes), wakes.run(&operator.triggers)).await;
}

async fn keep_readers(operator: &Arc<Operator>, wakes: &Arc<Wakes>) {
    let mut of_accounts = operator.context.queues.watch();
    let mut readers = BTreeMap::new();
    loop {
        let own = operator.context.settings.events_queue.clone();
        let own = own.map(|queue| Source { queue, role: None, account: None });
        let accounts = of_accounts.borrow_and_update().clone().into_iter();
        let accounts = accounts.map(|(key, it)| Source {
            queue: it.queue,
            role: it.role,
            account: Some((key, it.uid)),
        });
        let sources: BTreeSet<_> = own.into_iter().chain(accounts).collect();

        readers.retain(|source, _| sources.contains(source));
        for source in sources {
            readers.entry(source.clone()).or_insert_with(|| {
                let reader =
                    Reader { operator: Arc::clone(operator), wakes: Arc::clone(wakes), source };
                let read =
                    async move { restart_on_panic("a queue's reader", || reader.run()).await };
                AbortOnDropHandle::new(tokio::spawn(read))
            });
        }
        // The sender lives as long as the operator.
        let _ = of_accounts.changed().await;
    }
}
