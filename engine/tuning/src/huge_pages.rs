//! The pools of hugetlb pages, one for each node and size.

use crate::script::Saved;
use crate::{Launcher, Recipe, host};

/// Shrinks the pools of these nodes to the pages that are in use.
pub fn release(node_ids: &[u32]) -> Recipe {
    let (saved, mut recipe) = (Saved::new("huge-pages", "sh"), Recipe::new(Launcher::Shell, false));
    let ids = Vec::from_iter(node_ids.iter().map(u32::to_string));
    let is_digits = ids.len() > 1 && ids.iter().all(|id| id.len() == 1);
    let patterns = if is_digits { vec![format!("[{}]", ids.concat())] } else { ids };
    let files = Vec::from_iter(
        patterns.iter().map(|id| format!("/sys/devices/system/node/node{id}/hugepages/*/nr_hugepages")),
    );
    // Writing 0 would work too, but would turn the pages in use into surplus ones, which a restart of their program loses.
    let shrink = format!(
        "for f in {}; do echo $(($(cat $f) - $(cat ${{f%/*}}/free_hugepages))) | sudo tee $f; done",
        files.join(" ")
    );
    recipe.apply = vec![saved.save(&host::values_as_commands(&files)), saved.then(&shrink)];
    recipe.check = vec!["numastat -m | grep -E 'MemFree|HugePages'".into()];
    recipe.undo = vec![saved.restore("sudo sh")];
    recipe.say("This changes the whole host until it reboots. To make it permanent, lower `vm.nr_hugepages` or the kernel's `hugepages=` option.");
    recipe.cannot_undo("Once memory is fragmented, the undo may get fewer pages back than there were.");
    recipe
}
