//! An option before it is judged, and the options that every workload has.

use super::host::{Domain, Host, Per};
use super::layout::{Crew, Layout};
use crate::advice::MARGIN_SHARE;
use numalab_tuning::{Change, Memory};

/// Pairs of weights to try: for each node beside CPUs, and for each node of the slow tier.
const WEIGHTS: [(usize, usize); 14] = [
    (20, 1),
    (12, 1),
    (9, 1),
    (7, 1),
    (5, 1),
    (4, 1),
    (3, 1),
    (2, 1),
    (3, 2),
    (1, 1),
    (2, 3),
    (1, 2),
    (1, 4),
    (1, 8),
];

/// From the least trouble to the most. Among equally fast options, the first wins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    OneSocket,
    OneNode,
    Interleaved,
    Untuned,
    Split,
    PerSocket,
    PerNode,
    SplitExperts,
    Copies,
    SocketWithCxl,
    WithCxl,
}

impl Kind {
    pub fn id(self) -> &'static str {
        match self {
            Self::OneSocket => "one-socket",
            Self::OneNode => "one-node",
            Self::Interleaved => "interleave",
            Self::Untuned => "untuned",
            Self::Split => "split",
            Self::PerSocket => "per-socket",
            Self::PerNode => "per-node",
            Self::SplitExperts => "split-experts",
            Self::Copies => "replicate",
            Self::SocketWithCxl => "socket-with-cxl",
            Self::WithCxl => "with-cxl",
        }
    }

    pub fn uses_cxl(self) -> bool {
        matches!(self, Self::SocketWithCxl | Self::WithCxl)
    }
}

/// Which assumptions to use. The two ends give a speed's range.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Case {
    Likely,
    Mild,
    Harsh,
}

impl Case {
    pub fn pick<T>(self, likely: T, mild: T, harsh: T) -> T {
        match self {
            Self::Likely => likely,
            Self::Mild => mild,
            Self::Harsh => harsh,
        }
    }
}

pub struct Candidate {
    pub kind: Kind,
    pub name: String,
    /// What it does, in a sentence.
    pub summary: String,
    pub layout: Layout,
    /// Where nothing fixes a page's node: the layouts at best and at worst.
    pub lucky: Option<Layout>,
    pub unlucky: Option<Layout>,
    /// How processes are started, each with how many of them. An untuned program has none.
    pub starts: Vec<(Change, u32)>,
    /// What it takes beyond its launch lines.
    pub needs: Option<String>,
}

impl Candidate {
    pub fn new(kind: Kind, name: &str, summary: String, layout: Layout) -> Self {
        let (lucky, unlucky, starts, needs) = Default::default();
        Self { kind, name: name.into(), summary, layout, lucky, unlucky, starts, needs }
    }

    pub fn started(self, threads: Option<Vec<usize>>, memory: Memory) -> Self {
        Self { starts: vec![(Change { threads, memory }, 1)], ..self }
    }

    pub fn needing(self, what: &str) -> Self {
        Self { needs: Some(what.into()), ..self }
    }

    pub fn layout_in(&self, case: Case) -> &Layout {
        case.pick(None, self.lucky.as_ref(), self.unlucky.as_ref()).unwrap_or(&self.layout)
    }
}

/// Keeps a process's threads and memory to the domain. Memory is preferred or interleaved, and never bound.
fn kept_to(domain: &Domain) -> Change {
    let memory = match domain.memory[..] {
        [only] => Memory::Gather(only),
        _ => Memory::Interleave(domain.memory.clone()),
    };
    Change { threads: Some(domain.nodes.clone()), memory }
}

/// A way to divide the host among several processes.
pub struct Division {
    kind: Kind,
    /// What each domain is.
    pub noun: &'static str,
    pub domains: Vec<Domain>,
}

impl Division {
    /// By its sockets and, if they differ, by its nodes.
    pub fn all(host: &Host) -> impl Iterator<Item = Self> {
        let (sockets, nodes) = (host.sockets(), host.nodes());
        let has_more_nodes = sockets.len() < nodes.len();
        let by_socket =
            has_more_nodes.then_some(Self { kind: Kind::PerSocket, noun: "socket", domains: sockets });
        let all = by_socket.into_iter().chain([Self { kind: Kind::PerNode, noun: "node", domains: nodes }]);
        all.filter(|division| host.can_divide_into(&division.domains))
    }

    /// `groups` are the domains that are used, each with its crew and its number of processes.
    pub fn candidate<'a>(
        &self,
        name: &str,
        summary: String,
        groups: impl Iterator<Item = (&'a Domain, Crew, u32)>,
    ) -> Candidate {
        let (crews, starts) = groups.map(|(domain, crew, count)| (crew, (kept_to(domain), count))).unzip();
        let layout = Layout { crews, is_one_program: false, must_not_spill: false };
        Candidate { starts, ..Candidate::new(self.kind, name, summary, layout) }
    }

    /// One such program in each domain.
    pub fn one_each(&self, each: &Program, summary: String) -> Candidate {
        let groups = self.domains.iter().map(|domain| (domain, each.crew(domain), 1));
        self.candidate(&format!("One instance for each {}", self.noun), summary, groups)
    }
}

/// One program on a host, as far as placing it goes.
pub struct Program<'a> {
    pub host: &'a Host,
    pub bytes: f64,
    pub threads: Option<u32>,
    pub per: Per,
    /// What it keeps in memory, such as `the weights`.
    pub data: &'static str,
}

impl Program<'_> {
    pub fn crew(&self, domain: &Domain) -> Crew {
        Crew::over(self.host.seats(&domain.nodes, self.threads, self.per), self.bytes, &domain.memory)
    }

    /// One thread fills the memory, so it lands on that thread's node until that is full.
    pub fn untuned(&self, summary: &str) -> Candidate {
        let (host, whole) = (self.host, self.host.whole());
        let anywhere = Crew { within: host.machine.memory_nodes().collect(), ..self.crew(&whole) };
        let first =
            Crew { spread: vec![(host.machine.nearest_memory(whole.nodes[0]), 1.0)], ..anywhere.clone() };
        let summary = match whole.memory.len() {
            1 => "Only one node has memory, and all threads use it.",
            _ => summary,
        };
        let untuned = Candidate::new(Kind::Untuned, "No tuning", summary.into(), Layout::of(first));
        Candidate { lucky: Some(Layout::of(anywhere)), ..untuned }
    }

    /// The one that has room, then the most bandwidth, then the most free memory.
    pub fn roomiest(&self, domains: Vec<Domain>) -> Option<Domain> {
        let merit = |domain: &Domain| {
            let free = self.host.free_in(&domain.memory);
            let is_own = domain.nodes.contains(&domain.memory[0]);
            // Measured bandwidths of like sockets differ a little, which should not decide.
            let bandwidth = libm::log2(self.host.gbps_of(&domain.memory)).round() as i32;
            (free * (1.0 - MARGIN_SHARE) >= self.bytes, is_own, bandwidth, free as u64)
        };
        domains.into_iter().rev().max_by_key(merit)
    }

    pub fn kept(&self, kind: Kind, name: &str, domain: &Domain) -> Candidate {
        let (threads, memory) = (self.host.named(&domain.nodes), self.host.named(&domain.memory));
        let summary = match domain.nodes == domain.memory {
            true => format!("Threads and {} stay on {threads}.", self.data),
            false => format!("Threads stay on {threads}, and {} on {memory}.", self.data),
        };
        Candidate {
            starts: vec![(kept_to(domain), 1)],
            ..Candidate::new(kind, name, summary, Layout::of(self.crew(domain)))
        }
    }

    /// Each node's threads work on the part that lies on that node.
    pub fn split(&self, kind: Kind, name: &str, summary: &str) -> Candidate {
        let layout = Layout::of(Crew { local_share: 1.0, ..self.crew(&self.host.whole()) });
        // A policy of its own also keeps automatic balancing away from the program.
        Candidate::new(kind, name, summary.into(), layout).started(None, Memory::Stay)
    }

    /// One socket among `sockets`, interleaving, and each pair of weights for a slow tier.
    pub fn by_policy(&self, sockets: Vec<Domain>) -> Vec<Candidate> {
        let (host, whole) = (self.host, self.host.whole());
        let mut candidates = Vec::new();
        if host.sockets().len() > 1 {
            let with_cxl =
                Vec::from_iter(sockets.iter().filter(|own| !host.slow_tier(own).is_empty()).cloned());
            candidates.extend(
                self.roomiest(sockets).map(|socket| self.kept(Kind::OneSocket, "One socket", &socket)),
            );
            if let Some(socket) = self.roomiest(with_cxl) {
                let name = "One socket, plus its CXL memory";
                candidates.extend(self.weighted(Kind::SocketWithCxl, name, &socket));
            }
        }
        if whole.memory.len() > 1 {
            let summary = format!(
                "Threads run on all nodes, and pages are spread evenly over {}.",
                host.named(&whole.memory)
            );
            let even =
                Candidate::new(Kind::Interleaved, "Interleaved", summary, Layout::of(self.crew(&whole)));
            candidates.push(even.started(None, Memory::Interleave(whole.memory.clone())));
        }
        candidates.extend(self.weighted(Kind::WithCxl, "Weighted interleave with CXL", &whole));
        candidates
    }

    fn weighted(&self, kind: Kind, name: &str, domain: &Domain) -> Vec<Candidate> {
        let (host, slow) = (self.host, self.host.slow_tier(domain));
        let with = |&(fast_weight, slow_weight): &(usize, usize)| {
            let fast = domain.memory.iter().map(|&node| (node, fast_weight));
            let mut weights = Vec::from_iter(fast.chain(slow.iter().map(|&node| (node, slow_weight))));
            weights.sort_unstable();
            let crew = Crew {
                spread: weights.iter().map(|&(node, weight)| (node, weight as f64)).collect(),
                within: weights.iter().map(|&(node, _)| node).collect(),
                ..self.crew(domain)
            };
            let summary = format!(
                "Pages are interleaved by weight: {fast_weight} for {}, and {slow_weight} for {}.",
                host.named(&domain.memory),
                host.named(&slow)
            );
            let threads = (kind == Kind::SocketWithCxl).then(|| domain.nodes.clone());
            Candidate::new(kind, name, summary, Layout { must_not_spill: true, ..Layout::of(crew) })
                .started(threads, Memory::Weighted(weights))
                .needing("Linux 6.9 or later, and interleave weights that apply to the whole host")
        };
        WEIGHTS.iter().filter(|_| !slow.is_empty()).map(with).collect()
    }
}
