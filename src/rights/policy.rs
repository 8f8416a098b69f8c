//! The policies that say what a role may do.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::actions::{self, On};
use crate::model::arn;
use crate::model::attachment::Kind;
use crate::model::right::{LAMBDA, SCHEDULER};
use crate::model::role::name::{PATH, PREFIX};
use crate::model::wire::kind::WireKind;

/// The start of the names of the operator's own role, of those of `AWSAccount`s, and of the queues
/// of notices.
pub const OPERATOR_ROLE: &str = "lambda-operator";

const EVENTS_QUEUES: &str = "EventsQueues";

/// What a policy is confined to. A statement with an empty list is left out.
pub struct Scope<'a> {
    pub partition: &'a str,
    pub account: &'a str,
    /// The operator's own role, if it has been named.
    pub operator_role: Option<&'a str>,
    pub role_prefixes: &'a [String],
    pub buckets: &'a [String],
    /// Each is the id of a key of the account, or an ARN.
    pub keys: &'a [String],
    pub log_group_prefixes: &'a [String],
    /// How the rules and schedules start that a spec names itself.
    pub rule_prefixes: &'a [String],
    /// The buckets whose notifications may be set.
    pub notifying_buckets: &'a [String],
}

struct Statement {
    id: &'static str,
    actions: BTreeSet<&'static str>,
    resources: Vec<String>,
}

/// Returns the policy of the operator's own role, which is also that of an `AWSAccount`'s.
pub fn operator(scope: &Scope) -> Value {
    document(statements(scope), LAMBDA)
}

/// Returns the policy for `diff`, `import`, `digest` and `doctor`.
pub fn read_only(scope: &Scope) -> Value {
    let mut statements = statements(scope);
    statements.extend(of_triggers(scope));
    let unused = [EVENTS_QUEUES, "Rules", "Schedules", "AccessLogsOfApis"];
    statements.retain(|statement| !unused.contains(&statement.id));
    statements.push(statement("ReadManagedRoles", &[actions::READ_ROLE], scope.managed_roles()));
    for statement in &mut statements {
        statement.actions.retain(|action| actions::only_reads(action));
    }
    document(statements, LAMBDA)
}

/// Returns what the operator's role, or an `AWSAccount`'s, needs besides for wires and HTTP APIs.
pub fn triggers(scope: &Scope) -> Value {
    document(of_triggers(scope), SCHEDULER)
}

fn of_triggers(scope: &Scope) -> Vec<Statement> {
    use actions::{ACCESS_LOGS, API_GATEWAY, LIST_SCHEDULES, PASS_ROLE, TAG_API, of_wire};
    let Scope { partition, account, .. } = scope;
    let everything = || ["*".to_owned()];
    let prefixes = || scope.rule_prefixes.iter().map(String::as_str).chain([PREFIX]);
    let rules = |start| ["", "*/"].map(|bus| scope.own("events", &format!("rule/{bus}{start}*")));
    let schedules = |start| scope.own("scheduler", &format!("schedule/*/{start}*"));
    let role = |start| format!("arn:{partition}:iam::{account}:role/{start}*");
    let [managed_roles, _] = scope.managed_roles();
    let bucket = |name| format!("arn:{partition}:s3:::{name}");
    let path = |path| format!("arn:{partition}:apigateway:*::/{path}");
    let mut reads = [of_wire(WireKind::Rule), of_wire(WireKind::Schedule), LIST_SCHEDULES].concat();
    reads.retain(|action| actions::only_reads(action));
    vec![
        statement("ReadRulesAndSchedules", &[&reads], everything()),
        statement("Rules", &[of_wire(WireKind::Rule)], prefixes().flat_map(rules)),
        statement("Schedules", &[of_wire(WireKind::Schedule)], prefixes().map(schedules)),
        statement(
            "PassRolesToScheduler",
            &[PASS_ROLE],
            scope.role_prefixes.iter().map(role).chain([managed_roles]),
        ),
        statement("SubscriptionsInAnyAccount", &[of_wire(WireKind::Subscription)], everything()),
        statement(
            "BucketNotifications",
            &[of_wire(WireKind::Notification)],
            scope.notifying_buckets.iter().map(bucket),
        ),
        statement(
            "HttpApis",
            &[API_GATEWAY],
            ["apis", "apis/*", "domainnames/*/apimappings*"].map(path),
        ),
        statement("TagsOfApis", &[TAG_API], [path("tags/*")]),
        statement("AccessLogsOfApis", &[ACCESS_LOGS], everything()),
    ]
}

pub fn with_version(statements: Vec<Value>) -> Value {
    json!({"Version": "2012-10-17", "Statement": Value::Array(statements)})
}

fn statements(scope: &Scope) -> Vec<Statement> {
    let mut all = on_what_it_makes(scope);
    all.extend(on_what_a_spec_names(scope));
    let iam = |account| format!("arn:{}:iam::{account}:role/{OPERATOR_ROLE}", scope.partition);
    let is_here = |role: &&str| arn::account_id(role) == Some(scope.account);
    let named = scope.operator_role.filter(is_here).map(String::from);
    let checked = named.into_iter().chain([iam(scope.account) + "*"]);
    all.extend([
        statement(
            "AssumeAccountRoles",
            &[actions::ASSUME, actions::TAG_SESSION],
            [iam("*") + "-*"],
        ),
        statement(
            EVENTS_QUEUES,
            &[actions::NOTICES],
            [scope.own("sqs", &format!("{OPERATOR_ROLE}*"))],
        ),
        statement("DoctorChecksTheseRights", &[actions::DOCTOR], checked),
    ]);
    all
}

fn on_what_it_makes(scope: &Scope) -> Vec<Statement> {
    use actions::{
        ALARM_HISTORY, ALARMS, ANALYSIS, CREATE_MAPPING, DELETE, DELETE_LAYER, DELETE_LOG_GROUP,
        FUNCTION, LIST_LAYER, LIST_LOG_GROUPS, LIST_MAPPINGS, LIST_USES, PUBLISH, PUBLISH_LAYER,
        SMOKE_TEST, SWEEP,
    };
    let lambda = |resource| [scope.own("lambda", resource)];
    let everything = || ["*".to_owned()];
    let of_function = attachments_on(&[On::Function, On::Alias, On::Version]);
    let of_layer = attachments_on(&[On::LayerVersion]);
    let prefixes = scope.log_group_prefixes.iter();
    vec![
        statement(
            "Functions",
            &[FUNCTION, DELETE, PUBLISH, LIST_USES, &of_function],
            lambda("function:*"),
        ),
        statement("SmokeTestsOfVersions", &[SMOKE_TEST], lambda("function:*:*")),
        statement(
            "CompositeAlarmsAndMetricsNeedEveryResource",
            &[ALARMS, ALARM_HISTORY, ANALYSIS],
            everything(),
        ),
        statement("CreateAndListMappings", &[CREATE_MAPPING, LIST_MAPPINGS], everything()),
        statement("Mappings", &[&attachments_on(&[On::Mapping])], lambda("event-source-mapping:*")),
        statement("PublishLayers", &[PUBLISH_LAYER, DELETE_LAYER, &of_layer], lambda("layer:*")),
        statement(
            "ListFunctionsLayersAndLogGroups",
            &[SWEEP, LIST_LAYER, LIST_LOG_GROUPS],
            everything(),
        ),
        statement(
            "ManagedLogGroups",
            &[DELETE_LOG_GROUP, &attachments_on(&[On::LogGroup])],
            prefixes.map(|prefix| scope.own("logs", &format!("log-group:{prefix}*"))),
        ),
    ]
}

fn on_what_a_spec_names(scope: &Scope) -> Vec<Statement> {
    use actions::{
        BUCKET, CAPACITY_PROVIDER, EFS, IMAGE, KEY_OF_LOGS, KEY_OF_VARIABLES, KEY_OF_ZIP, NETWORK,
        PASS_ROLE, RUNTIME_ALIAS, RUNTIME_VERSION, S3_FILES, SIGNING_CONFIG, USE_LAYER, ZIP,
    };
    let Scope { partition, account, .. } = scope;
    // Another account must share such a thing too, in the thing's own policy.
    let shared = |service, resource| [format!("arn:{partition}:{service}:*:*:{resource}")];
    let role = |prefix| format!("arn:{partition}:iam::{account}:role/{prefix}*");
    let bucket = |name| ["", "/*"].map(|end| format!("arn:{partition}:s3:::{name}{end}"));
    let key = |key: &String| {
        if key.starts_with("arn:") { key.clone() } else { scope.own("kms", &format!("key/{key}")) }
    };
    vec![
        statement("PassExecutionRoles", &[PASS_ROLE], scope.role_prefixes.iter().map(role)),
        statement("Zips", &[ZIP, BUCKET], scope.buckets.iter().flat_map(bucket)),
        statement("Images", &[IMAGE], shared("ecr", "repository/*")),
        statement("UseLayers", &[USE_LAYER], shared("lambda", "layer:*:*")),
        statement("UseRuntimes", &[RUNTIME_ALIAS, RUNTIME_VERSION], shared("lambda", "runtime/*")),
        statement(
            "UseSigningConfigsAndCapacityProviders",
            &[SIGNING_CONFIG, CAPACITY_PROVIDER],
            ["code-signing-config:*", "capacity-provider:*"].map(|it| scope.own("lambda", it)),
        ),
        statement("LambdaChecksNetworksAsTheCaller", &[NETWORK, EFS, S3_FILES], ["*".into()]),
        statement(
            "YourOwnKeys",
            &[KEY_OF_VARIABLES, KEY_OF_ZIP, KEY_OF_LOGS],
            scope.keys.iter().map(key),
        ),
    ]
}

impl Scope<'_> {
    /// Returns an ARN in any region of the account.
    pub(super) fn own(&self, service: &str, resource: &str) -> String {
        format!("arn:{}:{service}:*:{}:{resource}", self.partition, self.account)
    }

    /// Returns the managed roles, and then how IAM names one that does not exist: without a path.
    pub(super) fn managed_roles(&self) -> [String; 2] {
        let Self { partition, account, .. } = self;
        [PATH, "/"].map(|path| format!("arn:{partition}:iam::{account}:role{path}{PREFIX}*"))
    }
}

fn attachments_on(resources: &[On]) -> Vec<&'static str> {
    let matching = Kind::all().map(actions::of).filter(|(on, _)| resources.contains(on));
    matching.flat_map(|(_, actions)| actions).copied().collect()
}

fn statement(
    id: &'static str,
    actions: &[&[&'static str]],
    resources: impl IntoIterator<Item = String>,
) -> Statement {
    let resources = BTreeSet::from_iter(resources).into_iter().collect();
    Statement { id, actions: actions.concat().into_iter().collect(), resources }
}

/// `passed_to` is the service that the roles in it may be passed to.
fn document(mut statements: Vec<Statement>, passed_to: &str) -> Value {
    statements.retain(|statement| !statement.actions.is_empty() && !statement.resources.is_empty());
    let to_json = |Statement { id, actions, resources }| {
        let resource =
            if let [only] = resources.as_slice() { json!(only) } else { json!(resources) };
        let mut statement =
            json!({"Sid": id, "Effect": "Allow", "Action": actions, "Resource": resource});
        if let Some(members) = statement.as_object_mut()
            && actions.contains("iam:PassRole")
        {
            let condition = json!({"StringEquals": {"iam:PassedToService": passed_to}});
            members.insert("Condition".into(), condition);
        }
        statement
    };
    with_version(statements.into_iter().map(to_json).collect())
}
