//! The load test's throughput over its working set, at several periods, against never flushing.

use super::{Measured, sweep};
use crate::plan::Plan;
use crate::schemes::{self, BI_PERIODIC, FLUSH_ALWAYS, NONE};
use crate::spec::Kind;
use crate::views::{Axis, Study, Sweep, SweepChart};
use numalab_base::{Problem, Result, Task, prose};
use numalab_lab::study::{Curve, StudyCache};
use std::rc::Rc;

const SIZES_KIB: [f64; 5] = [256.0, 1024.0, 4096.0, 16_384.0, 65_536.0];
/// The paper's.
const PERIODS_US: [f64; 2] = [100_000.0, 10_000.0];

pub fn start(plan: &Rc<Plan>, cache: &StudyCache) -> Result<Task<Study>> {
    let keys = &plan.periods[0].keys;
    let workload = keys.workload.clone().filter(|workload| workload.kind == Kind::Loads);
    let workload = workload.ok_or_else(|| Problem::new("only the load test has a working set to sweep"))?;
    let mut periods = PERIODS_US.to_vec();
    periods.extend(Some(keys.runtime.period_us).filter(|own| !PERIODS_US.contains(own)));
    let mut columns = vec![(NONE, PERIODS_US[0])];
    columns.extend(periods.iter().map(|&period_us| (BI_PERIODIC, period_us)));
    columns.push((FLUSH_ALWAYS, PERIODS_US[0]));
    let points = SIZES_KIB.iter().flat_map(|&size| columns.iter().map(move |column| (size, column))).map(
        |(size, (id, period_us))| {
            let (mut keys, mut workload) = (keys.clone(), workload.clone());
            workload.loads.working_set_kib = size;
            (keys.workload, keys.runtime.period_us) = (Some(workload), *period_us);
            (keys, schemes::get(id))
        },
    );
    let (points, here) = (points.collect(), workload.loads.working_set_kib);
    Ok(sweep(plan, cache, points, move |results| {
        let share = |row: &[Measured], index: usize| Some(100.0 * row[0].cost()? / row[index].cost()?);
        let curves = columns.iter().enumerate().skip(1).map(|(index, &(id, period_us))| {
            let label = match id {
                BI_PERIODIC => format!("Every {}", prose::duration(period_us / 1e6)),
                _ => schemes::get(id).info.label.into(),
            };
            let shares = results.chunks(columns.len()).map(|row| share(row, index));
            Curve::new(&format!("{id}-{period_us}"), &label, SIZES_KIB.into_iter().zip(shares))
        });
        let curves: Vec<_> = curves.collect();
        let loss =
            |(size, share): &(f64, f64)| format!("{:.1}% at {}", 100.0 - share, prose::bytes(1024.0 * size));
        let ends = [curves[1].points.first(), curves[1].points.last()];
        Study::WorkingSet(Sweep {
            method: "The load test on each working set, against the same loads with no flushing at all."
                .into(),
            finding: format!(
                "Flushing {} costs {}.",
                curves[1].label.to_lowercase(),
                prose::and(&ends.into_iter().flatten().map(loss).collect::<Vec<_>>())
            ),
            key: "workload.working_set_kib".into(),
            x: Axis { label: "Working set", unit: "KiB", logarithmic: true },
            here,
            charts: vec![SweepChart {
                y: Axis { label: "Throughput kept", unit: "%", logarithmic: false },
                curves,
            }],
        })
    }))
}
