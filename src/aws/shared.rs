//! What the process knows of the things in AWS that several functions share, such as a bucket.
//!
//! One answer serves all of those functions, and the operator's own writes keep it up to date. Only
//! the holder of a thing's *turn* reads or writes it, so no write is lost to another, and no answer
//! is older than a write.

use std::any::Any;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::{Instant, timeout};

use super::error::{AwsError, LINE_IS_LONG};
use super::quota::requesting_namespace;
use crate::pool::{Pool, Share};

/// A reconcile that waits holds up the rest of its function's work.
const MAX_WAIT: Duration = Duration::from_secs(20);
/// What no object has asked about for so long is forgotten.
const KEPT_FOR: Duration = Duration::from_hours(1);

#[derive(Default)]
pub struct Shared {
    /// By a text that names the thing, such as its ARN. Each has answers of one type.
    things: Mutex<HashMap<String, (Instant, Arc<Thing>)>>,
    /// When this process last became the leader. A command never does.
    took_over_at: Mutex<Option<Instant>>,
}

struct Thing {
    turn: Pool,
    /// With the time at which it was asked for.
    answer: Mutex<Option<(Instant, Arc<dyn Any + Send + Sync>)>>,
    written_at: Mutex<Option<Instant>>,
    /// When `written_at` was last set, also to `None`.
    noted_at: Mutex<Option<Instant>>,
}

pub struct Turn {
    thing: Arc<Thing>,
    _share: Share,
}

impl Shared {
    /// Returns an answer that was asked for at `since` or later, and runs `read` if there is none.
    pub async fn read<T: Any + Send + Sync>(
        &self,
        name: &str,
        since: Instant,
        read: impl Future<Output = Result<T, AwsError>>,
    ) -> Result<Arc<T>, AwsError> {
        let recent = || self.last(name).filter(|(at, _)| *at >= since).map(|(_, answer)| answer);
        if let Some(answer) = recent() {
            return Ok(answer);
        }
        let turn = self.turn(name).await?;
        if let Some(answer) = recent() {
            return Ok(answer);
        }
        let at = Instant::now();
        Ok(turn.keep(at, read.await?))
    }

    /// Returns the last answer, however old it is.
    pub fn last<T: Any + Send + Sync>(&self, name: &str) -> Option<(Instant, Arc<T>)> {
        let (at, answer) = self.thing(name).answer.lock().clone()?;
        Some((at, answer.downcast().ok()?))
    }

    pub async fn turn(&self, name: &str) -> Result<Turn, AwsError> {
        let thing = self.thing(name);
        let share = timeout(MAX_WAIT, thing.turn.take(&requesting_namespace(), 1)).await;
        let share = share.map_err(|_| AwsError::not_yet(LINE_IS_LONG))?;
        Ok(Turn { thing, _share: share })
    }

    /// Notes a write that the service may take a while to show, or with `None` that there is none.
    pub fn note_write(&self, name: &str, at: Option<Instant>) {
        let thing = self.thing(name);
        *thing.written_at.lock() = at;
        *thing.noted_at.lock() = Some(Instant::now());
    }

    pub fn was_written_within(&self, name: &str, period: Duration) -> bool {
        self.thing(name).written_at.lock().is_some_and(|at| at.elapsed() < period)
    }

    pub fn note_takeover(&self) {
        *self.took_over_at.lock() = Some(Instant::now());
    }

    /// Whether the last write may be one that the leader before this process made within `period`.
    pub fn may_have_unknown_write(&self, name: &str, period: Duration) -> bool {
        let took_over_at = self.took_over_at.lock().filter(|at| at.elapsed() < period);
        took_over_at.is_some_and(|at| self.thing(name).noted_at.lock().is_none_or(|it| it < at))
    }

    fn thing(&self, name: &str) -> Arc<Thing> {
        let mut all = self.things.lock();
        if let Some((used_at, thing)) = all.get_mut(name) {
            *used_at = Instant::now();
            return Arc::clone(thing);
        }
        if all.len() == all.capacity() {
            all.retain(|_, (used_at, _)| used_at.elapsed() < KEPT_FOR);
        }
        let thing = Arc::new(Thing {
            turn: Pool::new(1),
            answer: Mutex::default(),
            written_at: Mutex::default(),
            noted_at: Mutex::default(),
        });
        all.insert(name.into(), (Instant::now(), Arc::clone(&thing)));
        thing
    }
}

impl Turn {
    /// Takes the last answer out, so that a write with an unknown outcome leaves none behind.
    pub fn take<T: Any + Send + Sync + Clone>(&self) -> Option<(Instant, T)> {
        let (at, answer) = self.thing.answer.lock().take()?;
        Some((at, Arc::unwrap_or_clone(answer.downcast().ok()?)))
    }

    pub fn forget(&self) {
        *self.thing.answer.lock() = None;
    }

    pub fn keep<T: Any + Send + Sync>(&self, at: Instant, answer: T) -> Arc<T> {
        let answer = Arc::new(answer);
        *self.thing.answer.lock() = Some((at, answer.clone()));
        answer
    }
}
