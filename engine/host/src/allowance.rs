//! The CPUs and nodes that this process may use, for the commands that measure.

use crate::nodes::Nodes;
use crate::root::{Root, word_after};
use numalab_base::{Problem, Result};
use numalab_model::machine::cpu_list;
use numalab_model::machine::topology::Topology;

/// What to add when Linux refuses a call that places memory.
pub const CONTAINER_HINT: &str = "In a container, add --cap-add SYS_NICE.";

pub struct Allowance {
    pub host: Topology,
    /// The same nodes, without the CPUs and the memory that the affinity or the cpuset forbids.
    pub usable: Topology,
}

impl Allowance {
    pub fn find(root: &Root) -> Result<Self> {
        let status = root.text("proc/self/status").ok_or_else(|| {
            Problem::new("this command needs Linux's memory policies, and this system has none")
                .hint("Run it on the Linux host, and open the file that it writes here.")
        })?;
        let allowed = |key| word_after(&status, key).map(cpu_list::parse).transpose();
        let (cpus, memories) = (allowed("Cpus_allowed_list:")?, allowed("Mems_allowed_list:")?);
        let permits = |list: &Option<Vec<u32>>, id: u32| list.as_ref().is_none_or(|list| list.contains(&id));
        let host = Nodes::find(root)?.topology;
        let mut usable = host.clone();
        for node in &mut usable.nodes {
            node.cpus.iter_mut().for_each(|own| own.retain(|&cpu| permits(&cpus, cpu)));
            if !permits(&memories, node.id) {
                (node.memory_bytes, node.free_bytes) = (Some(0), Some(0));
            }
        }
        Ok(Self { host, usable })
    }
}
