//! Finding out, and logging, who this process is in AWS.
//!
//! A Pod that was given no credentials may silently get its node's, and is then denied everything
//! that its own role would allow. So the log names the identity.

use std::sync::Arc;
use std::time::Duration;

use super::operator::Operator;
use crate::model::identity::RECREATE_THE_PODS;

const FIRST_RETRY: Duration = Duration::from_secs(1);
const LAST_RETRY: Duration = Duration::from_mins(1);

/// Asks until STS answers. It runs beside the work, as an outage of AWS must not delay a start.
pub async fn find(operator: Arc<Operator>) {
    let mut pause = FIRST_RETRY;
    let identity = loop {
        match operator.context.aws.session(None, None).await.identify().await {
            Ok(identity) => break identity,
            Err(problem) if pause == FIRST_RETRY => tracing::warn!("{}", problem.message),
            Err(_) => {}
        }
        tokio::time::sleep(pause).await;
        pause = (pause * 2).min(LAST_RETRY);
    };
    tracing::info!(identity = identity.arn, "calling AWS");
    if identity.is_of_a_node() {
        tracing::warn!(
            "these are the node's credentials: if that is not meant, {RECREATE_THE_PODS}"
        );
    }
    operator.aws_identity.get_or_init(|| identity.arn);
}
