//! What the resolver can find wrong with a spec before it asks AWS anything.

use serde::Deserialize;
use serde_json::Value;

use super::{Cluster, attachment, code, env, expand, values};
use crate::api::code::Code;
use crate::api::function::FunctionSpec;
use crate::model::ignore::Ignored;
use crate::model::problem::{Problem, Reason};

/// `spec` has passed its schema. What is only missing is no fault.
pub async fn faults<C: Cluster>(cluster: &C, kind: &str, spec: &Value) -> Vec<Problem> {
    let mut problems = Vec::new();
    if let Some(code) = spec.get("code").and_then(|code| Code::deserialize(code).ok())
        && (code.inline.is_some() || code.config_map.is_some())
    {
        let expected = code.sha256.as_deref().and_then(|text| text.parse().ok());
        problems.extend(
            code::built(cluster, &code)
                .await
                .and_then(|built| code::checked(built, expected))
                .err(),
        );
    }
    if kind == "LambdaFunction" {
        let references =
            FunctionSpec::deserialize(spec).map(|spec| spec.references).unwrap_or_default();
        let mut spec = spec.clone();
        // Where it lives is not known here. These have the usual length.
        let gaps =
            expand(&mut spec, &values(cluster, &references, "000000000000", "xx-north-1").await);
        problems.extend(gaps.all().cloned());
        match FunctionSpec::deserialize(spec) {
            Ok(spec) => {
                problems.extend(env::resolve(cluster, &spec, &Ignored::default()).await.err());
                problems.extend(
                    attachment::declared(&spec, "", &gaps)
                        .into_values()
                        .filter_map(|wanted| wanted.value.err()),
                );
            }
            Err(_) => problems
                .push(Reason::InvalidSpec.because("a number in it is too large: correct it")),
        }
    }
    let mut faults: Vec<Problem> = Vec::new();
    for problem in problems {
        if matches!(
            problem.reason,
            Reason::InvalidSpec | Reason::InvalidValue | Reason::DigestMismatch
        ) && !faults.contains(&problem)
        {
            faults.push(problem);
        }
    }
    faults
}
