//! What the workbench says of any lab follows from the results and the settings beside it.

#[allow(dead_code)]
#[path = "../common/mod.rs"]
mod common;
#[allow(dead_code)]
#[path = "../common/editing.rs"]
mod editing;
mod examples;
mod oracle;
mod random;
mod wording;
