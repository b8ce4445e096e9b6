//! `MPOL_BIND`: the nearest allowed node with room, and never any other.

use super::{Entry, fixed};
use crate::kernel::Wish;
use numalab_lab::PolicyInfo;
use numalab_tuning::Command;

pub const ENTRY: Entry = Entry {
    info: PolicyInfo {
        id: "bind",
        label: "Bind",
        summary: "Keeps all pages on the given nodes, and fails when they are full. Threads stay where they are.",
        research: false,
        takes_node: true,
        needs_trace: false,
        parameters: &[fixed::MOVE_RATE],
    },
    accepts_nodes: true,
    adaptive: false,
    build: |settings, _| {
        let among = settings.nodes.iter().copied().collect();
        fixed::policy(settings, move |_, near| Wish {
            near,
            among,
            strict: true,
            rule: "Bind chooses the nearest of the allowed nodes.",
        })
    },
    commands: &[Command::BindMemory],
};
