//! What one epoch, or any run of epochs, adds up to.

use crate::views::ThreadView;
use numalab_base::ratio;
use numalab_lab::{RunEvent, playback};
use numalab_model::machine::Machine;
use numalab_model::traffic::network::Solution;
use numalab_model::traffic::tally::Tally;

/// A merged frame keeps no more events than this.
const EVENTS: usize = 16;

#[derive(Debug, Clone)]
pub struct Frame {
    pub traffic: Tally,
    pub time: ThreadTime,
    pub instructions: f64,
    pub cycles: f64,
    /// For a trace: latency summed over requests, at the two ends of the range of loads.
    pub latency_range_ns: [f64; 2],
    /// For a trace: requests to pages whose node is unknown.
    pub unplaced_requests: f64,
    pub events: Vec<RunEvent>,
    /// These three are as they stand at the frame's end.
    pub used_bytes: Vec<u64>,
    pub progress: f64,
    pub migrations: f64,
}

/// Seconds, summed over threads.
#[derive(Debug, Clone, Copy, Default)]
pub struct ThreadTime {
    pub computing: f64,
    pub page_walks: f64,
    /// Waiting for memory that would have taken this long when idle.
    pub distance: f64,
    pub queues: f64,
    pub kernel: f64,
    /// In a replay: waiting for a CPU, because the policy has put more threads on a node than it has CPUs.
    pub crowding: f64,
    /// Waiting for a CPU or for other threads.
    pub idle: f64,
}

impl ThreadTime {
    pub fn stall(&self) -> f64 {
        self.distance + self.queues + self.kernel + self.crowding
    }

    pub fn running(&self) -> f64 {
        self.computing + self.page_walks + self.stall()
    }
}

/// The latest epoch in detail (for a fault trace, all so far), which close-ups show and frames leave out.
#[derive(Debug, Clone, Default)]
pub struct Detail {
    /// Requests, by asking node and serving node.
    pub matrix: Vec<f64>,
    /// Per thread; the close-up adds names and nodes.
    pub threads: Vec<ThreadView>,
    pub span_s: f64,
}

impl Detail {
    /// Averages a later epoch in. Faults are too rare for one epoch to show anything.
    pub fn extend(&mut self, later: Self) {
        let (before_s, span_s) = (self.span_s, self.span_s + later.span_s);
        self.matrix.resize(later.matrix.len(), 0.0);
        self.matrix.iter_mut().zip(later.matrix).for_each(|(total, more)| *total += more);
        self.threads.resize(later.threads.len(), ThreadView::default());
        for (thread, more) in self.threads.iter_mut().zip(later.threads) {
            let (old, new) = (thread.requests_per_s * before_s, more.requests_per_s * later.span_s);
            thread.local_pct =
                ratio(old * thread.local_pct.unwrap_or(0.0) + new * more.local_pct.unwrap_or(0.0), old + new);
            thread.requests_per_s = ratio(old + new, span_s).unwrap_or(0.0);
        }
        self.span_s = span_s;
    }
}

impl Frame {
    pub fn new(machine: &Machine) -> Self {
        Self {
            traffic: Tally::new(machine),
            time: ThreadTime::default(),
            instructions: 0.0,
            cycles: 0.0,
            latency_range_ns: [0.0; 2],
            unplaced_requests: 0.0,
            events: Vec::new(),
            used_bytes: vec![0; machine.nodes.len()],
            progress: 0.0,
            migrations: 0.0,
        }
    }

    /// Counts each client's `requests` and the time that it waited for them.
    pub fn add_requests(
        &mut self,
        machine: &Machine,
        solution: &Solution,
        requests: &[f64],
        detail: &mut Detail,
    ) {
        let passed = self.traffic.count(machine, &solution.routing, requests, &mut detail.matrix);
        self.traffic.add_waits(solution, requests, &passed);
        for (index, requests) in requests.iter().enumerate() {
            let seconds_per_ns = requests / solution.in_flight[index] / 1e9;
            self.time.distance += seconds_per_ns * solution.idle_ns[index];
            self.time.queues += seconds_per_ns * (solution.latency_ns[index] - solution.idle_ns[index]);
        }
    }
}

impl playback::Frame for Frame {
    fn merge(&mut self, later: &Self) {
        self.traffic.merge(&later.traffic);
        self.time.computing += later.time.computing;
        self.time.page_walks += later.time.page_walks;
        self.time.distance += later.time.distance;
        self.time.queues += later.time.queues;
        self.time.kernel += later.time.kernel;
        self.time.crowding += later.time.crowding;
        self.time.idle += later.time.idle;
        self.instructions += later.instructions;
        self.cycles += later.cycles;
        self.latency_range_ns = [0, 1].map(|end| self.latency_range_ns[end] + later.latency_range_ns[end]);
        self.unplaced_requests += later.unplaced_requests;
        self.events.extend(later.events.iter().take(EVENTS.saturating_sub(self.events.len())).cloned());
        self.used_bytes.clone_from(&later.used_bytes);
        (self.progress, self.migrations) = (later.progress, later.migrations);
    }

    fn value_count(&self) -> usize {
        4 * self.traffic.stations.len() + self.used_bytes.len()
    }
}
