//! Writes options as variants of a placement scenario, so that the lab plays them side by side on the same work.

use super::candidate::Case;
use super::host::Host;
use super::layout::{Fit, Layout};
use super::ranking::{Entry, Ranking};
use super::speed::Pace;
use itertools::Itertools;
use numalab_base::{Problem, Result, limits};
use numalab_lab::Document;
use numalab_model::machine::cpu_list;
use numalab_model::machine::spec::GIB;
use numalab_model::workload::program::start_nodes;
use numalab_model::workload::spec::{ThreadPlacement, WorkloadSpec};
use serde_json::{Map, Value, json};

/// The fastest option runs for about this long.
const RUN_S: f64 = 5.0;
const MOST_REGIONS: usize = 64;

/// Memory that lies in one way, with the threads that use it and the share of their misses that it takes.
struct Region {
    /// None if each page lies with the thread that uses it.
    nodes: Option<Vec<usize>>,
    bytes: f64,
    threads: Vec<u32>,
    weight: f64,
}

pub fn text(ranking: &Ranking, chosen: &[&Entry]) -> Result<String> {
    let most = limits::VARIANTS_ON_STAGE;
    if chosen.len() > most || !chosen.iter().map(|entry| entry.id()).all_unique() {
        return Err(Problem::new(format!("the lab shows up to {most} different options")));
    }
    // The lab draws one machine. If the options need both firmware modes, it is the divided one.
    let is_mixed = chosen.iter().any(|entry| entry.is_other_mode != chosen[0].is_other_mode);
    let mode = ranking.mode.as_ref().filter(|_| is_mixed);
    let host = match mode {
        Some(mode) if mode.is_divided => &mode.host,
        Some(_) => &ranking.host,
        None => ranking.host_of(chosen[0]),
    };
    let mut paced = Vec::new();
    for entry in chosen {
        let (own, layout) = (ranking.host_of(entry), &entry.candidate.layout);
        let name = ranking.name_of(entry);
        let untimed = Problem::new(format!("“{name}” has no modelled speed, so the lab cannot run it"));
        let pace = ranking.workload.pace(own, layout, Case::Likely);
        let (pace, reading) = pace.zip(entry.reading.as_ref()).ok_or(untimed)?;
        let layout = match mode.filter(|mode| mode.is_divided != entry.is_other_mode) {
            Some(mode) => mode.on_divided(own, host, layout),
            None => layout.clone(),
        };
        paced.push((reading.speed / pace.worth, pace, layout));
    }
    let units = one_digit(RUN_S * paced.iter().map(|(per_s, ..)| *per_s).fold(0.0, f64::max));
    let (mut first, mut variants) = (None::<Map<String, Value>>, Vec::new());
    for (entry, (_, pace, layout)) in chosen.iter().zip(&paced) {
        let (policy, own) = workload(host, layout, pace, units, ranking.workload.region())?;
        let first = first.get_or_insert_with(|| own.clone());
        let changed = own.into_iter().filter(|(key, value)| first.get(key) != Some(value));
        let set = Map::from_iter(changed.map(|(key, value)| (format!("workload.{key}"), value)));
        let set = Some(set).filter(|set| !set.is_empty());
        variants.push(
            json!({ "name": entry.id(), "label": ranking.name_of(entry), "policy": policy, "set": set }),
        );
    }
    let mut note = "Written by numalab plan. Every option does the same work.".to_owned();
    note.extend(mode.map(
        |_| " All options are drawn with each socket split into nodes. In an option where a socket is one node, pages are interleaved over its parts.",
    ));
    let scenario = json!({
        "version": 1,
        "lab": "placement",
        "title": ranking.workload.described(&ranking.host),
        "question": format!("Which option is first to {}?", ranking.workload.task(units)),
        "note": note,
        "machine": machine(host, chosen.iter().all(|entry| entry.fit == Fit::Fits)),
        "workload": first,
        "variants": variants,
    });
    Ok(Document::from_json(&scenario).text())
}

fn one_digit(amount: f64) -> f64 {
    let scale = libm::pow(10.0, libm::log10(amount.max(1.0)).floor());
    (amount / scale).round().max(1.0) * scale
}

/// Six significant digits, which keeps the file readable.
fn tidy(value: f64) -> f64 {
    format!("{value:.5e}").parse().unwrap_or(value)
}

fn machine(host: &Host, holds_others: bool) -> Value {
    let mut spec = host.machine.spec.clone();
    for (node, free) in host.machine.nodes.iter().zip(&host.free_bytes) {
        let used_gib = ((node.memory_bytes as f64 - free) / GIB).floor();
        spec.nodes[node.spec_index].used_gib = Some(used_gib).filter(|&gib| holds_others && gib > 0.0);
    }
    spec.to_brief_json()
}

/// The policy, and the keys of the workload.
fn workload(
    host: &Host,
    layout: &Layout,
    pace: &Pace,
    units: f64,
    name: &str,
) -> Result<(String, Map<String, Value>)> {
    let seats = layout.crews.iter().flat_map(|crew| &crew.seats);
    let nodes = Some(cpu_list::format_set(host.machine.ids(seats.map(|&(node, _)| node))));
    let spec = WorkloadSpec { nodes, placement: ThreadPlacement::Spread, ..Default::default() };
    let regions = regions(host, layout, &start_nodes(&spec, &host.machine)?);
    if regions.len() > MOST_REGIONS {
        return Err(Problem::new(format!(
            "this option needs over {MOST_REGIONS} memory regions, which is more than the lab can run"
        )));
    }
    // The lab deals threads out evenly. Those that an uneven layout has no use for stand idle.
    let threads = regions.iter().flat_map(|region| &region.threads).max().map_or(1, |last| last + 1);
    let policy = match &regions[..] {
        [Region { nodes: Some(nodes), .. }] => {
            let name = if nodes.len() == 1 { "preferred" } else { "interleave" };
            Some(format!("{name}:{}", host.machine.node_list(nodes)))
        }
        _ => None,
    };
    let (mut specs, mut uses) = (Vec::new(), Vec::new());
    for region in &regions {
        let place =
            region.nodes.as_ref().filter(|_| policy.is_none()).map(|nodes| host.machine.node_list(nodes));
        let name = match (&place, regions.len()) {
            (_, 1) => name.to_owned(),
            (Some(place), _) => format!("{name} {} on {place}", specs.len() + 1),
            (None, _) => format!("{name} {}, local", specs.len() + 1),
        };
        uses.push(json!({
            "region": name,
            "pattern": if region.nodes.is_none() { "sliced" } else { "shared" },
            "weight": (regions.len() > 1).then(|| tidy(region.weight.max(1e-6))),
            "threads": (region.threads.len() < threads as usize).then(|| cpu_list::format(&region.threads)),
            "read_pct": tidy(100.0 * (1.0 - pace.write_share)),
            "order": pace.order,
        }));
        specs.push(json!({ "name": name, "size_mib": tidy((region.bytes / 1024.0 / 1024.0).max(1.0)), "on_nodes": place }));
    }
    let working = layout.threads();
    let each_cpu =
        units * pace.instructions * f64::from(threads) / f64::from(working) / host.machine.cpu_count() as f64;
    let barriers = pace.barriers_per_billion(working).min(1e7);
    let pauses = barriers * pace.instructions / f64::from(working) / 1e9;
    let keys = json!({
        "threads": threads,
        "nodes": spec.nodes,
        "placement": spec.placement,
        "instructions_for": "cpu",
        "balance": "dynamic",
        "mpki": tidy((1e3 * pace.misses / pace.instructions).max(0.001)),
        "base_cpi": tidy(pace.cycles / pace.instructions),
        "outstanding_misses": pace.outstanding,
        "barriers_per_billion": tidy(barriers),
        "barrier_pause_us": (pauses > 0.0).then(|| tidy((pace.waiting_ns + pace.gpu_ns) / pauses / 1e3)),
        "shared_writes_pki": pace.shared_writes_pki,
        "shared_lines": pace.shared_lines * if layout.is_one_program { 1 } else { layout.crews.len() as u32 },
        "regions": specs,
        "phases": [{ "name": "work", "instructions_billion": tidy((each_cpu / 1e9).max(0.001)), "uses": uses }],
    });
    Ok((policy.unwrap_or("first-touch".into()), keys.as_object().cloned().unwrap_or_default()))
}

/// `thread_nodes` has the node of each thread that the lab could start.
fn regions(host: &Host, layout: &Layout, thread_nodes: &[usize]) -> Vec<Region> {
    let mut unused = vec![Vec::new(); host.machine.nodes.len()];
    thread_nodes.iter().enumerate().rev().for_each(|(thread, &node)| unused[node].push(thread as u32));
    let mut regions = Vec::<Region>::new();
    for crew in &layout.crews {
        let seated = crew.seats.iter().flat_map(|&(node, count)| std::iter::repeat_n(node, count as usize));
        let threads = Vec::from_iter(seated.filter_map(|node| unused[node].pop()));
        // A region deals its pages out evenly, so nodes of another weight get another region.
        let mut parts = vec![(None, crew.local_share)];
        let mut spread = Vec::from_iter(crew.spread_shares().map(|(node, share)| (tidy(share), node)));
        spread.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        parts.extend(spread.chunk_by(|a, b| a.0 == b.0).map(|alike| {
            (Some(Vec::from_iter(alike.iter().map(|&(_, node)| node))), alike[0].0 * alike.len() as f64)
        }));
        for (nodes, weight) in parts.into_iter().filter(|(_, weight)| *weight > 0.0) {
            let is_same =
                |other: &&mut Region| nodes.is_some() && other.nodes == nodes && other.weight == weight;
            let (bytes, threads) = (crew.bytes * weight, threads.clone());
            match regions.iter_mut().find(is_same) {
                Some(same) => {
                    same.bytes += bytes;
                    same.threads.extend(threads);
                }
                None => regions.push(Region { nodes, bytes, threads, weight }),
            }
        }
    }
    regions.iter_mut().for_each(|region| region.threads.sort_unstable());
    regions
}
