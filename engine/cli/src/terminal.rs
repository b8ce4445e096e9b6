//! Text that is safe to show in a terminal.

use std::io::{self, Write};

/// A line on standard error. If nobody reads that, the work goes on.
pub fn note(text: &str) {
    let _ = writeln!(io::stderr(), "{}", printable(text));
}

/// Names from a user's file must not steer the terminal.
pub fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() && c != '\n' { '\u{fffd}' } else { c }).collect()
}
