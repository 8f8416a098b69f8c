//! Runs passes for the keys that fall due, each in a task of its own.

use std::collections::HashMap;
use std::time::Duration;

use tokio::task::{Id, JoinError, JoinSet};
use tokio_util::sync::CancellationToken;

use super::memory::{Memory, Next};
use super::queue::{Key, Priority, Queue};

const PASSES_AT_ONCE: usize = 64;
const AFTER_A_PANIC: Duration = Duration::from_secs(30);

/// How long passes may go on after a stop, so that they can record what they have done.
const GRACE: Duration = Duration::from_secs(1);

pub async fn run<F>(queue: &Queue, pass: impl Fn(Key, Memory) -> F, stop: &CancellationToken)
where
    F: Future<Output = (Next, Memory)> + Send + 'static,
{
    let mut memories: HashMap<Key, Memory> = HashMap::new();
    let mut running: HashMap<Id, Key> = HashMap::new();
    let mut tasks = JoinSet::new();
    loop {
        tokio::select! {
            biased;
            () = stop.cancelled() => break,
            Some(ended) = tasks.join_next_with_id() => {
                let id = ended.as_ref().map_or_else(JoinError::id, |(id, _)| *id);
                let Some(key) = running.remove(&id) else { continue };
                let next = if let Ok((_, (next, memory))) = ended {
                    memories.insert(key.clone(), memory);
                    next
                } else {
                    tracing::error!(object = %key, "a pass panicked; please report this");
                    Some((Priority::Routine, AFTER_A_PANIC))
                };
                if let Some((priority, delay)) = next {
                    queue.wake(&key, priority, delay);
                }
                queue.done(&key);
            }
            (key, known) = queue.next(), if tasks.len() < PASSES_AT_ONCE => {
                let memory = memories.remove(&key).unwrap_or_default();
                if known {
                    running.insert(tasks.spawn(pass(key.clone(), memory)).id(), key);
                }
            }
        }
    }
    let _ = tokio::time::timeout(GRACE, async { while tasks.join_next().await.is_some() {} }).await;
}

#[cfg(test)]
mod tests {
    use tokio::sync::mpsc;

    use super::*;
    use crate::controller::queue::tests::key;

    #[tokio::test]
    async fn a_pass_that_panics_or_hangs_harms_no_other_and_can_run_again() {
        let (queue, stop) = (Queue::default(), CancellationToken::new());
        let (began, mut passes) = mpsc::unbounded_channel();
        let pass = |key: Key, memory| {
            began.send(key.name.clone()).unwrap();
            async move {
                match key.name.as_str() {
                    "panics" => panic!("a fault in one pass"),
                    "hangs" => std::future::pending().await,
                    _ => (None, memory),
                }
            }
        };
        let story = async {
            for name in ["panics", "hangs", "sound", "panics", "sound"] {
                queue.admit(&key(name), Priority::Urgent);
                assert_eq!(passes.recv().await.unwrap(), name);
            }
            stop.cancel();
        };
        tokio::join!(run(&queue, pass, &stop), story);
    }
}
