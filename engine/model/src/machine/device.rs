//! GPUs and network cards. The model moves no data through them, but a program that feeds one belongs on its node.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(deny_unknown_fields)]
pub struct Device {
    /// # Name
    /// As the host's tools call it, such as GPU0 or eth0.
    pub name: String,
    /// # Kind
    pub kind: DeviceKind,
    /// # Node
    /// The id of the node that it is attached to. Leave it out if that is unknown.
    #[serde(default)]
    pub node: Option<u32>,
    /// # PCI address
    /// Such as 0000:3b:00.0.
    #[serde(default)]
    pub address: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum DeviceKind {
    Gpu,
    Network,
}
