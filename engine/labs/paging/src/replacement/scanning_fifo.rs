//! The FIFO of BlueBridge, Camelot's predecessor. It finds the oldest page by scanning every frame, and
//! a write makes a page young again. A list gives the same victims here, and the scan is only charged.

use super::lists::Queue;
use super::{Entry, Policy, Table};
use numalab_lab::ParameterInfo;

pub const ENTRY: Entry = Entry::new(
    "scanning-fifo",
    "Scanning FIFO",
    "FIFO as the BlueBridge system built it. On each fault it looks at every frame, to find the page loaded or written longest ago.",
    &[SCAN],
    |setup| Box::new(ScanningFifo { queue: Queue::default(), scan_ns: setup.parameters.number(&SCAN) }),
);

const SCAN: ParameterInfo = ParameterInfo::number(
    "scan_ns",
    "Scan time per frame",
    [0.0, 5.0, 10_000.0],
    "ns",
    "The time to look at one frame while choosing a page to evict.",
);

#[derive(Clone)]
struct ScanningFifo {
    queue: Queue,
    scan_ns: f64,
}

impl Policy for ScanningFifo {
    #[inline]
    fn loaded(&mut self, slot: u32, _: &Table) {
        self.queue.push(slot);
    }

    #[inline]
    fn used(&mut self, slot: u32, write: bool, _: &Table) {
        if write {
            self.queue.move_to_back(slot);
        }
    }

    #[inline]
    fn evict(&mut self, _: &Table) -> u32 {
        self.queue.pop()
    }

    fn search_ns(&self, table: &Table) -> f64 {
        table.frames as f64 * self.scan_ns
    }

    fn size_bytes(&self) -> usize {
        self.queue.size_bytes()
    }
}
