//! Whether automatic balancing earns what it costs, from the counts in `/proc/vmstat`.

use super::{Case, DiagnosisKind, HostFinding, Level, Notes};
use numalab_base::{prose, ratio};
use numalab_model::machine::spec::KernelCosts;
use numalab_readers::counter_log::CounterTable;

/// Fewer hint faults than this say nothing.
const LEAST_FAULTS: f64 = 1e6;
/// Seconds a second. Less is not worth a change to the whole host.
const WORTHWHILE_COST: f64 = 0.01;
/// It moves next to nothing if fewer faults than this share end in a move.
const IDLE_MOVE_SHARE: f64 = 0.01;

#[derive(Clone, Copy)]
struct Counts {
    faults: f64,
    local_faults: f64,
    moved: f64,
    /// Moving a page allocates one too.
    allocated: Option<f64>,
}

fn counts(table: &CounterTable) -> Option<Counts> {
    let count = |label: &str| *table.row(label)?.values.first()?;
    Some(Counts {
        faults: count("numa_hint_faults")?,
        local_faults: count("numa_hint_faults_local")?,
        moved: count("numa_pages_migrated")?,
        allocated: count("numa_hit"),
    })
}

pub fn judge(case: &Case, notes: &mut Notes) {
    let copies = Vec::from_iter(case.evidence.logs.iter().flat_map(|log| &log.tables).filter_map(counts));
    let (counts, since, span_s) = match copies[..] {
        [] => return,
        [first, .., last] if last.faults >= first.faults => {
            let allocated = last.allocated.zip(first.allocated).map(|(last, first)| last - first);
            let (faults, local_faults) = (last.faults - first.faults, last.local_faults - first.local_faults);
            (
                Counts { faults, local_faults, moved: last.moved - first.moved, allocated },
                "Between the two snapshots,",
                None,
            )
        }
        [.., last] => (last, "Since boot,", case.evidence.uptime_s),
    };
    notes.judged.push("automatic NUMA balancing".into());
    // Mode 0 is off already, and with bit 2 it moves pages between tiers, which it is meant to keep doing.
    if case.evidence.balancing_mode.is_some_and(|mode| mode != 1) || counts.faults < LEAST_FAULTS {
        return;
    }
    let costs = KernelCosts::default();
    let cost_s = (counts.faults * costs.hint_fault_us + counts.moved * costs.migrate_us) / 1e6;
    let own_pages = counts.allocated.map(|allocated| (allocated - counts.moved).max(0.0));
    // Without a time, it is much if it makes more faults than the programs' own pages did.
    let is_much = span_s.map_or(own_pages.is_none_or(|pages| counts.faults > pages), |span_s| {
        cost_s >= WORTHWHILE_COST * span_s
    });
    let local_pct = ratio(100.0 * counts.local_faults, counts.faults).unwrap_or(0.0);
    let (title, cause) = if counts.moved < IDLE_MOVE_SHARE * counts.faults {
        (
            "Automatic NUMA balancing costs CPU time and moves almost nothing",
            "It keeps checking pages that it then leaves where they are.",
        )
    } else if own_pages.map_or(local_pct < 50.0, |pages| counts.moved > pages) {
        (
            "Automatic NUMA balancing moves pages back and forth",
            "Threads on several nodes use the same pages, so the pages never settle.",
        )
    } else {
        return;
    };
    if !is_much {
        return;
    }
    let text = format!(
        "{since} it caused {} to see which node uses each page, and {local_pct:.0}% of them were local. It moved {}. That cost about {} of CPU time. {cause} Balancing skips a program that has its own memory policy, so start the busy program under `numactl`. If you place every program yourself, turn balancing off.",
        prose::counted(counts.faults, "fault"),
        prose::counted(counts.moved, "page"),
        prose::duration(cost_s)
    );
    let finding = HostFinding::new(DiagnosisKind::BalancingCosts, Level::Warning, Vec::new(), title, text);
    notes.findings.push(finding.inferred().with_recipes(numalab_tuning::balancing(0).into()));
    if span_s.is_none() && copies.len() == 1 {
        notes.ask("whether balancing is still on", "grep -H . /proc/uptime /proc/sys/kernel/numa_balancing");
    }
}
