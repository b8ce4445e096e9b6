//! Gives a machine the speeds that were measured on it.

use super::origin::Origin::{Assumed, Inferred, Measured};
use super::spec::{LinkSpec, MachineSpec};
use super::speeds::{Matrix, Speeds};
use super::{LINE_BYTES, Machine};
use numalab_base::{Order, Result, ratio};

/// Beyond this share of the peak, measured latency depends on how hard the benchmark pushes.
const FITTED_LOAD: f64 = 0.9;
/// A pair that reaches this share of its controller's bandwidth was not held back by its links.
pub(super) const UNHINDERED: f64 = 0.9;
/// Nodes whose latencies are all within this ratio of local share one socket.
const ONE_SOCKET: f64 = 1.3;

/// Says what was fitted, and how well. Whatever `speeds` lacks stays as it is.
pub fn calibrate(spec: &mut MachineSpec, speeds: &Speeds) -> Result<Option<String>> {
    let peak_mbps = speeds.loaded.iter().map(|(mbps, _)| *mbps).reduce(f64::max);
    let hosts: Vec<usize> = (0..spec.nodes.len()).filter(|&at| is_host(spec, at)).collect();
    for (at, node) in spec.nodes.iter_mut().enumerate() {
        let own = |matrix: &Matrix, best: fn(f64, f64) -> f64| {
            let column = matrix.iter().filter(|((_, home), _)| *home == node.id).map(|(_, figure)| *figure);
            matrix
                .get(&(node.id, node.id))
                .copied()
                .or_else(|| column.reduce(best).filter(|_| !hosts.contains(&at)))
        };
        let share = peak_mbps.filter(|_| hosts.contains(&at)).map(|peak| peak / hosts.len() as f64);
        let mbps = own(&speeds.bandwidths_mbps, f64::max).or(share);
        node.latency_ns = own(&speeds.latencies_ns, f64::min).or(node.latency_ns);
        node.bandwidth_gbps = mbps.map(gbps).or(node.bandwidth_gbps);
    }
    if peak_mbps.is_some() || !speeds.bandwidths_mbps.is_empty() {
        spec.set_origin("nodes.bandwidth_gbps", Measured);
    }
    if !speeds.latencies_ns.is_empty() {
        spec.set_origin("nodes.latency_ns", Measured);
        spec.set_origin("latencies_ns", Measured);
        let ids: Vec<u32> = spec.nodes.iter().map(|node| node.id).collect();
        // Zero stands for a pair that was not measured.
        let cell = |from, home| speeds.latencies_ns.get(&(from, home)).copied().unwrap_or(0.0);
        spec.latencies_ns =
            Some(ids.iter().map(|&from| ids.iter().map(|&home| cell(from, home)).collect()).collect());
    }
    set_links(spec, speeds)?;
    set_stores(spec, speeds)?;
    if let Some(peak_mbps) = peak_mbps {
        set_snoop_limit(spec, &hosts, gbps(peak_mbps))?;
    }
    let local_ns = hosts.first().and_then(|&at| spec.nodes[at].latency_ns);
    let misses = speeds
        .core_mbps
        .zip(local_ns)
        .map(|(mbps, ns)| tenths(gbps(mbps) * ns / LINE_BYTES).clamp(1.0, 1000.0));
    if misses.is_some() {
        spec.cores.misses = misses;
        spec.set_origin("cores.misses", Measured);
    }
    Ok(peak_mbps.and_then(|peak| fit_curve(spec, &hosts, &speeds.loaded, peak)))
}

fn gbps(mbps: f64) -> f64 {
    (mbps.round() / 1000.0).max(0.01)
}

fn tenths(figure: f64) -> f64 {
    (10.0 * figure).round() / 10.0
}

/// What a write costs a controller, and a store a link, from how many more lines reads move than updates.
fn set_stores(spec: &mut MachineSpec, speeds: &Speeds) -> Result<()> {
    let machine = Machine::new(spec.clone())?;
    let mean_ratio = |wanted: &dyn Fn(usize, usize) -> bool| {
        let ratios =
            Vec::from_iter(speeds.updates_mbps.iter().filter_map(|(pair @ &(from, home), updates)| {
                let is_wanted = wanted(machine.index_of(from).ok()?, machine.index_of(home).ok()?);
                ratio(*speeds.bandwidths_mbps.get(pair).filter(|_| is_wanted)?, *updates)
            }));
        ratio(ratios.iter().sum(), ratios.len() as f64)
    };
    let cost = |ratio: f64| ((100.0 * (ratio - 1.0)).round() / 100.0).clamp(0.0, 20.0);
    let is_near_slow =
        |from, home: usize| machine.nodes[home].is_slow_tier() && !machine.crosses_sockets(from, home);
    let is_far =
        |from, home: usize| !machine.nodes[home].is_slow_tier() && machine.crosses_sockets(from, home);
    // Traffic that is half writes moves two lines for each update.
    let of_peaks = speeds.read_over_mixed_peak.map(|ratio| 2.0 * ratio);
    if let Some(ratio) = mean_ratio(&|from, home| from == home).or(of_peaks) {
        spec.memory.write_cost = cost(ratio);
        spec.set_origin("memory.write_cost", Measured);
    }
    spec.memory.slow_write_cost = mean_ratio(&is_near_slow).map_or(spec.memory.slow_write_cost, cost);
    if let Some(hold) = mean_ratio(&is_far) {
        spec.interconnect.store_hold = tenths(hold).clamp(1.0, 10.0);
        spec.set_origin("interconnect.store_hold", Measured);
        // Updates that are faster than a directory's second write allows show that there is none.
        let is_too_fast = |(&(from, home), &mbps): (&(u32, u32), &f64)| {
            let ends = machine.index_of(from).ok().zip(machine.index_of(home).ok());
            ends.is_some_and(|(from, home)| {
                is_far(from, home)
                    && UNHINDERED * gbps(mbps) * (1.0 + 2.0 * spec.memory.write_cost)
                        > machine.nodes[home].bandwidth_gbps
            })
        };
        if speeds.updates_mbps.iter().any(is_too_fast) {
            spec.memory.directory = Some(false);
            spec.set_origin("memory.directory", Inferred);
        }
    }
    Ok(())
}

/// Sockets that together read much less from their own memory than one by one are waiting for each other's snoops.
fn set_snoop_limit(spec: &mut MachineSpec, hosts: &[usize], peak_gbps: f64) -> Result<()> {
    let machine = Machine::new(spec.clone())?;
    let nodes = || machine.nodes.iter().filter(|node| hosts.contains(&node.spec_index));
    let of_socket =
        |package| nodes().filter(move |node| node.package == package).map(|node| node.bandwidth_gbps);
    let one_socket = nodes().map(|node| of_socket(node.package).sum()).fold(0.0, f64::max);
    // During the peak one core, which may have two CPUs, measures latency in place of reading.
    let reading = 1.0 - 2.0 / nodes().map(|node| node.cpus.len() as f64).sum::<f64>();
    let unhindered = UNHINDERED * reading * nodes().map(|node| node.bandwidth_gbps).sum::<f64>();
    // A peak that one socket could reach alone may come from a benchmark that was confined to it.
    let is_limited = (one_socket / UNHINDERED..unhindered).contains(&peak_gbps);
    spec.interconnect.snoop_limit_gbps = is_limited.then_some(peak_gbps);
    if is_limited {
        spec.set_origin("interconnect.snoop_limit_gbps", Inferred);
    }
    Ok(())
}

fn is_host(spec: &MachineSpec, at: usize) -> bool {
    !spec.nodes[at].cpus.is_empty() && spec.nodes[at].memory_gib > 0.0
}

/// Links are inferred as for any host. Each then gets the most that was measured across it.
fn set_links(spec: &mut MachineSpec, speeds: &Speeds) -> Result<()> {
    let distances = spec.distances.clone().or_else(|| distances_like(spec));
    let machine = Machine::new(MachineSpec { distances, links: Vec::new(), ..spec.clone() })?;
    let mut measured = vec![None::<f64>; machine.links.len()];
    for (&(from, home), &mbps) in &speeds.bandwidths_mbps {
        let (Ok(from), Ok(home)) = (machine.index_of(from), machine.index_of(home)) else { continue };
        let is_hindered = gbps(mbps) < UNHINDERED * machine.nodes[home].bandwidth_gbps;
        let least = if is_hindered { gbps(mbps) } else { 2.0 * gbps(mbps) };
        machine
            .route(home, from)
            .for_each(|link| measured[link] = Some(measured[link].unwrap_or(0.0).max(least)));
    }
    // An unmeasured link between sockets stays typical of the CPU.
    let bandwidth = |at: usize| {
        let link = &machine.links[at];
        let inner = (!machine.crosses_sockets(link.from, link.to)).then_some(link.bandwidth_gbps);
        measured[at].or(measured[at ^ 1]).or(inner)
    };
    let links = machine.links.iter().enumerate().step_by(2).map(|(at, link)| LinkSpec {
        from: machine.nodes[link.from].id,
        to: machine.nodes[link.to].id,
        latency_ns: Some(link.latency_ns),
        bandwidth_gbps: bandwidth(at),
        return_bandwidth_gbps: bandwidth(at + 1),
    });
    spec.links = links.collect();
    spec.set_origin("links.latency_ns", Assumed);
    // One pair of nodes may not fill the way between two divided sockets.
    let is_divided = machine.cpu_nodes().any(|node| machine.nodes[node].package != node);
    let origin = match measured.iter().any(Option::is_some) {
        true if is_divided => super::origin::Origin::Inferred,
        true => Measured,
        false => Assumed,
    };
    spec.set_origin("links.bandwidth_gbps", origin);
    machine.nodes.iter().for_each(|node| spec.nodes[node.spec_index].socket = Some(node.socket));
    Ok(())
}

/// Distances that give the sockets which the latencies suggest: they part at the widest gap between two ratios.
fn distances_like(spec: &MachineSpec) -> Option<Vec<Vec<u32>>> {
    let (rows, all) = (spec.latencies_ns.as_ref()?, 0..spec.nodes.len());
    let local = |at: usize| rows[at].iter().copied().filter(|&ns| ns > 0.0).fold(f64::INFINITY, f64::min);
    let ratio = |a: usize, b: usize| (rows[a][b] / local(a)).max(rows[b][a] / local(b));
    let are_hosts = |a: usize, b: usize| is_host(spec, a) && is_host(spec, b);
    let pairs = all.clone().flat_map(|a| (0..a).map(move |b| (a, b)));
    let mut ratios: Vec<f64> =
        pairs.filter(|&(a, b)| are_hosts(a, b)).map(|(a, b)| ratio(a, b)).chain([1.0]).collect();
    ratios.order_by(f64::total_cmp);
    let gap = ratios.windows(2).max_by(|a, b| (a[1] / a[0]).total_cmp(&(b[1] / b[0])));
    let near = gap.map_or(1.0, |pair| pair[0]).max(ONE_SOCKET);
    let distance = |a: usize, b: usize| match (a == b, are_hosts(a, b)) {
        (true, _) => 10,
        (_, true) if ratio(a, b) <= near => 12,
        (_, true) => 21,
        _ => ((10.0 * ratio(a, b)) as u32).clamp(11, 255),
    };
    Some(all.clone().map(|a| all.clone().map(|b| distance(a, b)).collect()).collect())
}

/// Fits idle + k·ρ/(1−ρ), with ρ = 1 at the measured bandwidth. The benchmark measures idle and loaded latency in
/// different ways, so the idle one may move by a tenth.
fn fit_curve(
    spec: &mut MachineSpec,
    hosts: &[usize],
    loaded: &[(f64, f64)],
    peak_mbps: f64,
) -> Option<String> {
    let nodes = || hosts.iter().map(|&at| &spec.nodes[at]);
    let idle_ns = nodes().map(|node| node.latency_ns.unwrap_or(spec.memory.latency_ns)).sum::<f64>()
        / hosts.len() as f64;
    let capacity_mbps =
        1000.0 * nodes().map(|node| node.bandwidth_gbps.unwrap_or(spec.memory.bandwidth_gbps)).sum::<f64>();
    let points = loaded.iter().filter(|(mbps, _)| *mbps <= FITTED_LOAD * peak_mbps.min(capacity_mbps));
    let points: Vec<(f64, f64)> =
        points.take(100).map(|&(mbps, ns)| (mbps / (capacity_mbps - mbps), ns)).collect();
    if points.len() < 3 {
        return None;
    }
    let error = |shift_ns: f64, queue_ns: f64| {
        let errors =
            points.iter().map(|(slowdown, ns)| ((idle_ns + shift_ns + queue_ns * slowdown) / ns - 1.0).abs());
        errors.sum::<f64>() / points.len() as f64
    };
    let of_idle = |steps: i32| (idle_ns * f64::from(steps) / 20.0).round() / 10.0;
    let grid = (-20..=20).flat_map(|shift| (0..=400).map(move |queue| (of_idle(shift), of_idle(queue))));
    let (error, shift_ns, queue_ns) =
        grid.map(|(shift, queue)| (error(shift, queue), shift, queue)).min_by(|a, b| a.0.total_cmp(&b.0))?;
    let shifted = |ns: f64| tenths(ns + shift_ns).max(1.0);
    let cells = spec.latencies_ns.iter_mut().flatten().flatten().filter(|ns| **ns > 0.0);
    cells
        .chain(spec.nodes.iter_mut().flat_map(|node| &mut node.latency_ns))
        .for_each(|ns| *ns = shifted(*ns));
    spec.memory.queue_ns = queue_ns;
    spec.set_origin("memory.queue_ns", Measured);
    Some(format!(
        "The queueing curve is fitted to {} loaded latencies, within {:.1}% on average, with idle latencies moved by {shift_ns:+} ns.",
        points.len(),
        100.0 * error
    ))
}
