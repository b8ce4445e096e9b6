//! Not a policy but a witness: pages lie where the trace shows them, or else nobody knows.

use super::{Entry, Evidence, Policy};
use crate::kernel::{Access, Kernel};
use crate::memory::Home;
use numalab_base::{Basis, Result};
use numalab_lab::PolicyInfo;

pub const ENTRY: Entry = Entry {
    info: PolicyInfo {
        id: "recorded",
        label: "As recorded",
        summary: "Where the pages really were, as far as the trace shows.",
        research: false,
        takes_node: false,
        needs_trace: true,
        parameters: &[],
    },
    accepts_nodes: false,
    adaptive: false,
    build: |_, _| Ok(Box::new(Recorded)),
    commands: &[],
};

pub fn place(page: usize, evidence: Evidence, kernel: &mut Kernel) {
    let before = kernel.memory.home(page);
    kernel.memory.set(page, Home::On(evidence.node as u8));
    let reason = match evidence.basis {
        Basis::Measured => "Measured: a sample shows it there.",
        Basis::Unknown => "A guess: remote memory served a sample, but it does not say which node's.",
        _ if kernel.counters.is_some() => "Inferred from whether local or remote memory served a sample.",
        _ => "Inferred from the CPU that first faulted on it, assuming the default policy.",
    };
    kernel.note(page, |kernel| {
        let title = match before {
            Some(before) => {
                format!("Moved from node {} to node {}", kernel.id(before), kernel.id(evidence.node))
            }
            None => format!("Seen on node {}", kernel.id(evidence.node)),
        };
        (title, reason.into())
    });
}

#[derive(Clone)]
struct Recorded;

impl Policy for Recorded {
    fn allocate(&mut self, touch: &Access, evidence: Option<Evidence>, kernel: &mut Kernel) -> Result<()> {
        match evidence.filter(|evidence| evidence.basis != Basis::Unknown) {
            Some(evidence) => place(touch.page, evidence, kernel),
            None => {
                kernel.memory.set(touch.page, Home::Unknown);
                kernel.note(touch.page, |_| {
                    ("First sampled".into(), "The sample does not show which node held it.".into())
                });
            }
        }
        Ok(())
    }

    fn is_witness(&self) -> bool {
        true
    }

    fn witness(&mut self, page: usize, evidence: Evidence, kernel: &mut Kernel) {
        if evidence.basis != Basis::Unknown && kernel.memory.home(page) != Some(evidence.node) {
            place(page, evidence, kernel);
        }
    }
}
