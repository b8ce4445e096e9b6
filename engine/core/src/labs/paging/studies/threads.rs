//! Throughput against the number of threads, when every reference faults.

use super::measure;
use crate::api::library::Library;
use crate::api::paging_views::{Curve, Study};
use crate::labs::Task;
use crate::labs::paging::jobs;
use crate::labs::paging::plan::{Plan, Stage};
use crate::labs::paging::replacement::Choice;
use crate::labs::paging::spec::{ClientSpec, Level, PagingKeys, RaidSpec};
use crate::labs::paging::work::{Kind, WorkloadSpec};
use crate::labs::study::{Ledger, in_turn};
use crate::playback;
use std::rc::Rc;

const MOST_THREADS: usize = 64;
const READS: u32 = 60;

pub fn start(plan: Rc<Plan>, ledger: Ledger) -> Task<Study> {
    let mut levels = vec![Level::None, plan.layout.level];
    levels.dedup();
    let (here, cores, shown) = (plan.stages[0].client.threads, plan.stages[0].client.cores, levels.clone());
    let begin = move |index: usize| {
        let (first, threads) = (&plan.stages[0], (1 + index % MOST_THREADS) as u32);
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
        let job = playback::complete(jobs::rehearse(&keys, plan.seed, &Library::default())?)?;
        let stage = Stage::first(&keys, &job, Choice::new("fifo")?)?;
        Ok(measure(&ledger, Plan::new(plan.seed, job, vec![stage])?, "throughput_gbit"))
    };
    in_turn(shown.len() * MOST_THREADS, begin, move |results| {
        let curve = |(level, results): (&Level, &[Option<f64>])| Curve {
            id: level.id().into(),
            label: level.label().into(),
            points: (1..)
                .zip(results)
                .filter_map(|(threads, gbit)| Some((f64::from(threads), (*gbit)?)))
                .collect(),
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
