//! A policy for each of some processes, on top of the one that the host has. The advisor replays its actions this way.

use super::{Choice, Entry, Evidence, Policy};
use crate::kernel::{Access, Kernel};
use numalab_base::{Problem, Result};
use numalab_lab::PolicyInfo;
use std::rc::Rc;

pub const ENTRY: Entry = Entry {
    info: PolicyInfo::new(
        ["advised", "As advised"],
        false,
        &[],
        "The verdict's actions, each on its own target.",
    ),
    accepts_nodes: false,
    adaptive: false,
    build: |_, _| Err(Problem::new("only the advisor can build this policy")),
    commands: &[],
};

#[derive(Clone)]
pub struct Rule {
    /// The nodes that its threads are bound to.
    pub hosts: Option<Vec<usize>>,
    /// A policy that decides at first touch. Without one, its pages stay where they are.
    pub pages: Option<Box<dyn Policy>>,
}

/// The lists give the index of a rule for each thread, and for each process of the layout.
pub fn choice(
    today: &Choice,
    rules: Vec<Rule>,
    threads: Vec<Option<usize>>,
    processes: Vec<Option<usize>>,
) -> Choice {
    let policy =
        Targeted { today: today.fresh.clone(), rules, threads: threads.into(), processes: processes.into() };
    Choice {
        entry: &ENTRY,
        typed: ENTRY.info.id.into(),
        label: ENTRY.info.label.into(),
        settings: today.settings.clone(),
        fresh: Box::new(policy),
    }
}

#[derive(Clone)]
struct Targeted {
    today: Box<dyn Policy>,
    rules: Vec<Rule>,
    threads: Rc<[Option<usize>]>,
    processes: Rc<[Option<usize>]>,
}

impl Targeted {
    fn policy_of(&mut self, page: usize, kernel: &Kernel) -> &mut dyn Policy {
        let rule = self.processes[kernel.layout.region_of(page).process];
        rule.and_then(|rule| self.rules[rule].pages.as_mut()).unwrap_or(&mut self.today).as_mut()
    }
}

impl Policy for Targeted {
    fn start(&mut self, kernel: &mut Kernel) {
        self.today.start(kernel);
    }

    fn tick(&mut self, epoch_s: f64, kernel: &mut Kernel) {
        self.today.tick(epoch_s, kernel);
    }

    fn seat(&self, thread: usize, node: usize) -> usize {
        let hosts = self.threads[thread].and_then(|rule| self.rules[rule].hosts.as_ref());
        hosts.map_or(node, |hosts| super::confine::seat_among(hosts, thread, node))
    }

    fn allocate(&mut self, touch: &Access, evidence: Option<Evidence>, kernel: &mut Kernel) -> Result<()> {
        self.policy_of(touch.page, kernel).allocate(touch, evidence, kernel)
    }

    fn hint_fault(&mut self, fault: &Access, waited_s: f64, kernel: &mut Kernel) {
        self.policy_of(fault.page, kernel).hint_fault(fault, waited_s, kernel);
    }

    fn is_witness(&self) -> bool {
        self.today.is_witness()
    }

    fn witness(&mut self, page: usize, evidence: Evidence, kernel: &mut Kernel) {
        self.policy_of(page, kernel).witness(page, evidence, kernel);
    }
}
