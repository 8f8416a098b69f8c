//! Has IAM's simulator judge the rights of one role.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::finding::{Findings, Level};
use super::objects::Object;
use crate::aws::{Aws, Role, Session, retry_throttled};
use crate::model::identity::Identity;
use crate::model::problem::{Class, Problem, Reason, cause_and_cure, listing};
use crate::model::right::{Right, SCHEDULER, Verdict};
use crate::model::role::name;
use crate::rights::is_for_triggers;

const RESOURCES_PER_CALL: usize = 100;

/// These services' resources have policies of their own, which the simulator does not read.
const WITH_OWN_POLICY: [&str; 4] = ["s3:", "kms:", "ecr:", "sns:"];

/// Each right, with the objects that need it.
pub type Needed<'a> = BTreeMap<Right, Vec<&'a Object>>;

/// `role` is how to assume `identity`, if that is an `AWSAccount`'s.
pub async fn judge(
    aws: &Aws,
    identity: &Identity,
    role: Option<&Role>,
    needed: &Needed<'_>,
    findings: &mut Findings<'_>,
) {
    let simulate = async {
        let session = session_in_account(aws, identity, role).await?;
        let principal = principal(&session, identity).await?;
        let lacking = lacking(&session, &principal, needed).await?;
        Ok::<_, Problem>((principal, lacking))
    };
    match simulate.await {
        Ok((principal, lacking)) if lacking.is_empty() => {
            findings
                .ok(format!("{principal} has the {} rights that its objects need", needed.len()));
        }
        Ok((principal, lacking)) => {
            for ((verdict, _), rights) in &lacking {
                report(&principal, verdict, rights, needed, findings);
            }
        }
        Err(problem) if problem.class() == Class::Retry => {
            findings.unread(&format!("what {} may do", identity.arn), &problem);
        }
        Err(problem) => findings.unknown(
            format!("what {} may do: {}", identity.arn, cause_and_cure(&problem.message).0),
            format!(
                "run doctor with credentials for account {} that may call iam:GetRole and \
                 iam:SimulatePrincipalPolicy on it",
                identity.account_id
            ),
        ),
    }
}

/// The simulator knows only the caller's own account.
async fn session_in_account(
    aws: &Aws,
    identity: &Identity,
    role: Option<&Role>,
) -> Result<Arc<Session>, Problem> {
    let own = aws.session(None, None).await;
    let account = own.account_id().await?;
    if account == identity.account_id {
        Ok(own)
    } else if role.is_some() {
        Ok(aws.session(role.cloned(), None).await)
    } else {
        Err(Reason::AccessDenied.because(format!("your credentials are for account {account}")))
    }
}

async fn principal(session: &Session, identity: &Identity) -> Result<String, Problem> {
    let Some((role, _)) = identity.session() else { return Ok(identity.arn.clone()) };
    let arn = retry_throttled(async || session.role_arn(role).await).await?;
    arn.ok_or_else(|| Reason::DependencyMissing.because(format!("IAM has no role {role}")))
}

/// Returns the rights that are not known to be allowed, by verdict and by service.
async fn lacking(
    session: &Session,
    principal: &str,
    needed: &Needed<'_>,
) -> Result<BTreeMap<(Verdict, &'static str), Vec<Right>>, Problem> {
    let rights: Vec<_> = needed.keys().cloned().collect();
    let alike = rights
        .chunk_by(|a, b| Right { resource: b.resource.clone(), loss: b.loss, ..a.clone() } == *b);
    let mut lacking: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for rights in alike.flat_map(|rights| rights.chunks(RESOURCES_PER_CALL)) {
        let verdicts = retry_throttled(async || session.simulate(principal, rights).await).await?;
        for (right, verdict) in rights.iter().zip(verdicts) {
            if verdict != Verdict::Allowed {
                let service = right.action.split(':').next().unwrap_or_default();
                lacking.entry((verdict, service)).or_default().push(right.clone());
            }
        }
    }
    Ok(lacking)
}

fn report(
    principal: &str,
    verdict: &Verdict,
    rights: &[Right],
    needed: &Needed,
    findings: &mut Findings,
) {
    let objects: Vec<_> = rights.iter().filter_map(|right| needed.get(right)).flatten().collect();
    let what = format!(
        "{} on {}, for {}",
        distinct(rights.iter().map(|right| right.action.to_owned())),
        distinct(rights.iter().map(|right| right.resource.clone())),
        distinct(objects.iter().map(|object| object.key.to_string())),
    );
    let is_of_triggers =
        |right: &Right| is_for_triggers(right.action) || right.passed_to == SCHEDULER;
    let allow = if rights.iter().all(is_of_triggers) {
        "add that to its policy; `lambda-operator policy triggers` prints one that has it, given \
         --role-prefix, --rule-prefix and --notifying-bucket"
    } else if rights.iter().all(|right| name::is_managed(&right.resource)) {
        "add that to its policy; `lambda-operator policy managed-roles` prints one that has it, \
         given --role-boundary"
    } else {
        "add that to its policy; `lambda-operator policy operator` prints one that has it, given \
         --role-prefix, --bucket, --kms-key and --log-group-prefix"
    };
    let has_own_policy =
        |right: &Right| WITH_OWN_POLICY.iter().any(|service| right.action.starts_with(service));
    let losses: Option<BTreeSet<_>> = rights.iter().map(|right| right.loss).collect();
    let losses = losses.map(Vec::from_iter);
    match verdict {
        Verdict::Allowed => {}
        Verdict::DependsOn(cause) => findings.unknown(
            format!("whether {principal} may call {what}, as that depends on {cause}"),
            "see whether those objects become ready",
        ),
        Verdict::Denied | Verdict::NotAllowed if let Some(losses) = losses => {
            let message = format!("{principal} may not call {what}, so {}", losses.join(" and "));
            findings.add(Level::Warning, message, allow);
        }
        Verdict::Denied => findings.add(
            Level::Fatal,
            format!("{principal} is denied {what}"),
            "remove the Deny from its policy or its permissions boundary",
        ),
        Verdict::NotAllowed
            if rights.iter().all(has_own_policy) && objects.iter().all(|it| it.is_ready()) =>
        {
            findings.add(
                Level::Warning,
                format!("no policy of {principal} allows {what}"),
                format!("unless the resource's own policy allows it, {allow}"),
            );
        }
        Verdict::NotAllowed => {
            findings.add(Level::Fatal, format!("{principal} may not call {what}"), allow);
        }
    }
}

fn distinct(items: impl Iterator<Item = String>) -> String {
    listing(&Vec::from_iter(items.collect::<BTreeSet<_>>()))
}
