//! A checked scenario as the app shows it before anything is computed.

use crate::caveats;
use crate::experiment::Experiment;
use crate::work::PAGE_BYTES;
use numalab_base::prose;
use numalab_lab::{InputStore, ScenarioView, TraceForm, TraceView};
use numalab_model::machine::view::{LinkView, MachineView, NodeView};

pub fn view(experiment: &Experiment, inputs: &InputStore) -> ScenarioView {
    ScenarioView {
        trace: trace_view(experiment, inputs),
        warnings: warnings(experiment, inputs),
        ..experiment.view(rack_view(experiment))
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

/// Each node has room for the most that a variant on stage puts there.
fn rack_view(experiment: &Experiment) -> MachineView {
    let (client, rack) = (&experiment.scenario.spec.client, &experiment.scenario.spec.rack);
    let plans = experiment.scenario.shown.iter().map(|&variant| &experiment.variants[variant].plan);
    let frames =
        plans.clone().flat_map(|plan| &plan.periods).map(|period| period.frames as f64).fold(0.0, f64::max);
    let share = plans.map(|plan| plan.layout.heap_bytes(plan.job.work.pages) as f64);
    let (share, bandwidth_gbps) = (share.fold(0.0, f64::max), rack.link_gbps / 8.0);
    let node = |id: u32| NodeView {
        cpu_count: if id == 0 { client.cores } else { 0 },
        memory_bytes: [frames * PAGE_BYTES as f64, 0.0].get(id as usize).copied().unwrap_or(share),
        server: id,
        latency_ns: if id == 0 { client.access_ns } else { 1e3 * rack.round_trip_us },
        bandwidth_gbps,
        bandwidth_key: "rack.link_gbps".into(),
        ..NodeView::unknown(id)
    };
    let link = |(from, to)| LinkView {
        from,
        to,
        latency_ns: 1e3 * rack.round_trip_us / 4.0,
        bandwidth_gbps,
        bandwidth_key: Some("rack.link_gbps".into()),
        origins: None,
    };
    let ids = 0..2 + rack.servers;
    let links = ids.clone().filter(|&id| id != 1).flat_map(|id| [(id, 1), (1, id)]).map(link).collect();
    MachineView::sketch(format!("A rack of {} memory servers", rack.servers), ids.map(node).collect(), links)
}
