//! One moment of a run as the app shows it, with the reason for every wait.

use crate::cache::Cache;
use crate::channel::buffer::Part;
use crate::channel::timing::Constraint;
use crate::channel::{Channel, Command, Gate};
use crate::controller::Issued;
use crate::metrics::percent;
use crate::queued::Queued;
use crate::rings::{Rings, Stop};
use crate::run::Run;
use crate::system::System;
use crate::views::*;
use numalab_base::Order;
use numalab_base::prose::counted;

const SHOWN_STRETCHES: usize = 16;

pub fn moment(run: &Run) -> ControllerMoment {
    let (system, channel) = (&run.system, run.system.channel());
    let bank = |bank: usize| {
        let rank = channel.geometry.rank_of(bank);
        let refreshed = |issued: &&Issued| {
            issued.command == Command::Refresh && channel.geometry.rank_of(issued.bank) == rank
        };
        BankView {
            rows: channel.buffers[bank].parts().map(|part| row_name(channel, part)).collect(),
            source: run
                .commands
                .iter()
                .rfind(|issued| issued.bank == bank)
                .and_then(|issued| Some(issued.queued?.request.source)),
            is_refreshing: run
                .commands
                .iter()
                .rfind(refreshed)
                .is_some_and(|issued| system.now < issued.ends),
        }
    };
    let (slowdowns, served) =
        (run.slowdowns(), system.tally.by_source.iter().map(|served| served.requests).sum());
    let program = |source: usize| {
        let (own, standing) = (system.tally.by_source[source], system.controller.scheduler.standing(source));
        ProgramView {
            slowdown: slowdowns.get(source).copied().flatten(),
            row_hit_pct: percent(own.hits, own.requests),
            share_pct: percent(own.requests, served),
            standing: standing.as_ref().map(|standing| standing.label),
            is_held_back: standing.is_some_and(|standing| standing.is_held_back),
        }
    };
    ControllerMoment {
        clock: system.now.saturating_sub(1) as f64,
        is_draining: system.controller.is_draining,
        banks: (0..channel.geometry.banks()).map(bank).collect(),
        queue: queue(system),
        outside: system.at_controller.iter().map(|line| line.len()).sum(),
        commands: run.commands.iter().map(|issued| command(channel, issued)).collect(),
        programs: (0..run.plan.names.len()).map(program).collect(),
        rings: system.rings.as_ref().map(|rings| ring_views(system, rings)).unwrap_or_default(),
        cache: system.cache.as_ref().map(|cache| cache_view(channel, cache)),
    }
}

fn row_name(channel: &Channel, part: Part) -> String {
    let half = if channel.cells.has_halves() { [" high", " low"][(part & 1) as usize] } else { "" };
    format!("{}{half}", part >> 1)
}

fn rule(channel: &Channel, gate: Gate) -> String {
    let [name, meaning] = gate.constraint().words();
    let gap = channel.timing.gap(gate.constraint());
    let sum = channel.timing.sum(gate.constraint()).map(|sum| format!(" ({sum})")).unwrap_or_default();
    format!(
        "{name}, {}{sum} after the command at clock {}. {meaning}",
        counted(gap as f64, "clock"),
        gate.opens().saturating_sub(gap)
    )
}

fn queue(system: &System) -> Vec<QueuedView> {
    let (controller, channel) = (&system.controller, system.channel());
    let is_hit = |queued: &Queued| channel.buffers[usize::from(queued.bank)].holds(queued.part);
    let is_set_aside =
        |queued: &Queued| queued.in_write_queue != controller.is_draining && !queued.has_opened_row;
    let mut all = Vec::from_iter(controller.by_bank.iter().flatten());
    all.order_by(|a, b| (is_set_aside(a), a.order(is_hit(a))).cmp(&(is_set_aside(b), b.order(is_hit(b)))));
    let view = |(place, &queued): (usize, &&Queued)| {
        let (bank, request) = (usize::from(queued.bank), queued.request);
        let gate = channel.gate(channel.next_command(bank, queued.part, request.is_write), bank);
        let ahead = all[..place].iter().filter(|other| other.bank == queued.bank).count();
        let why = if is_set_aside(queued) {
            format!(
                "It waits because the controller is serving the {} queue.",
                if controller.is_draining { "write" } else { "read" }
            )
        } else if !queued.has_opened_row
            && controller.awaits_refresh(channel.geometry.rank_of(bank), system.now)
        {
            "It waits because its rank is due for a refresh.".into()
        } else if ahead > 0 {
            format!("The scheduler puts {} to this bank before it.", counted(ahead as f64, "other request"))
        } else if gate.opens() > system.now {
            format!("It is next in its bank, and waits for {}", rule(channel, gate))
        } else {
            "It is next in its bank, and its next command is allowed now.".into()
        };
        QueuedView {
            id: queued.id as f64,
            source: request.source,
            bank: queued.bank,
            row: row_name(channel, queued.part),
            is_write: request.is_write,
            is_hit: is_hit(queued) && !queued.has_opened_row,
            in_write_queue: queued.in_write_queue,
            waited: (system.now - queued.arrived) as f64,
            why: why + &passed(queued),
        }
    };
    all.iter().enumerate().map(view).collect()
}

fn passed(queued: &Queued) -> String {
    match queued.passed_by {
        0 => String::new(),
        count => format!(" Its bank has served {} since it arrived.", counted(count.into(), "other request")),
    }
}

fn command(channel: &Channel, issued: &Issued) -> CommandView {
    let &Issued { at, command, bank, queued, gate, after_turn, .. } = issued;
    let is_at_once = queued.is_some_and(|queued| queued.arrived == at);
    let constraint: Option<Constraint> = (gate.opens() == at && !is_at_once).then(|| gate.constraint());
    let why = match queued {
        _ if constraint.is_some() => format!("It waited for {}", rule(channel, gate)),
        None => "A refresh fell due. Every row of the rank closes for it.".into(),
        Some(_) if is_at_once => "It went in the clock in which its request arrived.".into(),
        Some(queued) if after_turn => format!(
            "It waited for the controller to turn to the {} queue.",
            if queued.in_write_queue { "write" } else { "read" }
        ),
        Some(_) => "No timing held it back. It waited until the scheduler put it first in its bank.".into(),
    };
    let data_starts =
        command.moves_data().then(|| at + channel.timing.data_delay[usize::from(command == Command::Write)]);
    CommandView {
        at: at as f64,
        command,
        bank,
        ends: issued.ends as f64,
        data_starts: data_starts.map(|start| start as f64),
        request: queued.map(|Queued { id, request, part, arrived, .. }| RequestView {
            id: id as f64,
            source: request.source,
            row: row_name(channel, part),
            arrived: arrived as f64,
        }),
        constraint: constraint.map(|constraint| ConstraintView {
            name: constraint.words()[0],
            from: (at - channel.timing.gap(constraint)) as f64,
        }),
        why: why + &queued.as_ref().map(passed).unwrap_or_default(),
    }
}

fn ring_views(system: &System, rings: &Rings) -> Vec<RingView> {
    let riding = rings.riding(system.now.saturating_sub(1));
    let view = |ring: usize| {
        let stops = rings.layout.rings[ring].stops.iter().zip(&rings.layout.entrances[ring]).map(
            |(stop, entrances)| {
                let (node, bridge) = match *stop {
                    Stop::Node(node) => (Some(node), None),
                    Stop::Bridge(bridge) => (None, Some(bridge)),
                };
                RingStopView {
                    node,
                    bridge,
                    waiting: entrances.iter().map(|entrance| entrance.flits.len()).sum(),
                }
            },
        );
        let flits = riding.iter().filter(|riding| riding.ring == ring).map(|riding| FlitView {
            position: riding.position,
            lane: riding.lane,
            source: system.packets[riding.flit.packet as usize].request.source,
            is_deflected: riding.flit.deflections > 0,
        });
        RingView { stops: stops.collect(), flits: flits.collect() }
    };
    (0..rings.layout.rings.len()).map(view).collect()
}

fn cache_view(channel: &Channel, cache: &Cache) -> LastLevelView {
    let mut all = cache.dirty_stretches();
    let dirty_lines = all.iter().map(|entry| f64::from(entry.dirty.count_ones())).sum();
    all.order_by(|a, b| a.stretch.cmp(&b.stretch));
    let stretches = all.iter().step_by(all.len().div_ceil(SHOWN_STRETCHES).max(1)).map(|entry| {
        let (bank, part) = channel.locate(entry.stretch * cache.entry_lines);
        let dirty = (0..128).filter(|offset| entry.dirty >> offset & 1 == 1).collect();
        DirtyStretch { bank, row: row_name(channel, part), source: entry.source, dirty }
    });
    LastLevelView {
        dirty_lines,
        entry_lines: cache.entry_lines as f64,
        stretches: stretches.collect(),
        has_index: cache.has_index(),
    }
}
