//! The verdict on a trace.
//!
//! A replay of the host as it is gives the situation, and the search proposes actions. Those are then replayed sample
//! by sample, which gives their range. Policies that act over time, such as AutoNUMA, can only be judged by a replay.
//! None of this depends on the variants that a scenario shows, so every caller gets the same verdict.

mod code_fix;
mod gain;
pub(crate) mod portable;
mod processes;
mod ruling;
mod situation;
mod what_if;

pub use what_if::every_policy;

use super::candidates::is_tiered;
use super::{Proposal, Proposals, Search, Situation, Target, Verdict};
use crate::code::{CodeMap, SerialFill};
use crate::labels::Labels;
use itertools::Itertools;
use numalab_base::{KeepGoing, Problem, Result};
use numalab_lab::{Document, InputStore, Lab, Simulation, playback};
use numalab_model::workload::recording::Recording;
use numalab_placement::Placement;
use numalab_placement::experiment::{Experiment, plan_under};
use numalab_placement::fidelity::{Fidelity, todays_policy};
use numalab_placement::plan::Work;
use numalab_placement::policies::{Choice, REGISTRY, targeted};
use numalab_placement::run::Run;
use numalab_placement::score::Contender;
use numalab_placement::spec::{Scenario, TraceSpec};
use numalab_tuning::{Command, Invocation, Memory};
use processes::Families;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::rc::Rc;

pub struct Consultation {
    pub experiment: Experiment,
    pub recording: Rc<Recording>,
    pub spec: TraceSpec,
    /// Shared once [`Self::map_code`] is done.
    pub(crate) code: Rc<CodeMap>,
    pub(crate) serial_fills: Option<Vec<SerialFill>>,
    fidelity: Fidelity,
    /// The policy that stands for the host as it is.
    today: Choice,
    /// The rows of the what-if table that the caller wants. The verdict adds those that it needs.
    rows: Vec<Choice>,
    /// By the policy, as it is typed.
    runs: BTreeMap<String, Run>,
    /// Finished runs of the caller's, by the plan's id.
    offered: BTreeMap<String, Run>,
    searching: Option<(Situation, Families, Search)>,
    advice: Option<Advice>,
}

struct Advice {
    situation: Situation,
    families: Families,
    proposals: Proposals,
    /// The policy that replays all the proposals.
    advised: Option<Choice>,
    /// The policy that replays the program with its serial fills made parallel.
    fixed: Option<Choice>,
}

impl Consultation {
    /// A placement scenario without all that has no bearing on the verdict, such as its variants.
    pub fn essentials(mut document: Document) -> Result<Document> {
        for key in ["show", "claims", "events", "page_size"] {
            document.set(key, &Value::Null)?;
        }
        document.set("variants", &json!([{ "name": "first-touch" }]))?;
        Ok(document)
    }

    /// Takes the machine and the trace from a placement scenario. Without `rows`, the what-if table has every policy
    /// that applies.
    pub fn new(document: Document, inputs: &InputStore, rows: Option<&[String]>) -> Result<Self> {
        let experiment = Placement.experiment(Scenario::read(Self::essentials(document)?)?, inputs)?;
        let Work::Recording(recording, spec) = experiment.base.work.clone() else {
            return Err(Problem::at_key("trace", "only a scenario with a trace can be explored"));
        };
        let machine = &experiment.base.machine;
        let rows = rows.map_or_else(|| every_policy(&recording, &spec, machine), <[String]>::to_vec);
        let rows = rows.iter().map(|typed| Choice::new(typed, machine, true)).collect::<Result<_>>()?;
        Ok(Self {
            today: Choice::new(todays_policy(&recording), machine, true)?,
            fidelity: Fidelity::new(&recording, &spec),
            code: Rc::new(CodeMap::new(
                recording.clone(),
                machine.clone(),
                experiment.scenario.document.machine_id().is_some(),
                spec.clone(),
            )),
            serial_fills: None,
            runs: BTreeMap::new(),
            offered: BTreeMap::new(),
            searching: None,
            advice: None,
            experiment,
            recording,
            spec,
            rows,
        })
    }

    /// Takes finished runs, by the ids of their plans, so that it need not repeat them.
    pub fn reuse(&mut self, runs: BTreeMap<String, Run>) {
        self.offered.extend(runs);
    }

    /// Gives the share done if the slice ended first.
    pub(crate) fn map_code(&mut self, keep_going: KeepGoing) -> Option<f64> {
        while let Some(share) = Rc::get_mut(&mut self.code).map(CodeMap::advance).filter(|&share| share < 1.0)
        {
            if !keep_going() {
                return Some(share);
            }
        }
        self.serial_fills.get_or_insert_with(|| self.code.serial_fills());
        None
    }

    /// Works for as long as the slice lasts, and gives the share done if that was not enough.
    pub fn advance(&mut self, keep_going: KeepGoing) -> Option<f64> {
        if self.map_code(keep_going).is_some() {
            return Some(0.0);
        }
        let expected = (self.rows.len() + 2) as f64;
        if let Some(share) = self.replay(&self.today.clone(), keep_going) {
            return Some(share / expected);
        }
        if self.advice.is_none() && !self.search(keep_going) {
            return Some(1.0 / expected);
        }
        let table = self.table();
        let unfinished =
            table.iter().enumerate().find_map(|(at, row)| Some(at as f64 + self.replay(row, keep_going)?));
        unfinished.map(|done| (done / table.len() as f64).max(1.0 / expected))
    }

    /// After [`Self::advance`] has finished.
    pub fn verdict(&self) -> Verdict {
        self.verdict_on(self.advice().situation.clone(), Labels::new(&self.code, false))
    }

    /// For a file that is passed on. It leaves out a program's arguments, which may hold secrets. An `anonymous` one
    /// has no name or id from the trace either.
    pub fn verdict_to_share(&self, anonymous: bool) -> Verdict {
        let (mut situation, labels) = (self.advice().situation.clone(), Labels::new(&self.code, anonymous));
        for Target { subject, .. } in &mut situation.targets {
            subject.invocation = Invocation::named(&subject.invocation.name);
        }
        if anonymous {
            self.advice().families.anonymise(labels, &mut situation.targets);
        }
        self.verdict_on(situation, labels)
    }

    fn advice(&self) -> &Advice {
        self.advice.as_ref().expect("the consultation has finished")
    }

    fn verdict_on(&self, situation: Situation, labels: Labels) -> Verdict {
        let advice = self.advice();
        let table = self.table();
        let replays =
            Vec::from_iter(table.iter().map(|row| {
                Contender::new::<numalab_placement::Placement>(row.label.clone(), self.run_of(row))
            }));
        let evidence = ruling::Evidence {
            recording: &self.recording,
            labels,
            serial_fills: self.serial_fills.as_deref().unwrap_or_default(),
            filled_target: self.filled_target(&advice.families),
            fidelity: self.fidelity,
            predictions: what_if::predictions(&situation, self.fidelity, &replays),
            advised: advice
                .advised
                .as_ref()
                .and_then(|advised| table.iter().position(|row| row.typed == advised.typed)),
            situation: &situation,
            proposals: &advice.proposals,
            replays: &replays,
        };
        evidence.verdict()
    }

    fn run_of(&self, policy: &Choice) -> &Run {
        &self.runs[&policy.typed]
    }

    fn replay(&mut self, policy: &Choice, keep_going: KeepGoing) -> Option<f64> {
        let run = self.runs.entry(policy.typed.clone()).or_insert_with(|| {
            let plan = plan_under(&self.experiment, policy);
            self.offered.remove(&plan.id).unwrap_or_else(|| Run::new(plan))
        });
        (!playback::advance(run, u64::MAX, keep_going)).then_some(run.total.progress)
    }

    /// Says whether it has finished.
    fn search(&mut self, keep_going: KeepGoing) -> bool {
        let (situation, families, mut search) = self.searching.take().unwrap_or_else(|| {
            let (situation, families) =
                situation::of(Labels::new(&self.code, false), &self.spec, self.run_of(&self.today));
            (situation.clone(), families, Search::new(situation))
        });
        while search.advance() {
            if !keep_going() {
                self.searching = Some((situation, families, search));
                return false;
            }
        }
        let proposals = search.finish();
        let advised = self.policy_for(&situation, &families, &proposals.changes);
        self.advice = Some(Advice { situation, families, proposals, advised, fixed: self.fixed_program() });
        true
    }

    fn fixed_program(&self) -> Option<Choice> {
        let fills = self.serial_fills.as_ref().filter(|fills| !fills.is_empty())?;
        let mut homes = vec![None; self.recording.layout.pages.len()];
        fills.iter().flat_map(|fill| &fill.homes).for_each(|&(page, node)| homes[page as usize] = Some(node));
        Some(targeted::parallel_fill(&self.today, homes))
    }

    /// The one that holds the data of the weightiest serial fill.
    fn filled_target(&self, families: &Families) -> Option<usize> {
        let (layout, (page, _)) =
            (&self.recording.layout, self.serial_fills.as_ref()?.first()?.homes.first()?);
        Some(families.target_of(layout.processes[layout.region_of(*page as usize).process].pid))
    }

    fn policy_for(
        &self,
        situation: &Situation,
        families: &Families,
        proposals: &[Proposal],
    ) -> Option<Choice> {
        let choice = |proposal: &Proposal| Choice::new(&proposal.policy, &situation.machine, true).ok();
        match proposals {
            [] => return None,
            // The policy of the registry is then the same thing, and the table has it already.
            [only] if situation.targets.len() == 1 && only.change.memory != Memory::Stay => {
                return choice(only);
            }
            _ => {}
        }
        let rules = proposals.iter().map(|proposal| targeted::Rule {
            hosts: proposal.change.threads.clone(),
            pages: choice(proposal)
                .filter(|_| proposal.change.memory != Memory::Stay)
                .map(|choice| choice.fresh),
        });
        let rule_of =
            |pid: u32| proposals.iter().position(|proposal| proposal.target == families.target_of(pid));
        let threads = self.recording.trace.threads.iter().map(|thread| rule_of(thread.pid)).collect();
        let processes = self.recording.layout.processes.iter().map(|process| rule_of(process.pid)).collect();
        Some(targeted::choice(&self.today, rules.collect(), threads, processes))
    }

    /// Today's policy first, then the fixed program, the actions together, the caller's rows, and the rest that the verdict needs.
    fn table(&self) -> Vec<Choice> {
        let Some(Advice { situation, proposals, advised, fixed, .. }) = &self.advice else {
            return Vec::new();
        };
        let machine = &situation.machine;
        let could_gain_more = proposals.after.has_much_remote();
        let by_page = REGISTRY.iter().filter(|entry| match entry.commands {
            [Command::Balance] => true,
            [Command::Tier] => is_tiered(machine),
            _ => false,
        });
        let by_page = by_page.map(|entry| entry.info.id).chain(["first-touch"]).filter(|_| could_gain_more);
        let needed = proposals.changes.first().map(|best| best.policy.as_str()).into_iter().chain(by_page);
        let needed = needed.filter_map(|typed| Choice::new(typed, machine, true).ok());
        let together = advised.iter().filter(|advised| advised.typed == targeted::ENTRY.info.id);
        let rows = [&self.today].into_iter().chain(fixed).chain(together).chain(&self.rows);
        rows.cloned().chain(needed).unique_by(|row| row.typed.clone()).collect()
    }
}
