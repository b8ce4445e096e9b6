//! The coherence lab.

mod bulk;
#[path = "../common/mod.rs"]
mod common;
#[path = "../common/editing.rs"]
mod editing;
mod extremes;
mod memory;
mod session;
mod structures;

use numalab_coherence::Coherence;
use numalab_lab::Lab;

fn built_in(id: &str) -> &'static str {
    Coherence::SCENARIOS.iter().find(|(known, _)| *known == id).unwrap().1
}
