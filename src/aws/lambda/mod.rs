//! The calls to Lambda: for functions, versions and layers, and for their attachments.
//!
//! The read, the put and the removal of an attachment are together in its file. Every call but an
//! invocation gets its client from `Session::lambda` or `Session::lambda_for`, which first wait for
//! a slot from the rate limiter.

mod alias;
mod code;
mod code_signing;
mod config;
mod function;
mod instances;
mod invoke;
mod invoke_config;
mod layer;
mod mapping;
mod mapping_settings;
mod permission;
mod provisioned_concurrency;
mod recursion;
mod reserved_concurrency;
mod runtime_management;
mod scaling;
mod smoke_test;
mod tag;
mod url;
mod version;

pub use self::function::ListedFunction;
pub use self::invoke::{Answer, Invocation};
pub use self::mapping::ListedMapping;
