//! A directed graph, as an edge list gives it or a seed makes it.

mod generator;

pub use generator::Generator;

use serde::Serialize;
use std::fmt;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Graph {
    /// The id of each vertex, ascending. A vertex is known by its place here.
    pub ids: Vec<u64>,
    /// From and to, in the file's order. No edge repeats; one may join a vertex to itself.
    pub edges: Vec<(u32, u32)>,
    /// Of each vertex, if the file names them. Their ids then count from 0 in order of appearance.
    pub names: Vec<String>,
}

/// A vertex as its file calls it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum Label {
    Id(u64),
    Name(String),
}

impl Graph {
    pub fn label(&self, vertex: usize) -> Label {
        self.names.get(vertex).map_or(Label::Id(self.ids[vertex]), |name| Label::Name(name.clone()))
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Id(id) => id.fmt(f),
            Self::Name(name) => name.fmt(f),
        }
    }
}
