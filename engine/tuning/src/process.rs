//! Recipes for plain processes: moving them while they run, and starting them under `numactl`.

use crate::script::{Saved, quoted};
use crate::{Invocation, Job, Launcher, Memory, Recipe, Starter, Subject, host};
use itertools::Itertools;
use numalab_model::machine::cpu_list;

/// Turns the `status` files of threads into the `taskset` commands that restore them. A main thread's line has `-a`
/// and sorts first, so threads that are born in between get its CPUs. Threads that have exited are no error.
const AFFINITY_AS_COMMANDS: &str = "awk '/^Tgid:/{p=$2} /^Pid:/{t=$2} \
    /^Cpus_allowed_list:/{print \"taskset\", (p==t ? \"-apc\" : \"-pc\"), $2, t, \"|| true\"}' | sort";

/// The processes as words for a shell.
fn pid_words(subject: &Subject) -> String {
    match subject.parent {
        Some(parent) => format!("{parent} $(pgrep -P {parent})"),
        None => subject.pids.iter().join(" "),
    }
}

/// `command` gets the word for a process id.
fn for_each_process(subject: &Subject, command: impl Fn(&str) -> String) -> String {
    match (subject.parent, subject.pids.as_slice()) {
        (None, [pid]) => command(&pid.to_string()),
        _ => format!("for pid in {}; do {}; done", pid_words(subject), command("$pid")),
    }
}

/// A test that holds if any thread of the process has other CPUs than the shell has.
fn is_pinned(pid: &str) -> String {
    format!("[ $(grep -h Cpus_allowed: /proc/self/status /proc/{pid}/task/*/status | uniq | wc -l) -gt 1 ]")
}

/// Moves the pages of one process. `migratepages` maps several destinations onto the sources by position, so it is
/// only ever given one.
fn migrate(job: &Job, pid: &str) -> Option<String> {
    let Memory::Gather(node) = job.change.memory else { return None };
    let others = Vec::from_iter(job.machine.memory_nodes().filter(|&other| other != node));
    Some(format!(
        "sudo migratepages {pid} {} {}",
        job.machine.node_list(&others),
        job.machine.node_list(&[node])
    ))
}

/// For a launcher whose own command has dealt with the threads.
pub fn migrate_all(job: &Job) -> Option<String> {
    job.subject.main_pid()?;
    migrate(job, "")?;
    Some(for_each_process(job.subject, |pid| migrate(job, pid).unwrap_or_default()))
}

/// Adds the command that moves the pages back, or says that there is none.
pub fn undo_migration(job: &Job, recipe: &mut Recipe) {
    let Memory::Gather(node) = job.change.memory else { return };
    match job.subject.only_node {
        Some(before) => {
            let (from, to) = (job.machine.node_list(&[node]), job.machine.node_list(&[before]));
            recipe
                .undo
                .push(for_each_process(job.subject, |pid| format!("sudo migratepages {pid} {from} {to}")));
        }
        None => recipe.cannot_undo(
            "Moving the pages cannot be undone, because Linux does not remember where each page was.",
        ),
    }
}

/// Moves a running program's threads, its pages, or both.
pub fn move_now(job: &Job) -> Option<Recipe> {
    let (subject, cpuset) = (job.subject, job.cpuset_in_the_way());
    let main_pid = subject.main_pid().filter(|_| !job.change.needs_restart())?;
    // These own the cpuset, and would write over a change that was made behind their back.
    if cpuset.is_some() && matches!(subject.starter, Starter::Docker { .. } | Starter::Kubernetes) {
        return None;
    }
    let (mut recipe, cpus) = (Recipe::new(Launcher::Shell, false), job.new_cpus());
    let may_be_pinned = subject.stayed_on == job.change.threads;
    // If the threads cannot move, the pages must not.
    let mut change = for_each_process(subject, |pid| {
        let pin = cpus.iter().map(|cpus| match may_be_pinned {
            true => format!("{{ {} || sudo taskset -apc {cpus} {pid}; }}", is_pinned(pid)),
            false => format!("sudo taskset -apc {cpus} {pid}"),
        });
        pin.chain(migrate(job, pid)).join(" && ")
    });
    let mut readers = Vec::new();
    if cpus.is_some() {
        let statuses = for_each_process(subject, |pid| format!("cat /proc/{pid}/task/*/status"));
        readers.push(format!("{statuses} | {AFFINITY_AS_COMMANDS}"));
        recipe.say(match may_be_pinned {
            true => "Threads that are pinned already keep their CPUs. Others are pinned to the node that they ran on.",
            false => "This replaces any pinning of single threads, which the undo restores.",
        });
    }
    if let (Some(cpuset), Memory::Gather(node)) = (cpuset, &job.change.memory) {
        let widened = cpuset.node_ids.iter().copied().chain([job.machine.nodes[*node].id]);
        recipe.setup = Some(format!("MEMS={}", quoted(&format!("{}/cpuset.mems", cpuset.folder))));
        // The path goes into the script as a here-document, where nothing in it is expanded.
        readers.push(
            "printf 'read -r file <<\"END\"\\n%s\\nEND\\necho \"%s\" > \"$file\"\\n' \"$MEMS\" \"$(cat \"$MEMS\")\"".into(),
        );
        change = format!("echo {} | sudo tee \"$MEMS\" && {change}", cpu_list::format_set(widened));
        recipe.say(
            "It adds the node to the cpuset, for every process in it. The parent cpuset must allow the node.",
        );
    }
    recipe.check = vec![format!("sudo numastat -p {main_pid}")];
    recipe.check.extend(cpus.map(|_| format!("taskset -pc {main_pid}")));
    undo_migration(job, &mut recipe);
    if readers.is_empty() {
        recipe.apply = vec![change];
    } else {
        let saved = Saved::new(&main_pid.to_string(), "sh");
        let reader = if let [only] = readers.as_slice() {
            only.clone()
        } else {
            format!("{{ {}; }}", readers.join("; "))
        };
        recipe.apply = vec![saved.save(&reader), saved.then(&change)];
        recipe.undo.push(saved.restore("sudo sh"));
    }
    recipe.say("New pages still follow the memory policy that the program was started with.");
    Some(recipe)
}

pub fn restart(job: &Job) -> Recipe {
    let mut recipe = Recipe::new(Launcher::Shell, true);
    recipe.say(
        "Start the program this way, instead of with any `numactl` or `taskset` command that it uses now.",
    );
    let Invocation { name, line, is_placeholder } = &job.subject.invocation;
    if *is_placeholder {
        recipe.say(&format!("Replace `{line}` with the program's full command."));
    }
    recipe.say("Files that are already in the page cache stay on their nodes.");
    recipe.say("To undo it, start the program as before.");
    start(job, line, &mut recipe);
    recipe.check.push(format!("sudo numastat -p {name}"));
    recipe
}

pub fn start(job: &Job, program: &str, recipe: &mut Recipe) {
    let start = format!("{} -- {program}", job.numactl());
    match &job.change.memory {
        Memory::Weighted(weights) => host::set_weights(job, weights, &start, recipe),
        _ => recipe.apply.push(start),
    }
}
