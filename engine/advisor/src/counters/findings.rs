//! What counters and snapshots show, in plain words.

use crate::diagnose::{Notes, diagnose, traffic};
use numalab_base::{prose, ratio};
use numalab_readers::Content;
use numalab_readers::counter_log::{CounterTable, Counters};
use numalab_readers::evidence::Evidence;

/// The figures first, and then whatever `diagnose` makes of them.
pub fn of(counters: &Counters) -> Vec<String> {
    let of_tables =
        counters.tables.iter().flat_map(|table| [placement(table), misses(table), balancing(table)]);
    let remote = traffic::remote(counters).map(|remote| remote.text());
    let figures = [memory(counters), links(counters), remote].into_iter().chain(of_tables).flatten();
    let evidence = Evidence::of(Content::Counters(Box::new(counters.clone())));
    let findings = diagnose(&evidence, Vec::new(), Notes::default()).findings;
    figures.chain(findings.iter().map(|finding| format!("{}. {}", finding.title, finding.text))).collect()
}

/// The position of the largest known value, that value, and the sum.
fn top(values: &[Option<f64>]) -> Option<(usize, f64, f64)> {
    let known = values.iter().enumerate().filter_map(|(at, value)| Some((at, (*value)?)));
    let (at, most) = known.reduce(|best, next| if next.1 > best.1 { next } else { best })?;
    Some((at, most, values.iter().flatten().sum())).filter(|_| most > 0.0)
}

fn memory(counters: &Counters) -> Option<String> {
    let places = counters.places();
    let rates: Vec<_> =
        places.iter().map(|&place| counters.mean_rate(&counters.memory_bytes(place))).collect();
    let (at, most, all) = top(&rates)?;
    Some(match rates.iter().flatten().count() {
        1 => format!(
            "The memory of {} carries {:.1} GB/s on average.",
            places[at].map_or("the host".into(), |_| counters.name_of(places[at]).to_lowercase()),
            all / 1e9
        ),
        _ => format!(
            "Memory carries {:.1} GB/s on average, and {} serves {:.0}% of it.",
            all / 1e9,
            counters.name_of(places[at]).to_lowercase(),
            100.0 * most / all
        ),
    })
}

fn links(counters: &Counters) -> Option<String> {
    let rate = traffic::crossing(counters)?;
    Some(format!(
        "On average, {:.1} GB/s of data cross between sockets. That includes data from other sockets' caches.",
        rate / 1e9
    ))
}

fn sum(table: &CounterTable, label: &str) -> Option<f64> {
    Some(table.row(label)?.values.iter().flatten().sum())
}

fn placement(table: &CounterTable) -> Option<String> {
    let (at, most, all) = top(&table.row("total").filter(|total| !total.values.contains(&None))?.values)?;
    Some(format!("{} holds {:.0}% of {}.", table.columns[at], 100.0 * most / all, prose::bytes(all)))
}

fn misses(table: &CounterTable) -> Option<String> {
    let (hits, misses) = sum(table, "numa_hit").zip(sum(table, "numa_miss"))?;
    let share = prose::percent(ratio(100.0 * misses, hits + misses)?);
    Some(format!(
        "Since boot, {share} of page allocations went to another node than the one intended. This counts allocations, not memory accesses."
    ))
}

fn balancing(table: &CounterTable) -> Option<String> {
    let Some(local) = ratio(100.0 * sum(table, "numa_hint_faults_local")?, sum(table, "numa_hint_faults")?)
    else {
        return Some("Automatic NUMA balancing (AutoNUMA) has sampled no page since boot.".into());
    };
    let moved = sum(table, "numa_pages_migrated")
        .map_or(String::new(), |pages| format!(", and it has moved {}", prose::counted(pages, "page")));
    Some(format!(
        "Automatic NUMA balancing (AutoNUMA) has been on: {local:.0}% of its hint faults, which sample page use, were local{moved}."
    ))
}
