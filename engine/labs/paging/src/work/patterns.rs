//! Scan, loop and Zipf: references to pages that are private to each thread.

use super::layout::Layout;
use super::spec::{Kind, WorkloadSpec};
use numalab_base::Random;
use numalab_model::workload::power_law::PowerLaw;

pub(super) struct Pattern {
    shape: Shape,
    pages: usize,
    /// Per thread.
    pub references: usize,
    write_chance: f64,
    seed: u64,
    random: Random,
}

enum Shape {
    Scan { hot_pages: usize, hot_share: f64 },
    Loop,
    Zipf(PowerLaw),
}

impl Pattern {
    pub fn new(spec: &WorkloadSpec, seed: u64) -> Self {
        let pages = spec.pages as usize;
        let shape = match spec.kind {
            Kind::Scan if spec.hot_pages == 0 => Shape::Scan { hot_pages: 0, hot_share: 0.0 },
            Kind::Scan => Shape::Scan { hot_pages: spec.hot_pages as usize, hot_share: spec.hot_pct / 100.0 },
            Kind::Zipf => Shape::Zipf(PowerLaw::new(pages, spec.skew)),
            _ => Shape::Loop,
        };
        let (references, write_chance) = (spec.references as usize, spec.write_pct / 100.0);
        Self { shape, pages, references, write_chance, seed, random: stream(seed, 0) }
    }

    /// Does a slice of what must precede the first reference; false if there was none left.
    pub fn prepare(&mut self) -> bool {
        match &mut self.shape {
            Shape::Zipf(law) => law.prepare(),
            _ => false,
        }
    }

    pub fn activity(&self) -> &'static str {
        match self.shape {
            Shape::Scan { .. } => "Scanning",
            Shape::Loop => "Looping",
            Shape::Zipf(_) => "Drawing pages",
        }
    }

    pub fn layout(&self, threads: usize) -> Layout {
        let mut layout = Layout::default();
        for thread in 0..threads {
            layout.add_private("pages", self.pages, thread, threads);
            layout.add_private("hot pages", self.hot_pages(), thread, threads);
        }
        layout
    }

    /// Asked for each thread's references in turn, in order.
    pub fn reference(&mut self, thread: usize, position: usize) -> u32 {
        if position == 0 {
            self.random = stream(self.seed, thread);
        }
        let page = match self.shape {
            Shape::Loop => position % self.pages,
            Shape::Zipf(ref law) => law.draw(&mut self.random),
            Shape::Scan { hot_pages, hot_share } => {
                // Hot references come evenly spaced, so the length of the pass is known beforehand.
                let hot_before = |position: usize| (position as f64 * hot_share) as usize;
                if hot_before(position + 1) > hot_before(position) {
                    self.pages + self.random.below(hot_pages)
                } else {
                    let (step, steps) =
                        (position - hot_before(position), self.references - hot_before(self.references));
                    (step as u64 * self.pages.min(steps) as u64 / steps as u64) as usize
                }
            }
        };
        let first_page = thread * (self.pages + self.hot_pages());
        ((first_page + page) as u32) << 1 | u32::from(self.random.chance(self.write_chance))
    }

    fn hot_pages(&self) -> usize {
        if let Shape::Scan { hot_pages, .. } = self.shape { hot_pages } else { 0 }
    }
}

fn stream(seed: u64, thread: usize) -> Random {
    Random::new(seed, &format!("pattern {thread}"))
}
