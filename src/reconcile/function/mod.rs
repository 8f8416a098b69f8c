//! Reconciling a `LambdaFunction`.

mod converge;
mod drift;
mod finalize;
mod finalize_roles;
mod outputs;
mod savings;
