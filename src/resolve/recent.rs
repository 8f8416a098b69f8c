//! Answers that several passes want at about the same time: one asks, and the others take its answer.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

use crate::model::problem::Problem;

type Slot<V> = Arc<tokio::sync::Mutex<Option<Answer<V>>>>;

pub struct Recent<K, V> {
    slots: Arc<Mutex<HashMap<K, Slot<V>>>>,
    kept_for: Duration,
}

struct Answer<V> {
    began: Instant,
    ended: Instant,
    result: Result<V, Problem>,
}

impl<K: Clone + Eq + Hash + Send + 'static, V: Clone + Send + 'static> Recent<K, V> {
    pub fn kept_for(kept_for: Duration) -> Self {
        Self { slots: Arc::default(), kept_for }
    }

    /// Runs `ask`, unless there is an answer to a question from after `since`. A failure is shared
    /// only with those who were waiting for it.
    pub async fn get(
        &self,
        key: K,
        since: Option<Instant>,
        ask: impl Future<Output = Result<V, Problem>>,
    ) -> Result<V, Problem> {
        let (slot, arrived) = (self.slot(key), Instant::now());
        let mut slot = slot.lock().await;
        let serves = |answer: &&Answer<V>| match answer.result {
            Ok(_) => Some(answer.began) > since,
            Err(_) => answer.ended > arrived,
        };
        if let Some(answer) = slot.as_ref().filter(serves) {
            return answer.result.clone();
        }
        let began = Instant::now();
        let result = ask.await;
        *slot = Some(Answer { began, ended: Instant::now(), result: result.clone() });
        result
    }

    /// Drops answers that no one is waiting for, until the rest weigh no more than `limit`.
    pub fn shed(&self, limit: usize, weigh: impl Fn(&V) -> usize) {
        let mut total = 0;
        self.slots.lock().retain(|_, slot| {
            let Ok(slot) = slot.try_lock() else { return true };
            let weight =
                slot.as_ref().and_then(|answer| answer.result.as_ref().ok()).map_or(0, &weigh);
            let fits = total + weight <= limit;
            total += if fits { weight } else { 0 };
            fits
        });
    }

    fn slot(&self, key: K) -> Slot<V> {
        let expire = |key: &K| {
            let (slots, key, kept_for) = (Arc::downgrade(&self.slots), key.clone(), self.kept_for);
            tokio::spawn(async move {
                tokio::time::sleep(kept_for).await;
                slots.upgrade().map(|slots| slots.lock().remove(&key).is_some())
            });
            Slot::default()
        };
        Arc::clone(self.slots.lock().entry(key).or_insert_with_key(expire))
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::sleep;

    use super::*;
    use crate::model::problem::Reason;

    async fn slowly(result: Result<u8, Problem>) -> Result<u8, Problem> {
        sleep(Duration::from_secs(1)).await;
        result
    }

    #[tokio::test(start_paused = true)]
    async fn an_answer_serves_only_those_who_had_their_reason_before_it_was_asked_for() {
        let (recent, before) = (Recent::kept_for(Duration::from_mins(1)), Instant::now());
        let get = |since, value| recent.get("key", Some(since), slowly(Ok(value)));
        sleep(Duration::from_secs(1)).await;
        let during = Instant::now() + Duration::from_millis(500);

        assert_eq!(
            tokio::join!(biased; get(before, 1), get(before, 2), get(during, 3)),
            (Ok(1), Ok(1), Ok(3))
        );
        sleep(Duration::from_mins(1)).await;
        assert_eq!(get(before, 4).await, Ok(4));
    }

    #[tokio::test(start_paused = true)]
    async fn a_failure_is_not_kept_and_neither_is_too_much() {
        let (recent, failure) =
            (Recent::kept_for(Duration::from_mins(1)), Err(Reason::AwsError.because("down")));
        let get = |result| recent.get("key", None, slowly(result));

        assert_eq!(
            tokio::join!(biased; get(failure.clone()), get(Ok(1))),
            (failure.clone(), failure)
        );
        assert_eq!(get(Ok(2)).await, Ok(2));
        recent.shed(2, |value| (*value).into());
        assert_eq!(get(Ok(3)).await, Ok(2));
        recent.shed(1, |value| (*value).into());
        assert_eq!(get(Ok(3)).await, Ok(3));
    }
}
