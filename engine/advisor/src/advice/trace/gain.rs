//! A policy's gain, and how far it could be off: by chance, and with more or less load.

use crate::advice::Gain;
use numalab_base::{Order, Random, ratio};
use numalab_placement::run::Stretch;
use numalab_placement::score::Contender;

const RESAMPLES: usize = 200;

pub fn over(today: &Contender, other: &Contender) -> Option<Gain> {
    let gain = 1.0 - ratio(other.cost?, today.cost?)?;
    let [low, high] = resampled(today, other).unwrap_or([gain; 2]);
    let latency_gain = |key| Some(1.0 - ratio(other.metric(key)?, today.metric(key)?)?);
    let shifts = ["latency_low_ns", "latency_high_ns"].map(|key| {
        latency_gain(key).zip(latency_gain("latency_ns")).map_or(0.0, |(there, here)| there - here)
    });
    Some(Gain {
        pct: 100.0 * gain,
        low_pct: 100.0 * (low.min(gain) + shifts.into_iter().fold(0.0, f64::min)),
        high_pct: 100.0 * (high.max(gain) + shifts.into_iter().fold(0.0, f64::max)),
    })
}

/// The middle 90% of the gains over stretches of time drawn with replacement, the same for both runs.
fn resampled(today: &Contender, other: &Contender) -> Option<[f64; 2]> {
    let by_stall = today.metric("stall_s").is_some();
    let cost = |contender: &Contender, drawn: &[usize]| {
        let sum = |part: fn(&Stretch) -> f64| -> f64 {
            drawn.iter().filter_map(|&at| contender.run.stretches.get(at)).map(part).sum()
        };
        let total = if by_stall { sum(|stretch| stretch.stall_s) } else { sum(|stretch| stretch.latency_ns) };
        ratio(total, sum(|stretch| stretch.requests))
    };
    let (mut random, count) = (Random::new(today.run.plan.seed, "resampling"), today.run.stretches.len());
    let resample = |_| {
        let drawn: Vec<usize> = (0..count).map(|_| random.below(count)).collect();
        Some(1.0 - ratio(cost(other, &drawn)?, cost(today, &drawn)?)?)
    };
    let mut gains: Vec<f64> = (0..RESAMPLES).filter_map(resample).collect();
    gains.order_by(f64::total_cmp);
    let tail = gains.len() / 20;
    Some([*gains.get(tail)?, gains[gains.len() - 1 - tail]])
}
