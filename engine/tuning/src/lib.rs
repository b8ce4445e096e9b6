//! Linux's placement policies as shell commands: how to apply one, check it and undo it.
//!
//! People paste these on production hosts. So no recipe stops, removes or re-creates anything, and a recipe saves
//! each setting that it changes before it changes it. This module decides nothing: the advisor chooses the change.

mod container;
mod host;
pub mod huge_pages;
mod invocation;
mod libvirt;
pub mod page_cache;
mod placement;
mod process;
mod script;
mod systemd;

pub use host::balancing;
pub use invocation::Invocation;
pub use page_cache::evict_line;
pub use placement::{Mode, Placement, try_line};
pub use script::command_line;

use numalab_model::machine::{Machine, cpu_list};
use serde::Serialize;

/// A thing that stock Linux can be told to do. A placement policy lists the ones that turn it on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Command {
    /// `numactl --cpunodebind`
    BindThreads,
    /// `numactl --membind`
    BindMemory,
    /// `numactl --preferred`
    Prefer,
    /// `numactl --interleave`
    Interleave,
    /// `numactl --weighted-interleave`
    WeightedInterleave,
    /// `kernel.numa_balancing = 1`
    Balance,
    /// `kernel.numa_balancing = 2`, with demotion
    Tier,
}

impl Command {
    /// The first Linux that has it, where that is recent enough to matter.
    pub fn needs_kernel(self) -> Option<(u32, u32)> {
        match self {
            Self::WeightedInterleave => Some((6, 9)),
            Self::Tier => Some((5, 18)),
            _ => None,
        }
    }
}

/// Nodes are indexes into the machine's.
#[derive(Debug, Clone, PartialEq)]
pub struct Change {
    /// The nodes to bind the threads to. `None` leaves them free.
    pub threads: Option<Vec<usize>>,
    pub memory: Memory,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Memory {
    Stay,
    /// Moves every page to this node.
    Gather(usize),
    Interleave(Vec<usize>),
    /// Nodes with their weights.
    Weighted(Vec<(usize, usize)>),
    Balance,
    Tier,
}

impl Change {
    pub fn is_host_wide(&self) -> bool {
        matches!(self.memory, Memory::Balance | Memory::Tier)
    }

    /// Stock Linux can move a running program's pages, but cannot give it a memory policy.
    pub fn needs_restart(&self) -> bool {
        matches!(self.memory, Memory::Interleave(_) | Memory::Weighted(_))
    }
}

/// What the commands act on. A trace tells little of it, and a live host nearly all.
#[derive(Debug, Clone, Default)]
pub struct Subject {
    /// Ascending. Empty if they are unknown.
    pub pids: Vec<u32>,
    /// Set if the processes are this one and all its children, which may come and go.
    pub parent: Option<u32>,
    pub starter: Starter,
    pub invocation: Invocation,
    /// The CPUs that its threads may use now.
    pub affinity: Option<Vec<u32>>,
    /// The nodes that its threads stayed on, where it is unknown whether they are pinned there.
    pub stayed_on: Option<Vec<usize>>,
    pub cpuset: Option<Cpuset>,
    /// Set if all its memory is known to be on this node, so that a move can be reversed.
    pub only_node: Option<usize>,
    pub has_hugetlb: bool,
}

/// What started the processes, and so holds their lasting settings.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Starter {
    /// There are then recipes for every launcher.
    #[default]
    Unknown,
    /// A shell, cron, or anything else whose settings are not the program's own.
    Other,
    /// `user` is the id of the user whose systemd runs it, if that is not the system's.
    Service {
        unit: String,
        user: Option<u32>,
    },
    Docker {
        id: String,
    },
    Kubernetes,
    Libvirt {
        domain: String,
    },
}

/// The cgroup that limits where the processes may run and allocate.
#[derive(Debug, Clone)]
pub struct Cpuset {
    pub folder: String,
    pub cpus: Vec<u32>,
    /// Ids, not indexes.
    pub node_ids: Vec<u32>,
}

/// One way to make a change.
#[derive(Debug, Clone, PartialEq, Serialize, ts_rs::TS)]
pub struct Recipe {
    pub launcher: Launcher,
    /// It survives a restart. The others take effect at once, and end with the process or the boot.
    pub lasting: bool,
    /// Sets the shell variables that `apply` and `check` use.
    pub setup: Option<String>,
    /// Empty if the change belongs in the user's own configuration. The note then says where.
    pub apply: Vec<String>,
    pub undo: Vec<String>,
    pub check: Vec<String>,
    /// Whether `undo` restores everything. If not, the note says what stays.
    pub undoes_all: bool,
    pub note: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum Launcher {
    Shell,
    Systemd,
    Container,
    Libvirt,
    Kubernetes,
}

impl Launcher {
    pub const ALL: [Self; 5] = [Self::Shell, Self::Systemd, Self::Container, Self::Libvirt, Self::Kubernetes];

    pub fn name(self) -> &'static str {
        match self {
            Self::Shell => "shell",
            Self::Systemd => "systemd",
            Self::Container => "container",
            Self::Libvirt => "libvirt",
            Self::Kubernetes => "kubernetes",
        }
    }
}

impl Recipe {
    fn new(launcher: Launcher, lasting: bool) -> Self {
        let (apply, undo, check) = Default::default();
        Self { launcher, lasting, setup: None, apply, undo, check, undoes_all: true, note: String::new() }
    }

    fn say(&mut self, sentence: &str) {
        self.note = format!("{} {sentence}", self.note).trim_start().into();
    }

    fn cannot_undo(&mut self, sentence: &str) {
        self.undoes_all = false;
        self.say(sentence);
    }

    /// All that is pasted to make the change.
    pub fn commands(&self) -> Vec<String> {
        self.setup.iter().chain(&self.apply).cloned().collect()
    }

    /// When it takes effect, as a heading.
    pub fn title(&self) -> &'static str {
        if self.lasting { "To make it permanent" } else { "Now, without a restart" }
    }
}

/// A change to be made to a subject on a machine.
pub struct Job<'a> {
    pub change: &'a Change,
    pub subject: &'a Subject,
    pub machine: &'a Machine,
}

impl Job<'_> {
    /// Those that act at once come first.
    pub fn recipes(&self) -> Vec<Recipe> {
        if self.change.is_host_wide() {
            return balancing(if self.change.memory == Memory::Tier { 2 } else { 1 }).into();
        }
        let mut lasting = match &self.subject.starter {
            Starter::Unknown => {
                let managed = [systemd::drop_in(self), container::docker(self), libvirt::definition(self)];
                let managed = managed.into_iter().flatten().chain([container::kubernetes(self)]);
                [process::restart(self)].into_iter().chain(managed).collect()
            }
            Starter::Other => Vec::new(),
            Starter::Service { .. } => Vec::from_iter(systemd::drop_in(self)),
            Starter::Docker { .. } => Vec::from_iter(container::docker(self)),
            Starter::Kubernetes => vec![container::kubernetes(self)],
            Starter::Libvirt { .. } => Vec::from_iter(libvirt::definition(self)),
        };
        if lasting.is_empty() {
            lasting.push(process::restart(self));
        }
        if self.subject.has_hugetlb && self.change.memory != Memory::Stay {
            lasting.iter_mut().for_each(|recipe| {
                recipe
                    .say("Each node needs enough free huge pages for its share. Check with `numastat -m | grep HugePages`.")
            });
        }
        process::move_now(self).into_iter().chain(lasting).collect()
    }

    /// The lines that make the change for a program that is yet to be started.
    pub fn start_commands(&self) -> Vec<String> {
        match self.change.is_host_wide() {
            true => self.recipes()[0].commands(),
            false => process::restart(self).commands(),
        }
    }

    /// The recipe that starts `program`, a line of shell, with the change.
    pub fn start(&self, program: &str) -> Recipe {
        let mut recipe = Recipe::new(Launcher::Shell, true);
        process::start(self, program, &mut recipe);
        recipe
    }

    /// The CPUs of the threads' nodes that the cpuset allows.
    fn node_cpus(&self) -> Option<Vec<u32>> {
        let nodes = self.change.threads.as_ref()?;
        let is_allowed =
            |cpu: &u32| self.subject.cpuset.as_ref().is_none_or(|cpuset| cpuset.cpus.contains(cpu));
        let mut cpus = Vec::from_iter(nodes.iter().flat_map(|&node| &self.machine.nodes[node].cpus).copied());
        cpus.retain(is_allowed);
        cpus.sort_unstable();
        Some(cpus)
    }

    /// The CPUs that the threads are to use. Threads that are already pinned within the nodes keep their CPUs.
    pub fn cpus(&self) -> Option<Vec<u32>> {
        let cpus = self.node_cpus()?;
        let within = self.subject.affinity.clone().filter(|own| own.iter().all(|cpu| cpus.contains(cpu)));
        Some(within.unwrap_or(cpus))
    }

    /// As a list, unless the threads have them already.
    fn new_cpus(&self) -> Option<String> {
        self.cpus()
            .filter(|cpus| self.subject.affinity.as_ref() != Some(cpus))
            .map(|cpus| cpu_list::format(&cpus))
    }

    /// The cpuset, if it forbids the node that the memory is to move to.
    pub fn cpuset_in_the_way(&self) -> Option<&Cpuset> {
        let Memory::Gather(node) = self.change.memory else { return None };
        self.subject.cpuset.as_ref().filter(|cpuset| !cpuset.node_ids.contains(&self.machine.nodes[node].id))
    }

    /// The node that new pages should try first. Threads that are bound to several nodes each use their own.
    fn preferred_node(&self) -> Option<usize> {
        match (&self.change.memory, self.change.threads.as_deref()) {
            (Memory::Gather(node), _) => Some(*node),
            (Memory::Stay, Some([node])) => Some(self.machine.nearest_memory(*node)),
            _ => None,
        }
    }

    /// Memory is preferred and never bound: a strict bind that outgrows its node calls the OOM killer.
    pub fn placement(&self) -> Placement {
        let (mode, nodes) = match (&self.change.memory, self.preferred_node()) {
            (Memory::Interleave(nodes), _) => (Mode::Interleave, nodes.clone()),
            (Memory::Weighted(weights), _) => {
                (Mode::WeightedInterleave, weights.iter().map(|(node, _)| *node).collect())
            }
            (_, Some(node)) => (Mode::Preferred, vec![node]),
            (_, None) => (Mode::Local, Vec::new()),
        };
        let ids = |nodes: &Vec<usize>| self.machine.ids(nodes.iter().copied());
        let is_everywhere = nodes.len() == self.machine.memory_nodes().count();
        Placement { mode, nodes: ids(&nodes), is_everywhere, threads: self.change.threads.as_ref().map(ids) }
    }

    fn numactl(&self) -> String {
        self.placement().numactl().expect("a change sets a memory policy")
    }

    /// The line that times the program with the change and without it. A service, a container or a VM is not started
    /// by such a line, and gets none.
    pub fn try_line(&self) -> Option<String> {
        let changed = self.placement();
        // A new memory policy leaves the threads where they are pinned, so the baseline has them there too.
        let threads = changed.threads.clone().filter(|_| self.change.needs_restart());
        let baseline = Placement { threads, ..Placement::default() };
        let changed = match self.change.memory {
            Memory::Balance => "autonuma".into(),
            Memory::Tier => "tiering".into(),
            _ => changed.name(),
        };
        matches!(self.subject.starter, Starter::Unknown | Starter::Other)
            .then(|| try_line(&[&baseline.name(), &changed], &self.subject.invocation))
    }
}

impl Subject {
    /// The process that stands for all in names and look-ups.
    fn main_pid(&self) -> Option<u32> {
        self.parent.or(self.pids.first().copied())
    }
}
