//! What each RAID level costs in time and memory, and how many failures it survives.

use super::measure;
use crate::plan::{self, InForce, Period, Plan};
use crate::rack::layout::Layout;
use crate::spec::{Level, RaidSpec, ServerEvent};
use crate::views::{LevelCost, Study};
use numalab_base::{Result, Task, ratio};
use numalab_lab::study::{StudyCache, in_turn};

pub fn start(plan: &Plan, cache: StudyCache) -> Result<Task<Study>> {
    let first = &plan.periods[0];
    // A healthy run of each level that the rack allows, and a degraded one if the level survives that.
    let mut plans = Vec::new();
    for level in Level::ALL {
        let healthy = Period::first(InForce {
            raid: RaidSpec { level, ..first.raid.clone() },
            ..first.settings.clone()
        });
        let Ok(layout) = Layout::new(&healthy.raid, first.rack.servers) else { continue };
        let servers = ServerEvent { fail_server: Some(0), ..ServerEvent::default() };
        let failure = Period::first(InForce { servers, ..healthy.settings.clone() });
        plans.push(plan::new(plan.seed, plan.job.clone(), vec![healthy.clone()])?);
        if layout.failures_survived() > 0 {
            plans.push(plan::new(plan.seed, plan.job.clone(), vec![healthy, failure])?);
        }
    }
    let layouts: Vec<Layout> = plans.iter().map(|plan| plan.layout).collect();
    let method = format!(
        "The variant's work runs under each level on {} servers, and again with server 0 down from the start.",
        first.rack.servers
    );
    Ok(in_turn(
        plans.len(),
        move |index| Ok(measure(&cache, plans[index].clone(), "runtime_s")),
        move |times| {
            let times = times.concat();
            let runs: Vec<_> = layouts.iter().zip(&times).collect();
            let slowdown = |run: Option<&(&Layout, &Option<f64>)>| ratio((*run?.1)?, times[0]?);
            let levels = runs.chunk_by(|a, b| a.0 == b.0).filter_map(|runs| {
                let layout = runs[0].0;
                Some(LevelCost {
                    level: layout.level.id().into(),
                    label: layout.level.label().into(),
                    slowdown: slowdown(runs.first())?,
                    degraded_slowdown: slowdown(runs.get(1)),
                    storage_factor: layout.storage_factor(),
                    failures_survived: layout.failures_survived() as u32,
                })
            });
            Study::Tradeoff { method: method.clone(), levels: levels.collect() }
        },
    ))
}
