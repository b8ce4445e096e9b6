use super::{Timer, Weigher};
use crate::trace::code::Chain;
use crate::trace::{Sample, Source, Thread, Trace, TraceKind};

const PERIOD_NS: u64 = 1_000_000;

/// Each thread sweeps at `step` bytes a tick from the same start, under its own chain of one loop.
fn weighed(ticks_by_thread: &[u64], step: u64) -> Trace {
    let mut trace = Trace::outline(TraceKind::Accesses);
    for (thread, &ticks) in (0..).zip(ticks_by_thread) {
        trace.threads.push(Thread { pid: 1, tid: 1 + thread, name: None, seat: None });
        trace.code.chains.push(Chain(0, None));
        for tick in 1..=ticks {
            let sample = Sample::new(trace.samples.len() as u64 * PERIOD_NS, (1 << 40) + tick * step);
            trace.samples.push(Sample {
                thread,
                weight: PERIOD_NS as f32,
                source: Source::BeyondCache,
                ..sample
            });
            trace.sample_chains.push(thread);
        }
    }
    let mut weigher = Weigher::new(Timer { cache_bytes: 32 << 20, ..Timer::default() }, &trace);
    while !weigher.advance(&mut trace) {}
    trace
}

fn uncached_share(trace: &Trace) -> f64 {
    trace.capture.timer.as_ref().map_or(f64::NAN, |timer| timer.beyond_cache_ns / timer.sampled_ns)
}

#[test]
fn threads_whose_ticks_fall_on_the_same_addresses_miss_the_cache_only_if_their_slice_is_larger() {
    let [large, small] = [32 << 20, 2 << 20].map(|step| uncached_share(&weighed(&[10; 200], step)));
    assert!(large > 0.75 && small < 0.05, "{large} and {small}");
}

#[test]
fn a_thread_with_few_ticks_has_the_pace_of_the_others_in_its_loop() {
    let trace = weighed(&[500, 2], 16 << 20);
    let misses = Vec::from_iter(trace.samples.iter().filter(|own| own.source == Source::BeyondCache));
    assert!(misses.iter().any(|own| own.thread == 1));
    assert!(misses.iter().all(|own| (f64::from(own.weight) * 64.0 / f64::from(16 << 20) - 1.0).abs() < 0.01));
}

#[test]
fn a_thread_that_seldom_runs_counts_for_more_only_as_far_as_it_waited_for_a_cpu() {
    let crowding = |queued| {
        let mut trace = Trace::outline(TraceKind::Accesses);
        trace.threads.push(Thread { pid: 1, tid: 1, name: None, seat: None });
        let tick = |at: u64| Sample {
            weight: PERIOD_NS as f32,
            source: Source::BeyondCache,
            cpu: Some(0),
            ..Sample::new(10 * at * PERIOD_NS, 4096)
        };
        trace.samples.extend((0..100).map(tick));
        let mut weigher = Weigher::new(Timer { queued, ..Timer::default() }, &trace);
        while !weigher.advance(&mut trace) {}
        trace.capture.timer.map(|timer| timer.crowding_at(0).round())
    };
    assert_eq!([None, Some(3.0), Some(50.0)].map(crowding), [1.0, 4.0, 10.0].map(Some));
}

#[test]
fn time_in_page_faults_is_not_taken_for_waiting_for_a_cpu() {
    const THREADS: u32 = 16;
    let mut trace = Trace::outline(TraceKind::Accesses);
    trace.threads.extend((1..=THREADS).map(|tid| Thread { pid: 1, tid, name: None, seat: None }));
    // On two CPUs. In the first half second, nine ticks of ten fall in the kernel.
    let ticks = (0..2000).filter(|&at| at >= 1000 || at % 10 == 0).zip((0..THREADS).cycle());
    trace.samples.extend(ticks.map(|(at, thread)| Sample {
        thread,
        weight: PERIOD_NS as f32,
        source: Source::BeyondCache,
        cpu: Some(thread as u16 % 2),
        ..Sample::new(at * PERIOD_NS / 2, 4096)
    }));
    let mut weigher = Weigher::new(Timer { queued: Some(3.5), ..Timer::default() }, &trace);
    while !weigher.advance(&mut trace) {}
    let timer = trace.capture.timer.unwrap();
    assert_eq!([0, 900].map(|ms| timer.crowding_at(ms * PERIOD_NS).round()), [9.0, 8.0]);
}
