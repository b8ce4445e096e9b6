//! The period against what it costs, what it holds back and how stale it lets reads get.

use super::{Measured, sweep};
use crate::plan::Plan;
use crate::schemes::{self, BI_PERIODIC};
use crate::views::{Axis, Study, Sweep, SweepChart};
use numalab_base::{Task, prose};
use numalab_lab::study::{Curve, StudyCache};
use std::rc::Rc;

const FACTORS: [f64; 7] = [0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0];
/// The range of the key `runtime.period_us`.
const PERIODS_US: std::ops::RangeInclusive<f64> = 0.1..=1e6;

pub fn start(plan: &Rc<Plan>, cache: &StudyCache) -> Task<Study> {
    let keys = &plan.periods[0].keys;
    let here = keys.runtime.period_us;
    let periods: Vec<f64> =
        FACTORS.iter().map(|factor| factor * here).filter(|us| PERIODS_US.contains(us)).collect();
    let scale = plan.periods[0].setting.runtime.period_us / here;
    let mut method =
        "This variant's work and rack under periodic BI at each period, without its events.".to_owned();
    if (scale - 1.0).abs() > 0.01 {
        method += &format!(" To suit the work's size, the periods in force are {scale:.3} times these.");
    }
    let points = periods.iter().map(|&period_us| {
        let mut keys = keys.clone();
        keys.runtime.period_us = period_us;
        (keys, schemes::get(BI_PERIODIC))
    });
    sweep(plan, cache, points.collect(), move |results| {
        let series = |id, label, read: &dyn Fn(&Measured) -> Option<f64>| {
            Curve::new(id, label, periods.iter().copied().zip(results.iter().map(read)))
        };
        let metric = |key, label| series(key, label, &|point| point.get(key));
        let slowdown =
            series("slowdown", "Slower than the best", &|point| point.excess_pct(fastest(results)?.1));
        let mut overhead = vec![metric("flushing_pct", "Time spent flushing")];
        overhead.extend(Some(slowdown).filter(|curve| !curve.points.is_empty()));
        let chart =
            |label, unit, logarithmic, curves| SweepChart { y: Axis { label, unit, logarithmic }, curves };
        let mut charts = vec![
            chart("Overhead", "%", false, overhead),
            chart("Memory held back", "bytes", false, vec![metric("held_back_bytes", "Peak")]),
            chart(
                "Staleness",
                "s",
                false,
                vec![
                    metric("staleness_bound_s", "Staleness bound"),
                    metric("max_staleness_s", "Oldest stale read"),
                ],
            ),
        ];
        charts.retain(|chart| chart.curves.iter().any(|curve| !curve.points.is_empty()));
        Study::Period(Sweep {
            method: method.clone(),
            finding: finding(&periods, results)
                .unwrap_or_else(|| "The work finishes at none of these periods.".into()),
            key: "runtime.period_us".into(),
            x: Axis { label: "Period", unit: "µs", logarithmic: true },
            here,
            charts,
        })
    })
}

fn fastest<'a>(results: &'a [Measured<'a>]) -> Option<(usize, &'a Measured<'a>)> {
    let costs = results.iter().enumerate().filter_map(|(at, point)| Some((at, point, point.cost()?)));
    costs.min_by(|a, b| a.2.total_cmp(&b.2)).map(|(at, point, _)| (at, point))
}

fn finding(periods: &[f64], results: &[Measured]) -> Option<String> {
    let mut finished = periods.iter().zip(results).filter(|(_, point)| point.get("flushing_pct").is_some());
    let (short, long) = (finished.next()?, finished.next_back()?);
    let period = |us: &f64| prose::duration(us / 1e6);
    let flushing = format!(
        "As periodic BI goes from {} to {}, flushing goes from {} to {} of the time",
        period(short.0),
        period(long.0),
        prose::percent(short.1.get("flushing_pct")?),
        prose::percent(long.1.get("flushing_pct")?)
    );
    let held = |point: &Measured| point.get("held_back_bytes").map(prose::bytes);
    Some(match (held(short.1).zip(held(long.1)), fastest(results)) {
        (Some((least, most)), _) => format!("{flushing}, and memory held back from {least} to {most}."),
        (None, Some((best, _))) => format!("{flushing}. It is fastest at {}.", period(&periods[best])),
        (None, None) => format!("{flushing}."),
    })
}
