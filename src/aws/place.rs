//! The address of an attachment, as the files of the services receive it.

use super::error::{AwsError, none_if_not_found};
use crate::model::attachment::Key;
use crate::model::problem::{Lookup, Problem};

/// Says where AWS keeps one attachment: on which function or layer, and under which key.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    /// The name of the function or layer.
    pub name: &'a str,
    pub key: &'a Key,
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
}
