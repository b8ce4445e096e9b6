//! The bound on a lab's own types that the app sees.

/// It serialises to JSON, and has a TypeScript type.
pub trait Exported: serde::Serialize + ts_rs::TS + 'static {}
impl<T: serde::Serialize + ts_rs::TS + 'static> Exported for T {}
