//! Makes a [`Recording`] in slices: one pass over the samples finds the pages, a second numbers them.

use super::blocks::Blocks;
use super::{Footprint, Recording, Role, faults, reaches_memory};
use crate::trace::{Source, Trace};
use crate::workload::spec::PageSize;
use numalab_base::{Progress, ratio};
use rustc_hash::FxHashSet;
use std::rc::Rc;

const SAMPLES_PER_SLICE: usize = 20_000;

pub struct Builder {
    recording: Recording,
    page_size: Option<PageSize>,
    blocks: Blocks,
    surveyed: usize,
    /// Whether every event was recorded, and without its page size.
    complete_but_sizeless: bool,
    /// Per page, its samples so far, up to 255.
    seen: Vec<u8>,
    /// Per page, whether it came with a first touch. Those do not count as seen.
    touched: Vec<bool>,
    /// Pages whose first sample has weight 1.
    unsampled_pages: usize,
}

impl Builder {
    /// Without a `page_size`, pages keep the size that the trace shows.
    pub fn new(trace: Rc<Trace>, page_size: Option<PageSize>) -> Self {
        let recording = Recording {
            pages: Vec::with_capacity(trace.samples.len()),
            trace,
            layout: Rc::default(),
            roles: Vec::new(),
            first_located: Vec::new(),
            unsampled_first_touches: false,
            first_touch_share: 0.0,
            inferred_huge_pages: false,
            placed_by_first_fault: false,
            cpus: Default::default(),
            measured_homes: Default::default(),
            has_traffic: false,
            memory_sources: false,
            timed_samples: 0,
            footprint: Footprint::default(),
            process_footprints: Vec::new(),
            scored_samples: 0,
            scored_share: 0.0,
        };
        Self {
            recording,
            page_size,
            blocks: Blocks::default(),
            surveyed: 0,
            complete_but_sizeless: true,
            seen: Vec::new(),
            touched: Vec::new(),
            unsampled_pages: 0,
        }
    }

    /// Does a few milliseconds of work. The builder is spent once it is done.
    pub fn advance(&mut self) -> Progress<Recording> {
        let (total, numbered) = (self.recording.trace.samples.len(), self.recording.pages.len());
        if self.surveyed < total {
            self.survey();
        } else if numbered < total {
            self.number();
        } else {
            return Progress::Done(self.finish());
        }
        Progress::Working((self.surveyed + numbered) as f64 / (2 * total) as f64)
    }

    fn survey(&mut self) {
        let (trace, recording) = (self.recording.trace.clone(), &mut self.recording);
        // Hashed first, since a search of the ordered sets for every sample costs more than the rest of this pass.
        let (mut cpus, mut homes) = (FxHashSet::default(), FxHashSet::default());
        for sample in trace.samples[self.surveyed..].iter().take(SAMPLES_PER_SLICE) {
            self.surveyed += 1;
            self.blocks.touch(&trace, sample, self.page_size);
            self.complete_but_sizeless &= sample.weight == 1.0 && sample.page_shift == 0;
            cpus.insert(sample.cpu);
            homes.insert(sample.home());
            recording.has_traffic |= reaches_memory(sample);
            recording.memory_sources |= sample.source.is_memory();
            recording.timed_samples += usize::from(sample.source.is_memory() && sample.latency_cycles > 0);
        }
        recording.cpus.extend(cpus.into_iter().flatten());
        recording.measured_homes.extend(homes.into_iter().flatten());
        if self.surveyed == trace.samples.len() {
            let guess = recording.is_faults() && self.complete_but_sizeless && self.page_size.is_none();
            recording.inferred_huge_pages = guess && self.blocks.infer_huge_pages();
            recording.layout = Rc::new(self.blocks.lay_out(&trace));
            self.seen = vec![0; recording.layout.pages.len()];
            self.touched = vec![false; self.seen.len()];
            recording.first_located = vec![u32::MAX; self.seen.len()];
        }
    }

    fn number(&mut self) {
        let Recording { trace, pages, roles, first_located, .. } = &mut self.recording;
        for sample in trace.samples[pages.len()..].iter().take(SAMPLES_PER_SLICE) {
            let page = self.blocks.page_of(trace, sample);
            let (count, touched) = (&mut self.seen[page as usize], &mut self.touched[page as usize]);
            let first = *count == 0 && !*touched;
            if sample.source == Source::FirstTouch {
                *touched |= first;
                pages.push(page);
                roles.push(if first { Role::First } else { Role::Noise });
                continue;
            }
            *count = count.saturating_add(1);
            self.unsampled_pages += usize::from(first && sample.weight == 1.0);
            if sample.home.is_some() || sample.source.is_memory() {
                first_located[page as usize] = first_located[page as usize].min(pages.len() as u32);
            }
            pages.push(page);
            roles.push(if first { Role::First } else { Role::Repeat });
        }
    }

    fn first_touch_share(&self, Recording { trace, pages, has_traffic, .. }: &Recording) -> f64 {
        let mut weights = [0.0; 2];
        for (sample, &page) in trace.samples.iter().zip(pages).take_while(|_| trace.has_first_touches()) {
            let counts =
                if *has_traffic { reaches_memory(sample) } else { sample.source != Source::FirstTouch };
            weights[usize::from(self.touched[page as usize])] +=
                if counts { f64::from(sample.weight) } else { 0.0 };
        }
        ratio(weights[1], weights[0] + weights[1]).unwrap_or(0.0)
    }

    fn finish(&mut self) -> Recording {
        let (pages, roles) =
            (std::mem::take(&mut self.recording.pages), std::mem::take(&mut self.recording.roles));
        let mut recording = Recording { pages, roles, ..self.recording.clone() };
        if recording.is_faults() {
            recording.roles = faults::roles(&recording.trace, &recording.layout, &recording.pages);
        }
        let (mut all, mut scored) = (0.0, 0.0);
        for (sample, role) in
            recording.trace.samples.iter().zip(&recording.roles).filter(|(sample, _)| reaches_memory(sample))
        {
            all += f64::from(sample.weight);
            if *role == Role::Repeat {
                scored += f64::from(sample.weight);
                recording.scored_samples += 1;
            }
        }
        recording.first_touch_share = self.first_touch_share(&recording);
        recording.unsampled_first_touches = 2 * self.unsampled_pages > self.seen.len();
        let complete = recording.unsampled_first_touches && recording.trace.weighted;
        let (trace, layout) = (recording.trace.clone(), recording.layout.clone());
        recording.footprint = Footprint::of(&trace, &layout, &layout.regions, &self.seen, complete);
        let footprint = |regions| Footprint::of(&trace, &layout, regions, &self.seen, complete);
        recording.process_footprints =
            layout.regions.chunk_by(|a, b| a.process == b.process).map(footprint).collect();
        recording.scored_share = ratio(scored, all).unwrap_or(0.0);
        recording.placed_by_first_fault = recording.is_faults()
            && !recording.shows_balancing()
            && recording.trace.policy_option().is_none();
        recording
    }
}
