//! How a run of PageRank ends, and what it found.

use super::exact::PRECISION;
use super::{Pagerank, PagerankSpec};
use crate::memory::Memory;
use crate::schemes::Quiescing;
use crate::setting::Setting;
use numalab_base::prose;
use numalab_model::graph::Label;

const TOP: usize = 10;

/// The monitor's word on ranks that the program takes as settled.
pub fn wrongly_settled(spec: &PagerankSpec, quiet_iterations: u32, error: f64) -> Option<String> {
    // If every value read was written within the window, the ranks can be no further off than this.
    let allowed =
        2.0 * (f64::from(quiet_iterations) * spec.tolerance + 100.0 * PRECISION) / (1.0 - spec.damping);
    (error > allowed).then(|| {
        let error = if error < 0.01 { format!("{error:.1e}") } else { format!("{error:.2}") };
        format!("The ranks stop changing while they are still off by {error} in total. The sockets keep reading stale values from their caches.")
    })
}

pub fn unconverged(spec: &PagerankSpec, setting: &Setting) -> String {
    let cause = match setting.scheme.quiescing {
        Quiescing::Never => "Allow more iterations in the workload's settings.",
        _ if setting.stalled != 0 => {
            "A stalled socket never quiesces, so its values may always be stale. Resume it."
        }
        Quiescing::Periodic => "Shorten the period, or allow more iterations in the workload's settings.",
        Quiescing::OnDemand => "Reduce the slack, or allow more iterations in the workload's settings.",
    };
    format!(
        "The ranks have not converged after {}. {cause}",
        prose::counted(spec.max_iterations.into(), "iteration")
    )
}

/// As the masters hold them. Of ranks that agree to seven digits, the lower id comes first, since each scheme
/// leaves its own noise in the rest.
pub fn top_vertices(Pagerank { cut, graph, .. }: &Pagerank, memory: &Memory) -> Vec<(Label, f64)> {
    let mut top: Vec<(u32, f64)> = Vec::new();
    for (socket, part) in cut.parts.iter().enumerate() {
        for master in part.masters.clone() {
            let vertex = cut.masters[master as usize].vertex;
            let rank = f64::from_bits(memory.copy_seen(socket, cut.rank_address(master)).value);
            let place = top.partition_point(|&(other, its)| (its as f32, vertex) > (rank as f32, other));
            top.insert(place, (vertex, rank));
            top.truncate(TOP);
        }
    }
    top.into_iter().map(|(vertex, rank)| (graph.label(vertex as usize), rank)).collect()
}
