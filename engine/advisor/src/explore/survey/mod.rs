//! Sums a selection up for all views, in slices. One pass draws the timeline, one counts, one details the hot pages.
//! The timeline always shows the whole trace. If that is selected, the first two are one pass.

mod code;
mod heat;
mod hot;
pub mod sources;
pub mod tables;
pub mod tally;
mod timeline;

use super::index::Index;
use crate::explore::views::{Exploration, Focus};
use crate::labels::Labels;
use heat::Grid;
use hot::Hot;
use numalab_base::ratio;
use numalab_model::trace::Source;
use numalab_placement::memory::NodeSet;
use sources::Sources;
use std::ops::Range;
use std::rc::Rc;
use tally::{Seen, Tally};
use timeline::Timeline;

const SAMPLES_PER_SLICE: usize = 50_000;
/// A rough survey looks at so many in each pass.
const ROUGH_SAMPLES: usize = 60_000;
const PASSES: usize = 3;

pub struct Survey {
    pub index: Rc<Index>,
    pub focus: Focus,
    pub total: Tally,
    pub timeline: Timeline,
    pub threads: Vec<Tally>,
    pub regions: Vec<Tally>,
    sites: Vec<Tally>,
    objects: Vec<Tally>,
    thread_nodes: Vec<NodeSet>,
    pub matrix: Vec<f64>,
    heat: Grid,
    pub sources: Sources,
    pages: Range<usize>,
    page_traffic: Vec<f32>,
    hot: Hot,
    /// The samples of each pass, and its stride.
    passes: [(Range<usize>, usize); PASSES],
    pass: usize,
    /// That of a pass over the whole trace.
    stride: usize,
    next: usize,
}

impl Survey {
    pub fn new(index: Rc<Index>, focus: Focus, rough: bool) -> Self {
        let (recording, nodes) = (&index.recording, index.machine.nodes.len());
        let (selected, layout) = (focus.part.samples(&recording.trace), &recording.layout);
        let pages = focus.part.pages(layout.pages.len());
        // An odd stride is less likely to fall in step with the threads.
        let with_stride = |samples: Range<usize>| {
            let stride = if rough { (samples.len() / ROUGH_SAMPLES) | 1 } else { 1 };
            (samples, stride)
        };
        let all = 0..recording.pages.len();
        let for_timeline = if selected == all { 0..0 } else { all.clone() };
        Self {
            stride: with_stride(all).1,
            focus,
            total: Tally::default(),
            timeline: Timeline::new(&index),
            threads: vec![Tally::default(); layout.threads.len()],
            regions: vec![Tally::default(); layout.regions.len()],
            sites: vec![Tally::default(); index.code.sites.len()],
            objects: vec![Tally::default(); index.code.objects.len()],
            thread_nodes: vec![NodeSet::default(); layout.threads.len()],
            matrix: vec![0.0; nodes * nodes],
            heat: Grid::new(&focus.part, recording, selected.len()),
            sources: Sources::new(),
            page_traffic: vec![0.0; pages.len()],
            pages,
            hot: Hot::default(),
            passes: [for_timeline, selected.clone(), selected].map(with_stride),
            pass: 0,
            next: 0,
            index,
        }
    }

    /// An estimate that takes a few milliseconds.
    pub fn rough(index: Rc<Index>, focus: Focus) -> Self {
        let mut survey = Self::new(index, focus, true);
        while survey.advance() < 1.0 {}
        survey
    }

    /// Does a few milliseconds of work, and gives the share that is done.
    pub fn advance(&mut self) -> f64 {
        let Some((samples, stride)) = self.passes.get(self.pass).cloned() else { return 1.0 };
        let (index, end) =
            (self.index.clone(), samples.end.min(self.next.saturating_add(SAMPLES_PER_SLICE * stride)));
        for at in (self.next..end).step_by(stride) {
            if self.pass == 2 && !self.hot.may_hold(index.recording.pages[at] as usize) {
                continue;
            }
            match (self.pass, admitted(&index, &self.focus, at, stride)) {
                (_, None) => {}
                (0, Some(seen)) => self.timeline.add(&seen),
                (1, Some(seen)) => {
                    if self.passes[0].0.is_empty() {
                        self.timeline.add(&seen);
                    }
                    self.count(at, &seen, &index)
                }
                (_, Some(seen)) => self.hot.add(&seen, &index),
            }
        }
        self.next = end;
        if end < samples.end {
            return (self.pass as f64 + (end - samples.start) as f64 / samples.len() as f64) / PASSES as f64;
        }
        self.pass += 1;
        self.next = self.passes[1].0.start;
        if self.pass == 2 {
            self.threads.iter().for_each(|thread| self.total.merge(thread));
            self.hot = Hot::new(&std::mem::take(&mut self.page_traffic), self.pages.start);
        }
        self.pass as f64 / PASSES as f64
    }

    #[inline]
    fn count(&mut self, at: usize, seen: &Seen, index: &Index) {
        let (thread, sharing) = (seen.sample.thread as usize, index.sharing(seen.page));
        self.threads[thread].add(seen, sharing);
        self.regions[index.recording.layout.pages[seen.page].region as usize].add(seen, sharing);
        self.objects[index.code.object_of(at) as usize].add(seen, sharing);
        index.code.site_of(at).into_iter().for_each(|site| self.sites[site as usize].add(seen, sharing));
        self.page_traffic[seen.page - self.pages.start] += seen.traffic as f32;
        self.heat.add(seen);
        self.sources.add(seen.sample, seen.weight);
        let Some(node) = seen.ends.node else { return };
        self.thread_nodes[thread].insert(node);
        if let Some(home) = seen.ends.home.filter(|_| !seen.sample.source.is_transfer()) {
            self.matrix[node * index.machine.nodes.len() + home] += seen.traffic;
        }
    }

    /// By node: the traffic that it asks for.
    pub fn asked(&self) -> Vec<f64> {
        self.matrix.chunks(self.index.machine.nodes.len()).map(|row| row.iter().sum()).collect()
    }

    pub fn view(&self, labels: Labels, floats: &mut Vec<f32>) -> Exploration {
        let (index, placed) = (&self.index, self.matrix.iter().sum());
        let shares = |row: &[f64]| row.iter().map(|traffic| ratio(100.0 * traffic, placed)).collect();
        Exploration {
            stride: self.stride as u32,
            total: self.total.row(["Selection".into(), String::new()], self.focus.part, &self.total, index),
            traffic: self.timeline.view(index, floats),
            matrix: self.matrix.chunks(index.machine.nodes.len()).map(shares).collect(),
            heat: self.heat.view(labels, floats),
            sources: self.sources.rows(index),
            processes: self.processes(labels),
            threads: self.threads(labels),
            mappings: self.mappings(labels),
            pages: self.pages(labels),
            lines: self.lines(labels),
            code: self.code(labels),
            objects: self.objects(labels),
            source: self.source(labels),
        }
    }
}

/// The sample, if the selection holds it at any time.
#[inline]
fn admitted<'a>(index: &'a Index, focus: &Focus, at: usize, stride: usize) -> Option<Seen<'a>> {
    let (trace, page) = (&index.recording.trace, index.recording.pages[at]);
    let sample = &trace.samples[at];
    let is =
        |wanted: Option<u32>, own: Option<usize>| wanted.is_none_or(|wanted| own == Some(wanted as usize));
    if !focus.part.admits(trace, sample, page) || !is(focus.source, Some(sources::position(sample.source))) {
        return None;
    }
    let in_code = focus.site.is_none_or(|site| index.code.site_of(at) == Some(site))
        && focus.object.is_none_or(|object| index.code.object_of(at) == object);
    if !in_code || sample.source == Source::FirstTouch {
        return None;
    }
    let ends = index.ends(at);
    let weight = index.weight(sample, page as usize) * stride as f64;
    let traffic = if index.is_traffic(sample, page as usize) { weight } else { 0.0 };
    (is(focus.node, ends.node) && is(focus.home, ends.home)).then_some(Seen {
        sample,
        page: page as usize,
        ends,
        weight,
        traffic,
    })
}
