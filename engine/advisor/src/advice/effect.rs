//! What each target waits for memory in a situation, by the traffic model at a steady load.

use super::situation::Situation;
use numalab_base::ratio;
use numalab_model::traffic::Client;
use numalab_model::traffic::network::Network;
use std::collections::BTreeMap;

/// A target with fewer busy CPUs than this still has a thread that waits.
const FEWEST_CPUS: f64 = 0.01;

#[derive(Debug, Clone, Copy, Default)]
pub struct Waiting {
    /// Seconds a second, summed over its threads, for the requests that it makes today.
    pub stall: f64,
    pub latency_ns: Option<f64>,
    /// On the node that waits longest, among those that ask for much.
    pub slowest_node_ns: Option<f64>,
}

/// By target. `load` scales every rate.
pub fn waiting(situation: &Situation, load: f64) -> Vec<Waiting> {
    let machine = &situation.machine;
    let mut demands: BTreeMap<(usize, usize), Vec<f64>> = BTreeMap::new();
    let mut rates = vec![0.0; situation.targets.len()];
    for flow in situation.flows.iter().filter(|flow| flow.per_ns > 0.0) {
        demands.entry((flow.user, flow.from)).or_insert_with(|| vec![0.0; machine.nodes.len()])[flow.home] +=
            load * flow.per_ns;
        rates[flow.user] += load * flow.per_ns;
    }
    let client = |(&(user, node), by_home): (&(usize, usize), &Vec<f64>)| {
        let (target, rate) = (&situation.targets[user], by_home.iter().sum::<f64>());
        let cpus = target.cpus.iter().sum::<f64>().max(FEWEST_CPUS);
        let latency_ns = target.latency_ns.unwrap_or(machine.idle_ns(node, machine.nearest_memory(node)));
        // By Little's law, each thread had at least so many requests in flight.
        let outstanding = target.outstanding_misses.max(latency_ns * rates[user] / cpus);
        Client {
            node,
            compute_ns: (cpus / rates[user] - latency_ns / outstanding).max(0.0),
            outstanding,
            active: cpus * rate / rates[user],
            write_share: target.store_share.unwrap_or(0.0),
            homes: by_home.iter().map(|part| part / rate).collect(),
        }
    };
    let clients = Vec::from_iter(demands.iter().map(client));
    let solution = Network::new(machine).solve(machine, &clients, 1.0);

    // By target: the rate, the latency and the overlap of its threads on each node.
    let mut by_target = vec![Vec::new(); situation.targets.len()];
    for (at, (&(user, _), by_home)) in demands.iter().enumerate() {
        by_target[user].push((by_home.iter().sum::<f64>(), solution.latency_ns[at], solution.in_flight[at]));
    }
    let summed = |(index, askers): (usize, Vec<(f64, f64, f64)>)| {
        let busiest = askers.iter().map(|(rate, ..)| *rate).fold(0.0, f64::max);
        let busy = askers.iter().filter(|(rate, ..)| *rate >= busiest / 2.0);
        let stall: f64 = askers.iter().map(|(rate, ns, outstanding)| rate * ns / outstanding).sum();
        Waiting {
            stall: stall + situation.targets[index].balancing_cost,
            latency_ns: ratio(askers.iter().map(|(rate, ns, _)| rate * ns).sum(), rates[index]),
            slowest_node_ns: busy.map(|(_, ns, _)| *ns).reduce(f64::max),
        }
    };
    by_target.into_iter().enumerate().map(summed).collect()
}
