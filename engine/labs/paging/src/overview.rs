//! A checked scenario as the app shows it before anything is computed.

use crate::caveats;
use crate::experiment::Experiment;
use crate::work::PAGE_BYTES;
use numalab_base::prose;
use numalab_lab::{Diagram, InputStore, ScenarioView, TraceForm, TraceView};

const SWITCH: u32 = 1;

pub fn view(experiment: &Experiment, inputs: &InputStore) -> ScenarioView {
    let nodes = 2 + experiment.scenario.spec.rack.servers;
    let to_switch = (0..nodes).filter(|&node| node != SWITCH).map(|node| (node, SWITCH));
    ScenarioView {
        trace: trace_view(experiment, inputs),
        warnings: warnings(experiment, inputs),
        ..experiment.view(Diagram::new(nodes, to_switch))
    }
}

fn warnings(experiment: &Experiment, inputs: &InputStore) -> Vec<String> {
    let spec = &experiment.scenario.spec;
    let trace = spec.trace.as_ref().and_then(|trace| inputs.trace(&trace.hash, TraceForm::Recorded).ok());
    let mut warnings = trace.as_deref().map(caveats::of_trace).unwrap_or_default();
    if trace.is_some() {
        warnings.push(format!(
            "A trace gives only the order of references. Each is assumed to take {} ns of work.",
            spec.client.access_ns
        ));
    }
    warnings.extend(experiment.variants.iter().find_map(|variant| variant.plan.job.caveat.clone()));
    let length = experiment.variants.iter().map(|variant| variant.plan.job.page_length()).min();
    warnings.extend(length.filter(|length| *length < PAGE_BYTES).map(|length| {
        format!(
            "To fit in memory, each page carries {} of real contents. Traffic and storage count all 4 KiB.",
            prose::counted(length as f64, "byte")
        )
    }));
    warnings
}

fn trace_view(experiment: &Experiment, inputs: &InputStore) -> Option<TraceView> {
    let spec = experiment.scenario.spec.trace.as_ref()?;
    let pages = experiment.baseline().job.work.pages as u32;
    let sampled = inputs.trace(&spec.hash, TraceForm::Recorded).ok()?.is_sampled();
    Some(TraceView { caution: sampled.then(|| caveats::SAMPLED.into()), ..inputs.trace_view(spec, pages)? })
}
