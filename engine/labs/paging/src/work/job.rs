//! A workload whose size is checked against the limits, before any long work.

use super::spec::{Kind, WorkloadSpec};
use super::typed::{self, Typed};
use super::{pagerank, sort};
use crate::limits::{PAGING_PAGES, PAGING_REFERENCES};
use numalab_base::{Problem, Result, prose};
use numalab_model::graph::Graph;
use numalab_model::trace::Trace;
use std::rc::Rc;

#[derive(Clone)]
pub enum Source {
    Generated(WorkloadSpec),
    /// PageRank on the user's graph, whatever the spec's kind.
    Graph(WorkloadSpec, Rc<Graph>),
    Trace(Rc<Trace>),
}

#[derive(Clone)]
pub struct Job {
    pub(super) task: Task,
    pub(super) threads: usize,
    pub(super) seed: u64,
    /// Over all threads; for PageRank and sort, a close estimate.
    pub(super) references: u64,
}

#[derive(Clone)]
pub(super) enum Task {
    /// Without a graph, one is generated.
    PageRank {
        spec: WorkloadSpec,
        graph: Option<Rc<Graph>>,
        iterations: u32,
    },
    Sort {
        items: usize,
    },
    Pattern(WorkloadSpec),
    Typed(Typed),
    Trace(Rc<Trace>),
}

/// Enough for the paging to settle, and quick.
const GENERATED_ITERATIONS: u32 = 4;
/// Enough for the ranks to settle, which matters on a graph that the user knows.
const FILE_ITERATIONS: u32 = 30;

impl Job {
    /// A problem's key is relative to the workload's table.
    pub fn new(source: Source, threads: usize, seed: u64) -> Result<Self> {
        if threads == 0 {
            return Err(Problem::new("a workload needs at least one thread"));
        }
        let team = threads as u64;
        let (task, references) = match source {
            Source::Trace(trace) => (Task::Trace(trace.clone()), trace.samples.len() as u64),
            Source::Graph(spec, graph) => plan_pagerank(spec, Some(graph), team)?,
            Source::Generated(spec) => match spec.kind {
                Kind::Pagerank => plan_pagerank(spec, None, team)?,
                Kind::Sort => plan_sort(&spec)?,
                Kind::Scan | Kind::Loop | Kind::Zipf => plan_pattern(spec, team)?,
                Kind::String => plan_string(&spec, team)?,
            },
        };
        Ok(Self { task, threads, seed, references })
    }

    /// What the user must know of work that the limits have cut short.
    pub fn caveat(&self) -> Option<String> {
        let Task::PageRank { spec, graph: Some(_), iterations } = &self.task else { return None };
        (spec.iterations.is_none() && *iterations < FILE_ITERATIONS).then(|| {
            format!(
                "On a graph this large, the limit on references allows {} of PageRank and not {FILE_ITERATIONS}. \
                 The ranks may not have settled, and their order may still change.",
                prose::counted((*iterations).into(), "iteration")
            )
        })
    }
}

fn plan_pagerank(spec: WorkloadSpec, graph: Option<Rc<Graph>>, threads: u64) -> Result<(Task, u64)> {
    let (vertices, edges) = match &graph {
        Some(graph) if graph.ids.is_empty() => return Err(Problem::new("the graph has no vertices")),
        Some(graph) => (graph.ids.len() as u64, graph.edges.len() as u64),
        None => (positive("vertices", spec.vertices)?, positive("edges", spec.edges)?),
    };
    if graph.is_none() && edges > vertices * vertices {
        let (vertices, most) = (prose::whole(vertices as f64), prose::whole((vertices * vertices) as f64));
        return Err(Problem::at_key("edges", format!("{vertices} vertices have at most {most} edges"))
            .hint("Ask for fewer edges or more vertices."));
    }
    let references = |iterations| pagerank::references(vertices, edges, iterations, threads);
    let fits = |&iterations: &u32| references(iterations) <= PAGING_REFERENCES;
    let iterations = match (spec.iterations, &graph) {
        (Some(iterations), _) => positive("iterations", iterations)? as u32,
        (None, None) => GENERATED_ITERATIONS,
        (None, Some(_)) => (1..=FILE_ITERATIONS).rfind(fits).unwrap_or(1),
    };
    let total = references(iterations);
    check(total, PAGING_REFERENCES, "references").map_err(|problem| {
        match (1..iterations.min(1000)).rfind(fits) {
            Some(most) => problem.under("iterations").hint(format!("This graph allows up to {most}.")),
            None if graph.is_some() => {
                problem.hint("Even one iteration is too long. Use a part of the graph.")
            }
            None => problem
                .under(if edges > vertices { "edges" } else { "vertices" })
                .hint("Use a smaller graph."),
        }
    })?;
    Ok((Task::PageRank { spec, graph, iterations }, total))
}

fn plan_sort(spec: &WorkloadSpec) -> Result<(Task, u64)> {
    let references = sort::references(positive("items", spec.items)?);
    check(references, PAGING_REFERENCES, "references").map_err(|problem| problem.under("items"))?;
    Ok((Task::Sort { items: spec.items as usize }, references))
}

fn plan_pattern(spec: WorkloadSpec, threads: u64) -> Result<(Task, u64)> {
    let hot_pages = if spec.kind == Kind::Scan { spec.hot_pages } else { 0 };
    let pages = positive("pages", spec.pages)? + u64::from(hot_pages);
    let references = positive("references", spec.references)?;
    check_private(
        pages,
        threads,
        PAGING_PAGES,
        if hot_pages > 0 { "pages with its hot ones" } else { "pages" },
    )
    .map_err(|problem| problem.under(if hot_pages > spec.pages { "hot_pages" } else { "pages" }))?;
    check_private(references, threads, PAGING_REFERENCES, "references")
        .map_err(|problem| problem.under("references"))?;
    Ok((Task::Pattern(spec), references * threads))
}

fn plan_string(spec: &WorkloadSpec, threads: u64) -> Result<(Task, u64)> {
    let typed = typed::parse(&spec.string)?;
    let references = typed.references.len() as u64;
    check_private(typed.names.len() as u64, threads, PAGING_PAGES, "pages")
        .and(check_private(references, threads, PAGING_REFERENCES, "references"))
        .map_err(|problem| problem.under("string"))?;
    Ok((Task::Typed(typed), references * threads))
}

fn positive(key: &str, value: u32) -> Result<u64> {
    if value == 0 { Err(Problem::at_key(key, "0 is below the minimum of 1")) } else { Ok(value.into()) }
}

fn check_private(each: u64, threads: u64, limit: u64, things: &str) -> Result<()> {
    check(each.saturating_mul(threads), limit, things).map_err(|problem| {
        let team = prose::counted(threads as f64, "thread");
        problem.hint(format!("With {team}, each can have {} in all.", prose::whole((limit / threads) as f64)))
    })
}

fn check(needed: u64, limit: u64, things: &str) -> Result<()> {
    if needed <= limit {
        return Ok(());
    }
    let (needed, limit) = (prose::whole(needed as f64), prose::whole(limit as f64));
    Err(Problem::new(format!("the workload needs {needed} {things}, and the limit is {limit}")))
}
