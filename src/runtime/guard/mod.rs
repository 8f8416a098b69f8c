//! The *guard*, which takes a bad canary out of service whatever the reconciles are doing.
//!
//! ```text
//! stored object ─review─▶ watches ◀─ alarms, metrics
//!                            │
//!                         verdict ─▶ one write to the alias ─▶ a trigger for the reconcile
//! ```
//!
//! It needs no permit, no download and no earlier reconcile, and it writes no status. Each session
//! has a task of its own, so a region or an account that hangs delays no other. What it decides is
//! in `plan/guard/`.
//!
//! | File | Job |
//! |---|---|
//! | `tasks.rs` | Starts the reviews, and the task of each session |
//! | `review.rs` | Reads an object, and finds its canaries and the way to its function |
//! | `session.rs` | The loop of one session: starts reads and rollbacks, and wakes objects |
//! | `alarms.rs`, `histories.rs`, `metrics.rs` | Read the signals of many canaries at once |
//! | `rollback.rs` | Takes a share away |

mod alarms;
mod histories;
mod metrics;
mod retry;
mod review;
mod rollback;
mod session;
mod tasks;

pub use self::tasks::start;
