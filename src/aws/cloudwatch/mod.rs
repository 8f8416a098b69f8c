//! The calls to CloudWatch.

mod rollout;
