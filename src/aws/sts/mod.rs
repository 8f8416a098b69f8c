//! The calls to STS, other than AssumeRole, which the SDK makes for a session's credentials.

mod identity;
