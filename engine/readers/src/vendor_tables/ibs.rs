//! The table of operations from AMD's IBS Toolkit, as its `tools/ibs_decoder/ibs_decoder.c` writes it.

use super::row::{Header, Row};
use super::{Decoder, Operation};
use crate::perf::source;
use crate::registry::{Format, Open};
use numalab_base::Result;
use numalab_model::trace::{Op, Sample, Source, Vendor};

pub const FORMAT: Format = Format {
    id: "ibs-toolkit",
    summary: "the table of operations from AMD's IBS Toolkit",
    sniff: |head| Header::find(&head.text, &DECODER).is_some(),
    open: Open::Reader(|file, head, keep_one_in| DECODER.open(file, head, keep_one_in)),
};

// The names that start with `Nb` are those before Zen.
const SOURCE: &str = "DataSrc NbIbsReqSrc";
const NODE: &str = "RmtNode NbIbsReqDstNode";
const LINE_STATE: &str = "CacheHitSt NbIbsReqCacheHitSt";
const JOINED_A_MISS: &str = "DcMissNoMabAlloc IbsDcMabHit";
const PERIOD: &str = "IbsOpMaxCnt[26:0] IbsOpMaxCnt[19:0]";

static DECODER: Decoder = Decoder {
    vendor: Vendor::Amd,
    marks: &[&["IbsLdOp", "IbsStOp"], &["TSC", "IbsDcLinAd"], &["TSC", "IbsFetchLinAd"]],
    address: ("IbsDcLinAd", "Open the decoder's table of operations, and not that of instruction fetches."),
    needed: &[
        "TSC",
        "CPU_Number",
        "TID",
        "PID",
        "IbsLdOp",
        "IbsStOp",
        "IbsDcMiss",
        SOURCE,
        NODE,
        "IbsDcLinAd",
    ],
    optional: &[
        PERIOD,
        LINE_STATE,
        JOINED_A_MISS,
        "IbsOpRip",
        "IbsRipInvalid",
        "IbsDcLinAddrValid",
        "IbsDcUcMemAcc",
        "IbsL2Miss",
        "IbsDcMissLat",
        "IbsDcL1TlbHit2M",
        "IbsDcL1TlbHit1G",
    ],
    free_text: "Source_Line",
    clock: (2500, "The real rate is the CPU's base clock."),
    read,
};

/// What answered a load that missed the core's own caches.
#[derive(Clone, Copy)]
enum Answer {
    Cache,
    FarCache,
    Dram,
    OtherMemory,
    Device,
}

/// The toolkit is older than Zen 2, and calls later values reserved. They are in Linux's `amd/ibs.h`.
const ANSWERS: [(&str, Answer); 8] = [
    ("DRAM", Answer::Dram),
    ("other_core_cache", Answer::Cache),
    ("local_L3", Answer::Cache),
    ("Other", Answer::Device),
    ("Reserved-1", Answer::Cache),
    ("Reserved-4", Answer::FarCache),
    ("Reserved-5", Answer::FarCache),
    ("Reserved-6", Answer::OtherMemory),
];

fn read(row: &Row) -> Result<Option<Operation>> {
    let is_set = |column| Ok(row.flag(column)? == Some(true));
    let op = match (row.required("IbsLdOp", Row::flag)?, row.required("IbsStOp", Row::flag)?) {
        (_, true) => Op::Write,
        (true, _) => Op::Read,
        _ => Op::Unknown,
    };
    let is_valid = row.flag("IbsDcLinAddrValid")? != Some(false);
    let Some(address) = row.hexadecimal("IbsDcLinAd")?.filter(|_| is_valid) else { return Ok(None) };
    // A store's latency is not defined.
    let latency_cycles = if is_set("IbsLdOp")? { row.latency("IbsDcMissLat")? } else { 0 };
    let page_shift = match (is_set("IbsDcL1TlbHit1G")?, is_set("IbsDcL1TlbHit2M")?) {
        (true, _) => 30,
        (_, true) => 21,
        _ => 0,
    };
    Ok(Some(Operation {
        pid: row.number("PID")?,
        tid: row.number("TID")?,
        ticks: row.required("TSC", Row::number)?,
        period: row.number(PERIOD)?.filter(|&period| period > 0),
        instruction: if is_set("IbsRipInvalid")? { 0 } else { row.hexadecimal("IbsOpRip")?.unwrap_or(0) },
        // `ibs_run_and_annotate` adds `Source_Line`, but cuts off the last digit of the line.
        frame: None,
        sample: Sample {
            cpu: row.cpu("CPU_Number")?,
            op,
            source: served_by(row, op, latency_cycles)?,
            latency_cycles,
            page_shift,
            ..Sample::new(0, address)
        },
    }))
}

fn served_by(row: &Row, op: Op, latency_cycles: u16) -> Result<Source> {
    let is_remote = row.word(NODE, &[("same_node", false), ("other_node", true)])? == Some(true);
    let is_modified = row.word(LINE_STATE, &[("M", true), ("O", false)])? == Some(true);
    Ok(match row.word(SOURCE, &ANSWERS)? {
        _ if row.flag("IbsDcUcMemAcc")? == Some(true) => Source::Uncached,
        _ if !row.required("IbsDcMiss", Row::flag)? => Source::Cache,
        Some(Answer::Dram) if !is_remote => Source::LocalMemory,
        // Persistent memory is a node of its own, even on the CPU's socket.
        Some(Answer::Dram | Answer::OtherMemory) => Source::RemoteMemory,
        Some(Answer::Device) => Source::Uncached,
        Some(Answer::Cache | Answer::FarCache) if is_remote => Source::RemoteCache,
        Some(Answer::Cache) if is_modified => Source::PeerCache,
        Some(Answer::Cache | Answer::FarCache) => Source::Cache,
        None if op == Op::Read && row.flag(JOINED_A_MISS)? == Some(true) => {
            source::in_flight(latency_cycles.into())
        }
        // A CPU that does not report misses of L2 gives a source for each load that goes beyond it.
        None if row.flag("IbsL2Miss")? == Some(false) || op == Op::Read && !row.has("IbsL2Miss") => {
            Source::Cache
        }
        None => Source::Unknown,
    })
}
