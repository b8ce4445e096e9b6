//! Findings and a verdict without samples: from CPU time by node, from where memory lies, and from what is free.
//!
//! This module describes the host and notices what looks wrong. The advisor chooses the actions.

mod families;
mod findings;
mod habits;
mod starter;
mod suspects;

use crate::nodes::Nodes;
use crate::root::Root;
use crate::tenants::{Tenants, presence};
use crate::views::{LiveFinding, NodeTick, Tenant};
use habits::Habits;
use numalab_advisor::advice::program::{Judgement, Program};
use numalab_advisor::advice::{Outcome, Room, Verdict};
use numalab_base::prose;
use numalab_model::machine::Machine;
use std::rc::Rc;
use std::sync::Arc;
use suspects::Suspect;

const MOST_FINDINGS: usize = 4;
/// A note names so many of the processes whose memory cannot be seen.
const MOST_NAMED: usize = 3;

pub struct Clues<'a> {
    pub root: &'a Root,
    pub nodes: &'a Nodes,
    pub machine: &'a Rc<Machine>,
    pub tenants: &'a Tenants,
    /// The largest processes and groups.
    pub ranked: &'a [Tenant],
    pub ticks: &'a [NodeTick],
    /// Pages a second that automatic balancing moves on the whole host.
    pub migrated_per_s: f64,
}

impl<'a> Clues<'a> {
    /// For a single look at the host, which gives no rates.
    pub fn without_ticks(
        root: &'a Root,
        nodes: &'a Nodes,
        machine: &'a Rc<Machine>,
        tenants: &'a Tenants,
        ranked: &'a [Tenant],
    ) -> Self {
        Self { root, nodes, machine, tenants, ranked, ticks: &[], migrated_per_s: 0.0 }
    }
}

#[derive(Default)]
pub struct Diagnosis {
    pub findings: Arc<Vec<LiveFinding>>,
    pub verdict: Option<Arc<Verdict>>,
    /// Says whose memory could not be seen, so that being blind does not look like being healthy.
    pub blind_spots: Option<String>,
    /// The processes whose `numa_maps` the verdict needs.
    pub wanted: Vec<u32>,
    habits: Habits,
}

impl Diagnosis {
    pub fn update(&mut self, clues: &Clues) {
        let mut suspects = if clues.nodes.only().is_some() { Vec::new() } else { suspects::busiest(clues) };
        self.wanted = suspects.iter().flat_map(|suspect| suspect.wanted_readings(clues.tenants)).collect();
        self.habits.observe(clues, &mut suspects);
        let troubled = suspects.iter_mut().filter(|suspect| suspect.program.trouble.is_some());
        troubled.for_each(|suspect| suspect.prepare_for_commands(clues));
        let programs = Vec::from_iter(suspects.iter().map(|suspect| suspect.program.clone()));
        let room = |node: &NodeTick| Room {
            free_bytes: node.free_bytes().map(|bytes| bytes as f64),
            free_hugetlb_bytes: Some(node.hugetlb_free_bytes.unwrap_or(0) as f64),
        };
        let judgement = Judgement::new(clues.machine, clues.ticks.iter().map(room).collect(), &programs);
        self.habits.remember_advice(&suspects, &judgement.changes);

        let mut flagged =
            suspects.iter().enumerate().filter(|(_, suspect)| suspect.program.trouble.is_some());
        let finding = |(at, suspect): (usize, &Suspect)| findings::of_suspect(suspect, &judgement, at);
        let mut findings = Vec::from_iter(flagged.by_ref().take(MOST_FINDINGS).map(finding));
        let is_troubled = !findings.is_empty();
        if let (Some(last), more @ 1..) = (findings.last_mut(), flagged.count()) {
            last.text += &format!(" There are {more} more like it.");
        }
        findings.extend(findings::full_nodes(clues.ticks));
        self.findings = findings.into();
        self.blind_spots = blind_spots(&suspects);

        let verdict = if !judgement.actions.is_empty() {
            Verdict::with_actions(judgement.actions)
        } else if let Some(blocked) = Verdict::blocked(&judgement.situation, &judgement.blocked) {
            blocked
        } else if let Some(note) = &self.blind_spots {
            Verdict::without_action(Outcome::CannotTell, format!("Cannot tell. {note}"))
        } else if is_troubled {
            Verdict::leave("no change would clearly help.")
        } else if clues.nodes.only().is_some() {
            Verdict::leave("the host has one node, so placement cannot matter.")
        } else {
            Verdict::leave("no busy process runs on a different node from its memory by accident.")
        };
        self.verdict = Some(Arc::new(verdict));
    }
}

/// The processes whose `numa_maps` one look at the host needs.
pub fn wanted_readings(clues: &Clues) -> Vec<u32> {
    suspects::busiest(clues).iter().flat_map(|suspect| suspect.wanted_readings(clues.tenants)).collect()
}

/// From one look: the busy programs, or those with a chosen process, and whose memory could not be seen.
pub fn programs(clues: &Clues, chosen: Option<&[u32]>) -> (Vec<Program>, Option<String>) {
    let mut suspects = suspects::busiest(clues);
    suspects.retain(|suspect| match chosen {
        Some(pids) => suspect.processes.iter().any(|process| pids.contains(&process.seen.pid)),
        None => suspect.is_large(),
    });
    for suspect in &mut suspects {
        if suspect.busy_cpus() == 0.0 {
            suspect.program.cpus = presence(&suspect.main.seen);
        }
        suspect.prepare_for_commands(clues);
    }
    (suspects.iter().map(|suspect| suspect.program.clone()).collect(), blind_spots(&suspects))
}

fn blind_spots(suspects: &[Suspect]) -> Option<String> {
    let unseen = suspects.iter().filter(|suspect| suspect.is_large());
    let unseen = Vec::from_iter(
        unseen.filter_map(|suspect| Some((&suspect.program.name, suspect.why_unseen.as_ref()?))),
    );
    let mut names = Vec::from_iter(unseen.iter().take(MOST_NAMED).map(|(name, _)| (*name).clone()));
    names.extend((unseen.len() > MOST_NAMED).then(|| format!("{} more", unseen.len() - MOST_NAMED)));
    let (first, why) = unseen.first()?;
    let of_first = if unseen.len() > 1 { format!(" For {first}:") } else { String::new() };
    Some(format!("The nodes that hold the memory of {} are unknown.{of_first} {why}", prose::and(&names)))
}
