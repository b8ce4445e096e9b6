//! Resolves a scenario's variants and their events into plans.

use crate::alone::Alone;
use crate::cores::List;
use crate::plan::{Fixed, Plan, Scheduling, Work};
use crate::spec::{Keys, MOST_PROGRAMS, RingDesign, WorkKind};
use crate::system::System;
use crate::{node, programs, schedulers, typed};
use numalab_base::{Problem, Result};
use numalab_lab::period::Period;
use numalab_lab::variant::{self, plan_id};
use numalab_lab::{InputStore, Scenario};
use numalab_model::trace::TraceKind;
use serde_json::json;
use std::collections::BTreeMap;
use std::rc::Rc;

/// The work of the variants so far, with the names of its sources. Those that do the same work share its runs alone.
pub type Works = BTreeMap<String, (Work, Vec<String>)>;

pub type Experiment = numalab_lab::Experiment<Scheduling>;

/// `usual` is the scenario's own hardware, without a variant's changes.
pub fn plans(
    scenario: &Scenario<Keys>,
    index: usize,
    usual: &System,
    works: &mut Works,
    inputs: &InputStore,
) -> Result<variant::Plans<Scheduling>> {
    let own = scenario.of_variant(index)?;
    let (keys, seed) = (&own.spec.keys, u64::from(own.spec.seed));
    let scheduler = schedulers::named(own.spec.variants[index].policy())
        .map_err(|problem| problem.under(&own.policy_key(index)))?;
    let periods = Period::all(&own, index, Scheduling::new(scheduler), ())?;
    let mut hardware = periods[0].system(keys)?;
    let is_typed = keys.trace.is_none() && keys.workload.kind == WorkKind::Typed;
    // Typed requests name their banks and rows, so their addresses follow the variant's channel and nothing moves them.
    hardware.pages.take_if(|_| is_typed);
    let work_id = plan_id(&json!([seed, keys.workload, keys.cores, keys.trace]));
    let (work, names) = match works.get(&work_id).filter(|_| !is_typed) {
        Some(known) => known.clone(),
        None => work(keys, seed, if is_typed { &hardware } else { usual }, inputs)?,
    };
    works.insert(work_id.clone(), (work.clone(), names.clone()));
    let step_clocks = if is_typed { 1 } else { hardware.channel().timing.mhz };
    let fixed = Fixed { seed, hardware, work, work_id, names, step_clocks };
    variant::plans(&periods, |periods| {
        let scheduling = Vec::from_iter(
            periods.iter().map(|period| json!([period.scheduler.info.id, period.parameters, period.event])),
        );
        let identity = json!(["controller", seed, scenario.spec.keys, keys, scheduling]);
        Ok(Plan::new(identity, fixed.played(step_clocks), fixed.clone(), periods))
    })
}

fn work(keys: &Keys, seed: u64, hardware: &System, inputs: &InputStore) -> Result<(Work, Vec<String>)> {
    if let Some(spec) = &keys.trace {
        let trace = inputs.selected(spec)?;
        if trace.kind == TraceKind::Faults {
            let problem =
                Problem::at_key("trace", "this trace holds page faults, which are not requests to memory");
            return Err(problem.hint("Use a trace of loads and stores, or lines such as `0x1f40 R`."));
        }
        let (threads, sources) = (trace.threads.len(), trace.threads.len().min(MOST_PROGRAMS));
        let name = |source: usize| match threads {
            1 => "Trace".into(),
            _ if source + sources < threads => format!("Thread {} and others", trace.threads[source].tid),
            _ => format!("Thread {}", trace.threads[source].tid),
        };
        return Ok((Work::List(List::Trace(trace.clone(), sources)), (0..sources).map(name).collect()));
    }
    let programs = match keys.workload.kind {
        WorkKind::Programs => programs::resolve(&keys.workload.programs, &keys.cores)?,
        WorkKind::Node => node::programs(&keys.workload.node, &keys.cores, hardware, seed),
        WorkKind::Typed => {
            let requests = typed::parse(&keys.workload.requests, &hardware.channel().geometry)?;
            let last = requests.iter().map(|(_, request)| request.source).max().unwrap_or(0);
            let names = (0..=last).map(|source| char::from(b'A' + source).to_string()).collect();
            return Ok((Work::List(List::Timed(requests.into())), names));
        }
    };
    let (names, alone) = (
        programs.iter().map(|program| program.name.clone()).collect(),
        Alone::new(hardware, &programs, seed),
    );
    Ok((
        Work::Programs {
            programs: programs.into(),
            duration_us: keys.workload.duration_us.into(),
            alone: Rc::new(alone),
        },
        names,
    ))
}

pub fn warnings(keys: &Keys, inputs: &InputStore) -> Vec<String> {
    let Some(trace) = keys.trace.as_ref().and_then(|spec| inputs.selected(spec).ok()) else {
        return Vec::new();
    };
    let doubts = [
        (
            trace.is_sampled(),
            "The trace holds only samples, so it shows fewer row hits than its program has.",
        ),
        (
            trace.timed,
            "The trace's times are not used: its requests are offered as fast as they are accepted.",
        ),
        (
            keys.rings.design != RingDesign::None && keys.cache.size_kib == 0 && trace.threads.len() == 1,
            "The trace's only thread runs on the controller's node, so no flit crosses the rings. Set `cache.size_kib` to spread its lines over the nodes.",
        ),
        (!trace.knows_writes(), "The trace does not tell reads from writes, so all count as reads."),
        (
            !trace.mappings.is_empty() || !trace.fetches.is_empty(),
            "The trace's addresses are taken for physical ones, and accesses that hit in a cache count too. Set `cache.size_kib` to filter them.",
        ),
    ];
    doubts.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text.into()).collect()
}
