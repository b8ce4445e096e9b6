//! A checked scenario as the app shows it before anything is computed.

use crate::experiment::Experiment;
use crate::plan::Work;
use crate::trace_scenario;
use numalab_lab::{ScenarioView, TraceView, variant};
use numalab_model::machine::view::inference_warning;
pub use numalab_model::machine::view::machine_view;
use numalab_model::trace::Inspection;
use serde_json::json;

/// `inspection` is that of the scenario's trace, if it has one.
pub fn view(experiment: &Experiment, inspection: Option<&Inspection>) -> ScenarioView {
    let (scenario, spec) = (&experiment.scenario, &experiment.scenario.spec);
    let trace = match (&experiment.work, inspection) {
        (Work::Recording(recording, spec), Some(inspection)) => Some(TraceView {
            name: spec.name.clone(),
            hash: spec.hash.clone(),
            faults: recording.is_faults(),
            inspection: inspection.clone(),
            duration_s: recording.trace.timed.then(|| recording.duration_s()),
            threads: recording.layout.threads.len() as u32,
            pages: recording.layout.pages.len() as u32,
            fetches: recording.trace.fetches.len() as f64,
            simulated: recording.trace.is_simulated(),
            caution: None,
        }),
        _ => None,
    };
    let sizes_differ =
        scenario.shown.iter().any(|&variant| spec.variants[variant].set.contains_key("page_size"));
    ScenarioView {
        machine_id: scenario.document.machine_id().map(str::to_owned),
        page_size: json!(spec.page_size)
            .as_str()
            .or(spec.workload.as_ref().map(|_| "4K"))
            .filter(|_| !sizes_differ)
            .map(str::to_owned),
        trace,
        warnings: warnings(experiment),
        ..variant::scenario_view(scenario, &experiment.variants, machine_view(&experiment.machine))
    }
}

pub fn warnings(experiment: &Experiment) -> Vec<String> {
    let machine = &experiment.machine;
    let mut warnings = match &experiment.work {
        Work::Recording(recording, spec) => trace_scenario::warnings(
            recording,
            spec,
            machine,
            experiment.scenario.document.machine_id().is_some(),
        ),
        Work::Program(_) => Vec::new(),
    };
    warnings.extend(inference_warning(machine));
    warnings
}
