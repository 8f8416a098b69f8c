//! CloudWatch: alarms with their history, and Lambda's metrics.

pub mod alarms;
pub mod metrics;

use crate::wire::{Error, Operation, Request};

macro_rules! read {
    ($name:literal, $handler:expr) => {
        Operation::read(
            $name,
            concat!("/service/GraniteServiceVersion20100801/operation/", $name),
            $handler,
        )
    };
}

pub const OPERATIONS: &[Operation] = &[
    read!("DescribeAlarms", alarms::describe),
    read!("DescribeAlarmHistory", alarms::history),
    read!("GetMetricData", metrics::get),
];

pub fn route(request: &mut Request) -> Option<&'static Operation> {
    let speaks_cbor = request.header("smithy-protocol") == Some("rpc-v2-cbor");
    OPERATIONS.iter().find(|known| speaks_cbor && known.route == request.path)
}

fn invalid(message: &str) -> Error {
    Error::new(400, "ValidationError", message)
}

fn invalid_token() -> Error {
    Error::new(400, "InvalidNextToken", "The next token is invalid.")
}
