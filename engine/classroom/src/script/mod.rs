//! Policies written in Rhai. `docs/reference/scripts.md` describes what they can call.

mod language;
mod placement;
mod replacement;
mod sandbox;

/// Makes the policy `script` work in this process.
pub fn install() {
    numalab_placement::policies::script::INTERPRETER.install(placement::build);
    numalab_paging::replacement::script::INTERPRETER.install(replacement::build);
}
