//! The bound on a lab's own types that the app sees.

/// It serialises to JSON. While `npm run types` runs, it also has a TypeScript type.
#[cfg(feature = "typescript")]
pub trait Exported: serde::Serialize + ts_rs::TS + 'static {}
#[cfg(feature = "typescript")]
impl<T: serde::Serialize + ts_rs::TS + 'static> Exported for T {}

#[cfg(not(feature = "typescript"))]
pub use serde::Serialize as Exported;
