//! Linux memory tiering (`numa_balancing=2`): pages on a node without CPUs are promoted when they fault
//! soon after a scan, and reclaim demotes the least recently used pages to make room.

use super::scanner::{self, ScanTuning, Scanner};
use super::{Entry, Policy, Settings};
use crate::kernel::{Access, Kernel, Mover};
use numalab_base::{Order, prose};
use numalab_lab::{ParameterInfo, PolicyInfo, Reading};
use numalab_model::trace::Backing;
use numalab_tuning::Command;

const PROMOTION: ParameterInfo = ParameterInfo::switch(
    "promotion",
    "Promotion",
    "Moves often-used (hot) pages from slow memory to fast memory.",
);
const DEMOTION: ParameterInfo = ParameterInfo::switch(
    "demotion",
    "Demotion",
    "Moves rarely used (cold) pages to slow memory, to make room. Linux leaves this off until you enable it.",
);
const THRESHOLD: ParameterInfo = ParameterInfo::number(
    "hot_threshold_ms",
    "Hot threshold",
    [1.0, 1000.0, 60_000.0],
    "ms",
    "A page is hot if it faults within this time of being scanned.",
);
const PROMOTE_RATE: ParameterInfo = ParameterInfo::number(
    "promote_rate_mbps",
    "Promotion limit",
    [1.0, 65_536.0, 1e6],
    "MB/s",
    "The most that may be moved to each fast node.",
);
const DEMOTE_RATE: ParameterInfo = ParameterInfo::number(
    "demote_rate_mbps",
    "Demotion rate",
    [1.0, 1000.0, 1e5],
    "MB/s",
    "How fast each fast node moves its cold pages away.",
);
const WATERMARK: ParameterInfo = ParameterInfo::number(
    "watermark_pct",
    "Memory kept free",
    [0.1, 2.0, 50.0],
    "%",
    "Demotion starts when less of a fast node than this is free.",
);

pub const ENTRY: Entry = Entry {
    info: PolicyInfo {
        id: "tiering",
        label: "Tiering",
        summary: "Moves often-used pages from slow memory, such as CXL, to fast memory, and rarely used pages the other way.",
        research: false,
        takes_node: false,
        needs_trace: false,
        parameters: &[
            PROMOTION,
            DEMOTION,
            THRESHOLD,
            PROMOTE_RATE,
            DEMOTE_RATE,
            WATERMARK,
            scanner::DELAY,
            scanner::WINDOW,
            scanner::FASTEST_PASS,
        ],
    },
    accepts_nodes: false,
    adaptive: true,
    build: |settings, machine| {
        let tuning = Tuning::new(settings);
        let nodes =
            vec![FastNode { threshold_s: tuning.threshold_s, ..FastNode::default() }; machine.nodes.len()];
        let scanner = Scanner::new(ScanTuning::new(&settings.parameters));
        Ok(Box::new(Tiering {
            tuning,
            scanner,
            nodes,
            next_second_s: 0.0,
            next_review_s: 0.0,
            promoted: 0.0,
            demoted: 0.0,
        }))
    },
    commands: &[Command::Tier],
};

const REVIEW_S: f64 = 60.0;
/// The threshold adapts in steps of an eighth of its setting, up to twice that setting.
const THRESHOLD_STEPS: f64 = 8.0;

#[derive(Clone, Copy)]
struct Tuning {
    promotion: bool,
    demotion: bool,
    threshold_s: f64,
    promote_bytes_per_s: f64,
    demote_bytes_per_s: f64,
    watermark: f64,
}

impl Tuning {
    fn new(Settings { parameters, .. }: &Settings) -> Self {
        Self {
            promotion: parameters.switch(&PROMOTION),
            demotion: parameters.switch(&DEMOTION),
            threshold_s: parameters.number(&THRESHOLD) / 1e3,
            promote_bytes_per_s: parameters.number(&PROMOTE_RATE) * 1e6,
            demote_bytes_per_s: parameters.number(&DEMOTE_RATE) * 1e6,
            watermark: parameters.number(&WATERMARK) / 100.0,
        }
    }
}

#[derive(Clone, Default)]
struct FastNode {
    threshold_s: f64,
    /// What may still be promoted this second. A large model page leaves it in debt.
    allowance_bytes: f64,
    /// Hot pages that wanted to come here since the last review.
    candidate_bytes: f64,
    demote_credit_bytes: f64,
}

#[derive(Clone)]
struct Tiering {
    tuning: Tuning,
    scanner: Scanner,
    nodes: Vec<FastNode>,
    next_second_s: f64,
    next_review_s: f64,
    promoted: f64,
    demoted: f64,
}

impl Tiering {
    fn watermark_bytes(&self, node: usize, kernel: &Kernel) -> u64 {
        (kernel.machine.nodes[node].memory_bytes as f64 * self.tuning.watermark) as u64
    }

    fn review_thresholds(&mut self) {
        let (limit, step) =
            (self.tuning.promote_bytes_per_s * REVIEW_S, self.tuning.threshold_s / THRESHOLD_STEPS);
        for node in &mut self.nodes {
            let load = std::mem::take(&mut node.candidate_bytes) / limit;
            let change = if load > 1.1 {
                -step
            } else if load < 0.9 {
                step
            } else {
                0.0
            };
            node.threshold_s = (node.threshold_s + change).clamp(step, 2.0 * self.tuning.threshold_s);
        }
    }

    fn demote(&mut self, node: usize, epoch_s: f64, kernel: &mut Kernel) {
        let (watermark, layout, machine) =
            (self.watermark_bytes(node, kernel), kernel.layout.clone(), kernel.machine.clone());
        let credit = &mut self.nodes[node].demote_credit_bytes;
        *credit = credit.min(0.0) + self.tuning.demote_bytes_per_s * epoch_s;
        if *credit <= 0.0 || kernel.memory.free_bytes(node) >= watermark {
            return;
        }
        let reclaimable = |&page: &usize| {
            kernel.memory.home(page) == Some(node) && layout.region_of(page).backing != Backing::Hugetlb
        };
        let mut coldest: Vec<usize> = (0..layout.pages.len()).filter(reclaimable).collect();
        coldest.order_by(|&a, &b| kernel.last_used_s[a].total_cmp(&kernel.last_used_s[b]));
        for page in coldest {
            let slow = machine
                .spill_order(node)
                .iter()
                .find(|&&to| machine.nodes[to].is_slow_tier() && kernel.memory.has_room(to, page));
            let Some(&to) = slow.filter(|_| *credit > 0.0 && kernel.memory.free_bytes(node) < watermark)
            else {
                break;
            };
            let unused_s = kernel.now_s - f64::from(kernel.last_used_s[page]);
            kernel.migrate(page, to, Mover::Daemon, || {
                format!("Demoted: its node was short of room, and it had gone unused for {unused_s:.1} s.")
            });
            if self.demoted == 0.0 {
                kernel.announce(
                    "Demotion starts".into(),
                    format!("Node {} is running out of free memory.", kernel.id(node)),
                );
            }
            *credit -= layout.pages[page].bytes() as f64;
            self.demoted += f64::from(layout.pages[page].count);
        }
    }
}

impl Policy for Tiering {
    fn start(&mut self, kernel: &mut Kernel) {
        self.scanner.start(kernel);
        self.next_review_s = kernel.now_s + REVIEW_S;
        kernel.last_used_s = vec![kernel.now_s as f32; kernel.layout.pages.len()];
    }

    fn retune(&mut self, settings: &Settings) -> bool {
        (self.tuning, self.scanner.tuning) = (Tuning::new(settings), ScanTuning::new(&settings.parameters));
        self.nodes.iter_mut().for_each(|node| node.threshold_s = self.tuning.threshold_s);
        self.scanner.gaps_s.fill(None);
        true
    }

    fn tick(&mut self, epoch_s: f64, kernel: &mut Kernel) {
        let machine = kernel.machine.clone();
        if !machine.nodes.iter().any(|node| node.is_slow_tier()) {
            return;
        }
        if kernel.now_s >= self.next_second_s {
            self.next_second_s = kernel.now_s + 1.0 - 1e-9;
            self.nodes.iter_mut().for_each(|node| {
                node.allowance_bytes = node.allowance_bytes.min(0.0) + self.tuning.promote_bytes_per_s
            });
        }
        if kernel.now_s >= self.next_review_s {
            self.next_review_s += REVIEW_S;
            self.review_thresholds();
        }
        if self.tuning.promotion {
            self.scanner.tick(kernel, |kernel, home| kernel.machine.nodes[home].is_slow_tier());
        }
        if self.tuning.demotion {
            machine.cpu_nodes().for_each(|node| self.demote(node, epoch_s, kernel));
        }
    }

    fn hint_fault(&mut self, fault: &Access, waited_s: f64, kernel: &mut Kernel) {
        let Some(home) =
            kernel.memory.home(fault.page).filter(|&home| kernel.machine.nodes[home].is_slow_tier())
        else {
            return;
        };
        let (page, to) = (kernel.layout.pages[fault.page], fault.node);
        let plenty =
            self.watermark_bytes(to, kernel) + (kernel.machine.nodes[to].memory_bytes / 16).max(1 << 30);
        let roomy = kernel.memory.free_bytes(to) > plenty;
        let node = &mut self.nodes[to];
        let (waited_ms, threshold_ms) = (waited_s * 1e3, node.threshold_s * 1e3);
        let timing =
            || format!("It faulted {waited_ms:.0} ms after its scan; hot means under {threshold_ms:.0} ms.");
        let stay = |kernel: &Kernel| format!("Stayed on node {}", kernel.id(home));
        if !roomy {
            if waited_s >= node.threshold_s {
                return kernel.note(fault.page, |kernel| (stay(kernel), timing()));
            }
            node.candidate_bytes += page.bytes() as f64;
            if node.allowance_bytes <= 0.0 {
                return kernel.note(fault.page, |kernel| {
                    (stay(kernel), "It is hot, but promotion is at its rate limit.".into())
                });
            }
            node.allowance_bytes -= page.bytes() as f64;
        }
        let reason = || {
            if roomy {
                "Promoted on its first fault, since there was plenty of room.".into()
            } else {
                format!("Promoted. {}", timing())
            }
        };
        if kernel.migrate(fault.page, to, Mover::Thread(fault.thread), reason) {
            if self.promoted == 0.0 {
                kernel.announce(
                    "Promotion starts".into(),
                    "Pages on the slow tier fault soon after their scan.".into(),
                );
            }
            self.promoted += f64::from(page.count);
        }
    }

    fn readings(&self, kernel: &Kernel) -> Vec<Reading> {
        let tiered = kernel.machine.nodes.iter().any(|node| node.is_slow_tier());
        let reading = |label: &str, pages: f64, on: bool| Reading {
            label: label.into(),
            detail: if tiered {
                format!("{} so far", prose::counted(pages, "page"))
            } else {
                "this machine has no slow tier".into()
            },
            on: Some(on && tiered),
        };
        vec![
            reading("Promotion", self.promoted, self.tuning.promotion),
            reading("Demotion", self.demoted, self.tuning.demotion),
        ]
    }
}
