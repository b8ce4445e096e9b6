//! Sorted chains of items in shared memory, and what the program keeps beside them.

use super::code::Operation;
use super::heap::Heap;
use super::monitor::Monitor;
use super::runtime::Runtime;
use super::words::{Link, Pointer, key_address, link_address, pack, pack_link, unpack};
use crate::memory::Flush;
use crate::quiescence::LineSet;
use crate::rack::Rack;
use crate::setting::Setting;
use crate::work::Findings;

#[derive(Debug, Clone, Copy)]
pub struct Layout {
    pub chains: u32,
    pub objects: u32,
    /// Keys begin at 1.
    pub greatest_key: u32,
    /// No sound walk meets more items, since its keys rise. One that does is in a cycle, and gives up.
    pub longest_chain: u32,
    pub threads: usize,
    pub self_managed: bool,
}

impl Layout {
    pub fn lines(&self) -> u32 {
        self.chains + self.objects
    }

    /// Which is also the line of its head.
    pub fn chain_of(&self, key: u32) -> u32 {
        key.saturating_sub(1) % self.chains
    }

    fn owner_of(&self, key: u32, setting: &Setting) -> usize {
        self.chain_of(key) as usize % setting.sockets
    }
}

#[derive(Debug, Clone)]
pub struct Chains {
    pub runtime: Runtime,
    pub layout: Layout,
    /// By chain: the thread that holds its lock, or that its owner is serving. Locks are never cached.
    pub turns: Vec<Option<usize>>,
    /// By socket: the self-managed items that it has touched since it last quiesced.
    pub touched: Vec<LineSet>,
}

impl Chains {
    /// The keys rise.
    pub fn new(layout: Layout, keys: impl Iterator<Item = u32>, setting: Setting) -> Self {
        let mut rack = Rack::new(layout.lines() as usize, setting);
        let mut heap = Heap::new(layout.chains, layout.objects, setting.sockets);
        let mut monitor = Monitor::new(layout.chains, layout.lines(), layout.greatest_key, layout.threads);
        let mut tails: Vec<u32> = (0..layout.chains).collect();
        for key in keys {
            let line = heap.take(0, !layout.self_managed).expect("the heap has room for the first keys");
            let tail = std::mem::replace(&mut tails[layout.chain_of(key) as usize], line);
            let item = Some(monitor.allocated(line));
            rack.memory.preset(key_address(line), pack(key, 0));
            rack.memory.preset(link_address(tail), pack_link(item));
            monitor.linked(tail, item);
            monitor.updated(key, None, item);
        }
        Self {
            runtime: Runtime::new(rack, heap, monitor, layout.threads),
            layout,
            turns: vec![None; layout.chains as usize],
            touched: vec![LineSet::default(); setting.sockets],
        }
    }

    pub fn setting(&self) -> &Setting {
        self.runtime.rack.setting()
    }

    /// Where an operation runs that `socket` asks for.
    pub fn place_of(&self, operation: Operation, socket: usize) -> usize {
        match self.runtime.rules().goes_to_owner(operation.updates()) {
            true => self.layout.owner_of(operation.key, self.setting()),
            false => socket,
        }
    }

    pub fn read_head(&mut self, socket: usize, key: u32, invalidating: bool) -> Link {
        let head = self.layout.chain_of(key);
        self.approach(socket, head, invalidating);
        self.runtime.bi_dereference(socket, head)
    }

    pub fn read_key(&mut self, socket: usize, item: Pointer, invalidating: bool) -> u32 {
        self.approach(socket, item.line, invalidating);
        let (key, generation) = unpack(self.runtime.load(socket, key_address(item.line)));
        self.runtime.monitor.visited(item, key, generation);
        key
    }

    pub fn initialise(&mut self, socket: usize, object: Pointer, key: u32, link: Link) {
        self.approach(socket, object.line, false);
        self.runtime.rack.write(socket, key_address(object.line), pack(key, object.generation));
        self.runtime.rack.write(socket, link_address(object.line), pack_link(link));
        self.runtime.monitor.initialised(object.line, key, link);
    }

    fn approach(&mut self, socket: usize, line: u32, invalidating: bool) {
        if invalidating {
            self.runtime.rack.memory.flush(socket, line, Flush::Clflush);
        }
        if self.layout.self_managed && line >= self.layout.chains && self.runtime.rules().is_bi() {
            self.touched[socket].add(line);
        }
    }

    pub fn is_held_by_readers(&self, socket: usize) -> bool {
        self.setting().safeguards.wait_for_readers && self.runtime.readers_inside(socket) > 0
    }

    /// Cleans the socket's cache and publishes its clock, unless it is stalled or must wait for a reader.
    pub fn quiesce(&mut self, socket: usize) -> bool {
        if self.setting().is_stalled(socket) || self.is_held_by_readers(socket) {
            return false;
        }
        let (began_ns, touched) = (self.runtime.now_ns(socket), &mut self.touched[socket]);
        self.runtime.bi_free_object_quiescent(socket);
        self.runtime.bi_stale_object_quiescent(socket, |memory| touched.flush(memory, socket));
        self.runtime.rack.finish_quiescence(socket, began_ns);
        touched.clear();
        true
    }

    pub fn findings(&self) -> Findings {
        Findings { held_back_bytes: Some(self.runtime.held_back_bytes()), ..self.runtime.monitor.findings() }
    }

    /// Besides the rack.
    pub fn size_bytes(&self) -> usize {
        let queued = self.runtime.queues.iter().map(|queue| queue.len()).sum::<usize>();
        let listed = self.runtime.unflushed.iter().map(|lines| lines.lines().len()).sum::<usize>();
        self.runtime.monitor.size_bytes() + size_of_val(&self.turns[..]) + 16 * queued + 4 * listed
    }
}
