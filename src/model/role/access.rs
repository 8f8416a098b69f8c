//! The rights that an entry of `managedRole.access` stands for. Its ARN says which kind it names.

use super::derived::parse;
use super::rights::Rights;
use super::table::{self, Resource};
use crate::api::role::Verb;
use crate::model::arn::Arn;

/// Secrets Manager ends the ARN of each secret with a dash and six random characters.
const ANY_SUFFIX: &str = "-??????";

pub const NOT_AN_ARN: &str = "must be a whole ARN in printable ASCII, such as \
    arn:aws:sqs:eu-west-1:111122223333:orders: correct it, and write * for other characters";

/// The error says what is wrong with the entry, and what to write instead.
pub fn rights(text: &str, verb: Verb) -> Result<Rights, String> {
    let arn = parse(text).ok_or_else(|| format!("its resource {NOT_AN_ARN}"))?;
    let kind = kind_of(&arn).ok_or_else(|| unknown(&arn))?;
    check_for_slips(text, &arn, kind)?;
    let lines = kind.lines(verb);
    if lines.is_empty() {
        return Err(format!(
            "there is nothing to read from this resource of {}: write allow: [write], which lets \
             the function send to it or invoke it",
            arn.service
        ));
    }
    let (bucket, keys) = text.split_once('/').unwrap_or((text, ""));
    let keys = if keys.ends_with('/') { format!("{keys}*") } else { keys.to_owned() };
    let machine = arn.resource.split(':').nth(1).unwrap_or_default();
    let executions = arn.with_resource(&format!("execution:{machine}"));
    let spellings = if kind == Resource::Secret { secrets(text) } else { vec![text.to_owned()] };
    let of_spelling = |spelling: &String| {
        let places = [
            ("arn", spelling.as_str()),
            ("bucket", bucket),
            ("keys", &keys),
            ("path", text.trim_end_matches(['*', '/'])),
            ("executions", &executions),
        ];
        table::rights(&lines, &places)
    };
    Ok(spellings.iter().flat_map(of_spelling).collect())
}

/// IAM would take each of these, and the right would be on nothing.
fn check_for_slips(text: &str, arn: &Arn, kind: Resource) -> Result<(), &'static str> {
    let is_no_variable = |rest: &str| {
        let name = rest.split_once('}').map(|(name, _)| name);
        name.is_none_or(|name| !name.contains(':') && name.len() > 1)
    };
    let is_an_account = arn.account.len() == 12 || arn.account.contains('*');
    if text.split("${").skip(1).any(is_no_variable) {
        Err("its resource has a ${…} that is no variable of IAM: write the value, or $(refs.NAME)")
    } else if arn.service != "s3" && (arn.region.is_empty() || !is_an_account) {
        Err("its resource needs a region and an account of 12 digits: write them, or \
             $(aws.region) and $(aws.accountId)")
    } else if kind == Resource::Secret && arn.resource.ends_with(':') {
        Err("its resource names a key of a secret: write the ARN of the whole secret")
    } else {
        Ok(())
    }
}

fn kind_of(arn: &Arn) -> Option<Resource> {
    let (type_, name) = arn.resource.split_once(['/', ':']).unwrap_or((arn.resource, ""));
    let is_plain = !name.is_empty() && !name.contains(['/', ':']);
    let has_no_type = type_ == arn.resource;
    Some(match (arn.service, type_) {
        ("dynamodb", "table") if is_plain => Resource::Table,
        ("s3", _) if !arn.region.is_empty() || !arn.account.is_empty() => return None,
        ("s3", _) if name.trim_end_matches('*').is_empty() => Resource::Bucket,
        ("s3", _) => Resource::Prefix,
        ("sqs", _) if has_no_type => Resource::Queue,
        ("sns", _) if has_no_type => Resource::Topic,
        ("events", "event-bus") if !name.is_empty() => Resource::Bus,
        ("kinesis", "stream") if is_plain => Resource::Stream,
        ("secretsmanager", "secret") if !name.is_empty() => Resource::Secret,
        ("ssm", "parameter") if arn.resource.ends_with('/') || arn.resource.ends_with("/*") => {
            Resource::ParameterTree
        }
        ("ssm", "parameter") if !name.is_empty() => Resource::Parameter,
        ("kms", "key") if is_plain => Resource::Key,
        ("lambda", "function") if is_plain => Resource::Function,
        ("lambda", "function") if !name.is_empty() => Resource::QualifiedFunction,
        ("states", "stateMachine") if !name.is_empty() => Resource::StateMachine,
        _ => return None,
    })
}

/// Returns the ARNs that a secret may have, given its whole ARN or one that ends in its name.
fn secrets(text: &str) -> Vec<String> {
    let end = text.rsplit_once('-').map_or("", |(_, end)| end);
    let has_only = |is_allowed: fn(u8) -> bool| end.len() == 6 && end.bytes().all(is_allowed);
    if has_only(|byte| byte.is_ascii_lowercase()) {
        // This is more likely a word, as in shop-orders, but it may be the random end.
        vec![text.into(), format!("{text}{ANY_SUFFIX}")]
    } else if has_only(|byte| byte.is_ascii_alphanumeric() || byte == b'?') || text.ends_with('*') {
        vec![text.into()]
    } else {
        vec![format!("{text}{ANY_SUFFIX}")]
    }
}

fn unknown(arn: &Arn) -> String {
    let known = match arn.service {
        "dynamodb" => "a table, which brings its indexes",
        "s3" => "a bucket or a prefix, such as arn:aws:s3:::uploads/incoming/",
        "sqs" => "a queue",
        "sns" => "a topic",
        "events" => "an event bus",
        "kinesis" => "a stream, which brings its consumers",
        "secretsmanager" => "a secret",
        "ssm" => "a parameter, or of a path that ends in /",
        "kms" => "a key, and not of an alias",
        "lambda" => "a function",
        "states" => "a state machine",
        service => {
            return format!(
                "access has no rights for the service {service}: name the actions in \
                 managedRole.statements instead"
            );
        }
    };
    format!(
        "access has no rights for this kind of resource of {}: write the ARN of {known}, or name \
         the actions in managedRole.statements",
        arn.service
    )
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn each_way_to_write_a_resource_names_what_was_meant() {
        for (service, written, named) in [
            ("s3:::", "b", &["b", "b/*"][..]),
            ("s3:::", "b/", &["b", "b/*"]),
            ("s3:::", "b/*", &["b", "b/*"]),
            ("s3:::", "b/in/*", &["b", "b/in/*"]),
            ("s3:::", "b/<arn>", &["b", "b/<arn>"]),
            ("s3:::", "b/in/", &["b", "b/in/*"]),
            ("ssm:r:*:parameter", "/a/b", &["/a/b"]),
            ("ssm:r:*:parameter", "/a/", &["/a", "/a/*"]),
            ("ssm:r:*:parameter", "/a/*", &["/a", "/a/*"]),
            ("secretsmanager:r:*:secret:", "db", &["db-??????"]),
            ("secretsmanager:r:*:secret:", "db-??????", &["db-??????"]),
            ("secretsmanager:r:*:secret:", "db-Ab3dEf", &["db-Ab3dEf"]),
            ("secretsmanager:r:*:secret:", "db-orders", &["db-orders", "db-orders-??????"]),
            ("states:r:*:", "stateMachine:m:live", &["execution:m:*", "stateMachine:m:live"]),
        ] {
            let start = format!("arn:aws:{service}");
            let rights = rights(&format!("{start}{written}"), Verb::Read).unwrap();
            let resources = rights.iter().map(|it| it.resource.strip_prefix(&start).unwrap());
            assert_eq!(Vec::from_iter(resources.collect::<BTreeSet<_>>()), named, "{written}");
        }
    }

    #[test]
    fn what_has_no_set_of_rights_is_refused_with_what_to_write() {
        for (resource, cure) in [
            ("arn:aws:ses:r:*:identity/shop", "managedRole.statements"),
            ("arn:aws:kms:r:*:alias/shop", "not of an alias"),
            ("arn:aws:dynamodb:r:*:table/t/index/i", "the ARN of a table"),
            ("arn:aws:s3:r:*:accesspoint/a", "a bucket or a prefix"),
            ("arn:aws:sns:r:*:news", "allow: [write]"),
            ("arn:aws:s3:::größe", "printable ASCII"),
            ("arn:aws:dynamodb:::table/t", "a region and an account"),
            ("arn:aws:sqs:r:1234:jobs", "12 digits"),
            ("arn:aws:s3:::${Bucket}", "no variable of IAM"),
            ("arn:aws:s3:::b/${aws:userid", "no variable of IAM"),
            ("arn:aws:secretsmanager:r:*:secret:db-Ab3dEf:password::", "the whole secret"),
            ("arn:aws:sqs", "a whole ARN"),
        ] {
            assert!(rights(resource, Verb::Read).unwrap_err().contains(cure), "{resource}");
        }
    }
}
