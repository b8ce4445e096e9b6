//! The same host in its other mode: with each socket divided into nodes (NPS, SNC), or made one node again.

use super::host::{Host, Per};
use super::layout::{Crew, Layout};
use numalab_model::machine::cpus::Cpu;
use numalab_model::machine::origin::Origin;
use numalab_model::machine::spec::{GIB, MachineSpec, NodeSpec};
use numalab_model::machine::{Machine, cpu_list};

/// In a divided socket, another node's memory is this share of the local latency further than a node's own.
const NEAR_EXTRA: f64 = 0.1;
const NEAR_DISTANCE: u32 = 12;

pub struct Mode {
    /// Such as NPS4.
    pub name: String,
    pub host: Host,
    /// Whether this mode has more nodes than the host's present one.
    pub is_divided: bool,
    /// By node of the undivided mode: the nodes that it is in the divided one.
    parts: Vec<Vec<usize>>,
}

/// A node of the new mode: one of so many equal pieces of these old nodes.
struct Piece {
    old: Vec<usize>,
    at: usize,
    of: usize,
}

impl Mode {
    /// None for a CPU without such modes, or a host whose nodes do not all have memory.
    pub fn other(host: &Host) -> Option<Self> {
        let (machine, sockets) = (&host.machine, host.sockets());
        let cpu = Cpu::named(machine.spec.cpu.as_deref()?)?;
        let most = cpu.number("divided_nodes").map(|(nodes, _)| nodes as usize).filter(|&nodes| nodes > 1)?;
        let is_divided = sockets.iter().all(|socket| socket.nodes.len() == 1);
        let can_change = |nodes: &[usize]| match is_divided {
            true => host.cpus_in(nodes, Per::Core) as usize >= 2 * most,
            false => nodes.len() > 1,
        };
        if !sockets.iter().all(|socket| socket.nodes == socket.memory && can_change(&socket.nodes)) {
            return None;
        }
        let of = if is_divided { most } else { 1 };
        let hosts =
            sockets.iter().flat_map(|socket| (0..of).map(|at| Piece { old: socket.nodes.clone(), at, of }));
        let others = (0..machine.nodes.len()).filter(|&node| machine.nodes[node].cpus.is_empty());
        let pieces = Vec::from_iter(hosts.chain(others.map(|node| Piece { old: vec![node], at: 0, of: 1 })));
        let parts = match is_divided {
            true => Vec::from_iter(
                (0..machine.nodes.len())
                    .map(|old| (0..pieces.len()).filter(|&new| pieces[new].old == [old]).collect()),
            ),
            false => pieces.iter().map(|piece| piece.old.clone()).collect(),
        };
        let name = match (cpu.family().starts_with("EPYC"), is_divided) {
            (true, _) => format!("NPS{of}"),
            (false, true) => format!("SNC{of}"),
            (false, false) => "SNC off".into(),
        };
        let spec = Some(rebuilt(host, &pieces, &name))
            .filter(|_| pieces.len() <= numalab_base::limits::SIMULATED_NODES)?;
        Some(Self { name, host: host.with_machine(Machine::new(spec).ok()?), is_divided, parts })
    }

    /// A layout of the undivided mode on the divided machine. There, a socket's nodes take its pages in turn, as the
    /// hardware does in a socket that is one node.
    pub fn on_divided(&self, undivided: &Host, divided: &Host, layout: &Layout) -> Layout {
        let in_parts = |(node, share): (usize, f64)| {
            self.parts[node].iter().map(move |&part| (part, share / self.parts[node].len() as f64))
        };
        let crews = layout.crews.iter().flat_map(|crew| {
            crew.seats.iter().enumerate().map(move |(seat, &(node, threads))| {
                let mut shares = vec![0.0; divided.machine.nodes.len()];
                let own = (undivided.machine.nearest_memory(node), crew.local_share);
                crew.spread_shares()
                    .chain([own])
                    .flat_map(in_parts)
                    .for_each(|(part, share)| shares[part] += share);
                Crew {
                    seats: divided.seats(&self.parts[node], Some(threads), Per::Cpu),
                    bytes: crew.bytes * crew.share_of(seat),
                    local_share: 0.0,
                    spread: shares.into_iter().enumerate().filter(|(_, share)| *share > 0.0).collect(),
                    within: crew.within.iter().flat_map(|&node| self.parts[node].clone()).collect(),
                }
            })
        });
        Layout { crews: crews.collect(), ..*layout }
    }
}

/// A socket keeps its cores, memory, bandwidth, links and mean latency.
fn rebuilt(host: &Host, pieces: &[Piece], mode: &str) -> MachineSpec {
    let machine = &host.machine;
    let mut spec = machine.spec.clone();
    spec.name = format!("{}, set to {mode}", spec.name);
    spec.nodes = pieces.iter().enumerate().map(|(id, piece)| node_of(host, piece, id as u32)).collect();
    spec.latencies_ns = Some(table(pieces, |from, home, is_own| {
        let pairs =
            from.old.iter().flat_map(|&from| home.old.iter().map(move |&home| machine.idle_ns(from, home)));
        let mean_ns = pairs.sum::<f64>() / (from.old.len() * home.old.len()) as f64;
        let extra = f64::from(u8::from(!is_own)) - (1.0 - 1.0 / from.of as f64);
        (mean_ns * if from.old == home.old { 1.0 + NEAR_EXTRA * extra } else { 1.0 }).round()
    }));
    spec.distances = Some(table(pieces, |from, home, is_own| match from.old == home.old {
        true if !is_own => NEAR_DISTANCE,
        _ => machine.distances[from.old[0]][home.old[0]],
    }));
    for device in &mut spec.devices {
        let old = device.node.and_then(|id| machine.index_of(id).ok());
        device.node = old
            .and_then(|old| pieces.iter().position(|piece| piece.old.contains(&old)))
            .map(|new| new as u32);
    }
    spec.links.clear();
    let between =
        machine.links.iter().enumerate().filter(|(_, link)| machine.crosses_sockets(link.from, link.to));
    if let Some((at, link)) = between.max_by(|a, b| a.1.bandwidth_gbps.total_cmp(&b.1.bandwidth_gbps)) {
        spec.interconnect.bandwidth_gbps = link.bandwidth_gbps;
        spec.set_origin("interconnect.bandwidth_gbps", machine.link_origins(at).bandwidth);
    }
    spec.memory.directory = Some(machine.has_directory);
    spec.set_origin("memory.directory", machine.spec.origin("memory.directory"));
    spec.set_origin("nodes.bandwidth_gbps", host.bandwidth_origin());
    spec.set_origin("latencies_ns", Origin::Assumed);
    spec
}

fn table<T>(pieces: &[Piece], entry: impl Fn(&Piece, &Piece, bool) -> T) -> Vec<Vec<T>> {
    let all = 0..pieces.len();
    all.clone()
        .map(|from| all.clone().map(|to| entry(&pieces[from], &pieces[to], from == to)).collect())
        .collect()
}

fn node_of(host: &Host, piece: &Piece, id: u32) -> NodeSpec {
    let (old, of) = (Vec::from_iter(piece.old.iter().map(|&node| &host.machine.nodes[node])), piece.of);
    let mut all = Vec::from_iter(old.iter().flat_map(|node| node.cpus.iter().copied()));
    all.sort_unstable();
    // A core's two CPUs stay together.
    let siblings = all.chunks((all.len() / if host.has_hyperthreads { 2 } else { 1 }).max(1));
    let own = siblings.flat_map(|cpus| &cpus[cpus.len() * piece.at / of..cpus.len() * (piece.at + 1) / of]);
    NodeSpec {
        id,
        cpus: cpu_list::format(&Vec::from_iter(own.copied())),
        memory_gib: host.size_of(&piece.old) / GIB / of as f64,
        free_gib: Some(host.free_in(&piece.old) / GIB / of as f64),
        socket: Some(old[0].socket),
        server: Some(old[0].server),
        bandwidth_gbps: Some(host.gbps_of(&piece.old) / of as f64),
        ..NodeSpec::default()
    }
}
