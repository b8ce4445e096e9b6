//! A reference string typed by hand, such as `1 2 3w 4, A B*`.

use crate::limits;
use numalab_base::{Problem, Result};
use numalab_model::trace::references::References;
use std::collections::HashMap;

#[derive(Clone)]
pub(super) struct Typed {
    /// By page, in order of appearance.
    pub names: Vec<String>,
    pub references: Vec<u32>,
}

const HOW: &str = "Write page names between spaces or commas, and mark a write as 3w or A*.";

pub(super) fn parse(text: &str) -> Result<Typed> {
    let mut typed = Typed { names: Vec::new(), references: Vec::new() };
    let mut pages = HashMap::new();
    for (index, token) in tokens(text).enumerate() {
        let (name, write) = split_mark(token);
        if let Some(flaw) = flaw(name) {
            let message = format!("reference {}, `{}`, {flaw}", index + 1, shortened(token));
            return Err(Problem::at_key("string", message).hint(HOW));
        }
        let page = *pages.entry(name).or_insert_with(|| {
            typed.names.push(name.into());
            typed.names.len() as u32 - 1
        });
        typed.references.push(page << 1 | u32::from(write));
    }
    if typed.references.is_empty() {
        return Err(Problem::at_key("string", "the reference string is empty").hint(HOW));
    }
    Ok(typed)
}

/// The references of a text that is plainly a typed string and no table: numbers or single letters, at least
/// three in its only line or five in its first.
pub fn references_if_typed(text: &str) -> Option<Result<References>> {
    let mut lines = text.lines().filter(|line| !line.trim().is_empty());
    let (first, least) = (lines.next()?, if lines.next().is_none() { 3 } else { 5 });
    let names = || tokens(text).map(|token| split_mark(token).0);
    let is_letter = |name: &str| name.len() == 1 && name.bytes().all(|byte| byte.is_ascii_alphabetic());
    if tokens(first).count() < least
        || !names().all(|name| is_letter(name) || is_number(name) && name.len() <= limits::PAGE_NAME_CHARS)
    {
        return None;
    }
    let numbered = is_number(names().next()?);
    if let Some((index, stray)) = names().enumerate().find(|(_, name)| is_number(name) != numbered) {
        let message = format!(
            "reference {}, `{stray}`, is not a {} like the first",
            index + 1,
            if numbered { "number" } else { "letter" }
        );
        return Some(Err(Problem::new(message).hint(HOW)));
    }
    Some(parse(text).map(|Typed { names: pages, references }| References {
        list: references,
        pages: (0..pages.len() as u64).map(|page| (0, page)).collect(),
        knows_writes: tokens(text).zip(names()).any(|(token, name)| token != name),
    }))
}

fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let inner = text.trim().trim_start_matches(['[', '(', '{']).trim_end_matches([']', ')', '}']);
    inner.split(|c: char| c.is_whitespace() || c == ',').filter(|token| !token.is_empty())
}

fn is_number(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_digit())
}

/// The name, and whether it is written. `w` and `r` are marks only after a number, so that words such as `row`
/// stay names.
fn split_mark(token: &str) -> (&str, bool) {
    let after_number = |marks: [char; 2]| token.strip_suffix(marks).filter(|name| is_number(name));
    match token.strip_suffix('*').or_else(|| after_number(['w', 'W'])) {
        Some(name) => (name, true),
        None => (after_number(['r', 'R']).unwrap_or(token), false),
    }
}

fn flaw(name: &str) -> Option<String> {
    if name.is_empty() {
        Some("marks a write but names no page".into())
    } else if let Some(stray) = name.chars().find(|&c| !c.is_alphanumeric() && c != '_') {
        Some(format!("has a `{}`, but a page's name is letters and digits", stray.escape_debug()))
    } else if name.chars().count() > limits::PAGE_NAME_CHARS {
        Some(format!("is longer than the {} characters of a page's name", limits::PAGE_NAME_CHARS))
    } else {
        None
    }
}

fn shortened(token: &str) -> String {
    let cut = token.char_indices().nth(2 * limits::PAGE_NAME_CHARS);
    cut.map_or(token.into(), |(end, _)| format!("{}…", &token[..end]))
}
