//! The parts of an ARN.

use crate::world::Scope;

pub struct Arn<'a> {
    pub service: &'a str,
    pub region: &'a str,
    pub account: &'a str,
    /// All the rest, which may have colons.
    pub resource: &'a str,
}

impl<'a> Arn<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        match text.splitn(6, ':').collect::<Vec<_>>()[..] {
            ["arn", _, service, region, account, resource] if !resource.is_empty() => {
                Some(Self { service, region, account, resource })
            }
            _ => None,
        }
    }

    /// None also if it is another service's.
    pub fn of(service: &str, text: &'a str) -> Option<Self> {
        Self::parse(text).filter(|arn| arn.service == service)
    }

    pub fn scope(&self) -> Scope {
        Scope::new(self.account, self.region)
    }

    /// Whether it names a FIFO queue or topic.
    pub fn is_fifo(&self) -> bool {
        self.resource.rsplit_once('.').is_some_and(|(_, suffix)| suffix == "fifo")
    }
}
