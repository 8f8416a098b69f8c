//! Running the CEL rules of a CRD on a new object.
//!
//! `kube_cel` compiles the rules and has a validator of its own, but that one compiles a pattern
//! again for each value, and takes the size of a string in bytes where Kubernetes counts
//! characters.

use std::collections::HashMap;
use std::sync::Arc;

use kube_cel::cel::extractors::This;
use kube_cel::cel::{self, Context, ExecutionError, FunctionContext};
use kube_cel::{CompilationResult, CompiledSchema, KubeCelExt};
use parking_lot::Mutex;
use regex::Regex;
use serde_json::Value;

use super::findings::Findings;
use super::path::join;

pub struct Rules {
    functions: Context<'static>,
}

impl Rules {
    pub fn new() -> Self {
        let mut functions = Context::default().with_all();
        let patterns = Mutex::new(HashMap::new());
        let matches =
            move |call: &FunctionContext, This(text): This<Arc<String>>, pattern: Arc<String>| {
                let mut patterns = patterns.lock();
                match patterns.entry(pattern).or_insert_with_key(|pattern| Regex::new(pattern)) {
                    Ok(regex) => Ok(regex.is_match(&text)),
                    Err(error) => Err(call.error(error)),
                }
            };
        functions.add_function("matches", matches);
        functions.add_function("size", size);
        Self { functions }
    }

    /// Adds the rules that `object` breaks to `findings`.
    pub fn check(&self, schema: &CompiledSchema, object: &Value, findings: &mut Findings) {
        // A rule that fails to run has met a value that is already reported as of the wrong type.
        let must_run = findings.is_empty();
        self.walk(schema, object, "", must_run, findings);
    }

    fn walk(
        &self,
        schema: &CompiledSchema,
        value: &Value,
        path: &str,
        must_run: bool,
        findings: &mut Findings,
    ) {
        if findings.is_full() {
            return;
        }
        if !schema.validations.is_empty() {
            let mut scope = self.functions.new_inner_scope();
            scope.add_variable_from_value("self", to_cel(schema, value));
            // A transition rule compares with the old object, and a new one has none.
            let rules = schema.validations.iter().flatten().filter(|rule| !rule.is_transition_rule);
            for rule in rules {
                match rule.program.execute(&scope) {
                    Ok(cel::Value::Bool(true)) => {}
                    Ok(_) => findings.add(path, message(rule)),
                    // The engine's own error could quote the value.
                    Err(_) if must_run => findings.add(path, message(rule)),
                    Err(_) => {}
                }
            }
        }
        if let (Value::Array(items), Some(schema)) = (value, &schema.items) {
            for (index, item) in items.iter().enumerate() {
                self.walk(schema, item, &format!("{path}[{index}]"), must_run, findings);
            }
        }
        for (key, member) in value.as_object().into_iter().flatten() {
            if let Some(schema) = member_schema(schema, key) {
                self.walk(schema, member, &join(path, key), must_run, findings);
            }
        }
    }
}

fn message(rule: &CompilationResult) -> &str {
    rule.rule.message.as_deref().unwrap_or(&rule.rule.rule)
}

fn size(call: &FunctionContext, This(value): This<cel::Value>) -> Result<i64, ExecutionError> {
    if let cel::Value::String(text) = &value {
        return Ok(text.chars().count().try_into().unwrap_or(i64::MAX));
    }
    cel::functions::size(call, This(value))
}

fn member_schema<'a>(schema: &'a CompiledSchema, key: &str) -> Option<&'a CompiledSchema> {
    schema.properties.get(key).or(schema.additional_properties.as_deref())
}

/// Converts a value for the engine. A rule cannot see what the schema does not describe, so that is
/// left out.
fn to_cel(schema: &CompiledSchema, value: &Value) -> cel::Value {
    match (value, &schema.items) {
        (Value::Null, _) | (Value::Array(_), None) => cel::Value::Null,
        (Value::Bool(value), _) => (*value).into(),
        (Value::Number(number), _) => match number.as_i64() {
            Some(whole) => whole.into(),
            None => number.as_f64().unwrap_or_default().into(),
        },
        (Value::String(text), _) => text.as_str().into(),
        (Value::Array(items), Some(schema)) => {
            cel::Value::List(Arc::new(items.iter().map(|item| to_cel(schema, item)).collect()))
        }
        (Value::Object(members), _) => {
            let members = members.iter().filter_map(|(key, member)| {
                Some((key.clone(), to_cel(member_schema(schema, key)?, member)))
            });
            members.collect::<HashMap<_, _>>().into()
        }
    }
}

#[cfg(test)]
mod tests {
    use kube_cel::cel::Program;
    use kube_cel::compile_schema;
    use serde_json::json;

    use super::*;
    use crate::api::crd;

    /// The keywords that `schema.rs` and this file apply, or that refuse nothing.
    const KEYWORDS: &str = "type properties additionalProperties items required enum format \
        minimum maximum minLength maxLength minItems maxItems minProperties maxProperties \
        x-kubernetes-list-type x-kubernetes-list-map-keys x-kubernetes-validations \
        x-kubernetes-preserve-unknown-fields nullable title description default";

    /// Returns the schema of every field of every CRD.
    fn schemas() -> Vec<Value> {
        let root = |crd: &Value| crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"].clone();
        let mut pending: Vec<Value> = crd::all().unwrap().iter().map(root).collect();
        let mut all = Vec::new();
        while let Some(schema) = pending.pop() {
            let fields = schema["properties"].as_object().into_iter().flat_map(|map| map.values());
            let inner = ["items", "additionalProperties"].map(|key| schema.get(key));
            pending.extend(fields.chain(inner.into_iter().flatten()).cloned());
            all.push(schema);
        }
        all
    }

    #[test]
    fn every_rule_and_every_pattern_of_every_crd_compiles() {
        let rules = Rules::new();
        let call = Regex::new(r"[.]matches\((r?'[^']*')\)").unwrap();
        let mut patterns = 0;
        for schema in schemas() {
            let own_rules = json!({"x-kubernetes-validations": schema["x-kubernetes-validations"]});
            for compiled in compile_schema(&own_rules).validations {
                let text = compiled.unwrap().rule.rule;
                // A pattern is compiled only when its call is reached, so each is called here.
                let calls: Vec<_> = call.captures_iter(&text).collect();
                assert_eq!(calls.len(), text.matches("matches(").count(), "{text}");
                for call in calls {
                    let program = Program::compile(&format!("''.matches({})", &call[1])).unwrap();
                    let result = program.execute(&rules.functions);
                    assert!(matches!(result, Ok(cel::Value::Bool(_))), "{text}: {result:?}");
                    patterns += 1;
                }
            }
        }
        assert!(patterns > 50, "only {patterns} patterns were found");
    }

    #[test]
    fn the_crds_use_nothing_that_validate_would_pass_over() {
        for schema in schemas() {
            for keyword in schema.as_object().unwrap().keys() {
                assert!(KEYWORDS.split(' ').any(|known| known == keyword), "{keyword}");
            }
            for rule in schema["x-kubernetes-validations"].as_array().into_iter().flatten() {
                assert!(
                    rule["message"].is_string() && rule.as_object().unwrap().len() == 2,
                    "{rule}"
                );
            }
        }
    }
}
