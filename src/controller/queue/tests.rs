use futures::FutureExt;

use super::*;
use crate::controller::key::Kind;

pub fn key(name: &str) -> Key {
    Key::new(Kind::LambdaFunction, "default", name)
}

fn due(queue: &Queue) -> Option<Ticket> {
    queue.next().now_or_never()
}

/// Starts all that can start.
fn started(queue: &Queue) -> Vec<Key> {
    std::iter::from_fn(|| due(queue)).map(|ticket| ticket.key).collect()
}

fn admit_many(queue: &Queue, priority: Priority) {
    (0..100).for_each(|n| queue.admit(&key(&format!("{n:03}")), priority));
}

#[tokio::test(start_paused = true)]
async fn an_edit_waits_for_no_resync() {
    let queue = Queue::default();
    admit_many(&queue, Priority::Routine);
    assert_eq!(started(&queue).len(), 16);
    queue.admit(&key("edit"), Priority::Edit);
    assert_eq!(started(&queue), [key("edit")]);
}

#[tokio::test(start_paused = true)]
async fn one_namespaces_edits_hold_up_no_others() {
    let (queue, other) = (Queue::default(), Key::new(Kind::LambdaFunction, "other", "a"));
    admit_many(&queue, Priority::Edit);
    let running = started(&queue);
    tokio::time::advance(Duration::from_secs(1)).await;
    queue.admit(&other, Priority::Edit);
    assert_eq!((running.len(), started(&queue)), (32, vec![other]));

    let second = Key::new(Kind::LambdaFunction, "other", "b");
    queue.admit(&second, Priority::Edit);
    queue.done(&running[0], None);
    queue.done(&running[1], None);
    assert_eq!(started(&queue), [second]);
}

#[tokio::test(start_paused = true)]
async fn an_edit_during_a_run_hurries_it_and_makes_one_more() {
    let (queue, key) = (Queue::default(), key("a"));
    queue.admit(&key, Priority::Routine);
    let ticket = due(&queue).unwrap();
    queue.wake(&key, Priority::Edit, Duration::ZERO);
    assert_eq!((ticket.urgency.get(), started(&queue)), (Priority::Edit, vec![]));
    queue.done(&key, Some((Priority::Routine, Duration::from_hours(1))));
    assert!(due(&queue).is_some());
    queue.done(&key, None);
    assert!(due(&queue).is_none());
}

#[tokio::test(start_paused = true)]
async fn first_checks_are_spread_out_unless_hastened() {
    let queue = Queue::default();
    admit_many(&queue, Priority::Routine);
    assert_eq!(queue.restart(Duration::from_mins(10)), Duration::from_secs(2));
    assert_eq!(started(&queue), [key("000")]);
    queue.done(&key("000"), None);
    queue.hasten(&key("000"), Priority::Edit);
    queue.hasten(&key("099"), Priority::Edit);
    assert_eq!(started(&queue), [key("099")]);
    tokio::time::advance(SPREAD * 2).await;
    assert_eq!(started(&queue), [key("001"), key("002")]);
}

#[tokio::test(start_paused = true)]
async fn a_forgotten_key_is_not_woken_again() {
    let (queue, key) = (Queue::default(), key("a"));
    queue.admit(&key, Priority::Edit);
    queue.forget(&key);
    assert!(queue.state.lock().entries.is_empty() && due(&queue).is_none());

    queue.admit(&key, Priority::Edit);
    queue.done(&due(&queue).unwrap().key, None);
    queue.forget(&key);
    assert!(!due(&queue).unwrap().known);
    queue.wake(&key, Priority::Edit, Duration::ZERO);
    assert!(due(&queue).is_none());
}
