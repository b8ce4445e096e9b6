//! What the other crates call `ts_rs`. Its derive is slow to compile, so it is real only for `npm run types`.

#[cfg(feature = "real")]
pub use ts_rs::*;
#[cfg(not(feature = "real"))]
pub use {numalab_inert_ts::TS, std::any::Any as TS};
