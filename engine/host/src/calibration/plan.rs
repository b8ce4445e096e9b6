//! What to measure on this host: with which cores, on how much memory, and for which pairs of nodes.

use crate::allowance::Allowance;
use crate::root::Root;
use crate::tenants::cgroups::Cgroups;
use itertools::Itertools;
use numalab_base::{Problem, Result, limits, prose};
use numalab_model::machine::cpu_list;
use numalab_model::machine::topology::{Topology, TopologyNode};
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

const MIB: u64 = 1 << 20;
/// A cache keeps a part of whatever streams through it. With this many times its size, that part is 3%.
const WANTED_CACHES: u64 = 32;
/// Filling more than this would take too much of the time.
const MOST_BYTES: u64 = 8192 * MIB;
/// With less than so many times the cache, the figures get a warning, and then are not taken at all.
const SOUND_CACHES: u64 = 6;
const LEAST_CACHES: u64 = 2;
/// For a host that lists no cache, or only its small ones, as many Arm servers do.
const LEAST_CACHE_BYTES: u64 = 32 * MIB;
/// The three measurements of one pair take at least this long, with the start of their threads.
const LEAST_PAIR_TIME: Duration = Duration::from_millis(75);

/// A node whose CPUs make requests.
#[derive(Debug, PartialEq)]
pub struct Asker {
    pub id: u32,
    /// One CPU of each core. A core's other threads share its queue of misses, and add nothing.
    pub cores: Vec<u32>,
}

/// A node whose memory is measured.
#[derive(Debug, PartialEq)]
pub struct Home {
    pub id: u32,
    pub bytes: u64,
}

pub struct Plan {
    pub topology: Topology,
    pub askers: Vec<Asker>,
    pub homes: Vec<Home>,
    /// Indexes into `askers` and `homes`.
    pub pairs: Vec<(usize, usize)>,
    /// Whether every node that has CPUs and memory can read its own, as the curve of latency under load needs.
    pub loads_whole_host: bool,
    /// The time within which to finish.
    pub budget: Duration,
    /// What is left out, and why.
    pub warnings: Vec<String>,
}

impl Plan {
    /// `most_bytes` bounds the memory that is taken on each node.
    pub fn new(root: &Root, budget: Duration, most_bytes: Option<u64>) -> Result<Self> {
        let Allowance { host, usable } = Allowance::find(root)?;
        if host.nodes.len() > limits::SIMULATED_NODES {
            let (count, limit) = (host.nodes.len(), limits::SIMULATED_NODES);
            return Err(Problem::new(format!(
                "the host has {count} nodes, and a machine file can hold only {limit}"
            )));
        }
        let mut warnings = restrictions(&host, &usable);
        let asker = |node: &TopologyNode| Asker { id: node.id, cores: cores(root, node.known_cpus()) };
        let askers = Vec::from_iter(usable.nodes.iter().filter(|node| node.has_cpus()).map(asker));
        let cache_bytes =
            askers.iter().map(|asker| cache_bytes(root, &asker.cores)).fold(LEAST_CACHE_BYTES, u64::max);
        let homes = homes(root, &usable, cache_bytes, most_bytes, &mut warnings);
        if homes.is_empty() || askers.is_empty() {
            return Err(Problem::new("no node can be measured").hint(warnings.join("\n")));
        }
        let pairs = pairs(&host, &askers, &homes, budget.div_duration_f64(LEAST_PAIR_TIME) as usize);
        let all = askers.len() * homes.len();
        if pairs.len() < all {
            warnings.push(format!(
                "There is time to measure {} of the {all} pairs of nodes: one pair for each memory node and distance. To measure all, raise --seconds.",
                pairs.len()
            ));
        }
        let is_measured = |id| askers.iter().any(|own| own.id == id) && homes.iter().any(|own| own.id == id);
        let hosts = host.ids_where(|node| node.has_cpus() && node.may_have_memory());
        let loads_whole_host = !hosts.is_empty() && hosts.into_iter().all(is_measured);
        Ok(Self { topology: host, askers, homes, pairs, loads_whole_host, budget, warnings })
    }
}

fn restrictions(host: &Topology, usable: &Topology) -> Vec<String> {
    let warning = |what: &str, effect: &str, test: fn(&TopologyNode, &TopologyNode) -> bool| {
        let both = host.nodes.iter().zip(&usable.nodes);
        let ids = Vec::from_iter(both.filter(|(all, own)| test(all, own)).map(|(node, _)| node.id));
        (!ids.is_empty())
            .then(|| format!("This process may use {what} of {}, so {effect}.", prose::nodes(&ids)))
    };
    let warnings = [
        warning("no CPU", "nothing is measured from there", |all, own| all.has_cpus() && !own.has_cpus()),
        warning("only some CPUs", "the bandwidths may be too low", |all, own| {
            (1..all.known_cpus().len()).contains(&own.known_cpus().len())
        }),
        warning("no memory", "that memory is not measured", |all, own| {
            all.may_have_memory() && !own.may_have_memory()
        }),
    ];
    warnings.into_iter().flatten().collect()
}

fn cores(root: &Root, cpus: &[u32]) -> Vec<u32> {
    let core_of =
        |cpu| cpu_list::parse(&root.cpu_file(cpu, "topology/thread_siblings_list")?).ok()?.first().copied();
    cpus.iter().copied().unique_by(|&cpu| core_of(cpu).unwrap_or(cpu)).collect()
}

/// All the caches that these CPUs have between them. One node of an EPYC has up to sixteen of the last level.
fn cache_bytes(root: &Root, cpus: &[u32]) -> u64 {
    let sharers = |cpu, index| root.cpu_file(cpu, &format!("cache/index{index}/shared_cpu_list"));
    let of_cpu = |&cpu: &u32| {
        root.caches_of(cpu).filter_map(move |(index, bytes)| Some(((index, sharers(cpu, index)?), bytes)))
    };
    BTreeMap::from_iter(cpus.iter().flat_map(of_cpu)).values().sum()
}

/// Takes at most half of what is free on each node, and half of what the cgroup still allows.
fn homes(
    root: &Root,
    usable: &Topology,
    cache_bytes: u64,
    most_bytes: Option<u64>,
    warnings: &mut Vec<String>,
) -> Vec<Home> {
    let nodes = Vec::from_iter(usable.nodes.iter().filter(|node| node.may_have_memory()));
    let wanted = (WANTED_CACHES * cache_bytes).min(MOST_BYTES).max(SOUND_CACHES * cache_bytes);
    let of_cgroup = Cgroups::find(root).own_headroom(root).map(|bytes| bytes / 2 / nodes.len().max(1) as u64);
    let mut homes = Vec::new();
    for node in nodes {
        let bounds = [
            (node.free_bytes.map(|bytes| bytes / 2), "Its free memory"),
            (of_cgroup, "The cgroup's memory limit"),
            (most_bytes, "--memory"),
        ];
        let bounds =
            bounds.into_iter().filter_map(|(bytes, cause)| Some((bytes? / (2 * MIB) * (2 * MIB), cause)));
        let (bytes, cause) = bounds.fold((wanted, ""), std::cmp::min);
        let is_enough = bytes >= LEAST_CACHES * cache_bytes;
        if bytes < SOUND_CACHES * cache_bytes {
            warnings.push(format!(
                "Node {} {}. {cause} leaves only {} for the test, and the cache holds {}.",
                node.id,
                if is_enough { "may look faster than it is" } else { "is not measured" },
                prose::bytes(bytes as f64),
                prose::bytes(cache_bytes as f64)
            ));
        }
        homes.extend(is_enough.then_some(Home { id: node.id, bytes }));
    }
    homes
}

/// All of them if they are at most `most`. Otherwise one asker at each distance from each home.
fn pairs(host: &Topology, askers: &[Asker], homes: &[Home], most: usize) -> Vec<(usize, usize)> {
    // Each home starts with another asker, so that a sample of the pairs has them all.
    let of_home = |home| (0..askers.len()).map(move |step| ((home + step) % askers.len(), home));
    let mut pairs = Vec::from_iter((0..homes.len()).flat_map(of_home));
    if pairs.len() > most {
        let index = |id| host.nodes.partition_point(|node| node.id < id);
        let distance = |from, to| host.distances.as_ref().map(|rows| rows[index(from)][index(to)]);
        let mut seen = BTreeSet::new();
        pairs.retain(|&(asker, home)| {
            let (from, to) = (askers[asker].id, homes[home].id);
            seen.insert((to, from == to, distance(from, to)))
        });
    }
    pairs
}
