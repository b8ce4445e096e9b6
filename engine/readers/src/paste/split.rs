//! Cuts a session into the outputs of its commands: at each prompt, and where a line is plainly another tool's.

use super::tools::{self, Tool};
use crate::prompt;
use itertools::Itertools;
use numalab_base::{Problem, Result, limits};
use std::collections::{BTreeMap, BTreeSet};

/// No tool is known by more of a line than this.
const MARKED_CHARS: usize = 600;

pub struct Part<'a> {
    /// `None` if no line shows it.
    pub tool: Option<&'static Tool>,
    pub command: Option<&'a str>,
    /// What stands before the command. It is empty if that was only quoted.
    pub prompt: &'a str,
    /// That of the command, if it has one.
    pub first_line: u32,
    pub lines: Vec<&'a str>,
    /// The process whose file in `/proc` it is.
    pub pid: Option<u32>,
    /// Stretches that look like some other tool's output: their first and last line, and how they start.
    pub strays: Vec<(u32, u32, &'a str)>,
    /// The one file that the command printed.
    file: Option<&'a str>,
}

pub fn parts(text: &str) -> Result<Vec<Part<'_>>> {
    let (mut parts, mut previous) = (vec![Part::new(1, None)], String::new());
    for (number, line) in (1..).zip(text.lines()) {
        if parts.len() > limits::SESSION_PARTS {
            let message = format!("a session may have at most {} commands", limits::SESSION_PARTS);
            return Err(Problem::at_line(number, message).hint("Paste the last of them."));
        }
        if let Some(command) = prompt::command(line) {
            let before = line.rfind(command).map_or("", |at| &line[..at]);
            let prompt = prompt::unquoted(before.trim_end_matches("sudo ")).trim_matches('`');
            parts.push(Part { prompt, ..Part::new(number + u32::from(command.is_empty()), Some(command)) });
            previous.clear();
            continue;
        }
        let last = parts.len() - 1;
        let (path, content) = of_process(line);
        let plain = plain(&parts[last].with_file(content));
        let (tool, pid) = (tools::marked_by(&plain, &previous), path.and_then(pid_in));
        let part = &mut parts[last];
        let is_another =
            |tool: &Tool| part.tool.is_some_and(|own| own.id != tool.id || pid.is_some() && pid != part.pid);
        match tool {
            Some(tool) if is_another(tool) => {
                parts.push(Part { tool: Some(tool), pid, lines: vec![line], ..Part::new(number, None) })
            }
            _ => {
                (part.tool, part.pid) = (part.tool.or(tool), pid.or(part.pid));
                part.lines.push(line);
            }
        }
        if !plain.is_empty() {
            previous = plain;
        }
    }
    parts.iter_mut().for_each(Part::find_strays);
    Ok(parts)
}

/// The hosts of the prompts that repeat a tool which an earlier host ran. One that only adds tools may be a container.
pub fn other_hosts<'a>(parts: &[Part<'a>]) -> BTreeSet<&'a str> {
    let mut first_by_tool = BTreeMap::new();
    let named = parts.iter().filter_map(|part| Some((part.host()?, part.tool?.id)));
    let first = named.clone().next().map(|(host, _)| host);
    let repeats = named.filter(|&(host, tool)| *first_by_tool.entry(tool).or_insert(host) != host);
    repeats.map(|(host, _)| host).filter(|&host| Some(host) != first).collect()
}

/// In lower case, with single spaces.
pub fn plain(line: &str) -> String {
    let start = String::from_iter(prompt::unquoted(line).chars().take(MARKED_CHARS)).to_lowercase();
    start.split_whitespace().join(" ")
}

/// The path that `grep -H` puts before a line of a process's file, and the line.
pub fn of_process(line: &str) -> (Option<&str>, &str) {
    let split = prompt::unquoted(line).split_once(':').filter(|(path, _)| pid_in(path).is_some());
    split.map_or((None, line), |(path, rest)| (Some(path), rest))
}

fn pid_in(path: &str) -> Option<u32> {
    path.strip_prefix("/proc/")?.split_once('/')?.0.parse().ok()
}

/// Prose has neither columns nor labelled figures.
fn looks_like_output(line: &str) -> bool {
    let line = prompt::unquoted(line);
    let is_labelled = line.split_once(':').is_some_and(|(label, value)| {
        label.split(' ').count() <= 3 && (1..=3).contains(&value.split_whitespace().count())
    });
    line.contains("   ") || line.contains('\t') || is_labelled
}

impl<'a> Part<'a> {
    fn new(first_line: u32, command: Option<&'a str>) -> Self {
        let words = prompt::words(command.unwrap_or_default());
        let file = match words[..] {
            ["cat", path] if !path.contains(['*', '{']) && tools::is_one_value(path) => Some(path),
            _ => None,
        };
        let pid = words.iter().find_map(|word| pid_in(word));
        let command = command.filter(|command| !command.is_empty());
        Self { tool: None, command, prompt: "", first_line, lines: Vec::new(), pid, strays: Vec::new(), file }
    }

    pub fn host(&self) -> Option<&'a str> {
        self.prompt.split_once('@')?.1.split(|c: char| !c.is_alphanumeric() && c != '-' && c != '_').next()
    }

    /// A bare value is given its file's name, as `grep -H` would have printed it.
    fn with_file(&self, line: &str) -> String {
        let is_value = prompt::unquoted(line).starts_with(|c: char| c.is_ascii_digit() || c == '-');
        self.file
            .filter(|_| is_value)
            .map_or_else(|| line.into(), |path| format!("{path}:{}", prompt::unquoted(line)))
    }

    fn number_of(&self, index: usize) -> u32 {
        self.first_line + u32::from(self.command.is_some()) + index as u32
    }

    pub fn last_line(&self) -> u32 {
        let last = self.lines.iter().rposition(|line| !prompt::unquoted(line).is_empty());
        last.map_or(self.first_line, |index| self.number_of(index))
    }

    /// After a command, any line is its output. Without one, the text may be chatter.
    pub fn has_output(&self) -> bool {
        let mut lines = self.lines.iter().filter(|line| line.contains(char::is_alphanumeric));
        match self.command {
            Some(_) => lines.next().is_some(),
            None => lines.any(|line| looks_like_output(line) || line.contains(',') && !line.contains(", ")),
        }
    }

    /// For a reader of files.
    pub fn text(&self) -> String {
        self.lines.iter().map(|line| self.with_file(of_process(line).1) + "\n").collect()
    }

    fn find_strays(&mut self) {
        let Some(tool) = self.tool else { return };
        let is_own = |line: &str| {
            let plain = plain(&self.with_file(of_process(line).1));
            (tool.prints)(&plain) || (tool.marks)(&plain, "")
        };
        let written = self.lines.iter().enumerate().filter(|(_, line)| line.contains(char::is_alphanumeric));
        let written =
            Vec::from_iter(written.map(|(index, line)| (self.number_of(index), *line, is_own(line))));
        let others = written.chunk_by(|a, b| a.2 == b.2).filter(|run| !run[0].2);
        let stray = |run: &[(u32, &'a str, bool)]| {
            let output = Vec::from_iter(run.iter().filter(|(_, line, _)| looks_like_output(line)));
            let [first, .., last] = output[..] else { return None };
            Some((first.0, last.0, prompt::unquoted(first.1)))
        };
        self.strays = others.filter_map(stray).take(limits::SESSION_PARTS).collect();
    }
}
