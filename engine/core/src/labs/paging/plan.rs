//! Resolves a scenario's variants into plans: the checked work, rack and policy over time.

use super::jobs::Rehearsed;
use super::rack::layout::Layout;
use super::replacement::{Choice, Seeing};
use super::spec::{ClientSpec, PagingKeys, RackSpec, RaidSpec, ServerEvent};
use super::{labels, metrics};
use crate::api::paging_views::{PageRegion, Setup};
use crate::api::views::PolicyPeriod;
use crate::labs::variant;
use crate::problem::{Problem, Result};
use crate::prose;
use crate::scenario::spec::{EventSpec, ScenarioSpec};
use crate::scenario::{Scenario, claims};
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

pub type Variant = variant::Variant<Plan>;

pub struct Experiment {
    pub scenario: Scenario<PagingKeys>,
    pub variants: Vec<Variant>,
}

/// Finds or makes the work that a scenario describes.
pub type Rehearse<'a> = &'a mut dyn FnMut(&ScenarioSpec<PagingKeys>) -> Result<Rc<Rehearsed>>;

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

/// Each variant's scenario, with its overrides applied.
pub fn overridden(scenario: &Scenario<PagingKeys>) -> Result<Vec<Scenario<PagingKeys>>> {
    let own = scenario.spec.variants.iter().enumerate().map(|(index, variant)| {
        let here = |problem: Problem| problem.under(&format!("variants.{index}.set"));
        let own = if variant.set.is_empty() {
            scenario.clone()
        } else {
            scenario.with(&variant.set).map_err(here)?
        };
        match own.spec.rack.servers == scenario.spec.rack.servers {
            true => Ok(own),
            false => Err(here(Problem::at_key("rack.servers", "variants share the rack's servers"))),
        }
    });
    own.collect()
}

/// Moves a problem to the variant's overrides, if they set its key.
pub fn blame(scenario: &Scenario<PagingKeys>, variant: usize, problem: Problem) -> Problem {
    let overrides = crate::scenario::flatten(&scenario.spec.variants[variant].set);
    match overrides.iter().any(|(key, _)| Some(key) == problem.key.as_ref()) {
        true => problem.under(&format!("variants.{variant}.set")),
        false => problem,
    }
}

impl Experiment {
    pub fn new(scenario: Scenario<PagingKeys>, rehearse: Rehearse) -> Result<Self> {
        let mut plans = Vec::new();
        for (index, own) in overridden(&scenario)?.into_iter().enumerate() {
            plans.push(
                variant_plans(own, index, rehearse).map_err(|problem| blame(&scenario, index, problem))?,
            );
        }
        claims::check(&scenario, metrics::METRICS)?;
        let mut variants = Vec::new();
        let all: Vec<&Plan> = plans.iter().map(|(plan, _)| &**plan).collect();
        for (index, (plan, ghost)) in plans.iter().cloned().enumerate() {
            let label = |plan: &Plan| labels::label(&scenario, index, plan, &all);
            let ghost_label = ghost.as_deref().map(label).unwrap_or_default();
            Variant { label: label(&plan), ghost_label, plan, ghost }.join(&mut variants);
        }
        Ok(Self { scenario, variants })
    }
}

/// The variant's plan, and that of its old future.
fn variant_plans(
    scenario: Scenario<PagingKeys>,
    index: usize,
    rehearse: Rehearse,
) -> Result<(Rc<Plan>, Option<Rc<Plan>>)> {
    let (spec, job) = (&scenario.spec.variants[index], rehearse(&scenario.spec)?);
    let policy = Choice::new(spec.policy()).map_err(|problem| problem.under(&scenario.policy_key(index)))?;
    let policy = policy
        .with(&spec.parameters)
        .map_err(|problem| problem.under(&format!("variants.{index}.parameters")))?;
    let (mut stages, mut current) = (vec![Stage::first(&scenario.spec, &job, policy)?], scenario.clone());
    for (place, event) in scenario.events_of(index) {
        let next = next_stage(&stages[stages.len() - 1], event, &mut current, &job);
        stages.push(next.map_err(|problem| problem.under(&place))?);
    }
    let plan = |stages: &[Stage]| Plan::new(scenario.spec.seed.into(), job.clone(), stages.to_vec());
    let earlier = &stages[..stages.len() - 1];
    Ok((plan(&stages)?, (!earlier.is_empty()).then(|| plan(earlier)).transpose()?))
}

fn next_stage(
    before: &Stage,
    event: &EventSpec<ServerEvent>,
    scenario: &mut Scenario<PagingKeys>,
    job: &Rehearsed,
) -> Result<Stage> {
    let mut stage = before.clone();
    if !event.set.is_empty() {
        let shape = |keys: &PagingKeys| {
            let PagingKeys { client, rack, raid, workload, trace, .. } = keys;
            json!([
                client.threads,
                client.cores,
                client.seeing,
                rack.servers,
                raid.level,
                raid.stripes,
                workload,
                trace
            ])
        };
        let changed = scenario.with(&event.set).map_err(|problem| problem.under("set"))?;
        if shape(&changed.spec) != shape(&scenario.spec) {
            let message = "the work, threads, cores, servers, RAID level, stripes and what the policy sees cannot change in mid-run";
            return Err(Problem::at_key("set", message).hint("Make this change from the start instead."));
        }
        stage = Stage::first(&changed.spec, job, stage.policy).map_err(|problem| problem.under("set"))?;
        *scenario = changed;
    }
    let mut changes = Vec::new();
    if let Some(typed) = &event.policy {
        stage.policy = Choice::new(typed).map_err(|problem| problem.under("policy"))?;
        changes.push(format!("Swapped to {}", stage.policy.entry.info.label));
    }
    stage.policy = stage.policy.with(&event.parameters).map_err(|problem| problem.under("parameters"))?;
    changes.extend(variant::settings_in_words(event));
    for (key, server, what) in server_changes(&event.action) {
        if server >= stage.rack.servers {
            return Err(Problem::at_key(
                key,
                format!("the servers are numbered 0 to {}", stage.rack.servers - 1),
            ));
        }
        changes.push(format!("Server {server} {what}"));
    }
    if changes.is_empty() {
        let hint = "Give it `policy`, `parameters`, `set`, `fail_server`, `slow_server` or `replace_server`.";
        return Err(Problem::new("the event changes nothing").hint(hint));
    }
    Ok(Stage { at_s: event.at_s, servers: event.action.clone(), change: changes.join("; "), ..stage })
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
