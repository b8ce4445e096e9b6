//! The policy that a user writes.

use super::{Entry, Policy, Settings};
use numalab_base::Result;
use numalab_lab::{ParameterInfo, PolicyInfo, script};

pub const SOURCE: ParameterInfo =
    script::source(include_str!("../../../../../scenarios/scripts/placement/spread.rhai"));
pub const SAMPLE_PERIOD: ParameterInfo = ParameterInfo::number(
    "sample_period_cycles",
    "Sampling period",
    [4096.0, 262_112.0, 1e8],
    "cycles",
    "The time between two samples on each core, if the script has `sample`. Each sample costs its thread time.",
);
pub const ROUND: ParameterInfo = ParameterInfo::number(
    "round_ms",
    "Round",
    [10.0, 1000.0, 60_000.0],
    "ms",
    "How often `tick` is called and the counters are read.",
);

pub const ENTRY: Entry = Entry {
    info: PolicyInfo {
        id: script::POLICY,
        label: script::LABEL,
        summary: "Write a policy in a few lines. It gets the same information as the other policies, at the same cost.",
        research: true,
        takes_node: false,
        needs_trace: false,
        parameters: &[SOURCE, SAMPLE_PERIOD, ROUND],
    },
    accepts_nodes: false,
    adaptive: false,
    build: |settings, _| INTERPRETER.get()?(settings),
    commands: &[],
};

type Build = fn(&Settings) -> Result<Box<dyn Policy>>;
pub static INTERPRETER: script::Interpreter<Build> = script::Interpreter::missing();
