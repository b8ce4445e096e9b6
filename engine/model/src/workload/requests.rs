//! Requests typed by hand, such as `0:1 1:5w`: a thread, a colon, a page, and `w` for a write.

use super::spec::{FirstTouch, RegionSpec, ThreadPlacement, WorkloadSpec};
use crate::trace::Backing;
use numalab_base::prose::excerpt;
use numalab_base::{Problem, Result};

/// As many as a run's timeline lists.
const MOST_REQUESTS: usize = 100;
const MOST_THREADS: usize = 16;
const MOST_PAGES: usize = 32;
const FEWEST_PAGES: usize = 8;
const PAGES_PER_MIB: f64 = 256.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Request {
    pub thread: usize,
    pub page: usize,
    pub write: bool,
}

pub fn parse(text: &str) -> Result<Vec<Request>> {
    let refuse = |message: String| {
        Problem::at_key("requests", message).hint(format!(
            "Write thread:page, as in 0:1 1:5w, with threads below {MOST_THREADS} and pages below {MOST_PAGES}."
        ))
    };
    let tokens = text.split(|c: char| c.is_whitespace() || c == ',').filter(|token| !token.is_empty());
    let requests = tokens.enumerate().map(|(index, token)| {
        request(token)
            .ok_or_else(|| refuse(format!("request {}, `{}`, cannot be read", index + 1, excerpt(token))))
    });
    let requests: Vec<Request> = requests.collect::<Result<_>>()?;
    match requests.len() {
        1..=MOST_REQUESTS => Ok(requests),
        count => Err(refuse(format!("expected 1 to {MOST_REQUESTS} requests, found {count}"))),
    }
}

fn request(token: &str) -> Option<Request> {
    let (thread, page) = token.split_once(':')?;
    let written = page.strip_suffix(['w', 'W']);
    Some(Request {
        thread: thread.parse().ok().filter(|&thread| thread < MOST_THREADS)?,
        page: written.unwrap_or(page).parse().ok().filter(|&page| page < MOST_PAGES)?,
        write: written.is_some(),
    })
}

/// The threads and the one region that the requests name. Threads are dealt out, so thread 1 runs on the second node.
pub fn implied_spec(spec: &WorkloadSpec, requests: &[Request]) -> Result<WorkloadSpec> {
    if !spec.regions.is_empty() || !spec.phases.is_empty() {
        return Err(Problem::at_key("requests", "a workload has requests, or regions and phases, not both"));
    }
    let count = |of: fn(&Request) -> usize| requests.iter().map(of).max().map_or(0, |last| last + 1);
    let region = RegionSpec {
        cached_on: None,
        on_nodes: None,
        unbalanced: false,
        name: "memory".into(),
        size_mib: count(|request| request.page).max(FEWEST_PAGES) as f64 / PAGES_PER_MIB,
        first_touch: FirstTouch::Users,
        backing: Backing::Anonymous,
    };
    Ok(WorkloadSpec {
        threads: Some(count(|request| request.thread) as u32),
        placement: ThreadPlacement::Spread,
        nodes: spec.nodes.clone(),
        regions: vec![region],
        ..WorkloadSpec::default()
    })
}
