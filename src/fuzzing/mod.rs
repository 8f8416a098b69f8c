//! What the project itself parses or expands, as functions of any bytes.
//!
//! This exists for `crates/fuzz` and `tests/parsers.rs`. It is not a supported interface. Each
//! target panics if the product does, or if its result breaks a rule.

mod archives;
mod manifests;
mod target;
mod texts;

pub use target::Target;

pub const TARGETS: [Target; 8] = [
    texts::EXPANSIONS,
    texts::FIELD_PATHS,
    archives::ARCHIVES,
    manifests::MANIFESTS,
    texts::POLICIES,
    texts::DIGESTS,
    texts::IMAGES,
    texts::NOTICES,
];
