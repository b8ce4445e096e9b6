//! Findings without a trace, from pasted output or a running host. `docs/reference/diagnose.md` gives the rules.

mod balancing;
mod changes;
mod devices;
mod finding;
mod kills;
mod layout;
mod memory;
mod pasted;
mod picture;
mod processes;
pub(crate) mod traffic;

pub use devices::PlacedDevice;
pub use finding::{DiagnosisKind, HostFinding, Level};
pub use picture::HostPicture;

use crate::advice::program::Program;
use numalab_base::{Order, prose};
use numalab_model::machine::Machine;
use numalab_model::machine::import::import;
use numalab_model::machine::topology::Topology;
use numalab_readers::counter_log::CounterTable;
use numalab_readers::evidence::{Evidence, Section};
use numalab_readers::snapshot::{ByNode, NodeMemory};
use serde::Serialize;
use std::rc::Rc;

/// Prints all that `diagnose` can use, with tools that every Linux has. It changes nothing.
pub const SNIPPET: &str = include_str!("collect.sh");

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct Diagnosis {
    pub health: Health,
    /// One sentence.
    pub verdict: String,
    pub sections: Vec<Section>,
    #[ts(skip)]
    pub machine: Option<Topology>,
    /// `null` if there may be more nodes than `machine` has.
    pub lists_every_node: Option<bool>,
    pub devices: Vec<PlacedDevice>,
    /// The gravest first.
    pub findings: Vec<HostFinding>,
    /// What should have been judged and could not be.
    pub unseen: Vec<String>,
    /// The parts of the text that were left out, and why.
    pub left_out: Vec<String>,
    /// What to paste next, the most useful first.
    pub next: Vec<NextStep>,
    pub picture: Option<HostPicture>,
    pub tables: Vec<CounterTable>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum Health {
    Healthy,
    CouldNotSee,
    Warning,
    Problem,
}

#[derive(Debug, Clone, PartialEq, Serialize, ts_rs::TS)]
pub struct NextStep {
    /// Completes "To see ...".
    pub to_see: String,
    pub command: String,
}

/// What each rule looks at.
struct Case<'a> {
    evidence: &'a Evidence,
    /// With whatever the evidence lacks assumed. `None` without nodes, or with too many to simulate.
    machine: Option<Rc<Machine>>,
    /// The latest.
    memory: ByNode<NodeMemory>,
}

/// What the rules add to.
#[derive(Default)]
pub struct Notes {
    pub findings: Vec<HostFinding>,
    pub unseen: Vec<String>,
    /// What was judged, each completing "Nothing is wrong with ...".
    pub judged: Vec<String>,
    pub next: Vec<NextStep>,
}

impl Notes {
    fn add(&mut self, kind: DiagnosisKind, level: Level, nodes: Vec<u32>, title: &str, text: String) {
        self.findings.push(HostFinding::new(kind, level, nodes, title, text));
    }

    fn ask(&mut self, to_see: &str, command: &str) {
        if self.next.iter().all(|step| step.command != command) {
            self.next.push(NextStep { to_see: to_see.into(), command: command.into() });
        }
    }
}

impl<'a> Case<'a> {
    fn new(evidence: &'a Evidence) -> Self {
        let imported = |topology| import("This host", topology, evidence.speeds.as_ref(), None).ok();
        let machine = evidence.topology.as_ref().and_then(|own| Machine::new(imported(own)?.spec).ok());
        let mut memory = evidence.memory.last().cloned().unwrap_or_default();
        for node in evidence.nodes() {
            let own = memory.entry(node.id).or_default();
            own.total = own.total.or(node.memory_bytes.map(|bytes| bytes as f64));
            own.free = own.free.or(node.free_bytes.map(|bytes| bytes as f64));
        }
        // It is not told on which nodes they are.
        let free_huge: f64 = memory.values().filter_map(|node| node.huge_free).sum();
        let unpromised = (1.0 - evidence.promised_huge_bytes / free_huge.max(1.0)).max(0.0);
        memory.values_mut().flat_map(|node| &mut node.huge_free).for_each(|bytes| *bytes *= unpromised);
        Self { evidence, machine: machine.map(Rc::new), memory }
    }

    /// The machine, if every node's CPUs are known.
    fn machine_with_cpus(&self) -> Option<&Rc<Machine>> {
        self.machine.as_ref().filter(|_| self.evidence.nodes().iter().all(|node| node.cpus.is_some()))
    }

    fn has_one_node(&self) -> bool {
        self.evidence.lists_every_node && self.memory.len() == 1
    }
}

/// `running` are a live host's programs. `notes` has whatever the caller found, or could not see, by itself.
pub fn diagnose(evidence: &Evidence, running: Vec<Program>, mut notes: Notes) -> Diagnosis {
    let case = Case::new(evidence);
    let mut programs = running;
    programs.extend(pasted::programs(&case, &mut notes));
    processes::judge(&case, &mut programs, &mut notes);
    memory::judge(&case, &programs, &mut notes);
    kills::judge(&case, &mut notes);
    layout::judge(&case, &mut notes);
    traffic::judge(&case, &mut notes);
    balancing::judge(&case, &mut notes);
    changes::compare(evidence, &mut notes);
    let devices = devices::place(&case, &programs, &mut notes);
    notes.findings.order_by_key(|finding| std::cmp::Reverse(finding.level));

    let missed = evidence.sections.iter().filter(|section| section.is_missed).filter_map(Section::left_out);
    notes.unseen.extend(missed);
    if notes.judged.is_empty() && notes.findings.is_empty() && notes.unseen.is_empty() {
        notes
            .unseen
            .push("This output does not show which nodes hold the memory or serve the traffic.".into());
    }
    if !evidence.lists_every_node {
        notes.ask("all nodes, with their CPUs and free memory", "numactl -H");
    }
    let of_traffic =
        [DiagnosisKind::TrafficImbalance, DiagnosisKind::RemoteLoads, DiagnosisKind::BalancingCosts];
    let is_about_traffic = |own: &HostFinding| of_traffic.contains(&own.kind);
    if programs.is_empty() && !case.has_one_node() && notes.findings.first().is_none_or(is_about_traffic) {
        notes.ask("whether a program's memory is near its threads", "taskset -acp PID; sudo numastat -p PID");
    }
    let (health, verdict) = verdict(&case, &notes);
    let skipped = evidence.sections.iter().filter(|section| !section.is_missed);
    let tables =
        evidence.logs.iter().flat_map(|log| log.series_table().into_iter().chain(log.tables.clone()));
    Diagnosis {
        health,
        verdict,
        sections: evidence.sections.clone(),
        machine: evidence.topology.clone(),
        lists_every_node: evidence.lists_every_node.then_some(true),
        devices,
        picture: picture::draw(&case, &programs, &notes.findings),
        findings: notes.findings,
        unseen: notes.unseen,
        left_out: skipped.filter_map(Section::left_out).collect(),
        next: notes.next,
        tables: tables.collect(),
    }
}

fn verdict(case: &Case, notes: &Notes) -> (Health, String) {
    match notes.findings.first() {
        Some(first) if first.level == Level::Problem => (Health::Problem, format!("{}.", first.title)),
        Some(first) if first.level == Level::Warning => (Health::Warning, format!("{}.", first.title)),
        Some(first) if notes.unseen.is_empty() => (Health::Healthy, format!("{}.", first.title)),
        Some(first) => (Health::CouldNotSee, format!("{}.", first.title)),
        None if !notes.unseen.is_empty() => {
            (Health::CouldNotSee, "This output is not enough to tell.".into())
        }
        None if case.has_one_node() => {
            (Health::Healthy, "The host has one node, so placement cannot matter.".into())
        }
        None => (Health::Healthy, format!("No problem was found in {}.", prose::and(&notes.judged))),
    }
}

/// `node 0 has` or `nodes 0 and 1 have`.
fn nodes_have(ids: &[u32]) -> String {
    format!("{} {}", prose::nodes(ids), if ids.len() == 1 { "has" } else { "have" })
}
