//! PageRank by power iteration over compressed rows, all in the paged memory. Each vertex pulls rank
//! from those that link to it, so a thread writes only its own vertices.
//!
//! Ranks are stored as 32-bit floats and summed in 64 bits. The rank of vertices without links out is
//! spread evenly. Threads sum it in fixed point, so the answer does not depend on how they are split.

mod links;
mod plan;
mod podium;

pub(super) use links::Grouping;
pub(super) use plan::Settings;

use super::layout::{Array, Layout};
use super::program::{Answer, Code, Digest, Memory, Program, Status, Stopped};
use links::Links;
use plan::{Part, Plan};
use podium::Podium;
use std::rc::Rc;

/// A rank of 1 in fixed point.
const WHOLE_RANK: f64 = (1u64 << 62) as f64;
/// How many edges of other threads' vertices one step passes over while counting.
const SKIPPED_EDGES: usize = 64;

/// How many references a run makes, over all threads.
pub(super) fn references(vertices: u64, edges: u64, iterations: u32, threads: u64) -> u64 {
    let building = 3 * edges + 3 * vertices + 2 * threads;
    let iteration = 2 * edges + 4 * vertices + 2 * threads * (threads + 1);
    iteration.saturating_mul(iterations.into()).saturating_add(building + vertices)
}

pub(super) fn programs(links: Links, settings: Settings) -> (Vec<Program>, Layout) {
    let (plan, layout) = Plan::new(links, settings);
    let plan = Rc::new(plan);
    let program = |(thread, part): (usize, &Part)| {
        Program(Code::PageRank(PageRank {
            plan: plan.clone(),
            part: part.clone(),
            reports: thread == 0,
            state: State::Building { vertex: part.vertices.start, edge: 0 },
            iteration: 0,
            dangling: 0,
            base_rank: 0.0,
            podium: Podium::default(),
        }))
    };
    (plan.parts.iter().enumerate().map(program).collect(), layout)
}

#[derive(Clone)]
pub(super) struct PageRank {
    plan: Rc<Plan>,
    part: Part,
    /// Whether this thread reads the result back.
    reports: bool,
    state: State,
    /// From 1; 0 while the graph is loaded.
    iteration: u32,
    /// This thread's, in this iteration so far.
    dangling: u64,
    /// What every vertex gets in this iteration before its links count.
    base_rank: f64,
    podium: Podium,
}

#[derive(Clone, Copy)]
enum State {
    /// `edge` counts from the thread's first.
    Building {
        vertex: usize,
        edge: usize,
    },
    Counting {
        link: usize,
    },
    Seeding {
        vertex: usize,
    },
    Gathering {
        thread: usize,
        dangling: u64,
    },
    StartingRow {
        vertex: usize,
        edge: usize,
    },
    Pulling {
        vertex: usize,
        edge: usize,
        row_end: usize,
        sum: f64,
    },
    Reporting {
        vertex: usize,
    },
    Done,
}

impl PageRank {
    #[inline]
    pub fn step(&mut self, memory: &mut impl Memory) -> Result<Status, Stopped> {
        let plan = &*self.plan;
        self.state = match self.state {
            State::Pulling { vertex, edge, row_end, sum } if edge < row_end => {
                let source = plan.edges.read(memory, edge)?;
                let share = f32::from_bits(self.old_shares().read(memory, source as usize)?);
                State::Pulling { vertex, edge: edge + 1, row_end, sum: sum + f64::from(share) }
            }
            State::Pulling { vertex, edge, sum, .. } => {
                let rank = (self.base_rank + plan.settings.damping * sum) as f32;
                plan.ranks.write(memory, self.part.cell(vertex), rank.to_bits())?;
                self.share_out(memory, vertex, rank)?;
                State::StartingRow { vertex: vertex + 1, edge }
            }
            State::Seeding { vertex } | State::StartingRow { vertex, .. }
                if vertex == self.part.vertices.end =>
            {
                return self.end_iteration(memory);
            }
            State::StartingRow { vertex, edge } => {
                let row_end = plan.offsets.read(memory, self.part.cell(vertex))? as usize;
                State::Pulling { vertex, edge, row_end, sum: 0.0 }
            }
            State::Building { vertex, edge } => self.build(memory, vertex, edge)?,
            State::Counting { link } => self.count(memory, link)?,
            State::Seeding { vertex } => {
                self.share_out(memory, vertex, 1.0 / plan.vertices() as f32)?;
                State::Seeding { vertex: vertex + 1 }
            }
            State::Gathering { thread, dangling } => self.gather(memory, thread, dangling)?,
            State::Reporting { vertex } if vertex < plan.vertices() => {
                self.podium.add(vertex, plan.ranks.read(memory, plan.cell(vertex))?);
                State::Reporting { vertex: vertex + 1 }
            }
            State::Reporting { .. } | State::Done => State::Done,
        };
        Ok(if matches!(self.state, State::Done) { Status::Done } else { Status::Working })
    }

    /// Appends an edge to the vertex's row, or closes the row.
    fn build(&self, memory: &mut impl Memory, vertex: usize, edge: usize) -> Result<State, Stopped> {
        let (plan, part) = (&*self.plan, &self.part);
        if vertex == part.vertices.end {
            return Ok(State::Counting { link: 0 });
        }
        let link = plan.links.starts[part.vertices.start] as usize + edge;
        if link == plan.links.starts[vertex + 1] as usize {
            plan.offsets.write(memory, part.cell(vertex), (part.first_edge + edge) as u32)?;
            return Ok(State::Building { vertex: vertex + 1, edge });
        }
        plan.edges.write(
            memory,
            part.first_edge + edge,
            plan.cell(plan.links.sources[link] as usize) as u32,
        )?;
        Ok(State::Building { vertex, edge: edge + 1 })
    }

    /// Goes over the whole edge list again, and counts the links out of this thread's vertices.
    fn count(&self, memory: &mut impl Memory, link: usize) -> Result<State, Stopped> {
        let sources = self.plan.links.sources.get(link..).unwrap_or_default();
        if sources.is_empty() {
            return Ok(State::Seeding { vertex: self.part.vertices.start });
        }
        let is_own = |&source: &u32| self.part.vertices.contains(&(source as usize));
        let Some(skipped) = sources.iter().take(SKIPPED_EDGES).position(is_own) else {
            return Ok(State::Counting { link: link + SKIPPED_EDGES });
        };
        let cell = self.part.cell(sources[skipped] as usize);
        let degree = self.plan.degrees.read(memory, cell)?;
        self.plan.degrees.write(memory, cell, degree.wrapping_add(1))?;
        Ok(State::Counting { link: link + skipped + 1 })
    }

    /// Leaves what each of the vertex's links carries in the next iteration.
    fn share_out(&mut self, memory: &mut impl Memory, vertex: usize, rank: f32) -> Result<(), Stopped> {
        let cell = self.part.cell(vertex);
        let degree = self.plan.degrees.read(memory, cell)?;
        if degree == 0 {
            self.dangling = self.dangling.wrapping_add((f64::from(rank) * WHOLE_RANK) as u64);
        }
        let share = if degree == 0 { 0.0 } else { rank / degree as f32 };
        self.new_shares().write(memory, cell, share.to_bits())
    }

    fn end_iteration(&mut self, memory: &mut impl Memory) -> Result<Status, Stopped> {
        let (cell, dangling) = (self.part.dangling_cell(), std::mem::take(&mut self.dangling));
        self.new_shares().write(memory, cell, dangling as u32)?;
        self.new_shares().write(memory, cell + 1, (dangling >> 32) as u32)?;
        self.state = if self.iteration < self.plan.settings.iterations {
            self.iteration += 1;
            State::Gathering { thread: 0, dangling: 0 }
        } else if self.reports {
            State::Reporting { vertex: 0 }
        } else {
            State::Done
        };
        Ok(Status::barrier_among(self.plan.settings.threads))
    }

    /// Adds up every thread's dangling rank, one a step.
    fn gather(&mut self, memory: &mut impl Memory, thread: usize, dangling: u64) -> Result<State, Stopped> {
        let Some(cell) = self.plan.parts.get(thread).map(Part::dangling_cell) else {
            let damping = self.plan.settings.damping;
            self.base_rank =
                (1.0 - damping + damping * dangling as f64 / WHOLE_RANK) / self.plan.vertices() as f64;
            return Ok(State::StartingRow { vertex: self.part.vertices.start, edge: self.part.first_edge });
        };
        let (low, high) = (self.old_shares().read(memory, cell)?, self.old_shares().read(memory, cell + 1)?);
        let theirs = u64::from(high) << 32 | u64::from(low);
        Ok(State::Gathering { thread: thread + 1, dangling: dangling.wrapping_add(theirs) })
    }

    #[inline]
    fn old_shares(&self) -> Array {
        self.plan.shares[(self.iteration as usize + 1) % 2]
    }

    #[inline]
    fn new_shares(&self) -> Array {
        self.plan.shares[self.iteration as usize % 2]
    }

    pub fn phase(&self) -> String {
        match self.state {
            State::Building { .. } => "Building rows".into(),
            State::Counting { .. } => "Counting links".into(),
            State::Seeding { .. } => "Setting first ranks".into(),
            State::Reporting { .. } => "Reading the ranks".into(),
            State::Done => "Done".into(),
            _ => format!("Iteration {}", self.iteration),
        }
    }

    pub fn answer(&self) -> Option<Answer> {
        (self.reports && matches!(self.state, State::Done))
            .then(|| self.podium.answer(&self.plan.links.graph, self.plan.settings.iterations))
    }

    pub fn digest(&self) -> Digest {
        self.podium.digest
    }
}
