//! Answers the trace explorer's requests. Each names its trace and machine by a placement scenario.

use crate::protocol::{Reply, Request, erased};
use numalab_advisor::advice::trace::Consultation;
use numalab_advisor::explore::{Case, contrast, report};
use numalab_base::{KeepGoing, Problem, Progress, Result};
use numalab_lab::scenario::own_machine::set_machine;
use numalab_lab::{Document, InputStore};

/// One from before a change, and one from after it.
const KEPT_CASES: usize = 2;

#[derive(Default)]
pub struct Explorer {
    /// By the scenario's text, the latest last.
    cases: Vec<(String, Case)>,
}

impl Explorer {
    /// Makes it the last of the cases, and gives the share done if it is not ready.
    fn bring_up(&mut self, text: &str, inputs: &InputStore, keep_going: KeepGoing) -> Result<Option<f64>> {
        let mut entry = match self.cases.iter().position(|(known, _)| known == text) {
            Some(at) => self.cases.remove(at),
            None => (text.to_owned(), Case::new(Document::parse(text)?, inputs)?),
        };
        let share = entry.1.prepare(keep_going);
        self.cases.drain(..self.cases.len().saturating_sub(KEPT_CASES - 1));
        self.cases.push(entry);
        Ok(share)
    }

    pub fn answer(
        &mut self,
        text: &str,
        request: &Request,
        inputs: &InputStore,
        keep_going: KeepGoing,
        floats: &mut Vec<f32>,
    ) -> Result<Reply> {
        let after = match request {
            Request::Contrast { after, .. } => Some(after),
            Request::Report { after, .. } => after.as_ref(),
            _ => None,
        };
        let after = after.map(|after| key(&on_host_of(text, after)?)).transpose()?;
        let text = &key(text)?;
        let after = after.as_ref();
        for text in after.map(String::as_str).into_iter().chain([text.as_str()]) {
            if let Some(progress) = self.bring_up(text, inputs, keep_going)? {
                return Ok(Reply::Pending { progress });
            }
        }
        let Some(((_, case), earlier)) = self.cases.split_last_mut() else {
            unreachable!("a case was brought up")
        };
        let later = earlier.last().filter(|(text, _)| Some(text) == after).map(|(_, later)| later);
        let step = match request {
            Request::Overview { .. } => {
                Progress::Done(Reply::Overview { overview: erased(&case.overview(false)) })
            }
            Request::Views { focus, rough, .. } => case
                .explore(*focus, *rough, keep_going, floats)
                .map(|views| Reply::Views { views: erased(&views) }),
            Request::Verdict { .. } => {
                case.verdict(keep_going).map(|verdict| Reply::Verdict { verdict: erased(&verdict) })
            }
            Request::Contrast { policy, .. } => case.verdict(keep_going).map(|verdict| Reply::Contrast {
                contrast: erased(&contrast(case, later.unwrap_or(case), &verdict, policy.as_deref(), false)),
            }),
            Request::Report { policy, anonymous, .. } => case.verdict(keep_going).map(|verdict| {
                let contrast = after
                    .map(|_| contrast(case, later.unwrap_or(case), &verdict, policy.as_deref(), *anonymous));
                Reply::Report { html: report::report(case, contrast.as_ref(), *anonymous) }
            }),
            _ => return Err(Problem::new("this request is not the explorer's")),
        };
        Ok(step.into())
    }
}

/// Swapping a lab's variants leaves this unchanged, so the lab and the explorer share one case.
fn key(text: &str) -> Result<String> {
    Ok(Document::from_json(&Consultation::essentials(Document::parse(text)?)?.to_json()).text())
}

/// A later trace is by its nature of the same host, so one without a machine takes that of the earlier trace.
fn on_host_of(before: &str, after: &str) -> Result<String> {
    let (before, mut later) = (Document::parse(before)?, Document::parse(after)?);
    if later.machine_id().is_none() || before.machine_id().is_some() {
        return Ok(after.into());
    }
    set_machine(&mut later, &before.to_json()["machine"])?;
    Ok(later.text())
}
