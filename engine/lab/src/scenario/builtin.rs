//! The machines in `scenarios/`, compiled in.

use crate::Document;
use numalab_base::{Result, position_of};
use serde_json::Value;

/// The ids and texts of TOML files. The folder's path starts at the source file that names it.
#[macro_export]
macro_rules! built_in {
    ($folder:literal: $($id:literal),* $(,)?) => {
        &[$(($id, include_str!(concat!($folder, "/", $id, ".toml")))),*]
    };
}

pub const MACHINES: &[(&str, &str)] = built_in!("../../../../scenarios/machines": "opteron", "two-socket", "eight-node", "cxl", "epyc-nps1", "epyc-nps4", "xeon-snc", "numaconnect");

pub fn machine(id: &str) -> Result<Value> {
    let (_, text) = MACHINES[position_of("built-in machine", id, MACHINES.iter().map(|(id, _)| *id))?];
    super::machine_file(&Document::parse(text)?)
}
