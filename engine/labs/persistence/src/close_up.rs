//! A run in detail at one time: its areas, and the wear of the device.

use crate::nvm::{Area, LINE, Moment, PAGE, State};
use crate::picture;
use crate::run::Run;
use crate::views::{AreaView, DeviceView, PersistenceCloseUp};
use numalab_base::Span;
use numalab_lab::{CloseUp, Simulation};
use std::collections::BTreeMap;

const MOST_CELLS: usize = 2048;

pub fn close_up(run: &Run, floats: &mut Vec<f32>) -> (CloseUp, PersistenceCloseUp) {
    let moment = run.moment();
    let mut areas: BTreeMap<Area, AreaView> = BTreeMap::new();
    for (_, area, bytes) in moment.heap.blocks() {
        areas.entry(area).or_insert_with(|| empty(area)).bytes += bytes as f64;
    }
    for (line, _) in moment.unsaved_lines() {
        areas.entry(moment.heap.area_of(line * LINE)).and_modify(|area| area.unsafe_lines += 1);
    }
    let (cell_lines, wear) = wear(&moment);
    let area_at = |cell: usize| {
        areas.keys().position(|&area| moment.heap.area_in_use(cell * cell_lines * LINE) == Some(area))
    };
    let in_state = |state| moment.unsaved_lines().filter(|(_, own)| *own == state).count() as u32;
    let reach = run.database.nvm.setting.reach;
    let details = PersistenceCloseUp {
        device: DeviceView {
            cache_bytes: run.plan.cache_bytes,
            capacity_bytes: run.plan.capacity_bytes,
            latency_ns: reach.wait_ns(),
            is_remote: reach.links_ns > 0.0,
        },
        dirty_lines: in_state(State::Dirty),
        flushing_lines: in_state(State::Flushing),
        cell_bytes: (cell_lines * LINE) as f64,
        cell_areas: Span::push(
            floats,
            (0..wear.len()).map(|cell| Some(area_at(cell).map_or(-1.0, |index| index as f64))),
        ),
        wear: Span::push(floats, wear.into_iter().map(|stores| Some(stores.into()))),
        structures: match run.plan.is_stepped() {
            true => picture::rows(&moment, run.database.entry.structures),
            false => Vec::new(),
        },
        areas: areas.into_values().collect(),
    };
    (CloseUp { time_s: run.time_s(), ..CloseUp::default() }, details)
}

fn empty(area: Area) -> AreaView {
    let home = if !area.is_trusted() {
        "volatile"
    } else if area.is_file() {
        "file"
    } else {
        "allocator"
    };
    AreaView { name: area.name(), traffic: area.traffic().name(), home, bytes: 0.0, unsafe_lines: 0 }
}

/// The lines to a cell, and each cell's most worn line.
fn wear(moment: &Moment) -> (usize, Vec<u32>) {
    let pages = moment.memory.wear_by_page();
    let cell_lines = (pages.len() * (PAGE / LINE)).div_ceil(MOST_CELLS).next_power_of_two();
    let lines: Vec<u32> = pages.flatten().copied().collect();
    (cell_lines, lines.chunks(cell_lines).map(|cell| cell.iter().copied().max().unwrap_or(0)).collect())
}
