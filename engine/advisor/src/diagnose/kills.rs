//! Processes that the kernel has ended for want of memory, and whether a binding was the cause.

use super::memory::gentler_start;
use super::{Case, DiagnosisKind, HostFinding, Level, Notes};
use numalab_base::prose;
use numalab_readers::evidence::{Kill, KillCause};
use numalab_tuning::Invocation;

/// An older kill may have been dealt with.
const RECENT_S: f64 = 86_400.0;

/// The latest kill under a binding is told, or else the latest of any kind.
pub fn judge(case: &Case, notes: &mut Notes) {
    let kills = || case.evidence.kills.iter().rev().map(|kill| (kill, cause(case, kill)));
    let bound = kills().find(|(_, cause)| matches!(cause, KillCause::Policy | KillCause::Cpuset));
    let Some((kill, cause)) = bound.or(kills().next()) else { return };
    let age_s =
        case.evidence.uptime_s.zip(kill.time_s).map(|(now, then)| now - then).filter(|&age_s| age_s >= 0.0);
    let when = age_s.map_or(String::new(), |age_s| {
        format!(" within the last {}", prose::counted((age_s / 3600.0).ceil().max(2.0), "hour"))
    });
    let ended = format!("The OOM killer ended {}{when}.", kill.victim.as_deref().unwrap_or("a process"));
    let (is_old, nodes) = (age_s > Some(RECENT_S), prose::nodes(&kill.nodes));
    let unbound = |title: &str, why: &str| {
        HostFinding::new(DiagnosisKind::OutOfMemory, Level::Note, Vec::new(), title, format!("{ended} {why}"))
    };
    let under_bind = |holder: &str, remedy: &str| {
        let text = format!(
            "{ended} {holder} limited its memory to {nodes}, where none was left. It could not use other nodes, even if they had free memory.{} {remedy}",
            case.room_elsewhere(&kill.nodes)
        );
        let level = if is_old { Level::Note } else { Level::Problem };
        let title = format!("Memory ran out on {nodes}, not on the whole host");
        HostFinding::new(DiagnosisKind::OutOfMemoryUnderBind, level, kill.nodes.clone(), &title, text)
    };
    notes.findings.push(match cause {
        KillCause::Policy => {
            let remedy = "Start the program with a policy that can fall back to other nodes.";
            under_bind("A strict binding", remedy).with_commands([gentler_start(&kill.nodes, &Invocation::default())])
        }
        KillCause::Cpuset => {
            under_bind("A cpuset", "Add nodes to its `cpuset.mems`, or make it use less memory.")
        }
        _ if is_old => return,
        KillCause::CgroupLimit => unbound(
            "A cgroup reached its memory limit",
            "Placement did not cause this. Raise the limit of the container or unit, or make it use less memory.",
        ),
        KillCause::WholeHost => unbound(
            "The whole host ran out of memory",
            "The process was free to use every node, so placement cannot help.",
        ),
        KillCause::Unnamed => {
            notes
                .unseen
                .push(format!("{ended} It was allowed to use {nodes}. The output does not show whether the host has more nodes."));
            return;
        }
    });
}

/// Some old kernels list nodes for every kill, so a list of all of them is no binding.
fn cause(case: &Case, kill: &Kill) -> KillCause {
    let has_all = case.memory.iter().all(|(id, node)| node.total == Some(0.0) || kill.nodes.contains(id));
    match kill.cause {
        KillCause::Policy | KillCause::Unnamed if has_all && case.evidence.lists_every_node => {
            KillCause::WholeHost
        }
        KillCause::Unnamed if !has_all || !kill.nodes.contains(&0) => KillCause::Cpuset,
        told => told,
    }
}
