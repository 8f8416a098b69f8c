//! What a function asks of its account's grants.

use super::Pass;
use crate::api::function::{FunctionSpec, Lifecycle};
use crate::controller::access::Access;
use crate::model::config::Config;
use crate::model::function::{Desired, Live};
use crate::model::grant::{Name, Request};
use crate::model::problem::Problem;

impl Pass<'_> {
    pub(super) fn request<'a>(&'a self, spec: &'a Lifecycle) -> Request<'a> {
        Request::new(&self.object.key.namespace, Name::Function(self.name(spec)))
    }

    /// Holds the spec against the grants. This comes before any call to AWS.
    pub(super) async fn admit(
        &self,
        lifecycle: &Lifecycle,
        spec: &FunctionSpec,
    ) -> Result<Access, Problem> {
        let group = spec.logging_config.as_ref().and_then(|logging| logging.log_group.as_deref());
        let request = Request {
            roles: vec![&spec.role],
            log_group: group.filter(|group| {
                spec.managed_log_group.is_some() && !is_own(group, self.name(lifecycle))
            }),
            ..self.request(lifecycle)
        };
        self.access(lifecycle, &request).await
    }

    /// Code could come to run as the role that the function has now. Returns false if that role is
    /// not granted and the spec is about to replace it: the code must then wait for that.
    pub(super) fn admit_live(
        &self,
        access: &Access,
        lifecycle: &Lifecycle,
        desired: &Desired,
        live: &Live,
    ) -> Result<bool, Problem> {
        let policy = &desired.policy;
        let group =
            desired.managed_log_group().filter(|group| !is_own(group, &desired.location.name));
        let mut request = Request {
            roles: vec![&desired.config.role],
            log_group: group,
            ..self.request(lifecycle)
        };
        access.check(&request)?;

        request.roles.push(&live.config.role);
        let ours =
            live.marks.as_ref().is_ok_and(|marks| marks.owner.as_ref() == Some(&policy.owner));
        match access.check(&request) {
            Err(_) if ours && !policy.ignored.covers("role") => Ok(false),
            verdict => verdict.map(|()| true),
        }
    }
}

/// The group that goes with a function's name needs no grant of its own.
fn is_own(group: &str, function_name: &str) -> bool {
    group == Config::defaults(function_name).logging.group
}
