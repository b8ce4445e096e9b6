//! A headline and its reason, each with the facts that its words assert.
//!
//! A test of random scenarios looks every fact up in the results, so words that outrun their data are found.

use serde::Serialize;

/// Who wins on stage, and why.
pub struct Headline {
    pub verdict: Statement,
    pub reason: Statement,
}

impl Headline {
    pub fn new(verdict: impl Into<Statement>, reason: impl Into<Statement>) -> Self {
        Self { verdict: verdict.into(), reason: reason.into() }
    }

    /// With a more pressing reason, if there is one.
    pub fn or_because(self, reason: Option<impl Into<Statement>>) -> Self {
        Self { reason: reason.map_or(self.reason, Into::into), ..self }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Statement {
    pub text: String,
    pub facts: Vec<Fact>,
}

impl Statement {
    pub fn new(text: impl Into<String>, facts: impl Into<Vec<Fact>>) -> Self {
        Self { text: text.into(), facts: facts.into() }
    }
}

impl From<String> for Statement {
    fn from(text: String) -> Self {
        Self { text, facts: Vec::new() }
    }
}

impl From<&str> for Statement {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

/// Something that is true of one run. Runs go by their labels, and metrics by their keys.
#[derive(Debug, Clone, Serialize, ts_rs::TS)]
#[ts(rename = "HeadlineFact")]
pub struct Fact {
    pub of: String,
    pub kind: FactKind,
    /// The metrics whose sum it is about, or the title of an event.
    pub about: Vec<&'static str>,
    /// The other run of a comparison.
    pub against: Option<String>,
}

#[derive(Debug, Clone, Copy, Serialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum FactKind {
    /// No run on stage is faster, and the words give its lead over the other.
    Wins,
    Ties,
    Finishes,
    Fails,
    HasLess,
    HasSome,
    HasNone,
    /// The words give its value.
    Quoted,
    MeetsEvent,
    AvoidsEvent,
}
