//! One trace on one machine, under examination. Each step keeps its work, so it can be asked for again until it is done.

use super::index::Index;
use super::labels::Labels;
use super::survey::Survey;
use super::survey::tally::largest;
use super::{findings, quality};
use crate::api::advice_views::Verdict;
use crate::api::explore_views::{Exploration, Focus, Overview};
use crate::api::library::Library;
use crate::input::{Inspection, Step};
use crate::labs::placement::comparison::Contender;
use crate::labs::placement::fidelity::todays_policy;
use crate::labs::placement::plan::{Experiment, Work};
use crate::labs::placement::run::Run;
use crate::labs::placement::witness::Witness;
use crate::labs::placement::{overview, verdict};
use crate::machine::{Machine, cpu_list};
use crate::playback::{self, KeepGoing};
use crate::problem::{Problem, Result};
use crate::scenario::Scenario;
use crate::scenario::document::Document;
use crate::scenario::spec::TraceSpec;
use crate::workload::recording::Recording;
use serde_json::{Value, json};
use std::rc::Rc;

const MOST_LOOKS: usize = 20_000;

pub struct Case {
    experiment: Experiment,
    inspection: Inspection,
    index: Rc<Index>,
    /// Of the whole trace.
    whole: Option<Survey>,
    selected: Option<Survey>,
    runs: Vec<Run>,
}

/// The policies that are worth replaying on this machine, today's first.
pub fn every_policy(recording: &Recording, spec: &TraceSpec, machine: &Machine) -> Vec<String> {
    let (samples, witness) =
        (&recording.trace.samples, Witness::new(machine, recording.layout.threads.len()));
    let mut asked = vec![0.0; machine.nodes.len()];
    for sample in samples.iter().step_by(samples.len().div_ceil(MOST_LOOKS) | 1) {
        asked[witness.thread_node(sample, spec.threads)] += f64::from(sample.weight);
    }
    let busiest = largest(&asked).map_or(0, |(node, _)| node);
    let nearest = machine.spill_order(busiest)[0];
    let (id, tiered) = (machine.nodes[nearest].id, machine.nodes.iter().any(|node| node.is_slow_tier()));
    let in_socket =
        machine.memory_nodes().filter(|&node| machine.nodes[node].socket == machine.nodes[nearest].socket);
    let socket = machine.ids(in_socket);
    let is_a_part = (2..machine.memory_nodes().count()).contains(&socket.len());
    let policies = [
        (true, todays_policy(recording).into()),
        (true, "first-touch".into()),
        (true, "interleave".into()),
        (true, "autonuma".into()),
        // It works from access samples and counters, which a fault trace lacks.
        (!recording.is_faults(), "carrefour".into()),
        (true, format!("bind:{id}")),
        (true, format!("preferred:{id}")),
        // Faults cannot show what the lost cores cost.
        (nearest == busiest && !recording.is_faults(), format!("confine:{id}")),
        (is_a_part && !recording.is_faults(), format!("confine:{}", cpu_list::format(&socket))),
        // Among equal nodes, these two are interleaving and first-touch.
        (tiered, "weighted-interleave".into()),
        (tiered, "tiering".into()),
    ];
    let mut policies: Vec<String> =
        policies.into_iter().filter(|(applies, _)| *applies).map(|(_, policy)| policy).collect();
    let today = policies.remove(0);
    policies.retain(|policy| *policy != today);
    [vec![today], policies].concat()
}

/// Advances until the share done is 1, and gives it if the slice ends first.
fn unfinished(keep_going: KeepGoing, mut advance: impl FnMut() -> f64) -> Option<f64> {
    loop {
        match advance() {
            1.0 => return None,
            share if !keep_going() => return Some(share),
            _ => {}
        }
    }
}

impl Case {
    /// Takes the machine and the trace from a placement scenario, and leaves its variants aside.
    pub fn new(mut document: Document, library: &Library) -> Result<Self> {
        for key in ["show", "claims", "events", "page_size"] {
            document.set(key, &Value::Null)?;
        }
        document.set("variants", &json!([{ "name": "first-touch" }]))?;
        let bare = library.experiment(Scenario::new(document.clone())?)?;
        let Work::Recording(recording, spec) = bare.work else {
            return Err(Problem::at_key("trace", "only a scenario with a trace can be explored"));
        };
        let variants =
            every_policy(&recording, &spec, &bare.machine).into_iter().map(|name| json!({ "name": name }));
        document.set("variants", &variants.collect())?;
        let inspection = library.inspection(&spec.hash).cloned();
        Ok(Self {
            experiment: library.experiment(Scenario::new(document)?)?,
            inspection: inspection
                .ok_or_else(|| Problem::at_key("trace", "the scenario's trace has not been opened"))?,
            index: Rc::new(Index::new(recording, bare.machine, spec)),
            whole: None,
            selected: None,
            runs: Vec::new(),
        })
    }

    /// Gives the share done if the slice ended first. The views need it to be done.
    pub fn prepare(&mut self, keep_going: KeepGoing) -> Option<f64> {
        // Only until the first survey shares it.
        if let Some(share) =
            Rc::get_mut(&mut self.index).and_then(|index| unfinished(keep_going, || index.advance()))
        {
            return Some(share / 3.0);
        }
        let whole =
            self.whole.get_or_insert_with(|| Survey::new(self.index.clone(), Focus::default(), false));
        unfinished(keep_going, || whole.advance()).map(|share| (1.0 + 2.0 * share) / 3.0)
    }

    pub(super) fn whole(&self) -> &Survey {
        self.whole.as_ref().expect("the case has been prepared")
    }

    pub(super) fn labels(&self, anonymous: bool) -> Labels<'_> {
        Labels { recording: &self.index.recording, anonymous }
    }

    pub fn overview(&self, anonymous: bool) -> Overview {
        let (index, recording) = (&self.index, &self.index.recording);
        // A reader's warnings quote the file between backticks.
        let read =
            self.inspection.warnings.iter().filter(|warning| !(anonymous && warning.contains('`'))).cloned();
        let (damage, read): (Vec<_>, Vec<_>) =
            read.partition(|warning| warning.contains("cut off") || warning.contains("damaged"));
        let mut assumptions = quality::assumptions(index);
        assumptions.extend(overview::warnings(&self.experiment).into_iter().chain(read));
        Overview {
            name: if anonymous { "A trace".into() } else { index.spec.name.clone() },
            simulated: recording.trace.is_simulated(),
            faults: recording.is_faults(),
            duration_s: recording.duration_s(),
            pages: recording.layout.pages.len() as u32,
            damage,
            no_findings: findings::none_found(self.whole()),
            facts: quality::facts(index, &self.inspection, anonymous),
            abilities: quality::abilities(index),
            assumptions,
            findings: findings::findings(self.whole(), self.labels(anonymous)),
        }
    }

    pub fn whole_view(&self, anonymous: bool, floats: &mut Vec<f32>) -> Exploration {
        self.whole().view(self.labels(anonymous), floats)
    }

    /// A `rough` answer comes at once, from some of the samples.
    pub fn explore(
        &mut self,
        focus: Focus,
        rough: bool,
        keep_going: KeepGoing,
        floats: &mut Vec<f32>,
    ) -> Step<Exploration> {
        let labels = Labels { recording: &self.index.recording, anonymous: false };
        if focus == Focus::default() {
            return Step::Done(self.whole_view(false, floats));
        }
        if rough {
            return Step::Done(Survey::rough(self.index.clone(), focus).view(labels, floats));
        }
        self.selected.take_if(|survey| survey.focus != focus);
        let survey = self.selected.get_or_insert_with(|| Survey::new(self.index.clone(), focus, false));
        unfinished(keep_going, || survey.advance())
            .map_or_else(|| Step::Done(survey.view(labels, floats)), Step::Working)
    }

    /// Replays every policy.
    pub fn verdict(&mut self, keep_going: KeepGoing) -> Step<Verdict> {
        let variants = &self.experiment.variants;
        for (at, variant) in variants.iter().enumerate() {
            if self.runs.len() == at {
                self.runs.push(Run::new(variant.plan.clone()));
            }
            if !playback::advance(&mut self.runs[at], u64::MAX, keep_going) {
                return Step::Working((at as f64 + self.runs[at].total.progress) / variants.len() as f64);
            }
        }
        let all =
            variants.iter().zip(&self.runs).map(|(variant, run)| Contender::new(variant.label.clone(), run));
        Step::Done(verdict::verdict(&self.index.recording, &self.index.spec, &Vec::from_iter(all)))
    }
}
