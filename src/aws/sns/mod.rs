//! The calls to SNS.

mod subscription;
