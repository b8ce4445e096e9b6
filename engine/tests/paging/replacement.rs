//! What holds for every replacement policy, and cases worked by hand.

use crate::twins::{Case, SEEINGS, choices};
use numalab_base::Random;
use numalab_paging::replacement::{
    Cache, Choice, Counts, Future, LruCurve, Outcome, Replay, Seeing, Victim, replay,
};
use serde_json::json;
use std::collections::BTreeMap;
use std::rc::Rc;

fn choice(id: &str) -> Choice {
    Choice::new(id).unwrap()
}

/// Each digit is a page, and a `w` makes the one before it a write.
fn string(text: &str) -> Vec<u32> {
    let reference = |word: &str| u32::from(word.as_bytes()[0] - b'0') << 1 | u32::from(word.ends_with('w'));
    text.split(' ').map(reference).collect()
}

fn faults(id: &str, text: &str, frames: usize, seeing: Seeing) -> u64 {
    replay(&choice(id), &string(text), 10, frames, seeing, 0).faults
}

/// A cache of three frames, `done` references into the string.
fn part_way(id: &str, text: &str, done: usize, seeing: Seeing) -> Cache {
    let references = string(text);
    let future = Some(Rc::new(Future::new(&references, 10)));
    let mut cache = Cache::new(&choice(id), 3, 10, seeing, Random::new(0, "test"), future);
    for reference in &references[..done] {
        cache.access(reference >> 1, reference & 1 == 1);
    }
    cache
}

fn pages_in_order(cache: &Cache) -> Vec<u32> {
    cache.order().iter().map(|ranked| ranked.page).collect()
}

#[test]
fn the_textbook_string_gives_the_textbook_counts() {
    let text = "7 0 1 2 0 3 0 4 2 3 0 3 2 1 2 0 1 7 0 1";
    assert_eq!(["fifo", "lru", "opt"].map(|id| faults(id, text, 3, Seeing::EveryAccess)), [15, 12, 9]);
}

#[test]
fn fifo_shows_beladys_anomaly_and_lru_does_not() {
    let at = |id| [3, 4].map(|frames| faults(id, "1 2 3 4 1 2 5 1 2 3 4 5", frames, Seeing::EveryAccess));
    assert_eq!([at("fifo"), at("lru"), at("opt")], [[9, 10], [10, 8], [7, 6]]);
}

#[test]
fn dirty_pages_crowd_out_clean_ones_when_lfu_sees_faults_only() {
    let text = "1w 2w 3 4 3 4 3 4 3 4";
    assert_eq!(["lfu", "lru"].map(|id| faults(id, text, 3, Seeing::FaultsOnly)), [10, 4]);
}

#[test]
fn a_cleaned_page_is_read_only_again() {
    let mut cache = part_way("lru", "1w 2 3 1w", 4, Seeing::FaultsOnly);
    assert_eq!(pages_in_order(&cache), [1, 2, 3]);
    cache.clean(0);
    let victim = Some(Victim { page: 1, dirty: false });
    assert_eq!(cache.clone().access(4, false), Outcome::Fault { slot: 0, victim });
    assert_eq!(cache.access(1, true), Outcome::Hit { slot: 0, first_write: true });
    assert_eq!(pages_in_order(&cache), [2, 3, 1]);
}

#[test]
fn the_order_carries_each_policys_notes() {
    let notes = |id, done| {
        let order = part_way(id, "1 2 3 1 1 4 3 1", done, Seeing::EveryAccess).order();
        order
            .iter()
            .map(|ranked| format!("{} {}", ranked.page, ranked.note.as_ref().unwrap()))
            .collect::<Vec<_>>()
    };
    assert_eq!(notes("lfu", 5), ["2 used 0×", "3 used 0×", "1 used 2×"]);
    assert_eq!(notes("opt", 5), ["2 never again", "1 next use in 3", "3 next use in 2"]);
    assert_eq!(notes("clock", 7), ["2 bit clear", "3 bit set", "4 bit set"]);
    assert_eq!(notes("s3-fifo", 5), ["2 main queue", "3 main queue", "1 small queue, count 2"]);
}

#[test]
fn no_policy_beats_the_optimum() {
    for case in (0..200).map(Case::new) {
        let faults = |choice: &Choice, seeing| {
            replay(choice, &case.references, case.pages, case.frames, seeing, 1).faults
        };
        let least = faults(&choice("opt"), Seeing::FaultsOnly);
        for choice in choices() {
            assert!(
                SEEINGS.iter().all(|&seeing| faults(&choice, seeing) >= least),
                "{choice:?}, seed {}",
                case.seed
            );
        }
    }
}

#[test]
fn replays_whole_or_in_slices_count_what_the_cache_does() {
    for case in (0..40).map(Case::new) {
        for (choice, seeing) in choices().iter().flat_map(|choice| SEEINGS.map(|seeing| (choice, seeing))) {
            let Case { pages, frames, seed, .. } = case;
            let mut cache =
                Cache::new(choice, frames, pages, seeing, Random::new(seed, "replacement"), case.future());
            let mut expected = Counts::default();
            for (page, write) in case.accesses() {
                if let Outcome::Fault { victim, .. } = cache.access(page, write) {
                    expected.faults += 1;
                    expected.write_backs += u64::from(matches!(victim, Some(Victim { dirty: true, .. })));
                }
            }
            let mut sliced =
                Replay::new(choice, case.references.as_slice().into(), pages, frames, seeing, seed);
            let in_slices = (0..2000).find_map(|_| sliced.advance(1 + seed as usize));
            let whole = replay(choice, &case.references, pages, frames, seeing, seed);
            assert_eq!((whole, in_slices), (expected, Some(expected)), "{choice:?}, {seeing:?}, seed {seed}");
        }
    }
}

#[test]
fn the_curve_equals_a_replay_at_every_size() {
    for case in (0..60).map(Case::new) {
        let mut curve = LruCurve::new(case.references.as_slice().into(), case.pages);
        while curve.advance(37).is_none() {}
        assert_eq!(curve.faults(0), case.references.len() as u64);
        for frames in 1..case.pages + 3 {
            let replayed =
                replay(&choice("lru"), &case.references, case.pages, frames, Seeing::EveryAccess, 0);
            assert_eq!(curve.faults(frames), replayed.faults, "seed {}, {frames} frames", case.seed);
        }
    }
}

#[test]
fn the_optimum_holds_on_strings_that_need_a_deep_tree() {
    // With one page too many in a loop, it faults once in every `frames` references.
    let references: Vec<u32> = (0..300_000).map(|position| (position % 101) << 1).collect();
    let counts = replay(&choice("opt"), &references, 101, 100, Seeing::EveryAccess, 0);
    assert_eq!(counts.faults, 100 + (300_000 - 100) / 100);
}

/// Keeps its own record of the frames while the cache is resized, cleaned and handed from policy to policy.
#[test]
fn the_order_foretells_victims_through_resizes_and_swaps() {
    let choices = choices();
    for case in (0..200).map(Case::new) {
        let (seed, mut random) = (case.seed, Random::new(case.seed, "meddling"));
        let mut cache = case.cache(&choices[seed as usize % choices.len()], SEEINGS[random.below(2)]);
        let mut held = BTreeMap::<u32, Victim>::new();
        for (page, write) in case.accesses() {
            let order: Vec<u32> = cache.order().iter().map(|ranked| ranked.slot).collect();
            match random.below(60) {
                0 => {
                    let frames = 1 + random.below(case.pages + 2);
                    let leaving = &order[..order.len().saturating_sub(frames)];
                    let expected: Vec<_> =
                        leaving.iter().map(|slot| (*slot, held.remove(slot).unwrap())).collect();
                    assert_eq!(cache.resize(frames), expected, "seed {seed}");
                }
                1 => cache.adopt(&choices[random.below(choices.len())], case.future()),
                2 if !order.is_empty() => {
                    cache.clean(order[0]);
                    held.get_mut(&order[0]).unwrap().dirty = false;
                }
                _ => {}
            }
            let next_victim = cache.order().first().map(|ranked| ranked.slot);
            let expected = match held.iter().find(|(_, frame)| frame.page == page) {
                Some((&slot, frame)) => Outcome::Hit { slot, first_write: write && !frame.dirty },
                None if held.len() < cache.frames() => Outcome::Fault {
                    slot: (0..).find(|slot| !held.contains_key(slot)).unwrap(),
                    victim: None,
                },
                None => {
                    Outcome::Fault { slot: next_victim.unwrap(), victim: held.remove(&next_victim.unwrap()) }
                }
            };
            assert_eq!(cache.access(page, write), expected, "seed {seed}");
            let (Outcome::Hit { slot, .. } | Outcome::Fault { slot, .. }) = expected;
            held.entry(slot).or_insert(Victim { page, dirty: false }).dirty |= write;
            let resident =
                cache.resident().map(|frame| (frame.slot, Victim { page: frame.page, dirty: frame.dirty }));
            assert!(resident.eq(held.clone()) && cache.slot_of(page) == Some(slot), "seed {seed}");
        }
    }
}

#[test]
fn a_new_policy_takes_over_the_old_order_and_the_optimum_looks_ahead() {
    let text = "1 2 3 1 2 1 3";
    let adopted = |id| {
        let mut cache = part_way("lru", text, 4, Seeing::EveryAccess);
        cache.adopt(&choice(id), Some(Rc::new(Future::new(&string(text), 10))));
        pages_in_order(&cache)
    };
    for id in ["fifo", "lru", "lfu", "scanning-fifo", "clock", "s3-fifo"] {
        assert_eq!(adopted(id), [2, 3, 1], "{id}");
    }
    assert_eq!(adopted("opt"), [3, 1, 2]);
}

#[test]
fn a_billion_frames_cost_no_memory() {
    let case = Case { frames: 1_000_000_000, ..Case::new(3) };
    for choice in choices() {
        let mut cache = case.cache(&choice, Seeing::EveryAccess);
        for (page, write) in case.accesses() {
            assert!(!matches!(cache.access(page, write), Outcome::Fault { victim: Some(_), .. }));
        }
        assert!(cache.size_bytes() < 10_000, "{choice:?}");
    }
}

#[test]
fn only_the_scanning_fifo_pays_for_its_search() {
    let case = Case { frames: 200, ..Case::new(1) };
    let slow = choice("scanning-fifo").with(json!({ "scan_ns": 7 }).as_object().unwrap()).unwrap();
    let mut cache = case.cache(&slow, Seeing::FaultsOnly);
    assert_eq!(cache.search_ns(), 1400.0);
    cache.resize(10);
    assert_eq!(cache.search_ns(), 70.0);
    cache.adopt(&choice("fifo"), None);
    assert_eq!(cache.search_ns(), 0.0);
}

#[test]
fn names_have_aliases_and_near_misses() {
    let ids = ["optimal", "Belady", "s3fifo", "LRU"].map(|typed| choice(typed).entry.info.id);
    assert_eq!(ids, ["opt", "opt", "s3-fifo", "lru"]);
    assert_eq!(Choice::new("clok").unwrap_err().hint.unwrap(), "Did you mean `clock`?");
    let refusal = choice("s3-fifo").with(json!({ "small_pct": 100 }).as_object().unwrap()).unwrap_err();
    assert_eq!(refusal.key.unwrap(), "small_pct");
}
