//! The BI runtime under the linked list and the hash table.

mod errors;
mod list;
mod long_runs;
mod search;
mod support;
mod table;
