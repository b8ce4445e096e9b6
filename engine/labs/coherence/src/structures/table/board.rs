//! The table's board: the buckets of the most popular keys, with all that any copy of them links to.

use crate::memory::Memory;
use crate::structures::chains::Chains;
use crate::structures::slots::{link_in, slots};
use crate::views::Board;

const BUCKETS: u32 = 3;
const MOST_SLOTS: usize = 12;

pub fn board(chains: &Chains, now_ns: f64) -> Board {
    let mut lines = Vec::new();
    for head in 0..chains.layout.chains.min(BUCKETS) {
        let shown = lines.len();
        add_bucket(&chains.runtime.rack.memory, head, &mut lines);
        if lines.len() > MOST_SLOTS {
            // Only the first bucket is ever shown in part.
            lines.truncate(if head == 0 { MOST_SLOTS } else { shown });
            break;
        }
    }
    Board {
        slots: slots(&chains.runtime, &lines, now_ns),
        threads: Vec::new(),
        moves: Vec::new(),
        steps_taken: 0,
    }
}

/// The chain as memory has it, then what only stale copies lead to.
fn add_bucket(memory: &Memory, head: u32, lines: &mut Vec<u32>) {
    let add_chain = |lines: &mut Vec<u32>, first: Option<u32>| {
        let mut next = first;
        while let Some(line) = next.filter(|line| !lines.contains(line) && lines.len() <= MOST_SLOTS) {
            lines.push(line);
            next = link_in(&memory.in_memory(line)).map(|to| to.line);
        }
    };
    let mut index = lines.len();
    add_chain(lines, Some(head));
    while let Some(&line) = lines.get(index) {
        for words in (0..memory.sockets.len()).filter_map(|socket| memory.cached(socket, line)) {
            add_chain(lines, link_in(&words).map(|to| to.line));
        }
        index += 1;
    }
}
