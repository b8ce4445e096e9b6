//! A VM's definition in libvirt. `virsh` cannot remove a pin or a policy, so the undo loads a copy of the definition.

use crate::script::{Saved, quoted, required};
use crate::{Job, Launcher, Memory, Recipe, Starter};

pub fn definition(job: &Job) -> Option<Recipe> {
    let policy = match (&job.change.memory, job.preferred_node()) {
        (Memory::Weighted(_), _) => return None,
        (Memory::Interleave(nodes), _) => Some(("interleave", job.machine.node_list(nodes))),
        (_, node) => node.map(|node| ("preferred", job.machine.node_list(&[node]))),
    };
    let mut recipe = Recipe::new(Launcher::Libvirt, true);
    let (domain, saved) = match (&job.subject.starter, job.subject.main_pid()) {
        (Starter::Libvirt { domain }, _) => (quoted(domain), Saved::new(&format!("vm-{domain}"), "xml")),
        (_, Some(pid)) => {
            recipe.setup = Some(format!(
                "VM=$(tr '\\0' '\\n' < /proc/{pid}/cmdline | sed -n 's/^guest=\\([^,]*\\).*/\\1/p')"
            ));
            (required("VM", "a libvirt domain"), Saved::new(&format!("vm-{pid}"), "xml"))
        }
        (_, None) => {
            recipe.setup = Some("VM=".into());
            recipe.say("Write the VM's name after `VM=`. Run the undo in the same shell.");
            (required("VM", "a libvirt domain"), Saved::by_variable("VM", "xml"))
        }
    };
    let virsh = |command: &str| format!("sudo virsh {command} --domain {domain}");
    // A failed `dumpxml` prints an empty line, which `grep` keeps out of the file.
    recipe.apply.push(saved.save(&format!("{} --inactive --security-info | grep .", virsh("dumpxml"))));
    recipe.apply.extend(policy.map(|(mode, nodes)| {
        saved.then(&format!("{} --mode {mode} --nodeset {nodes} --config", virsh("numatune")))
    }));
    recipe.apply.extend(job.new_cpus().map(|cpus| {
        let vcpus = format!("$(seq 0 $(($({} --maximum --config) - 1)))", virsh("vcpucount"));
        saved.then(&format!(
            "for vcpu in {vcpus}; do {} --vcpu $vcpu --cpulist {cpus} --config; done",
            virsh("vcpupin")
        ))
    }));
    recipe.undo.push(saved.restore("sudo virsh define"));
    recipe.check = vec![format!("{} --config", virsh("numatune")), format!("{} --config", virsh("vcpupin"))];
    recipe.say("It takes effect when the VM is next shut down and started.");
    recipe
        .say("The undo restores the whole definition, with its pins, so it also takes back any later edit.");
    Some(recipe)
}
