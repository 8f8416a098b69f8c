//! The running operator: a kube-runtime `Controller` for each kind, and what stands around them.
//!
//! ```text
//! watches ───────────────┐
//! sweep, notices, guard ─┼─▶ triggers ─▶ Controller ─▶ admission ─▶ reconcile
//! first checks ──────────┘                   ▲                          │
//!                                            └───────── requeue ────────┘
//! ```
//!
//! | File | Job |
//! |---|---|
//! | `controller.rs` | `Controller::run(reconcile, error_policy, context)`. Start here |
//! | `triggers.rs` | A *trigger* is a reason to reconcile an object now, with a priority |
//! | `admission.rs` | The *permit* that a reconcile waits for, by priority and namespace |
//! | `watch.rs`, `store.rs` | Watch events, and the names of the objects that exist |
//! | `pacer.rs` | The pace at which a changed input triggers the objects that read it |
//! | `sweep/` | The *sweep* looks for drift where that is cheap, and triggers the objects |
//! | `notices/` | A *notice* is a message from AWS that something has changed |
//! | `lag.rs` | How far behind the resyncs and the sweep are |
//! | `guard/` | The *guard* takes a bad canary out of service, apart from every reconcile |
//! | `first_checks.rs` | The first reconcile of every object, after a start or a failover |
//! | `process.rs`, `startup.rs`, `lease.rs`, `http.rs` | Signals, leader election and probes |

mod admission;
mod controller;
#[cfg(feature = "simulation")]
pub mod embedded;
mod first_checks;
mod guard;
mod http;
mod identity;
mod lag;
mod lease;
mod notices;
mod operator;
mod pacer;
mod process;
mod retry;
mod startup;
mod store;
mod sweep;
mod triggers;
mod watch;

pub use self::lease::Election;
pub use self::process::{Options, run};
