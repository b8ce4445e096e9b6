//! Message passing: sums and shares travel as records, many to a message.

use super::cut::Cut;
use crate::memory::Memory;

/// Of 16 bytes each, so a message holds 4 KiB.
const RECORDS_PER_MESSAGE: u32 = 256;

#[derive(Clone)]
pub struct Mail {
    /// The values last sent, by sum and by master.
    pub sums: Vec<f64>,
    pub shares: Vec<f64>,
    /// By sender and receiver: the records of the message being filled.
    packed: Vec<Vec<u32>>,
    /// By receiver: the messages of this phase.
    arrived: Vec<u32>,
}

impl Mail {
    pub fn new(cut: &Cut) -> Self {
        let sockets = cut.parts.len();
        Self {
            sums: vec![0.0; cut.edge_ends.len()],
            shares: vec![0.0; cut.masters.len()],
            packed: vec![vec![0; sockets]; sockets],
            arrived: vec![0; sockets],
        }
    }

    pub fn pack(&mut self, memory: &mut Memory, from: usize, to: usize) {
        memory.spend(from, memory.costs.record_ns);
        self.packed[from][to] += 1;
        if self.packed[from][to] == RECORDS_PER_MESSAGE {
            self.send(memory, from, to);
        }
    }

    pub fn unpack(memory: &mut Memory, socket: usize, value: f64) -> f64 {
        memory.spend(socket, memory.costs.record_ns);
        value
    }

    /// At the end of a phase, messages go however full they are.
    pub fn send_rest(&mut self, memory: &mut Memory, from: usize) {
        for to in 0..self.arrived.len() {
            if self.packed[from][to] > 0 {
                self.send(memory, from, to);
            }
        }
    }

    pub fn receive(&mut self, memory: &mut Memory, socket: usize) {
        memory.spend(socket, f64::from(std::mem::take(&mut self.arrived[socket])) * memory.costs.message_ns);
    }

    fn send(&mut self, memory: &mut Memory, from: usize, to: usize) {
        memory.spend(from, memory.costs.message_ns);
        memory.count_messages(from, to, 1);
        self.packed[from][to] = 0;
        self.arrived[to] += 1;
    }

    pub fn size_bytes(&self) -> usize {
        size_of_val(&self.sums[..]) + size_of_val(&self.shares[..])
    }
}
