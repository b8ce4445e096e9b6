//! A directed graph, as an edge list gives it or a seed makes it.

mod generator;

pub use generator::Generator;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Graph {
    /// The label of each vertex, ascending. A vertex is known by its place here.
    pub ids: Vec<u64>,
    /// From and to, in the file's order. No edge repeats; one may join a vertex to itself.
    pub edges: Vec<(u32, u32)>,
}
