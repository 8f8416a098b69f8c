//! Schema transforms that let the API server refuse bad input, for `#[schemars(transform = …)]`.
//!
//! Formats are checked by CEL rules and not by schema patterns, because only a rule has a message
//! that can say what to write instead.

use schemars::{Schema, SchemaGenerator, json_schema, transform::Transform};
use serde_json::{Value, json};

const VALIDATIONS: &str = "x-kubernetes-validations";

/// A CEL rule, with the message shown when it is false.
#[derive(Clone)]
pub struct Rule {
    expression: String,
    message: String,
    /// Strings need a bound, or the API server refuses the rule for its estimated cost.
    max_length: Option<u32>,
}

impl Rule {
    pub fn add_to(&self, schema: &mut Value) {
        let Some(schema) = schema.as_object_mut() else {
            return;
        };
        if let Some(max) = self.max_length {
            schema.insert("maxLength".into(), max.into());
        }
        if let Value::Array(rules) = schema.entry(VALIDATIONS).or_insert(json!([])) {
            rules.push(json!({"rule": self.expression, "message": self.message}));
        }
    }
}

impl Transform for Rule {
    fn transform(&mut self, schema: &mut Schema) {
        if let Some(root) = schema.pointer_mut("") {
            self.add_to(root);
        }
    }
}

pub fn rule(expression: impl Into<String>, message: impl Into<String>) -> Rule {
    Rule { expression: expression.into(), message: message.into(), max_length: None }
}

/// Requires a string that matches the whole of `pattern`. `expected` completes "must be …".
pub fn text(max_length: u32, pattern: &str, expected: &str) -> Rule {
    Rule {
        max_length: Some(max_length),
        ..rule(format!("self.matches(r'^({pattern})$')"), format!("must be {expected}"))
    }
}

/// Like [`text`], for a string in which `$(…)` is expanded. A string that has one is let through,
/// and AWS validates what it expands to.
pub fn free_text(max_length: u32, pattern: &str, expected: &str) -> Rule {
    let strict = text(max_length, pattern, expected);
    Rule { expression: format!("self.contains('$(') || {}", strict.expression), ..strict }
}

/// Requires an ARN whose part after the partition matches `rest`.
pub fn arn(rest: &str, what: &str, example: &str) -> Rule {
    free_text(
        2048,
        &format!("arn:aws[a-z-]*:{rest}"),
        &format!("the ARN of {what}, such as arn:aws:{example}"),
    )
}

pub fn any_arn() -> Rule {
    free_text(1024, "arn:[!-~]+", "an ARN, which starts with arn: and is ASCII with no space")
}

pub fn role_arn() -> Rule {
    arn("iam::[0-9]{12}:role/[!-~]+", "an IAM role", "iam::111122223333:role/my-role")
}

pub fn kms_key_arn() -> Rule {
    arn(
        "kms:[a-z0-9-]+:[0-9]{12}:key/.+",
        "a KMS key (not of an alias)",
        "kms:eu-west-1:111122223333:key/1234abcd-12ab-34cd-56ef-1234567890ab",
    )
}

pub fn queue_arn() -> Rule {
    free_text(
        160,
        "arn:aws[a-z-]*:sqs:[a-z0-9-]+:[0-9]{12}:[A-Za-z0-9_-]+",
        "the ARN of a standard queue, such as arn:aws:sqs:eu-west-1:111122223333:failed",
    )
}

/// Requires the `name` of an entry in a list of triggers.
pub fn entry_name() -> Rule {
    text(63, "[A-Za-z0-9_-]+", "a name of letters, digits, '-' and '_'")
}

/// Requires the name of a rule, a schedule or a schedule group.
pub fn event_bridge_name() -> Rule {
    text(64, "[A-Za-z0-9._-]+", "a name of letters, digits, '.', '-' and '_'")
}

/// Requires the outline of an expression. `model/wire/expression.rs` checks what is inside.
pub fn schedule_expression() -> Rule {
    free_text(
        256,
        r"cron\(([^ ]+ ){5}[^ ]+\)|(rate|at)\(.+\)",
        "rate(5 minutes) or the like, or cron(…) with six fields: minute, hour, day of month, \
         month, day of week and year, with ? for one of the days; Unix's 0 3 * * * is \
         cron(0 3 * * ? *), and its weekdays 1-5 are MON-FRI",
    )
}

/// The schema of an object that may have any members.
pub fn any_object(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"type": "object", "x-kubernetes-preserve-unknown-fields": true})
}

/// Requires tags that AWS takes, and leaves room for the owner's.
pub fn tags() -> impl Transform {
    |schema: &mut Schema| {
        schema.insert("maxProperties".into(), 49.into());
        rule(
            r"self.all(key, size(key) <= 128 && key.matches(r'^[\pL\pZ\pN_.:/=+@-]+$'))",
            "each tag key must be 1 to 128 letters, digits, spaces or _ . : / = + - @",
        )
        .transform(schema);
        rule(
            "self.all(key, !key.matches('^((?i)aws:|lambda-operator[.]dev/)'))",
            "keys that start with aws: or lambda-operator.dev/ are reserved: choose another",
        )
        .transform(schema);
        let expected = "made of letters, digits, spaces or _ . : / = + - @";
        each(free_text(256, r"[\pL\pZ\pN_.:/=+@-]*", expected)).transform(schema);
    }
}

pub fn region() -> Rule {
    text(32, "[a-z]{2,4}(-[a-z]+)+-[0-9]+", "a region, such as eu-west-1")
}

pub fn object_name() -> Rule {
    text(
        253,
        "[a-z0-9]([a-z0-9.-]*[a-z0-9])?",
        "the name of an object: lower-case letters, digits, '-' and '.'",
    )
}

pub fn duration() -> Rule {
    text(
        24,
        "([0-9]{1,5}[hms])*[1-9][0-9]{0,4}[hms](0[ms])*",
        "a duration above zero in h, m and s, of up to 5 digits each, such as 30s or 1h30m",
    )
}

/// Requires JSON text, unless it has a `$(…)`.
///
/// CEL cannot parse JSON. So one pattern checks what may follow what, and another that the
/// brackets pair up. The few mistakes that pass both are found when the text is used.
pub fn json_text() -> Rule {
    const MAX_DEPTH: usize = 10;
    let string = r#""([^"\\\n\t]|\\["\\/bfnrtu])*""#;
    let number = r"-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?";
    let key = format!(r"\s*{string}\s*:");
    let leaf = format!(r"{string}|{number}|true|false|null|\{{\s*\}}|\[\s*\]");
    let value = format!(r"(\s*\[|\s*\{{{key})*\s*({leaf})[\]}}\s]*");
    let in_order = format!("{value}(,({key})?{value})*");

    let plain = r#""([^"\\]|\\.)*"|[^"\[\]{}]"#;
    let mut inside = format!("({plain})*");
    for _ in 1..MAX_DEPTH {
        inside = format!(r"({plain}|[\[{{]{inside}[\]}}])*");
    }
    let paired = format!(r#"\s*(\{{{inside}\}}|\[{inside}\]|{string}|[^"\[\]{{}},]+)\s*"#);
    let expression = format!(
        "self.contains('$(') || (self.matches(r'^({in_order})$') && self.matches(r'^({paired})$'))"
    );
    let message = format!(
        r#"must be JSON text, at most {MAX_DEPTH} levels deep, such as '{{"statusCode": 200}}'"#
    );
    Rule { max_length: Some(2048), ..rule(expression, message) }
}

/// Requires exactly one of the object's `fields` to be present.
pub fn one_of(fields: &[&str]) -> Rule {
    let count: Vec<_> = fields.iter().map(|field| format!("(has(self.{field}) ? 1 : 0)")).collect();
    rule(
        format!("{} == 1", count.join(" + ")),
        format!("write exactly one of: {}", fields.join(", ")),
    )
}

/// Applies a rule to each item of a list, or to each value of a map.
pub fn each(rule: Rule) -> impl Transform {
    move |schema: &mut Schema| {
        for place in ["items", "additionalProperties"] {
            if let Some(item) = schema.get_mut(place) {
                rule.add_to(item);
            }
        }
    }
}

/// Makes a list a map by `key`, so that the API server refuses duplicates and merges by item.
pub fn keyed_by(key: &'static str) -> impl Transform {
    move |schema: &mut Schema| {
        schema.insert("x-kubernetes-list-type".into(), "map".into());
        schema.insert("x-kubernetes-list-map-keys".into(), json!([key]));
    }
}

/// Requires one of `values`.
pub fn choices(values: &'static [&'static str]) -> impl Transform {
    move |schema: &mut Schema| {
        schema.insert("enum".into(), json!(values));
    }
}

/// Returns a CEL list of string literals.
pub fn cel_list(items: &[&str]) -> String {
    format!("['{}']", items.join("', '"))
}
