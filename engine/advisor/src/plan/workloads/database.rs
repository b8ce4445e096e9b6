//! A database: workers that look rows up anywhere in one shared pool, and take the same locks.

use super::Workload;
use crate::plan::candidate::{Candidate, Case, Division, Kind, Program};
use crate::plan::form::Form;
use crate::plan::host::{Host, Per};
use crate::plan::launch::{Launch, recipes, try_line};
use crate::plan::layout::Layout;
use crate::plan::speed::Pace;
use numalab_base::{Result, prose};
use numalab_model::workload::spec::Order;
use numalab_tuning::Launcher;

/// For a connection's own buffers.
const WORKER_BYTES: f64 = 8.0 * 1024.0 * 1024.0;
const INSTRUCTIONS: f64 = 1e9;

pub struct Database {
    pool_bytes: f64,
    workers: Option<u32>,
    program: String,
}

impl Database {
    pub fn read(form: &Form) -> Result<Self> {
        Ok(Self { pool_bytes: form.bytes()?, workers: form.threads()?, program: form.program()? })
    }

    fn workers(&self, host: &Host) -> u32 {
        self.workers.unwrap_or(host.machine.cpu_count() as u32)
    }

    fn shards(&self, whole: &Program, division: Division) -> Candidate {
        let (count, noun) = (division.domains.len() as u32, division.noun);
        let (bytes, threads) = (whole.bytes / f64::from(count), whole.threads.map(|all| all / count));
        let pool = prose::bytes(self.pool_bytes / f64::from(count));
        let summary = format!(
            "The data is divided among {count} servers. Each has its own {noun}, a buffer pool of {pool}, and its own locks."
        );
        division
            .one_each(&Program { bytes, threads, ..*whole }, summary)
            .needing("data that can be divided among several servers")
    }
}

/// A server's work: it computes much, and misses at random. The likely case loses 7% on remote memory, as PostgreSQL
/// did in a public run.
pub fn serving(case: Case) -> Pace {
    let misses = INSTRUCTIONS * case.pick(2.0, 0.5, 10.0) / 1e3;
    Pace { write_share: 0.15, order: Order::Random, ..Pace::new(INSTRUCTIONS, INSTRUCTIONS, misses, 3.0) }
}

impl Workload for Database {
    fn described(&self, host: &Host) -> String {
        let workers = prose::counted(self.workers(host).into(), "worker");
        format!("A buffer pool of {}, {workers}", prose::bytes(self.pool_bytes))
    }

    fn region(&self) -> &'static str {
        "pool"
    }

    fn most_bytes(&self) -> f64 {
        self.pool_bytes + f64::from(self.workers.unwrap_or(1024)) * WORKER_BYTES
    }

    fn candidates(&self, host: &Host) -> Vec<Candidate> {
        let workers = self.workers(host);
        let bytes = self.pool_bytes + f64::from(workers) * WORKER_BYTES;
        let program = Program { host, bytes, threads: Some(workers), per: Per::Cpu, data: "the buffer pool" };
        let mut candidates = program.by_policy(host.sockets());
        candidates.push(program.untuned(
            "Workers run on all nodes, and the buffer pool ends up on the node of the thread that fills it.",
        ));
        if host.nodes().len() > host.sockets().len() {
            candidates.extend(
                program.roomiest(host.nodes()).map(|node| program.kept(Kind::OneNode, "One node", &node)),
            );
        }
        let divisions = Division::all(host).filter(|own| own.domains.len() as u32 <= workers);
        candidates.extend(divisions.map(|division| self.shards(&program, division)));
        candidates.iter_mut().for_each(|candidate| candidate.layout.must_not_spill = true);
        candidates
    }

    /// In the harsh case a few hot locks set the pace, which can make two sockets slower than one.
    fn pace(&self, _: &Host, _: &Layout, case: Case) -> Option<Pace> {
        let (shared_writes_pki, shared_lines) = case.pick((0.3, 256), (0.0, 256), (1.0, 2));
        Some(Pace { shared_writes_pki, shared_lines, ..serving(case) })
    }

    fn launch(&self, host: &Host, candidate: &Candidate) -> Launch {
        let mut launch = Launch::of(host, candidate, 1, |_| self.program.clone());
        match &candidate.starts[..] {
            [] => {}
            [(change, _)] => {
                launch.recipes = recipes(host, change);
                launch
                    .recipes
                    .retain(|recipe| matches!(recipe.launcher, Launcher::Systemd | Launcher::Container));
                launch.note("Stop the server, and start it again with this command. Data files that are already in the page cache stay on their nodes.");
            }
            _ => launch
                .note("Give each server its own port, its own data folder and its share of the buffer pool."),
        }
        if candidate.kind == Kind::Interleaved {
            launch.note("In MySQL, `innodb_numa_interleave=ON` does the same for the buffer pool alone.");
        }
        launch.note("For `numalab try`, write a script `bench.sh` that starts the server as its child, runs a fixed load and stops the server. Use a copy of the data.");
        launch.try_line = Some(try_line(host, candidate, "", "./bench.sh"));
        launch
    }

    fn notes(&self, _: &Host) -> Vec<String> {
        vec!["Speeds assume that all workers are busy, and that their data is in the buffer pool. The range covers databases from one that hardly waits for memory to one that is limited by a few locks.".into()]
    }
}
