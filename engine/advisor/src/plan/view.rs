//! A plan as the app and the command line show it.

use super::launch::Launch;
pub use super::layout::Fit;
use super::ranking::{Entry, Ranking};
use super::words;
use itertools::Itertools;
use numalab_base::{Problem, Result, prose};
use numalab_model::machine::origin::Origin;
use serde::Serialize;

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct Plan {
    /// The workload and the host as they were understood.
    pub workload: String,
    pub host: String,
    pub bandwidth_origin: Origin,
    /// The verdict.
    pub title: String,
    pub text: String,
    /// The best first: those that fit, by speed, and then the others.
    pub options: Vec<PlanOption>,
    /// What the speeds rest on, and what would make them surer.
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct PlanOption {
    pub id: &'static str,
    pub name: String,
    /// In the memory that is free, with a margin. Unknown if no file gave the sizes.
    pub fits: Option<bool>,
    pub fit: Fit,
    pub fit_text: String,
    /// Modelled. An option that is too large has none.
    pub speed: Option<f64>,
    pub low: Option<f64>,
    pub high: Option<f64>,
    pub unit: &'static str,
    pub summary: String,
    pub why: String,
    /// What it takes beyond its launch lines.
    pub needs: Option<String>,
    pub threads: u32,
    pub nodes: Vec<PlanNode>,
    /// Of the busiest link between sockets.
    pub link_busy_pct: Option<f64>,
    #[serde(flatten)]
    pub launch: Launch,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct PlanNode {
    pub id: u32,
    /// A node without CPUs has that of the CPUs that it hangs off.
    pub socket: u32,
    pub cpus: u32,
    pub threads: u32,
    pub memory_bytes: Option<f64>,
    /// What the workload would hold there.
    pub held_bytes: Option<f64>,
    pub busy_pct: Option<f64>,
}

impl Plan {
    pub fn option(&self, id: &str) -> Result<&PlanOption> {
        find(&self.options, |option| option.id, id)
    }
}

pub fn find<'a, T>(options: &'a [T], id_of: fn(&T) -> &'static str, id: &str) -> Result<&'a T> {
    options.iter().find(|option| id_of(option) == id).ok_or_else(|| {
        Problem::new(format!("this plan has no option {}", prose::excerpt(id)))
            .hint(format!("It has: {}.", options.iter().map(id_of).join(", ")))
    })
}

pub fn plan(ranking: &Ranking) -> Plan {
    let options = Vec::from_iter(ranking.entries.iter().map(|entry| option(ranking, entry)));
    let (title, text) = words::verdict(ranking, &options);
    Plan {
        workload: ranking.workload.described(&ranking.host),
        host: words::host(&ranking.host),
        bandwidth_origin: ranking.host.bandwidth_origin(),
        title,
        text,
        notes: words::notes(ranking),
        options,
    }
}

fn option(ranking: &Ranking, entry: &Entry) -> PlanOption {
    let (host, candidate, range) = (ranking.host_of(entry), &entry.candidate, ranking.range_of(entry));
    let reading = entry.reading.as_ref();
    let mut launch = match entry.fit {
        Fit::TooLarge => Launch::default(),
        _ => ranking.workload.launch(host, candidate),
    };
    let firmware =
        ranking.mode_of(entry).map(|mode| format!("a reboot with {} set in the firmware", mode.name));
    if firmware.is_some() {
        let caution = "Run these commands after the reboot. The firmware setting affects every program on the host. First check the node numbers against `numactl -H`.";
        launch.notes.insert(0, caution.into());
    }
    let needs = Vec::from_iter(firmware.into_iter().chain(candidate.needs.clone()));
    PlanOption {
        id: entry.id(),
        name: ranking.name_of(entry),
        fits: (entry.fit != Fit::Unknown).then_some(entry.fit == Fit::Fits),
        fit: entry.fit,
        fit_text: words::fit(host, entry),
        speed: ranking.speed_of(entry),
        low: range.map(|[low, _]| low),
        high: range.map(|[_, high]| high),
        unit: ranking.workload.unit().unwrap_or(words::RELATIVE),
        summary: candidate.summary.clone(),
        why: reading.map(|reading| words::why(host, candidate, reading)).unwrap_or_default(),
        needs: (!needs.is_empty()).then(|| needs.join(", and ")),
        threads: candidate.layout.threads(),
        nodes: nodes(ranking, entry),
        link_busy_pct: reading.and_then(|own| words::busiest_link(host, own)).map(|busy| 100.0 * busy),
        launch,
    }
}

fn nodes(ranking: &Ranking, entry: &Entry) -> Vec<PlanNode> {
    let (host, reading) = (ranking.host_of(entry), entry.reading.as_ref());
    let seats = || entry.candidate.layout.crews.iter().flat_map(|crew| &crew.seats);
    let nodes = host.machine.nodes.iter().enumerate().map(|(at, node)| PlanNode {
        id: node.id,
        socket: host.machine.nodes[node.package].socket,
        cpus: node.cpus.len() as u32,
        threads: seats().filter(|(own, _)| *own == at).map(|(_, threads)| threads).sum(),
        memory_bytes: host.knows_sizes.then_some(node.memory_bytes as f64),
        held_bytes: entry.settled.as_ref().map(|settled| settled.bytes[at].round()),
        busy_pct: reading.filter(|_| host.has_memory(at)).map(|reading| 100.0 * reading.busy[at]),
    });
    nodes.collect()
}
