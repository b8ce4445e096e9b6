//! Doc comments here become the labels and help of the forms.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct StructureSpec {
    /// # Keys at the start
    /// From 1 to 99, between spaces.
    #[schemars(extend("x-when" = {"kind": ["list"]}))]
    pub initial_keys: String,
    /// # Writer
    /// Its operations between semicolons: insert 20, remove 30, replace 40 or reuse.
    #[schemars(extend("x-when" = {"kind": ["list"]}))]
    pub writer: String,
    /// # Reader
    /// Its lookups between semicolons, such as find 20.
    #[schemars(extend("x-when" = {"kind": ["list"]}))]
    pub reader: String,
    /// # Second writer
    #[schemars(extend("x-when" = {"kind": ["list"]}))]
    pub writer2: String,
    /// # Second reader
    #[schemars(extend("x-when" = {"kind": ["list"]}))]
    pub reader2: String,
    /// # Third writer
    #[schemars(extend("x-when" = {"kind": ["list"]}))]
    pub writer3: String,
    /// # Third reader
    #[schemars(extend("x-when" = {"kind": ["list"]}))]
    pub reader3: String,
    /// # Repeats
    /// How often each thread runs through its operations.
    #[schemars(range(min = 1, max = 10_000), extend("x-when" = {"kind": ["list"]}))]
    pub repeats: u32,
    /// # Objects
    /// In the whole heap. An allocation waits while none is free.
    #[schemars(range(min = 4, max = 7), extend("x-when" = {"kind": ["list"]}))]
    pub objects: u32,
    /// # Order of steps
    /// Such as reader, writer or tick, between spaces. If left out, the seed decides.
    #[schemars(extend("x-when" = {"kind": ["list"]}))]
    pub steps: Option<String>,
    /// # Time of a step
    /// How far the clock moves on for each line of code.
    #[schemars(range(min = 0.1, max = 100_000), extend("x-unit" = "µs", "x-when" = {"kind": ["list"]}))]
    pub step_us: f64,
    /// # Evictions at any time
    /// A search or a seeded order may also drop any line from a cache, as real caches do.
    #[schemars(extend("x-when" = {"kind": ["list"]}))]
    pub evictions: bool,
    /// # Keys
    /// All are in the table at the start.
    #[schemars(range(min = 1, max = 65_536), extend("x-when" = {"kind": ["hash-table"]}))]
    pub keys: u32,
    /// # Buckets
    /// How many linked lists the table has. More buckets make each list shorter.
    #[schemars(range(min = 1, max = 65_536), extend("x-when" = {"kind": ["hash-table"]}))]
    pub buckets: u32,
    /// # Skew of the keys
    /// The k-th most popular key is used in proportion to 1 / k^skew.
    #[schemars(range(min = 0, max = 4), extend("x-when" = {"kind": ["hash-table"]}))]
    pub key_skew: f64,
    /// # Updates
    /// The other operations are lookups.
    #[schemars(range(min = 0, max = 100), extend("x-unit" = "%", "x-when" = {"kind": ["hash-table"]}))]
    pub update_pct: f64,
    /// # Reuse as another type
    /// The share of updates that borrow a free object for text instead.
    #[schemars(range(min = 0, max = 100), extend("x-unit" = "%", "x-when" = {"kind": ["hash-table"]}))]
    pub reuse_pct: f64,
    /// # Operations
    /// Of all sockets together.
    #[schemars(range(min = 1, max = 2_000_000), extend("x-when" = {"kind": ["hash-table"]}))]
    pub operations: u32,
    /// # Other work
    /// What a socket does before each operation.
    #[schemars(range(min = 10, max = 1_000_000))]
    #[schemars(extend("x-unit" = "ns", "x-when" = {"kind": ["hash-table"]}))]
    pub work_ns: f64,
    /// # Spare objects
    /// How far the heap may grow. If left out, by one for each update, up to 65,536.
    #[schemars(range(min = 16, max = 65_536), extend("x-when" = {"kind": ["hash-table"]}))]
    pub spare_objects: Option<u32>,
    /// # Self-managed items
    /// BI does not track them. The program notes those that it touches, and flushes them in a callback.
    #[schemars(extend("x-when" = {"kind": ["list", "hash-table"]}))]
    pub self_managed: bool,
}

impl Default for StructureSpec {
    fn default() -> Self {
        Self {
            initial_keys: "10 30 40".into(),
            writer: "insert 20; remove 30; reuse; insert 15".into(),
            reader: "find 40; find 20; find 40".into(),
            writer2: String::new(),
            reader2: String::new(),
            writer3: String::new(),
            reader3: String::new(),
            repeats: 1,
            objects: 5,
            steps: None,
            step_us: 10.0,
            evictions: false,
            keys: 1024,
            buckets: 512,
            key_skew: 0.8,
            update_pct: 5.0,
            reuse_pct: 10.0,
            operations: 100_000,
            work_ns: 1000.0,
            spare_objects: None,
            self_managed: false,
        }
    }
}
