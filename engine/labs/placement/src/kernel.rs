//! The operating system as a policy meets it: what it can observe, what it can do, and what each act
//! costs. The workload is out of reach from here, so no policy can see the future.

use crate::memory::{Home, Memory, NodeSet};
use numalab_base::{Problem, Random, Result, prose};
use numalab_lab::{EventSource, RunEvent};
use numalab_model::machine::Machine;
use numalab_model::traffic::network::Network;
use numalab_model::traffic::tally::Tally;
use numalab_model::workload::layout::Layout;
use std::rc::Rc;

/// Linux's `NR_MAX_BATCHED_MIGRATION`.
const PAGES_PER_BATCH: f64 = 512.0;

/// A thread's access to a page, as a fault or a sample reports it.
#[derive(Debug, Clone, Copy)]
pub struct Access {
    pub page: usize,
    pub thread: usize,
    /// Where the thread runs.
    pub node: usize,
    pub write: bool,
    pub time_s: f64,
}

/// Where a policy wants a new page: the first node with room, going outwards from `near`.
#[derive(Debug, Clone, Copy)]
pub struct Wish {
    pub near: usize,
    pub among: NodeSet,
    /// Never leave `among`, even when it is full.
    pub strict: bool,
    pub rule: &'static str,
}

/// Who does the work of moving a page.
#[derive(Debug, Clone, Copy)]
pub enum Mover {
    /// One page at a time, while the thread waits in its fault.
    Thread(usize),
    /// In batches, in the background.
    Daemon,
}

/// Counts of real pages, faults and threads.
#[derive(Debug, Clone, Copy, Default)]
pub struct Actions {
    pub migrations: f64,
    pub replications: f64,
    pub collapses: f64,
    pub hint_faults: f64,
    pub thread_moves: f64,
}

#[derive(Debug, Clone)]
pub struct Kernel {
    pub machine: Rc<Machine>,
    pub layout: Rc<Layout>,
    pub memory: Memory,
    pub now_s: f64,
    pub random: Random,
    /// Hardware counters since the start. A fault trace has none.
    pub counters: Option<Tally>,
    /// Set by the policy: cycles between samples on each core, or none for no sampling.
    pub sample_period_cycles: Option<f64>,
    /// When each page was last seen in use, as the accessed bits tell. Empty unless the policy fills it.
    pub last_used_s: Vec<f32>,
    pub(super) network: Network,
    pub(super) thread_nodes: Vec<Option<usize>>,
    /// Kernel time that each thread has yet to spend.
    pub(super) debts_s: Vec<f64>,
    pub(super) daemon_s: f64,
    /// By process: the flushes of its TLBs that its threads have yet to be charged for.
    shootdowns: Vec<f64>,
    /// When each page was marked for a hint fault. Empty until the first is.
    pub(super) marked_s: Vec<Option<f32>>,
    pub(super) actions: Actions,
    pub(super) events: Vec<RunEvent>,
    /// The one page whose history is being written, and that history.
    pub(super) watched: Option<(usize, Vec<RunEvent>)>,
}

impl Kernel {
    pub(super) fn new(machine: Rc<Machine>, layout: Rc<Layout>, seed: u64) -> Self {
        Self {
            memory: Memory::new(&machine, layout.clone()),
            now_s: 0.0,
            random: Random::new(seed, "policy"),
            counters: Some(Tally::new(&machine)),
            sample_period_cycles: None,
            last_used_s: Vec::new(),
            network: Network::new(&machine),
            thread_nodes: vec![None; layout.threads.len()],
            debts_s: vec![0.0; layout.threads.len()],
            daemon_s: 0.0,
            shootdowns: vec![0.0; layout.processes.len()],
            marked_s: Vec::new(),
            actions: Actions::default(),
            events: Vec::new(),
            watched: None,
            machine,
            layout,
        }
    }

    pub fn id(&self, node: usize) -> u32 {
        self.machine.nodes[node].id
    }

    /// None until a trace first shows the thread.
    pub fn thread_node(&self, thread: usize) -> Option<usize> {
        self.thread_nodes[thread]
    }

    pub(crate) fn node_for(&self, page: usize, wish: &Wish) -> Option<usize> {
        let mut roomy = self
            .machine
            .spill_order(wish.near)
            .iter()
            .copied()
            .filter(|&node| self.memory.has_room(node, page));
        roomy
            .clone()
            .find(|&node| wish.among.contains(node))
            .or_else(|| roomy.next().filter(|_| !wish.strict))
    }

    pub fn allocate(&mut self, touch: &Access, wish: &Wish) -> Result<()> {
        let Some(node) = self.node_for(touch.page, wish) else {
            let allowed =
                self.machine.memory_nodes().filter(|&node| !wish.strict || wish.among.contains(node));
            let (nodes, region) =
                (prose::nodes(&self.machine.ids(allowed)), &self.layout.region_of(touch.page).name);
            return Err(Problem::new(format!("Does not fit: there is no room for “{region}” on {nodes}.")));
        };
        self.memory.set(touch.page, Home::On(node as u8));
        self.note(touch.page, |kernel| {
            let toucher = format!(
                "{} touched it first, from node {}.",
                kernel.layout.threads[touch.thread].name,
                kernel.id(touch.node)
            );
            let wanted =
                kernel.machine.spill_order(wish.near).iter().find(|&&node| wish.among.contains(node));
            match wanted.filter(|&&wanted| wanted != node) {
                Some(&full) => (
                    format!("Spilled to node {}", kernel.id(node)),
                    format!(
                        "{toucher} Node {} was full, and this was the nearest with room.",
                        kernel.id(full)
                    ),
                ),
                None => (format!("Placed on node {}", kernel.id(node)), format!("{toucher} {}", wish.rule)),
            }
        });
        Ok(())
    }

    /// Fails, at no cost, when the target has no room.
    pub fn migrate(&mut self, page: usize, to: usize, mover: Mover, reason: impl FnOnce() -> String) -> bool {
        let Some(from) = self.memory.home(page).filter(|&from| from != to) else { return false };
        if !self.memory.has_room(to, page) {
            self.note(page, |kernel| {
                (
                    format!("Stayed on node {}", kernel.id(from)),
                    format!("Node {} had no room for it.", kernel.id(to)),
                )
            });
            return false;
        }
        self.memory.set(page, Home::On(to as u8));
        let count = self.pay_for_copy(page, from, to, mover);
        self.actions.migrations += count;
        let is_batched = matches!(mover, Mover::Daemon) && !self.layout.pages[page].is_huge();
        self.shootdowns[self.layout.region_of(page).process] +=
            count / if is_batched { PAGES_PER_BATCH } else { 1.0 };
        self.note(page, |kernel| {
            (format!("Moved from node {} to node {}", kernel.id(from), kernel.id(to)), reason())
        });
        true
    }

    /// Copies a page to those of `nodes` that have room and no copy yet, and returns how many did.
    pub fn replicate(&mut self, page: usize, nodes: NodeSet, reason: impl FnOnce() -> String) -> usize {
        let Some(home) = self.memory.home(page) else { return 0 };
        let wanted =
            |&node: &usize| self.memory.server(page, node) != Some(node) && self.memory.has_room(node, page);
        let targets: NodeSet = nodes.iter().filter(wanted).collect();
        for node in targets.iter() {
            self.memory.add_copy(page, node);
            self.actions.replications += self.pay_for_copy(page, home, node, Mover::Daemon);
        }
        if targets.count() > 0 {
            self.note(page, |kernel| {
                (format!("Copied to {}", prose::nodes(&kernel.machine.ids(targets.iter()))), reason())
            });
        }
        targets.count()
    }

    /// A write to a replicated page keeps the writer's copy and invalidates the others.
    pub(super) fn collapse(&mut self, write: &Access) {
        let Some(kept) = self.memory.server(write.page, write.node) else { return };
        let count = f64::from(self.layout.pages[write.page].count);
        self.memory.set(write.page, Home::On(kept as u8));
        self.actions.collapses += count;
        self.charge(write.thread, count * self.machine.spec.kernel.collapse_us);
        self.note(write.page, |kernel| {
            let writer = &kernel.layout.threads[write.thread].name;
            (format!("Only the copy on node {} is kept", kernel.id(kept)), format!("{writer} wrote to it."))
        });
    }

    /// Makes the next access to the page a hint fault.
    pub fn mark(&mut self, page: usize) {
        self.marked_s.resize(self.layout.pages.len(), None);
        self.marked_s[page].get_or_insert(self.now_s as f32);
    }

    /// Takes the hint fault if the page is marked, and says how long the mark had stood.
    pub(super) fn take_mark(&mut self, access: &Access) -> Option<f64> {
        let marked_s = self.marked_s.get_mut(access.page)?.take()?;
        let count = f64::from(self.layout.pages[access.page].count);
        self.actions.hint_faults += count;
        self.charge(access.thread, count * self.machine.spec.kernel.hint_fault_us);
        Some((access.time_s - f64::from(marked_s)).max(0.0))
    }

    pub fn move_thread(&mut self, thread: usize, node: usize) {
        self.thread_nodes[thread] = Some(node);
        self.actions.thread_moves += 1.0;
        self.charge(thread, self.machine.spec.kernel.thread_move_us);
    }

    pub(crate) fn charge(&mut self, thread: usize, microseconds: f64) {
        self.debts_s[thread] += microseconds / 1e6;
    }

    /// A page that moves must leave the TLB of every CPU that runs its process. The mover's own flush is part of the move.
    pub(super) fn charge_shootdowns(&mut self) {
        let (layout, each_us) = (self.layout.clone(), self.machine.spec.kernel.shootdown_us);
        if self.shootdowns.iter().all(|&count| count == 0.0) {
            return;
        }
        let threads = self.threads_by_process();
        for (thread, own) in layout.threads.iter().enumerate().filter(|(_, own)| threads[own.process] > 1) {
            if self.thread_nodes[thread].is_some() {
                self.charge(
                    thread,
                    self.shootdowns[own.process] * each_us * (1.0 - 1.0 / threads[own.process] as f64),
                );
            }
        }
        self.shootdowns.fill(0.0);
    }

    pub(crate) fn threads_by_process(&self) -> Vec<usize> {
        let mut counts = vec![0; self.layout.processes.len()];
        self.layout.threads.iter().for_each(|thread| counts[thread.process] += 1);
        counts
    }

    /// Marks the timeline.
    pub fn announce(&mut self, title: String, reason: String) {
        self.event(EventSource::Policy, title, reason);
    }

    pub(super) fn event(&mut self, source: EventSource, title: String, reason: String) {
        self.events.push(RunEvent { time_s: self.now_s, source, title, reason });
    }

    /// Adds a title and a reason to a page's history. They are written only when someone asks for it.
    pub fn note(&mut self, page: usize, write: impl FnOnce(&Self) -> (String, String)) {
        if self.watched.as_ref().is_some_and(|(watched, _)| *watched == page) {
            let (title, reason) = write(self);
            let step = RunEvent { time_s: self.now_s, source: EventSource::Policy, title, reason };
            self.watched.iter_mut().for_each(|(_, steps)| steps.push(step.clone()));
        }
    }

    /// Undoes what only the outgoing policy kept up.
    pub(super) fn forget_policy(&mut self) {
        for page in 0..self.layout.pages.len() {
            if self.memory.copies(page).count() > 0 {
                self.memory.drop_copies(page);
                self.note(page, |_| ("Copies dropped".into(), "The new policy keeps none.".into()));
            }
        }
        (self.sample_period_cycles, self.marked_s, self.last_used_s) = (None, Vec::new(), Vec::new());
    }

    /// Returns the number of real pages copied.
    fn pay_for_copy(&mut self, page: usize, from: usize, to: usize, mover: Mover) -> f64 {
        let (page, costs) = (self.layout.pages[page], &self.machine.spec.kernel);
        let each_us = match mover {
            _ if page.is_huge() => costs.huge_migrate_us,
            Mover::Thread(_) => costs.migrate_us,
            Mover::Daemon => costs.batched_migrate_us,
        };
        let count = f64::from(page.count);
        match mover {
            Mover::Thread(thread) => self.charge(thread, count * each_us),
            Mover::Daemon => self.daemon_s += count * each_us / 1e6,
        }
        self.network.copy(&self.machine, from, to, page.bytes() as f64);
        count
    }
}
