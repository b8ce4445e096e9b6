//! A plan's sentences, built from its figures.

use super::candidate::{Candidate, Kind};
use super::host::{Host, Per};
use super::layout::Fit;
use super::ranking::{Entry, Ranking};
use super::speed::Reading;
use super::view::PlanOption;
use crate::advice::MARGIN_SHARE;
use numalab_base::prose::{self, bytes, counted};
use numalab_lab::contest::TIE;
use numalab_model::machine::origin::Origin;

/// The unit of a workload whose speed is known only against that of the untuned program.
pub const RELATIVE: &str = "× untuned";
/// A controller or link this busy sets the pace.
const FULL: f64 = 0.8;
/// A smaller share of the time or of the traffic is not worth a sentence.
const NOTABLE: f64 = 0.1;
const MUCH_WAITING: f64 = 1.0 / 3.0;

fn pct(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

fn speed(speed: f64, unit: &str) -> String {
    let figure = if speed >= 1000.0 { prose::whole(speed) } else { speed.to_string() };
    match unit {
        RELATIVE if speed == 1.0 => "the untuned speed".into(),
        RELATIVE => format!("{figure}× the untuned speed"),
        _ => format!("{figure} {unit}"),
    }
}

pub fn host(host: &Host) -> String {
    let (machine, whole) = (&host.machine, host.whole());
    let mut facts =
        vec![counted(host.sockets().len() as f64, "socket"), counted(machine.nodes.len() as f64, "node")];
    facts.extend(host.knows_cpus.then(|| counted(host.cpus_in(&whole.nodes, Per::Core).into(), "core")));
    facts.extend(
        host.knows_sizes.then(|| bytes(machine.nodes.iter().map(|node| node.memory_bytes as f64).sum())),
    );
    facts.push(format!(
        "{} GB/s ({})",
        prose::whole(host.gbps_of(&whole.memory)),
        host.bandwidth_origin().words()
    ));
    format!("{}: {}", machine.spec.cpu.as_ref().unwrap_or(&machine.spec.name), facts.join(", "))
}

pub fn busiest_link(host: &Host, reading: &Reading) -> Option<f64> {
    let links = host.machine.links.iter().zip(&reading.busy[host.machine.nodes.len()..]);
    links
        .filter(|(link, _)| host.machine.crosses_sockets(link.from, link.to))
        .map(|(_, busy)| *busy)
        .reduce(f64::max)
}

/// Where the traffic goes, what sets the pace, and where else the time goes.
pub fn why(host: &Host, candidate: &Candidate, reading: &Reading) -> String {
    let mut sentences = Vec::new();
    if host.machine.nodes.len() > 1 {
        sentences.push(match (reading.crossing_share >= 0.005, reading.remote_share >= 0.005) {
            (true, _) => format!("{} of the traffic crosses between sockets.", pct(reading.crossing_share)),
            (false, true) => format!(
                "{} of the traffic goes to another node, but none to another socket.",
                pct(reading.remote_share)
            ),
            (false, false) => "All traffic is local.".into(),
        });
    }
    let memories = || host.machine.memory_nodes();
    let most = memories().map(|node| reading.busy[node]).fold(0.0, f64::max);
    let busiest = Vec::from_iter(memories().filter(|&node| reading.busy[node] >= 0.95 * most));
    let unused = Vec::from_iter(host.whole().memory.into_iter().filter(|&node| reading.busy[node] == 0.0));
    let gbps = prose::whole(reading.gbps);
    sentences.push(match busiest_link(host, reading).filter(|&link| link >= FULL && link > most) {
        Some(link) => {
            format!("The link between the sockets is {} busy, which limits the threads to {gbps} GB/s.", pct(link))
        }
        None if most >= FULL => format!(
            "The memory of {} is {} busy, which limits the threads to {gbps} GB/s.",
            host.named(&busiest),
            pct(most)
        ),
        None => format!(
            "No node's memory is more than {} busy, so bandwidth is not the limit. The speed depends on latency and on having {}.",
            pct(most.max(0.01)),
            counted(candidate.layout.threads().into(), "thread")
        ),
    });
    sentences.extend(
        (!unused.is_empty()).then(|| format!("The bandwidth of {} goes unused.", host.named(&unused))),
    );
    let shares = [
        (reading.waiting_share, "Threads wait for each other"),
        (reading.gpu_share, "They wait for the GPU"),
    ];
    let notable = shares.into_iter().filter(|(share, _)| *share >= NOTABLE);
    sentences.extend(notable.map(|(share, what)| format!("{what} {} of the time.", pct(share))));
    sentences.extend((reading.waiting_share >= MUCH_WAITING).then(|| "Fewer threads may be faster.".into()));
    sentences.join(" ")
}

pub fn fit(host: &Host, entry: &Entry) -> String {
    let crews = &entry.candidate.layout.crews;
    // The crew that is shortest of room, with all that share its nodes.
    let demands = crews.iter().map(|crew| {
        let sharers = crews.iter().filter(|other| other.within == crew.within);
        (sharers.map(|other| other.bytes).sum::<f64>(), &crew.within)
    });
    let pressure = |(needed, nodes): &(f64, &Vec<usize>)| needed / host.free_in(nodes).max(1.0);
    let Some((needed, nodes)) = demands.rev().max_by(|a, b| pressure(a).total_cmp(&pressure(b))) else {
        return String::new();
    };
    // Where room is short, it may be so on only some of those nodes.
    let short = entry.settled.as_ref().filter(|_| entry.fit == Fit::Tight).map(|settled| {
        let is_short = |&node: &usize| settled.bytes[node] > host.free_bytes[node] * (1.0 - MARGIN_SHARE);
        let short = Vec::from_iter(host.machine.memory_nodes().filter(is_short));
        (short.iter().map(|&node| settled.bytes[node]).sum::<f64>(), short)
    });
    let (needed, nodes) = short.as_ref().map_or((needed, nodes), |(needed, nodes)| (*needed, nodes));
    let size = host.size_of(nodes);
    let (needed, free, place) = (bytes(needed), bytes(host.free_in(nodes)), host.named(nodes));
    let filled = entry.settled.as_ref().map(|settled| &settled.filled).filter(|filled| !filled.is_empty());
    let spill = filled.map_or(String::new(), |filled| {
        format!(" It fills {}, and the rest goes to other nodes.", host.named(filled))
    });
    match entry.fit {
        Fit::Fits => format!("It fits: it needs {needed} on {place}, where {free} is free.{spill}"),
        Fit::Unknown => {
            format!("It needs {needed} on {place}. Add the output of `numactl -H` to check that it fits.")
        }
        Fit::Tight if host.free_in(nodes) >= 0.99 * size => {
            format!("It needs {needed} of the {free} on {place}, which leaves less than a tenth free.")
        }
        Fit::Tight => format!(
            "It needs {needed} on {place}, and a tenth should stay free. Only {free} of {} is free, so make room first. The page cache counts as used here, though Linux can drop it. If everything that runs now will be stopped, plan for an empty host.",
            bytes(size)
        ),
        Fit::FillsNode => format!(
            "It needs {needed}.{spill} A full node may swap or drop its page cache, even while other nodes have room."
        ),
        Fit::TooLarge => {
            format!("It does not fit: it needs {needed} on {place}, and the total there is {}.", bytes(size))
        }
    }
}

pub fn verdict(ranking: &Ranking, options: &[PlanOption]) -> (String, String) {
    let best = &options[0];
    if best.fit == Fit::TooLarge {
        let untuned = options.iter().find(|option| option.id == Kind::Untuned.id()).unwrap_or(best);
        return ("The workload is too large for this host.".into(), untuned.fit_text.clone());
    }
    let Some(fastest) = best.speed else { return (format!("{}.", best.name), best.summary.clone()) };
    let is_assumed = ranking.host.bandwidth_origin() == Origin::Assumed;
    let basis = if is_assumed { " at an assumed bandwidth" } else { "" };
    let title = match best.id == Kind::Untuned.id() && best.unit == RELATIVE {
        true => format!("No tuning is needed{basis}."),
        false => format!("{}: about {}{basis}.", best.name, speed(fastest, best.unit)),
    };
    let mut sentences = Vec::new();
    if options.iter().all(|option| matches!(option.id, "untuned" | "firmware")) {
        sentences.push("One node holds all the memory, so placement cannot matter.".to_owned());
    }
    sentences.extend((best.fit > Fit::Unknown).then(|| format!("No option fits well. {}", best.fit_text)));
    let untuned = options.iter().find(|option| option.id == Kind::Untuned.id() && option.id != best.id);
    match untuned.and_then(|untuned| Some((fastest / untuned.speed?, untuned))) {
        Some((_, untuned)) if untuned.fit == Fit::FillsNode && best.fit < untuned.fit => {
            sentences.push("Without tuning, it would fill a node.".into())
        }
        Some((gain, _)) if gain <= 1.0 + TIE => {
            sentences.push("That is no faster than with no tuning.".into())
        }
        Some((gain, _)) if best.unit != RELATIVE => {
            sentences.push(format!("That is {gain:.1}× as fast as with no tuning."))
        }
        _ => {}
    }
    if let Some(needs) = &best.needs {
        sentences.push(format!("It needs {needs}."));
        let plain = options.iter().find(|option| option.needs.is_none() && option.fit == best.fit);
        sentences.extend(plain.and_then(|plain| {
            Some(format!("Without that, “{}” gives {}.", plain.name, speed(plain.speed?, plain.unit)))
        }));
    }
    (title, if sentences.is_empty() { best.summary.clone() } else { sentences.join(" ") })
}

pub fn notes(ranking: &Ranking) -> Vec<String> {
    let (host, workload) = (&ranking.host, &ranking.workload);
    let mut notes = Vec::from_iter(match host.bandwidth_origin() {
        Origin::Assumed => Some("The host's memory bandwidth is assumed, and the real one may be three times as high. Name its CPU, or measure it with `numalab calibrate`.".to_owned()),
        Origin::LookedUp => Some("The bandwidth is looked up for this CPU, with a fast DIMM in every channel. To measure the real one, run `numalab calibrate`.".into()),
        _ => None,
    });
    if !host.knows_cpus {
        notes.push("The host's CPUs are not listed, so the plan assumes enough cores to keep the memory busy. Add the output of `numactl -H`.".into());
    } else if host.has_hyperthreads {
        notes.push(
            "The CPU numbers suggest two hardware threads for each core, so the plan assumes that.".into(),
        );
    } else if host.nodes().len() == 1 && host.machine.spec.cpu.is_none() {
        notes.push("The plan counts each CPU as one core. If `lscpu` shows two threads per core, ask for half as many threads.".into());
    }
    let cpus = host.cpus_in(&host.whole().nodes, Per::Cpu);
    if let Some(asked) = ranking.asked_threads.filter(|&asked| asked > cpus) {
        notes.push(format!("The host has {cpus} CPUs, so no option starts all {asked} threads."));
    }
    let others =
        Vec::from_iter(host.machine.memory_nodes().filter(|&node| host.other_memory(node).is_some()));
    if let Some(what) = others.first().and_then(|&node| host.other_memory(node)) {
        let place = host.named(&others);
        notes.push(format!(
            "Judging by its distance, {place} is {what}. Its speed is unknown, so no option uses it."
        ));
    }
    let empty = Vec::from_iter(host.machine.cpu_nodes().filter(|&node| !host.has_memory(node)));
    if !empty.is_empty() {
        let place = host.named(&empty);
        notes.push(format!(
            "There are CPUs but no memory on {place}. Adding DIMMs there would add bandwidth."
        ));
    }
    let slow = host.slow_tier(&host.whole());
    notes.extend((!slow.is_empty()).then(|| {
        format!("The memory of {} has no CPUs, so the plan treats it as CXL memory. If it is GPU memory or persistent memory, ignore the options that use it.", host.named(&slow))
    }));
    notes.extend(ranking.passed_over.iter().filter_map(|entry| {
        let own = speed(ranking.speed_of(entry)?, workload.unit().unwrap_or(RELATIVE));
        Some(format!(
            "“{}” would give {own}. That gain is too small to justify a change to the whole host.",
            ranking.name_of(entry)
        ))
    }));
    notes.extend(workload.notes(host));
    notes
}
