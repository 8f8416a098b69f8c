//! The sources and destinations of events, of which the fake knows only whether they exist.

use super::{FakeAws, arn::Arn};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum External {
    /// SQS. A name that ends in `.fifo` is a FIFO queue.
    Queue,
    /// SNS.
    Topic,
    EventBus,
    /// Kinesis.
    Stream,
    /// DynamoDB.
    TableStream,
    /// MSK.
    KafkaCluster,
    /// Amazon MQ.
    Broker,
    /// DocumentDB.
    DocumentCluster,
}

impl FakeAws {
    /// The ARN that it has, or will have once it is added.
    pub fn external_arn(&self, kind: External, name: &str) -> String {
        const ID: &str = "01234567-89ab-cdef-0123-456789abcdef";
        let (service, resource) = match kind {
            External::Queue => ("sqs", name.to_owned()),
            External::Topic => ("sns", name.to_owned()),
            External::EventBus => ("events", format!("event-bus/{name}")),
            External::Stream => ("kinesis", format!("stream/{name}")),
            External::TableStream => {
                ("dynamodb", format!("table/{name}/stream/2026-01-01T00:00:00.000"))
            }
            External::KafkaCluster => ("kafka", format!("cluster/{name}/{ID}-1")),
            External::Broker => ("mq", format!("broker:{name}:b-{ID}")),
            External::DocumentCluster => ("rds", format!("cluster:{name}")),
        };
        self.scope.arn(service, &resource)
    }

    /// Returns its ARN.
    pub fn add_external(&self, kind: External, name: &str) -> String {
        let arn = self.external_arn(kind, name);
        self.world().externals.insert(arn.clone());
        arn
    }

    /// A topic takes its subscriptions along, and a bus its rules.
    pub fn delete_external(&self, arn: &str) {
        let mut world = self.world();
        assert!(world.externals.remove(arn), "there is no {arn}");
        world.subscriptions.end_those_of(arn);
        let arn = Arn::parse(arn).unwrap();
        if let Some(bus) = arn.resource.strip_prefix("event-bus/") {
            world.region(&arn.scope()).rules.remove_bus(bus);
        }
    }
}
