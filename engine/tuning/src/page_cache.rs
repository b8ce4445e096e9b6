//! Dropping one file from the page cache, so that the next program to read it places it afresh.

use crate::script::{quoted, required};
use crate::{Launcher, Recipe};

/// Without a path, the user names the file in a variable.
pub fn evict(path: Option<&str>) -> Recipe {
    let mut recipe = Recipe::new(Launcher::Shell, false);
    let file = path.map_or(required("FILE", "the file to drop from the cache"), quoted);
    recipe.apply = vec![format!("dd if={file} iflag=nocache count=0")];
    recipe.check = vec!["numastat -m | grep -E 'MemFree|FilePages'".into()];
    recipe.say(path.map_or("Set `FILE` to its path.", |_| "It needs no root."));
    recipe.say("The file itself is not changed, and pages that a running program maps stay.");
    recipe.say("Nothing needs undoing: the next read caches it again.");
    recipe
}
