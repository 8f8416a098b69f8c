//! Reserved concurrency: the part of the account's concurrency that is set aside for a function.

use aws_sdk_lambda::operation::get_function::GetFunctionOutput;
use aws_sdk_lambda::types as sdk;

use crate::aws::error::AwsError;
use crate::aws::place::Place;
use crate::aws::session::Session;
use crate::model::attachment::{Attachment, Found, Key, Kind};

/// Adds the reserved concurrency to `found`. It comes with GetFunction, and so needs no call.
pub fn read_into(found: &mut Found, function: &GetFunctionOutput) {
    let count = function.concurrency().and_then(sdk::Concurrency::reserved_concurrent_executions);
    let existing = count.map(|count| Attachment::ReservedConcurrency(count).into());
    found.note(Key::of(None, Kind::ReservedConcurrency), Ok(existing));
}

impl Session {
    pub(in crate::aws) async fn put_reserved(
        &self,
        place: Place<'_>,
        count: i32,
    ) -> Result<(), AwsError> {
        let request = self.lambda().await.put_function_concurrency().function_name(place.name);
        request.reserved_concurrent_executions(count).send().await?;
        Ok(())
    }

    pub(in crate::aws) async fn remove_reserved(&self, place: Place<'_>) -> Result<(), AwsError> {
        self.lambda().await.delete_function_concurrency().function_name(place.name).send().await?;
        Ok(())
    }
}
