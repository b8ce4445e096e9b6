//! What hardware counters show: which socket serves the traffic, through which channels, and how much of it is remote.

use super::{Case, DiagnosisKind, HostFinding, Level, Notes};
use numalab_base::{prose, ratio};
use numalab_model::machine::cpus::Cpu;
use numalab_readers::counter_log::{Counters, Meaning};
use numalab_readers::snapshot::ByNode;

/// Below this, in bytes a second, a socket is close to idle, and how its traffic is spread does not matter.
const BUSY_RATE: f64 = 5e9;
/// Traffic is nearly all local if the links carry less than this share of it.
const LOCAL_LINK_SHARE: f64 = 0.1;
/// Two sockets that ignore NUMA have half of their loads remote.
const HIGH_REMOTE_PCT: f64 = 40.0;
/// Fewer loads from memory each second cost under 1% of a CPU, wherever they go.
const FEW_LOADS_PER_S: f64 = 1e5;
/// Interleaved channels differ by a few percent.
const UNEVEN_FACTOR: f64 = 1.4;
/// The endings of the names of counts, local and remote.
const LOCAL_AND_REMOTE: [[&str; 2]; 4] = [
    ["local dram accesses", "remote dram accesses"],
    [".local_dram", ".remote_dram"],
    [".dram_io_near", ".dram_io_far"],
    [".mem_io_local", ".mem_io_remote"],
];

/// The share of the loads from memory that another node serves.
pub struct Remote {
    /// They differ where it is unknown whether the count of all loads includes the remote ones.
    pub least_pct: f64,
    pub most_pct: f64,
    loads: f64,
}

/// Bytes a second, by socket or node.
pub fn served(log: &Counters) -> ByNode<f64> {
    log.places()
        .into_iter()
        .filter_map(|place| Some((place?, log.mean_rate(&log.memory_bytes(place))?)))
        .collect()
}

/// Bytes a second between sockets.
pub fn crossing(log: &Counters) -> Option<f64> {
    let rates =
        |meaning| log.places().into_iter().filter_map(move |at| log.mean_rate(&log.summed(at, meaning)));
    let total = |meaning| rates(meaning).reduce(|a, b| a + b);
    total(Meaning::LinkIn).or_else(|| total(Meaning::LinkOut))
}

pub fn remote(log: &Counters) -> Option<Remote> {
    let total = |ending: &str| {
        let is_named = |name: &str| {
            name.split(':').next().unwrap_or_default().trim_end_matches('/').to_lowercase().ends_with(ending)
        };
        let alike = log.series.iter().filter(|((name, _), _)| is_named(name));
        alike.flat_map(|(_, series)| series.amounts.iter().flatten().copied()).reduce(|a, b| a + b)
    };
    let apart = LOCAL_AND_REMOTE.iter().find_map(|[local, remote]| total(local).zip(total(remote)));
    let (local, remote) = apart.or_else(|| total("node-loads").zip(total("node-load-misses")))?;
    let least_pct = ratio(100.0 * remote, local + remote)?;
    let most_pct = if apart.is_none() && remote < local { 100.0 * remote / local } else { least_pct };
    Some(Remote { least_pct, most_pct, loads: local + remote })
}

impl Remote {
    pub fn text(&self) -> String {
        match self.most_pct > self.least_pct {
            true => format!(
                "{:.0}% of the loads from memory are remote, if this CPU counts remote loads in `node-loads` too. If it does not, {:.0}% are.",
                self.most_pct, self.least_pct
            ),
            false => format!("{:.0}% of the loads from memory are remote.", self.least_pct),
        }
    }
}

/// Of several logs, the latest that tells each thing is judged.
pub(super) fn judge(case: &Case, notes: &mut Notes) {
    let logs = || case.evidence.logs.iter().rev();
    if let Some(log) = logs().find(|log| served(log).len() > 1) {
        notes.findings.extend(imbalance(case, log, logs().find_map(crossing)));
        notes.judged.push(format!("how the {}s share the traffic", log.place.to_lowercase()));
    }
    let by_channel = logs().find(|log| !channels(log).is_empty());
    notes.findings.extend(by_channel.and_then(|log| uneven_channels(case, log)));
    if let Some((log, remote)) = logs().find_map(|log| Some((log, remote(log)?))) {
        let is_few = ratio(remote.loads, log.spans_s.iter().flatten().sum())
            .is_some_and(|rate| rate < FEW_LOADS_PER_S);
        if remote.least_pct >= HIGH_REMOTE_PCT && !is_few {
            let text = format!(
                "{} A remote load takes longer than a local one. If the threads run on a different node from their memory, that can be fixed. If threads on several nodes share the memory, as in a database's buffer pool, it is normal.",
                remote.text()
            );
            let title = "Many loads go to another node";
            notes.add(DiagnosisKind::RemoteLoads, Level::Warning, Vec::new(), title, text);
        }
        notes.judged.push(match is_few {
            true => "the loads from memory (there are too few to cost time, local or remote)".into(),
            false => format!("the share of remote loads, at {:.0}%", remote.least_pct),
        });
    } else if let Some(event) =
        logs().find_map(uncounted).filter(|_| logs().all(|log| served(log).is_empty()))
    {
        let event = prose::excerpt(event);
        notes
            .unseen
            .push(format!("The event {event} was not counted. Most VMs and some CPUs have no such counter."));
    }
}

/// An event that would have told where traffic goes.
fn uncounted(log: &Counters) -> Option<&str> {
    let tells = |name: &str| {
        name.contains("node-load") || LOCAL_AND_REMOTE.as_flattened().iter().any(|own| name.contains(own))
    };
    let mut empty = log.series.iter().filter(|(_, series)| series.amounts.iter().all(Option::is_none));
    empty
        .find(|((name, _), series)| series.meaning != Meaning::Other || tells(name))
        .map(|((name, _), _)| name.as_str())
}

fn imbalance(case: &Case, log: &Counters, crossing: Option<f64>) -> Option<HostFinding> {
    let rates = served(log);
    let (&id, &most) = rates.iter().max_by(|a, b| a.1.total_cmp(b.1))?;
    let (all, place) = (rates.values().sum::<f64>(), log.place.to_lowercase());
    // Halfway from an even share to all of it.
    if most < BUSY_RATE || most / all < (1.0 + 1.0 / rates.len() as f64) / 2.0 {
        return None;
    }
    let seen = format!("Its memory serves {:.1} of the host's {:.1} GB/s.", most / 1e9, all / 1e9);
    let cause = "The usual cause is that one thread filled the memory, or read the files into the page cache. That puts all of it on the thread's own node.";
    let (level, text) = match crossing {
        Some(rate) if rate < LOCAL_LINK_SHARE * all => (
            Level::Note,
            format!(
                "{seen} Little traffic crosses between sockets, so the threads run there too, and the other sockets are idle."
            ),
        ),
        Some(rate) => (
            Level::Problem,
            format!(
                "{seen} {:.1} GB/s cross between sockets, so threads elsewhere use it too. {cause} Spread the memory over all nodes.",
                rate / 1e9
            ),
        ),
        None => (
            Level::Warning,
            format!(
                "{seen} That is fine if the program runs only there. If its threads are on every {place}, spread its memory too. {cause}"
            ),
        ),
    };
    let known = case.machine.iter().flat_map(|machine| &machine.nodes);
    let in_socket = known.filter(|node| place == "socket" && node.socket == id).map(|node| node.id);
    let nodes = Some(Vec::from_iter(in_socket)).filter(|nodes| !nodes.is_empty()).unwrap_or(vec![id]);
    let title = format!("{place} {id} carries {:.0}% of the memory traffic", 100.0 * most / all);
    let mut finding = HostFinding::new(DiagnosisKind::TrafficImbalance, level, nodes, &title, text);
    if level > Level::Note && !case.has_one_node() {
        finding.text += " Files that are cached already stay where they are.";
        // Counters do not say which program makes the traffic.
        let program = numalab_tuning::Invocation::default();
        finding.commands = vec![format!("numactl --interleave=all -- {}", program.line)];
        finding.confirm = Some(numalab_tuning::try_line(&["first-touch", "interleave"], &program));
    }
    Some(finding)
}

/// By socket, what each channel that is in use reads.
fn channels(log: &Counters) -> ByNode<Vec<f64>> {
    let mut sockets = ByNode::<Vec<f64>>::new();
    for ((_, socket), series) in
        log.series.iter().filter(|(_, series)| series.meaning == Meaning::ChannelRead)
    {
        socket.iter().for_each(|&id| {
            sockets.entry(id).or_default().extend(log.mean_rate(&series.amounts).filter(|&rate| rate > 0.0))
        });
    }
    sockets.retain(|_, rates| !rates.is_empty());
    sockets
}

fn uneven_channels(case: &Case, log: &Counters) -> Option<HostFinding> {
    let sockets = channels(log);
    let cpu = case.evidence.topology.as_ref().and_then(|topology| Cpu::named(topology.cpu.as_ref()?));
    let counted = sockets.values().map(Vec::len).max()?;
    let possible =
        cpu.and_then(|cpu| cpu.number("channels")).map_or(0, |(channels, _)| channels as usize).max(counted);
    let is_divided = case.evidence.nodes().len() > sockets.len();
    let (id, title, seen) = sockets.iter().find_map(|(&id, rates)| {
        let (least, most) = (rates.iter().copied().reduce(f64::min)?, rates.iter().copied().reduce(f64::max)?);
        if rates.len() < possible {
            let seen = format!("Its bandwidth is {:.0}% of what it could be.", 100.0 * rates.len() as f64 / possible as f64);
            return Some((id, format!("Socket {id} uses {} of {possible} memory channels", rates.len()), seen));
        }
        let seen = format!("The channels read between {:.1} and {:.1} GB/s, and the busiest one limits the socket. This is also seen when a socket is split into several nodes.", least / 1e9, most / 1e9);
        (!is_divided && most > UNEVEN_FACTOR * least && rates.iter().sum::<f64>() >= BUSY_RATE)
            .then(|| (id, format!("The memory channels of socket {id} carry unequal loads"), seen))
    })?;
    let text =
        format!("{seen} Put the same DIMMs in each of its {}.", prose::counted(possible as f64, "channel"));
    Some(HostFinding::new(DiagnosisKind::UnevenChannels, Level::Warning, vec![id], &title, text).inferred())
}
