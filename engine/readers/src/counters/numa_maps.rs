//! `/proc/PID/numa_maps`: each mapping's policy, and its pages on each node.

use super::{Lines, cut_short, id_after, read};
use crate::counter_log::{CounterRow, CounterTable, Counters};
use crate::registry::{Format, Open};
use crate::snapshot::{ByNode, Holding, Kinds, add, total};
use numalab_base::warning::Warning;
use numalab_base::{Order, Problem, Result, limits};

pub const FORMAT: Format = Format {
    id: "numa-maps",
    summary: "",
    sniff: |head| {
        let is_mapping = |line: &str| {
            line.split_whitespace().any(|word| pages_on_node(word).is_some())
                && ["anon=", "mapped=", "dirty="].iter().any(|key| line.to_lowercase().contains(key))
        };
        head.text.lines().take(50).any(is_mapping)
    },
    open: Open::AtOnce(|file, _| {
        read(file, "a process's `numa_maps`, which counts the pages of each mapping by node", parse)
    }),
};

const ROWS: usize = 20;

/// A file with less than this in memory is taken for a library.
const LIBRARY_BYTES: u64 = 8 << 20;
const POLICIES: [&str; 6] = ["default", "bind", "prefer", "interleave", "local", "weighted"];
/// Memory that is mapped as a file, but is on no disk.
const SEGMENTS: [&str; 5] = ["/SYSV", "/dev/", "/memfd:", "/anon_hugepage", "/run/"];

/// For a line in lower case, among other tools' lines.
pub fn is_mapping(line: &str) -> bool {
    line.split_once(' ').is_some_and(|(start, rest)| {
        start.len() >= 6
            && u64::from_str_radix(start, 16).is_ok()
            && POLICIES.iter().any(|mode| rest.starts_with(mode))
    })
}

fn pages_on_node(word: &str) -> Option<(u32, u64)> {
    let (id, rest) = id_after(word, &["n"])?;
    Some((id, rest.strip_prefix('=')?.parse().ok()?))
}

fn value<'a>(words: &[&'a str], key: &str) -> Option<&'a str> {
    words.iter().find_map(|word| {
        word.split_once('=').filter(|(own, _)| own.eq_ignore_ascii_case(key)).map(|(_, value)| value)
    })
}

/// A mapping that has pages.
pub struct MapsLine {
    pub name: String,
    pub start: u64,
    pub policy: String,
    pub is_hugetlb: bool,
    /// A file or a shared segment, which other processes may map too.
    pub is_file: bool,
    page_kib: Option<u32>,
    pages: ByNode<u64>,
    /// Those that the process has written in a private mapping of a file, which are its own.
    anonymous_pages: u64,
    is_shared: bool,
}

impl MapsLine {
    pub fn parse(text: &str) -> Option<Self> {
        let words: Vec<&str> = text.split_whitespace().collect();
        let pages: ByNode<u64> = words.iter().filter_map(|word| pages_on_node(word)).collect();
        if pages.is_empty() || words.len() < 3 {
            return None;
        }
        let is_kind = |word: &&&str| ["heap", "stack"].contains(&word.to_lowercase().as_str());
        let file = value(&words, "file").map(|path| path.replace("\\040", " ").replace("\\075", "="));
        Some(Self {
            is_file: file.is_some(),
            name: file
                .or(words.iter().find(is_kind).map(|kind| kind.to_string()))
                .unwrap_or("anonymous".into()),
            start: u64::from_str_radix(words[0], 16).ok()?,
            policy: Self::policy_in(text)?,
            is_hugetlb: words.contains(&"huge"),
            page_kib: value(&words, "kernelpagesize_kB").and_then(|kib| kib.parse().ok()),
            pages,
            anonymous_pages: value(&words, "anon").and_then(|pages| pages.parse().ok()).unwrap_or(0),
            is_shared: value(&words, "mapmax").is_some(),
        })
    }

    /// A policy may have a space in it, and an `=`, as in `prefer (many):0` and `bind=balancing:0`.
    pub fn policy_in(text: &str) -> Option<String> {
        let mut words = text.split_whitespace().skip(1);
        let first = words.next()?;
        let second = words.next().filter(|second| second.starts_with('(') || first == "weighted");
        Some(second.map_or(first.into(), |second| format!("{first} {second}")))
    }

    /// By node id.
    pub fn bytes(&self) -> ByNode<u64> {
        let kib = self.page_kib.unwrap_or(if self.is_hugetlb { 2048 } else { 4 });
        self.pages.iter().map(|(&id, pages)| (id, pages.saturating_mul(1024 * u64::from(kib)))).collect()
    }

    pub fn add_to(&self, kinds: &mut Kinds) {
        let (bytes, is_own) = (self.bytes(), !self.is_file || self.anonymous_pages >= total(&self.pages));
        let size = total(&bytes);
        let kind = match (is_own, size < LIBRARY_BYTES) {
            (true, _) => &mut kinds.private,
            (false, true) => &mut kinds.libraries,
            (false, false) => &mut kinds.shareable,
        };
        add(kind, &bytes);
        if size >= LIBRARY_BYTES && self.is_shared {
            kinds.shared_bytes = kinds.shared_bytes.saturating_add(size);
        }
        if size > kinds.largest.0 {
            kinds.largest = (size, self.policy.clone());
        }
        let is_on_disk =
            !self.name.ends_with("(deleted)") && !SEGMENTS.iter().any(|start| self.name.starts_with(start));
        if !is_own && !self.is_hugetlb && is_on_disk && size > kinds.largest_file.0 {
            kinds.largest_file = (size, self.name.clone());
        }
    }
}

/// Addresses ascend, so a mapping that comes again, or a program's first one, is of another copy of the file.
fn parse(lines: Lines, counters: &mut Counters, warnings: &mut Vec<Warning>) -> Result<()> {
    let (mut copies, mut is_assumed) = (vec![Vec::<MapsLine>::new()], false);
    let (mut starts, mut nodes) = (std::collections::BTreeSet::new(), ByNode::new());
    for &(line, text) in lines {
        let Some(mapping) = MapsLine::parse(text) else { continue };
        let stated = mapping.page_kib;
        // A line that is cut off lacks its page size, or has a part of it.
        if stated.is_some_and(|kib| !kib.is_power_of_two() || kib < 4)
            || stated.is_none() && !is_assumed && !nodes.is_empty()
        {
            warnings.push(cut_short(line));
            continue;
        }
        is_assumed |= stated.is_none();
        add(&mut nodes, &mapping.pages);
        if nodes.len() > limits::READ_NODES || copies.len() > limits::COUNTERS / 16 {
            return Err(Problem::at_line(line, "there are too many nodes or processes"));
        }
        let follows_stack = copies
            .last()
            .and_then(|copy| copy.last())
            .is_some_and(|last| last.name == "stack" && mapping.is_file && mapping.start < last.start);
        if starts.contains(&mapping.start) || follows_stack {
            copies.push(Vec::new());
            starts.clear();
        }
        starts.insert(mapping.start);
        let last = copies.len() - 1;
        copies[last].push(mapping);
    }
    warnings.truncate(ROWS);
    warnings.extend(is_assumed.then(|| {
        "It gives no page sizes, so they are taken to be 4 KiB, or 2 MiB where a line says `huge`.".into()
    }));
    for copy in copies.iter().filter(|copy| !copy.is_empty()) {
        let holding = holding(copy);
        counters.tables.push(table(copy, &holding.bytes));
        counters.holdings.push(holding);
    }
    Ok(())
}

fn holding(mappings: &[MapsLine]) -> Holding {
    let (mut holding, mut kinds) = (Holding::default(), Kinds::default());
    for mapping in mappings {
        mapping.add_to(&mut kinds);
        add(&mut holding.bytes, &mapping.bytes());
        let huge = if mapping.is_hugetlb { total(&mapping.bytes()) } else { 0 };
        holding.hugetlb_bytes = holding.hugetlb_bytes.saturating_add(huge);
    }
    // The program's own file is mapped first, and below the libraries.
    let program = mappings.first().filter(|first| {
        first.is_file
            && ![0x7, 0xf].contains(&(first.start >> 44))
            && !first.is_hugetlb
            && !first.name.contains(".so")
    });
    let name = program.and_then(|first| first.name.rsplit('/').next()).map(Into::into);
    Holding { name, kinds: Some(kinds), ..holding }
}

fn table(mappings: &[MapsLine], all: &ByNode<u64>) -> CounterTable {
    let mut mappings = Vec::from_iter(mappings.iter().map(|mapping| (total(&mapping.bytes()), mapping)));
    mappings.order_by_key(|(bytes, _)| std::cmp::Reverse(*bytes));
    let mut rest = ByNode::new();
    mappings.iter().skip(ROWS).for_each(|(_, mapping)| add(&mut rest, &mapping.bytes()));
    let row = |label: String, bytes: &ByNode<u64>| CounterRow {
        label,
        unit: "bytes".into(),
        values: all.keys().map(|id| Some(bytes.get(id).map_or(0.0, |&own| own as f64))).collect(),
    };
    let of_mapping = |(_, own): &(u64, &MapsLine)| {
        row(format!("{} at {:08x} ({})", own.name, own.start, own.policy), &own.bytes())
    };
    let mut rows = vec![row("Total".into(), all)];
    rows.extend(mappings.iter().take(ROWS).map(of_mapping));
    rows.extend(
        (mappings.len() > ROWS).then(|| row(format!("{} smaller mappings", mappings.len() - ROWS), &rest)),
    );
    let columns = all.keys().map(|id| format!("Node {id}")).collect();
    CounterTable { title: "Memory by mapping".into(), columns, rows }
}
