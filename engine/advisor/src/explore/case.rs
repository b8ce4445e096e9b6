//! One trace on one machine, under examination. Each step keeps its work, so it can be asked for again until it is done.

use super::index::Index;
use super::survey::Survey;
use super::{findings, quality};
use crate::advice::Verdict;
use crate::advice::trace::Consultation;
use crate::explore::views::{Exploration, Focus, Overview};
use crate::labels::Labels;
use numalab_base::warning::{Warning, WarningKind};
use numalab_base::{KeepGoing, Problem, Progress, Result};
use numalab_lab::{Document, InputStore};
use numalab_model::trace::Inspection;
use numalab_placement::overview;
use std::rc::Rc;

pub struct Case {
    consultation: Consultation,
    inspection: Inspection,
    index: Rc<Index>,
    /// Of the whole trace.
    whole: Option<Survey>,
    selected: Option<Survey>,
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
    pub fn new(document: Document, inputs: &InputStore) -> Result<Self> {
        let consultation = Consultation::new(document, inputs, None)?;
        let Consultation { experiment, recording, spec, .. } = &consultation;
        let inspection = inputs.inspection(&spec.hash).cloned();
        Ok(Self {
            inspection: inspection
                .ok_or_else(|| Problem::at_key("trace", "the scenario's trace has not been opened"))?,
            index: Rc::new(Index::new(recording.clone(), experiment.machine.clone(), spec.clone())),
            whole: None,
            selected: None,
            consultation,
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
        let shown = |warning: &Warning| if anonymous { warning.anonymous() } else { warning.clone() };
        let read = self.inspection.warnings.iter().map(shown);
        let (damage, notes): (Vec<_>, Vec<_>) = read.partition(|warning| warning.kind == WarningKind::Damage);
        let [damage, read] =
            [damage, notes].map(|own| Vec::from_iter(own.into_iter().map(|warning| warning.text)));
        let mut assumptions = quality::assumptions(index);
        assumptions.extend(overview::warnings(&self.consultation.experiment).into_iter().chain(read));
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
    ) -> Progress<Exploration> {
        let labels = Labels { recording: &self.index.recording, anonymous: false };
        if focus == Focus::default() {
            return Progress::Done(self.whole_view(false, floats));
        }
        if rough {
            return Progress::Done(Survey::rough(self.index.clone(), focus).view(labels, floats));
        }
        self.selected.take_if(|survey| survey.focus != focus);
        let survey = self.selected.get_or_insert_with(|| Survey::new(self.index.clone(), focus, false));
        unfinished(keep_going, || survey.advance())
            .map_or_else(|| Progress::Done(survey.view(labels, floats)), Progress::Working)
    }

    /// Replays every policy.
    pub fn verdict(&mut self, keep_going: KeepGoing) -> Progress<Verdict> {
        self.consultation
            .advance(keep_going)
            .map_or_else(|| Progress::Done(self.finished_verdict(false)), Progress::Working)
    }

    /// After [`Self::verdict`] is done.
    pub(super) fn finished_verdict(&self, anonymous: bool) -> Verdict {
        self.consultation.verdict(anonymous)
    }
}
