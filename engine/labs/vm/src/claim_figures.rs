//! Figures that only claims ask for, written `measure:group`. A group is `all`, a class, a size, an
//! application or a VM's name.

use crate::claim_keys::{PERFORMANCE, SPREADS};
use crate::experiment::Experiment;
use crate::guest::Guest;
use crate::outcome;
use crate::run::Run;
use crate::studies::seeds;
use itertools::Itertools;
use numalab_base::{KeepGoing, Progress, Result, Task, progress, ratio};
use numalab_lab::Finished;
use numalab_lab::scenario::claims::Further;
use numalab_lab::study::{Figures, StudyCache, in_turn};

fn belongs(guest: &Guest, group: &str) -> bool {
    ["all", &guest.request.name, &guest.application.name, &guest.request.class.name().to_lowercase()]
        .contains(&group)
        || guest.size.is_some_and(|size| size.name() == group)
}

/// Keeps the runs over seeds going between slices.
#[derive(Default)]
pub struct ClaimFigures {
    unfinished: Option<(Vec<String>, Task<Vec<Figures>>)>,
}

impl ClaimFigures {
    pub fn advance(
        &mut self,
        experiment: &Experiment,
        finished: Finished<Run>,
        cache: &StudyCache,
        keep_going: KeepGoing,
    ) -> Result<Progress<Vec<Further>>> {
        let (spec, variants) = (&experiment.scenario.spec, &experiment.variants);
        let of_spread = || {
            spec.claims.iter().filter(|claim| {
                claim.metric.split_once(':').is_some_and(|(measure, _)| SPREADS.contains(&measure))
            })
        };
        let is_seeded = |&index: &usize| {
            let name = &spec.variants[index].name;
            of_spread().any(|claim| {
                claim.variant == *name
                    || claim.compare.is_some()
                        && claim.against.as_ref().unwrap_or(&spec.variants[0].name) == name
            })
        };
        let seeded: Vec<usize> = (0..variants.len()).filter(is_seeded).collect();
        let ids: Vec<String> = seeded.iter().map(|&index| variants[index].plan.id.clone()).collect();
        let mut spreads = Vec::new();
        if !seeded.is_empty() {
            let (plans, cache) =
                (seeded.iter().map(|&index| variants[index].plan.clone()).collect_vec(), cache.clone());
            let begin = || {
                in_turn(
                    plans.len(),
                    move |index| Ok(seeds::spreads(&plans[index], &cache)),
                    <[Figures]>::to_vec,
                )
            };
            let mut task = self
                .unfinished
                .take()
                .filter(|(known, _)| *known == ids)
                .map_or_else(begin, |(_, task)| task);
            match progress::in_slice(keep_going, &mut task)? {
                Progress::Done(done) => spreads = done,
                Progress::Working(share) => {
                    self.unfinished = Some((ids, task));
                    return Ok(Progress::Working(share));
                }
            }
        }
        let of_variant = variants.iter().enumerate().map(|(index, variant)| {
            let spreads = seeded.iter().position(|&other| other == index).map_or(&[][..], |at| &spreads[at]);
            let figure = |key: &str| figure(finished(&variant.plan.id), spreads, key);
            spec.claims
                .iter()
                .filter_map(|claim| Some((claim.metric.clone(), figure(&claim.metric)?)))
                .collect()
        });
        Ok(Progress::Done(of_variant.collect()))
    }
}

fn figure(run: &Run, spreads: &[Option<f64>], key: &str) -> Option<f64> {
    let (measure, group) = key.split_once(':')?;
    let performance =
        |group: &str| Some(outcome::group(run, group, |guest| belongs(guest, group))?.performance.relative);
    if measure == PERFORMANCE {
        return performance(group).or_else(|| {
            group.split_once('/').and_then(|(top, bottom)| ratio(performance(top)?, performance(bottom)?))
        });
    }
    let members = run.plan.work.guests.iter().zip(spreads).filter(|(guest, _)| belongs(guest, group));
    let spreads: Vec<f64> = members.filter_map(|(_, spread)| *spread).collect();
    match measure == SPREADS[0] {
        true => ratio(spreads.iter().sum(), spreads.len() as f64),
        false => spreads.into_iter().reduce(f64::max),
    }
}
