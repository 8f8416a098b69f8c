//! IAM, which only `doctor` calls.

mod right;
