//! What counters and snapshots show, in plain words.

use numalab_base::{prose, ratio};
use numalab_readers::counter_log::{CounterRow, CounterTable, Counters, Meaning};

const FULL_FREE_SHARE: f64 = 0.03;

pub fn of(counters: &Counters) -> Vec<String> {
    let of_tables = counters
        .tables
        .iter()
        .flat_map(|table| [placement(table), full_nodes(table), misses(table), balancing(table)]);
    [memory(counters), links(counters), remote(counters)].into_iter().chain(of_tables).flatten().collect()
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
    let total = |meaning| {
        counters
            .places()
            .into_iter()
            .filter_map(|place| counters.mean_rate(&counters.summed(place, meaning)))
            .reduce(|a, b| a + b)
    };
    let rate = total(Meaning::LinkIn).or_else(|| total(Meaning::LinkOut))?;
    Some(format!(
        "{:.1} GB/s of data cross between sockets on average, from memory and from caches.",
        rate / 1e9
    ))
}

fn remote(counters: &Counters) -> Option<String> {
    let total = |wanted: &str| {
        let alike = counters.series.iter().filter(|((name, _), _)| {
            name.split(':').next().is_some_and(|name| name.eq_ignore_ascii_case(wanted))
        });
        alike.flat_map(|(_, series)| series.amounts.iter().flatten().copied()).reduce(|a, b| a + b)
    };
    if let Some((local, remote)) = total("local DRAM accesses").zip(total("remote DRAM accesses")) {
        return Some(format!(
            "{:.0}% of the accesses to DRAM are remote. Transfers between caches are not counted.",
            ratio(100.0 * remote, local + remote)?
        ));
    }
    let (loads, misses) = total("node-loads").zip(total("node-load-misses"))?;
    let apart = ratio(100.0 * misses, loads + misses)?;
    Some(match misses < loads {
        true => format!(
            "{:.0}% of the loads from memory are remote if this CPU’s `node-loads` includes the misses, and {apart:.0}% if not.",
            100.0 * misses / loads
        ),
        false => format!("{apart:.0}% of the loads from memory are remote."),
    })
}

fn row<'a>(table: &'a CounterTable, label: &str) -> Option<&'a CounterRow> {
    table.rows.iter().find(|row| row.label.eq_ignore_ascii_case(label))
}

fn sum(table: &CounterTable, label: &str) -> Option<f64> {
    Some(row(table, label)?.values.iter().flatten().sum())
}

fn placement(table: &CounterTable) -> Option<String> {
    let (at, most, all) = top(&row(table, "total").filter(|total| !total.values.contains(&None))?.values)?;
    Some(format!("{} holds {:.0}% of {}.", table.columns[at], 100.0 * most / all, prose::bytes(all)))
}

fn full_nodes(table: &CounterTable) -> Option<String> {
    let (free, size, cache) = (row(table, "MemFree")?, row(table, "MemTotal")?, row(table, "FilePages"));
    let full = (0..table.columns.len()).filter_map(|at| {
        let cached = cache
            .and_then(|cache| cache.values[at])
            .map_or(String::new(), |bytes| format!(", and {} of page cache", prose::bytes(bytes)));
        (ratio(free.values[at]?, size.values[at]?)? < FULL_FREE_SHARE).then(|| {
            format!(
                "{} is full: it has {} free{cached}.",
                table.columns[at],
                prose::bytes(free.values[at].unwrap_or(0.0))
            )
        })
    });
    full.reduce(|all, next| format!("{all} {next}"))
}

fn misses(table: &CounterTable) -> Option<String> {
    let (hits, misses) = sum(table, "numa_hit").zip(sum(table, "numa_miss"))?;
    let share = prose::percent(ratio(100.0 * misses, hits + misses)?);
    Some(format!(
        "{share} of the allocations since boot missed their intended node. These are allocations, not accesses."
    ))
}

fn balancing(table: &CounterTable) -> Option<String> {
    let Some(local) = ratio(100.0 * sum(table, "numa_hint_faults_local")?, sum(table, "numa_hint_faults")?)
    else {
        return Some("Automatic balancing has taken no hint fault since boot.".into());
    };
    let moved = sum(table, "numa_pages_migrated")
        .map_or(String::new(), |pages| format!(", and it has moved {}", prose::counted(pages, "page")));
    Some(format!("Automatic balancing has been on: {local:.0}% of its hint faults were local{moved}."))
}
