//! One trace on one machine, under examination. Each step keeps its work, so it can be asked for again until it is done.

use super::index::Index;
use super::survey::Survey;
use super::{findings, quality};
use crate::advice::Verdict;
use crate::advice::trace::Consultation;
use crate::code::SerialFill;
use crate::explore::views::{Exploration, Focus, Overview};
use crate::labels::Labels;
use numalab_base::warning::{Warning, WarningKind};
use numalab_base::{KeepGoing, Problem, Progress, Result, ratio};
use numalab_lab::{Document, InputStore};
use numalab_model::trace::Inspection;
use numalab_placement::overview;
use std::rc::Rc;

pub struct Case {
    consultation: Consultation,
    inspection: Inspection,
    /// Made once the code is mapped.
    index: Option<Rc<Index>>,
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
        let inspection = inputs.inspection(&consultation.spec.hash).cloned();
        Ok(Self {
            inspection: inspection
                .ok_or_else(|| Problem::at_key("trace", "the scenario's trace has not been opened"))?,
            index: None,
            whole: None,
            selected: None,
            consultation,
        })
    }

    /// Gives the share done if the slice ended first. The views need it to be done.
    pub fn prepare(&mut self, keep_going: KeepGoing) -> Option<f64> {
        if let Some(share) = self.consultation.map_code(keep_going) {
            return Some(share / 4.0);
        }
        let Consultation { code, spec, .. } = &self.consultation;
        let index = self.index.get_or_insert_with(|| Rc::new(Index::new(code.clone(), spec.clone())));
        // Only until the first survey shares it.
        if let Some(share) = Rc::get_mut(index).and_then(|index| unfinished(keep_going, || index.advance())) {
            return Some((1.0 + share) / 4.0);
        }
        let whole = self.whole.get_or_insert_with(|| Survey::new(index.clone(), Focus::default(), false));
        unfinished(keep_going, || whole.advance()).map(|share| (1.0 + share) / 2.0)
    }

    pub(super) fn serial_fills(&self) -> &[SerialFill] {
        self.consultation.serial_fills.as_deref().unwrap_or_default()
    }

    /// Whether it tells of one program's own code, more than of its host.
    pub fn is_portable(&self) -> bool {
        self.consultation.recording.trace.is_portable()
    }

    /// Whether a timer's recording ended before it could show anything of the program.
    pub fn is_too_brief(&self) -> bool {
        crate::advice::trace::portable::is_too_brief(&self.consultation.recording.trace)
    }

    pub(super) fn whole(&self) -> &Survey {
        self.whole.as_ref().expect("the case has been prepared")
    }

    pub(super) fn labels(&self, anonymous: bool) -> Labels<'_> {
        Labels::new(&self.consultation.code, anonymous)
    }

    pub fn overview(&self, anonymous: bool) -> Overview {
        let (index, recording) = (&self.whole().index, &self.consultation.recording);
        let shown = |warning: &Warning| if anonymous { warning.anonymous() } else { warning.clone() };
        let read = self.inspection.warnings.iter().map(shown);
        let (damage, notes): (Vec<_>, Vec<_>) = read.partition(|warning| warning.kind == WarningKind::Damage);
        let [damage, read] =
            [damage, notes].map(|own| Vec::from_iter(own.into_iter().map(|warning| warning.text)));
        let timer = recording.trace.capture.timer.as_ref();
        let mut assumptions = quality::assumptions(index);
        assumptions.extend(overview::warnings(&self.consultation.experiment).into_iter().chain(read));
        Overview {
            name: if anonymous { "A trace".into() } else { index.spec.name.clone() },
            simulated: recording.trace.is_simulated(),
            faults: recording.is_faults(),
            addressed_pct: timer.and_then(|timer| ratio(100.0 * timer.addressed_ns, timer.sampled_ns)),
            has_code: !recording.trace.code.chains.is_empty() && !recording.trace.is_simulated(),
            duration_s: recording.duration_s(),
            time_basis: recording.trace.time_basis(),
            pages: recording.layout.pages.len() as u32,
            damage,
            no_findings: findings::none_found(self.whole()),
            facts: quality::facts(index, &self.inspection, anonymous),
            abilities: quality::abilities(index),
            assumptions,
            unnamed_code: quality::unnamed_code(index),
            findings: findings::findings(self.whole(), self.serial_fills(), self.labels(anonymous)),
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
        let (index, labels) = (self.whole().index.clone(), Labels::new(&self.consultation.code, false));
        if focus == Focus::default() {
            return Progress::Done(self.whole_view(false, floats));
        }
        if rough {
            return Progress::Done(Survey::rough(index, focus).view(labels, floats));
        }
        self.selected.take_if(|survey| survey.focus != focus);
        let survey = self.selected.get_or_insert_with(|| Survey::new(index, focus, false));
        unfinished(keep_going, || survey.advance())
            .map_or_else(|| Progress::Done(survey.view(labels, floats)), Progress::Working)
    }

    /// Replays every policy.
    pub fn verdict(&mut self, keep_going: KeepGoing) -> Progress<Verdict> {
        self.consultation
            .advance(keep_going)
            .map_or_else(|| Progress::Done(self.consultation.verdict()), Progress::Working)
    }

    /// After [`Self::verdict`] is done.
    pub(super) fn verdict_to_share(&self, anonymous: bool) -> Verdict {
        self.consultation.verdict_to_share(anonymous)
    }
}
