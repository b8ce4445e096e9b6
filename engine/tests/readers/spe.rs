//! Arm SPE's packets, written by hand. `tests/corpus/vendors.test.mjs` holds whole files against perf's reading.

use crate::perf_writer::{PERIOD, Writer, words};
use crate::{open, read};
use numalab_model::trace::{Op, Source, Trace};
use numalab_readers::Content;

const NEOVERSE_N1: &str = "0x00000000413fd0c1";
const AMPERE_ONE: &str = "0x00000000c00fac40";
const KUNPENG: &str = "0x00000000481fd010";
const NO_THREAD: u32 = u32::MAX;
const DATA: u64 = 0xffff_8000_1000;

/// One sampled operation.
#[derive(Clone, Copy, Default)]
struct Operation {
    ticks: u64,
    tid: Option<u32>,
    stores: bool,
    offset: u64,
    events: u16,
    source: Option<u8>,
}

impl Operation {
    fn at(ticks: u64) -> Self {
        Self { ticks, tid: Some(7), offset: 64 * (ticks & 0xffff), ..Self::default() }
    }

    fn packets(self) -> Vec<u8> {
        let packet = |header: u8, payload: &[u8]| [&[header], payload].concat();
        let all = [
            Some(packet(0xb0, &words(&[0x40_1000 | 1 << 63]))),
            self.tid.map(|tid| packet(0x65, &tid.to_le_bytes())),
            Some(packet(0x49, &[self.stores.into()])),
            Some(packet(0x52, &self.events.to_le_bytes())),
            // The latencies of issue and of the whole, a counter with an extended index, and padding.
            Some(vec![0x99, 9, 0, 0x98, 0x2c, 0x01, 0x21, 0x98, 0x71, 0x01, 0, 0]),
            // With a tag in its top byte.
            Some(packet(0xb2, &words(&[(DATA + self.offset) | 0x5a << 56]))),
            self.source.map(|source| packet(0x53, &[source, 0])),
            Some(packet(0x71, &words(&[self.ticks]))),
        ];
        all.into_iter().flatten().flatten().collect()
    }
}

fn file_of(cpu_id: &str) -> Writer {
    let mut file = Writer::new(&[(8, 0)]);
    let mut text = cpu_id.as_bytes().to_vec();
    text.resize(28, 0);
    file.record(80, 0, &[&words(&[9])[..], &28u32.to_le_bytes(), &text].concat());
    file.record(70, 0, &words(&[4, 8, 1]));
    file
}

fn add_chunk(file: &mut Writer, cpu: u32, tid: u32, bytes: &[u8]) {
    let ids = [cpu, tid, cpu, 0].map(u32::to_le_bytes);
    file.record(71, 0, &[&words(&[bytes.len() as u64, 0, 0]), ids.as_flattened()].concat());
    file.0.extend(bytes);
}

fn packets(operations: impl IntoIterator<Item = Operation>) -> Vec<u8> {
    operations.into_iter().flat_map(Operation::packets).collect()
}

fn read_with(mut file: Writer, operations: impl IntoIterator<Item = Operation>) -> (Trace, String) {
    add_chunk(&mut file, 0, NO_THREAD, &packets(operations));
    read(file.0)
}

#[test]
fn a_record_may_be_split_anywhere_between_two_chunks_of_its_cpu() {
    let own = packets([Operation::at(1), Operation { stores: true, ..Operation::at(3) }]);
    for split in 0..=own.len() {
        let mut file = file_of(NEOVERSE_N1);
        add_chunk(&mut file, 5, NO_THREAD, &own[..split]);
        add_chunk(&mut file, 6, NO_THREAD, &Operation::at(2).packets());
        add_chunk(&mut file, 5, NO_THREAD, &own[split..]);
        let (trace, warnings) = read(file.0);
        let seen =
            trace.samples.iter().map(|own| (own.time_ns, own.cpu.unwrap(), own.address - DATA, own.op));
        assert!(seen.eq([(0, 5, 64, Op::Read), (1, 6, 128, Op::Read), (2, 5, 192, Op::Write)]), "at {split}");
        assert!(
            trace.samples.iter().all(|own| own.latency_cycles == 300 && own.weight as u64 == PERIOD & !0xff)
        );
        assert_eq!(trace.code.site(trace.chain_of(0)).unwrap().label(), "0x401000");
        assert!(!warnings.contains("damaged"), "{warnings}");
    }
}

#[test]
fn without_context_packets_threads_come_from_switches() {
    let mut file = file_of(NEOVERSE_N1);
    let switches = [(100, 0, 11, true), (150, 1, 13, true), (200, 0, 11, false), (200, 0, 12, true)];
    for (time, cpu, tid, comes_in) in switches.into_iter().rev() {
        file.record(15, if comes_in { 0 } else { 1 << 13 }, &words(&[0, 10 | tid << 32, time, cpu, 100]));
    }
    let bare =
        |ticks: &[u64]| packets(ticks.iter().map(|&ticks| Operation { tid: None, ..Operation::at(ticks) }));
    add_chunk(&mut file, 0, NO_THREAD, &bare(&[160, 210]));
    add_chunk(&mut file, 1, NO_THREAD, &bare(&[120, 220]));
    // With `--per-thread`, the chunk names its thread.
    add_chunk(&mut file, 2, 14, &bare(&[230]));
    let (trace, warnings) = read(file.0);
    let threads = trace.samples.iter().map(|own| &trace.threads[own.thread as usize]);
    assert_eq!(
        Vec::from_iter(threads.map(|own| (own.pid, own.tid))),
        [(10, 11), (10, 12), (10, 13), (14, 14)]
    );
    assert!(warnings.contains("their thread is unknown: 1."), "{warnings}");
}

#[test]
fn ticks_become_the_time_of_the_other_records() {
    // A counter of 25 MHz, whose ticks are 40 ns. The second one has 32 bits, and wraps between the samples.
    let (start, zero) = (7 << 32 | 0xffff_ff00, 5000);
    for (short, ticks) in [(0, [start + 16, start + 272]), (1, [0xffff_ff10, 0x10])] {
        let mut file = file_of(NEOVERSE_N1);
        file.record(79, 0, &words(&[22, 40 << 22, zero, start, 0xffff_ffff, 1 | short << 8]));
        file.map(zero + 40 * (start + 100), 7, DATA..DATA + (1 << 30), (3, 2), "[heap]");
        let (trace, _) = read_with(file, ticks.map(Operation::at));
        let seen = trace.samples.iter().map(|own| (own.time_ns, own.mapping == 0));
        assert_eq!(Vec::from_iter(seen), [(0, false), (256 * 40, true)], "short: {short}");
    }
}

#[test]
fn each_maker_numbers_its_sources_and_other_cores_have_only_events() {
    use Source::{Cache, LocalMemory, RemoteMemory, UnsourcedStore};
    let sources = |cpu_id, operations: &[(bool, u8, u16)]| {
        let operation = |(ticks, &(stores, source, events))| Operation {
            stores,
            source: Some(source),
            events,
            ..Operation::at(ticks)
        };
        let (trace, _) = read_with(file_of(cpu_id), (1..).zip(operations).map(operation));
        Vec::from_iter(trace.samples.iter().map(|sample| sample.source))
    };
    let expected = [Cache, Cache, LocalMemory, RemoteMemory, UnsourcedStore];
    let by_source = |[near, far, local, remote]: [u8; 4]| {
        [(false, near, 0), (false, far, 0), (false, local, 0), (false, remote, 0), (true, local, 0)]
    };
    assert_eq!(sources(NEOVERSE_N1, &by_source([0, 11, 14, 13])), expected);
    assert_eq!(sources(AMPERE_ONE, &by_source([8, 3, 7, 5])), expected);
    // Its source of 14 is not Neoverse's.
    let by_events =
        [(false, 14, 0x4), (false, 14, 0x10c), (false, 14, 0x30c), (false, 14, 0x70c), (true, 14, 0)];
    assert_eq!(sources(KUNPENG, &by_events), expected);
}

#[test]
fn branches_and_bad_bytes_are_passed_over() {
    let branch =
        [&[0xb0][..], &words(&[0x40_1000]), &[0x4a, 1, 0xb1], &words(&[0x40_2000]), &[0x01]].concat();
    let mut file = file_of(NEOVERSE_N1);
    add_chunk(&mut file, 0, NO_THREAD, &[branch, vec![0xff; 3], Operation::at(1).packets()].concat());
    let (trace, warnings) = read(file.0);
    assert!(trace.samples.len() == 1 && warnings.contains("left out as damaged: 3."), "{warnings}");
}

pub fn example() -> Vec<u8> {
    let mut file = file_of(NEOVERSE_N1);
    file.record(79, 0, &words(&[22, 40 << 22, 0, 0, 0xffff_ffff, 0x101]));
    add_chunk(&mut file, 0, NO_THREAD, &packets((1..=4).map(Operation::at)));
    file.0
}

#[test]
fn a_file_that_is_cut_off_gives_its_whole_operations() {
    let (whole, each) = (example(), Operation::at(1).packets().len());
    for missing in 1..=4 * each {
        let opened = open(&whole[..whole.len() - missing]).unwrap();
        assert!(opened.inspection.warnings[0].text.contains("cut off"), "{missing}");
        let found = if let Content::Trace(trace) = opened.content { trace.samples.len() } else { 0 };
        assert_eq!(found, 4 - missing.div_ceil(each));
    }
}
