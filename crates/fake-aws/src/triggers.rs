//! Everything in other services that points at a function, and whether it would be let in.

use serde_json::Value;

use crate::{
    Decision, FakeAws, Right, Service,
    arn::Arn,
    lambda, s3, scheduler,
    wire::{items, listed, text},
    world::{Scope, World},
};

/// The Regions that an account must enable.
const OPT_IN_REGIONS: &str = "af-south-1 ap-east-1 ap-east-2 ap-south-2 ap-southeast-3 \
    ap-southeast-4 ap-southeast-5 ap-southeast-6 ap-southeast-7 ca-west-1 eu-central-2 eu-south-1 \
    eu-south-2 il-central-1 me-central-1 me-south-1 mx-central-1";

/// A rule's target, a schedule, a subscription, a bucket's entry or a route.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Trigger {
    pub service: Service,
    /// The ARN of a rule, schedule or topic, `BUCKET PREFIX*SUFFIX`, or `APIID ROUTEKEY`.
    pub source: String,
    pub qualifier: Option<String>,
    /// The function or alias exists, and its own policy lets this source in. For a schedule, its
    /// role counts in place of the policy.
    pub is_permitted: bool,
}

impl FakeAws {
    /// The triggers of a function and of its aliases, whether or not it exists, sorted. Their
    /// sources may be in any account and Region.
    pub fn triggers_of(&self, function_name: &str) -> Vec<Trigger> {
        let world = self.world();
        let function = self.scope.arn("lambda", &format!("function:{function_name}"));
        let mut search = Search { world: &world, function, found: Vec::new() };
        for (scope, region) in &world.regions {
            region.rules.views().for_each(|rule| search.rule(&rule));
            region.scheduler.views().for_each(|schedule| search.schedule(scope, schedule));
            for (id, api) in &region.api_gateway.apis {
                api.functions().for_each(|(key, target)| search.route(scope, id, key, target));
            }
        }
        world.subscriptions.views().for_each(|subscription| search.subscription(&subscription));
        for (name, bucket) in &world.buckets {
            bucket.entries().iter().for_each(|entry| search.entry(name, entry));
        }
        search.found.sort();
        search.found
    }
}

struct Search<'a> {
    world: &'a World,
    /// Its unqualified ARN.
    function: String,
    found: Vec<Trigger>,
}

impl Search<'_> {
    /// EventBridge sends no `aws:SourceAccount`, so a condition on that shuts it out.
    fn rule(&mut self, rule: &Value) {
        let source = text(&rule["Arn"]);
        for target in items(&rule["Targets"]).iter().map(|target| text(&target["Arn"])) {
            self.note(Service::Events, source, target, |world| {
                lambda::admits(world, target, "events.amazonaws.com", &[("aws:SourceArn", source)])
            });
        }
    }

    fn schedule(&mut self, scope: &Scope, schedule: &Value) {
        let target = text(&schedule["Target"]["Arn"]);
        self.note(Service::Scheduler, text(&schedule["Arn"]), target, |world| {
            let Some(role) = world.iam.roles.get(text(&schedule["Target"]["RoleArn"])) else {
                return false;
            };
            let function = Arn::parse(target).unwrap();
            let right = Right::new("lambda:InvokeFunction", target)
                .with("aws:RequestedRegion", function.region)
                .with("aws:ResourceAccount", function.account)
                .with("aws:PrincipalAccount", role.account())
                .with("aws:PrincipalArn", &role.arn);
            lambda::statements_of(world, target).is_some()
                && scheduler::can_assume(role, scope, text(&schedule["GroupName"]))
                && role.decide(&world.iam.policies, &right) == Decision::Allowed
        });
    }

    fn subscription(&mut self, subscription: &Value) {
        let source = text(&subscription["TopicArn"]);
        let target = text(&subscription["Endpoint"]);
        self.note(Service::Sns, source, target, |world| {
            let [topic, function] = [source, target].map(|arn| Arn::parse(arn).unwrap());
            let principal =
                if topic.region != function.region && listed(OPT_IN_REGIONS, topic.region) {
                    format!("sns.{}.amazonaws.com", topic.region)
                } else {
                    "sns.amazonaws.com".to_owned()
                };
            let context = [("aws:SourceArn", source), ("aws:SourceAccount", topic.account)];
            lambda::admits(world, target, &principal, &context)
        });
    }

    fn entry(&mut self, bucket: &str, entry: &Value) {
        let source = format!("{bucket} {}*{}", text(&entry["Prefix"]), text(&entry["Suffix"]));
        let target = text(&entry["Arn"]);
        self.note(Service::S3, &source, target, |world| {
            s3::notifications::may_invoke(world, bucket, target)
        });
    }

    /// A request names its own method, so a route for `ANY` must be let in with each.
    fn route(&mut self, scope: &Scope, api: &str, key: &str, target: &str) {
        let (methods, path) = match key.split_once(' ') {
            Some(("ANY", path)) => ("GET POST PUT PATCH DELETE HEAD OPTIONS", path),
            other => other.unwrap_or((key, "")),
        };
        self.note(Service::ApiGateway, &format!("{api} {key}"), target, |world| {
            methods.split(' ').all(|method| {
                let source = scope.arn("execute-api", &format!("{api}/$default/{method}{path}"));
                let context = [("aws:SourceArn", &*source), ("aws:SourceAccount", &scope.account)];
                lambda::admits(world, target, "apigateway.amazonaws.com", &context)
            })
        });
    }

    /// Adds a trigger if `target` is the ARN of the function, with or without a qualifier.
    fn note(
        &mut self,
        service: Service,
        source: &str,
        target: &str,
        judge: impl Fn(&World) -> bool,
    ) {
        let Some(rest) = target.strip_prefix(&self.function) else { return };
        let qualifier = rest.strip_prefix(':').map(str::to_owned);
        if rest.is_empty() || qualifier.is_some() {
            let is_permitted = judge(self.world);
            self.found.push(Trigger {
                service,
                source: source.to_owned(),
                qualifier,
                is_permitted,
            });
        }
    }
}
