//! `perf.data` in pipe mode. All that describes the host comes first, so the file is whole wherever it ends.

use super::attributes::Attributes;
use crate::kernel::ATTRIBUTE_BYTES;
use crate::nodes::Nodes;
use crate::root::Root;
use numalab_model::trace::export::perf_records::*;

const LOST: u32 = 2;
const FORK: u32 = 7;
const EXIT: u32 = 4;
const LOST_SAMPLES: u32 = 13;
const HEADER_ATTR: u32 = 64;
const HEADER_FEATURE: u32 = 80;
const PIPE_HEADER_BYTES: u64 = 16;
const LONGEST_RECORD: usize = u16::MAX as usize - 32;
const COMMAND_WORDS: usize = 14;

#[derive(Clone)]
pub struct Described {
    pub attributes: Attributes,
    pub ids: Vec<u64>,
}

#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub kind: u32,
    pub whole: &'a [u8],
}

impl<'a> Record<'a> {
    pub fn body(&self) -> &'a [u8] {
        &self.whole[8..]
    }

    pub fn word(&self, at: usize) -> Option<u64> {
        Some(u64::from_le_bytes(*self.body().get(8 * at..)?.first_chunk()?))
    }

    /// In a sample it follows the identifier and the instruction's address.
    pub fn pid(&self) -> Option<u32> {
        match self.kind {
            SAMPLE => self.word(2),
            COMM | MMAP2 | FORK | EXIT => self.word(0),
            _ => None,
        }
        .map(|ids| ids as u32)
    }

    /// A sample's data address, which follows its thread and time.
    pub fn address(&self) -> Option<u64> {
        self.word(4).filter(|_| self.kind == SAMPLE)
    }

    pub fn lost(&self) -> u64 {
        match self.kind {
            LOST => self.word(1),
            LOST_SAMPLES => self.word(0),
            _ => None,
        }
        .unwrap_or(0)
    }
}

pub fn records(mut bytes: &[u8]) -> impl Iterator<Item = Record<'_>> + Clone {
    std::iter::from_fn(move || {
        let header = u64::from_le_bytes(*bytes.first_chunk()?);
        Some(Record { kind: header as u32, whole: bytes.split_off(..(header >> 48).max(8) as usize)? })
    })
}

pub fn header(root: &Root, nodes: &Nodes, events: &[Described], command: &[String]) -> Vec<u8> {
    let text = |path| root.text(path).unwrap_or_default().trim().to_owned();
    let row = |row: &Vec<u32>| Vec::from_iter(row.iter().map(u32::to_string)).join(" ");
    let distances = Vec::from_iter(nodes.topology.distances.iter().flatten().map(row)).join(", ");
    let named = events.iter().map(|Described { attributes, ids }| {
        [
            attributes.bytes().into(),
            counted(1, [string(&attributes.name), words(&[*ids.first().unwrap_or(&0)])]),
        ]
        .concat()
    });
    let cpus = nodes.cpus().last().map_or(1, |last| last + 1);
    let features = [
        (4, Some(string(&text("proc/sys/kernel/osrelease")))),
        (6, Some(string(std::env::consts::ARCH))),
        (7, Some(words(&[pair(cpus, cpus)]))),
        (8, Some(string(&format!("{DISTANCES_MARK} {distances}")))),
        (9, cpu_id(&text("proc/cpuinfo")).map(|id| string(&id))),
        (11, Some(strings(&command[..command.len().min(COMMAND_WORDS)]))),
        (
            12,
            Some(counted(
                events.len(),
                [(ATTRIBUTE_BYTES as u32).to_le_bytes().into()].into_iter().chain(named),
            )),
        ),
        (14, Some(nodes_section(&nodes.topology.nodes))),
        (22, nodes.blocks(root).map(|(bytes, blocks)| blocks_section(bytes, &blocks))),
    ];
    let mut bytes = [*b"PERFILE2", PIPE_HEADER_BYTES.to_le_bytes()].concat();
    for Described { attributes, ids } in events {
        bytes.extend(record(HEADER_ATTR, &[attributes.bytes().into(), words(ids)].concat()));
    }
    for (feature, section) in features {
        let Some(mut section) = section.filter(|section| section.len() <= LONGEST_RECORD) else { continue };
        section.resize(section.len().next_multiple_of(8), 0);
        bytes.extend(record(HEADER_FEATURE, &[words(&[feature]), section].concat()));
    }
    bytes
}

/// As perf writes it on x86, such as `GenuineIntel,6,85,7`.
fn cpu_id(cpuinfo: &str) -> Option<String> {
    let fields = cpuinfo.lines().filter_map(|line| line.split_once(':'));
    let value = |wanted| Some(fields.clone().find(|(key, _)| key.trim() == wanted)?.1.trim());
    let parts = ["vendor_id", "cpu family", "model", "stepping"].into_iter().map(value);
    Some(parts.collect::<Option<Vec<_>>>()?.join(","))
}

/// A line of `/proc/PID/maps`.
pub struct Area<'a> {
    pub start: u64,
    pub end: u64,
    pub permissions: &'a str,
    offset: u64,
    device: u64,
    inode: u64,
    name: &'a str,
}

pub fn areas(maps: &str) -> impl Iterator<Item = Area<'_>> {
    maps.lines().filter_map(|line| {
        let (mut words, hex) = (line.splitn(6, ' '), |text| u64::from_str_radix(text, 16).ok());
        let ((start, end), permissions, offset) =
            (words.next()?.split_once('-')?, words.next()?, words.next()?);
        let ((major, minor), inode) = (words.next()?.split_once(':')?, words.next()?.parse().ok()?);
        let (device, name) = (hex(major)? | hex(minor)? << 32, words.next().unwrap_or_default().trim());
        Some(Area {
            start: hex(start)?,
            end: hex(end)?,
            permissions,
            offset: hex(offset)?,
            device,
            inode,
            name,
        })
    })
}

/// The names and mappings of a process that is already running, which the kernel will not announce.
pub fn introduction(root: &Root, pid: u32) -> Vec<u8> {
    // Time 0 puts them before all samples, and id 0 marks them as made up.
    let made_up = |kind, tid, body: Vec<u8>| {
        record(kind, &[words(&[pair(pid, tid)]), body, words(&[pair(pid, tid), 0, 0, 0])].concat())
    };
    let names = root.numbered(&format!("proc/{pid}/task"), "").into_iter().filter_map(|tid| {
        Some(made_up(COMM, tid, padded(root.text(&format!("proc/{pid}/task/{tid}/comm"))?.trim_end())))
    });
    let maps = root.text(&format!("proc/{pid}/maps")).unwrap_or_default();
    let mappings = areas(&maps).map(|Area { start, end, permissions, offset, device, inode, name }| {
        let protection = ['r', 'w', 'x']
            .iter()
            .zip([1, 2, 4])
            .filter(|(letter, _)| permissions.contains(**letter))
            .map(|(_, bit)| bit)
            .sum();
        let access = pair(protection, if permissions.ends_with('s') { 1 } else { 2 });
        let name = padded(if name.is_empty() { "//anon" } else { name });
        made_up(MMAP2, pid, [words(&[start, end - start, offset, device, inode, 0, access]), name].concat())
    });
    names.chain(mappings).flatten().collect()
}
