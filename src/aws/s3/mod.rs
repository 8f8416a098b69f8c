//! The calls to S3, which stores the zips of functions and layers, and notifies functions.

mod code;
mod document;
mod notification;
mod upload;

pub use self::code::ObjectHead;
