//! What is kept of the ranks as they are read back: the best few, and a digest of all.

use crate::work::program::{Answer, Digest};
use numalab_base::prose;
use numalab_model::graph::Graph;

const PLACES: usize = 10;

#[derive(Clone, Default)]
pub struct Podium {
    /// Vertices and their ranks, the best first. Of equals, the earlier vertex is ahead.
    best: Vec<(usize, f32)>,
    pub digest: Digest,
}

impl Podium {
    pub fn add(&mut self, vertex: usize, word: u32) {
        self.digest.add(word);
        let rank = f32::from_bits(word);
        let place = self.best.partition_point(|&(_, ahead)| ahead >= rank);
        self.best.insert(place, (vertex, rank));
        self.best.truncate(PLACES);
    }

    pub fn answer(&self, graph: &Graph, iterations: u32) -> Answer {
        let top: Vec<(String, f64)> =
            self.best.iter().map(|&(vertex, rank)| (graph.label(vertex).to_string(), rank.into())).collect();
        let (winner, rank) = &top[0];
        // Three significant digits.
        let decimals = (2.0 - libm::log10(*rank).floor()).clamp(2.0, 12.0) as usize;
        let summary = format!(
            "Top vertex {winner}, rank {rank:.decimals$} after {}",
            prose::counted(iterations.into(), "iteration")
        );
        Answer { digest: self.digest.value(), summary, top }
    }
}
