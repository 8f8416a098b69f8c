//! What a rollout goes by, besides the alias itself.

use std::collections::BTreeMap;

use k8s_openapi::jiff::Timestamp;

use super::problem::Problem;
use crate::api::rollout::{Requests, RolloutNote};

/// Whether each alarm that exists is in ALARM.
pub type Alarms = Result<BTreeMap<String, bool>, Problem>;

/// The time of a pass, and what the object's metadata says at it.
#[derive(Clone, Debug, Default)]
pub struct Occasion {
    pub now: Timestamp,
    pub generation: i64,
    pub requests: Requests,
}

impl RolloutNote {
    pub fn is_under_way(&self) -> bool {
        self.rejected.is_none()
    }
}
