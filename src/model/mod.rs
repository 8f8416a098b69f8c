//! The normalised types that the layers share. Nothing here does I/O.

pub mod attachment;
pub mod code;
pub mod config;
pub mod digest;
pub mod env;
pub mod event;
pub mod fingerprint;
pub mod function;
pub mod grant;
pub mod ignore;
pub mod image;
pub mod info;
pub mod layer;
pub mod mapping;
pub mod outcome;
pub mod owner;
pub mod permission;
pub mod plan;
pub mod priority;
pub mod problem;
pub mod rollout;
pub mod step;
pub mod url;
pub mod version;
