//! A lesson's prose as spans. There is no other markup, so nothing in it can load or run anything.

use super::formula::{self, Figure, Lookup};
use numalab_base::{Problem, Result};
use serde::Serialize;
use std::collections::BTreeMap;

#[derive(Debug, Clone, PartialEq, Serialize, ts_rs::TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Words {
    Plain { text: String },
    Strong { text: String },
    Code { text: String },
    Term { text: String, meaning: String },
    Figure { figure: Figure },
}

pub type Paragraphs = Vec<Vec<Words>>;

const MARKS: [(&str, &str); 4] = [("{", "}"), ("[[", "]]"), ("**", "**"), ("`", "`")];

pub fn paragraphs(text: &str, terms: &BTreeMap<String, String>, lookup: Lookup) -> Result<Paragraphs> {
    let lines: Vec<&str> = text.lines().map(str::trim).collect();
    let blocks = lines.split(|line| line.is_empty()).filter(|block| !block.is_empty());
    blocks.map(|block| spans(&block.join(" "), terms, lookup)).collect()
}

fn spans(text: &str, terms: &BTreeMap<String, String>, lookup: Lookup) -> Result<Vec<Words>> {
    let (mut spans, mut plain_from) = (Vec::new(), 0);
    for (at, _) in text.char_indices() {
        let mark = MARKS.iter().find(|(open, _)| at >= plain_from && text[at..].starts_with(open));
        let Some(&(open, close)) = mark else { continue };
        let (inner, _) = text[at + open.len()..]
            .split_once(close)
            .ok_or_else(|| Problem::new(format!("a {open} has no {close} in its paragraph")))?;
        spans.push(Words::Plain { text: text[plain_from..at].into() });
        spans.push(match open {
            "{" => Words::Figure { figure: formula::figure(inner, lookup)? },
            "[[" => term(inner, terms)?,
            "**" => Words::Strong { text: inner.into() },
            _ => Words::Code { text: inner.into() },
        });
        plain_from = at + open.len() + inner.len() + close.len();
    }
    spans.push(Words::Plain { text: text[plain_from..].into() });
    Ok(spans)
}

/// `node`, `Nodes`, or `node|the words shown`.
fn term(inner: &str, terms: &BTreeMap<String, String>) -> Result<Words> {
    let (name, shown) = inner.split_once('|').unwrap_or((inner, inner));
    let name = name.to_lowercase();
    let meaning = terms.get(&name).or_else(|| terms.get(name.strip_suffix('s')?)).ok_or_else(|| {
        Problem::new(format!("the term `{name}` has no meaning yet")).hint("Give it one under `[terms]`.")
    })?;
    Ok(Words::Term { text: shown.into(), meaning: meaning.clone() })
}
