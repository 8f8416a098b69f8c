//! The normalised types that the layers share. Nothing here does I/O.

pub mod attachment;
pub mod code;
pub mod config;
pub mod digest;
pub mod env;
pub mod function;
pub mod grant;
pub mod ignore;
pub mod image;
pub mod outcome;
pub mod owner;
pub mod problem;
pub mod step;
