//! Cuts a graph a slice at a time: each edge goes to a random socket, and a random replica becomes master.

use super::cut::{Cut, Edge, Master, Part, sockets_in};
use crate::limits;
use crate::memory::LINE_WORDS;
use numalab_base::{Problem, Progress, Random, Result, prose};
use numalab_model::graph::Graph;
use std::ops::Range;
use std::rc::Rc;

const SLICE: usize = 1 << 14;

/// How many items it has, and what it does to each.
type Pass = (fn(&Cutter) -> usize, fn(&mut Cutter, usize));

const PASSES: [Pass; 6] = [
    (|cutter| cutter.graph.edges.len(), Cutter::place_edge),
    (|cutter| cutter.graph.ids.len(), Cutter::choose_master),
    (|cutter| cutter.graph.ids.len(), Cutter::number_words),
    (|cutter| cutter.graph.edges.len(), Cutter::count_edge),
    (|cutter| cutter.cut.edge_ends.len(), Cutter::make_room),
    (|cutter| cutter.graph.edges.len(), Cutter::file_edge),
];
/// The pass that needs the arrays laid out.
const NUMBERING: usize = 2;

pub struct Cutter {
    graph: Rc<Graph>,
    random: Random,
    cut: Cut,
    pass: usize,
    done: usize,
    edge_sockets: Vec<u8>,
    edge_sums: Vec<u32>,
    /// These two go by vertex.
    vertices: Vec<Master>,
    first_sources: Vec<u32>,
    sources_by_master: Vec<u32>,
    /// By socket: the vertices whose master it has.
    mastered: Vec<Vec<u32>>,
    edges_with_room: u32,
}

impl Cutter {
    pub fn new(graph: Rc<Graph>, sockets: usize, seed: u64) -> Self {
        Self {
            random: Random::new(seed, "vertex cut"),
            cut: Cut { parts: vec![Part::default(); sockets], ..Cut::default() },
            pass: 0,
            done: 0,
            edge_sockets: Vec::with_capacity(graph.edges.len()),
            edge_sums: Vec::with_capacity(graph.edges.len()),
            vertices: vec![Master::default(); graph.ids.len()],
            first_sources: vec![0; graph.ids.len()],
            sources_by_master: Vec::new(),
            mastered: vec![Vec::new(); sockets],
            edges_with_room: 0,
            graph,
        }
    }

    pub fn advance(&mut self) -> Result<Progress<Cut>> {
        let Some(&(count, visit)) = PASSES.get(self.pass) else {
            return Ok(Progress::Done(std::mem::take(&mut self.cut)));
        };
        if (self.pass, self.done) == (NUMBERING, 0) {
            self.lay_out()?;
        }
        let end = count(self).min(self.done + SLICE);
        (self.done..end).for_each(|item| visit(self, item));
        (self.pass, self.done) = if end == count(self) { (self.pass + 1, 0) } else { (self.pass, end) };
        Ok(Progress::Working(self.pass as f64 / PASSES.len() as f64))
    }

    fn place_edge(&mut self, edge: usize) {
        let ((from, to), socket) = (self.graph.edges[edge], self.random.below(self.cut.parts.len()));
        self.edge_sockets.push(socket as u8);
        self.cut.parts[socket].edges.end += 1;
        self.vertices[from as usize].out_degree += 1;
        self.vertices[from as usize].sources |= 1 << socket;
        self.vertices[to as usize].sums |= 1 << socket;
    }

    fn choose_master(&mut self, vertex: usize) {
        let (Master { sources, sums, .. }, parts) = (self.vertices[vertex], &mut self.cut.parts);
        let replica = self.random.below((sources | sums).count_ones() as usize);
        let owner = sockets_in(sources | sums).nth(replica).unwrap_or(vertex % parts.len());
        self.mastered[owner].push(vertex as u32);
        parts[owner].masters.end += 1;
        sockets_in(sources).for_each(|socket| parts[socket].sources.end += 1);
        sockets_in(sums).for_each(|socket| parts[socket].sums.end += 1);
        sockets_in(sources | sums | 1 << owner).for_each(|socket| parts[socket].replicas += 1);
    }

    /// Turns the parts' counts into empty ranges with that much room after them.
    fn lay_out(&mut self) -> Result<()> {
        let cut = &mut self.cut;
        let mut spread = |range: fn(&mut Part) -> &mut Range<u32>| {
            cut.parts.iter_mut().map(range).fold(0, |start, range| {
                start + std::mem::replace(range, start..start).end.next_multiple_of(LINE_WORDS)
            }) as usize
        };
        let masters = spread(|part| &mut part.masters);
        let (sums, sources) = (spread(|part| &mut part.sums), spread(|part| &mut part.sources));
        let lines = (3 * masters + sums + sources) / LINE_WORDS as usize;
        if lines > limits::CACHE_LINES {
            let (lines, limit) = (prose::whole(lines as f64), prose::whole(limits::CACHE_LINES as f64));
            let message = format!("the graph's replicas fill {lines} cache lines, and the limit is {limit}");
            return Err(Problem::new(message).hint("Use a smaller graph or fewer sockets."));
        }
        cut.parts.iter_mut().fold(0, |start, part| {
            part.edges = start..start + part.edges.end;
            part.edges.end
        });
        cut.masters = vec![Master::default(); masters];
        (cut.sum_owners, cut.edge_ends) = (vec![0; sums], vec![0; sums]);
        (cut.source_masters, cut.edges) = (vec![0; sources], vec![Edge::default(); self.graph.edges.len()]);
        Ok(())
    }

    /// Masters are taken socket by socket, so that a line of sums mostly has one reader.
    fn number_words(&mut self, _: usize) {
        let cut = &mut self.cut;
        let waiting = cut.parts.iter().zip(&self.mastered).map(|(part, all)| all.get(part.masters.len()));
        let Some((owner, &vertex)) = waiting.enumerate().find_map(|(at, next)| Some((at, next?))) else {
            return;
        };
        let (master, record) = (extend(&mut cut.parts[owner].masters), &mut self.vertices[vertex as usize]);
        (record.vertex, record.first_sum) = (vertex, cut.sums_by_master.len() as u32);
        cut.masters[master as usize] = *record;
        self.first_sources[vertex as usize] = self.sources_by_master.len() as u32;
        for socket in sockets_in(record.sources) {
            let (source, address) = (extend(&mut cut.parts[socket].sources), cut.share_address(master));
            self.sources_by_master.push(source);
            cut.source_masters[source as usize] = master;
            if socket != owner {
                cut.parts[socket].foreign_shares.add(address / LINE_WORDS);
            }
        }
        for socket in sockets_in(record.sums) {
            let sum = extend(&mut cut.parts[socket].sums);
            cut.sums_by_master.push(sum);
            cut.sum_owners[sum as usize] = owner as u8;
            cut.parts[owner].sums_read += 1;
            if socket != owner {
                let line = cut.sum_address(sum) / LINE_WORDS;
                cut.parts[owner].foreign_sums.add(line);
            }
        }
    }

    fn count_edge(&mut self, edge: usize) {
        let Master { sums, first_sum, .. } = self.vertices[self.graph.edges[edge].1 as usize];
        let sum = self.cut.sums_by_master[first_sum as usize + place(sums, self.edge_sockets[edge])];
        self.edge_sums.push(sum);
        self.cut.edge_ends[sum as usize] += 1;
    }

    fn make_room(&mut self, sum: usize) {
        self.edges_with_room += std::mem::replace(&mut self.cut.edge_ends[sum], self.edges_with_room);
    }

    fn file_edge(&mut self, edge: usize) {
        let (sum, from) = (self.edge_sums[edge] as usize, self.graph.edges[edge].0 as usize);
        let replica = place(self.vertices[from].sources, self.edge_sockets[edge]);
        let source = self.sources_by_master[self.first_sources[from] as usize + replica];
        let share = self.cut.share_address(self.cut.source_masters[source as usize]);
        self.cut.edges[self.cut.edge_ends[sum] as usize] =
            Edge::new(self.cut.source_address(source), share, sum as u32);
        self.cut.edge_ends[sum] += 1;
    }
}

/// How many of the sockets come before this one.
fn place(sockets: u16, socket: u8) -> usize {
    (sockets & ((1 << socket) - 1)).count_ones() as usize
}

fn extend(range: &mut Range<u32>) -> u32 {
    range.end += 1;
    range.end - 1
}
