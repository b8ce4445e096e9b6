//! Throughput against the number of threads, when every reference faults.

use super::measure;
use crate::jobs;
use crate::plan::{self, InForce, Period, Plan};
use crate::replacement::Choice;
use crate::spec::{ClientSpec, Level, PagingKeys, RaidSpec};
use crate::views::Study;
use crate::work::{Kind, WorkloadSpec};
use numalab_base::{Task, progress};
use numalab_lab::InputStore;
use numalab_lab::study::{Curve, StudyCache, in_turn};
use std::rc::Rc;

const MOST_THREADS: usize = 64;
const READS: u32 = 60;

pub fn start(plan: Rc<Plan>, cache: StudyCache) -> Task<Study> {
    let mut levels = vec![Level::None, plan.layout.level];
    levels.dedup();
    let (here, cores, shown) = (plan.periods[0].client.threads, plan.periods[0].client.cores, levels.clone());
    let begin = move |index: usize| {
        let (first, threads) = (&plan.periods[0], (1 + index % MOST_THREADS) as u32);
        // With one frame each, a loop over a page on every server faults every time, whatever the policy.
        let workload = WorkloadSpec {
            kind: Kind::Loop,
            pages: first.rack.servers,
            references: READS,
            write_pct: 0.0,
            ..WorkloadSpec::default()
        };
        let keys = PagingKeys {
            client: ClientSpec { threads, frames: Some(threads), ..first.client.clone() },
            rack: first.rack.clone(),
            raid: RaidSpec { level: levels[index / MOST_THREADS], ..first.raid.clone() },
            workload: Some(workload),
            trace: None,
            graph: None,
        };
        let job = progress::complete(jobs::rehearse(&keys, plan.seed, &InputStore::default())?)?;
        let period = Period::first(InForce::new(&keys, &job, Choice::new("fifo")?)?);
        Ok(measure(&cache, plan::new(plan.seed, job, vec![period])?, "throughput_gbit"))
    };
    in_turn(shown.len() * MOST_THREADS, begin, move |results| {
        let curve = |(level, results): (&Level, &[Option<f64>])| {
            Curve::new(level.id(), level.label(), (1u32..).map(f64::from).zip(results.iter().copied()))
        };
        let method = format!(
            "On this client and rack, each thread reads {READS} pages that are not local, until the last is done."
        );
        Study::Threads {
            method,
            curves: shown.iter().zip(results.concat().chunks(MOST_THREADS)).map(curve).collect(),
            here,
            cores,
        }
    })
}
