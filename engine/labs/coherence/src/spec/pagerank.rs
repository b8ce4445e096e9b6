//! Doc comments here become the labels and help of the forms.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct PagerankSpec {
    /// # Vertices
    /// Of the generated graph.
    #[schemars(range(min = 1, max = 1_000_000), extend("x-when" = {"kind": ["pagerank"]}))]
    pub vertices: u32,
    /// # Edges
    /// Of the generated graph.
    #[schemars(range(min = 1, max = 5_000_000), extend("x-when" = {"kind": ["pagerank"]}))]
    pub edges: u32,
    /// # Skew of the degrees
    /// The k-th most popular vertex gets links in proportion to 1 / k^skew.
    #[schemars(range(min = 0, max = 4), extend("x-when" = {"kind": ["pagerank"]}))]
    pub degree_skew: f64,
    /// # Leaves
    /// The vertices that have one link out and none in.
    #[schemars(range(min = 0, max = 99), extend("x-unit" = "%", "x-when" = {"kind": ["pagerank"]}))]
    pub leaf_pct: f64,
    /// # Damping
    /// The share of a vertex's rank that follows its links.
    #[schemars(range(min = 0, max = 0.99), extend("x-when" = {"kind": ["pagerank"]}))]
    pub damping: f64,
    /// # Tolerance
    /// PageRank stops when the ranks' changes add up to no more than this.
    #[schemars(range(min = 1e-13, max = 0.01), extend("x-when" = {"kind": ["pagerank"]}))]
    pub tolerance: f64,
    /// # Most iterations
    /// A run that has not converged by then fails.
    #[schemars(range(min = 1, max = 10_000), extend("x-when" = {"kind": ["pagerank"]}))]
    pub max_iterations: u32,
    /// # Slack
    /// How many iterations BI on demand may run on stale data before it quiesces.
    #[schemars(range(min = 0, max = 100), extend("x-when" = {"kind": ["pagerank"]}))]
    pub slack: u32,
    /// # Edges that the period is for
    /// A graph with more or fewer gets a period in proportion. If left out, the period is taken as it is.
    #[schemars(range(min = 1, max = 4_000_000_000u32), extend("x-when" = {"kind": ["pagerank"]}))]
    pub period_edges: Option<u32>,
}

impl Default for PagerankSpec {
    fn default() -> Self {
        Self {
            vertices: 10_000,
            edges: 100_000,
            degree_skew: 0.8,
            leaf_pct: 65.0,
            damping: 0.85,
            tolerance: 1e-12,
            max_iterations: 1000,
            slack: 0,
            period_edges: None,
        }
    }
}
