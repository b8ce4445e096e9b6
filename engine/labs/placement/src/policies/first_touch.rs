//! Linux's default: a page goes to the node that first touches it, or the nearest with room.

use super::{Entry, Evidence, Policy};
use crate::kernel::{Access, Kernel, Wish};
use crate::memory::NodeSet;
use numalab_base::Result;
use numalab_lab::PolicyInfo;

pub const ENTRY: Entry = Entry {
    info: PolicyInfo {
        id: "first-touch",
        label: "First-touch",
        summary: "Linux's default: a page stays on the node that first touched it.",
        research: false,
        takes_node: false,
        needs_trace: false,
        parameters: &[],
    },
    accepts_nodes: false,
    adaptive: false,
    build: |_, _| Ok(Box::new(FirstTouch)),
    commands: &[],
};

pub fn wish(node: usize) -> Wish {
    Wish {
        near: node,
        among: NodeSet::ALL,
        strict: false,
        rule: "A new page goes to the memory nearest to the thread that touches it first.",
    }
}

#[derive(Clone)]
struct FirstTouch;

impl Policy for FirstTouch {
    fn allocate(&mut self, touch: &Access, _: Option<Evidence>, kernel: &mut Kernel) -> Result<()> {
        kernel.allocate(touch, &wish(touch.node))
    }
}
