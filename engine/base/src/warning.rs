//! What a reader has to say of a file that it could still read.

use serde::{Deserialize, Serialize, Serializer};

/// In JSON it is its text alone.
#[derive(Debug, Clone, PartialEq)]
pub struct Warning {
    pub kind: WarningKind,
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WarningKind {
    /// How the file was read, or what it lacks.
    Note,
    /// A part of the file is cut off or unreadable.
    Damage,
    /// A note that repeats something from the file, which may be private.
    Quote { without_it: String },
    /// A recording kept its text alone, so it may be any of the others.
    Unknown,
}

impl Warning {
    pub fn note(text: impl Into<String>) -> Self {
        Self { kind: WarningKind::Note, text: text.into() }
    }

    pub fn damage(text: impl Into<String>) -> Self {
        Self { kind: WarningKind::Damage, text: text.into() }
    }

    /// `sentence` is given `quote`, and then `stand_in` for anonymous output.
    pub fn quoting(quote: &str, stand_in: &str, sentence: impl Fn(&str) -> String) -> Self {
        Self { kind: WarningKind::Quote { without_it: sentence(stand_in) }, text: sentence(quote) }
    }

    /// With nothing from the file in it.
    pub fn anonymous(&self) -> Self {
        match &self.kind {
            WarningKind::Note | WarningKind::Damage => self.clone(),
            WarningKind::Quote { without_it } => Self::note(without_it),
            WarningKind::Unknown => Self::note("A warning is left out, since it may quote the file."),
        }
    }
}

impl From<&str> for Warning {
    fn from(text: &str) -> Self {
        Self::note(text)
    }
}

impl AsRef<str> for Warning {
    fn as_ref(&self) -> &str {
        &self.text
    }
}

impl Serialize for Warning {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}
