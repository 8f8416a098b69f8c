//! Judges, at every call, whether all that gets traffic has the rights that it needs.
//!
//! A version says what its code needs in its description: "needs" and the names of tables.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use fake_aws::{Decision, FakeAws, Right, decide};
use serde_json::{Value, json};
use testkit::{inline, managed, reading, table, with};
use tokio::time::Instant;

/// A little less than Lambda may take over network interfaces, as a status has whole seconds.
const NETWORK_CLEAN_UP: Duration = Duration::from_secs(20 * 60 - 2);

/// A spec whose code needs these tables, and whose role gives them.
pub fn needing(tables: &[&str]) -> Value {
    let description = json!({"description": format!("needs {}", tables.join(" "))});
    managed(with(inline("one"), description), reading(tables))
}

#[derive(Clone, Default)]
pub struct OutageReferee {
    /// With its status an object loses its claims, and so leaves a mapping that it no longer names.
    pub ignores_mappings: bool,
    /// The queues that each role has been able to read for a mapping.
    polled: BTreeSet<(String, String)>,
    /// When each role last served something in a VPC.
    in_a_network: BTreeMap<String, Instant>,
}

impl OutageReferee {
    /// Returns what the function `fn` lacks.
    pub fn lacks(&mut self, aws: &FakeAws) -> Vec<String> {
        let mut needs = Vec::new();
        let serving = serving(aws);
        for config in &serving {
            let role = text(&config["Role"]);
            needs.extend(needs_of(config).into_iter().map(|right| (role.clone(), right)));
            if config["VpcConfig"]["SubnetIds"][0].is_string() {
                self.in_a_network.insert(role, Instant::now());
            }
        }
        self.in_a_network.retain(|_, at| at.elapsed() < NETWORK_CLEAN_UP);
        let to_clean_up = Right::new("ec2:DeleteNetworkInterface", "*");
        needs.extend(self.in_a_network.keys().map(|role| (role.clone(), to_clean_up.clone())));

        let queues = aws.mappings("fn").into_iter().map(|it| text(&it["EventSourceArn"]));
        let roles = serving.first().map(|config| text(&config["Role"]));
        let polls = queues.filter_map(|queue| Some((roles.clone()?, queue)));
        let had = std::mem::take(&mut self.polled);
        for (role, queue) in polls.filter(|_| !self.ignores_mappings) {
            let right = Right::new("sqs:ReceiveMessage", &queue);
            if had.contains(&(role.clone(), queue.clone())) || has(aws, &role, &right) {
                self.polled.insert((role.clone(), queue));
                needs.push((role, right));
            }
        }
        needs.retain(|(role, right)| !has(aws, role, right));
        let describe = |(role, right): &(String, Right)| {
            format!("{role} lacks {} on {}, which is in use", right.action, right.resource)
        };
        needs.iter().map(describe).collect()
    }
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

/// The configuration of each version of the alias `live`, the main one first, and of `$LATEST`.
fn serving(aws: &FakeAws) -> Vec<Value> {
    let alias = aws.alias("fn", "live").unwrap_or_default();
    let weights = alias["RoutingConfig"]["AdditionalVersionWeights"].as_object();
    let weighted = weights.into_iter().flatten().map(|(version, _)| version.as_str());
    let versions = alias["FunctionVersion"].as_str().into_iter().chain(weighted);
    versions.filter_map(|version| aws.version("fn", version)).chain(aws.running("fn")).collect()
}

fn needs_of(config: &Value) -> Vec<Right> {
    let description = text(&config["Description"]);
    let tables = description.split(" [").next().unwrap().split_whitespace().skip(1);
    let mut rights: Vec<_> = tables.map(|it| Right::new("dynamodb:GetItem", &table(it))).collect();
    let group = text(&config["LoggingConfig"]["LogGroup"]);
    let stream = format!("arn:aws:logs:eu-west-1:111122223333:log-group:{group}:log-stream:one");
    rights.push(Right::new("logs:PutLogEvents", &stream));
    if let Some(target) = config["DeadLetterConfig"]["TargetArn"].as_str() {
        rights.push(Right::new("sqs:SendMessage", target));
    }
    rights
}

/// It must hold both as services see the role now, and as they will once they have caught up.
fn has(aws: &FakeAws, role: &str, right: &Right) -> bool {
    let will_have = || {
        let policy = aws.role(role).unwrap_or_default()["Policies"]["lambda-operator"].take();
        !policy.is_null() && decide(&policy, "", right) == Decision::Allowed
    };
    !role.contains("/lambda-operator/") || (aws.role_allows(role, right) && will_have())
}
