//! Each mechanism on a case small enough to work out by hand.

use crate::support::{finish, metric, start};
use numalab_base::Random;
use numalab_controller::MemoryController;
use numalab_controller::cache::Cache;
use numalab_controller::channel::Command;
use numalab_controller::request::Request;
use numalab_controller::run::Run;
use numalab_controller::spec::{CacheSpec, DirtyBits};
use numalab_controller::views::ControllerMoment;
use numalab_lab::Lab;
use std::collections::{BTreeSet, VecDeque};

fn typed(scheduler: &str, requests: &str, keys: &str) -> Run {
    finish(scheduler, &format!("workload = {{ kind = \"typed\", requests = \"{requests}\" }}\n{keys}"))
}

fn moment(run: &Run) -> ControllerMoment {
    MemoryController::close_up(run, 0.0, &mut Vec::new()).1
}

/// The letters of the programs, in the order in which they were served.
fn order(run: &Run) -> String {
    let served = run.commands.iter().filter(|issued| issued.command.moves_data());
    served.map(|issued| char::from(b'A' + issued.queued.unwrap().request.source)).collect()
}

#[test]
fn a_miss_a_hit_and_a_conflict_take_their_textbook_times() {
    let cycles = |requests| metric(&typed("fr-fcfs", requests, ""), "cycles");
    assert_eq!(cycles("read 0 1"), 17.0 + 17.0 + 4.0);
    assert_eq!(cycles("read 0 1; read 0 1"), 38.0 + 6.0);
    assert_eq!(cycles("read 0 1; read 0 2"), 56.0 + 38.0);
    assert_eq!(cycles("read 0 1; read 1 1"), 38.0 + 4.0);
}

#[test]
fn each_command_names_the_constraint_that_it_waited_for() {
    let commands = moment(&typed("fcfs", "read 0 1; read 0 1; read 0 2", "")).commands;
    let named = Vec::from_iter(
        commands.iter().map(|view| view.constraint.as_ref().map(|rule| (rule.name, rule.from))),
    );
    let expected = [("tRCD", 0.0), ("tCCD_L", 17.0), ("tRAS", 0.0), ("tRP", 39.0), ("tRCD", 56.0)];
    assert_eq!((named[0], &named[1..]), (None, &expected.map(Some)[..]));
}

#[test]
fn the_schedulers_serve_the_same_requests_in_their_own_orders() {
    let requests = format!("A read 0 1; B read 0 2; {}", "A read 0 1;".repeat(7));
    let orders = ["fcfs", "fr-fcfs", "bliss"].map(|scheduler| order(&typed(scheduler, &requests, "")));
    assert_eq!(orders, ["ABAAAAAAA", "AAAAAAAAB", "AAAAABAAA"]);
}

#[test]
fn a_program_alone_is_not_slowed_and_a_core_stalls_on_its_misses() {
    let alone = finish("fr-fcfs", "workload = { duration_us = 20, programs = [{ kind = \"random\" }] }");
    assert_eq!(metric(&alone, "max_slowdown"), 1.0);
    // With one read in flight and nothing to compute, each request waits for the one before.
    let serial = finish(
        "fr-fcfs",
        "workload = { duration_us = 20, programs = [{ kind = \"random\", mpki = 1000 }] }\ncores.reads = 1",
    );
    let per_request = 20e3 / metric(&serial, "requests");
    assert!((per_request / metric(&serial, "latency_ns") - 1.0).abs() < 0.02, "{per_request}");
}

#[test]
fn firm_tells_the_four_classes_and_strides_a_log_over_the_banks() {
    let programs = "[{ kind = \"light\" }, { kind = \"streaming\" }, { kind = \"random\" }, { kind = \"persistent-log\" }]";
    let run = finish("firm", &format!("workload = {{ duration_us = 60, programs = {programs} }}"));
    let classes = Vec::from_iter(moment(&run).programs.iter().map(|program| program.standing.unwrap()));
    assert_eq!(classes, ["non-intensive", "streaming", "random", "persistent"]);

    let banks_written = |scheduler| {
        let keys = "workload.programs = [{ kind = \"persistent-log\" }]\nchannel = { row_bytes = 2048, rows_together = 64 }";
        let (mut run, mut banks) = (start(scheduler, keys).unwrap(), BTreeSet::new());
        run.system.run_until(5000, |issued| {
            banks.extend((issued.command == Command::Write).then_some(issued.bank))
        });
        banks.len()
    };
    assert_eq!([banks_written("fr-fcfs"), banks_written("firm")], [1, 16]);
}

#[test]
fn no_way_of_keeping_dirty_bits_loses_a_write_or_writes_a_clean_line() {
    let lookups = [
        (DirtyBits::Tags, false),
        (DirtyBits::Tags, true),
        (DirtyBits::Index, false),
        (DirtyBits::Index, true),
    ]
    .map(|(dirty_bits, aggressive)| {
        let mut cache =
            Cache::new(&CacheSpec { size_kib: 64, dirty_bits, aggressive, ..CacheSpec::default() })
                .unwrap()
                .unwrap();
        let (mut random, mut dirty, mut written) =
            (Random::new(1, "cache"), BTreeSet::new(), VecDeque::new());
        for _ in 0..20_000 {
            let request = Request {
                line: random.below(1500) as u64,
                is_write: random.chance(0.05),
                ..Request::default()
            };
            cache.access(&request, &mut written);
            assert!(written.drain(..).all(|write| dirty.remove(&write.line)));
            dirty.extend(request.is_write.then_some(request.line));
        }
        let stretches = cache.dirty_stretches();
        let kept = stretches.iter().flat_map(|entry| {
            (0..64).filter(|bit| entry.dirty >> bit & 1 == 1).map(|bit| entry.stretch * 64 + bit)
        });
        assert_eq!(BTreeSet::from_iter(kept), dirty);
        (cache.lookups, cache.hits)
    });
    assert!(lookups[3].0 < lookups[1].0, "the index spares the search of the tags");
    assert!(lookups.iter().all(|(_, hits)| *hits == lookups[0].1), "cleaned lines stay in the cache");
}

#[test]
fn phase_change_cells_take_the_times_of_their_bits() {
    let cycles = |requests, pcm| {
        metric(&typed("fcfs", requests, &format!("channel.device = \"pcm\"\npcm = {{ {pcm} }}")), "cycles")
    };
    // Typed requests use the first columns, which are high bits. 250 ns are 300 clocks.
    assert_eq!(cycles("read 0 1", ""), 300.0 + 21.0);
    assert_eq!(cycles("read 0 1", "decoupled = true"), 150.0 + 21.0);
    let activates = |pcm| {
        metric(
            &typed(
                "fcfs",
                &"read 0 1; read 0 2;".repeat(3),
                &format!("channel.device = \"pcm\"\npcm = {{ decoupled = true, {pcm} }}"),
            ),
            "activates",
        )
    };
    assert_eq!([activates("split_buffer = false"), activates("split_buffer = true")], [6.0, 2.0]);
}

#[test]
fn a_nodes_channel_is_as_busy_as_the_node_and_serves_its_sources_in_proportion() {
    let run = |busy| {
        let sources = "[{ requests_per_s = 3e7 }, { requests_per_s = 1e7 }]";
        finish(
            "fr-fcfs",
            &format!(
                "workload = {{ kind = \"node\", duration_us = 60, node = {{ busy_pct = {busy}, sources = {sources} }} }}"
            ),
        )
    };
    let (calm, busy) = (run(20), run(80));
    assert!((metric(&busy, "bandwidth_gbps") / metric(&calm, "bandwidth_gbps") - 4.0).abs() < 0.5);
    assert!((moment(&busy).programs[0].share_pct.unwrap() - 75.0).abs() < 3.0);
}

#[test]
fn a_log_is_written_although_reads_never_pause() {
    for scheduler in ["fcfs", "fr-fcfs", "bliss", "firm"] {
        let programs = "[{ kind = \"streaming\", copies = 2 }, { kind = \"persistent-log\" }]";
        let run = finish(scheduler, &format!("workload = {{ duration_us = 60, programs = {programs} }}"));
        assert!(metric(&run, "max_slowdown") < 10.0, "{scheduler}: {:?}", run.slowdowns());
    }
}

#[test]
fn a_list_ends_only_when_its_dirty_lines_are_written() {
    for cache in ["", ", aggressive = true", ", dirty_bits = \"index\""] {
        for rings in ["none", "hird"] {
            let keys = format!("cache = {{ size_kib = 64{cache} }}\nrings.design = \"{rings}\"");
            let run = typed("fr-fcfs", "write 0 1; write 1 2; read 2 3; write 3 4", &keys);
            assert_eq!(run.system.tally.by_direction.map(|served| served.requests), [1, 3], "{keys}");
        }
    }
}

#[test]
fn a_list_ends_with_its_cache_taken_away_as_in_the_study_of_load() {
    let mut system = start("fr-fcfs", "workload.kind = \"typed\"\ncache.size_kib = 64").unwrap().system;
    system.cache = None;
    system.run_until(1000, |_| {});
    assert!(system.is_done());
}

#[test]
fn a_gap_of_several_timings_names_each() {
    let why = |requests| {
        Vec::from_iter(moment(&typed("fcfs", requests, "")).commands.into_iter().map(|view| view.why))
            .concat()
    };
    assert!(why("write 0 1; write 0 2").contains("tWR, 34 clocks (CWL 12 + burst 4 + tWR 18) after"));
    assert!(why("read 0 1; write 0 1").contains("11 clocks (CL 17 + burst 4 + pause 2 − CWL 12) after"));
}

#[test]
fn mapped_pages_that_are_new_together_lie_in_different_banks() {
    // The high bits soon lead by as many pages as there are banks.
    let keys = "channel.device = \"pcm\"\npcm = { decoupled = true, map_pages = true, free_pages = 16 }";
    let mut system = start("fr-fcfs", keys).unwrap().system;
    let banks = Vec::from_iter((0..200).map(|page| {
        let mut request = Request { line: 64 * page, is_write: page % 4 == 0, ..Request::default() };
        system.pages.as_mut().unwrap().translate(&mut request);
        system.channel().locate(request.line).0
    }));
    assert!(banks.windows(2).all(|pair| pair[0] != pair[1]));
}
