//! Where PageRank's arrays lie, and which part of them each thread owns.

use super::links::Links;
use crate::work::PAGE_WORDS;
use crate::work::layout::{Array, Layout};
use std::ops::Range;

#[derive(Clone, Copy)]
pub struct Settings {
    pub iterations: u32,
    pub damping: f64,
    pub threads: usize,
}

/// The rank of a thread's vertices without links out follows its last vertex's share, in two words.
const DANGLING_WORDS: usize = 2;

pub struct Plan {
    pub links: Links,
    pub settings: Settings,
    /// By thread.
    pub parts: Vec<Part>,
    /// By vertex: where its row ends in `edges`.
    pub offsets: Array,
    /// Each row lists the vertices that link to its own, by their cells.
    pub edges: Array,
    pub degrees: Array,
    /// Rank over out-degree. An iteration reads one array and writes the other.
    pub shares: [Array; 2],
    pub ranks: Array,
}

/// A thread's vertices. Its part of every array starts on a page of its own, so a vertex's index in
/// the arrays, its cell, is past its number by the padding before it.
#[derive(Clone)]
pub struct Part {
    pub vertices: Range<usize>,
    pub first_cell: usize,
    pub first_edge: usize,
}

impl Part {
    #[inline]
    pub fn cell(&self, vertex: usize) -> usize {
        self.first_cell + vertex - self.vertices.start
    }

    pub fn dangling_cell(&self) -> usize {
        self.cell(self.vertices.end)
    }
}

impl Plan {
    pub fn new(links: Links, settings: Settings) -> (Self, Layout) {
        let (mut cells, mut edge_words) = (0, 0);
        let part = |vertices: Range<usize>| {
            let part = Part { vertices: vertices.clone(), first_cell: cells, first_edge: edge_words };
            cells += (vertices.len() + DANGLING_WORDS).next_multiple_of(PAGE_WORDS);
            let edges = links.starts[vertices.end] - links.starts[vertices.start];
            edge_words += (edges as usize).next_multiple_of(PAGE_WORDS);
            part
        };
        let parts = split(&links.starts, settings.threads).into_iter().map(part).collect();
        let mut layout = Layout::default();
        let offsets = layout.add_array("row offsets", cells);
        let edges = layout.add_array("edges", edge_words);
        let degrees = layout.add_zeroed_array("out-degrees", cells);
        let shares = ["even shares", "odd shares"].map(|name| layout.add_array(name, cells));
        let ranks = layout.add_array("ranks", cells);
        (Self { links, settings, parts, offsets, edges, degrees, shares, ranks }, layout)
    }

    pub fn vertices(&self) -> usize {
        self.links.graph.ids.len()
    }

    #[inline]
    pub fn cell(&self, vertex: usize) -> usize {
        self.parts[self.parts.partition_point(|part| part.vertices.end <= vertex)].cell(vertex)
    }
}

/// Runs of vertices that cost about the same. In an iteration a vertex costs as much as two edges.
fn split(starts: &[u32], threads: usize) -> Vec<Range<usize>> {
    let cost_before = |vertex: usize| u64::from(starts[vertex]) + 2 * vertex as u64;
    let total = cost_before(starts.len() - 1);
    let mut end = 0;
    let run = |thread: u64| {
        let start = end;
        while cost_before(end) < total * thread / threads as u64 {
            end += 1;
        }
        start..end
    };
    (1..=threads as u64).map(run).collect()
}
