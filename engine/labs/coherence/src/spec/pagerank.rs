//! Doc comments here become the labels and help of the forms.

use numalab_base::table;

table! {
    flattened PagerankSpec {
        /// # Vertices
        /// Of the generated graph.
        #[schemars(range(min = 1, max = 1_000_000), extend("x-when" = {"kind": ["pagerank"]}))]
        vertices: u32 = 10_000,
        /// # Edges
        /// Of the generated graph.
        #[schemars(range(min = 1, max = 5_000_000), extend("x-when" = {"kind": ["pagerank"]}))]
        edges: u32 = 100_000,
        /// # Skew of the degrees
        /// The k-th most popular vertex gets links in proportion to 1 / k^skew.
        #[schemars(range(min = 0, max = 4), extend("x-when" = {"kind": ["pagerank"]}))]
        degree_skew: f64 = 0.8,
        /// # Leaves
        /// The vertices that have one link out and none in.
        #[schemars(range(min = 0, max = 99), extend("x-unit" = "%", "x-when" = {"kind": ["pagerank"]}))]
        leaf_pct: f64 = 65.0,
        /// # Damping
        /// The share of a vertex's rank that follows its links.
        #[schemars(range(min = 0, max = 0.99), extend("x-when" = {"kind": ["pagerank"]}))]
        damping: f64 = 0.85,
        /// # Tolerance
        /// PageRank stops when the ranks' changes add up to no more than this.
        #[schemars(range(min = 1e-13, max = 0.01), extend("x-when" = {"kind": ["pagerank"]}))]
        tolerance: f64 = 1e-12,
        /// # Most iterations
        /// A run that has not converged by then fails.
        #[schemars(range(min = 1, max = 10_000), extend("x-when" = {"kind": ["pagerank"]}))]
        max_iterations: u32 = 1000,
        /// # Slack
        /// How many iterations BI on demand may run on stale data before it quiesces.
        #[schemars(range(min = 0, max = 100), extend("x-when" = {"kind": ["pagerank"]}))]
        slack: u32 = 0,
        /// # Edges that the period is for
        /// A graph with more or fewer gets a period in proportion. If left out, the period is taken as it is.
        #[schemars(range(min = 1, max = 4_000_000_000u32), extend("x-when" = {"kind": ["pagerank"]}))]
        period_edges: Option<u32> = None,
    }
}
