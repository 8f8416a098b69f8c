//! What a function asks of its account's grants.

use super::Pass;
use crate::api::function::Lifecycle;
use crate::controller::access::Access;
use crate::controller::inputs::Reader;
use crate::controller::object;
use crate::model::config::Config;
use crate::model::grant::{Name, Request};
use crate::model::problem::Problem;
use crate::resolve::Expanded;
use crate::survey::Survey;

impl Pass<'_> {
    pub(super) fn request<'a>(&'a self, spec: &'a Lifecycle) -> Request<'a> {
        Request::new(&self.object.key.namespace, Name::Function(self.name(spec)))
    }

    /// Expands the spec, and holds its values as resolved against the grants. This comes before any
    /// call with the account's credentials.
    pub(super) async fn admit(&self, lifecycle: &Lifecycle) -> Result<(Access, Expanded), Problem> {
        let access = self.access(lifecycle, &self.request(lifecycle)).await?;
        let aws = access.session(&self.context.aws, lifecycle.region.as_deref()).await;
        let reader = Reader { context: self.context, key: self.object.key };
        let expanded = object::expand(&reader, self.object.spec()?, &aws).await?;

        access.check_spec(self.request(lifecycle), &expanded)?;
        Ok((access, expanded))
    }
}

/// `request` has the namespace and the name. `diff` asks the same questions.
impl Access {
    pub fn check_spec(&self, request: Request, expanded: &Expanded) -> Result<(), Problem> {
        let spec = &expanded.spec;
        let logging = spec.logging_config.as_ref().filter(|_| spec.managed_log_group.is_some());
        self.check(&asked(
            request,
            expanded,
            logging.and_then(|logging| logging.log_group.as_deref()),
        ))
    }

    /// Code could come to run as the role that the function has now. If that role is not granted
    /// and the spec is about to replace it, the code is made to wait for that.
    pub fn check_live(
        &self,
        request: Request,
        expanded: &Expanded,
        survey: &mut Survey,
    ) -> Result<(), Problem> {
        let Survey { desired, observed, plan } = survey;
        let Some(live) = &observed.function else { return Ok(()) };
        let policy = &desired.policy;
        let mut request = asked(request, expanded, desired.managed_log_group());
        self.check(&request)?;

        request.live_role = Some(&live.config.role);
        let ours =
            live.marks.as_ref().is_ok_and(|marks| marks.owner.as_ref() == Some(&policy.owner));
        match self.check(&request) {
            Err(_) if ours && !policy.ignored.covers("role") => plan.keep_code_back(),
            verdict => verdict?,
        }
        Ok(())
    }
}

/// A value that is still waited for is not used, and is checked when it has come.
fn asked<'a>(request: Request<'a>, expanded: &'a Expanded, group: Option<&'a str>) -> Request<'a> {
    let is_known = |pointer| expanded.gaps.under(pointer).is_none();
    let (Name::Function(name) | Name::Layer(name)) = request.name;
    // The group that goes with a function's name needs no grant of its own.
    let own = Config::defaults(name).logging.group;
    Request {
        role: is_known("/role").then_some(&expanded.spec.role),
        log_group: group.filter(|group| *group != own && is_known("/loggingConfig")),
        ..request
    }
}
