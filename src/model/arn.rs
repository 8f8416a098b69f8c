//! The parts of an ARN: `arn:partition:service:region:account:resource`.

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
