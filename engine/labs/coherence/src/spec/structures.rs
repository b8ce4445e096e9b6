//! Doc comments here become the labels and help of the forms.

use numalab_base::table;

table! {
    flattened StructureSpec {
        /// # Keys at the start
        /// From 1 to 99, between spaces.
        #[schemars(extend("x-when" = {"kind": ["list"]}))]
        initial_keys: String = "10 30 40".into(),
        /// # Writer
        /// Its operations between semicolons: insert 20, remove 30, replace 40 or reuse.
        #[schemars(extend("x-when" = {"kind": ["list"]}))]
        writer: String = "insert 20; remove 30; reuse; insert 15".into(),
        /// # Reader
        /// Its lookups between semicolons, such as find 20.
        #[schemars(extend("x-when" = {"kind": ["list"]}))]
        reader: String = "find 40; find 20; find 40".into(),
        /// # Second writer
        #[schemars(extend("x-when" = {"kind": ["list"]}))]
        writer2: String = String::new(),
        /// # Second reader
        #[schemars(extend("x-when" = {"kind": ["list"]}))]
        reader2: String = String::new(),
        /// # Third writer
        #[schemars(extend("x-when" = {"kind": ["list"]}))]
        writer3: String = String::new(),
        /// # Third reader
        #[schemars(extend("x-when" = {"kind": ["list"]}))]
        reader3: String = String::new(),
        /// # Repeats
        /// How often each thread runs through its operations.
        #[schemars(range(min = 1, max = 10_000), extend("x-when" = {"kind": ["list"]}))]
        repeats: u32 = 1,
        /// # Objects
        /// In the whole heap. An allocation waits while none is free.
        #[schemars(range(min = 4, max = 7), extend("x-when" = {"kind": ["list"]}))]
        objects: u32 = 5,
        /// # Order of steps
        /// Such as reader, writer or tick, between spaces. If left out, the seed decides.
        #[schemars(extend("x-when" = {"kind": ["list"]}))]
        steps: Option<String> = None,
        /// # Time of a step
        /// How far the clock moves on for each line of code.
        #[schemars(range(min = 0.1, max = 100_000), extend("x-unit" = "µs", "x-when" = {"kind": ["list"]}))]
        step_us: f64 = 10.0,
        /// # Evictions at any time
        /// A search or a seeded order may also drop any line from a cache, as real caches do.
        #[schemars(extend("x-when" = {"kind": ["list"]}))]
        evictions: bool = false,
        /// # Keys
        /// All are in the table at the start.
        #[schemars(range(min = 1, max = 65_536), extend("x-when" = {"kind": ["hash-table"]}))]
        keys: u32 = 1024,
        /// # Buckets
        /// How many linked lists the table has. More buckets make each list shorter.
        #[schemars(range(min = 1, max = 65_536), extend("x-when" = {"kind": ["hash-table"]}))]
        buckets: u32 = 512,
        /// # Skew of the keys
        /// The k-th most popular key is used in proportion to 1 / k^skew.
        #[schemars(range(min = 0, max = 4), extend("x-when" = {"kind": ["hash-table"]}))]
        key_skew: f64 = 0.8,
        /// # Updates
        /// The other operations are lookups.
        #[schemars(range(min = 0, max = 100), extend("x-unit" = "%", "x-when" = {"kind": ["hash-table"]}))]
        update_pct: f64 = 5.0,
        /// # Reuse as another type
        /// The share of updates that borrow a free object for text instead.
        #[schemars(range(min = 0, max = 100), extend("x-unit" = "%", "x-when" = {"kind": ["hash-table"]}))]
        reuse_pct: f64 = 10.0,
        /// # Operations
        /// Of all sockets together.
        #[schemars(range(min = 1, max = 2_000_000), extend("x-when" = {"kind": ["hash-table"]}))]
        operations: u32 = 100_000,
        /// # Other work
        /// What a socket does before each operation.
        #[schemars(range(min = 10, max = 1_000_000))]
        #[schemars(extend("x-unit" = "ns", "x-when" = {"kind": ["hash-table"]}))]
        work_ns: f64 = 1000.0,
        /// # Spare objects
        /// How far the heap may grow. If left out, by one for each update, up to 65,536.
        #[schemars(range(min = 16, max = 65_536), extend("x-when" = {"kind": ["hash-table"]}))]
        spare_objects: Option<u32> = None,
        /// # Self-managed items
        /// BI does not track them. The program notes those that it touches, and flushes them in a callback.
        #[schemars(extend("x-when" = {"kind": ["list", "hash-table"]}))]
        self_managed: bool = false,
    }
}
