//! From a scenario's keys to its rehearsed work.

use crate::limits;
use crate::replacement::Future;
use crate::spec::PagingKeys;
use crate::work::{Job, Kind, PAGE_BYTES, Rehearsal, Source, Work};
use numalab_base::{Problem, Progress, Result, Task, prose};
use numalab_lab::InputStore;
use serde_json::json;
use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::rc::Rc;

/// The pages of a pattern or a trace are shortened so that their real bytes stay within this.
const CONTENT_BYTES: usize = 16 << 20;
/// Two bytes a stripe on the largest rack.
const SHORTEST_PAGE: usize = 32;

/// Work with what a run needs to know of it.
pub struct Rehearsed {
    /// All that the work depends on.
    pub identity: String,
    pub label: String,
    pub work: Work,
    pub caveat: Option<String>,
    /// A list of page ids does not, and then has no write-backs to count.
    pub knows_writes: bool,
    futures: Vec<OnceCell<Rc<Future>>>,
}

impl Rehearsed {
    pub fn references(&self) -> f64 {
        self.work.lengths.iter().sum::<usize>() as f64
    }

    /// Roughly.
    pub fn size_bytes(&self) -> usize {
        let foreseen = self.futures.iter().zip(&self.work.lengths).filter(|(own, _)| own.get().is_some());
        self.work.size_bytes() + foreseen.map(|(_, length)| length * size_of::<u32>()).sum::<usize>()
    }

    pub fn future(&self, thread: usize) -> Rc<Future> {
        let work = &self.work;
        self.futures[thread]
            .get_or_init(|| Rc::new(Future::sharing(work.references(thread).clone(), work.pages)))
            .clone()
    }

    /// How many real bytes a page has. On the wire and in every figure it has them all.
    pub fn page_length(&self) -> usize {
        match self.work.answer.is_some() {
            true => PAGE_BYTES,
            false => (1 << (CONTENT_BYTES / self.work.pages).max(1).ilog2()).clamp(SHORTEST_PAGE, PAGE_BYTES),
        }
    }
}

pub fn identity(keys: &PagingKeys, seed: u64) -> String {
    json!([seed, keys.client.threads, keys.workload, keys.trace, keys.graph]).to_string()
}

pub fn rehearse(keys: &PagingKeys, seed: u64, inputs: &InputStore) -> Result<Task<Rc<Rehearsed>>> {
    let (threads, identity) = (keys.client.threads as usize, identity(keys, seed));
    let (source, label) = source(keys, inputs)?;
    let (table, knows_writes) = match &source {
        Source::Trace(trace) => ("trace", trace.knows_writes()),
        _ => ("workload", true),
    };
    let job = Job::new(source, threads, seed).map_err(|problem| problem.under("workload"))?;
    let (caveat, mut rehearsal) = (job.caveat(), Rehearsal::new(job));
    Ok(Box::new(move || {
        let work = match rehearsal.advance() {
            Progress::Done(work) => work,
            Progress::Working(share) => return Ok(Progress::Working(share)),
        };
        check_size(&work).map_err(|problem| problem.under(table))?;
        let (identity, label, caveat) = (identity.clone(), label.clone(), caveat.clone());
        let futures = vec![OnceCell::new(); threads];
        Ok(Progress::Done(Rc::new(Rehearsed { identity, label, work, caveat, knows_writes, futures })))
    }))
}

/// With its label.
fn source(keys: &PagingKeys, inputs: &InputStore) -> Result<(Source, String)> {
    let count = |count: u32, noun| prose::counted(count.into(), noun);
    match (&keys.workload, &keys.trace, &keys.graph) {
        (None, None, None) => Err(Problem::at_key("workload", "a scenario needs a workload or a trace")),
        (None, Some(trace), None) => Ok((Source::Trace(inputs.selected(trace)?), trace.name.clone())),
        (_, Some(_), _) => Err(Problem::at_key("trace", "a scenario has a workload or a trace, not both")),
        (Some(workload), None, Some(_)) if workload.kind != Kind::Pagerank => {
            Err(Problem::at_key("workload.kind", "only PageRank runs on a graph")
                .hint("Remove the table `graph` first."))
        }
        (workload, None, Some(graph)) => Ok((
            Source::Graph(workload.clone().unwrap_or_default(), inputs.graph(&graph.hash)?),
            format!("PageRank on {}", graph.name),
        )),
        (Some(workload), None, None) => {
            let each = if keys.client.threads > 1 { " a thread" } else { "" };
            let label = match workload.kind {
                Kind::Pagerank => format!("PageRank on {}", count(workload.edges, "edge")),
                Kind::Sort => format!("Sort of {}", count(workload.items, "key")),
                Kind::Scan => format!("Scan of {}{each}", count(workload.pages, "page")),
                Kind::Loop => format!("Loop over {}{each}", count(workload.pages, "page")),
                Kind::Zipf => format!("Zipf over {}{each}", count(workload.pages, "page")),
                Kind::String => "Reference string".into(),
            };
            Ok((Source::Generated(workload.clone()), label))
        }
    }
}

/// Variants that share a workload count once.
pub fn check_together<'a>(jobs: impl Iterator<Item = &'a Rehearsed>) -> Result<()> {
    let references = BTreeMap::from_iter(jobs.map(|job| (&job.identity, job.references())));
    let limit = limits::SCENARIO_REFERENCES as f64;
    if references.len() > 1 && references.values().sum::<f64>() > limit {
        let message =
            format!("their different workloads have more than {} references together", prose::whole(limit));
        return Err(Problem::at_key("variants", message));
    }
    Ok(())
}

fn check_size(work: &Work) -> Result<()> {
    let (pages, threads) = (work.pages as u64, work.programs.len() as u64);
    let limit = match work.answer.is_some() {
        true => limits::PROGRAM_PAGES,
        false => limits::PAGING_PAGES.min(limits::PAGE_TABLE_ENTRIES / threads),
    };
    if pages <= limit {
        return Ok(());
    }
    let (pages, team) = (prose::counted(pages as f64, "page"), prose::counted(threads as f64, "thread"));
    let message =
        format!("the work has {pages}, and with {team} the rack holds up to {}", prose::whole(limit as f64));
    Err(Problem::new(message).hint("Use less data. `numalab page` counts the faults of a trace of any size."))
}
