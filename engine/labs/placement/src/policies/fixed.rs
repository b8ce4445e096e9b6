//! What the `numactl` policies share: a rule decides at first touch, and nothing moves afterwards.

use super::{Evidence, Policy, Settings};
use crate::kernel::{Access, Kernel, Mover, Wish};
use numalab_base::Result;
use numalab_lab::ParameterInfo;
use numalab_model::workload::layout::Page;
use std::rc::Rc;

pub const MOVE_RATE: ParameterInfo = ParameterInfo::number(
    "move_rate_mbps",
    "Move existing pages at",
    [0.0, 1000.0, 100_000.0],
    "MB/s",
    "How fast pages that are already placed move, if you switch to this policy during a run. At 0, only new pages follow it.",
);

/// Where a page belongs, given the node that asks for it.
type Rule = Rc<dyn Fn(&Page, usize) -> Wish>;

#[derive(Clone)]
struct Fixed {
    rule: Rule,
    bytes_per_s: f64,
    /// The next page that was placed before this policy, and may have to move.
    next_inherited: Option<usize>,
    credit_bytes: f64,
}

pub fn policy(settings: &Settings, rule: impl Fn(&Page, usize) -> Wish + 'static) -> Result<Box<dyn Policy>> {
    let bytes_per_s = settings.parameters.number(&MOVE_RATE) * 1e6;
    Ok(Box::new(Fixed { rule: Rc::new(rule), bytes_per_s, next_inherited: None, credit_bytes: 0.0 }))
}

impl Policy for Fixed {
    fn start(&mut self, kernel: &mut Kernel) {
        self.next_inherited = (kernel.now_s > 0.0 && self.bytes_per_s > 0.0).then_some(0);
    }

    fn allocate(&mut self, touch: &Access, _: Option<Evidence>, kernel: &mut Kernel) -> Result<()> {
        kernel.allocate(touch, &(self.rule)(&kernel.layout.pages[touch.page], touch.node))
    }

    fn tick(&mut self, epoch_s: f64, kernel: &mut Kernel) {
        self.credit_bytes += self.bytes_per_s * epoch_s;
        while let Some(index) = self.next_inherited.filter(|_| self.credit_bytes > 0.0) {
            let page = kernel.layout.pages[index];
            self.next_inherited = Some(index + 1).filter(|&next| next < kernel.layout.pages.len());
            let Some(home) = kernel.memory.home(index) else { continue };
            let wish = (self.rule)(&page, home);
            if !(wish.near == home && wish.among.contains(home))
                && let Some(node) = kernel.node_for(index, &Wish { strict: true, ..wish })
                && kernel.migrate(index, node, Mover::Daemon, || wish.rule.into())
            {
                self.credit_bytes -= page.bytes() as f64;
            }
        }
    }
}
