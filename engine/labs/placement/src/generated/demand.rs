//! Turns a phase's flows and the current placement into the clients of the traffic model.

use crate::kernel::Kernel;
use numalab_model::traffic::{Client, Homes, Routing, Shares};
use numalab_model::workload::program::{Flow, Phase};
use numalab_model::workload::spec::WorkloadSpec;
use std::collections::BTreeMap;
use std::rc::Rc;

#[derive(Debug, Clone)]
pub struct Demand {
    /// One per thread.
    pub clients: Vec<Client>,
    /// Per thread, the part of its computing time per request that walks page tables.
    pub page_walk_ns: Vec<f64>,
    pub routing: Rc<Routing>,
    /// Per thread.
    pub local_shares: Vec<f64>,
    memory_version: u64,
}

impl Demand {
    pub fn new(spec: &WorkloadSpec, phase: &Phase, kernel: &Kernel) -> Self {
        let machine = &kernel.machine;
        let idle = |node: &Option<usize>| Client {
            node: node.unwrap_or(0),
            compute_ns: 0.0,
            outstanding: spec.outstanding_misses,
            active: 0.0,
            write_share: 0.0,
            homes: Homes::default(),
        };
        let mut clients: Vec<Client> = kernel.thread_nodes.iter().map(idle).collect();
        let mut page_walk_ns = vec![0.0; clients.len()];
        let compute_ns = spec.base_cpi / machine.spec.clock_ghz / phase.misses_per_instruction;
        for flow in &phase.flows {
            let walk_ns = flow.page_walks_per_miss * machine.spec.page_walk_ns;
            let mut homes_from = BTreeMap::new();
            for &(thread, share) in &flow.threads {
                let client = &mut clients[thread as usize];
                // Without copies, a flow's pages lie in the same place for everyone.
                let view = if kernel.memory.may_have_copies() { client.node } else { 0 };
                let homes = homes_from.entry(view).or_insert_with(|| homes_of(flow, kernel, view));
                match flow.threads.len() {
                    1 => client.homes.own.extend(homes.iter().map(|&(home, part)| (home, share * part))),
                    _ => client.homes.shared.push((share, homes.clone())),
                }
                client.write_share += share * flow.write_share;
                client.compute_ns += share * (compute_ns + walk_ns);
                page_walk_ns[thread as usize] += share * walk_ns;
            }
        }
        let routing = Rc::new(Routing::new(machine, &clients));
        Self {
            clients,
            page_walk_ns,
            local_shares: routing.local_shares(),
            routing,
            memory_version: kernel.memory.version(),
        }
    }

    /// Whether no page and no thread has moved since.
    pub fn is_current(&self, kernel: &Kernel) -> bool {
        self.memory_version == kernel.memory.version()
            && self.clients.iter().zip(&kernel.thread_nodes).all(|(client, node)| Some(client.node) == *node)
    }

    pub fn has_work(&self, thread: usize) -> bool {
        self.clients[thread].compute_ns > 0.0
    }
}

fn homes_of(flow: &Flow, kernel: &Kernel, from: usize) -> Rc<Shares> {
    let mut homes = vec![0.0; kernel.machine.nodes.len()];
    for &(page, share) in &flow.pages {
        if let Some(server) = kernel.memory.server(page as usize, from) {
            homes[server] += share;
        }
    }
    Homes::from_iter(homes).own.into()
}
