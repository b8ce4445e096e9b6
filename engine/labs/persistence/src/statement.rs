//! What a client asks of the database, and the little language in which it is typed.

use crate::structures::patch::{FIELD_BYTES, FIELDS, Patch};
use numalab_base::{Problem, Result};
use std::fmt;

pub(crate) const MOST_LETTERS: usize = 12;
pub(crate) const MOST_STATEMENTS: usize = 100;
const MOST_KEY: u64 = 999_999;
/// What the fields of a new tuple hold, but for the first.
const BLANK: &str = "-";

/// A short word. A field holds it over and over, so that a torn write shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Text([u8; MOST_LETTERS]);

impl Text {
    /// Cut short if it is too long.
    pub fn new(word: &str) -> Self {
        let mut letters = [b' '; MOST_LETTERS];
        letters.iter_mut().zip(word.bytes()).for_each(|(letter, byte)| *letter = byte);
        Self(letters)
    }

    fn word(&self) -> &[u8] {
        self.0.trim_ascii_end()
    }

    pub fn field(&self) -> Vec<u8> {
        self.word().iter().copied().chain([b' ']).cycle().take(FIELD_BYTES).collect()
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&String::from_utf8_lossy(self.word()))
    }
}

/// `Bob`, `Bob, 3: red`, `3: red` or `deleted`.
pub fn in_words(patch: &Patch) -> String {
    let words = patch.fields().filter_map(|(field, value)| {
        let word =
            Text::new(&String::from_utf8_lossy(value.split(|byte| *byte == b' ').next().unwrap_or_default()));
        let word = if word.field() == value && value[0] > b' ' { word.to_string() } else { "(torn)".into() };
        match field {
            0 => Some(word),
            _ if word == BLANK && patch.is_tuple() => None,
            _ => Some(format!("{field}: {word}")),
        }
    });
    if patch.is_deletion() { "deleted".into() } else { words.collect::<Vec<_>>().join(", ") }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Change {
    Insert(u64, Text),
    /// With the number of the field.
    Update(u64, usize, Text),
    Delete(u64),
}

impl Change {
    pub fn key(self) -> u64 {
        let (Self::Insert(key, _) | Self::Update(key, ..) | Self::Delete(key)) = self;
        key
    }

    pub fn patch(self) -> Patch {
        match self {
            Self::Insert(key, text) => {
                Patch::tuple(key, [text.field(), Text::new(BLANK).field().repeat(FIELDS - 1)].concat())
            }
            Self::Update(key, field, text) => Patch::field(key, field, text.field()),
            Self::Delete(key) => Patch::deletion(key),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Statement {
    Read(u64),
    Write(Change),
    Commit,
    Abort,
    /// Syncs, and takes a checkpoint or flushes the memtable, in an engine that has one.
    Checkpoint,
}

impl Statement {
    pub fn key(self) -> Option<u64> {
        match self {
            Self::Read(key) => Some(key),
            Self::Write(change) => Some(change.key()),
            _ => None,
        }
    }
}

impl fmt::Display for Statement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Read(key) => write!(f, "read {key}"),
            Self::Write(Change::Insert(key, text)) => write!(f, "insert {key} {text}"),
            Self::Write(Change::Update(key, 0, text)) => write!(f, "update {key} {text}"),
            Self::Write(Change::Update(key, field, text)) => write!(f, "update {key}.{field} {text}"),
            Self::Write(Change::Delete(key)) => write!(f, "delete {key}"),
            Self::Commit => f.write_str("commit"),
            Self::Abort => f.write_str("abort"),
            Self::Checkpoint => f.write_str("checkpoint"),
        }
    }
}

/// Statements are parted by semicolons or lines, and `#` starts a comment.
pub fn parse(text: &str) -> Result<Vec<Statement>> {
    let parts =
        text.lines().flat_map(|line| line.split('#').next().unwrap_or_default().split(';')).map(str::trim);
    let mut statements: Vec<Statement> = Vec::new();
    for part in parts.filter(|part| !part.is_empty() && !part.eq_ignore_ascii_case("begin")) {
        let is_open = statements.last().is_some_and(|last| last.key().is_some());
        let statement = match parse_one(part) {
            _ if statements.len() == MOST_STATEMENTS => {
                return Err(Problem::new(format!("there are more than {MOST_STATEMENTS} statements")));
            }
            Ok(Statement::Checkpoint) if is_open => {
                Err(Problem::new("a transaction is still open").hint("Commit or abort it first."))
            }
            other => other,
        };
        let shown: String = part.chars().take(40).collect();
        let placed = |problem: Problem| Problem {
            message: format!("statement {}, `{shown}`: {}", statements.len() + 1, problem.message),
            ..problem
        };
        statements.push(statement.map_err(placed)?);
    }
    Ok(statements)
}

fn parse_one(part: &str) -> Result<Statement> {
    let words: Vec<&str> = part.split_whitespace().collect();
    let verb = words[0].to_lowercase();
    let key = |word: &str| {
        let key = word.parse().ok().filter(|key| (1..=MOST_KEY).contains(key));
        key.ok_or_else(|| Problem::new(format!("a key is a whole number from 1 to {MOST_KEY}")))
    };
    let text = |word: &str| match word.trim_matches(['"', '\'', '“', '”']) {
        word if (1..=MOST_LETTERS).contains(&word.len()) && !word.chars().any(char::is_control) => {
            Ok(Text::new(word))
        }
        _ => Err(Problem::new(format!("a value is one word of up to {MOST_LETTERS} bytes"))),
    };
    let forms =
        ["read KEY", "insert KEY VALUE", "update KEY VALUE", "delete KEY", "commit", "abort", "checkpoint"];
    Ok(match (verb.as_str(), &words[1..]) {
        ("read", [word]) => Statement::Read(key(word)?),
        ("insert", [word, value]) => Statement::Write(Change::Insert(key(word)?, text(value)?)),
        ("update", [word, value]) => {
            let (word, field) = word.split_once('.').unwrap_or((word, "0"));
            let field = field
                .parse()
                .ok()
                .filter(|field| *field < FIELDS)
                .ok_or_else(|| Problem::new("a field is a number from 0 to 9"))?;
            Statement::Write(Change::Update(key(word)?, field, text(value)?))
        }
        ("delete", [word]) => Statement::Write(Change::Delete(key(word)?)),
        ("commit", []) => Statement::Commit,
        ("abort" | "rollback", []) => Statement::Abort,
        ("checkpoint", []) => Statement::Checkpoint,
        _ => {
            let verbs = forms.map(|form| form.split(' ').next().unwrap_or(form));
            return Err(match verbs.iter().position(|known| *known == verb) {
                Some(known) => Problem::new(format!("expected `{}`", forms[known])),
                None => Problem::new("there is no such statement").suggest(&verb, verbs),
            });
        }
    })
}
