//! What a VM scenario adds to a report: each application's gain and its causes, refusals, and the libvirt export.

use super::{ALL_MODELLED, Report, warn};
use crate::failure::{Failure, Outcome};
use crate::output;
use numalab_lab::scenario::spec::{ClaimComparison, ClaimSpec};
use numalab_lab::{ExperimentOf, InputStore, Simulation, playback};
use numalab_vm::run::Run;
use numalab_vm::views::{VmGroup, VmResult};
use numalab_vm::{VmMapping, libvirt};
use serde_json::{Map, Value, json};

type Experiment = ExperimentOf<VmMapping>;

pub fn report(mut experiment: Experiment, inputs: &InputStore, json: bool) -> Outcome<()> {
    warn::<VmMapping>(&experiment, inputs);
    let report = Report::<VmMapping>::of_all(&mut experiment);
    let (names, found) = (&report.names, report.outcomes());
    if json {
        return output::json(&report.json(|variant| {
            let VmResult { vms, applications, sizes, decisions, .. } = &found[variant];
            json!({ "vms": vms, "applications": applications, "sizes": sizes, "decisions": decisions })
        }));
    }
    report.print(|_| true, Vec::new(), ALL_MODELLED)?;
    let baseline = experiment.scenario.shown[0];
    let mut gains = Vec::new();
    let comparable =
        report.comparison.rows.iter().filter(|row| row.variant as usize != baseline && row.speedup.is_some());
    for (name, own) in comparable.map(|row| (&names[row.variant as usize], &found[row.variant as usize])) {
        for (groups, before) in
            [(&own.applications, &found[baseline].applications), (&own.sizes, &found[baseline].sizes)]
        {
            gains.extend(groups.iter().filter_map(|group| gain(&experiment, name, group, before)));
        }
    }
    if !gains.is_empty() {
        output::line(&format!(
            "\nSpeed-up over {} (×). Each total is the product of its three factors.",
            names[baseline]
        ))?;
        let head = ["Variant", "VMs", "Gain", "Overbooking", "Distance", "Interference", "Published"];
        gains.insert(0, head.map(String::from).to_vec());
        output::table(&gains, 2)?;
    }
    for (name, own) in names.iter().zip(&found) {
        for (vm, why) in own.vms.iter().filter_map(|vm| Some((vm, vm.refusal.as_ref()?))) {
            output::line(&format!("{name} refuses {}. {why}", vm.name))?;
        }
    }
    Ok(())
}

fn gain(
    experiment: &Experiment,
    variant: &str,
    group: &VmGroup,
    baseline: &[VmGroup],
) -> Option<Vec<String>> {
    let (own, before) =
        (group.performance, baseline.iter().find(|other| other.name == group.name)?.performance);
    let gains = [
        own.relative / before.relative,
        own.overbooking / before.overbooking,
        own.distance / before.distance,
        own.interference / before.interference,
    ];
    let published = published_gain(experiment, variant, &group.name).map(|gain| output::number(Some(gain)));
    let cells =
        gains.map(|gain| output::number(Some(gain))).into_iter().chain([published.unwrap_or_default()]);
    Some([variant.to_owned(), group.name.clone()].into_iter().chain(cells).collect())
}

/// What a claim says that a variant gains over the baseline, for a group of VMs.
fn published_gain(experiment: &Experiment, variant: &str, group: &str) -> Option<f64> {
    let spec = &experiment.scenario.spec;
    let (metric, baseline) =
        (format!("performance:{group}"), &spec.variants[experiment.scenario.shown[0]].name);
    let is_gain = |claim: &&ClaimSpec| {
        (claim.variant.as_str(), &claim.metric, claim.compare)
            == (variant, &metric, Some(ClaimComparison::Ratio))
            && claim.against.as_ref().unwrap_or(&spec.variants[0].name) == baseline
    };
    spec.claims.iter().filter(is_gain).find_map(|claim| claim.published)
}

pub fn export(experiment: &Experiment, variant: &str, json: bool) -> Outcome<()> {
    let index =
        experiment.scenario.variant_named(variant).map_err(|problem| Failure::of("--libvirt", &problem))?;
    warn::<VmMapping>(experiment, &InputStore::default());
    let mut run = Run::new(experiment.variants[index].plan.clone());
    playback::advance(&mut run, u64::MAX, &mut || true);
    let mut domains = Map::new();
    for (vm, request) in run.plan.work.requests.iter().enumerate() {
        if let Some(why) = &run.vms[vm].refusal {
            output::warn(&[format!("{} is refused. {why}", request.name)]);
        }
        domains.extend(libvirt::of_vm(&run, vm).map(|xml| (request.name.clone(), Value::from(xml))));
    }
    if domains.is_empty() {
        return Err(Failure::Input(format!("--libvirt: no VM runs under {variant} at the end")));
    }
    match json {
        true => output::json(&json!({ "libvirt": domains })),
        false => domains.values().filter_map(Value::as_str).try_for_each(output::line),
    }
}
