//! Carrefour (Gaud et al., "Challenges of Memory Management on Modern NUMA Systems", 2015): it samples
//! accesses, and once a round replicates, collocates or interleaves each page that it saw.

mod switches;
mod tuning;

use super::{Entry, Policy, Settings};
use crate::kernel::{Access, Kernel, Mover};
use crate::memory::NodeSet;
use numalab_base::prose;
use numalab_lab::{PolicyInfo, Reading};
use numalab_model::trace::Backing;
use numalab_model::traffic::tally::Tally;
use std::collections::VecDeque;
use switches::Switches;
use tuning::Tuning;

pub const ENTRY: Entry = Entry {
    info: PolicyInfo {
        id: "carrefour",
        label: "Carrefour",
        summary: "A research policy against congestion. It samples accesses, and then copies, moves or spreads each page to suit its use.",
        research: true,
        takes_node: false,
        needs_trace: false,
        parameters: tuning::PARAMETERS,
    },
    accepts_nodes: false,
    adaptive: true,
    build: |settings, _| Ok(Box::new(Carrefour::new(Tuning::new(&settings.parameters)))),
    commands: &[],
};

/// After a round with fewer actions than this, sampling slows down.
const BUSY_ROUND_PAGES: f64 = 10.0;
/// One sample from a node does not show that no other uses the page.
const COLLOCATION_SAMPLES: f64 = 2.0;
/// Keeps the odds of an idle node finite.
const LEAST_LOAD: f64 = 0.001;
const UNTRACKED: u32 = u32::MAX;

/// What one round's samples showed of a page.
#[derive(Clone, Copy)]
struct Seen {
    page: usize,
    nodes: NodeSet,
    samples: f64,
    written: bool,
}

#[derive(Clone, Copy)]
enum Action {
    Replicate,
    Interleave(usize),
    Collocate(usize),
}

#[derive(Clone)]
struct Carrefour {
    tuning: Tuning,
    switches: Switches,
    round_start: Option<Tally>,
    round_start_s: f64,
    table: Vec<Seen>,
    /// Per page, its row in the table.
    rows: Vec<u32>,
    /// Real pages that the table can still take.
    table_room: f64,
    /// Of all pages, tracked or not.
    round_samples: f64,
    collapses: Vec<u8>,
    queue: VecDeque<(Seen, Action)>,
    credit_bytes: f64,
}

impl Carrefour {
    fn new(tuning: Tuning) -> Self {
        Self {
            tuning,
            switches: Switches::default(),
            round_start: None,
            round_start_s: 0.0,
            table: Vec::new(),
            rows: Vec::new(),
            table_room: 0.0,
            round_samples: 0.0,
            collapses: Vec::new(),
            queue: VecDeque::new(),
            credit_bytes: 0.0,
        }
    }

    fn begin_round(&mut self, sampling: bool, busy: bool, kernel: &mut Kernel) {
        (self.round_start, self.round_start_s, self.round_samples) =
            (kernel.counters.clone(), kernel.now_s, 0.0);
        self.table_room = self.tuning.tracked_pages / if busy { 1.0 } else { 3.0 };
        let period = self.tuning.sample_period_cycles * if busy { 1.0 } else { 4.0 };
        kernel.sample_period_cycles = (sampling && kernel.counters.is_some()).then_some(period);
    }

    fn end_round(&mut self, kernel: &mut Kernel) {
        let (Some(before), Some(after)) = (&self.round_start, &kernel.counters) else { return };
        let switches = Switches::measure(before, after, &self.tuning, kernel);
        switches.announce_changes(&self.switches, kernel);
        let woke = switches.active && kernel.sample_period_cycles.is_none();
        self.switches = switches;
        self.queue.clear();
        let (mut loads, mut pages) = (self.switches.loads.clone(), 0.0);
        for seen in std::mem::take(&mut self.table) {
            self.rows[seen.page] = UNTRACKED;
            if let Some(action) = self.decide(&seen, &mut loads, kernel) {
                pages += f64::from(kernel.layout.pages[seen.page].count);
                self.queue.push_back((seen, action));
            }
        }
        self.begin_round(self.switches.active, woke || pages >= BUSY_ROUND_PAGES, kernel);
    }

    /// `loads` follows the decisions made so far, or a whole round would flee to the same idle node.
    fn decide(&self, seen: &Seen, loads: &mut [f64], kernel: &mut Kernel) -> Option<Action> {
        let home = kernel.memory.home(seen.page).filter(|_| kernel.memory.copies(seen.page).count() == 0)?;
        let page = kernel.layout.pages[seen.page];
        let load = (seen.samples * f64::from(page.count) / self.round_samples).min(loads[home]);
        let (action, targets) = match (seen.nodes.count() > 1, seen.written) {
            (true, false) if self.switches.replication => {
                let copyable =
                    !page.is_huge() && kernel.layout.region_of(seen.page).backing == Backing::Anonymous;
                let worn_out = self.collapses[seen.page] >= self.tuning.collapse_limit;
                (copyable && !worn_out).then_some((Action::Replicate, seen.nodes))?
            }
            (true, true) if self.switches.interleaving => {
                let nodes = &kernel.machine.nodes;
                let odds = nodes
                    .iter()
                    .zip(&*loads)
                    .map(|(node, load)| if node.memory_bytes > 0 { 1.0 / load.max(LEAST_LOAD) } else { 0.0 });
                let to = kernel.random.weighted(odds).filter(|&to| to != home)?;
                (Action::Interleave(to), NodeSet::from_iter([to]))
            }
            (false, _) if self.switches.collocation && seen.samples >= COLLOCATION_SAMPLES => {
                (Action::Collocate(seen.nodes.iter().next().filter(|&user| user != home)?), seen.nodes)
            }
            _ => return None,
        };
        loads[home] -= load;
        targets.iter().for_each(|node| loads[node] += load / targets.count() as f64);
        Some(action)
    }

    /// Returns how many times the page was copied.
    fn act(&self, seen: &Seen, action: Action, kernel: &mut Kernel) -> usize {
        let machine = kernel.machine.clone();
        let evidence = || {
            let (samples, nodes) = (
                prose::counted(seen.samples.round(), "sample"),
                prose::nodes(&machine.ids(seen.nodes.iter())),
            );
            format!(
                "{samples} in one round, from {nodes}, {}",
                if seen.written { "with writes" } else { "all reads" }
            )
        };
        match action {
            Action::Replicate => {
                // Every node gets its copy as soon as one of its threads reads the page.
                let hosts = (0..kernel.layout.threads.len())
                    .filter_map(|thread| kernel.thread_node(thread))
                    .collect();
                kernel.replicate(seen.page, hosts, || {
                    format!("{}. It is shared and only read, so Carrefour replicates it.", evidence())
                })
            }
            Action::Interleave(to) => {
                let load = 100.0 * self.switches.loads[to];
                let reason = || {
                    format!(
                        "{}. It is shared and written, so Carrefour interleaves it, to a node with {load:.0}% of the load.",
                        evidence()
                    )
                };
                kernel.migrate(seen.page, to, Mover::Daemon, reason).into()
            }
            Action::Collocate(to) => kernel
                .migrate(seen.page, to, Mover::Daemon, || {
                    format!("{}. Only one other node uses it, so Carrefour moves it there.", evidence())
                })
                .into(),
        }
    }
}

impl Policy for Carrefour {
    fn start(&mut self, kernel: &mut Kernel) {
        self.rows = vec![UNTRACKED; kernel.layout.pages.len()];
        self.collapses = vec![0; kernel.layout.pages.len()];
        self.begin_round(true, true, kernel);
    }

    fn retune(&mut self, settings: &Settings) -> bool {
        self.tuning = Tuning::new(&settings.parameters);
        true
    }

    fn tick(&mut self, epoch_s: f64, kernel: &mut Kernel) {
        if kernel.now_s - self.round_start_s >= self.tuning.round_s - 1e-9 {
            self.end_round(kernel);
        }
        self.credit_bytes = self.credit_bytes.min(0.0) + self.tuning.bytes_per_s * epoch_s;
        while self.credit_bytes > 0.0
            && let Some((seen, action)) = self.queue.pop_front()
        {
            self.credit_bytes -=
                self.act(&seen, action, kernel) as f64 * kernel.layout.pages[seen.page].bytes() as f64;
        }
    }

    fn sample(&mut self, sample: &Access, count: f64, kernel: &mut Kernel) {
        let real_pages = f64::from(kernel.layout.pages[sample.page].count);
        self.round_samples += count * real_pages;
        if self.rows[sample.page] == UNTRACKED {
            // The model page that fills the table gets in by chance, so that on average it is just full.
            let admitted = self.table_room >= real_pages
                || self.table_room > 0.0 && kernel.random.chance(self.table_room / real_pages);
            self.table_room -= real_pages;
            if !admitted {
                return;
            }
            self.rows[sample.page] = self.table.len() as u32;
            self.table.push(Seen {
                page: sample.page,
                nodes: NodeSet::default(),
                samples: 0.0,
                written: false,
            });
        }
        let seen = &mut self.table[self.rows[sample.page] as usize];
        seen.nodes.insert(sample.node);
        seen.samples += count;
        seen.written |= sample.write;
    }

    fn collapsed(&mut self, page: usize) {
        self.collapses[page] = self.collapses[page].saturating_add(1);
    }

    fn freed(&mut self, page: usize) {
        self.collapses[page] = 0;
    }

    fn readings(&self, kernel: &Kernel) -> Vec<Reading> {
        let waiting =
            |detail: &str| vec![Reading { label: "Active".into(), detail: detail.into(), on: None }];
        match (&kernel.counters, &self.switches.readings[..]) {
            (None, _) => {
                waiting("Unknown. It needs samples of accesses, and a trace of page faults has none")
            }
            (_, []) => waiting("Not yet. It is collecting its first samples"),
            (_, readings) => readings.to_vec(),
        }
    }

    fn size_bytes(&self) -> usize {
        size_of_val(&self.rows[..])
            + self.collapses.len()
            + (self.table.len() + 2 * self.queue.len()) * size_of::<Seen>()
    }
}
