//! What a configuration refers to, none of which exists until a test adds it.
//!
//! Only what a request names is looked up: a function keeps a layer that has since been deleted.

use serde_json::Value;

use super::{
    denied,
    execution_role::{CANNOT_BE_ASSUMED, ExecutionRole},
    invalid,
    settings::is_blank,
};
use crate::{
    FakeAws, Permission,
    wire::{Request, Result, items, text},
    world::{Scope, World},
};

const INTERFACE_ACTIONS: &[&str] =
    &["ec2:CreateNetworkInterface", "ec2:DescribeNetworkInterfaces", "ec2:DeleteNetworkInterface"];

/// `settings` is the configuration as it would be after the request, and `function` is an ARN.
pub fn check(world: &mut World, request: &Request, function: &str, settings: &Value) -> Result<()> {
    check_role(world, request, function, settings)?;
    check_network(world, &request.scope, &request.body["VpcConfig"])?;
    check_layers(world, &request.scope, items(&request.body["Layers"]))
}

fn check_role(world: &World, request: &Request, function: &str, settings: &Value) -> Result<()> {
    let sent = |member: &str| !request.body[member].is_null();
    let in_vpc = !is_blank(&settings["VpcConfig"]["SubnetIds"]);
    let target = text(&settings["DeadLetterConfig"]["TargetArn"]);
    let needs_network = in_vpc && (sent("Role") || sent("VpcConfig"));
    let needs_target = !target.is_empty() && (sent("Role") || sent("DeadLetterConfig"));
    if !(sent("Role") || needs_network || needs_target) {
        return Ok(());
    }

    let arn = text(&settings["Role"]);
    if arn.split(':').nth(4) != Some(&request.scope.account) {
        return Err(denied("Cross-account pass role is not allowed."));
    }
    let role = ExecutionRole::new(world, &request.scope, arn);
    // A trust policy that asks for `aws:SourceArn` is reported to fail in a VPC.
    if !role.can_be_assumed((!needs_network).then_some(function)) {
        return Err(invalid(CANNOT_BE_ASSUMED));
    }
    if needs_network {
        check_calls(&role, Permission::NetworkInterfaces, INTERFACE_ACTIONS, "*")?;
    }
    if needs_target {
        let action = if target.contains(":sns:") { "sns:Publish" } else { "sqs:SendMessage" };
        check_calls(&role, Permission::DeadLetters, &[action], target)?;
    }
    Ok(())
}

fn check_calls(
    role: &ExecutionRole,
    permission: Permission,
    actions: &[&str],
    resource: &str,
) -> Result<()> {
    let Some(action) = role.first_denied(permission, actions, resource) else { return Ok(()) };
    let (service, call) = action.split_once(':').unwrap();
    Err(invalid(format!(
        "The provided execution role does not have permissions to call {call} on {}",
        service.to_uppercase()
    )))
}

fn check_network(world: &mut World, scope: &Scope, vpc: &Value) -> Result<()> {
    let lambda = &world.region(scope).lambda;
    let ids = |member: &str| items(&vpc[member]).iter().map(text);
    if let Some(id) = ids("SecurityGroupIds").find(|id| !lambda.security_groups.contains(*id)) {
        return Err(invalid(format!(
            "Error occurred while DescribeSecurityGroups. EC2 Error Code: InvalidGroup.NotFound. \
             EC2 Error Message: The security group '{id}' does not exist"
        )));
    }
    if let Some(id) = ids("SubnetIds").find(|id| !lambda.subnets.contains(*id)) {
        return Err(invalid(format!(
            "Error occurred while DescribeSubnets. EC2 Error Code: InvalidSubnetID.NotFound. EC2 \
             Error Message: The subnet ID '{id}' does not exist"
        )));
    }
    Ok(())
}

fn check_layers(world: &World, scope: &Scope, arns: &[Value]) -> Result<()> {
    if arns.len() > 5 {
        return Err(invalid("Cannot reference more than 5 layers."));
    }
    let arns: Vec<_> = arns.iter().map(text).collect();
    let layer_of = |arn: &str| arn.rsplit_once(':').map(|(layer, _)| layer.to_owned());
    for (index, arn) in arns.iter().enumerate() {
        if arn.split(':').nth(3) != Some(&scope.region) {
            return Err(invalid(format!(
                "Layers are not in the same region as the function. Layers are expected to be in \
                 region {}.",
                scope.region
            )));
        }
        if world.layers.get(*arn).is_none_or(|layer| layer.deleted) {
            return Err(invalid(format!("Layer version {arn} does not exist.")));
        }
        if let Some(other) = arns[..index].iter().find(|a| layer_of(a) == layer_of(arn)) {
            return Err(invalid(format!(
                "Two different versions of the same layer are not allowed to be referenced in the \
                 same function. {other} and {arn} are versions of the same layer."
            )));
        }
    }
    Ok(())
}

impl FakeAws {
    pub fn add_subnet(&self, id: &str) {
        self.with_lambda(|lambda| lambda.subnets.insert(id.to_owned()));
    }

    pub fn add_security_group(&self, id: &str) {
        self.with_lambda(|lambda| lambda.security_groups.insert(id.to_owned()));
    }
}
