//! What decides a rollout's next step, besides the alias itself: its alarms and its stored state.

use std::collections::BTreeMap;

use super::problem::Problem;
use crate::api::rollout::RolloutNote;

/// Whether each alarm that exists is in ALARM.
pub type Alarms = Result<BTreeMap<String, bool>, Problem>;

impl RolloutNote {
    pub fn is_under_way(&self) -> bool {
        self.rejected.is_none()
    }
}
