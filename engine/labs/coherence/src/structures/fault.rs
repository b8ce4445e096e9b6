//! What the monitor can see go wrong, and how to say it.

use super::heap::Heap;
use super::runtime::Runtime;
use crate::views::{Anomaly, AnomalyKind};
use numalab_base::prose::duration;
use numalab_lab::{EventSource, RunEvent};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Fault {
    Stale {
        line: u32,
        age_ns: f64,
    },
    Overdue {
        line: u32,
        age_ns: f64,
    },
    Dangling {
        line: u32,
    },
    /// The line is text now, or the copy that was read is.
    Text {
        line: u32,
    },
    Uninitialised {
        line: u32,
    },
    /// The copy belongs to another allocation than the pointer does.
    OtherItem {
        line: u32,
    },
    Missed {
        key: u32,
    },
    /// A writer changed a link by what it no longer was.
    Overwritten {
        key: u32,
    },
    /// A writer took a key for present that was not.
    Skipped {
        key: u32,
    },
}

impl Fault {
    pub fn kind(self) -> AnomalyKind {
        match self {
            Self::Stale { .. } => AnomalyKind::StaleRead,
            Self::Overdue { .. } => AnomalyKind::BeyondBound,
            Self::Dangling { .. } => AnomalyKind::DanglingReference,
            Self::Text { .. } | Self::Uninitialised { .. } | Self::OtherItem { .. } => {
                AnomalyKind::TypeInconsistency
            }
            Self::Missed { .. } => AnomalyKind::ResolutionFailure,
            Self::Overwritten { .. } | Self::Skipped { .. } => AnomalyKind::LostUpdate,
        }
    }

    fn title(self) -> &'static str {
        match self.kind() {
            AnomalyKind::StaleRead => "First stale read",
            AnomalyKind::BeyondBound => crate::views::FIRST_BEYOND_BOUND,
            AnomalyKind::DanglingReference => "First dangling reference",
            AnomalyKind::TypeInconsistency => "First read of the wrong type",
            AnomalyKind::ResolutionFailure => "First missed key",
            AnomalyKind::LostUpdate => "First lost update",
        }
    }

    pub fn in_words(self, heap: &Heap) -> String {
        let stale = |line, age_ns: f64| {
            format!("The copy of {} is {} out of date", heap.name(line), duration(age_ns / 1e9))
        };
        let misread = |line, truth| format!("{} is read as an item, but {truth}.", heap.name(line));
        match self {
            Self::Stale { line, age_ns } => stale(line, age_ns) + ".",
            Self::Overdue { line, age_ns } => stale(line, age_ns) + ", which is beyond the staleness bound.",
            Self::Dangling { line } => {
                format!("The pointer to {} dangles: it leads into freed memory.", heap.name(line))
            }
            Self::Text { line } => misread(line, "it has been reused for text"),
            Self::Uninitialised { line } => misread(line, "this copy is still uninitialised"),
            Self::OtherItem { line } => misread(line, "this copy is of another item at the same address"),
            Self::Missed { key } => {
                format!("The lookup misses key {key}, which was in place before it began.")
            }
            Self::Overwritten { key } => {
                format!(
                    "An update is lost: the update of key {key} used a link that another writer had already changed."
                )
            }
            Self::Skipped { key } => format!("An update is lost: key {key} seems present, but was removed."),
        }
    }
}

/// A run's first anomaly of each kind.
#[derive(Debug, Clone, Default)]
pub struct Firsts {
    pub anomalies: Vec<Anomaly>,
}

impl Firsts {
    /// Looks through the monitor's latest faults, and puts new kinds on the timeline.
    pub fn note(&mut self, runtime: &Runtime, time_ns: f64, events: &mut Vec<RunEvent>) {
        for fault in &runtime.monitor.faults {
            let kind = fault.kind();
            if self.anomalies.iter().all(|known| known.kind != kind) {
                let (time_s, text, source) =
                    (time_ns / 1e9, fault.in_words(&runtime.heap), EventSource::Workload);
                events.push(RunEvent { time_s, source, title: fault.title().into(), reason: text.clone() });
                self.anomalies.push(Anomaly { kind, time_s, text });
            }
        }
    }
}
