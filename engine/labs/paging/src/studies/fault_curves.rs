//! Every policy's faults over the size of local memory.

use crate::plan::{Plan, slice_of};
use crate::replacement::{Choice, LruCurve, REGISTRY, Replay, Seeing};
use crate::run;
use crate::views::Study;
use numalab_base::{Progress, Result, Task, prose};
use numalab_lab::study::{Curve, Figures, StudyCache, in_turn};
use std::collections::BTreeMap;
use std::rc::Rc;

/// A policy that needs a replay for each size gets as many sizes as this many references allow.
const REPLAYED_REFERENCES: f64 = 60e6;
const FEWEST_SIZES: f64 = 6.0;
const MOST_SIZES: f64 = 48.0;
const ONE_PASS_SIZES: usize = 200;
const REFERENCES_PER_CALL: usize = 1 << 16;

/// One thread's faults under one policy, at the sizes that one pass gives.
#[derive(Debug, Clone)]
struct Part {
    policy: Choice,
    thread: usize,
    /// Frames of all threads together.
    sizes: Vec<usize>,
}

pub fn start(plan: Rc<Plan>, cache: StudyCache) -> Result<Task<Study>> {
    let (first, threads) = (&plan.periods[0], plan.job.work.programs.len());
    let replays = (REPLAYED_REFERENCES / plan.job.references()).clamp(FEWEST_SIZES, MOST_SIZES) as usize;
    let mut parts = Vec::new();
    for entry in REGISTRY {
        let is_own = entry.info.id == first.policy.entry.info.id;
        let policy = if is_own { first.policy.clone() } else { Choice::new(entry.info.id)? };
        let passes = match has_one_pass_curve(&plan, &policy) {
            true => vec![sizes(&plan, ONE_PASS_SIZES)],
            false => sizes(&plan, replays).into_iter().map(|size| vec![size]).collect(),
        };
        for sizes in passes {
            parts.extend((0..threads).map(|thread| Part {
                policy: policy.clone(),
                thread,
                sizes: sizes.clone(),
            }));
        }
    }
    let (here, pages, method) = (first.frames as u32, plan.job.work.pages as u32, method(&plan));
    let (listed, job) = (parts.clone(), plan.job.clone());
    let mut study = in_turn(
        parts.len(),
        move |index| {
            let (plan, part) = (plan.clone(), parts[index].clone());
            let identity = format!("{:?}", (&plan.job.identity, plan.periods[0].client.seeing, &part));
            Ok(cache.part(&identity, move || count(&plan, part.clone())))
        },
        move |faults| Study::FaultCurves {
            method: method.clone(),
            curves: curves(&listed, faults),
            here,
            pages,
        },
    );
    Ok(Box::new(move || if job.work.advance_listing() { study() } else { Ok(Progress::Working(0.0)) }))
}

fn has_one_pass_curve(plan: &Plan, policy: &Choice) -> bool {
    policy.entry.info.id == "lru" && plan.periods[0].client.seeing == Seeing::EveryAccess
}

/// About `count` of them, and the variant's own. They lie closer where memory is small.
fn sizes(plan: &Plan, count: usize) -> Vec<usize> {
    let footprints = &plan.job.work.footprints;
    let (threads, most) = (footprints.len(), footprints.iter().copied().max().unwrap_or(1));
    let spread = |step: usize| {
        1 + ((most - 1) as f64 * (step * step) as f64 / (count * count) as f64).round() as usize
    };
    let each: Vec<usize> =
        if most <= count { (1..=most).collect() } else { (0..=count).map(spread).collect() };
    let own = plan.periods[0].frames.min(most * threads);
    let mut sizes: Vec<usize> = each.into_iter().map(|frames| frames * threads).chain([own]).collect();
    sizes.sort_unstable();
    sizes.dedup();
    sizes
}

fn method(plan: &Plan) -> String {
    let client = &plan.periods[0].client;
    let seeing = if client.seeing == Seeing::FaultsOnly { "faults only" } else { "every access" };
    let shares_pages = client.threads > 1 && plan.job.work.answer.is_some();
    let refetches =
        if shares_pages { " Fetches of pages that another thread changed are left out." } else { "" };
    format!(
        "Each built-in policy replays the run's {}, seeing {seeing}.{refetches}",
        prose::counted(plan.job.references(), "reference")
    )
}

fn count(plan: &Plan, Part { policy, thread, sizes }: Part) -> Task<Figures> {
    let (references, threads) = (plan.job.work.references(thread).clone(), plan.job.work.programs.len());
    if has_one_pass_curve(plan, &policy) {
        let mut pass = LruCurve::new(references, plan.job.work.pages);
        return Box::new(move || {
            Ok(match pass.advance(REFERENCES_PER_CALL).is_some() {
                true => Progress::Done(
                    sizes
                        .iter()
                        .map(|&size| Some(pass.faults(slice_of(size, threads, thread)) as f64))
                        .collect(),
                ),
                false => Progress::Working(0.0),
            })
        });
    }
    let mut replay = Replay::through(run::cache(plan, &policy, sizes[0], thread), references);
    Box::new(move || {
        Ok(match replay.advance(REFERENCES_PER_CALL) {
            Some(counts) => Progress::Done(vec![Some(counts.faults as f64)]),
            None => Progress::Working(replay.progress()),
        })
    })
}

fn curves(parts: &[Part], faults: &[Figures]) -> Vec<Curve> {
    let counted: Vec<_> = parts.iter().zip(faults).collect();
    let curves =
        counted.chunk_by(|a, b| a.0.policy.entry.info.id == b.0.policy.entry.info.id).map(|of_policy| {
            let mut by_size = BTreeMap::new();
            for (size, faults) in
                of_policy.iter().flat_map(|(part, faults)| part.sizes.iter().zip(faults.iter().flatten()))
            {
                *by_size.entry(*size).or_insert(0.0) += faults;
            }
            let info = &of_policy[0].0.policy.entry.info;
            let points = by_size.into_iter().map(|(size, faults)| (size as f64, faults)).collect();
            Curve { id: info.id.into(), label: info.label.into(), points }
        });
    curves.collect()
}
