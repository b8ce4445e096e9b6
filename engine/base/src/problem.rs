//! The engine's one error type: what is wrong with an input, where, and what to do about it.

use serde::Serialize;
use std::fmt;

#[derive(Debug, Clone, PartialEq, Serialize, ts_rs::TS)]
pub struct Problem {
    pub message: String,
    /// The remedy: a near miss, or a command that records a usable file.
    pub hint: Option<String>,
    /// Counted from 1.
    pub line: Option<u32>,
    /// Counted from 1, in characters.
    pub column: Option<u32>,
    /// A dotted path into a scenario, such as `workload.regions.0.size_mib`.
    pub key: Option<String>,
    /// The key in words, such as `variant “slow”, event 1, fail server`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub place: Option<String>,
    /// Set if nothing is wrong with the input, and this build of the engine lacks what it needs.
    #[serde(skip)]
    pub missing_part: Option<Part>,
}

pub type Result<T> = std::result::Result<T, Problem>;

/// What a small build of the engine leaves out. Its host can load a larger one and ask again.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    /// The labs but the first, the readers and the explorer.
    Labs,
    Scripts,
}

impl Part {
    pub fn id(self) -> &'static str {
        match self {
            Self::Labs => "labs",
            Self::Scripts => "scripts",
        }
    }

    pub fn missing(self) -> Problem {
        Problem {
            missing_part: Some(self),
            ..Problem::new(format!("this build of the engine lacks its {}", self.id()))
        }
    }
}

impl Problem {
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            hint: None,
            line: None,
            column: None,
            key: None,
            place: None,
            missing_part: None,
        }
    }

    pub fn at_key(key: impl Into<String>, message: impl Into<String>) -> Self {
        Self { key: Some(key.into()), ..Self::new(message) }
    }

    pub fn at_line(line: u32, message: impl Into<String>) -> Self {
        Self { line: Some(line), ..Self::new(message) }
    }

    pub fn on_line(self, line: u32) -> Self {
        Self { line: Some(line), ..self }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// Suggests the choice closest to what was typed, or lists them all when none is close.
    pub fn suggest<'a>(self, typed: &str, choices: impl IntoIterator<Item = &'a str>) -> Self {
        let choices: Vec<&str> = choices.into_iter().collect();
        match near_miss(typed, choices.iter().copied()) {
            Some(choice) => self.hint(format!("Did you mean `{choice}`?")),
            None if choices.is_empty() => self,
            None => self.hint(format!("Choose from: {}.", choices.join(", "))),
        }
    }

    /// The key as the user wrote it, or its place in words if it has an index, which no file spells out.
    pub fn place_to_show(&self) -> Option<&str> {
        let key = self.key.as_deref()?;
        let has_index = key.split('.').any(|part| part.parse::<u32>().is_ok());
        Some(self.place.as_deref().filter(|_| has_index).unwrap_or(key))
    }

    /// Moves the key under `parent`, for checks that know only their own part of a scenario.
    pub fn under(self, parent: &str) -> Self {
        let key = self.key.as_ref().map_or(parent.to_owned(), |key| format!("{parent}.{key}"));
        Self { key: Some(key), place: None, ..self }
    }
}

/// The position of `typed` among the names. If it is not there, the problem is `there is no WHAT`, with a suggestion.
pub fn position_of<'a>(
    what: &str,
    typed: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<usize> {
    let unknown = || Problem::new(format!("there is no {what} `{typed}`")).suggest(typed, names.clone());
    names.clone().position(|name| name == typed).ok_or_else(unknown)
}

/// The choice that was most likely meant, if any is close to what was typed.
pub fn near_miss<'a>(typed: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let scored =
        choices.into_iter().map(|choice| (strsim::jaro_winkler(&typed, &choice.to_lowercase()), choice));
    scored
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .filter(|(likeness, _)| *likeness > 0.8)
        .map(|(_, choice)| choice)
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(line) = self.line {
            write!(f, "line {line}: ")?;
        }
        if let Some(place) = self.place_to_show() {
            write!(f, "{place}: ")?;
        }
        f.write_str(&self.message)?;
        self.hint.iter().try_for_each(|hint| write!(f, "\n{hint}"))
    }
}

impl std::error::Error for Problem {}
