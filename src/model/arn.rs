//! The parts of an ARN: `arn:partition:service:region:account:resource`.

use super::partition;
use crate::api::status::Location;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arn<'a> {
    pub partition: &'a str,
    pub service: &'a str,
    pub region: &'a str,
    pub account: &'a str,
    /// All the rest, which may have colons of its own.
    pub resource: &'a str,
}

impl<'a> Arn<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let mut parts = text.strip_prefix("arn:")?.splitn(5, ':');
        Some(Self {
            partition: parts.next()?,
            service: parts.next()?,
            region: parts.next()?,
            account: parts.next()?,
            resource: parts.next()?,
        })
    }

    /// Returns the ARN of another resource of the same service, region and account.
    pub fn with_resource(&self, resource: &str) -> String {
        let Self { partition, service, region, account, .. } = self;
        format!("arn:{partition}:{service}:{region}:{account}:{resource}")
    }
}

/// Returns the service that `text` names, if it is an ARN.
pub fn service(text: &str) -> Option<&str> {
    Some(Arn::parse(text)?.service)
}

/// Returns the account that `text` names, if it is an ARN and has a real id.
pub fn account_id(text: &str) -> Option<&str> {
    let id = Arn::parse(text)?.account;
    (id.len() == 12 && id.bytes().all(|byte| byte.is_ascii_digit())).then_some(id)
}

impl Location {
    /// Returns where the function is that has this ARN, with no qualifier.
    pub fn of_function(arn: &str) -> Option<Self> {
        let Arn { region, account, resource, .. } = Arn::parse(arn)?;
        let name = resource.strip_prefix("function:")?;
        Some(Self { account_id: account.into(), region: region.into(), name: name.into() })
    }

    /// Returns the ARN of something in this account and region.
    pub fn arn(&self, service: &str, resource: &str) -> String {
        let Self { account_id, region, .. } = self;
        format!("arn:{}:{service}:{region}:{account_id}:{resource}", partition::of(region))
    }

    /// Returns the ARN of the function that is here, or of one of its aliases or versions.
    pub fn function_arn(&self, qualifier: Option<&str>) -> String {
        let function = self.arn("lambda", &format!("function:{}", self.name));
        qualifier.map_or(function.clone(), |qualifier| format!("{function}:{qualifier}"))
    }

    /// Whether `arn` is that of the function that is here, with any qualifier or none.
    pub fn is_function(&self, arn: &str) -> bool {
        let rest = arn.strip_prefix(&self.function_arn(None));
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(':'))
    }
}

/// Returns the alias or version in a function's ARN.
pub fn qualifier(function_arn: &str) -> Option<&str> {
    Arn::parse(function_arn)?.resource.split(':').nth(2)
}
