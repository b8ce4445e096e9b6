//! The generated graph: a power-law core, and leaves that each link to one of its vertices. As in a social
//! network, most vertices then have a single replica, and a few have one on every socket.

use super::PagerankSpec;
use numalab_base::{Problem, Random, Result, prose};
use numalab_model::graph::{Generator, Graph};

const SLICE: usize = 1 << 16;

pub struct FollowerGraph {
    core: Option<Generator>,
    core_vertices: usize,
    core_edges: usize,
    random: Random,
    /// The core's vertices and then the leaves, shuffled as far as they are numbered.
    numbers: Vec<u32>,
    numbered: usize,
    edges: Vec<(u32, u32)>,
    renumbered: usize,
}

impl FollowerGraph {
    pub fn new(spec: &PagerankSpec, seed: u64) -> Result<Self> {
        let wanted = (f64::from(spec.vertices) * spec.leaf_pct / 100.0) as u32;
        let leaves = wanted.min(spec.vertices - 1).min(spec.edges - 1);
        let (vertices, edges) = (spec.vertices - leaves, spec.edges - leaves);
        if u64::from(edges) > u64::from(vertices).pow(2) {
            let most = prose::counted(f64::from(vertices).powi(2) + f64::from(leaves), "edge");
            return Err(Problem::at_key("edges", format!("these vertices have room for {most}"))
                .hint("Raise `vertices`, or lower `leaf_pct`."));
        }
        Ok(Self {
            core: Some(Generator::new(vertices, edges, spec.degree_skew, seed)),
            core_vertices: vertices as usize,
            core_edges: edges as usize,
            random: Random::new(seed, "leaves"),
            numbers: (0..spec.vertices).collect(),
            numbered: 0,
            edges: Vec::new(),
            renumbered: 0,
        })
    }

    pub fn advance(&mut self) -> Option<Graph> {
        let vertices = self.numbers.len();
        if let Some(core) = &mut self.core {
            self.edges = core.advance()?.edges;
            self.edges.reserve_exact(vertices - self.core_vertices);
            self.core = None;
        } else if self.numbered < vertices {
            (self.numbered..vertices.min(self.numbered + SLICE)).for_each(|vertex| self.add(vertex));
        } else if self.renumbered < self.edges.len() {
            for (from, to) in self.edges[self.renumbered..].iter_mut().take(SLICE) {
                (*from, *to) = (self.numbers[*from as usize], self.numbers[*to as usize]);
            }
            self.renumbered += SLICE;
        } else {
            return Some(Graph {
                ids: (0..vertices as u64).collect(),
                edges: std::mem::take(&mut self.edges),
                names: Vec::new(),
            });
        }
        None
    }

    /// A leaf follows a vertex with odds in proportion to its in-degree.
    fn add(&mut self, vertex: usize) {
        let other = vertex + self.random.below(self.numbers.len() - vertex);
        self.numbers.swap(vertex, other);
        self.numbered += 1;
        if vertex >= self.core_vertices {
            let (_, followed) = self.edges[self.random.below(self.core_edges)];
            self.edges.push((vertex as u32, followed));
        }
    }
}
