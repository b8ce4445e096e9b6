//! What the kernel says of the whole host: the nodes' `meminfo`, two settings, and the OOM killer's messages.

use super::join::{Facts, shows_a_guest};
use super::split::{Part, plain};
use crate::evidence::{Kill, KillCause};
use crate::snapshot::{ByNode, NodeMemory};
use numalab_base::{Result, limits};
use numalab_model::machine::cpu_list;

/// `meminfo` counts huge pages without giving their size, which is nearly always this.
const USUAL_HUGE_BYTES: f64 = (2 << 20) as f64;

/// `Node 0 MemFree: 1234 kB`, as the node, the name and the bytes.
fn in_meminfo(line: &str) -> Option<(u32, &str, f64)> {
    let words =
        Vec::from_iter(line.rsplit_once("node ")?.1.split([' ', ':']).filter(|word| !word.is_empty()));
    let (node, name, unit) = match words[..] {
        [node, name, _, "kb"] => (node, name, 1024.0),
        [node, name, _] if name.starts_with("hugepages") => (node, name, USUAL_HUGE_BYTES),
        _ => return None,
    };
    Some((node.parse().ok()?, name, words[2].parse::<u64>().ok()? as f64 * unit))
}

/// `.../node0/hugepages/hugepages-2048kB/nr_hugepages:512`, in the same form.
fn in_pool(line: &str) -> Option<(u32, &str, f64)> {
    let (path, count) = line.rsplit_once(':')?;
    let [file, size, _, node] = Vec::from_iter(path.rsplit('/').take(4))[..] else { return None };
    let kib: u32 = size.strip_prefix("hugepages-")?.strip_suffix("kb")?.parse().ok()?;
    let name = match file {
        "nr_hugepages" => "hugepages_total",
        "free_hugepages" => "hugepages_free",
        _ => return None,
    };
    let bytes = f64::from(count.parse::<u32>().ok()?) * f64::from(kib) * 1024.0;
    Some((node.strip_prefix("node")?.parse().ok()?, name, bytes))
}

/// A figure that comes again starts a later snapshot.
pub fn node_memory(part: &Part, facts: &mut Facts) -> Result<()> {
    let (mut snapshots, mut pools) = (Vec::<ByNode<NodeMemory>>::new(), ByNode::<NodeMemory>::new());
    for line in part.text().lines().map(plain) {
        if let Some((node, name, bytes)) = in_pool(&line) {
            let pool = pools.entry(node).or_default().field(name);
            pool.into_iter().for_each(|sum| *sum = Some(sum.unwrap_or(0.0) + bytes));
        } else if let Some((node, name, bytes)) = in_meminfo(&line) {
            let is_known = |nodes: &mut ByNode<NodeMemory>| {
                nodes.get_mut(&node).and_then(|memory| *memory.field(name)?).is_some()
            };
            if snapshots.last_mut().is_none_or(is_known) {
                snapshots.push(ByNode::new());
                pools.clear();
            }
            let field = snapshots.last_mut().and_then(|nodes| nodes.entry(node).or_default().field(name));
            field.into_iter().for_each(|field| *field = Some(bytes));
        }
    }
    facts.told.memory.extend(snapshots.into_iter().filter(|nodes| nodes.len() <= limits::READ_NODES));
    facts.pools.extend(pools);
    Ok(())
}

pub fn cpu_name(part: &Part, facts: &mut Facts) -> Result<()> {
    let names = part.lines.iter().filter(|line| plain(line).starts_with("model name"));
    facts.cpu_names.extend(names.filter_map(|line| Some(line.split_once(':')?.1.to_owned())).next());
    facts.told.is_guest |= part.lines.iter().any(|line| shows_a_guest(line));
    Ok(())
}

pub fn messages(part: &Part, facts: &mut Facts) -> Result<()> {
    let (mut promised, mut page_bytes) = (None, USUAL_HUGE_BYTES);
    // An old kernel tells of one kill in several lines.
    let mut latest: Option<Kill> = None;
    for line in part.text().lines() {
        let after = |mark: &str| line.split_once(mark)?.1.split_whitespace().next();
        let mode = after("numa_balancing =").or(after("/numa_balancing:"));
        facts.told.balancing_mode = mode.and_then(|mode| mode.parse().ok()).or(facts.told.balancing_mode);
        let uptime = after("/proc/uptime:").and_then(|seconds| seconds.parse().ok());
        facts.told.uptime_s =
            uptime.filter(|&seconds| seconds > 0.0 && seconds < 1e10).or(facts.told.uptime_s);
        let count = |mark| after(mark)?.parse::<u32>().ok().map(f64::from);
        promised = count("HugePages_Rsvd:").or(promised);
        page_bytes = count("Hugepagesize:").map_or(page_bytes, |kib| 1024.0 * kib);
        if line.contains("invoked oom-killer") {
            facts.told.kills.extend(latest.take());
        }
        match (kill(line), &latest) {
            (Some(told), Some(_)) if told.cause == KillCause::Unnamed => {}
            (Some(told), _) => {
                facts.told.kills.extend(latest.replace(told).filter(|earlier| earlier.victim.is_some()))
            }
            (None, _) => {}
        }
        let ended = ["Kill process ", "Killed process "].iter().find_map(|mark| line.split_once(mark));
        let victim = ended.and_then(|(_, rest)| Some(rest.split_once('(')?.1.split_once(')')?.0));
        latest.iter_mut().for_each(|kill| kill.victim = kill.victim.take().or(victim.map(short)));
    }
    facts.told.kills.extend(latest);
    facts.told.promised_huge_bytes =
        promised.map_or(facts.told.promised_huge_bytes, |pages| pages * page_bytes);
    Ok(())
}

fn short(name: &str) -> String {
    name.trim().chars().take(32).collect()
}

/// Since Linux 5.0 one line names the constraint. Before, only the first line's mask of nodes shows a policy.
fn kill(line: &str) -> Option<Kill> {
    let nodes = |key: &str| {
        let list =
            line.split_once(key)?.1.split(|c: char| !c.is_ascii_digit() && c != '-' && c != ',').next()?;
        cpu_list::parse(list.trim_end_matches(',')).ok().filter(|nodes| !nodes.is_empty())
    };
    let has = |marks: &[&str]| marks.iter().any(|mark| line.contains(mark));
    let (cause, nodes) = if has(&["CONSTRAINT_CPUSET"]) {
        (KillCause::Cpuset, nodes("mems_allowed=")?)
    } else if has(&["CONSTRAINT_MEMORY_POLICY", "invoked oom-killer"]) {
        (KillCause::Policy, nodes("nodemask=")?)
    } else if has(&["CONSTRAINT_MEMCG", "cgroup out of memory"]) {
        (KillCause::CgroupLimit, Vec::new())
    } else if has(&["CONSTRAINT_NONE"]) {
        (KillCause::WholeHost, Vec::new())
    } else {
        (KillCause::Unnamed, nodes("mems_allowed=").filter(|_| has(&[" cpuset="]))?)
    };
    let victim = line.split_once("task=").and_then(|(_, rest)| rest.split(',').next());
    let stamp = line.split_once('[').and_then(|(_, rest)| rest.split_once(']')?.0.trim().parse().ok());
    Some(Kill { nodes, victim: victim.map(short), cause, time_s: stamp })
}
