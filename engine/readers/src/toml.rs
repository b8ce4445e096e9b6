//! Scenarios, machines, lessons and assignments. They are only recognised here, broken ones too, so that the scenario
//! checker can name the line at fault.

use crate::Content;
use crate::registry::{Format, Head, Open};

pub const FORMAT: Format = Format {
    id: "toml",
    summary: "scenario and machine files in TOML",
    sniff,
    open: Open::AtOnce(|_, head| {
        Ok((Content::Toml(head.whole_text("a scenario or machine file")?.into()), Vec::new()))
    }),
};

const KEYS: [&str; 12] = [
    "version",
    "lab",
    "title",
    "name",
    "seed",
    "machine",
    "workload",
    "variants",
    "events",
    "nodes",
    "links",
    "distances",
];

fn sniff(head: &Head) -> bool {
    let lines = head.text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    let keys: Vec<Option<&str>> = lines.take(200).map(key).collect();
    let ours = keys.iter().flatten().filter(|key| KEYS.contains(key)).count();
    let mostly_keys = keys.iter().flatten().count() * 2 >= keys.len();
    // A log with settings at its top has a few such keys, and then many lines of something else.
    let starts_well = keys.first().is_some_and(Option::is_some) && keys.len() < 200;
    // A lesson is mostly prose.
    let is_lesson =
        keys.contains(&Some("version")) && keys.contains(&Some("kind")) && keys.contains(&Some("steps"));
    (ours >= 1 && mostly_keys)
        || is_lesson
        || (ours >= 3 && starts_well)
        || (mostly_keys && head.text.parse::<toml_edit::DocumentMut>().is_ok_and(|toml| !toml.is_empty()))
}

/// The first part of the name in `name = ...`, `[name]` or `[[name]]`.
fn key(line: &str) -> Option<&str> {
    let name = line.trim_start_matches('[');
    let end = name.find(|c: char| !c.is_ascii_alphanumeric() && !"_-.".contains(c)).unwrap_or(name.len());
    let rest = name[end..].trim_start();
    let fits =
        if line.starts_with('[') { rest.is_empty() || rest.starts_with(']') } else { rest.starts_with('=') };
    name[..end].split('.').next().filter(|first| fits && first.starts_with(char::is_alphabetic))
}
