//! The address of an attachment, as the files of the services receive it.

use tokio::time::Instant;

use super::error::{AwsError, none_if_not_found, none_if_not_offered, required};
use crate::api::status::Location;
use crate::model::attachment::Key;
use crate::model::env::Env;
use crate::model::problem::{Lookup, Problem};

/// Says where AWS keeps one attachment: on which function or layer, and under which key.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    /// The name of the function or layer.
    pub name: &'a str,
    pub key: &'a Key,
    /// The function's variables, to redact from whatever AWS says in its own words.
    pub secrets: &'a Env,
}

impl Place<'_> {
    /// Returns the alias or layer version, or `None` for the unqualified function.
    pub fn qualifier(&self) -> Option<String> {
        self.key.qualifier.clone()
    }

    /// Describes a failed read of this attachment, which it names by its path in the spec.
    pub fn read_problem(&self, error: &AwsError) -> Problem {
        error.read_problem(&self.key.path(""))
    }

    /// Converts the result of a read of this attachment. "Not found" becomes `Ok(None)`.
    pub fn lookup<T>(&self, result: Result<T, impl Into<AwsError>>) -> Lookup<T> {
        none_if_not_found(result).map_err(|error| self.read_problem(&error))
    }

    /// Like [`Self::lookup`], for a kind that some regions lack. It is absent there.
    pub fn optional_lookup<T>(&self, result: Result<T, impl Into<AwsError>>) -> Lookup<T> {
        none_if_not_offered(result).map_err(|error| self.read_problem(&error))
    }

    /// Takes a member that AWS always sends in its answer to a read of this attachment.
    pub fn required<T>(&self, member: Option<T>, name: &str) -> Result<T, Problem> {
        required(member, name).map_err(|error| self.read_problem(&error))
    }
}

/// Says whose wires are read, and how old an answer may be that was had for another function.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub function: &'a Location,
    /// The namespace of the object that asks. `import` has none.
    pub namespace: Option<&'a str>,
    pub since: Instant,
}
