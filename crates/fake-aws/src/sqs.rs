//! SQS, as far as taking messages from a standard queue goes.

use std::time::Duration;

use axum::response::Response;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::{
    FakeAws,
    wire::{Error, Operation, Request, Result, items, reply, text},
    world::{Scope, World, uuid},
};

pub const OPERATIONS: &[Operation] = &[
    Operation::read("GetQueueUrl", "AmazonSQS.GetQueueUrl", url),
    Operation::read("ReceiveMessage", "AmazonSQS.ReceiveMessage", receive),
    // It changes nothing that a test would count as a write of the operator.
    Operation::read("DeleteMessageBatch", "AmazonSQS.DeleteMessageBatch", delete),
];

const VISIBILITY_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_MESSAGE_BYTES: usize = 1 << 20;

#[derive(Clone, Default)]
pub struct Queue(Vec<Message>);

#[derive(Clone)]
struct Message {
    id: String,
    body: String,
    /// Its last receipt, and until when it is hidden.
    taken: Option<(String, Instant)>,
}

impl Queue {
    pub fn push(&mut self, body: String) {
        assert!(body.len() <= MAX_MESSAGE_BYTES, "SQS takes no message of {} bytes", body.len());
        self.0.push(Message { id: uuid(), body, taken: None });
    }
}

impl Message {
    fn is_visible(&self) -> bool {
        self.taken.as_ref().is_none_or(|(_, until)| *until <= Instant::now())
    }
}

/// The request's resource is the queue's ARN.
pub fn route(request: &mut Request) -> Option<&'static Operation> {
    let target = request.header("x-amz-target")?;
    let operation = OPERATIONS.iter().find(|known| known.route == target)?;
    let body = &request.body;
    let mut in_url = text(&body["QueueUrl"]).rsplit('/');
    let name = body["QueueName"].as_str().or(in_url.next())?;
    let owner = body["QueueOwnerAWSAccountId"].as_str().or(in_url.next())?;
    request.resource = Scope::new(owner, &request.scope.region).arn("sqs", name);
    Some(operation)
}

/// How long a request would wait for a message now.
pub fn wait_of(world: &World, request: &Request) -> Duration {
    let is_empty = |queue: &Queue| !queue.0.iter().any(Message::is_visible);
    let must_wait = world.queues.get(&request.resource).is_some_and(is_empty);
    Duration::from_secs(request.body["WaitTimeSeconds"].as_u64().filter(|_| must_wait).unwrap_or(0))
}

fn url(world: &mut World, request: &Request) -> Result<Response> {
    find(world, request)?;
    let path: Vec<_> = request.resource.split(':').skip(4).collect();
    let url = format!("https://sqs.{}.amazonaws.com/{}", request.scope.region, path.join("/"));
    Ok(answer(&json!({"QueueUrl": url})))
}

pub fn receive(world: &mut World, request: &Request) -> Result<Response> {
    let count = request.body["MaxNumberOfMessages"].as_u64().unwrap_or(1);
    if !(1..=10).contains(&count) || request.body["WaitTimeSeconds"].as_u64() > Some(20) {
        return Err(Error::new(400, "InvalidParameterValue", "A value is out of its range."));
    }
    let visible = find(world, request)?.0.iter_mut().filter(|message| message.is_visible());
    let messages: Vec<_> = (visible.zip(0..count))
        .map(|(message, _)| {
            let receipt = uuid();
            message.taken = Some((receipt.clone(), Instant::now() + VISIBILITY_TIMEOUT));
            json!({"MessageId": message.id, "ReceiptHandle": receipt, "Body": message.body})
        })
        .collect();
    Ok(answer(&if messages.is_empty() { json!({}) } else { json!({"Messages": messages}) }))
}

fn delete(world: &mut World, request: &Request) -> Result<Response> {
    let entries = items(&request.body["Entries"]);
    match entries.len() {
        0 => return Err(Error::new(400, "EmptyBatchRequest", "The batch has no entries.")),
        11.. => return Err(Error::new(400, "TooManyEntriesInBatchRequest", "The most is 10.")),
        _ => {}
    }
    let is_named = |receipt: &str| entries.iter().any(|entry| entry["ReceiptHandle"] == receipt);
    let queue = find(world, request)?;
    queue.0.retain(|message| !message.taken.as_ref().is_some_and(|(receipt, _)| is_named(receipt)));
    let ids: Vec<_> = entries.iter().map(|entry| json!({"Id": entry["Id"]})).collect();
    Ok(answer(&json!({"Successful": ids, "Failed": []})))
}

fn find<'a>(world: &'a mut World, request: &Request) -> Result<&'a mut Queue> {
    let missing = || Error::new(400, "QueueDoesNotExist", "The specified queue does not exist.");
    world.queues.get_mut(&request.resource).ok_or_else(missing)
}

fn answer(body: &Value) -> Response {
    reply(200, "application/x-amz-json-1.0", body.to_string())
}

impl FakeAws {
    /// Returns its ARN.
    pub fn add_queue(&self, name: &str) -> String {
        let arn = self.scope.arn("sqs", name);
        self.world().queues.insert(arn.clone(), Queue::default());
        arn
    }

    pub fn send_message(&self, queue: &str, body: &str) {
        self.world().send(queue, body.into());
    }

    /// Counts the messages that have not been deleted.
    pub fn messages_in(&self, queue: &str) -> usize {
        self.world().queues[queue].0.len()
    }
}
