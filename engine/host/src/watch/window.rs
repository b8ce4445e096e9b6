//! The latest records, and any minute of them as a trace for the labs and the explorer.

use super::homes::Homes;
use crate::names::Search;
use crate::rates::unix_time_s;
use numalab_base::warning::Warning;
use numalab_base::{Problem, Result, prose};
use numalab_model::machine::topology::Topology;
use numalab_model::trace::Sample;
use numalab_model::trace::export::write_recording;
use numalab_readers::{Content, Opener};
use std::collections::{BTreeSet, VecDeque};

const SPAN_S: f64 = 60.0;
/// A process that samples faster gets a shorter window.
const MOST_BYTES: usize = 16 << 20;
/// For rewinding.
const KEPT_BYTES: usize = 48 << 20;

/// Which minute, and on what machine.
#[derive(Debug, Clone, Copy, Default)]
pub struct Cut {
    /// The minute ends with the last sample before this time; without it, with the latest.
    pub to_s: Option<f64>,
    /// It then names no machine, so that a lab deals its threads over a modelled one.
    pub spread: bool,
}

/// What a process's cpuset lets it use. An empty list allows all.
pub struct Allowed {
    pub nodes: Vec<u32>,
    pub cpus: Vec<u32>,
}

struct Batch {
    time_s: f64,
    samples: u64,
    records: Vec<u8>,
}

#[derive(Default)]
pub struct Window {
    batches: VecDeque<Batch>,
    bytes: usize,
}

impl Window {
    pub fn add(&mut self, records: &[u8], samples: u64) {
        if samples == 0 {
            return;
        }
        self.bytes += records.len() + size_of::<Batch>();
        self.batches.push_back(Batch { time_s: unix_time_s(), samples, records: records.into() });
        while self.batches.len() > 1 && self.bytes > KEPT_BYTES {
            self.bytes -= self.batches.pop_front().map_or(0, |old| old.records.len() + size_of::<Batch>());
        }
    }

    /// Latest first.
    fn minute(&self, to_s: Option<f64>) -> impl Iterator<Item = &Batch> {
        let earlier =
            self.batches.iter().rev().skip_while(move |batch| to_s.is_some_and(|to_s| batch.time_s > to_s));
        let (from_s, mut bytes) = (earlier.clone().next().map_or(0.0, |last| last.time_s - SPAN_S), 0);
        earlier.take_while(move |batch| {
            let has_room = bytes < MOST_BYTES;
            bytes += batch.records.len();
            has_room && batch.time_s >= from_s
        })
    }

    pub fn samples(&self) -> u64 {
        self.minute(None).map(|batch| batch.samples).sum()
    }

    pub fn latest_s(&self) -> Option<f64> {
        self.batches.back().map(|batch| batch.time_s)
    }

    /// As numalab's own recording.
    pub fn recording(
        &self,
        mut start: Vec<u8>,
        (pid, homes): (u32, &Homes),
        Cut { to_s, spread }: Cut,
        allowed: &Allowed,
        search: &Search,
    ) -> Result<Vec<u8>> {
        let batches = Vec::from_iter(self.minute(to_s));
        if batches.is_empty() && !self.batches.is_empty() {
            return Err(Problem::new("the samples of that time are no longer kept")
                .hint("To keep them all, record to a file."));
        }
        batches.iter().rev().for_each(|batch| start.extend(&batch.records));
        let opened = Opener::new(Box::new(start), None)?.finish()?;
        let Content::Trace(mut trace) = opened.content else {
            return Err(
                Problem::new("there are no samples yet").hint("Choose a busy process, or run the demo load.")
            );
        };
        search.name(&mut trace);
        for sample in &mut trace.samples {
            let last_seen =
                homes.get(sample.address).filter(|_| trace.threads[sample.thread as usize].pid == pid);
            let last_seen = last_seen.and_then(|id| u16::try_from(id).ok()?.try_into().ok());
            sample.home = sample.home.or(last_seen).filter(|_| !spread);
        }
        trace.topology = trace.topology.filter(|_| !spread);
        let mut warnings = opened.inspection.warnings;
        if let Some(topology) = &mut trace.topology {
            warnings.extend(confine(topology, allowed, &trace.samples).map(Warning::note));
        }
        let mut bytes = Vec::new();
        write_recording(&trace, &warnings, &mut bytes).map_err(|error| Problem::new(error.to_string()))?;
        Ok(bytes)
    }
}

/// Takes away the memory and CPUs that the process may not use and has not used, so that no policy is given them.
fn confine(topology: &mut Topology, allowed: &Allowed, samples: &[Sample]) -> Option<String> {
    let usable = |listed: &[u32], seen: fn(&Sample) -> Option<u16>| {
        let seen = samples.iter().filter_map(seen).map(u32::from);
        (!listed.is_empty()).then(|| BTreeSet::from_iter(seen.chain(listed.iter().copied())))
    };
    let nodes = usable(&allowed.nodes, |sample| sample.home.map(u16::from));
    let cpus = usable(&allowed.cpus, |sample| sample.cpu);
    let mut closed = Vec::new();
    for node in &mut topology.nodes {
        if node.memory_bytes > Some(0) && nodes.as_ref().is_some_and(|nodes| !nodes.contains(&node.id)) {
            (node.memory_bytes, node.free_bytes) = (Some(0), None);
            closed.push(node.id);
        }
        if let Some((own, cpus)) = node.cpus.as_mut().zip(cpus.as_ref()) {
            own.retain(|cpu| cpus.contains(cpu));
        }
    }
    (!closed.is_empty()).then(|| {
        format!("Its cpuset does not allow memory on {}, so that memory is left out.", prose::nodes(&closed))
    })
}
