//! The names of managed roles. They are stored in AWS, so their format cannot change.
//!
//! A name is `lfn-<function>-<hash>`. The hash has 12 hex digits for the function's region and
//! whole name, as a role's name is short, blind to case, and unique across regions. Two more digits
//! count the function's roles: its *generation*. A role that is made again needs a new name,
//! because the variables of each version are encrypted for the role that it was published with.

use crate::api::status::Location;
use crate::model::arn::Arn;
use crate::model::digest::Digest;
use crate::model::partition;

pub const PATH: &str = "/lambda-operator/";
pub const PREFIX: &str = "lfn-";

/// What IAM's 64 characters leave for the function's name.
const FUNCTION_CHARACTERS: usize = 45;
const LOCATION_DIGITS: usize = 12;
const GENERATION_DIGITS: usize = 2;

pub fn arn(function: &Location, generation: u8) -> String {
    format!("{}{generation:02x}", start_of_arns(function))
}

/// Returns the ARN of the function's schedule role. Its hash is of another text, so it is no
/// generation of the execution role.
pub fn of_schedules(function: &Location) -> String {
    format!("{}00", start_of_arn(function, "/schedules"))
}

/// Returns the generation of `arn`, if it is one of this function's roles.
pub fn generation(function: &Location, arn: &str) -> Option<u8> {
    let digits = arn.strip_prefix(&start_of_arns(function))?;
    u8::from_str_radix(digits, 16).ok().filter(|number| format!("{number:02x}") == digits)
}

/// Returns the name in a role's ARN.
pub fn of(arn: &str) -> &str {
    arn.rsplit('/').next().unwrap_or_default()
}

/// Whether `arn` may stand for the managed role of any function. IAM finds a role by its name
/// alone, so another path or another case does not make it another role.
pub fn is_managed(arn: &str) -> bool {
    let arn = arn.to_ascii_lowercase();
    let Some(resource) = Arn::parse(&arn).and_then(|arn| arn.resource.strip_prefix("role")) else {
        return false;
    };
    let hash = of(resource).strip_prefix(PREFIX).and_then(|rest| Some(rest.rsplit_once('-')?.1));
    let has_the_form = hash.is_some_and(|hash| {
        hash.len() == LOCATION_DIGITS + GENERATION_DIGITS
            && hash.bytes().all(|byte| byte.is_ascii_hexdigit())
    });
    has_the_form || resource.strip_prefix(PATH).is_some_and(|rest| rest.starts_with(PREFIX))
}

/// Whether `arn` is a managed role that cannot be this function's, in whichever region that is.
pub fn is_of_another_function(arn: &str, function: &str) -> bool {
    let named = of(arn).rsplit_once('-').and_then(|(start, _)| start.strip_prefix(PREFIX));
    is_managed(arn) && !arn.contains("$(") && named != Some(&shortened(function))
}

fn shortened(function: &str) -> String {
    function.chars().take(FUNCTION_CHARACTERS).collect()
}

fn start_of_arns(function: &Location) -> String {
    start_of_arn(function, "")
}

fn start_of_arn(Location { account_id, region, name }: &Location, purpose: &str) -> String {
    let short = shortened(name);
    let hash = Digest::of(format!("{region}/{name}{purpose}")).short(LOCATION_DIGITS);
    format!("arn:{}:iam::{account_id}:role{PATH}{PREFIX}{short}-{hash}", partition::of(region))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(region: &str, name: &str) -> Location {
        Location { account_id: "111122223333".into(), region: region.into(), name: name.into() }
    }

    #[test]
    fn a_name_is_the_same_in_every_release() {
        assert_eq!(
            arn(&at("eu-west-1", "orders"), 1),
            "arn:aws:iam::111122223333:role/lambda-operator/lfn-orders-508b0d5b546201"
        );
    }

    #[test]
    fn functions_that_iam_could_not_tell_apart_get_different_names() {
        let long = |last| format!("{}{last}", "a".repeat(63));
        for (one, other) in [
            (at("eu-west-1", "orders"), at("us-east-1", "orders")),
            (at("eu-west-1", "orders"), at("eu-west-1", "Orders")),
            (at("eu-west-1", &long('x')), at("eu-west-1", &long('y'))),
        ] {
            let role = arn(&one, 255);
            assert!(of(&role).len() <= 64 && !role.eq_ignore_ascii_case(&arn(&other, 255)));
            assert_eq!((generation(&one, &role), generation(&other, &role)), (Some(255), None));
        }
    }

    #[test]
    fn a_managed_role_is_known_under_any_spelling() {
        let role = arn(&at("eu-west-1", "orders"), 0);
        for spelling in [role.replace(PATH, "/"), role.to_uppercase(), role.replace(PATH, "/x/")] {
            assert!(is_managed(&spelling), "{spelling}");
        }
        let named = |name| is_managed(&format!("arn:aws:iam::111122223333:role/{name}"));
        assert!(named("lambda-operator/lfn-x") && !named("lfn-x") && !named("lambda-operator/x"));
    }
}
