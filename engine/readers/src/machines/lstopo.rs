//! `lstopo` as text, from hwloc 1 or 2: a tree with a line for each object. It rounds sizes and has no distances.

use super::sorted;
use crate::Content;
use crate::prompt::unquoted;
use crate::registry::{Format, Open, Reading};
use numalab_base::warning::Warning;
use numalab_base::{Problem, Result, limits};
use numalab_model::machine::device::{self, Device, DeviceKind};
use numalab_model::machine::topology::TopologyNode;

pub const FORMAT: Format = Format {
    id: "lstopo",
    summary: "the text of `lstopo`",
    sniff: |head| {
        [["numanode", "l#0"], ["numanode", "p#"], ["machine (", "pu l#0"], ["machine (", "pu p#"]]
            .iter()
            .any(|marks| head.mentions(marks))
    },
    open: Open::AtOnce(|_, head| read(head.whole_text("the text of `lstopo`")?)),
};

const LONGEST_LINE: usize = 400;
/// What a card's children are called if it can compute, which a console's VGA chip cannot.
const COMPUTING: [&str; 5] = ["coproc", "\"cuda", "\"nvml", "\"rsmi", "\"renderd"];

#[derive(Default)]
struct Tree {
    nodes: Vec<TopologyNode>,
    /// The node that the CPUs and cards from here on belong to, and how far they are indented at least.
    current: Option<(usize, usize)>,
    /// The object before was a node. Those that follow it at once are more memory for the same CPUs.
    is_after_node: bool,
    next_logical_cpu: u32,
    machine_bytes: Option<u64>,
    cpus_by_package: Vec<usize>,
    /// A VGA chip waits here without a kind, until a child shows that it is a GPU.
    cards: Vec<(Option<DeviceKind>, Device)>,
    bridge_node: Option<u32>,
}

fn index_after(object: &str, mark: &str) -> Option<u32> {
    object.split_once(mark)?.1.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

/// hwloc's KB, MB and GB are powers of two.
fn size_in(object: &str) -> Option<u64> {
    object.split([' ', '(', ')', '=']).find_map(|word| {
        let unit = word.trim_start_matches(|c: char| c.is_ascii_digit());
        let power = ["kb", "mb", "gb", "tb"].iter().position(|own| *own == unit.replace("ib", "b"))?;
        word[..word.len() - unit.len()].parse::<u64>().ok()?.checked_mul(1 << (10 * (power + 1)))
    })
}

fn read(text: &str) -> Result<Reading> {
    let (mut tree, mut wrapped) = (Tree::default(), None::<(usize, String)>);
    let mut lines = (1..).zip(text.lines()).peekable();
    while let Some((number, line)) = lines.next() {
        let indent = line.trim_end().chars().count() - unquoted(line).chars().count();
        // Mail wraps at a space.
        let rest = lines
            .next_if(|(_, next)| unquoted(next).starts_with("(P#"))
            .map_or("", |(_, next)| unquoted(next));
        let line = [unquoted(line), rest].join(if rest.is_empty() { "" } else { " " }).replace('\u{a0}', " ");
        let (indent, line) = wrapped
            .take()
            .filter(|(_, start)| start.len() < LONGEST_LINE)
            .map_or((indent, line.clone()), |(own, start)| (own, start + &line));
        if line.to_lowercase().starts_with("machine") && tree.machine_bytes.is_some() {
            break;
        }
        if line.matches('(').count() > line.matches(')').count() {
            // The rest of a line that a terminal has wrapped comes next, and the last line may be cut short.
            wrapped = Some((indent, line));
            continue;
        }
        for object in line.split(" + ") {
            tree.add(object, indent).map_err(|problem| problem.on_line(number))?;
        }
    }
    tree.finish(!text.trim_end().ends_with([')', '"']) && !text.ends_with('\n'))
}

impl Tree {
    fn add(&mut self, written: &str, indent: usize) -> Result<()> {
        let object = written.to_lowercase();
        let kind = object.split([' ', '(']).next().unwrap_or_default();
        let follows_node = std::mem::replace(&mut self.is_after_node, kind == "numanode");
        let physical = || {
            index_after(&object, "p#").ok_or_else(|| {
                Problem::new("this object has no physical number (`P#`), which is the one that Linux uses")
                    .hint("Run `lstopo` without `-l`, in a terminal that is wide enough for its lines.")
            })
        };
        // In hwloc 1 a node's CPUs and cards are its children. In hwloc 2 they are its siblings.
        if let Some((_, least)) = self.current.as_mut().filter(|_| follows_node && kind != "numanode") {
            *least = indent.max(*least);
        }
        match kind {
            "machine" => self.machine_bytes = size_in(&object),
            "package" | "socket" if object.contains('#') => self.cpus_by_package.push(0),
            "numanode" => {
                // hwloc leaves out a size of zero.
                let memory_bytes = size_in(&object).or(self.machine_bytes.map(|_| 0));
                self.add_node(physical()?, memory_bytes);
                if !follows_node || self.current.is_none_or(|(_, least)| least != indent) {
                    self.current = Some((self.nodes.len() - 1, indent));
                }
                super::check_node_count(self.nodes.len())?;
            }
            "pu" if !object.contains("p#") && index_after(&object, "l#") > Some(0) => {}
            "pu" => self.add_cpu(physical()?, index_after(&object, "l#")),
            "hostbridge" => {
                let within = self.current.filter(|&(_, least)| indent >= least);
                self.bridge_node = within.map(|(at, _)| self.nodes[at].id);
            }
            "pci" => self.add_card(&object),
            _ if object.contains("...") || object.contains('…') => {
                self.current.into_iter().for_each(|(at, _)| self.nodes[at].cpus = None)
            }
            _ => self.name_card(&object, written),
        }
        Ok(())
    }

    fn add_node(&mut self, id: u32, memory_bytes: Option<u64>) {
        self.nodes.push(TopologyNode { id, cpus: Some(Vec::new()), memory_bytes, free_bytes: None });
    }

    fn add_cpu(&mut self, cpu: u32, logical: Option<u32>) {
        if self.nodes.is_empty() {
            // hwloc 1 shows no node on a machine with one.
            self.add_node(0, self.machine_bytes);
            self.current = Some((0, 0));
        }
        self.cpus_by_package.last_mut().into_iter().for_each(|count| *count += 1);
        let at = self.current.map_or(0, |(at, _)| at);
        let is_after_gap = logical.is_some_and(|logical| logical != self.next_logical_cpu);
        self.next_logical_cpu = logical.unwrap_or(0).saturating_add(1);
        if is_after_gap || cpu as usize >= limits::CPUS {
            // The lines that were left out may be this node's, or the last of the node before.
            let is_first = self.nodes[at].cpus.as_ref().is_some_and(Vec::is_empty);
            let before = self.nodes[..at].iter_mut().rfind(|node| node.may_have_cpus());
            before.into_iter().filter(|_| is_first).for_each(|node| node.cpus = None);
            self.nodes[at].cpus = None;
        }
        self.nodes[at].cpus.iter_mut().for_each(|cpus| cpus.push(cpu));
    }

    fn add_card(&mut self, object: &str) {
        let id = object.split(' ').nth(1).unwrap_or_default();
        let is = |classes: &[&str]| classes.iter().any(|class| object.contains(class));
        let kind = if is(&["(3d)", "(display)", "(processingaccelerator)"]) {
            Some(DeviceKind::Gpu)
        } else {
            is(&["(ethernet)", "(infiniband)", "(fabric)"]).then_some(DeviceKind::Network)
        };
        // hwloc 1 gives the maker and the product there, and hwloc 2 leaves out a domain of zero.
        let address = id.contains('.').then(|| if id.len() <= 7 { format!("0000:{id}") } else { id.into() });
        self.cards.push((kind, Device::unnamed(DeviceKind::Gpu, self.bridge_node, address)));
    }

    fn name_card(&mut self, object: &str, written: &str) {
        let Some((kind, card)) = self.cards.last_mut() else { return };
        if object.starts_with("net") && card.name.is_empty() {
            (*kind, card.name) =
                (Some(DeviceKind::Network), written.split('"').nth(1).unwrap_or_default().into());
        } else if COMPUTING.iter().any(|mark| object.contains(mark)) {
            *kind = Some(DeviceKind::Gpu);
        }
    }

    fn finish(mut self, ends_in_mid_line: bool) -> Result<Reading> {
        if self.nodes.is_empty() {
            return Err(Problem::new("this text of `lstopo` has no nodes and no CPUs"));
        }
        let mut warnings =
            vec![Warning::note("`lstopo` rounds the sizes, and has no distances. `numactl -H` gives both.")];
        let counts =
            Vec::from_iter(self.nodes.iter().map(|node| node.known_cpus().len()).filter(|&own| own > 0));
        let listed: f64 =
            self.nodes.iter().flat_map(|node| node.memory_bytes).map(|bytes| bytes as f64).sum();
        let lacks_nodes = self.machine_bytes.is_some_and(|all| listed < 0.9 * all as f64);
        let ends_early = matches!(&counts[..], [first @ .., last] if !first.is_empty() && first.iter().all(|own| own > last));
        // In a container, any package may be without CPUs.
        let awaits_cpus =
            self.cpus_by_package.split_last().is_some_and(|(last, rest)| *last == 0 && !rest.contains(&0));
        if lacks_nodes || ends_early || ends_in_mid_line || awaits_cpus {
            warnings.push(Warning::damage("The text is cut off, so it may lack CPUs and nodes."));
            self.current.into_iter().for_each(|(at, _)| self.nodes[at].cpus = None);
        }
        for node in &mut self.nodes {
            node.cpus.take_if(|_| counts.is_empty());
            node.cpus.iter_mut().for_each(|cpus| cpus.sort_unstable());
        }
        let only = self.nodes.first().filter(|_| self.nodes.len() == 1).map(|node| node.id);
        let cards = self
            .cards
            .into_iter()
            .filter_map(|(kind, card)| Some(Device { kind: kind?, node: card.node.or(only), ..card }));
        let topology =
            sorted(self.nodes, None)?.with_cpu([], if lacks_nodes { 0 } else { self.cpus_by_package.len() });
        Ok((Content::Machine(topology.with_devices(device::in_order(cards.collect()))), warnings))
    }
}
