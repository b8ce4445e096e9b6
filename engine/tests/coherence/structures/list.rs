//! The list, step by step.

use super::support::*;
use numalab_coherence::schemes::REGISTRY;
use numalab_coherence::views::AnomalyKind::*;
use numalab_coherence::views::{Life, Shape};
use numalab_lab::{Simulation, playback};
use serde_json::json;

/// The writer removes 30, which is in B, and is then about to reuse it.
fn removal(scheme: &str) -> Case {
    Case::of("list", scheme).with(json!({ "workload.writer": "remove 30; reuse" }))
}

#[test]
fn the_story_has_all_four_anomalies_without_coherence_and_only_stale_reads_under_bi() {
    let kinds = |variant| {
        result(&shipped("list", variant)).anomalies.iter().map(|first| first.kind).collect::<Vec<_>>()
    };
    assert_eq!(kinds("none"), [StaleRead, ResolutionFailure, DanglingReference, TypeInconsistency]);
    assert_eq!(kinds("rcu"), kinds("none"));
    assert_eq!(kinds("bi"), [StaleRead]);
    assert_eq!(kinds("hardware"), []);
    let bounds =
        ["none", "rcu", "hardware"].map(|variant| known(&shipped("list", variant), "staleness_bound_s"));
    assert_eq!(bounds, [None, None, Some(0.0)]);
    let bi = shipped("list", "bi");
    assert_unharmed(&bi, &"bi");
    // A period, a step to flush, and two threads' longest operations of 15 steps.
    assert_eq!(metric(&bi, "staleness_bound_s"), (1000e3 + 10e3 + 2.0 * 15.0 * 10e3) / 1e9);
    // The reader meets D ten steps after the writer has changed its link.
    assert_eq!(metric(&bi, "max_staleness_s"), 100e-6);
    assert_eq!(metric(&bi, "held_back_bytes"), 64.0);
    let reused = &close_up(&bi).board.unwrap().slots[2];
    assert_eq!((reused.name.as_str(), reused.life, reused.in_memory.shape), ("B", Life::Live, Shape::Other));
}

#[test]
fn a_close_up_at_a_steps_time_shows_the_state_after_it() {
    let case = Case::of("list", "bi");
    let (steps, mut run) = (result(&case.run()).steps, case.start());
    for (taken, time_s) in [0.0].into_iter().chain(steps.iter().map(|step| step.time_s)).enumerate() {
        let through = playback::steps_through(time_s, run.plan.epoch_ns / 1e9);
        playback::advance(&mut run, through, &mut || true);
        let board = close_up(&run).board.unwrap();
        assert_eq!(board.steps_taken as usize, taken);
        let tokens: Vec<&str> = steps[..taken].iter().map(|step| step.token.as_str()).collect();
        assert_eq!(json!(close_up(&case.after(&tokens.join(" "))).board), json!(board));
    }
}

#[test]
fn the_board_shows_a_stale_copy_beside_memory() {
    let steps = ["reader ".repeat(3), "writer ".repeat(11)].concat();
    let board = close_up(&Case::of("list", "none").after(&steps)).board.unwrap();
    let (a, b) = (&board.slots[1], &board.slots[2]);
    let seen = a.cached[1].as_ref().unwrap();
    assert_eq!((a.in_memory.next, seen.next, seen.stale_s), (Some(4), Some(2), Some(50e-6)));
    assert_eq!(b.life, Life::Free);
    assert_eq!(board.threads[1].pointers, [("p".to_owned(), 2)]);
    let next = result(&Case::of("list", "none").after(&(steps + "reader"))).steps.pop().unwrap();
    assert_eq!(next.anomalies, [DanglingReference]);
}

#[test]
fn a_freed_object_waits_until_every_clock_has_passed_it_by_the_margin() {
    for margin in [0, 2, 5] {
        let case = removal("bi").with(json!({ "runtime.margin_ticks": margin }));
        for ticks in [margin, margin + 1] {
            let view = close_up(&case.after(&["writer ".repeat(6), "tick ".repeat(ticks)].concat()));
            let (runtime, blocked) = (view.runtime.unwrap(), view.board.unwrap().moves[0].blocked.is_some());
            assert_eq!(runtime.horizon, Some(ticks as f64 - margin as f64));
            assert_eq!((runtime.waiting[0].reusable, blocked), (ticks > margin, ticks == margin));
        }
    }
}

#[test]
fn the_runtime_says_who_holds_an_object_back() {
    let why = |case: Case, first: &str| {
        let steps = [first, &"writer ".repeat(6), &"tick ".repeat(9)].concat();
        close_up(&case.after(&steps)).runtime.unwrap().waiting.remove(0).why
    };
    assert_eq!(why(removal("bi").with(json!({ "rack.stalled": [1] })), ""), "Socket 1 is stalled.");
    assert_eq!(
        why(removal("bi"), "reader "),
        "Socket 1 waits for a critical section to end before quiescing."
    );
    assert_eq!(why(removal("bi-on-demand"), ""), "Socket 1 has yet to quiesce at tick 3.");
    assert_eq!(why(removal("rcu"), "reader "), "A reader that started earlier is still active on socket 1.");
}

#[test]
fn a_reader_that_is_left_in_its_section_counts_as_stalled() {
    let steps = ["reader ".repeat(8), "writer ".repeat(7), "tick ".repeat(5), "reader".into()].concat();
    let run = Case::of("list", "bi").after(&steps);
    let ages = result(&run).ages;
    assert!(matches!(&ages[..], [bin] if bin.stalled_reads == 1.0 && bin.from_s > 4e-3), "{ages:?}");
    assert_unharmed(&run, &steps);
}

#[test]
fn a_seeded_run_that_a_stall_blocks_gives_up_and_says_why() {
    let run = removal("bi").with(json!({ "workload.steps": null, "rack.stalled": [1] })).run();
    let failure = "Writer gives up after 32 periods. Cannot reuse B yet. Socket 1 is stalled.";
    assert_eq!(run.failure().as_deref(), Some(failure));
}

#[test]
fn every_scheme_has_the_same_short_lines() {
    for (operation, lines) in
        [("find 10", 5), ("insert 20", 7), ("remove 10", 6), ("replace 10", 9), ("reuse", 4)]
    {
        for scheme in REGISTRY {
            let case = Case::of("list", scheme.info.id).with(json!({ "workload.writer": operation }));
            let code = close_up(&case.after("")).board.unwrap().threads.remove(0).code;
            assert_eq!(code.len(), lines);
            assert!(code.iter().all(|line| line.text.len() <= 31), "{code:?}");
        }
    }
}

#[test]
fn a_lock_alone_loses_an_update() {
    let lost = ["lock-only", "bi", "partitioned", "no-lock"]
        .map(|variant| metric(&shipped("two-writers", variant), "lost_updates"));
    assert_eq!(lost, [1.0, 0.0, 0.0, 1.0]);
    // The second writer's one operation goes to the owner, and its answer comes back.
    assert_eq!(metric(&shipped("two-writers", "partitioned"), "messages"), 2.0);
}

#[test]
fn self_managed_items_are_flushed_by_the_callback_and_not_from_the_queue() {
    let steps = ["reader ".repeat(6), "writer ".repeat(7)].concat();
    let pending = |self_managed: bool| {
        let case = Case::of("list", "bi").with(json!({ "workload.self_managed": self_managed }));
        let run = case.after(&steps);
        let queued = run.work.rack().quiescence.domains[1].modified.lines().len();
        assert_eq!(close_up(&case.after(&format!("{steps} tick"))).caches[1].stale_lines, 0);
        (queued, close_up(&run).runtime.unwrap().clocks.remove(1).pending.join(" "))
    };
    assert_eq!([pending(false), pending(true)], [(1, "A".into()), (0, "A B C".into())]);
}
