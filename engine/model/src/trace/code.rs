//! The code behind a trace's samples, and the names of its data.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// Deeper callers are dropped. They say nothing of who used a page.
pub const MOST_CALLERS: usize = 32;
pub const NO_CHAIN: u32 = u32::MAX;
/// Stands for the kernel's code, whose addresses are not kept.
pub const KERNEL: &str = "[kernel]";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Code {
    pub binaries: Vec<Binary>,
    pub points: Vec<Point>,
    /// A caller comes before its callees.
    pub chains: Vec<Chain>,
    pub loads: Vec<Load>,
    /// Ascending. Only those that were sampled.
    pub variables: Vec<Variable>,
    /// Ascending. Large ranges that were mapped in one piece, which keeps neighbouring arrays apart.
    pub allocations: Vec<Allocation>,
    pub fills: Vec<Fill>,
    /// By a source file's path: the hash of its text when the program was built from it.
    pub sources: BTreeMap<String, String>,
    /// The recording host's name, if there is generated code. Only that host has the right maps of it.
    pub host: Option<String>,
    /// By path: the source files that are at hand. They are never written out.
    #[serde(skip)]
    pub texts: BTreeMap<String, String>,
}

/// A program, a library, or perf's map of a process's generated code.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Binary {
    pub path: String,
    /// In hexadecimal. The linker derives it from the contents.
    pub build_id: Option<String>,
    /// Its points have all the names that can be had.
    #[serde(default)]
    pub is_resolved: bool,
}

/// One instruction.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Point {
    pub binary: Option<u32>,
    /// Within the binary's file. For generated or unknown code, the address.
    pub offset: u64,
    /// The innermost inlined function first. Empty if nothing is known.
    pub frames: Vec<Frame>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ts_rs::TS)]
pub struct Frame {
    pub function: Option<String>,
    pub file: Option<String>,
    pub line: Option<u32>,
}

/// A point, and the chain of calls that led there.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Chain(pub u32, pub Option<u32>);

/// Where a process had a binary's code.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Load {
    pub pid: u32,
    pub binary: u32,
    /// An instruction's address, and its place in the file.
    pub address: u64,
    pub offset: u64,
}

/// A global variable.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Variable {
    pub pid: u32,
    pub start: u64,
    pub end: u64,
    pub name: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Allocation {
    pub pid: u32,
    pub start: u64,
    pub end: u64,
}

/// How much memory one chain of calls touched first, whether or not it was sampled later.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fill {
    pub pid: u32,
    pub chain: u32,
    pub allocation: Option<u32>,
    pub bytes: u64,
}

impl Binary {
    /// The process whose generated code it names, if it is such a map.
    pub fn generated_by(&self) -> Option<u32> {
        self.path.strip_prefix("/tmp/perf-")?.strip_suffix(".map")?.parse().ok()
    }

    pub fn name(&self) -> &str {
        file_name(&self.path)
    }
}

pub fn hexadecimal(build_id: &[u8]) -> String {
    build_id.iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

impl Code {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// The sampled instruction first, and then its callers.
    pub fn points_of(&self, chain: u32) -> impl Iterator<Item = &Point> + Clone {
        let links = std::iter::successors(self.chains.get(chain as usize), |Chain(_, caller)| {
            self.chains.get((*caller)? as usize)
        });
        links.take(MOST_CALLERS).map(|Chain(point, _)| &self.points[*point as usize])
    }

    pub fn binary_of(&self, point: &Point) -> Option<&Binary> {
        self.binaries.get(point.binary? as usize)
    }

    /// Whether any line is known of the binary at this position.
    pub fn has_lines(&self, binary: usize) -> bool {
        let mut points = self.points.iter().filter(|point| point.binary == Some(binary as u32));
        points.any(|point| point.frames.iter().any(|frame| frame.line.is_some()))
    }

    pub fn add_variables(&mut self, more: impl Iterator<Item = Variable>) {
        let all = BTreeSet::from_iter(std::mem::take(&mut self.variables).into_iter().chain(more));
        self.variables = all.into_iter().collect();
    }

    /// A position in [`Self::variables`].
    pub fn variable_at(&self, pid: u32, address: u64) -> Option<usize> {
        let at =
            self.variables.partition_point(|own| (own.pid, own.start) <= (pid, address)).checked_sub(1)?;
        (self.variables[at].pid == pid && address < self.variables[at].end).then_some(at)
    }

    /// A position in [`Self::allocations`].
    pub fn allocation_at(&self, pid: u32, address: u64) -> Option<usize> {
        let at =
            self.allocations.partition_point(|own| (own.pid, own.start) <= (pid, address)).checked_sub(1)?;
        (self.allocations[at].pid == pid && address < self.allocations[at].end).then_some(at)
    }

    /// Whether everything that it refers to exists. A file's must be checked before use.
    pub fn is_sound(&self) -> bool {
        let has = |index: u32, count: usize| (index as usize) < count;
        let is_linked = |(at, &Chain(point, caller)): (usize, &Chain)| {
            has(point, self.points.len()) && caller.is_none_or(|caller| has(caller, at))
        };
        let is_filled = |fill: &Fill| {
            (fill.chain == NO_CHAIN || has(fill.chain, self.chains.len()))
                && fill.allocation.is_none_or(|allocation| has(allocation, self.allocations.len()))
        };
        self.points.iter().all(|point| point.binary.is_none_or(|binary| has(binary, self.binaries.len())))
            && self.chains.iter().enumerate().all(is_linked)
            && self.loads.iter().all(|load| has(load.binary, self.binaries.len()))
            && self.fills.iter().all(is_filled)
            && self.variables.is_sorted_by_key(|own| (own.pid, own.start))
            && self.allocations.is_sorted_by_key(|own| (own.pid, own.start))
            && self.variables.iter().all(|own| own.start < own.end)
            && self.allocations.iter().all(|own| own.start < own.end)
    }
}

/// Adds binaries, points and chains to a [`Code`], each once.
#[derive(Default)]
pub struct CodeBuilder {
    pub code: Code,
    binaries: BTreeMap<Binary, u32>,
    points: FxHashMap<(Option<u32>, u64, Option<Frame>), u32>,
    chains: FxHashMap<Chain, u32>,
}

impl CodeBuilder {
    pub fn binary(&mut self, binary: Binary) -> u32 {
        *self
            .binaries
            .entry(binary)
            .or_insert_with_key(|binary| numbered(&mut self.code.binaries, binary.clone()))
    }

    /// `frame` is what the file itself says of the instruction.
    pub fn point(&mut self, binary: Option<u32>, offset: u64, frame: Option<Frame>) -> u32 {
        *self.points.entry((binary, offset, frame)).or_insert_with_key(|(.., frame)| {
            numbered(&mut self.code.points, Point { binary, offset, frames: Vec::from_iter(frame.clone()) })
        })
    }

    /// `points` start with the sampled instruction.
    pub fn chain(&mut self, points: &[u32]) -> u32 {
        let link = |caller: Option<u32>, &point: &u32| {
            let chain = Chain(point, caller);
            Some(*self.chains.entry(chain).or_insert_with(|| numbered(&mut self.code.chains, chain)))
        };
        points.iter().take(MOST_CALLERS).rev().fold(None, link).unwrap_or(NO_CHAIN)
    }
}

fn numbered<T>(items: &mut Vec<T>, item: T) -> u32 {
    items.push(item);
    items.len() as u32 - 1
}
