//! One operation under way, run a line at a time.

use super::chains::Chains;
use super::code::{Line, Operation, Verb};
use super::words::{Link, Pointer, TEXT};

#[derive(Debug, Clone, Copy, Hash)]
pub struct Call {
    pub operation: Operation,
    pub thread: usize,
    /// Where it runs.
    pub socket: usize,
    /// The one that runs next; none once it is over.
    pub line: Option<Line>,
    /// A reader's place, or what comes before a writer's.
    pub p: Link,
    /// What `p` linked to when the writer looked.
    pub successor: Link,
    /// The writer's item of that key, and what it linked to.
    pub x: Link,
    pub after_x: Link,
    /// The new object.
    pub n: Link,
    /// What the reader last read.
    pub key_read: Option<u32>,
    pub is_retrying: bool,
    visits: u32,
}

/// Why a line cannot run yet.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Obstacle {
    /// It is this thread's turn.
    Turn(usize),
    FullHeap,
    HeldBack,
}

impl Call {
    pub fn new(operation: Operation, thread: usize, socket: usize) -> Self {
        Self {
            operation,
            thread,
            socket,
            line: Some(operation.verb.lines()[0]),
            p: None,
            successor: None,
            x: None,
            after_x: None,
            n: None,
            key_read: None,
            is_retrying: false,
            visits: 0,
        }
    }

    fn chain(&self, chains: &Chains) -> usize {
        chains.layout.chain_of(self.operation.key) as usize
    }

    pub fn obstacle(&self, chains: &Chains) -> Option<Obstacle> {
        let runtime = &chains.runtime;
        match self.line? {
            Line::Enter if runtime.rules().takes_turns(self.operation.updates()) => {
                chains.turns[self.chain(chains)].map(Obstacle::Turn)
            }
            Line::Alloc if !runtime.can_alloc() => Some(Obstacle::FullHeap),
            Line::AwaitReclaim if !runtime.queues[self.socket].is_empty() => {
                (runtime.reusable(self.socket) == 0).then_some(Obstacle::HeldBack)
            }
            _ => None,
        }
    }

    /// Runs the next line, to which there is no obstacle.
    pub fn step(&mut self, chains: &mut Chains) {
        let Some(line) = self.line else { return };
        let (socket, Operation { verb, key }) = (self.socket, self.operation);
        self.line = verb.lines().iter().copied().skip_while(|&other| other != line).nth(1);
        match (line, self.n, self.x) {
            (Line::Enter, ..) => self.enter(chains),
            (Line::ReadHead, ..) => {
                chains.runtime.monitor.lookup_began(self.thread, key);
                self.begin_walk(chains);
            }
            (Line::Walk, ..) => self.walk(chains),
            (Line::Retry, ..) if chains.runtime.rules().retries_lookups() && !self.is_retrying => {
                self.is_retrying = true;
                self.begin_walk(chains);
            }
            (Line::Retry, ..) => chains.runtime.monitor.lookup_ended(self.thread, false, false),
            (Line::Lookup, ..) => self.look_up(chains),
            (Line::Alloc, ..) => {
                let tracked = verb != Verb::Reuse && !chains.layout.self_managed;
                self.n = chains.runtime.bi_alloc(socket, tracked);
            }
            (Line::Initialise, Some(n), _) => chains.initialise(socket, n, key, self.rest()),
            (Line::WriteBack, Some(n), _) if chains.runtime.rules().writes_back_contents() => {
                chains.runtime.write_back(socket, n.line);
            }
            (Line::Assign, ..) => self.assign(chains),
            (Line::Free, _, Some(x)) => chains.runtime.bi_free(socket, x.line),
            (Line::Exit, ..) => self.exit(chains),
            (Line::Reclaim | Line::AwaitReclaim, ..) => chains.runtime.bi_reclaim(socket),
            (Line::WriteText, Some(n), _) => {
                chains.initialise(socket, n, TEXT, None);
                if chains.runtime.rules().needs_write_back() {
                    chains.runtime.write_back(socket, n.line);
                }
            }
            (Line::FreeText, Some(n), _) => chains.runtime.free_private(socket, n.line),
            _ => {}
        }
    }

    /// What is to follow the update in the chain.
    pub fn rest(&self) -> Link {
        if self.x.is_some() { self.after_x } else { self.successor }
    }

    fn enter(&mut self, chains: &mut Chains) {
        if chains.runtime.rules().takes_turns(self.operation.updates()) {
            let chain = self.chain(chains);
            chains.turns[chain] = Some(self.thread);
        }
        self.pay_for_lock(chains);
        chains.runtime.bi_enter(self.thread, self.socket);
    }

    fn exit(&mut self, chains: &mut Chains) {
        chains.runtime.bi_exit(self.thread);
        let chain = self.chain(chains);
        chains.turns[chain].take_if(|thread| *thread == self.thread);
        self.pay_for_lock(chains);
        if chains.runtime.rules().is_on_demand() {
            chains.quiesce(self.socket);
        }
        *self = Self { line: self.line, ..Self::new(self.operation, self.thread, self.socket) };
    }

    /// Taking it and releasing it are each a trip to global memory.
    fn pay_for_lock(&self, chains: &mut Chains) {
        if chains.runtime.rules().takes_lock(self.operation.updates()) {
            let memory = &mut chains.runtime.rack.memory;
            memory.spend(self.socket, memory.costs.miss_ns);
        }
    }

    fn begin_walk(&mut self, chains: &mut Chains) {
        self.p = chains.read_head(self.socket, self.operation.key, self.is_retrying);
        (self.visits, self.key_read) = (0, None);
        self.line = Some(if self.p.is_some() { Line::Walk } else { Line::Retry });
    }

    fn walk(&mut self, chains: &mut Chains) {
        let Some(item) = self.p else { return };
        let key = chains.read_key(self.socket, item, self.is_retrying);
        (self.visits, self.key_read) = (self.visits + 1, Some(key));
        if key == self.operation.key {
            chains.runtime.monitor.lookup_ended(self.thread, true, false);
            self.line = Some(Line::Exit);
        } else if key < self.operation.key && self.visits <= chains.layout.longest_chain {
            self.p = chains.runtime.bi_dereference(self.socket, item.line);
            self.line = Some(if self.p.is_some() { Line::Walk } else { Line::Retry });
        }
    }

    fn look_up(&mut self, chains: &mut Chains) {
        let (socket, Operation { verb, key }) = (self.socket, self.operation);
        let invalidating = chains.runtime.rules().writers_invalidate();
        chains.runtime.monitor.lookup_began(self.thread, key);
        self.p = Some(Pointer { line: chains.layout.chain_of(key), generation: 0 });
        self.successor = chains.read_head(socket, key, invalidating);
        for _ in 0..=chains.layout.longest_chain {
            let Some(item) = self.successor else { break };
            let found = chains.read_key(socket, item, invalidating);
            if found > key {
                break;
            }
            let link = chains.runtime.bi_dereference(socket, item.line);
            if found == key {
                (self.x, self.after_x) = (Some(item), link);
                break;
            }
            (self.p, self.successor) = (Some(item), link);
        }
        chains.runtime.monitor.lookup_ended(self.thread, self.x.is_some(), verb == Verb::Insert);
        if self.x.is_some() == (verb == Verb::Insert) {
            self.n.take().into_iter().for_each(|n| chains.runtime.free_private(socket, n.line));
            self.line = Some(Line::Exit);
        }
    }

    fn assign(&mut self, chains: &mut Chains) {
        let (Some(p), runtime) = (self.p, &mut chains.runtime) else { return };
        let beliefs = [(p, self.successor)].into_iter().chain(self.x.map(|x| (x, self.after_x)));
        runtime.monitor.relies_on(self.operation.key, beliefs);
        runtime.bi_assign_pointer(self.socket, p.line, self.n.or(self.rest()));
        runtime.monitor.updated(self.operation.key, self.x, self.n);
    }
}
