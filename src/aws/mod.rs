//! Reads from AWS, writes to it, and classifies its errors. No other layer names the SDK's types.
//!
//! Every call is a method of a [`Session`], which has the clients for one set of credentials in one
//! region. Each service has a folder, with a file for each subject. The files at the top are shared
//! by all services:
//!
//! ```text
//! apply, attachment, wire        send a step, or a kind of attachment, to its service
//! lambda/, s3/, ecr/, logs/, …   make the calls, and convert between the model and the SDK
//! session                        has the credentials and the clients
//! shared                         has one answer and one writer for what functions share
//! interceptor, reply_limit       run before and after every call
//! quota, limiter, turns          keep calls within the rate limits
//! fence                          stops the writes of a process that has lost the leadership
//! error, wordings                classify errors
//! paging, place, retry           read lists, address attachments, and retry for the commands
//! ```

mod apigateway;
mod apply;
mod attachment;
mod cloudwatch;
mod ecr;
mod error;
mod eventbridge;
mod fence;
mod iam;
mod interceptor;
mod lambda;
mod limiter;
mod logs;
mod paging;
mod place;
mod quota;
mod reply_limit;
mod retry;
mod s3;
mod scheduler;
mod session;
mod shared;
mod sns;
mod sqs;
mod sts;
mod time;
mod turns;
mod wire;
mod wordings;

#[cfg(feature = "simulation")]
pub use aws_config::SdkConfig;

pub use self::apply::{Refusal, Reply};
pub use self::fence::Fence;
pub use self::lambda::{Answer, Invocation, ListedFunction, ListedMapping};
pub use self::logs::{LogEvent, LogQuery};
pub use self::paging::{Page, every_page};
pub use self::place::Site;
pub use self::quota::{Quota, dated, on_behalf_of};
pub use self::retry::retry_throttled;
pub use self::s3::ObjectHead;
pub use self::session::{Aws, Options, Role, Session, SessionKey};
