//! Findings and a verdict without samples: from CPU time by node, from where memory lies, and from what is free.
//!
//! This module describes the host and notices what looks wrong. The advisor chooses the actions.

mod families;
mod findings;
mod habits;
mod situation;
mod starter;
mod suspects;

use crate::nodes::Nodes;
use crate::root::Root;
use crate::tenants::Tenants;
use crate::views::{LiveFinding, NodeTick, Tenant};
use habits::Habits;
use numalab_advisor::advice::{Action, Outcome, Search, Verdict};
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
        let situation = situation::of(clues, &suspects);
        let proposals = Search::new(situation.clone()).finish();
        self.habits.remember_advice(&suspects, &proposals.changes);
        let actions =
            Vec::from_iter(proposals.changes.iter().map(|proposal| Action::new(&situation, proposal)));

        let mut flagged = suspects.iter().enumerate().filter(|(_, suspect)| suspect.trouble.is_some());
        let finding = |(target, suspect): (usize, &Suspect)| {
            let action = proposals.changes.iter().position(|proposal| proposal.target == target);
            let blocked = proposals.blocked.iter().find(|blocked| blocked.target == target);
            findings::of_suspect(clues.machine, suspect, action.map(|at| &actions[at]), blocked)
        };
        let mut findings = Vec::from_iter(flagged.by_ref().take(MOST_FINDINGS).map(finding));
        let is_troubled = !findings.is_empty();
        if let (Some(last), more @ 1..) = (findings.last_mut(), flagged.count()) {
            last.text += &format!(" There are {more} more like it.");
        }
        findings.extend(findings::full_nodes(clues.ticks));
        self.findings = findings.into();
        self.blind_spots = blind_spots(&suspects);

        let without_action = |outcome, text: &str| Verdict::without_action(outcome, text.into());
        self.verdict = Some(Arc::new(if !actions.is_empty() {
            Verdict::with_actions(actions)
        } else if let Some(blocked) = Verdict::blocked(&situation, &proposals.blocked) {
            blocked
        } else if let Some(note) = &self.blind_spots {
            without_action(Outcome::CannotTell, &format!("Cannot tell. {note}"))
        } else if is_troubled {
            without_action(Outcome::Leave, "Leave it: no change would clearly help.")
        } else if clues.nodes.only().is_some() {
            without_action(Outcome::Leave, "Leave it: the host has one node, so placement cannot matter.")
        } else {
            without_action(Outcome::Leave, "Leave it: no busy process is far from its memory by accident.")
        }));
    }
}

fn blind_spots(suspects: &[Suspect]) -> Option<String> {
    let unseen = suspects.iter().filter(|suspect| suspect.is_large());
    let unseen =
        Vec::from_iter(unseen.filter_map(|suspect| Some((&suspect.name, suspect.memory.as_ref().err()?))));
    let mut names = Vec::from_iter(unseen.iter().take(MOST_NAMED).map(|(name, _)| (*name).clone()));
    names.extend((unseen.len() > MOST_NAMED).then(|| format!("{} more", unseen.len() - MOST_NAMED)));
    let (first, why) = unseen.first()?;
    let of_first = if unseen.len() > 1 { format!(" For {first}:") } else { String::new() };
    Some(format!("It is unknown on which nodes the memory of {} is.{of_first} {why}", prose::and(&names)))
}
