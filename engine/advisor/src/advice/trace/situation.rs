//! Describes a trace as a situation: from its samples, and from where a replay of today's policy leaves its pages.

use super::processes::{Families, MOST_TARGETS, SHARING_SHARE};
use crate::advice::{Flow, Held, Load, Room, Situation, Target};
use crate::labels::Labels;
use numalab_base::ratio;
use numalab_model::machine::Machine;
use numalab_model::machine::spec::GIB;
use numalab_model::trace::{Backing, Op, Sample, Source};
use numalab_model::workload::recording::{Recording, Role, reaches_memory};
use numalab_placement::fidelity::Fidelity;
use numalab_placement::held;
use numalab_placement::node_resolver::NodeResolver;
use numalab_placement::run::Run;
use numalab_placement::spec::TraceSpec;
use numalab_tuning::{Invocation, Subject};
use std::collections::{BTreeMap, BTreeSet};

const MOST_SAMPLES: usize = 200_000;
/// The load is taken over so many stretches of time, each weighted by its own load, so that lulls do not hide queues.
const STRETCHES: usize = 32;
/// A thread with less than this share of the busiest one's samples is taken to sleep.
const BUSY_SHARE: f64 = 0.02;
/// One or two threads may stay on a node by chance. More that all do are taken to be pinned.
const FEWEST_PINNED_THREADS: usize = 3;
/// Pinned threads have at most this share of their samples on other nodes.
const STRAYING_SHARE: f64 = 0.02;
/// Linux gives out lower ids only while it boots.
const RESERVED_PIDS: u32 = 300;

/// What the samples show of one thread.
#[derive(Clone, Default)]
struct ThreadUse {
    /// Samples by node.
    nodes: BTreeMap<usize, f64>,
    cpus: BTreeSet<u16>,
    cycles: f64,
    timed_samples: f64,
}

impl ThreadUse {
    fn samples(&self) -> f64 {
        self.nodes.values().sum()
    }

    fn main_node(&self) -> Option<(usize, f64)> {
        self.nodes.iter().map(|(&node, &count)| (node, count)).max_by(|a, b| a.1.total_cmp(&b.1))
    }
}

pub fn of(labels: Labels, spec: &TraceSpec, today: &Run) -> (Situation, Families) {
    let recording = labels.recording;
    let (machine, fidelity) = (today.kernel.machine.clone(), Fidelity::new(recording, spec));
    let stride = recording.pages.len().div_ceil(MOST_SAMPLES) | 1;
    let looked_at = || (0..recording.pages.len()).step_by(stride);
    // A first fault says who filled a page, not who uses it.
    let is_request = |&at: &usize| {
        reaches_memory(&recording.trace.samples[at])
            && (!recording.is_faults() || recording.roles[at] == Role::Repeat)
    };
    let with_page = |at: usize| (&recording.trace.samples[at], recording.pages[at] as usize);
    let requests = || looked_at().filter(is_request).map(with_page);
    let families = Families::new(recording, requests());
    let uses = thread_uses(recording, spec, &machine, looked_at().map(|at| &recording.trace.samples[at]));
    let mut flows = flows(recording, spec, today, &families, requests());
    flows.iter_mut().for_each(|flow| flow.per_ns *= stride as f64);

    let mut threads_by_target = vec![Vec::new(); families.pids.len()];
    for (thread, own) in recording.trace.threads.iter().zip(&uses) {
        threads_by_target[families.target_of(thread.pid)].push(own);
    }
    let (held, interleaved) =
        (held_by_target(recording, spec, today, &families), interleaved(today, &families));
    let shared = uses_segments(recording, &families, requests());
    let store_shares = store_shares(recording, &families, requests());
    let is_comparable = fidelity.threads_located || !fidelity.homes_without_threads;
    let targets = threads_by_target.iter().zip(held).enumerate().map(|(index, (threads, held))| {
        let (cpus, pinned_to) = cpu_use(threads, &machine, fidelity);
        let sum = |part: fn(&ThreadUse) -> f64| threads.iter().map(|own| part(own)).sum::<f64>();
        let cycles = ratio(sum(|own| own.cycles), sum(|own| own.timed_samples)).filter(|_| fidelity.anchored);
        let pids = Some(families.pids[index].clone()).filter(|pids| has_host_ids(recording, pids));
        Target {
            name: families.name(index, labels),
            subject: Subject {
                pids: pids.unwrap_or_default(),
                invocation: invocation(recording, families.pids[index][0]),
                stayed_on: pinned_to.clone(),
                has_hugetlb: held.hugetlb_share > 0.0,
                ..Subject::default()
            },
            may_change: index < MOST_TARGETS && is_comparable,
            has_policy: interleaved[index] || is_started_with_policy(recording),
            has_unseen_sharers: shared[index] && may_miss_processes(recording, families.pids[index].len()),
            latency_ns: cycles.map(|cycles| cycles / machine.spec.clock_ghz),
            outstanding_misses: spec.outstanding_misses,
            store_share: store_shares[index],
            balancing_cost: 0.0,
            advised: None,
            cpus,
            pinned_to,
            held,
        }
    });
    let situation = Situation {
        machine_is_assumed: !fidelity.threads_located,
        kernel: recording.trace.kernel,
        load: if fidelity.load_known && !recording.is_faults() { Load::Sampled } else { Load::Unknown },
        rooms: rooms(recording, &machine, fidelity),
        targets: targets.collect(),
        machine: machine.clone(),
        flows,
    };
    (situation, families)
}

/// Whether these process ids may go into commands for the host. `convert --strip` drops the names and numbers the ids
/// from 1, and a container's first process is 1 too. On the host, those are init and the kernel's threads.
fn has_host_ids(recording: &Recording, pids: &[u32]) -> bool {
    let threads = &recording.trace.threads;
    let is_renumbered = threads.iter().all(|thread| thread.name.is_none())
        && threads.iter().any(|thread| (1..RESERVED_PIDS).contains(&thread.pid));
    !is_renumbered && pids[0] > 1 && !recording.trace.is_elsewhere
}

/// Other threads than the main one may have names of their own, such as `worker-3`.
fn invocation(recording: &Recording, pid: u32) -> Invocation {
    let main = recording.trace.threads.iter().find(|thread| thread.pid == pid && thread.tid == pid);
    let name = main.and_then(|thread| thread.name.as_deref());
    Invocation::recorded(name.unwrap_or_default(), &recording.trace.command_line)
}

fn thread_uses<'a>(
    recording: &Recording,
    spec: &TraceSpec,
    machine: &Machine,
    samples: impl Iterator<Item = &'a Sample>,
) -> Vec<ThreadUse> {
    let mut uses = vec![ThreadUse::default(); recording.trace.threads.len()];
    let mut resolver = NodeResolver::new(machine, recording);
    for sample in samples {
        let own = &mut uses[sample.thread as usize];
        *own.nodes.entry(resolver.follow(sample, spec.threads)).or_default() += 1.0;
        own.cpus.extend(sample.cpu);
        if sample.source.is_memory() && sample.latency_cycles > 0 {
            own.cycles += f64::from(sample.latency_cycles);
            own.timed_samples += 1.0;
        }
    }
    uses
}

fn flows<'a>(
    recording: &Recording,
    spec: &TraceSpec,
    today: &Run,
    families: &Families,
    requests: impl Iterator<Item = (&'a Sample, usize)>,
) -> Vec<Flow> {
    let (machine, layout, threads) = (&today.kernel.machine, &recording.layout, &recording.trace.threads);
    let users = Vec::from_iter(threads.iter().map(|thread| families.target_of(thread.pid)));
    let owners = Vec::from_iter(layout.processes.iter().map(|process| families.target_of(process.pid)));
    let stretch_ns = (recording.duration_s() * 1e9 + 1.0) / STRETCHES as f64;
    let (mut resolver, mut weights) = (NodeResolver::new(machine, recording), BTreeMap::new());
    let mut by_stretch = [0.0; STRETCHES];
    for (sample, page) in requests {
        let (from, weight) =
            (resolver.follow(sample, spec.threads), recording.weight_of(sample, page) * spec.scale);
        by_stretch[((sample.time_ns as f64 / stretch_ns) as usize).min(STRETCHES - 1)] += weight;
        let (user, owner) = (users[sample.thread as usize], owners[layout.region_of(page).process]);
        let mut add =
            |home: usize, weight: f64| *weights.entry((user, owner, from, home)).or_insert(0.0) += weight;
        let others = || machine.memory_nodes().filter(|&node| node != from);
        match today.kernel.memory.home(page) {
            Some(home) => add(home, weight),
            None if sample.source == Source::RemoteMemory => {
                others().for_each(|home| add(home, weight / others().count() as f64));
            }
            None => {}
        }
    }
    let all: f64 = by_stretch.iter().sum();
    let busy_ns = stretch_ns * all * all / by_stretch.iter().map(|weight| weight * weight).sum::<f64>();
    let flow =
        |((user, owner, from, home), weight)| Flow { user, owner, from, home, per_ns: weight / busy_ns };
    weights.into_iter().map(flow).collect()
}

/// The CPUs that a target's threads keep busy on each node, and the nodes that they seem to be pinned to.
fn cpu_use(threads: &[&ThreadUse], machine: &Machine, fidelity: Fidelity) -> (Vec<f64>, Option<Vec<usize>>) {
    let busiest = threads.iter().map(|own| own.samples()).fold(1.0, f64::max);
    let busy = Vec::from_iter(threads.iter().filter(|own| own.samples() >= BUSY_SHARE * busiest));
    let seen_on = BTreeSet::from_iter(busy.iter().flat_map(|own| &own.cpus)).len();
    let count = if seen_on == 0 { busy.len() } else { busy.len().min(seen_on) };
    let mut cpus = vec![0.0; machine.nodes.len()];
    for own in &busy {
        let each = count as f64 / busy.len() as f64 / own.samples();
        own.nodes.iter().for_each(|(&node, samples)| cpus[node] += each * samples);
    }
    let mains = Vec::from_iter(busy.iter().filter_map(|own| own.main_node()));
    let at_home: f64 = mains.iter().map(|(_, samples)| samples).sum();
    let nodes = Vec::from_iter(BTreeSet::from_iter(mains.iter().map(|(node, _)| *node)));
    let is_pinned = fidelity.threads_located
        && busy.len() >= FEWEST_PINNED_THREADS
        && at_home >= (1.0 - STRAYING_SHARE) * busy.iter().map(|own| own.samples()).sum::<f64>()
        && nodes.len() < machine.cpu_nodes().count();
    (cpus, is_pinned.then_some(nodes))
}

/// The pages that were not sampled are taken to lie as the sampled ones do.
fn held_by_target(recording: &Recording, spec: &TraceSpec, today: &Run, families: &Families) -> Vec<Held> {
    let (layout, nodes) = (&recording.layout, today.kernel.machine.nodes.len());
    let (mut seen, mut hugetlb) =
        (vec![vec![0.0; nodes]; families.pids.len()], vec![0.0; families.pids.len()]);
    for region in &layout.regions {
        let target = families.target_of(layout.processes[region.process].pid);
        for page in region.pages.clone() {
            let (Some(home), bytes) = (today.kernel.memory.home(page), layout.pages[page].bytes() as f64)
            else {
                continue;
            };
            seen[target][home] += bytes;
            hugetlb[target] += if region.backing == Backing::Hugetlb { bytes } else { 0.0 };
        }
    }
    let held = |(target, seen): (usize, Vec<f64>)| {
        let size = match families.pids.len() {
            1 => held::weighed(recording, spec).0,
            _ => held::of_processes(recording, spec, &families.pids[target]),
        };
        let all: f64 = seen.iter().sum();
        Held {
            bytes: seen.iter().map(|bytes| ratio(size.least_bytes * bytes, all).unwrap_or(0.0)).collect(),
            most_bytes: size.most_bytes,
            is_from_snapshot: spec
                .snapshot
                .as_ref()
                .is_some_and(|own| held::snapshot_sizes(own, &families.pids[target]).is_some()),
            hugetlb_share: ratio(hugetlb[target], all).unwrap_or(0.0),
        }
    };
    seen.into_iter().enumerate().map(held).collect()
}

/// By target: the share of its requests that are stores, among those whose kind is known.
fn store_shares<'a>(
    recording: &Recording,
    families: &Families,
    requests: impl Iterator<Item = (&'a Sample, usize)>,
) -> Vec<Option<f64>> {
    let mut weights = vec![[0.0; 2]; families.pids.len()];
    for (sample, page) in requests.filter(|(sample, _)| sample.op != Op::Unknown) {
        let target = families.target_of(recording.trace.threads[sample.thread as usize].pid);
        weights[target][usize::from(sample.op == Op::Write)] += recording.weight_of(sample, page);
    }
    weights.into_iter().map(|[loads, stores]| ratio(stores, loads + stores)).collect()
}

/// By target: whether a large part of its requests goes to shared segments.
fn uses_segments<'a>(
    recording: &Recording,
    families: &Families,
    requests: impl Iterator<Item = (&'a Sample, usize)>,
) -> Vec<bool> {
    let (trace, mut counts) = (&recording.trace, vec![[0.0; 2]; families.pids.len()]);
    let users = Vec::from_iter(trace.threads.iter().map(|thread| families.target_of(thread.pid)));
    for (sample, _) in requests {
        let is_shared =
            trace.mappings.get(sample.mapping as usize).is_some_and(|mapping| mapping.segment.is_some());
        counts[users[sample.thread as usize]][usize::from(is_shared)] += 1.0;
    }
    counts.into_iter().map(|[own, shared]| shared > SHARING_SHARE * (own + shared)).collect()
}

/// A recorder that started the program or watched the whole host saw every user of a segment. One that attached to a
/// process did not, and a lone process in a trace of unknown origin is most likely that case.
fn may_miss_processes(recording: &Recording, processes: usize) -> bool {
    let words = &recording.trace.command_line;
    let options = &words[..words.iter().position(|word| word == "--").unwrap_or(words.len())];
    // In `perf mem`, a `-p` without a number asks for physical addresses.
    let is_attached = options.windows(2).any(|pair| {
        ["-p", "--pid", "-t", "--tid"].contains(&pair[0].as_str())
            && pair[1].starts_with(|c: char| c.is_ascii_digit())
    });
    is_attached || options.iter().any(|word| word.starts_with("--pid=")) || words.is_empty() && processes == 1
}

fn is_started_with_policy(recording: &Recording) -> bool {
    let mut after_numactl = recording.trace.command_line.iter().skip_while(|word| !word.ends_with("numactl"));
    recording.trace.policy_option().is_some()
        || after_numactl.any(|word| word == "--localalloc" || word == "-l")
}

/// By target: whether its pages take turns over the nodes, as only an interleaving policy makes them.
fn interleaved(today: &Run, families: &Families) -> Vec<bool> {
    let (layout, nodes) = (&today.kernel.layout, Vec::from_iter(today.kernel.machine.memory_nodes()));
    let turn = |page: usize| nodes.binary_search(&today.kernel.memory.home(page)?).ok().map(|at| at as u64);
    // Pairs of neighbours that interleaving would put on different nodes, and those that lie as it would put them.
    let mut pairs = vec![(0, 0); families.pids.len()];
    for region in &layout.regions {
        let (all, matching) = &mut pairs[families.target_of(layout.processes[region.process].pid)];
        for page in region.pages.clone().skip(1).step_by(layout.pages.len().div_ceil(MOST_SAMPLES)) {
            let count = nodes.len() as u64;
            let step = layout.pages[page].ordinal.wrapping_sub(layout.pages[page - 1].ordinal) % count;
            if let Some((before, own)) = turn(page - 1).zip(turn(page)).filter(|_| step != 0) {
                *all += 1;
                *matching += usize::from((before + step) % count == own);
            }
        }
    }
    pairs.into_iter().map(|(all, matching)| all >= 32 && 10 * matching >= 9 * all).collect()
}

/// The least of what the trace and the machine's description say is free.
fn rooms(recording: &Recording, machine: &Machine, fidelity: Fidelity) -> Vec<Room> {
    let recorded = recording.trace.topology.as_ref().filter(|_| fidelity.threads_located);
    let room = |node: &numalab_model::machine::Node| {
        let spec = &machine.spec.nodes[node.spec_index];
        let known = [
            recorded.and_then(|topology| topology.node(node.id)?.free_bytes).map(|bytes| bytes as f64),
            spec.free_gib.map(|gib| gib * GIB),
            spec.used_gib.map(|gib| (spec.memory_gib - gib) * GIB),
        ];
        Room { free_bytes: known.into_iter().flatten().reduce(f64::min), free_hugetlb_bytes: None }
    };
    machine.nodes.iter().map(room).collect()
}
