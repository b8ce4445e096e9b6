//! What the app is told of a run, of one moment in it, and of a study. Times are in clocks of the channel.

use crate::channel::Command;
use numalab_lab::study::Curve;
use serde::{Deserialize, Serialize};

macro_rules! views {
    ($($(#[$about:meta])* $name:ident { $($(#[$meta:meta])* $field:ident: $kind:ty,)* })*) => {$(
        $(#[$about])*
        #[derive(Debug, Clone, Serialize, ts_rs::TS)]
        pub struct $name { $($(#[$meta])* pub $field: $kind,)* }
    )*};
}

views! {
    ControllerResult {
        /// A field called `source` is an index into these.
        names: Vec<String>,
        clock_ns: f64,
        /// A bank's index counts groups first, then banks in a group, then ranks.
        groups: usize,
        ranks: usize,
        is_typed: bool,
        /// Of typed requests, for the player to step between.
        command_clocks: Vec<f64>,
        /// By source, at the end. A list of requests has none.
        slowdowns: Vec<Option<f64>>,
    }

    ControllerMoment {
        clock: f64,
        is_draining: bool,
        banks: Vec<BankView>,
        /// In the scheduler's order, with the queue that is being served first.
        queue: Vec<QueuedView>,
        /// Requests that wait for room in a queue.
        outside: usize,
        /// The latest, oldest first.
        commands: Vec<CommandView>,
        programs: Vec<ProgramView>,
        rings: Vec<RingView>,
        cache: Option<LastLevelView>,
    }

    BankView {
        /// What its row buffer holds, such as `812` or `812 low`.
        rows: Vec<String>,
        /// Who last used it.
        source: Option<u8>,
        is_refreshing: bool,
    }

    QueuedView {
        id: f64,
        source: u8,
        bank: u8,
        row: String,
        is_write: bool,
        is_hit: bool,
        in_write_queue: bool,
        waited: f64,
        /// What it waits for now.
        why: String,
    }

    CommandView {
        at: f64,
        command: Command,
        bank: usize,
        /// Until its bank can go on, or its data has passed.
        ends: f64,
        /// When its data takes the bus.
        data_starts: Option<f64>,
        /// The commands of a refresh have none.
        request: Option<RequestView>,
        /// The constraint that decided its clock, if one did.
        constraint: Option<ConstraintView>,
        why: String,
    }

    RequestView {
        id: f64,
        source: u8,
        row: String,
        arrived: f64,
    }

    ConstraintView {
        name: &'static str,
        /// The clock of the earlier command that it counts from.
        from: f64,
    }

    ProgramView {
        /// So far.
        slowdown: Option<f64>,
        row_hit_pct: Option<f64>,
        /// Of the requests served.
        share_pct: Option<f64>,
        /// What the scheduler takes it for.
        standing: Option<&'static str>,
        is_held_back: bool,
    }

    /// The global ring, if there is one, is last.
    RingView {
        stops: Vec<RingStopView>,
        flits: Vec<FlitView>,
    }

    RingStopView {
        /// None at a bridge.
        node: Option<usize>,
        bridge: Option<usize>,
        /// Flits that wait to enter the ring here.
        waiting: usize,
    }

    FlitView {
        /// In stops.
        position: f64,
        /// Even lanes run towards higher stops.
        lane: usize,
        source: u8,
        is_deflected: bool,
    }

    LastLevelView {
        dirty_lines: f64,
        entry_lines: f64,
        /// An even sample of the stretches of rows that have dirty lines.
        stretches: Vec<DirtyStretch>,
        has_index: bool,
    }

    DirtyStretch {
        bank: usize,
        row: String,
        source: u8,
        /// The offsets of its dirty lines.
        dirty: Vec<u8>,
    }
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StudyKind {
    LoadedLatency,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
#[ts(rename = "ControllerStudy")]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Study {
    /// Nanoseconds over GB/s.
    LoadedLatency { method: String, curves: Vec<Curve> },
}
