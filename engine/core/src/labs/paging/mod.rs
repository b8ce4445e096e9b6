//! Remote paging and RAID: Camelot, with real bytes and real failures.

pub mod replacement;
pub mod work;
