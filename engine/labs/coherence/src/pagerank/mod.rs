//! PageRank as PowerGraph runs it.

mod barrier;
mod cut;
mod cutter;
mod estimate;
mod exact;
mod follower_graph;
mod gather;
mod mail;
mod phases;
mod ranking;
mod verdict;
mod window;

pub use crate::spec::pagerank::PagerankSpec;

use crate::setting::Setting;
use crate::work::{Job, Work};
use cut::Cut;
use cutter::Cutter;
use exact::Solver;
use follower_graph::FollowerGraph;
use numalab_base::{Progress, Result, Task, prose};
use numalab_model::graph::Graph;
use ranking::Ranking;
use std::rc::Rc;

/// The least that the key `runtime.period_us` allows.
const SHORTEST_PERIOD_US: f64 = 0.1;

struct Pagerank {
    spec: PagerankSpec,
    file_name: Option<String>,
    graph: Rc<Graph>,
    cut: Cut,
    /// By vertex.
    exact: Vec<f64>,
}

enum Preparation {
    Generating(Box<FollowerGraph>),
    Cutting(Rc<Graph>, Box<Cutter>),
    Solving(Rc<Graph>, Cut, Box<Solver>),
}

pub fn prepare(
    spec: &PagerankSpec,
    file: Option<(String, Rc<Graph>)>,
    sockets: usize,
    seed: u64,
) -> Result<Task<Rc<dyn Job>>> {
    let (spec, (file_name, graph)) = (spec.clone(), file.unzip());
    let cutting = move |graph: Rc<Graph>| {
        Preparation::Cutting(graph.clone(), Box::new(Cutter::new(graph, sockets, seed)))
    };
    let mut period = match graph {
        Some(graph) => cutting(graph),
        None => Preparation::Generating(Box::new(FollowerGraph::new(&spec, seed)?)),
    };
    Ok(Box::new(move || {
        let share = match &mut period {
            Preparation::Generating(generator) => {
                if let Some(graph) = generator.advance() {
                    period = cutting(Rc::new(graph));
                }
                0.0
            }
            Preparation::Cutting(graph, cutter) => match cutter.advance()? {
                Progress::Working(share) => share / 2.0,
                Progress::Done(cut) => {
                    let solver = Box::new(Solver::new(graph.clone(), spec.damping));
                    period = Preparation::Solving(graph.clone(), cut, solver);
                    0.5
                }
            },
            Preparation::Solving(graph, cut, solver) => match solver.advance() {
                Progress::Working(share) => 0.5 + share / 2.0,
                Progress::Done(exact) => {
                    let (spec, file_name, graph) = (spec.clone(), file_name.clone(), graph.clone());
                    let job = Pagerank { spec, file_name, graph, cut: std::mem::take(cut), exact };
                    return Ok(Progress::Done(Rc::new(job) as Rc<dyn Job>));
                }
            },
        };
        Ok(Progress::Working(share))
    }))
}

impl Pagerank {
    /// What the scenario's period is multiplied by.
    fn period_factor(&self) -> f64 {
        self.spec.period_edges.map_or(1.0, |edges| self.graph.edges.len() as f64 / f64::from(edges))
    }
}

impl Job for Pagerank {
    fn label(&self) -> String {
        let edges = prose::counted(self.graph.edges.len() as f64, "edge");
        match &self.file_name {
            Some(name) => format!("PageRank on the {edges} of {name}"),
            None => format!("PageRank on {edges}"),
        }
    }

    fn epoch_ns(&self, setting: &Setting) -> f64 {
        estimate::epoch_ns(&self.cut, setting)
    }

    fn start(self: Rc<Self>, setting: Setting) -> Box<dyn Work> {
        Box::new(Ranking::new(self, setting))
    }

    fn size_bytes(&self) -> usize {
        self.cut.size_bytes() + size_of_val(&self.graph.edges[..]) + 2 * size_of_val(&self.exact[..])
    }

    fn scale(&self, mut setting: Setting) -> Setting {
        setting.runtime.period_us =
            (self.period_factor() * setting.runtime.period_us).max(SHORTEST_PERIOD_US);
        setting
    }

    fn check(&self, setting: &Setting) -> Result<()> {
        estimate::check(&self.cut, setting)
    }

    fn warnings(&self) -> Vec<String> {
        let scaled = self.spec.period_edges.filter(|_| self.period_factor() != 1.0).map(|edges| {
            format!(
                "The period is set for {} and this graph has {}, so it is scaled in proportion, to no less than {SHORTEST_PERIOD_US} µs.",
                prose::counted(edges.into(), "edge"),
                prose::whole(self.graph.edges.len() as f64)
            )
        });
        scaled.into_iter().collect()
    }
}
