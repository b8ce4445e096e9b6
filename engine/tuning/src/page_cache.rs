//! Dropping one file from the page cache, so that the next program to read it places it afresh.

use crate::script::required;
use crate::{Launcher, Recipe, command_line};

const WITHOUT_READING: &str = "iflag=nocache count=0";

/// It leaves the pages that a running program maps.
pub fn evict_line(path: &str) -> String {
    format!("{} {WITHOUT_READING}", command_line(&["dd".into(), format!("if={path}")]))
}

/// Without a path, the user names the file in a variable.
pub fn evict(path: Option<&str>) -> Recipe {
    let mut recipe = Recipe::new(Launcher::Shell, false);
    let by_variable =
        || format!("dd if={} {WITHOUT_READING}", required("FILE", "the file to drop from the cache"));
    recipe.apply = vec![path.map_or_else(by_variable, evict_line)];
    recipe.check = vec!["numastat -m | grep -E 'MemFree|FilePages'".into()];
    recipe.say(path.map_or("Set `FILE` to its path.", |_| "It needs no root."));
    recipe.say("The file itself is not changed. Pages that a running program has mapped stay in the cache.");
    recipe.say("Nothing needs undoing: the next read caches it again.");
    recipe
}
