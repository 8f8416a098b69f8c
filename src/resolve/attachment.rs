//! The attachments that a spec declares.

use crate::api::function::FunctionSpec;
use crate::model::attachment::{Attachment, Declared, Key};

pub fn declared(spec: &FunctionSpec) -> Declared {
    let tags = (spec.tags.iter())
        .map(|(key, value)| (Key::Tag(key.clone()), Attachment::Tag(value.clone())));
    let reserved = (spec.reserved_concurrent_executions)
        .map(|count| (Key::ReservedConcurrency, Attachment::ReservedConcurrency(count)));
    let signing = (spec.code_signing_config_arn.clone())
        .map(|arn| (Key::CodeSigning, Attachment::CodeSigning(arn)));
    let all = tags.chain(reserved).chain(signing);
    all.map(|(key, value)| (key, Ok(value))).collect()
}
