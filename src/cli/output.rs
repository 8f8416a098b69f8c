//! Standard output.

use std::io::{ErrorKind, Write};

/// Prints `text`. Unlike with `print!`, a reader that has stopped reading, such as `head`, is not
/// an error.
pub fn print(text: &str) -> anyhow::Result<()> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
