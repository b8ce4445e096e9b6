//! The right ranks, by power iteration on plain memory. Only the monitor sees them.

use numalab_base::Progress;
use numalab_model::graph::Graph;
use std::rc::Rc;

const SLICE: usize = 1 << 18;
/// The change at which it stops: little more than rounding.
pub const PRECISION: f64 = 1e-14;

pub struct Solver {
    graph: Rc<Graph>,
    damping: f64,
    out_degrees: Vec<u32>,
    ranks: Vec<f64>,
    shares: Vec<f64>,
    sums: Vec<f64>,
    /// Over the edges. The first only counts them.
    passes: u32,
    edges_done: usize,
    /// The last change, or what the damping has left of an earlier one if rounding keeps that from falling.
    change: f64,
}

impl Solver {
    pub fn new(graph: Rc<Graph>, damping: f64) -> Self {
        let zeros = || vec![0.0; graph.ids.len()];
        let (ranks, shares, sums, out_degrees) = (zeros(), zeros(), zeros(), vec![0; graph.ids.len()]);
        Self { graph, damping, out_degrees, ranks, shares, sums, passes: 0, edges_done: 0, change: 2.0 }
    }

    pub fn advance(&mut self) -> Progress<Vec<f64>> {
        let edges = &self.graph.edges[self.edges_done..self.graph.edges.len().min(self.edges_done + SLICE)];
        match self.passes {
            0 => edges.iter().for_each(|&(from, _)| self.out_degrees[from as usize] += 1),
            _ => edges.iter().for_each(|&(from, to)| self.sums[to as usize] += self.shares[from as usize]),
        }
        self.edges_done += edges.len();
        if self.edges_done == self.graph.edges.len() {
            self.update();
        }
        match self.change <= PRECISION {
            true => Progress::Done(std::mem::take(&mut self.ranks)),
            false => Progress::Working(libm::log(self.change.min(1.0)) / libm::log(PRECISION)),
        }
    }

    fn update(&mut self) {
        let even = (1.0 - self.damping * self.sums.iter().sum::<f64>()) / self.ranks.len() as f64;
        let mut change = 0.0;
        for (vertex, rank) in self.ranks.iter_mut().enumerate() {
            let next = even + self.damping * std::mem::take(&mut self.sums[vertex]);
            change += (next - std::mem::replace(rank, next)).abs();
            self.shares[vertex] = next / f64::from(self.out_degrees[vertex].max(1));
        }
        if self.passes > 0 {
            self.change = change.min(self.damping * self.change);
        }
        (self.passes, self.edges_done) = (self.passes + 1, 0);
    }
}
