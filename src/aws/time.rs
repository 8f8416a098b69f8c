//! Between the SDK's times and the model's.

use aws_smithy_types::DateTime;
use k8s_openapi::jiff::Timestamp;

pub fn read(time: Option<&DateTime>) -> Option<Timestamp> {
    Timestamp::from_nanosecond(time?.as_nanos()).ok()
}

/// Rounds down to the second.
pub fn write(time: Timestamp) -> DateTime {
    DateTime::from_secs(time.as_second())
}
