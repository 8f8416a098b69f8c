//! What Lambda finds when it tries a function's execution role.

use super::{denied, lifecycle::Deployment, names::LATEST, settings::is_blank};
use crate::{
    Decision, FakeAws, Permission, Right,
    iam::{
        role::{LAMBDA, Origin, Role},
        store::Reader,
    },
    wire::{Error, Result, text},
    world::{Scope, World},
};

pub const CANNOT_BE_ASSUMED: &str =
    "The role defined for the function cannot be assumed by Lambda.";

/// A role as Lambda sees it, which is `iam_propagation` late.
pub struct ExecutionRole<'a> {
    world: &'a World,
    scope: &'a Scope,
    role: Option<&'a Role>,
}

impl<'a> ExecutionRole<'a> {
    pub fn new(world: &'a World, scope: &'a Scope, arn: &str) -> Self {
        Self { world, scope, role: world.iam.roles.seen(arn, Reader::Services, &world.quirks) }
    }

    /// `source_arn` is the function's, where Lambda names it to the trust policy.
    pub fn can_be_assumed(&self, source_arn: Option<&str>) -> bool {
        self.role.is_some_and(|role| {
            let mut right = Right::new("sts:AssumeRole", &role.arn)
                .with("aws:SourceAccount", &self.scope.account);
            if let Some(arn) = source_arn {
                right = right.with("aws:SourceArn", arn);
            }
            role.trusts(LAMBDA, &right)
        })
    }

    /// Lambda asks for itself and not for the code, so there is no `lambda:SourceFunctionArn`.
    pub fn allows(&self, action: &str, resource: &str) -> bool {
        let Some(role) = self.role else { return false };
        let mut right = Right::new(action, resource)
            .with("aws:RequestedRegion", &self.scope.region)
            .with("aws:PrincipalAccount", role.account())
            .with("aws:PrincipalArn", &role.arn);
        if let Some(owner) = self.owner_of(resource) {
            right = right.with("aws:ResourceAccount", owner);
            if action.starts_with("s3:") {
                right = right.with("s3:ResourceAccount", owner);
            }
        }
        role.decide(&self.world.iam.policies, &right) == Decision::Allowed
    }

    /// The first of these actions that the role may not take. If a test has revoked `permission`,
    /// it may take none of them.
    pub fn first_denied<'b>(
        &self,
        permission: Permission,
        actions: &[&'b str],
        resource: &str,
    ) -> Option<&'b str> {
        let is_revoked = self.role.is_some_and(|role| role.lacks.contains(&permission));
        actions.iter().copied().find(|action| is_revoked || !self.allows(action, resource))
    }

    fn owner_of<'b>(&'b self, resource: &'b str) -> Option<&'b str> {
        match resource.splitn(6, ':').collect::<Vec<_>>()[..] {
            [_, _, "s3", "", "", path] => {
                Some(&self.world.buckets.get(path.split('/').next()?)?.scope.account)
            }
            [_, _, _, _, account, _] => Some(account),
            _ => None,
        }
    }
}

/// Ties `next` to the role that now has its ARN, unless it keeps the tie that `current` has.
///
/// The grant that decrypts the variables is for one RoleId. Changing to another role is known to
/// renew it. Sending the same role or new variables is not, so here it does not.
pub fn bind(world: &World, current: Option<&Deployment>, next: &mut Deployment) {
    let arn = text(&next.settings["Role"]);
    if current.is_some_and(|current| current.settings["Role"] == arn && has_variables(current)) {
        return;
    }
    let roles = &world.iam.roles;
    let role = roles.get(arn).or_else(|| roles.seen(arn, Reader::Services, &world.quirks));
    if let Some(role) = role {
        next.role_id = (role.origin == Origin::CreateRole).then(|| role.id.clone());
    }
}

/// Fails from the moment that the role is deleted, as no client can count on a grace period.
pub fn check_can_start(world: &World, deployment: &Deployment) -> Result<()> {
    let Some(id) = &deployment.role_id else { return Ok(()) };
    let Some(role) = world.iam.roles.get(text(&deployment.settings["Role"])) else {
        return Err(denied(CANNOT_BE_ASSUMED));
    };
    if role.id != *id && has_variables(deployment) {
        let message = "Lambda was unable to decrypt the environment variables because KMS access \
                       was denied. Please check the function's KMS key settings.";
        return Err(Error::new(502, "KMSAccessDeniedException", message));
    }
    Ok(())
}

fn has_variables(deployment: &Deployment) -> bool {
    !is_blank(&deployment.settings["Environment"]["Variables"])
}

impl FakeAws {
    /// The ARN of the role of a published version, or of what `$LATEST` really runs.
    pub fn version_role(&self, function: &str, version: &str) -> Option<String> {
        self.with_lambda(|lambda| {
            let function = lambda.functions.get(function)?;
            let running = match version {
                LATEST => function.running.as_ref()?,
                _ => function.attached.version_at(version)?.running(),
            };
            Some(text(&running.settings["Role"]).to_owned())
        })
    }

    /// False if the version's role, made by CreateRole, is gone, or if it was made again and the
    /// version has variables. It is also false if there is no such version.
    pub fn can_start(&self, function: &str, version: &str) -> bool {
        let world = self.world();
        let region = world.regions.get(&self.scope);
        let function = region.and_then(|region| region.lambda.functions.get(function));
        let deployment = function.and_then(|function| match version {
            LATEST => Some(function.running.as_ref().unwrap_or(&function.shown)),
            _ => Some(function.attached.version_at(version)?.running()),
        });
        deployment.is_some_and(|deployment| check_can_start(&world, deployment).is_ok())
    }
}
