//! What the resolver can find wrong with a spec without asking AWS, for `validate` and `diff`.
//!
//! The spec must have passed its schema. An input that is only missing is not a mistake.

use serde::Deserialize;
use serde_json::Value;

use super::cluster::Cluster;
use super::expand::expand;
use super::{attachment, code, env, reference};
use crate::api::code::Code;
use crate::api::function::FunctionSpec;
use crate::model::problem::{Problem, Reason};

/// Stand-ins of the usual length, as the function's location is not known offline.
const ANY_ACCOUNT: &str = "000000000000";
const ANY_REGION: &str = "xx-north-1";

/// A problem that the author of a spec has to correct.
pub struct Mistake {
    /// The JSON pointer of the field in the spec. It is absent if the message names the field.
    pub pointer: Option<String>,
    pub problem: Problem,
}

pub async fn check_function<C: Cluster>(cluster: &C, spec: &Value) -> Vec<Mistake> {
    let mut problems = Vec::from_iter(code_problem(cluster, spec).await);

    let references =
        FunctionSpec::deserialize(spec).map(|spec| spec.references).unwrap_or_default();
    let values = reference::values(cluster, &references, ANY_ACCOUNT, ANY_REGION).await;
    let mut spec = spec.clone();
    let gaps = expand(&mut spec, &values);
    if let Ok(spec) = FunctionSpec::deserialize(spec) {
        let attachments = attachment::declared(&spec, "", &gaps).into_values();
        problems.extend(attachments.filter_map(|wanted| wanted.value.err()));
        problems.extend(env::problems(cluster, &spec).await);
    } else {
        problems.push(Reason::InvalidSpec.because("a number in it is too large: correct it"));
    }

    let mut mistakes = Vec::new();
    for (pointer, problem) in gaps.all() {
        mistakes.push(Mistake { pointer: Some(pointer.clone()), problem: problem.clone() });
    }
    for problem in problems {
        // An attachment repeats the problem of its gap.
        if !mistakes.iter().any(|known| known.problem == problem) {
            mistakes.push(Mistake { pointer: None, problem });
        }
    }
    mistakes.retain(|mistake| is_mistake(&mistake.problem));
    mistakes
}

pub async fn check_layer<C: Cluster>(cluster: &C, spec: &Value) -> Vec<Mistake> {
    let problem = code_problem(cluster, spec).await.filter(is_mistake);
    Vec::from_iter(problem.map(|problem| Mistake { pointer: None, problem }))
}

/// Builds and checks the zip, if it can be built from the spec or from a ConfigMap.
async fn code_problem<C: Cluster>(cluster: &C, spec: &Value) -> Option<Problem> {
    let code = Code::deserialize(spec.get("code")?).ok()?;
    if code.inline.is_none() && code.config_map.is_none() {
        return None;
    }
    let expected = code.sha256.as_deref().and_then(|text| text.parse().ok());
    let artifact = code::build(cluster, &code).await;
    artifact.and_then(|artifact| code::check_digest(artifact, expected)).err()
}

fn is_mistake(problem: &Problem) -> bool {
    matches!(problem.reason, Reason::InvalidSpec | Reason::InvalidValue | Reason::DigestMismatch)
}
