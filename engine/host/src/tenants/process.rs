//! One process, from the files that any user may read.

use super::cgroups::Group;
use super::numa_maps::{self, Placement};
use crate::kernel;
use crate::nodes::Nodes;
use crate::rates::{rounded, unix_time_s};
use crate::root::{Root, kib_after, word_after};
use crate::views::{ByNode, Tenant};
use numalab_model::machine::cpu_list;
use std::collections::HashMap;
use std::time::Instant;

const KERNEL_THREAD: u64 = 0x20_0000;
/// `USER_HZ` is 100, so ticks a second are percent of a core.
const PCT_PER_TICK_PER_S: f64 = 1.0;
/// Of more threads than this, an even sample is read.
const MOST_THREADS: usize = 512;
/// Of the threads that ran, so many have their own affinity read.
const MOST_CLOSE_READS: usize = 32;
/// Recent CPU time fades with this time constant, down to this percent of a core.
const FADING_S: f64 = 3.0;
const FADED_PCT: f64 = 0.5;

/// A line of `stat`, of a process or of a thread.
pub struct Stat {
    pub name: String,
    /// Tells a process from a later one with the same id.
    pub started: u64,
    pub parent: u32,
    ticks: u64,
    threads: u32,
    resident_pages: u64,
    cpu: u32,
}

impl Stat {
    /// `None` for what has exited, and for the kernel's own threads.
    pub fn read(root: &Root, folder: &str) -> Option<Self> {
        let text = root.text(&format!("{folder}/stat"))?;
        // The name may hold spaces and brackets.
        let (name, rest) = text.split_once('(')?.1.rsplit_once(')')?;
        let words = Vec::from_iter(rest.split_ascii_whitespace());
        let field = |number: usize| words.get(number - 3)?.parse::<u64>().ok();
        // A leader that has left while other threads go on is a zombie too.
        if field(9)? & KERNEL_THREAD != 0 || words[0] == "Z" && field(20)? <= 1 {
            return None;
        }
        Some(Self {
            name: name.into(),
            started: field(22)?,
            parent: field(4)? as u32,
            ticks: field(14)? + field(15)?,
            threads: field(20)? as u32,
            resident_pages: field(24)?,
            cpu: field(39)? as u32,
        })
    }
}

pub struct Process {
    pub stat: Stat,
    /// All of its view but what `placement` tells.
    pub seen: Tenant,
    pub placement: Option<Placement>,
    /// The path of its container, VM, service or cgroup.
    pub group: Option<String>,
    /// Its CPU time in percent of a core, which rises at once and falls slowly.
    pub recent_cpu_pct: f64,
    shmem_bytes: u64,
    read_at: Instant,
    thread_ticks: HashMap<u32, u64>,
    /// The threads that ran before the latest reading, each with its CPU.
    running: Vec<(u32, u32)>,
}

impl Process {
    pub fn new(root: &Root, nodes: &Nodes, pid: u32, stat: Stat) -> Self {
        let seen = Tenant { pid, processes: 1, ..Tenant::default() };
        let mut process = Self {
            stat,
            seen,
            placement: None,
            group: None,
            recent_cpu_pct: 0.0,
            shmem_bytes: 0,
            read_at: Instant::now(),
            thread_ticks: HashMap::new(),
            running: Vec::new(),
        };
        process.read_closely(root, nodes, None);
        process
    }

    /// For one that was not there `span_s` ago: all its time has been used since.
    pub fn born_within(mut self, span_s: f64) -> Self {
        let pct = rounded(PCT_PER_TICK_PER_S * self.stat.ticks as f64 / span_s);
        let threads = f64::from(self.seen.threads_by_node.values().sum::<u32>());
        let share = |(&node, &count): (&u32, &u32)| (node, rounded(pct * f64::from(count) / threads));
        self.seen.cpu_pct_by_node =
            self.seen.threads_by_node.iter().map(share).filter(|_| pct > 0.0).collect();
        (self.seen.cpu_pct, self.recent_cpu_pct) = (Some(pct), pct);
        self
    }

    /// A process that has not run since the last reading costs no more than its `stat`.
    pub fn update(&mut self, root: &Root, nodes: &Nodes, stat: Stat) {
        let span_s = std::mem::replace(&mut self.read_at, Instant::now()).elapsed().as_secs_f64();
        let ticks = stat.ticks.saturating_sub(self.stat.ticks);
        let has_changed =
            ticks > 0 || stat.resident_pages != self.stat.resident_pages || stat.cpu != self.stat.cpu;
        self.stat = stat;
        self.seen.cpu_pct = Some(rounded(PCT_PER_TICK_PER_S * ticks as f64 / span_s));
        let faded = self.recent_cpu_pct * (-span_s / FADING_S).exp();
        self.recent_cpu_pct =
            self.seen.cpu_pct.unwrap_or(0.0).max(if faded < FADED_PCT { 0.0 } else { faded });
        self.seen.cpu_pct_by_node.clear();
        self.seen.threads_read_s = unix_time_s();
        if has_changed {
            self.read_closely(root, nodes, self.seen.cpu_pct);
        }
    }

    fn read_closely(&mut self, root: &Root, nodes: &Nodes, cpu_pct: Option<f64>) {
        let (folder, seen) = (format!("proc/{}", self.seen.pid), &mut self.seen);
        let status = &root.status(&folder).unwrap_or_default();
        seen.name.clone_from(&self.stat.name);
        seen.hugetlb_bytes = kib_after(status, "HugetlbPages:").unwrap_or(0);
        seen.bytes = self.stat.resident_pages * kernel::page_bytes() + seen.hugetlb_bytes;
        seen.file_bytes = kib_after(status, "RssFile:");
        seen.allowed_cpus = word_after(status, "Cpus_allowed_list:").unwrap_or_default().into();
        seen.allowed_nodes = word_after(status, "Mems_allowed_list:").unwrap_or_default().into();
        seen.cgroup = super::cgroups::path_in(&root.text(&format!("{folder}/cgroup")).unwrap_or_default());
        seen.threads_read_s = unix_time_s();
        self.shmem_bytes = kib_after(status, "RssShmem:").unwrap_or(0);
        self.group = seen.cgroup.as_deref().map(|path| Group::of(path).path);
        self.read_threads(root, nodes, cpu_pct);
    }

    /// A thread's time since the last reading counts for the node that it is on now.
    fn read_threads(&mut self, root: &Root, nodes: &Nodes, cpu_pct: Option<f64>) {
        let (folder, before) =
            (format!("proc/{}/task", self.seen.pid), std::mem::take(&mut self.thread_ticks));
        let tids = if self.stat.threads > 1 { root.numbered(&folder, "") } else { Vec::new() };
        let stride = tids.len().div_ceil(MOST_THREADS).max(1);
        let (mut threads, mut ticks) = (ByNode::new(), ByNode::<u64>::new());
        let mut running = Vec::new();
        for &tid in tids.iter().step_by(stride) {
            let Some(stat) = Stat::read(root, &format!("{folder}/{tid}")) else { continue };
            let Some(node) = nodes.of_cpu(stat.cpu) else { continue };
            self.thread_ticks.insert(tid, stat.ticks);
            *threads.entry(node).or_default() += stride as u32;
            let used = stat.ticks.saturating_sub(*before.get(&tid).unwrap_or(&0));
            *ticks.entry(node).or_default() += used;
            running.extend((used > 0).then_some((tid, stat.cpu)));
        }
        if !running.is_empty() {
            self.running = running;
        }
        if threads.is_empty() {
            threads.extend(nodes.of_cpu(self.stat.cpu).map(|node| (node, 1)));
        }
        ticks.retain(|_, ticks| *ticks > 0);
        if ticks.is_empty() {
            ticks = threads.iter().map(|(&node, &count)| (node, count.into())).collect();
        }
        let all = ticks.values().sum::<u64>() as f64;
        let share =
            |(node, ticks)| Some((node, rounded(cpu_pct.filter(|&pct| pct > 0.0)? * ticks as f64 / all)));
        self.seen.cpu_pct_by_node = ticks.into_iter().filter_map(share).collect();
        self.seen.threads_by_node = threads;
    }

    pub fn view(&self, nodes: &Nodes) -> Tenant {
        let mut tenant = self.seen.clone();
        match (&self.placement, nodes.only()) {
            (Some(Placement { bytes_by_node: Ok(bytes), read_s, .. }), _) => {
                (tenant.bytes_by_node, tenant.memory_read_s) = (Some(bytes.clone()), Some(*read_s));
            }
            (_, Some(only)) => {
                tenant.bytes_by_node = Some([(only, tenant.bytes)].into());
                tenant.memory_read_s = Some(tenant.threads_read_s);
            }
            _ => tenant.unread = Some(self.why_unread()),
        }
        // The kernel's running count of resident pages lags by some.
        tenant.bytes = tenant.bytes.max(tenant.bytes_by_node.iter().flat_map(|bytes| bytes.values()).sum());
        tenant.far_bytes = super::far_bytes(&tenant);
        tenant
    }

    pub fn readable_placement(&self) -> Option<&Placement> {
        self.placement.as_ref().filter(|placement| placement.bytes_by_node.is_ok())
    }

    pub fn why_unread(&self) -> String {
        match &self.placement {
            Some(Placement { bytes_by_node: Err(why), .. }) => why.clone(),
            _ if self.numa_maps_cost_s() > super::LONGEST_MAPS_S => format!(
                "Reading its numa_maps would pause it, so that is done only on request: `numalab live --pid {} --stall`.",
                self.seen.pid
            ),
            _ => "Its numa_maps has not been read yet. Follow the process to read it now.".into(),
        }
    }

    /// What it has of files, shared segments and hugetlb pages, all of which other processes may map too.
    pub fn shareable_bytes(&self) -> u64 {
        self.seen.file_bytes.unwrap_or(0) + self.shmem_bytes + self.seen.hugetlb_bytes
    }

    /// The policy of its largest mapping, or else of the process, unless that is the default.
    pub fn memory_policy(&self, root: &Root) -> Option<String> {
        let largest = self.readable_placement().and_then(|placement| placement.mappings.first());
        let policy = largest.map(|mapping| mapping.policy.clone());
        policy.or_else(|| numa_maps::task_policy(root, self.seen.pid)).filter(|policy| policy != "default")
    }

    /// The CPUs that the threads which run may use. Each thread has its own list, and `status` shows the main one's.
    pub fn affinity(&self, root: &Root, nodes: &Nodes) -> Vec<u32> {
        let of_thread = |tid: u32| {
            let status = root.status(&format!("proc/{}/task/{tid}", self.seen.pid))?;
            cpu_list::parse(word_after(&status, "Cpus_allowed_list:")?).ok()
        };
        let read =
            self.running.iter().take(MOST_CLOSE_READS).filter_map(|(tid, _)| of_thread(*tid)).flatten();
        let mut cpus =
            Vec::from_iter(read.chain(self.running.iter().skip(MOST_CLOSE_READS).map(|(_, cpu)| *cpu)));
        if cpus.is_empty() {
            cpus = cpu_list::parse(&self.seen.allowed_cpus).unwrap_or_default();
        }
        cpus.retain(|&cpu| nodes.of_cpu(cpu).is_some());
        cpus
    }

    /// By thread: how many pages automatic balancing has moved for it.
    pub fn migration_counts(&self, root: &Root) -> Vec<(u32, u64)> {
        let count = |tid: u32| {
            let text = root.text(&format!("proc/{}/task/{tid}/sched", self.seen.pid))?;
            let line = text.lines().skip(1).find(|line| line.starts_with("numa_pages_migrated"))?;
            Some((tid, line.rsplit(' ').next()?.parse().ok()?))
        };
        let threads = self.running.iter().map(|(tid, _)| *tid);
        threads.chain(self.running.is_empty().then_some(self.seen.pid)).filter_map(count).collect()
    }

    /// Walking hugetlb's page tables costs next to nothing.
    pub fn numa_maps_cost_s(&self) -> f64 {
        numa_maps::cost_s(self.seen.bytes - self.seen.hugetlb_bytes)
    }
}

/// Tells a process from a later one with the same id. `None` once it has exited.
pub fn start_time(root: &Root, pid: u32) -> Option<u64> {
    Stat::read(root, &format!("proc/{pid}")).map(|stat| stat.started)
}

pub fn oldest<'a>(processes: &[&'a Process]) -> Option<&'a Process> {
    processes.iter().copied().min_by_key(|process| (process.stat.started, process.seen.pid))
}
