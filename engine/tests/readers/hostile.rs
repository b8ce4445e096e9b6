//! Damaged files must give a problem or a sound result, never a panic.

use crate::counters::COUNTERS;
use crate::exports::unpacked;
use crate::listings::{LISTINGS, oracle_general};
use crate::machines::sysfs_tar;
use crate::packed::{bzip2, zstd};
use crate::perf_text::LOADS;
use crate::session::{PARTS, part};
use crate::{fixture, gzip, open, spe};
use numalab_advisor::diagnose::{Notes, diagnose};
use numalab_model::machine::Machine;
use numalab_model::machine::import::import;
use numalab_model::trace::Sample;
use numalab_readers::Content;
use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

const SPLICES: [&[u8]; 12] = [
    &[0xff; 8],
    &[0; 8],
    &[0xff, 0xff, 0xff, 0x7f],
    b"\"",
    b"\n",
    b",",
    b"-",
    b":",
    b"e300",
    b"99999999999999999999",
    b"node 4294967295 cpus: 0-",
    "é\u{a0}".as_bytes(),
];

fn mutate(bytes: &mut Vec<u8>, random: &mut SplitMix64) {
    let mut below = |limit: usize| (random.next_u64() % limit as u64) as usize;
    for _ in 0..=below(4) {
        // Headers are small and decide much, so they get a share of their own.
        let span = if below(4) == 0 { bytes.len().min(400) } else { bytes.len() };
        let (at, splice) = (below(span), SPLICES[below(SPLICES.len())]);
        let end = bytes.len().min(at + splice.len());
        match below(8) {
            0 => bytes.truncate(at + 1),
            1 => drop(bytes.splice(at..at, splice.iter().copied())),
            2..=4 => drop(bytes.splice(at..end, splice.iter().copied())),
            _ => bytes[at] ^= 1 << below(8),
        }
    }
}

fn check(content: &Content) {
    match content {
        Content::Trace(trace) => {
            assert_eq!(trace.samples[0].time_ns, 0);
            assert!(trace.samples.is_sorted_by_key(|sample| sample.time_ns));
            assert!(trace.code.is_sound());
            for sample in &trace.samples {
                assert!(
                    (sample.address != 0 || !trace.timed) && sample.weight > 0.0 && sample.weight.is_finite()
                );
                assert!((sample.thread as usize) < trace.threads.len());
                if sample.mapping != Sample::NO_MAPPING {
                    let mapping = &trace.mappings[sample.mapping as usize];
                    assert!((mapping.start..mapping.end).contains(&sample.address));
                }
            }
        }
        Content::Machine(machine) | Content::Measured(machine, _) => {
            assert!(machine.is_sound());
            _ = import("host", machine, content.speeds(), None).and_then(|host| Machine::new(host.spec));
        }
        Content::Graph(graph) => {
            assert!(graph.ids.is_sorted_by(|a, b| a < b) && !graph.edges.is_empty());
            assert!(graph.names.is_empty() || graph.names.len() == graph.ids.len());
            assert!(graph.edges.iter().all(|&(from, to)| (from.max(to) as usize) < graph.ids.len()));
        }
        Content::Counters(counters) => {
            let view = numalab_advisor::counters::view(counters, &mut Vec::new());
            let rows = view.tables.iter().flat_map(|table| table.rows.iter().map(move |row| (table, row)));
            rows.for_each(|(table, row)| assert_eq!(row.values.len(), table.columns.len()));
        }
        Content::Session(evidence) => {
            assert!(evidence.topology.as_ref().is_none_or(|machine| machine.is_sound()));
            diagnose(evidence, Vec::new(), Notes::default());
        }
        Content::Toml(_) | Content::Trial(_) | Content::Unusable(..) => {}
    }
}

/// `NUMALAB_MUTATIONS` sets the number of seeds, for a longer search.
#[test]
fn mutated_files_never_panic() {
    let seeds = std::env::var("NUMALAB_MUTATIONS").map_or(600, |seeds| seeds.parse().unwrap());
    let perf = ["plain", "zstd", "pipe", "wide"].map(|name| fixture(&format!("perf-data/{name}.perf.data")));
    let text = ["access-csv/plain.csv", "access-csv/every-column.csv", "numactl/mail.txt"].map(fixture);
    let others = [gzip(&text[0]), b"time,tid,addr\n2026-12-25T09:00:00.5+01:00,1,16\n3 ms,1,32\n".to_vec()];
    let listings = LISTINGS.map(|(name, _)| fixture(name));
    let binary_and_graph = [oracle_general(&[7, 9, 7, u64::MAX]), fixture("edge-list/snap.txt")];
    let hosts = ["machines/two-sockets.xml", "machines/lscpu.txt", "machines/mlc.txt"].map(fixture);
    let printed = ["perf-text/plain.txt", "perf-text/wide.txt", "perf-text/dump.txt"].map(fixture);
    let recordings =
        ["faults", "fetches"].map(|name| unpacked(&fixture(&format!("recording/v1-{name}.numalab"))));
    let packed = [sysfs_tar(), LOADS.into(), zstd(&perf[0]), bzip2(&text[0])];
    let counters = COUNTERS.map(|name| fixture(&format!("counters/{name}")));
    let decoded = ["vendor-tables/ibs-op.csv", "vendor-tables/spe-ldst.csv"].map(fixture);
    let graphs =
        [fixture("edge-list/named.csv"), fixture("edge-list/counted.txt"), b"ada bo\nbo cy\n".into()];
    let with_code = [
        spe::example(),
        fixture("perf-data/chains-records.perf.data"),
        fixture("perf-text/chains-feature.txt"),
        unpacked(&fixture("perf-data/timer.perf.data.gz")),
        unpacked(&fixture("recording/v2-code.numalab")),
    ];
    let whole_session =
        String::from_iter(PARTS.map(|(name, command)| format!("$ {command}\n{}", part(name))));
    let alone = [
        "lstopo",
        "likwid-topology",
        "virsh",
        "sysfs",
        "nvidia-smi",
        "proc-status",
        "pcm-memory",
        "uprof",
        "kernel",
    ];
    let process = ["numactl", "taskset", "ps", "numa-maps", "numastat-m"].map(part).concat();
    let pasted =
        Vec::from_iter(alone.map(part).into_iter().chain([process, whole_session]).map(String::into_bytes));
    for (file, original) in perf
        .iter()
        .chain(&text)
        .chain(&others)
        .chain(&listings)
        .chain(&binary_and_graph)
        .chain(&hosts)
        .chain(&printed)
        .chain(&recordings)
        .chain(&packed)
        .chain(&counters)
        .chain(&with_code)
        .chain(&decoded)
        .chain(&graphs)
        .chain(&pasted)
        .enumerate()
    {
        for seed in 0..seeds {
            let mut bytes = original.clone();
            mutate(&mut bytes, &mut SplitMix64::seed_from_u64(seed));
            let outcome = std::panic::catch_unwind(|| open(bytes).map(|opened| check(&opened.content)));
            assert!(outcome.is_ok(), "file {file}, seed {seed}");
        }
    }
}
