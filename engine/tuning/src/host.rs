//! Settings of the whole host: automatic balancing, tiering, and the weights of weighted interleaving.

use crate::script::Saved;
use crate::{Job, Launcher, Recipe};

const BALANCING: &str = "/proc/sys/kernel/numa_balancing";
const DEMOTION: &str = "/sys/kernel/mm/numa/demotion_enabled";
const WEIGHTS: &str = "/sys/kernel/mm/mempolicy/weighted_interleave";
/// Named to sort last, so that they overrule the host's other files and replace none of them.
const SYSCTL_FILE: &str = "/etc/sysctl.d/zz-numalab.conf";
const TMPFILES_FILE: &str = "/etc/tmpfiles.d/zz-numalab.conf";

/// Prints the commands that would write each file's present value back.
pub fn values_as_commands(files: &[String]) -> String {
    format!("awk '{{print \"echo\", $1, \">\", FILENAME}}' {}", files.join(" "))
}

/// The recipe that acts at once, and the one that also survives a reboot. Mode 0 is off, 1 is on, and 2 is tiering.
pub fn balancing(mode: u8) -> [Recipe; 2] {
    let (saved, is_tiering) = (Saved::new("balancing", "sh"), mode == 2);
    let mut now = Recipe::new(Launcher::Shell, false);
    let files =
        Vec::from_iter([BALANCING].into_iter().chain(is_tiering.then_some(DEMOTION)).map(String::from));
    now.apply = vec![
        saved.save(&values_as_commands(&files)),
        saved.then(&format!("sudo sysctl kernel.numa_balancing={mode}")),
    ];
    now.apply.extend(is_tiering.then(|| saved.then(&format!("echo true | sudo tee {DEMOTION}"))));
    now.undo = vec![saved.restore("sudo sh")];
    now.check = vec!["grep -E 'numa_(hint_faults|pages_migrated)' /proc/vmstat".into()];
    now.say("This affects every program on the host that has no memory policy of its own.");
    now.say(match mode {
        0 => "Pages then stay where they are, even when their threads move.",
        1 => "If `sysctl kernel.numa_balancing` prints 1 now, it is on already and there is nothing to gain.",
        _ => "Mode 2 moves pages between memory tiers and stops balancing between sockets. Mode 3 does both tiering and balancing.",
    });

    let mut lasting = Recipe { lasting: true, ..now.clone() };
    let mut kept = vec![(SYSCTL_FILE, format!("kernel.numa_balancing = {mode}"))];
    kept.extend(is_tiering.then(|| (TMPFILES_FILE, format!("w {DEMOTION} - - - - true"))));
    for (file, line) in kept {
        lasting.apply.push(saved.then(&format!("echo '{line}' | sudo tee {file}")));
        lasting.undo.push(format!("sudo rm -f {file}"));
    }
    [now, lasting]
}

/// Sets the weights and then runs `start`. An older `numactl` lacks the option, and then nothing is changed.
pub fn set_weights(job: &Job, weights: &[(usize, usize)], start: &str, recipe: &mut Recipe) {
    let saved = Saved::new("weights", "sh");
    let file = |node: usize| format!("{WEIGHTS}/node{}", job.machine.nodes[node].id);
    let files = Vec::from_iter(weights.iter().map(|&(node, _)| file(node)));
    let has_option = "numactl --weighted-interleave=all true";
    recipe.apply.push(format!("{has_option} && {{ {}; }}", saved.save(&values_as_commands(&files))));
    recipe.apply.extend(
        weights.iter().map(|&(node, weight)| saved.then(&format!("echo {weight} | sudo tee {}", file(node)))),
    );
    recipe.apply.push(saved.then(start));
    recipe.undo.push(saved.restore("sudo sh"));
    recipe.say("The weights apply to the whole host until it reboots, and the undo restores them.");
    recipe.say("With a `numactl` older than 2.0.19 the first line fails, and nothing is changed.");
}
