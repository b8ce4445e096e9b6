//! Parquet, which only the command line reads and writes: its library is too large for the browser.

mod read;
mod write;

pub use read::as_csv;
pub use write::write;

pub const MAGIC: &[u8] = b"PAR1";
