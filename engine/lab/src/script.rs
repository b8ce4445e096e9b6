//! Where an interpreter plugs into a lab. It lives in another crate, so that a build without scripts carries none.

use crate::{ParameterInfo, ParameterKind};
use numalab_base::Result;
use numalab_base::problem::Part;
use std::sync::OnceLock;

/// The id of the scripted policy in every lab that has one.
pub const POLICY: &str = "script";
pub const LABEL: &str = "Your script";

/// Holds the function that makes a policy of a script, once a program has installed it.
pub struct Interpreter<F>(OnceLock<F>);

impl<F> Interpreter<F> {
    pub const fn missing() -> Self {
        Self(OnceLock::new())
    }

    pub fn install(&self, build: F) {
        self.0.get_or_init(|| build);
    }

    pub fn get(&self) -> Result<&F> {
        self.0.get().ok_or_else(|| Part::Scripts.missing())
    }
}

pub const fn source(template: &'static str) -> ParameterInfo {
    let kind = ParameterKind::Script { default: template };
    ParameterInfo {
        name: "source",
        label: "Script",
        help: "The policy's code, in the Rhai scripting language.",
        kind,
    }
}
