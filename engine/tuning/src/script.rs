//! Pieces of shell that every recipe uses.

use itertools::Itertools;

/// Names come from whoever started the program, and must stay one word in a shell.
pub fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', "'\\''"))
}

/// A variable that must not be empty. The shell abandons the line if it is, and prints the reason.
pub fn required(variable: &str, what: &str) -> String {
    format!("\"${{{variable}:?must name {what}}}\"")
}

/// A file in the user's home folder that holds the settings from before a change.
///
/// It outlives the shell and the finding. Pasting the change twice keeps the first copy, and nothing is changed
/// unless the copy exists.
pub struct Saved {
    path: String,
}

impl Saved {
    /// `name` tells one subject's files from another's.
    pub fn new(name: &str, extension: &str) -> Self {
        let plain = |c: char| if c.is_ascii_alphanumeric() || "-_.".contains(c) { c } else { '_' };
        Self { path: format!("~/numalab-undo-{}.{extension}", String::from_iter(name.chars().map(plain))) }
    }

    /// For a subject that the user names in a shell variable.
    pub fn by_variable(variable: &str, extension: &str) -> Self {
        Self { path: format!("~/\"numalab-undo-${variable}.{extension}\"") }
    }

    /// Writes what `reader` prints. Only its owner may read the file, since a VM's definition holds passwords.
    pub fn save(&self, reader: &str) -> String {
        format!("[ -s {0} ] || (umask 077; {reader} > {0})", self.path)
    }

    pub fn then(&self, command: &str) -> String {
        format!("[ -s {} ] && {command}", self.path)
    }

    /// `player` is the command that takes the file.
    pub fn restore(&self, player: &str) -> String {
        format!("{player} {0} && rm {0}", self.path)
    }
}

/// A program and its arguments, as a shell reads them back.
pub fn command_line(words: &[impl AsRef<str>]) -> String {
    let word = |(at, word): (usize, &str)| {
        // A first word with `=` would be read as a variable.
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_./:,+@%".contains(c) || c == '=' && at > 0;
        if !word.is_empty() && word.chars().all(is_plain) { word.to_owned() } else { quoted(word) }
    };
    words.iter().map(AsRef::as_ref).enumerate().map(word).join(" ")
}
