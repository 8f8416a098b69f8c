//! Judges each moment by whether an event would be lost: no trigger may lack its permission, and
//! none that only moves or changes may be missing.

use fake_aws::{FakeAws, Service};

pub const SERVICES: [Service; 5] =
    [Service::Scheduler, Service::Events, Service::Sns, Service::S3, Service::ApiGateway];

#[derive(Clone, Default)]
pub struct DeliveryReferee {
    /// The function has a trigger in each of these at every moment.
    pub keeps: Vec<Service>,
}

impl DeliveryReferee {
    pub fn losses(&self, aws: &FakeAws) -> Vec<String> {
        let triggers = aws.triggers_of("fn");
        let shut_out = triggers.iter().filter(|trigger| !trigger.is_permitted);
        let missing = self.keeps.iter().filter(|it| !triggers.iter().any(|t| t.service == **it));
        (shut_out.map(|trigger| format!("{trigger:?} may not invoke the function")))
            .chain(missing.map(|service| format!("no trigger of {service:?} is there")))
            .collect()
    }
}
