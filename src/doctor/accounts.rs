//! Can the operator assume the role of each `AWSAccount`?

use super::finding::{Findings, Level};
use super::objects::Present;
use crate::aws::Aws;
use crate::model::problem::cause_and_cure;
use crate::target::account_session;

/// Only the operator can try its own credentials, so its word in the status is taken. If the
/// user's credentials are the operator's, they are `own_credentials`, and are tried here.
pub async fn check(present: &Present, own_credentials: Option<&Aws>, mut findings: Findings<'_>) {
    for (name, account) in &present.accounts {
        let failure = match (own_credentials, &account.ready) {
            (Some(aws), _) => {
                let session = account_session(aws, &account.as_account(), None).await;
                session.identify().await.err().map(|problem| problem.message)
            }
            (None, Some(_)) if account.is_ready() => None,
            (None, Some(ready)) => Some(ready.message.clone()),
            (None, None) => {
                let what = format!("whether {name} works, as no operator has looked at it");
                findings.unknown(what, "grant it a namespace that a running operator works in");
                continue;
            }
        };
        let Some(failure) = failure else {
            findings.ok(format!("the credentials of {name} work"));
            continue;
        };
        let users = present.users_of(name).count();
        let (cause, cure) = cause_and_cure(&failure);
        let level = if users > 0 { Level::Fatal } else { Level::Warning };
        findings.add(level, format!("{name}, which {users} objects name: {cause}"), cure);
    }
}
