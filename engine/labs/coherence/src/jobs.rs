//! From a scenario's keys to its prepared workload.

use crate::spec::{CoherenceKeys, Kind};
use crate::work::Job;
use crate::{loads, pagerank, replay, structures};
use numalab_base::{Problem, Result, Task};
use numalab_lab::InputStore;
use numalab_model::graph::Graph;
use numalab_model::trace::Trace;
use serde_json::json;
use std::rc::Rc;

/// The opened file that a scenario runs on, with its name.
#[derive(Clone)]
pub enum Input {
    Generated,
    Graph(String, Rc<Graph>),
    Trace(String, Rc<Trace>),
}

impl Input {
    pub fn of(keys: &CoherenceKeys, inputs: &InputStore) -> Result<Self> {
        match (&keys.workload, &keys.trace, &keys.graph) {
            (None, None, None) => Err(Problem::at_key("workload", "a scenario needs a workload or a trace")),
            (None, Some(trace), None) => Ok(Self::Trace(trace.name.clone(), inputs.selected(trace)?)),
            (_, Some(_), _) => {
                Err(Problem::at_key("trace", "a scenario has a workload or a trace, not both"))
            }
            (Some(workload), None, Some(_)) if workload.kind != Kind::Pagerank => {
                Err(Problem::at_key("workload.kind", "only PageRank runs on a graph")
                    .hint("Remove the table `graph` first."))
            }
            (_, None, Some(graph)) => Ok(Self::Graph(graph.name.clone(), inputs.graph(&graph.hash)?)),
            (Some(_), None, None) => Ok(Self::Generated),
        }
    }
}

pub struct Prepared {
    /// All that the job depends on.
    pub identity: String,
    pub input: Input,
    pub seed: u64,
    pub job: Rc<dyn Job>,
}

pub fn identity(keys: &CoherenceKeys, seed: u64) -> String {
    json!([seed, keys.rack.sockets, keys.workload, keys.trace, keys.graph]).to_string()
}

pub fn prepare(keys: &CoherenceKeys, input: Input, seed: u64) -> Result<Task<Rc<Prepared>>> {
    let (sockets, workload) = (keys.rack.sockets as usize, keys.workload.clone().unwrap_or_default());
    let table = if keys.trace.is_some() { "trace" } else { "workload" };
    let task = match (input.clone(), workload.kind) {
        (Input::Trace(name, trace), _) => replay::prepare(&name, trace, sockets),
        (Input::Graph(name, graph), _) => {
            pagerank::prepare(&workload.pagerank, Some((name, graph)), sockets, seed)
        }
        (_, Kind::Pagerank) => pagerank::prepare(&workload.pagerank, None, sockets, seed),
        (_, Kind::Loads) => loads::prepare(&workload.loads, seed),
        (_, Kind::List | Kind::HashTable) => {
            structures::prepare(workload.kind, &workload.structure, sockets, seed)
        }
    };
    let (mut task, identity) = (task.map_err(|problem| problem.under(table))?, identity(keys, seed));
    Ok(Box::new(move || {
        let step = task().map_err(|problem| problem.under(table))?;
        Ok(step.map(|job| Rc::new(Prepared { identity: identity.clone(), input: input.clone(), seed, job })))
    }))
}
