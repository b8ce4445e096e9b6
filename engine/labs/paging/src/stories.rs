//! The journal in the user's terms: one fault, the textbook's table, and the history of a page.

use crate::journal::{Fault, Reference};
use crate::rack::layout::members;
use crate::rack::pointer::Pointer;
use crate::replacement::{Outcome, Victim};
use crate::run::Run;
use crate::views::{FaultStory, HeldPage, NamedPage, PieceKind, TableColumn};
use numalab_base::{Basis, prose};
use numalab_lab::{PageStory, history};

pub fn named(run: &Run, page: u32) -> NamedPage {
    NamedPage { page, name: run.plan.job.work.page_name(page) }
}

fn held(run: &Run, Victim { page, dirty }: Victim) -> HeldPage {
    HeldPage { page, name: run.plan.job.work.page_name(page), dirty }
}

pub fn fault(run: &Run, fault: &Fault) -> FaultStory {
    let mut asked: Vec<u32> =
        fault.watch.spans.iter().filter(|span| !span.write_back).filter_map(|span| span.server).collect();
    asked.sort_unstable();
    FaultStory {
        number: fault.number,
        thread: fault.thread as u32,
        start_s: fault.watch.start_us / 1e6,
        duration_us: fault.watch.elapsed_us,
        page: named(run, fault.page),
        write: fault.write,
        victim: fault.victim.map(|victim| held(run, victim)),
        spans: fault.watch.spans.clone(),
        pointers: asked
            .into_iter()
            .map(|server| Pointer::view(&run.plan.layout, fault.page, server as usize))
            .collect(),
        repair: fault.repair.clone(),
    }
}

pub fn table(run: &Run) -> Option<Vec<TableColumn>> {
    let most_frames = run.plan.periods.iter().map(|period| period.frames).max()?;
    let rows = most_frames.min(run.plan.job.work.pages.max(super::journal::TABLE_FRAMES));
    let column = |Reference { start_us, page, write, outcome, resident }: &Reference| {
        let mut frames = vec![None; rows];
        for resident in resident {
            frames[resident.slot as usize] =
                Some(held(run, Victim { page: resident.page, dirty: resident.dirty }));
        }
        let (fault, slot, victim) = match *outcome {
            Outcome::Hit { slot, .. } => (false, slot, None),
            Outcome::Fault { slot, victim } => (true, slot, victim.map(|victim| held(run, victim))),
        };
        TableColumn {
            time_s: start_us / 1e6,
            page: named(run, *page),
            write: *write,
            fault,
            slot,
            victim,
            frames,
        }
    };
    Some(run.journal.table.as_ref()?.iter().map(column).collect())
}

/// `run` has watched the page from its start.
pub fn page(run: &Run) -> Option<PageStory> {
    let (watched, work, layout) = (run.journal.watched.as_ref()?, &run.plan.job.work, &run.plan.layout);
    let page = watched.page;
    let region = work.regions.iter().find(|region| region.pages.contains(&page))?;
    let owners: Vec<u32> = (0..)
        .zip(&run.slices)
        .filter(|(_, slice)| slice.cache.slot_of(page).is_some())
        .map(|(thread, _)| thread)
        .collect();
    let mut summary = match &run.loss {
        Some(loss) if loss.pages.binary_search(&page).is_ok() => "Lost.".to_owned(),
        _ if owners.is_empty() => "Not in local memory.".to_owned(),
        _ => format!("In a frame of {}.", prose::listed("thread", &owners)),
    };
    let kinds = [
        (PieceKind::Whole, "Whole"),
        (PieceKind::Copy, "Copies"),
        (PieceKind::Stripe, "Stripes"),
        (PieceKind::Parity, "Parity"),
    ];
    for (kind, name) in kinds {
        let holders =
            members(run.rack.store.held(page)).filter(|&server| layout.piece(page, server).kind == kind);
        let holders: Vec<u32> = holders.map(|server| server as u32).collect();
        if !holders.is_empty() {
            summary += &format!(" {name} on {}.", prose::listed("server", &holders));
        }
    }
    let title = format!("Page {} of “{}”", work.page_name(page), region.name);
    let mut story = history::page_story(title, summary, Basis::Modelled, &watched.steps);
    story.steps_left_out += watched.steps_dropped;
    Some(story)
}
