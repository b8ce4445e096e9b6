//! The pools of hugetlb pages, one for each node and size.

use crate::script::Saved;
use crate::{Launcher, Recipe, host};

/// Shrinks the pools of these nodes to the pages that are in use.
pub fn release(node_ids: &[u32]) -> Recipe {
    let (saved, mut recipe) = (Saved::new("huge-pages", "sh"), Recipe::new(Launcher::Shell, false));
    let ids = Vec::from_iter(node_ids.iter().map(u32::to_string)).join(" ");
    recipe.setup = Some(format!(
        "pools=$(for n in {ids}; do echo /sys/devices/system/node/node$n/hugepages/*/nr_hugepages; done)"
    ));
    // Writing 0 would work too, but would turn the pages in use into surplus ones, which a restart of their program loses.
    let shrink =
        "for f in $(echo $pools); do echo $(($(cat $f) - $(cat ${f%/*}/free_hugepages))) | sudo tee $f; done";
    recipe.apply =
        vec![saved.save(&host::values_as_commands(&["$(echo $pools)".into()])), saved.then(shrink)];
    recipe.check = vec!["numastat -m | grep -E 'MemFree|HugePages'".into()];
    recipe.undo = vec![saved.restore("sudo sh")];
    recipe.say("This changes the whole host until it reboots. For good, lower `vm.nr_hugepages` or the kernel's `hugepages=`.");
    recipe.cannot_undo("Once memory is fragmented, the undo may get fewer pages back than there were.");
    recipe
}
