//! Where each of a machine's speeds comes from.

use super::spec::MachineSpec;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// From the least trusted to the most.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, ts_rs::TS,
)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    Assumed,
    /// In the table of CPUs, from a source.
    LookedUp,
    /// Fitted to a trace, or only bounded by a measurement.
    Inferred,
    /// Written in a machine file, which does not say where it comes from.
    Given,
    Measured,
}

impl Origin {
    /// Whether it is a figure of hosts like this one, and not of this host.
    pub fn is_typical(self) -> bool {
        self <= Self::LookedUp
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::Assumed => "assumed",
            Self::LookedUp => "looked up",
            Self::Inferred => "inferred",
            Self::Given => "given",
            Self::Measured => "measured",
        }
    }
}

impl MachineSpec {
    /// A key within a list has no position, as in `nodes.bandwidth_gbps`.
    pub fn origin(&self, key: &str) -> Origin {
        self.origins.get(key).copied().unwrap_or(Origin::Given)
    }

    /// To be called with each change of a speed, so that the new value is saved.
    pub fn set_origin(&mut self, key: &str, origin: Origin) {
        self.left_out.remove(key);
        self.origins.insert(key.into(), origin);
    }
}
