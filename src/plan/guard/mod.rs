//! The decisions of the *guard*, which takes a bad version out of service without a reconcile.
//!
//! - A **canary** is a new version while it has, or is about to have, a share of an alias's
//!   traffic. It is known from the stored object alone.
//! - Its **signals** are its alarms and, with `analysis`, Lambda's metrics.
//! - A **verdict** says why it must get no more traffic.
//! - A **watch** is what the guard has learnt of one canary since it heard of it.
//!
//! All of this is pure. `runtime/guard/` reads the signals and makes the write.

mod alarms;
mod analysis;
mod canary;
mod reading;
mod watch;

pub use self::alarms::{Judgement, judge as judge_alarms};
pub use self::analysis::{Evidence, Limits};
pub use self::canary::{Canary, aborted, canaries, rolled_back};
pub use self::watch::{ALARMS_EVERY, State, Watch};
