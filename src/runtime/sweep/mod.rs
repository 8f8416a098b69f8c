//! The sweep for drift: it looks at every probe in AWS, and triggers the objects whose probe has
//! changed. It has a *round* for each kind of probe in each session, so that neither a slow region
//! nor a long list nor a large namespace delays anything else.

mod list;
mod round;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinSet;

use super::operator::Operator;
use crate::supervise::restart_on_panic;

/// Never returns. Dropping it ends every round.
pub async fn run(operator: &Arc<Operator>, every: Duration) {
    let baselines = &operator.context.baselines;
    let mut running = BTreeSet::new();
    let mut tasks = JoinSet::new();
    loop {
        for round in baselines.rounds() {
            if running.insert(round.clone()) {
                let operator = Arc::clone(operator);
                tasks.spawn(async move {
                    restart_on_panic("the sweep", || round::repeat(&operator, &round, every)).await;
                    round
                });
            }
        }
        tokio::select! {
            biased;
            Some(Ok(ended)) = tasks.join_next() => { running.remove(&ended); }
            () = baselines.until_new_round() => {}
        }
    }
}
