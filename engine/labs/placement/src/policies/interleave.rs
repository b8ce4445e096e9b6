//! `MPOL_INTERLEAVE`: the page's number picks the node, whoever touches it and whenever.

use super::{Entry, fixed};
use crate::kernel::Wish;
use crate::memory::NodeSet;
use numalab_lab::PolicyInfo;
use numalab_tuning::Command;

pub const ENTRY: Entry = Entry {
    info: PolicyInfo {
        id: "interleave",
        label: "Interleave",
        summary: "Puts pages on the nodes in turn. The load is even, but most accesses are remote.",
        research: false,
        takes_node: false,
        needs_trace: false,
        parameters: &[fixed::MOVE_RATE],
    },
    accepts_nodes: true,
    adaptive: false,
    build: |settings, _| {
        let nodes = settings.nodes.clone();
        fixed::policy(settings, move |page, _| Wish {
            near: nodes[(page.ordinal % nodes.len() as u64) as usize],
            among: NodeSet::ALL,
            strict: false,
            rule: "Interleaving picks the node from the page's number.",
        })
    },
    commands: &[Command::Interleave],
};
