//! The calls to S3, which stores the zips of functions and layers.

mod code;

pub use self::code::ObjectHead;
