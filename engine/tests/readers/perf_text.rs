//! What perf prints, against the perf.data that it printed it from.

use crate::{fixture, open, read, refusal, savings, text_fixture};
use numalab_model::trace::{Op, Sample, Source, TraceKind};
use numalab_readers::Content;

pub const LOADS: &str = "\
   pool 1: io  41/42  [003]  7.000001:      10007 cpu/mem-loads,ldlat=30/P:     7f0000001040      1a00000002 |OP LOAD|LVL RAM hit|SNP None|TLB L1 or L2 hit|LCK No|BLK  N/A             310               9           401136 main+0x10 (/bin/db)
   pool 1: io  41/42  [001]  7.000003:        503 cpu/mem-stores/P:           601040      3a00000004 |OP STORE|LVL Remote RAM hit|SNP None|TLB N/A|LCK No|BLK  N/A               0               0           401136 main+0x10 (/bin/db)
";

#[test]
fn perf_script_with_its_header_gives_the_trace_of_the_perf_data() {
    for name in ["plain", "wide"] {
        let (binary, _) = read(fixture(&format!("perf-data/{name}.perf.data")));
        let text = text_fixture(&format!("perf-text/{name}.txt"));
        let unmapped: Vec<Sample> =
            binary.samples.iter().map(|sample| Sample { mapping: Sample::NO_MAPPING, ..*sample }).collect();
        for (how, bytes) in savings(&text) {
            let (printed, warnings) = read(bytes);
            assert_eq!((&printed.samples, warnings.as_str()), (&unmapped, ""), "{name}, {how}");
            assert_eq!((&printed.threads, &printed.topology), (&binary.threads, &binary.topology));
            assert_eq!((printed.kind, printed.kernel), (TraceKind::Faults, binary.kernel));
        }
    }
}

#[test]
fn loads_and_stores_keep_their_sources_periods_and_names() {
    let (trace, _) = read(format!("$ perf script\n{LOADS}"));
    let brief = |sample: &Sample| {
        (sample.time_ns, sample.address, sample.weight, sample.latency_cycles, sample.op, sample.source)
    };
    let expected = [
        (0, 0x7f00_0000_1040, 10007.0, 310, Op::Read, Source::LocalMemory),
        (2000, 0x60_1040, 503.0, 0, Op::Write, Source::RemoteMemory),
    ];
    assert_eq!(trace.samples.iter().map(brief).collect::<Vec<_>>(), expected);
    assert_eq!(
        (trace.threads[0].pid, trace.threads[0].tid, trace.threads[0].name.as_deref()),
        (41, 42, Some("pool 1: io"))
    );
    assert_eq!(refusal(LOADS.replace("601040", "60104z")).line, Some(2));
    let (cut, warnings) = read(&LOADS[..LOADS.find("601040").unwrap() + 4]);
    assert!(cut.samples.len() == 1 && warnings.contains("cut off"));
}

#[test]
fn each_set_of_fields_gives_the_data_address_and_never_the_instruction() {
    let with_address = [
        ("4242     7f0000001040             310\n", 1.0, 310),
        ("4242     7f0000001040\n", 1.0, 0),
        ("db 4242 7.5: 7 raw 0x1cd:HG: 7f0000001040 2 |OP LOAD 9\n", 7.0, 9),
        ("db 4242 [001] 7.5:     7f0000001040           401136\n", 1.0, 0),
        ("4242 7.5:        503     7f0000001040\n", 503.0, 0),
        ("db 4242        503 cpu/mem-loads/P:     7f0000001040              12\n", 503.0, 12),
        ("db 4242 7.5: 1 page-faults: 7f0000001040 [unknown] (//anon) 401136 add (/bin/db)\n", 1.0, 0),
    ];
    for (line, weight, latency) in with_address {
        let (trace, _) = read(line);
        let sample = trace.samples[0];
        assert_eq!(
            (trace.threads[0].tid, sample.address, sample.weight, sample.latency_cycles),
            (4242, 0x7f00_0000_1040, weight, latency),
            "{line}"
        );
    }
    for rest in ["     7f0000401136", "             225"] {
        assert!(!open(format!("db 42 7.5: mem-loads: {rest}\n")).unwrap().inspection.usable, "{rest}");
    }
    assert!(read("db 42 0.000009: 7f0000001040\ndb 42 0.000002: 7f0000001040\n").1.contains("--deltatime"));
    for (event, fields) in
        [("cycles:P", "addr,data_src"), ("page-faults", "addr,data_src"), ("l1d-miss", "-F +addr")]
    {
        let opened = open(format!("db 42 7.5: 1 {event}: 7f0000401136 main+0x10 (/bin/db)\n")).unwrap();
        let Content::Unusable(problem, _) = opened.content else { panic!("{event} is usable") };
        assert!(problem.message.contains("no data addresses") && problem.hint.unwrap().contains(fields));
    }
}

#[test]
fn an_access_that_arm_spe_prints_under_several_events_counts_once() {
    let line = |time: &str, event: &str, source: &str| {
        format!("db 42 [000] {time}: 1 {event}: ffff80001040 {source} ffff80401136 main (/bin/db)\n")
    };
    let text = [
        line("7.1", "l1d-miss", ""),
        line("7.1", "tlb-access", ""),
        line("7.1", "memory", "1a00000002 |OP LOAD|LCK No"),
        line("7.2", "l1d-access", ""),
    ];
    let (trace, warnings) = read(text.concat());
    assert_eq!(
        trace.samples.iter().map(|sample| sample.source).collect::<Vec<_>>(),
        [Source::LocalMemory, Source::Unknown]
    );
    assert!(warnings.contains("counted once: 2"));
}

#[test]
fn a_dump_gives_the_addresses_of_the_perf_data_despite_its_first_line() {
    let text = text_fixture("perf-text/dump.txt");
    assert!(text.contains(" 0x0167f"));
    // The recording is of faults, to which perf gives no operation.
    assert!(matches!(open(text.clone()).unwrap().content, Content::Unusable(..)));
    let (dumped, binary) =
        (read(text.replace("0x5080021", "0x5080022")).0, read(fixture("perf-data/plain.perf.data")).0);
    let places = |samples: &[Sample]| {
        samples.iter().map(|sample| (sample.address, sample.page_shift)).collect::<Vec<_>>()
    };
    assert_eq!(places(&dumped.samples), places(&binary.samples));
    assert!(!dumped.timed);
}

#[test]
fn summaries_are_named_and_come_with_the_way_to_a_trace() {
    let cases = [
        ("# Samples: 14 of event 'cycles'\n# Overhead Command\n 50.00% ls\n", "perf-report"),
        ("  Trace Event Information\n  Total records : 14\n", "perf-report"),
        (" Performance counter stats for 'ls':\n 1,204 node-loads\n", "perf-stat"),
        ("S0,1,512,,node-loads,1002003004,100.00,,\n", "perf-stat"),
        (",,SKT0,SKT0\nDate,Time,Ch0Read,Ch0Write\n", "pcm"),
        ("  node0 node1\nnuma_hit 7 9\nlocal_node 7 9\n", "numastat"),
        ("numa_hit 7\nnuma_local 7\n", "vmstat"),
        ("7f00000000 default anon=2 dirty=2 N0=1 N1=1\n", "numa-maps"),
        ("variable,time,latency,dataSource,cpu\nx,cd9d,109,20,4\n", "mitos"),
    ];
    for (text, format) in cases {
        let inspection = open(text).unwrap().inspection;
        assert_eq!((inspection.format.as_str(), inspection.usable), (format, false));
        assert!(crate::warnings_of(&inspection).contains("numalab record -o"), "{format}");
    }
    assert!(open("# nr_free_pages 7\ntime,tid,addr\n1,1,0x40\n").unwrap().inspection.usable);
}

#[test]
fn spe_without_addresses_counts_each_access_once_and_says_how_to_print_them() {
    let line = |time, event| {
        format!(
            "  app  22 [006]  31.{time}:  1  {event}:  288000142 |OP LOAD|LVL L1 hit|BLK  N/A  aaaad0002034 f (/app)\n"
        )
    };
    let lines = ["500000", "500131"].map(|time| line(time, "l1d-access") + &line(time, "memory"));
    let found = crate::open(lines.concat()).unwrap().inspection;
    assert_eq!((found.samples, found.samples_with_address, found.usable), (Some(2), Some(0), false));
    assert!(crate::warnings_of(&found).ends_with("-F +addr,+pid"));
}
