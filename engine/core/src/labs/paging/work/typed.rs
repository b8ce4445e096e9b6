//! A reference string typed by hand, such as `1 2 3w 4, A B*`.

use crate::limits;
use crate::problem::{Problem, Result};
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
    let tokens = text.split(|c: char| c.is_whitespace() || c == ',').filter(|token| !token.is_empty());
    for (index, token) in tokens.enumerate() {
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

/// A `w` marks a write only after a number, so that words such as `row` stay names.
fn split_mark(token: &str) -> (&str, bool) {
    let is_number = |name: &&str| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_digit());
    let marked = token.strip_suffix('*').or_else(|| token.strip_suffix(['w', 'W']).filter(is_number));
    marked.map_or((token, false), |name| (name, true))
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
