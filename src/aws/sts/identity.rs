//! Finds out whom a session's credentials belong to.

use tokio::time::timeout;

use crate::aws::error::{AwsError, required};
use crate::aws::session::Session;
use crate::model::identity::Identity;
use crate::model::problem::Problem;

impl Session {
    /// Returns the id of the account. For a role it is taken from the ARN, and for the operator's
    /// own credentials STS is asked once.
    pub async fn account_id(&self) -> Result<&str, Problem> {
        // If STS hangs, each caller in the line would otherwise wait for all before it.
        let _one_at_a_time = timeout(self.call_deadline, self.identifying.lock()).await;
        match self.limiters.account_id() {
            Some(id) => Ok(id),
            None => Ok(self.limiters.set_account_id(&self.identify().await?.account_id)),
        }
    }

    /// Asks STS, even if the account is already known.
    pub async fn identify(&self) -> Result<Identity, Problem> {
        let what = match &self.key().role {
            Some(role) => format!("the identity of {}", role.arn),
            None => "the operator's AWS identity".into(),
        };
        let ask = async {
            let answer = self.sts().await.get_caller_identity().send().await?;
            let account_id = required(answer.account, "account")?;
            Ok(Identity { account_id, arn: required(answer.arn, "ARN")? })
        };
        ask.await.map_err(|error: AwsError| error.read_problem(&what))
    }
}
