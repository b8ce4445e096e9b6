//! The runs of each program alone, which its slowdowns are measured against.

use crate::programs::Program;
use crate::system::System;
use std::cell::RefCell;

/// Each program by itself under FR-FCFS. Variants share these runs, which go only as far as one has asked.
pub struct Alone(RefCell<Vec<(System, Vec<f64>)>>);

impl Alone {
    pub fn new(hardware: &System, programs: &[Program], seed: u64) -> Self {
        Self(RefCell::new(
            programs
                .iter()
                .enumerate()
                .map(|program| (hardware.running([program], seed), Vec::new()))
                .collect(),
        ))
    }

    pub fn instructions(&self, program: usize, microseconds: u64) -> f64 {
        let (system, by_time) = &mut self.0.borrow_mut()[program];
        while by_time.len() as u64 <= microseconds {
            system.run_until(by_time.len() as u64 * system.channel().timing.mhz, |_| {});
            by_time.push(system.cores[0].instructions(system.now));
        }
        by_time[microseconds as usize]
    }
}
