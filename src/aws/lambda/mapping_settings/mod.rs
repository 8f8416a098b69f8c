//! Converts the settings of an event source mapping from and to the SDK's types.

pub mod read;
pub mod write;
