//! Counters and snapshots of placement. They show traffic and memory by node, but hold no access to replay.

use crate::snapshot::{self, ByNode, Holding, NodeMemory};
use numalab_base::{Problem, Result, limits, ratio};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Debug, Clone, PartialEq, Serialize, ts_rs::TS)]
pub struct CounterTable {
    pub title: String,
    pub columns: Vec<String>,
    pub rows: Vec<CounterRow>,
}

#[derive(Debug, Clone, PartialEq, Serialize, ts_rs::TS)]
pub struct CounterRow {
    pub label: String,
    /// `bytes`, `GB/s`, `%`, a tool's own unit, or empty for a count.
    pub unit: String,
    pub values: Vec<Option<f64>>,
}

impl CounterTable {
    /// In any case.
    pub fn row(&self, label: &str) -> Option<&CounterRow> {
        self.rows.iter().find(|row| row.label.eq_ignore_ascii_case(label))
    }

    /// A row of a table whose columns are nodes.
    pub fn by_node(&self, label: &str) -> Option<ByNode<u64>> {
        let ids = self.columns.iter().filter_map(|column| column.strip_prefix("Node ")?.parse().ok());
        Some(
            ids.zip(&self.row(label)?.values)
                .filter_map(|(id, amount)| Some((id, (*amount)?.round() as u64)))
                .collect(),
        )
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    /// These five are in bytes.
    MemoryRead,
    MemoryWrite,
    MemoryBoth,
    LinkIn,
    LinkOut,
    /// A link's usage in percent, times the seconds that it held.
    LinkInUsage,
    /// The bytes that one channel of a socket read.
    ChannelRead,
    /// In bytes, and a part of another counter or more than data, so that it is shown but never summed.
    OtherBytes,
    Other,
}

/// One counter in one place.
#[derive(Debug, Clone, PartialEq)]
pub struct Series {
    pub meaning: Meaning,
    pub unit: String,
    /// How much was counted in each interval. It may end early.
    pub amounts: Vec<Option<f64>>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Counters {
    /// Completes "This is ...".
    pub tool: &'static str,
    /// What the ids of places are of: `Socket` or `Node`.
    pub place: &'static str,
    /// The length of each interval.
    pub spans_s: Vec<Option<f64>>,
    /// By name and place. Without a place it is of the whole host.
    pub series: BTreeMap<(String, Option<u32>), Series>,
    /// A snapshot's tables.
    pub tables: Vec<CounterTable>,
    /// What each process of a snapshot holds, and each snapshot of the nodes. The earliest come first.
    pub holdings: Vec<Holding>,
    pub memory: Vec<ByNode<NodeMemory>>,
}

impl Counters {
    pub fn refusal(&self) -> Problem {
        Problem::new(format!("This is {}. It has no accesses to replay.", self.tool)).hint(
            "To see what it shows, run `numalab diagnose` on it. To record a trace, run `numalab record -o run.data -- ./app`.",
        )
    }

    /// The latest size of each process, with its id if that is named.
    pub fn residents(&self) -> Vec<(Option<u32>, f64)> {
        let sizes = self.holdings.iter().map(|own| (own.pid, snapshot::total(&own.bytes) as f64));
        BTreeMap::from_iter(sizes).into_iter().collect()
    }

    /// Adds to the latest interval. `amount` is unknown for an event that was not counted.
    pub(crate) fn add(
        &mut self,
        key: (String, Option<u32>),
        (meaning, unit): (Meaning, &str),
        amount: Option<f64>,
    ) -> Result<()> {
        let intervals = self.spans_s.len().max(1);
        let series = self.series.entry(key).or_insert_with(|| Series {
            meaning,
            unit: unit.into(),
            amounts: Vec::new(),
        });
        series.amounts.resize(intervals, None);
        let sum = &mut series.amounts[intervals - 1];
        *sum = amount.map(|amount| amount + sum.unwrap_or(0.0)).or(*sum);
        if self.series.len() > limits::COUNTERS || self.series.len() * intervals > limits::COUNTER_VALUES {
            let message = format!(
                "a log may have {} counters and {} million values",
                limits::COUNTERS,
                limits::COUNTER_VALUES >> 20
            );
            return Err(Problem::new(message).hint("Open a shorter part of it."));
        }
        Ok(())
    }

    pub fn places(&self) -> Vec<Option<u32>> {
        BTreeSet::from_iter(self.series.keys().map(|(_, place)| *place)).into_iter().collect()
    }

    pub fn name_of(&self, place: Option<u32>) -> String {
        place.map_or("Host".into(), |id| format!("{} {id}", self.place))
    }

    /// Per second, over the intervals in which it was counted and timed.
    pub fn mean_rate(&self, amounts: &[Option<f64>]) -> Option<f64> {
        let timed = amounts.iter().zip(&self.spans_s).filter_map(|(amount, span_s)| amount.zip(*span_s));
        ratio(timed.clone().map(|(amount, _)| amount).sum(), timed.map(|(_, span_s)| span_s).sum())
    }

    /// Each counter's mean rate, or its total if the file gives no times.
    pub fn series_table(&self) -> Option<CounterTable> {
        let (places, is_timed) = (self.places(), self.spans_s.iter().any(Option::is_some));
        let mut rows: Vec<CounterRow> = Vec::new();
        for ((name, place), series) in &self.series {
            let (unit, scale) = match series.meaning {
                Meaning::Other if is_timed => (format!("{}/s", series.unit), 1.0),
                Meaning::Other => (series.unit.clone(), 1.0),
                Meaning::LinkInUsage => ("%".into(), 1.0),
                _ if is_timed => ("GB/s".into(), 1e-9),
                _ => ("bytes".into(), 1.0),
            };
            if rows.last().is_none_or(|row| row.label != *name) {
                rows.push(CounterRow { label: name.clone(), unit, values: vec![None; places.len()] });
            }
            let total = || series.amounts.iter().flatten().copied().reduce(|sum, amount| sum + amount);
            let value = if is_timed { self.mean_rate(&series.amounts) } else { total() };
            rows.last_mut()?.values[places.binary_search(place).ok()?] = value.map(|value| scale * value);
        }
        let title = if is_timed { "Mean rates" } else { "Totals" }.into();
        let columns = places.into_iter().map(|place| self.name_of(place)).collect();
        (!rows.is_empty()).then_some(CounterTable { title, columns, rows })
    }

    /// The bytes of each interval in a place, over all counters with this meaning.
    pub fn summed(&self, place: Option<u32>, meaning: Meaning) -> Vec<Option<f64>> {
        let alike =
            self.series.iter().filter(|((_, own), series)| *own == place && series.meaning == meaning);
        self.added(alike.map(|(_, series)| series.amounts.as_slice()))
    }

    /// An interval that lacks one of the counted parts has no sum.
    pub fn added<'a>(&self, parts: impl Iterator<Item = &'a [Option<f64>]>) -> Vec<Option<f64>> {
        let counted = Vec::from_iter(parts.filter(|part| part.iter().any(Option::is_some)));
        let sum = |at: usize| counted.iter().map(|part| *part.get(at)?).reduce(|a, b| Some(a? + b?))?;
        (0..self.spans_s.len()).map(sum).collect()
    }

    /// Reads and writes together, without counting any twice.
    pub fn memory_bytes(&self, place: Option<u32>) -> Vec<Option<f64>> {
        let [reads, writes, both] = [Meaning::MemoryRead, Meaning::MemoryWrite, Meaning::MemoryBoth]
            .map(|meaning| self.summed(place, meaning));
        let sums = self.added([reads.as_slice(), &writes].into_iter());
        both.into_iter().zip(sums).map(|(both, sum)| both.or(sum)).collect()
    }
}
