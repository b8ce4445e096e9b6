//! The way from each node to each other one: for messages, and for allocations that spill.

use super::{Link, Node};
use numalab_base::{Order, Problem, Result};

/// One quickest route per ordered pair. Among equal next hops the least used wins, as static routing
/// tables spread their traffic.
pub fn shortest(nodes: &[Node], links: &[Link]) -> Result<Vec<Vec<u32>>> {
    let count = nodes.len();
    // Whole picoseconds, so that equal routes compare equal.
    let cost = |link: &Link| (link.latency_ns * 1000.0).round() as u64;
    let mut best = vec![u64::MAX; count * count];
    let mut leaving = vec![Vec::new(); count];
    (0..count).for_each(|node| best[node * count + node] = 0);
    for (index, link) in links.iter().enumerate() {
        best[link.from * count + link.to] = cost(link);
        leaving[link.from].push(index);
    }
    for via in 0..count {
        for from in 0..count {
            for to in 0..count {
                let through = best[from * count + via].saturating_add(best[via * count + to]);
                best[from * count + to] = best[from * count + to].min(through);
            }
        }
    }

    let mut uses = vec![0u32; links.len()];
    let mut routes = vec![Vec::new(); count * count];
    for (pair, route) in routes.iter_mut().enumerate() {
        let (mut at, to) = (pair / count, pair % count);
        while at != to {
            let on_the_way = |&&link: &&usize| {
                best[links[link].to * count + to].checked_add(cost(&links[link]))
                    == Some(best[at * count + to])
            };
            let Some(&link) =
                leaving[at].iter().filter(on_the_way).min_by_key(|&&link| (links[link].to != to, uses[link]))
            else {
                let message = format!("no link leads from node {} to node {}", nodes[at].id, nodes[to].id);
                return Err(Problem::at_key("links", message));
            };
            uses[link] += 1;
            route.push(link as u32);
            at = links[link].to;
        }
    }
    Ok(routes)
}

/// Linux's `find_next_best_node`: by distance, plus one for nodes numbered below the local one, with
/// ties going to the node that heads the fewest lists so far.
pub fn spill_orders(nodes: &[Node], distances: &[Vec<u32>]) -> Vec<Vec<usize>> {
    let mut load = vec![0u32; nodes.len()];
    let orders = distances.iter().enumerate().map(|(local, distance)| {
        let mut order: Vec<usize> = (0..nodes.len()).filter(|&node| nodes[node].memory_bytes > 0).collect();
        order.order_by_key(|&node| {
            (node != local, u64::from(distance[node]) + u64::from(node < local), load[node])
        });
        for pair in order.windows(2).filter(|pair| distance[pair[0]] != distance[pair[1]]) {
            load[pair[1]] += 1;
        }
        order
    });
    orders.collect()
}
