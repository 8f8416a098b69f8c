//! Reconciling a `LambdaFunction`.

mod converge;
mod drift;
mod finalize;
mod outputs;
mod savings;
