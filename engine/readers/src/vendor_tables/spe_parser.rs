//! The table of loads and stores from Arm's `spe-parser`, whose columns are in its `spe_parser/schema.py`.

use super::row::{Header, Row};
use super::{Decoder, Operation};
use crate::perf::spe::{self, Core, event};
use crate::registry::{Format, Open};
use numalab_base::Result;
use numalab_model::trace::code::Frame;
use numalab_model::trace::{Op, Sample, Vendor};

pub const FORMAT: Format = Format {
    id: "spe-parser",
    summary: "the table of loads and stores from Arm's `spe-parser`",
    sniff: |head| Header::find(&head.text, &DECODER).is_some(),
    open: Open::Reader(|file, head, keep_one_in| DECODER.open(file, head, keep_one_in)),
};

static DECODER: Decoder = Decoder {
    vendor: Vendor::Arm,
    marks: &[&["event", "issue_lat", "total_lat"], &["event", "vaddr", "total_lat"]],
    address: ("vaddr", "Open spe-parser's table of loads and stores, `spe-ldst`, or the perf.data itself."),
    needed: &["cpu", "op", "event", "total_lat", "vaddr", "ts"],
    optional: &["pc", "data_source", "context", "symbol"],
    free_text: "symbol",
    clock: (1000, "That is the rate from Armv8.6 on. Older CPUs tick many times slower."),
    read,
};

/// spe-parser names the values of the source packet as Neoverse cores use them.
const SOURCES: [(&str, u64); 8] = [
    ("L1D", 0),
    ("L2D", 8),
    ("PEER-CPU", 9),
    ("LOCAL-CLUSTER", 10),
    ("LL-CACHE", 11),
    ("PEER-CLUSTER", 12),
    ("REMOTE", 13),
    ("DRAM", 14),
];

const EVENTS: [(&str, u64); 5] = [
    ("L1D-ACCESS", event::L1_ACCESS),
    ("L1D-REFILL", event::L1_REFILL),
    ("LLC-ACCESS", event::LAST_LEVEL_ACCESS),
    ("LLC-REFILL", event::LAST_LEVEL_MISS),
    ("REMOTE-ACCESS", event::REMOTE),
];

fn read(row: &Row) -> Result<Option<Operation>> {
    let Some(address) = row.hexadecimal("vaddr")? else { return Ok(None) };
    let op = row.required("op", |row, column| row.word(column, &[("LD", Op::Read), ("ST", Op::Write)]))?;
    let raised = row.text("event").unwrap_or_default().split(':');
    let bit =
        |name: &str| EVENTS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map_or(0, |own| own.1);
    let events = raised.fold(0, |events, name| events | bit(name));
    // Only a load has a source packet.
    let packet = row.word("data_source", &SOURCES)?.filter(|_| op == Op::Read);
    let core = if packet.is_some() { Core::Neoverse } else { Core::Other };
    Ok(Some(Operation {
        pid: None,
        // The kernel puts the thread's id there, if it was built to.
        tid: row.hexadecimal("context")?.and_then(|context| context.try_into().ok()),
        ticks: row.required("ts", Row::number)?,
        period: None,
        instruction: row.hexadecimal("pc")?.map_or(0, spe::untagged),
        frame: row.text("symbol").map(function),
        sample: Sample {
            cpu: row.cpu("cpu")?,
            op,
            source: spe::source(events, packet, op, core),
            latency_cycles: row.latency("total_lat")?,
            ..Sample::new(0, spe::untagged(address))
        },
    }))
}

/// From `[binary] name`.
fn function(symbol: &str) -> Frame {
    let name = symbol.split_once("] ").map_or(symbol, |(_, name)| name);
    Frame { function: Some(name.into()), ..Frame::default() }
}
