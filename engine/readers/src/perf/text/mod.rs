//! The samples that perf prints: `perf script` in any set of fields, and `perf mem report -D`.

mod dump;
mod header;
mod script;

use super::event::{Class, Origin, is_made_of_spe};
use super::recording::{Medium, Recording};
use super::sample::RawSample;
use super::{PerfReader, Records};
use crate::file::File;
use crate::lines::fields::bare_hexadecimal;
use crate::registry::{Format, Head, Open, Reader};
use crate::text::Text;
use header::Header;
use numalab_base::prose::excerpt;
use numalab_base::warning::Warning;
use numalab_base::{Problem, Result};
use numalab_model::trace::code::MOST_CALLERS;
use numalab_model::trace::{Trace, Vendor};
use std::collections::BTreeMap;
use std::rc::Rc;

pub const SCRIPT: Format = Format {
    id: "perf-script",
    summary: "the output of `perf script`",
    sniff: |head| script::sniff(&head.text),
    open: Open::Reader(|file, head, keep_one_in| {
        open(file, head, keep_one_in, Layout::Script(script::Layout::of(&head.text)))
    }),
};

pub const DUMP: Format = Format {
    id: "perf-mem-dump",
    summary: "the output of `perf mem report -D`",
    sniff: |head| dump::Layout::of(&head.text).is_some(),
    open: Open::Reader(|file, head, keep_one_in| {
        let missing = || Problem::new("there is no header that starts `# PID, TID, IP, ADDR`");
        open(file, head, keep_one_in, Layout::Dump(dump::Layout::of(&head.text).ok_or_else(missing)?))
    }),
};

pub const PRINT_HINT: &str = "Open the perf.data itself, or print it with:
  perf script --header -I --ns -F comm,pid,tid,cpu,time,period,event,addr,data_src,weight,ip,sym,dso,phys_addr
Leave out of that list whatever perf says was not recorded.";

pub const ADDRESS_HINT: &str = "Open the perf.data itself, or print it again with its addresses:
  perf script --header -I --ns -F +addr,+pid";

enum Layout {
    Script(script::Layout),
    Dump(dump::Layout),
}

/// One sample as it is printed.
#[derive(Default)]
struct Row<'a> {
    raw: RawSample,
    name: Option<&'a str>,
    event: Option<&'a str>,
    has_pid: bool,
    has_data_src: bool,
    lacks_thread: bool,
    /// Nothing but its place says that the address is the data's.
    is_guessed: bool,
    frame: Option<PrintedFrame<'a>>,
}

/// An instruction as perf names it.
#[derive(Clone, Copy)]
struct PrintedFrame<'a> {
    binary: Option<&'a str>,
    address: u64,
    function: Option<&'a str>,
}

enum Line<'a> {
    Sample(Row<'a>),
    /// What is printed after a call chain, and belongs to the sample above it.
    Tail(RawSample),
    Lost(u64),
    /// Of the call chain of the sample above it.
    Frame(PrintedFrame<'a>),
    /// A record that is no sample.
    Other,
    /// Such as a prompt, or a warning that perf printed between the samples.
    Foreign,
    Malformed,
}

struct Pending {
    origin: Origin,
    raw: RawSample,
    event: Rc<str>,
    /// Points among the recording's stacks.
    points: Vec<u32>,
}

struct Listing {
    text: Text,
    layout: Layout,
    header: Header,
    has_minor_faults: bool,
    /// Held back until the next, which may be the same access under another event.
    pending: Option<Pending>,
    names: BTreeMap<(u32, u32), Rc<str>>,
    rows: u64,
    fewest_words: usize,
    notes: Notes,
}

#[derive(Default)]
struct Notes {
    foreign: Option<(u32, u64)>,
    merged: u64,
    lacks_pid: bool,
    lacks_kind: bool,
    lacks_spe_interval: bool,
    lacks_thread: bool,
    is_guessed: bool,
    steps_back: u64,
}

fn open(file: &mut File, head: &Head, keep_one_in: u32, layout: Layout) -> Result<Box<dyn Reader>> {
    let listing = Listing {
        text: Text::new(file)?,
        layout,
        header: Header::default(),
        has_minor_faults: head.text.contains(" minor-faults"),
        pending: None,
        names: BTreeMap::new(),
        rows: 0,
        fewest_words: usize::MAX,
        notes: Notes::default(),
    };
    Ok(Box::new(PerfReader::new(listing, Recording::new(keep_one_in, Medium::Text))))
}

impl Records for Listing {
    fn advance(&mut self, file: &mut File, recording: &mut Recording) -> Result<bool> {
        self.text.fill(file)?;
        let mut line = String::new();
        while self.text.line()?.map(|next| next.clone_into(&mut line)).is_some() {
            self.add_line(&line, recording)?;
        }
        if self.text.ended() {
            recording.cut_off |= self.text.cut_off();
            self.flush(recording)?;
        }
        Ok(!self.text.ended())
    }

    fn progress(&self, file: &File) -> f64 {
        self.text.progress(file)
    }

    fn warnings(&self) -> Vec<Warning> {
        let Notes {
            foreign,
            merged,
            lacks_pid,
            lacks_kind,
            lacks_spe_interval,
            lacks_thread,
            is_guessed,
            steps_back,
        } = self.notes;
        let notes: [Option<String>; 8] = [
            is_guessed.then(|| "The first number after the event is read as `addr`. If that field was not printed, the addresses are wrong.".into()),
            lacks_thread.then(|| "Threads are not named, so each CPU counts as one. Print with -F +tid.".into()),
            (steps_back > self.rows / 10).then(|| format!("Time goes back at {steps_back} samples, which were sorted. If it was printed with --deltatime, the order is wrong.")),
            foreign.map(|(first, count)| format!("Lines left out as not being samples: {count}, from line {first} on.")),
            (merged > 0).then(|| format!("Samples that two events both report, and that are counted once: {merged}.")),
            lacks_pid.then(|| "Processes are not named, so all threads share one address space. Print with -F +pid.".into()),
            lacks_spe_interval.then(|| "perf prints a period of 1 for Arm SPE, whatever the interval. Record with -c, and print with --header.".into()),
            lacks_kind.then(|| {
                "The output has neither events nor data sources, so each sample counts as an access that reached memory.".into()
            }),
        ];
        notes.into_iter().flatten().map(Warning::note).collect()
    }
}

impl Listing {
    fn add_line(&mut self, line: &str, recording: &mut Recording) -> Result<()> {
        if let Some(comment) = line.trim_start().strip_prefix('#') {
            self.header.add(comment, &mut recording.features);
            return Ok(());
        }
        let words = line.split([' ', '\t', ',']).filter(|word| !word.is_empty()).count();
        let parsed = match &self.layout {
            _ if words == 0 => Line::Other,
            Layout::Script(layout) => layout.parse(line),
            Layout::Dump(layout) => layout.parse(line, self.rows == 0),
        };
        let is_short = self.rows > 0 && words < self.fewest_words;
        match parsed {
            Line::Sample(_) | Line::Malformed | Line::Foreign if self.text.ends_in_mid_line && is_short => {
                recording.cut_off = true
            }
            Line::Sample(row) => {
                self.fewest_words = self.fewest_words.min(words);
                self.add_row(row, recording)?;
            }
            Line::Tail(tail) => {
                if let Some(Pending { raw, .. }) = &mut self.pending {
                    (raw.physical_address, raw.page_bytes) = (tail.physical_address, tail.page_bytes);
                }
            }
            Line::Frame(PrintedFrame { binary, address, function }) => {
                let pending = self.pending.as_mut().filter(|own| own.points.len() < MOST_CALLERS);
                pending
                    .into_iter()
                    .for_each(|own| own.points.push(recording.stacks.named_point(binary, address, function)));
            }
            Line::Lost(count) => recording.add_lost(count),
            Line::Foreign if self.rows > 0 => {
                self.notes.foreign.get_or_insert((self.text.line_number, 0)).1 += 1
            }
            Line::Other | Line::Foreign => {}
            Line::Malformed => {
                let message = format!("expected a sample like those above, found {}", excerpt(line.trim()));
                return Err(Problem::at_line(self.text.line_number, message).hint(PRINT_HINT));
            }
        }
        Ok(())
    }

    fn add_row(&mut self, row: Row, recording: &mut Recording) -> Result<()> {
        let Row { mut raw, name, event, has_pid, has_data_src, lacks_thread, is_guessed, frame } = row;
        recording.is_untimed |= raw.time_ns.is_none();
        let time_ns = *raw.time_ns.get_or_insert(self.rows * Trace::ASSUMED_SPACING_NS);
        self.rows += 1;
        self.notes.lacks_thread |= lacks_thread && raw.address != 0;
        self.notes.is_guessed |= is_guessed;
        self.notes.steps_back +=
            u64::from(self.pending.as_ref().is_some_and(|before| before.raw.time_ns > raw.time_ns));
        recording.counts.samples += 1;
        self.notes.lacks_pid |=
            !has_pid && raw.address != 0 && self.names.keys().next().is_some_and(|first| first.1 != raw.tid);
        self.notes.lacks_kind |= event.is_none() && !has_data_src;
        let (name, known) = (name.unwrap_or_default(), self.names.get(&(raw.pid, raw.tid)));
        if known.is_none_or(|known| **known != *name) {
            self.names.insert((raw.pid, raw.tid), name.into());
            recording.name_thread(time_ns, &raw, name);
        }
        raw.period = self.period(raw.period, event, recording);
        let class = event.map_or(Class::Hardware, Class::named);
        let origin = Origin {
            class,
            is_named_for_memory: event.map_or(!has_data_src, super::event::names_memory),
            repeats_another: class == Class::AnyFault && self.has_minor_faults,
        };
        let event = event.unwrap_or_default();
        // Arm SPE prints one access under each event that it raised, and a group under each of its counters.
        let is_same = |before: &&mut Pending| {
            let same = |raw: &RawSample| (raw.tid, raw.time_ns, raw.address);
            *before.event != *event
                && before.origin.class == class
                && (raw.address != 0 || is_made_of_spe(event))
                && same(&before.raw) == same(&raw)
        };
        if let Some(before) = self.pending.as_mut().filter(is_same) {
            before.origin.is_named_for_memory |= origin.is_named_for_memory;
            before.raw.data_src = if before.raw.data_src == 0 { raw.data_src } else { before.raw.data_src };
            self.notes.merged += 1;
            recording.counts.samples -= 1;
            return Ok(());
        }
        let event = self
            .pending
            .as_ref()
            .map(|before| before.event.clone())
            .filter(|before| **before == *event)
            .unwrap_or_else(|| {
                if !event.is_empty() && !is_made_of_spe(event) {
                    recording.features.note_event(event);
                }
                event.into()
            });
        self.flush(recording)?;
        let points = frame.map(|own| recording.stacks.named_point(own.binary, own.address, own.function));
        self.pending = Some(Pending { origin, raw, event, points: Vec::from_iter(points) });
        Ok(())
    }

    /// The period that a row stands for, which the header may know better than the row.
    fn period(
        &mut self,
        printed: Option<u64>,
        event: Option<&str>,
        recording: &mut Recording,
    ) -> Option<u64> {
        let features = &mut recording.features;
        let is_spe = event.map_or_else(
            || features.event_names.iter().any(|name| name.starts_with("arm_spe")),
            is_made_of_spe,
        );
        if !is_spe {
            return printed.or_else(|| self.header.period_of(event?));
        }
        features.vendor = Some(Vendor::Arm);
        let interval = printed.filter(|&period| period > 1).or_else(|| self.header.spe_interval());
        self.notes.lacks_spe_interval |= interval.is_none();
        interval
    }

    fn flush(&mut self, recording: &mut Recording) -> Result<()> {
        let Some(Pending { origin, raw, points, .. }) = self.pending.take() else { return Ok(()) };
        let stack = recording.stacks.named(&points);
        recording.keep(origin, &raw, stack)
    }
}

fn hexadecimal(word: &str) -> Option<u64> {
    bare_hexadecimal(word.as_bytes())
}

/// `4K`, `2M` or `1G`; perf prints `N/A` for none.
fn page_bytes(word: &str) -> Option<u64> {
    if word == "N/A" {
        return Some(0);
    }
    let shift = 10 * (1 + "KMG".find(word.chars().next_back()?)?);
    word[..word.len() - 1].parse::<u16>().ok().map(|count| u64::from(count) << shift)
}
