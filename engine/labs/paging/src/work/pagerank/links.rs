//! The edge list grouped by target. It stands for the file that the program reads its graph from, and
//! so lies outside the paged memory.

use crate::work::SLICE;
use numalab_model::graph::Graph;
use std::mem::take;
use std::rc::Rc;

pub struct Links {
    pub graph: Rc<Graph>,
    /// By target: where its links start in `sources`. One more entry marks the end.
    pub starts: Vec<u32>,
    pub sources: Vec<u32>,
}

/// A counting sort in slices, which keeps the graph's order among one target's links.
pub struct Grouping {
    graph: Rc<Graph>,
    /// By target: a count, then its links' end, and in the end their start.
    marks: Vec<u32>,
    sources: Vec<u32>,
    counted: usize,
    unplaced: usize,
}

impl Grouping {
    pub fn new(graph: Rc<Graph>) -> Self {
        let (marks, edges) = (vec![0; graph.ids.len() + 1], graph.edges.len());
        Self { graph, marks, sources: vec![0; edges], counted: 0, unplaced: edges }
    }

    pub fn advance(&mut self) -> Option<Links> {
        let edges = &self.graph.edges;
        if self.counted < edges.len() {
            let end = edges.len().min(self.counted + SLICE);
            edges[self.counted..end].iter().for_each(|&(_, target)| self.marks[target as usize] += 1);
            self.counted = end;
            if end == edges.len() {
                (1..self.marks.len()).for_each(|target| self.marks[target] += self.marks[target - 1]);
            }
            return None;
        }
        let start = self.unplaced.saturating_sub(SLICE);
        for &(source, target) in edges[start..self.unplaced].iter().rev() {
            self.marks[target as usize] -= 1;
            self.sources[self.marks[target as usize] as usize] = source;
        }
        self.unplaced = start;
        (start == 0).then(|| Links {
            graph: self.graph.clone(),
            starts: take(&mut self.marks),
            sources: take(&mut self.sources),
        })
    }
}
