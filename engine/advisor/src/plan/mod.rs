//! Plans a deployment: from a host and a workload in the user's own units to ranked options with their launch lines.
//!
//! A workload proposes candidates, each a layout of threads and memory. The layout is fitted into the host's free
//! memory, and the traffic model gives its speed. `docs/explanation/planning.md` has the assumptions.

mod candidate;
mod firmware;
mod form;
mod host;
mod launch;
mod layout;
mod ranking;
mod scenario;
mod speed;
mod view;
mod words;
mod workloads;

pub use form::{Form, WorkloadKind};
pub use view::{Fit, Plan, PlanOption};

use numalab_base::{Problem, Result};
use numalab_model::machine::spec::MachineSpec;
use ranking::{Entry, Ranking};

pub fn plan(machine: MachineSpec, form: &Form) -> Result<Plan> {
    Ok(view::plan(&Ranking::new(machine, form)?))
}

/// The text of a placement scenario that runs these options side by side. Without ids, it has the two best.
pub fn scenario(machine: MachineSpec, form: &Form, ids: &[String]) -> Result<String> {
    let ranking = Ranking::new(machine, form)?;
    let chosen = match ids {
        [] => ranking.two_best(),
        _ => ids.iter().map(|id| view::find(&ranking.entries, Entry::id, id)).collect::<Result<_>>()?,
    };
    if chosen.is_empty() {
        return Err(Problem::new("no option has a modelled speed, so there is nothing to run in the lab"));
    }
    scenario::text(&ranking, &chosen)
}
