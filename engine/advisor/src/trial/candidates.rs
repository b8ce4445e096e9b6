//! The placements to time on a host: those that the user names, or else the usual ones.

use numalab_base::{Problem, Result};
use numalab_model::machine::cpu_list;
use numalab_model::machine::topology::{Topology, TopologyNode};
use numalab_tuning::{Mode, Placement};

/// Firmware puts the nodes of one socket closer than this, and sockets at least this far apart.
const OTHER_SOCKET: u32 = 20;
/// The bits of `kernel.numa_balancing`.
const BALANCES: u32 = 1;
const TIERS: u32 = 2;

#[derive(Debug, Clone)]
pub struct Candidate {
    /// As it was typed.
    pub name: String,
    pub placement: Placement,
}

pub struct Host {
    /// With only the CPUs and the memory that may be used.
    pub usable: Topology,
    /// `kernel.numa_balancing`.
    pub balancing: u32,
    pub has_weighted_interleave: bool,
}

impl Host {
    pub fn candidates(&self, typed: &[String]) -> Result<Vec<Candidate>> {
        let names = if typed.is_empty() { self.usual() } else { typed.to_vec() };
        let is_of_host = |name: &str| name.starts_with("autonuma") || name.starts_with("tiering");
        let candidate = |name: &String| {
            let mut placement = Placement::parse(name, &self.usable)?;
            self.check_balancing(name)?;
            // Linux's default is first touch with balancing. Set against balancing, the name means first touch alone.
            if name.starts_with("first-touch") && names.iter().any(|other| is_of_host(other)) {
                placement.mode = Mode::Local;
            }
            Ok(Candidate { name: name.clone(), placement })
        };
        names.iter().map(candidate).collect()
    }

    fn check_balancing(&self, name: &str) -> Result<()> {
        let mut needs = [("autonuma", BALANCES), ("tiering", TIERS)].into_iter();
        match needs.find(|(policy, bit)| name.starts_with(policy) && self.balancing & bit == 0) {
            Some((policy, bit)) => Err(Problem::new(format!(
                "`{policy}` is off on this host, and `try` never changes the host"
            ))
            .hint(format!(
                "kernel.numa_balancing is {} now. To turn it on for every program: sudo sysctl kernel.numa_balancing={}",
                self.balancing,
                self.balancing | bit
            ))),
            None => Ok(()),
        }
    }

    /// None binds strictly, because a program that outgrows such a node meets the OOM killer.
    fn usual(&self) -> Vec<String> {
        let (nodes, memories) = (&self.usable.nodes, self.usable.ids_where(TopologyNode::may_have_memory));
        let mut names = vec!["first-touch".to_owned()];
        if nodes.len() == 1 {
            return names;
        }
        let is_host = |&at: &usize| nodes[at].may_have_memory() && nodes[at].has_cpus();
        let hosts = Vec::from_iter((0..nodes.len()).filter(is_host));
        let list = |some: &[usize]| cpu_list::format_set(some.iter().map(|&at| nodes[at].id));
        names.extend((self.balancing != 0).then(|| "local".into()));
        let has_far_memory = hosts.len() < memories.len();
        names.extend((has_far_memory && hosts.len() > 1).then(|| format!("interleave:{}", list(&hosts))));
        names.extend((memories.len() > 1).then(|| "interleave".into()));
        names.extend((has_far_memory && self.has_weighted_interleave).then(|| "weighted-interleave".into()));
        let roomiest = hosts.iter().copied().rev().max_by_key(|&at| nodes[at].free_bytes);
        if let Some(home) = roomiest.filter(|_| self.usable.ids_where(TopologyNode::has_cpus).len() > 1) {
            let is_near = |at: &usize| {
                self.usable.distances.as_ref().is_some_and(|rows| rows[home][*at] < OTHER_SOCKET)
            };
            let socket = Vec::from_iter(hosts.iter().copied().filter(is_near));
            names.push(format!("confine:{}", list(&[home])));
            names.extend(
                (2..hosts.len()).contains(&socket.len()).then(|| format!("confine:{}", list(&socket))),
            );
        }
        names
    }
}
