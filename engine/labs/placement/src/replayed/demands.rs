//! Sums an epoch's samples by thread, by the node that it asked from, and by the node that served it.

use crate::kernel::Access;
use crate::memory::NodeSet;
use numalab_model::traffic::Homes;
use rustc_hash::FxHashMap;

pub struct Demands {
    nodes: usize,
    askers: Vec<Asker>,
    /// For each part of each asker: its weight by home.
    weights: Vec<f64>,
    /// By thread: its node and its asker at its latest sample, which spares most look-ups.
    latest: Vec<Option<(u8, u32)>>,
    /// By thread and node: the askers of threads that have since moved.
    former: FxHashMap<(usize, usize), u32>,
}

/// One thread on one node.
struct Asker {
    thread: usize,
    node: usize,
    /// Pages' first samples, and then the scored ones. The first load the machine, but what they wait counts for nothing.
    parts: [Part; 2],
}

#[derive(Clone, Copy, Default)]
struct Part {
    homes: NodeSet,
    weight: f64,
    writes: f64,
}

/// One of an asker's two parts, which is a client for its share of the thread's time.
pub struct Stream {
    pub thread: usize,
    pub node: usize,
    pub weight: f64,
    pub writes: f64,
    /// Of both parts.
    pub thread_weight: f64,
    pub is_scored: bool,
}

impl Demands {
    pub fn new(nodes: usize, threads: usize) -> Self {
        Self {
            nodes,
            askers: Vec::new(),
            weights: Vec::new(),
            latest: vec![None; threads],
            former: FxHashMap::default(),
        }
    }

    #[inline]
    pub fn add(&mut self, access: &Access, is_scored: bool, home: usize, weight: f64) {
        let asker = match self.latest[access.thread] {
            Some((node, asker)) if usize::from(node) == access.node => asker as usize,
            _ => self.enter(access.thread, access.node),
        };
        let part = &mut self.askers[asker].parts[usize::from(is_scored)];
        part.homes.insert(home);
        part.weight += weight;
        part.writes += if access.write { weight } else { 0.0 };
        self.weights[(2 * asker + usize::from(is_scored)) * self.nodes + home] += weight;
    }

    fn enter(&mut self, thread: usize, node: usize) -> usize {
        let returning = self.latest[thread].and_then(|(left, asker)| {
            self.former.insert((thread, left.into()), asker);
            self.former.get(&(thread, node)).copied()
        });
        let asker = returning.unwrap_or_else(|| {
            self.askers.push(Asker { thread, node, parts: Default::default() });
            self.weights.resize(2 * self.askers.len() * self.nodes, 0.0);
            self.askers.len() as u32 - 1
        });
        self.latest[thread] = Some((node as u8, asker));
        asker as usize
    }

    /// Each thread, with each node that it asked from.
    pub fn askers(&self) -> impl Iterator<Item = (usize, usize)> {
        self.askers.iter().map(|asker| (asker.thread, asker.node))
    }

    pub fn streams(&self) -> impl Iterator<Item = (Stream, Homes)> {
        self.weights.chunks(self.nodes).enumerate().filter_map(|(at, by_home)| {
            let Asker { thread, node, ref parts } = self.askers[at / 2];
            let Part { homes, weight, writes } = Some(parts[at % 2]).filter(|part| part.weight > 0.0)?;
            let own = homes.iter().map(|home| (home, by_home[home] / weight)).collect();
            let thread_weight = parts[0].weight + parts[1].weight;
            let stream = Stream { thread, node, weight, writes, thread_weight, is_scored: at % 2 == 1 };
            Some((stream, Homes { own, shared: Vec::new() }))
        })
    }
}
