//! A scenario's finished runs, as lessons and homework read them.

use numalab_base::{KeepGoing, Problem, Progress, Result};
use numalab_lab::{ComparisonRow, MetricInfo, ScenarioView};
use numalab_session::protocol::{LoadOutcome, Reply, Request};
use numalab_session::{Session, labs};

pub struct Results {
    pub scenario: Box<ScenarioView>,
    rows: Vec<ComparisonRow>,
    metrics: &'static [MetricInfo],
}

impl Results {
    pub fn of(text: &str, session: &mut Session, keep_going: KeepGoing) -> Result<Progress<Self>> {
        let mut ask = |request| match session.handle(&request, keep_going).reply {
            Reply::Failed { problem } => Err(problem),
            reply => Ok(reply),
        };
        let scenario = match ask(Request::Load { text: text.into() })? {
            Reply::Load { outcome: LoadOutcome::Ready { scenario } } => scenario,
            Reply::Load { outcome: LoadOutcome::NeedsTrace { name, .. } } => {
                return Err(Problem::new(format!("it replays “{name}”, which has not been opened"))
                    .hint("Drop that file on the app, or name it with `--input`."));
            }
            _ => return Ok(Progress::Working(0.0)),
        };
        let metrics = labs::named(scenario.lab)?.metrics;
        Ok(match ask(Request::Compare { text: text.into() })? {
            Reply::Compare { comparison } => {
                Progress::Done(Self { scenario, rows: comparison.rows, metrics })
            }
            Reply::Pending { progress } => Progress::Working(progress),
            _ => Progress::Working(0.0),
        })
    }

    pub fn named(&self, name: &str) -> Result<usize> {
        let names = self.scenario.variants.iter().map(|variant| variant.name.as_str());
        let unknown =
            || Problem::new(format!("there is no variant called `{name}`")).suggest(name, names.clone());
        names.clone().position(|known| known == name).ok_or_else(unknown)
    }

    pub fn last_on_stage(&self) -> usize {
        self.scenario.shown.last().map_or(0, |&variant| variant as usize)
    }

    pub fn row(&self, variant: usize) -> &ComparisonRow {
        let row = self.rows.iter().find(|row| row.variant as usize == variant && !row.ghost);
        row.expect("every variant has a row")
    }

    /// A metric's value, if it is known, and its unit. `finished` is 0 for a run that stops, and otherwise 1.
    pub fn metric(&self, variant: usize, key: &str) -> Result<(Option<f64>, &'static str)> {
        let ComparisonRow { metrics, failure, .. } = self.row(variant);
        if key == "finished" {
            return Ok((Some(u8::from(failure.is_none()).into()), ""));
        }
        let unknown =
            || Problem::new(format!("there is no metric `{key}`")).suggest(key, metrics.keys().copied());
        let listed = self.metrics.iter().find(|metric| metric.key == key).map(|metric| metric.unit);
        let unit = listed.unwrap_or(if key.ends_with("_pct") { "%" } else { "" });
        Ok((*metrics.get(key).ok_or_else(unknown)?, unit))
    }
}
