//! A run at one moment in detail: its frames, servers, stripes and latest fault. Bounded, whatever the work.

use crate::rack::pointer;
use crate::replacement::Ranked;
use crate::run::Run;
use crate::stories;
use crate::views::{FrameView, PagingCloseUp, PieceView, ServerView, SliceView, StripeRow};
use crate::work::PAGE_BYTES;
use numalab_base::ratio;
use numalab_lab::CloseUp;

/// Of all slices together.
const SHOWN_FRAMES: usize = 512;
const STRIPE_ROWS: u32 = 16;

pub fn close_up(run: &Run) -> (CloseUp, PagingCloseUp) {
    let story = |fault: &Option<_>| fault.as_deref().map(|fault| stories::fault(run, fault));
    let paging = PagingCloseUp {
        slices: (0..run.slices.len()).map(|thread| slice(run, thread)).collect(),
        servers: (0..run.rack.servers.len()).map(|index| server(run, index)).collect(),
        stripes: stripes(run),
        fault: story(&run.journal.latest),
        repair: story(&run.journal.latest_repair),
    };
    (
        CloseUp { time_s: run.time_us() / 1e6, phase: Some(run.programs[0].phase()), readings: Vec::new() },
        paging,
    )
}

fn slice(run: &Run, thread: usize) -> SliceView {
    let slice = &run.slices[thread];
    let (order, shown) = (slice.cache.order(), SHOWN_FRAMES / run.slices.len());
    let (used, dirty) = (order.len(), order.iter().filter(|ranked| ranked.dirty).count());
    let ends = order
        .into_iter()
        .enumerate()
        .filter(|(rank, _)| *rank < shown - shown / 2 || rank + shown / 2 >= used);
    let view = |(rank, Ranked { slot, page, dirty, note })| FrameView {
        rank: rank as u32,
        slot,
        page,
        name: run.plan.job.work.page_name(page),
        dirty,
        note,
    };
    SliceView {
        faults_per_s: ratio(slice.faults, run.time_us() / 1e6).unwrap_or(0.0),
        core: run.cores.core_of(thread) as u32,
        frames: slice.cache.frames() as u32,
        used: used as u32,
        dirty: dirty as u32,
        faults: slice.faults,
        order: ends.map(view).collect(),
    }
}

fn server(run: &Run, server: usize) -> ServerView {
    let rack = &run.rack;
    ServerView {
        state: rack.state(server),
        delay_us: rack.servers[server].delay_us,
        suspected: rack.suspected(run.time_us()) >> server & 1 == 1,
        stored_bytes: rack.store.stored_bytes(server) as f64,
        rebuilt_pct: rack.rebuilt_pct(server),
        route: pointer::route_to(server),
    }
}

fn stripes(run: &Run) -> Vec<StripeRow> {
    let (store, layout) = (&run.rack.store, &run.plan.layout);
    let lost = run.loss.as_ref().map_or(&[][..], |loss| &loss.pages);
    let focus = lost.first().copied().or(run.journal.latest.as_ref().map(|fault| fault.page)).unwrap_or(0);
    let first = (focus / STRIPE_ROWS * STRIPE_ROWS).min(store.page_count().saturating_sub(STRIPE_ROWS));
    let row = |page| {
        let piece = |server: usize| {
            let piece = layout.piece(page, server);
            (layout.holders(page) >> server & 1 == 1).then(|| PieceView {
                kind: piece.kind,
                index: piece.index as u32,
                bytes: layout.range(piece, PAGE_BYTES).len() as u32,
                stored_bytes: layout.stored_bytes(page, server) as u32,
                missing: store.held(page) >> server & 1 == 0,
            })
        };
        let lost = lost.binary_search(&page).is_ok();
        StripeRow {
            page: stories::named(run, page),
            local: !lost && run.slices.iter().any(|slice| slice.cache.slot_of(page).is_some()),
            lost,
            pieces: (0..layout.servers).map(piece).collect(),
        }
    };
    (first..store.page_count().min(first + STRIPE_ROWS)).map(row).collect()
}
