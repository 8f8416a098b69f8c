//! Runs passes for the keys that fall due, each in a task of its own.

use std::collections::HashMap;
use std::time::Duration;

use tokio::task::{Id, JoinError, JoinSet};
use tokio::time::Instant;

use super::key::Key;
use super::memory::{Memory, Next};
use super::queue::{Queue, Ticket};
use crate::aws::with_urgency;
use crate::model::priority::Priority;

const AFTER_A_PANIC: Duration = Duration::from_secs(30);

/// Dropping this ends its passes, and forgets what they remembered.
pub struct Workers<'a> {
    queue: &'a Queue,
    memories: HashMap<Key, Memory>,
    running: HashMap<Id, Key>,
    tasks: JoinSet<(Next, Memory)>,
}

impl<'a> Workers<'a> {
    pub fn new(queue: &'a Queue) -> Self {
        Self { queue, memories: HashMap::new(), running: HashMap::new(), tasks: JoinSet::new() }
    }

    /// Never returns. Cancelling it starts no more passes, and lets the running ones go on.
    pub async fn run<F>(&mut self, pass: impl Fn(Key, Memory) -> F)
    where
        F: Future<Output = (Next, Memory)> + Send + 'static,
    {
        loop {
            tokio::select! {
                biased;
                Some(ended) = self.tasks.join_next_with_id() => self.ended(ended),
                Ticket { key, known, urgency, asked_at } = self.queue.next() => {
                    let mut memory = self.memories.remove(&key).unwrap_or_default();
                    memory.fresh_since = memory.fresh_since.max(Some(asked_at));
                    if known {
                        let task = self.tasks.spawn(with_urgency(urgency, pass(key.clone(), memory)));
                        self.running.insert(task.id(), key);
                    }
                }
            }
        }
    }

    pub async fn finish(&mut self) {
        while self.tasks.join_next().await.is_some() {}
    }

    fn ended(&mut self, ended: Result<(Id, (Next, Memory)), JoinError>) {
        let id = ended.as_ref().map_or_else(JoinError::id, |(id, _)| *id);
        let Some(key) = self.running.remove(&id) else {
            return;
        };
        let next = if let Ok((_, (next, mut memory))) = ended {
            memory.fresh_since = Some(Instant::now());
            self.memories.insert(key.clone(), memory);
            next
        } else {
            tracing::error!(object = %key, "a pass panicked; please report this");
            Some((Priority::Routine, AFTER_A_PANIC))
        };
        self.queue.done(&key, next);
    }
}

#[cfg(test)]
mod tests {
    use tokio::sync::mpsc;

    use super::*;
    use crate::controller::queue::tests::key;

    #[tokio::test]
    async fn a_pass_that_panics_or_hangs_harms_no_other_and_can_run_again() {
        let queue = Queue::default();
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
                queue.admit(&key(name), Priority::Edit);
                assert_eq!(passes.recv().await.unwrap(), name);
            }
        };
        let mut workers = Workers::new(&queue);
        tokio::select! {
            () = workers.run(pass) => panic!("the workers ended"),
            () = story => {}
        }
    }
}
