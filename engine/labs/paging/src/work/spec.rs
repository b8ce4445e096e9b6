//! A paging workload as a scenario writes it. Doc comments here become the labels and help of the forms.

use numalab_base::table;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

table! {
    /// # Workload
    WorkloadSpec {
        /// # Kind
        kind: Kind = Kind::Pagerank,
        /// # Vertices
        /// Of the generated graph.
        #[schemars(range(min = 1, max = 4_000_000), extend("x-when" = {"kind": ["pagerank"]}))]
        vertices: u32 = 40_000,
        /// # Edges
        /// Of the generated graph.
        #[schemars(range(min = 1, max = 12_000_000), extend("x-when" = {"kind": ["pagerank"]}))]
        edges: u32 = 450_000,
        /// # Skew
        /// The k-th most popular vertex or page gets links or references in proportion to 1 / k^skew.
        #[schemars(range(min = 0, max = 4), extend("x-when" = {"kind": ["pagerank", "zipf"]}))]
        skew: f64 = 0.8,
        /// # Iterations
        /// If left out, 4 on a generated graph. On a file, 30 or as many as the limit on references allows.
        #[schemars(range(min = 1, max = 1000), extend("x-when" = {"kind": ["pagerank"]}))]
        iterations: Option<u32> = None,
        /// # Damping
        /// The share of a vertex's rank that follows its links.
        #[schemars(range(min = 0, max = 1), extend("x-when" = {"kind": ["pagerank"]}))]
        damping: f64 = 0.85,
        /// # Keys to sort
        /// Four bytes each, and as much again to merge into.
        #[schemars(range(min = 1, max = 1_300_000), extend("x-when" = {"kind": ["sort"]}))]
        items: u32 = 131_072,
        /// # Pages per thread
        /// How many different pages each thread uses.
        #[schemars(range(min = 1, max = 1_048_576), extend("x-when" = {"kind": ["scan", "loop", "zipf"]}))]
        pages: u32 = 1024,
        /// # References per thread
        /// How many reads and writes each thread makes.
        #[schemars(range(min = 1, max = 60_000_000), extend("x-when" = {"kind": ["scan", "loop", "zipf"]}))]
        references: u32 = 20_000,
        /// # Writes
        /// The share of references that write. The rest read.
        #[schemars(range(min = 0, max = 100))]
        #[schemars(extend("x-unit" = "%", "x-when" = {"kind": ["scan", "loop", "zipf"]}))]
        write_pct: f64 = 25.0,
        /// # Hot pages per thread
        /// Further pages that are used at random all through the scan. A good policy keeps them.
        #[schemars(range(min = 0, max = 1_048_576), extend("x-when" = {"kind": ["scan"]}))]
        hot_pages: u32 = 0,
        /// # References to hot pages
        /// If there are any.
        #[schemars(range(min = 0, max = 100), extend("x-unit" = "%", "x-when" = {"kind": ["scan"]}))]
        hot_pct: f64 = 50.0,
        /// # Reference string
        /// Page names between spaces or commas. Mark a write as 3w or A*.
        #[schemars(extend("x-when" = {"kind": ["string"]}))]
        string: String = "1 2 3 4 1 2 5 1 2 3 4 5".into(),
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// # PageRank
    /// Builds a graph's compressed rows, and iterates over them.
    Pagerank,
    /// # Sort
    /// A merge sort of random keys.
    Sort,
    /// # Scan
    /// One pass over the pages, which never returns.
    Scan,
    /// # Loop
    /// The pages in turn, again and again.
    Loop,
    /// # Zipf
    /// Random pages, a few of them popular.
    Zipf,
    /// # Reference string
    /// Pages typed by hand.
    String,
}
