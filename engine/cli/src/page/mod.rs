//! `page`: replacement alone over a trace, with no rack and so no times.

mod arguments;
mod load;
mod report;

pub use arguments::Args;

use crate::failure::{Failure, Outcome};
use crate::progress::ProgressLine;
use numalab_model::trace::references::References;
use numalab_paging::replacement::{LruCurve, Replay};
use report::{Report, Variant};
use std::rc::Rc;

const REFERENCES_PER_SLICE: usize = 1 << 20;

pub fn page(mut args: Args, json: bool) -> Outcome<()> {
    let (path, policies) = (args.take_trace()?, args.policies()?);
    let (References { list, pages, knows_writes }, warnings) = load::references(&path, &args)?;
    let (list, pages): (Rc<[u32]>, usize) = (list.into(), pages.len());
    let mut progress = ProgressLine::start();
    let mut variants = Vec::new();
    for &frames in &args.frames {
        for (policy, choice) in &policies {
            let mut replay = Replay::new(choice, list.clone(), pages, frames, args.seeing(), args.seed);
            let counts = loop {
                let counts = replay.advance(REFERENCES_PER_SLICE);
                if let Some(problem) = replay.failure() {
                    return Err(Failure::of(policy, problem));
                }
                match counts {
                    Some(counts) => break counts,
                    None => {
                        progress.show(&format!("Replaying {policy} in {frames} frames"), replay.progress())
                    }
                }
            };
            let write_backs = knows_writes.then_some(counts.write_backs);
            variants.push(Variant { policy, frames, faults: counts.faults, write_backs });
        }
    }
    let curve = args.curve.then(|| lru_curve(&list, pages, &mut progress));
    drop(progress);
    Report { references: list.len(), pages, variants, curve, warnings }.print(json)
}

/// Frames and faults, wherever one more frame changes the faults.
fn lru_curve(list: &Rc<[u32]>, pages: usize, progress: &mut ProgressLine) -> Vec<(usize, u64)> {
    let (mut curve, mut done) = (LruCurve::new(list.clone(), pages), 0);
    loop {
        if let Some(faults) = curve.advance(REFERENCES_PER_SLICE) {
            let mut steps: Vec<(usize, u64)> = faults.iter().copied().enumerate().skip(1).collect();
            steps.dedup_by_key(|(_, faults)| *faults);
            return steps;
        }
        done += REFERENCES_PER_SLICE;
        progress.show("Finding LRU's curve", done as f64 / list.len() as f64);
    }
}
