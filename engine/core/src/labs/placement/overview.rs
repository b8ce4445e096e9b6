//! A checked scenario as the app shows it before anything is computed.

use super::plan::{Experiment, Stage, Variant, Work};
use super::trace_scenario;
use crate::api::views::{
    Ghost, LinkView, MachineView, NodeView, PolicyPeriod, ScenarioView, TraceView, VariantView,
};
use crate::input::Inspection;
use crate::machine::{Machine, cpu_list};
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
            duration_s: recording.duration_s(),
            threads: recording.layout.threads.len() as u32,
            pages: recording.layout.pages.len() as u32,
        }),
        _ => None,
    };
    let sizes_differ =
        scenario.shown.iter().any(|&variant| spec.variants[variant].set.contains_key("page_size"));
    ScenarioView {
        lab: "placement",
        title: spec.title.clone(),
        question: spec.question.clone(),
        note: spec.note.clone(),
        document: json!(spec),
        machine_id: scenario.document.machine_id().map(str::to_owned),
        machine: machine_view(&experiment.machine),
        page_size: json!(spec.page_size)
            .as_str()
            .or(spec.workload.as_ref().map(|_| "4K"))
            .filter(|_| !sizes_differ)
            .map(str::to_owned),
        variants: experiment
            .variants
            .iter()
            .zip(&spec.variants)
            .map(|(variant, spec)| variant_view(&spec.name, variant))
            .collect(),
        shown: scenario.shown.iter().map(|&variant| variant as u32).collect(),
        trace,
        warnings: warnings(experiment),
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
    if machine.links_inferred {
        warnings.push(match machine.spec.distances {
            Some(_) => "Links are inferred from the distances, and their speeds are assumed.".into(),
            None => "The machine gives no distances or links, so all sockets are assumed one hop apart. Its `numactl -H` output has the distances.".into(),
        });
    }
    warnings
}

fn variant_view(name: &str, variant: &Variant) -> VariantView {
    let stages = &variant.plan.stages;
    let same = |a: &Stage, b: &Stage| {
        a.policy.typed == b.policy.typed && a.policy.settings.parameters == b.policy.settings.parameters
    };
    let policies = stages.chunk_by(same).map(|run| &run[0]).map(|stage| PolicyPeriod {
        from_s: stage.at_s,
        policy: stage.policy.typed.clone(),
        id: stage.policy.entry.info.id.into(),
        label: stage.policy.label.clone(),
        parameters: json!(stage.policy.settings.parameters),
    });
    let ghost = variant.ghost.as_ref().zip(stages.last());
    VariantView {
        name: name.into(),
        label: variant.label.clone(),
        policies: policies.collect(),
        run: variant.plan.id.clone(),
        ghost: ghost.map(|(plan, last)| Ghost {
            run: plan.id.clone(),
            from_s: last.at_s,
            change: last.change.clone(),
        }),
        setups: Vec::new(),
    }
}

fn machine_view(machine: &Machine) -> MachineView {
    let nodes = machine.nodes.iter().map(|node| NodeView {
        id: node.id,
        cpu_count: node.cpus.len() as u32,
        cpu_list: cpu_list::format(&node.cpus),
        memory_bytes: node.memory_bytes as f64,
        socket: node.socket,
        server: node.server,
        slow_tier: node.is_slow_tier(),
        latency_ns: node.latency_ns,
        bandwidth_gbps: node.bandwidth_gbps,
        bandwidth_key: format!("machine.nodes.{}.bandwidth_gbps", node.spec_index),
    });
    let links = machine.links.iter().enumerate().map(|(index, link)| LinkView {
        from: link.from as u32,
        to: link.to as u32,
        latency_ns: link.latency_ns,
        bandwidth_gbps: link.bandwidth_gbps,
        bandwidth_key: (!machine.links_inferred).then(|| {
            format!(
                "machine.links.{}.{}bandwidth_gbps",
                index / 2,
                if index % 2 == 0 { "" } else { "return_" }
            )
        }),
    });
    MachineView {
        name: machine.spec.name.clone(),
        clock_ghz: machine.spec.clock_ghz,
        nodes: nodes.collect(),
        links: links.collect(),
        links_inferred: machine.links_inferred,
        distances: machine.distances.clone(),
    }
}
