//! The calls to EventBridge Scheduler.

mod schedule;
