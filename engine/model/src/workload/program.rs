//! Turns a workload's spec into pages, threads and, for each phase, flows of accesses.

use super::layout::{Layout, Page, Process, Region, Thread};
use super::patterns::{self, Shares};
use super::requests::{self, Request};
use super::spec::{
    InstructionsFor, Order, PageSize, Pattern, PhaseSpec, RegionSpec, ThreadPlacement, UseSpec, WorkloadSpec,
};
use crate::machine::{BASE_SHIFT, HUGE_SHIFT, LINE_BYTES, Machine, cpu_list};
use crate::trace::Backing;
use crate::traffic::teamwork::Teamwork;
use numalab_base::{Problem, Result, limits};
use std::collections::BTreeSet;
use std::rc::Rc;

#[derive(Debug)]
pub struct Program {
    pub spec: WorkloadSpec,
    pub layout: Rc<Layout>,
    /// The node that each thread starts on.
    pub start_nodes: Vec<usize>,
    pub preplaced: Vec<Preplaced>,
    pub phases: Vec<Phase>,
    /// Typed by hand, in place of phases.
    pub requests: Vec<Request>,
}

/// A region whose pages no policy places.
#[derive(Debug, PartialEq)]
pub struct Preplaced {
    pub region: usize,
    /// They take its pages in turn.
    pub nodes: Vec<usize>,
    /// It was in the page cache already. Otherwise the program asks for these nodes.
    pub is_cached: bool,
}

#[derive(Debug)]
pub struct Phase {
    pub name: String,
    /// For each thread that takes part.
    pub instructions: f64,
    pub misses_per_instruction: f64,
    pub renewed_regions: Vec<usize>,
    pub flows: Vec<Flow>,
    /// Per page, the flows that reach it, with the page's share of each.
    pub flows_of_page: Vec<Vec<(u32, f64)>>,
}

/// Threads that use the same pages in the same way.
#[derive(Debug)]
pub struct Flow {
    /// Each with the share of its misses that this flow takes.
    pub threads: Vec<(u32, f64)>,
    pub pages: Shares,
    pub write_share: f64,
    pub page_walks_per_miss: f64,
}

impl Program {
    pub fn new(spec: WorkloadSpec, machine: &Machine, page_size: PageSize) -> Result<Self> {
        let requests = spec.requests.as_deref().map_or(Ok(Vec::new()), requests::parse)?;
        let shape = if requests.is_empty() { &spec } else { &requests::implied_spec(&spec, &requests)? };
        let start_nodes = start_nodes(shape, machine)?;
        let layout = layout(shape, start_nodes.len(), page_size)?;
        if spec.phases.is_empty() && requests.is_empty() {
            return Err(Problem::at_key("phases", "a workload needs at least one phase"));
        }
        let mut entries_left = limits::PAGE_USES;
        let phases = spec.phases.iter().enumerate().map(|(index, phase)| {
            Phase::new(phase, &spec, &layout, machine, &mut entries_left)
                .map_err(|problem| problem.under(&format!("phases.{index}")))
        });
        let phases = phases.collect::<Result<_>>()?;
        Ok(Self {
            preplaced: preplaced(&spec, machine)?,
            spec,
            layout: Rc::new(layout),
            start_nodes,
            phases,
            requests,
        })
    }

    pub fn teamwork(&self) -> Teamwork {
        Teamwork::new(self.spec.barriers_per_billion, self.spec.shared_writes_pki, self.spec.shared_lines)
    }

    /// Of all threads, in the whole run.
    pub fn instructions(&self) -> f64 {
        let of_phase = |phase: &Phase| {
            let threads = phase.flows.iter().flat_map(|flow| &flow.threads).map(|&(thread, _)| thread);
            phase.instructions * BTreeSet::from_iter(threads).len() as f64
        };
        self.phases.iter().map(of_phase).sum::<f64>() * f64::from(self.spec.repeat)
    }

    /// Whether a run of one can go on as the other.
    pub fn has_shape_of(&self, other: &Self) -> bool {
        self.layout == other.layout
            && self.start_nodes == other.start_nodes
            && self.preplaced == other.preplaced
            && self.requests == other.requests
            && self.phases.len() == other.phases.len()
    }
}

fn listed_nodes(list: &str, machine: &Machine) -> Result<Vec<usize>> {
    cpu_list::parse(list)?.into_iter().map(|id| machine.index_of(id)).collect()
}

/// The node that each thread starts on.
pub fn start_nodes(spec: &WorkloadSpec, machine: &Machine) -> Result<Vec<usize>> {
    let listed = |list: &String| listed_nodes(list, machine);
    let allowed: Result<Vec<usize>> = spec.nodes.as_ref().map_or(Ok(machine.cpu_nodes().collect()), listed);
    let allowed = allowed.map_err(|problem| problem.under("nodes"))?;
    let mut seats: Vec<(usize, usize)> = allowed
        .iter()
        .flat_map(|&node| (0..machine.nodes[node].cpus.len()).map(move |cpu| (cpu, node)))
        .collect();
    if seats.is_empty() {
        return Err(Problem::at_key("nodes", "none of these nodes has CPUs"));
    }
    if spec.placement == ThreadPlacement::Spread {
        seats.sort_unstable();
    }
    let threads = spec.threads.map_or(seats.len(), |threads| threads as usize);
    Ok(seats.iter().cycle().take(threads).map(|(_, node)| *node).collect())
}

fn preplaced(spec: &WorkloadSpec, machine: &Machine) -> Result<Vec<Preplaced>> {
    let placed = |(at, region): (usize, &RegionSpec)| {
        let (key, nodes) = match (region.cached_on, &region.on_nodes) {
            (None, None) => return None,
            (Some(_), Some(_)) => ("on_nodes", Err(Problem::new("a cached file stays where it is"))),
            (Some(id), None) if matches!(region.backing, Backing::ReadOnlyFile | Backing::Shared) => {
                ("cached_on", machine.index_of(id).map(|node| vec![node]))
            }
            (Some(_), None) => (
                "cached_on",
                Err(Problem::new("only a file can be cached")
                    .hint("Set `backing` to \"read-only-file\" or \"shared\".")),
            ),
            (None, Some(list)) if cpu_list::parse(list).is_ok_and(|ids| ids.is_empty()) => {
                ("on_nodes", Err(Problem::new("the list is empty")))
            }
            (None, Some(list)) => ("on_nodes", listed_nodes(list, machine)),
        };
        let placed =
            nodes.map(|nodes| Preplaced { region: at, nodes, is_cached: region.cached_on.is_some() });
        Some(placed.map_err(|problem| problem.under(&format!("regions.{at}.{key}"))))
    };
    spec.regions.iter().enumerate().filter_map(placed).collect()
}

fn page_shift(region: &RegionSpec, page_size: PageSize) -> u8 {
    let transparent =
        page_size == PageSize::Huge && region.backing == Backing::Anonymous && region.size_mib >= 2.0;
    if transparent || region.backing == Backing::Hugetlb { HUGE_SHIFT } else { BASE_SHIFT }
}

/// The real pages at which uses start and end. Each part between them gets its own model pages, so that
/// a small hot part is not lumped into one.
fn part_edges(spec: &WorkloadSpec, region: &RegionSpec, real_pages: u64) -> Vec<u64> {
    let uses = spec.phases.iter().flat_map(|phase| &phase.uses).filter(|usage| usage.region == region.name);
    let percents = uses.flat_map(|usage| [usage.from_pct, usage.to_pct]).chain([0.0, 100.0]);
    let edges: BTreeSet<u64> = percents.map(|pct| (pct / 100.0 * real_pages as f64).round() as u64).collect();
    edges.into_iter().collect()
}

fn layout(spec: &WorkloadSpec, threads: usize, page_size: PageSize) -> Result<Layout> {
    let mut layout = Layout::default();
    // Whole slices, with enough pages in each to interleave.
    let budget = (spec.pages_per_region as usize).div_ceil(threads).max(8) as u64 * threads as u64;
    let mut address = 0x7f00_0000_0000u64;
    for (index, region) in spec.regions.iter().enumerate() {
        if layout.regions.iter().any(|other| other.name == region.name) {
            let message = format!("there are two regions called `{}`", region.name);
            return Err(Problem::at_key(format!("regions.{index}.name"), message));
        }
        let shift = page_shift(region, page_size);
        let real = (region.size_mib * f64::from(1 << 20) / f64::from(1 << shift)).ceil() as u64;
        let first = layout.pages.len();
        for part in part_edges(spec, region, real).windows(2) {
            let (start, length) = (part[0], part[1] - part[0]);
            // Below twice the budget some model pages would weigh double the others, so keep them all.
            let (ordinal, count) =
                ((layout.pages.len() - first) as u64, if length < 2 * budget { length } else { budget });
            if layout.pages.len() + count as usize > limits::MODEL_PAGES {
                let message = format!("the regions need more than {} model pages", limits::MODEL_PAGES);
                return Err(Problem::at_key("pages_per_region", message));
            }
            layout.pages.extend((0..count).map(|page| Page {
                address: address + ((start + page * length / count) << shift),
                ordinal: ordinal + page,
                region: index as u32,
                count: ((page + 1) * length / count - page * length / count) as u32,
                shift,
            }));
        }
        address = (address + (real << shift)).next_multiple_of(1 << 30);
        let pages = first..layout.pages.len();
        layout.regions.push(Region {
            name: region.name.clone(),
            backing: region.backing,
            is_unbalanced: region.unbalanced,
            process: 0,
            pages,
            mapping: None,
        });
    }
    layout.processes.push(Process { pid: 0, pages: 0..layout.pages.len() });
    layout.threads =
        (0..threads).map(|thread| Thread { name: format!("Thread {thread}"), process: 0 }).collect();
    Ok(layout)
}

fn find_region(layout: &Layout, name: &str, key: String) -> Result<usize> {
    layout.regions.iter().position(|region| region.name == name).ok_or_else(|| {
        Problem::at_key(key, format!("there is no region called `{name}`"))
            .suggest(name, layout.regions.iter().map(|region| region.name.as_str()))
    })
}

impl Phase {
    fn new(
        spec: &PhaseSpec,
        workload: &WorkloadSpec,
        layout: &Layout,
        machine: &Machine,
        entries_left: &mut usize,
    ) -> Result<Self> {
        let mut flows = Vec::new();
        let mut spend = |entries: usize| {
            let message = "threads, pages and uses together are too many to simulate";
            let refusal =
                || Problem::at_key("uses", message).hint("Lower `pages_per_region`, or merge phases.");
            entries_left.checked_sub(entries).map(|left| *entries_left = left).ok_or_else(refusal)
        };
        spend(layout.pages.len())?;
        for (index, usage) in spec.uses.iter().enumerate() {
            let new = flows_of(usage, layout, machine, &mut spend);
            flows.extend(new.map_err(|problem| problem.under(&format!("uses.{index}")))?);
        }
        let mut totals = vec![0.0; layout.threads.len()];
        flows
            .iter()
            .flat_map(|flow| &flow.threads)
            .for_each(|&(thread, weight)| totals[thread as usize] += weight);
        let mut flows_of_page = vec![Vec::new(); layout.pages.len()];
        for (index, flow) in flows.iter_mut().enumerate() {
            flow.threads.iter_mut().for_each(|(thread, weight)| *weight /= totals[*thread as usize]);
            flow.pages
                .iter()
                .for_each(|&(page, share)| flows_of_page[page as usize].push((index as u32, share)));
        }
        let renewed =
            spec.renew.iter().enumerate().map(|(at, name)| find_region(layout, name, format!("renew.{at}")));
        let shares = match workload.instructions_for {
            InstructionsFor::Thread => 1.0,
            InstructionsFor::Cpu => machine.cpu_count() as f64 / layout.threads.len() as f64,
        };
        Ok(Self {
            name: spec.name.clone(),
            instructions: spec.instructions_billion * 1e9 * shares,
            misses_per_instruction: spec.mpki.unwrap_or(workload.mpki) / 1000.0,
            renewed_regions: renewed.collect::<Result<_>>()?,
            flows,
            flows_of_page,
        })
    }
}

fn users(usage: &UseSpec, thread_count: usize) -> Result<Vec<u32>> {
    let Some(list) = &usage.threads else { return Ok((0..thread_count as u32).collect()) };
    let users = cpu_list::parse(list)?;
    match users.last() {
        None => Err(Problem::new("the list is empty")),
        Some(&last) if last as usize >= thread_count => {
            Err(Problem::new(format!("there is no thread {last}; the last is {}", thread_count - 1)))
        }
        Some(_) => Ok(users),
    }
}

fn flows_of(
    usage: &UseSpec,
    layout: &Layout,
    machine: &Machine,
    spend: &mut dyn FnMut(usize) -> Result<()>,
) -> Result<Vec<Flow>> {
    let range = layout.regions[find_region(layout, &usage.region, "region".into())?].pages.clone();
    let pages = &layout.pages[range.clone()];
    let users = users(usage, layout.threads.len()).map_err(|problem| problem.under("threads"))?;
    if usage.to_pct - usage.from_pct < 0.001 {
        return Err(Problem::at_key("to_pct", "`to_pct` must be above `from_pct`"));
    }
    let page_bytes = f64::from(1 << pages[0].shift);
    let stripes_in_page = (page_bytes / usage.stripe_kib / 1024.0).ceil() as usize;
    let sharers = if usage.pattern == Pattern::Striped { stripes_in_page.min(users.len()) } else { 1 };
    spend(pages.len().saturating_mul(sharers).saturating_add(users.len()))?;

    let rotation = (usage.rotate_pct / 100.0 * users.len() as f64).round() as usize;
    let lists = patterns::shares(pages, usage, users.len()).into_iter().enumerate();
    let flows = lists.filter(|(_, shares)| !shares.is_empty()).map(|(slice, shares)| {
        let owner = (slice + rotation) % users.len();
        let threads = if usage.pattern == Pattern::Shared { &users[..] } else { &users[owner..=owner] };
        let footprint: f64 = shares.iter().map(|&(page, _)| f64::from(pages[page as usize].count)).sum();
        let beyond_tlb = (1.0 - f64::from(machine.spec.tlb_entries) / footprint).max(0.0);
        let new_page = if usage.order == Order::Random { 1.0 } else { LINE_BYTES / page_bytes };
        Flow {
            threads: threads.iter().map(|&thread| (thread, usage.weight)).collect(),
            pages: shares.into_iter().map(|(page, share)| (page + range.start as u32, share)).collect(),
            write_share: 1.0 - usage.read_pct / 100.0,
            page_walks_per_miss: beyond_tlb * new_page,
        }
    });
    Ok(flows.collect())
}
