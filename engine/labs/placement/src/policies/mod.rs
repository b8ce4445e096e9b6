//! The placement policies. Each is one file and one line of [`REGISTRY`].

mod fixed;
mod scanner;
pub mod script;
pub mod targeted;

use crate::kernel::{Access, Kernel};
use numalab_base::{Basis, Problem, Result, prose};
use numalab_lab::{Parameters, PolicyInfo, Reading, find_policy};
use numalab_model::machine::{Machine, cpu_list};
use numalab_tuning::Command;
use serde_json::{Map, Value};

numalab_lab::policies! {
    recorded,
    first_touch,
    interleave,
    weighted_interleave,
    bind,
    preferred,
    autonuma,
    tiering,
    carrefour,
    confine,
}

/// The built-in policies, and the one that a user writes.
pub fn offered() -> impl Iterator<Item = &'static Entry> {
    REGISTRY.iter().copied().chain([&script::ENTRY])
}

pub use weighted_interleave::weights;

pub struct Entry {
    pub info: PolicyInfo,
    /// Whether it can be written `id:NODES`, as one that `takes_node` must be.
    pub accepts_nodes: bool,
    /// Whether it watches how pages are used, and moves them.
    pub adaptive: bool,
    pub build: fn(&Settings, &Machine) -> Result<Box<dyn Policy>>,
    /// What turns it on in stock Linux. The advisor takes its candidates from these.
    pub commands: &'static [Command],
}

#[derive(Debug, Clone)]
pub struct Settings {
    /// The nodes named after the colon, or else all with memory.
    pub nodes: Vec<usize>,
    pub parameters: Parameters,
}

/// Where a trace shows that a page really lay.
#[derive(Debug, Clone, Copy)]
pub struct Evidence {
    pub node: usize,
    pub basis: Basis,
}

/// The kernel calls these as things happen. What a policy does not ask for, it does not get.
pub trait Policy: dyn_clone::DynClone {
    /// At the start of the run, or when swapped in.
    fn start(&mut self, _kernel: &mut Kernel) {}

    /// Takes new parameters and keeps its state. One that returns `false` is started afresh instead.
    fn retune(&mut self, _settings: &Settings) -> bool {
        false
    }

    /// A page is touched for the first time. By default it goes where Linux puts it, unless a trace
    /// knows where that was: a running program's first sample is not its first touch.
    fn allocate(&mut self, touch: &Access, evidence: Option<Evidence>, kernel: &mut Kernel) -> Result<()> {
        allocate_as_linux(touch, evidence, kernel)
    }

    /// In a replay: the node that a thread runs on, given the one that it would run on otherwise.
    fn seat(&self, _thread: usize, node: usize) -> usize {
        node
    }

    /// Before each epoch.
    fn tick(&mut self, _epoch_s: f64, _kernel: &mut Kernel) {}

    /// A page that the policy marked `waited_s` ago has been accessed.
    fn hint_fault(&mut self, _fault: &Access, _waited_s: f64, _kernel: &mut Kernel) {}

    /// `count` hardware samples have hit the page.
    fn sample(&mut self, _sample: &Access, _count: f64, _kernel: &mut Kernel) {}

    fn collapsed(&mut self, _page: usize) {}

    fn freed(&mut self, _page: usize) {}

    /// True of the one policy that follows the recording instead of deciding.
    fn is_witness(&self) -> bool {
        false
    }

    /// The trace shows where a page lies.
    fn witness(&mut self, _page: usize, _evidence: Evidence, _kernel: &mut Kernel) {}

    fn readings(&self, _kernel: &Kernel) -> Vec<Reading> {
        Vec::new()
    }

    /// Why it cannot go on. The run then stops.
    fn failure(&self) -> Option<&Problem> {
        None
    }

    /// Roughly what its state occupies.
    fn size_bytes(&self) -> usize {
        0
    }
}

dyn_clone::clone_trait_object!(Policy);

pub fn allocate_as_linux(touch: &Access, evidence: Option<Evidence>, kernel: &mut Kernel) -> Result<()> {
    match evidence.filter(|_| kernel.counters.is_some()) {
        Some(evidence) if kernel.memory.has_room(evidence.node, touch.page) => {
            recorded::place(touch.page, evidence, kernel);
            Ok(())
        }
        _ => kernel.allocate(touch, &first_touch::wish(touch.node)),
    }
}

/// A policy as a user chose it.
#[derive(Clone)]
pub struct Choice {
    pub entry: &'static Entry,
    pub typed: String,
    pub label: String,
    pub settings: Settings,
    /// An instance that has not started.
    pub fresh: Box<dyn Policy>,
}

impl Choice {
    pub fn new(typed: &str, machine: &Machine, on_trace: bool) -> Result<Self> {
        let (id, list) = typed.split_once(':').map_or((typed, None), |(id, list)| (id, Some(list)));
        let entry = find_policy("policy", id, offered(), |entry| &entry.info)?;
        if entry.info.needs_trace && !on_trace {
            return Err(Problem::new(format!("`{id}` needs a trace")));
        }
        let (nodes, label) = match list.filter(|list| *list != "all") {
            None if entry.info.takes_node && list.is_none() => {
                let example = machine.ids(machine.memory_nodes())[0];
                return Err(Problem::new(format!("`{id}` needs a node"))
                    .hint(format!("Write it as `{id}:{example}`.")));
            }
            None => (machine.memory_nodes().collect(), entry.info.label.to_owned()),
            Some(list) if entry.accepts_nodes => {
                let nodes = memory_nodes(list, machine)?;
                let label =
                    format!("{} ({})", entry.info.label, prose::nodes(&machine.ids(nodes.iter().copied())));
                (nodes, label)
            }
            Some(_) => return Err(Problem::new(format!("`{id}` takes no nodes"))),
        };
        let settings = Settings { nodes, parameters: Parameters::defaults(&entry.info) };
        Ok(Self { entry, typed: typed.into(), label, fresh: (entry.build)(&settings, machine)?, settings })
    }

    pub fn with(mut self, parameters: &Map<String, Value>, machine: &Machine) -> Result<Self> {
        self.settings.parameters.update(&self.entry.info, parameters)?;
        self.fresh = (self.entry.build)(&self.settings, machine)?;
        Ok(self)
    }
}

fn memory_nodes(list: &str, machine: &Machine) -> Result<Vec<usize>> {
    let nodes =
        cpu_list::parse(list)?.into_iter().map(|id| machine.index_of(id)).collect::<Result<Vec<_>>>()?;
    let nodes: Vec<usize> = nodes.into_iter().filter(|&node| machine.nodes[node].memory_bytes > 0).collect();
    if nodes.is_empty() {
        Err(Problem::new(format!("`{list}` names no node with memory")))
    } else {
        Ok(nodes)
    }
}
