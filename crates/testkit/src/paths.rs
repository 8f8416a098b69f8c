//! Where the project and the binary under test are.

use std::path::{Path, PathBuf};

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

/// Finds a program that the test bed has put on PATH.
pub fn program(name: &str) -> PathBuf {
    let path = std::env::var_os("PATH").unwrap();
    let found = std::env::split_paths(&path).map(|it| it.join(name)).find(|it| it.is_file());
    found.unwrap_or_else(|| panic!("there is no {name}: run the tests with scripts/test"))
}
