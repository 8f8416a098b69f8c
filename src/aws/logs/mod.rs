//! The calls to CloudWatch Logs.

mod events;
mod log_group;

pub use self::events::{LogEvent, LogQuery};
