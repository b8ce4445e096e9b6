//! A run at one moment in detail: its caches, clocks and queues. Bounded, whatever the work.

use crate::memory::{Cache, Entry, LineState};
use crate::rack::Rack;
use crate::run::Run;
use crate::schemes::Quiescing;
use crate::spec::Invalidation;
use crate::views::{CacheView, ClockView, CoherenceCloseUp, RuntimeView};
use numalab_lab::CloseUp;

const CELLS: usize = 256;

pub fn close_up(run: &Run) -> (CloseUp, CoherenceCloseUp) {
    let (rack, lines) = (run.work.rack(), run.work.rack().memory.lines());
    let mut runtime = clocks(rack, run.time_ns());
    run.work.describe_runtime(&mut runtime);
    let coherence = CoherenceCloseUp {
        caches: rack.memory.sockets.iter().map(|socket| cache(&socket.cache, lines)).collect(),
        lines: lines as u32,
        board: run.work.board(),
        runtime: (!runtime.clocks.is_empty() || runtime.waiting_count > 0).then_some(runtime),
    };
    (CloseUp { time_s: run.time_ns() / 1e9, phase: run.work.phase(), readings: Vec::new() }, coherence)
}

fn cache(cache: &Cache, lines: usize) -> CacheView {
    let is_dirty = |entry: &Entry| entry.state == LineState::Modified;
    let cells = lines.min(CELLS);
    let cell = |cell: usize| match cache.get((cell as u64 * lines as u64 / cells as u64) as u32) {
        None => '.',
        Some(entry) if entry.is_stale() => 's',
        Some(entry) if is_dirty(entry) => 'd',
        Some(_) => 'c',
    };
    CacheView {
        capacity_lines: cache.capacity() as u32,
        held_lines: cache.entries().len() as u32,
        stale_lines: cache.entries().iter().filter(|entry| entry.is_stale()).count() as u32,
        dirty_lines: cache.entries().iter().filter(|entry| is_dirty(entry)).count() as u32,
        cells: (0..cells).map(cell).collect(),
    }
}

fn clocks(rack: &Rack, end_ns: f64) -> RuntimeView {
    let (setting, quiescence) = (rack.setting(), &rack.quiescence);
    if setting.scheme.quiescing == Quiescing::Never {
        return RuntimeView::default();
    }
    let clocks = quiescence.domains.iter().enumerate().map(|(socket, domain)| ClockView {
        // The step's end belongs to the next step, and so does a tick that falls on it.
        now: quiescence.logical_time(setting, socket, end_ns - 1e-3).max(domain.quiesced) as f64,
        quiesced: domain.quiesced as f64,
        stalled: setting.is_stalled(socket),
        readers_inside: 0,
        pending_lines: match setting.runtime.invalidate {
            Invalidation::All => rack.memory.lines(),
            Invalidation::Accessed => domain.accessed.lines().len(),
            Invalidation::Modified => domain.modified.lines().len(),
        } as u32,
        pending: Vec::new(),
    });
    RuntimeView {
        clocks: clocks.collect(),
        margin: setting.runtime.margin_ticks,
        horizon: Some(quiescence.horizon(setting) as f64),
        ..RuntimeView::default()
    }
}
