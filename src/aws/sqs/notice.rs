//! Takes messages from a queue.

use aws_sdk_sqs::types::DeleteMessageBatchRequestEntry;

use crate::aws::error::{AwsError, required};
use crate::aws::session::Session;
use crate::model::env::Env;
use crate::model::problem::Problem;
use crate::model::queue::Queue;

/// The most that SQS allows, of each.
const MESSAGES_AT_ONCE: i32 = 10;
const MAX_WAIT_SECONDS: u64 = 20;

/// A message, and the receipt with which it is deleted.
type Message = (String, String);

impl Session {
    pub async fn queue_url(&self, queue: &Queue) -> Result<String, Problem> {
        let ask = async {
            let request = self.sqs().await.get_queue_url().queue_name(&queue.name);
            let answer = request.queue_owner_aws_account_id(&queue.account_id).send().await?;
            required(answer.queue_url, "QueueUrl")
        };
        ask.await.map_err(|error: AwsError| error.read_problem(&format!("queue {queue}")))
    }

    /// Returns as soon as there are messages, or with none after some seconds if it `may_wait`.
    pub async fn receive(
        &self,
        queue: &Queue,
        url: &str,
        may_wait: bool,
    ) -> Result<Vec<Message>, Problem> {
        let longest = if may_wait { MAX_WAIT_SECONDS } else { 0 };
        let wait = longest.min(self.call_deadline.as_secs() / 2);
        let answer = (self.sqs().await)
            .receive_message()
            .queue_url(url)
            .max_number_of_messages(MESSAGES_AT_ONCE)
            .wait_time_seconds(wait.try_into().unwrap_or_default())
            .send()
            .await
            .map_err(|error| AwsError::from(error).read_problem(&format!("queue {queue}")))?;
        let messages = answer.messages.into_iter().flatten();
        Ok(messages
            .filter_map(|it| Some((it.body.unwrap_or_default(), it.receipt_handle?)))
            .collect())
    }

    /// A message that is not deleted only comes again.
    pub async fn delete_messages(
        &self,
        queue: &Queue,
        url: &str,
        receipts: Vec<String>,
    ) -> Result<(), Problem> {
        let entries = receipts.into_iter().enumerate().filter_map(|(index, receipt)| {
            let entry = DeleteMessageBatchRequestEntry::builder().id(index.to_string());
            entry.receipt_handle(receipt).build().ok()
        });
        let request = self.sqs().await.delete_message_batch().queue_url(url);
        let result = request.set_entries(Some(entries.collect())).send().await;
        let attempt = format!("delete messages from queue {queue}");
        result.map_err(|error| AwsError::from(error).write_problem(&attempt, &Env::default()))?;
        Ok(())
    }
}
