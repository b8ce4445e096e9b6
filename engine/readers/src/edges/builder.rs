//! Makes a [`Graph`] from edges between sparse ids, in slices.

use super::counts::Rest;
use numalab_base::warning::Warning;
use numalab_base::{Progress, prose};
use numalab_model::graph::Graph;
use std::collections::{BTreeMap, BTreeSet};

const STEPS_PER_SLICE: usize = 1 << 16;

/// In trees, since a hash table of millions holds up one slice each time it grows.
#[derive(Default)]
pub struct Builder {
    /// By id: the vertex's number in order of appearance, which edges carry until they are renumbered.
    vertices: BTreeMap<u64, u32>,
    seen: BTreeSet<(u32, u32)>,
    listed: u64,
    repeated: u64,
    ids: Vec<u64>,
    edges: Vec<(u32, u32)>,
    /// From the number in order of appearance to the place in `ids`.
    places: Vec<u32>,
    renumbered: usize,
}

impl Builder {
    pub fn add(&mut self, from: u64, to: u64) {
        let edge = (self.vertex(from), self.vertex(to));
        self.listed += 1;
        match self.seen.insert(edge) {
            true => self.edges.push(edge),
            false => self.repeated += 1,
        }
    }

    /// Keeps the first place for a line that may be no edge. Call it before any is added.
    pub fn reserve_first(&mut self) {
        self.edges.push((0, 0));
    }

    pub fn settle_first(&mut self, ends: Option<(u64, u64)>) {
        let Some((from, to)) = ends else {
            self.edges.remove(0);
            return;
        };
        self.add(from, to);
        let edge = (self.vertex(from), self.vertex(to));
        if let Some(later) = self.edges.iter().rposition(|&own| own == edge) {
            self.edges[0] = self.edges.remove(later);
        }
    }

    pub fn totals(&self) -> Rest {
        let highest_id = self.vertices.last_key_value().map_or(0, |(&id, _)| id);
        Rest { edges: self.listed, highest_id, vertices: self.vertices.len() as u64 }
    }

    fn vertex(&mut self, id: u64) -> u32 {
        *self.vertices.entry(id).or_insert_with(|| {
            self.places.push(0);
            self.places.len() as u32 - 1
        })
    }

    pub fn listed(&self) -> u64 {
        self.listed
    }

    /// Called until it is done, after the last edge.
    pub fn finish(&mut self) -> Progress<Graph> {
        for _ in 0..STEPS_PER_SLICE {
            if let Some((id, number)) = self.vertices.pop_first() {
                self.places[number as usize] = self.ids.len() as u32;
                self.ids.push(id);
            } else if let Some((from, to)) = self.edges.get_mut(self.renumbered) {
                (*from, *to) = (self.places[*from as usize], self.places[*to as usize]);
                self.renumbered += 1;
                // Freeing the set at once would hold up the last slice.
                self.seen.pop_first();
            } else {
                return Progress::Done(Graph {
                    ids: std::mem::take(&mut self.ids),
                    edges: std::mem::take(&mut self.edges),
                    names: Vec::new(),
                });
            }
        }
        Progress::Working(
            (self.ids.len() + self.renumbered) as f64 / (self.places.len() + self.edges.len()) as f64,
        )
    }

    pub fn warning(&self) -> Option<Warning> {
        let count = prose::whole(self.repeated as f64);
        (self.repeated > 0)
            .then(|| Warning::note(format!("Edges left out for repeating an earlier one: {count}.")))
    }
}
