//! Containers. Only their owners know how to create them, so what `docker update` cannot change is said in words.

use crate::script::{Saved, quoted, required};
use crate::{Job, Launcher, Memory, Recipe, Starter, process};
use itertools::Itertools;
use numalab_model::machine::cpu_list;

pub fn docker(job: &Job) -> Option<Recipe> {
    let mut recipe = Recipe::new(Launcher::Container, true);
    match job.change.memory {
        Memory::Weighted(_) => return None,
        Memory::Interleave(_) => explain_policy(job, &mut recipe),
        _ => update(job, &mut recipe),
    }
    Some(recipe)
}

fn explain_policy(job: &Job, recipe: &mut Recipe) {
    recipe.say("Docker has no setting for a memory policy, so change the container's own configuration.");
    recipe.say(&format!(
        "Put `{} --` in front of its command: that is `command:` in a Compose file, or `CMD` in a Dockerfile.",
        job.numactl()
    ));
    recipe.say(
        "The image needs `numactl`. The container needs `cap_add: [SYS_NICE]`, or Docker refuses the policy.",
    );
    recipe.say("To undo it, take those lines out again.");
}

fn update(job: &Job, recipe: &mut Recipe) {
    let (container, saved) = match (&job.subject.starter, job.subject.main_pid()) {
        (Starter::Docker { id }, _) => (quoted(id), Saved::new(&format!("docker-{id}"), "sh")),
        (_, Some(pid)) => {
            recipe.setup =
                Some(format!("CONTAINER=$(grep -oE '[0-9a-f]{{64}}' /proc/{pid}/cgroup | head -n 1)"));
            (required("CONTAINER", "a container"), Saved::new(&format!("docker-{pid}"), "sh"))
        }
        (_, None) => {
            recipe.setup = Some("CONTAINER=".into());
            recipe.say("Write the container's name after `CONTAINER=`. Run the undo in the same shell.");
            (required("CONTAINER", "a container"), Saved::by_variable("CONTAINER", "sh"))
        }
    };
    let inspect = |template: &str| format!("docker container inspect -f '{template}' {container}");
    // The cpuset limits every thread, so it is not narrowed to the CPUs that the busy ones are pinned to.
    let cpus = cpu_list::format(&job.node_cpus().unwrap_or_default());
    let mut options = format!("--cpuset-cpus={cpus}");
    if let Memory::Gather(node) = job.change.memory {
        // A list of memory nodes is a strict bind. So none is imposed, and one that exists only gains the node.
        let widened = format!(
            "{{{{with .HostConfig.CpusetMems}}}}--cpuset-mems={{{{.}}}},{}{{{{end}}}}",
            job.machine.node_list(&[node])
        );
        options += &format!(" $({})", inspect(&widened));
    }
    let before = format!(
        "docker update --cpuset-cpus={{{{or .HostConfig.CpusetCpus \"{}\"}}}}\
         {{{{with .HostConfig.CpusetMems}}}} --cpuset-mems={{{{.}}}}{{{{end}}}} {{{{.Id}}}}",
        cpu_list::format_set(job.machine.nodes.iter().flat_map(|node| node.cpus.clone()))
    );
    let mut change =
        [format!("docker update {options} {container}")].into_iter().chain(process::migrate_all(job));
    // A failed `inspect` prints an empty line, which `grep` keeps out of the file.
    recipe.apply =
        vec![saved.save(&format!("{} | grep .", inspect(&before))), saved.then(&change.join(" && "))];
    recipe.check = vec![format!("sudo numastat -p \"$({})\"", inspect("{{.State.Pid}}"))];
    recipe.say(
        "This takes effect at once, for the whole container, and lasts until the container is created again.",
    );
    recipe.say(&format!("To keep it after that, write `cpuset: \"{cpus}\"` in its Compose file."));
    if job.subject.main_pid().is_some() {
        process::undo_migration(job, recipe);
    }
    recipe.undo.push(saved.restore("sh"));
    recipe.say("Docker cannot clear a CPU list, so if the container had none, the undo gives it the list of all CPUs.");
}

pub fn kubernetes(job: &Job) -> Recipe {
    let mut recipe = Recipe::new(Launcher::Kubernetes, true);
    if job.change.needs_restart() {
        recipe.say(&format!(
            "The kubelet has no setting for a memory policy. Put `{} --` in front of `command` in the pod's spec, \
             and add the capability `SYS_NICE`. The image needs `numactl`. To undo it, take those lines out again.",
            job.numactl()
        ));
        return recipe;
    }
    recipe.say(
        "The kubelet decides where a pod runs, and three of its managers keep a pod on one NUMA node. \
         The CPU Manager gives a container CPUs of its own, with `cpuManagerPolicy: static`. \
         The Memory Manager reserves its memory on a node, with `memoryManagerPolicy: Static` and `reservedMemory`. \
         The Topology Manager makes the two choose the same node, with `topologyManagerPolicy: single-numa-node`. \
         They act on a pod whose requests equal its limits, with a whole number of CPUs. \
         These settings apply to every pod on the host, and the host must be drained before they change.",
    );
    recipe
}
