//! Whether each program's memory is where its threads are, and whether a binding does what it should.

use super::{Case, DiagnosisKind, HostFinding, Level, Notes, pasted};
use crate::advice::program::{EVEN_FACTOR, Judgement, LEAST_BYTES, Program, Trouble, major, pinned_to};
use crate::advice::{Obstacle, Room};
use itertools::Itertools;
use numalab_base::prose;
use numalab_model::machine::Machine;
use numalab_readers::evidence::Launch;
use numalab_readers::snapshot::{ByNode, Kinds, add, total};
use numalab_tuning::{Invocation, Mode, Placement, page_cache};

/// Of a bound program's own memory, so much may be elsewhere: `numactl` itself touches a little before it binds.
const STRAY_SHARE: f64 = 0.02;
/// `numastat` does not tell libraries from a program's own memory. They seldom take more than this.
const LIBRARIES_BYTES: u64 = 128 << 20;
/// A cached file of this size on the wrong node is worth reading again.
const LARGE_FILE_BYTES: u64 = 256 << 20;

pub fn judge(case: &Case, programs: &mut [Program], notes: &mut Notes) {
    if case.has_one_node() {
        return;
    }
    if let Some(machine) = case.machine_with_cpus() {
        judge_distance(case, machine, programs, notes);
        let mut launches = case.evidence.launches.iter().rev();
        notes.findings.extend(launches.find_map(|launch| launched_apart(machine, launch)));
    }
    for program in programs.iter() {
        let holds = binding(case, program);
        if holds.is_none() && program.trouble.is_none() {
            ask_about(case, program, notes);
        }
        notes.findings.extend(holds);
    }
    let judged = programs.iter().filter(|own| !own.cpus.is_empty() && !own.memory.is_empty());
    match &Vec::from_iter(judged)[..] {
        [] => {}
        [only] => notes.judged.push(format!("the placement of {}", only.name)),
        all => notes.judged.push(format!("the placement of {} programs", all.len())),
    }
}

fn judge_distance(case: &Case, machine: &std::rc::Rc<Machine>, programs: &mut [Program], notes: &mut Notes) {
    for program in programs.iter_mut() {
        program.trouble = program.is_far(machine).then_some(Trouble::FarMemory);
    }
    if programs.iter().all(|program| program.trouble.is_none()) {
        return;
    }
    let room = |id| {
        let memory = case.memory.get(&id).copied().unwrap_or_default();
        Room {
            free_bytes: memory.free.map(|free| free + memory.cache().unwrap_or(0.0)),
            free_hugetlb_bytes: memory.huge_free,
        }
    };
    let judgement =
        Judgement::new(machine, machine.nodes.iter().map(|node| room(node.id)).collect(), programs);
    for (index, program) in programs.iter().enumerate().filter(|(_, own)| own.trouble.is_some()) {
        let ((title, facts), (action, advice)) = (program.trouble_in_words(machine), judgement.advice(index));
        let kind = if program.is_less_spread() {
            DiagnosisKind::MemoryLessSpread
        } else {
            DiagnosisKind::ThreadsAwayFromMemory
        };
        let nodes = program.running_on().into_iter().merge(program.holding_on()).dedup().collect();
        let finding = HostFinding::new(kind, Level::Problem, nodes, &title, format!("{facts} {advice}"));
        notes.findings.push(finding.inferred().about(program).with_action(action));
        let mut obstacles =
            judgement.blocked.iter().filter(|own| own.target == index).flat_map(|own| &own.obstacles);
        if obstacles.any(|obstacle| matches!(obstacle, Obstacle::FreeMemoryUnknown { .. })) {
            notes.ask("whether the memory fits on one node", "numactl -H");
        }
        let pid = pid_word(program);
        if is_seen_by_main_thread(case, program) {
            notes.ask("whether all its threads are pinned like the main one", &format!("taskset -acp {pid}"));
        }
        if program.kinds.is_none() && program.policy.is_none() {
            notes.ask("why its memory is on those nodes", &format!("sudo cat /proc/{pid}/numa_maps"));
        }
    }
}

fn is_seen_by_main_thread(case: &Case, program: &Program) -> bool {
    let own = case.evidence.processes.iter().find(|own| own.pid == program.subject.pids.first().copied());
    own.is_some_and(pasted::shows_only_main_thread)
}

fn is_interleaved_as_asked(program: &Program) -> bool {
    let shares = Vec::from_iter(program.holding_on().iter().map(|node| program.memory[node] as f64));
    let is_even =
        shares.len() > 1 && shares.iter().all(|own| shares.iter().all(|other| *other <= EVEN_FACTOR * own));
    is_even && program.policy.as_ref().is_some_and(|policy| policy.contains("interleave"))
}

fn pid_word(program: &Program) -> String {
    program.subject.pids.first().map_or("PID".into(), u32::to_string)
}

/// For a program of which only the memory or only the threads are known.
fn ask_about(case: &Case, program: &Program, notes: &mut Notes) {
    let (who, pid) = (&program.name, pid_word(program));
    if program.memory.is_empty() && program.bytes == 0 {
        // The snippet also lists programs too small to have a mapping worth printing.
        if case.evidence.processes.iter().all(|process| process.holdings.is_empty())
            && !case.evidence.processes.is_empty()
        {
            notes.unseen.push(format!("The output does not show which nodes hold the memory of {who}."));
            notes.ask("where its memory is", &format!("sudo numastat -p {pid}"));
        }
    } else if program.cpus.is_empty() && is_interleaved_as_asked(program) {
        notes.judged.push(format!("the interleaving of {who}"));
    } else if program.cpus.is_empty() && program.bytes >= LEAST_BYTES {
        let Some((node, &most)) = program.memory.iter().max_by_key(|(_, bytes)| **bytes) else { return };
        let (all, pct) = (total(&program.memory) as f64, 100.0 * most as f64 / total(&program.memory) as f64);
        let why = if is_seen_by_main_thread(case, program) { " It shows only the main thread." } else { "" };
        notes.unseen.push(format!(
            "Node {node} holds {pct:.0}% of the {} of {who}. The output does not show where its threads run.{why}",
            prose::bytes(all)
        ));
        let (to_see, command) = match (&program.subject.affinity, case.machine_with_cpus()) {
            (Some(_), None) => ("which nodes its CPUs are on", "numactl -H".into()),
            _ => ("where its threads run", format!("taskset -acp {pid}; ps -Lo pid,tid,psr,pcpu -p {pid}")),
        };
        notes.ask(to_see, &command);
    }
}

/// People see a bound program's pages on another node, and think that the binding failed.
fn binding(case: &Case, program: &Program) -> Option<HostFinding> {
    let is_confined = (1..case.memory.values().filter(|node| node.total != Some(0.0)).count())
        .contains(&program.allowed_nodes.len());
    let by_policy = program.policy_nodes().map(|(nodes, _)| nodes);
    let bound = by_policy.or(is_confined.then(|| program.allowed_nodes.clone()))?;
    let outside = |bytes: &ByNode<u64>| {
        ByNode::from_iter(
            bytes.clone().into_iter().filter(|(node, bytes)| *bytes > 0 && !bound.contains(node)),
        )
    };
    let (own, mut cached) = match &program.kinds {
        Some(kinds) => (kinds.private.clone(), outside(&kinds.libraries)),
        None => (program.memory.clone(), outside(&program.memory)),
    };
    program.kinds.iter().for_each(|kinds| add(&mut cached, &outside(&kinds.shareable)));
    let holds = match &program.kinds {
        Some(_) => total(&outside(&own)) as f64 <= STRAY_SHARE * total(&own) as f64,
        None => total(&cached) <= LIBRARIES_BYTES,
    };
    if !holds || cached.is_empty() {
        return None;
    }
    let elsewhere = major(cached.iter().map(|(&node, &bytes)| (node, bytes as f64)));
    let (there, amount) = (prose::nodes(&elsewhere), prose::bytes(total(&cached) as f64));
    let seen = match &program.kinds {
        Some(_) => format!(
            "{} of its own memory, {}, is on {}. The {amount} on {there} are shared file pages that were cached there already.",
            if outside(&own).is_empty() { "All" } else { "Nearly all" },
            prose::bytes(total(&own) as f64),
            prose::nodes(&bound)
        ),
        None => format!(
            "It is bound to {}. The {amount} on {there} are probably shared libraries that were already cached there.",
            prose::nodes(&bound)
        ),
    };
    let title = format!("The binding of {} works", program.name);
    let text = format!(
        "{seen} A binding applies only to new pages, and Linux keeps one cached copy of a file for all programs."
    );
    let nodes = [bound, elsewhere].concat();
    let mut finding = HostFinding::new(DiagnosisKind::BindingHolds, Level::Note, nodes, &title, text);
    let Some(Kinds { largest_file: (file_bytes, path), .. }) = &program.kinds else {
        return Some(finding.about(program).inferred());
    };
    if total(&cached).min(*file_bytes) >= LARGE_FILE_BYTES {
        finding.title += &format!(", but a large file is cached on {there}");
        finding.text += " To move the file, stop the program, drop the file from the page cache, and start the program again.";
        finding = HostFinding { level: Level::Warning, ..finding }
            .with_recipes(vec![page_cache::evict(Some(path))]);
    } else {
        finding.text += " There is nothing to fix.";
    }
    Some(finding.about(program))
}

/// Threads that are held to some nodes, and memory that is sent to others.
fn launched_apart(machine: &Machine, launch: &Launch) -> Option<HostFinding> {
    let seats = pinned_to(machine, &pasted::launch_cpus(machine, launch)?)?;
    let (homes, _) = Program { policy: launch.policy.clone(), ..Program::default() }.policy_nodes()?;
    let nearest = machine.ids(seats.iter().map(|&node| machine.nearest_memory(node)));
    // Memory without CPUs, such as CXL, is chosen on purpose.
    let has_cpus = |id: &u32| machine.index_of(*id).is_ok_and(|node| !machine.nodes[node].cpus.is_empty());
    if homes.iter().any(|id| nearest.contains(id) || !has_cpus(id)) {
        return None;
    }
    let seats = machine.ids(seats);
    let who = launch
        .program
        .as_ref()
        .map_or("Programs from this shell start".into(), |name| format!("This command starts {name}"));
    let text = format!(
        "{who} with threads on {} and memory on {}, so every access is remote. Unless you want to measure that, put the threads and the memory on the same node.",
        prose::nodes(&seats),
        prose::nodes(&homes)
    );
    let together = Placement { mode: Mode::Local, threads: Some(seats.clone()), ..Placement::default() };
    let title = "Threads and memory are bound to different nodes";
    let finding =
        HostFinding::new(DiagnosisKind::LaunchedApart, Level::Warning, [seats, homes].concat(), title, text);
    let program = Invocation::named(launch.program.as_deref().unwrap_or_default());
    Some(finding.with_commands([format!("{} -- {}", together.numactl()?, program.line)]))
}
