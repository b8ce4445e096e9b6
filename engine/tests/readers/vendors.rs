//! What each vendor's samples mean, through whole files. The data sources alone are tested beside their decoder.

use crate::perf_writer::{Access, MEM_LOADS, Writer};
use crate::read;
use numalab_model::trace::{Source, Trace, Vendor};
use numalab_model::workload::recording::reaches_memory;

const LOCAL_LOAD: u64 = 0x1a_0000_1042;
const BARE_LOAD: u64 = 0x22;
const BARE_STORE: u64 = 0x24;

/// Samples as their event, address and data source.
fn recorded(events: &[(u32, u64)], cpu: &str, samples: &[(u64, u64, u64)]) -> (Trace, String) {
    let mut file = Writer::new(events);
    let mut cpu_id = [9u64.to_le_bytes().as_slice(), &28u32.to_le_bytes(), cpu.as_bytes()].concat();
    cpu_id.resize(40, 0);
    file.record(80, 0, &cpu_id);
    for (time, &(event, address, data_src)) in (1..).zip(samples) {
        file.sample(Access { event, pid: 1, time, address, data_src, ..Access::default() });
    }
    read(file.0)
}

fn traffic(trace: &Trace) -> Vec<bool> {
    trace.samples.iter().map(reaches_memory).collect()
}

#[test]
fn a_store_without_a_source_is_traffic_only_where_no_sample_has_one() {
    let with = |load| recorded(&[(4, 0)], "", &[(0, 0x1000, BARE_STORE), (0, 0x2000, load)]).0;
    assert_eq!(traffic(&with(LOCAL_LOAD)), [false, true]);
    assert_eq!(traffic(&with(BARE_LOAD)), [true, true]);
    let table = |served| {
        read(format!("time_ns,thread,address,op,served_by\n1,1,0x1000,W,\n2,1,0x2000,R,{served}\n")).0
    };
    assert_eq!(traffic(&table("local-memory")), [false, true]);
    assert_eq!(traffic(&table("")), [true, true]);
}

#[test]
fn the_auxiliary_events_samples_are_no_accesses() {
    let samples = [(0, 0x1000, BARE_LOAD), (1, 0x2000, LOCAL_LOAD)];
    let (trace, warnings) = recorded(&[(4, 0x8203), MEM_LOADS], "GenuineIntel,6,143,8", &samples);
    assert_eq!((trace.samples.len(), trace.capture.vendor), (1, Some(Vendor::Intel)));
    assert!(!warnings.contains("left out"), "{warnings}");
}

#[test]
fn the_header_says_whose_one_hop_cache_it_is() {
    let modified_one_hop = 2 | 0x402 << 5 | 0x10 << 19;
    let on = |cpu| recorded(&[(11, 0)], cpu, &[(0, 0x1000, modified_one_hop)]).0.samples[0].source;
    assert_eq!(
        [on("AuthenticAMD,25,17,1"), on("GenuineIntel,6,45,7")],
        [Source::PeerCache, Source::RemoteCache]
    );
}

#[test]
fn the_kernels_memory_is_left_out_of_amds_samples() {
    let samples = [(0, 0xffff_8880_0000_1000, LOCAL_LOAD), (0, 0x2000, LOCAL_LOAD)];
    let (trace, warnings) = recorded(&[(11, 0)], "AuthenticAMD,25,1,1", &samples);
    assert!(trace.samples.len() == 1 && warnings.contains("own memory left out: 1"), "{warnings}");
}

#[test]
fn spe_takes_its_period_from_the_header_and_never_from_the_row() {
    let row = "db 42 [000] 7.1: 1 memory: 7f0000001040 1a88101042 |OP LOAD|LCK No 310\n";
    let header = "# event : name = arm_spe_0/ts_enable=1/, , id = { 1 }, { sample_period, sample_freq } = 10007, sample_type = IP";
    let trace = read(format!("{header}\n{row}")).0;
    assert_eq!((trace.samples[0].weight, trace.counts_accesses()), (9984.0, true));
    for text in [row.into(), format!("{header}, freq = 1\n{row}")] {
        assert!(!read(text).0.weighted);
    }
}

#[test]
fn text_knows_intels_period_as_perf_data_does() {
    let trace = read(crate::perf_text::LOADS).0;
    assert_eq!((trace.capture.vendor, trace.capture.threshold_cycles), (Some(Vendor::Intel), Some(30)));
    assert!(trace.weighted && !trace.counts_accesses());
}
