//! The state of the fake as data: the writes that led to it, in the words of AWS's API.
//!
//! A dump of the fake's own structures would go stale whenever those change. These writes stay
//! valid for as long as AWS takes them.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Call, FakeAws, Service, server, wire::Request, world::Scope};

/// One write that AWS accepted.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Write {
    pub service: Service,
    pub operation: String,
    pub account: String,
    pub region: String,
    pub resource: String,
    pub labels: Vec<String>,
    pub query: Vec<(String, String)>,
    /// Without a RevisionId, as those are random.
    pub body: Value,
    /// It is an update that AWS accepted and then failed.
    pub fails_later: bool,
}

impl From<Call> for Write {
    fn from(call: Call) -> Self {
        let Call { service, operation, account, region, resource, labels, query, mut body, .. } =
            call;
        if let Some(members) = body.as_object_mut() {
            members.shift_remove("RevisionId");
        }
        let operation = operation.into();
        Self {
            service,
            operation,
            account,
            region,
            resource,
            labels,
            query,
            body,
            fails_later: false,
        }
    }
}

impl FakeAws {
    /// Carries out a write to its end. Like one at the console, it is not logged as a call.
    pub fn replay(&self, write: &Write) {
        let mut operations = server::operations(write.service).iter();
        let operation = operations.find(|known| known.name == write.operation).unwrap();
        let request = Request {
            is_doomed: write.fails_later,
            resource: write.resource.clone(),
            labels: write.labels.clone(),
            query: write.query.clone(),
            ..Request::new(Scope::new(&write.account, &write.region), write.body.clone())
        };
        if let Err(error) = self.run_at_once(write.service, operation, &request) {
            panic!("AWS refused {write:?}: {error:?}");
        }
    }
}
