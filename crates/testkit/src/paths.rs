//! Where the project and the binary under test are.

use std::path::Path;

/// The root of the repository.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

/// The binary that cargo has just built, unless `TESTBED_OPERATOR` names that of another commit.
pub fn binary() -> String {
    std::env::var("TESTBED_OPERATOR")
        .or_else(|_| std::env::var("CARGO_BIN_EXE_lambda-operator"))
        .expect("no binary to test: run the tests with scripts/test")
}
