use super::support::{Bench, SCHEMES, metric};
use crate::common::assert_near;
use serde_json::{Value, json};

const HIT_NS: f64 = 5.0;
const MISS_NS: f64 = 200.0;
const FLUSH_NS: f64 = 3.0;
const IN_FLIGHT: f64 = 10.0;

fn keys(working_set_kib: f64, period_us: f64, flusher: &str) -> Value {
    json!({
        "rack": { "cache_kib": 32_768 },
        "costs": { "hit_ns": HIT_NS, "miss_ns": MISS_NS, "clflushopt_ns": FLUSH_NS, "clflush_ns": 90, "fence_ns": 0 },
        "runtime": { "period_us": period_us },
        "workload": {
            "kind": "loads", "working_set_kib": working_set_kib, "flusher": flusher, "loads_in_flight": IN_FLIGHT as u32,
        },
    })
}

fn loads_per_ns(keys: Value, scheme: &str) -> f64 {
    metric(&Bench::new().run(keys, scheme), "throughput_mops") / 1e3
}

/// Of `loads` drawn from `lines` after a flush, the first to each line misses.
fn expected_loads_per_ns(lines: f64, period_ns: f64, waits: bool) -> f64 {
    let (mut fewer, mut more) = (0.0, 1e12);
    for _ in 0..100 {
        let loads: f64 = (fewer + more) / 2.0;
        let cached = lines * (1.0 - (-loads / lines).exp());
        let flush_ns = if waits { FLUSH_NS * (cached + 1.5 * (lines - cached)) } else { 0.0 };
        match (loads * HIT_NS + cached * MISS_NS) / IN_FLIGHT + flush_ns < period_ns {
            true => fewer = loads,
            false => more = loads,
        }
    }
    fewer / period_ns
}

#[test]
fn periodic_flushing_costs_what_the_closed_form_says_whether_scaled_or_not() {
    for (kib, period_us) in [(256.0, 1e3), (256.0, 60.0), (1024.0, 1e4), (16_384.0, 1e4), (16_384.0, 1e5)] {
        for (flusher, waits) in [("same-core", true), ("other-core", false)] {
            let expected = expected_loads_per_ns(16.0 * kib, 1e3 * period_us, waits);
            let what = format!("{kib} KiB every {period_us} µs, {flusher}");
            assert_near(loads_per_ns(keys(kib, period_us, flusher), "bi"), expected, 0.02, &what);
        }
    }
}

#[test]
fn without_flushing_only_what_does_not_fit_misses() {
    let rate = |kib| loads_per_ns(keys(kib, 1e4, "same-core"), "none");
    assert_near(rate(1024.0), IN_FLIGHT / HIT_NS, 1e-6, "a set that fits");
    assert_near(rate(65_536.0), IN_FLIGHT / (HIT_NS + MISS_NS / 2.0), 0.02, "twice the cache");
}

#[test]
fn flushing_every_access_is_the_worst_at_any_size_and_period() {
    for (kib, period_us) in [(4.0, 0.1), (4.0, 1e3), (4096.0, 10.0), (262_144.0, 1e4)] {
        let rates = SCHEMES.map(|scheme| loads_per_ns(keys(kib, period_us, "same-core"), scheme));
        assert!(rates.iter().filter(|&&rate| rate <= rates[4]).count() == 1, "{kib} KiB: {rates:?}");
    }
    let rate = loads_per_ns(keys(256.0, 1e3, "same-core"), "flush-always");
    assert_near(rate, 1.0 / (90.0 + MISS_NS + HIT_NS), 0.001, "a flush, a miss and a hit");
}

#[test]
fn scaling_is_declared_and_leaves_the_counts_as_they_ran() {
    let warnings =
        |kib| Bench::new().load(keys(kib, 1e4, "same-core"), "bi")["scenario"]["warnings"].to_string();
    assert!(warnings(256.0) == "[]" && warnings(1024.0).contains("scaled down"));
    assert_eq!(metric(&Bench::new().run(keys(1024.0, 1e4, "same-core"), "bi"), "flushes"), 8.0 * 4096.0);
}
