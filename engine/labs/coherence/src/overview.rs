//! A checked scenario as the app shows it before anything is computed.

use crate::experiment::Experiment;
use crate::jobs::Input;
use crate::memory::LINE_BYTES;
use crate::spec::CoherenceKeys;
use numalab_lab::{InputStore, ScenarioView, TraceView};
use numalab_model::machine::view::{LinkView, MachineView, NodeView};

pub fn view(experiment: &Experiment, inputs: &InputStore) -> ScenarioView {
    ScenarioView {
        trace: trace_view(experiment, inputs),
        warnings: warnings(experiment),
        ..experiment.view(rack_view(&experiment.scenario.spec))
    }
}

fn warnings(experiment: &Experiment) -> Vec<String> {
    let mut warnings = Vec::new();
    for warning in experiment.variants.iter().flat_map(|variant| variant.plan.prepared.job.warnings()) {
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }
    warnings
}

fn trace_view(experiment: &Experiment, inputs: &InputStore) -> Option<TraceView> {
    let prepared = &experiment.variants[0].plan.prepared;
    let Input::Trace(_, trace) = &prepared.input else { return None };
    let spec = experiment.scenario.spec.trace.as_ref()?;
    let limited = trace.is_sampled() || prepared.job.writes_unknown();
    Some(TraceView {
        caution: warnings(experiment).into_iter().next().filter(|_| limited),
        ..inputs.trace_view(spec, prepared.job.pages())?
    })
}

/// The fabric's capacity is not modelled, so it has no bandwidths.
fn rack_view(CoherenceKeys { rack, costs, .. }: &CoherenceKeys) -> MachineView {
    let node = |id: u32| {
        let cache_bytes = (rack.cache_kib * 1024.0 / LINE_BYTES as f64).floor() * LINE_BYTES as f64;
        let (cpu_count, memory_bytes, latency_ns) = match id < rack.sockets {
            true => (rack.cores, cache_bytes, costs.hit_ns),
            false => (0, f64::NAN, costs.miss_ns),
        };
        NodeView { cpu_count, memory_bytes, latency_ns, ..NodeView::unknown(id) }
    };
    let link = |ends| LinkView { latency_ns: costs.miss_ns / 2.0, ..LinkView::unknown(ends) };
    MachineView::sketch(
        format!("{} around global memory", numalab_base::prose::counted(rack.sockets.into(), "socket")),
        (0..=rack.sockets).map(node).collect(),
        (0..rack.sockets).flat_map(|id| [(id, rack.sockets), (rack.sockets, id)]).map(link).collect(),
    )
}
