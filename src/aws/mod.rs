//! The only place that names SDK types: it observes, applies, and classifies AWS's errors.

mod apply;
mod attachment;
mod config;
mod ecr;
mod error;
mod fence;
mod function;
mod interceptor;
mod layer;
mod limiter;
mod listing;
mod quota;
mod rollout;
mod s3;
mod session;
mod version;

#[cfg(feature = "simulation")]
pub use aws_config::SdkConfig;

pub use self::apply::{Refusal, Reply};
pub use self::fence::Fence;
pub use self::listing::every_page;
pub use self::quota::{Quota, with_priority};
pub use self::s3::ObjectHead;
pub use self::session::{Aws, Options, Role, Session, SessionKey};
