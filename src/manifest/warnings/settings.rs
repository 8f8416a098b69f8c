//! Settings that the schema lets through, and that AWS refuses or that do not do what they seem to.

use serde_json::Value;

use crate::manifest::findings::Findings;
use crate::manifest::path::{select, select_texts, text};
use crate::manifest::spelling::{Names, likely};
use crate::model::wire::kind::WireKind;

/// Lambda's quota for a function that is not on Managed Instances.
const MAX_TIMEOUT_SECONDS: u64 = 900;

/// The middle part of a region's name.
const DIRECTIONS: &str = "east west north south central northeast northwest southeast southwest";

/// Fields of a trigger that take any string, and the words that AWS has for them.
const WORDS: [(&str, &str); 4] = [
    ("eventSources[].functionResponseTypes[]", "ReportBatchItemFailures"),
    ("eventSources[].metricsConfig.metrics[]", "EventCount ErrorCount KafkaMetrics"),
    ("permissions[].action", "lambda:InvokeFunction lambda:InvokeFunctionUrl"),
    (
        "permissions[].principal",
        "events.amazonaws.com apigateway.amazonaws.com elasticloadbalancing.amazonaws.com \
         cognito-idp.amazonaws.com cloudfront.amazonaws.com secretsmanager.amazonaws.com \
         scheduler.amazonaws.com",
    ),
];

pub fn check_region(spec: &Value, warnings: &mut Findings) {
    let Some((rest, number)) = text(spec, "/region").and_then(|name| name.rsplit_once('-')) else {
        return;
    };
    if let Some((area, direction)) = rest.rsplit_once('-')
        && let Some(meant) = misspelt(direction, DIRECTIONS)
    {
        let message = format!("AWS has no such region: did you mean {area}-{meant}-{number}?");
        warnings.add("spec.region", message);
    }
}

pub fn check_function(spec: &Value, warnings: &mut Findings) {
    check_timeout(spec, warnings);
    check_triggers_beside_a_rollout(spec, warnings);
    check_ignored_entries(spec, warnings);
    for parent in ["", "aliases[]."] {
        for (pattern, words) in WORDS {
            for (field, word) in select_texts(spec, &format!("{parent}{pattern}")) {
                if let Some(meant) = misspelt(word, words) {
                    warnings.add(field, format!("AWS has no such value: did you mean {meant}?"));
                }
            }
        }
        for (field, name) in select_texts(spec, &format!("{parent}permissions[].principal")) {
            if let Some((service, domain)) = name.split_once('.')
                && let Some(meant) = misspelt(domain, "amazonaws.com")
                && WORDS.iter().all(|(_, words)| misspelt(name, words).is_none())
            {
                let message = format!("AWS has no such value: did you mean {service}.{meant}?");
                warnings.add(field, message);
            }
        }
    }
}

/// Returns the one of `words` that `word` is a typo of.
fn misspelt<'a>(word: &str, words: &'a str) -> Option<&'a str> {
    let is_known = words.split(' ').any(|known| known == word);
    if is_known { None } else { likely(word, words.split(' ')) }
}

fn check_timeout(spec: &Value, warnings: &mut Findings) {
    let timeout = spec.get("timeout").and_then(Value::as_u64).unwrap_or_default();
    if timeout > MAX_TIMEOUT_SECONDS && spec.get("capacityProviderConfig").is_none() {
        let message = format!(
            "Lambda's quota is {MAX_TIMEOUT_SECONDS} seconds, so AWS will probably refuse this: \
             lower it, or run on Managed Instances with capacityProviderConfig"
        );
        warnings.add("spec.timeout", message);
    }
}

/// A trigger at the top level invokes `$LATEST`, which has new code before any rollout begins.
fn check_triggers_beside_a_rollout(spec: &Value, warnings: &mut Findings) {
    let mut aliases = select(spec, "aliases[]").into_iter().map(|(_, alias)| alias);
    let Some(alias) = aliases.find(|alias| alias.get("rollout").is_some()) else { return };
    let alias = text(alias, "/name").unwrap_or_default();
    let lets_invoke = |permission: &Value| {
        text(permission, "/action").is_none_or(|action| action.contains("Invoke"))
    };
    let lists = WireKind::all().map(WireKind::field).chain(["eventSources"]);
    let lists = lists.map(|field| (field, !select(spec, &format!("{field}[]")).is_empty()));
    let others = [
        ("url", spec.get("url").is_some()),
        ("permissions", select(spec, "permissions[]").iter().any(|(_, entry)| lets_invoke(entry))),
    ];
    for (field, is_declared) in lists.chain(others) {
        if is_declared {
            let message = format!(
                "these callers reach $LATEST, so they get new code at once, with no rollout and no \
                 rollback: move it to aliases[{alias}].{field}"
            );
            warnings.add(format!("spec.{field}"), message);
        }
    }
}

/// An entry of `ignoreChanges` may name what the spec does not declare, so only a typo is reported.
fn check_ignored_entries(spec: &Value, warnings: &mut Findings) {
    for list in WireKind::all().map(WireKind::field).chain(["env", "aliases", "eventSources"]) {
        let names = select_texts(spec, &format!("{list}[].name"));
        let names: Names = names.into_iter().map(|(_, name)| name).collect();
        for (field, path) in select_texts(spec, "ignoreChanges[]") {
            let entry = path.strip_prefix(list).and_then(|rest| rest.strip_prefix('['));
            if let Some((entry, _)) = entry.and_then(|entry| entry.split_once(']'))
                && !names.contains(entry)
                && let Some(meant) = names.likely(entry)
            {
                warnings.add(
                    field,
                    format!("the spec has no such entry: did you mean {list}[{meant}]?"),
                );
            }
        }
    }
}
