//! The calls to SQS, for the queue of notices.

mod notice;
