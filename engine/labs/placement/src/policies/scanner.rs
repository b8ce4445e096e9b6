//! The scanner of automatic balancing (`task_numa_work`), which AutoNUMA and tiering share. It walks
//! each process's pages a window at a time and marks them, so that the next access faults.

use crate::kernel::Kernel;
use numalab_lab::{ParameterInfo, Parameters};
use numalab_model::trace::Backing;

pub const DELAY: ParameterInfo = ParameterInfo::number(
    "scan_delay_s",
    "Scan delay",
    [0.0, 1.0, 600.0],
    "s",
    "How long it waits before it hides the first pages.",
);
pub const WINDOW: ParameterInfo = ParameterInfo::number(
    "scan_size_mb",
    "Scan window",
    [1.0, 256.0, 65_536.0],
    "MB",
    "How much memory it hides at a time, to see which threads fault on it.",
);
pub const FASTEST_PASS: ParameterInfo = ParameterInfo::number(
    "scan_period_min_s",
    "Shortest scan period",
    [0.05, 1.0, 600.0],
    "s",
    "The least time for one pass over all of a process's memory.",
);

const WINDOW_FLOOR_S: f64 = 0.1;
/// A thread rests this many times as long as it scanned, which caps scanning near 3%.
const REST_FACTOR: f64 = 32.0;

#[derive(Debug, Clone, Copy)]
pub struct ScanTuning {
    delay_s: f64,
    window_bytes: f64,
    fastest_pass_s: f64,
}

impl ScanTuning {
    pub fn new(parameters: &Parameters) -> Self {
        Self {
            delay_s: parameters.number(&DELAY),
            window_bytes: parameters.number(&WINDOW) * f64::from(1 << 20),
            fastest_pass_s: parameters.number(&FASTEST_PASS),
        }
    }
}

#[derive(Debug, Clone)]
pub struct Scanner {
    pub tuning: ScanTuning,
    /// Per thread: the gap between windows, once it has scanned, and when it is next due.
    pub gaps_s: Vec<Option<f64>>,
    due_s: Vec<f64>,
    walks: Vec<Walk>,
    thread_counts: Vec<usize>,
}

/// A process's threads take turns on one walk.
#[derive(Debug, Clone, Default)]
struct Walk {
    offset: usize,
    not_before_s: f64,
    passes: u32,
    /// What the last window ran over, since a model page can be larger than a window.
    overrun_bytes: f64,
}

impl Scanner {
    pub fn new(tuning: ScanTuning) -> Self {
        Self { tuning, gaps_s: Vec::new(), due_s: Vec::new(), walks: Vec::new(), thread_counts: Vec::new() }
    }

    pub fn start(&mut self, kernel: &Kernel) {
        self.gaps_s = vec![None; kernel.layout.threads.len()];
        self.due_s = vec![kernel.now_s + self.tuning.delay_s; kernel.layout.threads.len()];
        self.thread_counts = kernel.threads_by_process();
        self.walks = vec![Walk::default(); kernel.layout.processes.len()];
    }

    pub fn passes(&self, process: usize) -> u32 {
        self.walks[process].passes
    }

    /// The gap between windows at which a whole pass takes `pass_s`, but never less than the minimum.
    pub fn gap_for(&self, pass_s: f64, process: usize, kernel: &Kernel) -> f64 {
        let windows =
            (kernel.memory.resident_bytes(process) as f64 / self.tuning.window_bytes).ceil().max(1.0);
        (pass_s.max(self.tuning.fastest_pass_s) / windows).max(WINDOW_FLOOR_S)
    }

    /// Scans the windows that are due, marking the pages on nodes that are `of_interest`.
    pub fn tick(&mut self, kernel: &mut Kernel, of_interest: impl Fn(&Kernel, usize) -> bool) {
        let now_s = kernel.now_s + 1e-9;
        for thread in 0..self.due_s.len() {
            if self.due_s[thread] > now_s || kernel.thread_node(thread).is_none() {
                continue;
            }
            let process = kernel.layout.threads[thread].process;
            let gap_s = self.gaps_s[thread].unwrap_or_else(|| self.gap_for(0.0, process, kernel));
            self.gaps_s[thread] = Some(gap_s);
            self.due_s[thread] = kernel.now_s + gap_s;
            if self.walks[process].not_before_s <= now_s {
                self.walks[process].not_before_s = kernel.now_s + gap_s;
                // A lone thread's local pages are where they belong, so they are spared the fault.
                let own = kernel.thread_node(thread).filter(|_| self.thread_counts[process] == 1);
                let is_marked = |kernel: &Kernel, home| Some(home) != own && of_interest(kernel, home);
                let cost_us =
                    self.scan_window(process, kernel, is_marked) * kernel.machine.spec.kernel.scan_us;
                kernel.charge(thread, cost_us);
                self.due_s[thread] += REST_FACTOR * cost_us / 1e6;
            }
        }
    }

    /// Returns the number of page-table entries visited.
    fn scan_window(
        &mut self,
        process: usize,
        kernel: &mut Kernel,
        of_interest: impl Fn(&Kernel, usize) -> bool,
    ) -> f64 {
        let (layout, walk) = (kernel.layout.clone(), &mut self.walks[process]);
        let pages = layout.processes[process].pages.clone();
        let mut left = self.tuning.window_bytes - walk.overrun_bytes;
        let mut entries = 0.0;
        while left > 0.0 && walk.offset < pages.len() {
            let index = pages.start + walk.offset;
            walk.offset += 1;
            let region = layout.region_of(index);
            let skipped =
                region.is_unbalanced || matches!(region.backing, Backing::Hugetlb | Backing::ReadOnlyFile);
            let Some(home) = kernel.memory.home(index).filter(|_| !skipped) else { continue };
            let marks = of_interest(kernel, home);
            // A window may pass over eight times its size in pages that it leaves unmarked.
            left -= layout.pages[index].bytes() as f64 / if marks { 1.0 } else { 8.0 };
            entries += f64::from(layout.pages[index].count);
            if marks {
                kernel.mark(index);
            }
        }
        walk.overrun_bytes = (-left).max(0.0);
        if walk.offset == pages.len() {
            (walk.offset, walk.passes) = (0, walk.passes + 1);
        }
        entries
    }
}
