//! What IAM is asked about a call to a service that triggers functions.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::{
    rights::{Right, pass_role},
    role::SCHEDULER,
};
use crate::{Call, api_gateway, events, rest, scheduler, wire::items, world::Scope};

/// API Gateway sets up the delivery of access logs as its caller.
const LOG_DELIVERY: [&str; 8] = [
    "logs:CreateLogDelivery",
    "logs:GetLogDelivery",
    "logs:UpdateLogDelivery",
    "logs:DeleteLogDelivery",
    "logs:ListLogDeliveries",
    "logs:PutResourcePolicy",
    "logs:DescribeResourcePolicies",
    "logs:DescribeLogGroups",
];

impl Call {
    pub(super) fn of_events(&self, scope: &Scope) -> Vec<Right> {
        let resource = match self.operation {
            "ListRules" | "ListRuleNamesByTarget" => "*".to_owned(),
            _ => events::rule_arn(scope, &self.body, &self.resource),
        };
        let mut rights = vec![Right::new(&format!("events:{}", self.operation), &resource)];
        if !items(&self.body["Tags"]).is_empty() {
            rights.push(Right::new("events:TagResource", &resource));
        }
        let with_roles = items(&self.body["Targets"]).iter().chain([&self.body]);
        rights
            .extend(with_roles.filter_map(|it| pass_role(&it["RoleArn"], "events.amazonaws.com")));
        rights
    }

    pub(super) fn of_scheduler(&self, scope: &Scope) -> Vec<Right> {
        let group = scheduler::group_of(&self.body, &self.query);
        let resource = match self.operation {
            "ListSchedules" => "*".to_owned(),
            _ => scheduler::schedule_arn(scope, group, &self.resource),
        };
        let mut rights = vec![Right::new(&format!("scheduler:{}", self.operation), &resource)];
        rights.extend(pass_role(&self.body["Target"]["RoleArn"], SCHEDULER));
        rights
    }

    pub(super) fn of_notifications(&self, scope: &Scope) -> Vec<Right> {
        let action = format!("s3:{}", self.operation.trim_end_matches("Configuration"));
        vec![Right::new(&action, &format!("arn:{}:s3:::{}", scope.partition(), self.resource))]
    }

    /// The action is the HTTP method, and the resource is the path without its version.
    pub(super) fn of_api_gateway(&self, scope: &Scope) -> Vec<Right> {
        let arn = |path: &str| Scope::new("", &scope.region).arn("apigateway", path);
        let tags_of =
            |it: &str| arn(&format!("/tags/{}", utf8_percent_encode(it, NON_ALPHANUMERIC)));
        let operation = api_gateway::OPERATIONS.iter().find(|it| it.name == self.operation);
        let (method, path) = rest::method_and_path(operation.unwrap().route, &self.labels);
        let path = path.trim_start_matches("/v2");
        let resource = path.strip_prefix("/tags/").map_or_else(|| arn(path), tags_of);

        let mut rights = vec![Right::new(&format!("apigateway:{method}"), &resource)];
        let has_tags = self.body["tags"].as_object().is_some_and(|tags| !tags.is_empty());
        match self.operation {
            "CreateApi" if has_tags => {
                rights.push(Right::new("apigateway:POST", &tags_of(&arn("/v2/apis/*"))));
            }
            "CreateStage" if has_tags => {
                rights.push(Right::new("apigateway:TagResource", &resource));
            }
            _ => {}
        }
        if self.body["accessLogSettings"].is_object() || self.operation == "DeleteAccessLogSettings"
        {
            rights.extend(LOG_DELIVERY.map(|action| Right::new(action, "*")));
        }
        rights
    }
}
