//! The attributes of an XML tag.

use numalab_base::prose::excerpt;
use numalab_base::{Problem, Result};
use quick_xml::events::BytesStart;
use std::str::FromStr;

pub fn text_of(tag: &BytesStart, name: &str) -> Option<String> {
    Some(tag.try_get_attribute(name).ok()??.value.into_owned())
}

pub fn parse<T: FromStr>(what: &str, text: &str) -> Result<T> {
    text.parse()
        .map_err(|_| Problem::new(format!("{what} is {}, which is not a valid number here", excerpt(text))))
}

pub fn number<T: FromStr>(tag: &BytesStart, name: &str) -> Result<Option<T>> {
    text_of(tag, name).map(|text| parse(&format!("`{name}`"), &text)).transpose()
}

pub fn required<T: FromStr>(tag: &BytesStart, name: &str) -> Result<T> {
    number(tag, name)?.ok_or_else(|| Problem::new(format!("this `{}` has no `{name}`", tag.name().0)))
}

/// Gives the problem the line that holds this byte.
pub fn placed(problem: Problem, text: &str, position: usize) -> Problem {
    let lines_before = text.bytes().take(position).filter(|&byte| byte == b'\n').count();
    problem.on_line(1 + lines_before as u32)
}
