//! `MPOL_PREFERRED` tries one node and spills outwards from that node. With several it is
//! `MPOL_PREFERRED_MANY`, which tries them all and then spills outwards from the toucher.

use super::{Entry, fixed};
use crate::kernel::Wish;
use numalab_lab::PolicyInfo;
use numalab_tuning::Command;

pub const ENTRY: Entry = Entry {
    info: PolicyInfo {
        id: "preferred",
        label: "Preferred",
        summary: "Fills the given node first, then the ones nearest to it.",
        research: false,
        takes_node: true,
        needs_trace: false,
        parameters: &[fixed::MOVE_RATE],
    },
    accepts_nodes: true,
    adaptive: false,
    build: |settings, _| {
        let among = settings.nodes.iter().copied().collect();
        let only = (settings.nodes.len() == 1).then(|| settings.nodes[0]);
        fixed::policy(settings, move |_, toucher| Wish {
            near: only.unwrap_or(toucher),
            among,
            strict: false,
            rule: "A preferred node is tried first.",
        })
    },
    commands: &[Command::Prefer],
};
