//! Automatic NUMA balancing, after `kernel/sched/fair.c`: hint faults show who uses a page, pages move
//! towards their users, and threads towards their pages. It never looks at controller load.

mod tasks;
mod threads;

use super::scanner::{self, ScanTuning, Scanner};
use super::{Entry, Policy, Settings};
use crate::kernel::{Access, Kernel, Mover};
use numalab_base::prose;
use numalab_lab::{ParameterInfo, PolicyInfo, Reading};
use numalab_tuning::Command;
use tasks::{Fault, Tasks};

const SLOWEST_PASS: ParameterInfo = ParameterInfo::number(
    "scan_period_max_s",
    "Longest scan period",
    [0.05, 60.0, 3600.0],
    "s",
    "The longest time for one pass over all memory. Scanning slows to this while pages are already near their threads.",
);
const FILTER: ParameterInfo = ParameterInfo::switch(
    "two_stage_filter",
    "Two-stage filter",
    "Moves a page only if its previous fault came from the same node.",
);
const MOVE_PAGES: ParameterInfo = ParameterInfo::switch(
    "move_pages",
    "Move pages",
    "Moves a page when a thread on another node takes a hint fault on it.",
);
const MOVE_THREADS: ParameterInfo = ParameterInfo::switch(
    "move_threads",
    "Move threads",
    "Moves or swaps threads towards their memory. Off if they are pinned.",
);

pub const ENTRY: Entry = Entry {
    info: PolicyInfo {
        id: "autonuma",
        label: "AutoNUMA",
        summary: "Linux's automatic balancing. It hides pages now and then, sees which thread faults on them, and moves them to that thread's node.",
        research: false,
        takes_node: false,
        needs_trace: false,
        parameters: &[
            MOVE_PAGES,
            MOVE_THREADS,
            FILTER,
            scanner::DELAY,
            scanner::WINDOW,
            scanner::FASTEST_PASS,
            SLOWEST_PASS,
        ],
    },
    accepts_nodes: false,
    adaptive: true,
    build: |settings, _| {
        let scanner = Scanner::new(ScanTuning::new(&settings.parameters));
        Ok(Box::new(AutoNuma {
            tuning: Tuning::new(settings),
            scanner,
            tasks: Tasks::default(),
            last_faults: Vec::new(),
            moved_any: false,
        }))
    },
    commands: &[Command::Balance],
};

/// A task counts as young for this many passes.
const YOUNG_PASSES: u32 = 4;

#[derive(Clone, Copy)]
struct Tuning {
    slowest_pass_s: f64,
    filter: bool,
    move_pages: bool,
    move_threads: bool,
}

impl Tuning {
    fn new(Settings { parameters, .. }: &Settings) -> Self {
        Self {
            slowest_pass_s: parameters.number(&SLOWEST_PASS),
            filter: parameters.switch(&FILTER),
            move_pages: parameters.switch(&MOVE_PAGES),
            move_threads: parameters.switch(&MOVE_THREADS),
        }
    }
}

#[derive(Clone)]
struct AutoNuma {
    tuning: Tuning,
    scanner: Scanner,
    tasks: Tasks,
    /// Per page, the thread and node of its previous hint fault.
    last_faults: Vec<Option<(u32, u8)>>,
    moved_any: bool,
}

impl AutoNuma {
    /// `should_numa_migrate_memory`: whether a remote fault moves the page, and by which rule.
    fn judge(&self, fault: &Access, home: usize, previous: Option<(u32, u8)>) -> (bool, &'static str) {
        let task = &self.tasks.all[fault.thread];
        let private = previous.is_some_and(|(thread, _)| thread as usize == fault.thread);
        if (task.preferred.is_none() || task.pass <= YOUNG_PASSES) && (previous.is_none() || private) {
            return (
                true,
                "The thread started recently, so one fault is enough, as long as no other thread faulted on the page last.",
            );
        }
        if self.tuning.filter && previous.is_some_and(|(_, node)| usize::from(node) != fault.node) {
            return (
                false,
                "Its previous fault came from another node. A page moves only after two faults in a row from the same node.",
            );
        }
        let Some(group) = self.tasks.group_of(fault.thread).filter(|_| !private) else {
            return (
                true,
                "That node faulted on it twice in a row, and the page or the thread is not shared.",
            );
        };
        let (from, to) = (home, fault.node);
        if group.by_cpu[to] > 3.0 * group.by_cpu[from] {
            (true, "It is shared, and the threads that share it fault three times as often from that node.")
        } else if 3.0 * group.by_cpu[to] * group.by_memory[from]
            > 4.0 * group.by_cpu[from] * group.by_memory[to]
        {
            (
                true,
                "It is shared, and that node holds too little of the threads' memory for how much they use it.",
            )
        } else {
            (false, "It is shared, and the threads' memory is already on the nodes where they use it.")
        }
    }

    /// Once per pass (`task_numa_placement`), a task sums up its faults and adapts its scan rate.
    fn end_pass(&mut self, thread: usize, kernel: &Kernel) {
        let process = kernel.layout.threads[thread].process;
        let pass = self.scanner.passes(process);
        if self.tasks.all[thread].pass != pass {
            let factor = self.tasks.end_pass(thread, pass, &kernel.machine);
            let [fastest, slowest] =
                [0.0, self.tuning.slowest_pass_s].map(|pass_s| self.scanner.gap_for(pass_s, process, kernel));
            let gap_s = self.scanner.gaps_s[thread].unwrap_or(fastest);
            self.scanner.gaps_s[thread] = Some((gap_s * factor).clamp(fastest, slowest));
        }
    }
}

impl Policy for AutoNuma {
    fn start(&mut self, kernel: &mut Kernel) {
        self.scanner.start(kernel);
        self.tasks = Tasks::new(kernel.layout.threads.len(), kernel.machine.nodes.len());
        self.last_faults = vec![None; kernel.layout.pages.len()];
    }

    fn retune(&mut self, settings: &Settings) -> bool {
        (self.tuning, self.scanner.tuning) = (Tuning::new(settings), ScanTuning::new(&settings.parameters));
        true
    }

    fn tick(&mut self, _: f64, kernel: &mut Kernel) {
        // Linux leaves balancing off on a machine with one node.
        if kernel.machine.nodes.len() > 1 {
            self.scanner.tick(kernel, |_, _| true);
        }
        if self.tuning.move_threads {
            threads::follow_memory(&mut self.tasks, &self.scanner.gaps_s, kernel);
        }
    }

    fn hint_fault(&mut self, fault: &Access, _: f64, kernel: &mut Kernel) {
        let Some(home) = kernel.memory.home(fault.page) else { return };
        let previous = self.last_faults[fault.page].replace((fault.thread as u32, fault.node as u8));
        let (mut ended_on, mut failed) = (home, false);
        if home != fault.node && self.tuning.move_pages && kernel.machine.nodes[fault.node].memory_bytes > 0 {
            let (moves, rule) = self.judge(fault, home, previous);
            let (layout, id) = (kernel.layout.clone(), kernel.id(fault.node));
            let reason =
                || format!("{} took a hint fault from node {id}. {rule}", layout.threads[fault.thread].name);
            if !moves {
                kernel.note(fault.page, |kernel| (format!("Stayed on node {}", kernel.id(home)), reason()));
            } else if kernel.migrate(fault.page, fault.node, Mover::Thread(fault.thread), reason) {
                ended_on = fault.node;
                if !std::mem::replace(&mut self.moved_any, true) {
                    kernel.announce(
                        "Pages start to move".into(),
                        "The first remote hint faults arrive.".into(),
                    );
                }
            } else {
                failed = true;
            }
        }
        let sharer = previous.map(|(thread, _)| thread as usize).filter(|&thread| thread != fault.thread);
        sharer.into_iter().for_each(|sharer| self.tasks.share(fault.thread, sharer));
        self.end_pass(fault.thread, kernel);
        let pages = (kernel.layout.pages[fault.page].bytes() >> 12) as f64;
        self.tasks.count(
            fault.thread,
            &Fault {
                cpu_node: fault.node,
                found_on: home,
                ended_on,
                private: sharer.is_none(),
                failed,
                pages,
            },
        );
    }

    fn freed(&mut self, page: usize) {
        self.last_faults[page] = None;
    }

    fn readings(&self, kernel: &Kernel) -> Vec<Reading> {
        let gap_s = self.scanner.gaps_s.iter().flatten().copied().reduce(f64::min);
        let passes = self.scanner.passes(0);
        let scanning = gap_s.map_or("not started".into(), |gap_s| {
            format!("Hides some pages every {gap_s:.2} s. Passes over all memory so far: {passes}")
        });
        let (actions, tuning) = (&kernel.actions, &self.tuning);
        vec![
            Reading { label: "Scanning".into(), detail: scanning, on: Some(gap_s.is_some()) },
            Reading {
                label: "Hint faults".into(),
                detail: format!("{} so far", prose::whole(actions.hint_faults)),
                on: None,
            },
            Reading {
                label: "Pages moved".into(),
                detail: format!("{} so far", prose::whole(actions.migrations)),
                on: Some(tuning.move_pages),
            },
            Reading {
                label: "Threads moved".into(),
                detail: format!("{} so far", prose::whole(actions.thread_moves)),
                on: Some(tuning.move_threads),
            },
        ]
    }

    fn size_bytes(&self) -> usize {
        size_of_val(&self.last_faults[..]) + self.tasks.size_bytes()
    }
}
