//! Lambda's control plane: its routes, its state in one account and Region, and its errors.
//!
//! A create or update passes `shapes` (the API model's constraints), then `settings` or `code`
//! (defaults and echoes), `rules` (limits and combinations) and `dependencies` (what must exist).
//! What is accepted goes to `lifecycle`, and is read back through `view`.

mod code;
mod concurrency;
mod console;
mod dependencies;
mod functions;
mod lifecycle;
mod names;
mod rules;
mod settings;
mod shapes;
mod signing;
mod tags;
mod view;

use std::collections::{BTreeMap, HashSet};

pub use self::{dependencies::Layer, view::Unreadable};
use super::wire::{Error, Operation, Request, decode, text};
use lifecycle::Function;

#[rustfmt::skip]
pub const OPERATIONS: &[Operation] = &[
    Operation::write("CreateFunction", "POST /2015-03-31/functions", functions::create),
    Operation::read("ListFunctions", "GET /2015-03-31/functions", functions::list),
    Operation::read("GetFunction", "GET /2015-03-31/functions/*", functions::get),
    Operation::write("DeleteFunction", "DELETE /2015-03-31/functions/*", functions::delete),
    Operation::write("UpdateFunctionConfiguration", "PUT /2015-03-31/functions/*/configuration", functions::update_configuration),
    Operation::write("UpdateFunctionCode", "PUT /2015-03-31/functions/*/code", functions::update_code),
    Operation::write("TagResource", "POST /2017-03-31/tags/*", tags::tag),
    Operation::write("UntagResource", "DELETE /2017-03-31/tags/*", tags::untag),
    Operation::read("ListTags", "GET /2017-03-31/tags/*", tags::list),
    Operation::write("PutFunctionConcurrency", "PUT /2017-10-31/functions/*/concurrency", concurrency::put),
    Operation::read("GetFunctionConcurrency", "GET /2019-09-30/functions/*/concurrency", concurrency::get),
    Operation::write("DeleteFunctionConcurrency", "DELETE /2017-10-31/functions/*/concurrency", concurrency::delete),
    Operation::write("PutFunctionCodeSigningConfig", "PUT /2020-06-30/functions/*/code-signing-config", signing::put),
    Operation::read("GetFunctionCodeSigningConfig", "GET /2020-06-30/functions/*/code-signing-config", signing::get),
    Operation::write("DeleteFunctionCodeSigningConfig", "DELETE /2020-06-30/functions/*/code-signing-config", signing::delete),
];

#[derive(Default)]
pub struct Lambda {
    functions: BTreeMap<String, Function>,
    /// The names of the functions whose work may not finish yet.
    held: HashSet<String>,
    /// Every digest that any function has run.
    has_run: HashSet<String>,
    subnets: HashSet<String>,
    security_groups: HashSet<String>,
    signing_configs: HashSet<String>,
}

impl Lambda {
    /// Finishes the work that is due.
    pub fn settle(&mut self) {
        self.functions.retain(|name, function| {
            let due = function.is_due() && !self.held.contains(name);
            let exists = !due || function.finish();
            self.has_run.extend(function.newly_run.drain(..));
            exists
        });
    }
}

pub fn route(request: &mut Request) -> Option<&'static Operation> {
    let asked = format!("{} {}", request.method, request.path.trim_end_matches('/'));
    let (operation, labels) = OPERATIONS
        .iter()
        .find_map(|operation| Some((operation, labels(operation.route, &asked)?)))?;
    let in_body = text(&request.body["FunctionName"]);
    request.resource = names::bare(labels.first().map_or(in_body, String::as_str));
    request.labels = labels;
    Some(operation)
}

/// What stands in place of each `*` of the route, if the rest matches.
fn labels(route: &str, asked: &str) -> Option<Vec<String>> {
    let mut labels = Vec::new();
    let mut segments = asked.split('/');
    for wanted in route.split('/') {
        match segments.next()? {
            segment if wanted == "*" => labels.push(decode(segment)),
            segment if wanted == segment => {}
            _ => return None,
        }
    }
    segments.next().is_none().then_some(labels)
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(400, "InvalidParameterValueException", message)
}

fn conflict(message: impl Into<String>) -> Error {
    Error::new(409, "ResourceConflictException", message)
}

fn not_found(message: impl Into<String>) -> Error {
    Error::new(404, "ResourceNotFoundException", message)
}

fn denied(message: impl Into<String>) -> Error {
    Error::new(403, "AccessDeniedException", message)
}

fn too_large(message: impl Into<String>) -> Error {
    Error::new(413, "RequestEntityTooLargeException", message)
}
