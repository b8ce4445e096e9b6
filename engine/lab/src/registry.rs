//! Lists in which one line both declares a module and offers what it holds.

use crate::PolicyInfo;
use numalab_base::{Result, position_of};

/// The entry with this id. `noun` is what the lab calls a policy.
pub fn find_policy<'a, E>(
    noun: &str,
    id: &str,
    entries: impl Iterator<Item = &'a E>,
    info: fn(&E) -> &PolicyInfo,
) -> Result<&'a E> {
    let entries = Vec::from_iter(entries);
    Ok(entries[position_of(noun, id, entries.iter().map(|entry| info(entry).id))?])
}

/// `REGISTRY`, of each module's `ENTRY`.
#[macro_export]
macro_rules! policies {
    ($($module:ident,)*) => {
        $(mod $module;)*
        pub const REGISTRY: &[&Entry] = &[$(&$module::ENTRY),*];
    };
}

/// The `info` of each entry, copied while compiling, so that the first screen's engine lists them without their code.
#[macro_export]
macro_rules! infos {
    ($entries:expr) => {
        Vec::from(
            const {
                use $crate::PolicyInfo;
                let mut infos = [const { PolicyInfo::new(["", ""], false, &[], "") }; $entries.len()];
                let mut index = 0;
                while index < infos.len() {
                    infos[index] = PolicyInfo { ..$entries[index].info };
                    index += 1;
                }
                infos
            },
        )
    };
}
