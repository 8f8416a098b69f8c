//! Runs passes for the keys that fall due, each in a task of its own.

use std::collections::HashMap;
use std::time::Duration;

use tokio::task::{Id, JoinError, JoinSet};

use super::memory::{Memory, Next};
use super::queue::{Key, Priority, Queue};

const PASSES_AT_ONCE: usize = 64;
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
        // Whoever worked before may have left anything half done.
        queue.restart();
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
                (key, known) = self.queue.next(), if self.running.len() < PASSES_AT_ONCE => {
                    let memory = self.memories.remove(&key).unwrap_or_default();
                    if known {
                        self.running.insert(self.tasks.spawn(pass(key.clone(), memory)).id(), key);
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
        let next = if let Ok((_, (next, memory))) = ended {
            self.memories.insert(key.clone(), memory);
            next
        } else {
            tracing::error!(object = %key, "a pass panicked; please report this");
            Some((Priority::Routine, AFTER_A_PANIC))
        };
        if let Some((priority, delay)) = next {
            self.queue.wake(&key, priority, delay);
        }
        self.queue.done(&key);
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
                queue.admit(&key(name), Priority::Urgent);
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
