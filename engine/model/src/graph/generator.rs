//! A seeded graph whose in-degrees follow a power law. Vertices get their popularity at random, and
//! each one's links come from distinct vertices drawn evenly.

use super::Graph;
use crate::workload::power_law::PowerLaw;
use numalab_base::Random;

/// How many vertices and edges one call of [`Generator::advance`] deals with.
const SLICE: usize = 1 << 14;

pub struct Generator {
    law: PowerLaw,
    random: Random,
    /// Both hold every vertex, and are shuffled as far as they are drawn from.
    targets: Vec<u32>,
    sources: Vec<u32>,
    /// How many targets have their links, the most popular first.
    linked: usize,
    edges: Vec<(u32, u32)>,
    edges_wanted: usize,
}

impl Generator {
    /// `edges` must not exceed the number of pairs of vertices.
    pub fn new(vertices: u32, edges: u32, skew: f64, seed: u64) -> Self {
        Self {
            law: PowerLaw::new(vertices as usize, skew),
            random: Random::new(seed, "graph"),
            targets: (0..vertices).collect(),
            sources: (0..vertices).collect(),
            linked: 0,
            edges: Vec::with_capacity(edges as usize),
            edges_wanted: edges as usize,
        }
    }

    pub fn advance(&mut self) -> Option<Graph> {
        if self.law.prepare() {
            return None;
        }
        let vertices = self.targets.len();
        let stop = self.linked + self.edges.len() + SLICE;
        while self.linked < vertices {
            if self.linked + self.edges.len() >= stop {
                return None;
            }
            self.link_next();
        }
        Some(Graph {
            ids: (0..vertices as u64).collect(),
            edges: std::mem::take(&mut self.edges),
            names: Vec::new(),
        })
    }

    fn link_next(&mut self) {
        let (vertices, left) = (self.targets.len(), self.edges_wanted - self.edges.len());
        let fair = (left as f64 * self.law.share_of_rest(self.linked)).round() as usize;
        // What one vertex cannot take goes to the later ones, and it takes what they could not.
        let room_later = (vertices - 1 - self.linked).saturating_mul(vertices);
        let links = fair.max(left.saturating_sub(room_later)).min(vertices).min(left);
        let target = draw(&mut self.targets, self.linked, &mut self.random);
        for link in 0..links {
            self.edges.push((draw(&mut self.sources, link, &mut self.random), target));
        }
        self.linked += 1;
    }
}

/// One of the items not among the first `drawn`, which it joins.
fn draw(items: &mut [u32], drawn: usize, random: &mut Random) -> u32 {
    items.swap(drawn, drawn + random.below(items.len() - drawn));
    items[drawn]
}
