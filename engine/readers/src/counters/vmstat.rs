//! The lines of `/proc/vmstat`, or of a node's, that concern placement.

use super::{Lines, read};
use crate::counter_log::{CounterRow, CounterTable, Counters};
use crate::registry::{Format, Open};
use itertools::Itertools;
use numalab_base::warning::Warning;
use numalab_base::{Result, limits};

pub const FORMAT: Format = Format {
    id: "vmstat",
    summary: "",
    sniff: |head| {
        head.mentions(&["numa_hit", "numa_local"])
            || head.mentions(&["nr_free_pages"])
            || head.mentions(&["numa_hint_faults "])
    },
    open: Open::AtOnce(|file, _| read(file, "a copy of `vmstat`, which counts pages and allocations", parse)),
};

const STARTS: [&str; 7] =
    ["numa_", "pgmigrate_", "pgpromote_", "pgdemote_", "thp_fault_", "pswp", "nr_free_pages"];

fn parse(lines: Lines, counters: &mut Counters, _: &mut Vec<Warning>) -> Result<()> {
    let row = |(_, line): &(u32, &str)| {
        let (label, count) = line.split_whitespace().next_tuple()?;
        let label = label.to_lowercase();
        let count =
            count.parse::<u64>().ok().filter(|_| STARTS.iter().any(|start| label.starts_with(start)))?;
        Some(CounterRow { label, unit: String::new(), values: vec![Some(count as f64)] })
    };
    for row in lines.iter().filter_map(row).take(limits::COUNTERS) {
        // A count that comes again is of a later copy.
        match counters.tables.last_mut().filter(|table| table.rows.iter().all(|own| own.label != row.label)) {
            Some(table) => table.rows.push(row),
            None => counters.tables.push(CounterTable {
                title: "Since boot".into(),
                columns: vec!["Count".into()],
                rows: vec![row],
            }),
        }
    }
    Ok(())
}
