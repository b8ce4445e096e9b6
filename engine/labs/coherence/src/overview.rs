//! A checked scenario as the app shows it before anything is computed.

use crate::experiment::Experiment;
use crate::jobs::Input;
use numalab_lab::{Diagram, InputStore, ScenarioView, TraceView};

pub fn view(experiment: &Experiment, inputs: &InputStore) -> ScenarioView {
    let sockets = experiment.scenario.spec.rack.sockets;
    ScenarioView {
        trace: trace_view(experiment, inputs),
        warnings: warnings(experiment),
        ..experiment.view(Diagram::new(sockets + 1, (0..sockets).map(|socket| (socket, sockets))))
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
