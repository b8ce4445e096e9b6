//! A checked scenario as the app shows it before anything is computed.

use crate::experiment::Experiment;
use crate::plan::Work;
use crate::trace_scenario;
use numalab_lab::{InputStore, ScenarioView, TraceForm, TraceView};
use numalab_model::machine::view::inference_warning;
use serde_json::json;

pub fn view(experiment: &Experiment, inputs: &InputStore) -> ScenarioView {
    let (scenario, spec) = (&experiment.scenario, &experiment.scenario.spec);
    let sizes_differ =
        scenario.shown.iter().any(|&variant| spec.variants[variant].set.contains_key("page_size"));
    ScenarioView {
        page_size: json!(spec.page_size)
            .as_str()
            .or(spec.workload.as_ref().map(|_| "4K"))
            .filter(|_| !sizes_differ)
            .map(str::to_owned),
        trace: trace_view(&experiment.base.work, inputs),
        warnings: warnings(experiment),
        ..experiment.view_on(&experiment.base.machine)
    }
}

fn trace_view(work: &Work, inputs: &InputStore) -> Option<TraceView> {
    let Work::Recording(recording, spec) = work else { return None };
    Some(TraceView {
        name: spec.name.clone(),
        hash: spec.hash.clone(),
        faults: recording.is_faults(),
        inspection: inputs.inspection(&spec.hash)?.clone(),
        duration_s: recording.trace.timed.then(|| recording.duration_s()),
        threads: recording.layout.threads.len() as u32,
        pages: recording.layout.pages.len() as u32,
        // Once they are included, the replayed trace no longer has its fetches apart.
        fetches: inputs.trace(&spec.hash, TraceForm::Recorded).ok()?.fetches.len() as f64,
        simulated: recording.trace.is_simulated(),
        caution: None,
    })
}

pub fn warnings(experiment: &Experiment) -> Vec<String> {
    let machine = &experiment.base.machine;
    let mut warnings = match &experiment.base.work {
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
