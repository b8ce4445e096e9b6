//! A placement policy as a script. It acts through the same kernel as the built-in ones.

mod world;

use super::sandbox::{Hook, Script, shown};
use numalab_base::{Problem, Result};
use numalab_lab::Reading;
use numalab_placement::kernel::{Access, Kernel, Mover, Wish};
use numalab_placement::memory::NodeSet;
use numalab_placement::policies::script::{ROUND, SAMPLE_PERIOD, SOURCE};
use numalab_placement::policies::{Evidence, Policy, Settings, allocate_as_linux};
use rhai::{Dynamic, FuncArgs};
use world::{Notes, Seen, Shared, World};

const HOOKS: [Hook; 5] =
    [("start", &[]), ("place", &["touch"]), ("sample", &["access"]), ("fault", &["access"]), ("tick", &[])];

#[derive(Clone)]
struct Scripted {
    script: Script,
    notes: Notes,
    world: Shared,
    sample_period_cycles: f64,
    round_s: f64,
    next_round_s: f64,
    failure: Option<Problem>,
}

pub fn build(Settings { parameters, .. }: &Settings) -> Result<Box<dyn Policy>> {
    let world = Shared::default();
    let script = Script::compile(parameters.text(&SOURCE), &HOOKS, |engine| world::offer(engine, &world))
        .map_err(|problem| problem.under(SOURCE.name))?;
    Ok(Box::new(Scripted {
        script,
        notes: Notes::default(),
        world,
        sample_period_cycles: parameters.number(&SAMPLE_PERIOD),
        round_s: parameters.number(&ROUND) / 1e3,
        next_round_s: 0.0,
        failure: None,
    }))
}

impl Scripted {
    /// Gives nothing once the script has failed.
    fn call(
        &mut self,
        hook: &'static str,
        arguments: impl FuncArgs,
        mover: Mover,
        kernel: &mut Kernel,
    ) -> Option<Dynamic> {
        if self.failure.is_some() || !self.script.defines(hook) {
            return None;
        }
        World::exchange(&self.world, kernel, &mut self.notes, hook, mover);
        let outcome = self.script.call(hook, arguments);
        World::exchange(&self.world, kernel, &mut self.notes, hook, mover);
        outcome.map_err(|problem| self.failure = Some(problem)).ok()
    }
}

impl Policy for Scripted {
    fn start(&mut self, kernel: &mut Kernel) {
        let can_sample = self.script.defines("sample") && kernel.counters.is_some();
        kernel.sample_period_cycles = can_sample.then_some(self.sample_period_cycles);
        self.next_round_s = kernel.now_s + self.round_s;
        self.notes.read_counters(kernel);
        self.call("start", (), Mover::Daemon, kernel);
    }

    fn allocate(&mut self, touch: &Access, evidence: Option<Evidence>, kernel: &mut Kernel) -> Result<()> {
        let Some(value) =
            self.call("place", (Seen::new(touch, 1.0, 0.0),), Mover::Thread(touch.thread), kernel)
        else {
            return allocate_as_linux(touch, evidence, kernel);
        };
        let count = kernel.machine.nodes.len();
        let Some(near) =
            value.as_int().ok().and_then(|node| usize::try_from(node).ok()).filter(|&node| node < count)
        else {
            let message = format!("`place` gave {}, and the nodes are 0 to {}", shown(&value), count - 1);
            self.failure = Some(self.script.blame("place", &message));
            return allocate_as_linux(touch, evidence, kernel);
        };
        kernel.allocate(
            touch,
            &Wish { near, among: NodeSet::ALL, strict: false, rule: "The script's `place` chose the node." },
        )
    }

    fn tick(&mut self, _: f64, kernel: &mut Kernel) {
        if kernel.now_s >= self.next_round_s - 1e-9 {
            self.next_round_s = kernel.now_s + self.round_s;
            self.notes.read_counters(kernel);
            self.call("tick", (), Mover::Daemon, kernel);
        }
    }

    fn hint_fault(&mut self, fault: &Access, waited_s: f64, kernel: &mut Kernel) {
        self.call("fault", (Seen::new(fault, 1.0, waited_s),), Mover::Thread(fault.thread), kernel);
    }

    fn sample(&mut self, sample: &Access, count: f64, kernel: &mut Kernel) {
        self.call("sample", (Seen::new(sample, count, 0.0),), Mover::Daemon, kernel);
    }

    fn freed(&mut self, page: usize) {
        self.notes.by_page.get_mut(page).map(std::mem::take);
    }

    fn failure(&self) -> Option<&Problem> {
        self.failure.as_ref()
    }

    fn readings(&self, _: &Kernel) -> Vec<Reading> {
        self.notes
            .said
            .iter()
            .map(|said| Reading { label: "The script printed".into(), detail: said.clone(), on: None })
            .collect()
    }

    fn size_bytes(&self) -> usize {
        size_of_val(&self.notes.by_page[..])
    }
}
