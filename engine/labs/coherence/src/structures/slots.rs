//! Objects as the board shows them: in memory, and in each cache.

use super::runtime::Runtime;
use super::words::{BLANK, Link, TEXT, key_address, link_address, unpack, unpack_link};
use crate::memory::{Line, LineState};
use crate::views::{ObjectView, Shape, Slot};

pub fn link_in(words: &Line) -> Link {
    unpack_link(words[link_address(0) as usize].value)
}

pub fn slots(runtime: &Runtime, lines: &[u32], now_ns: f64) -> Vec<Slot> {
    let (memory, heap) = (&runtime.rack.memory, &runtime.heap);
    let copy = |line: u32, words: &Line, dirty: bool| {
        let (shape, text) = match unpack(words[key_address(0) as usize].value).0 {
            _ if line < heap.heads => (Shape::Head, String::new()),
            BLANK => (Shape::Blank, String::new()),
            TEXT => (Shape::Other, "text".into()),
            key => (Shape::Item, key.to_string()),
        };
        let next = link_in(words).and_then(|to| lines.iter().position(|&line| line == to.line));
        let since_ns =
            words.iter().filter(|word| word.is_stale()).map(|word| word.superseded_ns).reduce(f64::min);
        let stale_s = since_ns.map(|since_ns| (now_ns - since_ns).max(0.0) / 1e9);
        ObjectView { shape, text, next: next.map(|index| index as u32), stale_s, dirty }
    };
    let slot = |&line: &u32| Slot {
        name: heap.name(line),
        life: heap.life(line),
        in_memory: copy(line, &memory.in_memory(line), false),
        cached: (0..memory.sockets.len())
            .map(|socket| {
                let is_dirty = memory.state(socket, line) == Some(LineState::Modified);
                memory.cached(socket, line).map(|words| copy(line, &words, is_dirty))
            })
            .collect(),
    };
    lines.iter().map(slot).collect()
}
