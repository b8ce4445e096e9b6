//! Lessons: scenes on the real engine, words with its figures, predictions that it settles and goals that it judges.

mod formula;
mod rules;
mod scene;
mod spec;
mod views;
mod words;

pub use views::{GoalView, LessonStep, LessonView, Task};
pub use words::Words;

use crate::format;
use crate::results::Results;
use formula::{Figure, Lookup};
use numalab_base::{KeepGoing, Problem, Progress, Result};
use numalab_lab::scenario::document::locate;
use numalab_session::Session;
use spec::{GoalSpec, LessonSpec, PredictionSpec};
use std::collections::BTreeMap;
use views::{Need, PredictionView, StepOutline};
use words::Paragraphs;

const GLOSSARY: &str = include_str!("../../../../scenarios/glossary.json");
/// In a goal, the name of the last variant on stage.
const YOURS: &str = "yours";

pub struct Lesson<'a> {
    text: &'a str,
    spec: LessonSpec,
    terms: BTreeMap<String, String>,
    outlines: Vec<StepOutline>,
}

impl<'a> Lesson<'a> {
    /// Checks all that needs no run.
    pub fn read(text: &'a str) -> Result<Self> {
        let spec: LessonSpec = format::read(text, "lesson").map_err(|problem| locate(problem, text))?;
        let groups: BTreeMap<String, BTreeMap<String, String>> =
            serde_json::from_str(GLOSSARY).expect("the glossary is groups of terms");
        let mut terms: BTreeMap<String, String> = groups.into_values().flatten().collect();
        terms.extend(spec.terms.iter().map(|(name, meaning)| (name.to_lowercase(), meaning.clone())));
        let mut lesson = Self { text, spec, terms, outlines: Vec::new() };
        for index in 0..lesson.spec.steps.len() {
            let outline = lesson.outline(index).map_err(lesson.at_step(index))?;
            lesson.outlines.push(outline);
        }
        Ok(lesson)
    }

    pub fn view(&self) -> LessonView {
        let LessonSpec { title, summary, aims, .. } = &self.spec;
        LessonView {
            title: title.clone(),
            summary: summary.clone(),
            aims: aims.clone(),
            steps: self.outlines.clone(),
        }
    }

    pub fn step(
        &self,
        index: usize,
        session: &mut Session,
        keep_going: KeepGoing,
    ) -> Result<Progress<LessonStep>> {
        let scene = match self.scene_results(index, session, keep_going)? {
            Progress::Working(share) => return Ok(Progress::Working(share)),
            Progress::Done(scene) => scene,
        };
        if let Some(key) = &self.spec.steps[index].look.metric {
            scene.metric(0, key).map_err(|problem| self.at_step(index)(problem.under("metric")))?;
        }
        self.step_view(index, &lookup(&scene, &scene)).map(Progress::Done).map_err(self.at_step(index))
    }

    /// Judges the scenario `text`.
    pub fn goal(
        &self,
        index: usize,
        text: &str,
        session: &mut Session,
        keep_going: KeepGoing,
    ) -> Result<Progress<GoalView>> {
        let scene = self.scene_results(index, session, keep_going)?;
        let goal =
            self.spec.steps[index].goal.as_ref().ok_or_else(|| Problem::new("this step has no goal"))?;
        let Progress::Done(scene) = scene else { return Ok(Progress::Working(0.0)) };
        let own = match Results::of(text, session, keep_going)? {
            Progress::Working(share) => return Ok(Progress::Working(share)),
            Progress::Done(own) => own,
        };
        // Another lab has other metrics.
        let objection = "This goal belongs to another lab. Undo your change of lab, or start the step again.";
        let view = match own.scenario.lab == scene.scenario.lab {
            true => self.goal_view(goal, rules::objection(goal, &scene, &own), &lookup(&scene, &own)),
            false => self.goal_view(goal, Some(objection.into()), &formula::unknown),
        };
        view.map(Progress::Done).map_err(|problem| self.at_step(index)(problem.under("goal")))
    }

    fn at_step(&self, index: usize) -> impl Fn(Problem) -> Problem + use<'a> {
        let text = self.text;
        move |problem| locate(problem.under(&format!("steps.{index}")), text)
    }

    fn outline(&self, index: usize) -> Result<StepOutline> {
        let step = &self.spec.steps[index];
        let base = match (&step.scenario, self.outlines.last()) {
            (Some(scenario), _) => scene::named(scenario).map_err(|problem| problem.under("scenario"))?,
            (None, Some(before)) => before.scene.clone(),
            (None, None) => return Err(Problem::at_key("scenario", "the first step needs a scenario")),
        };
        let scene = scene::changed(&base, &step.changes)?;
        self.step_view(index, &formula::unknown)?;
        let task = match (&step.predict, &step.goal) {
            (Some(_), Some(_)) => {
                return Err(Problem::at_key("goal", "a step has a prediction or a goal, not both"));
            }
            (Some(_), None) => Some(Task::Prediction),
            (None, Some(goal)) => {
                self.goal_view(goal, None, &formula::unknown).map_err(|problem| problem.under("goal"))?;
                let solution = scene::changed(&scene, &goal.solution)
                    .map_err(|problem| problem.under("goal.solution"))?;
                Some(Task::Goal { solution })
            }
            (None, None) => None,
        };
        Ok(StepOutline { title: step.title.clone(), scene, look: step.look.clone(), task })
    }

    fn scene_results(
        &self,
        index: usize,
        session: &mut Session,
        keep_going: KeepGoing,
    ) -> Result<Progress<Results>> {
        let outline = self
            .outlines
            .get(index)
            .ok_or_else(|| Problem::new(format!("there is no step {}", index + 1)))?;
        Results::of(&outline.scene, session, keep_going)
            .map_err(|problem| self.at_step(index)(scene::in_scene(problem)))
    }

    fn words(&self, text: &str, key: &str, lookup: Lookup) -> Result<Paragraphs> {
        words::paragraphs(text, &self.terms, lookup).map_err(|problem| problem.under(key))
    }

    fn step_view(&self, index: usize, lookup: Lookup) -> Result<LessonStep> {
        let step = &self.spec.steps[index];
        let mut flaws = Vec::new();
        for claim in &step.holds {
            if !formula::condition(claim, lookup).map_err(|problem| problem.under("holds"))?.holds {
                flaws.push(format!("The text rests on `{claim}`, which does not hold."));
            }
        }
        let prediction = step.predict.as_ref().map(|predict| self.prediction(predict, lookup));
        let prediction = prediction.transpose().map_err(|problem| problem.under("predict"))?;
        if let Some(count) = prediction.as_ref().map(|view| view.right.len()).filter(|count| *count != 1) {
            flaws.push(format!("{count} of the choices are true, not one."));
        }
        Ok(LessonStep { text: self.words(&step.text, "text", lookup)?, prediction, flaws })
    }

    fn prediction(&self, spec: &PredictionSpec, lookup: Lookup) -> Result<PredictionView> {
        let mut right = Vec::new();
        for (index, choice) in (0..).zip(&spec.choices) {
            let finding = formula::condition(&choice.when, lookup)
                .map_err(|problem| problem.under(&format!("choices.{index}")))?;
            right.extend(finding.holds.then_some(index));
        }
        Ok(PredictionView {
            question: spec.question.clone(),
            choices: spec.choices.iter().map(|choice| choice.text.clone()).collect(),
            right,
            after: self.words(&spec.then, "then", lookup)?,
        })
    }

    fn goal_view(&self, goal: &GoalSpec, objection: Option<String>, lookup: Lookup) -> Result<GoalView> {
        let needs = goal.needs.iter().enumerate().map(|(index, need)| {
            let finding = formula::condition(&need.when, lookup)
                .map_err(|problem| problem.under(&format!("needs.{index}")))?;
            Ok(Need { text: need.text.clone(), now: finding.subject, met: finding.holds })
        });
        let needs: Vec<Need> = needs.collect::<Result<_>>()?;
        Ok(GoalView {
            met: objection.is_none() && needs.iter().all(|need| need.met),
            needs,
            objection,
            hint: self.words(&goal.hint, "hint", lookup)?,
            after: self.words(&goal.then, "then", lookup)?,
        })
    }
}

/// Every name but [`YOURS`] means a variant of the step's own scene, so that no rival can be handicapped.
fn lookup<'a>(scene: &'a Results, own: &'a Results) -> impl Fn(&str, &str) -> Result<Figure> + 'a {
    move |name, key| {
        let (value, unit) = match name {
            YOURS => own.metric(own.last_on_stage(), key)?,
            _ => scene.metric(scene.named(name)?, key)?,
        };
        Ok(Figure { value, unit })
    }
}
