//! A policy for each of some processes, on top of the one that the host has. The advisor replays its actions this way.

use super::{Choice, Entry, Evidence, Policy};
use crate::kernel::{Access, Kernel};
use numalab_base::{Problem, Result};
use numalab_lab::PolicyInfo;
use numalab_model::workload::layout::Layout;
use std::rc::Rc;

pub const ENTRY: Entry = Entry {
    info: PolicyInfo::new(
        ["advised", "As advised"],
        false,
        &[],
        "Applies each recommended action to the memory that it is meant for.",
    ),
    accepts_nodes: false,
    adaptive: false,
    build: |_, _| Err(Problem::new("only the advisor can build this policy")),
    commands: &[],
};

pub const PARALLEL_FILL: Entry = Entry {
    info: PolicyInfo::new(
        ["parallel-fill", "Filled in parallel"],
        false,
        &[],
        "The program is changed, so that its threads fill the data that they use.",
    ),
    ..ENTRY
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
    let of_page = move |page: usize, layout: &Layout| processes[layout.region_of(page).process];
    on_top_of(today, &ENTRY, rules, threads, Rc::new(of_page))
}

/// `homes` has a node for each page that the changed program places, and `None` for the others.
pub fn parallel_fill(today: &Choice, homes: Vec<Option<u8>>) -> Choice {
    let homes: Rc<[Option<u8>]> = homes.into();
    let rule = Rule { hosts: None, pages: Some(Box::new(Filled(homes.clone()))) };
    on_top_of(today, &PARALLEL_FILL, vec![rule], Vec::new(), Rc::new(move |page, _| homes[page].map(|_| 0)))
}

type RuleOfPage = Rc<dyn Fn(usize, &Layout) -> Option<usize>>;

fn on_top_of(
    today: &Choice,
    entry: &'static Entry,
    rules: Vec<Rule>,
    threads: Vec<Option<usize>>,
    of_page: RuleOfPage,
) -> Choice {
    Choice {
        entry,
        typed: entry.info.id.into(),
        label: entry.info.label.into(),
        settings: today.settings.clone(),
        fresh: Box::new(Targeted { today: today.fresh.clone(), rules, threads: threads.into(), of_page }),
    }
}

#[derive(Clone)]
struct Filled(Rc<[Option<u8>]>);

impl Policy for Filled {
    fn allocate(&mut self, touch: &Access, _: Option<Evidence>, kernel: &mut Kernel) -> Result<()> {
        kernel.allocate(touch, &super::first_touch::wish(self.0[touch.page].map_or(touch.node, usize::from)))
    }
}

#[derive(Clone)]
struct Targeted {
    today: Box<dyn Policy>,
    rules: Vec<Rule>,
    threads: Rc<[Option<usize>]>,
    of_page: RuleOfPage,
}

impl Targeted {
    fn policy_of(&mut self, page: usize, kernel: &Kernel) -> &mut dyn Policy {
        let rule = (self.of_page)(page, &kernel.layout);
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
        let hosts = self.threads.get(thread).and_then(|rule| self.rules[(*rule)?].hosts.as_ref());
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
