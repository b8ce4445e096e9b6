//! Carrefour's four global switches, set once a round from the hardware counters.

use super::tuning::Tuning;
use crate::kernel::Kernel;
use numalab_base::{prose, ratio};
use numalab_lab::Reading;
use numalab_model::traffic::imbalance_pct;
use numalab_model::traffic::tally::Tally;

#[derive(Clone, Default)]
pub struct Switches {
    pub active: bool,
    pub replication: bool,
    pub interleaving: bool,
    pub collocation: bool,
    /// Each node's share of the round's requests.
    pub loads: Vec<f64>,
    /// The four, in that order, with the figures behind them. Empty before the first round ends.
    pub readings: Vec<Reading>,
}

impl Switches {
    /// For the round between two readings of the counters.
    pub fn measure(before: &Tally, after: &Tally, tuning: &Tuning, kernel: &Kernel) -> Self {
        let requests = after.requests - before.requests;
        let percent = |count: f64| ratio(100.0 * count, requests);
        let served = |node: usize| {
            ratio(after.stations[node].requests - before.stations[node].requests, requests).unwrap_or(0.0)
        };
        let loads: Vec<f64> = (0..kernel.machine.nodes.len()).map(served).collect();

        let per_us = ratio(requests / 1e6, after.time_s - before.time_s).unwrap_or(0.0);
        let reads = percent(requests - (after.writes - before.writes)).unwrap_or(0.0);
        let local = percent(after.local_requests - before.local_requests).unwrap_or(100.0);
        let imbalance = imbalance_pct(kernel.machine.memory_nodes().map(|node| loads[node])).unwrap_or(0.0);
        let memory = 100.0 * kernel.memory.used_share();

        let active = per_us >= tuning.min_accesses_per_us;
        let roomy = memory <= tuning.max_memory_use_pct;
        let replication = active && tuning.replication && roomy && reads >= tuning.min_read_pct;
        let interleaving = active && tuning.interleaving && imbalance >= tuning.min_imbalance_pct;
        let collocation = active && tuning.collocation && local < tuning.max_local_pct;

        let reading = |label: &str, on: bool, allowed: bool, detail: String| Reading {
            label: label.into(),
            detail: if allowed { detail } else { "Switched off in its settings".into() },
            on: Some(on),
        };
        let replication_detail = match roomy {
            true => format!(
                "{}% of accesses are reads (it turns on at {}%)",
                beside(reads, tuning.min_read_pct),
                tuning.min_read_pct
            ),
            false => format!(
                "{}% of memory is in use (it stops above {}%)",
                beside(memory, tuning.max_memory_use_pct),
                tuning.max_memory_use_pct
            ),
        };
        let readings = vec![
            reading(
                "Active",
                active,
                true,
                format!(
                    "{} memory accesses per µs (it turns on at {})",
                    beside(per_us, tuning.min_accesses_per_us),
                    tuning.min_accesses_per_us
                ),
            ),
            reading("Replication", replication, tuning.replication, replication_detail),
            reading(
                "Interleaving",
                interleaving,
                tuning.interleaving,
                format!(
                    "The load is {}: {}% imbalance (it turns on at {}%)",
                    if imbalance >= tuning.min_imbalance_pct { "uneven" } else { "even enough" },
                    beside(imbalance, tuning.min_imbalance_pct),
                    tuning.min_imbalance_pct
                ),
            ),
            reading(
                "Collocation",
                collocation,
                tuning.collocation,
                format!(
                    "{}% of accesses are local (it turns on below {}%)",
                    beside(local, tuning.max_local_pct),
                    tuning.max_local_pct
                ),
            ),
        ];
        Self { active, replication, interleaving, collocation, loads, readings }
    }

    /// Marks the timeline where switches differ from those of the round before.
    pub fn announce_changes(&self, before: &Self, kernel: &mut Kernel) {
        let was_on =
            |index: usize| before.readings.get(index).map_or(index == 0, |reading| reading.on == Some(true));
        for on in [true, false] {
            let changed = self
                .readings
                .iter()
                .enumerate()
                .filter(|(index, reading)| reading.on == Some(on) && was_on(*index) != on);
            let changed: Vec<(usize, &Reading)> = changed.collect();
            let state = if on { "on" } else { "off" };
            let title = match &changed[..] {
                [] => continue,
                [(0, _)] if on => "Becomes active".into(),
                [(0, _), ..] if !on => "Becomes idle".into(),
                _ => {
                    let techniques = changed
                        .iter()
                        .filter(|(index, _)| *index > 0)
                        .map(|(_, reading)| reading.label.to_lowercase());
                    let names = techniques.collect::<Vec<_>>().join(", ");
                    format!("{} {state}", prose::capitalised(&names))
                }
            };
            let reasons: Vec<&str> = changed.iter().map(|(_, reading)| reading.detail.as_str()).collect();
            kernel.announce(title, format!("{}.", reasons.join(". ")));
        }
    }
}

/// A figure with the digits it takes to show on which side of its threshold it lies.
fn beside(value: f64, threshold: f64) -> String {
    let telling = |text: &String| {
        text.parse::<f64>().is_ok_and(|shown| shown.total_cmp(&threshold) == value.total_cmp(&threshold))
    };
    (0..3).map(|digits| format!("{value:.digits$}")).find(telling).unwrap_or_else(|| format!("{value:.3}"))
}
