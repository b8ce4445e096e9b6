//! Arm's statistical profiling extension (SPE), whose packets perf stores undecoded beside its records.
//!
//! The packets are those of `tools/perf/util/arm-spe-decoder`. They are decoded after all records have been read,
//! because only the records tell which process a thread belongs to.

use super::bytes::Bytes;
use super::event::Trailer;
use super::sample::RawSample;
use numalab_model::trace::{Op, Source};
use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

pub const AUXTRACE_INFO: u32 = 70;
pub const TIME_CONVERSION: u32 = 79;
pub const SWITCHES: [u32; 3] = [12, 14, 15];
/// In the `misc` of such a record.
pub const SWITCH_OUT: u16 = 1 << 13;
const SPE: u32 = 4;
const ADDRESS_BITS: u64 = (1 << 56) - 1;
const NO_THREAD: u32 = u32::MAX;

/// Bits of the events packet.
pub mod event {
    pub const L1_ACCESS: u64 = 1 << 2;
    pub const L1_REFILL: u64 = 1 << 3;
    pub const LAST_LEVEL_ACCESS: u64 = 1 << 8;
    pub const LAST_LEVEL_MISS: u64 = 1 << 9;
    pub const REMOTE: u64 = 1 << 10;
}

/// Each maker numbers the sources of data in its own way.
#[derive(Clone, Copy)]
pub enum Core {
    Neoverse,
    AmpereOne,
    Other,
}

impl Core {
    /// From the identification register, MIDR, as perf writes it. The lists are those of `tools/perf/util/arm-spe.c`.
    fn of(cpu_id: &str) -> Self {
        let id = u64::from_str_radix(cpu_id.trim_start_matches("0x"), 16).unwrap_or(0);
        match (id >> 24 & 0xff, id >> 4 & 0xfff) {
            // Neoverse N1, V1, N2, V2 and V3, and NVIDIA's Olympus.
            (0x41, 0xd0c | 0xd40 | 0xd49 | 0xd4f | 0xd84) | (0x4e, 0x010) => Self::Neoverse,
            // Cortex-A78C, A715, A720, A725 and A720AE.
            (0x41, 0xd4b | 0xd4d | 0xd81 | 0xd87 | 0xd89) => Self::Neoverse,
            // Cortex-X1, X1C, X3, X4 and X925.
            (0x41, 0xd44 | 0xd4c | 0xd4e | 0xd82 | 0xd85) => Self::Neoverse,
            (0xc0, 0xac4) => Self::AmpereOne,
            _ => Self::Other,
        }
    }
}

/// Packets in the file, from one CPU or one thread.
pub struct Chunk {
    pub bytes: Range<u64>,
    pub queue: u32,
    pub tid: u32,
    pub cpu: u32,
}

/// The packets of one operation.
#[derive(Default)]
struct Operation {
    sample: RawSample,
    op: Option<Op>,
    tid: Option<u32>,
    events: u64,
    source: Option<u64>,
}

#[derive(Default)]
struct Queue {
    /// The start of a packet that goes on in the next chunk.
    rest: Vec<u8>,
    open: Operation,
}

#[derive(Default)]
pub struct Spe {
    pub is_announced: bool,
    pub chunks: VecDeque<Chunk>,
    /// Bytes that are no packet.
    pub bad_bytes: u64,
    /// Operations whose thread nothing tells.
    pub threadless: u64,
    /// The shift, the factor and the offset that turn ticks into perf's time. Then the start and the mask of a short counter.
    clock: Option<([u64; 3], Option<[u64; 2]>)>,
    pids: BTreeMap<u32, u32>,
    /// By CPU and time: the thread that came in.
    switches: BTreeMap<(u32, u64), u32>,
    queues: BTreeMap<u32, Queue>,
}

impl Spe {
    pub fn announce(&mut self, mut body: Bytes) {
        self.is_announced |= body.u32() == Some(SPE);
    }

    pub fn set_clock(&mut self, body: Bytes) {
        let word = |at: u64| body.u64_at(8 * at).unwrap_or(0);
        let is_short = word(5) >> 8 & 0xff != 0;
        // Without a factor, all samples would have one time.
        self.clock = (word(1) != 0)
            .then(|| ([word(0).min(63), word(1), word(2)], is_short.then(|| [word(3), word(4)])));
    }

    pub fn note_thread(&mut self, pid: u32, tid: u32) {
        self.pids.insert(tid, pid);
    }

    pub fn note_switch(&mut self, Trailer { pid, tid, time_ns, cpu }: Trailer) {
        self.note_thread(pid, tid);
        self.switches.extend(cpu.zip(time_ns).map(|key| (key, tid)));
    }

    /// The loads and stores that end in these bytes of a chunk. Other operations are `None`.
    pub fn decode(&mut self, chunk: &Chunk, bytes: &[u8], cpu_id: &str) -> Vec<Option<RawSample>> {
        let Queue { mut rest, mut open } = self.queues.remove(&chunk.queue).unwrap_or_default();
        rest.extend(bytes);
        let (mut waiting, mut samples, core) = (rest.as_slice(), Vec::new(), Core::of(cpu_id));
        while let Some((header, value, length)) = packet(waiting) {
            waiting = &waiting[length..];
            match header {
                0x00 => {}
                0x01 | 0x71 => {
                    open.sample.time_ns = (header == 0x71).then(|| self.time_ns(value));
                    samples.push(self.sample(std::mem::take(&mut open), chunk, core));
                }
                // Bits 61 and 62 are the privilege level, which is 0 for a program.
                0xb0 => {
                    open.sample.ip =
                        if value >> 61 & 3 == 0 { value & ADDRESS_BITS } else { value | !ADDRESS_BITS }
                }
                0xb2 => open.sample.address = untagged(value),
                0xb3 => open.sample.physical_address = value & ADDRESS_BITS,
                0x98 => open.sample.latency_cycles = value as u32,
                0x64 | 0x65 => open.tid = Some(value as u32),
                0x49 => open.op = Some(if value & 1 == 1 { Op::Write } else { Op::Read }),
                0x42 | 0x52 | 0x62 | 0x72 => open.events = value,
                0x43 | 0x53 | 0x63 | 0x73 => open.source = Some(value),
                // Other addresses, counters, contexts and kinds of operation, and those with an extended index.
                0xb1 | 0xb4..=0xb7 | 0x99..=0x9f | 0x66 | 0x67 | 0x48 | 0x4a | 0x4b | 0x20..=0x23 => {}
                _ => self.bad_bytes += 1,
            }
        }
        self.queues.insert(chunk.queue, Queue { rest: waiting.into(), open });
        samples
    }

    fn time_ns(&self, ticks: u64) -> u64 {
        let Some(([shift, factor, offset], short)) = self.clock else { return ticks };
        let ticks = short.map_or(ticks, |[start, mask]| start.wrapping_add(ticks.wrapping_sub(start) & mask));
        offset.wrapping_add(((u128::from(ticks) * u128::from(factor)) >> shift) as u64)
    }

    fn sample(&mut self, operation: Operation, chunk: &Chunk, core: Core) -> Option<RawSample> {
        let (op, sample) = (operation.op?, &operation.sample);
        let switched_in = || {
            let (&(cpu, _), &tid) = self.switches.range(..=(chunk.cpu, sample.time_ns?)).next_back()?;
            (cpu == chunk.cpu).then_some(tid)
        };
        let tid = operation.tid.or_else(switched_in).or(Some(chunk.tid).filter(|&tid| tid != NO_THREAD));
        self.threadless += u64::from(tid.is_none());
        Some(RawSample {
            pid: self.pids.get(&tid?).copied().unwrap_or(tid?),
            tid: tid?,
            cpu: Some(chunk.cpu),
            told: Some((op, source(operation.events, operation.source, op, core))),
            ..operation.sample
        })
    }
}

/// The top byte of an address is a tag.
pub fn untagged(address: u64) -> u64 {
    if address >> 55 & 1 == 0 { address & ADDRESS_BITS } else { address | !ADDRESS_BITS }
}

/// The header, the payload and the whole length. `None` until all of it is there.
fn packet(bytes: &[u8]) -> Option<(u8, u64, usize)> {
    let first = *bytes.first()?;
    let (header_bytes, sized_by) =
        if (0x20..=0x23).contains(&first) { (2, *bytes.get(1)?) } else { (1, first) };
    let has_payload = matches!(sized_by, 0x71 | 0x48..=0x4b | 0x64..=0x67 | 0x98..=0x9f | 0xb0..=0xb7)
        || sized_by & 0xce == 0x42;
    let payload = bytes[header_bytes..].get(..if has_payload { 1 << (sized_by >> 4 & 3) } else { 0 })?;
    Some((
        first,
        payload.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte)),
        header_bytes + payload.len(),
    ))
}

/// SPE tells only that the other socket answered, and not whether from its memory.
pub fn source(events: u64, source: Option<u64>, op: Op, core: Core) -> Source {
    let has = |bits: u64| events & bits != 0;
    match (core, source) {
        (Core::Neoverse | Core::AmpereOne, _) if op == Op::Write => Source::UnsourcedStore,
        (Core::Neoverse, Some(13)) | (Core::AmpereOne, Some(5)) => Source::RemoteMemory,
        (Core::Neoverse, Some(14)) | (Core::AmpereOne, Some(7)) => Source::LocalMemory,
        (Core::Neoverse, Some(0 | 8..=12)) | (Core::AmpereOne, Some(0 | 3 | 8 | 9)) => Source::Cache,
        _ if has(event::REMOTE) => Source::RemoteMemory,
        _ if has(event::LAST_LEVEL_MISS) => Source::LocalMemory,
        _ if has(event::LAST_LEVEL_ACCESS) || has(event::L1_ACCESS) && !has(event::L1_REFILL) => {
            Source::Cache
        }
        _ => Source::Unknown.among_known(op),
    }
}
