//! What every lab's runs share: computing in slices, a bounded number of frames, and seeking.

use crate::period::Settings;
use crate::variant::Plan;
use crate::{FrameWriter, Frames, Metrics, RunEvent, RunResult};
use numalab_base::{Basis, KeepGoing};
use std::rc::Rc;

const MAX_FRAMES: usize = 2000;
/// Wide frames, as on 128 nodes, are fewer.
const MAX_FRAME_VALUES: usize = 4_000_000;
const MAX_SNAPSHOTS: usize = 32;
/// A tab holds the snapshots of up to eight runs, and never gives memory back.
const USUAL_SNAPSHOT_BYTES: usize = 8 << 20;
/// A large run may take more for so many, since it is also slow to compute again.
const FEW_SNAPSHOTS: usize = 3;
const MAX_SNAPSHOT_BYTES: usize = 48 << 20;

/// A run as a state machine. A clone goes on exactly as the original does.
pub trait Simulation: Clone {
    /// All that the run depends on.
    type Plan;
    type Frame: Frame;
    fn new(plan: Rc<Self::Plan>) -> Self;
    /// Steps taken so far.
    fn steps(&self) -> u64;
    /// The end of the latest step, as the player counts time.
    fn time_s(&self) -> f64;
    /// From 0 to 1.
    fn progress(&self) -> f64;
    fn is_over(&self) -> bool;
    fn step(&mut self) -> Self::Frame;
    /// Roughly what a clone occupies.
    fn size_bytes(&self) -> usize;

    /// Why it stopped before its work was done.
    fn failure(&self) -> Option<String> {
        None
    }
}

pub trait Frame: Clone {
    /// Extends this frame by the one that follows it.
    fn merge(&mut self, later: &Self);
    fn value_count(&self) -> usize;
}

pub struct Playback<S: Simulation> {
    plan: Rc<S::Plan>,
    head: S,
    frames: Vec<S::Frame>,
    steps_per_frame: u64,
    /// In order; the first is the start.
    snapshots: Vec<S>,
    steps_per_snapshot: u64,
    cursor: Option<S>,
}

impl<S: Simulation> Playback<S> {
    pub fn new(plan: Rc<S::Plan>) -> Self {
        let head = S::new(plan.clone());
        let snapshots = vec![head.clone()];
        Self {
            plan,
            head,
            frames: Vec::new(),
            steps_per_frame: 1,
            snapshots,
            steps_per_snapshot: 16,
            cursor: None,
        }
    }

    pub fn plan(&self) -> &Rc<S::Plan> {
        &self.plan
    }

    pub fn start(&self) -> &S {
        &self.snapshots[0]
    }

    /// The furthest state computed.
    pub fn head(&self) -> &S {
        &self.head
    }

    pub fn frames(&self) -> &[S::Frame] {
        &self.frames
    }

    pub fn steps_per_frame(&self) -> u64 {
        self.steps_per_frame
    }

    /// Roughly what its snapshots and frames occupy.
    pub fn size_bytes(&self) -> usize {
        let frames =
            self.frames.first().map_or(0, |frame| self.frames.len() * frame.value_count() * size_of::<f64>());
        frames + (self.snapshots.len() + 2) * self.head.size_bytes()
    }

    /// Computes on, and says whether the run is over.
    pub fn finish(&mut self, keep_going: KeepGoing) -> bool {
        while !self.head.is_over() {
            let starts_frame = self.head.steps().is_multiple_of(self.steps_per_frame);
            let frame = self.head.step();
            match self.frames.last_mut() {
                Some(last) if !starts_frame => last.merge(&frame),
                _ => self.frames.push(frame),
            }
            self.thin_frames();
            self.take_snapshot();
            if !keep_going() {
                break;
            }
        }
        self.head.is_over()
    }

    /// The state after `steps` steps, or at the end if that comes first; none if the slice ran out.
    pub fn seek(&mut self, steps: u64, keep_going: KeepGoing) -> Option<&S> {
        if self.head.is_over() && steps >= self.head.steps() {
            return Some(&self.head);
        }
        let snapshot = self.snapshots.iter().rfind(|snapshot| snapshot.steps() <= steps)?;
        self.cursor.take_if(|cursor| !(snapshot.steps()..=steps).contains(&cursor.steps()));
        let cursor = self.cursor.get_or_insert_with(|| snapshot.clone());
        while cursor.steps() < steps && !cursor.is_over() {
            cursor.step();
            let due = self.snapshots[self.snapshots.len() - 1].steps() + self.steps_per_snapshot;
            if cursor.steps() == due && self.head.is_over() {
                self.snapshots.push(cursor.clone());
            }
            if !keep_going() {
                break;
            }
        }
        (cursor.steps() >= steps || cursor.is_over()).then_some(cursor)
    }

    /// Keeps only the start, the end and the frames of a finished run. Seeking takes the snapshots again.
    pub fn shed_snapshots(&mut self) {
        if self.head.is_over() {
            self.snapshots.truncate(1);
            self.cursor = None;
        }
    }

    fn thin_frames(&mut self) {
        let limit = MAX_FRAMES.min(MAX_FRAME_VALUES / self.frames[0].value_count().max(1)).max(50);
        if self.frames.len() > limit {
            let merged = self.frames.chunks(2).map(|pair| {
                let mut frame = pair[0].clone();
                pair[1..].iter().for_each(|later| frame.merge(later));
                frame
            });
            self.frames = merged.collect();
            self.steps_per_frame *= 2;
        }
    }

    fn take_snapshot(&mut self) {
        if self.head.steps().is_multiple_of(self.steps_per_snapshot) {
            self.snapshots.push(self.head.clone());
            let fitting = |bytes: usize| bytes / self.head.size_bytes().max(1);
            let wanted = fitting(USUAL_SNAPSHOT_BYTES).clamp(FEW_SNAPSHOTS, MAX_SNAPSHOTS);
            let limit = wanted.min(fitting(MAX_SNAPSHOT_BYTES)).max(1);
            while self.snapshots.len() > limit {
                self.steps_per_snapshot *= 2;
                self.snapshots.retain(|snapshot| snapshot.steps().is_multiple_of(self.steps_per_snapshot));
            }
        }
    }
}

impl<T: Settings, S: Simulation<Plan = Plan<T>>> Playback<S> {
    /// Of a finished run whose figures are modelled. `write_frame` is called with the index of each frame in turn.
    pub fn result(
        &self,
        metrics: Metrics,
        events: Vec<RunEvent>,
        floats: &mut Vec<f32>,
        write_frame: impl FnMut(&mut FrameWriter, usize),
    ) -> RunResult {
        let frame_s = self.plan.epoch_s * self.steps_per_frame as f64;
        let frames = Frames::pack(frame_s, self.frames.len(), floats, write_frame);
        let (duration_s, failure) = (self.head.time_s(), self.head.failure());
        RunResult { duration_s, failure, metrics, basis: Basis::Modelled, frames, events }
    }
}

/// How many steps it takes to finish the epoch that holds the time.
pub fn steps_through(time_s: f64, epoch_s: f64) -> u64 {
    ((time_s / epoch_s + 1e-6).floor().max(0.0) as u64).saturating_add(1)
}

/// Steps `simulation` to `steps` or to its end, and says whether it got there within the slice.
pub fn advance<S: Simulation>(simulation: &mut S, steps: u64, keep_going: KeepGoing) -> bool {
    let arrived = |simulation: &S| simulation.steps() >= steps || simulation.is_over();
    while !arrived(simulation) {
        simulation.step();
        if !keep_going() {
            break;
        }
    }
    arrived(simulation)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Clone)]
    struct Counter(u64);

    impl Frame for u64 {
        fn merge(&mut self, later: &Self) {
            *self += later;
        }
        fn value_count(&self) -> usize {
            1
        }
    }

    impl Simulation for Counter {
        type Plan = u64;
        type Frame = u64;
        fn new(start: Rc<u64>) -> Self {
            Self(*start)
        }
        fn time_s(&self) -> f64 {
            self.0 as f64
        }
        fn progress(&self) -> f64 {
            self.0 as f64 / 10_001.0
        }
        fn steps(&self) -> u64 {
            self.0
        }
        fn is_over(&self) -> bool {
            self.0 == 10_001
        }
        fn step(&mut self) -> u64 {
            self.0 += 1;
            self.0
        }
        fn size_bytes(&self) -> usize {
            8 << 20
        }
    }

    #[test]
    fn long_runs_merge_frames_and_thin_snapshots() {
        let mut playback = Playback::<Counter>::new(0.into());
        while !playback.finish(&mut || false) {}
        assert_eq!(playback.steps_per_frame(), 8);
        assert_eq!(playback.frames()[1], (9..=16).sum::<u64>());
        assert_eq!(playback.frames().iter().sum::<u64>(), 10_001 * 10_002 / 2);
        assert!(playback.snapshots.len() <= FEW_SNAPSHOTS);
        for steps in [9000, 3, 4, 0] {
            assert_eq!(playback.seek(steps, &mut || true).map(Counter::steps), Some(steps));
        }
    }

    #[test]
    fn seeking_takes_shed_snapshots_again() {
        let mut playback = Playback::<Counter>::new(0.into());
        playback.finish(&mut || true);
        let taken =
            |playback: &Playback<Counter>| Vec::from_iter(playback.snapshots.iter().map(Counter::steps));
        let before = taken(&playback);
        playback.shed_snapshots();
        assert_eq!(taken(&playback), [0]);
        for steps in [5000, 100, 10_000, 7000] {
            assert_eq!(playback.seek(steps, &mut || true).map(Counter::steps), Some(steps));
        }
        assert_eq!(taken(&playback), before);
    }
}
