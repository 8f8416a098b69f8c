//! Wires and API settings that would never fire, or that AWS would refuse only later.

use serde_json::Value;

use crate::manifest::findings::Findings;
use crate::manifest::path::{select, select_texts, text};
use crate::manifest::spelling::likely;

/// About as many statements of routes fit in a policy.
const ROUTES_IN_A_POLICY: usize = 55;

const EVENT_FIELDS: &str = "version id detail-type source account time region resources detail";
const OPERATORS: &str =
    "prefix suffix anything-but numeric exists cidr equals-ignore-case wildcard";
/// The events of S3 that have kinds, with those. AWS adds others from time to time.
const S3_EVENTS: [(&str, &str); 2] = [
    ("ObjectCreated", "* Put Post Copy CompleteMultipartUpload"),
    ("ObjectRemoved", "* Delete DeleteMarkerCreated"),
];

type Check = fn(&str) -> Option<String>;

pub fn check_function(spec: &Value, warnings: &mut Findings) {
    let checks: [(&str, Check); 5] = [
        ("s3Notifications[].events[]", of_event),
        ("s3Notifications[].prefix", of_prefix),
        ("s3Notifications[].suffix", of_key_part),
        ("eventRules[].inputPath", of_input_path),
        ("httpRoutes[].routeKey", of_route_key),
    ];
    for parent in ["", "aliases[]."] {
        for (pattern, check) in checks {
            check_texts(spec, &format!("{parent}{pattern}"), check, warnings);
        }
        for (field, pattern) in select(spec, &format!("{parent}eventRules[].eventPattern")) {
            if let Some(message) = of_event_fields(pattern).or_else(|| of_values(pattern)) {
                warnings.add(field, message);
            }
        }
        for (field, policy) in select(spec, &format!("{parent}snsSubscriptions[].filterPolicy")) {
            if let Some(message) = of_values(policy) {
                warnings.add(field, message);
            }
        }
    }
    for (field, owner) in select(spec, "aliases[]").into_iter().chain([("spec".into(), spec)]) {
        let mut permissions = select(owner, "permissions[]").into_iter();
        if select(owner, "httpRoutes[]").len() > ROUTES_IN_A_POLICY
            && !permissions
                .any(|(_, it)| text(it, "/principal") == Some("apigateway.amazonaws.com"))
        {
            let message = format!(
                "a policy has room for the statements of about {ROUTES_IN_A_POLICY} routes: add \
                 one entry to permissions that lets the whole API in"
            );
            warnings.add(format!("{field}.httpRoutes"), message);
        }
    }
}

pub fn check_api(spec: &Value, warnings: &mut Findings) {
    let checks: [(&str, Check); 3] = [
        ("corsConfiguration.allowOrigins[]", of_origin),
        ("corsConfiguration.allowMethods[]", |method| {
            method.contains([',', ' ']).then(|| "write each method as an item of its own".into())
        }),
        ("authorizers[].identitySource[]", |source| {
            let cure = "an HTTP API has it like $request.header.Authorization";
            (!source.starts_with("$request.")).then(|| cure.into())
        }),
    ];
    for (pattern, check) in checks {
        check_texts(spec, pattern, check, warnings);
    }
}

fn check_texts(spec: &Value, pattern: &str, check: Check, warnings: &mut Findings) {
    for (field, text) in select_texts(spec, pattern) {
        if let Some(message) = check(text).filter(|_| !text.contains("$(")) {
            warnings.add(field, message);
        }
    }
}

fn of_event(event: &str) -> Option<String> {
    let rest = event.strip_prefix("s3:")?;
    let (group, kind) = rest.split_once(':').unwrap_or((rest, ""));
    let meant = match group {
        "PutObject" => "ObjectCreated",
        "DeleteObject" | "ObjectDeleted" => "ObjectRemoved",
        _ => group,
    };
    let (_, kinds) = S3_EVENTS.iter().find(|(known, _)| *known == meant)?;
    let is_known = meant == group && kinds.split(' ').any(|known| known == kind);
    (!is_known).then(|| format!("S3 has no such event: write s3:{meant}: and one of {kinds}"))
}

fn of_prefix(prefix: &str) -> Option<String> {
    let cure = "few keys start with a /, so it would never fit: leave that out";
    prefix.starts_with('/').then(|| cure.into()).or_else(|| of_key_part(prefix))
}

fn of_key_part(part: &str) -> Option<String> {
    let character = part.chars().find(|c| !c.is_ascii() || "=&@:;,?#".contains(*c))?.to_string();
    let encoded: Vec<_> = character.bytes().map(|byte| format!("%{byte:02X}")).collect();
    Some(format!(
        "S3 compares it with the key as a URL has it: write {} for {character}",
        encoded.concat()
    ))
}

fn of_input_path(path: &str) -> Option<String> {
    (!path.starts_with('$')).then(|| "a path starts with a $: write it like $.detail".into())
}

fn of_route_key(key: &str) -> Option<String> {
    let name = key.split('/').find_map(|segment| segment.strip_prefix(':'))?;
    Some(format!("API Gateway takes :{name} for that very text: write {{{name}}} for a variable"))
}

fn of_origin(origin: &str) -> Option<String> {
    let has_the_form = origin.split_once("://").is_some_and(|(_, host)| !host.contains('/'));
    let cure = "an origin has a scheme and no path: write it like https://shop.example";
    (origin != "*" && !has_the_form).then(|| cure.into())
}

fn of_event_fields(pattern: &Value) -> Option<String> {
    pattern.as_object()?.keys().find_map(|name| {
        let meant = unknown(name, EVENT_FIELDS)?;
        Some(format!("no event has the field {name}: did you mean {meant}?"))
    })
}

/// Returns the one of `words` that an unknown word is a typo of.
fn unknown<'a>(word: &str, words: &'a str) -> Option<&'a str> {
    likely(word, words.split(' ')).filter(|_| !words.split(' ').any(|known| known == word))
}

fn of_values(pattern: &Value) -> Option<String> {
    pattern.as_object()?.iter().find_map(|(name, value)| {
        let Some(items) = value.as_array() else { return of_values(value) };
        items
            .iter()
            .find_map(|item| if name == "$or" { of_values(item) } else { of_value(name, item) })
    })
}

fn of_value(name: &str, value: &Value) -> Option<String> {
    if let Some(start) = value.as_str().and_then(|text| text.strip_suffix('*')) {
        return Some(format!("a * in {name} is that very character: write {{prefix: {start:?}}}"));
    }
    if name == "account" && value.is_number() {
        return Some("an account's id is text in an event: put it in quotes".into());
    }
    value.as_object()?.keys().find_map(|operator| {
        let meant = unknown(operator, OPERATORS)?;
        Some(format!("there is no operator {operator}: did you mean {meant}?"))
    })
}
