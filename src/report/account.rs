//! The status of an `AWSAccount`.

use super::events::Event;
use super::status::{ConditionSpec, Status};
use crate::api::account::AccountStatus;
use crate::api::status::Health;

impl Status for AccountStatus {
    /// The account's id.
    type Seen = String;
    const READY: &str = "AWS accepts the credentials";
    const PARTS: &[ConditionSpec] = &[];

    fn health(&self) -> &Health {
        &self.health
    }

    fn health_mut(&mut self) -> &mut Health {
        &mut self.health
    }

    fn confirm(&mut self, account_id: &String) -> Vec<Event> {
        self.account_id = Some(account_id.clone());
        Vec::new()
    }
}
