//! The paper's motivating studies, as steady states on the run's machine. No mapper takes part.

use crate::applications::Application;
use crate::cache::{self, Tenant};
use crate::host::{Host, MIB};
use crate::layout::Layout;
use crate::plan::Plan;
use crate::steady::{Steady, steady};
use crate::views::{ApplicationView, Study};
use itertools::Itertools;
use numalab_base::{Ordered, Problem, Progress, Result, Task, prose};
use numalab_lab::study::{Curve, Figures, in_turn};
use numalab_model::machine::LINE_BYTES;
use std::rc::Rc;

const MOST_DISTANCES: usize = 12;

/// Those with both cores and memory.
fn whole_nodes(host: &Host) -> impl Iterator<Item = usize> + Clone + '_ {
    host.nodes().filter(|&node| !host.cores[node].is_empty() && host.capacity_mib[node] >= 2)
}

/// The first of the VMs, which each have `vcpus` on every one of the nodes, and equal memory there.
fn first_of(plan: &Plan, applications: &[&Application], nodes: &[usize], vcpus: usize) -> Steady {
    let (host, mut layout) = (&plan.host, Layout::empty(&plan.host, applications.len()));
    for vm in 0..applications.len() {
        let cores = layout.cores_by_hand(host, nodes, vcpus * nodes.len());
        layout.set(vm, Some(layout.touched_from(host, cores, nodes.len() as u64)));
    }
    steady(host, &layout, applications, plan.work.numa_aware)[0]
}

/// A part for each application.
fn by_application(
    plan: Rc<Plan>,
    figures: impl Fn(&Plan, &Application) -> Vec<f64> + Clone + 'static,
    conclude: impl Fn(&[Application], Vec<Vec<f64>>) -> Study + 'static,
) -> Task<Study> {
    let work = plan.work.clone();
    let begin = move |index: usize| -> Result<Task<Figures>> {
        let (plan, figures) = (plan.clone(), figures.clone());
        Ok(Box::new(move || {
            Ok(Progress::Done(figures(&plan, &plan.work.applications[index]).into_iter().map(Some).collect()))
        }))
    };
    in_turn(work.applications.len(), begin, move |rows| {
        conclude(&work.applications, rows.iter().map(|row| row.iter().flatten().copied().collect()).collect())
    })
}

fn curves(applications: &[Application], across: &[f64], rows: Vec<Vec<f64>>) -> Vec<Curve> {
    let curve = |(application, row): (&Application, Vec<f64>)| Curve {
        id: application.name.clone(),
        label: application.name.clone(),
        points: across.iter().copied().zip(row).collect(),
    };
    applications.iter().zip(rows).map(curve).collect()
}

pub fn co_location(plan: Rc<Plan>) -> Result<Task<Study>> {
    let host = &plan.host;
    let node = whole_nodes(host).find(|&node| host.cores[node].len() >= 2);
    let node = node.ok_or_else(|| Problem::new("this study needs a node with memory and two cores"))?;
    let vcpus = host.cores[node].len() / 2;
    let method = format!(
        "Two VMs of {} share the cache and memory of {}.",
        prose::counted(vcpus as f64, "vCPU"),
        host.in_words([node])
    );
    let row = move |plan: &Plan, own: &Application| {
        let speed = |all: &[&Application]| first_of(plan, all, &[node], vcpus).instructions_per_ns;
        let alone = speed(&[own]);
        plan.work.applications.iter().map(|other| speed(&[own, other]) / alone).collect()
    };
    Ok(by_application(plan, row, move |all, performances| Study::CoLocation {
        method: method.clone(),
        applications: all
            .iter()
            .map(|one| ApplicationView { name: one.name.clone(), class: one.class })
            .collect(),
        performances,
    }))
}

pub fn distance(plan: Rc<Plan>) -> Result<Task<Study>> {
    let host = &plan.host;
    let apart = |&(from, to): &(usize, usize)| host.distance(from, to);
    let mut pairs: Vec<(usize, usize)> =
        whole_nodes(host).tuple_combinations().ordered_by_key(apart).collect();
    pairs.dedup_by_key(|pair| apart(pair));
    let pairs: Vec<_> = pairs.iter().copied().step_by(pairs.len().div_ceil(MOST_DISTANCES).max(1)).collect();
    if pairs.len() < 2 {
        return Err(Problem::new(
            "this study needs pairs of nodes at two distances or more, and this machine has none",
        ));
    }
    let vcpus = whole_nodes(host).map(|node| host.cores[node].len()).min().unwrap_or(1);
    let distances: Vec<f64> = pairs.iter().map(|pair| apart(pair).into()).collect();
    let method = format!(
        "One VM has {} and half of its memory on each of two nodes. The nearest pair counts as 100%.",
        prose::counted(vcpus as f64, "vCPU")
    );
    let row = move |plan: &Plan, own: &Application| {
        let speeds = pairs
            .iter()
            .map(|&(a, b)| first_of(plan, &[own], &[a, b], vcpus).instructions_per_ns)
            .collect_vec();
        speeds.iter().map(|speed| 100.0 * speed / speeds[0]).collect()
    };
    Ok(by_application(plan, row, move |all, rows| Study::Distance {
        method: method.clone(),
        curves: curves(all, &distances, rows),
    }))
}

pub fn miss_curves(plan: Rc<Plan>) -> Task<Study> {
    let sizes_mib: Vec<f64> = (0..=28).map(|step| libm::exp2(f64::from(step) / 4.0 - 5.0)).collect();
    let across = sizes_mib.clone();
    let row = move |_: &Plan, own: &Application| {
        let (working_set, stream_rate) = (own.working_set_mib * MIB / LINE_BYTES, own.streaming_pct / 100.0);
        let tenant = Tenant { working_set, reuse_rate: 1.0 - stream_rate, stream_rate };
        let mpki = |mib: &f64| {
            own.accesses_pki * tenant.miss_ratio(cache::stay_ns(&[tenant], mib * MIB / LINE_BYTES))
        };
        sizes_mib.iter().map(mpki).collect()
    };
    by_application(plan, row, move |all, rows| Study::MissCurves {
        method: "One vCPU has an LRU cache of each size to itself.".into(),
        curves: curves(all, &across, rows),
    })
}
