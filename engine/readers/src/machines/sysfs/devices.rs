//! GPUs and network cards in sysfs (`Documentation/ABI/testing/sysfs-bus-pci`).

use numalab_model::machine::device::{self, Device, DeviceKind};
use std::collections::BTreeMap;

pub const PCI_FILES: [&str; 4] = ["class", "vendor", "device", "numa_node"];

pub enum Place<'a> {
    /// By address, and by position in [`PCI_FILES`].
    Pci(&'a str, usize),
    /// The node of a network interface.
    Interface(&'a str),
}

pub fn place(path: &str) -> Option<Place<'_>> {
    let is_address = |name: &str| name.matches(':').count() == 2 && name.contains('.');
    match Vec::from_iter(path.trim().rsplit('/').take(4))[..] {
        ["numa_node", "device", name, "net" | "infiniband"] => Some(Place::Interface(name)),
        [file, folder, ..] if is_address(folder) => {
            Some(Place::Pci(folder, PCI_FILES.iter().position(|name| *name == file)?))
        }
        _ => None,
    }
}

#[derive(Default)]
pub struct Devices {
    pci: BTreeMap<String, [String; 4]>,
    interfaces: BTreeMap<String, Option<u32>>,
}

impl Devices {
    pub fn add(&mut self, place: Place, text: &str) {
        match place {
            Place::Pci(address, file) => {
                self.pci.entry(address.into()).or_default()[file] = text.trim().into()
            }
            // The kernel writes -1 where the firmware names no node.
            Place::Interface(name) => _ = self.interfaces.insert(name.into(), text.trim().parse().ok()),
        }
    }

    /// Cards go by the names of their interfaces, if any are listed.
    pub fn list(&self) -> Vec<Device> {
        let hex = |text: &str| u32::from_str_radix(text.trim_start_matches("0x"), 16).ok();
        let cards = self.pci.iter().filter_map(|(address, [class, vendor, product, node])| {
            let product = hex(product).map(|id| id as u16);
            let kind =
                DeviceKind::of_pci((hex(class)? >> 8) as u16, hex(vendor).unwrap_or(0) as u16, product)?;
            Some(Device::unnamed(kind, node.parse().ok(), Some(address.clone())))
        });
        let interfaces = self.interfaces.iter().map(|(name, &node)| Device {
            name: name.clone(),
            kind: DeviceKind::Network,
            node,
            address: None,
        });
        let cards = cards.filter(|card| card.kind == DeviceKind::Gpu || self.interfaces.is_empty());
        device::in_order(cards.chain(interfaces).collect())
    }
}
