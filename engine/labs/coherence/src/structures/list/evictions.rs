//! The evictions that are worth trying.

use super::moves::Move;
use super::world::World;
use crate::memory::LineState;
use crate::structures::call::Call;
use crate::structures::code::Line;
use crate::structures::words::Link;

/// Whether a cache is too small for the list.
pub fn are_forced(world: &World) -> bool {
    world.chains.setting().cache_lines < world.program.layout.lines() as usize
}

/// To lose a clean line early is the same as to lose it just before its next use, unless that makes room.
pub fn evictions(world: &World) -> Vec<Move> {
    let matters = |socket: usize, line: u32| match world.chains.runtime.rack.memory.state(socket, line) {
        None => false,
        Some(LineState::Modified) => true,
        Some(_) => {
            are_forced(world)
                || world.runnable().any(|call| call.socket == socket && uses(world, &call, line))
        }
    };
    let all = (0..world.timers.len())
        .flat_map(|socket| (0..world.program.layout.lines()).map(move |line| (socket, line)));
    let evict = |(socket, line): (usize, u32)| Move::Evict { socket: socket as u8, line: line as u8 };
    all.filter(|&(socket, line)| matters(socket, line)).map(evict).collect()
}

/// Whether the call's next step may use the cached copy.
fn uses(world: &World, call: &Call, line: u32) -> bool {
    let is_at = |link: Link| link.is_some_and(|pointer| pointer.line == line);
    match call.line {
        Some(Line::ReadHead) => line < world.program.layout.chains,
        Some(Line::Walk) => !call.is_retrying && is_at(call.p),
        Some(Line::Lookup) => !world.chains.runtime.rules().writers_invalidate(),
        Some(Line::Assign) => is_at(call.p),
        Some(Line::Initialise | Line::WriteText) => is_at(call.n),
        _ => false,
    }
}
