//! The statement that lets a wire invoke its function, and the way back from it to the wire.

use super::id::{DEFAULT, WireId};
use super::kind::WireKind;
use crate::api::permission::Permission;
use crate::api::status::Location;
use crate::model::arn::Arn;
use crate::model::attachment::{Key, Kind};
use crate::model::digest::Digest;
use crate::model::grant::matches;
use crate::model::partition;
use crate::model::permission::{INVOKE, generated_id};

/// Starts the id of each statement that the operator adds for a wire. It is stored in AWS.
pub const STATEMENT_MARK: &str = "lambda-operator-trigger-";

pub fn is_statement_of_a_wire(key: &Key) -> bool {
    key.kind == Kind::Permission && key.name.starts_with(STATEMENT_MARK)
}

/// The regions that every account has. SNS has a principal of its own in each of the others.
const ENABLED_BY_DEFAULT: &str = "ap-northeast-1 ap-northeast-2 ap-northeast-3 ap-south-1 \
    ap-southeast-1 ap-southeast-2 ca-central-1 eu-central-1 eu-north-1 eu-west-1 eu-west-2 \
    eu-west-3 sa-east-1 us-east-1 us-east-2 us-west-1 us-west-2";

/// Returns the narrowest statement for a wire. A schedule needs none.
pub fn needed(function: &Location, wire: WireId) -> Option<Permission> {
    let (service, source_arn) = match wire {
        WireId::Schedule { .. } => return None,
        WireId::Rule { bus, name } => ("events".into(), rule_arn(function, bus, name)),
        WireId::Subscription { topic } => (sns_for(function, topic), topic.into()),
        WireId::Notification { bucket, .. } => ("s3".into(), bucket_arn(function, bucket)),
        WireId::Route { api, shape } => {
            let requests = format!("{api}/*/{}", requests_of(shape));
            ("apigateway".into(), function.arn("execute-api", &requests))
        }
    };
    // A bucket's ARN names no account. For EventBridge, this condition would block every event.
    let is_bucket = matches!(wire, WireId::Notification { .. });
    Some(Permission {
        action: Some(INVOKE.into()),
        principal: format!("{service}.amazonaws.com"),
        source_arn: Some(source_arn),
        source_account: is_bucket.then(|| function.account_id.clone()),
        ..Permission::default()
    })
}

/// During a move a function and its alias have the same statement, and the ids tell those apart.
pub fn id(statement: &Permission, alias: Option<&str>) -> String {
    let whole = format!("{} {}", generated_id(statement), alias.unwrap_or_default());
    format!("{STATEMENT_MARK}{}", Digest::of(whole).short(12))
}

/// Whether `wide` lets in every call that the statement of a wire does.
pub fn covers(wide: &Permission, needed: &Permission) -> bool {
    let source = needed.source_arn.as_deref().unwrap_or_default();
    let own_account = needed.source_account.as_deref();
    let is_bare = Permission { source_arn: None, source_account: None, ..wide.clone() }
        == Permission { source_arn: None, source_account: None, ..needed.clone() };
    is_bare
        && wide.source_arn.as_deref().is_none_or(|pattern| matches(pattern, source))
        && wide.source_account.as_deref().is_none_or(|account| Some(account) == own_account)
}

/// What a statement says of where its callers come from.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source<'a> {
    Rule { bus: &'a str, name: &'a str },
    Topic(&'a str),
    Bucket(&'a str),
    Api(&'a str),
}

impl Source<'_> {
    pub fn kind(&self) -> WireKind {
        match self {
            Self::Rule { .. } => WireKind::Rule,
            Self::Topic(_) => WireKind::Subscription,
            Self::Bucket(_) => WireKind::Notification,
            Self::Api(_) => WireKind::Route,
        }
    }
}

/// Returns the source that a statement names, if that is one on which the function may have a wire.
pub fn source<'a>(function: &Location, statement: &'a Permission) -> Option<Source<'a>> {
    let text = statement.source_arn.as_deref()?;
    let arn = Arn::parse(text)?;
    let is_here = arn.region == function.region && arn.account == function.account_id;
    let (source, name) = match arn.service {
        "events" if is_here => {
            let path = arn.resource.strip_prefix("rule/")?;
            let (bus, name) = path.rsplit_once('/').unwrap_or((DEFAULT, path));
            (Source::Rule { bus, name }, path)
        }
        "sns" => (Source::Topic(text), text),
        "s3" => (Source::Bucket(arn.resource), arn.resource),
        "execute-api" if is_here => {
            let api = arn.resource.split('/').next()?;
            (Source::Api(api), api)
        }
        _ => return None,
    };
    (!name.is_empty() && !name.contains(['*', '?'])).then_some(source)
}

pub fn rule_arn(function: &Location, bus: &str, name: &str) -> String {
    let path = if bus == DEFAULT { name.into() } else { format!("{bus}/{name}") };
    function.arn("events", &format!("rule/{path}"))
}

pub fn bucket_arn(function: &Location, bucket: &str) -> String {
    format!("arn:{}:s3:::{bucket}", partition::of(&function.region))
}

fn sns_for(function: &Location, topic: &str) -> String {
    let is_opt_in = |arn: &Arn| {
        arn.partition == "aws" && ENABLED_BY_DEFAULT.split(' ').all(|region| region != arn.region)
    };
    match Arn::parse(topic).filter(|arn| arn.region != function.region).filter(is_opt_in) {
        Some(arn) => format!("sns.{}", arn.region),
        None => "sns".into(),
    }
}

/// Returns the method and path of a route as they stand in an ARN: `GET/a/*` for `GET /a/{}`.
fn requests_of(shape: &str) -> String {
    match shape.split_once(' ') {
        Some((method, path)) => {
            let method = if method == "ANY" { "*" } else { method };
            format!("{method}{}", path.replace("{}", "*").replace("{+}", "*"))
        }
        None => shape.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::wire::id::route_shape;

    fn at() -> Location {
        Location { account_id: "111122223333".into(), region: "eu-west-1".into(), name: "f".into() }
    }

    fn of_route(key: &str) -> Permission {
        needed(&at(), WireId::Route { api: "a1", shape: &route_shape(key) }).unwrap()
    }

    #[test]
    fn a_route_lets_in_its_own_requests() {
        for (key, end) in [
            ("GET /orders/{id}/items", "a1/*/GET/orders/*/items"),
            ("ANY /{proxy+}", "a1/*/*/*"),
            ("POST /", "a1/*/POST/"),
            ("$default", "a1/*/$default"),
        ] {
            let arn = format!("arn:aws:execute-api:eu-west-1:111122223333:{end}");
            assert_eq!(of_route(key).source_arn, Some(arn));
        }
    }

    #[test]
    fn a_wildcard_covers_only_what_it_lets_in() {
        assert!(covers(&of_route("ANY /{proxy+}"), &of_route("GET /a/{b}")));
        assert!(!covers(&of_route("ANY /{proxy+}"), &of_route("$default")));
        assert!(!covers(&of_route("GET /a/b"), &of_route("GET /a/{b}")));
        let rule = needed(&at(), WireId::Rule { bus: DEFAULT, name: "r" }).unwrap();
        let with_account = Permission { source_account: Some(at().account_id), ..rule.clone() };
        assert!(!covers(&with_account, &rule));
    }

    #[test]
    fn a_topic_in_an_opt_in_region_has_a_principal_of_its_own() {
        let principal = |region| {
            let topic = format!("arn:aws:sns:{region}:111122223333:t");
            needed(&at(), WireId::Subscription { topic: &topic }).unwrap().principal
        };
        assert_eq!(principal("us-east-1"), "sns.amazonaws.com");
        assert_eq!(principal("ap-east-1"), "sns.ap-east-1.amazonaws.com");
    }

    #[test]
    fn a_statement_leads_back_to_its_rule() {
        for bus in [DEFAULT, "shop", "aws.partner/example.com/1/orders"] {
            let statement = needed(&at(), WireId::Rule { bus, name: "r" }).unwrap();
            assert_eq!(source(&at(), &statement), Some(Source::Rule { bus, name: "r" }));
        }
    }
}
