//! The names and marks of wires. They are stored in AWS, so their format cannot change.
//!
//! A mark names the function and not its object, so a function that is adopted brings its wires.

use crate::api::status::Location;
use crate::model::digest::Digest;

const HASH_DIGITS: usize = 12;
/// What the 64 characters of a rule's or a schedule's name leave for the names in it.
const FUNCTION_CHARACTERS: usize = 30;
const ENTRY_CHARACTERS: usize = 16;

/// The id of the target that the operator gives a rule.
pub const TARGET_ID: &str = "lambda-operator";

/// Returns how the names start that the operator gives this function's wires.
pub fn start_of_names(function: &Location) -> String {
    format!("lfn-{:.FUNCTION_CHARACTERS$}-", function.name)
}

/// Returns the name of a rule or a schedule. The hash tells apart the names that were cut, and the
/// entries of one name in two aliases.
pub fn name(function: &Location, alias: Option<&str>, entry: &str) -> String {
    let whole = format!("{}:{}:{entry}", function.name, alias.unwrap_or_default());
    let hash = Digest::of(whole).short(HASH_DIGITS);
    format!("{}{entry:.ENTRY_CHARACTERS$}-{hash}", start_of_names(function))
}

/// Returns the name of the entry from which [`name`] would make `generated`, if that has it whole.
pub fn entry_in<'a>(
    function: &Location,
    alias: Option<&str>,
    generated: &'a str,
) -> Option<&'a str> {
    let (entry, _) = generated.strip_prefix(&start_of_names(function))?.rsplit_once('-')?;
    (name(function, alias, entry) == generated).then_some(entry)
}

/// Returns the id of an entry in a bucket, given the hash of its filter.
pub fn notification_id(function: &Location, filter: &str) -> String {
    format!("{}{filter}", start_of_notification_ids(function))
}

pub fn start_of_notification_ids(function: &Location) -> String {
    format!("{}{}-", start_of_names(function), hash(function))
}

/// Returns a description with the mark after it.
pub fn marked(function: &Location, description: Option<&str>) -> String {
    let mark = format!("[lambda-operator {}]", hash(function));
    description.map_or(mark.clone(), |text| format!("{text} {mark}"))
}

/// Returns a description without this function's mark, and whether it had that.
pub fn unmarked<'a>(function: &Location, description: &'a str) -> (&'a str, bool) {
    match description.strip_suffix(&marked(function, None)) {
        Some(text) => (text.strip_suffix(' ').unwrap_or(text), true),
        None => (description, false),
    }
}

fn hash(Location { account_id, region, name }: &Location) -> String {
    Digest::of(format!("{account_id}/{region}/{name}")).short(HASH_DIGITS)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn function(name: &str) -> Location {
        Location {
            account_id: "111122223333".into(),
            region: "eu-west-1".into(),
            name: name.into(),
        }
    }

    #[test]
    fn names_and_marks_keep_their_format() {
        let at = function("shop");
        assert_eq!(name(&at, Some("live"), "nightly"), "lfn-shop-nightly-4ac62d01564f");
        assert_eq!(marked(&at, Some("Daily")), "Daily [lambda-operator ba609631de68]");
        assert_eq!(notification_id(&at, "0a"), "lfn-shop-ba609631de68-0a");
    }

    #[test]
    fn long_names_that_start_alike_stay_apart_and_fit() {
        let [one, two] =
            ["1", "2"].map(|end| name(&function(&"f".repeat(64)), None, &("e".repeat(62) + end)));
        assert!(one != two && one.len() == 64, "{one} {two}");
    }

    #[test]
    fn a_mark_is_its_own_functions_alone() {
        let text = marked(&function("a"), Some("x "));
        assert_eq!(unmarked(&function("a"), &text), ("x ", true));
        assert_eq!(unmarked(&function("b"), &text), (text.as_str(), false));
    }
}
