//! What can happen next, and the tokens of `workload.steps` for it.

use super::program::Program;
use crate::structures::heap::Heap;
use numalab_base::{Problem, Result};

const MOST_STEPS: usize = 2000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Move {
    /// The thread runs a line.
    Step(u8),
    /// The same, but it begins no operation. That lets variants fall into step again after walks of unequal length.
    GoOn(u8),
    /// Time jumps to the next timer of any socket.
    Tick,
    Evict {
        socket: u8,
        line: u8,
    },
}

impl Move {
    pub fn token(self, program: &Program, heap: &Heap) -> String {
        match self {
            Self::Step(thread) => program.threads[thread as usize].token.into(),
            Self::GoOn(thread) => format!("{}+", program.threads[thread as usize].token),
            Self::Tick => "tick".into(),
            Self::Evict { socket, line } => format!("evict{socket}:{}", heap.name(line.into())),
        }
    }

    pub fn actor(self, program: &Program) -> &'static str {
        match self {
            Self::Step(thread) | Self::GoOn(thread) => program.threads[thread as usize].label,
            Self::Tick => "Clock",
            Self::Evict { .. } => "Cache",
        }
    }
}

pub fn read(text: &str, program: &Program, sockets: usize) -> Result<Vec<Move>> {
    let count = text.split_whitespace().count();
    if count > MOST_STEPS {
        return Err(Problem::new(format!("{count} steps are more than the limit of {MOST_STEPS}")));
    }
    let (heap, threads) = (Heap::new(1, program.layout.objects, 0), 0..program.threads.len() as u8);
    let evictions = (0..sockets as u8)
        .flat_map(|socket| (0..heap.lines() as u8).map(move |line| Move::Evict { socket, line }));
    let all =
        threads.clone().map(Move::Step).chain([Move::Tick]).chain(threads.map(Move::GoOn)).chain(evictions);
    let known: Vec<(String, Move)> = all.map(|next| (next.token(program, &heap), next)).collect();
    let find = |(index, word): (usize, &str)| {
        known.iter().find(|(token, _)| token == word).map(|(_, next)| *next).ok_or_else(|| {
            let usual = known.iter().take(program.threads.len() + 1).map(|(token, _)| token.as_str());
            Problem::new(format!(
                "step {} is `{word}`, which is not a thread or action of this program",
                index + 1
            ))
            .suggest(word, usual)
        })
    };
    text.split_whitespace().enumerate().map(find).collect()
}
