//! All that one run depends on: its work, and its client, rack and policy over time.

use crate::jobs::Rehearsed;
use crate::rack::layout::Layout;
use crate::replacement::{Choice, Seeing};
use crate::spec::{ClientSpec, PagingKeys, RackSpec, RaidSpec, ServerEvent};
use crate::views::{PageRegion, Setup};
use numalab_base::{Problem, Result, prose};
use numalab_lab::{period, variant};
use serde_json::json;
use std::rc::Rc;

/// A run that faults as little as it can takes about this many steps.
const FEWEST_STEPS: f64 = 1000.0;
/// The longest wait for one reply takes no more steps than this.
const STEPS_PER_WAIT: f64 = 50.0;

pub type Plan = variant::Plan<InForce>;
pub type Period = period::Period<InForce>;

pub struct Fixed {
    pub seed: u64,
    /// Sets how often the run is looked at, and nothing that happens in it.
    pub epoch_us: f64,
    pub job: Rc<Rehearsed>,
    pub layout: Layout,
}

#[derive(Clone)]
pub struct InForce {
    pub client: ClientSpec,
    pub rack: RackSpec,
    pub raid: RaidSpec,
    /// Of all threads together.
    pub frames: usize,
    pub policy: Choice,
    pub servers: ServerEvent,
}

/// A thread's share of the frames. The first threads take those left over.
pub fn slice_of(frames: usize, threads: usize, thread: usize) -> usize {
    frames / threads + usize::from(thread < frames % threads)
}

impl InForce {
    pub fn new(keys: &PagingKeys, job: &Rehearsed, policy: Choice) -> Result<Self> {
        let PagingKeys { client, rack, raid, .. } = keys.clone();
        let share = (job.work.pages as f64 * client.local_pct / 100.0).round() as u32;
        let frames = client.frames.unwrap_or(share.max(client.threads));
        if frames < client.threads {
            let message = format!(
                "each of the {} threads needs a frame of its own, and there are only {frames}",
                client.threads
            );
            return Err(Problem::at_key("client.frames", message));
        }
        Ok(Self { client, rack, raid, frames: frames as usize, policy, servers: ServerEvent::default() })
    }
}

pub fn new(seed: u64, job: Rc<Rehearsed>, periods: Vec<Period>) -> Result<Rc<Plan>> {
    let InForce { client, rack, raid, .. } = &periods[0].settings;
    let layout = Layout::new(raid, rack.servers).map_err(|problem| problem.under("raid.level"))?;
    let first_touches = job.work.footprints.iter().sum::<usize>() as f64;
    let least_us = (job.references() * client.access_ns / 1e3
        + first_touches * (rack.round_trip_us + rack.request_us))
        / f64::from(client.threads.min(client.cores));
    let waits = periods.iter().map(|period| {
        let InForce { client, rack, raid, servers, .. } = &period.settings;
        let (wire_us, delay_us) =
            (33.0 / rack.link_gbps, servers.slow_server.map_or(0.0, |slow| slow.delay_us));
        let per_piece_us = f64::from(layout.holders(0).count_ones()) * (rack.request_us + wire_us);
        client.fault_us
            + client.access_ns / 1e3
            + rack.round_trip_us
            + per_piece_us
            + raid.parity_us
            + raid.timeout_us
            + delay_us
    });
    let epoch_us = (least_us / FEWEST_STEPS).max(waits.fold(0.0, f64::max) / STEPS_PER_WAIT);
    let described = periods.iter().map(|period| {
        let Period { at_s, change, settings: InForce { client, rack, raid, policy, servers, .. }, .. } =
            period;
        json!([at_s, client, rack, raid, policy.entry.info.id, policy.parameters, servers, change])
    });
    let identity = json!([job.identity, described.collect::<Vec<_>>()]);
    Ok(Plan::new(identity, epoch_us / 1e6, Fixed { seed, epoch_us, job, layout }, periods))
}

fn setup(plan: &Plan, period: &Period) -> Setup {
    let regions = plan.job.work.regions.iter().map(|region| PageRegion {
        name: region.name.clone(),
        first_page: region.pages.start,
        pages: region.pages.len() as u32,
    });
    Setup {
        from_s: period.at_s,
        workload: plan.job.label.clone(),
        pages: plan.job.work.pages as u32,
        references: plan.job.references(),
        threads: period.client.threads,
        cores: period.client.cores,
        frames: period.frames as u32,
        seeing: if period.client.seeing == Seeing::FaultsOnly { "faults-only" } else { "every-access" }
            .into(),
        level: plan.layout.level.id().into(),
        level_label: plan.layout.level.label().into(),
        padded: plan.layout.padded,
        detector: period.raid.detector,
        failures_survived: plan.layout.failures_survived() as u32,
        storage_factor: plan.layout.storage_factor(),
        regions: regions.collect(),
    }
}

pub fn setups(plan: &Plan) -> Vec<Setup> {
    let mut setups: Vec<Setup> = plan.periods.iter().map(|period| setup(plan, period)).collect();
    setups.dedup_by(|later, before| (later.frames, later.detector) == (before.frames, before.detector));
    setups
}

/// For each: its key, its server, and what happens to that.
pub(crate) fn server_changes(event: &ServerEvent) -> impl Iterator<Item = (&'static str, u32, String)> {
    let slow = event.slow_server.map(|slow| {
        let what = match slow.delay_us > 0.0 {
            true => format!("slows by {}", prose::duration(slow.delay_us / 1e6)),
            false => "is back to speed".into(),
        };
        ("slow_server.server", slow.server, what)
    });
    let failed = event.fail_server.map(|server| ("fail_server", server, "fails".into()));
    [failed, event.replace_server.map(|server| ("replace_server", server, "is replaced".into())), slow]
        .into_iter()
        .flatten()
}
