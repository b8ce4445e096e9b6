//! What happened in a run, cut to what a screen has room for.

use crate::{EventSource, PageStory, RunEvent};
use numalab_base::{Basis, Order};

pub const EVENTS_PER_SOURCE: usize = 100;
pub const STORY_STEPS: usize = 30;

/// The first events of each source, by time.
pub fn timeline<'a>(all: impl Iterator<Item = &'a RunEvent> + Clone) -> Vec<RunEvent> {
    let of_source = |source| all.clone().filter(move |event| event.source == source).take(EVENTS_PER_SOURCE);
    let sources = [EventSource::Scenario, EventSource::Workload, EventSource::Policy];
    let mut events: Vec<RunEvent> = sources.into_iter().flat_map(of_source).cloned().collect();
    events.order_by(|a, b| a.time_s.total_cmp(&b.time_s));
    events
}

/// Keeps the first step and the latest ones.
pub fn page_story(title: String, summary: String, basis: Basis, steps: &[RunEvent]) -> PageStory {
    let left_out = steps.len().saturating_sub(STORY_STEPS);
    let kept = steps.iter().take(1).chain(steps.iter().skip(1 + left_out));
    PageStory { title, summary, basis, steps: kept.cloned().collect(), steps_left_out: left_out as u32 }
}
