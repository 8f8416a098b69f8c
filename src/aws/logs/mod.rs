//! The calls to CloudWatch Logs.

mod log_group;
