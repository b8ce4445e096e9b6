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
fn phase_change_commands_keep_the_rules_of_the_bus_and_of_their_cells() {
    // In clocks: 250 ns for both bits. With decoupled bits, at least 125 ns to read and 210 ns to write.
    for (pcm, sense, program, constraints) in [
        ("", 300, 300, [Constraint::SenseBoth, Constraint::ProgramBoth]),
        ("decoupled = true", 150, 252, [Constraint::SenseHigh, Constraint::ProgramLow]),
    ] {
        let keys = format!("channel.device = \"pcm\"\npcm = {{ {pcm} }}");
        let whole = start("fr-fcfs", &keys).unwrap().plan.hardware.clone();
        let log = |hardware: &System| entries(&commands(hardware, 3), "ddr4-2400", 1);
        let violations = Rules::of("ddr4-2400").with("REFI", i64::MAX).violations(&log(&whole), 1);
        assert!(violations.is_empty(), "{pcm}: {violations:?}");
        assert_eq!(Rules::cell_violation(&log(&whole), sense, program), None);
        for (constraint, rule) in constraints.into_iter().zip(["sensing", "programming"]) {
            let mut hardware = whole.clone();
            hardware.controller.channel.timing.gaps[constraint as usize] = 0;
            assert_eq!(Rules::cell_violation(&log(&hardware), sense, program), Some(rule));
        }
    }
}

#[test]
fn where_lines_repeat_a_read_is_served_once_or_answered_by_a_waiting_write() {
    let mut random = Random::new(1, "repeats");
    let asked = Vec::from_iter((0..3000).map(|instruction| {
        let (line, source) = (700 * random.below(40) as u64, random.below(4) as u8);
        (0, Request { line, source, instruction, is_write: random.chance(0.3), is_persistent: false })
    }));
    for scheduler in MemoryController::policies() {
        let hardware = start(scheduler.id, "").unwrap().plan.hardware.clone();
        let (mut system, mut served) =
            (hardware.offering(List::Timed(asked.clone().into())), vec![None; asked.len()]);
        system.run_until(NEVER, |issued| {
            if let Some(queued) = issued.queued.filter(|_| issued.command.moves_data()) {
                assert!(
                    served[queued.request.instruction as usize]
                        .replace((queued.arrived, issued.at))
                        .is_none()
                );
            }
        });
        let mut forwarded = 0;
        for (index, (_, request)) in asked.iter().enumerate() {
            let writes_before =
                (0..index).filter(|&at| asked[at].1.is_write && asked[at].1.line == request.line);
            let written = writes_before.filter_map(|at| Some(served[at]?.1)).max();
            match served[index] {
                Some((arrived, _)) => assert!(request.is_write || written < Some(arrived)),
                None => {
                    let previous = served[..index].iter().flatten().next_back().unwrap().0;
                    assert!(!request.is_write && written >= Some(previous));
                    forwarded += 1;
                }
            }
        }
        assert!(forwarded > 100 && forwarded == system.tally.forwarded, "{}", scheduler.id);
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
        ("timing.trfc = 1", "timing.trfc", "at least one row"),
        ("channel.standard = \"ddr5-4800\"\ntiming.tccd_l = 60", "timing.tccd_l", "closer than two reads"),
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
