use numalab_host::monitor::Monitor;
use numalab_host::root::Root;
use numalab_host::views::Tick;
use std::fs;
use std::time::Duration;

pub const GIB: u64 = 1 << 30;

pub struct Tree(pub Root);

/// Above `pid_max`, so that no system call of the monitor meets a real process.
pub const PID: u32 = 5_000_000;

impl Tree {
    /// Nodes 0 and 8 have two CPUs and 64 GiB each, half of it free.
    pub fn new(name: &str) -> Self {
        let tree = Self(Root(std::env::temp_dir().join(format!("numalab-{}-{name}", std::process::id()))));
        tree.put("sys/devices/system/cpu/online", "0-3\n");
        for (id, cpus, distances) in [(0, "0-1", "10 21"), (8, "2-3", "21 10")] {
            tree.put(&format!("sys/devices/system/node/node{id}/cpulist"), cpus);
            tree.put(&format!("sys/devices/system/node/node{id}/distance"), distances);
            tree.free(id, 32 * GIB);
        }
        tree.put("proc/self/mounts", "cgroup2 /sys/fs/cgroup cgroup2 rw 0 0\n");
        tree
    }

    pub fn put(&self, path: &str, text: &str) {
        let path = self.0.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn free(&self, id: u32, bytes: u64) {
        let text =
            format!("Node {id} MemTotal: {} kB\nNode {id} MemFree: {} kB\n", (64 * GIB) >> 10, bytes >> 10);
        self.put(&format!("sys/devices/system/node/node{id}/meminfo"), &text);
    }

    /// A process that is pinned to node 0, with one thread on CPU 0, which has run for `ticks`.
    pub fn process(&self, name: &str, started: u64, ticks: u64, gib: u64) {
        self.numbered_process(PID, name, started, ticks, gib);
    }

    pub fn numbered_process(&self, pid: u32, name: &str, started: u64, ticks: u64, gib: u64) {
        let (pages, zeros) = (gib * GIB / 4096, "0 ".repeat(15));
        let stat = format!(
            "{pid} ({name}) R 1 1 1 0 -1 0 0 0 0 0 {ticks} 0 0 0 20 0 1 0 {started} 0 {pages} {zeros}0"
        );
        self.put(&format!("proc/{pid}/stat"), &stat);
        self.put(
            &format!("proc/{pid}/status"),
            &format!("Name:\tx\nTgid:\t{pid}\nCpus_allowed_list:\t0-1\nMems_allowed_list:\t0,8\n"),
        );
        self.put(
            &format!("proc/{pid}/numa_maps"),
            &format!("7f0000000000 default anon={pages} N8={pages} kernelpagesize_kB=4\n"),
        );
    }

    /// The process is a service, whose `memory.numa_stat` is `stat`.
    pub fn service(name: &str, stat: &str) -> Self {
        let tree = Self::new(name);
        tree.in_cgroup("/a.service");
        tree.put("sys/fs/cgroup/a.service/memory.numa_stat", stat);
        tree
    }

    pub fn in_cgroup(&self, path: &str) {
        self.put(&format!("proc/{PID}/cgroup"), &format!("0::{path}\n"));
    }

    /// The first tick of a process that is busy on node 0, with its memory on node 8.
    pub fn busy(&self, gib: u64) -> Tick {
        self.tick_after_work(|ticks| self.process("a) R (b", 7, ticks, gib))
    }

    /// `describe` writes the processes, given the CPU time that a busy one has used.
    pub fn tick_after_work(&self, describe: impl Fn(u64)) -> Tick {
        describe(0);
        let mut monitor = self.monitor();
        // A fifth of a second of CPU time in at least that long: one node can carry it, and it counts as busy for 4 s.
        std::thread::sleep(Duration::from_millis(200));
        describe(20);
        monitor.tick()
    }

    pub fn monitor(&self) -> Monitor {
        Monitor::new(self.0.clone(), Duration::from_secs(1)).unwrap()
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        fs::remove_dir_all(&self.0.0).unwrap();
    }
}
