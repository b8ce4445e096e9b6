//! A machine's speeds for people to read, each with its origin.

use super::origin::Origin;
use super::{Machine, calibrate};
use serde::Serialize;

/// One speed. Where nodes or links differ, it is a range.
#[derive(Debug, Clone, PartialEq, Serialize, ts_rs::TS)]
pub struct SpeedFigure {
    /// A key of the machine, or a name of the same kind.
    pub key: &'static str,
    pub label: &'static str,
    pub unit: &'static str,
    pub least: f64,
    pub most: f64,
    pub origin: Origin,
}

/// Of one node or link.
#[derive(Debug, Clone, Copy, Serialize, ts_rs::TS)]
pub struct Origins {
    pub latency: Origin,
    pub bandwidth: Origin,
}

impl Machine {
    fn origin_of(&self, own: Option<f64>, own_key: &str, shared_key: &str) -> Origin {
        self.spec.origin(if own.is_some() { own_key } else { shared_key })
    }

    pub fn node_origins(&self, node: usize) -> Origins {
        let (spec, node) = (&self.spec.nodes[self.nodes[node].spec_index], &self.nodes[node]);
        let is_slow = node.cpus.is_empty() && self.spec.memory.slow_bandwidth_gbps.is_some();
        let shared = if is_slow { "memory.slow_bandwidth_gbps" } else { "memory.bandwidth_gbps" };
        let latency = self.origin_of(spec.latency_ns, "nodes.latency_ns", "memory.latency_ns");
        Origins {
            // The table of CPUs knows nothing of expanders.
            latency: if node.cpus.is_empty() && latency.is_typical() { Origin::Assumed } else { latency },
            bandwidth: self.origin_of(spec.bandwidth_gbps, "nodes.bandwidth_gbps", shared),
        }
    }

    pub fn link_origins(&self, index: usize) -> Origins {
        let (link, spec) = (&self.links[index], self.spec.links.get(index / 2));
        let own = spec
            .and_then(|spec| spec.return_bandwidth_gbps.filter(|_| index % 2 == 1).or(spec.bandwidth_gbps));
        let latency_ns = spec.and_then(|spec| spec.latency_ns);
        let latency = self.origin_of(latency_ns, "links.latency_ns", "interconnect.latency_ns");
        let bandwidth = self.origin_of(own, "links.bandwidth_gbps", "interconnect.bandwidth_gbps");
        let is_unhindered =
            link.bandwidth_gbps >= calibrate::UNHINDERED * self.nodes[link.from].bandwidth_gbps;
        match bandwidth {
            _ if self.links_inferred && !self.crosses_sockets(link.from, link.to) => {
                Origins { latency: Origin::Assumed, bandwidth: Origin::Assumed }
            }
            Origin::Measured if is_unhindered => Origins { latency, bandwidth: Origin::Inferred },
            _ => Origins { latency, bandwidth },
        }
    }

    fn idle_origin(&self, from: usize, home: usize) -> Origin {
        let (row, column) = (self.nodes[from].spec_index, self.nodes[home].spec_index);
        match &self.spec.latencies_ns {
            Some(rows) if rows[row][column] > 0.0 => self.spec.origin("latencies_ns"),
            _ => {
                // Inferred links inside a socket only carry a part of the way to another.
                let is_far = |&link: &usize| self.crosses_sockets(self.links[link].from, self.links[link].to);
                let links =
                    self.route(from, home).filter(|link| !self.crosses_sockets(from, home) || is_far(link));
                links
                    .map(|link| self.link_origins(link).latency)
                    .fold(self.node_origins(home).latency, Ord::min)
            }
        }
    }

    /// The speeds of nodes and links, gathered by kind, and then the constants.
    pub fn figures(&self) -> Vec<SpeedFigure> {
        let mut figures = Vec::<SpeedFigure>::new();
        let mut add = |(key, label), unit, value: f64, origin| match figures
            .iter_mut()
            .find(|figure| (figure.key, figure.origin) == (key, origin))
        {
            Some(figure) => (figure.least, figure.most) = (figure.least.min(value), figure.most.max(value)),
            None => figures.push(SpeedFigure { key, label, unit, least: value, most: value, origin }),
        };
        for node in self.memory_nodes() {
            let name = match self.nodes[node].is_slow_tier() {
                true => ("slow_tier_bandwidth_gbps", "Bandwidth of a node without CPUs"),
                false => ("node_bandwidth_gbps", "Bandwidth of a node"),
            };
            add(name, "GB/s", self.nodes[node].bandwidth_gbps, self.node_origins(node).bandwidth);
        }
        for (index, link) in self.links.iter().enumerate() {
            let name = match self.crosses_sockets(link.from, link.to) {
                true => ("socket_link_gbps", "Link between sockets"),
                false => ("inner_link_gbps", "Link within a socket"),
            };
            add(name, "GB/s", link.bandwidth_gbps, self.link_origins(index).bandwidth);
        }
        for (from, home) in
            self.cpu_nodes().flat_map(|from| self.memory_nodes().map(move |home| (from, home)))
        {
            let name = match (self.nodes[home].is_slow_tier(), self.crosses_sockets(from, home)) {
                _ if from == home => ("local_latency_ns", "Latency, own node"),
                (true, _) => ("slow_tier_latency_ns", "Latency, node without CPUs"),
                (_, true) => ("remote_latency_ns", "Latency, other socket"),
                (_, false) => ("near_latency_ns", "Latency, same socket"),
            };
            add(name, "ns", self.idle_ns(from, home), self.idle_origin(from, home));
        }
        figures.extend(self.constants());
        figures
    }

    /// Those that this machine uses.
    pub fn constants(&self) -> Vec<SpeedFigure> {
        let (memory, links, cores) = (&self.spec.memory, &self.spec.interconnect, &self.spec.cores);
        let has_sockets = self.cpu_nodes().any(|node| self.crosses_sockets(0, node));
        let across = |value: f64| has_sockets.then_some(value);
        let directory = across(f64::from(u8::from(self.has_directory)));
        let constants = [
            ("memory.queue_ns", "Queueing at half load", "ns", Some(memory.queue_ns)),
            ("memory.write_cost", "Cost of a write", "reads", Some(memory.write_cost)),
            ("memory.directory", "Directory writes for a remote store", "", directory),
            ("interconnect.store_hold", "Cost of a store on a link", "reads", across(links.store_hold)),
            ("interconnect.snoop_bytes", "Snoop size", "bytes", across(links.snoop_bytes)),
            (
                "interconnect.snoop_limit_gbps",
                "Local reads of all sockets together",
                "GB/s",
                links.snoop_limit_gbps,
            ),
            ("cores.misses", "Misses in flight per core", "", cores.misses),
            ("cores.cluster_cpus", "CPUs in a cluster", "", cores.cluster_cpus.map(f64::from)),
            ("cores.cluster_misses", "Misses in flight per cluster", "", cores.cluster_misses),
            ("cores.transfer_ns", "Cache line transfer", "ns", Some(cores.transfer_ns)),
            ("clock_ghz", "Clock", "GHz", Some(self.spec.clock_ghz)),
        ];
        let figure = |(key, label, unit, value): (_, _, _, Option<f64>)| {
            Some(SpeedFigure { key, label, unit, least: value?, most: value?, origin: self.spec.origin(key) })
        };
        constants.into_iter().filter_map(figure).collect()
    }
}
