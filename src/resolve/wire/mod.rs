//! The wires that a spec declares: its schedules, rules, subscriptions, notifications and routes.

mod apis;
mod declared;
mod mistakes;

pub use self::apis::{Apis, read as read_apis, stand_in_id};
pub use self::declared::declared;
pub use self::mistakes::of as mistake;
