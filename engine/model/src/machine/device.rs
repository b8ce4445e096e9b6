//! GPUs and network cards. The model moves no data through them, but a program that feeds one belongs on its node.

use numalab_base::Order;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, ts_rs::TS)]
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

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, ts_rs::TS,
)]
#[serde(rename_all = "snake_case")]
pub enum DeviceKind {
    Gpu,
    Network,
}

/// A host with virtual functions may have thousands, and only the first are kept.
pub const MOST_DEVICES: usize = 256;

const NVIDIA: u16 = 0x10de;
const AMD: u16 = 0x1002;
/// The display chip of old servers' consoles.
const AMD_ES1000: u16 = 0x515e;

impl Device {
    /// [`in_order`] gives it a name.
    pub fn unnamed(kind: DeviceKind, node: Option<u32>, address: Option<String>) -> Self {
        Self { name: String::new(), kind, node, address }
    }
}

impl DeviceKind {
    /// From the ids of the PCI standard. Nearly every server has a VGA chip for its console, which is no GPU.
    pub fn of_pci(class: u16, vendor: u16, product: Option<u16>) -> Option<Self> {
        match class {
            0x0300 if vendor == NVIDIA || vendor == AMD && product != Some(AMD_ES1000) => Some(Self::Gpu),
            0x0302 | 0x0380 => Some(Self::Gpu),
            0x1200 if vendor == AMD => Some(Self::Gpu),
            0x0200 | 0x0207 | 0x0208 | 0x0c06 => Some(Self::Network),
            _ => None,
        }
    }
}

/// GPUs first, each kind by address. One without a name is numbered in that order, as `nvidia-smi` numbers them.
pub fn in_order(mut devices: Vec<Device>) -> Vec<Device> {
    devices.order_by(|a, b| (a.kind, &a.address).cmp(&(b.kind, &b.address)));
    devices.truncate(MOST_DEVICES);
    for kind in devices.chunk_by_mut(|a, b| a.kind == b.kind) {
        for (number, device) in kind.iter_mut().enumerate().filter(|(_, device)| device.name.is_empty()) {
            device.name = format!("{}{number}", if device.kind == DeviceKind::Gpu { "GPU" } else { "NIC" });
        }
    }
    devices
}
