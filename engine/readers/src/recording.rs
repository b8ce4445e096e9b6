//! numalab's own recording, as `numalab convert` writes it. A file that breaks off gives its whole blocks.

use crate::Content;
use crate::file::{File, Queue};
use crate::registry::{Counts, Findings, Format, Head, Open, Reader};
use crate::unpack::Unpacker;
use numalab_base::warning::Warning;
use numalab_base::{Problem, Progress, Result, limits};
use numalab_model::trace::code::NO_CHAIN;
use numalab_model::trace::collector::Collector;
use numalab_model::trace::stored::{
    self, BLOCK_RECORDS, CHAIN_BYTES, FETCH_BYTES, Header, MAGIC, PREFIX_BYTES, SAMPLE_BYTES, VERSION,
};
use numalab_model::trace::{Sample, Source, Trace};

pub const FORMAT: Format = Format {
    id: "numalab",
    summary: "a recording from `numalab convert`",
    sniff: |head| head.unpacked.starts_with(MAGIC),
    open: Open::Reader(open),
};

struct Recording {
    unpacker: Unpacker,
    bytes: Queue,
    trace: Trace,
    warnings: Vec<Warning>,
    /// Only for thinning and the limit: the samples are in order already.
    collector: Collector,
    keep_one_in: u32,
    /// Of samples, of fetches and of chains.
    announced: [u64; 3],
    read: [u64; 3],
    /// With thinning: whether each sample was kept.
    kept: Vec<bool>,
    latest_ns: u64,
}

fn open(file: &mut File, head: &Head, keep_one_in: u32) -> Result<Box<dyn Reader>> {
    let word = |at: usize| head.unpacked.get(at..)?.first_chunk().map(|bytes| u32::from_le_bytes(*bytes));
    let (Some(version), Some(length), true) = (word(8), word(12), head.unpacked.starts_with(MAGIC)) else {
        return Err(Problem::new("this does not start as a numalab recording does"));
    };
    if !(1..=VERSION).contains(&version) {
        let message =
            format!("this recording is of version {version}, and this numalab reads up to {VERSION}");
        return Err(Problem::new(message).hint("Use a newer numalab."));
    }
    let (mut unpacker, mut bytes, length) = (Unpacker::new(file)?, Queue::default(), length as usize);
    if length > limits::RECORDING_HEADER_BYTES {
        return Err(Problem::new(format!(
            "a recording's header may be at most {} MiB",
            limits::RECORDING_HEADER_BYTES >> 20
        )));
    }
    while bytes.waiting().len() < PREFIX_BYTES + length && !unpacker.ended {
        bytes.push(&unpacker.slice(file)?);
    }
    bytes.take(PREFIX_BYTES);
    let header: Header = serde_json::from_slice(bytes.take(length))
        .map_err(|error| Problem::new(format!("the recording's header is cut off or damaged: {error}")))?;
    let chains = if header.code.chains.is_empty() { 0 } else { header.samples };
    let (announced, collector) = ([header.samples, header.fetches, chains], Collector::new(keep_one_in));
    collector.check_count(header.samples.saturating_add(header.fetches))?;
    let (trace, warnings) = header.outline();
    if !is_sound(&trace) {
        return Err(Problem::new(
            "the recording's header is damaged: its nodes, mappings or code are invalid",
        ));
    }
    Ok(Box::new(Recording {
        unpacker,
        bytes,
        trace,
        warnings,
        collector,
        keep_one_in,
        announced,
        read: [0; 3],
        kept: Vec::new(),
        latest_ns: 0,
    }))
}

/// Whether a header's nodes, mappings and code can be.
pub(super) fn is_sound(outline: &Trace) -> bool {
    outline.topology.as_ref().is_none_or(|topology| topology.is_sound())
        && outline.mappings.iter().all(|mapping| mapping.start < mapping.end)
        && outline.code.is_sound()
}

impl Reader for Recording {
    fn advance(&mut self, file: &mut File) -> Result<Progress<Findings>> {
        self.bytes.push(&self.unpacker.slice(file)?);
        while let Some(part) = (0..3).find(|&part| self.read[part] < self.announced[part]) {
            let records = (self.announced[part] - self.read[part]).min(BLOCK_RECORDS as u64) as usize;
            let width = [SAMPLE_BYTES, FETCH_BYTES, CHAIN_BYTES][part];
            if self.bytes.waiting().len() < records * width {
                break;
            }
            for record in stored::transposed(self.bytes.take(records * width), records).chunks(width) {
                let added = [Self::add_sample, Self::add_fetch, Self::add_chain][part](self, record);
                let damaged = || {
                    Problem::new(format!(
                        "the recording is damaged at {} {}",
                        ["sample", "fetch", "the code of sample"][part],
                        self.read[part] + 1
                    ))
                };
                added.ok_or_else(damaged)?;
                self.read[part] += 1;
            }
        }
        if self.read == self.announced && !self.bytes.waiting().is_empty() {
            return Err(Problem::new("the recording is damaged: it goes on after its last sample"));
        }
        Ok(if self.unpacker.ended {
            Progress::Done(self.finish())
        } else {
            Progress::Working(self.unpacker.progress(file))
        })
    }
}

impl Recording {
    fn add_sample(&mut self, record: &[u8]) -> Option<()> {
        let (sample, trace) = (stored::decode_sample(record, self.latest_ns)?, &mut self.trace);
        let mapping = trace.mappings.get(sample.mapping as usize);
        let is_sound = (sample.thread as usize) < trace.threads.len()
            && mapping.map_or(sample.mapping == Sample::NO_MAPPING, |mapping| {
                (mapping.start..mapping.end).contains(&sample.address)
            })
            && (1e-6..1e20).contains(&sample.weight)
            && sample.cpu.is_none_or(|cpu| usize::from(cpu) < limits::CPUS)
            && sample.page_shift < 64
            && (sample.address != 0 || !trace.timed);
        self.latest_ns = sample.time_ns;
        let keep_one_in = if sample.source == Source::FirstTouch { 1 } else { self.keep_one_in };
        let keeps = keep_one_in == 1 || self.collector.keeps_next();
        trace
            .samples
            .extend(keeps.then_some(Sample { weight: sample.weight * keep_one_in as f32, ..sample }));
        self.kept.extend((self.keep_one_in > 1).then_some(keeps));
        is_sound.then_some(())
    }

    fn add_chain(&mut self, record: &[u8]) -> Option<()> {
        let chain = u32::from_le_bytes(*record.first_chunk()?);
        let keeps = self.kept.get(self.read[2] as usize) != Some(&false);
        self.trace.sample_chains.extend(keeps.then_some(chain));
        (chain == NO_CHAIN || (chain as usize) < self.trace.code.chains.len()).then_some(())
    }

    fn add_fetch(&mut self, record: &[u8]) -> Option<()> {
        let (mut fetch, trace) = (stored::decode_fetch(record)?, &mut self.trace);
        fetch.after = (fetch.after / self.keep_one_in).min(trace.samples.len() as u32);
        let is_sound = trace.fetches.last().is_none_or(|last| last.after <= fetch.after);
        trace.fetches.extend(self.collector.keeps_next().then_some(fetch));
        is_sound.then_some(())
    }

    fn finish(&mut self) -> Findings {
        let (mut trace, mut warnings) = (
            std::mem::replace(&mut self.trace, Trace::outline(numalab_model::trace::TraceKind::Accesses)),
            std::mem::take(&mut self.warnings),
        );
        let [samples, ..] = self.read;
        trace.sample_chains.resize(if self.announced[2] > 0 { trace.samples.len() } else { 0 }, NO_CHAIN);
        if self.read != self.announced {
            warnings.push(Warning::damage(format!(
                "The file is cut off. The first {samples} of its {} samples were read.",
                self.announced[0]
            )));
        } else if self.unpacker.cut_off {
            warnings.push(Warning::damage(
                "The file's checksum is missing or wrong, so its samples may be damaged.",
            ));
        }
        warnings.extend(self.collector.warning());
        let content = match trace.samples.first().map(|first| first.time_ns) {
            Some(start_ns) => {
                // Older recordings do not mark their stores that lack a source.
                let has_sources = trace.samples.iter().any(|sample| sample.source.is_told());
                for sample in &mut trace.samples {
                    sample.time_ns -= start_ns;
                    if has_sources {
                        sample.source = sample.source.among_known(sample.op);
                    }
                }
                trace.samples.shrink_to_fit();
                trace.drop_idle_threads();
                Content::Trace(trace)
            }
            None => Content::Unusable(
                Problem::new("This recording is cut off before its first complete block of samples."),
                trace.topology,
            ),
        };
        Findings { content, counts: Some(Counts { samples, with_address: samples }), warnings }
    }
}
