//! Lambda: its routes, its state in one account and Region, and its errors.
//!
//! A create or update passes `shapes` (the API model's constraints), then `settings` or `code`
//! (defaults and echoes), `rules` (limits and combinations) and `dependencies` (what must exist).
//! What is accepted goes to `lifecycle`, and is read back through `view`.
//!
//! What ends with a function is in its `attachments`. URLs, mappings and the count of versions
//! outlive it, and so are kept beside it.

mod aliases;
mod attachments;
mod code;
mod concurrency;
mod console;
mod dependencies;
mod destinations;
mod execution_role;
pub mod features;
mod functions;
mod inspect;
mod invoke;
mod invoke_config;
mod layers;
mod lifecycle;
mod limits;
mod listing;
mod mapping_rules;
mod mapping_settings;
mod mappings;
mod names;
mod permissions;
mod policy;
mod provisioned;
mod routes;
mod rules;
mod runtime;
mod scaling;
mod settings;
mod shapes;
mod signing;
mod sources;
mod tags;
mod urls;
mod versions;
mod view;

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    time::SystemTime,
};

pub use self::{
    attachments::Slow,
    features::Feature,
    invoke::Invocation,
    layers::Layer,
    limits::Limits,
    permissions::{admits, statements_of},
    routes::{OPERATIONS, name_resource, route},
    view::Unreadable,
};
use super::{Quirks, time::timestamp, wire::Error};
use lifecycle::Function;

#[derive(Clone, Default)]
pub struct Lambda {
    functions: BTreeMap<String, Function>,
    /// The last version number given out under each name, whether or not the function remains.
    last_versions: HashMap<String, u64>,
    /// By `name` or `name:alias`.
    urls: BTreeMap<String, urls::Url>,
    /// Oldest first.
    mappings: Vec<mappings::Mapping>,
    /// The names of the functions whose work may not finish yet.
    held: HashSet<String>,
    held_parts: HashSet<(String, Slow)>,
    /// Every digest that any function has run.
    has_run: HashSet<String>,
    /// The digests of the code that crashes as it starts.
    cannot_start: HashSet<String>,
    behaviour: invoke::Behaviour,
    lacking: HashSet<Feature>,
    limits: Limits,
    subnets: HashSet<String>,
    security_groups: HashSet<String>,
    signing_configs: HashSet<String>,
}

impl Lambda {
    /// Finishes the work that is due.
    pub fn settle(&mut self, quirks: &Quirks) {
        let is_free = |name: &str, part| !self.held_parts.contains(&(name.to_owned(), part));
        let mut gone = Vec::new();
        for (name, function) in
            self.functions.iter_mut().filter(|(_, function)| !function.is_at_rest())
        {
            if function.is_due() && !self.held.contains(name) && !function.finish() {
                gone.push(name.clone());
            }
            if is_free(name, Slow::Versions) {
                versions::settle(function);
            }
            if is_free(name, Slow::Scaling) {
                scaling::settle(&mut function.attached);
            }
            if is_free(name, Slow::Provisioning) {
                provisioned::settle(&mut function.attached);
            }
            self.has_run.extend(function.newly_run.drain(..));
        }
        for name in gone {
            self.functions.remove(&name);
        }
        self.mappings.retain_mut(|mapping| {
            let due = mapping.is_due() && is_free(&mapping.function_name(), Slow::Mappings);
            !due || mapping.finish()
        });
        urls::settle(self, quirks);
    }
}

/// A time as Lambda spells it in a member of type string.
fn date(time: SystemTime) -> String {
    timestamp(time) + "+0000"
}

/// `reread` names the calls that give the latest id.
fn check_revision(sent: Option<&str>, current: &str, reread: &str) -> Result<(), Error> {
    if sent.is_none_or(|sent| sent == current) {
        return Ok(());
    }
    let message = format!(
        "The Revision Id provided does not match the latest Revision Id. Call the {reread} API to \
         retrieve the latest Revision Id"
    );
    Err(Error::new(412, "PreconditionFailedException", message))
}

fn no_such_resource() -> Error {
    not_found("The resource you requested does not exist.")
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
