//! All that one run depends on: its work, and its client, rack and policy over time.

use super::jobs::Rehearsed;
use super::rack::layout::Layout;
use super::replacement::{Choice, Seeing};
use super::spec::{ClientSpec, PagingKeys, RackSpec, RaidSpec, ServerEvent};
use crate::api::paging_views::{PageRegion, Setup};
use crate::api::views::PolicyPeriod;
use crate::labs::variant;
use crate::problem::{Problem, Result};
use crate::prose;
use serde_json::json;
use std::rc::Rc;

/// A run that faults as little as it can takes about this many steps.
const FEWEST_STEPS: f64 = 1000.0;
/// The longest wait for one reply takes no more steps than this.
const STEPS_PER_WAIT: f64 = 50.0;

pub struct Plan {
    pub id: String,
    pub seed: u64,
    /// Sets how often the run is looked at, and nothing that happens in it.
    pub epoch_us: f64,
    pub job: Rc<Rehearsed>,
    pub layout: Layout,
    /// By time; the first is at 0.
    pub stages: Vec<Stage>,
}

#[derive(Clone)]
pub struct Stage {
    pub at_s: f64,
    pub client: ClientSpec,
    pub rack: RackSpec,
    pub raid: RaidSpec,
    /// Of all threads together.
    pub frames: usize,
    pub policy: Choice,
    pub servers: ServerEvent,
    /// What differs from the stage before, in words.
    pub change: String,
}

/// A thread's share of the frames. The first threads take those left over.
pub fn slice_of(frames: usize, threads: usize, thread: usize) -> usize {
    frames / threads + usize::from(thread < frames % threads)
}

impl Stage {
    pub fn first(keys: &PagingKeys, job: &Rehearsed, policy: Choice) -> Result<Self> {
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
        let (servers, change) = Default::default();
        Ok(Self { at_s: 0.0, client, rack, raid, frames: frames as usize, policy, servers, change })
    }
}

impl Plan {
    pub fn new(seed: u64, job: Rc<Rehearsed>, stages: Vec<Stage>) -> Result<Rc<Self>> {
        let Stage { client, rack, raid, .. } = &stages[0];
        let layout = Layout::new(raid, rack.servers).map_err(|problem| problem.under("raid.level"))?;
        let first_touches = job.work.footprints.iter().sum::<usize>() as f64;
        let least_us = (job.references() * client.access_ns / 1e3
            + first_touches * (rack.round_trip_us + rack.request_us))
            / f64::from(client.threads.min(client.cores));
        let waits = stages.iter().map(|Stage { client, rack, raid, servers, .. }| {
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
        let described = stages.iter().map(|stage| {
            let Stage { at_s, client, rack, raid, policy, servers, change, .. } = stage;
            json!([at_s, client, rack, raid, policy.entry.info.id, policy.parameters, servers, change])
        });
        let id = variant::plan_id(&json!([job.identity, described.collect::<Vec<_>>()]));
        Ok(Rc::new(Self { id, seed, epoch_us, job, layout, stages }))
    }

    fn setup(&self, stage: &Stage) -> Setup {
        let regions = self.job.work.regions.iter().map(|region| PageRegion {
            name: region.name.clone(),
            first_page: region.pages.start,
            pages: region.pages.len() as u32,
        });
        Setup {
            from_s: stage.at_s,
            workload: self.job.label.clone(),
            pages: self.job.work.pages as u32,
            references: self.job.references(),
            threads: stage.client.threads,
            cores: stage.client.cores,
            frames: stage.frames as u32,
            seeing: if stage.client.seeing == Seeing::FaultsOnly { "faults-only" } else { "every-access" }
                .into(),
            level: self.layout.level.id().into(),
            level_label: self.layout.level.label().into(),
            padded: self.layout.padded,
            detector: stage.raid.detector,
            failures_survived: self.layout.failures_survived() as u32,
            storage_factor: self.layout.storage_factor(),
            regions: regions.collect(),
        }
    }
}

impl variant::Plan for Plan {
    fn id(&self) -> &str {
        &self.id
    }

    fn epoch_s(&self) -> f64 {
        self.epoch_us / 1e6
    }

    fn stages(&self) -> impl Iterator<Item = (PolicyPeriod, &str)> {
        self.stages.iter().map(|Stage { at_s, policy, change, .. }| {
            let (id, label) = (policy.entry.info.id.to_owned(), policy.entry.info.label.into());
            let period = PolicyPeriod {
                from_s: *at_s,
                policy: id.clone(),
                id,
                label,
                parameters: json!(policy.parameters),
            };
            (period, change.as_str())
        })
    }

    fn setups(&self) -> Vec<Setup> {
        let mut setups: Vec<Setup> = self.stages.iter().map(|stage| self.setup(stage)).collect();
        setups.dedup_by(|later, before| (later.frames, later.detector) == (before.frames, before.detector));
        setups
    }
}

/// For each: its key, its server, and what happens to that.
pub fn server_changes(event: &ServerEvent) -> impl Iterator<Item = (&'static str, u32, String)> {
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
