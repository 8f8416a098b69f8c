//! The ways to name a function: by name, partial ARN or ARN, each with or without a qualifier.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::json;

use super::{
    Function, denied, invalid, not_found,
    shapes::{self, REGION, Rule, Table, pattern},
};
use crate::{
    constraint::whole,
    wire::{Error, Request, Result, listed},
    world::{Scope, World},
};

/// Matches every name that has a valid shape, and some others.
static NAME: LazyLock<Regex> = LazyLock::new(|| {
    let place =
        format!(r"(arn:[a-zA-Z-]*:lambda:)?((?<region>{REGION}):)?((?<account>\d{{12}}):)?");
    let function = "(function:)?(?<name>[a-zA-Z0-9_.-]+)(:(?<qualifier>[a-zA-Z0-9_$.-]+))?";
    whole(&(place + function))
});

/// The API model has two shapes for a name. `has_narrow_name` says which an operation takes.
static NARROW: Table = LazyLock::new(|| name_shapes(140, "[a-zA-Z0-9-_]+", r"\$LATEST"));
static WIDE: Table =
    LazyLock::new(|| name_shapes(256, r"[a-zA-Z0-9-_\.]+", r"\$LATEST(\.PUBLISHED)?"));

pub const LATEST: &str = "$LATEST";
pub const LATEST_PUBLISHED: &str = "$LATEST.PUBLISHED";

#[derive(Clone)]
pub struct Target {
    pub scope: Scope,
    pub name: String,
    pub qualifier: Option<String>,
}

fn name_shapes(max: usize, name: &str, latest: &str) -> Vec<(&'static str, Vec<Rule>)> {
    let place = format!(r"(arn:(aws[a-zA-Z-]*)?:lambda:)?({REGION}:)?(\d{{12}}:)?");
    let function = format!("{place}(function:)?({name})(:({latest}|[a-zA-Z0-9-_]+))?");
    let qualifier = r"\$(LATEST(\.PUBLISHED)?)|[a-zA-Z0-9-_$]+";
    vec![
        ("FunctionName", vec![pattern(&function), Rule::Length(1, max)]),
        ("Qualifier", vec![pattern(qualifier), Rule::Length(1, 128)]),
    ]
}

fn has_narrow_name(operation: &str) -> bool {
    let families = ["Alias", "Concurrency", "Url", "Recursion", "Scaling"];
    let others = "CreateFunction UpdateFunctionCode UpdateFunctionConfiguration PublishVersion";
    families.iter().any(|family| operation.contains(family)) || listed(others, operation)
}

/// The name alone, for the log of calls.
pub fn bare(given: &str) -> String {
    if let ["arn", _, _, _, _, _, name, ..] = given.split(':').collect::<Vec<_>>()[..] {
        return name.to_owned();
    }
    let parts = NAME.captures(given);
    parts.map_or_else(|| given.to_owned(), |parts| parts["name"].to_owned())
}

pub fn is_number(qualifier: &str) -> bool {
    qualifier.bytes().all(|byte| byte.is_ascii_digit())
}

pub fn is_alias(qualifier: &str) -> bool {
    !is_number(qualifier) && !qualifier.contains('$')
}

/// The parts of `name` or `name:qualifier`. No qualifier is `""`.
pub fn split(target: &str) -> (&str, &str) {
    target.split_once(':').unwrap_or((target, ""))
}

impl Target {
    /// The function that the request's path names.
    pub fn of(request: &Request) -> Result<Self> {
        Self::parse(&request.labels[0], request)
    }

    /// The same, for an operation that knows nothing of versions and aliases.
    pub fn unqualified(request: &Request) -> Result<Self> {
        let target = Self::of(request)?;
        if target.qualifier.is_some() {
            return Err(invalid(
                "This operation is permitted on Lambda functions only. Aliases and versions do not \
                 support this operation. Please specify either a function name or an unqualified \
                 function ARN.",
            ));
        }
        Ok(target)
    }

    pub fn parse(given: &str, request: &Request) -> Result<Self> {
        let scope = request.scope.clone();
        let members = json!({"FunctionName": given, "Qualifier": request.parameter("Qualifier")});
        let table = if has_narrow_name(request.operation) { &NARROW } else { &WIDE };
        shapes::check_only(&members, table)?;
        let parts = NAME.captures(given).unwrap();
        let part = |name| parts.name(name).map(|part| part.as_str());
        if let Some(region) = part("region").filter(|region| *region != scope.region) {
            return Err(not_found(format!(
                "Functions from '{region}' are not reachable in this region ('{}')",
                scope.region
            )));
        }
        if part("account").is_some_and(|account| account != scope.account) {
            return Err(denied("").without_message());
        }
        let qualifier = match (part("qualifier"), request.parameter("Qualifier")) {
            (Some(derived), Some(given)) if derived != given => {
                return Err(invalid(
                    "The derived qualifier from the function name does not match the specified \
                     qualifier.",
                ));
            }
            (derived, given) => derived.or(given).map(str::to_owned),
        };
        Ok(Self { scope, name: parts["name"].to_owned(), qualifier })
    }

    /// With the qualifier, if one was given.
    pub fn arn(&self) -> String {
        let arn = self.scope.arn("lambda", &format!("function:{}", self.name));
        match &self.qualifier {
            Some(qualifier) => format!("{arn}:{qualifier}"),
            None => arn,
        }
    }

    /// The same function, with this version or alias.
    pub fn at(&self, qualifier: &str) -> Self {
        Self { qualifier: Some(qualifier.to_owned()), ..self.clone() }
    }

    /// `""` if none was given.
    pub fn qualifier(&self) -> &str {
        self.qualifier.as_deref().unwrap_or_default()
    }

    /// The same, for the calls to which no qualifier means `$LATEST`.
    pub fn or_latest(self) -> Self {
        self.at(self.qualifier.as_deref().unwrap_or(LATEST))
    }

    /// The function, if it has the version or alias that was named.
    pub fn resolve<'a>(&self, world: &'a mut World) -> Result<&'a mut Function> {
        let function = world.region(&self.scope).lambda.functions.get_mut(&self.name);
        let function = function.filter(|function| function.attached.has(self.qualifier()));
        function.ok_or_else(|| {
            if is_alias(self.qualifier()) {
                not_found(format!("Cannot find alias arn: {}", self.arn()))
            } else {
                self.missing()
            }
        })
    }

    /// As `find_to_write`, for a version or alias too.
    pub fn resolve_to_write<'a>(&self, world: &'a mut World) -> Result<&'a mut Function> {
        let blocked = world.quirks.busy_blocks_every_write;
        let function = self.resolve(world)?;
        if blocked {
            function.check_idle()?;
        }
        Ok(function)
    }

    pub fn missing(&self) -> Error {
        not_found(format!("Function not found: {}", self.arn()))
    }

    /// The function, if `$LATEST` or no qualifier was named.
    pub fn find<'a>(&self, world: &'a mut World) -> Result<&'a mut Function> {
        let is_latest = self.qualifier.as_ref().is_none_or(|q| q == LATEST);
        let functions = &mut world.region(&self.scope).lambda.functions;
        let function = functions.get_mut(&self.name).filter(|_| is_latest);
        function.ok_or_else(|| self.missing())
    }

    /// For a write that AWS is not known to refuse while the function is busy.
    pub fn find_to_write<'a>(&self, world: &'a mut World) -> Result<&'a mut Function> {
        let blocked = world.quirks.busy_blocks_every_write;
        let function = self.find(world)?;
        if blocked {
            function.check_idle()?;
        }
        Ok(function)
    }
}
