//! What `validate` and `diff` report about a file.

use std::fmt;

/// Something wrong with a file, shown as `file:line: field: message`. It never quotes a value,
/// which may be a secret.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Diagnostic {
    pub file: String,
    /// The line, or 0 if it is about the whole file.
    pub line: u64,
    /// A path such as `spec.env[0].name`, or empty if it is about no field.
    pub field: String,
    pub message: String,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        if self.line > 0 {
            write!(f, ":{}", self.line)?;
        }
        if !self.field.is_empty() {
            write!(f, ": {}", self.field)?;
        }
        write!(f, ": {}", self.message)
    }
}
