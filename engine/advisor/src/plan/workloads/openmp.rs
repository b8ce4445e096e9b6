//! Arrays that threads sweep: each thread has its own stretch of them, and all meet at the end of a loop.

use super::Workload;
use crate::plan::candidate::{Candidate, Case, Kind, Program};
use crate::plan::form::{self, Form, field};
use crate::plan::host::{Host, Per};
use crate::plan::launch::{Launch, try_line};
use crate::plan::layout::Layout;
use crate::plan::speed::{Pace, STREAMING_MISSES};
use numalab_base::{Result, prose};
use numalab_model::machine::LINE_BYTES;

/// For a line of eight numbers, as in a vectorised `a = b + s * c`.
const INSTRUCTIONS_PER_LINE: f64 = 4.0;
/// Smaller arrays may stay in the caches of a large server.
const BEYOND_CACHES_BYTES: f64 = 2e9;

pub struct Sweeps {
    bytes: f64,
    written: f64,
    threads: Option<u32>,
    program: String,
}

impl Sweeps {
    pub fn read(form: &Form) -> Result<Self> {
        let written = field("written", &form.written, form::share)?.unwrap_or(1.0 / 3.0);
        Ok(Self { bytes: form.bytes()?, written, threads: form.threads()?, program: form.program()? })
    }
}

impl Workload for Sweeps {
    fn described(&self, _: &Host) -> String {
        format!("{} of arrays, {} written", prose::bytes(self.bytes), prose::percent(100.0 * self.written))
    }

    fn unit(&self) -> Option<&'static str> {
        Some("GB/s")
    }

    fn region(&self) -> &'static str {
        "arrays"
    }

    fn task(&self, units: f64) -> String {
        format!("make {}", prose::counted(units, "sweep"))
    }

    fn most_bytes(&self) -> f64 {
        self.bytes
    }

    fn candidates(&self, host: &Host) -> Vec<Candidate> {
        let program =
            Program { host, bytes: self.bytes, threads: self.threads, per: Per::Core, data: "the arrays" };
        let mut candidates = program.by_policy(host.sockets());
        candidates.push(program.untuned(
            "Threads run on all nodes, and the arrays end up on the node of the one thread that fills them.",
        ));
        if host.whole().memory.len() > 1 && host.nodes().len() > 1 {
            let summary = "Threads are pinned, and each fills the part of the arrays that it will use. That puts each part on its thread's node.";
            let split = program.split(Kind::Split, "Split by node", summary);
            candidates.push(split.needing(
                "arrays that are filled in a parallel loop, with the same static schedule as the loops that use them",
            ));
        }
        candidates
    }

    fn pace(&self, _: &Host, _: &Layout, case: Case) -> Option<Pace> {
        let lines = self.bytes / LINE_BYTES;
        let instructions = INSTRUCTIONS_PER_LINE * lines;
        let sweep =
            Pace::new(instructions, instructions * case.pick(1.0, 0.25, 3.0), lines, STREAMING_MISSES);
        Some(Pace { worth: self.bytes / 1e9, write_share: self.written, barriers: 1.0, ..sweep })
    }

    fn launch(&self, host: &Host, candidate: &Candidate) -> Launch {
        let knows_threads = host.knows_cpus || self.threads.is_some();
        let threads = knows_threads.then(|| format!("OMP_NUM_THREADS={} ", candidate.layout.threads()));
        let pinning = (candidate.kind != Kind::Untuned).then_some("OMP_PLACES=cores OMP_PROC_BIND=spread ");
        let program =
            format!("env {}{}{}", threads.unwrap_or_default(), pinning.unwrap_or_default(), self.program);
        let mut launch = Launch::of(host, candidate, 1, |_| program.clone());
        launch.try_line = Some(try_line(host, candidate, "", &program));
        if candidate.kind == Kind::Split {
            launch.note("Put `#pragma omp parallel for schedule(static)` on the loop that first writes each array. Do not touch the array before that loop: a `memset`, a `std::vector` or a read from a file puts every page on one node.");
            // First touch is this option already, so it is set against the next best.
            launch.try_line = Some(format!("numalab try --policy interleave --policy local -- {program}"));
        }
        launch
    }

    fn notes(&self, _: &Host) -> Vec<String> {
        let mut notes = vec!["Speed is how many bytes of the arrays the loops pass over each second. It assumes loops that compute little; others gain less.".to_owned()];
        notes.extend((self.bytes < BEYOND_CACHES_BYTES).then(|| "Arrays this small may stay in the caches, which the model leaves out. They would then be faster, and placement would matter less.".into()));
        notes
    }
}
