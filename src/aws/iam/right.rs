//! Asks IAM's simulator what a role or a user may do. That changes nothing.

use aws_sdk_iam::types::{
    ContextEntry, ContextKeyTypeEnum, EvaluationResult, PolicyEvaluationDecisionType as Decision,
};

use crate::aws::error::{AwsError, required};
use crate::aws::session::Session;
use crate::model::problem::{Lookup, Problem};
use crate::model::right::{Right, Verdict};

impl Session {
    /// Returns the ARN of a role of the session's account, with its path.
    pub async fn role_arn(&self, name: &str) -> Lookup<String> {
        let answer = self.iam().await.get_role().role_name(name).send().await;
        let answer = answer.map_err(AwsError::from);
        match answer.and_then(|answer| required(answer.role, "role")) {
            Ok(role) => Ok(Some(role.arn)),
            Err(error) if error.code == "NoSuchEntity" => Ok(None),
            Err(error) => Err(error.read_problem(&format!("the role {name}"))),
        }
    }

    /// Returns a verdict for each of `rights`, which differ only in their resources.
    /// IAM refuses a call whose actions take different kinds of resource.
    pub async fn simulate(
        &self,
        principal: &str,
        rights: &[Right],
    ) -> Result<Vec<Verdict>, Problem> {
        let Some(Right { action, region, boundary, passed_to, .. }) = rights.first() else {
            return Ok(Vec::new());
        };
        let mut request = (self.iam().await.simulate_principal_policy())
            .policy_source_arn(principal)
            .action_names(*action)
            .set_resource_arns(Some(rights.iter().map(|right| right.resource.clone()).collect()))
            .context_entries(context("aws:RequestedRegion", region))
            .context_entries(context("iam:PassedToService", passed_to));
        if let Some(boundary) = boundary {
            request = request.context_entries(context("iam:PermissionsBoundary", boundary));
        }
        let ask = async {
            let results = required(request.send().await?.evaluation_results, "results")?;
            let [result] = results.as_slice() else {
                return Err(AwsError::unusable("the answer has not one result for the action"));
            };
            rights.iter().map(|right| verdict(result, &right.resource)).collect::<Result<_, _>>()
        };
        ask.await
            .map_err(|error: AwsError| error.read_problem(&format!("the rights of {principal}")))
    }
}

fn context(key: &str, value: &str) -> ContextEntry {
    let entry = ContextEntry::builder().context_key_name(key).context_key_values(value);
    entry.context_key_type(ContextKeyTypeEnum::String).build()
}

/// The result's own decision is the strictest of those for its resources.
fn verdict(result: &EvaluationResult, resource: &str) -> Result<Verdict, AwsError> {
    let own =
        result.resource_specific_results().iter().find(|it| it.eval_resource_name == resource);
    let (decision, missing) = match own {
        Some(own) => (&own.eval_resource_decision, own.missing_context_values()),
        None if resource == "*" || result.eval_decision == Decision::Allowed => {
            (&result.eval_decision, result.missing_context_values())
        }
        None => return Err(AwsError::unusable(&format!("the answer has nothing on {resource}"))),
    };
    // The simulator does not say which conditions of an organization's policy it could not judge.
    let is_the_organization =
        result.organizations_decision_detail().is_some_and(|it| !it.allowed_by_organizations);
    Ok(if *decision == Decision::Allowed {
        Verdict::Allowed
    } else if !missing.is_empty() {
        Verdict::DependsOn(format!("the condition keys {}", missing.join(", ")))
    } else if is_the_organization {
        Verdict::DependsOn("a service control policy".into())
    } else if *decision == Decision::ExplicitDeny {
        Verdict::Denied
    } else {
        Verdict::NotAllowed
    })
}
