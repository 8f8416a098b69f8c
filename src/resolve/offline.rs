//! What the resolver can find wrong with a spec before it asks AWS anything.

use serde::Deserialize;
use serde_json::Value;

use super::{Cluster, attachment, code, env, expand, values};
use crate::api::code::Code;
use crate::api::function::FunctionSpec;
use crate::model::problem::{Problem, Reason};

/// `spec` has passed its schema. What is only missing is no fault. Each comes with the JSON pointer
/// of its field, where its message does not name that.
pub async fn faults<C: Cluster>(
    cluster: &C,
    kind: &str,
    spec: &Value,
) -> Vec<(Option<String>, Problem)> {
    let (mut problems, mut pointed) = (Vec::new(), Vec::new());
    if let Some(code) = spec.get("code").and_then(|code| Code::deserialize(code).ok())
        && (code.inline.is_some() || code.config_map.is_some())
    {
        let expected = code.sha256.as_deref().and_then(|text| text.parse().ok());
        let built = code::built(cluster, &code).await;
        problems.extend(built.and_then(|built| code::checked(built, expected)).err());
    }
    if kind == "LambdaFunction" {
        let references =
            FunctionSpec::deserialize(spec).map(|spec| spec.references).unwrap_or_default();
        let mut spec = spec.clone();
        // Where it lives is not known here. These have the usual length.
        let gaps =
            expand(&mut spec, &values(cluster, &references, "000000000000", "xx-north-1").await);
        pointed
            .extend(gaps.all().map(|(pointer, problem)| (Some(pointer.clone()), problem.clone())));
        if let Ok(spec) = FunctionSpec::deserialize(spec) {
            let attachments = attachment::declared(&spec, "", &gaps).into_values();
            problems.extend(attachments.filter_map(|wanted| wanted.value.err()));
            problems.extend(env::faults(cluster, &spec).await);
        } else {
            problems.push(Reason::InvalidSpec.because("a number in it is too large: correct it"));
        }
    }
    let mut faults = pointed;
    for problem in problems {
        if !faults.iter().any(|(_, known)| *known == problem) {
            faults.push((None, problem));
        }
    }
    let reasons = [Reason::InvalidSpec, Reason::InvalidValue, Reason::DigestMismatch];
    faults.retain(|(_, problem)| reasons.contains(&problem.reason));
    faults
}
