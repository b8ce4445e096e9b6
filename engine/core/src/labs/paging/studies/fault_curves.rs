//! Every policy's faults over the size of local memory.

use super::in_turn;
use crate::api::paging_views::{Curve, Study};
use crate::input::Step;
use crate::labs::Task;
use crate::labs::paging::plan::{Plan, slice_of};
use crate::labs::paging::replacement::{Choice, LruCurve, REGISTRY, Replay, Seeing};
use crate::labs::paging::run;
use crate::prose;
use std::rc::Rc;

/// Sizes for a policy that needs a replay for each: as many as this many references allow, within the range.
const REPLAYED_REFERENCES: f64 = 40e6;
const SIZES: [f64; 2] = [8.0, 48.0];
const ONE_PASS_SIZES: usize = 200;
const REFERENCES_PER_CALL: usize = 1 << 16;

pub fn start(plan: Rc<Plan>) -> Task<Study> {
    let (first, threads) = (plan.stages[0].clone(), plan.job.work.programs.len());
    let most = threads * plan.job.work.footprints.iter().copied().max().unwrap_or(1);
    let sizes = |count: usize| {
        // Curves change fastest where memory is small.
        let spread = (0..=count).map(|step| {
            (threads as f64 + (most - threads) as f64 * (step as f64 / count as f64).powi(2)).round() as usize
        });
        let mut sizes: Vec<usize> = if most / threads <= count {
            (threads..=most).step_by(threads).collect()
        } else {
            spread.collect()
        };
        sizes.push(first.frames.min(most));
        sizes.sort_unstable();
        sizes.dedup();
        sizes
    };
    let replayed = sizes((REPLAYED_REFERENCES / plan.job.references()).clamp(SIZES[0], SIZES[1]) as usize);
    let choice = |id: &str| {
        Choice::new(id)
            .into_iter()
            .map(|plain| if id == first.policy.entry.info.id { first.policy.clone() } else { plain })
            .next()
    };
    let choices: Vec<Choice> = REGISTRY.iter().filter_map(|entry| choice(entry.info.id)).collect();
    // A part is one thread's faults under one policy, at one size or, for LRU that sees all, at every size.
    let mut parts = Vec::new();
    for (curve, choice) in choices.iter().enumerate() {
        let one_pass = choice.entry.info.id == "lru" && first.client.seeing == Seeing::EveryAccess;
        let groups = if one_pass {
            vec![sizes(ONE_PASS_SIZES)]
        } else {
            replayed.iter().map(|&size| vec![size]).collect()
        };
        parts.extend(
            groups
                .into_iter()
                .flat_map(|sizes| (0..threads).map(move |thread| (curve, thread, sizes.clone(), one_pass))),
        );
    }
    let seeing =
        if first.client.seeing == Seeing::FaultsOnly { "seeing faults only" } else { "seeing every access" };
    let refetches =
        if threads > 1 { " Fetches of pages that another thread changed are left out." } else { "" };
    let method = format!(
        "Each policy replays the run's {}, {seeing}.{refetches}",
        prose::counted(plan.job.references(), "reference")
    );
    let (here, pages, policies) = (first.frames as u32, plan.job.work.pages as u32, choices.clone());
    in_turn(
        parts.len(),
        move |index| {
            let (curve, thread, sizes, one_pass) = parts[index].clone();
            let (references, frames) =
                (plan.job.work.references[thread].clone(), move |size| slice_of(size, threads, thread));
            if one_pass {
                let mut pass = LruCurve::new(references, plan.job.work.pages);
                return Ok(Box::new(move || {
                    Ok(match pass.advance(REFERENCES_PER_CALL).is_some() {
                        true => Step::Done(
                            sizes.iter().map(|&size| (curve, size, pass.faults(frames(size)))).collect(),
                        ),
                        false => Step::Working(0.0),
                    })
                }));
            }
            let mut replay =
                Replay::through(run::cache(&plan, &choices[curve], sizes[0], thread), references);
            Ok(Box::new(move || {
                Ok(match replay.advance(REFERENCES_PER_CALL) {
                    Some(counts) => Step::Done(vec![(curve, sizes[0], counts.faults)]),
                    None => Step::Working(replay.progress()),
                })
            }))
        },
        move |results: &[Vec<(usize, usize, u64)>]| {
            let curve = |(index, choice): (usize, &Choice)| {
                let mut faults = std::collections::BTreeMap::new();
                for &(_, size, count) in results.iter().flatten().filter(|(curve, ..)| *curve == index) {
                    *faults.entry(size).or_insert(0) += count;
                }
                let points = faults.into_iter().map(|(size, count)| (size as f64, count as f64)).collect();
                Curve { id: choice.entry.info.id.into(), label: choice.entry.info.label.into(), points }
            };
            Study::FaultCurves {
                method: method.clone(),
                curves: policies.iter().enumerate().map(curve).collect(),
                here,
                pages,
            }
        },
    )
}
