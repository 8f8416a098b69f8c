//! What a spec asks of managed roles, and what its grants allow them.

use super::allowance::Allowance;
use super::wanted::WantedRole;
use crate::model::problem::Problem;

#[derive(Clone, Debug, Default)]
pub struct DesiredRole {
    pub allowance: Option<Allowance>,
    /// That of the schedule role, which is of the grant that allows the function's wires.
    pub of_schedules: Option<Allowance>,
    /// Absent unless the spec has `managedRole`.
    pub wanted: Option<Result<WantedRole, Problem>>,
}
