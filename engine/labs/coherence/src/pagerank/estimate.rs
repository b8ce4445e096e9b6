//! What follows from the cut and the setting before anything runs: the staleness bound, and the size of a step.

use super::cut::{Cut, Part};
use crate::memory::{Flush, LINE_WORDS};
use crate::schemes::{Quiescing, Sharing};
use crate::setting::Setting;
use crate::spec::Invalidation;
use numalab_base::{Problem, Result, prose};

const PHASES: f64 = 4.0;
/// Between two looks at the timer: a line of shares, or the sums of 16 replicas and their total.
const ACCESSES_AT_ONCE: f64 = 17.0;
const LEAST_STEPS_PER_ITERATION: f64 = 16.0;
/// In accesses, flushes and looks at a timer.
const EFFORT_PER_STEP: f64 = 1e5;
const MOST_TIMER_EFFORT_PER_ITERATION: f64 = 2e7;

/// The last socket's flag goes through global memory.
pub fn barrier_ns(setting: &Setting) -> f64 {
    setting.costs.miss_ns
}

fn most(cut: &Cut, count: impl Fn(&Part) -> usize) -> f64 {
    cut.parts.iter().map(count).max().unwrap_or(0) as f64
}

/// Of one iteration, with the busiest socket of each phase.
fn accesses(cut: &Cut) -> f64 {
    most(cut, |part| 2 * part.edges.len() + part.sums.len())
        + most(cut, |part| part.sums_read as usize)
        + 6.0 * most(cut, |part| part.masters.len())
}

fn foreign_lines(cut: &Cut) -> f64 {
    most(cut, |part| part.foreign_shares.lines().len()) + most(cut, |part| part.foreign_sums.lines().len())
}

/// No socket touches more.
fn lines_used(cut: &Cut) -> f64 {
    let words = most(cut, |part| 3 * part.masters.len() + part.sums.len() + part.sources.len());
    words / f64::from(LINE_WORDS) + 5.0 + foreign_lines(cut)
}

/// Of one line, in whatever state, with its queue entry.
fn dearest_flush_ns(Setting { costs, .. }: &Setting) -> f64 {
    let factor = costs.invalid_factor.max(costs.modified_factor).max(1.0);
    costs.clflushopt_ns.max(costs.clwb_ns) * factor + costs.queue_ns
}

fn longest_quiescence_ns(cut: &Cut, setting: &Setting) -> f64 {
    let lines = match (setting.runtime.invalidate, setting.scheme.quiescing) {
        (Invalidation::All, _) => cut.lines() as f64,
        (Invalidation::Accessed, _) => lines_used(cut),
        (Invalidation::Modified, Quiescing::OnDemand) => foreign_lines(cut),
        (Invalidation::Modified, _) => cut.published_lines() as f64,
    };
    (lines * dearest_flush_ns(setting) + setting.costs.fence_ns) / f64::from(setting.cores)
}

/// Under BI on demand. Each phase may fetch every line afresh; if they do not fit, any access may miss.
fn longest_iteration_ns(cut: &Cut, setting: &Setting) -> f64 {
    let (costs, lines) = (&setting.costs, lines_used(cut));
    let misses = if lines <= setting.cache_lines as f64 { PHASES * lines } else { accesses(cut) };
    let work_ns = (accesses(cut) + 2.0 * most(cut, |part| part.replicas as usize)) * costs.hit_ns
        + misses * costs.miss_ns
        + lines * dearest_flush_ns(setting)
        + PHASES * costs.fence_ns;
    work_ns / f64::from(setting.cores)
        + 2.0 * longest_quiescence_ns(cut, setting)
        + PHASES * barrier_ns(setting)
}

pub fn staleness_bound_ns(cut: &Cut, setting: &Setting, slack: u32) -> Option<f64> {
    let costs = &setting.costs;
    match (setting.scheme.sharing, setting.scheme.quiescing) {
        (Sharing::Cached, Quiescing::Never) => None,
        (_, Quiescing::Never) => Some(0.0),
        _ if !setting.safeguards.flush_stale => None,
        (_, Quiescing::OnDemand) => Some(f64::from(slack) * longest_iteration_ns(cut, setting)),
        (_, Quiescing::Periodic) => {
            let at_once_ns = ACCESSES_AT_ONCE * (costs.hit_ns + costs.miss_ns)
                + dearest_flush_ns(setting)
                + costs.fence_ns;
            // The write-back can come that much after the store, and each of two quiescences after its timer.
            let late_ns = 3.0 * at_once_ns / f64::from(setting.cores);
            Some(setting.period_ns().max(2.0 * longest_quiescence_ns(cut, setting)) + late_ns)
        }
    }
}

/// Roughly, once the caches are warm.
fn usual_iteration_ns(cut: &Cut, setting: &Setting) -> f64 {
    let (costs, accesses, foreign) = (&setting.costs, accesses(cut), foreign_lines(cut));
    let overflow = (1.0 - setting.cache_lines as f64 / lines_used(cut)).max(0.0);
    let sharing_ns = match (setting.scheme.sharing, setting.scheme.quiescing) {
        (Sharing::Flushed, _) => accesses * (costs.clflush_ns + costs.miss_ns),
        (Sharing::Directory, _) => foreign * (costs.miss_ns + 2.0 * costs.directory_ns),
        (Sharing::Messages, _) => {
            foreign * f64::from(LINE_WORDS) * costs.record_ns
                + (setting.sockets - 1) as f64 * costs.message_ns
        }
        (_, Quiescing::Never) => lines_used(cut) * costs.clwb_ns + costs.fence_ns,
        _ => foreign * costs.miss_ns + lines_used(cut) * dearest_flush_ns(setting) + costs.fence_ns,
    };
    let work_ns = accesses * (costs.hit_ns + overflow * costs.miss_ns) + sharing_ns;
    work_ns / f64::from(setting.cores) + PHASES * barrier_ns(setting)
}

/// What the quiescences of an iteration take to compute, beyond the lines that changed.
fn timer_effort(cut: &Cut, setting: &Setting) -> f64 {
    if setting.scheme.quiescing != Quiescing::Periodic {
        return 0.0;
    }
    let lines = if setting.runtime.invalidate == Invalidation::All { cut.lines() as f64 } else { 0.0 };
    let least_ns = (lines * setting.costs.flush_ns(Flush::Clflushopt, None) + setting.costs.fence_ns)
        / f64::from(setting.cores);
    let ticks = usual_iteration_ns(cut, setting) / setting.period_ns().max(least_ns);
    ticks * setting.sockets as f64 * (lines + setting.sockets as f64)
}

pub fn epoch_ns(cut: &Cut, setting: &Setting) -> f64 {
    let effort = accesses(cut) * setting.sockets as f64 + timer_effort(cut, setting);
    usual_iteration_ns(cut, setting) / (effort / EFFORT_PER_STEP).max(LEAST_STEPS_PER_ITERATION)
}

pub fn check(cut: &Cut, setting: &Setting) -> Result<()> {
    if timer_effort(cut, setting) <= MOST_TIMER_EFFORT_PER_ITERATION {
        return Ok(());
    }
    let iteration = prose::duration(usual_iteration_ns(cut, setting) / 1e9);
    let message = format!("an iteration of about {iteration} has more quiescences than can be computed");
    Err(Problem::at_key("runtime.period_us", message).hint("Lengthen the period."))
}
