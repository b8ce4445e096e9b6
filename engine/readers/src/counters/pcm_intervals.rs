//! How long each row of PCM's CSV lasted. A row is stamped at the end of its interval.

use crate::clock::Stamp;
use numalab_base::{Order, Problem, Result};

/// A longer step between rows, against the usual one, is a pause in the log and not an interval.
const PAUSE_FACTOR: f64 = 10.0;
/// Rounded times give the mean interval only if they change at least so often.
const LEAST_CHANGES: usize = 5;

/// Seconds for each row, from its line and its time. `None` if no two neighbours have times.
pub fn spans_s(stamps: &[(u32, Option<Stamp>)]) -> Result<Option<Vec<f64>>> {
    let mut steps_s = vec![None];
    for pair in stamps.windows(2) {
        let step_ns = pair[0].1.zip(pair[1].1).map(|(before, now)| match now.cycle_ns {
            // The shorter way round the clock.
            Some(cycle) => (now.nanos - before.nanos + cycle / 2).rem_euclid(cycle) - cycle / 2,
            None => now.nanos - before.nanos,
        });
        steps_s.push(step_ns.map(|step_ns| step_ns as f64 / 1e9));
    }
    let lines_where = |applies: fn(f64) -> bool| {
        let steps = stamps.iter().zip(&steps_s).filter(|(_, step_s)| step_s.is_some_and(applies));
        Vec::from_iter(steps.map(|((line, _), _)| *line))
    };
    let (backward, still) = (lines_where(|step_s| step_s < 0.0), lines_where(|step_s| step_s == 0.0));
    let mut forward_s = Vec::from_iter(steps_s.iter().flatten().copied().filter(|&step_s| step_s > 0.0));
    // A few steps back are a change of the clock, or logs that were joined.
    if 4 * backward.len() > forward_s.len() + 3 || (forward_s.is_empty() && !backward.is_empty()) {
        let problem =
            Problem::at_line(backward[0], "the rows are not in time order, so their intervals are lost");
        return Err(problem.hint("Use the original file, or sort the rows by date and time."));
    }
    // One row may be there twice. More with their neighbour's time have been rounded.
    let is_rounded = still.len() > 1;
    if is_rounded && forward_s.len() < LEAST_CHANGES {
        let message = "rows have the same time, as after a spreadsheet rounds it, so their interval is lost";
        return Err(Problem::at_line(still[0], message)
            .hint("Use the original file, or give the column the format hh:mm:ss.000 before saving."));
    }
    forward_s.order_by(f64::total_cmp);
    let Some(&usual_s) = forward_s.get(forward_s.len() / 2) else { return Ok(None) };
    let is_interval = |step_s: &f64| *step_s > 0.0 && *step_s < PAUSE_FACTOR * usual_s;
    if is_rounded {
        // From the first change of the time to the last, since the rows outside them fill no whole step.
        let changes = |step_s: &Option<f64>| step_s.as_ref().is_some_and(is_interval);
        let first = steps_s.iter().position(changes).unwrap_or(0);
        let last = steps_s.iter().rposition(changes).unwrap_or(0);
        let inner = steps_s[first + 1..=last].iter().flatten().filter(|s| **s == 0.0 || is_interval(s));
        let mean_s = inner.clone().sum::<f64>() / inner.count() as f64;
        return Ok(Some(vec![mean_s; stamps.len()]));
    }
    Ok(Some(steps_s.into_iter().map(|step_s| step_s.filter(is_interval).unwrap_or(usual_s)).collect()))
}
