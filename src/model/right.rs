//! A *right* is one IAM action on one resource.

/// The service to which execution roles are passed.
pub const LAMBDA: &str = "lambda.amazonaws.com";
/// The service to which the roles of schedules are passed.
pub const SCHEDULER: &str = "scheduler.amazonaws.com";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Right {
    pub action: &'static str,
    /// Where the call is made, which a policy's conditions may ask.
    pub region: String,
    /// The permissions boundary of the role that the call is about, which they may ask too.
    pub boundary: Option<String>,
    /// The service that a role is passed to.
    pub passed_to: &'static str,
    /// An ARN, or `*` for an action that takes none.
    pub resource: String,
    /// If the operator does its work without this right, what it then does less well.
    pub loss: Option<&'static str>,
}

impl Right {
    pub fn new(action: &'static str, region: &str, resource: &str) -> Self {
        let (region, resource) = (region.into(), resource.into());
        Self { action, region, boundary: None, passed_to: LAMBDA, resource, loss: None }
    }
}

/// What IAM's simulator says of a right.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Allowed,
    /// No statement allows it.
    NotAllowed,
    /// A statement denies it.
    Denied,
    /// It depends on something that the simulator does not know, which this names.
    DependsOn(String),
}
