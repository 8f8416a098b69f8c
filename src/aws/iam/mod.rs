//! IAM: the managed roles, and the simulator that `doctor` asks.

mod right;
mod role;
mod schedule_role;
