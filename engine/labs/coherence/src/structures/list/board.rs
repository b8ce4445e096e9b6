//! The list's board: objects, code, and what may step next.

use super::listing::listing;
use super::moves::Move;
use super::narration::{NOTHING_LEFT, hindrance};
use super::world::World;
use crate::schemes::Reuse;
use crate::structures::slots::slots;
use crate::views::{self as views, Board, CodeView};

pub fn board(world: &World, steps_taken: usize) -> Board {
    let (program, runtime) = (&world.program, &world.chains.runtime);
    let offer = |next: Move, blocked| views::Move {
        token: next.token(program, &runtime.heap),
        label: next.actor(program).into(),
        blocked,
    };
    let step = |thread: usize| {
        let blocked = world.call(thread).map_or(Some(NOTHING_LEFT.into()), |call| hindrance(world, &call));
        offer(Move::Step(thread as u8), blocked)
    };
    let threads = 0..program.threads.len();
    Board {
        slots: slots(runtime, &Vec::from_iter(0..program.layout.lines()), world.now_ns()),
        threads: threads.clone().map(|thread| code(world, thread)).collect(),
        moves: threads.map(step).chain([offer(Move::Tick, None)]).collect(),
        steps_taken: steps_taken as u32,
    }
}

/// A thread that is done keeps its last listing.
fn code(world: &World, thread: usize) -> CodeView {
    let (own, call) = (&world.program.threads[thread], world.call(thread));
    let operation = call.map_or(own.operations[own.operations.len() - 1], |call| call.operation);
    let line = call.and_then(|call| operation.verb.lines().iter().position(|&line| Some(line) == call.line));
    let variables = call.into_iter().flat_map(|call| [("p", call.p), ("x", call.x), ("n", call.n)]);
    let has_sections = world.chains.setting().scheme.reuse != Reuse::AtOnce;
    CodeView {
        token: own.token.into(),
        label: own.label.into(),
        socket: world.chains.place_of(operation, world.socket_of(thread)) as u32,
        operation: call.map(|call| call.operation.in_words()),
        code: listing(operation, &world.chains),
        line: line.map(|line| line as u32),
        in_section: has_sections && world.chains.runtime.sections[thread].is_some(),
        pointers: variables.filter_map(|(name, pointer)| Some((name.into(), pointer?.line))).collect(),
    }
}
