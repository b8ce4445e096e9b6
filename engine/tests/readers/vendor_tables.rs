//! The tables of AMD's IBS Toolkit and Arm's spe-parser.

use crate::{open, read, refusal, savings, text_fixture, warnings_of};
use numalab_model::trace::Source::{self, *};
use numalab_model::trace::{Op, Trace, Vendor};

fn ibs() -> String {
    text_fixture("vendor-tables/ibs-op.csv")
}

fn spe() -> String {
    text_fixture("vendor-tables/spe-ldst.csv")
}

fn sources(trace: &Trace) -> Vec<Source> {
    trace.samples.iter().map(|sample| sample.source).collect()
}

#[test]
fn ibs_gives_each_operations_source_thread_and_period() {
    let (trace, warnings) = read(ibs());
    let near = [Cache, Cache, Cache, LocalMemory, RemoteMemory, Cache, PeerCache];
    let far = [RemoteCache, RemoteCache, Cache, Uncached, FillBuffer, UnsourcedStore, Unknown];
    assert_eq!(sources(&trace), [near, far].concat());
    let (dram, store) = (trace.samples[3], trace.samples[12]);
    let thread = &trace.threads[dram.thread as usize];
    assert_eq!((thread.pid, thread.tid, dram.cpu, dram.op), (900, 902, Some(67), Op::Read));
    assert_eq!((dram.address, dram.time_ns, dram.weight), (0x7f22_0000_3040, 300_000, 65536.0));
    assert_eq!(
        (dram.latency_cycles, dram.page_shift, store.latency_cycles, store.op),
        (280, 21, 0, Op::Write)
    );
    assert_eq!(trace.time_basis(), numalab_base::Basis::Inferred, "the rate of its clock is assumed");
    assert!(trace.capture.vendor == Some(Vendor::Amd) && trace.weighted && !trace.counts_accesses());
    for said in [
        "At an assumed 2.5 GHz, the trace lasts 1.3 ms",
        "no data address: 1.",
        "left out: 1.",
        "memory traffic: 1.",
    ] {
        assert!(warnings.contains(said), "{warnings}");
    }
    let found = open(ibs()).unwrap().inspection;
    assert_eq!(
        (&*found.format, found.samples, found.samples_with_address),
        ("ibs-toolkit", Some(16), Some(15))
    );
}

#[test]
fn ibs_before_zen_has_other_names_and_no_word_of_l2() {
    let old = ibs().replace("DataSrc,RmtNode,CacheHitSt", "NbIbsReqSrc,NbIbsReqDstNode,NbIbsReqCacheHitSt");
    let old = old.replace("DcMissNoMabAlloc", "IbsDcMabHit").replace("IbsL2Miss", "Other");
    let mut expected = sources(&read(ibs()).0);
    expected[13] = Cache;
    assert_eq!(sources(&read(old.replace("Reserved-1", "local_L3")).0), expected);
}

#[test]
fn commas_in_an_annotation_do_not_shift_the_columns() {
    let annotated = ibs().replace(",\n", ",0000 <f<int, int>()>,0x12,\n");
    let annotated = annotated.replacen("0000 <f<int, int>()>,0x12,", "Source_Line,Binary_Offset", 1);
    assert!(read(annotated).0 == read(ibs()).0);
}

#[test]
fn spe_parser_gives_sources_from_the_packet_or_else_the_events() {
    let (trace, warnings) = read(spe());
    assert_eq!(
        sources(&trace),
        [Cache, Cache, Cache, LocalMemory, RemoteMemory, LocalMemory, Cache, UnsourcedStore]
    );
    let tagged = trace.samples[1];
    assert_eq!((tagged.address, tagged.time_ns, tagged.latency_cycles), (0xffff_8000_1040, 50_000, 17));
    assert_eq!((trace.threads[tagged.thread as usize].tid, tagged.cpu), (902, Some(80)));
    assert!(trace.from_sampler && !trace.weighted && trace.capture.vendor == Some(Vendor::Arm));
    assert!(
        warnings.contains("own memory left out: 1.") && warnings.contains("one address space"),
        "{warnings}"
    );
}

#[test]
fn spe_parser_may_lack_threads_and_times_and_may_name_functions() {
    let header = "cpu,op,pc,event,total_lat,vaddr,context,ts,symbol\n";
    let rows = "4,ST,0x40,RETIRED,9,0x2000,,0,[app] fill\n5,LD,0x44,RETIRED,9,0x1000,0x0,0,\n";
    let (trace, warnings) = read(format!("{header}{rows}"));
    assert!(!trace.timed && warnings.contains("no times") && warnings.contains("each CPU counts as one: 2."));
    assert_eq!(
        Vec::from_iter(trace.threads.iter().map(|own| own.name.as_deref().unwrap())),
        ["CPU 4", "CPU 5"]
    );
    assert_eq!(trace.code.site(trace.chain_of(0)).unwrap().frame.function.as_deref(), Some("fill"));
}

#[test]
fn tables_saved_in_other_ways_give_the_same_trace() {
    for text in [ibs(), spe()] {
        let (expected, header) = (read(text.clone()).0, text.lines().next().unwrap());
        let indexed = text.lines().enumerate().map(|(at, line)| format!("{at},{line}\n"));
        let edits = [
            ("semicolons", text.replace(',', ";")),
            ("tabs", text.replace(',', "\t")),
            ("a title, and the header again", format!("Run of Friday\n\n{text}\n# end\n{header}\n")),
            ("an index", indexed.collect()),
        ];
        for (how, bytes) in savings(&text).into_iter().chain(edits.map(|(how, text)| (how, text.into()))) {
            assert!(read(bytes).0 == expected, "{how}");
        }
        let (cut, warnings) = read(format!("{text}12,3"));
        assert!(cut == expected && warnings.contains("cut off"));
    }
}

#[test]
fn a_bad_cell_or_a_missing_column_is_named() {
    let cases = [
        (ibs().replace("880000250000", "8.8E+11"), 3, "column 1 (`TSC`): `8.8E+11`"),
        (ibs().replace("DRAM,other_node", "DRAN,other_node"), 6, "Did you mean `DRAM`?"),
        (ibs().replace("0x7f2200000040", "139784005615680"), 2, "with `0x`"),
        (ibs().replace("Other,same_node", "Other,Other,same_node"), 12, "expected 20 cells"),
        (ibs().replace("RmtNode", "Remote"), 1, "lacks the column `RmtNode`"),
        (ibs().replace("Kern_mode", "TID"), 1, "two columns are named `TID`"),
        (spe().replacen("80,LD", "9000,LD", 1), 3, "beyond the last CPU"),
        (spe().replace(",ST,", ",,"), 8, "column 2 (`op`): the cell is blank"),
    ];
    for (text, line, said) in cases {
        let problem = refusal(text);
        assert!(problem.line == Some(line) && problem.to_string().contains(said), "{problem}");
    }
}

#[test]
fn the_decoders_other_tables_point_to_the_right_one() {
    let fetches = "TSC,CPU_Number,TID,PID,Kern_mode,IbsPhyAddrValid,IbsFetchLinAd,\n5,0,1,1,0,1,0x401000,\n";
    let branches = "cpu,op,pc,event,issue_lat,total_lat,br_tgt,context,ts\n0,B,0x40,RETIRED,3,4,0x80,,9\n";
    for (text, said) in [(fetches, "table of operations"), (branches, "`spe-ldst`")] {
        let found = open(text).unwrap().inspection;
        assert!(!found.usable && warnings_of(&found).contains(said), "{text}");
    }
}
