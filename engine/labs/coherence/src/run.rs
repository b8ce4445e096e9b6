//! One variant under way: its work, stepped through time, and the changes that befall it.

use crate::frame::Frame;
use crate::plan::Plan;
use crate::work::Work;
use numalab_lab::{EventSource, RunEvent, Simulation};
use std::rc::Rc;

#[derive(Clone)]
pub struct Run {
    pub plan: Rc<Plan>,
    pub work: Box<dyn Work>,
    /// The most at the end of any step.
    pub most_held_back_bytes: Option<f64>,
    steps: u64,
    /// How many of the plan's periods have begun.
    periods: usize,
}

impl Run {
    pub fn time_ns(&self) -> f64 {
        self.work.ending().map_or(self.steps as f64 * self.plan.epoch_ns, |ending| ending.time_ns)
    }

    pub fn frame(&self) -> Frame {
        let (rack, findings) = (self.work.rack(), self.work.findings());
        let sockets: Vec<_> = rack.memory.sockets.iter().map(|socket| socket.counts).collect();
        let sent = sockets.iter().map(|counts| counts.messages_out).sum::<u64>();
        Frame {
            time_ns: self.time_ns(),
            progress: self.work.progress(),
            sockets,
            stalled: rack.setting().stalled,
            messages: (sent + rack.memory.directory_messages) as f64,
            max_age_ns: rack.memory.monitor.running.max_ns,
            findings,
            events: Vec::new(),
        }
    }
}

impl Simulation for Run {
    type Plan = Plan;
    type Frame = Frame;

    fn new(plan: Rc<Plan>) -> Self {
        let work = plan.prepared.job.clone().start(plan.periods[0].setting);
        Self { most_held_back_bytes: work.findings().held_back_bytes, plan, work, steps: 0, periods: 1 }
    }

    fn time_s(&self) -> f64 {
        self.time_ns() / 1e9
    }

    fn progress(&self) -> f64 {
        self.work.progress()
    }

    fn failure(&self) -> Option<String> {
        self.work.ending()?.failure
    }

    fn steps(&self) -> u64 {
        self.steps
    }

    fn is_over(&self) -> bool {
        self.steps > 0 && self.work.ending().is_some()
    }

    fn step(&mut self) -> Frame {
        self.steps += 1;
        let (until_ns, mut events) = (self.steps as f64 * self.plan.epoch_ns, Vec::new());
        while let Some(period) =
            self.plan.periods.get(self.periods).filter(|period| 1e9 * period.at_s < until_ns)
        {
            self.work.advance(1e9 * period.at_s, &mut events);
            if self.work.ending().is_some() {
                break;
            }
            self.work.rack_mut().change(period.setting, 1e9 * period.at_s);
            self.periods += 1;
            let (title, reason) = (period.change.clone(), "This change was made during the run.".into());
            events.push(RunEvent { time_s: period.at_s, source: EventSource::Scenario, title, reason });
        }
        if self.work.ending().is_none() {
            self.work.advance(until_ns, &mut events);
        }
        let frame = Frame { events, ..self.frame() };
        self.most_held_back_bytes =
            self.most_held_back_bytes.zip(frame.findings.held_back_bytes).map(|(most, now)| most.max(now));
        frame
    }

    fn size_bytes(&self) -> usize {
        self.work.size_bytes() + self.work.rack().size_bytes()
    }
}
