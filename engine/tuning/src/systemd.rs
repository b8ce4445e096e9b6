//! A systemd service gets a drop-in file of numalab's own, so the undo is to remove that file.

use crate::script::{quoted, required};
use crate::{Job, Launcher, Memory, Recipe, Starter};
use numalab_model::machine::cpu_list;

/// Drop-ins apply in the order of their names, and this one must come after `override.conf`.
const DROP_IN: &str = "zz-numalab.conf";

/// systemd adds a list to those of earlier files, unless an empty one comes first.
fn replacing(key: &str, list: &str) -> String {
    format!("{key}=\\n{key}={list}\\n")
}

/// The lines of the drop-in, as a format for `printf`. systemd has no weighted interleaving.
fn settings(job: &Job) -> Option<String> {
    let (policy, nodes) = match (&job.change.memory, job.preferred_node()) {
        (Memory::Weighted(_), _) => return None,
        (Memory::Interleave(nodes), _) => ("interleave", nodes.clone()),
        (_, Some(node)) => ("preferred", vec![node]),
        (_, None) => ("local", Vec::new()),
    };
    let mut lines = format!("[Service]\\nNUMAPolicy={policy}\\n");
    lines += &if nodes.is_empty() {
        "NUMAMask=\\n".into()
    } else {
        replacing("NUMAMask", &job.machine.node_list(&nodes))
    };
    lines.extend(job.cpus().map(|cpus| replacing("CPUAffinity", &cpu_list::format(&cpus))));
    Some(lines)
}

/// Finds a process's unit. It leaves `UNIT` empty unless the unit's main process runs the same program, which a
/// cron job's or a user's service does not.
fn look_up_unit(pid: u32) -> String {
    let main_program = "$(ps -o comm= -p \"$(systemctl show -p MainPID --value \"$UNIT\")\")";
    format!("UNIT=$(ps -o unit= -p {pid}); [ \"{main_program}\" = \"$(ps -o comm= -p {pid})\" ] || UNIT=")
}

pub fn drop_in(job: &Job) -> Option<Recipe> {
    let (mut recipe, settings) = (Recipe::new(Launcher::Systemd, true), settings(job)?);
    let (unit, user) = match (&job.subject.starter, job.subject.main_pid()) {
        (Starter::Service { unit, user }, _) => (quoted(unit), *user),
        (_, pid) => {
            recipe.setup = Some(pid.map_or("UNIT=".into(), look_up_unit));
            recipe.say(match pid {
                Some(_) => {
                    "The first command finds the program's service, if it has one. Run the undo in the same shell."
                }
                None => "Write the service's name after `UNIT=`. Run the undo in the same shell.",
            });
            (required("UNIT", "a system service"), None)
        }
    };
    let (sudo, systemctl, folder) = match user {
        None => ("sudo".to_owned(), "systemctl", "/etc/systemd/system".to_owned()),
        Some(id) => (
            format!("sudo -u '#{id}' env XDG_RUNTIME_DIR=/run/user/{id}"),
            "systemctl --user",
            format!("\"$(getent passwd {id} | cut -d: -f6)\"/.config/systemd/user"),
        ),
    };
    let file = format!("{folder}/{unit}.d/{DROP_IN}");
    let restart = format!("{sudo} {systemctl} daemon-reload && {sudo} {systemctl} restart {unit}");
    recipe.apply = vec![format!(
        "{sudo} mkdir -p {folder}/{unit}.d && printf '{settings}' | {sudo} tee {file} && {restart}"
    )];
    recipe.undo = vec![format!("{sudo} rm {file} && {restart}")];
    recipe.check = vec![format!("sudo numastat -p \"$({sudo} {systemctl} show -p MainPID --value {unit})\"")];
    recipe.say("This restarts the service, and so does the undo.");
    recipe.say(&format!(
        "If its `ExecStart=` runs `numactl` or `taskset`, that overrules these settings: write `{}` there instead.",
        job.numactl()
    ));
    if job.cpuset_in_the_way().is_some() {
        recipe.say("Its cpuset forbids the node, so also add the node to `AllowedMemoryNodes=`, or to whatever sets it.");
    }
    Some(recipe)
}
