//! How a program is started: its memory policy and the nodes of its threads. It has a name for `numalab try`, and a
//! line for `numactl`.

use crate::Invocation;
use numalab_base::{Problem, Result};
use numalab_model::machine::cpu_list;
use numalab_model::machine::topology::{Topology, TopologyNode};

const NAMES: [&str; 10] = [
    "first-touch",
    "local",
    "interleave",
    "weighted-interleave",
    "bind",
    "preferred",
    "confine",
    "autonuma",
    "tiering",
    "recorded",
];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Mode {
    /// No policy of its own, so the host's automatic balancing applies.
    #[default]
    Default,
    /// First touch, which balancing leaves alone.
    Local,
    Interleave,
    WeightedInterleave,
    Bind,
    Preferred,
}

/// Nodes are ids.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Placement {
    pub mode: Mode,
    /// Those that the mode names.
    pub nodes: Vec<u32>,
    /// Whether they are all that have memory.
    pub is_everywhere: bool,
    /// The nodes whose CPUs the threads may use. `None` leaves them free.
    pub threads: Option<Vec<u32>>,
}

impl Placement {
    /// Reads `NAME[:NODES][@NODES]`. `host` has only the CPUs and the memory that may be used.
    pub fn parse(typed: &str, host: &Topology) -> Result<Self> {
        let (policy, seats) = typed.split_once('@').map_or((typed, None), |(own, seats)| (own, Some(seats)));
        let (name, list) = policy.split_once(':').map_or((policy, None), |(name, list)| (name, Some(list)));
        let (memories, cpu_nodes) =
            (host.ids_where(TopologyNode::may_have_memory), host.ids_where(TopologyNode::has_cpus));
        let mut threads = seats.map(|list| among(list, &cpu_nodes, "CPUs")).transpose()?;
        let (mode, nodes) = match (name, list) {
            ("first-touch" | "recorded" | "autonuma" | "tiering", None) => (Mode::Default, Vec::new()),
            ("local", None) => (Mode::Local, Vec::new()),
            ("interleave", _) => (Mode::Interleave, among(list.unwrap_or("all"), &memories, "memory")?),
            ("weighted-interleave", _) => {
                (Mode::WeightedInterleave, among(list.unwrap_or("all"), &memories, "memory")?)
            }
            ("bind", Some(list)) => (Mode::Bind, among(list, &memories, "memory")?),
            ("preferred", Some(list)) => (Mode::Preferred, among(list, &memories, "memory")?),
            ("confine", Some(_)) if seats.is_some() => {
                return Err(Problem::new("`confine` sets the threads' nodes itself, and takes no `@`"));
            }
            ("confine", Some(list)) => {
                threads = Some(among(list, &cpu_nodes, "CPUs")?);
                match among(list, &memories, "memory")?[..] {
                    [node] => (Mode::Preferred, vec![node]),
                    _ => (Mode::Local, Vec::new()),
                }
            }
            ("bind" | "preferred" | "confine", None) => {
                let example = memories.first().unwrap_or(&0);
                return Err(Problem::new(format!("`{name}` needs a node"))
                    .hint(format!("Write it as `{name}:{example}`.")));
            }
            ("carrefour", _) => {
                return Err(Problem::new("Carrefour is a research patch, which stock Linux cannot run")
                    .hint("`numalab replay` models it."));
            }
            _ if NAMES.contains(&name) => {
                return Err(Problem::new(format!("`{name}` does not take a list of nodes")));
            }
            _ => return Err(Problem::new(format!("there is no policy `{name}`")).suggest(name, NAMES)),
        };
        Ok(Self { mode, is_everywhere: nodes == memories, nodes, threads })
    }

    /// What [`Self::parse`] reads.
    pub fn name(&self) -> String {
        let nodes = cpu_list::format(&self.nodes);
        let over = |name: &str| if self.is_everywhere { name.into() } else { format!("{name}:{nodes}") };
        let policy = match (self.mode, self.threads.as_deref()) {
            (Mode::Preferred, Some(seats @ [_])) if seats == self.nodes => return format!("confine:{nodes}"),
            (Mode::Local, Some(seats @ [_, _, ..])) => return format!("confine:{}", cpu_list::format(seats)),
            (Mode::Default, _) => "first-touch".into(),
            (Mode::Local, _) => "local".into(),
            (Mode::Interleave, _) => over("interleave"),
            (Mode::WeightedInterleave, _) => over("weighted-interleave"),
            (Mode::Bind, _) => format!("bind:{nodes}"),
            (Mode::Preferred, _) => format!("preferred:{nodes}"),
        };
        policy + &self.threads.as_ref().map_or(String::new(), |seats| format!("@{}", cpu_list::format(seats)))
    }

    /// What goes before a command to start it this way, or `None` if nothing does.
    pub fn numactl(&self) -> Option<String> {
        let nodes = cpu_list::format(&self.nodes);
        let spread = if self.is_everywhere { "all" } else { &nodes };
        let memory = match self.mode {
            Mode::Default => None,
            Mode::Local => Some("--localalloc".into()),
            Mode::Interleave => Some(format!("--interleave={spread}")),
            Mode::WeightedInterleave => Some(format!("--weighted-interleave={spread}")),
            Mode::Bind => Some(format!("--membind={nodes}")),
            Mode::Preferred if self.nodes.len() == 1 => Some(format!("--preferred={nodes}")),
            Mode::Preferred => Some(format!("--preferred-many={nodes}")),
        };
        let threads = self.threads.as_ref().map(|seats| format!("--cpunodebind={}", cpu_list::format(seats)));
        let options = Vec::from_iter(threads.into_iter().chain(memory));
        (!options.is_empty()).then(|| format!("numactl {}", options.join(" ")))
    }
}

fn among(list: &str, usable: &[u32], what: &str) -> Result<Vec<u32>> {
    let ids = if list == "all" { usable.to_vec() } else { cpu_list::parse(list)? };
    let problem = match ids.iter().find(|id| !usable.contains(id)) {
        Some(id) => format!("there is no node {id} with {what} that this process may use"),
        None if ids.is_empty() => "the list of nodes is empty".into(),
        None => return Ok(ids),
    };
    Err(Problem::new(problem).hint(format!("Choose from: {}.", cpu_list::format(usable))))
}

/// The line that times a program under these policies. With none, it tries the host's usual ones.
pub fn try_line(policies: &[&str], program: &Invocation) -> String {
    let options = String::from_iter(policies.iter().map(|policy| format!("--policy {policy} ")));
    format!("numalab try {options}-- {}", program.line)
}
