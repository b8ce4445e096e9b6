//! Checks a machine's spec and derives what the model needs from it.

use super::cpus::Cpu;
use super::origin::Origin;
use super::spec::{GIB, MachineSpec};
use super::topology::is_square;
use super::{LINE_BYTES, Link, Machine, Node, cpu_list, index_of, infer, routes};
use numalab_base::{Order, Problem, Result, limits};
use std::collections::BTreeSet;

impl Machine {
    pub fn new(spec: MachineSpec) -> Result<Self> {
        spec.cpu.as_deref().map(Cpu::asked_for).transpose().map_err(|problem| problem.under("cpu"))?;
        let (mut nodes, given) = nodes_in_sockets(&spec)?;
        for (at, device) in spec.devices.iter().enumerate() {
            let node = device.node.map(|id| index_of(&nodes, id)).transpose();
            node.map_err(|problem| problem.under(&format!("devices.{at}.node")))?;
        }
        let measured =
            spec.latencies_ns.as_ref().map(|rows| sorted(rows, &nodes, "latencies_ns")).transpose()?;
        if measured.iter().flatten().flatten().any(|&ns| ns != 0.0 && !(1.0..=1e6).contains(&ns)) {
            return Err(Problem::at_key("latencies_ns", "a latency must be 0, or from 1 to 1,000,000 ns"));
        }
        let links_inferred = spec.links.is_empty() && nodes.len() > 1;
        let from_distances = given.as_ref().filter(|_| links_inferred);
        let links =
            if links_inferred { infer::links(&nodes, &spec, from_distances) } else { links(&spec, &nodes)? };
        let routes = routes::shortest(&nodes, &links)?;
        if spec.nodes.iter().all(|node| node.socket.is_none()) {
            infer::number_sockets(&mut nodes);
        }
        let mut machine = Self {
            spec,
            nodes,
            links,
            links_inferred,
            has_directory: false,
            distances: Vec::new(),
            routes,
            idle_ns: Vec::new(),
            spill_orders: Vec::new(),
        };
        let count = machine.nodes.len();
        let pairs = (0..count).flat_map(|from| (0..count).map(move |home| (from, home)));
        let idle_ns = |(from, home): (usize, usize)| {
            let measured = measured.as_ref().map(|rows| rows[from][home]).filter(|&ns| ns > 0.0);
            let stated = measured.unwrap_or_else(|| machine.stated_ns(from, home, from_distances));
            stated.max(machine.one_line_ns(from, home))
        };
        machine.idle_ns = pairs.map(idle_ns).collect();
        for node in 0..count {
            machine.nodes[node].package = machine.package_of(node);
        }
        machine.distances = given.unwrap_or_else(|| machine.distances_from_latency());
        machine.has_directory =
            machine.spec.memory.directory.unwrap_or_else(|| infer::has_directory(&machine));
        machine.spill_orders = routes::spill_orders(&machine.nodes, &machine.distances);
        Ok(machine)
    }

    fn package_of(&self, node: usize) -> usize {
        let nearest =
            self.cpu_nodes().min_by(|&a, &b| self.idle_ns(a, node).total_cmp(&self.idle_ns(b, node)));
        let host = &self.nodes[nearest.filter(|_| self.nodes[node].cpus.is_empty()).unwrap_or(node)];
        let is_alike = |&other: &usize| {
            (self.nodes[other].server, self.nodes[other].socket) == (host.server, host.socket)
        };
        self.cpu_nodes().find(is_alike).unwrap_or(node)
    }

    fn stated_ns(&self, from: usize, home: usize, distances: Option<&Vec<Vec<u32>>>) -> f64 {
        let wires = match distances {
            Some(distances) => infer::extra_ns(&self.spec, distances[from][home]),
            None => self.route(from, home).map(|link| self.links[link].latency_ns).sum(),
        };
        self.nodes[home].latency_ns + wires
    }

    /// A very narrow link or controller takes longer to pass one line than its stated latency.
    fn one_line_ns(&self, from: usize, home: usize) -> f64 {
        let links: f64 =
            self.route(home, from).map(|link| LINE_BYTES / self.links[link].bandwidth_gbps).sum();
        links + self.nodes[home].service_ns
    }

    fn distances_from_latency(&self) -> Vec<Vec<u32>> {
        let distance = |from: usize, home: usize| {
            let relative = (10.0 * self.idle_ns(from, home) / self.spec.memory.latency_ns).round() as u32;
            if from == home { 10 } else { relative.max(11) }
        };
        let all = 0..self.nodes.len();
        all.clone().map(|from| all.clone().map(|home| distance(from, home)).collect()).collect()
    }
}

type Distances = Vec<Vec<u32>>;

/// By ascending id, with the spec's distances in that order.
pub(super) fn nodes_in_sockets(spec: &MachineSpec) -> Result<(Vec<Node>, Option<Distances>)> {
    let mut nodes = nodes(spec)?;
    let distances = spec.distances.as_ref().map(|rows| sorted(rows, &nodes, "distances")).transpose()?;
    if let Some(distances) = distances.as_ref().filter(|_| spec.links.is_empty()) {
        infer::sockets(&mut nodes, spec, distances);
    }
    infer::limit_sockets(&mut nodes, spec);
    Ok((nodes, distances))
}

fn nodes(spec: &MachineSpec) -> Result<Vec<Node>> {
    let mut nodes: Vec<Node> = Vec::new();
    let mut all_cpus = BTreeSet::new();
    for (index, node) in spec.nodes.iter().enumerate() {
        let refuse =
            |key: &str, message: String| Err(Problem::at_key(format!("nodes.{index}.{key}"), message));
        let cpus =
            cpu_list::parse(&node.cpus).map_err(|problem| problem.under(&format!("nodes.{index}.cpus")))?;
        if nodes.iter().any(|other| other.id == node.id) {
            return refuse("id", format!("node {} is listed twice", node.id));
        }
        if let Some(cpu) = cpus.iter().find(|&&cpu| !all_cpus.insert(cpu)) {
            return refuse("cpus", format!("CPU {cpu} is already on another node"));
        }
        if all_cpus.len() > limits::CPUS {
            return refuse("cpus", format!("the machine has more than {} CPUs", limits::CPUS));
        }
        let used_gib = node.used_gib.unwrap_or(0.0);
        if used_gib > node.memory_gib {
            return refuse("used_gib", format!("the node has only {} GiB", node.memory_gib));
        }
        let slow_gbps = spec.memory.slow_bandwidth_gbps.filter(|_| cpus.is_empty());
        let bandwidth_gbps = node.bandwidth_gbps.or(slow_gbps).unwrap_or(spec.memory.bandwidth_gbps);
        nodes.push(Node {
            write_cost: if cpus.is_empty() { spec.memory.slow_write_cost } else { spec.memory.write_cost },
            package: index,
            id: node.id,
            spec_index: index,
            cpus,
            memory_bytes: (node.memory_gib * GIB) as u64,
            reserved_bytes: (used_gib * GIB) as u64,
            socket: node.socket.unwrap_or(node.id),
            server: node.server.unwrap_or(0),
            latency_ns: node.latency_ns.unwrap_or(spec.memory.latency_ns),
            bandwidth_gbps,
            service_ns: spec.memory.queue_ns.max(LINE_BYTES / bandwidth_gbps),
        });
    }
    if all_cpus.is_empty() {
        return Err(Problem::at_key("nodes", "no node has CPUs"));
    }
    if nodes.iter().all(|node| node.memory_bytes == 0) {
        return Err(Problem::at_key("nodes", "no node has memory"));
    }
    nodes.order_by_key(|node| node.id);
    Ok(nodes)
}

/// A table in the spec's order of nodes, in the machine's.
fn sorted<T: Copy>(rows: &[Vec<T>], nodes: &[Node], key: &str) -> Result<Vec<Vec<T>>> {
    let count = nodes.len();
    if !is_square(rows, count) {
        return Err(Problem::at_key(
            key,
            format!("{count} nodes need {count} rows of {count} {}", key.trim_end_matches("_ns")),
        ));
    }
    Ok(nodes
        .iter()
        .map(|from| nodes.iter().map(|to| rows[from.spec_index][to.spec_index]).collect())
        .collect())
}

fn links(spec: &MachineSpec, nodes: &[Node]) -> Result<Vec<Link>> {
    let mut links = Vec::new();
    let mut joined = BTreeSet::new();
    for (index, link) in spec.links.iter().enumerate() {
        let end =
            |id, key| index_of(nodes, id).map_err(|problem| problem.under(&format!("links.{index}.{key}")));
        let (from, to) = (end(link.from, "from")?, end(link.to, "to")?);
        if from == to || !joined.insert((from.min(to), from.max(to))) {
            let message = if from == to {
                "a link needs two different nodes"
            } else {
                "these nodes are already linked"
            };
            return Err(Problem::at_key(format!("links.{index}.to"), message));
        }
        let latency_ns = link.latency_ns.unwrap_or(spec.interconnect.latency_ns);
        // A measurement that gave only a lower bound yields to what the CPU's family has.
        let is_bound = spec.cpu.is_some() && spec.origin("links.bandwidth_gbps") == Origin::Inferred;
        let joins_sockets = nodes[from].socket != nodes[to].socket
            && [from, to].iter().all(|&end| !nodes[end].cpus.is_empty());
        let least = if is_bound && joins_sockets { spec.interconnect.bandwidth_gbps } else { 0.0 };
        let there = link.bandwidth_gbps.unwrap_or(spec.interconnect.bandwidth_gbps).max(least);
        let back = link.return_bandwidth_gbps.unwrap_or(there).max(least);
        links.push(Link { from, to, latency_ns, bandwidth_gbps: there });
        links.push(Link { from: to, to: from, latency_ns, bandwidth_gbps: back });
    }
    Ok(links)
}
