//! A language model that generates tokens. For each token the threads read the active weights once, a matrix at a
//! time, and meet at a barrier after each.

use super::{Workload, llama};
use crate::advice::nearest_memories;
use crate::plan::candidate::{Candidate, Case, Division, Kind, Program};
use crate::plan::form::{self, Form, field};
use crate::plan::host::{Domain, Host, Per};
use crate::plan::launch::Launch;
use crate::plan::layout::{Crew, Layout};
use crate::plan::speed::{Pace, STREAMING_MISSES};
use numalab_base::{Problem, Result, prose};
use numalab_model::machine::LINE_BYTES;
use numalab_model::traffic::teamwork::transfer_times_by_node;
use numalab_tuning::Memory;

/// Cycles to unpack a line of quantised weights, and to multiply it for one token.
const UNPACK_CYCLES: f64 = 6.0;
const MULTIPLY_CYCLES: f64 = 6.0;
/// About this many operations of a layer end in a barrier.
const BARRIERS_PER_LAYER: f64 = 13.0;
/// The keys and values of 4,096 tokens, at 4 KiB for each.
const CONTEXT_BYTES_PER_LAYER: f64 = 4096.0 * 4096.0;
/// What a GPU reads in a nanosecond, and what it costs to pass a layer to it and back.
const GPU_GBPS: f64 = 500.0;
const HANDOVER_NS: f64 = 100_000.0;
/// What a program needs on the host when GPUs hold all its weights.
const FEEDER_BYTES: f64 = 2e9;
/// Of the pages that land by chance, the loading thread's node gets this many for each that another node gets. The
/// one public run with counters read 35 GB/s from one socket and 23 from the other.
const LOADER_WEIGHT: f64 = 1.5;
/// llama.cpp looks for nodes from 0 upwards, and for no more than these.
const MOST_DISTRIBUTED_NODES: usize = 8;

pub struct Llm {
    bytes: f64,
    active: f64,
    pub(super) users: u32,
    /// The weights that GPUs hold.
    pub(super) gpu_bytes: f64,
    gpu_ms: Option<f64>,
    pub(super) threads: Option<u32>,
    pub(super) model: String,
}

impl Llm {
    pub fn read(form: &Form) -> Result<Self> {
        let bytes = form.bytes()?;
        let active = field("active", &form.active, form::share)?.unwrap_or(1.0);
        if active < 0.001 {
            return Err(Problem::at_key("active", "the active share must be at least 0.1%"));
        }
        form::one_line("model", &form.model)?;
        Ok(Self {
            bytes,
            active,
            users: field("users", &form.users, |text| form::count(text, 4096))?.unwrap_or(1),
            gpu_bytes: field("gpu", &form.gpu, form::size)?.map_or(0.0, |held| held.min(bytes)),
            gpu_ms: field("gpu_ms", &form.gpu_ms, form::milliseconds)?,
            threads: form.threads()?,
            model: if form.model.trim().is_empty() { "model.gguf".into() } else { form.model.clone() },
        })
    }

    pub(super) fn has_experts(&self) -> bool {
        self.active < 1.0
    }

    pub(super) fn host_bytes(&self) -> f64 {
        self.bytes - self.gpu_bytes
    }

    /// Depth grows with the cube root of size: 32 layers at 5 GB, and 80 at 75 GB.
    fn layers(&self) -> f64 {
        32.0 * libm::cbrt(self.bytes * self.active / 5e9)
    }

    /// Of the busiest of so many servers.
    pub(super) fn users_each(&self, servers: usize) -> u32 {
        self.users.div_ceil(servers as u32)
    }

    fn program<'a>(&self, host: &'a Host, users: u32) -> Program<'a> {
        let bytes = self.host_bytes() + f64::from(users) * self.layers() * CONTEXT_BYTES_PER_LAYER;
        Program { host, bytes, threads: self.threads, per: Per::Core, data: "the weights" }
    }

    /// The GPUs hold first what every token uses, which in a mixture is about as large as its active experts.
    fn gpu_ns(&self, case: Case) -> f64 {
        let always = self.gpu_bytes.min(self.bytes * self.active);
        let read = always + (self.gpu_bytes - always) * self.active;
        let assumed = if self.gpu_bytes > 0.0 { read / GPU_GBPS + self.layers() * HANDOVER_NS } else { 0.0 };
        self.gpu_ms.map_or(assumed * case.pick(1.0, 0.4, 2.5), |ms| 1e6 * ms)
    }

    /// When GPUs hold everything, all that matters is to feed them from their own nodes.
    fn feeders(&self, host: &Host) -> Vec<Candidate> {
        let program = Program { bytes: FEEDER_BYTES, data: "their buffers", ..self.program(host, 1) };
        let reason =
            "The GPUs hold all the weights, so they set the speed. numalab does not model GPU speed.";
        let mut candidates = vec![Candidate { summary: reason.into(), lucky: None, ..program.untuned("") }];
        let nodes = host.gpu_nodes();
        if !nodes.is_empty() && nodes.len() < host.nodes().len() {
            let memory = nearest_memories(&host.machine, &nodes);
            let beside = program.kept(Kind::OneSocket, "On the GPUs' nodes", &Domain { nodes, memory });
            candidates.push(Candidate { summary: format!("{} {reason}", beside.summary), ..beside });
        }
        candidates
    }

    /// A page of the file lands with the thread that reads it first, which need not be the one that reads it for each
    /// token. Public runs show both ends: nearly all reads local, and no more than by chance.
    fn distributed(program: &Program) -> Candidate {
        let summary = "Each node's threads read their own rows of every matrix. A first run puts most of those rows in that node's page cache.";
        let mut ideal = program.split(Kind::Split, "Split by node", summary);
        ideal.layout.crews[0].spread[0].1 = LOADER_WEIGHT;
        let [likely, lucky, unlucky] = [0.5, 1.0, 0.0].map(|share| ideal.layout.with_local_share(share));
        Candidate { layout: likely, lucky: Some(lucky), unlucky: Some(unlucky), ..ideal }
    }

    fn copies(program: &Program) -> Candidate {
        let seats = program.crew(&program.host.whole()).seats.into_iter();
        let crews = seats.map(|seat| Crew::over(vec![seat], program.bytes, &[seat.0])).collect();
        let summary = "Every node holds all the weights, and its threads read only that copy.".into();
        let layout = Layout { crews, is_one_program: true, must_not_spill: false };
        Candidate::new(Kind::Copies, "A copy on each node", summary, layout)
            .started(None, Memory::Stay)
            .needing("a build that copies the weights to each node, which stock llama.cpp does not do")
    }

    fn servers(&self, host: &Host, mut division: Division) -> Candidate {
        division.domains.truncate(self.users as usize);
        let (count, noun) = (division.domains.len(), division.noun);
        let threads = self.threads.map(|threads| threads.div_ceil(count as u32));
        let summary = format!(
            "The users are divided among {count} servers. Each has its own {noun}, and its own copy of the weights."
        );
        division.one_each(&Program { threads, ..self.program(host, self.users_each(count)) }, summary)
    }
}

/// Models are listed in GB, and so is bandwidth.
fn gigabytes(bytes: f64) -> String {
    let decimals = if bytes < 1e9 { 3 } else { 1 };
    format!("{} GB", format!("{:.decimals$}", bytes / 1e9).trim_end_matches('0').trim_end_matches('.'))
}

/// Each thread in turn takes the barrier's counter from another's cache.
fn barrier_ns(host: &Host, crews: &[Crew]) -> f64 {
    let mut threads = vec![0.0; host.machine.nodes.len()];
    crews.iter().flat_map(|crew| &crew.seats).for_each(|&(node, count)| threads[node] += f64::from(count));
    if threads.iter().sum::<f64>() < 2.0 {
        return 0.0;
    }
    transfer_times_by_node(&host.machine, &threads).iter().zip(&threads).map(|(ns, count)| ns * count).sum()
}

impl Workload for Llm {
    fn described(&self, _: &Host) -> String {
        let mut facts = vec![format!("{} of weights", gigabytes(self.bytes))];
        facts.extend(self.has_experts().then(|| format!("{} active", prose::percent(100.0 * self.active))));
        facts.extend((self.gpu_bytes > 0.0).then(|| format!("{} on GPUs", gigabytes(self.gpu_bytes))));
        facts.push(prose::counted(self.users.into(), "user"));
        facts.join(", ")
    }

    fn unit(&self) -> Option<&'static str> {
        Some("tokens/s")
    }

    fn region(&self) -> &'static str {
        "weights"
    }

    fn task(&self, units: f64) -> String {
        let whom = if self.users > 1 { " for each user" } else { "" };
        format!("write {}{whom}", prose::counted(units, "token"))
    }

    fn most_bytes(&self) -> f64 {
        self.bytes + f64::from(self.users) * self.layers() * CONTEXT_BYTES_PER_LAYER
    }

    fn candidates(&self, host: &Host) -> Vec<Candidate> {
        if self.host_bytes() == 0.0 {
            return self.feeders(host);
        }
        let (program, nodes, gpus) = (self.program(host, self.users), host.nodes(), host.gpu_nodes());
        let mut sockets = host.sockets();
        if self.gpu_bytes > 0.0 && !gpus.is_empty() {
            sockets.retain(|socket| socket.nodes.iter().any(|node| gpus.contains(node)));
        }
        let mut candidates = program.by_policy(sockets);
        candidates.push(program.untuned(
            "Threads run on all nodes, and the model's file stays cached on the node that first read it.",
        ));
        let ids = host.machine.ids(host.machine.cpu_nodes());
        let is_from_zero = ids.iter().copied().eq(0..ids.len() as u32);
        if host.whole().memory.len() > 1 && is_from_zero && (2..=MOST_DISTRIBUTED_NODES).contains(&ids.len())
        {
            candidates.push(Self::distributed(&program));
        }
        if host.can_divide_into(&nodes) {
            candidates.push(Self::copies(&program));
            if self.gpu_bytes > 0.0 && self.has_experts() {
                let summary = "Every expert is cut into one part for each node, and each node's threads read only their part.";
                let split = program.split(Kind::SplitExperts, "Experts split by node", summary);
                candidates.push(split.needing("KTransformers in place of llama.cpp"));
            }
        }
        // Each server would need its own share of the GPUs' memory.
        if self.users > 1 && self.gpu_bytes == 0.0 {
            candidates.extend(Division::all(host).map(|division| self.servers(host, division)));
        }
        candidates
    }

    /// A unit is one token for every user. A server reads a weight once for all the tokens that need it.
    fn pace(&self, host: &Host, layout: &Layout, case: Case) -> Option<Pace> {
        let lines = Some(self.host_bytes() / LINE_BYTES).filter(|&lines| lines > 0.0)?;
        let servers = if layout.is_one_program { 1 } else { layout.crews.len() };
        let batch = f64::from(self.users_each(servers));
        let misses = servers as f64 * lines * (1.0 - libm::pow(1.0 - self.active, batch));
        let products = servers as f64 * lines * self.active * batch;
        let cycles = (UNPACK_CYCLES * misses + MULTIPLY_CYCLES * products) * case.pick(1.0, 0.5, 2.5);
        let instructions = (UNPACK_CYCLES + MULTIPLY_CYCLES) * lines * self.active * f64::from(self.users);
        // A mixture has a part of every layer on the host, and a dense model some whole layers.
        let is_mixed = self.has_experts() && self.gpu_bytes > 0.0;
        let layers = self.layers() * if is_mixed { 0.5 } else { self.host_bytes() / self.bytes };
        let barriers = (BARRIERS_PER_LAYER * layers).max(1.0);
        let team = &layout.crews[..if layout.is_one_program { layout.crews.len() } else { 1 }];
        Some(Pace {
            barriers,
            waiting_ns: barriers * barrier_ns(host, team) * case.pick(1.0, 0.3, 1.5),
            gpu_ns: self.gpu_ns(case),
            ..Pace::new(instructions, cycles, misses, STREAMING_MISSES)
        })
    }

    fn launch(&self, host: &Host, candidate: &Candidate) -> Launch {
        llama::launch(self, host, candidate)
    }

    fn notes(&self, host: &Host) -> Vec<String> {
        let mut notes = Vec::new();
        if self.host_bytes() > 0.0 {
            let each = if self.users > 1 {
                format!(" Each of the {} users gets that speed, all at once.", self.users)
            } else {
                String::new()
            };
            let read = gigabytes(self.host_bytes() * self.active);
            notes.push(format!("Each token reads {read} from the host's memory. Speeds are for generating tokens after a short prompt.{each}"));
        }
        match (self.gpu_bytes > 0.0, host.gpu_nodes().is_empty()) {
            (true, true) => notes.push("The GPUs' nodes are unknown. To keep the threads on those nodes, add the output of `nvidia-smi topo -m`.".into()),
            (false, false) => notes.push("This plan does not use the host's GPUs. To include them, say how much of the weights they hold.".into()),
            _ => {}
        }
        if self.gpu_bytes > 0.0 && self.host_bytes() > 0.0 && self.gpu_ms.is_none() {
            let time = prose::duration(self.gpu_ns(Case::Likely) / 1e9);
            notes.push(format!("The GPUs are assumed to add {time} to each token."));
        }
        notes
    }
}
