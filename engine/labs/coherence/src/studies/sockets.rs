//! Speed against the number of sockets, and where shared memory overtakes message passing.

use super::{Measured, sweep};
use crate::plan::Plan;
use crate::schemes::{self, BI_ON_DEMAND, BI_PERIODIC, MESSAGE_PASSING, Scheme};
use crate::spec::Kind;
use crate::views::{Axis, Study, Sweep, SweepChart};
use numalab_base::{Problem, Result, Task, prose};
use numalab_lab::study::{Curve, StudyCache};
use std::rc::Rc;

/// The paper's machine.
const MOST_SOCKETS: u32 = 8;

pub fn start(plan: &Rc<Plan>, cache: &StudyCache) -> Result<Task<Study>> {
    let keys = &plan.periods[0].keys;
    if keys.workload.as_ref().is_some_and(|workload| workload.kind == Kind::Loads) {
        return Err(Problem::new("the load test runs on one socket"));
    }
    let (here, is_trace) = (keys.rack.sockets, keys.trace.is_some());
    let counts: Vec<u32> = (2..=MOST_SOCKETS).chain((here > MOST_SOCKETS).then_some(here)).collect();
    let mut compared: Vec<&Scheme> = [MESSAGE_PASSING, BI_PERIODIC, BI_ON_DEMAND].map(schemes::get).into();
    if compared.iter().all(|scheme| scheme.info.id != plan.scheme.info.id) {
        compared.push(plan.scheme);
    }
    let points = counts.iter().flat_map(|&sockets| {
        let mut keys = keys.clone();
        keys.rack.sockets = sockets;
        keys.rack.stalled.retain(|&socket| socket < sockets);
        compared.iter().map(move |&scheme| (keys.clone(), scheme))
    });
    Ok(sweep(plan, cache, points.collect(), move |results| {
        let rows: Vec<(u32, &[Measured])> =
            counts.iter().copied().zip(results.chunks(compared.len())).collect();
        let chart = |label, unit, read: &dyn Fn(&[Measured], usize) -> Option<f64>| {
            let curves = compared.iter().enumerate().map(|(index, scheme)| {
                let points = rows.iter().map(|(sockets, row)| (f64::from(*sockets), read(row, index)));
                Curve::new(scheme.info.id, scheme.info.label, points)
            });
            SweepChart { y: Axis { label, unit, logarithmic: false }, curves: curves.collect() }
        };
        let metric = |label, unit, key| chart(label, unit, &|row, index| row[index].get(key));
        let (charts, finding) = if is_trace {
            let counts = [("Stale reads", "stale_reads"), ("Flushes", "flushes"), ("Messages", "messages")];
            let finding = "A trace keeps its own pace, so this shows its traffic and not its speed.";
            (counts.map(|(label, key)| metric(label, "", key)).into(), finding.into())
        } else {
            let speed = match results.iter().any(|point| point.get("iterations").is_some()) {
                true => metric("Run time", "s", "runtime_s"),
                false => metric("Throughput", "M/s", "throughput_mops"),
            };
            let gain =
                chart("Faster than message passing", "%", &|row, index| row[0].excess_pct(&row[index]));
            let findings = (1..compared.len()).map(|index| overtaking(compared[index], index, &rows));
            (vec![speed, gain], findings.collect::<Vec<_>>().join(" "))
        };
        Study::Sockets(Sweep {
            method: "This variant's work and settings on each number of sockets, without its events.".into(),
            finding,
            key: "rack.sockets".into(),
            x: Axis { label: "Sockets", unit: "", logarithmic: false },
            here: here.into(),
            charts,
        })
    }))
}

fn overtaking(scheme: &Scheme, index: usize, rows: &[(u32, &[Measured])]) -> String {
    let leads = |(_, row): &&(u32, &[Measured])| row[0].excess_pct(&row[index]).is_some_and(|pct| pct > 0.0);
    let (label, last) = (scheme.info.label, rows[rows.len() - 1].0);
    match rows.iter().rev().take_while(leads).last() {
        Some((sockets, _)) if *sockets == rows[0].0 => format!("{label} beats message passing throughout."),
        Some((sockets, _)) => format!("{label} overtakes message passing at {sockets} sockets."),
        None => {
            format!("{label} is not ahead of message passing at {}.", prose::counted(last.into(), "socket"))
        }
    }
}
