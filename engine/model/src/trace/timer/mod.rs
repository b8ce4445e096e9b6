//! Turns samples of time into estimates of memory traffic. `docs/explanation/recording.md` gives the method.
//!
//! A reader marks each tick's main access [`Source::BeyondCache`] and the others of its loop [`Source::Cache`], and
//! weighs them by their nanoseconds. A tick without an address has 0, and an operation only if it used memory. In place
//! of a latency stands the stride of a long loop. Afterwards the sources say what was inferred, and the weights are
//! requests to memory.

mod cache;
mod sweeps;

pub use cache::{ASSUMED_CACHE_BYTES, SampledCache};

use super::{Op, Sample, Source, Trace};
use crate::machine::LINE_BYTES;
use numalab_base::Random;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use sweeps::{Pace, Sweeps};

/// A request takes about 100 ns. A pointer chase has one in flight, and a gather about ten; this is their middle.
const NS_PER_REQUEST: f64 = 33.0;
/// So the true rate is within this factor of the estimate. A sweep's is within the second.
const SCATTERED_RANGE: f64 = 3.0;
const SWEPT_RANGE: f64 = 1.25;
/// The thread was not waiting for the other accesses of its loop, so most of those found their data in a cache.
const OTHER_ACCESS_SHARE: f64 = 0.25;
/// A program with less of its time beyond the cache has nothing to gain from placement.
const UNCACHED_SHARE: f64 = 0.05;
const SAMPLES_PER_CACHE_LINE: usize = 8;
const CACHE_LINES: [usize; 2] = [16, 1024];
const PASSES: usize = 3;
const SAMPLES_PER_SLICE: usize = 50_000;
/// A stretch must be long enough for all threads to have had their turns on a CPU.
const SHORTEST_STRETCH_NS: u64 = 250_000_000;
const MOST_STRETCHES: u64 = 256;
/// With less of the CPUs in use or waited for, threads that do not run are asleep, and would sleep on any machine.
const CROWDED_SHARE: f64 = 0.3;
/// The last thread to reach a barrier has waited for a CPU about twice as long as the average one.
const LONGEST_WAIT_FACTOR: f64 = 2.0;

/// What is known of a trace that was sampled on a timer.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Timer {
    /// Of the recording host's last-level cache.
    pub cache_bytes: u64,
    /// CPU time: all that was sampled, that with an address, and that at data which does not fit in the cache.
    pub sampled_ns: f64,
    pub addressed_ns: f64,
    pub beyond_cache_ns: f64,
    /// CPU time at accesses whose address could not be worked out. The rest of that without an address only computes.
    pub lost_ns: f64,
    /// Requests to memory: all, and those of sweeps.
    pub requests: f64,
    pub swept_requests: f64,
    /// The threads' time in the queue for a CPU, over their time on one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub queued: Option<f64>,
    pub stretch_ns: u64,
    /// For each stretch of time, how many times faster the threads would have gone with a CPU each.
    pub crowding: Vec<f32>,
}

impl Timer {
    pub fn fits_in_cache(&self) -> bool {
        self.beyond_cache_ns < UNCACHED_SHARE * self.sampled_ns
    }

    /// The true load is within this factor of the estimate.
    pub fn uncertainty(&self) -> f64 {
        let swept =
            if self.requests > 0.0 { (self.swept_requests / self.requests).clamp(0.0, 1.0) } else { 0.0 };
        libm::pow(SWEPT_RANGE, swept) * libm::pow(SCATTERED_RANGE, 1.0 - swept)
    }

    pub fn crowding_at(&self, time_ns: u64) -> f32 {
        let stretch = time_ns.checked_div(self.stretch_ns).and_then(|at| self.crowding.get(at as usize));
        stretch.map_or(1.0, |crowding| crowding.clamp(1.0, 1e4))
    }
}

/// One pass finds the sweeps, a second warms the cache, and a third weighs the samples.
pub(super) struct Weigher {
    timer: Timer,
    cache: SampledCache,
    sweeps: Sweeps,
    random: Random,
    /// By stretch and seat: CPU time.
    busy_ns: BTreeMap<(u64, u32), f64>,
    cpus: BTreeSet<u16>,
    next: usize,
}

impl Weigher {
    pub fn new(timer: Timer, trace: &Trace) -> Self {
        let ticks = trace.samples.iter().filter(|sample| sample.source == Source::BeyondCache);
        let lines = (ticks.clone().count() / SAMPLES_PER_CACHE_LINE).clamp(CACHE_LINES[0], CACHE_LINES[1]);
        let duration_ns = trace.samples.last().map_or(0, |last| last.time_ns);
        let stretches = (duration_ns / SHORTEST_STRETCH_NS).clamp(1, MOST_STRETCHES);
        Self {
            cache: SampledCache::new(timer.cache_bytes, lines),
            sweeps: Sweeps::new(
                ticks.map(|tick| tick.weight.into()).next().unwrap_or(1.0),
                trace.threads.len(),
            ),
            timer: Timer { stretch_ns: (duration_ns / stretches).saturating_add(1), ..timer },
            random: Random::new(0, "sweeps"),
            busy_ns: BTreeMap::new(),
            cpus: BTreeSet::new(),
            next: 0,
        }
    }

    /// Does a few milliseconds of work, and says whether it is done. The trace then has its summary.
    pub fn advance(&mut self, trace: &mut Trace) -> bool {
        let count = trace.samples.len();
        for step in (self.next..PASSES * count).take(SAMPLES_PER_SLICE) {
            let (at, sample) = (step % count, trace.samples[step % count]);
            let thread = &trace.threads[sample.thread as usize];
            // A team's leader runs the same loop under other callers, and alone has too few ticks to show its pace.
            let point = trace.code.chains.get(trace.chain_of(at) as usize).map(|chain| chain.0);
            match sample.source {
                Source::FirstTouch => {}
                _ if step < count => self.observe(&sample, thread.seat.unwrap_or(thread.tid), point),
                _ if sample.address == 0 => {}
                _ if step < 2 * count => _ = self.hits_cache(&sample, thread.pid, point),
                _ => {
                    trace.samples[at] = self.weigh(Sample { latency_cycles: 0, ..sample }, thread.pid, point)
                }
            }
            self.next = step + 1;
        }
        if self.next == PASSES * count {
            trace.capture.timer = Some(Timer { crowding: self.crowding(), ..self.timer.clone() });
        }
        self.next == PASSES * count
    }

    fn observe(&mut self, sample: &Sample, seat: u32, point: Option<u32>) {
        if sample.source == Source::BeyondCache {
            self.sweeps.tick(sample.thread);
            self.timer.lost_ns +=
                if sample.address == 0 && sample.op != Op::Unknown { f64::from(sample.weight) } else { 0.0 };
            self.timer.sampled_ns += f64::from(sample.weight);
            *self.busy_ns.entry((sample.time_ns / self.timer.stretch_ns, seat)).or_default() +=
                f64::from(sample.weight);
            self.cpus.extend(sample.cpu);
        }
        if sample.address != 0 {
            self.sweeps.add(sample.thread, point, sample.address, sample.latency_cycles > 0);
        }
    }

    /// Threads that start anew for each step have their ticks at the same addresses each time. But they have swept
    /// all that lies between those, so any moment since the last tick is looked up.
    fn hits_cache(&mut self, sample: &Sample, pid: u32, point: Option<u32>) -> bool {
        let earlier =
            |pace: Pace| pace.address_before(sample.address, self.random.unit() * f64::from(sample.weight));
        self.cache.hits(pid, self.sweeps.pace(point).map_or(sample.address, earlier))
    }

    /// A sample that is to be dropped gets address 0.
    fn weigh(&mut self, sample: Sample, pid: u32, point: Option<u32>) -> Sample {
        let (time_ns, is_main) = (f64::from(sample.weight), sample.source == Source::BeyondCache);
        let by_time = time_ns / NS_PER_REQUEST * if is_main { 1.0 } else { OTHER_ACCESS_SHARE };
        self.timer.addressed_ns += if is_main { time_ns } else { 0.0 };
        if self.hits_cache(&sample, pid, point) {
            let address = if is_main { sample.address } else { 0 };
            return Sample { source: Source::Cache, weight: by_time.max(1.0) as f32, address, ..sample };
        }
        // A slow sweep misses once for each of this cache's large lines.
        let pace = self.sweeps.pace(point);
        let swept = pace
            .map(|pace| (pace.bytes_per_ns.abs() * time_ns).max(self.cache.line_bytes as f64) / LINE_BYTES);
        let requests = swept.unwrap_or(by_time).max(1.0);
        self.timer.beyond_cache_ns += if is_main { time_ns } else { 0.0 };
        self.timer.requests += requests;
        self.timer.swept_requests += if pace.is_some_and(|pace| pace.is_measured) { requests } else { 0.0 };
        Sample { source: Source::BeyondCache, weight: requests as f32, ..sample }
    }

    fn crowding(&self) -> Vec<f32> {
        let (stretch_ns, last) = (self.timer.stretch_ns as f64, self.busy_ns.keys().next_back());
        let of_stretch = |stretch: u64| {
            let times = self.busy_ns.range((stretch, 0)..=(stretch, u32::MAX)).map(|(_, ns)| *ns);
            let (all, squares) = times.fold((0.0, 0.0), |(all, squares), ns| (all + ns, squares + ns * ns));
            // Other programs can hold up even a few threads, which only the kernel's account of their waits shows.
            let held_up = 1.0 + self.timer.queued.unwrap_or(0.0).max(0.0);
            let is_crowded = all * held_up >= CROWDED_SHARE * stretch_ns * self.cpus.len().max(1) as f64;
            let threads = all * all / squares;
            // Against the CPU time of the thread that a typical sample belongs to.
            let most = (stretch_ns * all / squares).max(1.0);
            // Time in the kernel has no ticks either, and a stretch of page faults is little else.
            let explained = (threads / self.cpus.len().max(1) as f64).max(LONGEST_WAIT_FACTOR * held_up);
            let crowded = if self.timer.queued.is_some() { most.min(explained) } else { most };
            (if is_crowded && threads > self.cpus.len() as f64 { crowded } else { most.min(held_up) }) as f32
        };
        (0..=last.map_or(0, |(stretch, _)| *stretch)).map(of_stretch).collect()
    }
}

#[cfg(test)]
mod tests;
