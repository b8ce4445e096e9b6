//! The tables of the CPU makers' own decoders. Each row is one sampled operation, and its columns have fixed names.

pub mod ibs;
mod row;
pub mod spe_parser;

use crate::file::File;
use crate::registry::{Counts, Findings, Head, READING_SHARE, Reader, already_read};
use crate::text::Text;
use crate::{Content, lines};
use numalab_base::warning::Warning;
use numalab_base::{Problem, Progress, Result, prose};
use numalab_model::trace::code::{CodeBuilder, Frame, NO_CHAIN};
use numalab_model::trace::collector::{Collector, ThreadKey};
use numalab_model::trace::finisher::Finisher;
use numalab_model::trace::history::History;
use numalab_model::trace::{Capture, Sample, Source, Trace, TraceKind, Vendor};
use row::{Header, Row};

const KERNEL_SPACE: u64 = 1 << 63;

/// What sets one decoder's tables apart.
struct Decoder {
    vendor: Vendor,
    /// Every table of the decoder has all the columns of one of these lists, and no other table has.
    marks: &'static [&'static [&'static str]],
    /// Its other tables lack this column. They get the second text as their hint.
    address: (&'static str, &'static str),
    /// The columns that are read. Where there are several names, the first that the file has counts.
    needed: &'static [&'static str],
    optional: &'static [&'static str],
    /// From this column on, cells may hold separators without quotes.
    free_text: &'static str,
    /// The file does not say how fast its clock ticks. The text tells what is usual.
    clock: (u32, &'static str),
    /// Gives `None` for an operation without a data address.
    read: fn(&Row) -> Result<Option<Operation>>,
}

struct Operation {
    pid: Option<u32>,
    tid: Option<u32>,
    ticks: u64,
    period: Option<u32>,
    /// Without its time and weight.
    sample: Sample,
    instruction: u64,
    frame: Option<Frame>,
}

impl Decoder {
    fn open(&'static self, file: &mut File, head: &Head, keep_one_in: u32) -> Result<Box<dyn Reader>> {
        let header = Header::find(&head.text, self).ok_or_else(|| {
            Problem::new(format!("there is no header with the columns {}", self.marks[0].join(", ")))
        })?;
        if !header.has(self.address.0) {
            let message =
                format!("This table has no data addresses: it lacks the column `{}`.", self.address.0);
            return Ok(already_read(
                Content::Unusable(Problem::new(message).hint(self.address.1), None),
                Vec::new(),
            ));
        }
        header.check(self)?;
        Ok(Box::new(TableReader {
            decoder: self,
            text: Text::new(file)?,
            header,
            collector: Collector::new(keep_one_in),
            code: CodeBuilder::default(),
            tally: Tally::default(),
            finisher: None,
        }))
    }
}

#[derive(Default)]
struct Tally {
    counts: Counts,
    in_kernel: u64,
    without_thread: u64,
    without_source: u64,
    lacks_processes: bool,
    lacks_periods: bool,
    has_times: bool,
    is_cut_off: bool,
}

struct TableReader {
    decoder: &'static Decoder,
    text: Text,
    header: Header,
    collector: Collector,
    code: CodeBuilder,
    tally: Tally,
    finisher: Option<Finisher>,
}

impl Reader for TableReader {
    fn advance(&mut self, file: &mut File) -> Result<Progress<Findings>> {
        let done = match self.finisher.as_mut().map(Finisher::advance) {
            Some(Progress::Done(trace)) => return Ok(self.done(Content::Trace(trace))),
            Some(Progress::Working(done)) => READING_SHARE + (1.0 - READING_SHARE) * done,
            None => {
                self.read_slice(file)?;
                if self.text.ended() && self.collector.is_empty() {
                    let problem = Problem::new("This table has no load or store of a program's memory.");
                    return Ok(self.done(Content::Unusable(problem.hint(crate::record_hint()), None)));
                }
                self.finisher = self.text.ended().then(|| self.finish());
                READING_SHARE * self.text.progress(file)
            }
        };
        Ok(Progress::Working(done))
    }
}

impl TableReader {
    fn read_slice(&mut self, file: &mut File) -> Result<()> {
        self.text.fill(file)?;
        let mut splitter = self.header.splitter();
        while let Some(line) = self.text.line()?.map(String::from) {
            let Some(row) = self.header.row(self.text.line_number, &line, &mut splitter) else { continue };
            if row.is_short() && self.text.ends_in_mid_line && self.tally.counts.samples > 0 {
                self.tally.is_cut_off = true;
                continue;
            }
            row.check_width()?;
            self.tally.counts.samples += 1;
            (self.decoder.read)(&row)?.map_or(Ok(()), |operation| self.add(operation))?;
        }
        self.collector.check_limit(self.text.progress(file))
    }

    fn add(
        &mut self,
        Operation { pid, tid, ticks, period, sample, instruction, frame }: Operation,
    ) -> Result<()> {
        let tally = &mut self.tally;
        tally.counts.with_address += 1;
        let is_of_program = (1..KERNEL_SPACE).contains(&instruction);
        // No memory policy moves the kernel's pages.
        if sample.address >= KERNEL_SPACE && !is_of_program {
            tally.in_kernel += 1;
            return Ok(());
        }
        tally.without_thread += u64::from(tid.is_none());
        tally.without_source += u64::from(sample.source.among_known(sample.op) == Source::Unknown);
        tally.lacks_processes |= pid.is_none();
        tally.lacks_periods |= period.is_none();
        tally.has_times |= ticks != 0;
        let time_ns = match tally.has_times {
            true => (u128::from(ticks) * 1000 / u128::from(self.decoder.clock.0)) as u64,
            false => tally.counts.with_address * Trace::ASSUMED_SPACING_NS,
        };
        let of_cpu = || ThreadKey::Name(sample.cpu.map_or("unknown".into(), |cpu| format!("CPU {cpu}")));
        let sample = Sample { time_ns, weight: period.unwrap_or(1) as f32, ..sample };
        self.collector.push(pid.unwrap_or(0), tid.map_or_else(of_cpu, ThreadKey::Id), sample)?;
        // The kernel's addresses are a secret.
        let point = is_of_program.then(|| self.code.point(None, instruction, frame));
        self.collector.set_chain(point.map_or(NO_CHAIN, |point| self.code.chain(&[point])));
        Ok(())
    }

    fn finish(&mut self) -> Finisher {
        let weighted = !self.tally.lacks_periods;
        let outline = Trace {
            from_sampler: true,
            weighted,
            timed: self.tally.has_times,
            // The table does not say whether a period counts operations or cycles.
            capture: Capture {
                vendor: Some(self.decoder.vendor),
                relative_periods: weighted,
                is_clock_assumed: self.tally.has_times,
                ..Capture::default()
            },
            code: std::mem::take(&mut self.code).code,
            ..Trace::outline(TraceKind::Accesses)
        };
        self.collector.finish(outline, History::new())
    }

    fn done(&self, content: Content) -> Progress<Findings> {
        let Tally { counts, in_kernel, without_thread, without_source, .. } = self.tally;
        let cut =
            (self.tally.is_cut_off || self.text.cut_off()).then(|| lines::cut_off(self.text.line_number));
        let (mhz, usual) = self.decoder.clock;
        let times = match &content {
            Content::Trace(trace) if trace.timed => trace.samples.last().map(|last| {
                let (ghz, duration) = (f64::from(mhz) / 1e3, prose::duration(last.time_ns as f64 / 1e9));
                format!(
                    "The file gives times in clock ticks, without their rate. At an assumed {ghz} GHz, the trace lasts {duration}. {usual}"
                )
            }),
            Content::Trace(_) => Some("The samples have no times, so only their order is known.".into()),
            _ => None,
        };
        let counted = |count: u64, what: &str| (count > 0).then(|| format!("{what}: {count}."));
        let notes = [
            times,
            counted(counts.samples - counts.with_address, "Operations left out for having no data address"),
            counted(in_kernel, "Samples of the kernel in its own memory left out"),
            counted(without_source, "Loads of unknown source, which are counted as memory traffic"),
            counted(without_thread, "Samples without a thread, for which each CPU counts as one"),
            self.tally.lacks_processes.then(|| {
                "Processes are not named, so all threads share one address space. The perf.data has them."
                    .into()
            }),
        ];
        let notes = notes.into_iter().flatten().map(Warning::note);
        let warnings = cut.into_iter().chain(notes).chain(self.collector.warning()).collect();
        Progress::Done(Findings { content, counts: Some(counts), warnings })
    }
}
