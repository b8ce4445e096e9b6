//! `virsh capabilities`: libvirt's XML, which calls a node a cell.

use super::xml::{number, required, text_of};
use super::{check_node_count, sorted, with_gaps};
use crate::registry::{Format, Open, Reading};
use crate::text::Text;
use numalab_base::warning::Warning;
use numalab_base::{Problem, Result, limits};
use numalab_model::machine::topology::TopologyNode;
use quick_xml::events::{BytesStart, Event};
use std::collections::{BTreeMap, BTreeSet};

pub const FORMAT: Format = Format {
    id: "virsh",
    summary: "the output of `virsh capabilities`",
    sniff: |head| head.text.contains("<cells num="),
    open: Open::AtOnce(|file, _| {
        read(&Text::new(file)?.whole(file, "libvirt's XML", limits::MACHINE_BYTES)?)
    }),
};

#[derive(Default)]
struct Cell {
    id: u32,
    bytes: Option<u64>,
    announced_cpus: Option<usize>,
    cpus: BTreeSet<u32>,
    distances: BTreeMap<u32, u32>,
}

#[derive(Default)]
struct Cells {
    cells: Vec<Cell>,
    sockets: BTreeSet<u32>,
    /// Set inside `<memory>`.
    unit_bytes: Option<u64>,
}

fn read(text: &str) -> Result<Reading> {
    let start = text
        .find("<cells")
        .ok_or_else(|| Problem::new("this XML of libvirt has no `cells`, which are the nodes"))?;
    let (mut reader, mut found, mut is_whole) =
        (quick_xml::Reader::from_str(&text[start..]), Cells::default(), false);
    // People cut lines out of the middle.
    reader.config_mut().check_end_names = false;
    while !is_whole {
        match reader.read_event() {
            Ok(Event::Start(tag) | Event::Empty(tag)) => found.add(&tag).map_err(|problem| {
                super::xml::placed(problem, text, start + reader.buffer_position() as usize)
            })?,
            Ok(Event::Text(size)) => {
                if let Some((unit, cell)) = found.unit_bytes.take().zip(found.cells.last_mut()) {
                    let is_closed = text[start + reader.buffer_position() as usize..].contains('>');
                    cell.bytes = size
                        .trim()
                        .parse::<u64>()
                        .ok()
                        .filter(|_| is_closed)
                        .and_then(|size| size.checked_mul(unit));
                }
            }
            Ok(Event::End(tag)) => is_whole = tag.name().0 == "cells",
            Ok(Event::Eof) | Err(_) => break,
            Ok(_) => {}
        }
    }
    let Cells { cells, sockets, .. } = found;
    if cells.is_empty() {
        return Err(Problem::new("this XML of libvirt lists no cell")
            .hint("Paste all that `virsh capabilities` prints."));
    }
    let nodes = cells.iter().map(|cell| TopologyNode {
        cpus: (cell.announced_cpus == Some(cell.cpus.len())).then(|| cell.cpus.iter().copied().collect()),
        memory_bytes: cell.bytes,
        ..TopologyNode::unknown(cell.id)
    });
    let row = |from: &Cell| {
        cells.iter().map(|to| from.distances.get(&to.id).copied().filter(|&own| own >= 10)).collect()
    };
    let distances = cells.iter().map(row).collect::<Option<_>>().filter(|_| is_whole);
    let topology = sorted(nodes.collect(), distances)?.with_cpu([], if is_whole { sockets.len() } else { 0 });
    let cut = (!is_whole).then(|| Warning::damage("The XML is cut off, so there may be more nodes."));
    Ok(with_gaps(topology, cut))
}

impl Cells {
    fn add(&mut self, tag: &BytesStart) -> Result<()> {
        match (tag.name().0, self.cells.last_mut()) {
            ("cell", _) => self.cells.push(Cell { id: required(tag, "id")?, ..Cell::default() }),
            ("memory", _) => {
                let unit = text_of(tag, "unit").unwrap_or("KiB".into());
                self.unit_bytes = ["B", "KiB", "MiB", "GiB"]
                    .iter()
                    .position(|own| *own == unit)
                    .map(|power| 1 << (10 * power));
            }
            ("cpus", Some(cell)) => {
                cell.announced_cpus = number(tag, "num")?.filter(|&count| count <= limits::CPUS)
            }
            ("cpu", Some(cell)) => {
                cell.cpus.insert(required(tag, "id")?);
                self.sockets.extend(number::<u32>(tag, "socket_id")?);
            }
            ("sibling", Some(cell)) => {
                _ = cell.distances.insert(required(tag, "id")?, required(tag, "value")?)
            }
            _ => {}
        }
        check_node_count(self.cells.len())
    }
}
