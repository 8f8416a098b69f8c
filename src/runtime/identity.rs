//! Finding out who this process is in AWS, and whether its credentials work.
//!
//! A Pod that was given no credentials may silently get its node's, and is then denied everything
//! that its own role would allow. So the log names the identity, and so does the leader's Lease.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use crate::aws::Aws;
use crate::model::identity::{
    IDENTITY_ANNOTATION, IDENTITY_ERROR_ANNOTATION, Identity, RECREATE_THE_PODS,
};
use crate::model::problem::Problem;

const FIRST_RETRY: Duration = Duration::from_secs(1);
const LAST_RETRY: Duration = Duration::from_mins(1);
const ASK_AGAIN_AFTER: Duration = Duration::from_mins(10);

/// What STS last answered.
#[derive(Clone, Default)]
pub struct OwnIdentity(Arc<Mutex<Option<Result<Identity, Problem>>>>);

impl OwnIdentity {
    /// Never returns. It runs beside the work, as an outage of AWS must not delay a start.
    pub async fn keep_current(&self, aws: &Aws) {
        let mut retry = FIRST_RETRY;
        loop {
            let answer = aws.session(None, None).await.identify().await;
            let pause = if answer.is_ok() { ASK_AGAIN_AFTER } else { retry };
            retry = if answer.is_ok() { FIRST_RETRY } else { LAST_RETRY.min(retry * 2) };
            let before = self.0.lock().replace(answer.clone());
            // The name of a session changes each time that its credentials are renewed.
            if before.is_none_or(|before| before.is_ok() != answer.is_ok()) {
                log(&answer);
            }
            tokio::time::sleep(pause).await;
        }
    }

    /// Puts it into the annotations of the Lease, in place of the last holder's.
    pub fn annotate(&self, annotations: &mut BTreeMap<String, String>) {
        annotations.remove(IDENTITY_ANNOTATION);
        annotations.remove(IDENTITY_ERROR_ANNOTATION);
        annotations.extend(self.0.lock().clone().map(|answer| match answer {
            Ok(identity) => (IDENTITY_ANNOTATION.into(), identity.arn),
            Err(problem) => (IDENTITY_ERROR_ANNOTATION.into(), problem.message),
        }));
    }
}

fn log(answer: &Result<Identity, Problem>) {
    match answer {
        Ok(identity) => {
            tracing::info!(identity = identity.arn, "calling AWS");
            if identity.is_of_a_node() {
                tracing::warn!(
                    "these are the node's credentials: if that is not meant, {RECREATE_THE_PODS}"
                );
            }
        }
        Err(problem) => tracing::warn!("{}", problem.message),
    }
}
