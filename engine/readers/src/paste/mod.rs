//! A terminal session: the outputs of several commands about one host, with prompts and chatter between them.

mod gpus;
mod join;
mod kernel;
mod processes;
mod split;
mod tools;

use crate::evidence::{Evidence, Section};
use crate::file::File;
use crate::machines::sysfs;
use crate::registry::{Format, Head, Open};
use crate::text::Text;
use crate::{ByteSource, Content, Opener, csv, detection, listing, perf, prompt, summaries, toml, trial};
use join::Facts;
use numalab_base::prose::excerpt;
use numalab_base::warning::{Warning, WarningKind};
use numalab_base::{Problem, Result, limits};
use split::Part;
use tools::{Read, Tool};

pub const FORMAT: Format = Format {
    id: "session",
    summary: "a terminal session",
    sniff,
    open: Open::AtOnce(|file, _| {
        let mut reader = SessionReader::default();
        reader.add_text(None, &whole_text(file)?)?;
        let evidence = reader.finish();
        let warnings =
            evidence.sections.iter().filter_map(|section| Some(Warning::note(section.left_out()?))).collect();
        let content =
            match (evidence.topology.clone().filter(|_| evidence.is_machine_alone()), &evidence.speeds) {
                (Some(topology), Some(speeds)) => Content::Measured(topology, speeds.clone()),
                (Some(topology), None) => Content::Machine(topology),
                (None, _) => Content::Session(Box::new(evidence)),
            };
        Ok((content, warnings))
    }),
};

/// Each of these may quote any command's output.
const QUOTING: [&Format; 6] = [
    &perf::text::DUMP,
    &perf::text::SCRIPT,
    &trial::FORMAT,
    &toml::FORMAT,
    &summaries::TICKS,
    &listing::lackey::FORMAT,
];
/// A log may hold a few zero bytes. A file with more is binary.
const STRAY_ZEROS: usize = 16;
/// A file with no tool's output in so many lines is not split to look further.
const SNIFFED_LINES: usize = 400;

fn whole_text(file: &mut File) -> Result<String> {
    Text::new(file)?.whole(file, "pasted output", limits::COUNTER_BYTES)
}

fn unknown_output(start: &str) -> String {
    format!("numalab does not know the output that starts with {}", excerpt(start))
}

fn is_something_else(head: &Head) -> bool {
    head.text.matches('\0').nth(STRAY_ZEROS).is_some()
        || sysfs::is_text_archive(head)
        || QUOTING.iter().any(|format| (format.sniff)(head))
        || csv::has_accesses(head)
}

/// One tool's output with a reader of its own is left to that.
fn sniff(head: &Head) -> bool {
    let start =
        head.text.match_indices('\n').nth(SNIFFED_LINES).map_or(&head.text[..], |(end, _)| &head.text[..end]);
    let tools = |text| split::parts(text).unwrap_or_default().into_iter().filter_map(|part| part.tool);
    let Some(first) = tools(start).next() else { return false };
    let needs_session = |tool: &Tool| tool.id != first.id || matches!(tool.read, Read::Lines(_));
    if !tools(&head.text).any(needs_session) || is_something_else(head) {
        return false;
    }
    let mut reader = SessionReader::default();
    _ = reader.add_text(None, &head.text);
    match reader.finish().formats()[..] {
        [] => false,
        [only] => tools::named(only).is_some_and(|tool| matches!(tool.read, Read::Lines(_))),
        _ => true,
    }
}

/// Gathers the evidence of one host from any number of texts and files.
#[derive(Default)]
pub struct SessionReader {
    sections: Vec<Section>,
    facts: Facts,
    /// The parts of each tool that is read in one piece, with their sections.
    together: Vec<(&'static Tool, String, Vec<usize>)>,
}

impl SessionReader {
    /// Gives back the opener of a file that is no pasted text, such as a trace or an archive.
    pub fn add_file(&mut self, name: Option<&str>, source: Box<dyn ByteSource>) -> Result<Option<Opener>> {
        let mut file = File::new(source);
        let head = Head::read(&mut file, false)?;
        let is_pasted = |format: &Format| format.id == FORMAT.id || tools::named(format.id).is_some();
        if is_something_else(&head) || detection::detect(&head).is_ok_and(|format| !is_pasted(format)) {
            return Opener::new(file.into_source(), None).map(Some);
        }
        self.add_text(name, &whole_text(&mut file)?).map(|()| None)
    }

    /// For what [`Self::add_file`] gave back, once it has been read. A trace may say nothing of its host.
    pub fn add_content(&mut self, name: Option<&str>, format: &str, content: Option<Content>) {
        let format = detection::formats().into_iter().find(|id| *id == format);
        let problem = content
            .and_then(|own| self.facts.add(self.sections.len(), format.unwrap_or_default(), None, own).err());
        self.sections.push(Section {
            format,
            file: name.map(Into::into),
            command: None,
            first_line: 1,
            last_line: 1,
            is_missed: problem.is_some(),
            problem: problem.map(|problem| problem.to_string()),
        });
    }

    pub fn add_text(&mut self, name: Option<&str>, text: &str) -> Result<()> {
        let text = prompt::with_plain_spaces(&text.replace('\0', ""));
        let parts = split::parts(&text)?;
        let (other_hosts, mut host) = (split::other_hosts(&parts), None);
        let of_file = Section { file: name.map(Into::into), ..Section::default() };
        let section = |first_line, last_line| Section { first_line, last_line, ..of_file.clone() };
        for part in parts {
            host = part.host().or(host);
            if let Some(host) = host.filter(|host| other_hosts.contains(host)) {
                let problem =
                    Some(format!("it is from another host, {}. Diagnose it separately", excerpt(host)));
                let whole =
                    Section { problem, is_missed: true, ..section(part.first_line, part.last_line()) };
                self.sections.extend(part.tool.map(|_| whole));
                continue;
            }
            let launch = processes::launch(&part);
            let is_launch = launch.is_some();
            // A line that is quoted after the figures is most often a proposal.
            let was_run = !part.prompt.is_empty() || self.facts.told.processes.is_empty();
            self.facts.told.launches.extend(launch.filter(|_| was_run));
            if part.tool.is_some() || part.has_output() && !is_launch {
                let command = part.command.map(|command| command.chars().take(200).collect());
                self.sections.push(Section { command, ..section(part.first_line, part.last_line()) });
                self.read(&part);
            }
            for &(first, last, start) in &part.strays {
                self.sections.push(Section { problem: Some(unknown_output(start)), ..section(first, last) });
            }
        }
        Ok(())
    }

    /// Into the latest section.
    fn read(&mut self, part: &Part) {
        let (at, text) = (self.sections.len() - 1, part.text());
        let detected = || {
            let head = Head::read(&mut File::new(Box::new(text.clone().into_bytes())), false).ok()?;
            let formats =
                tools::TOOLS.iter().filter_map(|tool| Some((tool, detection::by_id(tool.id).ok()?)));
            formats.into_iter().find(|(_, format)| (format.sniff)(&head)).map(|(tool, _)| tool)
        };
        let Some(tool) = part.tool.or_else(detected) else {
            let start = part.lines.iter().map(|line| prompt::unquoted(line)).find(|line| !line.is_empty());
            self.sections[at].is_missed = part.command.is_some_and(tools::is_about_numa);
            self.sections[at].problem = Some(unknown_output(start.unwrap_or_default()));
            return;
        };
        let outcome = match tool.read {
            Read::Lines(read) => read(part, &mut self.facts).map(|()| Vec::new()),
            Read::File => self.read_file(at, tool, part.pid, text),
            Read::Together => {
                match self.together.iter_mut().find(|(other, ..)| other.id == tool.id) {
                    Some((_, all, sections)) => (all.push_str(&text), sections.push(at)).0,
                    None => self.together.push((tool, text, vec![at])),
                }
                kernel::node_memory(part, &mut self.facts).map(|()| Vec::new())
            }
        };
        self.note(at, tool, outcome);
    }

    fn read_file(&mut self, at: usize, tool: &Tool, pid: Option<u32>, text: String) -> Result<Vec<Warning>> {
        let tells_of_cpu = tool.id == "lscpu" && self.facts.add_lscpu(&text);
        let opened = Opener::new(Box::new(text.into_bytes()), Some(tool.id))?.finish()?;
        match self.facts.add(at, tool.id, pid, opened.content) {
            Err(problem) if !tells_of_cpu => Err(problem),
            _ => Ok(opened.inspection.warnings),
        }
    }

    fn note(&mut self, at: usize, tool: &Tool, outcome: Result<Vec<Warning>>) {
        let section = &mut self.sections[at];
        section.format = outcome.is_ok().then_some(tool.id);
        let before = section.first_line.saturating_sub(u32::from(section.command.is_none()));
        let problem = match outcome {
            Ok(warnings) => {
                warnings.into_iter().find(|own| own.kind == WarningKind::Damage).map(|own| own.text)
            }
            Err(own) => {
                Some(Problem { line: own.line.map(|line| line + before), hint: None, ..own }.to_string())
            }
        };
        (section.is_missed, section.problem) = (problem.is_some(), problem);
    }

    pub fn finish(mut self) -> Evidence {
        for (tool, text, sections) in std::mem::take(&mut self.together) {
            let outcome = match tool.id {
                "sysfs" => self.facts.add_sysfs(sections[0], &text).map(|()| Vec::new()),
                _ => self.read_file(sections[0], tool, None, text),
            };
            // A place in the joined text is none in the user's.
            self.note(sections[0], tool, outcome.map_err(|problem| Problem { line: None, ..problem }));
        }
        self.facts.join(self.sections)
    }
}

impl Section {
    /// A sentence that says where it is and why it is left out, if it is.
    pub fn left_out(&self) -> Option<String> {
        let file = self.file.as_ref().map_or(String::new(), |file| format!(" of {file}"));
        let place = match self.first_line == self.last_line {
            true => format!("Line {}{file}", self.first_line),
            false => format!("Lines {} to {}{file}", self.first_line, self.last_line),
        };
        let command =
            self.command.as_ref().map_or(String::new(), |command| format!(" ({})", excerpt(command)));
        Some(format!("{place}{command}: {}.", self.problem.as_ref()?.trim_end_matches('.')))
    }
}

impl Evidence {
    /// Of one file that has been read.
    pub fn of(content: Content) -> Self {
        if let Content::Session(evidence) = content {
            return *evidence;
        }
        let mut reader = SessionReader::default();
        reader.add_content(None, "", Some(content));
        reader.finish()
    }
}
