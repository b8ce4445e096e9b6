//! Every scheduler against the checker, on seeded random loads.

use crate::checker::{Entry, Kind, Rules};
use crate::support::start;
use numalab_base::Random;
use numalab_controller::MemoryController;
use numalab_controller::channel::Command;
use numalab_controller::channel::timing::Constraint;
use numalab_controller::controller::Issued;
use numalab_controller::cores::List;
use numalab_controller::request::{NEVER, Request};
use numalab_controller::system::System;
use numalab_lab::Lab;
use std::collections::BTreeSet;

/// Bursts of four programs, with hits, conflicts, writes and pauses. No line comes twice.
fn load(seed: u64) -> Vec<(u64, Request)> {
    let (mut random, mut seen, mut all, mut clock) =
        (Random::new(seed, "load"), BTreeSet::new(), Vec::new(), 0);
    while all.len() < 2500 {
        let (first, source, is_write) =
            (random.below(1 << 16) as u64, random.below(4) as u8, random.chance(0.4));
        clock += if random.chance(0.02) { 1500 } else { 0 };
        let lines = (first..first + [1, 1, 1, 2, 12][random.below(5)]).filter(|line| seen.insert(*line));
        all.extend(lines.map(|line| {
            (
                clock,
                Request {
                    line,
                    source,
                    is_write,
                    is_persistent: is_write && source == 3,
                    instruction: clock,
                },
            )
        }));
    }
    all
}

fn commands(hardware: &System, seed: u64) -> Vec<Issued> {
    let mut log = Vec::new();
    hardware.offering(List::Timed(load(seed).into())).run_until(NEVER, |issued| log.push(*issued));
    log
}

/// The bank and the row come from the request's address, by the documented mapping, and must be the controller's.
fn entries(log: &[Issued], standard: &str, ranks: usize) -> Vec<Entry> {
    let (groups, row_lines) = if standard == "ddr5-4800" { (8, 64) } else { (4, 128) };
    let entry = |issued: &Issued| {
        let above_column = issued.queued.map(|queued| queued.request.line as usize / row_lines);
        let banks = 4 * groups * ranks;
        assert!(above_column.is_none_or(|above| above % banks == issued.bank));
        Entry {
            at: issued.at as i64,
            kind: [Kind::Act, Kind::Pre, Kind::Rd, Kind::Wr, Kind::Ref][issued.command as usize],
            rank: issued.bank / (4 * groups),
            group: issued.bank % groups,
            bank: issued.bank / groups % 4,
            row: above_column.map_or(0, |above| (above / banks) as u64),
        }
    };
    log.iter().map(entry).collect()
}

#[test]
fn no_scheduler_breaks_a_rule_and_each_serves_every_request_once() {
    let mut seed = 0;
    for scheduler in MemoryController::policies() {
        for standard in ["ddr4-2400", "ddr4-3200", "ddr5-4800"] {
            for (ranks, queues) in [(1, "hold_rows = false"), (2, "reads = 64"), (1, "reads = 2, writes = 1")]
            {
                seed += 1;
                let keys = format!(
                    "channel = {{ standard = \"{standard}\", ranks = {ranks} }}\nqueues = {{ {queues} }}"
                );
                let log = commands(&start(scheduler.id, &keys).unwrap().plan.hardware, seed);
                let violations = Rules::of(standard).violations(&entries(&log, standard, ranks), ranks);
                assert!(violations.is_empty(), "{} with {keys}: {violations:?}", scheduler.id);
                assert!(log.iter().any(|issued| issued.command == Command::Refresh));

                let served = log.iter().filter(|issued| issued.command.moves_data());
                let mut served =
                    Vec::from_iter(served.map(|issued| {
                        (issued.queued.unwrap().request.line, issued.command == Command::Write)
                    }));
                let mut asked =
                    Vec::from_iter(load(seed).iter().map(|(_, request)| (request.line, request.is_write)));
                served.sort_unstable();
                asked.sort_unstable();
                assert!(served == asked, "{} with {keys}", scheduler.id);
            }
        }
    }
}

#[test]
fn the_checker_names_each_constraint_that_is_removed() {
    // With the standard's own values, some constraints hide behind others.
    let keys = "channel = { standard = \"ddr5-4800\", ranks = 2 }\ntiming = { trc = 130, tccd_s = 9 }";
    let rules = Rules::of("ddr5-4800").with("RC", 130).with("CCD_S", 9);
    let whole = start("fr-fcfs", keys).unwrap().plan.hardware.clone();
    let violations =
        |hardware: &System| rules.violations(&entries(&commands(hardware, 1), "ddr5-4800", 2), 2);
    assert!(violations(&whole).is_empty());
    // The controller's loop itself allows one command a clock, and the last four are those of phase-change cells.
    for constraint in &Constraint::ALL[1..Constraint::ALL.len() - 4] {
        let mut hardware = whole.clone();
        hardware.controller.channel.timing.gaps[*constraint as usize] = 0;
        let found = violations(&hardware);
        assert!(found.contains_key(constraint.words()[0]), "without {constraint:?}: {found:?}");
    }
    let unrefreshed =
        start("fr-fcfs", &keys.replace("ranks", "refresh = false, ranks")).unwrap().plan.hardware.clone();
    assert!(violations(&unrefreshed).contains_key("tREFI"));
}

#[test]
fn every_request_is_served_once_through_rings_and_phase_change_cells() {
    for keys in [
        "rings.design = \"hird\"",
        "rings.design = \"buffered\"",
        "rings.design = \"single\"",
        "channel.device = \"pcm\"\npcm = { decoupled = true, map_pages = true, split_buffer = true }",
        "channel.device = \"pcm\"\npcm.decoupled = true",
    ] {
        let log = commands(&start("bliss", keys).unwrap().plan.hardware, 7);
        let lines = Vec::from_iter(
            log.iter()
                .filter(|issued| issued.command.moves_data())
                .map(|issued| issued.queued.unwrap().request.line),
        );
        assert_eq!([lines.len(), BTreeSet::from_iter(&lines).len()], [load(7).len(); 2], "{keys}");
    }
}

#[test]
fn impossible_timings_are_refused_with_the_key_and_the_reason() {
    for (keys, key, reason) in [
        ("timing.tras = 10", "timing.tras", "cannot close before it has opened"),
        ("timing.trcd = 50", "timing.trcd", "cannot close before it has opened"),
        ("timing.trc = 40", "timing.trc", "at least 56"),
        ("timing.tccd_s = 2", "timing.tccd_s", "holds the data bus"),
        ("timing.tccd_l = 3", "timing.tccd_l", "one group"),
        ("timing.tfaw = 8", "timing.tfaw", "four activates"),
        ("timing.trefi = 400", "timing.trefi", "time to refresh"),
        ("timing.trfc = 10000", "timing.trfc", "time to refresh"),
        ("timing.cwl = 30", "timing.cwl", "sooner than a write"),
        ("timing.cl = 0", "timing.cl", "below the minimum"),
        ("channel.ranks = 3", "channel.ranks", "power of two"),
        ("channel = { standard = \"ddr5-4800\", ranks = 4 }", "channel.ranks", "at most 64"),
        ("workload.programs = [{ copies = 9 }, { copies = 8 }]", "workload.programs", "at most 16"),
        ("workload = { kind = \"typed\", requests = \"A read 16 0\" }", "workload.requests", "from 0 to 15"),
    ] {
        let problem = start("fr-fcfs", keys).err().unwrap();
        assert_eq!(problem.key.as_deref(), Some(key));
        assert!(problem.message.contains(reason), "{problem}");
    }
}
