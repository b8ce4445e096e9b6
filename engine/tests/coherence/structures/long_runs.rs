//! Seeded runs under random settings.

use super::support::*;
use crate::editing::pick;
use numalab_base::Random;
use numalab_coherence::schemes::REGISTRY;
use numalab_coherence::spec::Safeguards;
use numalab_coherence::views::{Board, Life};
use serde_json::{Value, json};

const SOUND: [&str; 7] = ["bi", "bi", "bi", "bi-on-demand", "hardware", "flush-always", "message-passing"];

/// Draws one value for each key.
fn draw(random: &mut Random, choices: Value) -> Value {
    choices
        .as_object()
        .unwrap()
        .iter()
        .map(|(key, values)| (key.clone(), pick(random, values.as_array().unwrap())))
        .collect()
}

fn rack(random: &mut Random, seed: usize) -> Value {
    let choices = json!({
        "seed": [seed],
        "rack.sockets": [2, 3, 5, 16],
        "rack.cache_kib": [0.0625, 0.25, 2, 1024, 1024],
        "runtime.skew_ticks": [0, 0.3, 1],
        "runtime.margin_ticks": [1, 2, 2, 4],
        "runtime.invalidate": ["all", "accessed", "modified"],
        "runtime.writers": ["exclusive", "partitioned"],
        "workload.self_managed": [false, false, true],
    });
    draw(random, choices)
}

fn table(random: &mut Random, seed: usize, scheme: &str) -> Case {
    let choices = json!({
        "runtime.period_us": [0.1, 3, 20, 100],
        "costs.miss_ns": [20, 200, 3000],
        "costs.clflushopt_ns": [0, 2, 10],
        "workload.keys": [1, 6, 60],
        "workload.buckets": [1, 3, 32],
        "workload.key_skew": [0, 1, 3],
        "workload.update_pct": [2, 20, 100],
        "workload.work_ns": [300, 1000],
        "workload.operations": [2000],
    });
    Case::of("hash-table", scheme).with(rack(random, seed)).with(draw(random, choices))
}

fn list(random: &mut Random, seed: usize, scheme: &str) -> Case {
    let choices = json!({
        "runtime.period_us": [3, 100, 1000],
        "workload.steps": [null],
        "workload.repeats": [60],
        "workload.objects": [7],
        "workload.evictions": [false, true],
        "workload.writer": ["insert 20; remove 30; reuse; insert 30; remove 20; replace 10"],
        "workload.writer2": ["", "replace 40; remove 10; insert 10"],
        "workload.reader2": ["", "find 30; find 10"],
    });
    Case::of("list", scheme).with(rack(random, seed)).with(draw(random, choices))
}

/// The period changes twice, and a socket stalls for a while.
fn upheavals(random: &mut Random, span_s: f64) -> Value {
    let mut period = || draw(random, json!({ "runtime.period_us": [1, 30, 300] }));
    let changes = [period(), json!({ "rack.stalled": [1] }), period(), json!({ "rack.stalled": [] })];
    let event =
        |(index, set)| json!({ "at_s": span_s * (index as f64 + random.unit() + 0.1) / 5.0, "set": set });
    changes.into_iter().enumerate().map(event).collect()
}

/// The keys of the first chain, as global memory has it. All its objects must be live.
fn keys_in_memory(board: &Board) -> Vec<u32> {
    let next = |slot: &u32| board.slots[*slot as usize].in_memory.next;
    let chain = std::iter::successors(next(&0), next).take(20).map(|slot| &board.slots[slot as usize]);
    chain
        .inspect(|slot| assert_eq!(slot.life, Life::Live))
        .map(|slot| slot.in_memory.text.parse().unwrap())
        .collect()
}

#[test]
fn sound_schemes_break_nothing_in_the_table() {
    let (mut random, mut closest) = (Random::new(1, "tables"), 0.0f64);
    for seed in 0..126 {
        let mut case = table(&mut random, seed, SOUND[seed % SOUND.len()]);
        if seed % 2 == 0 {
            case = case.with_events(upheavals(&mut random, 1e-3));
        }
        let run = case.run();
        assert_unharmed(&run, &case);
        assert_eq!(run.work.findings().operations, 2000.0);
        let bound = known(&run, "staleness_bound_s");
        assert_eq!(bound.is_none(), run.plan.scheme.info.id == "bi-on-demand");
        closest = closest.max(metric(&run, "max_staleness_s") / bound.unwrap_or(f64::INFINITY));
    }
    assert!(closest > 0.8, "no read came nearer to the bound than {closest} of it");
}

#[test]
fn sound_schemes_break_nothing_in_the_list() {
    let mut random = Random::new(2, "lists");
    for seed in 0..70 {
        let scheme = SOUND[seed % SOUND.len()];
        let mut case = list(&mut random, seed, scheme);
        if seed % 2 == 0 {
            // So soon over that no thread gives up waiting.
            case = case.with(json!({ "runtime.period_us": 1000 })).with_events(json!([
                { "at_s": 0.01, "set": { "rack.stalled": [1] } },
                { "at_s": 0.015, "set": { "rack.stalled": [], "runtime.period_us": 130 } },
                { "at_s": 0.0234, "set": { "runtime.period_us": 2500 } },
            ]));
        }
        let run = case.run();
        assert_unharmed(&run, &case);
        assert_eq!(run.work.progress(), 1.0);
        // These two leave the latest values in a cache.
        if !["hardware", "message-passing"].contains(&scheme) {
            assert_eq!(keys_in_memory(&close_up(&run).board.unwrap()), [10, 30, 40], "{case:?}");
        }
    }
}

#[test]
fn broken_schemes_end_and_can_be_looked_at() {
    let safeguards = json!(Safeguards::default());
    let (mut random, mut harms) = (Random::new(3, "broken"), [0.0; 4]);
    for seed in 0..120 {
        let scheme = REGISTRY[seed % 3].info.id;
        let mut off = || {
            let switch = |key| (format!("safeguards.{key}"), json!(random.chance(0.6)));
            safeguards.as_object().unwrap().keys().map(switch).collect::<Value>()
        };
        let (first, later) = (off(), off());
        let case = match seed % 2 {
            0 => list(&mut random, seed, scheme).with(json!({ "workload.repeats": 1 + seed % 5 })),
            _ => table(&mut random, seed, scheme)
                .with(draw(&mut random, json!({ "workload.spare_objects": [16, null] }))),
        };
        let run = case.with(first).with_events(json!([{ "at_s": 3e-4, "set": later }])).run();
        assert!(close_up(&run).board.unwrap().slots.len() <= 12);
        harms.iter_mut().zip(HARMS).for_each(|(sum, key)| *sum += metric(&run, key));
    }
    assert!(harms.iter().all(|&sum| sum > 0.0), "{harms:?}");
}
