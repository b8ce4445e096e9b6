//! Replacement alone over a reference string: no bytes and no time, only counts.

use super::{Cache, Choice, Foresight, Future, Seeing};
use numalab_base::{Problem, Random};
use std::rc::Rc;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Counts {
    pub faults: u64,
    /// Dirty victims. Pages still dirty at the end are not counted.
    pub write_backs: u64,
}

/// The name of the random stream that a replay draws from.
const STREAM: &str = "replacement";

pub fn replay(
    choice: &Choice,
    references: &[u32],
    pages: usize,
    frames: usize,
    seeing: Seeing,
    seed: u64,
) -> Counts {
    let future = choice.needs_future().then(|| Rc::new(Future::new(references, pages)));
    let mut counts = Counts::default();
    Cache::new(choice, frames, pages, seeing, Random::new(seed, STREAM), future)
        .access_all(references, &mut counts);
    counts
}

/// A [`replay`] that advances in slices.
pub struct Replay {
    references: Rc<[u32]>,
    state: State,
    counts: Counts,
}

enum State {
    LookingAhead(Foresight, Box<dyn Fn(Future) -> Cache>),
    Replaying(Cache),
}

impl Replay {
    pub fn new(
        choice: &Choice,
        references: Rc<[u32]>,
        pages: usize,
        frames: usize,
        seeing: Seeing,
        seed: u64,
    ) -> Self {
        let random = Random::new(seed, STREAM);
        if !choice.needs_future() {
            return Self::through(Cache::new(choice, frames, pages, seeing, random, None), references);
        }
        let choice = choice.clone();
        let build =
            move |future| Cache::new(&choice, frames, pages, seeing, random.clone(), Some(Rc::new(future)));
        let state = State::LookingAhead(Foresight::new(references.clone(), pages), Box::new(build));
        Self { references, state, counts: Counts::default() }
    }

    /// Through a new cache of the caller's making, so that replays can share a future or use another stream.
    pub fn through(cache: Cache, references: Rc<[u32]>) -> Self {
        Self { references, state: State::Replaying(cache), counts: Counts::default() }
    }

    pub fn advance(&mut self, max_references: usize) -> Option<Counts> {
        match &mut self.state {
            State::LookingAhead(foresight, build) => {
                self.state = State::Replaying(build(foresight.advance(max_references)?));
                None
            }
            State::Replaying(cache) => {
                let left = &self.references[cache.accesses()..];
                cache.access_all(&left[..left.len().min(max_references)], &mut self.counts);
                (left.len() <= max_references).then_some(self.counts)
            }
        }
    }

    pub fn failure(&self) -> Option<&Problem> {
        match &self.state {
            State::LookingAhead(..) => None,
            State::Replaying(cache) => cache.failure(),
        }
    }

    /// The share of the references replayed, from 0 to 1.
    pub fn progress(&self) -> f64 {
        match &self.state {
            State::LookingAhead(..) => 0.0,
            State::Replaying(cache) => cache.accesses() as f64 / self.references.len().max(1) as f64,
        }
    }
}
