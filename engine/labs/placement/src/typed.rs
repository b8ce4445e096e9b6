//! Runs typed requests one at a time, each alone on the machine, with a sentence for each.

use crate::frame::{Detail, Frame};
use crate::kernel::{Access, Kernel};
use crate::memory::{Home, NodeSet};
use crate::policies::Policy;
use crate::views::ThreadView;
use numalab_base::Result;
use numalab_lab::EventSource;
use numalab_model::traffic::network::Network;
use numalab_model::traffic::{Client, Homes};
use numalab_model::workload::program::Program;
use numalab_model::workload::requests::Request;
use std::rc::Rc;

/// Request N is made at N times this, so that all variants keep step.
pub const SLOT_S: f64 = 1e-6;

#[derive(Debug, Clone)]
pub struct Typed {
    program: Rc<Program>,
    /// The first is empty, and shows the machine before any request.
    slots_done: usize,
}

impl Typed {
    pub fn new(program: Rc<Program>, kernel: &mut Kernel) -> Self {
        kernel.thread_nodes = program.start_nodes.iter().map(|&node| Some(node)).collect();
        Self { program, slots_done: 0 }
    }

    fn made(&self) -> &[Request] {
        &self.program.requests[..self.slots_done.saturating_sub(1)]
    }

    pub fn is_done(&self) -> bool {
        self.made().len() == self.program.requests.len()
    }

    pub fn progress(&self) -> f64 {
        self.made().len() as f64 / self.program.requests.len() as f64
    }

    /// The nodes whose threads have asked for the page so far.
    pub fn users(&self, kernel: &Kernel, page: usize) -> NodeSet {
        let asked = self.made().iter().filter(|request| request.page == page);
        asked.filter_map(|request| kernel.thread_node(request.thread)).collect()
    }

    pub fn advance(
        &mut self,
        kernel: &mut Kernel,
        policy: &mut dyn Policy,
        frame: &mut Frame,
        detail: &mut Detail,
    ) -> Result<()> {
        self.slots_done += 1;
        frame.traffic.time_s = SLOT_S;
        let Some(&Request { thread, page, write }) = self.made().last() else { return Ok(()) };
        let node = kernel.thread_node(thread).expect("every thread has a node from the start");
        let access = Access { page, thread, node, write, time_s: kernel.now_s };
        let is_first = kernel.memory.state(page) == Home::Unallocated;
        if is_first {
            policy.allocate(&access, None, kernel)?;
        }
        if let Some(waited_s) = kernel.take_mark(&access) {
            policy.hint_fault(&access, waited_s, kernel);
        }
        if write && kernel.memory.copies(page).count() > 0 {
            kernel.collapse(&access);
            policy.collapsed(page);
        }
        let Some(home) = kernel.memory.server(page, node) else { return Ok(()) };
        detail.threads[thread] = serve(&access, home, kernel, frame, detail);
        tell(&access, home, is_first, kernel);
        // So few requests would never meet a sampler's period, so it gets all of them.
        if kernel.sample_period_cycles.is_some() {
            policy.sample(&access, 1.0, kernel);
        }
        frame.time.kernel +=
            kernel.debts_s.iter_mut().chain([&mut kernel.daemon_s]).map(std::mem::take).sum::<f64>();
        Ok(())
    }
}

fn serve(
    access: &Access,
    home: usize,
    kernel: &Kernel,
    frame: &mut Frame,
    detail: &mut Detail,
) -> ThreadView {
    let machine = &kernel.machine;
    let clients = [Client {
        node: access.node,
        compute_ns: 0.0,
        outstanding: 1.0,
        active: 1.0,
        write_share: u8::from(access.write).into(),
        homes: Homes::on(home),
    }];
    // A network of its own, in which the request meets no other.
    let solution = Network::new(machine).solve(machine, &clients, SLOT_S * 1e9);
    frame.add_requests(machine, &solution, &[1.0], detail);
    frame.traffic.add_load(machine, &solution, &[1.0], SLOT_S);
    ThreadView {
        latency_ns: Some(solution.latency_ns[0]),
        local_pct: Some(100.0 * f64::from(home == access.node)),
        requests_per_s: 1.0 / SLOT_S,
        ..ThreadView::default()
    }
}

fn tell(access: &Access, home: usize, is_first: bool, kernel: &mut Kernel) {
    let Access { page, thread, node, write, .. } = *access;
    let title = format!(
        "Thread {thread} {} page {page}: {}, {:.0} ns",
        if write { "writes" } else { "reads" },
        if home == node { "local" } else { "remote" },
        kernel.machine.idle_ns(node, home)
    );
    let lies = if is_first { "This first touch puts it on" } else { "It is on" };
    let reason = match home == node {
        true => format!("{lies} node {}, where the thread runs.", kernel.id(home)),
        false => format!("{lies} node {}, and the thread runs on node {}.", kernel.id(home), kernel.id(node)),
    };
    kernel.event(EventSource::Workload, title, reason);
}
