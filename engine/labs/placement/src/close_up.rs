//! A run at one moment in detail, and the history of one page. Both are bounded, whatever the workload.

use crate::memory::Home;
use crate::run::Run;
use crate::views::{PlacementCloseUp, RegionView, ThreadView};
use numalab_base::{Basis, Order, Problem, Result, Span, limits, prose, ratio};
use numalab_lab::{CloseUp, PageStory, history};
use numalab_model::workload::layout::{Layout, Region};

const REGIONS: usize = 64;
const CELLS: usize = 256;
const UNALLOCATED: f64 = -1.0;
const NO_USER: f64 = -1.0;
const SEVERAL_USERS: f64 = -2.0;

pub fn close_up(run: &Run, floats: &mut Vec<f32>) -> (CloseUp, PlacementCloseUp) {
    let (kernel, latest) = (&run.kernel, &run.latest);
    let threads =
        kernel.layout.threads.iter().take(limits::CPUS).enumerate().map(|(index, thread)| ThreadView {
            name: thread.name.clone(),
            node: kernel.thread_node(index).map(|node| node as u32),
            ..latest.threads.get(index).cloned().unwrap_or_default()
        });
    let placement = PlacementCloseUp {
        threads: threads.collect(),
        matrix: Span::push(floats, latest.matrix.iter().map(|&requests| ratio(requests, latest.span_s))),
        regions: shown_regions(&kernel.layout)
            .into_iter()
            .map(|region| region_view(run, region, floats))
            .collect(),
    };
    let (phase, readings) = (run.phase_name().map(str::to_owned), run.policy.readings(kernel));
    (CloseUp { time_s: run.total.traffic.time_s, phase, readings }, placement)
}

/// The page that a cell of the close-up shows.
pub(crate) fn page_in_cell(layout: &Layout, region: u32, cell: u32) -> Result<usize> {
    let page = shown_regions(layout).get(region as usize).and_then(|region| cells(region).nth(cell as usize));
    page.ok_or_else(|| Problem::new("this run has no such page"))
}

/// `run` has watched the page from its start.
pub fn story(run: &Run) -> Option<PageStory> {
    let (kernel, (index, steps)) = (&run.kernel, run.kernel.watched.as_ref()?);
    let (page, region) = (kernel.layout.pages[*index], kernel.layout.region_of(*index));
    let number =
        prose::whole(((page.address - kernel.layout.pages[region.pages.start].address) >> page.shift) as f64);
    let title = match run.plan.periods[0].work.recording() {
        Some(_) => format!("Page {:#x} in “{}”", page.address, region.name),
        None => format!("Page {number} of “{}”", region.name),
    };
    let mut summary = match kernel.memory.state(*index) {
        Home::Unallocated => "Not allocated yet".to_owned(),
        Home::Unknown => "The trace does not show which node holds it".to_owned(),
        Home::On(node) => format!("On node {}", kernel.id(node.into())),
    };
    let (copies, users) = (kernel.memory.copies(*index), run.users(*index));
    if copies.count() > 0 {
        summary += &format!(", with copies on {}", prose::nodes(&kernel.machine.ids(copies.iter())));
    }
    summary += &match users.count() {
        0 => ". No thread is using it.".to_owned(),
        count if count > kernel.machine.nodes.len() => ". Used from several nodes.".to_owned(),
        _ => format!(". Used from {}.", prose::nodes(&kernel.machine.ids(users.iter()))),
    };
    if page.count > 1 {
        summary += &format!(
            " It represents {} pages of {} in the model.",
            prose::whole(page.count.into()),
            prose::bytes(f64::from(1 << page.shift))
        );
    }
    let basis =
        if kernel.memory.state(*index) == Home::Unknown { Some(Basis::Unknown) } else { run.policy_basis() };
    Some(history::page_story(title, summary, basis.unwrap_or(Basis::Modelled), steps))
}

fn bytes(layout: &Layout, region: &Region) -> f64 {
    layout.pages[region.pages.clone()].iter().map(|page| page.bytes() as f64).sum()
}

/// In address order. Of very many, those with the most pages.
fn shown_regions(layout: &Layout) -> Vec<&Region> {
    let mut regions: Vec<&Region> = layout.regions.iter().collect();
    regions.order_by_key(|region| {
        std::cmp::Reverse(region.pages.len() as u64 * layout.pages[region.pages.start].bytes())
    });
    regions.truncate(REGIONS);
    regions.order_by_key(|region| region.pages.start);
    regions
}

/// One page from each stretch. A fixed stride would fall in step with interleaving and show one node.
fn cells(region: &Region) -> impl Iterator<Item = usize> + Clone + '_ {
    const GOLDEN: f64 = 0.618_033_988_749_895;
    let (pages, count) = (region.pages.len() as u64, region.pages.len().min(CELLS) as u64);
    (0..count).map(move |cell| {
        let (first, next) = (cell * pages / count, (cell + 1) * pages / count);
        region.pages.start
            + first as usize
            + ((cell as f64 * GOLDEN).fract() * (next - first) as f64) as usize
    })
}

fn region_view(run: &Run, region: &Region, floats: &mut Vec<f32>) -> RegionView {
    let (layout, memory) = (&run.kernel.layout, &run.kernel.memory);
    let home = |page| match memory.state(page) {
        Home::Unallocated => Some(UNALLOCATED),
        Home::Unknown => None,
        Home::On(node) => Some(node.into()),
    };
    let user = |page| {
        let users = run.users(page);
        Some(if users.count() > 1 {
            SEVERAL_USERS
        } else {
            users.iter().next().map_or(NO_USER, |node| node as f64)
        })
    };
    let copies = cells(region)
        .enumerate()
        .flat_map(|(cell, page)| memory.copies(page).iter().flat_map(move |node| [cell, node]));
    RegionView {
        name: region.name.clone(),
        bytes: bytes(layout, region),
        page_bytes: f64::from(1 << layout.pages[region.pages.start].shift),
        homes: Span::push(floats, cells(region).map(home)),
        users: Span::push(floats, cells(region).map(user)),
        copies: Span::push(floats, copies.map(|value| Some(value as f64))),
    }
}
