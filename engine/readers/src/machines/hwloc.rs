//! hwloc's XML in versions 1 to 3, and the plainer `hardware.xml` that came with early Mitos traces.

use super::xml::{number, parse, placed, required, text_of};
use super::{check_node_count, sorted, with_gaps};
use crate::registry::{Format, Open, Reading};
use crate::text::Text;
use itertools::Itertools;
use numalab_base::warning::Warning;
use numalab_base::{Order, Problem, Result, limits};
use numalab_model::machine::cpu_list;
use numalab_model::machine::device::{self, Device, DeviceKind};
use numalab_model::machine::topology::TopologyNode;
use quick_xml::events::{BytesStart, Event};
use std::collections::BTreeSet;
use std::rc::Rc;

pub const FORMAT: Format = Format {
    id: "hwloc",
    summary: "hwloc's XML (`lstopo machine.xml`)",
    sniff: |head| {
        let has = |mark| head.text.contains(mark);
        has("<topology") && has("<object") || has("<Hardware") && has("<NUMA")
    },
    open: Open::AtOnce(|file, _| {
        read(&Text::new(file)?.whole(file, "hwloc's XML", limits::MACHINE_BYTES)?)
    }),
};

/// The bit of a table's `kind` that makes it one of latencies.
const MEANS_LATENCY: u32 = 4;

struct Node {
    id: u32,
    /// From version 2 on, memory without CPUs lists those near it.
    near: Vec<u32>,
    bytes: Option<u64>,
    is_dram: bool,
}

#[derive(Default)]
struct Table {
    /// Empty in version 1, where the order is that of the file.
    ids: Vec<u32>,
    values: Vec<u32>,
    /// Version 1 gives each value as a multiple of this.
    base: f64,
}

#[derive(Default)]
struct Export {
    nodes: Vec<Node>,
    /// Version 1 has no node on a machine with one.
    machine: Option<Node>,
    is_partial: bool,
    tables: Vec<Table>,
    in_table: bool,
    cpu: Option<String>,
    packages: usize,
    /// For each open object, the CPUs of the nearest one that has any.
    open: Vec<Rc<str>>,
    /// Each with the CPUs near it.
    devices: Vec<(Device, Rc<str>)>,
    /// Whether the latest PCI device is the last of `devices`.
    in_device: bool,
}

fn read(text: &str) -> Result<Reading> {
    let (mut reader, mut export) = (quick_xml::Reader::from_str(text), Export::default());
    let (mut parent, mut is_whole) = (String::new(), false);
    while !is_whole {
        let step = match reader.read_event() {
            Ok(ref event @ (Event::Start(ref tag) | Event::Empty(ref tag))) => {
                parent = tag.name().0.to_owned();
                if parent == "object" && matches!(event, Event::Start(_)) {
                    let cpus = text_of(tag, "cpuset").map(Rc::from).or(export.open.last().cloned());
                    export.open.push(cpus.unwrap_or_default());
                }
                export.add(tag)
            }
            Ok(Event::Text(numbers)) if export.in_table => export.add_numbers(&parent, &numbers),
            Ok(Event::End(tag)) => {
                export.open.pop_if(|_| tag.name().0 == "object");
                export.in_table &= !tag.name().0.starts_with("distances");
                is_whole = matches!(tag.name().0, "topology" | "Hardware");
                Ok(())
            }
            Ok(Event::Eof) | Err(quick_xml::Error::Syntax(_)) => break,
            Ok(_) => Ok(()),
            Err(error) => Err(Problem::new(format!("this is not well-formed XML: {error}"))),
        };
        step.map_err(|problem| placed(problem, text, reader.buffer_position() as usize))?;
    }
    export.finish(is_whole)
}

fn object(tag: &BytesStart, id: u32) -> Result<Node> {
    Ok(Node {
        id,
        near: cpu_list::parse_mask(&text_of(tag, "cpuset").unwrap_or_default())?,
        bytes: number(tag, "local_memory")?,
        is_dram: text_of(tag, "subtype").is_none_or(|kind| kind == "DRAM"),
    })
}

impl Export {
    fn add(&mut self, tag: &BytesStart) -> Result<()> {
        let mut open_table = |base| {
            self.tables.push(Table { base, ..Table::default() });
            self.in_table = true;
        };
        match (tag.name().0, text_of(tag, "type").as_deref()) {
            ("object", Some("NUMANode")) => self.nodes.push(object(tag, required(tag, "os_index")?)?),
            ("object", Some("Machine")) => {
                let machine = self.machine.insert(object(tag, 0)?);
                let all = text_of(tag, "complete_cpuset").and_then(|mask| cpu_list::parse_mask(&mask).ok());
                self.is_partial = all.is_some_and(|all| all != machine.near);
            }
            ("object", Some("Package" | "Socket")) => self.packages += 1,
            ("object", Some("PCIDev")) => self.add_device(tag),
            ("object", Some("OSDev")) if self.in_device => {
                let card = self
                    .devices
                    .last_mut()
                    .filter(|(own, _)| own.kind == DeviceKind::Network && own.name.is_empty());
                card.into_iter().for_each(|(card, _)| card.name = text_of(tag, "name").unwrap_or_default());
            }
            ("info", _) if self.cpu.is_none() && text_of(tag, "name").as_deref() == Some("CPUModel") => {
                self.cpu = text_of(tag, "value")
            }
            ("distances", _) => open_table(required(tag, "latency_base")?),
            ("distances2", Some("NUMANode")) if required::<u32>(tag, "kind")? & MEANS_LATENCY != 0 => {
                open_table(1.0)
            }
            ("latency", _) => {
                if let Some(table) = self.tables.last_mut() {
                    table.values.push((table.base * required::<f64>(tag, "value")?).round() as u32);
                }
            }
            ("NUMA", _) => {
                let bytes = number::<u64>(tag, "size")?.and_then(|kib| kib.checked_mul(1024));
                self.nodes.push(Node { id: required(tag, "id")?, near: Vec::new(), bytes, is_dram: true });
            }
            ("CPU", _) => {
                if let Some(node) = self.nodes.last_mut().filter(|node| node.near.len() < limits::CPUS) {
                    node.near.push(required(tag, "id")?);
                }
            }
            _ => {}
        }
        check_node_count(self.nodes.len())
    }

    /// Its `pci_type` starts like `0302 [10de:1db8]`: the class, the maker and the product.
    fn add_device(&mut self, tag: &BytesStart) {
        let ids = text_of(tag, "pci_type").unwrap_or_default();
        let mut ids = ids.split([' ', '[', ':', ']']).filter_map(|id| u16::from_str_radix(id, 16).ok());
        let kind = ids
            .next()
            .zip(ids.next())
            .and_then(|(class, vendor)| DeviceKind::of_pci(class, vendor, ids.next()));
        let device = kind.map(|kind| Device::unnamed(kind, None, text_of(tag, "pci_busid")));
        let device = device.filter(|_| self.devices.len() < limits::CPUS);
        self.in_device = device.is_some();
        self.devices.extend(device.map(|device| (device, self.open.last().cloned().unwrap_or_default())));
    }

    fn add_numbers(&mut self, parent: &str, text: &str) -> Result<()> {
        let Some(table) = self.tables.last_mut() else { return Ok(()) };
        let list = if parent == "indexes" { &mut table.ids } else { &mut table.values };
        text.split_whitespace()
            .try_for_each(|word| parse("a distance or its node", word).map(|n| list.push(n)))
    }

    fn finish(mut self, is_whole: bool) -> Result<Reading> {
        if self.nodes.is_empty() {
            self.nodes.extend(self.machine.take().filter(|_| is_whole));
        }
        if self.nodes.is_empty() {
            return Err(Problem::new("this XML describes no nodes").hint("Save it with: lstopo machine.xml"));
        }
        // hwloc leaves out a size of zero, so only a file with no sizes at all does not know them.
        let has_sizes = self.nodes.iter().any(|node| node.bytes.is_some());
        let nodes = self.nodes.iter().zip(own_cpus(&self.nodes)).map(|(node, cpus)| TopologyNode {
            cpus: Some(cpus),
            memory_bytes: has_sizes.then(|| node.bytes.unwrap_or(0)),
            ..TopologyNode::unknown(node.id)
        });
        let distances = self.tables.iter().find_map(|table| table.between(&self.nodes)).filter(|_| is_whole);
        let packages = if is_whole { self.packages } else { 0 };
        let topology = sorted(nodes.collect(), distances)?.with_cpu(self.cpu.as_deref(), packages);
        let devices = self.devices.into_iter().map(|(device, near)| {
            let near = cpu_list::parse_mask(&near).unwrap_or_default();
            let nodes = topology
                .ids_where(|node| node.known_cpus().iter().any(|cpu| near.binary_search(cpu).is_ok()));
            Device { node: nodes.into_iter().exactly_one().ok(), ..device }
        });
        let devices = device::in_order(devices.collect());
        let partial = "Some CPUs were offline or outside the exporter's cpuset, and are left out. \
                       `lstopo --disallowed` shows the whole host.";
        let cut = (!is_whole).then(|| Warning::damage("The file is cut off, so there may be more nodes."));
        Ok(with_gaps(
            topology.with_devices(devices),
            self.is_partial.then(|| partial.into()).into_iter().chain(cut),
        ))
    }
}

impl Table {
    /// In the order of `nodes`, if it covers them all.
    fn between(&self, nodes: &[Node]) -> Option<Vec<Vec<u32>>> {
        let size = if self.ids.is_empty() { nodes.len() } else { self.ids.len() };
        let place = |(at, node): (usize, &Node)| match self.ids.is_empty() {
            true => Some(at),
            false => self.ids.iter().position(|&id| id == node.id),
        };
        let places: Vec<usize> = nodes.iter().enumerate().map(place).collect::<Option<_>>()?;
        let row = |&from: &usize| places.iter().map(|to| self.values[from * size + to]).collect();
        (size.checked_mul(size) == Some(self.values.len())).then(|| places.iter().map(row).collect())
    }
}

/// A CPU that is near several nodes belongs to DRAM first, then to the narrowest set, then to the lowest id.
fn own_cpus(nodes: &[Node]) -> Vec<Vec<u32>> {
    let mut order: Vec<usize> = (0..nodes.len()).collect();
    order.order_by_key(|&at| (!nodes[at].is_dram, nodes[at].near.len(), nodes[at].id));
    let (mut taken, mut cpus) = (BTreeSet::new(), vec![Vec::new(); nodes.len()]);
    for at in order {
        cpus[at] = nodes[at].near.iter().copied().filter(|&cpu| taken.insert(cpu)).collect();
        cpus[at].sort_unstable();
    }
    cpus
}
