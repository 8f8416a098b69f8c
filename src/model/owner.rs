//! A function's *marks*: the tags that say which object owns it, and whether it is paused.
//!
//! They are stored in AWS, so their format cannot change.

use super::digest::Digest;

pub const OWNER_TAG: &str = "lambda-operator.dev/owner";
pub const PAUSED_TAG: &str = "lambda-operator.dev/paused";

const MAX_TAG_VALUE: usize = 256;
const HASH_DIGITS: usize = 16;

/// Returns the value of the owner tag for an object. One that is too long for a tag is cut, and
/// ends in a hash of the whole.
pub fn owner(cluster_id: &str, namespace: &str, name: &str) -> String {
    let full = format!("{cluster_id}/{namespace}/{name}");
    if full.chars().count() <= MAX_TAG_VALUE {
        return full;
    }
    let start: String = full.chars().take(MAX_TAG_VALUE - HASH_DIGITS - 1).collect();
    // No object's name has a '=', so a shortened owner never equals a whole one.
    format!("{start}={}", Digest::of(&full).short(HASH_DIGITS))
}

/// Returns the namespace and name in an owner tag, if it is of this cluster.
pub fn object_of<'a>(owner: &'a str, cluster_id: &str) -> Option<(&'a str, &'a str)> {
    owner.strip_prefix(cluster_id)?.strip_prefix('/')?.split_once('/')
}

/// What the tags of a function say about it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Marks {
    pub owner: Option<String>,
    pub paused: bool,
}

/// Returns the namespace in an owner tag, whichever cluster it is of.
pub fn namespace_of(owner: &str) -> Option<&str> {
    owner.rsplit('/').nth(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_owner_that_fits_is_written_whole() {
        assert_eq!(owner("prod", "shop", "orders"), "prod/shop/orders");
    }

    #[test]
    fn long_owners_fit_a_tag_and_stay_distinct() {
        let long = |last| owner("prod", "shop", &format!("{}{last}", "a".repeat(252)));
        assert_eq!(long('x').len(), 256);
        assert_ne!(long('x'), long('y'));
        assert_eq!(long('x').rsplit('=').next(), Some("b6a8a72524850a07"));
    }
}
