//! A layout's speed, from the traffic model. The threads of a crew on one node are one client of it.

use super::layout::{Layout, Settled};
use numalab_model::machine::{LINE_BYTES, Machine};
use numalab_model::traffic::network::{Network, Solution};
use numalab_model::traffic::stations::{Loads, capacities};
use numalab_model::traffic::teamwork::{Member, Team, Teamwork};
use numalab_model::traffic::{Client, Routing};
use numalab_model::workload::spec::Order;
use std::rc::Rc;

/// In flight for a thread that reads in order. Prefetchers run far ahead, so a known CPU's own limit is lower.
pub const STREAMING_MISSES: f64 = 48.0;
const PAGE_BYTES: f64 = 4096.0;

/// One unit of work, such as a token or a sweep. The amounts are those of all threads together, however many they are.
#[derive(Clone)]
pub struct Pace {
    /// What a unit each second is in the workload's own unit of speed.
    pub worth: f64,
    /// The same under every option, so that the lab sees the same work in each.
    pub instructions: f64,
    pub cycles: f64,
    /// Of cache lines, from memory.
    pub misses: f64,
    pub outstanding: f64,
    pub write_share: f64,
    pub order: Order,
    /// Every thread meets each of them.
    pub barriers: f64,
    /// Time in which no thread reads memory: at the barriers, and while a GPU works.
    pub waiting_ns: f64,
    pub gpu_ns: f64,
    pub shared_writes_pki: f64,
    pub shared_lines: u32,
}

/// What the model says of one layout.
pub struct Reading {
    pub speed: f64,
    /// The share of requests that leave their socket, and that leave their node.
    pub crossing_share: f64,
    pub remote_share: f64,
    /// While memory is read: how busy each controller is, and then each link.
    pub busy: Vec<f64>,
    pub gbps: f64,
    /// Shares of the time.
    pub waiting_share: f64,
    pub gpu_share: f64,
}

impl Pace {
    /// Threads that compute and miss, and never wait for each other.
    pub fn new(instructions: f64, cycles: f64, misses: f64, outstanding: f64) -> Self {
        Self {
            worth: 1.0,
            instructions,
            cycles,
            misses,
            outstanding,
            write_share: 0.0,
            order: Order::Sequential,
            barriers: 0.0,
            waiting_ns: 0.0,
            gpu_ns: 0.0,
            shared_writes_pki: 0.0,
            shared_lines: 1,
        }
    }

    /// In a billion instructions of one thread.
    pub fn barriers_per_billion(&self, threads: u32) -> f64 {
        1e9 * self.barriers * f64::from(threads) / self.instructions
    }
}

pub fn read(machine: &Machine, layout: &Layout, settled: &Settled, pace: &Pace) -> Reading {
    let walks = if pace.order == Order::Random { 1.0 } else { LINE_BYTES / PAGE_BYTES };
    let compute_ns = pace.cycles / pace.misses / machine.spec.clock_ghz + walks * machine.spec.page_walk_ns;
    let (mut clients, mut programs) = (Vec::new(), Vec::<Vec<Member>>::new());
    for (crew, homes) in layout.crews.iter().zip(&settled.homes) {
        if programs.is_empty() || !layout.is_one_program {
            programs.push(Vec::new());
        }
        for (&(node, threads), homes) in crew.seats.iter().zip(homes) {
            let (threads, misses_per_instruction) = (f64::from(threads), pace.misses / pace.instructions);
            let member = Member { client: clients.len(), threads, misses_per_instruction };
            programs.last_mut().expect("a program was started").push(member);
            let (outstanding, write_share, homes) =
                (pace.outstanding, pace.write_share, homes.iter().copied().collect());
            clients.push(Client { node, compute_ns, outstanding, active: threads, write_share, homes });
        }
    }
    let work =
        Teamwork::new(pace.barriers_per_billion(layout.threads()), pace.shared_writes_pki, pace.shared_lines);
    let teams =
        programs.into_iter().filter_map(|members| Team::new(work, machine, members.into_iter(), &clients));
    let routing = Rc::new(Routing::new(machine, &clients));
    let Solution { rates, routing, .. } =
        Network::new(machine).solve_routed(machine, routing, &clients, &Vec::from_iter(teams), 1.0);

    let rate: f64 = rates.iter().sum();
    let share_where = |is_counted: &dyn Fn(usize, usize) -> bool| {
        let of_client = |(client, own_rate): (&Client, &f64)| {
            own_rate * client.homes.share_where(|home| is_counted(client.node, home))
        };
        clients.iter().zip(&rates).map(of_client).sum::<f64>() / rate
    };
    let loads = Loads::new(machine, &routing, &rates).as_reads(machine, 1.0);
    let unit_ns = pace.misses / rate + pace.waiting_ns + pace.gpu_ns;
    Reading {
        speed: pace.worth * 1e9 / unit_ns,
        crossing_share: share_where(&|node, home| machine.crosses_sockets(node, home)),
        remote_share: share_where(&|node, home| node != home),
        busy: loads.iter().zip(capacities(machine)).map(|(load, most)| (load / most).min(1.0)).collect(),
        gbps: rate * LINE_BYTES,
        waiting_share: pace.waiting_ns / unit_ns,
        gpu_share: pace.gpu_ns / unit_ns,
    }
}
