//! A proposal as the user gets it: a sentence that names its target, and the commands.

use super::safety::Obstacle;
use super::search::{Blocked, Proposal, WORTHWHILE_GAIN_PCT};
use super::situation::{Load, Situation};
use super::verdict::Gain;
use itertools::Itertools;
use numalab_base::prose;
use numalab_tuning::{Change, Memory, Recipe};
use serde::Serialize;

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct Action {
    pub kind: ActionKind,
    pub target: String,
    /// Empty if the evidence names no process.
    pub pids: Vec<u32>,
    /// As typed on the command line.
    pub policy: String,
    /// What to do, in one sentence.
    pub title: String,
    /// What it should gain, and what it costs others.
    pub text: String,
    /// Modelled, of the target's own stall. `null` if the load is unknown.
    pub gain: Option<Gain>,
    /// The other targets whose stall it raises.
    pub worse_off: Vec<String>,
    /// The lines of the first recipe.
    pub commands: Vec<String>,
    pub recipes: Vec<Recipe>,
    /// The lines that start a program with the change.
    #[serde(skip)]
    pub start_commands: Vec<String>,
    /// The `numalab try` line that would confirm it, if a command line starts the target.
    #[serde(skip)]
    pub confirm: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum ActionKind {
    MoveThreads,
    MoveMemory,
    /// Its threads and its memory both move to one node.
    MoveBoth,
    SetPolicy,
    /// A setting of the whole host.
    SetHostPolicy,
    /// A change to the program's source.
    FixCode,
}

impl Action {
    /// `situation` is the host before any change.
    pub fn new(situation: &Situation, proposal: &Proposal) -> Self {
        let (target, change) = (&situation.targets[proposal.target], &proposal.change);
        let job = situation.job(proposal.target, change);
        let (recipes, (kind, title)) = (job.recipes(), describe(situation, proposal.target, change));
        let name_of = |other: usize| &situation.targets[other].name;
        let mut sentences = vec![forecast(situation, proposal)];
        sentences.extend(proposal.instead_of.iter().map(Obstacle::text_with_risk));
        sentences.extend(proposal.worse_off.iter().map(|&(other, pct)| {
            let name = name_of(other);
            match pct.filter(|_| situation.load == Load::Sampled) {
                Some(pct) => format!("It makes {name} wait about {pct:.0}% longer for memory."),
                None => format!("It may slow {name} down a little."),
            }
        }));
        Self {
            kind,
            target: target.name.clone(),
            pids: target.subject.pids.clone(),
            policy: proposal.policy.clone(),
            title,
            text: sentences.join(" "),
            gain: Some(proposal.gain.with_model_error(&proposal.policy))
                .filter(|_| situation.load == Load::Sampled),
            worse_off: proposal.worse_off.iter().map(|&(other, _)| name_of(other).clone()).collect(),
            commands: recipes[0].commands(),
            start_commands: job.start_commands(),
            confirm: job.try_line(),
            recipes,
        }
    }

    pub fn is_host_wide(&self) -> bool {
        self.kind == ActionKind::SetHostPolicy
    }
}

fn describe(situation: &Situation, target: usize, change: &Change) -> (ActionKind, String) {
    let (target, machine) = (&situation.targets[target], &situation.machine);
    let named = |nodes: &[usize]| prose::nodes(&machine.ids(nodes.iter().copied()));
    let over = |nodes: &[usize]| match nodes.len() == machine.memory_nodes().count() {
        true => "all nodes".into(),
        false => named(nodes),
    };
    let (name, threads) = (&target.name, named(change.threads.as_deref().unwrap_or_default()));
    let verb = if target.pinned_to.is_some() { "Move" } else { "Pin" };
    match &change.memory {
        Memory::Stay => (
            ActionKind::MoveThreads,
            format!("{verb} the threads of {name} to {threads}, where its memory is."),
        ),
        Memory::Gather(node) if change.threads == target.pinned_to => (
            ActionKind::MoveMemory,
            format!("Move the memory of {name} to {}, where its threads run.", named(&[*node])),
        ),
        Memory::Gather(_) => (
            ActionKind::MoveBoth,
            format!("{verb} the threads of {name} to {threads}, and move the rest of its memory there."),
        ),
        Memory::Interleave(nodes) => {
            (ActionKind::SetPolicy, format!("Interleave the memory of {name} over {}.", over(nodes)))
        }
        Memory::Weighted(weights) => {
            let nodes = over(&Vec::from_iter(weights.iter().map(|(node, _)| *node)));
            (
                ActionKind::SetPolicy,
                format!("Interleave the memory of {name} over {nodes}, in proportion to their bandwidths."),
            )
        }
        Memory::Balance => (
            ActionKind::SetHostPolicy,
            "Turn on automatic NUMA balancing (AutoNUMA) for the whole host.".into(),
        ),
        Memory::Tier => (ActionKind::SetHostPolicy, "Turn on memory tiering for the whole host.".into()),
    }
}

fn forecast(situation: &Situation, proposal: &Proposal) -> String {
    let pair = |[before, after]: [Option<f64>; 2]| Some((prose::whole(before?), prose::whole(after?)));
    let pct = proposal.gain.pct;
    if situation.load == Load::Unknown {
        let more_local =
            proposal.local_pct[0].zip(proposal.local_pct[1]).filter(|(old, new)| new - old >= 10.0);
        return match (more_local, proposal.change.needs_restart()) {
            _ if situation.targets[proposal.target].balancing_cost > 0.0 => {
                "That stops AutoNUMA from moving its pages back and forth.".into()
            }
            (Some((_, after)), _) => format!("About {after:.0}% of its accesses should then be local."),
            (None, true) => "That spreads its traffic over the memory controllers. Its traffic was not measured, so time the program before and after.".into(),
            (None, false) => "That puts its memory closer to its threads.".into(),
        };
    }
    match (pair(proposal.latency_ns), pair(proposal.slowest_node_ns)) {
        (_, Some((before, after))) if pct < WORTHWHILE_GAIN_PCT => format!(
            "That hardly changes its total memory stall. But on the slowest node, latency should fall from {before} ns to {after} ns. This helps if the threads wait for each other."
        ),
        (latencies, _) => {
            let latencies = latencies
                .map(|(before, after)| format!(". Latency should go from {before} ns to {after} ns"));
            format!(
                "That should cut its memory stall by {}{}.",
                proposal.gain.with_model_error(&proposal.policy).text(),
                latencies.unwrap_or_default()
            )
        }
    }
}

impl Blocked {
    /// Why the target is not given the change that would gain most.
    pub fn text(&self, situation: &Situation) -> String {
        let (name, reasons) = (&situation.targets[self.target].name, self.reasons());
        match situation.load {
            Load::Sampled => format!(
                "A better placement would cut the memory stall of {name} by {:.0}%. {reasons}",
                self.gain_pct
            ),
            Load::Unknown => format!("A better placement would help {name}. {reasons}"),
        }
    }

    pub fn reasons(&self) -> String {
        self.obstacles.iter().map(Obstacle::text_with_risk).join(" ")
    }
}
