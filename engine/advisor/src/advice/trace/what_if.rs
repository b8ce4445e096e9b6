//! The what-if table: each policy applied to the whole trace, and set against today's.

use super::gain;
use crate::advice::candidates::{change_for, is_tiered, typed};
use crate::advice::safety::{Obstacle, lack_of_room, obstacle};
use crate::advice::{Fit, Gain, Prediction, Situation, Standing};
use numalab_model::machine::Machine;
use numalab_model::workload::recording::Recording;
use numalab_placement::fidelity::{Fidelity, todays_policy};
use numalab_placement::node_resolver::NodeResolver;
use numalab_placement::policies::{Choice, Entry, REGISTRY, targeted};
use numalab_placement::score::{Contender, Score};
use numalab_placement::spec::TraceSpec;
use numalab_tuning::{Change, Command, Memory};

const MOST_LOOKS: usize = 20_000;
/// A cost that more than doubles is not given in percent, where a tiny cost today would make it thousands.
const WORST_GAIN_PCT: f64 = -100.0;

/// The policies of the registry that are worth replaying on this machine, today's first.
pub fn every_policy(recording: &Recording, spec: &TraceSpec, machine: &Machine) -> Vec<String> {
    let busiest = busiest_node(recording, spec, machine);
    let nearest = machine.nearest_memory(busiest);
    let in_socket = |&node: &usize| machine.nodes[node].socket == machine.nodes[nearest].socket;
    let (socket, all) =
        (Vec::from_iter(machine.memory_nodes().filter(in_socket)), Vec::from_iter(machine.memory_nodes()));
    let node_sets = |entry: &Entry| match entry.commands {
        _ if entry.info.needs_trace => Vec::new(),
        // It works from access samples and counters, which a fault trace lacks.
        [] if entry.adaptive && recording.is_faults() => Vec::new(),
        // Faults cannot show what the lost cores cost.
        [Command::BindThreads, ..] if recording.is_faults() => Vec::new(),
        [Command::BindThreads, ..] => {
            let in_socket = (2..all.len()).contains(&socket.len()).then(|| socket.clone());
            (nearest == busiest).then(|| vec![nearest]).into_iter().chain(in_socket).collect()
        }
        // Among equal nodes, these two are interleaving and first-touch.
        [Command::WeightedInterleave | Command::Tier] if !is_tiered(machine) => Vec::new(),
        _ if entry.info.takes_node => vec![vec![nearest]],
        _ => vec![all.clone()],
    };
    let today = todays_policy(recording);
    let others = REGISTRY
        .iter()
        .flat_map(|entry| node_sets(entry).into_iter().map(|nodes| typed(entry, &nodes, machine)));
    [today.to_owned()].into_iter().chain(others.filter(|policy| policy != today)).collect()
}

fn busiest_node(recording: &Recording, spec: &TraceSpec, machine: &Machine) -> usize {
    let (samples, resolver) = (&recording.trace.samples, NodeResolver::new(machine, recording));
    let mut asked = vec![0.0; machine.nodes.len()];
    for sample in samples.iter().step_by(samples.len().div_ceil(MOST_LOOKS) | 1) {
        asked[resolver.thread_node(sample, spec.threads)] += f64::from(sample.weight);
    }
    (0..asked.len()).rev().max_by(|&a, &b| asked[a].total_cmp(&asked[b])).unwrap_or(0)
}

/// The first of the replays is today's.
pub fn predictions(situation: &Situation, fidelity: Fidelity, replays: &[Contender]) -> Vec<Prediction> {
    let predict = |(row, replay): (usize, &Contender)| {
        let choice = replay.policy();
        let standing = standing(choice, row == 0, fidelity);
        let change = change_for(choice, &situation.machine, &situation.targets[0]);
        let change = change.filter(|_| standing == Standing::Stock);
        let obstacle =
            obstacle_to(situation, choice, change.as_ref()).filter(|_| standing == Standing::Stock);
        let gain = gain::over(&replays[0], replay).filter(|_| row > 0 && !fidelity.too_sparse);
        let failure = replay.run.failure.as_ref().map(|problem| problem.message.clone());
        let hindrance = failure.or(obstacle.as_ref().map(Obstacle::text));
        let remarks = [remark(situation, replay, standing).map(String::from), hindrance];
        // With several targets, a policy for all of them would move bystanders.
        let is_safe = |change: &Change| {
            let names_no_node =
                change.is_host_wide() || change.needs_restart() && !choice.typed.contains(':');
            obstacle.is_none()
                && replay.run.failure.is_none()
                && (situation.targets.len() == 1 || change.is_host_wide())
                && (!situation.machine_is_assumed || names_no_node)
        };
        let recipes = change.filter(is_safe).map(|change| situation.job(0, &change).recipes());
        Prediction {
            policy: choice.typed.clone(),
            label: replay.label.clone(),
            standing,
            fit: match &obstacle {
                _ if replay.run.failure.is_some() => Fit::DoesNotFit,
                Some(obstacle) if obstacle.is_lack_of_room() => Fit::DoesNotFit,
                Some(obstacle) if obstacle.is_doubt() => Fit::Unsure,
                _ => Fit::Fits,
            },
            latency_ns: replay.metric("latency_ns"),
            slowest_node_ns: replay.slowest_node_ns(),
            local_pct: replay.metric("local_pct"),
            gain: gain
                .filter(|gain| gain.pct >= WORST_GAIN_PCT)
                .map(|gain| Gain { low_pct: gain.low_pct.max(WORST_GAIN_PCT), ..gain }),
            is_far_worse: gain.is_some_and(|gain| gain.pct < WORST_GAIN_PCT),
            remark: remarks.into_iter().flatten().reduce(|first, second| format!("{first} {second}")),
            recipes: recipes.unwrap_or_default(),
        }
    };
    replays.iter().enumerate().map(predict).collect()
}

fn standing(choice: &Choice, is_today: bool, fidelity: Fidelity) -> Standing {
    if is_today {
        Standing::Today
    } else if choice.typed == targeted::ENTRY.info.id {
        Standing::Advised
    } else if choice.typed == targeted::PARALLEL_FILL.info.id {
        Standing::Code
    } else if choice.entry.info.research {
        Standing::Research
    } else if fidelity.is_optimistic_for(choice) {
        Standing::Bound
    } else {
        Standing::Stock
    }
}

/// The replay holds only the sampled pages, so it cannot tell by itself whether a node overflows.
fn obstacle_to(situation: &Situation, choice: &Choice, change: Option<&Change>) -> Option<Obstacle> {
    let gathered = match choice.settings.nodes[..] {
        [node] if choice.entry.info.takes_node => {
            Some(Change { threads: None, memory: Memory::Gather(node) })
        }
        _ => None,
    };
    let (change, targets) = (change.or(gathered.as_ref())?, 0..situation.targets.len());
    if change.is_host_wide() {
        // It can act as long as it can act on one target that has something to gain.
        let remote = targets.filter(|&target| situation.is_much_remote(target));
        return remote.map(|target| obstacle(situation, target, change)).reduce(Option::and)?;
    }
    let mut host = situation.clone();
    targets.into_iter().find_map(|target| {
        // Each target keeps its own pinning.
        let own = change_for(choice, &host.machine, &host.targets[target]);
        let change = own.as_ref().or(gathered.as_ref())?;
        let found = lack_of_room(&host, target, &change.memory).or_else(|| obstacle(&host, target, change));
        host = host.after(target, change);
        found
    })
}

fn remark(situation: &Situation, replay: &Contender, standing: Standing) -> Option<&'static str> {
    let (time, entry) = (&replay.run.total.time, replay.policy().entry);
    match standing {
        Standing::Today => None,
        Standing::Advised => Some("The advised changes together, each applied to its own program."),
        Standing::Code => {
            Some("Needs a change to the code: each thread fills the part of the data that it uses.")
        }
        Standing::Bound => Some(
            "A best case: each page starts on the node of the first thread that was sampled using it. It needs a change to the code.",
        ),
        Standing::Research => Some("Needs a research patch to the kernel. Stock Linux does not have it."),
        Standing::Stock if entry.adaptive => Some(
            "The least certain estimate when samples are few. It includes the cost of scanning, faults and copying. Hugetlb pages never move.",
        ),
        Standing::Stock if entry.commands == [Command::BindMemory] => {
            Some("Never advised: if a strictly bound program outgrows its node, the OOM killer ends it.")
        }
        Standing::Stock if time.crowding > 0.05 * time.stall() => {
            Some("The threads have fewer cores to share. Their wait for a core is counted as memory stall.")
        }
        Standing::Stock if situation.targets.len() > 1 => Some("Assumes that every process has this policy."),
        Standing::Stock => None,
    }
}
