//! The JSON of a managed role's two documents: its inline policy and its trust policy.
//!
//! The `Sid` of each statement that the operator writes is its *mark*: a hash of what the statement
//! says. So even with the status lost, a right that an older version may need is told from one that
//! someone has added. Marks are stored in AWS, so their format cannot change.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::rights::{self, Caseless, Condition, Rights, items};
use crate::api::role::Effect;
use crate::limits::ROLE_RIGHTS;
use crate::model::digest::Digest;
use crate::model::right::{LAMBDA, SCHEDULER};

/// The name of the one inline policy.
pub const POLICY_NAME: &str = "lambda-operator";

/// IAM's limit on all inline policies of a role together.
pub const MAX_CHARACTERS: usize = 10_240;

const VERSION: &str = "2012-10-17";

/// An inline policy, by what it means.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Document {
    pub rights: Rights,
    /// Those of the rights that stand in a statement with a valid mark.
    pub marked: Rights,
    /// It says something that rights cannot express, such as `NotAction`.
    pub is_foreign: bool,
}

/// Actions that are allowed or denied on the same resources, under the same condition.
pub struct Statement<'a> {
    pub effect: Effect,
    pub actions: BTreeSet<&'a Caseless>,
    pub resources: BTreeSet<&'a str>,
    pub condition: &'a Condition,
}

impl Document {
    pub fn of(rights: Rights) -> Self {
        Self { marked: rights.clone(), rights, is_foreign: false }
    }

    pub fn parse(text: &str) -> Self {
        let json: Value = serde_json::from_str(text).unwrap_or_default();
        let is_foreign = json.get("Version").is_none_or(|version| version != VERSION);
        let mut document = Self { is_foreign, ..Self::default() };
        for statement in items(json.get("Statement").unwrap_or(&Value::Null)) {
            let room = ROLE_RIGHTS.saturating_sub(document.rights.len());
            let Some(rights) = parse_statement(statement, room) else {
                document.is_foreign = true;
                continue;
            };
            let sid = statement.get("Sid").and_then(Value::as_str);
            if statements(&rights).first().map(Statement::mark).as_deref() == sid {
                document.marked.extend(rights.iter().cloned());
            }
            document.rights.extend(rights);
        }
        document
    }

    /// Whether it says exactly this.
    pub fn means(&self, rights: &Rights) -> bool {
        !self.is_foreign && self.rights == *rights
    }
}

/// Right by right, a long condition would be repeated thousands of times.
impl fmt::Debug for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&render(&self.rights))
    }
}

/// Returns `None` for a statement that the operator would never write, or that has more rights than
/// there is `room` for.
fn parse_statement(statement: &Value, room: usize) -> Option<Rights> {
    let members = statement.as_object()?;
    let known = ["Sid", "Effect", "Action", "Resource", "Condition"];
    if members.keys().any(|name| !known.contains(&name.as_str())) {
        return None;
    }
    let texts = |name| -> Option<Vec<&str>> {
        items(members.get(name)?).iter().map(Value::as_str).collect()
    };
    let (actions, resources) = texts("Action").zip(texts("Resource"))?;
    let effect = Effect::deserialize(members.get("Effect")?).ok()?;
    let condition =
        members.get("Condition").map_or(Some(Condition::default()), Condition::parse)?;
    (actions.len() * resources.len() <= room)
        .then(|| rights::of_statement(effect, actions, resources, condition))
}

/// Groups rights into statements. Resources that have the same actions share one.
pub fn statements(rights: &Rights) -> Vec<Statement<'_>> {
    let mut by_resource: BTreeMap<_, BTreeSet<&Caseless>> = BTreeMap::new();
    for right in rights {
        let scope = (right.effect, &*right.condition, &*right.resource);
        by_resource.entry(scope).or_default().insert(&right.action);
    }
    let mut by_actions: BTreeMap<_, BTreeSet<&str>> = BTreeMap::new();
    for ((effect, condition, resource), actions) in by_resource {
        by_actions.entry((effect, actions, condition)).or_default().insert(resource);
    }
    let statement = |((effect, actions, condition), resources)| Statement {
        effect,
        actions,
        resources,
        condition,
    };
    by_actions.into_iter().map(statement).collect()
}

/// Returns the document that IAM is sent.
pub fn render(rights: &Rights) -> String {
    let statements: Vec<_> = statements(rights).iter().map(Statement::to_json).collect();
    json!({"Version": VERSION, "Statement": statements}).to_string()
}

/// Returns a short text that is the same for equal rights, in every release.
pub fn hash(rights: &Rights) -> String {
    Digest::of(statements(rights).iter().map(Statement::mark).collect::<String>()).short(12)
}

impl Statement<'_> {
    fn mark(&self) -> String {
        let actions: Vec<_> = self.actions.iter().map(|it| it.as_str().to_lowercase()).collect();
        let content = json!([self.effect, actions, self.resources, self.condition.to_json()]);
        format!("Lfn{}", Digest::of(content.to_string()).short(12))
    }

    fn to_json(&self) -> Value {
        let actions: Vec<_> = self.actions.iter().map(|action| action.as_str()).collect();
        let mut members = Map::from_iter([
            ("Sid".into(), json!(self.mark())),
            ("Effect".into(), json!(self.effect)),
            ("Action".into(), json!(actions)),
            ("Resource".into(), json!(self.resources)),
        ]);
        if !self.condition.is_empty() {
            members.insert("Condition".into(), self.condition.to_json());
        }
        members.into()
    }
}

/// The one service that may assume a managed role.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Trusted {
    Lambda,
    Scheduler { account_id: String },
}

impl Trusted {
    /// Returns the trust policy. Lambda's has no condition, as Lambda cannot create a function in a
    /// VPC with a role that has one on `aws:SourceArn`.
    pub fn policy(&self) -> Value {
        let statement = match self {
            Self::Lambda => json!({
                "Effect": "Allow", "Principal": {"Service": LAMBDA}, "Action": "sts:AssumeRole",
            }),
            Self::Scheduler { account_id } => json!({
                "Effect": "Allow", "Principal": {"Service": SCHEDULER}, "Action": "sts:AssumeRole",
                "Condition": {"StringEquals": {"aws:SourceAccount": account_id}},
            }),
        };
        json!({"Version": VERSION, "Statement": [statement]})
    }

    /// Returns `None` for a trust policy that means anything but what [`Self::policy`] gives.
    pub fn parse(text: &str, account_id: &str) -> Option<Self> {
        let json = plain(serde_json::from_str(text).ok()?);
        let all = [Self::Lambda, Self::Scheduler { account_id: account_id.into() }];
        all.into_iter().find(|trusted| plain(trusted.policy()) == json)
    }
}

/// Drops labels, and puts the item of a list of one in its place.
fn plain(value: Value) -> Value {
    match value {
        Value::Object(members) => (members.into_iter())
            .filter(|(name, _)| name != "Sid" && name != "Id")
            .map(|(name, member)| (name, plain(member)))
            .collect(),
        Value::Array(mut items) if items.len() == 1 => plain(items.remove(0)),
        Value::Null | Value::Bool(_) | Value::Number(_) | Value::String(_) | Value::Array(_) => {
            value
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn policy(statements: &Value) -> Document {
        Document::parse(&json!({"Version": VERSION, "Statement": statements}).to_string())
    }

    #[test]
    fn documents_are_compared_by_meaning() {
        let condition = |value| json!({"Bool": {"aws:SecureTransport": value}});
        let one = policy(&json!({
            "Effect": "Allow", "Action": ["a:X", "a:Y"], "Resource": "*",
            "Condition": condition(json!(true)),
        }));
        let split = ["A:y", "a:X"].map(|action| {
            json!({
                "Condition": condition(json!(["true"])),
                "Resource": ["*"], "Action": action, "Effect": "Allow", "Sid": "Any",
            })
        });
        assert!(one.rights.len() == 2 && policy(&json!(split)).means(&one.rights));

        let negated = json!({"Effect": "Allow", "NotAction": "a:X", "Resource": "*"});
        assert!(!policy(&negated).means(&Rights::new()));
    }

    #[test]
    fn a_mark_is_the_same_in_every_release_and_an_edit_breaks_it() {
        let rights = rights::of_statement(Effect::Allow, ["a:X"], ["*"], Condition::default());
        let text = render(&rights);
        assert!(text.contains(r#""Sid":"Lfnb79d852c09a2""#), "{text}");
        assert_eq!(Document::parse(&text).marked, rights);
        assert_eq!(Document::parse(&text.replace("a:X", "a:*")).marked, Rights::new());
    }

    #[test]
    fn trust_is_compared_by_meaning() {
        let with = |services: Value| {
            let statement = json!({
                "Action": ["sts:AssumeRole"], "Principal": {"Service": services},
                "Sid": "", "Effect": "Allow",
            });
            let text = json!({"Statement": statement, "Version": VERSION}).to_string();
            Trusted::parse(&text, "111122223333") == Some(Trusted::Lambda)
        };
        assert!(with(json!([LAMBDA])) && !with(json!([LAMBDA, "ec2.amazonaws.com"])));
    }

    proptest! {
        #![proptest_config(crate::seeded(300))]

        #[test]
        fn rights_come_back_from_their_document_with_their_marks(
            parts in prop::collection::vec((any::<bool>(), "[ab]:[xX*]", "[r*]", "[cd]?"), 1..12),
        ) {
            let mut rights = Rights::new();
            for (allows, action, resource, value) in &parts {
                let effect = if *allows { Effect::Allow } else { Effect::Deny };
                let condition = match value.as_str() {
                    "" => Condition::default(),
                    value => Condition::one("StringEquals", "key", value),
                };
                rights.extend(rights::of_statement(effect, [&**action], [&**resource], condition));
            }
            prop_assert_eq!(Document::parse(&render(&rights)), Document::of(rights));
        }
    }
}
