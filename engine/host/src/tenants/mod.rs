//! Who uses the host: sweeps over all processes, paced to cost little, and the ranking that they give.

pub mod cgroups;
mod groups;
pub mod numa_maps;
pub mod process;

use crate::kernel;
use crate::nodes::Nodes;
use crate::rates::unix_time_s;
use crate::root::{Root, number_after};
use crate::views::{Tenant, TenantKind};
use cgroups::Cgroups;
use numalab_advisor::advice::program::far_share;
use process::{Process, Stat};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

/// Of processes and of groups: so many of the largest, and of the largest that are busy.
const RANKED: usize = 10;
/// Of one core. Where idle memory lies costs nothing.
pub const BUSY_PCT: f64 = 5.0;
/// A sweep is followed by a rest this many times as long.
const REST_FACTOR: u32 = 250;
const SHORTEST_REST: Duration = Duration::from_millis(1500);
const LONGEST_REST: Duration = Duration::from_secs(60);
/// The share of the time that may go to the `numa_maps` of processes that nobody chose.
const MAPS_SHARE: f64 = 0.002;
/// No such process is stalled for longer, by estimate. Twice this can be saved up.
pub const LONGEST_MAPS_S: f64 = 0.05;
/// The readings that a verdict needs have a budget of their own, of which so much can be saved up.
const MOST_WANTED_MAPS_S: f64 = 1.0;
/// A reading that a verdict rests on is renewed at this age.
const STALE_S: f64 = 300.0;

/// Of the processes that someone chose, so many of the largest are read, for at most so long each.
const MOST_CHOSEN: usize = 64;
const LONGEST_CHOSEN_READ: Duration = Duration::from_secs(60);

/// A move of this many pages may be somebody's fix.
const FIX_PAGES: u64 = 4096;
/// Compaction moves pages too, so such a move buys extra readings only this often.
const REFILL_EVERY: Duration = Duration::from_secs(20);

pub struct Tenants {
    pub cgroups: Cgroups,
    pub processes: BTreeMap<u32, Process>,
    /// By group, at the latest sweep.
    cpu_times_us: BTreeMap<String, u64>,
    swept_at: Instant,
    rest: Duration,
    maps_credit_s: f64,
    wanted_credit_s: f64,
    /// When the latest sweep was made, and the time since the one before.
    latest_sweep: (f64, f64),
    /// The kernel's count of pages that something other than balancing moved, and when it last bought extra readings.
    moved_pages: Option<u64>,
    refilled_at: Option<Instant>,
}

impl Tenants {
    pub fn new(root: &Root, nodes: &Nodes) -> Self {
        let mut tenants = Self {
            cgroups: Cgroups::find(root),
            processes: BTreeMap::new(),
            cpu_times_us: BTreeMap::new(),
            swept_at: Instant::now(),
            rest: Duration::ZERO,
            maps_credit_s: 2.0 * LONGEST_MAPS_S,
            wanted_credit_s: MOST_WANTED_MAPS_S,
            latest_sweep: (0.0, 1.0),
            moved_pages: None,
            refilled_at: None,
        };
        tenants.read_processes(root, nodes, None);
        tenants.groups(root, nodes, 1.0);
        tenants
    }

    pub fn latest_sweep(&self) -> (f64, f64) {
        self.latest_sweep
    }

    /// Takes a reading that was made elsewhere, and says whether it is newer than its own.
    pub fn adopt_placement(&mut self, other: &Process) -> bool {
        let own =
            self.processes.get_mut(&other.seen.pid).filter(|own| own.stat.started == other.stat.started);
        let read_s = |process: &Process| process.placement.as_ref().map(|placement| placement.read_s);
        own.filter(|own| read_s(own) < read_s(other))
            .map(|own| own.placement.clone_from(&other.placement))
            .is_some()
    }

    /// Whether so many pages were moved by hand that a finding may have been fixed, which should show at once.
    fn notice_fix(&mut self, root: &Root) -> bool {
        let vmstat = root.text("proc/vmstat").unwrap_or_default();
        let [all, balanced] =
            ["pgmigrate_success", "numa_pages_migrated"].map(|key| number_after(&vmstat, key));
        let moved = all.map(|all| all.saturating_sub(balanced.unwrap_or(0)));
        let is_due = self.refilled_at.is_none_or(|at| at.elapsed() >= REFILL_EVERY);
        let has_jumped = moved.zip(self.moved_pages).is_some_and(|(now, before)| now >= before + FIX_PAGES);
        if is_due || !has_jumped {
            self.moved_pages = moved;
        }
        is_due && has_jumped
    }

    /// A new ranking, if a sweep is due.
    pub fn sweep(&mut self, root: &Root, nodes: &Nodes, has_findings: bool) -> Option<Vec<Tenant>> {
        let rested = Some(self.swept_at.elapsed()).filter(|rested| *rested >= self.rest)?;
        self.swept_at = Instant::now();
        let (mut ranked, cost) = kernel::costed(|| {
            self.read_processes(root, nodes, Some(rested.as_secs_f64()));
            self.groups(root, nodes, rested.as_secs_f64())
        });
        self.rest = (cost * REST_FACTOR).clamp(SHORTEST_REST, LONGEST_REST);
        self.latest_sweep = (unix_time_s(), rested.as_secs_f64().max(1e-3));
        if self.notice_fix(root) && has_findings {
            (self.maps_credit_s, self.refilled_at) = (2.0 * LONGEST_MAPS_S, Some(Instant::now()));
        }

        let mut largest = foremost(self.processes.values_mut().collect(), RANKED, |process| &process.seen);
        self.maps_credit_s =
            (self.maps_credit_s + MAPS_SHARE * rested.as_secs_f64()).min(2.0 * LONGEST_MAPS_S);
        self.wanted_credit_s =
            (self.wanted_credit_s + MAPS_SHARE * rested.as_secs_f64()).min(MOST_WANTED_MAPS_S);
        // The unread go first, the busy among them ahead, and then the oldest readings. One that showed far memory ages faster.
        largest.sort_by_cached_key(|process| {
            let Tenant { memory_read_s, far_bytes, bytes, .. } = process.view(nodes);
            let pace = if far_bytes > Some(bytes / 4) { 4.0 } else { 1.0 };
            let read_s = memory_read_s.or(process.placement.as_ref().map(|placement| placement.read_s));
            (read_s.map(|read_s| Reverse((pace * (unix_time_s() - read_s)) as u64)), !is_busy(&process.seen))
        });
        for process in largest
            .iter_mut()
            .filter(|process| nodes.only().is_none() && process.numa_maps_cost_s() <= LONGEST_MAPS_S)
        {
            if process.numa_maps_cost_s() > self.maps_credit_s {
                break;
            }
            self.maps_credit_s -= read_placement(root, process);
        }
        ranked.extend(largest.iter().map(|process| process.view(nodes)));
        Some(by_far_memory(ranked))
    }

    /// Whether a process lacks a reading of its `numa_maps` that is recent, and later than any fix, and could get one.
    pub fn needs_reading(&self, process: &Process) -> bool {
        let fresh_s = self.refilled_at.map_or(STALE_S, |at| at.elapsed().as_secs_f64().min(STALE_S));
        process.numa_maps_cost_s() <= LONGEST_MAPS_S
            && process.placement.as_ref().is_none_or(|placement| unix_time_s() - placement.read_s > fresh_s)
    }

    /// Reads the `numa_maps` of these processes as far as the budget goes, and says whether it read any.
    pub fn read_wanted(&mut self, root: &Root, pids: &[u32]) -> bool {
        let can_read = self.wanted_credit_s > 0.0 && !pids.is_empty();
        for pid in pids {
            if let Some(process) = self.processes.get_mut(pid).filter(|_| self.wanted_credit_s > 0.0) {
                self.wanted_credit_s -= read_placement(root, process);
            }
        }
        can_read
    }

    /// Has these processes judged even if they are idle, and reads their `numa_maps` whatever that costs.
    pub fn choose(&mut self, root: &Root, pids: &[u32]) {
        let mut chosen =
            Vec::from_iter(self.processes.values_mut().filter(|own| pids.contains(&own.seen.pid)));
        chosen.sort_by_key(|process| Reverse(process.seen.bytes));
        for process in chosen.into_iter().take(MOST_CHOSEN) {
            process.recent_cpu_pct = process.recent_cpu_pct.max(BUSY_PCT);
            process.placement = Some(numa_maps::read(root, process.seen.pid, LONGEST_CHOSEN_READ));
        }
    }

    pub fn with_latest_placements(&self, nodes: &Nodes, ranked: &[Tenant]) -> Vec<Tenant> {
        let again = |tenant: &Tenant| match self.processes.get(&tenant.pid) {
            Some(process) if tenant.kind == TenantKind::Process => process.view(nodes),
            _ => tenant.clone(),
        };
        by_far_memory(ranked.iter().map(again).collect())
    }

    /// Between sweeps, the memory of some groups again, so that a fix shows at once. It costs a few small files.
    pub fn reread(
        &self,
        root: &Root,
        nodes: &Nodes,
        ranked: &[Tenant],
        cgroups: &[&str],
    ) -> Option<Vec<Tenant>> {
        let again = |tenant: &Tenant| match tenant.cgroup.as_deref() {
            Some(path) if tenant.kind != TenantKind::Process && cgroups.contains(&path) => {
                self.with_memory(root, nodes, path, tenant.clone())
            }
            _ => tenant.clone(),
        };
        (!cgroups.is_empty()).then(|| by_far_memory(ranked.iter().map(again).collect()))
    }

    fn read_processes(&mut self, root: &Root, nodes: &Nodes, since_last_s: Option<f64>) {
        let mut before = std::mem::take(&mut self.processes);
        for pid in root.numbered("proc", "") {
            let Some(stat) = Stat::read(root, &format!("proc/{pid}")) else { continue };
            let process = match before.remove(&pid).filter(|known| known.stat.started == stat.started) {
                Some(mut known) => {
                    known.update(root, nodes, stat);
                    known
                }
                None => {
                    since_last_s.into_iter().fold(Process::new(root, nodes, pid, stat), Process::born_within)
                }
            };
            self.processes.insert(pid, process);
        }
    }
}

/// Gives the seconds that it cost.
fn read_placement(root: &Root, process: &mut Process) -> f64 {
    let placement = numa_maps::read(root, process.seen.pid, Duration::from_secs_f64(10.0 * LONGEST_MAPS_S));
    process.placement.insert(placement).cost.as_secs_f64()
}

pub fn is_busy(tenant: &Tenant) -> bool {
    tenant.cpu_pct.is_some_and(|pct| pct >= BUSY_PCT)
}

/// So many of the largest, and so many of the largest that are busy: idle giants must not hide the one that suffers.
fn foremost<T>(mut all: Vec<T>, count: usize, tenant: impl Fn(&T) -> &Tenant) -> Vec<T> {
    all.sort_by_key(|each| Reverse(tenant(each).bytes));
    let (mut seen, mut busy) = (0, 0);
    all.retain(|each| {
        let counts = is_busy(tenant(each));
        (seen, busy) = (seen + 1, busy + usize::from(counts));
        seen <= count || counts && busy <= count
    });
    all
}

fn by_far_memory(mut tenants: Vec<Tenant>) -> Vec<Tenant> {
    tenants.sort_by_key(|tenant| Reverse((tenant.far_bytes.unwrap_or(0), tenant.bytes)));
    tenants
}

/// By node, its share of the CPU time; of the threads, if none ran.
pub fn presence(tenant: &Tenant) -> BTreeMap<u32, f64> {
    let mut weights = tenant.cpu_pct_by_node.clone();
    if weights.values().all(|&pct| pct == 0.0) {
        weights = tenant.threads_by_node.iter().map(|(&node, &count)| (node, count.into())).collect();
    }
    let all: f64 = weights.values().sum();
    weights.into_iter().map(|(node, weight)| (node, weight / all)).collect()
}

fn far_bytes(tenant: &Tenant) -> Option<u64> {
    let bytes = tenant.bytes_by_node.as_ref()?;
    Some((far_share(bytes, &presence(tenant))? * bytes.values().sum::<u64>() as f64) as u64)
}

impl TenantKind {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Process => "process",
            Self::Container => "container",
            Self::Service => "service",
            Self::Vm => "VM",
            Self::Cgroup => "cgroup",
        }
    }
}
