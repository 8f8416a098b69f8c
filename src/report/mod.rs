//! From the outcome of a pass to a status, Events and the time of the next pass. Pure, and the only
//! place that makes a status.

pub mod account;
pub mod conditions;
pub mod events;
pub mod function;
pub mod pace;
#[cfg(test)]
mod tests;

use k8s_openapi::jiff::Timestamp;

/// What every report needs to know of the object and the pass.
#[derive(Clone, Debug)]
pub struct Moment {
    pub generation: i64,
    pub requested_at: Option<String>,
    pub now: Timestamp,
    /// How many passes before this one, in a row, found nothing wrong but a failed read.
    pub failed_reads: u32,
}
