//! numalab's own recording: the layout that its reader and its writer share. `docs/reference/convert.md` describes it.

use super::code::Code;
use super::{Capture, Fetch, Mapping, Op, Sample, Source, Thread, Trace, TraceKind};
use crate::machine::topology::Topology;
use numalab_base::warning::{Warning, WarningKind};
use serde::{Deserialize, Serialize};

pub const MAGIC: &[u8; 8] = b"\x89NUMALAB";
/// Version 1 has no code, and so no chains after its fetches.
pub const VERSION: u32 = 2;
/// The magic, the version and the length of the header.
pub const PREFIX_BYTES: usize = 16;
pub const BLOCK_RECORDS: usize = 8192;
pub const SAMPLE_BYTES: usize = 36;
pub const FETCH_BYTES: usize = 12;
pub const CHAIN_BYTES: usize = 4;

/// A code is a place in one of these lists, so they only ever grow at the end.
const OPS: [Op; 3] = [Op::Unknown, Op::Read, Op::Write];
const SOURCES: [Source; 11] = [
    Source::Unknown,
    Source::Cache,
    Source::RemoteCache,
    Source::LocalMemory,
    Source::RemoteMemory,
    Source::PeerCache,
    Source::FillBuffer,
    Source::Uncached,
    Source::UnsourcedStore,
    Source::BeyondCache,
    Source::FirstTouch,
];

#[derive(Serialize, Deserialize)]
pub struct Header {
    pub kind: TraceKind,
    pub samples: u64,
    pub fetches: u64,
    pub threads: Vec<Thread>,
    pub mappings: Vec<Mapping>,
    pub topology: Option<Topology>,
    pub weighted: bool,
    pub timed: bool,
    pub from_sampler: bool,
    pub kernel: Option<(u32, u32)>,
    pub command_line: Vec<String>,
    #[serde(default)]
    pub capture: Capture,
    #[serde(default, skip_serializing_if = "Code::is_empty")]
    pub code: Code,
    /// What was said when the first file was read, such as how many samples were lost.
    pub warnings: Vec<String>,
    /// In the order of `warnings`.
    #[serde(default)]
    pub warning_kinds: Vec<WarningKind>,
}

impl Header {
    pub fn of(trace: &Trace, warnings: &[Warning]) -> Self {
        let Trace { kind, weighted, timed, from_sampler, kernel, .. } = *trace;
        Self {
            kind,
            samples: trace.samples.len() as u64,
            fetches: trace.fetches.len() as u64,
            threads: trace.threads.clone(),
            mappings: trace.mappings.clone(),
            topology: trace.topology.clone(),
            weighted,
            timed,
            from_sampler,
            kernel,
            command_line: trace.command_line.clone(),
            capture: trace.capture.clone(),
            code: trace.code.clone(),
            warnings: warnings.iter().map(|warning| warning.text.clone()).collect(),
            warning_kinds: warnings.iter().map(|warning| warning.kind.clone()).collect(),
        }
    }

    /// The trace without samples or fetches, and the warnings.
    pub fn outline(self) -> (Trace, Vec<Warning>) {
        let Self {
            kind,
            threads,
            mappings,
            topology,
            weighted,
            timed,
            from_sampler,
            kernel,
            command_line,
            capture,
            code,
            warnings,
            warning_kinds,
            ..
        } = self;
        let kinds = warning_kinds.into_iter().chain(std::iter::repeat(WarningKind::Unknown));
        (
            Trace {
                threads,
                mappings,
                topology,
                weighted,
                timed,
                from_sampler,
                kernel,
                command_line,
                capture: capture.completed(),
                code,
                ..Trace::outline(kind)
            },
            warnings.into_iter().zip(kinds).map(|(text, kind)| Warning { kind, text }).collect(),
        )
    }
}

pub fn encode_sample(sample: &Sample, previous_ns: u64, bytes: &mut Vec<u8>) {
    let op = OPS.iter().position(|op| *op == sample.op).unwrap_or(0);
    let source = SOURCES.iter().position(|source| *source == sample.source).unwrap_or(0);
    bytes.extend((sample.time_ns - previous_ns).to_le_bytes());
    bytes.extend(sample.address.to_le_bytes());
    bytes.extend(
        [sample.thread, sample.mapping, sample.weight.to_bits()].map(u32::to_le_bytes).as_flattened(),
    );
    let halves = [sample.cpu.unwrap_or(u16::MAX), sample.home().unwrap_or(u16::MAX), sample.latency_cycles];
    bytes.extend(halves.map(u16::to_le_bytes).as_flattened());
    bytes.extend([sample.page_shift, (source << 4 | op) as u8]);
}

/// `None` for a code or a time that cannot be.
pub fn decode_sample(mut bytes: &[u8], previous_ns: u64) -> Option<Sample> {
    let bytes = &mut bytes;
    let known = |half| Some(u16::from_le_bytes(half)).filter(|&id| id != u16::MAX);
    let (gap_ns, address) = (u64::from_le_bytes(take(bytes)?), u64::from_le_bytes(take(bytes)?));
    let (thread, mapping) = (u32::from_le_bytes(take(bytes)?), u32::from_le_bytes(take(bytes)?));
    let (weight, cpu, home) = (f32::from_le_bytes(take(bytes)?), known(take(bytes)?), known(take(bytes)?));
    let (latency_cycles, [page_shift, codes]) = (u16::from_le_bytes(take(bytes)?), take(bytes)?);
    let (op, source) = (*OPS.get(usize::from(codes & 15))?, *SOURCES.get(usize::from(codes >> 4))?);
    let time_ns = previous_ns.checked_add(gap_ns)?;
    Some(Sample {
        time_ns,
        address,
        thread,
        mapping,
        weight,
        cpu,
        home: home.and_then(nonmax::NonMaxU16::new),
        latency_cycles,
        page_shift,
        op,
        source,
    })
}

pub fn encode_fetch(fetch: &Fetch, bytes: &mut Vec<u8>) {
    bytes.extend(fetch.address.to_le_bytes());
    bytes.extend(fetch.after.to_le_bytes());
}

pub fn decode_fetch(mut bytes: &[u8]) -> Option<Fetch> {
    Some(Fetch {
        address: u64::from_le_bytes(take(&mut bytes)?),
        after: u32::from_le_bytes(take(&mut bytes)?),
    })
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}

/// Rows of `width` bytes become columns. Like bytes of neighbouring records then pack well.
pub fn transposed(bytes: &[u8], width: usize) -> Vec<u8> {
    let mut columns = Vec::with_capacity(bytes.len());
    (0..width).for_each(|column| columns.extend(bytes.iter().skip(column).step_by(width)));
    columns
}
