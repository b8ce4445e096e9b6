//! Runs a generated workload: its threads work through the phases as fast as memory lets them.

mod demand;
mod page_events;
mod stretch;

use crate::frame::{Detail, Frame};
use crate::kernel::{Access, Kernel, Wish};
use crate::memory::{Home, NodeSet};
use crate::policies::Policy;
use demand::Demand;
use numalab_base::{Order, Random, Result};
use numalab_lab::EventSource;
use numalab_model::workload::program::{Phase, Preplaced, Program};
use numalab_model::workload::spec::FirstTouch;
use page_events::PageEvents;
use std::rc::Rc;
use stretch::Stretch;

#[derive(Debug, Clone)]
pub struct Generated {
    program: Rc<Program>,
    random: Random,
    /// Phases finished, counting repeats.
    finished: usize,
    started: bool,
    /// Per thread, instructions executed in this phase.
    executed: Vec<f64>,
    /// None until the phase's flows have touched their pages.
    demand: Option<Demand>,
}

impl Generated {
    pub fn new(program: Rc<Program>, kernel: &mut Kernel, seed: u64) -> Self {
        kernel.thread_nodes = program.start_nodes.iter().map(|&node| Some(node)).collect();
        Self {
            executed: vec![0.0; program.start_nodes.len()],
            program,
            random: Random::new(seed, "workload"),
            finished: 0,
            started: false,
            demand: None,
        }
    }

    pub fn retune(&mut self, program: Rc<Program>) {
        (self.program, self.demand) = (program, None);
    }

    fn phase_count(&self) -> usize {
        self.program.phases.len() * self.program.spec.repeat as usize
    }

    pub fn is_done(&self) -> bool {
        self.finished >= self.phase_count()
    }

    pub fn phase(&self) -> &Phase {
        &self.program.phases[self.finished.min(self.phase_count() - 1) % self.program.phases.len()]
    }

    pub fn progress(&self) -> f64 {
        let phases = &self.program.phases;
        let cycle: f64 = phases.iter().map(|phase| phase.instructions).sum();
        let earlier: f64 =
            phases[..self.finished % phases.len()].iter().map(|phase| phase.instructions).sum();
        let workers = self
            .demand
            .as_ref()
            .map_or(1, |demand| (0..self.executed.len()).filter(|&thread| demand.has_work(thread)).count());
        let current = if self.started { self.executed.iter().sum::<f64>() / workers as f64 } else { 0.0 };
        (((self.finished / phases.len()) as f64 + (earlier + current) / cycle)
            / f64::from(self.program.spec.repeat))
        .min(1.0)
    }

    /// The nodes whose threads use the page in this phase.
    pub fn users(&self, kernel: &Kernel, page: usize) -> NodeSet {
        let phase = self.phase();
        let threads =
            phase.flows_of_page[page].iter().flat_map(|&(flow, _)| &phase.flows[flow as usize].threads);
        threads.filter_map(|&(thread, _)| kernel.thread_node(thread as usize)).collect()
    }

    /// Advances by `span_s`, or less if the work ends sooner.
    pub fn advance(
        &mut self,
        kernel: &mut Kernel,
        policy: &mut dyn Policy,
        span_s: f64,
        frame: &mut Frame,
        detail: &mut Detail,
    ) -> Result<()> {
        let mut left_s = span_s;
        while left_s > span_s * 1e-9 && !self.is_done() {
            if !self.started {
                self.start_phase(kernel, policy)?;
            }
            let program = self.program.clone();
            let phase = &program.phases[self.finished % program.phases.len()];
            if self.demand.is_none() {
                self.touch_new_pages(phase, kernel, policy)?;
            }
            let current = self.demand.take().filter(|demand| demand.is_current(kernel));
            let demand =
                self.demand.insert(current.unwrap_or_else(|| Demand::new(&program.spec, phase, kernel)));
            let stretch = Stretch::solve(&program, phase, demand, &self.executed, left_s, kernel);
            stretch.record(demand, kernel, frame, detail);
            PageEvents { program: &program, phase, stretch: &stretch }.deliver(
                kernel,
                policy,
                &mut self.random,
            );
            self.executed.iter_mut().zip(&stretch.instructions).for_each(|(total, more)| *total += more);
            kernel.now_s += stretch.span_s;
            left_s -= stretch.span_s;
            if stretch.ends_phase {
                (self.finished, self.started) = (self.finished + 1, false);
            }
        }
        Ok(())
    }

    fn start_phase(&mut self, kernel: &mut Kernel, policy: &mut dyn Policy) -> Result<()> {
        let program = self.program.clone();
        let phase = &program.phases[self.finished % program.phases.len()];
        let regions = &program.layout.regions;
        for placed in program.preplaced.iter().filter(|placed| placed.is_cached && self.finished == 0) {
            preplace(&program, placed, kernel)?;
        }
        for page in phase.renewed_regions.iter().flat_map(|&region| regions[region].pages.clone()) {
            if kernel.memory.state(page) != Home::Unallocated {
                kernel.memory.set(page, Home::Unallocated);
                kernel.marked_s.get_mut(page).map(Option::take);
                kernel.note(page, |_| {
                    ("Freed".into(), format!("The phase “{}” allocates its region again.", phase.name))
                });
                policy.freed(page);
            }
        }
        for placed in program.preplaced.iter().filter(|placed| !placed.is_cached) {
            preplace(&program, placed, kernel)?;
        }
        for (region, _) in
            regions.iter().zip(&program.spec.regions).filter(|(_, spec)| spec.first_touch == FirstTouch::Main)
        {
            region.pages.clone().try_for_each(|page| touch(kernel, policy, page, 0))?;
        }
        if self.finished > 0 {
            let renewed: Vec<&str> =
                phase.renewed_regions.iter().map(|&region| regions[region].name.as_str()).collect();
            let reason = if renewed.is_empty() {
                "The program starts its next phase.".into()
            } else {
                format!("It frees “{}” and allocates it again.", renewed.join("”, “"))
            };
            kernel.event(EventSource::Workload, format!("Phase: {}", phase.name), reason);
        }
        self.executed.fill(0.0);
        (self.started, self.demand) = (true, None);
        Ok(())
    }

    /// Lets the flows touch their new pages in step with each other, as parallel threads do, so that a
    /// node which fills up is shared fairly.
    fn touch_new_pages(&mut self, phase: &Phase, kernel: &mut Kernel, policy: &mut dyn Policy) -> Result<()> {
        let mut touches = Vec::new();
        for flow in &phase.flows {
            let new = flow
                .pages
                .iter()
                .enumerate()
                .filter(|(_, (page, _))| kernel.memory.state(*page as usize) == Home::Unallocated);
            for (position, &(page, _)) in new {
                let thread = flow.threads[self.random.below(flow.threads.len())].0;
                touches.push((
                    (position as f64 + self.random.unit()) / flow.pages.len() as f64,
                    page,
                    thread,
                ));
            }
        }
        touches.order_by(|a, b| a.0.total_cmp(&b.0));
        touches
            .into_iter()
            .try_for_each(|(_, page, thread)| touch(kernel, policy, page as usize, thread as usize))
    }
}

fn preplace(program: &Program, placed: &Preplaced, kernel: &mut Kernel) -> Result<()> {
    let rule = match placed.is_cached {
        true => "But it was in the page cache already.",
        false => "But the program chose its node.",
    };
    for (page, &near) in program.layout.regions[placed.region].pages.clone().zip(placed.nodes.iter().cycle())
    {
        if kernel.memory.state(page) == Home::Unallocated {
            let access =
                Access { page, thread: 0, node: program.start_nodes[0], write: false, time_s: kernel.now_s };
            kernel.allocate(&access, &Wish { near, among: NodeSet::ALL, strict: false, rule })?;
        }
    }
    Ok(())
}

fn touch(kernel: &mut Kernel, policy: &mut dyn Policy, page: usize, thread: usize) -> Result<()> {
    match (kernel.memory.state(page), kernel.thread_node(thread)) {
        (Home::Unallocated, Some(node)) => {
            policy.allocate(&Access { page, thread, node, write: true, time_s: kernel.now_s }, None, kernel)
        }
        _ => Ok(()),
    }
}
